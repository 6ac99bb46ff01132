//! Syntrax's front end and library, joined to the toolchain.

use super::Language;

pub(super) struct Syntrax;

impl Language for Syntrax {
    fn name(&self) -> &'static str {
        "syntrax"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["syntrax"]
    }
}

/// How a Syntrax program is run, and how its result is written.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Syntrax")]
pub struct SyntraxOptions {}
