//! Times one line of each language, which is nearly all start-up, beside one line of Lua 5.4.

use std::num::NonZeroUsize;

use anyhow::Result;
use clap::Args;

use crate::measure::{Job, medians};
use crate::program;
use crate::runtime::{Jit, Peer, Railyard};

#[derive(Args)]
pub struct Options {
    /// How many runs each median is taken from
    #[arg(long, default_value = "301")]
    runs: NonZeroUsize,
}

/// Each script, with what it prints.
const LINES: [(&str, &str); 4] = [
    ("line.relay", "clear\n"),
    ("line.gs", "clear\n"),
    ("line.rail", "clear\n"),
    ("line.syntrax", "straight at 1, -1 heading north\n"),
];
const TWIN: &str = "line.lua";

pub fn run(railyard: &Railyard, options: &Options) -> Result<()> {
    let mut jobs = vec![Job::printing(Peer::Lua.command(&program(TWIN)), "clear\n")];
    for (script, output) in LINES {
        jobs.push(Job::printing(railyard.command(Jit::Auto, &program(script)), output));
    }
    let usages = medians(&mut jobs, options.runs)?;

    println!("{:14}{:>8}{:>16}", "", "ms", "of lua's time");
    let scripts = [TWIN].into_iter().chain(LINES.map(|(script, _)| script));
    for (script, usage) in scripts.zip(&usages) {
        let share = usage.seconds / usages[0].seconds;
        println!("{script:14}{:8.2}{share:16.2}", usage.seconds * 1e3);
    }
    Ok(())
}
