//! Where a generator keeps its registers between calls.
//!
//! This comes after register allocation, so the passes see a yield as a plain jump. Each yield
//! fills the first slots of each type, and clears any others that could keep an object alive.

use ahash::{AHashMap, AHashSet};
use railyard_bytecode::{Function, Op, Reg, Type};

use super::live::Lifetimes;
use super::registers::Registers;
use crate::body::{Block, Body, Exit};
use crate::refusal::{Budget, Refusal};

#[derive(Default)]
pub(super) struct Suspensions {
    /// For each block that yields.
    saved: AHashMap<Block, Vec<Saved>>,
    /// Those of the added slots that may hold a reference.
    reference_slots: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Saved {
    pub register: Reg,
    pub slot: u32,
    /// A capture that never changes is in its slot already.
    pub needs_store: bool,
}

impl Suspensions {
    /// Adds the slots that it needs to `slots`.
    pub fn plan(
        body: &Body,
        lifetimes: &Lifetimes,
        registers: &Registers,
        slots: &mut Vec<Type>,
        budget: &mut Budget,
    ) -> Result<Self, Refusal> {
        let written: AHashSet<_> = (body.insts())
            .filter_map(|inst| if let Op::SetCapture(slot) = inst.op { Some(slot) } else { None })
            .collect();
        let unchanged: AHashMap<_, _> = (body.insts())
            .filter_map(|inst| match inst.op {
                Op::GetCapture(slot) if !written.contains(&slot) => Some((inst.result, slot)),
                _ => None,
            })
            .collect();

        let mut this = Self::default();
        let mut pools: AHashMap<Type, Vec<u32>> = AHashMap::new();
        for block in body.block_ids().filter(|&block| body[block].end.exit == Exit::Yield) {
            let mut taken: AHashMap<Type, usize> = AHashMap::new();
            let mut saved = Vec::new();
            for &value in &lifetimes.across_yields[block.index()] {
                let register = registers.home(value).expect("it is live");
                if let Some(&slot) = unchanged.get(&value) {
                    saved.push(Saved { register, slot, needs_store: false });
                    continue;
                }
                let ty = slot_type(registers.types[register.index()]);
                let (pool, taken) = (pools.entry(ty).or_default(), taken.entry(ty).or_default());
                if *taken == pool.len() {
                    pool.push(slots.len() as u32);
                    this.reference_slots.extend(ty.is_nullable().then_some(slots.len() as u32));
                    slots.push(ty);
                }
                saved.push(Saved { register, slot: pool[*taken], needs_store: true });
                *taken += 1;
            }
            this.saved.insert(block, saved);
        }
        if slots.len() > Function::MAX_OPERANDS {
            let problem =
                format!("it keeps more than {} values at a yield", Function::MAX_OPERANDS);
            return Err(Refusal::TooLarge(None, problem));
        }
        let exits = body.blocks.iter().filter(|b| matches!(b.end.exit, Exit::Yield | Exit::Return));
        budget.spend_entries(4 * exits.count() * this.reference_slots.len())?;
        Ok(this)
    }

    /// Nothing, for a block that returns.
    pub fn saved_by(&self, block: Block) -> &[Saved] {
        self.saved.get(&block).map_or(&[], Vec::as_slice)
    }

    pub fn cleared_by(&self, block: Block) -> impl Iterator<Item = u32> {
        let filled: AHashSet<_> = self.saved_by(block).iter().map(|saved| saved.slot).collect();
        self.reference_slots.iter().copied().filter(move |slot| !filled.contains(slot))
    }
}

/// A slot starts at zero. Text and cells have none, so they wait as `any` and are cast back.
fn slot_type(ty: Type) -> Type {
    if ty.zero().is_some() { ty } else { Type::Any }
}
