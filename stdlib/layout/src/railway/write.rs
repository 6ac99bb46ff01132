//! Setting one property, and sending one decoder command.

use super::error::within;
use super::{EventKind, Property, Railway, RailwayError};
use crate::id::*;
use crate::words::alternatives;
use crate::{AccessoryKind, Command, Decoder, Direction, Layout, Millis, Output, Position};
use crate::{Protocol, Scalar, TOP_STEP, Word};

/// A writable property, with its new value as a script gave it.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Power(StationId, bool),
    /// Puts a foreign object on the feedback, or takes it off.
    FeedbackOccupied(FeedbackId, bool),
    /// The same, for a block as a whole.
    BlockOccupied(BlockId, bool),
    Position(AccessoryId, Position),
    MaximumSpeed(BlockId, i64),
    CruiseSpeed(TrainId, i64),
    /// For a locomotive in a placed train, this is the train's wanted speed.
    Speed(LocomotiveId, i64),
    Direction(LocomotiveId, Direction),
    Function(LocomotiveId, i64, bool),
    Variable(VariableId, Scalar),
    Counter(CounterId, i64),
    Duration(TimerId, i64),
    Running(TimerId, bool),
}

impl Write {
    /// Refuses what would be wrong at any time, and gives a variable's value its type.
    pub(crate) fn checked(self, layout: &Layout) -> Result<Self, RailwayError> {
        match self {
            Self::Position(id, position) if !layout.accessories[id].has(position) => {
                return Err(layout.no_such_position(id, position.word()));
            }
            Self::MaximumSpeed(_, step) | Self::CruiseSpeed(_, step) | Self::Speed(_, step) => {
                within("a speed", step, 0..=TOP_STEP)?;
            }
            Self::Function(_, number, _) => {
                Layout::function_number(number)?;
            }
            Self::Duration(_, millis) => {
                within("a timer's duration", millis, 1..=i64::MAX)?;
            }
            Self::Variable(id, value) => {
                return Ok(Self::Variable(id, converted(layout, id, value)?));
            }
            _ => {}
        }
        Ok(self)
    }
}

impl Railway {
    pub fn write(&mut self, write: Write) -> Result<(), RailwayError> {
        match write.checked(&self.layout)? {
            Write::Power(station, on) => {
                self.send(Command::Power { station, on });
                self.set_power(station, on);
            }
            Write::FeedbackOccupied(feedback, occupied) => self.detect(feedback, occupied),
            Write::BlockOccupied(block, occupied) => {
                let block = self.edit_block(block);
                (block.is_marked, block.cause) = (occupied, None);
            }
            Write::Position(accessory, position) => {
                self.check_unlocked(accessory, position)?;
                self.throw(accessory, position);
            }
            Write::MaximumSpeed(block, step) => {
                let block = self.edit_block(block);
                block.maximum_speed = step as u8;
                if let Some(train) = block.train {
                    self.worklist.add(train);
                }
            }
            Write::CruiseSpeed(train, step) => self.edit_train(train).cruise_speed = step as u8,
            Write::Speed(locomotive, step) => match self.placed_train_of(locomotive) {
                Some(train) => self.want(train, step as u8),
                None => {
                    self.send_speed(locomotive, step as u8, self.locomotives[locomotive].direction)
                }
            },
            Write::Direction(locomotive, direction) => match self.placed_train_of(locomotive) {
                Some(train) if direction == self.direction(train) => {}
                Some(train) => {
                    self.check_idle(train, "turn")?;
                    self.turn(train);
                    self.want(train, 0);
                }
                None => self.send_speed(locomotive, self.locomotives[locomotive].step, direction),
            },
            Write::Function(locomotive, number, active) => {
                self.set_function(locomotive, number as u8, active);
                self.send(Command::Function { locomotive, number: number as u8, active });
            }
            Write::Variable(id, value) => {
                if self.change.note(id, Property::VariableValue, &self.state.variables[id], &value)
                {
                    self.change.fire(id, EventKind::VariableChanged, None);
                }
                self.state.variables[id] = value;
            }
            Write::Counter(id, value) => {
                if self.change.note(id, Property::CounterValue, self.state.counters[id], value) {
                    self.change.fire(id, EventKind::CounterChanged, None);
                }
                self.state.counters[id] = value;
            }
            Write::Duration(timer, millis) => self.edit_timer(timer).duration = millis as Millis,
            Write::Running(timer, running) => self.set_running(timer, running, self.now),
        }
        self.settle();
        Ok(())
    }

