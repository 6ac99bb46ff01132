//! Playing a sound file through the system's player.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

/// Names another player, which gets the file as its only argument.
const PLAYER: &str = "RAILYARD_PLAYER";

/// More at once than this is a script in a loop.
const MOST_AT_ONCE: usize = 16;

pub(super) struct Sounds {
    /// Each thread that waits for a player holds a reference, so the count tells how many play.
    folder: Arc<PathBuf>,
}

impl Sounds {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: Arc::new(folder.to_owned()) }
    }

    /// Returns at once. A sound that fails is worth a warning, but no reason to stop trains.
    pub fn play(&self, file: &str, warn: impl FnOnce(String) + Send + 'static) {
        if Arc::strong_count(&self.folder) > MOST_AT_ONCE {
            return warn(format!(
                "'{file}' was not played, since {MOST_AT_ONCE} sounds are playing"
            ));
        }
        let (folder, file) = (self.folder.clone(), file.to_owned());
        // Started here, so that a run which ends with a sound still plays it.
        let mut player = match start(&folder.join(&file)) {
            Ok(player) => player,
            Err(cause) => return warn(format!("cannot play '{file}': {cause}")),
        };
        std::thread::spawn(move || {
            if !player.wait().is_ok_and(|status| status.success()) {
                warn(format!("the player could not play '{file}'"));
            }
            drop(folder);
        });
    }
}

fn start(file: &Path) -> io::Result<Child> {
    file.metadata()?;
    // No shell sees the name, and an absolute path cannot pass for an option.
    let mut player = player(&std::path::absolute(file)?);
    player.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map_err(
        |cause| {
            let name = player.get_program().display();
            io::Error::other(format!(
                "'{name}' did not start ({cause}); {PLAYER} can name another player"
            ))
        },
    )
}

fn player(file: &Path) -> Command {
    let chosen = std::env::var_os(PLAYER);
    if cfg!(windows) && chosen.is_none() {
        let mut command = Command::new("powershell");
        let script = "(New-Object Media.SoundPlayer $env:RAILYARD_SOUND).PlaySync()";
        command.args(["-NoProfile", "-Command", script]).env("RAILYARD_SOUND", file);
        return command;
    }
    let usual = if cfg!(target_os = "macos") { "afplay" } else { "aplay" };
    let mut command = Command::new(chosen.unwrap_or(usual.into()));
    command.arg(file);
    command
}
