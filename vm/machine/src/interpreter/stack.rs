//! The frames of the running fiber.

use std::cell::Cell;

use railyard_bytecode::{FaultKind, FuncId};

use super::Exec;
use crate::heap::Tracer;
use crate::load::Image;
use crate::routine::Routine;
use crate::{Ctx, Interrupt, Value};

/// Script frames, inlined or not, in one fiber.
pub(crate) const MAX_DEPTH: usize = 50_000;

#[derive(Default)]
pub(crate) struct Stack<'h> {
    /// A slot that is not live holds stale bits, and is written before it is read.
    pub(crate) slots: Vec<Value<'h>>,
    pub(crate) frames: Vec<Frame>,
}

/// Invariant: the function is prepared, `ip` lies in its code, and its slots lie in the stack.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// Where it goes on. In every frame but a running one, that is just after the instruction
    /// that is under way.
    pub(crate) ip: *const Cell<Exec>,
    pub(crate) base: u32,
    pub(crate) function: FuncId,
}

impl<'h> Stack<'h> {
    pub(crate) fn bytes(&self) -> usize {
        self.slots.capacity() * size_of::<Value<'_>>() + self.frames.capacity() * size_of::<Frame>()
    }

    /// The first slot above the frames.
    #[inline]
    pub(crate) fn top(&self, image: &Image<'h>) -> usize {
        let end = |frame: &Frame| {
            frame.base as usize
                + usize::from(image.routines[frame.function.index()].frame_size.get())
        };
        self.frames.last().map_or(0, end)
    }

    #[inline]
    pub(crate) fn lengthen(&mut self, slots: usize) {
        if slots > self.slots.len() {
            std::hint::cold_path();
            self.slots.reserve_exact(slots - self.slots.len());
            self.slots.resize(slots, Value::NULL);
        }
    }

    pub(crate) fn trace(&mut self, image: &Image<'h>, tracer: &mut Tracer<'_, 'h>) {
        for frame in &self.frames {
            let routine = &image.routines[frame.function.index()];
            let slots = &mut self.slots[frame.base as usize..];
            routine.for_each_root(routine.ready().pc_before(frame.ip), |slot| {
                tracer.visit(&mut slots[slot])
            });
        }
    }
}

impl<'h> Ctx<'h> {
    /// Pushes a frame for a prepared function, and gives its slots for the caller to fill.
    #[inline(always)]
    pub(crate) fn push_frame(
        &mut self,
        routine: &Routine,
        ip: *const Cell<Exec>,
    ) -> &mut [Value<'h>] {
        let base = self.stack.top(&self.image);
        let end = base + usize::from(routine.frame_size.get());
        if end > self.stack.slots.len() || self.stack.frames.len() == self.stack.frames.capacity() {
            self.grow_stack(end);
        }
        self.stack.frames.push(Frame { ip, base: base as u32, function: routine.id });
        &mut self.stack.slots[base..end]
    }

    /// The collection that this asks for enforces the memory limit.
    #[cold]
    fn grow_stack(&mut self, slots: usize) {
        let before = self.stack.bytes();
        if slots > self.stack.slots.len() {
            self.stack.lengthen((slots + slots / 2).max(256));
        }
        self.stack.frames.reserve(16);
        self.count_outside_heap(self.stack.bytes() - before);
    }

    #[inline]
    pub(crate) fn count_outside_heap(&mut self, bytes: usize) {
        self.heap.external_bytes += bytes;
        self.heap.wants_collection |= self.heap.bytes_in_use() > self.heap.limit();
    }

    /// Faults if one more frame would be too many, or would start past what its base can count.
    #[inline]
    pub(super) fn check_depth(&mut self) -> Result<(), Interrupt> {
        if self.stack.frames.len() < MAX_DEPTH && self.stack.slots.len() < 1 << 30 {
            return Ok(());
        }
        Err(self.fault(
            FaultKind::StackOverflow,
            format!("Stack overflow: calls are nested {MAX_DEPTH} deep"),
        ))
    }
}
