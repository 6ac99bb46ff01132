//! `railyard.toml`, which makes a folder a bundle.

use std::ops::Range;
use std::path::{Path, PathBuf};

use railyard_layout::toml_error;
use railyard_source::{Diagnostic, Goal, Session, SourceId, Span};
use serde::Deserialize;
use toml::Spanned;

use super::project::Project;
use super::scripts::{files_below, scripts_at};
use crate::{Error, Files, Program, languages};

pub const MANIFEST: &str = "railyard.toml";

/// Each path is relative to the manifest's folder.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Manifest {
    entry: Option<Spanned<String>>,
    sources: Vec<Spanned<String>>,
    exports: Vec<Spanned<String>>,
    include: Vec<Spanned<String>>,
    layout: Option<Spanned<String>>,
    assets: Vec<Spanned<String>>,
}

pub(super) fn read(files: &dyn Files, root: &Path) -> Result<Project, Error> {
    let mut session = Session::new(files, Goal::Build);
    let project = session.load_text(&root.join(MANIFEST), None).and_then(|(source, text)| {
        let parsed = toml::Deserializer::parse(&text);
        let table =
            parsed.map_err(|error| session.report(toml_error(source, &text, &error))).ok()?;
        let mut reader = Reader { session: &mut session, root, source };
        match Manifest::deserialize(table) {
            Ok(manifest) => Some(reader.project(&manifest)),
            Err(error) => reader.refuse(error.span().unwrap_or_default(), error.message()),
        }
    });
    project.filter(|_| !session.has_errors()).ok_or_else(|| Error::of_session(session))
}

struct Reader<'a, 'files> {
    session: &'a mut Session<'files>,
    root: &'a Path,
    source: SourceId,
}

impl Reader<'_, '_> {
    fn project(&mut self, manifest: &Manifest) -> Project {
        if manifest.entry.is_none() && manifest.sources.is_empty() {
            self.refuse::<()>(0..0, "the bundle needs an entry, as in: entry = \"main.relay\"");
        }
        let root = self.root;
        Project {
            root: root.to_owned(),
            entry: manifest.entry.as_ref().and_then(|written| self.entry(written)),
            sources: self.expand(&manifest.sources, scripts_at),
            exports: self.expand(&manifest.exports, scripts_at),
            include_folders: manifest.include.iter().filter_map(|dir| self.folder(dir)).collect(),
            layout: manifest.layout.as_ref().and_then(|written| self.file(written)),
            assets: self.expand(&manifest.assets, |files, path| assets_at(files, root, path)),
        }
    }

    fn entry(&mut self, written: &Spanned<String>) -> Option<PathBuf> {
        match self.file(written)? {
            path if languages::of_file(&path).is_some() => Some(path),
            _ => self.refuse(written.span(), format!("the entry '{written}' is not a script")),
        }
    }

    fn file(&mut self, written: &Spanned<String>) -> Option<PathBuf> {
        match self.existing(written)? {
            path if !self.session.files.is_folder(&path) => Some(path),
            _ => self
                .refuse(written.span(), format!("'{written}' is a folder, and a file is needed")),
        }
    }

    fn folder(&mut self, written: &Spanned<String>) -> Option<PathBuf> {
        match self.existing(written)? {
            path if self.session.files.is_folder(&path) => Some(path),
            _ => self.refuse(written.span(), format!("'{written}' is not a folder")),
        }
    }

    fn expand(
        &mut self,
        list: &[Spanned<String>],
        files_at: impl Fn(&dyn Files, &Path) -> Result<Vec<PathBuf>, Error>,
    ) -> Vec<PathBuf> {
        let expand = |written: &Spanned<String>| {
            let path = self.existing(written)?;
            match files_at(self.session.files, &path) {
                Ok(found) => Some(found),
                Err(error) => self.refuse(written.span(), &error.problems[0].message),
            }
        };
        list.iter().filter_map(expand).flatten().collect()
    }

    /// Either slash separates folders, so that one manifest serves every system.
    fn existing(&mut self, written: &Spanned<String>) -> Option<PathBuf> {
        if written.get_ref().is_empty() {
            return self.refuse(written.span(), "this path is empty");
        }
        let relative = PathBuf::from(written.get_ref().replace('\\', "/"));
        let path: PathBuf = self.root.join(relative).components().collect();
        if self.session.files.exists(&path) {
            return Some(path);
        }
        let neighbours = self.session.files.list(path.parent()?).unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let message = format!("there is no file or folder named '{written}'");
        let missing = Diagnostic::error(Span::new(self.source, written.span()), message);
        self.session.report(missing.suggest(&name, neighbours.iter().map(String::as_str)));
        None
    }

    fn refuse<T>(&mut self, range: Range<usize>, message: impl Into<String>) -> Option<T> {
        self.session.report(Diagnostic::error(Span::new(self.source, range), message));
        None
    }
}

/// Scripts can read assets, so a stranger's bundle must not make one of the user's own files.
fn assets_at(files: &dyn Files, root: &Path, path: &Path) -> Result<Vec<PathBuf>, Error> {
    let real = |path: &Path| files.canonical(path).map_err(|why| Error::unreadable(path, &why));
    let root = real(root)?;
    let inside = |path: PathBuf| match real(&path)?.starts_with(&root) {
        true => Ok(path),
        false => Err(Error::input(format!("the asset '{}' is outside the bundle", path.display()))),
    };
    let path = inside(path.to_owned())?;
    if !files.is_folder(&path) {
        return Ok(vec![path]);
    }
    // An earlier build is no asset: it would make each build differ from the last.
    files_below(files, &path)?
        .into_iter()
        .filter(|file| !Program::is_rbc(file))
        .map(inside)
        .collect()
}
