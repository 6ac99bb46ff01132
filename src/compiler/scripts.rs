//! Finds the files that a path stands for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::languages::{self, LANGUAGES, Language};
use crate::{Error, Files, Problem};

/// A file itself, or the scripts below a folder.
pub(super) fn scripts_at(files: &dyn Files, path: &Path) -> Result<Vec<PathBuf>, Error> {
    if !files.is_folder(path) {
        if let Err(cause) = files.canonical(path) {
            return Err(Error::unreadable(path, &cause));
        }
        return language_of(path).map(|_| vec![path.to_owned()]);
    }
    let mut scripts = files_below(files, path)?;
    scripts.retain(|file| languages::of_file(file).is_some());
    if scripts.is_empty() {
        let message = format!("there are no scripts in '{}'", path.display());
        return Err(Error::input(Problem::error(message).help(known_extensions())));
    }
    Ok(scripts)
}

/// In name order. Hidden files and folders are left out.
pub(super) fn files_below(files: &dyn Files, top: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut found, mut pending, mut seen) = (vec![], vec![top.to_owned()], HashSet::new());
    while let Some(folder) = pending.pop() {
        let identity = files.canonical(&folder).map_err(|why| Error::unreadable(&folder, &why))?;
        // Links can lead round in a circle.
        if seen.insert(identity) {
            for entry in entries_of(files, &folder)? {
                if files.is_folder(&entry) { &mut pending } else { &mut found }.push(entry);
            }
        }
    }
    found.sort();
    Ok(found)
}

/// The scripts that lie directly in a folder.
pub(super) fn scripts_in(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut entries = entries_of(files, folder)?;
    entries.retain(|entry| languages::of_file(entry).is_some() && !files.is_folder(entry));
    Ok(entries)
}

fn entries_of(files: &dyn Files, folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let names = files.list(folder).map_err(|cause| Error::unreadable(folder, &cause))?;
    Ok(names.iter().filter(|name| !name.starts_with('.')).map(|name| folder.join(name)).collect())
}

pub(crate) fn language_of(path: &Path) -> Result<&'static dyn Language, Error> {
    languages::of_file(path).ok_or_else(|| {
        let reason = LANGUAGES.iter().find_map(|language| language.why_unusable(path));
        let message = reason
            .unwrap_or_else(|| format!("'{}' is neither a script nor a folder", path.display()));
        Error::input(Problem::error(message).help(known_extensions()))
    })
}

fn known_extensions() -> String {
    let all: Vec<_> =
        LANGUAGES.iter().flat_map(|language| language.extensions()).copied().collect();
    format!("a script's name ends in one of .{}", all.join(", ."))
}
