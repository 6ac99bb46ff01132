//! The four languages, as the rest of the toolchain sees them.

mod railscript;
mod relay;
pub(crate) mod syntrax;
mod trainzscript;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use railyard_bytecode::Program;
use railyard_ir::Module;
use railyard_layout::Layout;
use railyard_source::{Diagnostic, Files, Session};
use railyard_vm::{FiberId, Vm};

use crate::host::{Input, Note, Tell};
use crate::program::Cargo;
use crate::railway::Plan;
use crate::{Error, RunOptions};

pub(crate) const LANGUAGES: [&dyn Language; 4] =
    [&relay::Relay, &trainzscript::TrainzScript, &railscript::RailScript, &syntrax::Syntrax];

/// Joins one front end and its library to the compiler and the machine.
pub(crate) trait Language: Sync {
    /// In lower case. It is also the name of the library in `Program::libraries`.
    fn name(&self) -> &'static str;

    /// In lower case, the usual one first.
    fn extensions(&self) -> &'static [&'static str];

    /// For a file that belongs to the language but is no script, why it cannot be used.
    fn why_unusable(&self, _path: &Path) -> Option<String> {
        None
    }

    /// Which it is to the formatter and the language server.
    fn for_tools(&self) -> railyard_format::Language;

    /// Reports the problems of one file, as far as `session.goal` asks: `Syntax` or `Check`.
    fn check(&self, session: &mut Session, path: &Path);

    /// As [`check`](Self::check), and reports each object that the file names but `layout` lacks.
    fn check_against(&self, session: &mut Session, path: &Path, _layout: &Layout) {
        self.check(session, path);
    }

    /// What `layout` asks of this language that none of `scripts` provides.
    fn check_layout(
        &self,
        _session: &mut Session,
        _scripts: &[PathBuf],
        _layout: &Layout,
    ) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// A way to check many files in one session, so that what they share is read once.
    fn check_together(&self) -> Option<fn(&mut Session, &[PathBuf])> {
        None
    }

    /// Makes one module of `entry`, `sources`, `session.offered` and all that they use. Without an
    /// entry, `main` only sets things up. Gives `None` only after reporting an error.
    fn compile(
        &self,
        session: &mut Session,
        entry: Option<&Path>,
        sources: &[PathBuf],
    ) -> Option<Module>;

    /// The script that the language's own conventions start in a folder without a manifest.
    fn entry_of_folder(&self, _files: &dyn Files, _folder: &Path) -> Option<PathBuf> {
        None
    }

    /// Refuses a part that cannot run on this railway, before any station is reached.
    fn check_plan(&self, _run: &Run, _part: &Program, _plan: &Plan) -> Result<(), Error> {
        Ok(())
    }

    /// Gives the machine what `part` imports. The part is loaded next.
    fn install(&self, vm: &mut Vm, run: &Run, part: &Program) -> Result<(), Error>;

    /// Called when every part is loaded and the railway attached, before any `main` is queued.
    fn start(&self, _vm: &mut Vm, _run: &Run) -> Result<(), Error> {
        Ok(())
    }

    /// Called when an error has ended `fiber`, and the run goes on.
    fn go_on_without(&self, _vm: &mut Vm, _run: &Run, _fiber: FiberId) -> Result<(), Error> {
        Ok(())
    }

    /// Called once when the run has stopped, well or not, and before the railway stops.
    fn finish(&self, _vm: &mut Vm, _run: &Run, _has_failed: bool) -> Result<(), Error> {
        Ok(())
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

/// What a language knows of the run that it takes part in.
pub(crate) struct Run<'a> {
    pub options: &'a RunOptions,
    /// Turns the machine's failures and file names into what the user is shown.
    pub cargo: &'a Cargo,
    pub files: &'a Rc<dyn Files>,
    pub tell: &'a Tell,
    pub note: &'a Note,
    pub input: &'a Input,
    /// Whether the program's entry is in this language.
    pub is_entry: bool,
}

/// The language whose library a part needs.
pub(crate) fn of_libraries(libraries: &[String]) -> Result<&'static dyn Language, Error> {
    let is_needed = |language: &&dyn Language| libraries.iter().any(|name| name == language.name());
    LANGUAGES.into_iter().find(is_needed).ok_or_else(|| {
        let names = libraries.join(", ");
        Error::input(format!("the program needs a library that this Railyard lacks: '{names}'"))
    })
}

/// The language that a file's extension names, in any letter case.
pub(crate) fn of_file(path: &Path) -> Option<&'static dyn Language> {
    let extension = path.extension()?;
    let claims = |name: &&str| extension.eq_ignore_ascii_case(name);
    LANGUAGES.into_iter().find(|language| language.extensions().iter().any(claims))
}
