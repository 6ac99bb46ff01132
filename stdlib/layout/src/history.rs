//! Which train held which block, and when.

use crate::{BlockId, Change, Millis, Property, State, TrainId};

#[derive(Clone, Debug, Default)]
pub struct History {
    holdings: Vec<Holding>,
    /// Each block's holding that has not ended.
    open: ahash::AHashMap<BlockId, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Holding {
    pub block: BlockId,
    pub train: TrainId,
    /// The train was in the block. Otherwise it had only claimed or booked it.
    pub is_inside: bool,
    pub from: Millis,
    /// Absent while it lasts.
    pub until: Option<Millis>,
}

impl History {
    pub fn starting_from(state: &State) -> Self {
        let mut history = Self::default();
        state.blocks.ids().for_each(|block| history.look_at(block, state));
        history
    }

    pub fn record(&mut self, change: &Change, state: &State) {
        for &(object, property) in &change.properties {
            if matches!(property, Property::BlockTrain | Property::BlockReservedBy) {
                self.look_at(BlockId(object.index), state);
            }
        }
    }

    /// In the order in which they began.
    pub fn holdings(&self) -> &[Holding] {
        &self.holdings
    }

    fn look_at(&mut self, block: BlockId, state: &State) {
        let (train, is_inside) =
            (state.blocks[block].reserved_by(), state.blocks[block].train.is_some());
        if let Some(&place) = self.open.get(&block) {
            let open = &mut self.holdings[place];
            if (Some(open.train), open.is_inside) == (train, is_inside) {
                return;
            }
            open.until = Some(state.now);
            self.open.remove(&block);
        }
        if let Some(train) = train {
            self.open.insert(block, self.holdings.len());
            self.holdings.push(Holding { block, train, is_inside, from: state.now, until: None });
        }
    }
}
