//! RailScript's front end and library, joined to the toolchain.

use std::path::{Path, PathBuf};

use railyard_ir::Module;
use railyard_source::Session;

use super::Language;

pub(super) struct RailScript;

impl Language for RailScript {
    fn name(&self) -> &'static str {
        "railscript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["rail"]
    }

    fn is_armable(&self) -> bool {
        true
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_railscript::check(session, path);
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module> {
        railyard_railscript::compile(session, entry, sources)
    }
}
