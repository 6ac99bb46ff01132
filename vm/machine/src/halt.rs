//! Stopping a busy machine from another thread.

use std::sync::{Arc, OnceLock};

use crate::{Ctx, EventSender, FailureKind, Interrupt};

/// While a machine has a halter, it looks for a halt at least once in so many steps.
pub(crate) const STEPS_BETWEEN_LOOKS: u64 = 1 << 18;

/// Lets any thread end a run with a failure that names the running line.
pub struct Halter {
    reason: Arc<OnceLock<String>>,
    events: EventSender,
}

impl Halter {
    /// No script can catch this, and whatever runs afterwards is soon halted too.
    pub fn halt(&self, reason: &str) {
        self.reason.get_or_init(|| reason.to_owned());
        // The machine may be waiting, and then it takes no steps.
        self.events.send(|ctx| ctx.check_halt());
    }
}

impl Ctx<'_> {
    /// From now on compiled code counts its steps. What has been compiled already cannot be halted.
    pub fn halter(&mut self) -> Halter {
        let reason = self.halt_reason.get_or_insert_default().clone();
        self.set_checkpoint();
        Halter { reason, events: self.event_sender() }
    }

    pub(crate) fn check_halt(&mut self) -> Result<(), Interrupt> {
        let Some(reason) = &self.halt_reason else { return Ok(()) };
        if let Some(reason) = reason.get() {
            return Err(self.halt(FailureKind::Fatal, reason.clone()));
        }
        if self.steps() >= self.compiled_checkpoint {
            self.set_checkpoint();
        }
        Ok(())
    }
}
