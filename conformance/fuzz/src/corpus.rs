//! The scripts that mutations start from.

use std::path::{Path, PathBuf};

use railyard::{Compiler, Disk, Error};

/// Scripts, by their file names alone. One that needs another file will not compile.
pub struct Corpus {
    pub(crate) scripts: Vec<(PathBuf, Vec<u8>)>,
}

impl Corpus {
    /// The repository's conformance cases and examples.
    pub fn of_repository() -> Result<Self, Error> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let mut scripts = Vec::new();
        for folder in ["conformance/cases", "examples"] {
            for path in Compiler::new(&Disk).scripts(root.join(folder))? {
                let bytes =
                    std::fs::read(&path).map_err(|cause| Error::unreadable(&path, &cause))?;
                scripts.push((path.file_name().unwrap_or_default().into(), bytes));
            }
        }
        Ok(Self { scripts })
    }
}
