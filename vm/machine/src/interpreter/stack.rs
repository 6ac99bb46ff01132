//! A fiber's frames.
//!
//! The machine has one stack, on which the running fiber works. A suspended fiber keeps a copy
//! just large enough for its frames, or takes the stack itself if it is deep.

use std::cell::Cell;

use railyard_bytecode::{FaultKind, FuncId};

use super::Exec;
use crate::heap::Tracer;
use crate::load::Image;
use crate::routine::Routine;
use crate::{Ctx, Interrupt, Value};

/// Script frames, inlined or not, in one fiber.
pub(crate) const MAX_DEPTH: usize = 50_000;

/// A stack with more slots in use changes hands instead of being copied.
const MOST_SLOTS_TO_COPY: usize = 256;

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
    /// For a fiber that has not started.
    pub(crate) fn holding(arguments: &[Value<'h>]) -> Self {
        Self { slots: arguments.to_vec(), frames: Vec::new() }
    }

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

    /// Hands the frames to `other`, which has none, and gives how much the two have grown.
    pub(crate) fn move_into(&mut self, other: &mut Self, image: &Image<'h>) -> usize {
        let (top, before) = (self.top(image), other.bytes());
        if top > MOST_SLOTS_TO_COPY {
            std::mem::swap(self, other);
            return 0;
        }
        other.lengthen(top);
        other.slots[..top].copy_from_slice(&self.slots[..top]);
        other.frames.reserve_exact(self.frames.len());
        other.frames.append(&mut self.frames);
        other.bytes() - before
    }

    fn lengthen(&mut self, slots: usize) {
        if let Some(more) = slots.checked_sub(self.slots.len()) {
            self.slots.reserve_exact(more);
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
    #[inline]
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
