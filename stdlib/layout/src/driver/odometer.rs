//! Dead reckoning for one train.

use crate::{Direction, Millis, State, TrainId};

/// Whole micrometres keep the arithmetic exact: a millimetre a second is one a millisecond.
pub type Micrometres = u64;

pub fn micrometres(millimetres: u32) -> Micrometres {
    u64::from(millimetres) * 1000
}

/// The head's distance from the start of its block, along `direction`. It never passes `limit`.
#[derive(Clone, Copy, Debug)]
pub struct Odometer {
    pub head: Micrometres,
    pub limit: Micrometres,
    pub direction: Direction,
    /// Micrometres a millisecond.
    pub velocity: u64,
    /// When the head was at `head`.
    pub since: Millis,
}

impl Odometer {
    /// At rest at the far end of the train's block.
    pub fn placed(train: TrainId, state: &State) -> Self {
        let head = block_length(train, state);
        Self { head, limit: head, direction: state.direction(train), velocity: 0, since: state.now }
    }

    pub fn head_at(&self, now: Millis) -> Micrometres {
        let run = self.velocity.saturating_mul(now - self.since);
        self.head.saturating_add(run).min(self.limit)
    }

    pub fn millimetres_at(&self, now: Millis) -> f64 {
        self.head_at(now) as f64 / 1000.0
    }

    /// Brings `head` up to the present, and takes the train's velocity from here on.
    pub fn catch_up(&mut self, train: TrainId, state: &State) {
        self.head = self.head_at(state.now);
        self.since = state.now;
        self.velocity = state.velocity(train);
    }

    /// Swaps head and tail if the train has been turned, and says whether it has.
    pub fn turn(&mut self, train: TrainId, state: &State) -> bool {
        let is_turned = self.direction != state.direction(train);
        if is_turned {
            let tail = self.head.saturating_sub(micrometres(state.layout.trains[train].length));
            self.head = block_length(train, state) - tail;
            self.direction = state.direction(train);
        }
        is_turned
    }

    /// When the head gets to `place`, if it is moving.
    pub fn arrival_at(&self, place: Micrometres) -> Option<Millis> {
        let distance = place.saturating_sub(self.head);
        (self.velocity > 0).then(|| self.since.saturating_add(distance.div_ceil(self.velocity)))
    }
}

pub(super) fn block_length(train: TrainId, state: &State) -> Micrometres {
    state.trains[train].block().map_or(0, |block| micrometres(state.layout.blocks[block].length))
}
