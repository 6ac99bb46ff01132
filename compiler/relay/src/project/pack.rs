//! Packs: folders with an `Info.json`.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use ahash::AHashMap;
use railyard_source::{Diagnostic, Files, Session, SourceId, Span};
use serde::Deserialize;

/// The folder of the scripts that the game knows by name.
pub const SCRIPTS: &str = "Scripts";

/// The game itself, which every pack may require.
const GAME_PACK: &str = "rr/game";

pub struct Pack {
    /// As the user would type it.
    pub root: PathBuf,
    pub canonical_root: PathBuf,
    manifest: Manifest,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with keys such as \"identifier\"")]
struct Manifest {
    identifier: String,
    exports: Option<BTreeMap<String, String>>,
    dependencies: Option<Dependencies>,
    assemblies: Option<Vec<serde::de::IgnoredAny>>,
    #[serde(skip)]
    source: Option<SourceId>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with the key \"required\"")]
struct Dependencies {
    required: Option<Vec<String>>,
}

impl Pack {
    /// The script that the pack exports as `key`, which starts with `./`.
    pub fn export(&self, key: &str) -> Option<PathBuf> {
        let path = self.manifest.exports.as_ref()?.get(key)?;
        Some(join(&self.root, &path.replace('\\', "/")))
    }

    /// Warns of each export that has no file, which would otherwise show only in another pack.
    pub fn check_exports(&self, session: &mut Session) {
        let Manifest { exports: Some(exports), source: Some(source), .. } = &self.manifest else {
            return;
        };
        let (files, text) = (session.files, session.sources[*source].bytes.clone());
        let is_file = |path: PathBuf| files.exists(&path) && !files.is_folder(&path);
        for (key, path) in exports.iter().filter(|(key, _)| !self.export(key).is_some_and(is_file))
        {
            let at = String::from_utf8_lossy(&text).find(&format!("\"{key}\"")).unwrap_or(0);
            let message = format!("the export '{key}' names '{path}', but there is no such file");
            session.report(Diagnostic::warning(Span::new(*source, at..at), message));
        }
    }

    /// How other packs import each export.
    pub fn export_paths(&self) -> impl Iterator<Item = String> {
        let keys = self.manifest.exports.iter().flat_map(BTreeMap::keys);
        keys.map(|key| format!("{}/{}", self.domain(), key.trim_start_matches("./")))
    }

    pub fn domain(&self) -> &str {
        self.manifest.identifier.split('/').next().unwrap_or_default()
    }

    /// The identifiers of the packs that it requires, without their version bounds.
    fn requirements(&self) -> impl Iterator<Item = &str> {
        let required = self.manifest.dependencies.iter().flat_map(|all| &all.required).flatten();
        required.filter_map(|entry| entry.trim().split([' ', '<', '>', '=']).next())
    }
}

/// The packs met so far. Each is named by its index in `found`.
#[derive(Default)]
pub(super) struct Packs {
    pub found: Vec<Pack>,
    by_folder: AHashMap<PathBuf, Option<usize>>,
    included: Option<Vec<usize>>,
}

impl Packs {
    /// The nearest pack at or above `folder`.
    pub fn above(&mut self, session: &mut Session, folder: &Path) -> Option<usize> {
        let canonical = session.files.canonical(folder).ok()?;
        let mut spelled = folder.to_owned();
        canonical.ancestors().find_map(|ancestor| {
            let pack = self.at(session, &spelled, ancestor);
            spelled = join(&spelled, "..");
            pack
        })
    }

    /// The packs that are include folders, or lie directly in one.
    pub fn included(&mut self, session: &mut Session) -> Vec<usize> {
        if let Some(included) = &self.included {
            return included.clone();
        }
        let mut included = Vec::new();
        for folder in session.include_folders.clone() {
            let names = session.files.list(&folder).unwrap_or_default();
            for spelled in [folder.clone()].into_iter().chain(names.iter().map(|n| folder.join(n)))
            {
                if let Ok(canonical) = session.files.canonical(&spelled) {
                    included.extend(self.at(session, &spelled, &canonical));
                }
            }
        }
        self.included.insert(included).clone()
    }

    /// Whether the pack has DLLs, or requires a pack that is not at hand.
    pub fn has_unseen_parts(&mut self, session: &mut Session, pack: usize) -> bool {
        let included = self.included(session);
        let is_at_hand = |identifier: &str| {
            identifier == GAME_PACK
                || included.iter().any(|&other| self.found[other].manifest.identifier == identifier)
        };
        let pack = &self.found[pack];
        pack.manifest.assemblies.as_ref().is_some_and(|dlls| !dlls.is_empty())
            || !pack.requirements().all(is_at_hand)
    }

    fn at(&mut self, session: &mut Session, spelled: &Path, canonical: &Path) -> Option<usize> {
        if let Some(known) = self.by_folder.get(canonical) {
            return *known;
        }
        let files = session.files;
        let pack = manifest_name(files, canonical).map(|name| {
            // Going up from a link leads elsewhere than going up from its spelling.
            let is_same = files.canonical(spelled).is_ok_and(|real| real == canonical);
            let root = if is_same { spelled } else { canonical }.to_owned();
            let manifest = read_manifest(session, &root.join(name)).unwrap_or_default();
            self.found.push(Pack { root, canonical_root: canonical.to_owned(), manifest });
            self.found.len() - 1
        });
        self.by_folder.insert(canonical.to_owned(), pack);
        pack
    }
}

/// What the manifest is called, if `folder` is a pack. Other programs have an `info.json` too.
pub fn manifest_name(files: &dyn Files, folder: &Path) -> Option<&'static str> {
    let has = |name| files.exists(&folder.join(name));
    if has("Info.json") {
        return Some("Info.json");
    }
    (has("info.json") && files.in_any_case(folder, SCRIPTS).is_some()).then_some("info.json")
}

fn read_manifest(session: &mut Session, path: &Path) -> Option<Manifest> {
    let (source, text) = session.load_text(path, None)?;
    let report = |error: serde_json::Error| {
        let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let at = text.floor_char_boundary(at);
        let described = error.to_string();
        let cause = described.rsplit_once(" at line ").map_or(&*described, |(cause, _)| cause);
        let message = format!("this pack's manifest is not valid: {cause}");
        session.report(Diagnostic::error(Span::new(source, at..at), message));
    };
    let manifest = serde_json::from_str(&text).map_err(report).ok()?;
    Some(Manifest { source: Some(source), ..manifest })
}

/// Joins paths, and leaves out each `.` and each folder that a `..` takes back.
pub(super) fn join(folder: &Path, relative: &str) -> PathBuf {
    let mut joined = PathBuf::new();
    for part in folder.join(relative).components() {
        match (part, joined.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(joined.pop()),
            _ => joined.push(part),
        }
    }
    joined
}
