//! The heap: a bump-allocated nursery, and an old space that never moves.
//!
//! Allocation never collects. When the nursery fills it takes another chunk and asks for a
//! collection, which the machine makes once the current operation is over. So a native or a slow
//! path holds plain values, with nothing to root.
//!
//! Invariant, kept by [`Heap::store`]: every slot of an old object that holds a young one is in
//! the remembered set or a shifted run, and outside those runs no object of the current colour that has been scanned holds an old
//! object of the other colour.

#![allow(unsafe_code)]

mod check;
mod collector;
mod nursery;
mod object;
mod old;
mod remembered;
mod strings;
mod weak;

use std::cell::Cell;
use std::ops::Range;

pub(crate) use collector::Tracer;
pub(crate) use object::Object;
pub use object::{Header, Kind, WORD};
pub use weak::WeakRoot;

use crate::shape::ShapeId;
use crate::{Interrupt, Value};
use nursery::Nursery;
use old::OldSpace;
use remembered::Remembered;

/// The colour of an object in the nursery. Old ones alternate between two others.
pub const YOUNG: u8 = 0;

/// Anything larger goes straight to the old space, to save copying it.
const LARGEST_YOUNG_WORDS: usize = (64 << 10) / WORD;

/// A shift of this many slots is remembered whole: fewer are soon checked one by one, and more would
/// lengthen a pause.
const SHIFTS_REMEMBERED_WHOLE: Range<usize> = 16..remembered::MANY;
const MOST_SHIFTED_BUFFERS: usize = 8;

/// Up to this much, the system is taken to have room.
const ASSUMED_BYTES: usize = 16 << 20;

pub(crate) struct Heap<'h> {
    pub(crate) nursery: Nursery,
    /// The colour of old objects that are known to be alive.
    pub(crate) colour: u8,
    pub(crate) wants_collection: bool,
    /// Set when an allocation was refused.
    pub(crate) exhausted: bool,
    /// Set as well if it was the system, and not the limit, that refused.
    pub(crate) is_starved: bool,
    /// How much may be in use before the system is next asked whether it has room.
    assured_bytes: usize,
    /// Bytes outside the heap that count against the limit, such as stacks.
    pub(crate) external_bytes: usize,
    limit: usize,
    /// Whether to ask for a collection after every allocation, for testing.
    stress: bool,
    old: OldSpace,
    pub(crate) remembered: Remembered<'h>,
    /// Old buffers, each with slots whose values have been moved past the barrier.
    shifted: Vec<(Object<'h>, Range<usize>)>,
    cycle: collector::Cycle<'h>,
    weak: weak::WeakRoots,
}

impl<'h> Heap<'h> {
    pub(crate) fn new(limit: usize, stress: bool) -> Self {
        Self {
            nursery: Nursery::new(limit, stress),
            colour: collector::FIRST_COLOUR,
            wants_collection: false,
            exhausted: false,
            is_starved: false,
            assured_bytes: ASSUMED_BYTES,
            external_bytes: 0,
            limit,
            stress,
            old: OldSpace::default(),
            remembered: Remembered::default(),
            shifted: Vec::new(),
            cycle: collector::Cycle::default(),
            weak: weak::WeakRoots::default(),
        }
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// What counts against the limit.
    pub(crate) fn bytes_in_use(&self) -> usize {
        self.old.bytes() + self.nursery.overflow_bytes() + self.external_bytes
    }

    pub(crate) fn bytes_allocated(&self) -> u64 {
        self.cycle.bytes_allocated + self.nursery.used_bytes() as u64
    }

    pub(crate) fn has_young_objects(&self) -> bool {
        self.nursery.used_bytes() > 0
    }

    /// Whether `object` can be stored anywhere without the barrier.
    #[inline(always)]
    pub(crate) fn is_settled(&self, object: Object<'h>) -> bool {
        object.header().colour == self.colour
    }

    /// Room for `words` in the nursery, for compiled code to make an object in at once.
    pub(crate) fn reserve_young(&mut self, words: usize) -> Result<*mut u64, Interrupt> {
        assert!(words <= LARGEST_YOUNG_WORDS);
        self.reserve(Header::new(Kind::Cell, 0, ShapeId::OTHER), words)
    }

    /// An object of `count` slots, each filled by `fill`.
    #[inline(always)]
    pub(crate) fn object(
        &mut self,
        kind: Kind,
        shape: ShapeId,
        count: u16,
        mut fill: impl FnMut(usize) -> Value<'h>,
    ) -> Result<Object<'h>, Interrupt> {
        if let Some(object) = self.young_object(kind, shape, count, &mut fill) {
            return Ok(object);
        }
        let start = self.reserve_slowly(Header::new(kind, count, shape), 1 + usize::from(count))?;
        Ok(self.fill_slowly(start, count, &mut fill))
    }

