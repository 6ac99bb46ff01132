//! Reading and writing properties by their rows in the namespace.

use railyard_namespace::{Cadence, Owner, Property, Symbol};

use super::{Change, Railway, RailwayError, State, Write};
use crate::id::*;
use crate::{Direction, LAST_FUNCTION, Layout, Position, Scalar, Word};

/// The value of a property.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading<'a> {
    Null,
    Int(i64),
    Decimal(f64),
    Text(&'a str),
    Boolean(bool),
    Symbol(Symbol),
    Object(Object),
}

impl State {
    /// Whether the property is true only during a change that lists it.
    pub fn is_pulse(&self, object: Object, property: Property) -> bool {
        let repeats = |timer: TimerId| self.layout.timers[timer].repeats;
        property.info().cadence == Cadence::Pulse
            || (property == Property::TimerExpired && object.id().is_some_and(repeats))
    }

    /// Gives nothing if the object has no such property. A pulse is true only `during` its change.
    pub fn read(
        &self,
        object: Object,
        property: Property,
        during: Option<&Change>,
    ) -> Option<Reading<'_>> {
        use Property as P;
        use Reading::{Boolean, Text};
        if !property.belongs_to(Owner::Object(object.domain)) {
            return None;
        }
        let (layout, n) = (&self.layout, object.index);
        let pulses = || during.is_some_and(|change| change.has(object, property));
        let address = |place: usize| {
            maybe(layout.accessories[AccessoryId(n)].addresses.get(place).copied(), int)
        };
        let (accessory, block) =
            (|| &self.accessories[AccessoryId(n)], || &self.blocks[BlockId(n)]);
        let (train, timer) = (|| &self.trains[TrainId(n)], || &self.timers[TimerId(n)]);
        Some(match property {
            P::Name => Text(layout.name(object)),
            P::Guid => maybe(layout.label(object).guid.as_deref(), Text),
            // A run does not start before its stations answer, and ends when one is lost.
            P::StationConnected => Boolean(true),
            P::StationPower => Boolean(self.stations[StationId(n)].power),
            P::FeedbackOccupied => Boolean(self.feedbacks[FeedbackId(n)].is_occupied()),
            P::FeedbackAddress => maybe(layout.feedbacks[FeedbackId(n)].address, int),
            P::FeedbackBlock => maybe(layout.feedbacks[FeedbackId(n)].block, reference),
            P::AccessoryPosition => Reading::Symbol(accessory().position.into()),
            P::AccessoryAddress | P::AccessoryAddress1 => address(0),
            P::AccessoryAddress2 => address(1),
            P::AccessoryAddress3 => address(2),
            P::AccessoryAddress4 => address(3),
            P::AccessoryAddress5 => address(4),
            P::AccessoryAddress6 => address(5),
            P::AccessoryAddress7 => address(6),
            P::AccessoryAddress8 => address(7),
            P::AccessoryProtocol => {
                Reading::Symbol(layout.accessories[AccessoryId(n)].protocol.into())
            }
            P::AccessoryReserved => Boolean(accessory().reserved_by().is_some()),
            P::AccessoryLocked => Boolean(accessory().locked_by.is_some()),
            P::AccessoryReservedBy => maybe(accessory().reserved_by(), reference),
            P::BlockOccupied => Boolean(block().is_occupied()),
            P::BlockReserved => Boolean(block().reserved_by().is_some()),
            P::BlockReservedBy => maybe(block().reserved_by(), reference),
            P::BlockTrain => maybe(block().train, reference),
            P::BlockMaximumSpeed => int(block().maximum_speed),
            P::BlockLength => int(layout.blocks[BlockId(n)].length),
            P::TrainSpeed | P::LocomotiveSpeed => {
                int(self.locomotives[layout.locomotive(object)?].step)
            }
            P::TrainDirection | P::LocomotiveDirection => {
                Reading::Symbol(self.locomotives[layout.locomotive(object)?].direction.into())
            }
            P::TrainCruiseSpeed => int(train().cruise_speed),
            P::TrainPlaced => Boolean(train().is_placed()),
            P::TrainLength => int(layout.trains[TrainId(n)].length),
            P::TrainQueuedRoutes => int(train().queue.len()),
            P::TrainLocomotive => reference(layout.trains[TrainId(n)].locomotive),
            P::TrainTrainType => maybe(layout.trains[TrainId(n)].train_type, reference),
            P::TrainCurrentBlock => maybe(train().block(), reference),
            P::TrainDestination => maybe(self.destination(TrainId(n)), reference),
            P::TrainCurrentRoute => maybe(train().route, reference),
            P::TrainNewFeedback => Boolean(pulses()),
            P::TrainLastFeedback => maybe(train().last_feedback, reference),
            P::LocomotiveAddress => int(layout.locomotives[LocomotiveId(n)].address),
            P::LocomotiveLength => int(layout.locomotives[LocomotiveId(n)].length),
            P::LocomotiveTrain => maybe(layout.locomotives[LocomotiveId(n)].train, reference),
            P::WagonGroupLength => int(layout.wagon_groups[WagonGroupId(n)].length),
            P::WagonGroupTrain => maybe(layout.wagon_groups[WagonGroupId(n)].train, reference),
            P::TrainTypeMaximumSpeed => int(layout.train_types[TrainTypeId(n)].maximum_speed),
            P::RouteStartBlock => reference(layout.routes[RouteId(n)].start()),
            P::RouteEndBlock => reference(layout.routes[RouteId(n)].end()),
            P::RouteLength => int(layout.routes[RouteId(n)].length),
            P::VariableValue => (&self.variables[VariableId(n)]).into(),
            P::CounterValue => int(self.counters[CounterId(n)]),
            P::TimerDurationMillis => int(timer().duration),
            P::TimerRunning => Boolean(timer().is_running()),
            P::TimerExpired if layout.timers[TimerId(n)].repeats => Boolean(pulses()),
            P::TimerExpired => Boolean(timer().has_expired),
            P::TimerElapsedMillis => int(self.elapsed(TimerId(n))),
            P::SoundFile => Text(&layout.sounds[SoundId(n)].file),
            _ => return None,
        })
    }
}

