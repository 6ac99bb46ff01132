//! Does a job again whenever its files change.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};
use railyard::{Compiler, Error, MessageFormat};

use super::{note, report};

/// An editor saves in several steps. They count as one change if they follow within this time.
const SETTLING: Duration = Duration::from_millis(100);

/// Watches the folders that hold what `paths` need, but for hidden files and the job's own
/// `outputs`. Returns only if watching fails.
pub fn watch(
    compiler: &Compiler,
    paths: &[PathBuf],
    outputs: &[&PathBuf],
    format: MessageFormat,
    job: impl Fn() -> Result<(), Error>,
) -> Result<(), Error> {
    for path in paths {
        path.metadata().map_err(|cause| Error::unreadable(path, &cause))?;
    }
    let failure =
        |cause: notify::Error| Error::failed(format!("cannot watch for changes: {cause}"));
    loop {
        // A manifest may have changed, so each round finds its folders afresh.
        let folders = folders_of(paths.iter().flat_map(|path| compiler.inputs(path)));
        let (sender, events) = mpsc::channel();
        let mut watcher = notify::recommended_watcher(sender).map_err(failure)?;
        for folder in &folders {
            watcher.watch(folder, RecursiveMode::Recursive).map_err(failure)?;
        }
        match job() {
            Ok(()) => note("All is well. Waiting for a change."),
            Err(error) => {
                report(&error.problems, format);
                note("Something is wrong. Waiting for a change.");
            }
        }
        let is_input = |path: &PathBuf| {
            let mut below = folders.iter().filter_map(|folder| path.strip_prefix(folder).ok());
            let is_output = outputs.iter().any(|output| output.file_name() == path.file_name());
            below.any(|path| !is_hidden(path)) && !is_output && !path.is_dir()
        };
        let is_change = |event: &Event| !event.kind.is_access() && event.paths.iter().any(is_input);
        while !is_change(&events.recv().expect("the watcher is alive").map_err(failure)?) {}
        std::thread::sleep(SETTLING);
    }
}

/// Editors replace a file to save it, which would end a watch on the file itself.
fn folders_of(inputs: impl Iterator<Item = PathBuf>) -> BTreeSet<PathBuf> {
    let folder = |input: PathBuf| {
        let input = path::absolute(input).ok()?;
        let folder = if input.is_dir() { &input } else { input.parent()? };
        folder.canonicalize().ok()
    };
    inputs.filter_map(folder).collect()
}

fn is_hidden(path: &Path) -> bool {
    path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
}
