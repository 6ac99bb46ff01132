//! The slots of old objects that hold young ones. Compiled code adds to them itself, for as long
//! as `next` is short of `end`.

use std::cell::Cell;

use crate::Value;

type Slot<'h> = &'h Cell<Value<'h>>;

/// Beyond this many, they are worth a collection.
pub(super) const MANY: usize = 1 << 16;

/// Invariant: `next` and `end` lie in the room of `slots`, which is filled up to `next`.
#[derive(Default)]
pub(crate) struct Remembered<'h> {
    pub(crate) next: *mut Slot<'h>,
    pub(crate) end: *mut Slot<'h>,
    /// Its length is right only within `edit`.
    slots: Vec<Slot<'h>>,
}

impl<'h> Remembered<'h> {
    /// Says whether there are now many.
    #[inline]
    pub(super) fn add(&mut self, slot: Slot<'h>) -> bool {
        let are_many = self.next == self.end && self.make_room();
        // SAFETY: `next` is short of `end`.
        unsafe { self.next.write(slot) };
        self.next = self.next.wrapping_add(1);
        are_many
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Slot<'h>> {
        (self.count() > 0).then(|| {
            self.next = self.next.wrapping_sub(1);
            // SAFETY: it was filled up to one past here.
            unsafe { self.next.read() }
        })
    }

    /// For when there are none.
    pub(super) fn shrink(&mut self) {
        self.edit(|slots| slots.shrink_to(MANY));
    }

    #[cold]
    fn make_room(&mut self) -> bool {
        let are_many = self.count() >= MANY;
        self.edit(|slots| {
            // A compiled loop that allocates nothing never collects, so repeats must go.
            if are_many {
                slots.sort_unstable_by_key(|slot| slot.as_ptr());
                slots.dedup_by_key(|slot| slot.as_ptr());
            }
            slots.reserve_exact(slots.len().max(256));
        });
        are_many
    }

    fn count(&self) -> usize {
        self.next.addr().saturating_sub(self.slots.as_ptr().addr()) / size_of::<Slot<'_>>()
    }

    fn edit(&mut self, change: impl FnOnce(&mut Vec<Slot<'h>>)) {
        let count = self.count();
        // SAFETY: the invariant.
        unsafe { self.slots.set_len(count) };
        change(&mut self.slots);
        let room = self.slots.spare_capacity_mut().as_mut_ptr_range();
        (self.next, self.end) = (room.start.cast(), room.end.cast());
    }
}
