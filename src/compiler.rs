//! From source files to problems, or to a program.

mod check;
mod editor;
mod link;
mod manifest;
mod project;
mod scripts;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use railyard_ir::Passes;
use railyard_layout::Layout;
use railyard_source::{Diagnostic, Goal, Session, Sources};

use self::link::Part;
pub use self::manifest::MANIFEST;
use self::project::{Project, bundle_root, enclosing_bundle, folder_of};
pub(crate) use self::scripts::language_of;
use self::scripts::scripts_at;
use crate::languages::{LANGUAGES, Language};
use crate::program::Attachment;
use crate::{Error, ErrorKind, Files, Problem, Program};

/// A whole `.rbc` is read into memory, and must stay well within what a disk will give.
const MAX_ATTACHED_MIB: usize = 512;

/// Checks and compiles scripts that it reads through [`Files`].
#[derive(Clone)]
pub struct Compiler<'files> {
    files: &'files dyn Files,
    include_folders: Vec<PathBuf>,
    exports: Vec<PathBuf>,
    layout: Option<PathBuf>,
    is_for_arming: bool,
    log_statements: bool,
    passes: Passes,
}

impl<'files> Compiler<'files> {
    pub fn new(files: &'files dyn Files) -> Self {
        Self {
            files,
            include_folders: Vec::new(),
            exports: Vec::new(),
            layout: None,
            is_for_arming: false,
            log_statements: false,
            passes: Passes::On,
        }
    }

    /// Adds folders in which `include` and `import` look.
    #[must_use]
    pub fn include(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.include_folders.extend(folders.into_iter().map(Into::into));
        self
    }

    /// Compiles this script too, and lets a host ask for its members. A Relay entry's exports are
    /// there without this.
    #[must_use]
    pub fn export(mut self, script: impl Into<PathBuf>) -> Self {
        self.exports.push(script.into());
        self
    }

    /// A layout to check, and to build into the program in place of its manifest's.
    #[must_use]
    pub fn layout(self, layout: Option<PathBuf>) -> Self {
        Self { layout, ..self }
    }

    /// Whether to compile every RailScript script beside the entry, for a run that arms them.
    #[must_use]
    pub fn for_arming(self, is_for_arming: bool) -> Self {
        Self { is_for_arming, ..self }
    }

    /// Whether RailScript scripts tell the host of each statement before they run it.
    #[must_use]
    pub fn log_statements(self, log_statements: bool) -> Self {
        Self { log_statements, ..self }
    }

    /// Whether to fold constants and drop dead code, as is the default. Coverage wants every line.
    #[must_use]
    pub fn optimise(self, is_wanted: bool) -> Self {
        Self { passes: if is_wanted { Passes::On } else { Passes::Off }, ..self }
    }

