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
