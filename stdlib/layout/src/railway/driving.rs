//! Giving a train a route. The dispatcher does the rest.

use super::{Property, Railway, RailwayError};
use crate::id::*;

impl Railway {
    /// Drives a stored route. With `queue`, it may follow on from the routes that the train has.
    pub fn drive_via(
        &mut self,
        train: TrainId,
        id: RouteId,
        queue: bool,
    ) -> Result<(), RailwayError> {
        let here = self.placed_block(train)?;
        let route = &self.layout.routes[id];
        let name = |object: Object| self.layout.name(object).to_owned();
        if let Some(&block) = route.blocks.iter().find(|&&block| !self.layout.fits(train, block)) {
            let (train, block, route) = (name(train.into()), name(block.into()), name(id.into()));
            return Err(RailwayError::TooLong { train, block, route });
        }
        let (is, block) = match self.trains[train].last_route() {
            Some(last) if queue => ("will then be", self.layout.routes[last].end()),
            Some(last) => {
                let route = name(self.trains[train].route.unwrap_or(last).into());
                return Err(RailwayError::HasRoute { train: name(train.into()), route });
            }
            None => self.check_idle(train, "start a route").map(|()| ("is", here))?,
        };
        if block != route.start() {
            return Err(RailwayError::StartsElsewhere {
                route: name(id.into()),
                start: name(route.start().into()),
                train: name(train.into()),
                is,
                block: name(block.into()),
            });
        }
        self.enqueue(train, id);
        self.settle();
        Ok(())
    }

    /// Drives the shortest route to a block, and stores it if `save_as` gives a name.
    pub fn drive_to(
        &mut self,
        train: TrainId,
        to: BlockId,
        save_as: Option<&str>,
    ) -> Result<(), RailwayError> {
        let from = self.placed_block(train)?;
        self.check_idle(train, "start a route")?;
        if from != to {
            let facing = self.direction(train);
            let Some(mut route) = self.state.layout.find_route(train, facing, from, to) else {
                return Err(RailwayError::NoRoute {
                    train: self.layout.name(train).to_owned(),
                    from: self.layout.name(from).to_owned(),
                    to: self.layout.name(to).to_owned(),
                });
            };
            if let Some(name) = save_as {
                let before = self.layout.find(name);
                route = self.state.layout.save_route(route, name);
                self.change.note(route, Property::Name, before, Some(route));
            }
            self.enqueue(train, route);
        }
        self.settle();
        Ok(())
    }

    fn enqueue(&mut self, train: TrainId, route: RouteId) {
        self.edit_train(train).queue.push_back(route);
        self.state.open_routes += 1;
        self.worklist.add(train);
    }

    pub(super) fn want(&mut self, train: TrainId, step: u8) {
        self.state.trains[train].wanted_speed = step;
        self.worklist.add(train);
    }

    /// Head and tail swap where they stand.
    pub(super) fn turn(&mut self, train: TrainId) {
        let state = &mut self.state.trains[train];
        state.is_reversed = !state.is_reversed;
        state.is_at_end = false;
        self.follow(train);
    }

    pub(super) fn placed_block(&self, train: TrainId) -> Result<BlockId, RailwayError> {
        let unplaced = || RailwayError::Unplaced(self.layout.name(train).to_owned());
        self.trains[train].block().ok_or_else(unplaced)
    }

    pub(super) fn check_idle(
        &self,
        train: TrainId,
        action: &'static str,
    ) -> Result<(), RailwayError> {
        let reason = match &self.trains[train] {
            _ if self.is_idle(train) => return Ok(()),
            state if state.last_route().is_some() => "it has a route",
            state if state.trail.len() > 1 => "it is in more than one block",
            _ => "it is moving",
        };
        Err(RailwayError::NotIdle { train: self.layout.name(train).to_owned(), action, reason })
    }
}
