//! The real file system.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use crate::{Error, Files};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// Gives the compiler the files on disk.
#[derive(Clone, Copy, Debug)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let too_large = || io::Error::other("it is larger than the limit of 1 GiB");
        let file = fs::File::open(path)?;
        let length = Some(file.metadata()?.len()).filter(|&length| length <= MAX_FILE_BYTES);
        let mut bytes = Vec::with_capacity(length.ok_or_else(too_large)? as usize);
        // A device or a pipe has no length, and may never end.
        let read = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if read as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(or_here(folder))?;
        let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names)
    }

    fn is_folder(&self, path: &Path) -> bool {
        or_here(path).is_dir()
    }

    fn canonical(&self, path: &Path) -> io::Result<PathBuf> {
        or_here(path).canonicalize()
    }

    fn exists(&self, path: &Path) -> bool {
        or_here(path).exists()
    }
}

fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

/// Replaces a file whole, or leaves it as it was. Links are followed, and permissions kept.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_atomically_after(path, bytes, || Ok(()))
}

/// Runs `first` once the bytes are safely on the disk, and replaces the file only if it succeeds.
pub(crate) fn write_atomically_after(
    path: &Path,
    bytes: &[u8],
    first: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    let failed = |cause| Error::failed(format!("cannot write '{}': {cause}", path.display()));
    let draft = draft(path, bytes).map_err(failed)?;
    first()?;
    draft.map_or(Ok(()), |(draft, target)| draft.persist(target).map_err(|it| failed(it.error)))
}

/// A finished file beside its target, unless the bytes could only be written in place.
fn draft(path: &Path, bytes: &[u8]) -> io::Result<Option<(tempfile::TempPath, PathBuf)>> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        // Renaming over a device or a pipe would destroy it.
        Some(found) if !found.is_file() => return fs::write(path, bytes).map(|()| None),
        Some(_) => path.canonicalize()?,
        None => path::absolute(path)?,
    };
    let folder = target.parent().unwrap_or(&target);
    let create = |path: &Path| fs::File::create_new(path);
    let mut draft = tempfile::Builder::new().make_in(folder, create)?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(Some((draft.into_temp_path(), target)))
}
