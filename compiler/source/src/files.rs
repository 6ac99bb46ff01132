//! The compiler's only way to the outside.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::{fmt, io};

pub trait Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names of a folder's entries, sorted. The empty path is the current folder.
    fn list(&self, folder: &Path) -> io::Result<Vec<String>>;

    fn is_folder(&self, path: &Path) -> bool;

    /// One spelling for each file or folder, with links followed. Fails if there is none.
    fn canonical(&self, path: &Path) -> io::Result<PathBuf>;

    fn exists(&self, path: &Path) -> bool {
        self.canonical(path).is_ok()
    }

    /// The entry of `folder` that Windows would open under this name.
    fn in_any_case(&self, folder: &Path, name: &str) -> Option<PathBuf> {
        Some(folder.join(name)).filter(|exact| self.exists(exact)).or_else(|| {
            let mut names = self.list(folder).ok()?.into_iter();
            names.find(|found| found.eq_ignore_ascii_case(name)).map(|found| folder.join(found))
        })
    }
}

/// The message for a file or folder that could not be read.
pub fn cannot_read(path: &Path, cause: &io::Error) -> String {
    match cause.kind() {
        io::ErrorKind::NotFound => {
            format!("cannot read '{}': there is no such file", path.display())
        }
        _ => format!("cannot read '{}': {cause}", path.display()),
    }
}

/// Reads UTF-8, or UTF-16 that has its byte-order mark.
pub fn decode_text(bytes: &[u8]) -> Result<String, NotText> {
    match encoding_rs::UTF_8.decode(bytes) {
        // UTF-16 without its mark, and UTF-32, can pass for text that is full of these.
        (text, ..) if text.bytes().take(2).any(|byte| byte == 0) => {
            Err(NotText { readable: String::new() })
        }
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let readable = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            Err(NotText { readable: readable.to_owned() })
        }
    }
}

#[derive(Debug)]
pub struct NotText {
    /// The text before the first malformed byte, which locates it.
    pub readable: String,
}

impl fmt::Display for NotText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("this file is not UTF-8 text; save it as UTF-8")
    }
}

impl std::error::Error for NotText {}

/// Files held in memory, for hosts without a disk and for tests.
#[derive(Clone, Default)]
pub struct MemoryFiles {
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl MemoryFiles {
    #[must_use]
    pub fn with(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.insert(rooted(path.as_ref()), bytes.into());
        self
    }

    /// For each file below `folder`, the entry that leads to it. Such files sort together.
    fn names_below(&self, folder: &Path) -> impl Iterator<Item = &OsStr> {
        let folder = rooted(folder);
        let paths = self.files.range(folder.clone()..).map(|(path, _)| path);
        paths
            .map_while(move |path| path.strip_prefix(&folder).ok())
            .filter_map(|path| path.iter().next())
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.files.get(&rooted(path)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let names: BTreeSet<_> = self.names_below(folder).collect();
        Ok(names.into_iter().map(|name| name.to_string_lossy().into_owned()).collect())
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.names_below(path).next().is_some()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        let path = rooted(path);
        let exists = self.files.contains_key(&path) || self.is_folder(&path);
        exists.then_some(path).ok_or(io::ErrorKind::NotFound.into())
    }
}

fn rooted(path: &Path) -> PathBuf {
    let mut result = PathBuf::from("/");
    for part in path.components() {
        match part {
            Component::Normal(name) => result.push(name),
            Component::ParentDir => drop(result.pop()),
            _ => {}
        }
    }
    result
}
