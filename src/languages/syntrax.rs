//! Syntrax's front end and library, joined to the toolchain.

use std::path::{Path, PathBuf};

use railyard_ir::Module;
use railyard_source::Session;

use super::Language;

pub(super) struct Syntrax;

impl Language for Syntrax {
    fn name(&self) -> &'static str {
        "syntrax"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["syntrax"]
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_syntrax::check_file(session, path);
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        _: &[PathBuf],
    ) -> Option<Module> {
        railyard_syntrax::compile(session, entry)
    }
}

/// How a Syntrax program is run, and how its result is written.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Syntrax")]
pub struct SyntraxOptions {}
