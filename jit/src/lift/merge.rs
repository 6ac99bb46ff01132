//! Joining the states of several paths into one.

use ahash::AHashMap;
use railyard_vm::tier::Form;

use super::state::State;
use super::{Ended, Lifter, Step};
use crate::graph::{Action, Args, BlockId, End, Id};

/// Somewhere in a state that holds a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    Register(usize),
    Slot(Id, usize),
}

impl State {
    pub fn held(&self, holder: Holder) -> Option<Id> {
        match holder {
            Holder::Register(index) => self.values[index],
            Holder::Slot(object, slot) => Some(self.object(object)?.slots[slot]),
        }
    }

    pub fn hold(&mut self, holder: Holder, value: Id) {
        match holder {
            Holder::Register(index) => self.values[index] = Some(value),
            Holder::Slot(object, slot) => {
                self.object_mut(object).expect("it is virtual").slots[slot] = value
            }
        }
    }

    pub fn holders(&self) -> Vec<Holder> {
        let registers = (0..self.values.len())
            .filter(|&index| self.values[index].is_some())
            .map(Holder::Register);
        let slots = self
            .virtuals
            .iter()
            .flat_map(|(id, it)| (0..it.slots.len()).map(|slot| Holder::Slot(*id, slot)));
        registers.chain(slots).collect()
    }
}

impl Lifter<'_, '_> {
    /// Makes the current state one that covers all of `arrivals`, which are at one instruction.
    pub(super) fn merge(&mut self, mut arrivals: Vec<State>) -> Step {
        if arrivals.len() <= 1 {
            self.state = arrivals.pop().ok_or(Ended)?;
            return Ok(());
        }
        while self.make_what_differs(&mut arrivals) {}

        let dominator =
            arrivals.iter().map(|it| it.block).reduce(|a, b| self.graph.common_dominator(a, b));
        let block = self.graph.add_block(dominator);
        let mut merged = State { block, made: Vec::new(), ..arrivals[0].clone() };
        merged.virtuals = merged.reachable_virtuals(merged.values.iter().flatten().copied());
        merged.checkpoint.take_if(|exit| arrivals.iter().any(|it| it.checkpoint != Some(*exit)));
        merged.facts.retain(|fact| arrivals.iter().all(|it| it.facts.contains(fact)));

        let mut jumps = vec![Vec::new(); arrivals.len()];
        let mut phis: AHashMap<Args, Id> = AHashMap::new();
        for holder in merged.holders() {
            let inputs: Args = arrivals.iter().filter_map(|it| it.held(holder)).collect();
            let origin = self.origin_of(inputs[0]);
            if inputs.iter().all(|&input| input == inputs[0]) {
                continue;
            }
            if inputs.iter().all(|&input| self.origin_of(input) == origin) {
                merged.hold(holder, origin);
            } else {
                let phi = phis
                    .get(&inputs)
                    .copied()
                    .unwrap_or_else(|| self.add_phi(block, &inputs, &mut arrivals, &mut jumps));
                phis.insert(inputs, phi);
                merged.hold(holder, phi);
            }
        }
        arrivals
            .iter()
            .zip(jumps)
            .for_each(|(from, args)| self.graph[from.block].end = End::Jump(block, args));
        self.state = merged;
        Ok(())
    }

    /// An object stays virtual only if every path has it, with one shape, in the same places.
    /// Says whether any had to be made.
    fn make_what_differs(&mut self, arrivals: &mut [State]) -> bool {
        if arrivals.iter().all(|it| it.virtuals.is_empty()) {
            return false;
        }
        let mut pending: Vec<_> = (0..arrivals[0].values.len()).map(Holder::Register).collect();
        let mut agreed = Vec::new();
        while let Some(holder) = pending.pop() {
            let described = |state: &State| {
                state.held(holder).map(|id| (id, state.object(id).map(|it| it.shape)))
            };
            let first = described(&arrivals[0]);
            if arrivals.iter().all(|it| described(it) == first) {
                if let Some((id, Some(_))) = first.filter(|(id, _)| !agreed.contains(id)) {
                    agreed.push(id);
                    pending.extend(
                        (0..arrivals[0].object(id).map_or(0, |it| it.slots.len()))
                            .map(|slot| Holder::Slot(id, slot)),
                    );
                }
            } else if arrivals.iter().any(|it| matches!(described(it), Some((_, Some(_))))) {
                for state in arrivals {
                    self.within(state, |this| this.state.held(holder).map(|id| this.real(id)));
                }
                return true;
            }
        }
        false
    }

    fn add_phi(
        &mut self,
        block: BlockId,
        inputs: &[Id],
        arrivals: &mut [State],
        jumps: &mut [Vec<Id>],
    ) -> Id {
        let first = self.form(inputs[0]);
        let form =
            if inputs.iter().all(|&input| self.form(input) == first) { first } else { Form::Boxed };
        let phi = self.floating(Action::Phi, form, block);
        self.graph[block].params.push(phi);
        let mut shapes = Vec::new();
        for ((&input, state), jump) in inputs.iter().zip(arrivals).zip(&mut *jumps) {
            jump.push(self.within(state, |this| {
                shapes.push(this.known_shape(input).map(|(shape, _)| shape));
                if form == Form::Boxed { this.boxed(input) } else { input }
            }));
        }
        self.graph[phi].is_reference = jumps
            .iter()
            .filter_map(|jump| jump.last())
            .any(|&input| self.graph[input].is_reference);
        if let Some(shape) = shapes[0].filter(|_| shapes.iter().all(|&shape| shape == shapes[0])) {
            self.shapes.entry(phi).or_default().push((block, shape));
        }
        phi
    }

    /// Does `work` at the end of another path.
    fn within<R>(&mut self, state: &mut State, work: impl FnOnce(&mut Self) -> R) -> R {
        std::mem::swap(&mut self.state, state);
        let result = work(self);
        std::mem::swap(&mut self.state, state);
        result
    }
}
