//! Ctrl-C and SIGTERM, which end a command with status 1.

use std::io::Write;
use std::sync::{OnceLock, mpsc};
use std::time::Duration;
use std::{process, thread};

use railyard::{Error, ErrorKind, MessageFormat, Problem};

use super::console::{Output, report};

/// How long an interrupted run waits for a reader that has stopped reading.
const PATIENCE: Duration = Duration::from_millis(500);

/// Set once there is a machine.
pub static LAST_WORD: OnceLock<Box<Teller>> = OnceLock::new();
type Teller = dyn Fn(&Problem) + Send + Sync;

/// Compiled code never looks up from its work, so the thread that hears a signal ends the run.
pub fn exit_on_signal(format: MessageFormat) -> Result<(), Error> {
    let interrupt = move || {
        railyard_conformance::stop_running_cases();
        let (done, finished) = mpsc::channel();
        thread::spawn(move || {
            let flushed = Output.flush();
            let problem = Problem::error("the run was interrupted");
            match LAST_WORD.get() {
                Some(tell) => tell(&problem),
                None => report(&[problem], format),
            }
            done.send(flushed)
        });
        let _ = finished.recv_timeout(PATIENCE);
        process::exit(ErrorKind::Failed as i32)
    };
    ctrlc::set_handler(interrupt)
        .map_err(|cause| Error::failed(format!("cannot listen for Ctrl-C: {cause}")))
}
