//! The tags of a soup, in one array of the machine's, so that the collector sees all of it.
//!
//! ```text
//! [ index, holes, name, key, value, name, key, value ... ]
//! ```
//!
//! A key is the name's hash above three bits for the kind of value. A removed tag is a hole, with
//! a null name, until holes are half the table or somebody counts positions. A small table is
//! searched in order. A larger one has an index: open addressing over 32-bit entry numbers from 1.
//!
//! Scripts never see the array. One that a hand-made program passes in gives wrong answers, but
//! every access is checked.

use railyard_vm::{Array, Bytes, Ctx, Interrupt, Value, same_bytes};

use crate::args::{copy_of, int, text};

const INDEX: usize = 0;
const HOLES: usize = 1;
const HEADER: usize = 2;
const WIDTH: usize = 3;
const KIND_BITS: i32 = 0b111;
const MOST_WITHOUT_INDEX: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Table<'h>(Array<'h>);

/// A tag's value.
#[derive(Clone, Copy)]
pub(crate) enum Tag<'h> {
    /// Text or bytes that nothing changes.
    Text(Value<'h>),
    Int(i32),
    Float(f32),
    /// By its number.
    Kuid(i32),
    Id(i32),
    Child(Table<'h>),
}

type Done = Result<(), Interrupt>;

impl<'h> Table<'h> {
    pub fn new(ctx: &mut Ctx<'h>) -> Result<Self, Interrupt> {
        let array = ctx.array_with_capacity(HEADER + 4 * WIDTH)?;
        array.extend(ctx, &[Value::NULL, Value::int(0)])?;
        Ok(Table(array))
    }

    #[inline]
    pub fn of(value: Value<'h>) -> Option<Self> {
        value.as_array().filter(|array| array.len() >= HEADER).map(Table)
    }

    pub fn value(self) -> Value<'h> {
        self.0.value()
    }

    pub fn count(self) -> usize {
        self.entries().saturating_sub(int(self.slot(HOLES)) as usize)
    }

    #[inline(always)]
    pub fn get(self, ctx: &mut Ctx<'h>, name: Value<'h>) -> Result<Option<Tag<'h>>, Interrupt> {
        Ok(self.find(ctx, name)?.0.map(|entry| self.tag(entry)))
    }

    pub fn set(self, ctx: &mut Ctx<'h>, name: Value<'h>, tag: Tag<'h>) -> Done {
        let (found, hash) = self.find(ctx, name)?;
        let (kind, value) = tag.encode();
        let key = Value::int(hash | kind);
        if let Some(entry) = found {
            self.0.set(ctx, start(entry) + 1, key)?;
            return self.0.set(ctx, start(entry) + 2, value);
        }
        let (entry, name) = (self.entries(), frozen(ctx, name)?);
        self.0.extend(ctx, &[name, key, value])?;
        match self.index().filter(|index| slots_in(*index) > 2 * entry) {
            Some(index) => file(ctx, index, hash, entry),
            None if entry >= MOST_WITHOUT_INDEX => self.reindex(ctx),
            None => Ok(()),
        }
    }

    pub fn remove(self, ctx: &mut Ctx<'h>, name: Value<'h>) -> Done {
        let Some(entry) = self.find(ctx, name)?.0 else { return Ok(()) };
        (start(entry)..start(entry + 1)).try_for_each(|at| self.0.set(ctx, at, Value::NULL))?;
        self.0.set(ctx, HOLES, Value::int(int(self.slot(HOLES)).saturating_add(1)))?;
        if self.count() * 2 < self.entries() { self.close_holes(ctx) } else { Ok(()) }
    }

    pub fn position(self, ctx: &mut Ctx<'h>, name: Value<'h>) -> Result<Option<usize>, Interrupt> {
        self.close_holes(ctx)?;
        Ok(self.find(ctx, name)?.0)
    }

    /// Null past the end.
    pub fn name_at(self, ctx: &mut Ctx<'h>, position: usize) -> Result<Value<'h>, Interrupt> {
        self.close_holes(ctx)?;
        Ok(self.slot(start(position.min(self.entries()))))
    }

    /// Each name and tag, in order of first insertion.
    pub fn iter(self) -> impl Iterator<Item = (Value<'h>, Tag<'h>)> {
        let all = (0..self.entries()).map(move |entry| (self.slot(start(entry)), self.tag(entry)));
        all.filter(|(name, _)| !name.is_null())
    }

    /// Takes over the contents of `other`, which must not be used again.
    pub fn adopt(self, ctx: &mut Ctx<'h>, other: Table<'h>) -> Done {
        self.0.splice(ctx, 0..self.0.len(), &other.0.iter().collect::<Vec<_>>())
    }

    pub fn deep_copy(self, ctx: &mut Ctx<'h>) -> Result<Self, Interrupt> {
        let copy = self.shallow_copy(ctx)?;
        let (mut parent, mut pending) = (copy, Vec::new());
        loop {
            for entry in 0..parent.entries() {
                if let Tag::Child(child) = parent.tag(entry) {
                    let child = child.shallow_copy(ctx)?;
                    parent.0.set(ctx, start(entry) + 2, child.value())?;
                    pending.push(child);
                }
            }
            let Some(next) = pending.pop() else { return Ok(copy) };
            ctx.pay_steps(1)?;
            parent = next;
        }
    }

    fn shallow_copy(self, ctx: &mut Ctx<'h>) -> Result<Self, Interrupt> {
        let copy = self.0.slice(ctx, 0..self.0.len())?;
        if let Some(index) = self.index() {
            let index = index.slice(ctx, 0..index.len())?;
            copy.set(ctx, INDEX, index.value())?;
        }
        Ok(Table(copy))
    }

    /// The entry that has this name, and the name's hash.
    #[inline(always)]
    fn find(self, ctx: &mut Ctx<'h>, name: Value<'h>) -> Result<(Option<usize>, i32), Interrupt> {
        // A literal is the same constant each time, so a small table seldom needs the hash.
        if name.as_text().is_some() && self.0.len() <= start(MOST_WITHOUT_INDEX) {
            let elements = self.0.elements();
            for entry in 0..MOST_WITHOUT_INDEX {
                let Some(key) = elements(start(entry) + 1) else { break };
                if elements(start(entry)) == Some(name) {
                    return Ok((Some(entry), int(key) & !KIND_BITS));
                }
            }
        }
        self.search(ctx, name)
    }

    fn search(self, ctx: &mut Ctx<'h>, name: Value<'h>) -> Result<(Option<usize>, i32), Interrupt> {
        let (elements, entries) = (self.0.elements(), self.entries());
        let slot = |at| elements(at).unwrap_or(Value::NULL);
        let hash_of = |entry| int(slot(start(entry) + 1)) & !KIND_BITS;
        let wanted = text(ctx, name);
        let (hash, mut work) = (hash(wanted), wanted.len());
        let is_it = |&entry: &usize| {
            work += 8;
            hash_of(entry) == hash && is_named(ctx, slot(start(entry)), wanted)
        };
        let found = match slot(INDEX).as_bytes() {
            None => (0..entries).find(is_it),
            Some(index) => {
                let slots = index.as_slice(ctx).as_chunks().0;
                let numbers = probes(hash, slots.len()).map(|at| u32::from_ne_bytes(slots[at]));
                numbers.map_while(|number| (number as usize).checked_sub(1)).find(is_it)
            }
        };
        ctx.pay_for_bytes(work)?;
        Ok((found, hash))
    }

    fn close_holes(self, ctx: &mut Ctx<'h>) -> Done {
        if self.count() == self.entries() {
            return Ok(());
        }
        let mut slots = vec![Value::NULL, Value::int(0)];
        for entry in (0..self.entries()).filter(|&entry| !self.slot(start(entry)).is_null()) {
            slots.extend((start(entry)..start(entry + 1)).map(|at| self.slot(at)));
        }
        self.0.splice(ctx, 0..self.0.len(), &slots)?;
        if self.entries() > MOST_WITHOUT_INDEX { self.reindex(ctx) } else { Ok(()) }
    }

    fn reindex(self, ctx: &mut Ctx<'h>) -> Done {
        let index =
            ctx.zeroed_bytes((3 * self.entries()).next_power_of_two() * size_of::<u32>())?;
        for entry in (0..self.entries()).filter(|&entry| !self.slot(start(entry)).is_null()) {
            file(ctx, index, int(self.slot(start(entry) + 1)), entry)?;
        }
        self.0.set(ctx, INDEX, index.value())
    }

    #[inline(always)]
    fn tag(self, entry: usize) -> Tag<'h> {
        let elements = self.0.elements();
        let [key, value] = [1, 2].map(|at| elements(start(entry) + at).unwrap_or(Value::NULL));
        match int(key) & KIND_BITS {
            1 => Tag::Int(int(value)),
            2 => Tag::Float(value.as_single().unwrap_or_default()),
            3 => Tag::Kuid(int(value)),
            4 => Tag::Id(int(value)),
            _ => Table::of(value).map_or(Tag::Text(value), Tag::Child),
        }
    }

    /// Holes included.
    #[inline]
    fn entries(self) -> usize {
        (self.0.len() - HEADER) / WIDTH
    }

    #[inline]
    fn index(self) -> Option<Bytes<'h>> {
        self.slot(INDEX).as_bytes()
    }

    #[inline]
    fn slot(self, at: usize) -> Value<'h> {
        self.0.get(at).unwrap_or(Value::NULL)
    }
}

