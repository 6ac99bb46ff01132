//! Stopping everything from any thread, with no help from the one that runs the scripts.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::Letter;

/// A stop takes a second at most, and then the power is cut. This leaves room for a blocked write.
const LONGEST_STOP: Duration = Duration::from_millis(2500);
const LONGEST_POWER_CUT: Duration = Duration::from_millis(500);

/// Once it is tripped, no link sends anything that could move a train, ever again.
#[derive(Clone)]
pub struct Safety(Arc<Shared>);

struct Shared {
    inboxes: Vec<SyncSender<Letter>>,
    stop: Alarm,
    power_cut: Alarm,
    is_stop_in_doubt: AtomicBool,
}

/// Raised by anyone, and answered by each link.
pub(super) struct Alarm {
    is_raised: AtomicBool,
    unanswered: Mutex<Vec<bool>>,
    answered: Condvar,
}

impl Safety {
    pub(crate) fn new(inboxes: Vec<SyncSender<Letter>>) -> Self {
        let alarm = || Alarm {
            is_raised: AtomicBool::new(false),
            unanswered: Mutex::new(vec![true; inboxes.len()]),
            answered: Condvar::new(),
        };
        let is_stop_in_doubt = AtomicBool::new(false);
        Self(Arc::new(Shared { stop: alarm(), power_cut: alarm(), is_stop_in_doubt, inboxes }))
    }

    /// Stops every train, and waits until each station has confirmed it or had its power cut.
    pub fn stop_all(&self) {
        self.trip();
        self.0.stop.wait(LONGEST_STOP);
    }

    /// Whether every station has confirmed the stop, so that no train can still be moving.
    pub fn is_stop_confirmed(&self) -> bool {
        self.0.stop.is_answered() && !self.0.is_stop_in_doubt.load(SeqCst)
    }

    /// Switches the track power off, and waits until that is on its way.
    pub fn cut_power(&self) {
        self.raise(&self.0.power_cut);
        self.0.power_cut.wait(LONGEST_POWER_CUT);
    }

    pub fn is_tripped(&self) -> bool {
        self.0.stop.is_raised() || self.0.power_cut.is_raised()
    }

    pub(crate) fn trip(&self) {
        self.raise(&self.0.stop);
    }

    pub(super) fn doubt_stop(&self) {
        self.0.is_stop_in_doubt.store(true, SeqCst);
    }

    pub(super) fn stop(&self) -> &Alarm {
        &self.0.stop
    }

    pub(super) fn power_cut(&self) -> &Alarm {
        &self.0.power_cut
    }

    fn raise(&self, alarm: &Alarm) {
        alarm.is_raised.store(true, SeqCst);
        for inbox in &self.0.inboxes {
            // A link looks at the alarms before each letter, so a full inbox needs no waking.
            inbox.try_send(Letter::Wake).ok();
        }
    }
}

impl Alarm {
    pub fn is_raised(&self) -> bool {
        self.is_raised.load(SeqCst)
    }

    pub fn answer(&self, link: usize) {
        self.unanswered.lock().unwrap_or_else(PoisonError::into_inner)[link] = false;
        self.answered.notify_all();
    }

    fn is_answered(&self) -> bool {
        !self.unanswered.lock().unwrap_or_else(PoisonError::into_inner).contains(&true)
    }

    fn wait(&self, patience: Duration) {
        let unanswered = self.unanswered.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.answered.wait_timeout_while(unanswered, patience, |links| links.contains(&true)));
    }
}
