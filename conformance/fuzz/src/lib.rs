//! Seeded fuzzers. Each makes one input from a seed, and judges what Railyard does with it.
//!
//! Inputs run in this process, with no disk and on a simulated railway. A panic or a crash is a
//! finding too: the command line keeps the input that it was trying.

mod bytecode;
mod corpus;
mod grammar;
mod run;
mod sources;
mod tiers;

use std::path::PathBuf;

pub use bytecode::MutatedBytecode;
pub use corpus::Corpus;
pub use run::{Outcome, Setup, Tier};
pub use sources::MutatedSources;
pub use tiers::GeneratedPrograms;

pub trait Fuzzer {
    fn input(&self, seed: u64) -> Input;

    /// An error describes a fault in Railyard.
    fn judge(&self, input: &Input) -> Result<Reach, String>;
}

pub struct Input {
    /// Its extension says what it is.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub seed: u64,
}

/// How far an input got. A fuzzer whose inputs never get far tests little.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Refused,
    Failed,
    Stopped,
    Finished,
}
