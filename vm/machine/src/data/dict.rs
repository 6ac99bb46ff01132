//! Dictionaries keyed by text and ints, in order of insertion.
//!
//! Entries lie in one buffer as key and value, and a removed one leaves the absent key. A small
//! dictionary is searched from end to end. A larger one has an index, probed linearly, in which
//! each bucket holds an entry's number plus one, below the bits of its hash that did not choose
//! the bucket. So a probe rarely touches a key that does not match.
//!
//! Invariant: the index has twice as many buckets as there is room for entries, and a power of
//! two, so a probe ends. Every text key has its hash computed. Keys past the used ones are null.

use std::cell::Cell;

use railyard_bytecode::FaultKind;

use super::dictionary::{COUNT, ENTRIES, INDEX, USED};
use crate::heap::{Kind, Object};
use crate::shape::ShapeId;
use crate::{Array, Ctx, Interrupt, Value};

/// With room for no more entries than this, it is given no index.
const MOST_WITHOUT_INDEX: usize = 8;

const EMPTY: u32 = 0;
/// A bucket whose entry was removed. No entry has so high a number.
const VACATED: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dict<'h>(Object<'h>);

/// A dictionary's parts, until it is next rebuilt.
struct Table<'h> {
    dict: Dict<'h>,
    fields: &'h [Cell<Value<'h>>; 4],
    entries: &'h [[Cell<Value<'h>>; 2]],
    /// None for a small one.
    buckets: &'h [Cell<u32>],
}

/// Where a key is, or where its bucket would go.
struct Probe {
    entry: Option<usize>,
    bucket: usize,
}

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
    pub(crate) fn hash_key(&self, key: Value<'h>) -> Option<u32> {
        match key.as_text() {
            Some(text) => Some(text.hash(self)),
            None => key.as_int().map(|int| self.hash_int(int)),
        }
    }

    /// The golden ratio spreads a run of ints so evenly that hardly any collide.
    #[inline(always)]
    fn hash_int(&self, int: i32) -> u32 {
        (int as u32 ^ self.int_seed).wrapping_mul(0x9E37_79B9)
    }
}