    /// Sets a position by its name. A signal that a script added shows any text.
    pub fn set_aspect(&mut self, id: AccessoryId, text: &str) -> Result<(), RailwayError> {
        let accessory = &self.layout.accessories[id];
        let position = Position::parse(text).filter(|&position| accessory.has(position));
        if accessory.kind != AccessoryKind::Signal || !accessory.addresses.is_empty() {
            let position = position.ok_or_else(|| self.layout.no_such_position(id, text))?;
            return self.write(Write::Position(id, position));
        }
        let position = position.filter(|position| position.word() == text);
        let signal = &mut self.state.accessories[id];
        if self.change.note(id, Property::AccessoryPosition, signal.aspect(), text) {
            self.change.fire(id, EventKind::AccessoryChanged, None);
        }
        signal.own_aspect = position.is_none().then(|| text.to_owned());
        signal.position = position.unwrap_or(signal.position);
        self.send(Command::Accessory { accessory: id, position: self.accessories[id].position });
        self.settle();
        Ok(())
    }

    /// Sends one decoder command. An accessory that has only this address follows it.
    pub fn switch(
        &mut self,
        station: Option<StationId>,
        protocol: Protocol,
        address: i64,
        position: Position,
    ) -> Result<(), RailwayError> {
        let only_station = (self.layout.stations.len() == 1).then_some(StationId(0));
        let station = station.or(only_station).ok_or(RailwayError::WhichStation)?;
        let address = within("a decoder's address", address, protocol.accessory_addresses())?;
        let output = position.output().ok_or(RailwayError::NotAnOutput(position))?;
        let decoder = Decoder { station, protocol, address };
        self.layout.check_decoder(decoder)?;
        let moves = self.moves_after(decoder, output);
        moves
            .iter()
            .try_for_each(|&(accessory, position)| self.check_unlocked(accessory, position))?;
        for (accessory, position) in moves {
            self.edit_accessory(accessory).position = position;
        }
        self.send(Command::Switch { decoder, output });
        self.settle();
        Ok(())
    }

    /// The accessories that move when this output is pulsed, and where to.
    fn moves_after(&self, decoder: Decoder, output: Output) -> Vec<(AccessoryId, Position)> {
        let moved = |&id: &AccessoryId| {
            let accessory = &self.layout.accessories[id];
            let gives = |position| accessory.outputs(position).eq([(decoder, output)]);
            let mut positions = accessory.aspects.iter().map(|aspect| aspect.position);
            let follows = accessory.addresses.len() == 1 && !gives(self.accessories[id].position);
            positions.find(|&position| follows && gives(position)).map(|position| (id, position))
        };
        self.layout.accessories_at(decoder).iter().filter_map(moved).collect()
    }

    pub(super) fn check_unlocked(
        &self,
        id: AccessoryId,
        position: Position,
    ) -> Result<(), RailwayError> {
        let accessory = &self.accessories[id];
        match accessory.locked_by {
            Some(train) if accessory.position != position => Err(RailwayError::Locked {
                accessory: self.layout.name(id).to_owned(),
                train: self.layout.name(train).to_owned(),
            }),
            _ => Ok(()),
        }
    }

    pub(super) fn throw(&mut self, accessory: AccessoryId, position: Position) {
        let state = self.edit_accessory(accessory);
        (state.position, state.own_aspect) = (position, None);
        self.send(Command::Accessory { accessory, position });
    }

