//! A call from the host, which runs to its end on a fiber that is kept for the next one.

use super::FiberId;
use super::run::Turn;
use crate::{Ctx, Failure, Outcome, Value, Vm};

const BAR: &str = "This cannot wait, because the host is waiting for its result";

impl Vm {
    /// Runs a call to its end, and gives its result to `finish`. `start` asks for the call as a
    /// native would, with [`Ctx::tail_call`] or the like. Until it has ended, nothing else runs
    /// but fibers that it lets go first. It is an error for it to wait.
    #[inline(always)]
    pub fn call<R>(
        &mut self,
        start: impl for<'h> FnOnce(&mut Ctx<'h>) -> Outcome<'h>,
        finish: impl for<'h> FnOnce(&mut Ctx<'h>, Value<'h>) -> R,
    ) -> Result<R, Failure> {
        let ctx = &mut *self.ctx;
        let start = start(ctx);
        ctx.call_to_end(start).map(|result| finish(ctx, result)).map_err(|failure| *failure)
    }
}

/// Boxed, so that a result travels in registers.
type Ended = Result<Value<'static>, Box<Failure>>;

impl Ctx<'static> {
    pub(super) fn call_to_end(&mut self, start: Outcome<'static>) -> Ended {
        let id = match self.scheduler.host_fiber {
            Some(id) if self.is_alive(id) => id,
            _ => self.new_host_fiber()?,
        };
        self.scheduler.current = Some(id);
        let outcome = self.timed(|this| this.run_call(start));
        self.scheduler.current = None;
        outcome.or_else(|interrupt| self.see_through(id, Err(interrupt)))
    }

    #[cold]
    fn new_host_fiber(&mut self) -> Result<FiberId, Box<Failure>> {
        let id = self.new_fiber(Value::NULL, &[]).map_err(|interrupt| self.failure(interrupt))?;
        self.bar_waiting(id, Some(BAR));
        self.scheduler.fibers.get_mut(id).expect("it is alive").has_started = true;
        self.scheduler.host_fiber = Some(id);
        Ok(id)
    }

    /// For a call that has failed, or has let other fibers go first.
    #[cold]
    fn see_through(&mut self, id: FiberId, outcome: Outcome<'static>) -> Ended {
        // Wording an error may take a call of its own, and this fiber is in use.
        self.scheduler.host_fiber = None;
        let mut turn = self.end_turn(id, outcome)?;
        loop {
            if let Turn::Returned(result) = turn {
                self.scheduler.host_fiber = Some(id);
                return Ok(result);
            }
            let progress = match self.scheduler.ready.pop_front() {
                Some(next) if next == id => {
                    self.resume(id).map(|resumed| turn = resumed.unwrap_or(Turn::Suspended))
                }
                Some(other) => self.give_turn(other),
                None => {
                    let interrupt = self.error(BAR);
                    Err(self.failure(interrupt))
                }
            };
            if let Err(failure) = progress {
                let retired = self.retire(id, None);
                return Err(retired.map_or_else(|it| self.failure(it), |()| failure).into());
            }
        }
    }
}
