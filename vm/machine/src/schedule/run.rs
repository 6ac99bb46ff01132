//! The scheduler's loop.

use std::time::{Duration, Instant};

use super::parked::Parked;
use super::timers::Alarm;
use super::{Clock, FiberId};
use crate::error::{Cause, Pending};

use crate::{Ctx, Failure, Interrupt, Outcome, Value, Vm};

/// Why a run ended well.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Nothing is ready or due. With a time to run until, the clock has been moved there.
    Idle,
    /// The next timer is after the time to run until, where the clock now stands.
    TimeUp,
    /// Something called [`Ctx::finish_run`].
    Finished,
}

impl Vm {
    /// Runs fibers and timers until none is left, or up to and including the time `until`.
    ///
    /// A failure ends only the fiber that failed, so the run can be taken up again.
    pub fn run(&mut self, until: Option<u64>) -> Result<Ending, Failure> {
        let ctx = &mut *self.ctx;
        loop {
            ctx.drain_ready_queue()?;
            match ctx.find_work(until) {
                Ok(None) => {}
                Ok(Some(ending)) => return Ok(ending),
                Err(interrupt) => return Err(ctx.failure(interrupt)),
            }
        }
    }

    /// Runs what is in the ready queue, and leaves the clock and the timers alone.
    pub fn run_ready(&mut self) -> Result<(), Failure> {
        self.ctx.drain_ready_queue()?;
        self.ctx.scheduler.is_finishing = false;
        Ok(())
    }
}

/// What became of a fiber in one turn.
pub(super) enum Turn<'h> {
    Returned(Value<'h>),
    Suspended,
}

