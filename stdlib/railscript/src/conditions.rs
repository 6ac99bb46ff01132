//! WHEN, TRIGGER and LISTEN: what follows a change, and in which order.
//!
//! A condition is compiled code in the fiber that waits for it:
//!
//! ```text
//! WHEN:    loop { watch(); if condition { pick(); break }  awaitChange() }
//! LISTEN:  loop { watch(); listen(condition) }
//! ```
//!
//! A change puts the fibers whose reads it touched at the *front* of the ready queue, ahead even
//! of the script that made it, so they see the railway just as the change left it:
//!
//! ```text
//! front | WHENs, longest waiting first | LISTENs, by name | the writer | whoever was ready | back
//! ```
//!
//! Each only evaluates, and then sleeps again or goes to the back. When the last WHEN has done
//! so, the executions for the change's TRIGGERs join the back too.

use std::collections::VecDeque;

use railyard_layout::{Change, Object, Railway, RailwayError, RouteId, ScriptStep};
use railyard_namespace::{Domain, Event, Property};
use railyard_vm::{Ctx, FiberId, Interrupt, Native, Outcome, Value};

use crate::handle::{self, Cause, Origin};
use crate::namespace::find_script;
use crate::watch::{Watches, grown, listed};
use crate::{Scripts, damaged, numbered};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("railscript.watch", "(int) -> null", watch),
    Native::new("railscript.pick", "() -> null", pick),
    Native::new("railscript.awaitChange", "() -> null", await_change),
    Native::new("railscript.listen", "(int, bool) -> null", listen),
    Native::new("railscript.trigger", "(int, int, int) -> null", trigger),
];

/// Stands for which name selects which route, which SAVEAS alters.
pub(crate) const ROUTE_NAMES: (Object, Property) =
    (Object { domain: Domain::Route, index: 0 }, Property::Name);

#[derive(Default)]
pub(crate) struct Conditions {
    /// By the index of their fibers, which also names them in `watches`.
    waiters: Vec<Option<Waiter>>,
    watches: Watches,
    /// The waiter whose condition is running.
    evaluating: Option<usize>,
    arrivals: u64,
    /// By event, then by the object's index: the scripts that list it, in name order.
    triggers: Vec<Vec<Vec<usize>>>,
    round: Round,
    /// A pulse falls without a change, so whoever saw one looks again at the next.
    saw_a_pulse: Vec<usize>,
    /// A RailScript native is making the change, and will queue the woken itself.
    has_writer: bool,
}

/// The work that the latest change has left.
#[derive(Default)]
struct Round {
    /// Woken, but not yet in the ready queue.
    woken: Vec<usize>,
    /// How many are woken and not yet done: in all, and WHENs alone.
    unsettled: usize,
    unsettled_whens: usize,
    /// Executions that wait for those WHENs.
    triggered: VecDeque<(usize, Origin)>,
    /// The pulses that the unsettled see.
    pulses: Vec<(Object, Property)>,
}

struct Waiter {
    fiber: FiberId,
    quote: usize,
    rank: Rank,
    phase: Phase,
    /// What a LISTEN last gave.
    held: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    When { arrival: u64 },
    Listen { script: usize },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Arriving,
    Asleep,
    Woken,
}

/// `(quote)`: starts an evaluation.
fn watch<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let (quote, fiber) = (scripts.quote_in(ctx, args[0])?, scripts.current_fiber(ctx)?);
    let conditions = &mut *scripts.conditions.borrow_mut();
    conditions.arrivals += 1;
    let rank = Rank::When { arrival: conditions.arrivals };
    let waiter = grown(&mut conditions.waiters, fiber.index());
    waiter.get_or_insert(Waiter { fiber, quote, rank, phase: Phase::Arriving, held: None });
    conditions.watches.forget_reads(fiber.index());
    conditions.evaluating = Some(fiber.index());
    Ok(Value::NULL)
}

/// Ends a WHEN. On arrival the script goes straight on, and later it takes its turn.
fn pick<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let fiber = scripts.current_fiber(ctx)?;
    if !scripts.conditions.borrow_mut().remove(fiber.index()) {
        return Ok(Value::NULL);
    }
    ctx.wake(fiber, Value::NULL);
    scripts.start_triggered(ctx)?;
    Err(ctx.pause())
}

