//! Fibers: making, waking and ending them.

use std::num::NonZeroU32;

use super::TimerId;
use super::parked::Parked;
use crate::error::Pending;
use crate::heap::Tracer;

use crate::load::Image;
use crate::{Ctx, FailureKind, Interrupt, Value};

/// How many sleeping fibers one collection looks through while the old space is being marked.
const FIBERS_PER_STEP: usize = 4096;

/// Names one fiber for ever. Using the id of one that has ended does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FiberId {
    index: u32,
    generation: NonZeroU32,
}

type ExitHook = Box<dyn for<'h> FnOnce(&mut Ctx<'h>, Option<Value<'h>>) -> Result<(), Interrupt>>;

pub(super) struct Fiber<'h> {
    pub(super) parked: Parked<'h>,
    /// What it is to call first, and later what the native that suspended it gives.
    pub(super) value: Value<'h>,
    pub(super) has_started: bool,
    pub(super) is_queued: bool,
    /// Whether it may hold something that the collector has not seen.
    is_dirty: bool,
    is_alive: bool,
    generation: NonZeroU32,
    pub(super) alarm: Option<TimerId>,
    rare: Option<Box<Rare>>,
}

#[derive(Default)]
struct Rare {
    barred_from_waiting: Option<&'static str>,

    exit_hooks: Vec<ExitHook>,
}

#[derive(Default)]
pub(super) struct Fibers<'h> {
    all: Vec<Fiber<'h>>,
    free: Vec<u32>,
    dirty: Vec<u32>,
    /// Those from here on have not been seen in this cycle of the collector.
    first_unmarked: usize,
}

impl FiberId {
    /// A number that no other living fiber has. They are small, and reused.
    #[inline]
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl<'h> Fibers<'h> {
    #[inline]
    pub(super) fn get(&self, id: FiberId) -> Option<&Fiber<'h>> {
        self.all.get(id.index()).filter(|fiber| fiber.is_alive && fiber.generation == id.generation)
    }

    #[inline]
    pub(super) fn get_mut(&mut self, id: FiberId) -> Option<&mut Fiber<'h>> {
        self.get(id)?;
        let fiber = &mut self.all[id.index()];
        if !std::mem::replace(&mut fiber.is_dirty, true) {
            self.dirty.push(id.index);
        }
        Some(fiber)
    }

    pub(super) fn trace(&mut self, image: &Image<'h>, tracer: &mut Tracer<'_, 'h>) {
        if tracer.starts_cycle {
            self.first_unmarked = 0;
        }
        let share = if tracer.is_thorough { usize::MAX } else { FIBERS_PER_STEP };
        let end = self.first_unmarked.saturating_add(share).min(self.all.len());
        for index in
            self.dirty.drain(..).map(|index| index as usize).chain(self.first_unmarked..end)
        {
            let fiber = &mut self.all[index];
            fiber.is_dirty = false;
            tracer.visit(&mut fiber.value);
            fiber.parked.trace(image, tracer);
        }
        tracer.has_more_roots |= end < self.all.len();
        self.first_unmarked = if end < self.all.len() { end } else { usize::MAX };
    }
}

