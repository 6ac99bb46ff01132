//! What goes into one program: from a manifest, a folder's conventions, or a list of files.

use std::path::{Component, Path, PathBuf};

use super::manifest::{self, MANIFEST};
use super::scripts::{scripts_at, scripts_in};
use crate::languages::{self, LANGUAGES};
use crate::{Error, Files, Problem};

#[derive(Default)]
pub(super) struct Project {
    /// The folder that a built program's file names are relative to.
    pub root: PathBuf,
    /// Absent if the scripts are only armed, or only called by a host.
    pub entry: Option<PathBuf>,
    /// Compiled even if the entry does not reach them.
    pub sources: Vec<PathBuf>,
    /// Scripts whose members a host can ask for.
    pub exports: Vec<PathBuf>,
    pub include_folders: Vec<PathBuf>,
    pub layout: Option<PathBuf>,
    pub assets: Vec<PathBuf>,
}

impl Project {
    /// `path` is a script, a folder or a manifest. A script within a bundle takes the place of
    /// that bundle's entry, so a test has all that the real entry has.
    pub fn at(files: &dyn Files, path: &Path) -> Result<Self, Error> {
        if let Some(root) = bundle_root(files, path) {
            return manifest::read(files, root);
        }
        if files.is_folder(path) {
            return Self::of_folder(files, path);
        }
        let entry = scripts_at(files, path)?.pop();
        let bundle = match enclosing_bundle(files, folder_of(path)) {
            Some(root) => manifest::read(files, &root)?,
            None => Self { root: folder_of(path).to_owned(), ..Self::default() },
        };
        Ok(Self { entry, ..bundle })
    }

    fn of_folder(files: &dyn Files, folder: &Path) -> Result<Self, Error> {
        if let Some(misspelt) = files.in_any_case(folder, MANIFEST) {
            let message =
                format!("'{}' must be named {MANIFEST}, in small letters", misspelt.display());
            return Err(Error::input(message));
        }
        let scripts = scripts_in(files, folder)?;
        let is_main =
            |path: &&PathBuf| path.file_stem().is_some_and(|s| s.eq_ignore_ascii_case("main"));
        let entry = (LANGUAGES.iter().find_map(|language| language.entry_of_folder(files, folder)))
            .or_else(|| scripts.iter().find(is_main).cloned())
            .or_else(|| scripts.first().filter(|_| scripts.len() == 1).cloned());
        let mut project = Self { root: folder.to_owned(), entry, ..Self::default() };
        project.add_armable_scripts(files, folder)?;
        if project.entry.is_none() && project.sources.is_empty() {
            let message = format!("cannot tell which script starts '{}'", folder.display());
            let help = format!("name a script, or give the folder a {MANIFEST} with an entry");
            return Err(Error::input(Problem::error(message).help(help)));
        }
        Ok(project)
    }

    /// A script that an event starts needs no other to name it.
    pub fn add_armable_scripts(&mut self, files: &dyn Files, folder: &Path) -> Result<(), Error> {
        let is_armable = |path: &PathBuf| languages::of_file(path).is_some_and(|l| l.is_armable());
        self.sources.extend(scripts_in(files, folder)?.into_iter().filter(is_armable));
        Ok(())
    }

    /// What a built program calls a file: the same on every machine, wherever the build ran.
    pub fn portable_name(&self, files: &dyn Files, path: &Path) -> String {
        // A built-in source is no file, so it has no folder either.
        if !files.exists(path) {
            return path.to_string_lossy().into_owned();
        }
        let real = |folder: &Path| files.canonical(folder).unwrap_or_else(|_| folder.to_owned());
        let (root, file) = (real(&self.root), path.file_name().unwrap_or_default());
        let path = real(folder_of(path)).join(file);
        let base = if path.starts_with(&root) {
            root
        } else {
            // Of a folder outside the root, only its own name is the same on every machine.
            let mut included = self.include_folders.iter().map(|folder| real(folder));
            let holder = included.find(|folder| path.starts_with(folder));
            folder_of(holder.as_deref().unwrap_or(folder_of(&path))).to_owned()
        };
        let parts = path.components().skip(base.components().count());
        let names = parts.map(Component::as_os_str).map(|name| name.to_string_lossy());
        names.collect::<Vec<_>>().join("/")
    }
}

/// The bundle that `path` is, or is the manifest of.
pub(super) fn bundle_root<'a>(files: &dyn Files, path: &'a Path) -> Option<&'a Path> {
    if path.file_name().is_some_and(|name| name == MANIFEST) {
        return Some(folder_of(path));
    }
    (files.is_folder(path) && files.exists(&path.join(MANIFEST))).then_some(path)
}

/// The nearest folder at or above `folder` that has a manifest, spelled as `folder` is.
pub(super) fn enclosing_bundle(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    let real = files.canonical(folder).ok()?;
    let has_manifest = |folder: &Path| files.exists(&folder.join(MANIFEST));
    let (levels, root) = real.ancestors().enumerate().find(|(_, folder)| has_manifest(folder))?;
    let as_typed = folder.ancestors().nth(levels);
    Some(match as_typed.filter(|typed| files.canonical(typed).is_ok_and(|real| real == root)) {
        Some(typed) => typed.to_owned(),
        None => folder.iter().chain(std::iter::repeat_n("..".as_ref(), levels)).collect(),
    })
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
