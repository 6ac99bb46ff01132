//! Arrays, lists, byte strings, dictionaries and text.

use railyard_bytecode::{Arith, BlobId, Element, FuncId, Numeric, Op, Operand, Type};

use railyard_vm::tier::sequence::{LENGTH, STORAGE};
use railyard_vm::tier::{Form, Kind, Profile, ShapeId, WORD};

use super::dispatch::{Arm, Plan};
use super::emit::Mobility;
use super::memory::{Cell, Effects};
use super::{Lifter, Step};
use crate::graph::{Action, Args, BlockId, CONTENT, Id};

#[derive(Clone, Copy, PartialEq)]
enum Indexed {
    Array,
    Dict,
    Text,
    Overloaded(FuncId),
}

impl Lifter<'_, '_> {
    pub(super) fn length(&mut self, sequence: Id, proof: BlockId) -> Id {
        self.load(Cell::slot(sequence, LENGTH, Type::Int, Effects::LENGTHS, proof))
    }

    pub(super) fn below(&mut self, index: Id, length: Id) -> Id {
        match self.graph.int_constant(index).zip(self.graph.int_constant(length)) {
            Some((index, length)) => self.bool((index as u32) < length as u32),
            None => self.pure(Action::Below, Form::Bool, &[index, length]),
        }
    }

    fn is_in_bounds(&mut self, sequence: Id, index: Id, proof: BlockId) -> Id {
        let length = self.length(sequence, proof);
        self.below(index, length)
    }

    /// The element at `index`, which from `in_bounds` on is known to be there.
    pub(super) fn element(
        &mut self,
        sequence: Id,
        index: Id,
        ty: Type,
        proof: BlockId,
        in_bounds: BlockId,
    ) -> Cell {
        let buffer = self.load(Cell::slot(sequence, STORAGE, Type::Any, Effects::STORAGE, proof));
        Cell { index: Some(index), ..Cell::at(buffer, CONTENT, ty, Effects::ELEMENTS, in_bounds) }
    }

    fn checked_element(&mut self, sequence: Id, index: Id, ty: Type, proof: BlockId) -> Step<Cell> {
        let is_there = self.is_in_bounds(sequence, index, proof);
        let in_bounds = self.guard(is_there, Mobility::Pinned)?;
        Ok(self.element(sequence, index, ty, proof, in_bounds))
    }

    /// Reads an element of a list, or with a third operand writes it.
    pub(super) fn lift_list_access(&mut self, ty: Type, args: &[Id]) -> Step<Id> {
        let (proof, index) = (self.require_non_null(args[0])?, self.unboxed(args[1], Form::Int)?);
        if let Some(&value) = args.get(2).filter(|_| self.site().reached) {
            let length = self.length(args[0], proof);
            let appends = self.same(index, length);
            self.branch(appends, |this| {
                let done = this.push(args[0], value, proof)?;
                this.conclude(done)
            })?;
        }
        let cell = self.checked_element(args[0], index, ty, proof)?;
        self.load_or_store(cell, args.get(2))
    }

    /// As `lift_list_access`.
    pub(super) fn lift_bytes_access(&mut self, args: &[Id]) -> Step<Id> {
        let (proof, index) = (self.require_non_null(args[0])?, self.unboxed(args[1], Form::Int)?);
        if args.len() == 3 && self.site().reached {
            let is_there = self.is_in_bounds(args[0], index, proof);
            let is_past = self.not(is_there);
            self.branch(is_past, |this| {
                let effects = Effects::LENGTHS.with(Effects::STORAGE).with(Effects::BYTES);
                let done = this.slow_path_changing(effects, args)?;
                this.conclude(done)
            })?;
        }
        let cell = Cell {
            kind: Effects::BYTES,
            ..self.checked_element(args[0], index, Type::Any, proof)?.byte()
        };
        self.load_or_store(cell, args.get(2))
    }

    pub(super) fn push(&mut self, sequence: Id, value: Id, proof: BlockId) -> Step<Id> {
        let (sequence, _) = (self.boxed(sequence), self.real(value));
        let (length, exit) = (self.length(sequence, proof), self.checkpoint());
        let here = self.state.block;
        self.append(here, Action::Reserve, Form::Bool, &[sequence, length], Some(exit));
        self.forget(Effects::STORAGE);
        // The whole word is written, because a slot past the length has no tag.
        let cell = self.element(sequence, length, Type::Any, here, here);
        self.store(cell, value)?;
        let one = self.int(1);
        let longer = self.typed(Op::Arith(Numeric::Int, Arith::Add), Form::Int, &[length, one]);
        self.store(Cell::slot(sequence, LENGTH, Type::Int, Effects::LENGTHS, here), longer)?;
        Ok(self.null())
    }

    pub(super) fn lift_new_array(&mut self, elements: &[Id]) -> Step<Id> {
        if elements.len() >= Profile::FREE_ELEMENTS {
            return self.slow_path_changing(Effects::NONE, elements);
        }
        Ok(self.new_sequence(Kind::Array, ShapeId::ARRAY, elements))
    }

