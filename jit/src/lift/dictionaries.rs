//! Dictionaries. One that is used as a record has its keys in the same order each time, so a
//! constant key is first looked for where the interpreter last found it.

use railyard_bytecode::Type;
use railyard_vm::tier::dictionary::{ENTRIES, USED};
use railyard_vm::tier::{Helper, Kind, ShapeId, WORD};

use super::emit::Mobility;
use super::memory::{Cell, Effects};
use super::virtuals::MOST_SLOTS;
use super::{Lifter, Step};
use crate::graph::{Action, BlockId, CONTENT, Id};

impl Lifter<'_, '_> {
    /// A literal that is made here has no index until it grows.
    pub(super) fn lift_new_dict(&mut self, pairs: &[Id]) -> Step<Id> {
        let keys: Vec<_> = pairs.iter().step_by(2).copied().collect();
        let is_fresh_key = |at: usize| {
            let key = keys[at];
            // Equal constants of one program are one object, but those read from globals need not be.
            let is_literal = matches!(
                self.body().function().code[self.pc()].args[at * 2],
                railyard_bytecode::Operand::Const(_)
            );
            is_literal && self.is_constant_key(key) && !keys[..at].contains(&key)
        };
        if pairs.len() > MOST_SLOTS || self.limits_steps() || !(0..keys.len()).all(is_fresh_key) {
            return self.slow_path_changing(Effects::NONE, pairs);
        }
        let (count, null) = (self.int(keys.len() as i32), self.null());
        let entries = if keys.is_empty() {
            null
        } else {
            self.new_object(Kind::Buffer, ShapeId::OTHER, pairs)
        };
        Ok(self.new_object(Kind::Dict, ShapeId::DICT, &[count, count, entries, null]))
    }

    fn is_constant_key(&self, key: Id) -> bool {
        self.graph.constant(key).is_some_and(|key| self.profile.prepare_key(key))
    }

    /// Reads `dict[key]`, or with a third operand writes it.
    pub(super) fn lift_dict_access(&mut self, args: &[Id], proof: BlockId) -> Step<Id> {
        let (dict, key) = (args[0], args[1]);
        if self.limits_steps() {
            return self.slow_path(args);
        }
        if let Some(entry) =
            self.site().entry.filter(|_| self.is_constant_key(key)).map(usize::from)
        {
            if self.site().distrust == 0 && self.site().is_steady {
                let value = self.predicted_entry(dict, key, entry, proof, |this, holds| {
                    this.guard(holds, Mobility::Pinned)
                })?;
                return self.load_or_store(value, args.get(2));
            }
            let value = self.predicted_entry(dict, key, entry, proof, |this, holds| {
                let fails = this.not(holds);
                this.branch(fails, |this| {
                    let result = this.search(args, proof)?;
                    this.conclude(result)
                })?;
                Ok(this.state.block)
            })?;
            return self.load_or_store(value, args.get(2));
        }
        self.search(args, proof)
    }

    /// The value of entry number `entry`, once `check` has made sure that it is that of `key`.
    fn predicted_entry(
        &mut self,
        dict: Id,
        key: Id,
        entry: usize,
        proof: BlockId,
        mut check: impl FnMut(&mut Self, Id) -> Step<BlockId>,
    ) -> Step<Cell> {
        let (number, used) = (
            self.int(entry as i32),
            self.load(Cell::slot(dict, USED, Type::Int, Effects::DICTS, proof)),
        );
        let is_there = self.below(number, used);
        let exists = check(self, is_there)?;
        let entries = self.load(Cell::slot(dict, ENTRIES, Type::Any, Effects::DICTS, proof));
        let offset = CONTENT + entry * 2 * WORD;
        let stored = self.load(Cell::at(entries, offset, Type::Any, Effects::DICTS, exists));
        let is_key = self.same(stored, key);
        let matches = check(self, is_key)?;
        Ok(Cell::at(entries, offset + WORD, Type::Any, Effects::DICT_VALUES, exists.max(matches)))
    }

    /// A key that has just been read is written without a second search.
    fn search(&mut self, args: &[Id], proof: BlockId) -> Step<Id> {
        let set = |this: &mut Self| {
            let effects = Effects::DICTS.with(Effects::DICT_VALUES);
            this.call_helper(Helper::DictSet, args, &[], effects)
        };
        let place = self.place_of_key(args[0], args[1], proof);
        let is_write = args.len() == 3;
        if is_write && self.recall(&place).is_none() {
            return Ok(set(self));
        }
        let (slot, is_missing) = self.find_entry(place);
        self.branch(is_missing, |this| {
            let result = if is_write { set(this) } else { this.null() };
            this.conclude(result)
        })?;
        let entries = self.load(Cell::slot(place.base, ENTRIES, Type::Any, Effects::DICTS, proof));
        let first = Cell::at(entries, CONTENT, Type::Any, Effects::DICT_VALUES, self.state.block);
        let result = self.load_or_store(Cell { index: Some(slot), ..first }, args.get(2))?;
        Err(self.conclude(result)?)
    }

    pub(super) fn has_key(&mut self, dict: Id, key: Id, proof: BlockId) -> Id {
        let place = self.place_of_key(dict, key, proof);
        let (_, is_missing) = self.find_entry(place);
        self.not(is_missing)
    }

    /// Where a key lies is remembered as if it were memory, in the dictionary's header.
    fn place_of_key(&mut self, dict: Id, key: Id, proof: BlockId) -> Cell {
        let (dict, key) = (self.boxed(dict), self.boxed(key));
        Cell { index: Some(key), ..Cell::at(dict, 0, Type::Int, Effects::DICTS, proof) }
    }

    /// The slot of the entries that holds the value, and whether there is none.
    fn find_entry(&mut self, place: Cell) -> (Id, Id) {
        let (slot, zero) = (self.read_memory(place, Action::Ask(Helper::FindEntry)), self.int(0));
        (slot, self.same(slot, zero))
    }
}