impl<'h> Tag<'h> {
    fn encode(self) -> (i32, Value<'h>) {
        match self {
            Tag::Text(text) => (0, text),
            Tag::Child(table) => (0, table.value()),
            Tag::Int(int) => (1, Value::int(int)),
            Tag::Float(float) => (2, Value::single(float)),
            Tag::Kuid(number) => (3, Value::int(number)),
            Tag::Id(id) => (4, Value::int(id)),
        }
    }
}

#[inline]
fn is_named<'h>(ctx: &Ctx<'h>, name: Value<'h>, wanted: &[u8]) -> bool {
    let spelling = text(ctx, name);
    !name.is_null() && (same_bytes(spelling, wanted) || spelling.eq_ignore_ascii_case(wanted))
}

/// A string's present content, safe from later changes. A text constant is so already.
pub(crate) fn frozen<'h>(ctx: &mut Ctx<'h>, string: Value<'h>) -> Result<Value<'h>, Interrupt> {
    if string.as_str().is_some() { Ok(string) } else { copy_of(ctx, string) }
}

#[inline]
fn start(entry: usize) -> usize {
    HEADER + entry * WIDTH
}

fn slots_in(index: Bytes) -> usize {
    index.len() / size_of::<u32>()
}

fn file<'h>(ctx: &mut Ctx<'h>, index: Bytes<'h>, key: i32, entry: usize) -> Done {
    let slots = index.as_mut_slice(ctx).as_chunks_mut().0;
    let free = probes(key, slots.len()).enumerate().find(|&(_, at)| slots[at] == [0; 4]);
    let Some((work, at)) = free else { return Ok(()) };
    slots[at] = (entry as u32 + 1).to_ne_bytes();
    ctx.pay_for_work(work)
}

/// Each slot of an index once, from where `key` belongs.
#[inline]
fn probes(key: i32, slots: usize) -> impl Iterator<Item = usize> {
    let first = (key as u32 >> KIND_BITS.count_ones()) as usize;
    (first..first + slots).map(move |at| at & (slots - 1))
}

/// Ignores ASCII letter case, and leaves the bits for the kind clear.
#[inline]
fn hash(name: &[u8]) -> i32 {
    const LOWER_CASE: u64 = u64::from_ne_bytes([0x20; 8]);
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ (word | LOWER_CASE)) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    let (words, rest) = name.as_chunks();
    let state = words.iter().map(|&word| u64::from_le_bytes(word)).fold(name.len() as u64, mix);
    let last = match (rest.first_chunk(), rest.last_chunk()) {
        (Some(&low), Some(&high)) => {
            u64::from(u32::from_le_bytes(high)) << 32 | u64::from(u32::from_le_bytes(low))
        }
        _ => rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    mix(mix(state, last), 0) as i32 & !KIND_BITS
}
