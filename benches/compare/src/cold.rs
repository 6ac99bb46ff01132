//! What `--jit auto` costs a program that ends too soon to gain from it.
//!
//! Conformance cases stand for code that never gets hot. Workloads cut short by `--max-steps`,
//! which every tier counts alike, stand for code that gets hot and then ends.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Error, Result, ensure};
use clap::Args;
use railyard_conformance::Case;

use crate::files_below;
use crate::measure::{Job, median, medians, observe};
use crate::runtime::{Jit, Railyard};

#[derive(Args)]
pub struct Options {
    /// Folders of cases, which run whole
    #[arg(long, default_value = "conformance/cases")]
    cases: Vec<PathBuf>,
    /// Folders of workloads, which are cut short
    #[arg(long, default_values = ["benches/workloads", "benches/wide"])]
    workloads: Vec<PathBuf>,
    /// How many runs each median is taken from
    #[arg(long, default_value = "5")]
    runs: NonZeroUsize,
}

/// A workload is cut at each of these in turn, until it takes `LONGEST_MS` without the JIT.
const STEP_LIMITS: [u32; 7] = [3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000, 3_000_000];
const LONGEST_MS: f64 = 30.0;
const STOPPED_BY_A_LIMIT: i32 = 4;
const WORST_SHOWN: usize = 8;

struct Timing {
    name: String,
    off_ms: f64,
    auto_ms: f64,
}

pub fn run(railyard: &Railyard, options: &Options) -> Result<()> {
    let over = report("cases", time_cases(railyard, options)?)?
        + report("workloads cut short", time_cut_workloads(railyard, options)?)?;
    ensure!(over == 0, "the JIT costs {over} programs more than their allowance");
    Ok(())
}

fn time_cases(railyard: &Railyard, options: &Options) -> Result<Vec<Timing>> {
    let mut timings = Vec::new();
    for path in files_below(&options.cases, &["relay", "rl", "gs", "rail", "syntrax"])? {
        let Some(case) = Case::read(&path)? else { continue };
        let words = case.arguments().map_err(Error::msg)?;
        let command = |jit| {
            let mut command =
                railyard.command(jit, Path::new(path.file_name().unwrap_or_default()));
            command.args(&words).current_dir(path.with_file_name("."));
            command
        };
        timings.push(time(path.display().to_string(), command, &[case.status()], options.runs)?);
    }
    Ok(timings)
}

fn time_cut_workloads(railyard: &Railyard, options: &Options) -> Result<Vec<Timing>> {
    let mut timings = Vec::new();
    for path in files_below(&options.workloads, &["relay", "gs"])? {
        for steps in STEP_LIMITS {
            let command = |jit| {
                let mut command = railyard.command(jit, &path);
                command.args(["--max-steps", &steps.to_string()]);
                command
            };
            let name = format!("{}, {steps} steps", path.display());
            let timing = time(name, command, &[STOPPED_BY_A_LIMIT, 0], options.runs)?;
            if timing.off_ms > LONGEST_MS {
                break;
            }
            timings.push(timing);
        }
    }
    Ok(timings)
}

/// A first interpreted run, which must end with one of `statuses`, says what the rest must give.
fn time(
    name: String,
    command: impl Fn(Jit) -> Command,
    statuses: &[i32],
    runs: NonZeroUsize,
) -> Result<Timing> {
    let mut commands = [Jit::Off, Jit::Auto].map(command);
    for command in &mut commands {
        command.stderr(Stdio::null());
    }
    let (expected, _) = observe(&mut commands[0])?;
    let is_right = expected.status.is_some_and(|status| statuses.contains(&status));
    ensure!(is_right, "{name} gave {expected}, but should end with status {}", statuses[0]);

    let mut jobs = commands.map(|command| Job { command, expected: expected.clone() });
    let usages = medians(&mut jobs, runs)?;
    Ok(Timing { name, off_ms: usages[0].seconds * 1e3, auto_ms: usages[1].seconds * 1e3 })
}

/// Prints the programs that use most of their allowance, and gives how many are over it.
fn report(group: &str, mut timings: Vec<Timing>) -> Result<usize> {
    ensure!(!timings.is_empty(), "found no {group} to time");
    timings.sort_by(|a, b| b.share_of_allowance().total_cmp(&a.share_of_allowance()));
    let over = timings.iter().filter(|timing| timing.share_of_allowance() > 1.0).count();
    let typical = median(timings.iter().map(Timing::excess_ms));
    println!("{} {group}: median excess {typical:.2} ms, {over} over the allowance", timings.len());
    println!("{:>9}{:>9}{:>11}", "off, ms", "auto, ms", "excess, ms");
    for timing @ Timing { name, off_ms, auto_ms } in timings.iter().take(WORST_SHOWN) {
        println!("{off_ms:9.2}{auto_ms:9.2}{:11.2}  {name}", timing.excess_ms());
    }
    Ok(over)
}

impl Timing {
    fn excess_ms(&self) -> f64 {
        self.auto_ms - self.off_ms
    }

    /// The JIT may cost a program a tenth of its time or 5 ms, whichever is more.
    fn share_of_allowance(&self) -> f64 {
        self.excess_ms() / (self.off_ms / 10.0).max(5.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_allowance_is_a_tenth_or_five_milliseconds() {
        let over = |off_ms, auto_ms| {
            report("runs", vec![Timing { name: String::new(), off_ms, auto_ms }]).unwrap()
        };
        assert_eq!([over(1.0, 6.0), over(1.0, 6.1)], [0, 1]);
        assert_eq!([over(200.0, 220.0), over(200.0, 221.0)], [0, 1]);
    }
}
