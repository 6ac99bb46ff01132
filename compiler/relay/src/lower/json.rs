//! `json.load` reads from the folder of the script that imported `json`: its pack's root, or else
//! its own folder. This numbers those roots, and embeds their files.
//!
//! Invariant: nothing is embedded from outside a root, with links followed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ahash::{AHashSet, RandomState};
use indexmap::IndexMap;
use railyard_bytecode::GlobalId;
use railyard_ir::Value;
use railyard_source::{Files, Session};

use super::Lowerer;
use crate::library::{JSON, json_path, json_resource};
use crate::project::ScriptId;

#[derive(Default)]
pub(super) struct JsonFiles<'a> {
    roots: IndexMap<PathBuf, Root, RandomState>,
    /// The string literals that may be paths of JSON files.
    literals: BTreeSet<&'a str>,
}

struct Root {
    is_pack: bool,
    loader: Option<GlobalId>,
}

impl<'a> JsonFiles<'a> {
    pub fn note_literal(&mut self, text: &'a str) {
        if is_json(text) {
            self.literals.insert(text);
        }
    }
}

impl Lowerer<'_, '_> {
    pub(super) fn json_root(&mut self, importer: ScriptId) -> u32 {
        let script = &self.project[importer];
        let folder = script.pack.map_or(script.folder(), |pack| &self.project.packs[pack].root);
        let entry = self.json.roots.entry(folder.to_owned());
        let number = entry.index();
        entry.or_insert(Root { is_pack: script.pack.is_some(), loader: None });
        number as u32
    }

    /// The global that holds the `json.load` of `importer`.
    pub(super) fn json_loader(&mut self, importer: ScriptId) -> GlobalId {
        let root = self.json_root(importer);
        let loader = self.json.roots[root as usize].loader.unwrap_or_else(|| {
            let load = &JSON.members[0];
            let function = self.glue(load.name, 1, |this| {
                this.call_import(load.import, &[Value::int(root as i32), this.frame.code.param(0)])
            });
            let global = self.module.add_global(load.name, true);
            self.closures.push((global, function));
            global
        });
        self.json.roots[root as usize].loader = Some(loader);
        loader
    }

    pub(super) fn embed_json(&mut self, session: &mut Session) {
        for (number, (folder, root)) in (0..).zip(&self.json.roots) {
            let Ok(fence) = session.files.canonical(folder) else { continue };
            let paths: BTreeSet<_> = match root.is_pack {
                true => json_files_below(session.files, folder, &fence),
                false => self.json.literals.iter().filter_map(|text| json_path(text)).collect(),
            };
            for relative in paths {
                let path = folder.join(&relative);
                let is_inside =
                    session.files.canonical(&path).is_ok_and(|at| at.starts_with(&fence));
                if is_inside
                    && !session.files.is_folder(&path)
                    && let Some(bytes) = session.read_bytes(&path, None)
                {
                    self.module.add_resource(&json_resource(number, &relative), bytes);
                }
            }
        }
    }
}

/// Relative to `root`. Hidden folders are left out.
fn json_files_below(files: &dyn Files, root: &Path, fence: &Path) -> BTreeSet<String> {
    let (mut found, mut seen) = (BTreeSet::new(), AHashSet::new());
    let mut pending = std::collections::VecDeque::from([String::new()]);
    while let Some(prefix) = pending.pop_front() {
        let folder = root.join(&prefix);
        // A link may lead out of the pack, or round in a circle.
        if !files.canonical(&folder).is_ok_and(|at| at.starts_with(fence) && seen.insert(at)) {
            continue;
        }
        for name in files.list(&folder).unwrap_or_default() {
            if is_json(&name) {
                found.insert(format!("{prefix}{name}"));
            } else if !name.starts_with('.') && files.is_folder(&folder.join(&name)) {
                pending.push_back(format!("{prefix}{name}/"));
            }
        }
    }
    found
}

fn is_json(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("json"))
}