impl<'h> Dict<'h> {
    #[inline]
    pub fn value(self) -> Value<'h> {
        self.0.value()
    }

    #[inline]
    pub fn len(self) -> usize {
        self.table().number(COUNT)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(self, ctx: &Ctx<'h>, key: Value<'h>) -> Option<Value<'h>> {
        ctx.owe_for_comparing(key);
        let table = self.table();
        Some(table.entries[table.find(ctx, key)?][1].get())
    }

    /// The number of the entry that has this key. Compiled code reads and writes its value itself.
    #[inline(always)]
    pub(crate) fn find(self, ctx: &Ctx<'h>, key: Value<'h>) -> Option<usize> {
        self.table().find(ctx, key)
    }

    /// A new dictionary with the same entries.
    pub fn copy(self, ctx: &mut Ctx<'h>) -> Result<Self, Interrupt> {
        ctx.pay_for_work(self.len())?;
        let table = self.table();
        if table.entries.len() > 4 * self.len() || self.is_empty() {
            let copy = ctx.new_dict(self.len())?;
            self.iter().for_each(|pair| copy.table().append_anew(ctx, pair.into()));
            return Ok(copy);
        }
        let buffer = ctx.heap.buffer(2 * table.entries.len())?;
        ctx.heap.copy_slots(buffer, 0, table.entries[..table.number(USED)].as_flattened());
        let mut fields = table.fields.each_ref().map(Cell::get);
        fields[ENTRIES] = buffer.value();
        if let Some(index) = fields[INDEX].as_object() {
            fields[INDEX] = ctx.heap.raw_of(index.raw(), &[])?.value();
        }
        ctx.heap.object_of(Kind::Dict, ShapeId::DICT, &fields).map(Dict)
    }

    /// A new array of the keys.
    pub fn keys(self, ctx: &mut Ctx<'h>) -> Result<Array<'h>, Interrupt> {
        ctx.collect_array(self.len(), self.iter().map(|(key, _)| key))
    }

    /// The number of the entry that has this key, if it is among the first few and comparing
    /// it costs no step.
    pub(crate) fn position(self, key: Value<'h>) -> Option<usize> {
        let is_cheap = key.as_int().is_some() || key.object_of(Kind::ShortText).is_some();
        self.table()
            .entries
            .iter()
            .take(64)
            .position(|[stored, _]| {
                stored.get() == key
                    || stored.get().as_str().is_some_and(|text| key.as_str() == Some(text))
            })
            .filter(|_| is_cheap)
    }

    /// The buffer and the slot of an entry's value, if the entry has this very key, which
    /// `position` once found.
    #[inline(always)]
    pub(crate) fn entry_if(
        self,
        entry: u8,
        key: Value<'h>,
    ) -> Option<(Object<'h>, &'h Cell<Value<'h>>)> {
        let buffer = self.0.fields::<4>()[ENTRIES].get().object_of(Kind::Buffer)?;
        let [stored, value] = buffer.slots().as_chunks().0.get(usize::from(entry))?;
        (stored.get() == key).then_some((buffer, value))
    }

    /// Faults unless `key` is text or an int.
    #[inline]
    pub fn set(self, ctx: &mut Ctx<'h>, key: Value<'h>, value: Value<'h>) -> Result<(), Interrupt> {
        let Some(hash) = ctx.hash_key(key) else { return Err(bad_key(ctx, key)) };
        ctx.owe_for_comparing(key);
        let table = self.table();
        match table.probe(ctx, key, hash) {
            Probe { entry: Some(entry), .. } => {
                ctx.heap.store(table.buffer(), &table.entries[entry][1], value);
            }
            Probe { bucket, .. } if table.number(USED) < table.entries.len() => {
                table.append(ctx, [key, value], hash, bucket);
            }
            _ => {
                self.rebuild(ctx, (self.len() + self.len() / 2 + 1).next_power_of_two().max(4))?;
                self.table().append_anew(ctx, [key, value]);
            }
        }
        Ok(())
    }

    /// Gives the value that the key had.
    pub fn remove(self, ctx: &mut Ctx<'h>, key: Value<'h>) -> Option<Value<'h>> {
        ctx.owe_for_comparing(key);
        let table = self.table();
        let Probe { entry, bucket } = table.probe(ctx, key, ctx.hash_key(key)?);
        let [key, value] = &table.entries[entry?];
        if let Some(place) = table.buckets.get(bucket) {
            let ends_run = table.buckets[(bucket + 1) & (table.buckets.len() - 1)].get() == EMPTY;
            place.set(if ends_run { EMPTY } else { VACATED });
        }
        key.set(Value::ABSENT);
        table.set_number(COUNT, table.number(COUNT) - 1);
        Some(value.replace(Value::NULL))
    }

    /// Gives up the room of removed entries once they are nearly all, so that a walk takes time
    /// only for what remains.
    #[inline]
    pub fn shrink(self, ctx: &mut Ctx<'h>) -> Result<(), Interrupt> {
        let is_sparse = self.table().number(USED) / 8 > self.len().max(MOST_WITHOUT_INDEX);
        if is_sparse { self.rebuild(ctx, self.len() * 2 + 1) } else { Ok(()) }
    }

    pub fn clear(self) {
        let table = self.table();
        [COUNT, USED].into_iter().for_each(|field| table.set_number(field, 0));
        [ENTRIES, INDEX].into_iter().for_each(|field| table.fields[field].set(Value::NULL));
    }

    /// Keys and values, in order. Entries added meanwhile are not seen.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = (Value<'h>, Value<'h>)> + Clone {
        let table = self.table();
        let entries = table.entries[..table.number(USED)].iter();
        entries.map(|[key, value]| (key.get(), value.get())).filter(|(key, _)| !key.is_absent())
    }

    #[inline(never)]
    fn search(self, ctx: &Ctx<'h>, key: Value<'h>) -> Option<usize> {
        self.table().probe(ctx, key, ctx.hash_key(key)?).entry
    }

    /// Moves the entries that remain into room for at least `capacity`.
    #[inline(never)]
    fn rebuild(self, ctx: &mut Ctx<'h>, mut capacity: usize) -> Result<(), Interrupt> {
        let mut index = Value::NULL;
        if capacity > MOST_WITHOUT_INDEX {
            capacity = capacity.next_power_of_two();
            index = ctx.heap.raw(capacity.saturating_mul(2 * size_of::<u32>()))?.value();
        }
        let (buffer, remaining) = (ctx.heap.buffer(capacity * 2)?, self.iter());
        self.clear();
        ctx.heap.set(self.0, ENTRIES, buffer.value());
        ctx.heap.set(self.0, INDEX, index);
        let table = self.table();
        for (key, value) in remaining {
            table.append_anew(ctx, [key, value]);
        }
        Ok(())
    }

    #[inline(always)]
    fn table(self) -> Table<'h> {
        let fields = self.0.fields();
        let buffer = fields[ENTRIES].get().object_of(Kind::Buffer);
        Table {
            dict: self,
            fields,
            entries: buffer.map_or(&[], |buffer| buffer.slots().as_chunks().0),
            buckets: fields[INDEX].get().object_of(Kind::Raw).map_or(&[], Object::raw_quads),
        }
    }
}

