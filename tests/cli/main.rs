//! The `railyard` command, driven as a user drives it.

mod bundles;
mod bytecode_files;
mod formatting;
#[cfg(feature = "jit")]
mod jit;
mod limits;
mod profiling;
mod prompt;
mod railscript;
mod relay;
mod running;
mod syntrax;
mod testing;
mod trainzscript;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A temporary folder in which the command runs. Its name has a space and an accent.
struct Yard(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

const TIERS: [&str; 2] = ["--jit off", "--jit eager"];

impl Yard {
    fn with(files: &[(&str, &str)]) -> Self {
        let yard = Self(tempfile::tempdir_in(std::env::temp_dir()).unwrap());
        fs::create_dir(yard.path("")).unwrap();
        files.iter().for_each(|(name, text)| yard.write(name, text));
        yard
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("gare du métro").join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_railyard"));
        command.args(shlex::split(line).unwrap()).current_dir(self.path(""));
        command.env_remove("RAILYARD_MESSAGE_FORMAT").stdin(Stdio::null());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn railyard(&self, line: &str) -> Ran {
        self.command(line).output().unwrap().into()
    }
}

#[cfg(target_os = "linux")]
fn signal(name: &str, child: &std::process::Child) {
    let kill = format!("kill {name} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// Gives standard output.
    #[track_caller]
    fn succeeds(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) -> Self {
        assert_eq!(self.status, Some(status), "{self:#?}");
        assert!(self.stderr.contains(message), "no {message:?} in {self:#?}");
        self
    }
}
