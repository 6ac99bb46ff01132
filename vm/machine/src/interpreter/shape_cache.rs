//! What instructions that meet several shapes have learnt, beyond the one that each holds itself.

use std::cell::Cell;

use super::{Code, Exec};
use crate::shape::ShapeId;

const SETS: usize = 512;

/// The instruction's address with its code in the top byte, and then the shape and its meaning.
/// As plain words, an empty cache is zeroed memory, which costs nothing until it is touched.
type Entry = [u64; 2];

pub(crate) struct ShapeCache {
    /// Two entries each, the newer first.
    sets: Box<[[Entry; 2]; SETS]>,
}

impl Default for ShapeCache {
    fn default() -> Self {
        Self { sets: vec![[[0; 2]; 2]; SETS].try_into().expect("that is its length") }
    }
}

impl ShapeCache {
    #[inline(always)]
    pub(super) fn get(&self, ip: *const Cell<Exec>, code: Code, shape: ShapeId) -> Option<u32> {
        let is_wanted =
            |&&[site, known]: &&Entry| site == site_of(ip, code) && known as u32 == shape.0;
        self.sets[set_of(ip, shape)].iter().find(is_wanted).map(|[_, known]| (known >> 32) as u32)
    }

    pub(super) fn insert(
        &mut self,
        ip: *const Cell<Exec>,
        code: Code,
        shape: ShapeId,
        meaning: u32,
    ) {
        let set = &mut self.sets[set_of(ip, shape)];
        let entry = [site_of(ip, code), u64::from(shape.0) | u64::from(meaning) << 32];
        if set[0] != entry {
            *set = [entry, set[0]];
        }
    }
}

#[inline(always)]
fn site_of(ip: *const Cell<Exec>, code: Code) -> u64 {
    ip.addr() as u64 | (code as u64) << 56
}

#[inline(always)]
fn set_of(ip: *const Cell<Exec>, shape: ShapeId) -> usize {
    ((ip.addr() as u32 ^ shape.0 << 12).wrapping_mul(0x9E37_79B1) >> (32 - SETS.ilog2())) as usize
}
