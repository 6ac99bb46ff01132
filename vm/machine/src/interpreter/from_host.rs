//! The short way into a function that the host calls.
//!
//! Like a fast handler, it takes the common case and changes nothing otherwise: a function that
//! has run before, and is given just its parameters, which need no checks.

use super::{Event, FIRST_REGISTER, Machine, Value};
use crate::Outcome;
use crate::call::{Callable, Callee, bound_parts};
use crate::error::Pending;
use crate::routine::Routine;
use crate::shape::Shape;
use crate::tier::REGISTER_ARGUMENTS;

impl Machine {
    /// As `run_fiber`, for a fiber that has no frames, and whose `start` may have asked for a call.
    #[inline(always)]
    pub(crate) fn run_call(&mut self, start: Outcome<'static>) -> Outcome<'static> {
        self.tiering.measure_stack();
        match if start.is_err() { self.enter_from_host() } else { None } {
            Some(Event::Deliver(result)) => Ok(result),
            Some(event) => self.run_above(0, event),
            None => self.run_fiber(start),
        }
    }

    #[inline(always)]
    fn enter_from_host(&mut self) -> Option<Event> {
        let (id, closure, receiver) = match self.pending {
            Pending::Call(Callee::Value(callee)) => {
                match self.shapes[callee.as_object()?.shape()] {
                    Shape::Closure(id) => (id, callee, None),
                    _ => match bound_parts(callee)? {
                        (receiver, Callable::Function(id)) => (id, Value::NULL, Some(receiver)),
                        _ => return None,
                    },
                }
            }
            Pending::Call(Callee::Verified(id, closure)) => (id, closure, None),
            _ => return None,
        };
        // SAFETY: a routine lasts as long as its machine.
        let routine: &Routine = unsafe { &*std::rc::Rc::as_ptr(&self.image.routines[id.index()]) };
        let is_typed =
            routine.takes_any || matches!(self.pending, Pending::Call(Callee::Verified(..)));
        let first = usize::from(receiver.is_some());
        let count = first + self.arguments.len();
        if !is_typed || count != routine.params.into() || self.heap.wants_collection {
            return None;
        }

        let start = routine.start.get();
        if start.is_null() {
            if !routine.is_compiled()
                || count + usize::from(routine.has_captures()) > REGISTER_ARGUMENTS
            {
                return None;
            }
            let given = |at: usize| self.arguments.get(at).map_or(closure.bits(), |it| it.bits());
            let registers = match receiver {
                Some(receiver) => [receiver.bits(), given(0), given(1), given(2)],
                None => [given(0), given(1), given(2), given(3)],
            };
            self.forget_call();
            // SAFETY: it has compiled code, and these are its arguments.
            return Some(unsafe { self.call_compiled(routine, registers) });
        }
        if self.steps.get() + 1 >= self.checkpoint {
            return None;
        }
        self.forget_call();
        *self.steps.get_mut() += 1;
        let slots = self.push_frame(routine, start).as_mut_ptr();
        // SAFETY: a frame has slots for its closure and its parameters, and one to spare. Nothing
        // else uses the stack meanwhile. Volatile writes keep so short a loop from being `memcpy`.
        unsafe {
            let params = slots.add(FIRST_REGISTER.into());
            (*slots, *params) = (closure, receiver.unwrap_or(Value::NULL));
            for (index, &argument) in self.arguments.iter().enumerate() {
                params.add(first + index).write_volatile(argument);
            }
            self.arguments.clear();
            Some(self.dispatch(0))
        }
    }

    /// A pending call owns nothing, which spares looking at it again to drop it.
    #[inline(always)]
    fn forget_call(&mut self) {
        std::mem::forget(std::mem::replace(&mut self.pending, Pending::Nothing));
    }
}
