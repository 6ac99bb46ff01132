//! Bringing the model in line with what the driver reports.

use super::{EventKind, Property, Railway};
use crate::id::*;
use crate::{Command, Direction, Position, Report};

impl Railway {
    pub(super) fn apply(&mut self, report: Report) {
        match report {
            Report::Covers { train, feedback, covers } => self.cover(train, feedback, covers),
            Report::AtEnd(train) => self.reach_end(train),
            Report::Entered { train, link } => self.enter(train, link),
            Report::Left(train) => self.leave(train),
            Report::Detects { feedback, occupied } => self.detect(feedback, occupied),
            Report::Throwing { accessory, is_over } => {
                let throws = &mut self.edit_accessory(accessory).throws;
                *throws = if is_over { throws.saturating_sub(1) } else { *throws + 1 };
            }
            Report::Moved { accessory, position } => self.overhear_move(accessory, position),
            Report::Overheard(command) => self.overhear(command),
            Report::Halted(station) => {
                self.state.stations[station].is_halted = true;
                self.layout.trains.ids().for_each(|train| self.follow(train));
            }
            Report::Warning(warning) => self.change.warnings.push(warning),
            Report::Fault(fault) => self.fault = Some(fault),
        }
    }

    fn cover(&mut self, train: TrainId, id: FeedbackId, covers: bool) {
        self.worklist.add(train);
        if self.feedbacks[id].train.is_some() == covers {
            return;
        }
        self.edit_feedback(id, |feedback| {
            (feedback.train, feedback.cause) = (covers.then_some(train), Some(train));
        });
        if covers {
            self.edit_train(train).last_feedback = Some(id);
            if !self.change.has(train, Property::TrainNewFeedback) {
                self.change.properties.push((train.into(), Property::TrainNewFeedback));
                self.change.fire(train, EventKind::TrainFeedback, Some(train));
            }
        }
    }

    fn reach_end(&mut self, train: TrainId) {
        self.state.trains[train].is_at_end = true;
        self.worklist.add(train);
        if self.trains[train].route.is_some() && self.next_link(train).is_none() {
            self.send_speed(self.layout.trains[train].locomotive, 0, self.direction(train));
            let state = self.edit_train(train);
            (state.route, state.wanted_speed) = (None, 0);
            self.state.open_routes -= 1;
            self.change.fire(train, EventKind::TrainArrived, Some(train));
        }
    }

    fn enter(&mut self, train: TrainId, link: LinkId) {
        let direction = self.direction(train);
        let id = self.layout.links[link].beyond(direction);
        let block = self.edit_block(id);
        (block.train, block.claimed_by, block.cause) = (Some(train), None, Some(train));
        let state = self.edit_train(train);
        state.trail.push_front((id, Some(link)));
        state.is_at_end = false;
        if state.claim.take().is_some() {
            state.progress += 1;
            self.show(link, direction, Position::Red);
        } else {
            self.lock(link, Some(train));
        }
        self.change.fire(id, EventKind::BlockTrainEntered, Some(train));
        self.worklist.add(train);
    }

    fn leave(&mut self, train: TrainId) {
        let trail = &mut self.state.trains[train].trail;
        let Some((id, _)) = trail.pop_back() else { return };
        if let Some(link) = trail.back_mut().and_then(|(_, link)| link.take()) {
            self.lock(link, None);
        }
        let block = self.edit_block(id);
        (block.train, block.cause) = (None, Some(train));
        self.change.fire(id, EventKind::BlockTrainLeft, Some(train));
        self.worklist.add(train);
    }

    /// The command has had its effect already, so it is neither sent nor traced.
    fn overhear(&mut self, command: Command) {
        match command {
            Command::Speed { locomotive, step, direction } => {
                self.overhear_speed(locomotive, step, direction);
            }
            Command::Function { locomotive, number, active } => {
                self.set_function(locomotive, number, active);
            }
            Command::Power { station, on } => self.set_power(station, on),
            _ => {}
        }
    }

    fn overhear_speed(&mut self, locomotive: LocomotiveId, step: u8, direction: Direction) {
        if let Some(train) = self.placed_train_of(locomotive) {
            if direction != self.direction(train) {
                if let Err(refusal) = self.check_idle(train, "turn") {
                    self.fault = Some(format!("a handset turned a train: {refusal}"));
                    return;
                }
                self.turn(train);
            }
            self.want(train, step);
        }
        let sent = self.edit_locomotive(locomotive);
        (sent.step, sent.direction) = (step, direction);
    }

    fn overhear_move(&mut self, id: AccessoryId, position: Option<Position>) {
        let accessory = &self.accessories[id];
        if let Some(train) = accessory.locked_by.filter(|_| Some(accessory.position) != position) {
            let block = self.trains[train].block().map_or("", |block| self.layout.name(block));
            self.fault = Some(format!(
                "accessory '{}' was moved from outside while locked for train '{}' in block '{block}'",
                self.layout.name(id),
                self.layout.name(train),
            ));
        }
        if let Some(position) = position {
            self.edit_accessory(id).position = position;
        }
    }
}