fn int(number: impl TryInto<i64>) -> Reading<'static> {
    Reading::Int(number.try_into().unwrap_or(i64::MAX))
}

fn reference(id: impl Into<Object>) -> Reading<'static> {
    Reading::Object(id.into())
}

fn maybe<'a, T>(value: Option<T>, reading: impl FnOnce(T) -> Reading<'a>) -> Reading<'a> {
    value.map_or(Reading::Null, reading)
}

impl<'a> From<&'a Scalar> for Reading<'a> {
    fn from(value: &'a Scalar) -> Self {
        match *value {
            Scalar::Int(number) => Self::Int(number),
            Scalar::Decimal(number) => Self::Decimal(number),
            Scalar::Text(ref text) => Self::Text(text),
            Scalar::Boolean(flag) => Self::Boolean(flag),
        }
    }
}

impl Railway {
    pub fn set(
        &mut self,
        object: Object,
        property: Property,
        value: Reading,
    ) -> Result<(), RailwayError> {
        self.write(self.layout.write_of(object, property, value)?)
    }
}

impl Layout {
    /// The locomotive itself, or a train's.
    pub fn locomotive(&self, object: Object) -> Option<LocomotiveId> {
        object.id().or_else(|| Some(self.trains[object.id::<TrainId>()?].locomotive))
    }

    /// Checks the `n` of `function[n]`.
    pub fn function_number(number: i64) -> Result<u8, RailwayError> {
        super::error::within("a function's number", number, 0..=LAST_FUNCTION)
    }

    pub(crate) fn write_of(
        &self,
        object: Object,
        property: Property,
        value: Reading,
    ) -> Result<Write, RailwayError> {
        use Property as P;
        use Reading::{Boolean, Int};
        let n = object.index;
        let unwritable = || RailwayError::Unwritable {
            object: self.name(object).to_owned(),
            property: property.name(),
        };
        if !property.belongs_to(Owner::Object(object.domain)) {
            return Err(unwritable());
        }
        let locomotive = || self.locomotive(object).ok_or_else(unwritable);
        let variable = |value| Write::Variable(VariableId(n), value);
        Ok(match (property, value) {
            (P::StationPower, Boolean(on)) => Write::Power(StationId(n), on),
            (P::AccessoryPosition, Reading::Symbol(symbol)) => {
                let unknown = || self.no_such_position(AccessoryId(n), symbol.name());
                Write::Position(AccessoryId(n), Position::parse(symbol.name()).ok_or_else(unknown)?)
            }
            (P::BlockMaximumSpeed, Int(step)) => Write::MaximumSpeed(BlockId(n), step),
            (P::TrainSpeed | P::LocomotiveSpeed, Int(step)) => Write::Speed(locomotive()?, step),
            (P::TrainDirection | P::LocomotiveDirection, Reading::Symbol(symbol)) => {
                let direction =
                    Direction::parse(symbol.name()).ok_or(RailwayError::NotADirection(symbol))?;
                Write::Direction(locomotive()?, direction)
            }
            (P::TrainCruiseSpeed, Int(step)) => Write::CruiseSpeed(TrainId(n), step),
            (P::VariableValue, Int(number)) => variable(Scalar::Int(number)),
            (P::VariableValue, Reading::Decimal(number)) => variable(Scalar::Decimal(number)),
            (P::VariableValue, Reading::Text(text)) => variable(Scalar::Text(text.to_owned())),
            (P::VariableValue, Boolean(flag)) => variable(Scalar::Boolean(flag)),
            (P::CounterValue, Int(count)) => Write::Counter(CounterId(n), count),
            (P::TimerDurationMillis, Int(millis)) => Write::Duration(TimerId(n), millis),
            (P::TimerRunning, Boolean(running)) => Write::Running(TimerId(n), running),
            _ => return Err(unwritable()),
        })
    }
}
