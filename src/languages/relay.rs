//! Relay's front end and library, joined to the toolchain.

use std::path::{Path, PathBuf};

use railyard_ir::Module;
use railyard_relay::project::MANIFEST;
use railyard_source::{Files, Session};

use super::Language;

pub(super) struct Relay;

impl Language for Relay {
    fn name(&self) -> &'static str {
        railyard_relay::library::LIBRARY
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["relay", "rl"]
    }

    fn declares_exports(&self) -> bool {
        true
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_relay::check(session, path);
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module> {
        railyard_relay::compile(session, entry, sources)
    }

    fn entry_of_folder(&self, files: &dyn Files, folder: &Path) -> Option<PathBuf> {
        files.canonical(&folder.join(MANIFEST)).ok()?;
        self.pack_script(files, folder, "Main")
    }
}

impl Relay {
    /// One of the scripts that the game knows by name.
    fn pack_script(&self, files: &dyn Files, pack: &Path, name: &str) -> Option<PathBuf> {
        let script = |extension| pack.join("Scripts").join(name).with_extension(extension);
        self.extensions().iter().map(script).find(|path| files.canonical(path).is_ok())
    }
}
