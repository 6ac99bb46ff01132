//! Dictionaries keyed by text and ints, in order of insertion.
//!
//! Entries lie in one buffer as key and value, and a removed one leaves the absent key. A small
//! dictionary is searched from end to end. A larger one has an index, probed linearly, in which
//! each bucket holds an entry's number plus one, below the bits of its hash that did not choose
//! the bucket. So a probe rarely touches a key that does not match.
//!
//! Invariant: the index has twice as many buckets as there is room for entries, and a power of
//! two, so a probe ends. Every text key has its hash computed.

use std::cell::Cell;

use railyard_bytecode::FaultKind;

use crate::heap::{Kind, Object};
use crate::shape::ShapeId;
use crate::{Ctx, Interrupt, Value};

/// First, so that it lies where an array's length does.
const COUNT: usize = super::sequence::LENGTH;
/// How many entries have been written, removed ones included.
const USED: usize = 1;
const ENTRIES: usize = 2;
const INDEX: usize = 3;

const MOST_WITHOUT_INDEX: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dict<'h>(Object<'h>);

impl<'h> Value<'h> {
    #[inline]
    pub fn as_dict(self) -> Option<Dict<'h>> {
        self.object_of(Kind::Dict).map(Dict)
    }
}

impl<'h> Ctx<'h> {
    /// An empty dictionary with room for `capacity` entries.
    pub fn new_dict(&mut self, capacity: usize) -> Result<Dict<'h>, Interrupt> {
        let slots = [Value::int(0), Value::int(0), Value::NULL, Value::NULL];
        let dict = Dict(self.heap.object_of(Kind::Dict, ShapeId::DICT, &slots)?);
        if capacity > 0 {
            dict.rebuild(self, capacity)?;
        }
        Ok(dict)
    }

    /// Nothing for a value that cannot be a key.
    #[inline(always)]
    fn hash_key(&self, key: Value<'h>) -> Option<u32> {
        match key.as_text() {
            Some(text) => Some(text.hash(self)),
            None => key.as_int().map(|int| self.hasher.hash_one(int) as u32),
        }
    }
}