impl<'h> Ctx<'h> {
    /// Makes a fiber that will call `callee`. It does not run until it is woken.
    pub fn new_fiber(
        &mut self,
        callee: Value<'h>,
        args: &[Value<'h>],
    ) -> Result<FiberId, Interrupt> {
        let parked = Parked::Arguments(args.into());
        self.heap.charge(size_of::<Fiber<'_>>() + parked.bytes())?;
        let fibers = &mut self.scheduler.fibers;
        let index = fibers.free.pop().unwrap_or(fibers.all.len() as u32);
        let previous = fibers.all.get(index as usize);
        let generation =
            previous.and_then(|it| it.generation.checked_add(1)).unwrap_or(NonZeroU32::MIN);
        if !previous.is_some_and(|previous| previous.is_dirty) {
            fibers.dirty.push(index);
        }
        let fiber = Fiber {
            parked,
            value: callee,
            has_started: false,
            is_queued: false,
            is_dirty: true,
            is_alive: true,
            generation,

            alarm: None,
            rare: None,
        };
        match fibers.all.get_mut(index as usize) {
            Some(slot) => *slot = fiber,
            None => fibers.all.push(fiber),
        }
        Ok(FiberId { index, generation })
    }

    /// Makes a fiber, and puts it at the back of the ready queue.
    pub fn spawn(&mut self, callee: Value<'h>, args: &[Value<'h>]) -> Result<FiberId, Interrupt> {
        let fiber = self.new_fiber(callee, args)?;
        self.wake(fiber, Value::NULL);
        Ok(fiber)
    }

    /// Puts a new or suspended fiber at the back of the ready queue, and cancels its sleep. The
    /// native that suspended it gives `value`. A fiber that is in the queue already stays as it is.
    #[inline]
    pub fn wake(&mut self, fiber: FiberId, value: Value<'h>) {
        if self.prepare_to_wake(fiber, value) {
            self.scheduler.ready.push_back(fiber);
        }
    }

    /// As [`wake`](Self::wake), but at the front. To let another fiber run in the middle of the
    /// current one, do this to the current one, then to the other, and then [`pause`](Self::pause).
    pub fn wake_first(&mut self, fiber: FiberId, value: Value<'h>) {
        if self.prepare_to_wake(fiber, value) {
            self.scheduler.ready.push_front(fiber);
        }
    }

    #[inline]
    fn prepare_to_wake(&mut self, id: FiberId, value: Value<'h>) -> bool {
        let Some(fiber) = self.scheduler.fibers.get_mut(id).filter(|fiber| !fiber.is_queued) else {
            return false;
        };
        fiber.is_queued = true;
        if fiber.has_started {
            fiber.value = value;
        }
        if let Some(alarm) = fiber.alarm.take() {
            self.cancel_timer(alarm);
        }
        true
    }

    /// The fiber whose native is running. There is none under a timer or an event.
    #[inline]
    pub fn current_fiber(&self) -> Option<FiberId> {
        self.scheduler.current
    }

    #[inline]
    pub fn is_alive(&self, fiber: FiberId) -> bool {
        self.scheduler.fibers.get(fiber).is_some()
    }

    /// The script frames of a suspended fiber, innermost first.
    pub fn fiber_trace(&self, fiber: FiberId) -> impl Iterator<Item = crate::TraceEntry> {
        let frames = self.scheduler.fibers.get(fiber).map(|fiber| fiber.parked.frames(&self.image));
        let frames = frames
            .into_iter()
            .flatten()
            .rev()
            .filter(|&(id, _)| !self.image.function(id).is_library);
        frames.map(|(function, pc)| self.trace_entry(function, pc))
    }

    /// Ends the running native by suspending its fiber until something wakes it. Raises an error
    /// instead if the fiber is barred from waiting.
    #[inline]
    pub fn suspend(&mut self) -> Interrupt {
        match self.waiting_bar() {
            Some(reason) => self.error(reason),
            None => self.pause(),
        }
    }

    /// As [`suspend`](Self::suspend), bar or no bar, for a fiber that only lets others go first.
    #[inline]
    pub fn pause(&mut self) -> Interrupt {
        self.interrupt(Pending::Suspend)
    }

    /// With a message, makes it an error for `fiber` to wait. Gives the bar that it had before.
    pub fn bar_waiting(
        &mut self,
        fiber: FiberId,
        message: Option<&'static str>,
    ) -> Option<&'static str> {
        self.with_rare(fiber, |rare| std::mem::replace(&mut rare.barred_from_waiting, message))?
    }

    /// The message with which the current fiber is barred from waiting.
    #[inline]
    pub fn waiting_bar(&self) -> Option<&'static str> {
        self.scheduler.fibers.get(self.current_fiber()?)?.rare.as_ref()?.barred_from_waiting
    }

    /// Calls `hook` when `fiber` ends: with its result, or with nothing if it failed or was killed.
    pub fn on_exit(
        &mut self,
        fiber: FiberId,
        hook: impl for<'a> FnOnce(&mut Ctx<'a>, Option<Value<'a>>) -> Result<(), Interrupt> + 'static,
    ) {
        self.with_rare(fiber, |rare| rare.exit_hooks.push(Box::new(hook)));
    }

    /// Ends `fiber` without running any handler. If it is the current one, this gives the
    /// interrupt with which its native must end.
    pub fn kill(&mut self, fiber: FiberId) -> Result<(), Interrupt> {
        self.retire(fiber, None)?;
        if self.current_fiber() == Some(fiber) { Err(self.pause()) } else { Ok(()) }
    }

    pub(super) fn retire(
        &mut self,
        id: FiberId,
        result: Option<Value<'h>>,
    ) -> Result<(), Interrupt> {
        let Some(fiber) = self.scheduler.fibers.get_mut(id) else { return Ok(()) };
        (fiber.is_alive, fiber.value) = (false, Value::NULL);
        let (parked, alarm, rare) =
            (std::mem::take(&mut fiber.parked), fiber.alarm.take(), fiber.rare.take());
        self.scheduler.fibers.free.push(id.index);
        self.release_memory(size_of::<Fiber<'_>>() + parked.bytes());
        if let Some(alarm) = alarm {
            self.cancel_timer(alarm);
        }
        let Some(rare) = rare else { return Ok(()) };
        rare.exit_hooks.into_iter().try_for_each(|hook| hook(self, result))
    }

    fn with_rare<R>(&mut self, fiber: FiberId, change: impl FnOnce(&mut Rare) -> R) -> Option<R> {
        Some(change(self.scheduler.fibers.get_mut(fiber)?.rare.get_or_insert_default()))
    }

    #[inline]
    pub(super) fn count_turn(&mut self) -> Result<(), Interrupt> {
        const MOST_TURNS: u64 = 10_000_000;
        self.scheduler.turns_at_this_time += 1;
        if self.scheduler.turns_at_this_time > MOST_TURNS {
            let message = "scripts were resumed ten million times without the clock moving";
            return Err(self.halt(FailureKind::Limit, message));
        }
        Ok(())
    }
}
