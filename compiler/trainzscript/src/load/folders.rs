//! Looks for files as Windows does, on any system: letter case is ignored.

use std::path::{Path, PathBuf};

use ahash::AHashMap;
use railyard_source::Files;
use railyard_trainz_formats::config::Config;

/// Remembers what it learns, because a project names the same few files over and over.
#[derive(Default)]
pub(super) struct Folders {
    /// For each folder, the spellings of each lower-case name.
    listings: AHashMap<PathBuf, AHashMap<String, Vec<String>>>,
    canonical: AHashMap<PathBuf, PathBuf>,
}

impl Folders {
    /// The file `relative` below `folder`. Of two spellings, the exact one wins.
    pub fn find(&mut self, files: &dyn Files, folder: &Path, relative: &str) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        for part in relative.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")) {
            if part == ".." {
                path.push(part);
                continue;
            }
            let spellings = self.listing(files, &path).get(&part.to_lowercase())?;
            path.push(spellings.iter().find(|name| *name == part).unwrap_or(&spellings[0]));
        }
        (!files.is_folder(&path)).then_some(path)
    }

    pub fn names_in(&mut self, files: &dyn Files, folder: &Path) -> impl Iterator<Item = &str> {
        self.listing(files, folder).values().flatten().map(String::as_str)
    }

    /// A path that cannot be resolved stands for itself.
    pub fn canonical(&mut self, files: &dyn Files, path: &Path) -> PathBuf {
        let resolve = || files.canonical(path).unwrap_or_else(|_| path.to_owned());
        self.canonical.entry(path.to_owned()).or_insert_with(resolve).clone()
    }

    pub fn config_in(&mut self, files: &dyn Files, folder: &Path) -> Option<PathBuf> {
        self.find(files, folder, "config.txt")
    }

    /// The file that the `script` tag names, with or without its extension.
    pub fn script(&mut self, files: &dyn Files, folder: &Path, config: &Config) -> Option<PathBuf> {
        let name = String::from_utf8_lossy(config.text("script")?);
        let endings = [".gs", "", ".gse", "e"];
        endings.iter().find_map(|ending| self.find(files, folder, &format!("{name}{ending}")))
    }

    fn listing(&mut self, files: &dyn Files, folder: &Path) -> &AHashMap<String, Vec<String>> {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut listing = AHashMap::<_, Vec<_>>::new();
            for name in files.list(folder).unwrap_or_default() {
                listing.entry(name.to_lowercase()).or_default().push(name);
            }
            listing
        })
    }
}

/// The script that the `config.txt` in `folder` names.
pub fn script_of_asset(files: &dyn Files, folder: &Path) -> Option<PathBuf> {
    let mut folders = Folders::default();
    let text = files.read(&folders.config_in(files, folder)?).ok()?;
    folders.script(files, folder, &Config::parse(&text).ok()?)
}
