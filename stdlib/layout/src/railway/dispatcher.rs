//! Starts routes, claims track and sets speeds.
//!
//! It must act as if it went once through all placed trains, in file order, after every change.
//! Invariant: a visit to a train that is not on the worklist would do nothing. So a visit ends
//! by watching the track that its outcome hung on, and editing that track lists the train again.

use super::{EventKind, Railway};
use crate::id::*;
use crate::{Command, Direction, Position};

/// Trains to visit, in file order.
#[derive(Default)]
pub(super) struct Worklist(Vec<TrainId>);

impl Worklist {
    pub fn add(&mut self, train: TrainId) {
        if let Err(place) = self.0.binary_search(&train) {
            self.0.insert(place, train);
        }
    }

    /// Trains that the pass has gone by wait for the next change, as they would in a full pass.
    fn take_after(&mut self, last: Option<TrainId>) -> Option<TrainId> {
        let place = self.0.partition_point(|&train| Some(train) <= last);
        (place < self.0.len()).then(|| self.0.remove(place))
    }
}

impl Railway {
    pub(super) fn dispatch(&mut self) {
        let mut last = None;
        while let Some(train) = self.worklist.take_after(last) {
            self.start_next_route(train);
            self.claim_next_block(train);
            let step = self.allowed_step(train);
            self.send_speed(self.layout.trains[train].locomotive, step, self.direction(train));
            self.follow(train);
            self.watch_the_way(train);
            self.look_for_deadlock(train);
            last = Some(train);
        }
    }

    fn start_next_route(&mut self, train: TrainId) {
        let state = &self.trains[train];
        let Some(&route) = state.queue.front().filter(|_| state.route.is_none()) else { return };
        if self.layout.routes[route].direction != self.direction(train) {
            // A real train can arrive before the block behind it has reported free.
            if state.trail.len() > 1 {
                return;
            }
            self.turn(train);
        }
        let state = self.edit_train(train);
        state.route = state.queue.pop_front();
        state.progress = 0;
        state.wanted_speed = state.cruise_speed;
        self.change.fire(train, EventKind::TrainDeparted, Some(train));
    }

    fn claim_next_block(&mut self, train: TrainId) {
        let Some(link) = self.next_link(train) else { return };
        if self.trains[train].claim.is_some() || self.obstacle(train, link).is_some() {
            return;
        }
        self.state.trains[train].claim = Some(link);
        self.edit_block(self.layout.links[link].beyond(self.direction(train))).claimed_by =
            Some(train);
        self.lock(link, Some(train));
        for place in 0..self.layout.links[link].set.len() {
            let (accessory, position) = self.layout.links[link].set[place];
            self.throw_if_wrong(accessory, position);
        }
        self.show(link, self.direction(train), Position::Green);
    }

    fn allowed_step(&mut self, train: TrainId) -> u8 {
        let state = &self.trains[train];
        let way_on = if state.is_at_end { self.way_on(train) } else { state.claim };
        if state.is_at_end && way_on.is_none() {
            if state.route.is_none() {
                self.state.trains[train].wanted_speed = 0;
            }
            return 0;
        }
        let must_wait = state.is_at_end || self.locomotive_of(train).step == 0;
        if must_wait && way_on.is_some_and(|link| self.is_being_thrown(link)) {
            return 0;
        }
        state.wanted_speed.min(self.speed_limit(train))
    }

    fn is_being_thrown(&self, link: LinkId) -> bool {
        let link = &self.layout.links[link];
        let mut accessories = link.accessories().chain(link.signal).chain(link.back_signal);
        accessories.any(|accessory| self.accessories[accessory].throws > 0)
    }

    fn watch_the_way(&mut self, train: TrainId) {
        let state = &self.trains[train];
        let Some(block) = state.block() else { return };
        if let Some(link) = self.next_link(train) {
            if state.claim.is_none() || state.is_at_end || self.locomotive_of(train).step == 0 {
                self.watch(link, train);
            }
        } else if state.is_at_end && state.wanted_speed > 0 {
            let direction = self.direction(train);
            for place in 0..self.layout.blocks[block].links_at(direction).len() {
                self.watch(self.layout.blocks[block].links_at(direction)[place], train);
            }
        }
    }

    fn watch(&mut self, link: LinkId, train: TrainId) {
        let join = |watchers: &mut Vec<TrainId>| {
            if !watchers.contains(&train) {
                watchers.push(train);
            }
        };
        let direction = self.direction(train);
        let link = &self.state.layout.links[link];
        join(&mut self.state.blocks[link.beyond(direction)].watchers);
        for accessory in link.accessories().chain(link.signal).chain(link.back_signal) {
            join(&mut self.state.accessories[accessory].watchers);
        }
    }

    /// A ring can only close when one of its trains comes to be held.
    fn look_for_deadlock(&mut self, train: TrainId) {
        let state = &mut self.state.trains[train];
        let is_held = state.is_at_end && state.route.is_some() && state.claim.is_none();
        if !std::mem::replace(&mut state.is_held, is_held) && is_held {
            self.change.warnings.extend(self.state.deadlock(train));
        }
    }

    pub(super) fn lock(&mut self, link: LinkId, train: Option<TrainId>) {
        for place in 0..self.layout.links[link].set.len() {
            self.edit_accessory(self.layout.links[link].set[place].0).locked_by = train;
        }
    }

    pub(super) fn show(&mut self, link: LinkId, direction: Direction, aspect: Position) {
        if let Some(signal) = self.layout.links[link].guard(direction) {
            self.throw_if_wrong(signal, aspect);
        }
    }

    fn throw_if_wrong(&mut self, accessory: AccessoryId, position: Position) {
        if self.accessories[accessory].position != position {
            self.throw(accessory, position);
        }
    }

    pub(super) fn send_speed(&mut self, locomotive: LocomotiveId, step: u8, direction: Direction) {
        let sent = self.locomotives[locomotive];
        if (sent.step, sent.direction) != (step, direction) {
            let sent = self.edit_locomotive(locomotive);
            (sent.step, sent.direction) = (step, direction);
            self.send(Command::Speed { locomotive, step, direction });
        }
    }
}
