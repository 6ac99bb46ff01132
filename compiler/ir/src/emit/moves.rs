//! Puts in order the moves of one edge, which must all seem to happen at once.

use ahash::AHashMap;
use railyard_bytecode::{Operand, Reg};

use super::registers::Registers;
use crate::refusal::Refusal;

/// A destination and its source.
pub(super) type Move = (Reg, Operand);

/// No two of `moves` have one destination, and none has its destination as its source.
pub(super) fn sequence(moves: Vec<Move>, registers: &mut Registers) -> Result<Vec<Move>, Refusal> {
    if moves.len() < 2 {
        return Ok(moves);
    }
    let mut readers: AHashMap<Operand, usize> = AHashMap::new();
    moves.iter().for_each(|&(_, source)| *readers.entry(source).or_default() += 1);
    let mut waiting: AHashMap<Reg, Operand> = moves.iter().copied().collect();
    let mut ordered = Vec::with_capacity(moves.len());

    // A register that nothing still reads can be written, which may free its source in turn.
    for &(first, _) in &moves {
        let mut next = Operand::Reg(first);
        while let Operand::Reg(dst) = next
            && readers.get(&next).is_none_or(|&count| count == 0)
            && let Some(source) = waiting.remove(&dst)
        {
            ordered.push((dst, source));
            readers.entry(source).and_modify(|count| *count -= 1);
            next = source;
        }
    }

    // Only cycles are left. Each move goes to a supertype, so a cycle has one type.
    for &(first, _) in &moves {
        if waiting.contains_key(&first) {
            let saved = registers.scratch(registers.types[first.index()])?;
            ordered.push((saved, Operand::Reg(first)));
            let mut dst = first;
            while let Some(Operand::Reg(source)) = waiting.remove(&dst) {
                ordered.push((dst, Operand::Reg(if source == first { saved } else { source })));
                dst = source;
            }
        }
    }
    Ok(ordered)
}