fn await_change<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    if let Some(reason) = ctx.waiting_bar() {
        let fiber = scripts.current_fiber(ctx)?;
        scripts.forget_condition(ctx, fiber)?;
        return Err(ctx.error(reason));
    }
    scripts.conditions.borrow_mut().put_to_sleep().ok_or_else(|| damaged(ctx))?;
    scripts.start_triggered(ctx)?;
    Err(ctx.pause())
}

/// `(script, whether its condition holds)`: ends an evaluation of a LISTEN.
fn listen<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let (script, holds) = (scripts.script_in(ctx, args[0])?, args[1].is_truthy());
    let held = {
        let mut conditions = scripts.conditions.borrow_mut();
        let waiter = conditions.put_to_sleep().ok_or_else(|| damaged(ctx))?;
        waiter.rank = Rank::Listen { script };
        waiter.held.replace(holds)
    };
    if holds && held == Some(false) {
        scripts.start_if_enabled(ctx, script, Origin::of_script(Cause::Listen, script))?;
    }
    Err(ctx.pause())
}

/// `(script, object, event)`. Scripts are armed in name order.
fn trigger<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let scripts = Scripts::of(ctx)?;
    let (script, object) = (scripts.script_in(ctx, args[0])?, scripts.object_in(ctx, args[1])?);
    let event = numbered(ctx, args[2], Event::from_number)?;
    let triggers = &mut scripts.conditions.borrow_mut().triggers;
    let listening = grown(grown(triggers, event as usize), object.index as usize);
    if let Err(place) = listening.binary_search(&script) {
        listening.insert(place, script);
    }
    Ok(Value::NULL)
}

impl Scripts {
    /// Ends a native by making a change that gives nothing.
    pub(crate) fn command<'h>(
        &self,
        ctx: &mut Ctx<'h>,
        make: impl FnOnce(&mut Railway) -> Result<(), RailwayError>,
    ) -> Outcome<'h> {
        self.change(ctx, |railway| make(railway).map(|()| Value::NULL))
    }

    /// Ends a native by making a change. Its script goes on once the conditions have seen it.
    pub(crate) fn change<'h>(
        &self,
        ctx: &mut Ctx<'h>,
        make: impl FnOnce(&mut Railway) -> Result<Value<'h>, RailwayError>,
    ) -> Outcome<'h> {
        self.conditions.borrow_mut().has_writer = true;
        let outcome = self.railway.change(ctx, make);
        let mut conditions = self.conditions.borrow_mut();
        conditions.has_writer = false;
        if conditions.round.woken.is_empty() {
            return outcome;
        }
        if let (Ok(result), Some(writer)) = (&outcome, ctx.current_fiber()) {
            ctx.wake_first(writer, *result);
        }
        conditions.queue_woken(ctx);
        outcome.and_then(|_| Err(ctx.pause()))
    }

    /// Called for every change, whoever made it.
    pub(crate) fn hear(&self, ctx: &mut Ctx, change: &Change) -> Result<(), Interrupt> {
        if let Some(step) = &change.script {
            let script =
                find_script(&self.outline, step.script()).map_err(|cause| ctx.error(cause))?;
            match *step {
                ScriptStep::Run { .. } => {
                    self.start(ctx, script, Origin::of_script(Cause::Manual, script))?
                }
                ScriptStep::Enable { enabled, .. } => self.enable(script, enabled),
            }
        }
        if !change.is_change {
            return Ok(());
        }
        {
            let conditions = &mut *self.conditions.borrow_mut();
            conditions.note_change(change, |object, property| {
                self.railway.railway(ctx).is_pulse(object, property)
            });
            if !conditions.has_writer {
                conditions.queue_woken(ctx);
            }
        }
        self.start_triggered(ctx)
    }

    /// The change that this is part of must follow.
    pub(crate) fn enable(&self, script: usize, enabled: bool) {
        if std::mem::replace(&mut self.executions.borrow_mut().scripts[script].is_enabled, enabled)
            != enabled
        {
            self.conditions
                .borrow_mut()
                .wake_readers(handle::script(script), Property::ScriptEnabled);
        }
    }

    /// For a fiber that has ended, perhaps in the middle of its condition.
    pub(crate) fn forget_condition(&self, ctx: &mut Ctx, fiber: FiberId) -> Result<(), Interrupt> {
        let was_woken = self.conditions.borrow_mut().remove(fiber.index());
        if was_woken { self.start_triggered(ctx) } else { Ok(()) }
    }

    fn start_triggered(&self, ctx: &mut Ctx) -> Result<(), Interrupt> {
        while let Some((script, origin)) = { self.conditions.borrow_mut().next_triggered() } {
            self.start_if_enabled(ctx, script, origin)?;
        }
        Ok(())
    }
}