impl Ctx<'static> {
    fn drain_ready_queue(&mut self) -> Result<(), Failure> {
        while !self.scheduler.is_finishing
            && let Some(fiber) = self.scheduler.ready.pop_front()
        {
            self.give_turn(fiber)?;
        }
        Ok(())
    }

    pub(super) fn give_turn(&mut self, id: FiberId) -> Result<(), Failure> {
        if let Some(Turn::Returned(result)) = self.resume(id)? {
            self.retire(id, Some(result)).map_err(|interrupt| self.failure(interrupt))?;
        }
        Ok(())
    }

    pub(super) fn resume(&mut self, id: FiberId) -> Result<Option<Turn<'static>>, Failure> {
        let Some(fiber) = self.scheduler.fibers.get_mut(id) else { return Ok(None) };
        fiber.is_queued = false;
        let value = std::mem::replace(&mut fiber.value, Value::NULL);
        let is_new = !std::mem::replace(&mut fiber.has_started, true);
        let start = match &mut fiber.parked {
            Parked::Arguments(arguments) if is_new => {
                let arguments = std::mem::take(arguments);
                self.release_memory(size_of_val(&*arguments));
                Err(self.tail_call(value, &arguments))
            }
            parked => {
                let growth = parked.unpark(&mut self.stack, &self.image);
                self.count_growth(growth);
                Ok(value)
            }
        };
        let start = self.count_turn().and(start);
        self.take_turn(id, start).map(Some)
    }

    fn take_turn(
        &mut self,
        id: FiberId,
        start: Outcome<'static>,
    ) -> Result<Turn<'static>, Failure> {
        self.scheduler.current = Some(id);
        let outcome = self.timed(|this| this.run_fiber(start));
        self.scheduler.current = None;
        self.end_turn(id, outcome)
    }

    #[inline]
    pub(super) fn end_turn(
        &mut self,
        id: FiberId,
        outcome: Outcome<'static>,
    ) -> Result<Turn<'static>, Failure> {
        if let Ok(result) = outcome {
            return Ok(Turn::Returned(result));
        }
        if matches!(self.pending, Pending::Suspend) {
            self.pending = Pending::Nothing;
            match self.scheduler.fibers.get_mut(id) {
                Some(fiber) => {
                    let growth = fiber.parked.park(&mut self.stack, &self.image);
                    self.count_growth(growth);
                }
                // It has ended itself.
                None => self.stack.frames.clear(),
            }
            return Ok(Turn::Suspended);
        }
        let failure = self.uncaught(id);
        Err(self.retire(id, None).map_or_else(|interrupt| self.failure(interrupt), |()| failure))
    }

    #[inline]
    fn count_growth(&mut self, bytes: isize) {
        match bytes {
            0 => {}
            1.. => self.count_outside_heap(bytes.unsigned_abs()),
            _ => self.release_memory(bytes.unsigned_abs()),
        }
    }

    #[cold]
    fn uncaught(&mut self, fiber: FiberId) -> Failure {
        let Pending::Raise(raised) = std::mem::replace(&mut self.pending, Pending::Nothing) else {
            unreachable!("a fiber stops only to return, wait or fail")
        };
        let mut failure = self.report(&raised, Some(fiber));
        // An error from the hook itself must not call it again.
        if let Cause::Thrown(value, _) = raised.cause
            && !value.write_plain(&mut String::new())
            && let Some((name, hook)) = self.image.exports.remove_entry("text")
        {
            let method = crate::call::Callee::Method(crate::call::Callable::Function(hook));
            let start = Err(self.request_call(method, &[value]));
            let text = self.call_to_end(start);
            self.image.exports.insert(name, hook);
            if let Some(text) = text.ok().and_then(Value::as_str) {
                text.clone_into(&mut failure.message);
            }
        }
        failure
    }

    /// With the ready queue empty, does the one next thing, or says why the run is over.
    fn find_work(&mut self, until: Option<u64>) -> Result<Option<Ending>, Interrupt> {
        self.collect_between_turns()?;
        for index in 0..self.scheduler.idle_hooks.len() {
            if self.scheduler.ready.is_empty() && !self.scheduler.is_finishing {
                self.scheduler.idle_hooks[index].clone()(self)?;
            }
        }
        if std::mem::take(&mut self.scheduler.is_finishing) {
            return Ok(Some(Ending::Finished));
        }
        if !self.scheduler.ready.is_empty() {
            return Ok(None);
        }

        let next = self.scheduler.timers.first();
        let due = next.map(|timer| self.scheduler.timers.due(timer));
        let in_time = next.filter(|_| until.is_none() || due <= until);
        let target = in_time.and(due).or(until);
        let is_alone = self.scheduler.clock == Clock::Virtual && self.scheduler.events.is_none();
        if !is_alone && let Some(event) = self.wait_until(target)? {
            return event(self).map(|()| None);
        }
        self.move_clock(target.unwrap_or(0));
        let Some(timer) = in_time else {
            return Ok(Some(if next.is_some() { Ending::TimeUp } else { Ending::Idle }));
        };
        match self.take_timer(timer) {
            Some(Alarm::Wake(fiber)) => {
                self.scheduler.fibers.get_mut(fiber).into_iter().for_each(|it| it.alarm = None);
                self.wake(fiber, Value::NULL);
            }
            Some(Alarm::Call(action)) => self.count_turn().and_then(|()| action(self))?,
            None => {}
        }
        Ok(None)
    }

    /// Lets real time pass until the clock reads `target`, unless an event comes first.
    #[inline(never)]
    fn wait_until(&mut self, target: Option<u64>) -> Result<Option<super::Event>, Interrupt> {
        let scheduler = &mut self.scheduler;
        let epoch = (scheduler.clock == Clock::Real)
            .then(|| *scheduler.epoch.get_or_insert_with(Instant::now));
        let delay = match (target, epoch) {
            (None, _) if scheduler.awaits_events && scheduler.events.is_some() => Duration::MAX,
            (Some(target), Some(epoch)) => {
                Duration::from_millis(target).saturating_sub(epoch.elapsed())
            }
            _ => Duration::ZERO,
        };
        if !delay.is_zero() {
            self.flush_output()?;
        }
        let event = match &self.scheduler.events {
            Some((_, events)) if delay.is_zero() => events.try_recv().ok(),
            Some((_, events)) => events.recv_timeout(delay).ok(),
            None if delay.is_zero() => None,
            None => {
                std::thread::sleep(delay);
                None
            }
        };
        if let Some(epoch) = epoch.filter(|_| event.is_some()) {
            self.move_clock((epoch.elapsed().as_millis() as u64).min(target.unwrap_or(u64::MAX)));
        }
        Ok(event)
    }

    fn move_clock(&mut self, to: u64) {
        if to > self.scheduler.now {
            (self.scheduler.now, self.scheduler.turns_at_this_time) = (to, 0);
        }
    }
}
