//! `railyard bench`

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{fs, io};

use railyard::{
    Error, ErrorKind, Host, Jit, Machine, Place, Problem, Program, RunOptions, write_atomically,
};
use serde::{Deserialize, Serialize};

use super::{Includes, print};

/// Time a script, count its steps and allocations, and compare them with a saved baseline
#[derive(clap::Args)]
pub struct Bench {
    path: PathBuf,
    #[command(flatten)]
    includes: Includes,
    /// How many runs to time
    #[arg(long, value_name = "N", default_value = "5")]
    runs: NonZero<usize>,
    /// Write the figures to this file, unless the comparison fails
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Compare with figures that --save wrote
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Fail if steps or allocations rise by more than this
    #[arg(long, value_name = "PERCENT", default_value_t = 2)]
    threshold: u32,
    /// Fail if the time rises by more than this [default: time is only reported]
    #[arg(long, value_name = "PERCENT")]
    time_threshold: Option<u32>,
    #[command(flatten)]
    options: RunOptions,
}

/// Also the format of a saved baseline.
#[derive(Serialize, Deserialize)]
struct Figures {
    microseconds: u64,
    steps: u64,
    allocated_bytes: u64,
}

impl Bench {
    pub fn run(&self) -> Result<(), Error> {
        if self.options.railway.connect {
            return Err(Error::usage("a benchmark runs many times, so it cannot use --connect"));
        }
        let baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        let compiler = self.includes.compiler().for_arming(self.options.railway.arm);
        let figures = self.measure(&compiler.load(&self.path)?)?;
        self.compare(&figures, baseline.as_ref())?;
        self.save.as_ref().map_or(Ok(()), |path| {
            let json = serde_json::to_string_pretty(&figures).expect("numbers always serialize");
            write_atomically(path, format!("{json}\n").as_bytes())
        })
    }

    /// The counts come from an interpreted run, so that they are the same every time.
    fn measure(&self, program: &Program) -> Result<Figures, Error> {
        let run = |jit| {
            let (program, mut options) = (program.clone(), self.options.clone());
            options.jit = jit;
            let (host, started) = (Host::default().output(io::sink()), Instant::now());
            let mut machine = Machine::new(program, options, host.on_problem(|_| {}))?;
            machine.run().map(|()| (started.elapsed(), machine.usage()))
        };
        let (_, usage) = run(Jit::Off)?;
        let times = (0..self.runs.get()).map(|_| Ok(run(self.options.jit)?.0));
        let mut times = times.collect::<Result<Vec<_>, Error>>()?;
        times.sort();
        let microseconds = times[times.len() / 2].as_micros() as u64;
        Ok(Figures { microseconds, steps: usage.steps, allocated_bytes: usage.allocated_bytes })
    }

    fn compare(&self, figures: &Figures, baseline: Option<&Figures>) -> Result<(), Error> {
        let limits = [self.time_threshold, Some(self.threshold), Some(self.threshold)];
        let mut problems = Vec::new();
        for (row, (name, now, unit)) in figures.rows().into_iter().enumerate() {
            let Some((_, before, _)) = baseline.map(|baseline| baseline.rows()[row]) else {
                print(format!("{name}: {now}{unit}\n"))?;
                continue;
            };
            let rise = (now as f64 - before as f64) * 100.0 / before.max(1) as f64;
            let change = match now.cmp(&before) {
                std::cmp::Ordering::Equal => "no change".to_owned(),
                std::cmp::Ordering::Greater => format!("{rise:.1}% more than {before}"),
                std::cmp::Ordering::Less => format!("{:.1}% less than {before}", -rise),
            };
            print(format!("{name}: {now}{unit}, {change}\n"))?;
            if let Some(limit) = limits[row].filter(|&limit| rise > f64::from(limit)) {
                let message = format!("{name} rose by {rise:.1}%, past the threshold of {limit}%");
                problems.push(Problem::error(message));
            }
        }
        if problems.is_empty() { Ok(()) } else { Err(Error { kind: ErrorKind::Failed, problems }) }
    }
}

impl Figures {
    fn rows(&self) -> [(&'static str, u64, &'static str); 3] {
        [
            ("time", self.microseconds, " microseconds"),
            ("steps", self.steps, ""),
            ("allocations", self.allocated_bytes, " bytes"),
        ]
    }
}

fn read_baseline(path: &Path) -> Result<Figures, Error> {
    let unreadable = |cause| Error::unreadable(path, &cause);
    let bytes = fs::read(path).map_err(unreadable)?;
    let text = railyard::decode_text(&bytes).map_err(io::Error::other).map_err(unreadable)?;
    serde_json::from_str(&text).map_err(|cause| {
        let place = Place::new(path, cause.line() as u32, cause.column().max(1) as u32);
        Error::input(Problem::error(format!("this is not a saved baseline: {cause}")).at(place))
    })
}
