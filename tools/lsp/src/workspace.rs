//! The files as the editor has them: those that are open, over those on disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use gen_lsp_types::{TextDocumentPositionParams, Uri};
use railyard_source::Files;
use serde_json::Value;

use crate::cursor::Cursor;
use crate::index::Index;
use crate::positions::Positions;
use crate::{Host, Language, languages};

#[derive(Clone)]
pub struct Workspace<'a> {
    pub host: &'a dyn Host,
    disk: &'a dyn Files,
    folders: Vec<PathBuf>,
    /// By canonical path.
    open: BTreeMap<PathBuf, Document>,
    /// The open files whose diagnostics are out of date, most urgent last.
    stale: Vec<PathBuf>,
}

#[derive(Clone)]
pub struct Document {
    pub uri: Uri,
    pub path: PathBuf,
    pub version: i32,
    pub text: std::rc::Rc<str>,
}

impl<'a> Workspace<'a> {
    pub fn new(host: &'a dyn Host, disk: &'a dyn Files, greeting: &Value) -> Self {
        let folders = greeting["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&greeting["rootUri"]]);
        let folders = uris.filter_map(|uri| Uri::parse(uri.as_str()?).ok()?.to_file_path().ok());
        Workspace {
            host,
            disk,
            folders: folders.collect(),
            open: BTreeMap::new(),
            stale: Vec::new(),
        }
    }

    pub fn set_text(&mut self, uri: Uri, version: i32, text: String) {
        let Some(path) = self.path_of(&uri) else { return };
        self.open
            .insert(path.clone(), Document { uri, path: path.clone(), version, text: text.into() });
        // Any other file may import this one.
        self.make_all_stale();
        self.stale.sort_by_key(|stale| *stale == path);
    }

    pub fn close(&mut self, uri: &Uri) {
        self.open.retain(|_, document| document.uri != *uri);
        self.make_all_stale();
    }

    pub fn make_all_stale(&mut self) {
        self.stale = self.open.keys().cloned().collect();
    }

    pub fn next_stale(&mut self) -> Option<Document> {
        self.open.get(&self.stale.pop()?).cloned()
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.open.get(&self.path_of(uri)?)
    }

    /// None for a built-in source, which is no file.
    pub fn uri_of(&self, path: &Path) -> Option<Uri> {
        let path = self.canonical(path).ok()?;
        match self.open.get(&path) {
            Some(document) => Some(document.uri.clone()),
            None => Uri::from_file_path(path).ok(),
        }
    }

    fn path_of(&self, uri: &Uri) -> Option<PathBuf> {
        let path = uri.to_file_path().ok()?;
        Some(self.disk.canonical(&path).unwrap_or(path))
    }

    pub fn index(&self, path: &Path, cursor: Option<&Cursor<'_>>) -> Option<Index> {
        let language = self.host.language_of(path)?;
        languages::index(language, self.host.session(self, path), path, cursor)
    }

    /// The index of an open file, and the offset of a position in it.
    pub fn index_at(&self, at: &TextDocumentPositionParams) -> Option<(Index, u32)> {
        let document = self.document(&at.text_document.uri)?;
        let offset = Positions::of(document.text.as_bytes()).offset(at.position);
        Some((self.index(&document.path, None)?, offset))
    }

    /// The scripts that are open, in the editor's folders, or else beside an open one.
    pub fn scripts(&self, language: Option<Language>) -> Vec<PathBuf> {
        let is_outside = |path: &&PathBuf| !self.folders.iter().any(|it| path.starts_with(it));
        let beside = self.open.keys().filter(is_outside).filter_map(|path| path.parent());
        let beside = beside.flat_map(|folder| {
            self.list(folder).unwrap_or_default().into_iter().map(|name| folder.join(name))
        });
        let below = self.folders.iter().flat_map(|folder| self.host.scripts(self, folder));
        let all = below.chain(beside).chain(self.open.keys().cloned());
        let is_wanted = |path: &PathBuf| {
            self.host.language_of(path).is_some_and(|found| language.is_none_or(|it| it == found))
        };
        let mut all: Vec<_> =
            all.filter(is_wanted).filter_map(|it| self.canonical(&it).ok()).collect();
        all.sort();
        all.dedup();
        all
    }
}

impl Files for Workspace<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.open.get(&self.canonical(path)?) {
            Some(document) => Ok(document.text.as_bytes().to_owned()),
            None => self.disk.read(path),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.disk.list(folder)
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.disk.is_folder(path)
    }

    /// A new file exists before it is first saved.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        if self.open.contains_key(path) { Ok(path.to_owned()) } else { self.disk.canonical(path) }
    }
}