    pub(super) fn lift_new_list(&mut self, element: Element, length: Id) -> Step<Id> {
        let count = self.graph.int_constant(length).and_then(|count| usize::try_from(count).ok());
        let Some((count, zero)) =
            count.filter(|&count| count < Profile::FREE_ELEMENTS).zip(Type::from(element).zero())
        else {
            return self.slow_path_changing(Effects::NONE, &[length]);
        };
        let (shape, zero) = (self.profile.list_shape(element), self.operand(Operand::Const(zero))?);
        Ok(self.new_sequence(Kind::List, shape, &vec![zero; count]))
    }

    pub(super) fn lift_new_bytes(&mut self, blob: BlobId) -> Step<Id> {
        let content = self.profile.blob(blob);
        if content.len() >= Profile::FREE_BYTES {
            return self.slow_path_changing(Effects::NONE, &[]);
        }
        let word_of =
            |bytes: &[u8]| bytes.iter().rfold(0, |word, &byte| word << 8 | usize::from(byte));
        let (length, words): (_, Vec<_>) =
            (content.len(), content.chunks(WORD).map(word_of).collect());
        let words: Args = words.into_iter().map(|word| self.word(word)).collect();
        let (allocate, exit) = (Action::Allocate(Kind::Raw, ShapeId::OTHER), self.checkpoint());
        let storage = self.append(self.state.block, allocate, Form::Boxed, &words, Some(exit));
        let length = self.int(length as i32);
        Ok(self.new_object(Kind::Bytes, ShapeId::BYTES, &[length, storage]))
    }

    fn new_sequence(&mut self, kind: Kind, shape: ShapeId, elements: &[Id]) -> Id {
        let buffer = match elements {
            [] => self.null(),
            _ => self.new_object(Kind::Buffer, ShapeId::OTHER, elements),
        };
        let length = self.int(elements.len() as i32);
        self.new_object(kind, shape, &[length, buffer])
    }

    /// Reads `collection[key]`, or with a third operand writes it.
    pub(super) fn lift_index(&mut self, args: &[Id]) -> Step<Id> {
        let (collection, key, is_read) = (args[0], args[1], args.len() == 2);
        let plan = |this: &mut Self, shape| {
            Some(Plan::own(match shape {
                ShapeId::ARRAY => Indexed::Array,
                ShapeId::DICT => Indexed::Dict,
                ShapeId::TEXT if is_read && this.site().distrust == 0 => Indexed::Text,
                _ => Indexed::Overloaded(this.overload(
                    shape,
                    if is_read { "[]" } else { "[]=" },
                    args.len(),
                )?),
            }))
        };
        let arm = |this: &mut Self, arm: Arm<Indexed>| match arm.plan {
            Indexed::Array => {
                let index = this.require_form(key, Form::Int)?;
                let cell = this.checked_element(collection, index, Type::Any, arm.proof)?;
                this.load_or_store(cell, args.get(2))
            }
            Indexed::Dict => this.lift_dict_access(args, arm.proof),
            Indexed::Text => this.ascii_at(collection, key, arm.proof),
            Indexed::Overloaded(body) => this.call_method(body, args),
        };
        self.dispatch(collection, plan, arm, |this| this.slow_path(args))
    }

    pub(super) fn text_chars(&mut self, text: Id, proof: BlockId) -> Id {
        self.pure_after(proof, Action::TextChars, Form::Int, &[text])
    }

    /// Gives the count of its characters.
    pub(super) fn require_ascii(&mut self, text: Id, proof: BlockId) -> Step<Id> {
        let chars = self.text_chars(text, proof);
        let bytes = self.load(Cell::at(text, WORD, Type::Int, Effects::NONE, proof));
        let is_ascii = self.same(chars, bytes);
        self.guard(is_ascii, Mobility::Free).and(Ok(chars))
    }

    /// Guesses that the text is ASCII, whose characters are made already.
    pub(super) fn ascii_at(&mut self, text: Id, index: Id, proof: BlockId) -> Step<Id> {
        let Some(table) = self.profile.ascii_table() else { return Err(self.hand_over()) };
        let (index, chars) =
            (self.require_form(index, Form::Int)?, self.require_ascii(text, proof)?);
        let is_there = self.below(index, chars);
        self.guard(is_there, Mobility::Pinned)?;
        let (holder, here) =
            (self.pure_after(proof, Action::TextHolder, Form::Boxed, &[text]), self.state.block);
        let code = self.load(Cell {
            index: Some(index),
            ..Cell::at(holder, CONTENT, Type::Any, Effects::NONE, here).byte()
        });
        let table = self.word(table);
        let character = self
            .load(Cell { index: Some(code), ..Cell::at(table, 0, Type::Any, Effects::NONE, here) });
        self.graph[character].is_reference = false;
        self.learn_shape(character, ShapeId::TEXT, here);
        self.ascii_codes.insert(character, code);
        Ok(character)
    }

    /// The code of text that is known to be one ASCII character.
    pub(super) fn ascii_code(&mut self, text: Id) -> Option<Id> {
        let constant = self.graph.constant(text).and_then(|text| self.profile.ascii_code(text));
        constant.map(|code| self.int(code.into())).or_else(|| self.ascii_codes.get(&text).copied())
    }
}
