//! Collection. Each one empties the nursery into the old space, and then takes one small step of
//! the old space's mark-and-sweep cycle.
//!
//! A cycle starts by swapping the current colour, which unmarks every old object at a stroke.
//! Promoted objects take the current colour, and the write barrier shades what is stored, so
//! marking is over as soon as a collection leaves nothing grey.

use std::cell::Cell;

use super::{Header, Heap, Object, WORD, YOUNG};
use crate::Value;

pub(super) const FIRST_COLOUR: u8 = 2;
const BOTH_COLOURS: u8 = 6;
/// The colour of what lies outside every heap, and must not be written.
pub(super) const STATIC: u8 = 8;
/// Set in a header that has been replaced by the address of the object's copy.
const FORWARDED: u64 = 1;

const FIRST_CYCLE_BYTES: usize = 8 << 20;
// Marking and sweeping are measured in bytes: once for reaching an object, once for scanning it.
/// The least that one step does, and the most unless it is falling behind.
const LEAST_STEP: usize = 256 << 10;
const GREATEST_STEP: usize = 2 << 20;
/// What each byte that becomes old adds to the work that is due.
const PACE: usize = 4;
/// A huge array is marked this many slots at a time.
const SLOTS_AT_A_TIME: usize = 4096;

#[derive(Default)]
pub(super) struct Cycle<'h> {
    phase: Phase,
    /// Marked objects, each with the first slot that is still to be scanned.
    grey: Vec<(Object<'h>, usize)>,
    /// Copied by this collection, and still to be scanned.
    promoted: Vec<Object<'h>>,
    /// Of old objects that this cycle has reached, and of those that became old during it.
    marked_bytes: usize,
    newer_bytes: usize,
    /// What has become old since the last collection.
    growth_bytes: usize,
    /// Work that is due, but would have made a step too long.
    debt: usize,
    live_bytes_last_time: usize,
    stress_collections_put_off: usize,
    pub(super) bytes_allocated: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Resting,
    Marking,
    Sweeping,
}

/// Is shown each root during a collection.
pub(crate) struct Tracer<'a, 'h> {
    heap: &'a mut Heap<'h>,
    /// Whether a cycle starts now, so that roots which hold only old objects matter too.
    pub(crate) starts_cycle: bool,
    /// Whether this collection must finish the cycle.
    pub(crate) is_thorough: bool,
    /// Set this to say that some roots were left for a later collection.
    pub(crate) has_more_roots: bool,
}

impl<'h> Tracer<'_, 'h> {
    #[inline]
    pub(crate) fn visit(&mut self, root: &mut Value<'h>) {
        self.heap.visit(Cell::from_mut(root));
    }

    #[inline]
    pub(crate) fn visit_cell(&mut self, root: &Cell<Value<'h>>) {
        self.heap.visit(root);
    }
}

impl<'h> Heap<'h> {
    /// Collects, and says whether what remains is within the limit.
    ///
    /// # Safety
    ///
    /// `trace_roots` visits every value that will be used afterwards. It may skip one that it has
    /// visited since the cycle started, and one that it has visited before and will visit again
    /// before it stops setting `has_more_roots`.
    pub(crate) unsafe fn collect(
        &mut self,
        mut trace_roots: impl FnMut(&mut Tracer<'_, 'h>),
    ) -> bool {
        self.step(false, &mut trace_roots);
        // The first may only finish a cycle that began when more was alive.
        for _ in 0..2 {
            if self.bytes_in_use() > self.limit {
                self.step(true, &mut trace_roots);
            }
        }
        self.bytes_in_use() <= self.limit && self.admit(0).is_ok()
    }

    /// Under stress a deep stack is scanned less often, or recursion would take quadratic time.
    pub(crate) fn puts_off_collection(&mut self, frames: usize) -> bool {
        let put_off = std::mem::take(&mut self.cycle.stress_collections_put_off);
        if self.stress && put_off < frames / 16 && self.bytes_in_use() <= self.limit {
            self.cycle.stress_collections_put_off = put_off + 1;
        }
        self.cycle.stress_collections_put_off > 0
    }

    fn step(&mut self, is_thorough: bool, trace_roots: &mut dyn FnMut(&mut Tracer<'_, 'h>)) {
        if is_thorough {
            self.sweep(usize::MAX);
        }
        let is_due = self.old.bytes() > self.next_cycle_bytes() || self.stress || is_thorough;
        let starts_cycle = self.cycle.phase == Phase::Resting && is_due;
        if starts_cycle {
            self.colour ^= BOTH_COLOURS;
            self.cycle.phase = Phase::Marking;
            (self.cycle.marked_bytes, self.cycle.newer_bytes) = (0, 0);
        }

        let old_bytes_before = self.old.bytes();
        let mut tracer = Tracer { heap: self, starts_cycle, is_thorough, has_more_roots: false };
        trace_roots(&mut tracer);
        let has_more_roots = tracer.has_more_roots;
        self.promote_for_weak_roots();
        while let Some(slot) = self.remembered.pop() {
            self.visit(slot);
        }
        self.remembered.shrink();
        while let Some((holder, slots)) = self.shifted.pop() {
            holder.slots()[slots].iter().for_each(|slot| self.visit(slot));
        }
        while let Some(object) = self.cycle.promoted.pop() {
            object.slots().iter().for_each(|slot| self.visit(slot));
        }
        let survivors = self.old.bytes() - old_bytes_before;
        self.cycle.newer_bytes += survivors;
        self.cycle.bytes_allocated += self.nursery.used_bytes() as u64;
        self.wants_collection = false;

        let growth = survivors + std::mem::take(&mut self.cycle.growth_bytes);
        let budget = if is_thorough { usize::MAX } else { self.pace(growth) };
        if self.cycle.phase == Phase::Marking && self.mark(budget) && !has_more_roots {
            self.clear_dead_weak_roots();
            self.cycle.live_bytes_last_time = self.cycle.marked_bytes;
            self.old.start_sweep(self.cycle.marked_bytes + self.cycle.newer_bytes);
            self.cycle.phase = Phase::Sweeping;
            if cfg!(debug_assertions) {
                self.check();
            }
        }
        self.sweep(budget);
        self.nursery.reset(survivors, self.cycle.phase == Phase::Marking);
    }

