//! What stops real trains when the thread that runs the scripts cannot: a signal, a panic, or a
//! script that will not give way. None of it needs that thread's help. Only a signal ends the
//! process, as it would have anyway.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{panic, process, thread};

use railyard_layout::RailwayService;
use railyard_stations::Safety;
use railyard_vm::{Ctx, EventSender, Halter, Interrupt};

use super::Tell;
use crate::{Error, ErrorKind, Problem};

const LONGEST_BUSY: Duration = Duration::from_secs(1);
const ASK_EVERY: Duration = Duration::from_millis(50);

/// The run that has real trains. Signal handlers and panic hooks belong to the whole process.
static GUARDED: Mutex<Option<Run>> = Mutex::new(None);

#[derive(Clone)]
struct Run {
    safety: Safety,
    tell: Tell,
}

pub(super) struct Guard {
    run: Run,
    watchdog: Option<Sender<Signal>>,
}

enum Signal {
    Answered,
    Dismissed,
}

impl Guard {
    pub fn over(safety: Safety, tell: Tell) -> Result<Self, Error> {
        static HOOKS: OnceLock<Result<(), String>> = OnceLock::new();
        let run = Run { safety, tell };
        let mut guarded = GUARDED.lock().unwrap_or_else(PoisonError::into_inner);
        if guarded.is_some() {
            return Err(Error::usage("this process is driving real trains already"));
        }
        HOOKS.get_or_init(install_hooks).clone().map_err(Error::failed)?;
        *guarded = Some(run.clone());
        Ok(Self { run, watchdog: None })
    }

    /// From now on the machine must empty its ready queue at least once a second.
    pub fn watch(&mut self, machine: EventSender, halter: Halter) {
        let (signals, received) = mpsc::channel();
        self.watchdog = Some(signals.clone());
        let run = self.run.clone();
        thread::spawn(move || {
            while received.recv_timeout(ASK_EVERY).is_err() {
                let signals = signals.clone();
                machine.send(move |ctx| {
                    signals.send(Signal::Answered).ok();
                    poll(ctx)
                });
                match received.recv_timeout(LONGEST_BUSY) {
                    Ok(Signal::Answered) => {}
                    Ok(Signal::Dismissed) | Err(RecvTimeoutError::Disconnected) => return,
                    Err(RecvTimeoutError::Timeout) => return run.halt_busy(&halter, &received),
                }
            }
        });
    }

    pub fn stop_watching(&mut self) {
        self.watchdog.take().map(|watchdog| watchdog.send(Signal::Dismissed));
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.stop_watching();
        *GUARDED.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

impl Run {
    fn current() -> Option<Self> {
        GUARDED.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The halted run tells the user where it was, and how the stop went. But it may be stuck
    /// outside any script, in a write or in the host's own code.
    fn halt_busy(&self, halter: &Halter, received: &Receiver<Signal>) {
        const CAUSE: &str = "scripts were busy for a whole second without waiting";
        halter.halt(&format!(
            "{CAUSE}, so all trains were told to stop; put a wait in each long loop"
        ));
        let problem = self.stop_for(CAUSE);
        let mut signals = std::iter::from_fn(|| received.recv_timeout(LONGEST_BUSY).ok());
        if !signals.any(|signal| matches!(signal, Signal::Dismissed)) {
            (self.tell)(&problem);
        }
    }

    fn stop_for(&self, cause: &str) -> Problem {
        self.safety.stop_all();
        let outcome = if self.safety.is_stop_confirmed() {
            "so all trains were stopped"
        } else {
            "but the stop was not confirmed, and TRAINS MAY STILL BE MOVING: stop them by hand"
        };
        Problem::error(format!("{cause}, {outcome}"))
    }

    fn exit(&self, problem: &Problem) -> ! {
        (self.tell)(problem);
        process::exit(ErrorKind::Failed as i32)
    }
}

/// Has the machine look at the railway's driver.
pub(super) fn poll(ctx: &mut Ctx) -> Result<(), Interrupt> {
    RailwayService::of(ctx).poll(ctx);
    Ok(())
}

fn install_hooks() -> Result<(), String> {
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        Run::current().inspect(|run| run.safety.stop_all());
        report_panic(panic);
    }));
    ctrlc::set_handler(on_signal).map_err(|cause| format!("cannot stop trains on Ctrl-C: {cause}"))
}

fn on_signal() {
    static IS_REPEAT: AtomicBool = AtomicBool::new(false);
    let Some(run) = Run::current() else { process::exit(ErrorKind::Failed as i32) };
    if IS_REPEAT.swap(true, SeqCst) {
        run.safety.cut_power();
        run.exit(&Problem::error(
            "the run was interrupted twice, so the track power was switched off",
        ));
    }
    // Signals are handled one after another, and a second must not wait for this stop.
    thread::spawn(move || run.exit(&run.stop_for("the run was interrupted")));
}
