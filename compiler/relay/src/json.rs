//! Which files `json.load` may read, and how a program carries them.
//!
//! A path starts from a *root*: the pack of the script that imported `json`, or else that script's
//! folder. A program numbers its roots.
//!
//! Invariant: no file outside a root is read, with links followed.

use std::path::{Path, PathBuf};

use railyard_bytecode::{Program, Resource};
use railyard_source::{Files, SourceId};

const FILE: &str = "relay.json/";
const FOLDER: &str = "relay.json-folder/";

/// Of the resource that holds a file. `path` is a [`normal_path`].
pub fn resource_name(root: u32, path: &str) -> String {
    format!("{FILE}{root}/{path}")
}

/// The resource which says that `root` is no pack, but the folder of `script`.
pub(crate) fn folder_resource(root: u32, script: SourceId) -> Resource {
    Resource { name: format!("{FOLDER}{root}"), bytes: script.0.to_le_bytes().into() }
}

/// Each root that is no pack, with a script that lies in it.
pub fn folder_roots(program: &Program) -> impl Iterator<Item = (u32, &String)> {
    program.resources.iter().filter_map(|Resource { name, bytes }| {
        let script = u32::from_le_bytes(bytes[..].try_into().ok()?);
        Some((name.strip_prefix(FOLDER)?.parse().ok()?, program.sources.get(script as usize)?))
    })
}

/// The one spelling of a path given to `json.load`, or nothing if it leads out of the root.
pub fn normal_path(written: &str) -> Option<String> {
    if written.starts_with(['/', '\\']) || written.contains(':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The file at `path` below `root`, unless there is none or a link leads out.
pub fn file_inside(files: &dyn Files, root: &Path, path: &str) -> Option<PathBuf> {
    let real = files.canonical(&root.join(path)).ok()?;
    (real.starts_with(files.canonical(root).ok()?) && !files.is_folder(&real)).then_some(real)
}