impl Conditions {
    /// Says whether the property is a pulse that the running condition sees as TRUE.
    #[inline]
    pub fn note_read(&mut self, object: Object, property: Property) -> bool {
        let Some(index) = self.evaluating else { return false };
        self.watches.note_read(index, object, property);
        let is_woken = |waiter: &Waiter| waiter.phase == Phase::Woken;
        let pulses = self.round.pulses.contains(&(object, property))
            && self.waiters[index].as_ref().is_some_and(is_woken);
        if pulses {
            self.saw_a_pulse.push(index);
        }
        pulses
    }

    /// The quote of the WHEN that a fiber sleeps in, and what it read.
    pub fn awaited_by(
        &self,
        fiber: FiberId,
    ) -> Option<(usize, impl Iterator<Item = (Object, Property)>)> {
        let waiter = self.waiters.get(fiber.index())?.as_ref()?;
        Some((waiter.quote, self.watches.reads(fiber.index()).filter(|&read| read != ROUTE_NAMES)))
    }

    fn note_change(&mut self, change: &Change, is_pulse: impl Fn(Object, Property) -> bool) {
        while let Some(index) = self.saw_a_pulse.pop() {
            self.round.wake(&mut self.waiters, index);
        }
        for &(object, property) in &change.properties {
            match (object.id::<RouteId>(), property) {
                (Some(_), Property::Name) => self.wake_readers(ROUTE_NAMES.0, ROUTE_NAMES.1),
                _ => self.wake_readers(object, property),
            }
        }
        if self.round.unsettled > 0 {
            self.round.pulses.extend(
                change.properties.iter().filter(|&&(object, property)| is_pulse(object, property)),
            );
        }
        for event in &change.events {
            let origin = Origin {
                cause: Cause::Trigger(event.kind),
                object: event.object,
                train: event.train,
            };
            let scripts = listed(&self.triggers, event.kind as usize, event.object);
            self.round.triggered.extend(scripts.iter().map(|&script| (script, origin)));
        }
    }

    fn wake_readers(&mut self, object: Object, property: Property) {
        for index in self.watches.readers(object, property) {
            self.round.wake(&mut self.waiters, index);
        }
    }

    fn queue_woken(&mut self, ctx: &mut Ctx) {
        let waiters = &self.waiters;
        self.round
            .woken
            .sort_unstable_by_key(|&index| waiters[index].as_ref().map(|waiter| waiter.rank));
        for waiter in self.round.woken.drain(..).rev().filter_map(|index| waiters[index].as_ref()) {
            ctx.wake_first(waiter.fiber, Value::NULL);
        }
    }

    fn put_to_sleep(&mut self) -> Option<&mut Waiter> {
        let waiter = self.waiters[self.evaluating.take()?].as_mut()?;
        self.round.settle(waiter);
        waiter.phase = Phase::Asleep;
        Some(waiter)
    }

    /// Says whether a change had woken it.
    fn remove(&mut self, index: usize) -> bool {
        let Some(waiter) = self.waiters.get_mut(index).and_then(Option::take) else { return false };
        self.evaluating.take_if(|evaluating| *evaluating == index);
        self.watches.forget_reads(index);
        while self.saw_a_pulse.pop_if(|last| *last == index).is_some() {}
        self.round.settle(&waiter);
        waiter.phase == Phase::Woken
    }

    fn next_triggered(&mut self) -> Option<(usize, Origin)> {
        if self.round.unsettled_whens == 0 { self.round.triggered.pop_front() } else { None }
    }
}

impl Round {
    fn wake(&mut self, waiters: &mut [Option<Waiter>], index: usize) {
        if let Some(waiter) = waiters[index].as_mut().filter(|waiter| waiter.phase == Phase::Asleep)
        {
            waiter.phase = Phase::Woken;
            self.woken.push(index);
            self.unsettled += 1;
            self.unsettled_whens += usize::from(matches!(waiter.rank, Rank::When { .. }));
        }
    }

    fn settle(&mut self, waiter: &Waiter) {
        if waiter.phase == Phase::Woken {
            self.unsettled -= 1;
            self.unsettled_whens -= usize::from(matches!(waiter.rank, Rank::When { .. }));
            if self.unsettled == 0 {
                self.pulses.clear();
            }
        }
    }
}
