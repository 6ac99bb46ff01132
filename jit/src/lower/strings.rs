//! Text and byte strings. Both have their length in the low half of word 1.

use cranelift::prelude::*;
use railyard_vm::tier::sequence::STORAGE;
use railyard_vm::tier::{Header, Helper, Kind, WORD};

use super::{Lowerer, TRUSTED};
use crate::graph::CONTENT;

impl Lowerer<'_, '_> {
    pub(super) fn text_holder(&mut self, text: Value) -> Value {
        self.for_long_text(text, text, types::I64, 3)
    }

    pub(super) fn text_chars(&mut self, text: Value) -> Value {
        let short = self.b.ins().uload16(types::I32, TRUSTED, text, Header::COUNT_OFFSET as i32);
        self.for_long_text(text, short, types::I32, 2)
    }

    /// `short` for short text, and otherwise what long text has in `word`.
    fn for_long_text(&mut self, text: Value, short: Value, ty: Type, word: usize) -> Value {
        let (join, result) = self.join_with(ty);
        let kind = self.b.ins().load(types::I8, TRUSTED, text, Header::KIND_OFFSET as i32);
        let is_long = self.b.ins().icmp_imm_u(IntCC::Equal, kind, Kind::LongText as i64);
        self.stay_if(is_long, true, join, &[short.into()]);
        let long = self.b.ins().load(ty, TRUSTED, text, (word * WORD) as i32);
        self.rejoin(join, &[long.into()]);
        result
    }

    /// Most pairs are one object, or differ in length or in their last word, or have no other.
    pub(super) fn same_bytes(&mut self, strings: [Value; 2], are_texts: [bool; 2]) -> Value {
        let (join, result) = self.join_with(types::I8);
        let decide_if = |this: &mut Self, condition, answer: bool| {
            let answer = this.b.ins().iconst(types::I8, i64::from(answer));
            this.stay_if(condition, false, join, &[answer.into()]);
        };
        if are_texts == [true; 2] {
            let are_one = self.b.ins().icmp(IntCC::Equal, strings[0], strings[1]);
            decide_if(self, are_one, true);
        }
        let [length, other] = strings.map(|it| self.b.ins().uload32(TRUSTED, it, WORD as i32));
        let differ = self.b.ins().icmp(IntCC::NotEqual, length, other);
        decide_if(self, differ, false);
        let last = self.b.ins().iadd_imm_s(length, -1);
        let are_empty = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, last, 0);
        decide_if(self, are_empty, true);

        let holders = [0, 1].map(|at| match are_texts[at] {
            true => self.text_holder(strings[at]),
            false => {
                self.b.ins().load(types::I64, TRUSTED, strings[at], ((1 + STORAGE) * WORD) as i32)
            }
        });
        let before = self.b.ins().band_imm_s(last, -(WORD as i64));
        let [a, b] = holders.map(|holder| {
            let address = self.b.ins().iadd(holder, before);
            self.b.ins().load(types::I64, TRUSTED, address, CONTENT as i32)
        });
        // The shift, which is taken modulo 64, drops the bytes past the end.
        let (difference, past) = (self.b.ins().bxor(a, b), self.b.ins().imul_imm_s(length, -8));
        let difference = self.b.ins().ishl(difference, past);
        decide_if(self, difference, false);
        let are_short = self.b.ins().icmp_imm_s(IntCC::Equal, before, 0);
        decide_if(self, are_short, true);

        let [a, b] = holders.map(|holder| self.b.ins().iadd_imm_s(holder, CONTENT as i64));
        let answer = self.call_helper(Helper::SameBytes, &[a, b, before]);
        let answer = self.b.ins().ireduce(types::I8, answer);
        self.rejoin(join, &[answer.into()]);
        result
    }
}
