//! Times workloads beside their twins.
//!
//! A workload is `NAME.relay` or `NAME.gs`, beside `NAME.lua`, `NAME.js`, and the `NAME.out` that
//! all of them print. The modules that it imports end in `.rl`, so they are not taken for workloads.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use crate::measure::{Job, medians};
use crate::runtime::{Jit, Peer, Railyard, name_of};
use crate::{files_below, read};

#[derive(Args)]
pub struct Options {
    /// Folders of workloads
    #[arg(required = true)]
    folders: Vec<PathBuf>,
    #[arg(long, default_value = "relay", value_parser = ["relay", "gs"])]
    language: String,
    #[arg(long, default_value = "auto")]
    jit: Jit,
    /// How many runs each median is taken from
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
    /// A peer, and the mean speed-up below which the race fails; may be repeated
    #[arg(long, value_name = "PEER[=SPEEDUP]", value_parser = Rival::parse)]
    #[arg(default_values = ["lua", "luajit-off", "luajit", "node"])]
    against: Vec<Rival>,
}

#[derive(Clone, Debug, PartialEq)]
struct Rival {
    peer: Peer,
    least_speedup: f64,
}

pub fn run(railyard: &Railyard, options: &Options) -> Result<()> {
    let workloads = files_below(&options.folders, &[&options.language])?;
    let rivals = &options.against;
    let headings = rivals.iter().map(|rival| format!("x {}", name_of(rival.peer)));
    print_row("", "railyard, s", headings);

    let mut speedups = vec![Vec::new(); rivals.len()];
    for workload in &workloads {
        let output = read(&workload.with_extension("out"))?;
        let mut jobs = vec![Job::printing(railyard.command(options.jit, workload), &output)];
        jobs.extend(rivals.iter().map(|r| Job::printing(r.peer.command(workload), &output)));
        let usages = medians(&mut jobs, options.runs)?;

        let ours = usages[0].seconds;
        let row: Vec<_> = usages[1..].iter().map(|theirs| theirs.seconds / ours).collect();
        let name = workload.file_stem().unwrap_or_default().to_string_lossy();
        print_row(&name, &format!("{ours:.3}"), row.iter().map(|ratio| format!("{ratio:.2}")));
        speedups.iter_mut().zip(row).for_each(|(column, ratio)| column.push(ratio));
    }

    let means: Vec<_> = speedups.iter().map(|column| geometric_mean(column)).collect();
    print_row("geometric mean", "", means.iter().map(|mean| format!("{mean:.2}")));
    for (&Rival { peer, least_speedup }, mean) in rivals.iter().zip(means) {
        ensure!(mean >= least_speedup, "{mean:.2}x {} is short of {least_speedup}x", name_of(peer));
    }
    Ok(())
}

impl Rival {
    fn parse(word: &str) -> Result<Self, String> {
        let (name, speedup) = word.split_once('=').unwrap_or((word, "0"));
        let peer = Peer::from_str(name, false).map_err(|_| {
            let peers: Vec<_> = Peer::value_variants().iter().copied().map(name_of).collect();
            format!("the peers are {}", peers.join(", "))
        })?;
        let least_speedup = speedup.parse().map_err(|_| format!("'{speedup}' is not a number"))?;
        Ok(Self { peer, least_speedup })
    }
}

fn print_row(name: &str, ours: &str, theirs: impl Iterator<Item = String>) {
    let theirs: String = theirs.map(|cell| format!("{cell:>14}")).collect();
    println!("{name:14}{ours:>12}{theirs}");
}

fn geometric_mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gain_and_an_equal_loss_cancel_in_the_mean() {
        assert!((geometric_mean(&[4.0, 0.25, 8.0]) - 2.0).abs() < 1e-12);
    }

    #[test]
    fn a_rival_may_carry_a_least_speedup() {
        let rival = |peer, least_speedup| Ok(Rival { peer, least_speedup });
        assert_eq!(Rival::parse("node"), rival(Peer::Node, 0.0));
        assert_eq!(Rival::parse("luajit-off=1.5"), rival(Peer::LuajitOff, 1.5));
        assert!(Rival::parse("luau").unwrap_err().contains("lua, luajit-off, luajit, node"));
        assert!(Rival::parse("lua=fast").unwrap_err().contains("not a number"));
    }
}