    pub(super) fn set_power(&mut self, id: StationId, on: bool) {
        let station = &mut self.state.stations[id];
        if self.change.note(id, Property::StationPower, station.power, on) {
            self.change.fire(id, EventKind::StationPowerChanged, None);
        }
        station.power = on;
        station.is_halted &= !on;
        self.layout.trains.ids().for_each(|train| self.follow(train));
    }

    pub(super) fn set_function(&mut self, locomotive: LocomotiveId, number: u8, active: bool) {
        let functions = &mut self.edit_locomotive(locomotive).functions;
        *functions = *functions & !(1 << number) | u32::from(active) << number;
    }

    pub(super) fn detect(&mut self, feedback: FeedbackId, occupied: bool) {
        self.edit_feedback(feedback, |feedback| {
            (feedback.detects, feedback.cause) = (occupied, None)
        });
    }

    pub(super) fn placed_train_of(&self, locomotive: LocomotiveId) -> Option<TrainId> {
        self.layout.locomotives[locomotive].train.filter(|&train| self.trains[train].is_placed())
    }

    pub(super) fn set_running(&mut self, id: TimerId, running: bool, now: Millis) {
        let elapsed = self.elapsed(id);
        let timer = self.edit_timer(id);
        timer.has_expired = false;
        timer.started_at = running.then_some(now);
        timer.frozen_at = if running { timer.duration } else { elapsed };
        let expiry = running.then(|| now.saturating_add(timer.duration));
        self.expiries.set(id, expiry);
    }

    /// A timer that repeats starts again from when it was `due`, so a late clock does not add up.
    pub(super) fn expire(&mut self, id: TimerId, due: Millis) {
        self.change.fire(id, EventKind::TimerExpired, None);
        if self.layout.timers[id].repeats {
            self.change.properties.push((id.into(), Property::TimerExpired));
            self.set_running(id, true, due);
        } else {
            let timer = self.edit_timer(id);
            (timer.started_at, timer.has_expired) = (None, true);
        }
    }
}

impl Layout {
    /// Whether the station can reach this address.
    pub(crate) fn check_decoder(&self, decoder: Decoder) -> Result<(), RailwayError> {
        let Decoder { station, protocol, address } = decoder;
        let name = || self.name(station).to_owned();
        if !self.stations[station].speaks(protocol) {
            return Err(RailwayError::DccOnly(name()));
        }
        match self.stations[station].accessory_number(protocol, address) {
            Some(_) => Ok(()),
            None => Err(RailwayError::OffsetOutOfRange { station: name(), address }),
        }
    }

    pub(super) fn no_such_position(&self, accessory: AccessoryId, position: &str) -> RailwayError {
        RailwayError::NoSuchPosition {
            accessory: self.name(accessory).to_owned(),
            position: position.to_owned(),
            known: alternatives(
                self.accessories[accessory].aspects.iter().map(|aspect| aspect.position),
            ),
        }
    }
}

/// A variable keeps the type of its first value.
fn converted(layout: &Layout, id: VariableId, value: Scalar) -> Result<Scalar, RailwayError> {
    const INTS: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    let variable = || layout.name(id).to_owned();
    if layout.variables[id].read_only {
        return Err(RailwayError::ReadOnly(variable()));
    }
    match (&layout.variables[id].first_value, value) {
        (Scalar::Decimal(_), Scalar::Int(value)) => Ok(Scalar::Decimal(value as f64)),
        (Scalar::Int(_), Scalar::Decimal(value)) if value.fract() != 0.0 => {
            Err(RailwayError::NotWhole { variable: variable(), value })
        }
        (Scalar::Int(_), Scalar::Decimal(value)) if INTS.contains(&value) => {
            Ok(Scalar::Int(value as i64))
        }
        (Scalar::Int(_), Scalar::Decimal(value)) => {
            Err(RailwayError::Overflow { variable: variable(), value })
        }
        (first, value) if first.type_name() == value.type_name() => Ok(value),
        (first, value) => Err(RailwayError::WrongType {
            variable: variable(),
            holds: first.type_name(),
            given: value.type_name(),
        }),
    }
}
