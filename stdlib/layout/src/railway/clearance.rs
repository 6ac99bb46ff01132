//! Whether a train may go on, and if not, why.

use super::State;
use crate::id::*;

/// What keeps a link from being clear for a train.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Occupied(BlockId),
    TooShort(BlockId),
    Locked(AccessoryId, TrainId),
    Reserved(Object, TrainId),
}

impl State {
    pub fn obstacle(&self, train: TrainId, link: LinkId) -> Option<Obstacle> {
        let link = &self.layout.links[link];
        let block = link.beyond(self.direction(train));
        let for_another = |object: Object, holder: Option<TrainId>| {
            holder
                .filter(|&holder| holder != train)
                .map(|holder| Obstacle::Reserved(object, holder))
        };
        if self.blocks[block].is_occupied() {
            return Some(Obstacle::Occupied(block));
        }
        if !self.layout.fits(train, block) {
            return Some(Obstacle::TooShort(block));
        }
        for_another(block.into(), self.blocks[block].reserved_by()).or_else(|| {
            link.accessories().find_map(|id| match self.accessories[id].locked_by {
                Some(holder) => Some(Obstacle::Locked(id, holder)),
                None => for_another(id.into(), self.accessories[id].booked_by),
            })
        })
    }

    /// Whether every accessory lies as the link needs.
    pub fn lies_right(&self, link: LinkId) -> bool {
        let mut set = self.layout.links[link].set.iter();
        set.all(|&(accessory, position)| self.accessories[accessory].position == position)
    }

    /// The link over which the train may leave its block now.
    pub fn way_on(&self, train: TrainId) -> Option<LinkId> {
        let (state, direction) = (&self.trains[train], self.direction(train));
        if state.last_route().is_some() {
            let is_free = |&link: &LinkId| {
                !self.blocks[self.layout.links[link].beyond(direction)].is_occupied()
            };
            return state.claim.filter(is_free);
        }
        let mut exits = self.layout.exits(state.block()?, direction);
        exits.find(|&link| self.lies_right(link) && self.obstacle(train, link).is_none())
    }

    /// The next link of the train's route.
    pub fn next_link(&self, train: TrainId) -> Option<LinkId> {
        let train = &self.trains[train];
        self.layout.routes[train.route?].links.get(train.progress).copied()
    }

    /// What a train that has a route but is not moving waits for, as a sentence.
    pub fn why_waiting(&self, train: TrainId) -> Option<String> {
        let (state, layout) = (&self.trains[train], &self.layout);
        state.last_route().filter(|_| self.velocity(train) == 0)?;
        let block = state.block()?;
        let obstacle = self.next_link(train).and_then(|link| match state.claim {
            None => self.obstacle(train, link),
            Some(_) if self.way_on(train).is_some() => None,
            Some(_) => Some(Obstacle::Occupied(layout.links[link].beyond(self.direction(train)))),
        });
        let station = layout.station_of(train);
        let cause = match obstacle {
            Some(obstacle) if state.is_at_end => self.describe(obstacle),
            _ if state.route.is_none() => "its tail to clear the block behind".to_owned(),
            _ if state.wanted_speed == 0 => "a speed above 0".to_owned(),
            _ if self.locomotive_of(train).step > 0 => {
                format!("power from command station '{}'", layout.name(station))
            }
            _ if self.speed_limit(train) == 0 => "a maximum speed above 0".to_owned(),
            _ => "its turnouts to be thrown".to_owned(),
        };
        Some(format!(
            "train '{}' waits in block '{}' for {cause}",
            layout.name(train),
            layout.name(block)
        ))
    }

    fn describe(&self, obstacle: Obstacle) -> String {
        let by = |train| format!("train '{}'", self.layout.name(train));
        let (object, fact): (Object, _) = match obstacle {
            Obstacle::Occupied(block) => match self.blocks[block].train {
                Some(train) => (block.into(), format!("is occupied by {}", by(train))),
                None => (block.into(), "is occupied by something that is not a train".to_owned()),
            },
            Obstacle::TooShort(block) => (block.into(), "is too short for it".to_owned()),
            Obstacle::Locked(id, train) => (id.into(), format!("is locked for {}", by(train))),
            Obstacle::Reserved(object, train) => (object, format!("is reserved for {}", by(train))),
        };
        format!("{} '{}', which {fact}", object.domain.name(), self.layout.name(object))
    }

    pub(super) fn speed_limit(&self, train: TrainId) -> u8 {
        let of_block = self.trains[train].block().map(|block| self.blocks[block].maximum_speed);
        let of_type = self.layout.trains[train]
            .train_type
            .map(|id| self.layout.train_types[id].maximum_speed);
        of_block.into_iter().chain(of_type).min().unwrap_or(crate::TOP_STEP)
    }

    /// Names the ring of held trains that `first` is part of, each before a block with the next
    /// in it. No script can free such a ring, since a route cannot be taken back.
    pub(super) fn deadlock(&self, first: TrainId) -> Option<String> {
        let blocker = |&train: &TrainId| {
            let link = self.next_link(train).filter(|_| self.trains[train].is_held)?;
            self.blocks[self.layout.links[link].beyond(self.direction(train))].train
        };
        // The chain may run into a ring that `first` is not part of, hence the bound.
        let chain = || std::iter::successors(Some(first), blocker).take(self.trains.len() + 1);
        let others = chain().skip(1).position(|train| train == first)?;
        let waits: Vec<_> =
            chain().take(others + 1).filter_map(|train| self.why_waiting(train)).collect();
        Some(format!("deadlock: {}", waits.join("; ")))
    }
}