impl<'h> Table<'h> {
    /// Most keys are the very value that was stored, and need no comparing.
    #[inline(always)]
    fn find(&self, ctx: &Ctx<'h>, key: Value<'h>) -> Option<usize> {
        let is_key = |[stored, _]: &[Cell<Value<'h>>; 2]| stored.get() == key;
        // Null and the absent value mark entries that are not in use.
        if !key.is_truthy() {
            return None;
        }
        if self.buckets.is_empty() {
            return self.entries.iter().position(is_key).or_else(|| self.dict.search(ctx, key));
        }
        let hash =
            key.as_int().map(|int| ctx.hash_int(int)).or_else(|| key.as_text()?.known_hash());
        let Some((mut at, tag)) = hash.map(|hash| self.home(hash)) else {
            return self.dict.search(ctx, key);
        };
        while self.buckets[at].get() != EMPTY {
            let entry = entry_in(self.buckets[at].get(), tag);
            if let Some(pair) = self.entries.get(entry) {
                return if is_key(pair) { Some(entry) } else { self.dict.search(ctx, key) };
            }
            at = (at + 1) & (self.buckets.len() - 1);
        }
        None
    }

    #[inline(always)]
    fn probe(&self, ctx: &Ctx<'h>, key: Value<'h>, hash: u32) -> Probe {
        let is_alike =
            |stored: Value<'h>| stored.as_text().is_some_and(|it| it.known_hash() == Some(hash));
        let matches = |stored: &Cell<Value<'h>>| {
            stored.get() == key || is_alike(stored.get()) && adopt_if_equal(ctx, stored, key)
        };
        let Some(mask) = (self.buckets.len() as u32).checked_sub(1) else {
            let mut keys = self.entries[..self.number(USED)].iter().map(|[key, _]| key);
            return Probe { entry: keys.position(matches), bucket: 0 };
        };
        let ((mut at, tag), mut vacancy) = (self.home(hash), usize::MAX);
        loop {
            let bucket = self.buckets[at].get();
            let entry = entry_in(bucket, tag);
            if self.entries.get(entry).is_some_and(|[stored, _]| matches(stored)) {
                return Probe { entry: Some(entry), bucket: at };
            }
            if bucket == EMPTY {
                return Probe {
                    entry: None,
                    bucket: if vacancy == usize::MAX { at } else { vacancy },
                };
            }
            if bucket == VACATED {
                vacancy = at;
            }
            at = (at + 1) & mask as usize;
        }
    }

    /// The first bucket for a hash, which its high bits choose, and the rest of it moved up.
    #[inline(always)]
    fn home(&self, hash: u32) -> (usize, u32) {
        let spread = u64::from(hash) * self.buckets.len() as u64;
        ((spread >> 32) as usize, spread as u32)
    }

    /// For a key that is not there, in an index that has no vacated bucket.
    #[inline]
    fn append_anew(&self, ctx: &mut Ctx<'h>, pair: [Value<'h>; 2]) {
        let hash = ctx.hash_key(pair[0]).unwrap_or_default();
        let mask = self.buckets.len().wrapping_sub(1);
        let mut at = self.home(hash).0;
        while self.buckets.get(at).is_some_and(|bucket| bucket.get() != EMPTY) {
            at = (at + 1) & mask;
        }
        self.append(ctx, pair, hash, at);
    }

    #[inline(always)]
    fn append(&self, ctx: &mut Ctx<'h>, pair: [Value<'h>; 2], hash: u32, bucket: usize) {
        let (entry, buffer) = (self.number(USED), self.buffer());
        if let Some(place) = self.buckets.get(bucket) {
            place.set(self.home(hash).1 | (entry as u32 + 1));
        }
        self.entries[entry]
            .iter()
            .zip(pair)
            .for_each(|(slot, value)| ctx.heap.store(buffer, slot, value));
        self.set_number(USED, entry + 1);
        self.set_number(COUNT, self.number(COUNT) + 1);
    }

    #[inline(always)]
    fn buffer(&self) -> Object<'h> {
        self.fields[ENTRIES].get().as_object().expect("there is room for an entry")
    }

    #[inline(always)]
    fn number(&self, field: usize) -> usize {
        self.fields[field].get().known_int() as usize
    }

    #[inline(always)]
    fn set_number(&self, field: usize, value: usize) {
        self.fields[field].set(Value::int(value as i32));
    }
}

/// A number past every entry, unless the bucket is in use and has this tag.
#[inline(always)]
fn entry_in(bucket: u32, tag: u32) -> usize {
    (bucket ^ tag).wrapping_sub(1) as usize
}

/// Whether `stored` is other text with the content of `key`. If so, and `key` is old, as constants
/// are, it takes the place of `stored`, and is found by its address from then on.
#[inline]
fn adopt_if_equal<'h>(ctx: &Ctx<'h>, stored: &Cell<Value<'h>>, key: Value<'h>) -> bool {
    let Some((old, new)) = stored.get().as_text().zip(key.as_text()) else { return false };
    let is_equal = old.is_same_as(new);
    if is_equal && ctx.heap.is_settled(new.0) {
        stored.set(key);
    }
    is_equal
}

#[cold]
fn bad_key<'h>(ctx: &mut Ctx<'h>, key: Value<'h>) -> Interrupt {
    let message =
        format!("A dictionary key must be a string or an integer, not {}", ctx.describe(key));
    ctx.fault(FaultKind::Misuse, message)
}
