//! Snapshots: what the interpreter needs in order to take over.
//!
//! A guard does not leave at its own instruction, but at the last point before it from which
//! nothing has had an effect. The interpreter then repeats a little work, and many guards share
//! one exit, which is most of what keeps the code small.

use std::rc::Rc;

use railyard_bytecode::Reg;
use railyard_vm::tier::Form;

use super::state::State;
use super::{Ended, Lifter};
use crate::graph::{Action, End, ExitId, FrameSnapshot, Reason, Snapshot};

impl Lifter<'_, '_> {
    /// The exit for a guard here. The current instruction must not have had an effect yet.
    pub(super) fn checkpoint(&mut self) -> ExitId {
        let exit = self.state.checkpoint.unwrap_or_else(|| self.snapshot(Reason::Guess));
        self.state.checkpoint = Some(exit);
        exit
    }

    /// Ends this path with an exit, because what was to come has never been seen, or cannot be.
    pub(super) fn leave(&mut self) -> Ended {
        let exit = self.checkpoint();
        self.blame(exit);
        self.end_block(End::Exit(exit))
    }

    /// Ends this path by handing the current instruction to the interpreter, as a matter of course.
    pub(super) fn hand_over(&mut self) -> Ended {
        let exit = self.snapshot(Reason::Routine);
        self.end_block(End::Exit(exit))
    }

    /// Notes that the current instruction's guess leads to `exit`.
    pub(super) fn blame(&mut self, exit: ExitId) {
        let site = (self.frame().function, self.frame().pc);
        if !self.graph[exit].guards.contains(&site) {
            self.graph[exit].guards.push(site);
        }
    }

    /// If so, an operation that may pay steps for long text can be neither dropped nor repeated.
    pub(super) fn limits_steps(&self) -> bool {
        self.profile.limits_steps()
    }

    /// Counts a step, if steps are counted. The current instruction is blamed for passing a limit.
    pub(super) fn count_step(&mut self, reason: Reason) {
        if self.profile.counts_steps() {
            let exit = self.snapshot(reason);
            self.append(self.state.block, Action::Step, Form::Bool, &[], Some(exit));
            self.state.checkpoint = None;
        }
    }

    pub(super) fn snapshot(&mut self, reason: Reason) -> ExitId {
        let state = std::mem::replace(&mut self.state, State::new(crate::graph::Graph::ENTRY));
        let exit = self.snapshot_of(&state, reason);
        self.state = state;
        exit
    }

    pub(super) fn snapshot_of(&mut self, state: &State, reason: Reason) -> ExitId {
        let null = self.null();
        let frames: Vec<_> = (state.frames.iter().enumerate())
            .map(|(depth, frame)| {
                let is_under_way = reason == Reason::Interrupted || depth + 1 < state.frames.len();
                let live = self.live_registers(depth, frame.pc, is_under_way);
                let value = |index: usize| state.values[index].unwrap_or(null);
                FrameSnapshot {
                    function: frame.function,
                    pc: frame.pc,
                    closure: value(frame.base),
                    registers: live
                        .iter()
                        .map(|&register| (register, value(frame.index_of(register))))
                        .collect(),
                }
            })
            .collect();
        let mut snapshot = Snapshot { frames, objects: Vec::new(), reason, guards: Vec::new() };
        snapshot.objects = state.reachable_virtuals(snapshot.values());
        self.saved_values += snapshot.values().count();
        self.graph.exits.push(snapshot);
        ExitId(self.graph.exits.len() as u32 - 1)
    }

    /// Those of the frame at `depth`, before instruction `pc` or while it is under way.
    pub(super) fn live_registers(
        &mut self,
        depth: usize,
        pc: u32,
        is_under_way: bool,
    ) -> Rc<[Reg]> {
        let activation = &self.activations[depth];
        let (function, liveness) = (activation.body.function(), activation.body.liveness());
        let known = self.lessons.live_registers.entry((activation.function, pc, is_under_way));
        let find = || match is_under_way {
            true => liveness.during(function, pc as usize).iter().collect(),
            false => liveness.before(function, pc as usize).iter().collect(),
        };
        known.or_insert_with(find).clone()
    }

    /// Forgets the innermost frame's dead registers, and the virtual objects that only they held.
    pub(super) fn prune(&mut self) {
        self.forget_dead_registers(false);
        self.state.virtuals =
            self.state.reachable_virtuals(self.state.values.iter().flatten().copied());
        self.state.made.clear();
    }

    pub(super) fn forget_dead_registers(&mut self, is_under_way: bool) {
        let frame = *self.frame();
        let live = self.live_registers(self.state.frames.len() - 1, frame.pc, is_under_way);
        let mut live = live.iter().map(|&register| frame.index_of(register)).peekable();
        for index in frame.base + 1..self.state.values.len() {
            if live.next_if_eq(&index).is_none() {
                self.state.values[index] = None;
            }
        }
    }
}
