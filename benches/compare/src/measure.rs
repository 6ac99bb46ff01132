//! Runs processes, checks what they did, and asks the kernel what they used.

use std::io::Read;
use std::num::NonZeroUsize;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A command, with the result that it must have for its figures to count.
pub struct Job {
    pub command: Command,
    pub expected: Outcome,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub status: Option<i32>,
    pub output: Vec<u8>,
}

#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system time, on all threads.
    pub seconds: f64,
    pub peak_bytes: f64,
}

/// Each job's median usage. The jobs take turns, so that a busy spell falls on all alike.
pub fn medians(jobs: &mut [Job], runs: NonZeroUsize) -> Result<Vec<Usage>> {
    let mut samples = vec![Vec::new(); jobs.len()];
    for _ in 0..runs.get() {
        for (job, samples) in jobs.iter_mut().zip(&mut samples) {
            samples.push(job.run()?);
        }
    }
    let middle = |samples: &Vec<Usage>| Usage {
        seconds: median(samples.iter().map(|usage| usage.seconds)),
        peak_bytes: median(samples.iter().map(|usage| usage.peak_bytes)),
    };
    Ok(samples.iter().map(middle).collect())
}

impl Job {
    pub fn printing(command: Command, output: &str) -> Self {
        Self { command, expected: Outcome { status: Some(0), output: output.into() } }
    }

    pub fn run(&mut self) -> Result<Usage> {
        let (outcome, usage) = observe(&mut self.command)?;
        let (command, expected) = (&self.command, &self.expected);
        ensure!(outcome == *expected, "{command:?} gave {outcome}, but should give {expected}");
        Ok(usage)
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}\" and ", self.output.escape_ascii())?;
        match self.status {
            Some(status) => write!(f, "status {status}"),
            None => write!(f, "death by a signal"),
        }
    }
}

pub fn observe(command: &mut Command) -> Result<(Outcome, Usage)> {
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let mut output = Vec::new();
    child.stdout.take().expect("the output is piped").read_to_end(&mut output)?;
    let ended = child.wait4()?;
    let usage = Usage {
        seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        peak_bytes: ended.rusage.maxrss as f64,
    };
    Ok((Outcome { status: ended.status.code(), output }, usage))
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_median_ignores_order_and_outliers() {
        assert_eq!(median([90.0, 1.0, 2.0].into_iter()), 2.0);
        assert_eq!(median([90.0, 1.0, 4.0, 2.0].into_iter()), 3.0);
    }

    #[test]
    #[cfg(unix)]
    fn only_the_expected_result_gives_a_figure() {
        let run = |line| {
            let mut shell = Command::new("sh");
            shell.args(["-c", line]);
            Job::printing(shell, "clear\n").run().map_err(|fault| fault.to_string())
        };
        assert!(run("echo clear").unwrap().peak_bytes > 0.0);
        assert!(run("echo stop").unwrap_err().contains(r#"gave "stop\n" and status 0"#));
        assert!(run("echo clear; exit 3").unwrap_err().contains("status 3"));
    }
}
