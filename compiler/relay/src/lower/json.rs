//! Numbers the [roots](crate::json) of `json.load`, and embeds their files.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use ahash::{AHashSet, RandomState};
use indexmap::IndexMap;
use railyard_bytecode::GlobalId;
use railyard_ir::Value;
use railyard_source::{Files, Session};

use super::Lowerer;
use crate::json::{file_inside, folder_resource, normal_path, resource_name};
use crate::library::JSON;
use crate::project::ScriptId;

#[derive(Default)]
pub(super) struct JsonFiles<'a> {
    roots: IndexMap<PathBuf, Root, RandomState>,
    /// The string literals that may be paths of JSON files.
    literals: BTreeSet<&'a str>,
}

struct Root {
    importer: ScriptId,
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
        entry.or_insert(Root { importer, loader: None });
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
            let importer = &self.project[root.importer];
            let paths: BTreeSet<_> = if importer.pack.is_some() {
                json_files_below(session.files, folder)
            } else {
                self.module.resources.push(folder_resource(number, importer.source));
                self.json.literals.iter().filter_map(|text| normal_path(text)).collect()
            };
            for path in paths {
                let file = file_inside(session.files, folder, &path);
                if let Some(bytes) = file.and_then(|file| session.read_bytes(&file, None)) {
                    self.module.add_resource(&resource_name(number, &path), bytes);
                }
            }
        }
    }
}

/// Relative to `root`. Hidden folders are left out.
fn json_files_below(files: &dyn Files, root: &Path) -> BTreeSet<String> {
    let Ok(fence) = files.canonical(root) else { return BTreeSet::new() };
    let (mut found, mut seen) = (BTreeSet::new(), AHashSet::new());
    let mut pending = VecDeque::from([String::new()]);
    while let Some(prefix) = pending.pop_front() {
        let folder = root.join(&prefix);
        // A link may lead out of the pack, or round in a circle.
        if !files.canonical(&folder).is_ok_and(|at| at.starts_with(&fence) && seen.insert(at)) {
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
