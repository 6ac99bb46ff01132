//! The railway that a run drives.

use std::path::PathBuf;

use crate::Error;

/// Which railway a run drives, and how.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Railway")]
pub struct RailwayOptions {
    /// The railway's blocks, accessories, trains and command stations
    #[arg(long, value_name = "FILE")]
    pub layout: Option<PathBuf>,
    /// What happens on the railway during the run, and when the run ends
    #[arg(long, value_name = "FILE")]
    pub scenario: Option<PathBuf>,
    /// Start scripts from their TRIGGER and LISTEN lines, and none by hand
    #[arg(long)]
    pub arm: bool,
    /// Print each command that is sent to the railway
    #[arg(long)]
    pub trace: bool,
    /// Drive the layout's real command stations instead of the simulator
    #[arg(long)]
    pub connect: bool,
}

/// Talk to a command station without a script
#[derive(Clone, Debug, clap::Args)]
pub struct StationCommand {}

impl StationCommand {
    pub fn run(&self) -> Result<(), Error> {
        Err(Error::usage("no command station is linked"))
    }
}
