//! References from outside the heap that do not keep their objects alive.
//!
//! Invariant: each holds null or an object that has not been freed. A young object is promoted for
//! its sake, and an old one is forgotten when marking ends without it, before any sweep.

use std::cell::Cell;
use std::rc::Rc;

use super::Heap;
use crate::{Ctx, Value};

/// Finds a value again, for as long as something else keeps it alive.
pub struct WeakRoot {
    bits: Rc<Cell<u64>>,
    /// Tells its machine from any other.
    deaths: Rc<Cell<u64>>,
}

#[derive(Default)]
pub(super) struct WeakRoots {
    all: Vec<Rc<Cell<u64>>>,
    /// How many of them are known to be old.
    old: usize,
    deaths: Rc<Cell<u64>>,
}

impl WeakRoot {
    /// Null once the collector has found it dead.
    ///
    /// # Panics
    ///
    /// If the root belongs to another machine.
    #[inline]
    pub fn get<'h>(&self, ctx: &Ctx<'h>) -> Value<'h> {
        assert!(Rc::ptr_eq(&self.deaths, &ctx.heap.weak.deaths), "this root is another machine's");
        Value::from_bits(self.bits.get())
    }
}

impl<'h> Ctx<'h> {
    pub fn weak_root(&mut self, value: Value<'h>) -> WeakRoot {
        let (weak, bits) = (&mut self.heap.weak, Rc::new(Cell::new(value.bits())));
        weak.all.push(bits.clone());
        WeakRoot { bits, deaths: weak.deaths.clone() }
    }

    /// How many weak roots have lost their objects. While it stays the same, none is worth a look.
    pub fn weak_deaths(&self) -> u64 {
        self.heap.weak.deaths.get()
    }
}

impl Heap<'_> {
    pub(super) fn promote_for_weak_roots(&mut self) {
        for at in std::mem::replace(&mut self.weak.old, self.weak.all.len())..self.weak.old {
            let slot = Cell::new(Value::from_bits(self.weak.all[at].get()));
            self.visit(&slot);
            self.weak.all[at].set(slot.get().bits());
        }
    }

    pub(super) fn clear_dead_weak_roots(&mut self) {
        let (colour, WeakRoots { all, old, deaths }) = (self.colour, &mut self.weak);
        all.retain(|bits| {
            let object = Value::from_bits(bits.get()).as_object();
            let is_dead = object.is_some_and(|object| object.header().colour != colour);
            if is_dead {
                bits.set(Value::NULL.bits());
                deaths.set(deaths.get() + 1);
            }
            !is_dead && Rc::strong_count(bits) > 1
        });
        *old = all.len();
    }
}
