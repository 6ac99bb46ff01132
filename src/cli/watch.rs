//! Does a job again whenever its files change.

use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};
use railyard::{Error, MessageFormat};

use super::{note, report};

/// An editor saves in several steps. They count as one change if they follow within this time.
const SETTLING: Duration = Duration::from_millis(100);

/// Watches the folders that hold `inputs`, but for hidden files and the job's own `outputs`.
/// Returns only if watching fails.
pub fn watch<'a>(
    inputs: impl Iterator<Item = &'a PathBuf>,
    outputs: &[&PathBuf],
    format: MessageFormat,
    job: impl Fn() -> Result<(), Error>,
) -> Result<(), Error> {
    let failure =
        |cause: notify::Error| Error::failed(format!("cannot watch for changes: {cause}"));
    let (sender, events) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(sender).map_err(failure)?;
    for input in inputs {
        let input = input.canonicalize().map_err(|cause| Error::unreadable(input, &cause))?;
        // Editors replace a file to save it, which would end a watch on the file itself.
        let folder = if input.is_dir() { &input } else { input.parent().unwrap_or(&input) };
        watcher.watch(folder, RecursiveMode::Recursive).map_err(failure)?;
    }
    let is_input = |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|n| n.as_encoded_bytes().starts_with(b"."));
        let is_output = outputs.iter().any(|output| output.file_name() == path.file_name());
        !is_hidden && !is_output && !Path::is_dir(path)
    };
    let is_change = |event: &Event| !event.kind.is_access() && event.paths.iter().any(is_input);
    loop {
        match job() {
            Ok(()) => note("All is well. Waiting for a change."),
            Err(error) => {
                report(&error.problems, format);
                note("Something is wrong. Waiting for a change.");
            }
        }
        while !is_change(&events.recv().expect("the watcher is alive").map_err(failure)?) {}
        std::thread::sleep(SETTLING);
        events.try_iter().for_each(drop);
    }
}
