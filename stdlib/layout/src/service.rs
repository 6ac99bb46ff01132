//! The railway as a service of the virtual machine. This is the only file here that knows of one.
//!
//! Invariant: whoever makes a change, its commands are traced and every subscriber has heard of
//! it before anything else runs, and one timer of the machine stands at the railway's next item.

use std::cell::{Cell, Ref, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use railyard_source::LineColumn;
use railyard_vm::{Ctx, FailureKind, Interrupt, Rank, TimerId};

use crate::{Change, Layout, Millis, Railway, RailwayError, Scenario};

/// Trains, scenario steps and timers all come before a script's wait.
const RANK: Rank = Rank(0);

type Subscriber = Rc<dyn for<'h> Fn(&mut Ctx<'h>, &Change) -> Result<(), Interrupt>>;

pub struct RailwayService {
    railway: RefCell<Railway>,
    pub options: ServiceOptions,
    /// Replaced as a whole, so that a subscriber can add another.
    subscribers: RefCell<Rc<[(Turn, Subscriber)]>>,
    /// Kept for its memory alone.
    spare_change: Cell<Option<Box<Change>>>,
    alarm: Cell<Option<(Millis, TimerId)>>,
    failed_step: Cell<Option<LineColumn>>,
    /// Real trains keep real time, even when the machine's clock falls behind it.
    epoch: Option<Instant>,
}

pub struct ServiceOptions {
    /// Prints each command on the machine's output.
    pub traces: bool,
    /// The trains are real.
    pub is_connected: bool,
    pub has_scenario: bool,
    pub warn: Box<dyn Fn(&str)>,
}

impl Default for ServiceOptions {
    fn default() -> Self {
        Self { traces: false, is_connected: false, has_scenario: false, warn: Box::new(|_| {}) }
    }
}

/// The order in which subscribers hear of a change. Equals go in the order of subscribing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Turn {
    /// Only looks, as a history does.
    Recorders,
    /// Waiting conditions, and scripts that events start.
    Conditions,
    /// Callbacks and messages. What they write is a new change.
    Observers,
}

impl RailwayService {
    pub fn attach(ctx: &mut Ctx, railway: Railway, options: ServiceOptions) -> Rc<Self> {
        let service = ctx.provide(Self {
            railway: RefCell::new(railway),
            epoch: options.is_connected.then(Instant::now),
            options,
            subscribers: RefCell::default(),
            spare_change: Cell::default(),
            alarm: Cell::default(),
            failed_step: Cell::default(),
        });
        service.set_alarm(ctx);
        service
    }

    /// The machine's railway. One that was given none gets an empty one.
    pub fn of(ctx: &mut Ctx) -> Rc<Self> {
        ctx.service().unwrap_or_else(|| {
            let railway = Railway::simulated(Layout::default(), Scenario::default());
            Self::attach(ctx, railway, ServiceOptions::default())
        })
    }

