//! Finds every problem in scripts, without making a program of them.

use std::path::{Path, PathBuf};

use indexmap::{IndexMap, IndexSet};
use railyard_layout::Layout;
use railyard_source::{Goal, Session};

use super::project::{Project, bundle_root, enclosing_bundle, folder_of};
use super::scripts::language_of;
use super::{Compiler, link, on_deep_stack};
use crate::languages::{LANGUAGES, Language};
use crate::{Error, Problem, Program};

struct Checker<'a, 'files> {
    compiler: &'a Compiler<'files>,
    goal: Goal,
    /// A set, because a file that many others include shows its problems to each of them.
    problems: IndexSet<Problem>,
    /// The scripts that each layout may name a class of, as `sources`.
    by_layout: IndexMap<PathBuf, Project>,
}

pub(super) fn check(compiler: &Compiler, goal: Goal, paths: &[impl AsRef<Path>]) -> Vec<Problem> {
    let mut checker =
        Checker { compiler, goal, problems: IndexSet::new(), by_layout: IndexMap::new() };
    on_deep_stack(|| {
        paths.iter().for_each(|path| checker.path(path.as_ref()));
        for (layout, project) in std::mem::take(&mut checker.by_layout) {
            checker.layout(&layout, &project);
        }
    });
    checker.problems.into_iter().collect()
}

impl Checker<'_, '_> {
    fn path(&mut self, path: &Path) {
        if Program::is_rbc(path) {
            return drop(self.noting(self.compiler.load(path)));
        }
        let files = self.compiler.files;
        let scripts = self.noting(self.compiler.scripts(path)).unwrap_or_default();
        let mut by_bundle = IndexMap::<_, Vec<_>>::new();
        for neighbours in scripts.chunk_by(|a, b| a.parent() == b.parent()) {
            let bundle = enclosing_bundle(files, folder_of(&neighbours[0]));
            by_bundle.entry(bundle).or_default().extend_from_slice(neighbours);
        }
        for (bundle, scripts) in by_bundle {
            let bundle = bundle.filter(|_| self.goal == Goal::Check);
            let project = match &bundle {
                Some(root) => self.noting(self.compiler.project(&[root])),
                None => Some(self.compiler.adjusted(Project::default())),
            };
            let Some(project) = project else { continue };
            if let Some(layout) = project.layout.clone().filter(|_| self.goal == Goal::Check) {
                let whole_bundle = bundle.and_then(|root| self.compiler.scripts(root).ok());
                let known = self.by_layout.entry(layout).or_default();
                known.sources.extend(whole_bundle.unwrap_or_else(|| scripts.clone()));
                known.sources.extend(project.entry.iter().chain(&project.sources).cloned());
                known.include_folders.extend_from_slice(&project.include_folders);
            }
            self.scripts(scripts, &project);
        }
        // A manifest may name scripts outside its folder, and only a build needs an entry point.
        if self.goal == Goal::Check && bundle_root(files, path).is_some() && self.is_clean() {
            self.noting(self.compiler.build(&[path]));
        }
    }

    fn scripts(&mut self, mut scripts: Vec<PathBuf>, project: &Project) {
        let layout = project.layout.as_ref();
        let layout = layout.and_then(|file| self.noting(self.compiler.read_layout(file)));
        for language in LANGUAGES {
            let Some(check) = language.check_together() else { continue };
            let own: Vec<_> = scripts.extract_if(.., |script| is_in(language, script)).collect();
            if !own.is_empty() {
                let mut session =
                    self.compiler.session(self.goal, language, &project.include_folders);
                check(&mut session, &own);
                self.collect(session);
            }
        }
        for script in scripts {
            self.script(script, &project.include_folders, layout.as_ref());
        }
    }

    fn script(&mut self, script: PathBuf, include_folders: &[PathBuf], layout: Option<&Layout>) {
        let Some(language) = self.noting(language_of(&script)) else { return };
        let mut session = self.compiler.session(self.goal, language, include_folders);
        match layout {
            Some(layout) => language.check_against(&mut session, &script, layout),
            None => language.check(&mut session, &script),
        }
        let needs_linking = !session.foreign_uses.is_empty() && !session.has_errors();
        self.collect(session);
        if needs_linking {
            let (sources, include_folders) = (vec![script], include_folders.to_owned());
            let project = Project { sources, include_folders, ..Project::default() };
            self.noting(link::lower(self.compiler, &project));
        }
    }

    /// The scripts' own problems have been reported, and so have those of the file itself.
    fn layout(&mut self, path: &Path, project: &Project) {
        let mut reading = Session::new(self.compiler.files, Goal::Build);
        let Some(layout) = Layout::load(&mut reading, path) else { return };
        for language in LANGUAGES {
            let own: IndexSet<_> =
                project.sources.iter().filter(|it| is_in(language, it)).collect();
            let own: Vec<_> = own.into_iter().cloned().collect();
            if !own.is_empty() {
                let mut session =
                    self.compiler.session(self.goal, language, &project.include_folders);
                reading.diagnostics.extend(language.check_layout(&mut session, &own, &layout));
            }
        }
        self.collect(reading);
    }

    fn collect(&mut self, session: Session) {
        self.problems.extend(Problem::locate(session.diagnostics, &session.sources));
    }

    fn noting<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.problems.extend(error.problems)).ok()
    }

    fn is_clean(&self) -> bool {
        !self.problems.iter().any(Problem::is_error)
    }
}

fn is_in(language: &dyn Language, script: &Path) -> bool {
    language_of(script).is_ok_and(|of| of.name() == language.name())
}