    /// How much to do in this step, now that `growth` more bytes are old.
    fn pace(&mut self, growth: usize) -> usize {
        if self.cycle.phase == Phase::Resting {
            self.cycle.debt = 0;
            return 0;
        }
        let due = self.cycle.debt + growth * PACE + if self.stress { 256 } else { LEAST_STEP };
        let is_behind = self.old.bytes() / 2 > self.next_cycle_bytes().max(self.cycle.marked_bytes);
        let budget = if is_behind { due } else { due.min(GREATEST_STEP) };
        self.cycle.debt = due - budget;
        budget
    }

    fn next_cycle_bytes(&self) -> usize {
        let live = self.cycle.live_bytes_last_time;
        let halfway_to_limit = live + self.limit.saturating_sub(live) / 2;
        live.saturating_mul(2).max(FIRST_CYCLE_BYTES).min(halfway_to_limit)
    }

    fn sweep(&mut self, budget: usize) {
        if self.cycle.phase == Phase::Sweeping && self.old.sweep(self.colour, budget) {
            self.cycle.phase = Phase::Resting;
        }
    }

    /// Scans about `budget` bytes of grey objects, and says whether that was all.
    fn mark(&mut self, mut budget: usize) -> bool {
        while budget > 0
            && let Some((object, first)) = self.cycle.grey.pop()
        {
            let mut slots = &object.slots()[first..];
            if slots.len() > SLOTS_AT_A_TIME {
                slots = &slots[..SLOTS_AT_A_TIME];
                self.cycle.grey.push((object, first + SLOTS_AT_A_TIME));
            }
            let before = self.cycle.marked_bytes;
            slots.iter().for_each(|slot| self.visit(slot));
            let reached = (self.cycle.marked_bytes - before).min(SLOTS_AT_A_TIME * 8 * WORD);
            budget = budget.saturating_sub((slots.len() + 1) * WORD + reached);
        }
        self.cycle.grey.is_empty()
    }

    pub(super) fn note_old_growth(&mut self, bytes: usize) {
        self.cycle.newer_bytes += bytes;
        self.cycle.growth_bytes += bytes;
        self.wants_collection |= self.cycle.growth_bytes > self.nursery.capacity_bytes()
            || self.bytes_in_use() + bytes > self.limit;
    }

    #[inline(always)]
    pub(super) fn visit(&mut self, slot: &Cell<Value<'h>>) {
        let Some(object) = slot.get().as_object() else { return };
        // SAFETY: the first word of an object is its header, or the address of its copy.
        let first_word = unsafe { object.start().read() };
        if first_word & FORWARDED != 0 {
            slot.set(Value::from_bits(first_word - FORWARDED));
        } else if first_word as u8 == YOUNG {
            slot.set(self.promote(object, first_word).value());
        } else if first_word as u8 != self.colour && first_word as u8 != STATIC {
            self.shade(object);
        }
    }

    #[inline(always)]
    fn promote(&mut self, object: Object<'h>, header: u64) -> Object<'h> {
        let words = object.words();
        let Some(start) = self.old.allocate(words, self.colour) else {
            // Half a collection cannot be undone. The limit exists so that this is never reached.
            std::alloc::handle_alloc_error(std::alloc::Layout::new::<Header>())
        };
        // SAFETY: both are `words` long, and apart. Nothing reads the original after this but
        // `visit`, which looks for the forwarding address first.
        let copy = unsafe {
            start.write(header | u64::from(self.colour));
            match words {
                1 => {}
                2..=3 => {
                    [1, words - 1].iter().for_each(|&at| *start.add(at) = *object.start().add(at))
                }
                _ => std::ptr::copy_nonoverlapping(object.start().add(1), start.add(1), words - 1),
            }
            object.start().write(start as usize as u64 | FORWARDED);
            Object::at(start)
        };
        self.cycle.promoted.push(copy);
        copy
    }

    /// Marks an old object of the other colour.
    #[inline]
    pub(super) fn shade(&mut self, object: Object<'h>) {
        debug_assert_eq!(object.header().colour, self.colour ^ BOTH_COLOURS, "a stale reference");
        // SAFETY: every object starts with a header.
        unsafe { (*object.start().cast::<Header>()).colour = self.colour };
        self.cycle.marked_bytes += object.words() * WORD;
        self.cycle.grey.push((object, 0));
    }

    /// Copies `object`, which holds nothing young and which nothing else refers to yet, to where
    /// it will never move. It still needs a root.
    pub(crate) fn settle(&mut self, object: Object<'h>) -> Object<'h> {
        let holder = Cell::new(object.value());
        let before = self.old.bytes();
        self.visit(&holder);
        while let Some(copy) = self.cycle.promoted.pop() {
            copy.slots().iter().for_each(|slot| self.visit(slot));
        }
        self.note_old_growth(self.old.bytes() - before);
        holder.get().as_object().expect("an object stays one")
    }
}
