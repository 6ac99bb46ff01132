//! Counts what the library keeps outside the heap against the memory limit.

use std::cell::Cell;
use std::rc::Rc;

use railyard_vm::{Ctx, Interrupt};

/// What has been dropped since the machine was last told.
#[derive(Default)]
pub(crate) struct Ledger(Rc<Cell<usize>>);

/// Stands for some bytes until it is dropped.
pub(crate) struct Charge {
    bytes: usize,
    dropped: Rc<Cell<usize>>,
}

impl Ledger {
    pub fn charge(&self, ctx: &mut Ctx, bytes: usize) -> Result<Charge, Interrupt> {
        ctx.release_memory(self.0.take());
        ctx.charge_memory(bytes)?;
        Ok(Charge { bytes, dropped: self.0.clone() })
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.dropped.set(self.dropped.get() + self.bytes);
    }
}
