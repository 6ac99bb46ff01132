//! Everything that can be chosen about a run.

use crate::{RailwayOptions, SyntraxOptions};

/// The options of `railyard run`. A host starts from the default and sets what it needs.
#[derive(Clone, Debug, Default, clap::Args)]
#[non_exhaustive]
pub struct RunOptions {
    #[command(flatten)]
    pub railway: RailwayOptions,
    #[command(flatten)]
    pub syntrax: SyntraxOptions,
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
