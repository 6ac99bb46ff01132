//! Loads and stores, and what is remembered of them.

use railyard_bytecode::Type;
use railyard_vm::tier::{Form, Kind, WORD};

use super::emit::form_for;
use super::{Lifter, Step};
use crate::graph::{Access, Action, Args, BlockId, Id, Width};

/// Older facts are forgotten, which bounds the cost of copying a state.
const MOST_FACTS: usize = 48;

/// A set of kinds of memory. Two places of different kinds are never one place.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Effects(u64);

impl Effects {
    /// For memory that never changes.
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    pub const SHAPES: Self = Self(1);
    /// Of arrays, lists and byte strings.
    pub const LENGTHS: Self = Self(2);
    pub const STORAGE: Self = Self(4);
    pub const ELEMENTS: Self = Self(8);
    pub const BYTES: Self = Self(16);
    pub const DICTS: Self = Self(32);
    pub const DICT_VALUES: Self = Self(64);
    pub const CELLS: Self = Self(128);

    /// Fields, globals and generators' slots share the other kinds, by any number that is the
    /// same for every access to one place.
    pub fn numbered(number: u32) -> Self {
        Self(1 << (8 + number % 56))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl std::ops::BitOrAssign for Effects {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// A place in memory.
#[derive(Clone, Copy)]
pub struct Cell {
    pub base: Id,
    pub index: Option<Id>,
    pub access: Access,
    /// The form in which it is read and written.
    pub form: Form,
    pub kind: Effects,
    /// The block from which it is known to exist.
    pub proof: BlockId,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Fact {
    pub base: Id,
    index: Option<Id>,
    offset: i32,
    pub reads: Effects,
    pub value: Id,
}

impl Cell {
    /// A slot of an object, which holds values of type `ty`.
    pub fn slot(base: Id, slot: usize, ty: Type, kind: Effects, proof: BlockId) -> Self {
        Self::at(base, (1 + slot) * WORD, ty, kind, proof)
    }

    pub fn at(base: Id, offset: usize, ty: Type, kind: Effects, proof: BlockId) -> Self {
        let (form, width) = match form_for(ty) {
            form @ (Form::Int | Form::Single) => (form, Width::Half),
            _ => (Form::Boxed, Width::Word),
        };
        Self {
            base,
            index: None,
            access: Access { offset: offset as i32, width },
            form,
            kind,
            proof,
        }
    }

    pub fn byte(self) -> Self {
        Self { access: Access { width: Width::Byte, ..self.access }, form: Form::Int, ..self }
    }

    fn holding(&self, value: Id) -> Fact {
        Fact {
            base: self.base,
            index: self.index,
            offset: self.access.offset,
            reads: self.kind,
            value,
        }
    }

    fn is_in(&self, fact: &Fact) -> bool {
        (self.base, self.index, self.access.offset) == (fact.base, fact.index, fact.offset)
    }

    fn operands(&self) -> Args {
        std::iter::once(self.base).chain(self.index).collect()
    }
}

impl Lifter<'_, '_> {
    pub(super) fn load(&mut self, mut cell: Cell) -> Id {
        if let Some((object, slot)) = self.virtual_slot(&mut cell) {
            return self.state.object(object).expect("it is virtual").slots[slot];
        }
        self.read_memory(cell, Action::Load(cell.access))
    }

    /// What `action` gives, which depends only on the cell's operands and its kind of memory.
    pub(super) fn read_memory(&mut self, cell: Cell, action: Action) -> Id {
        let operands = cell.operands();
        if cell.kind == Effects::NONE {
            return self.pure_after(cell.proof, action, cell.form, &operands);
        }
        if let Some(value) = self.recall(&cell) {
            return value;
        }
        let outside = self.loop_to_leave(cell.proof, &operands, cell.kind);
        let block = outside.map_or(self.state.block, |at| self.open_loops[at].before);
        let value = self.append(block, action, cell.form, &operands, None);
        match outside {
            Some(at) => self.open_loops[at].hoisted.push(cell.holding(value)),
            None => self.remember(&cell, value),
        }
        value
    }

    pub(super) fn recall(&self, cell: &Cell) -> Option<Id> {
        let hoisted = self.open_loops.iter().flat_map(|open| &open.hoisted);
        self.state
            .facts
            .iter()
            .rev()
            .chain(hoisted)
            .find(|fact| cell.is_in(fact))
            .map(|fact| fact.value)
    }

    pub(super) fn remember(&mut self, cell: &Cell, value: Id) {
        let facts = &mut self.state.facts;
        facts.retain(|fact| !cell.is_in(fact));
        if facts.len() == MOST_FACTS {
            facts.remove(0);
        }
        facts.push(cell.holding(value));
    }

    pub(super) fn store(&mut self, mut cell: Cell, value: Id) -> Step {
        if let Some((object, slot)) = self.virtual_slot(&mut cell) {
            let value = self.state.resolve(value);
            self.state.object_mut(object).expect("it is virtual").slots[slot] = value;
            return Ok(());
        }
        let stored = if cell.form == Form::Boxed {
            self.boxed(value)
        } else {
            self.unboxed(value, cell.form)?
        };
        let mut operands = cell.operands();
        operands.push(stored);
        self.append(self.state.block, Action::Store(cell.access), Form::Bool, &operands, None);
        self.note_effects(cell.kind);
        if cell.access.width != Width::Byte {
            self.remember(&cell, self.state.resolve(value));
        }
        Ok(())
    }

    /// Something has happened that cannot be done again, and that may have changed `effects`.
    pub(super) fn note_effects(&mut self, effects: Effects) {
        self.state.checkpoint = None;
        self.forget(effects);
    }

    pub(super) fn forget(&mut self, effects: Effects) {
        self.state.facts.retain(|fact| !fact.reads.overlap(effects));
        self.open_loops.iter_mut().for_each(|open| open.seen_effects |= effects);
    }

    /// Which slot of which virtual object the cell is. If that cannot be told, the object is made.
    fn virtual_slot(&mut self, cell: &mut Cell) -> Option<(Id, usize)> {
        cell.base = self.state.resolve(cell.base);
        let object = self.state.object(cell.base)?;
        let word = cell.access.offset as usize / WORD;
        let index = cell
            .index
            .map_or(Some(0), |index| usize::try_from(self.graph.int_constant(index)?).ok());
        let slot = index.and_then(|index| (word + index).checked_sub(first_slot_word(object.kind)));
        if let Some(slot) = slot.filter(|&slot| slot < object.slots.len()) {
            return Some((cell.base, slot));
        }
        cell.base = self.real(cell.base);
        None
    }
}

/// How many words come before an object's slots.
pub fn first_slot_word(kind: Kind) -> usize {
    if kind == Kind::Buffer { 2 } else { 1 }
}
