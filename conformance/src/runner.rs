//! Runs a case through the `railyard` command.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, fs, sync::mpsc, thread};

use clap::ValueEnum;

use crate::verdict::{Observed, judge};
use crate::{Case, Coverage};

pub struct Runner {
    /// The absolute path of the `railyard` command.
    pub binary: PathBuf,
    /// For each process.
    pub time_limit: Duration,
    /// Absolute paths, given as `-I` after each case's own.
    pub include_folders: Vec<PathBuf>,
    pub measure_coverage: bool,
}

/// A way of running a case. All must give one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Mode {
    /// From source, as `railyard run` does
    Auto,
    /// From source, without the JIT
    Interpreted,
    /// From source, compiling each function at once
    Eager,
    /// From a .rbc file
    Rbc,
    /// Interpreted, collecting garbage as often as is practical
    Stress,
    /// Compiled at once, collecting garbage as often as is practical
    EagerStress,
}

#[derive(Debug)]
pub struct Outcome<'case> {
    pub case: &'case Case,
    pub mode: Mode,
    pub duration: Duration,
    /// What went wrong, in lines for a person. Absent if the case passed.
    pub fault: Option<String>,
    pub coverage: Coverage,
    pub(crate) observed: Option<Observed>,
}

/// A runaway script meets a closed pipe after this much, so it cannot fill our memory.
const MAX_CAPTURED_BYTES: u64 = 64 << 20;

fn running() -> MutexGuard<'static, BTreeMap<u32, Child>> {
    static RUNNING: Mutex<BTreeMap<u32, Child>> = Mutex::new(BTreeMap::new());
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a process that is about to exit: ends the cases under way, and lets no more start.
pub fn stop_running_cases() {
    let mut running = running();
    running.values_mut().for_each(|child| _ = child.kill().and_then(|()| child.wait()));
    std::mem::forget(running);
}

impl Runner {
    pub fn run<'case>(&self, case: &'case Case, mode: Mode) -> Outcome<'case> {
        self.run_in(case, mode, None)
    }

    /// Builds a case where it lies, and runs the `.rbc` in another folder.
    pub fn run_built_in<'case>(&self, case: &'case Case, folder: &Path) -> Outcome<'case> {
        self.run_in(case, Mode::Rbc, Some(folder))
    }

    fn run_in<'case>(&self, case: &'case Case, mode: Mode, away: Option<&Path>) -> Outcome<'case> {
        let (started, mut coverage) = (Instant::now(), Coverage::default());
        let (fault, observed) = match self.observe(case, mode, away, &mut coverage) {
            Ok(observed) => (judge(case, &observed), Some(observed)),
            Err(cause) => (Some(cause.to_string()), None),
        };
        Outcome { case, mode, duration: started.elapsed(), fault, coverage, observed }
    }

    fn observe(
        &self,
        case: &Case,
        mode: Mode,
        away: Option<&Path>,
        coverage: &mut Coverage,
    ) -> io::Result<Observed> {
        let path = std::path::absolute(&case.path)?;
        let folder = path.parent().unwrap_or(&path);
        let scratch = tempfile::tempdir()?;
        let words = case.arguments().map_err(io::Error::other)?;
        let mut words: Vec<_> = words.into_iter().map(OsString::from).collect();
        words.extend(self.include_folders.iter().flat_map(|dir| ["-I".into(), dir.into()]));

        let mut program = PathBuf::from(path.file_name().unwrap_or_default());
        if mode == Mode::Rbc {
            let rbc = scratch.path().join(program.with_extension("rbc"));
            let mut build = self.command("build", folder);
            build.args(words.windows(2).filter(|pair| pair[0] == "-I").flatten());
            let built = self.finish(build.arg("-o").arg(&rbc).arg("--").arg(&program))?;
            if built.status != Some(0) || case.status() == 3 {
                return Ok(built);
            }
            program = rbc;
        }

        let lcov = scratch.path().join("lcov.info");
        let mut run = self.command("run", away.unwrap_or(folder));
        if self.measure_coverage && mode != Mode::Rbc {
            run.arg("--lcov").arg(&lcov);
        }
        let observed = self.finish(run.args(mode.flags()).args(&words).arg("--").arg(&program))?;
        if lcov.exists() {
            *coverage = Coverage::from_lcov(&fs::read_to_string(&lcov)?);
        }
        Ok(observed)
    }

    fn command(&self, name: &str, folder: &Path) -> Command {
        let mut command = Command::new(&self.binary);
        command.args([name, "--message-format", "short"]).current_dir(folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn finish(&self, command: &mut Command) -> io::Result<Observed> {
        let (id, stdout, stderr) = {
            let mut running = running();
            let mut child = command.spawn()?;
            let started = (child.id(), child.stdout.take(), child.stderr.take());
            running.insert(child.id(), child);
            started
        };
        thread::scope(|scope| {
            let (done, finished) = mpsc::channel();
            let stderr = scope.spawn(|| capture(stderr));
            scope.spawn(move || {
                let stdout = capture(stdout);
                done.send((stdout, stderr.join().expect("reading a pipe does not panic")))
            });
            let captured = finished.recv_timeout(self.time_limit);
            let mut child = running().remove(&id).expect("only its starter removes it");
            if captured.is_err() {
                let _ = child.kill();
            }
            let status = child.wait()?.code();
            let Ok((stdout, stderr)) = captured else {
                let message = format!("still running at the time limit of {:?}", self.time_limit);
                return Err(io::Error::new(io::ErrorKind::TimedOut, message));
            };
            Ok(Observed {
                status,
                stdout: stdout?,
                stderr: String::from_utf8_lossy(&stderr?).into(),
            })
        })
    }
}

fn capture(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_CAPTURED_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

impl Mode {
    /// Every tier. `Auto` is left out, because `Rbc` runs with the default JIT.
    pub const EVERY_TIER: [Mode; 5] =
        [Mode::Interpreted, Mode::Eager, Mode::Rbc, Mode::Stress, Mode::EagerStress];

    fn flags(self) -> &'static [&'static str] {
        match self {
            Mode::Auto | Mode::Rbc => &[],
            Mode::Interpreted => &["--jit", "off"],
            Mode::Eager => &["--jit", "eager"],
            Mode::Stress => &["--jit", "off", "--stress-collector"],
            Mode::EagerStress => &["--jit", "eager", "--stress-collector"],
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no mode is hidden").get_name())
    }
}
