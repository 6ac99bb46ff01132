//! Where a run's time went, by function and by line.

mod flame;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use railyard_vm::{Sample, TraceEntry};

/// How many functions, and how many lines, the table lists.
const ROWS: usize = 10;

/// Made under [`RunOptions::profile`](crate::RunOptions::profile). It prints as a short table.
pub struct Profile {
    samples: Vec<Sample>,
}

impl Profile {
    pub(crate) fn new(samples: impl Iterator<Item = Sample>) -> Self {
        Self { samples: samples.filter(|sample| !sample.stack.is_empty()).collect() }
    }

    /// A flame graph, as a self-contained SVG document.
    pub fn flame_graph(&self) -> String {
        flame::draw(&self.samples)
    }

    /// The time under each name that `name` gives the first `depth` frames, the greatest first.
    fn ranked(&self, depth: usize, name: fn(&TraceEntry) -> String) -> Vec<(String, Duration)> {
        let mut times = BTreeMap::<_, Duration>::new();
        for sample in &self.samples {
            // A recursive function counts once.
            for name in sample.stack.iter().take(depth).map(name).collect::<BTreeSet<_>>() {
                *times.entry(name).or_default() += sample.time;
            }
        }
        let mut times: Vec<_> = times.into_iter().collect();
        times.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        times
    }
}

/// Each row reads as a sentence, since some users listen to it.
impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: Duration = self.samples.iter().map(|sample| sample.time).sum();
        let with_callees: BTreeMap<_, _> =
            self.ranked(usize::MAX, function_name).into_iter().collect();
        writeln!(f, "Scripts ran for {:.1} ms.\nBy function:", total.as_secs_f64() * 1000.0)?;
        for (name, own) in self.ranked(1, function_name).into_iter().take(ROWS) {
            let (own, all) = (percent(own, total), percent(with_callees[&name], total));
            writeln!(f, "{own:6.1}% itself, {all:5.1}% with its calls: {name}")?;
        }
        writeln!(f, "By line:")?;
        let lines = self.ranked(1, line_name).into_iter().take(ROWS);
        lines
            .into_iter()
            .try_for_each(|(name, time)| writeln!(f, "{:6.1}% at {name}", percent(time, total)))
    }
}

fn percent(part: Duration, whole: Duration) -> f64 {
    part.div_duration_f64(whole.max(Duration::from_nanos(1))) * 100.0
}

fn function_name(frame: &TraceEntry) -> String {
    match &frame.place {
        Some((path, ..)) => format!("{} in {path}", frame.function),
        None => frame.function.clone(),
    }
}

fn line_name(frame: &TraceEntry) -> String {
    match &frame.place {
        Some((path, line, _)) => format!("{path}:{line} in {}", frame.function),
        None => frame.function.clone(),
    }
}