    /// As `object`, if the nursery has room.
    #[inline(always)]
    pub(crate) fn young_object(
        &mut self,
        kind: Kind,
        shape: ShapeId,
        count: u16,
        mut fill: impl FnMut(usize) -> Value<'h>,
    ) -> Option<Object<'h>> {
        assert!(kind < Kind::Buffer);
        let start = self.nursery.bump(1 + usize::from(count))?;
        // SAFETY: `bump` gave room for the header and every slot, and all are written here.
        unsafe {
            start.write(Header::new(kind, count, shape).bits());
            (0..count.into()).for_each(|slot| start.add(1 + slot).write(fill(slot).bits()));
            Some(Object::at(start))
        }
    }

    #[inline(always)]
    pub(crate) fn object_of(
        &mut self,
        kind: Kind,
        shape: ShapeId,
        slots: &[Value<'h>],
    ) -> Result<Object<'h>, Interrupt> {
        let count = u16::try_from(slots.len()).map_err(|_| self.refuse())?;
        self.object(kind, shape, count, |slot| slots[slot])
    }

    #[cold]
    fn fill_slowly(
        &mut self,
        start: *mut u64,
        count: u16,
        fill: &mut dyn FnMut(usize) -> Value<'h>,
    ) -> Object<'h> {
        // SAFETY: `reserve_slowly` wrote the header and made room for the slots. Zero is null.
        let object = unsafe {
            start.add(1).write_bytes(0, count.into());
            Object::at(start)
        };
        (0..count.into()).for_each(|slot| self.set(object, slot, fill(slot)));
        object
    }

    /// Room for `capacity` values, all null.
    #[inline]
    pub(crate) fn buffer(&mut self, capacity: usize) -> Result<Object<'h>, Interrupt> {
        self.zeroed(Kind::Buffer, capacity)
    }

    /// Room for `capacity` bytes, all zero.
    #[inline]
    pub(crate) fn raw(&mut self, capacity: usize) -> Result<Object<'h>, Interrupt> {
        self.zeroed(Kind::Raw, capacity)
    }

    #[inline(always)]
    fn zeroed(&mut self, kind: Kind, capacity: usize) -> Result<Object<'h>, Interrupt> {
        let capacity = i32::try_from(capacity).map_err(|_| self.refuse())? as u32;
        let header = Header::new(kind, 0, ShapeId::OTHER);
        let words = header.words(|| capacity);
        let start = self.reserve(header, words)?;
        // SAFETY: `reserve` wrote the header, and the rest of `words` is written here.
        unsafe {
            start.add(1).write(capacity.into());
            start.add(2).write_bytes(0, words - 2);
            Ok(Object::at(start))
        }
    }

    pub(crate) fn long(&mut self, value: i64) -> Result<Value<'h>, Interrupt> {
        if let Ok(small) = i32::try_from(value) {
            return Ok(Value::int(small));
        }
        let start = self.reserve(Header::new(Kind::Long, 0, ShapeId::OTHER), 2)?;
        // SAFETY: `reserve` wrote the first of two words.
        unsafe {
            start.add(1).write(value as u64);
            Ok(Object::at(start).value())
        }
    }

    /// Room for `words`, of which only the header is written.
    #[inline(always)]
    fn reserve(&mut self, header: Header, words: usize) -> Result<*mut u64, Interrupt> {
        match (words <= LARGEST_YOUNG_WORDS).then(|| self.nursery.bump(words)).flatten() {
            Some(start) => {
                // SAFETY: no object is shorter than its header.
                unsafe { start.write(header.bits()) };
                Ok(start)
            }
            None => self.reserve_slowly(header, words),
        }
    }

    #[cold]
    fn reserve_slowly(&mut self, mut header: Header, words: usize) -> Result<*mut u64, Interrupt> {
        self.admit(words.saturating_mul(WORD))?;
        let start = if words <= LARGEST_YOUNG_WORDS {
            self.wants_collection = true;
            self.nursery.overflow(words)
        } else {
            header.colour = self.colour;
            self.note_old_growth(words * WORD);
            self.cycle.bytes_allocated += (words * WORD) as u64;
            self.old.allocate(words, self.colour)
        };
        let start = start.ok_or_else(|| self.starve())?;
        // SAFETY: no object is shorter than its header.
        unsafe { start.write(header.bits()) };
        Ok(start)
    }

    /// Counts memory outside the heap against the limit.
    pub(crate) fn charge(&mut self, bytes: usize) -> Result<(), Interrupt> {
        self.admit(bytes)?;
        self.external_bytes += bytes;
        self.wants_collection |= self.bytes_in_use() > self.limit;
        Ok(())
    }

    /// Part of what is in use may be garbage, which cannot be collected in mid-operation. So one
    /// operation may overshoot by half, and the collection after it decides.
    #[inline]
    pub(crate) fn admit(&mut self, bytes: usize) -> Result<(), Interrupt> {
        let ceiling = self.limit.saturating_add(self.limit / 2);
        let total = self.bytes_in_use().saturating_add(bytes);
        if bytes > self.limit || total > ceiling {
            return Err(self.refuse());
        }
        if total > self.assured_bytes { self.ask_system(total, bytes) } else { Ok(()) }
    }

    /// A collection or a growing `Vec` can only abort if the system refuses it. So each time that
    /// use has grown by a quarter, the system must have room for as much again. Nothing is touched.
    #[cold]
    fn ask_system(&mut self, total: usize, new_bytes: usize) -> Result<(), Interrupt> {
        let room = old::Chunk::new(total.saturating_add(new_bytes) / WORD);
        std::hint::black_box(room).ok_or_else(|| self.starve())?;
        self.assured_bytes = total.saturating_add(total / 4);
        Ok(())
    }

    #[cold]
    fn starve(&mut self) -> Interrupt {
        self.is_starved = true;
        self.refuse()
    }

    #[cold]
    pub(crate) fn refuse(&mut self) -> Interrupt {
        self.exhausted = true;
        Interrupt(())
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, object: Object<'h>, slot: usize, value: Value<'h>) {
        self.store(object, &object.slots()[slot], value);
    }

    /// Writes `slot`, which lies in `holder`, through the write barrier.
    #[inline(always)]
    pub(crate) fn store(
        &mut self,
        holder: Object<'h>,
        slot: &'h Cell<Value<'h>>,
        value: Value<'h>,
    ) {
        if let Some(target) = value.as_object()
            && holder.header().colour != YOUNG
            && target.header().colour != self.colour
        {
            self.before_notable_store(slot, target);
        }
        slot.set(value);
    }

    /// The barrier's slow half: an old object's `slot` is about to hold a young or unmarked one.
    #[inline(never)]
    pub(crate) fn before_notable_store(&mut self, slot: &'h Cell<Value<'h>>, target: Object<'h>) {
        match target.header().colour {
            YOUNG => {}
            colour if colour == self.colour => return,
            _ => return self.shade(target),
        }
        if slot.get().as_object().is_some_and(|previous| previous.header().colour == YOUNG) {
            return;
        }
        self.wants_collection |= self.remembered.add(slot);
    }

    /// Moves the values in the slots `from` of `holder` so that they start at slot `to`. An array
    /// that serves as a queue does this for each element that it gives up.
    #[inline]
    pub(crate) fn shift_slots(&mut self, holder: Object<'h>, from: Range<usize>, to: usize) {
        let (slots, target) = (holder.slots(), to..to + from.len());
        if holder.header().colour != YOUNG && self.remember_whole(holder, target.clone()) {
            copy_cells(&slots[from], &slots[target]);
        } else if !from.is_empty() {
            self.copy_slots(holder, to, &slots[from]);
        }
    }

    /// Says whether the next collection will look at all these slots.
    fn remember_whole(&mut self, holder: Object<'h>, slots: Range<usize>) -> bool {
        if !SHIFTS_REMEMBERED_WHOLE.contains(&slots.len()) {
            return false;
        }
        if let Some((_, known)) = self.shifted.iter_mut().find(|(known, _)| *known == holder) {
            *known = known.start.min(slots.start)..known.end.max(slots.end);
        } else if self.shifted.len() < MOST_SHIFTED_BUFFERS {
            self.shifted.push((holder, slots));
        } else {
            return false;
        }
        true
    }

    /// Copies `values`, which may overlap the place they go to, into `holder` from slot `at` on.
    #[inline]
    pub(crate) fn copy_slots(&mut self, holder: Object<'h>, at: usize, values: &[Cell<Value<'h>>]) {
        let slots = &holder.slots()[at..at + values.len()];
        if holder.header().colour != YOUNG {
            slots.iter().zip(values).for_each(|(slot, value)| {
                let target = value.get().as_object();
                if let Some(target) = target.filter(|it| it.header().colour != self.colour) {
                    self.before_notable_store(slot, target);
                }
            });
        }
        copy_cells(values, slots);
    }
}

/// The two may overlap.
#[inline(always)]
fn copy_cells<T: Copy>(from: &[Cell<T>], to: &[Cell<T>]) {
    assert_eq!(from.len(), to.len());
    // SAFETY: both are slices of this length, and cells may be written through.
    unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len()) }
}