impl<'h> Dict<'h> {
    #[inline]
    pub fn value(self) -> Value<'h> {
        self.0.value()
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.get(COUNT).known_int() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, ctx: &Ctx<'h>, key: Value<'h>) -> Option<Value<'h>> {
        let entry = self.find(key, ctx.hash_key(key)?).ok()?;
        Some(self.entries()[entry][1].get())
    }

    /// Faults unless `key` is text or an int.
    #[inline]
    pub fn set(self, ctx: &mut Ctx<'h>, key: Value<'h>, value: Value<'h>) -> Result<(), Interrupt> {
        let Some(hash) = ctx.hash_key(key) else { return Err(bad_key(ctx, key)) };
        let entry = match self.find(key, hash) {
            Ok(entry) => entry,
            Err(bucket) => self.add(ctx, key, hash, bucket)?,
        };
        ctx.heap.store(self.buffer(), &self.entries()[entry][1], value);
        Ok(())
    }

    /// Gives the value that the key had.
    pub fn remove(self, ctx: &mut Ctx<'h>, key: Value<'h>) -> Option<Value<'h>> {
        let [key, value] = &self.entries()[self.find(key, ctx.hash_key(key)?).ok()?];
        key.set(Value::ABSENT);
        self.set_int(COUNT, self.len() - 1);
        Some(value.replace(Value::NULL))
    }

    /// Gives up the room of removed entries once they are nearly all, so that a walk takes time
    /// only for what remains.
    #[inline]
    pub fn shrink(self, ctx: &mut Ctx<'h>) -> Result<(), Interrupt> {
        let is_sparse = self.used() / 8 > self.len().max(MOST_WITHOUT_INDEX);
        if is_sparse { self.rebuild(ctx, self.len() * 2 + 1) } else { Ok(()) }
    }

    pub fn clear(self) {
        self.set_int(COUNT, 0);
        self.set_int(USED, 0);
        self.0.slots()[ENTRIES..].iter().for_each(|slot| slot.set(Value::NULL));
    }

    /// Keys and values, in order. Entries added meanwhile are not seen.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = (Value<'h>, Value<'h>)> + Clone {
        let entries = self.entries()[..self.used()].iter();
        entries.map(|[key, value]| (key.get(), value.get())).filter(|(key, _)| !key.is_absent())
    }

    /// The number of the key's entry, or else the bucket where it would go.
    #[inline(always)]
    fn find(self, key: Value<'h>, hash: u32) -> Result<usize, usize> {
        let entries = self.entries();
        let Some(buckets) = self.buckets() else {
            let keys = || entries[..self.used()].iter().map(|[key, _]| key.get());
            // Keys are mostly constants, which are one object wherever they are written.
            let same = keys().position(|stored| stored == key);
            return same.or_else(|| keys().position(|stored| same_text(stored, key))).ok_or(0);
        };
        let mask = buckets.len() as u32 - 1;
        let mut at = hash & mask;
        loop {
            let bucket = buckets[at as usize].get();
            if bucket == 0 {
                return Err(at as usize);
            }
            if (bucket ^ hash) & !mask == 0 {
                let entry = (bucket & mask) as usize - 1;
                let stored = entries[entry][0].get();
                if stored == key || same_text(stored, key) {
                    return Ok(entry);
                }
            }
            at = (at + 1) & mask;
        }
    }

    fn add(
        self,
        ctx: &mut Ctx<'h>,
        key: Value<'h>,
        hash: u32,
        mut bucket: usize,
    ) -> Result<usize, Interrupt> {
        if self.used() == self.entries().len() {
            self.rebuild(ctx, (self.len() + self.len() / 2 + 1).next_power_of_two().max(4))?;
            bucket = self.buckets().map_or(0, |buckets| free_bucket(buckets, hash));
        }
        let entry = self.used();
        if let Some(buckets) = self.buckets() {
            fill_bucket(buckets, bucket, hash, entry);
        }
        ctx.heap.store(self.buffer(), &self.entries()[entry][0], key);
        self.set_int(USED, entry + 1);
        self.set_int(COUNT, self.len() + 1);
        Ok(entry)
    }

    /// Moves the entries that remain into room for at least `capacity`.
    #[inline(never)]
    fn rebuild(self, ctx: &mut Ctx<'h>, mut capacity: usize) -> Result<(), Interrupt> {
        let mut index = None;
        if capacity > MOST_WITHOUT_INDEX {
            capacity = capacity.next_power_of_two();
            index = Some(ctx.heap.raw(capacity.saturating_mul(2 * size_of::<u32>()))?);
        }
        let buffer = ctx.heap.buffer(capacity * 2)?;
        for (entry, ((key, value), slots)) in self.iter().zip(buffer.slots().chunks(2)).enumerate()
        {
            ctx.heap.store(buffer, &slots[0], key);
            ctx.heap.store(buffer, &slots[1], value);
            if let Some((index, hash)) = index.zip(ctx.hash_key(key)) {
                fill_bucket(index.raw_quads(), free_bucket(index.raw_quads(), hash), hash, entry);
            }
        }
        self.set_int(USED, self.len());
        ctx.heap.set(self.0, ENTRIES, buffer.value());
        ctx.heap.set(self.0, INDEX, index.map_or(Value::NULL, Object::value));
        Ok(())
    }

    #[inline(always)]
    fn buffer(self) -> Object<'h> {
        self.0.get(ENTRIES).as_object().expect("a dictionary with an entry has a buffer")
    }

    #[inline(always)]
    fn entries(self) -> &'h [[Cell<Value<'h>>; 2]] {
        self.0
            .get(ENTRIES)
            .object_of(Kind::Buffer)
            .map_or(&[], |buffer| buffer.slots().as_chunks().0)
    }

    #[inline(always)]
    fn buckets(self) -> Option<&'h [Cell<u32>]> {
        self.0.get(INDEX).as_object().map(Object::raw_quads)
    }

    #[inline(always)]
    fn used(self) -> usize {
        self.0.get(USED).known_int() as usize
    }

    #[inline(always)]
    fn set_int(self, slot: usize, value: usize) {
        self.0.slots()[slot].set(Value::int(value as i32));
    }
}

/// For two keys whose hashes have been computed.
#[inline(always)]
fn same_text<'h>(a: Value<'h>, b: Value<'h>) -> bool {
    let texts = a.as_text().zip(b.as_text());
    texts.is_some_and(|(a, b)| a.0.note() == b.0.note() && a.as_str() == b.as_str())
}

fn free_bucket(buckets: &[Cell<u32>], hash: u32) -> usize {
    let mask = buckets.len() - 1;
    let mut at = hash as usize & mask;
    while buckets[at].get() != 0 {
        at = (at + 1) & mask;
    }
    at
}

fn fill_bucket(buckets: &[Cell<u32>], at: usize, hash: u32, entry: usize) {
    buckets[at].set(hash & !(buckets.len() as u32 - 1) | (entry as u32 + 1));
}

#[cold]
fn bad_key<'h>(ctx: &mut Ctx<'h>, key: Value<'h>) -> Interrupt {
    let message =
        format!("A dictionary key must be a string or an integer, not {}", ctx.describe(key));
    ctx.fault(FaultKind::Misuse, message)
}
