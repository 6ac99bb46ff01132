//! Dictionaries. One that is used as a record has its keys in the same order each time, so a
//! constant key is first looked for where the interpreter last found it.

use railyard_bytecode::Type;
use railyard_vm::tier::dictionary::{ENTRIES, MOST_WITHOUT_INDEX, USED};
use railyard_vm::tier::{Form, Helper, Kind, ShapeId, WORD};

use super::collections::CONTENT;
use super::emit::Mobility;
use super::memory::{Cell, Effects};
use super::{Lifter, Step};
use crate::graph::{Action, BlockId, Id};

impl Lifter<'_, '_> {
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
        if keys.len() > MOST_WITHOUT_INDEX
            || self.limits_steps()
            || !(0..keys.len()).all(is_fresh_key)
        {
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
                    let result = this.search(args);
                    this.conclude(result)
                })?;
                Ok(this.state.block)
            })?;
            return self.load_or_store(value, args.get(2));
        }
        Ok(self.search(args))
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

    fn search(&mut self, args: &[Id]) -> Id {
        if args.len() == 3 {
            return self.call_helper(
                Helper::DictSet,
                args,
                &[],
                Effects::DICTS.with(Effects::DICT_VALUES),
            );
        }
        let (found, null) = (self.look_up(args[0], args[1]), self.null());
        let is_missing = self.is_absent(found);
        self.pure(Action::Select, Form::Boxed, &[is_missing, null, found])
    }

    /// The value of a key, or the absent value.
    pub(super) fn look_up(&mut self, dict: Id, key: Id) -> Id {
        let operands = [self.boxed(dict), self.boxed(key)];
        self.append(self.state.block, Action::Ask(Helper::DictGet), Form::Boxed, &operands, None)
    }
}
