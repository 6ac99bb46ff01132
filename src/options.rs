//! Everything that can be chosen about a run.

use std::time::Duration;

use crate::{Error, RailwayOptions, SyntraxOptions, WatchOptions};

/// The options of `railyard run`. A host starts from the default and sets what it needs.
#[derive(Clone, Debug, clap::Args)]
#[non_exhaustive]
pub struct RunOptions {
    /// When scripts are compiled to native code
    #[arg(long, value_enum, default_value_t, value_name = "WHEN")]
    pub jit: Jit,
    /// Say on standard error what is compiled, and which guards fail
    #[arg(long)]
    pub jit_log: bool,
    /// How many steps a function takes before `--jit auto` compiles it, to test Railyard itself
    #[arg(long, value_name = "STEPS", hide_short_help = true)]
    pub jit_threshold: Option<u32>,
    /// How time passes [default: virtual, or real with --connect]
    #[arg(long, value_enum)]
    pub clock: Option<Clock>,
    /// Stop with success at this time on the clock, as in 90s or 2h
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub until: Option<Duration>,
    /// Let an error end only its own execution, thread or coroutine. The status is still 1
    #[arg(long)]
    pub keep_going: bool,
    /// Stop a script that needs more memory than this, as in 64MiB
    #[arg(long, value_name = "SIZE", default_value = DEFAULT_MAX_MEMORY, value_parser = parse_size)]
    pub max_memory: usize,
    /// Stop a script after this many calls and backward jumps
    #[arg(long, value_name = "N")]
    pub max_steps: Option<u64>,
    /// Report the most steps that each TrainzScript thread takes without blocking
    #[arg(long)]
    pub stretches: bool,
    /// Say on standard error where the time went, by function and by line
    #[arg(long)]
    pub profile: bool,
    /// Collect garbage as often as is practical, to test Railyard itself
    #[arg(long, hide_short_help = true)]
    pub stress_collector: bool,
    /// Whether to count how often each line runs, for [`line_counts`](crate::Machine::line_counts).
    #[arg(skip)]
    pub count_lines: bool,
    #[command(flatten)]
    pub railway: RailwayOptions,
    #[command(flatten)]
    pub watch: WatchOptions,
    #[command(flatten)]
    pub syntrax: SyntraxOptions,
}

const DEFAULT_MAX_MEMORY: &str = "2GiB";

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            jit: Jit::default(),
            jit_log: false,
            profile: false,
            jit_threshold: None,
            clock: None,
            until: None,
            keep_going: false,
            max_memory: parse_size(DEFAULT_MAX_MEMORY).expect("it is a size"),
            max_steps: None,
            stretches: false,
            stress_collector: false,
            count_lines: false,
            railway: RailwayOptions::default(),
            watch: WatchOptions::default(),
            syntrax: SyntraxOptions::default(),
        }
    }
}

impl RunOptions {
    /// Refuses options that contradict each other. A machine does this too, when it is made.
    pub fn validate(&self) -> Result<(), Error> {
        let refusal = match self {
            _ if !self.railway.connect => return Ok(()),
            Self { clock: Some(Clock::Virtual), .. } => {
                "--clock virtual: real trains need real time"
            }
            Self { keep_going: true, .. } => "--keep-going: real trains must stop on an error",
            _ => return Ok(()),
        };
        Err(Error::usage(format!("--connect cannot go with {refusal}")))
    }

    pub(crate) fn vm_clock(&self) -> railyard_vm::Clock {
        if self.railway.connect || self.clock == Some(Clock::Real) {
            railyard_vm::Clock::Real
        } else {
            railyard_vm::Clock::Virtual
        }
    }
}

fn parse_size(text: &str) -> Result<usize, String> {
    let bytes = parse_size::parse_size(text).map_err(|_| "expected a size such as 64MiB")?;
    Ok(bytes.try_into().unwrap_or(usize::MAX))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Clock {
    /// A wait takes as long as it says
    Real,
    /// The clock jumps to the next timer at once
    Virtual,
}

/// When scripts are compiled to native code. Without the `jit` feature they never are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Jit {
    /// Interpret everything
    Off,
    /// Compile hot functions and loops
    #[default]
    Auto,
    /// Compile at the first chance, for testing
    Eager,
}
