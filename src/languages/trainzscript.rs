//! TrainzScript's front end and library, joined to the toolchain.

use std::path::{Path, PathBuf};

use railyard_ir::Module;
use railyard_source::{Files, Session};

use super::Language;

pub(super) struct TrainzScript;

impl Language for TrainzScript {
    fn name(&self) -> &'static str {
        "trainzscript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["gs"]
    }

    fn check(&self, session: &mut Session, path: &Path) {
        railyard_trainzscript::check(session, &[path.to_owned()]);
    }

    fn check_together(&self) -> Option<fn(&mut Session, &[PathBuf])> {
        Some(railyard_trainzscript::check)
    }

    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module> {
        railyard_trainzscript::compile(session, entry, sources)
    }

    fn entry_of_folder(&self, files: &dyn Files, folder: &Path) -> Option<PathBuf> {
        railyard_trainzscript::load::script_of_asset(files, folder)
    }
}
