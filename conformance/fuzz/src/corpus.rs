//! The files that mutations start from: the repository's conformance cases and examples.

use std::fs;
use std::path::{Path, PathBuf};

/// Each file that `is_wanted`, by its name alone.
pub fn files(is_wanted: impl Fn(&Path) -> bool) -> Vec<(PathBuf, Vec<u8>)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let walk = |folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name();
    (["conformance/cases", "examples"].into_iter().flat_map(walk))
        .map(|entry| entry.expect("the repository can be listed"))
        .filter(|entry| entry.file_type().is_file() && is_wanted(entry.path()))
        .map(|entry| (entry.file_name().into(), fs::read(entry.path()).expect("it was listed")))
        .collect()
}

/// A railway for scripts to drive.
pub const LAYOUT: &str = include_str!("../../cases/railscript/driving/oval.toml");
