//! From source files to problems, or to a program.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use railyard_source::{Goal, Session};

use crate::languages::{self, LANGUAGES, Language};
use crate::{Files, Problem};

/// Checks and compiles scripts that it reads through [`Files`].
pub struct Compiler<'files> {
    files: &'files dyn Files,
    include_folders: Vec<PathBuf>,
}

impl<'files> Compiler<'files> {
    pub fn new(files: &'files dyn Files) -> Self {
        Self { files, include_folders: Vec::new() }
    }

    /// Adds folders in which `include` and `import` look.
    #[must_use]
    pub fn include(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.include_folders.extend(folders.into_iter().map(Into::into));
        self
    }

    /// Every error and warning in these files, and in the scripts below these folders.
    pub fn check(&self, paths: &[impl AsRef<Path>]) -> Vec<Problem> {
        self.check_for(Goal::Check, paths)
    }

    /// As [`check`](Self::check), but stops after parsing.
    pub fn check_syntax(&self, paths: &[impl AsRef<Path>]) -> Vec<Problem> {
        self.check_for(Goal::Syntax, paths)
    }

    fn check_for(&self, goal: Goal, paths: &[impl AsRef<Path>]) -> Vec<Problem> {
        // A set, because a file that many others include shows its problems to each of them.
        let mut problems = IndexSet::new();
        on_deep_stack(|| {
            for path in paths {
                match self.scripts_at(path.as_ref()) {
                    Ok(scripts) => {
                        problems.extend(scripts.iter().flat_map(|file| self.check_file(goal, file)))
                    }
                    Err(problem) => drop(problems.insert(*problem)),
                }
            }
        });
        problems.into_iter().collect()
    }

    fn check_file(&self, goal: Goal, path: &Path) -> Vec<Problem> {
        let language = match language_of(path) {
            Ok(language) => language,
            Err(problem) => return vec![*problem],
        };
        let mut session = self.session(goal);
        language.check(&mut session, path);
        Problem::locate(session.diagnostics, &session.sources)
    }

    fn session(&self, goal: Goal) -> Session<'files> {
        Session { include_folders: self.include_folders.clone(), ..Session::new(self.files, goal) }
    }

    /// A file itself, or the scripts below a folder in name order. Hidden folders are left out.
    fn scripts_at(&self, path: &Path) -> Result<Vec<PathBuf>, Box<Problem>> {
        if !self.files.is_folder(path) {
            return Ok(vec![path.to_owned()]);
        }
        let (mut scripts, mut pending, mut seen) = (vec![], vec![path.to_owned()], HashSet::new());
        while let Some(folder) = pending.pop() {
            let unreadable =
                |cause| Problem::error(format!("cannot read '{}': {cause}", folder.display()));
            // Links can lead round in a circle.
            if !seen.insert(self.files.canonical(&folder).map_err(unreadable)?) {
                continue;
            }
            for name in self.files.list(&folder).map_err(unreadable)? {
                match folder.join(&name) {
                    _ if name.starts_with('.') => {}
                    entry if self.files.is_folder(&entry) => pending.push(entry),
                    entry if languages::of_file(&entry).is_some() => scripts.push(entry),
                    _ => {}
                }
            }
        }
        if scripts.is_empty() {
            let message = format!("there are no scripts in '{}'", path.display());
            return Err(Problem::error(message).help(known_extensions()).into());
        }
        scripts.sort();
        Ok(scripts)
    }
}

fn language_of(path: &Path) -> Result<&'static dyn Language, Box<Problem>> {
    languages::of_file(path).ok_or_else(|| {
        let message = format!("'{}' is neither a script nor a folder", path.display());
        Problem::error(message).help(known_extensions()).into()
    })
}

fn known_extensions() -> String {
    let all: Vec<_> =
        LANGUAGES.iter().flat_map(|language| language.extensions()).copied().collect();
    format!("a script's name ends in one of .{}", all.join(", ."))
}

/// Front ends recurse as deep as their nesting limits allow, which is more than the 1 MiB stack
/// of a main thread on Windows. Pages that are never touched cost nothing.
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(64 << 20, work)
}