    /// Reads a `.rbc` file, or else builds `path`.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Program, Error> {
        let path = path.as_ref();
        if !Program::is_rbc(path) {
            return self.build(&[path]);
        }
        let bytes = self.files.read(path).map_err(|cause| Error::unreadable(path, &cause))?;
        Program::decode(&bytes)
            .map_err(|cause| Error::input(format!("cannot load '{}': {cause}", path.display())))
    }

    /// Compiles a script, a bundle or a folder, with the scripts at any further paths.
    pub fn build(&self, paths: &[impl AsRef<Path>]) -> Result<Program, Error> {
        let project = self.project(paths)?;
        on_deep_stack(|| self.assemble(&project))
    }

    /// The typed IR of what [`build`](Self::build) would compile, as text.
    pub fn ir(&self, path: impl AsRef<Path>) -> Result<String, Error> {
        let project = self.project(&[path])?;
        let print = |Part { module, session }| {
            railyard_ir::print(module, &session.sources, self.passes)
                .map_err(|found| refusal(found, &session.sources))
        };
        on_deep_stack(|| link::lower(self, &project)?.into_iter().map(print).collect())
    }

    /// Every error and warning in these files and bundles, and in the scripts below these folders.
    pub fn check(&self, paths: &[impl AsRef<Path>]) -> Vec<Problem> {
        check::check(self, Goal::Check, paths)
    }

    /// As [`check`](Self::check), but stops after parsing.
    pub fn check_syntax(&self, paths: &[impl AsRef<Path>]) -> Vec<Problem> {
        check::check(self, Goal::Syntax, paths)
    }

    /// A script itself, or those below a folder, in name order. Hidden ones are left out.
    pub fn scripts(&self, path: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let path = path.as_ref();
        scripts_at(self.files, bundle_root(self.files, path).unwrap_or(path))
    }

    /// Where to look for changes that matter to `path`: the bundle that it is or lies in, with all
    /// that the manifest names, and this compiler's own layout and include folders.
    pub fn inputs(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        let path = path.as_ref();
        let folder = if self.files.is_folder(path) { path } else { folder_of(path) };
        let root = enclosing_bundle(self.files, folder);
        let project = root.as_ref().and_then(|root| Project::at(self.files, root).ok());
        let Project { entry, sources, exports, include_folders, layout, .. } =
            self.adjusted(project.unwrap_or_default());
        let single = [Some(path.to_owned()), root, entry, layout].into_iter().flatten();
        single.chain(sources).chain(exports).chain(include_folders).collect()
    }

    fn project(&self, paths: &[impl AsRef<Path>]) -> Result<Project, Error> {
        let (first, more) = paths.split_first().ok_or(Error::usage("there is nothing to build"))?;
        let first = first.as_ref();
        let mut project = Project::at(self.files, first)?;
        if self.is_for_arming && project.entry.as_deref() == Some(first) {
            project.add_armable_scripts(self.files, folder_of(first))?;
        }
        for path in more {
            project.sources.extend(scripts_at(self.files, path.as_ref())?);
        }
        Ok(self.adjusted(project))
    }

    /// What this compiler was told goes before what a manifest says.
    fn adjusted(&self, mut project: Project) -> Project {
        project.layout = self.layout.clone().or(project.layout);
        project.exports.extend_from_slice(&self.exports);
        project.include_folders.splice(..0, self.include_folders.clone());
        project
    }

    fn assemble(&self, project: &Project) -> Result<Program, Error> {
        project.layout.iter().try_for_each(|layout| self.read_layout(layout).map(drop))?;
        let mut typed_paths = HashMap::new();
        let mut name_of = |path: &Path| {
            let name = project.portable_name(self.files, path);
            typed_paths.insert(name.clone(), path.to_owned());
            name
        };
        let mut parts = Vec::new();
        for Part { module, session } in link::lower(self, project)? {
            let mut part = railyard_ir::compile(module, &session.sources, self.passes)
                .map_err(|found| refusal(found, &session.sources))?;
            for (path, (_, source)) in part.sources.iter_mut().zip(session.sources.iter()) {
                *path = name_of(&source.path);
            }
            parts.push(railyard_bytecode::verify(part).map_err(|cause| {
                Error::input(format!("a bug in Railyard made bytecode that is not valid: {cause}"))
            })?);
        }
        let mut room = MAX_ATTACHED_MIB << 20;
        let mut attach = |path: &PathBuf| {
            let bytes = self.files.read(path).map_err(|cause| Error::unreadable(path, &cause))?;
            room = usize::checked_sub(room, bytes.len()).ok_or_else(|| {
                let path = path.display();
                Error::input(format!(
                    "with '{path}', the assets pass their limit of {MAX_ATTACHED_MIB} MiB"
                ))
            })?;
            Ok::<_, Error>(Attachment { name: name_of(path), bytes })
        };
        let layout = project.layout.as_ref().map(&mut attach).transpose()?;
        let assets = project.assets.iter().map(attach).collect::<Result<_, _>>()?;
        Ok(Program::new(parts, project.entry.is_some(), layout, assets, typed_paths))
    }

    fn read_layout(&self, path: &Path) -> Result<Layout, Error> {
        let mut session = Session::new(self.files, Goal::Build);
        Layout::load(&mut session, path).ok_or_else(|| Error::of_session(session))
    }

    fn session(&self, goal: Goal, language: &dyn Language, folders: &[PathBuf]) -> Session<'files> {
        let others = LANGUAGES.into_iter().filter(|other| other.name() != language.name());
        Session {
            include_folders: folders.to_owned(),
            foreign_extensions: others.flat_map(Language::extensions).copied().collect(),
            log_statements: self.log_statements,
            keeps_unreached: self.passes == Passes::Off,
            ..Session::new(self.files, goal)
        }
    }
}

fn refusal(found: Diagnostic, sources: &Sources) -> Error {
    Error { kind: ErrorKind::Input, problems: Problem::locate(vec![found], sources) }
}

/// Front ends recurse as deep as their nesting limits allow, which is more than the 1 MiB stack
/// of a main thread on Windows. Pages that are never touched cost nothing.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(64 << 20, work)
}
