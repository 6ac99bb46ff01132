//! The four languages, as the rest of the toolchain sees them.

mod railscript;
mod relay;
pub(crate) mod syntrax;
mod trainzscript;

use std::path::{Path, PathBuf};

use railyard_ir::Module;
use railyard_source::{Diagnostic, Files, Session};

pub(crate) const LANGUAGES: [&dyn Language; 4] =
    [&relay::Relay, &trainzscript::TrainzScript, &railscript::RailScript, &syntrax::Syntrax];

/// Joins one front end and its library to the compiler and the machine.
pub(crate) trait Language: Sync {
    /// In lower case. It is also the name of the library in `Program::libraries`.
    fn name(&self) -> &'static str;

    /// In lower case, the usual one first.
    fn extensions(&self) -> &'static [&'static str];

    /// Reports the problems of one file, as far as `session.goal` asks: `Syntax` or `Check`.
    fn check(&self, session: &mut Session, _path: &Path) {
        session.report(Diagnostic::error(None, format!("{} has no front end", self.name())));
    }

    /// Makes one module of `entry`, `sources`, `session.offered` and all that they use. Without an
    /// entry, `main` only sets things up. Gives `None` only after reporting an error.
    fn compile(
        &self,
        session: &mut Session,
        _entry: Option<&Path>,
        _sources: &[PathBuf],
    ) -> Option<Module> {
        session.report(Diagnostic::error(None, format!("{} has no front end", self.name())));
        None
    }

    /// The script that the language's own conventions start in a folder without a manifest.
    fn entry_of_folder(&self, _files: &dyn Files, _folder: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether events can start its scripts.
    fn is_armable(&self) -> bool {
        false
    }

    /// Whether a script says what it exports. Then an entry's exports are always offered.
    fn declares_exports(&self) -> bool {
        false
    }
}

/// The language that a file's extension names, in any letter case.
pub(crate) fn of_file(path: &Path) -> Option<&'static dyn Language> {
    let extension = path.extension()?;
    let claims = |name: &&str| extension.eq_ignore_ascii_case(name);
    LANGUAGES.into_iter().find(|language| language.extensions().iter().any(claims))
}
