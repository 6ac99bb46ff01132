//! The clock, what waits on it, and events from other threads.

use std::rc::Rc;
use std::sync::mpsc;

use super::{Event, FiberId, TimerId};
use crate::{Ctx, Interrupt};

/// About what a timer costs, for the memory limit.
const TIMER_BYTES: usize = 96;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// Jumps to the next timer at once.
    Virtual,
    Real,
}

/// Orders timers that are due at the same time. Those of one rank go off as they were set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Rank(pub u8);

impl Rank {
    /// The rank of every script's wait. The world outside takes lower ones.
    pub const WAIT: Rank = Rank(128);
    /// After everything else that is due.
    pub const LAST: Rank = Rank(u8::MAX);
}

/// The nearest whole milliseconds, or zero for what is negative or NaN.
#[inline]
pub fn milliseconds(seconds: f64) -> u64 {
    // `round` is a call of the C library on most targets.
    (seconds * 1000.0 + 0.5_f64.next_down()) as u64
}

pub(super) enum Alarm {
    Wake(FiberId),
    Call(Box<Action>),
}

type Action = dyn for<'h> FnOnce(&mut Ctx<'h>) -> Result<(), Interrupt>;

/// Lets another thread hand work to the machine. It is done when the ready queue is next empty.
#[derive(Clone)]
pub struct EventSender(mpsc::Sender<Event>);

impl EventSender {
    /// Says whether the machine is still there.
    pub fn send(
        &self,
        event: impl for<'h> FnOnce(&mut Ctx<'h>) -> Result<(), Interrupt> + Send + 'static,
    ) -> bool {
        self.0.send(Box::new(event)).is_ok()
    }
}

impl Ctx<'_> {
    /// Milliseconds since the start. It does not move while a script runs.
    #[inline]
    pub fn now(&self) -> u64 {
        self.scheduler.now
    }

    pub fn clock(&self) -> Clock {
        self.scheduler.clock
    }

    /// Ends the running native by suspending its fiber for `milliseconds`. It then gives null.
    #[inline]
    pub fn sleep(&mut self, milliseconds: u64) -> Interrupt {
        if let Some(fiber) = self.current_fiber().filter(|_| self.waiting_bar().is_none()) {
            self.wake_at(fiber, self.now().saturating_add(milliseconds), Rank::WAIT);
        }
        self.suspend()
    }

    /// Wakes `fiber` at `due`, unless something else wakes or ends it sooner.
    #[inline]
    pub fn wake_at(&mut self, fiber: FiberId, due: u64, rank: Rank) {
        let timer = self.add_timer(due, rank, Alarm::Wake(fiber));
        let stale =
            self.scheduler.fibers.get_mut(fiber).map_or(Some(timer), |it| it.alarm.replace(timer));
        if let Some(stale) = stale {
            self.cancel_timer(stale);
        }
    }

    /// When a sleeping fiber is due.
    pub fn wake_time(&self, fiber: FiberId) -> Option<u64> {
        Some(self.scheduler.timers.due(self.scheduler.fibers.get(fiber)?.alarm?))
    }

    /// Calls `action` at `due`, or now if that has passed. It runs on no fiber, so it may wake or
    /// make fibers but not call or wait. An error from it fails the run.
    pub fn set_timer(
        &mut self,
        due: u64,
        rank: Rank,
        action: impl for<'a> FnOnce(&mut Ctx<'a>) -> Result<(), Interrupt> + 'static,
    ) -> TimerId {
        self.add_timer(due, rank, Alarm::Call(Box::new(action)))
    }

    /// Says whether it was still to go off.
    pub fn cancel_timer(&mut self, timer: TimerId) -> bool {
        self.take_timer(timer).is_some()
    }

    pub fn event_sender(&mut self) -> EventSender {
        EventSender(self.scheduler.events.get_or_insert_with(mpsc::channel).0.clone())
    }

    /// While this is set, a run with nothing left to do waits for an event instead of ending.
    pub fn await_events(&mut self, wanted: bool) {
        self.scheduler.awaits_events = wanted;
    }

    /// Calls `hook` each time that the ready queue has been emptied, before any timer.
    pub fn on_idle(
        &mut self,
        hook: impl for<'a> Fn(&mut Ctx<'a>) -> Result<(), Interrupt> + 'static,
    ) {
        self.scheduler.idle_hooks.push(Rc::new(hook));
    }

    /// Makes the run end with success as soon as the current fiber, timer or hook gives way.
    pub fn finish_run(&mut self) {
        self.scheduler.is_finishing = true;
    }

    #[inline]
    fn add_timer(&mut self, due: u64, rank: Rank, alarm: Alarm) -> TimerId {
        self.count_outside_heap(TIMER_BYTES);
        self.scheduler.timers.add((due.max(self.now()), rank), alarm)
    }

    #[inline]
    pub(super) fn take_timer(&mut self, timer: TimerId) -> Option<Alarm> {
        let (alarm, freed) = self.scheduler.timers.remove(timer)?;
        self.release_memory(freed * TIMER_BYTES);
        Some(alarm)
    }
}