    /// For reading. Let go of it before making a change.
    pub fn railway(&self, ctx: &Ctx) -> Ref<'_, Railway> {
        // If it is being read already, that reader has set the clock.
        if let Ok(mut railway) = self.railway.try_borrow_mut() {
            railway.set_clock(self.now(ctx));
        }
        self.railway.borrow()
    }

    /// A subscriber may read the railway, wake and spawn fibers, and make changes of its own.
    pub fn subscribe(
        &self,
        turn: Turn,
        subscriber: impl for<'h> Fn(&mut Ctx<'h>, &Change) -> Result<(), Interrupt> + 'static,
    ) {
        let mut subscribers = self.subscribers.borrow().to_vec();
        subscribers.push((turn, Rc::new(subscriber)));
        subscribers.sort_by_key(|&(turn, _)| turn);
        self.subscribers.replace(subscribers.into());
    }

    /// Whether a change could set a script going.
    pub fn has_audience(&self) -> bool {
        self.subscribers.borrow().iter().any(|&(turn, _)| turn != Turn::Recorders)
    }

    /// Makes one change, traces it and tells the subscribers. A refusal is raised as an error.
    pub fn change<T>(
        &self,
        ctx: &mut Ctx,
        make: impl FnOnce(&mut Railway) -> Result<T, RailwayError>,
    ) -> Result<T, Interrupt> {
        let mut change = self.spare_change.take().unwrap_or_default();
        let outcome = {
            let mut railway = self.railway.borrow_mut();
            railway.set_clock(self.now(ctx));
            let outcome = make(&mut railway);
            railway.take_change(&mut change);
            outcome
        };
        self.set_alarm(ctx);
        let published = self.publish(ctx, &change, outcome.is_ok());
        self.spare_change.set(Some(change));
        published?;
        outcome.map_err(|refusal| match refusal {
            RailwayError::Unsafe(fault) => ctx.halt(FailureKind::Fatal, fault),
            RailwayError::InScenario { place, cause } => {
                self.failed_step.set(Some(place));
                ctx.error(cause.to_string())
            }
            refusal => ctx.error(refusal.to_string()),
        })
    }

    /// Where the scenario has the step that raised the last error, if a step did.
    pub fn take_failed_step(&self) -> Option<(PathBuf, LineColumn)> {
        self.failed_step.take().map(|place| (self.railway.borrow().scenario().path.clone(), place))
    }

    /// Looks whether the driver has something new. Call it when another thread says so.
    pub fn poll(&self, ctx: &mut Ctx) {
        self.clear_alarm(ctx);
        self.set_alarm(ctx);
    }

    /// Ends the run: warns of trains that still wait, and stops all that should be stopped.
    pub fn finish(&self, ctx: &mut Ctx, failed: bool) -> Result<(), Interrupt> {
        let mut change = Change::default();
        {
            let mut railway = self.railway.borrow_mut();
            railway.set_clock(self.now(ctx));
            railway.finish(failed);
            railway.take_change(&mut change);
            let trains = railway.trains.ids().filter(|_| !failed);
            change.warnings.extend(trains.filter_map(|train| railway.why_waiting(train)));
        }
        self.clear_alarm(ctx);
        self.publish(ctx, &change, false)
    }

    fn publish(
        &self,
        ctx: &mut Ctx,
        change: &Change,
        tells_subscribers: bool,
    ) -> Result<(), Interrupt> {
        if self.options.traces {
            for command in &change.commands {
                let line = command.trace(&self.railway.borrow());
                ctx.print_line(line.as_bytes())?;
            }
        }
        if !change.warnings.is_empty() {
            ctx.flush_output()?;
            change.warnings.iter().for_each(|warning| (self.options.warn)(warning));
        }
        if !tells_subscribers {
            return Ok(());
        }
        let subscribers = self.subscribers.borrow().clone();
        subscribers.iter().try_for_each(|(_, subscriber)| subscriber(ctx, change))
    }

    fn now(&self, ctx: &Ctx) -> Millis {
        self.epoch.map_or(ctx.now(), |epoch| epoch.elapsed().as_millis() as Millis)
    }

    fn set_alarm(&self, ctx: &mut Ctx) {
        // Times saturate, so the last one stands for all that lie beyond the clock, and never comes.
        let due = self.railway.borrow_mut().next_due().filter(|&due| due < u64::MAX);
        if due == self.alarm.get().map(|(due, _)| due) {
            return;
        }
        self.clear_alarm(ctx);
        if let Some(due) = due {
            let time = ctx.now().saturating_add(due.saturating_sub(self.now(ctx)));
            self.alarm.set(Some((due, ctx.set_timer(time, RANK, |ctx| Self::of(ctx).ring(ctx)))));
        }
    }

    fn clear_alarm(&self, ctx: &mut Ctx) {
        if let Some((_, timer)) = self.alarm.take() {
            ctx.cancel_timer(timer);
        }
    }

    fn ring(&self, ctx: &mut Ctx) -> Result<(), Interrupt> {
        if self.alarm.take().is_some_and(|(due, _)| due > self.now(ctx)) {
            self.set_alarm(ctx);
            return Ok(());
        }
        self.change(ctx, Railway::advance)
    }
}
