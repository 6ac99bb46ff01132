//! Loads, stores with their barrier, and inline allocation.

use cranelift::prelude::*;
use railyard_vm::tier::sequence::STORAGE;
use railyard_vm::tier::{Header, Helper, Kind, ShapeId, WORD, YOUNG};

use super::{Lowerer, TRUSTED, type_of};
use crate::graph::{Access, Action, Id, Node, Width};

impl Lowerer<'_, '_> {
    /// The address, but for the offset, from a base and perhaps an index that is in bounds.
    fn address(&mut self, place: &[Id], access: Access) -> Value {
        let base = self.value(place[0]);
        let Some(&index) = place.get(1) else { return base };
        let index = self.value(index);
        let index = self.b.ins().uextend(types::I64, index);
        let bytes = if access.width == Width::Byte {
            index
        } else {
            self.b.ins().ishl_imm_u(index, WORD.ilog2() as i64)
        };
        self.b.ins().iadd(base, bytes)
    }

    pub(super) fn load(&mut self, node: &Node, access: Access) -> Value {
        let address = self.address(&node.args, access);
        match access.width {
            Width::Byte => self.b.ins().uload8(types::I32, TRUSTED, address, access.offset),
            Width::Word | Width::Half => {
                self.b.ins().load(type_of(node.form), TRUSTED, address, access.offset)
            }
        }
    }

    pub(super) fn store(&mut self, node: &Node, access: Access) {
        let (&stored, place) = node.args.split_last().expect("a store has a value");
        // No slot of an object is at offset zero, so that is a global, which is a root.
        if self.graph[stored].is_reference && access.offset != 0 {
            self.barrier(place, access, stored);
        }
        let (address, value) = (self.address(place, access), self.value(stored));
        match access.width {
            Width::Byte => self.b.ins().istore8(TRUSTED, value, address, access.offset),
            Width::Word | Width::Half => self.b.ins().store(TRUSTED, value, address, access.offset),
        };
    }

    fn barrier(&mut self, place: &[Id], access: Access, stored: Id) {
        let (done, value) = (self.b.create_block(), self.value(stored));
        if !matches!(self.graph[stored].action, Action::Allocate(..)) {
            let is_object = self.is_object(value);
            self.stay_if(is_object, true, done, &[]);
            let colour = self.b.ins().load(types::I8, TRUSTED, value, Header::COLOUR_OFFSET as i32);
            let current = self.load_from(types::I8, self.target.addresses.colour);
            let is_settled = self.b.ins().icmp(IntCC::Equal, colour, current);
            self.stay_if(is_settled, false, done, &[]);
        }
        let holder = self.value(place[0]);
        let colour = self.b.ins().load(types::I8, TRUSTED, holder, Header::COLOUR_OFFSET as i32);
        let is_young = self.b.ins().icmp_imm_u(IntCC::Equal, colour, i64::from(YOUNG));
        self.stay_if(is_young, false, done, &[]);
        self.mark_cold();
        let address = self.address(place, access);
        let slot = self.b.ins().iadd_imm_s(address, i64::from(access.offset));
        self.call_wrapped(Helper::Barrier, [slot, value]);
        self.rejoin(done, &[]);
    }

    pub(super) fn allocate(&mut self, id: Id, kind: Kind, shape: ShapeId) -> Value {
        let slots = &self.graph[id].args;
        let (header, first) = match kind {
            Kind::Buffer | Kind::Raw => (Header::new(kind, 0, shape), 2),
            _ => (Header::new(kind, slots.len() as u16, shape), 1),
        };
        let (words, addresses) = (first + slots.len(), self.target.addresses);
        let (ready, object) = self.join_with(types::I64);
        let top = self.word(addresses.nursery_top as u64);
        let start = self.b.ins().load(types::I64, TRUSTED, top, 0);
        let limit = self.b.ins().load(
            types::I64,
            TRUSTED,
            top,
            addresses.nursery_limit.wrapping_sub(addresses.nursery_top) as i32,
        );
        let end = self.b.ins().iadd_imm_s(start, (words * WORD) as i64);
        // The helper takes this back if there was no room.
        self.b.ins().store(TRUSTED, end, top, 0);
        let fits = self.b.ins().icmp(IntCC::UnsignedLessThanOrEqual, end, limit);
        self.stay_if(fits, false, ready, &[start.into()]);
        let words = self.word(words as u64);
        let room = self.collect_in_passing(id, Helper::Allocate, words);
        self.rejoin(ready, &[room.into()]);

        let capacity = slots.len() * if kind == Kind::Raw { WORD } else { 1 };
        let preamble = [header.bits(), capacity as u64];
        let mut values: Vec<_> = preamble[..first].iter().map(|&word| self.word(word)).collect();
        values.extend(slots.iter().map(|&slot| self.value(slot)));
        for (word, value) in values.into_iter().enumerate() {
            self.b.ins().store(TRUSTED, value, object, (word * WORD) as i32);
        }
        object
    }

    pub(super) fn reserve(&mut self, id: Id) {
        let args = &self.graph[id].args;
        let (sequence, length) = (self.value(args[0]), self.value(args[1]));
        let (full, ready) = (self.b.create_block(), self.b.create_block());
        let buffer =
            self.b.ins().load(types::I64, TRUSTED, sequence, ((1 + STORAGE) * WORD) as i32);
        self.stay_if(buffer, true, full, &[]);
        let capacity = self.b.ins().load(types::I32, TRUSTED, buffer, WORD as i32);
        let has_room = self.b.ins().icmp(IntCC::UnsignedLessThan, length, capacity);
        self.b.ins().brif(has_room, ready, &[], full, &[]);
        self.b.seal_block(full);
        self.b.switch_to_block(full);
        self.collect_in_passing(id, Helper::Reserve, sequence);
        self.rejoin(ready, &[]);
    }
}
