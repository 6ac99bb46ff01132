//! Peak resident memory: of a workload that allocates, and for each suspended thread or generator.
//!
//! The size of one thing is the slope of the peak between two counts. So it leaves out the
//! process's fixed costs, and takes in whatever holds the thing: a timer, or a slot in an array.

use std::fs;
use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;

use crate::measure::{Job, medians};
use crate::runtime::{Jit, Peer, Railyard};
use crate::{program, read};

#[derive(Args)]
pub struct Options {
    /// How many runs each median is taken from
    #[arg(long, default_value = "3")]
    runs: NonZeroUsize,
}

const TREES: &str = "benches/workloads/trees";
const MEBIBYTE: f64 = (1 << 20) as f64;

/// A factor of four apart, so that a table which grows by doubling is equally full at both.
const COUNTS: [u32; 2] = [250_000, 1_000_000];
const COUNT_AS_WRITTEN: &str = "COUNT = 1000";

pub fn run(railyard: &Railyard, options: &Options) -> Result<()> {
    compare_trees(railyard, options.runs)?;
    for (thing, script) in [
        ("a sleeping TrainzScript thread, one call deep", "threads.gs"),
        ("a suspended Relay generator", "generators.relay"),
    ] {
        println!("{thing}: {:.0} bytes", bytes_each(railyard, script, options.runs)?);
    }
    Ok(())
}

fn compare_trees(railyard: &Railyard, runs: NonZeroUsize) -> Result<()> {
    let scripts = ["trees.lua", "trees.relay", "trees.gs"];
    let [lua, relay, trainzscript] = scripts.map(|script| Path::new(TREES).join(script));
    let output = read(&lua.with_extension("out"))?;
    let commands = [
        Peer::Lua.command(&lua),
        railyard.command(Jit::Auto, &relay),
        railyard.command(Jit::Auto, &trainzscript),
    ];
    let usages = medians(&mut commands.map(|command| Job::printing(command, &output)), runs)?;

    println!("{:14}{:>10}{:>16}", "", "peak, MiB", "of lua's peak");
    for (script, usage) in scripts.iter().zip(&usages) {
        let share = usage.peak_bytes / usages[0].peak_bytes;
        println!("{script:14}{:10.1}{share:16.2}", usage.peak_bytes / MEBIBYTE);
    }
    Ok(())
}

fn bytes_each(railyard: &Railyard, script: &str, runs: NonZeroUsize) -> Result<f64> {
    let source = read(&program(script))?;
    ensure!(source.contains(COUNT_AS_WRITTEN), "{script} does not say `{COUNT_AS_WRITTEN}`");
    let scratch = tempfile::tempdir()?;
    let mut jobs = Vec::new();
    for count in COUNTS {
        let path = scratch.path().join(format!("{count}-{script}"));
        fs::write(&path, source.replace(COUNT_AS_WRITTEN, &format!("COUNT = {count}")))?;
        jobs.push(Job::printing(railyard.command(Jit::Auto, &path), &format!("{count}\n")));
    }
    let usages = medians(&mut jobs, runs)?;
    Ok((usages[1].peak_bytes - usages[0].peak_bytes) / f64::from(COUNTS[1] - COUNTS[0]))
}
