//! Exits: each saves what its snapshot needs in the link, and all share one call of the machine.

use std::cell::Cell;

use cranelift::prelude::*;
use railyard_vm::tier::{Exit, ExitFrame, ExitObject, Helper, Source};

use super::Lowerer;
use super::calls::link_offset;
use crate::graph::{Action, ExitId, Id, Snapshot};

impl<'a> Lowerer<'a, '_> {
    /// Leaves by the exit of node `id` unless `condition` is as `wanted`.
    pub(super) fn leave_unless(&mut self, condition: Value, wanted: bool, id: Id) {
        let block = self.exit_block(self.graph[id].exit.expect("it can leave"), &[]);
        self.stay_if(condition, wanted, block, &[]);
    }

    /// `saved` are in the link already, whichever way the exit is reached.
    pub(super) fn exit_block(&mut self, exit: ExitId, saved: &'a [Id]) -> Block {
        *self.exit_blocks[exit.0 as usize].get_or_insert_with(|| {
            let block = self.b.create_block();
            self.b.set_cold_block(block);
            self.pending_exits.push((exit, saved));
            block
        })
    }

    pub(super) fn lower_exits(&mut self) {
        if self.pending_exits.is_empty() {
            return;
        }
        let (common, which) = self.join_with(types::I64);
        self.b.set_cold_block(common);
        for (id, saved) in std::mem::take(&mut self.pending_exits) {
            self.b.switch_to_block(self.exit_blocks[id.0 as usize].expect("it is pending"));
            let exit = Box::new(self.save(&self.graph[id], saved.to_vec()));
            let address = self.word(std::ptr::from_ref(&*exit) as u64);
            self.b.ins().jump(common, &[address.into()]);
            self.kept.exits.push(exit);
        }
        self.b.switch_to_block(common);
        let link = self.b.ins().stack_addr(types::I64, self.link, 0);
        let result = self.call_helper(Helper::Leave, &[link, which]);
        self.b.ins().return_(&[result]);
    }

    fn save(&mut self, snapshot: &Snapshot, saved: Vec<Id>) -> Exit {
        let mut places: ahash::AHashMap<Id, usize> = saved.into_iter().zip(0..).collect();
        let mut source = |id: Id| match self.graph[id].action {
            Action::Constant(bits) => Source::Constant(bits),
            Action::Virtual => Source::Object(
                snapshot
                    .objects
                    .iter()
                    .position(|(known, _)| *known == id)
                    .expect("it is reachable") as u32,
            ),
            _ => {
                let next = places.len();
                let index = *places.entry(id).or_insert_with(|| {
                    let value = self.value(id);
                    self.widen(self.link, link_offset(next + 1));
                    self.b.ins().stack_store(
                        types::I64,
                        value,
                        self.link,
                        link_offset(next) as i32,
                    );
                    next
                });
                Source::Saved(index as u32, self.graph[id].form)
            }
        };
        let frames = snapshot.frames.iter().map(|frame| ExitFrame {
            function: frame.function,
            pc: frame.pc,
            closure: source(frame.closure),
            registers: frame
                .registers
                .iter()
                .map(|&(register, value)| (register, source(value)))
                .collect(),
        });
        let frames = frames.collect();
        let objects = snapshot.objects.iter().map(|(_, object)| ExitObject {
            kind: object.kind,
            shape: object.shape,
            slots: object.slots.iter().map(|&slot| source(slot)).collect(),
        });
        Exit {
            frames,
            objects: objects.collect(),
            unit: self.target.unit,
            reason: snapshot.reason,
            is_from_loop: self.graph.is_loop,
            guards: snapshot.guards.clone(),
            has_failed: Cell::new(false),
        }
    }
}
