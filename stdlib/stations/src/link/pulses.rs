//! A station's accessory queue: activate, wait, deactivate, rest, next.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use railyard_layout::AccessoryId;

use crate::wire::{Order, Pulse};

const REST: Duration = Duration::from_millis(50);

/// Some twenty minutes of pulses. A script that is further ahead than this will never catch up.
pub(super) const LONGEST_QUEUE: usize = 8192;

#[derive(Default)]
pub(super) struct Pulses {
    pub queue: VecDeque<Entry>,
    active: Option<Pulse>,
    /// How long the present phase lasts, once the station has its order.
    wait: Option<Duration>,
    until: Option<Instant>,
}

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Pulse(Pulse),
    /// Follows the last pulse of an accessory's command.
    Thrown(AccessoryId),
}

pub(super) enum Step {
    Send(Order),
    Thrown(AccessoryId),
    Wait(Option<Instant>),
}

impl Pulses {
    /// Call it only while the client holds no output, so that a pulse is timed from the wire.
    pub fn step(&mut self, now: Instant) -> Step {
        self.until =
            self.wait.take().map(|wait| now + wait).or(self.until).filter(|&until| now < until);
        if self.until.is_some() {
            return Step::Wait(self.until);
        }
        if let Some(deactivate) = self.cut_short() {
            return Step::Send(deactivate);
        }
        match self.queue.pop_front() {
            Some(Entry::Pulse(pulse)) => {
                (self.active, self.wait) = (Some(pulse), Some(Duration::from_millis(pulse.millis)));
                Step::Send(Order::Output { pulse, activate: true })
            }
            Some(Entry::Thrown(accessory)) => Step::Thrown(accessory),
            None => Step::Wait(None),
        }
    }

    /// The order that ends the active pulse now.
    pub fn cut_short(&mut self) -> Option<Order> {
        let pulse = self.active.take()?;
        self.wait = Some(REST);
        Some(Order::Output { pulse, activate: false })
    }

    pub fn is_idle(&self) -> bool {
        self.queue.is_empty() && self.active.is_none()
    }
}
