//! The one deterministic scheduler: a ready queue, and timers on one clock of milliseconds.
//!
//! The ready queue is always emptied first. Then the one first timer that is due goes off, and
//! the queue is emptied again. Only when nothing is due does the clock move.

mod agenda;
mod fiber;
mod host_call;
mod parked;
mod run;
mod timers;

use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Instant;

use crate::heap::Tracer;
use crate::load::Image;
use crate::{Ctx, Interrupt};
pub use fiber::FiberId;
pub use run::Ending;

pub use agenda::TimerId;
pub use timers::{Clock, EventSender, Rank, milliseconds};

type Event = Box<dyn for<'h> FnOnce(&mut Ctx<'h>) -> Result<(), Interrupt> + Send>;
type IdleHook = Rc<dyn for<'h> Fn(&mut Ctx<'h>) -> Result<(), Interrupt>>;

pub(crate) struct Scheduler<'h> {
    fibers: fiber::Fibers<'h>,
    current: Option<FiberId>,
    ready: VecDeque<FiberId>,
    timers: agenda::Agenda,

    clock: Clock,
    now: u64,
    /// When the real clock read zero.
    epoch: Option<Instant>,
    /// How many fibers and timers have had a turn since the clock last moved.
    turns_at_this_time: u64,
    events: Option<(mpsc::Sender<Event>, mpsc::Receiver<Event>)>,
    awaits_events: bool,
    idle_hooks: Vec<IdleHook>,
    is_finishing: bool,
    /// Kept between calls from the host, which makes them cheap.
    host_fiber: Option<FiberId>,
}

impl<'h> Scheduler<'h> {
    pub(crate) fn new(clock: Clock) -> Self {
        Self {
            fibers: fiber::Fibers::default(),
            current: None,
            ready: VecDeque::new(),
            timers: agenda::Agenda::default(),

            clock,
            now: 0,
            epoch: None,
            turns_at_this_time: 0,
            events: None,
            awaits_events: false,
            idle_hooks: Vec::new(),
            is_finishing: false,
            host_fiber: None,
        }
    }

    pub(crate) fn trace(&mut self, image: &Image<'h>, tracer: &mut Tracer<'_, 'h>) {
        self.fibers.trace(image, tracer);
    }
}
