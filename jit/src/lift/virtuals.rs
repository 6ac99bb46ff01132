//! Objects that are not made until something could tell.
//!
//! A new object starts as an entry in the state, whose slots are nodes. Reading and writing it
//! emits nothing, and an exit describes it for the interpreter to make. It is made only when it
//! is stored in a real object, passed to a real call, or differs between two paths.

use railyard_bytecode::Type;
use railyard_vm::tier::{Form, Kind, ShapeId, WORD};

use super::Lifter;
use super::memory::{Cell, Effects, first_slot_word};
use crate::graph::{Action, Args, Id, VirtualObject};

/// A larger object is made by the slow path.
pub const MOST_SLOTS: usize = 32;
/// Each is copied with the state, so the oldest is made once there are this many.
const MOST_VIRTUALS: usize = 32;

impl Lifter<'_, '_> {
    pub(super) fn new_object(&mut self, kind: Kind, shape: ShapeId, slots: &[Id]) -> Id {
        if self.state.virtuals.len() >= MOST_VIRTUALS {
            let roots = self.state.values.iter().flatten().chain(slots).copied();
            self.state.virtuals = self.state.reachable_virtuals(roots);
            if let Some(&(crowded_out, _)) = self.state.virtuals.get(MOST_VIRTUALS / 2) {
                self.real(crowded_out);
            }
        }
        let id = self.floating(Action::Virtual, Form::Boxed, self.state.block);
        let slots = slots.iter().map(|&slot| self.state.resolve(slot)).collect();
        self.state.virtuals.push((id, VirtualObject { kind, shape, slots }));
        self.origins.insert(id, (self.spot(), kind as u8));
        id
    }

    /// `value`, made now if it is virtual. The current instruction must not have had an effect.
    pub(super) fn real(&mut self, value: Id) -> Id {
        let value = self.state.resolve(value);
        if self.state.object(value).is_none() {
            return value;
        }
        let exit = self.checkpoint();
        let mut cycles = Vec::new();
        let made = self.make(value, exit, &mut Vec::new(), &mut cycles);
        // Nothing else can see these objects yet, so this is no effect.
        for (holder, offset, target) in cycles {
            let (holder, target) = (self.state.resolve(holder), self.state.resolve(target));
            let access =
                Cell::at(holder, offset, Type::Any, Effects::NONE, self.state.block).access;
            self.append(
                self.state.block,
                Action::Store(access),
                Form::Bool,
                &[holder, target],
                None,
            );
        }
        made
    }

    /// `cycles` gets each slot that must wait for an object in `unfinished`.
    fn make(
        &mut self,
        id: Id,
        exit: crate::graph::ExitId,
        unfinished: &mut Vec<Id>,
        cycles: &mut Vec<(Id, usize, Id)>,
    ) -> Id {
        let id = self.state.resolve(id);
        let Some(VirtualObject { kind, shape, slots }) = self.state.object(id).cloned() else {
            return self.boxed(id);
        };
        unfinished.push(id);
        let operands: Args = (slots.iter().enumerate())
            .map(|(slot, &value)| {
                if unfinished.contains(&value) {
                    cycles.push((id, (first_slot_word(kind) + slot) * WORD, value));
                    return self.null();
                }
                self.make(value, exit, unfinished, cycles)
            })
            .collect();
        unfinished.pop();

        let block = self.state.block;
        let made =
            self.append(block, Action::Allocate(kind, shape), Form::Boxed, &operands, Some(exit));
        self.state.virtuals.retain(|(known, _)| *known != id);
        self.state.substitute(id, made);
        self.state.made.push((id, made));
        self.learn_shape(made, shape, block);
        made
    }
}
