//! The part of a layout that hangs on one station, by the station's own numbers.

use std::collections::BTreeMap;

use ahash::AHashMap;
use railyard_layout::*;

use crate::Dialect;
use crate::wire::{Pulse, Sensor, Speed};

#[derive(Clone)]
pub(crate) struct Equipment {
    pub locomotives: BTreeMap<u16, (LocomotiveId, Protocol)>,
    pub decoders: BTreeMap<u16, Decoder>,
    pub sensors: AHashMap<Sensor, Vec<FeedbackId>>,
    /// Sensors that a DCC-EX must be told about, each with its pin.
    pub pins: Vec<(u16, u16)>,
    pub loconet_functions: LoconetFunctions,
}

impl Equipment {
    pub fn of(station: StationId, dialect: Dialect, layout: &Layout) -> Self {
        let mut equipment =
            Self { loconet_functions: layout.stations[station].loconet_functions, ..Self::none() };
        for (id, locomotive) in layout.locomotives.iter().filter(|(_, it)| it.station == station) {
            equipment.locomotives.insert(locomotive.address, (id, locomotive.protocol));
        }
        let decoders = layout.accessories.values().flat_map(Accessory::decoders);
        for decoder in decoders.filter(|decoder| decoder.station == station) {
            equipment.decoders.extend(number_of(decoder, layout).map(|number| (number, decoder)));
        }
        for (id, feedback) in layout.feedbacks.iter().filter(|(_, it)| it.station == station) {
            let Some(sensor) = sensor_of(feedback, dialect) else { continue };
            equipment.sensors.entry(sensor).or_default().push(id);
            equipment.pins.extend(feedback.pin.map(|pin| (sensor.number, pin)));
        }
        equipment
    }

    pub fn none() -> Self {
        let (locomotives, decoders, sensors, pins) = Default::default();
        Self {
            locomotives,
            decoders,
            sensors,
            pins,
            loconet_functions: LoconetFunctions::Immediate,
        }
    }
}

pub(crate) fn sensor_of(feedback: &Feedback, dialect: Dialect) -> Option<Sensor> {
    let bus = match dialect {
        Dialect::DccEx => Bus::RBus,
        Dialect::Z21 => feedback.bus,
        Dialect::LbServer => Bus::Loconet,
    };
    Some(Sensor { bus, number: feedback.address? })
}

pub(crate) fn number_of(decoder: Decoder, layout: &Layout) -> Option<u16> {
    layout.stations[decoder.station].accessory_number(decoder.protocol, decoder.address)
}

pub(crate) fn pulse(
    decoder: Decoder,
    output: Output,
    millis: Millis,
    layout: &Layout,
) -> Option<Pulse> {
    Some(Pulse { number: number_of(decoder, layout)?, protocol: decoder.protocol, output, millis })
}

pub(crate) fn wire_speed(locomotive: &Locomotive, step: u8, direction: Direction) -> Speed {
    Speed { step, is_forward: (direction == Direction::Forward) != locomotive.flipped }
}

pub(crate) fn track_direction(locomotive: &Locomotive, speed: Speed) -> Direction {
    if speed.is_forward == locomotive.flipped { Direction::Reverse } else { Direction::Forward }
}

/// The output that each decoder was last given, which is all that the wire says of accessories.
#[derive(Default)]
pub(crate) struct Outputs(AHashMap<Decoder, Output>);

impl Outputs {
    pub fn set(&mut self, decoder: Decoder, output: Output) {
        self.0.insert(decoder, output);
    }

    pub fn get(&self, decoder: Decoder) -> Option<Output> {
        self.0.get(&decoder).copied()
    }

    /// The position that the outputs spell, now that `decoder` has been given one. Of several,
    /// the present one comes first, and then the one that more outputs speak for.
    pub fn position(&self, id: AccessoryId, decoder: Decoder, state: &State) -> Option<Position> {
        let accessory = &state.layout.accessories[id];
        let is_spelt = |&position: &Position| {
            accessory.outputs(position).any(|(used, _)| used == decoder)
                && accessory.outputs(position).all(|(used, output)| self.get(used) == Some(output))
        };
        let weight = |&position: &Position| {
            (position == state.accessories[id].position, accessory.outputs(position).count())
        };
        accessory
            .aspects
            .iter()
            .rev()
            .map(|aspect| aspect.position)
            .filter(is_spelt)
            .max_by_key(weight)
    }
}
