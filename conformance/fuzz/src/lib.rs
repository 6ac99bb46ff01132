//! Two kinds of fuzzer. [`GeneratedPrograms`] writes valid programs and compares the tiers on
//! them. Each [`Target`] damages examples of one kind of input, and judges what Railyard does.
//!
//! Inputs run in this process, with no disk and on a simulated railway. A panic or a crash is a
//! finding too.

mod bytecode;
mod corpus;
mod damage;
mod files;
mod generated;
mod grammar;
mod protocols;
mod run;
mod scripts;

use fastrand::Rng;
use railyard_stations::Dialect;

pub use generated::GeneratedPrograms;
pub use run::{Outcome, Setup, Tier};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    Relay,
    Trainzscript,
    Railscript,
    Syntrax,
    /// A Trainz asset's config.txt
    Config,
    /// Layouts, scenarios, manifests, Info.json, JSON data and saved refs
    Files,
    /// .rbc files of every language
    Bytecode,
    Dccex,
    Z21,
    Loconet,
}

impl Target {
    pub fn fuzzer(self) -> Box<dyn Fuzzer> {
        match self {
            Self::Relay => Box::new(scripts::Scripts::ending_in(&["relay", "rl"])),
            Self::Trainzscript => Box::new(scripts::Scripts::ending_in(&["gs"])),
            Self::Railscript => Box::new(scripts::Scripts::ending_in(&["rail"])),
            Self::Syntrax => Box::new(scripts::Scripts::ending_in(&["syntrax"])),
            Self::Config => Box::new(files::DataFiles::of(files::CONFIG)),
            Self::Files => Box::new(files::DataFiles::of(files::OTHERS)),
            Self::Bytecode => Box::new(bytecode::Bytecode::new()),
            Self::Dccex => Box::new(protocols::Protocol::new(Dialect::DccEx)),
            Self::Z21 => Box::new(protocols::Protocol::new(Dialect::Z21)),
            Self::Loconet => Box::new(protocols::Protocol::new(Dialect::LbServer)),
        }
    }
}

pub trait Fuzzer {
    /// What mutation starts from. There is at least one.
    fn examples(&self) -> &[Vec<u8>];

    /// Changes `input`, which may be any bytes, with some knowledge of its format.
    fn mutate(&self, input: &mut Vec<u8>, rng: &mut Rng);

    /// Puts right what would have `input` refused at the door, such as a checksum.
    fn mend(&self, _input: &mut Vec<u8>) {}

    /// An error describes a fault in Railyard.
    fn judge(&self, input: &[u8]) -> Result<Reach, String>;
}

/// How far an input got. A fuzzer whose inputs never get far tests little.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Refused,
    Failed,
    Stopped,
    Finished,
}
