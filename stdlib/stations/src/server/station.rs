//! A command station with a simulated layout on its rails, in no protocol.

use std::collections::{BTreeMap, BTreeSet};

use railyard_layout::*;

use crate::Dialect;
use crate::equipment::{Equipment, Outputs, sensor_of, track_direction};
use crate::wire::{Sensor, Speed, Track};

pub(crate) struct Station {
    id: StationId,
    dialect: Dialect,
    equipment: Equipment,
    railway: Railway,
    change: Change,
    track: Track,
    /// What each address has been told, whether or not the layout has such a locomotive.
    decoders: BTreeMap<u16, LocomotiveDecoder>,
    outputs: Outputs,
    /// LocoNet's slots from 1: the address and the status of each.
    pub slots: Vec<(u16, u8)>,
    /// A Z21's stored settings: the addresses that are MM.
    pub mm_settings: BTreeSet<(u8, u8)>,
    /// Each command that it was given, as the trace spells it.
    pub log: Vec<String>,
    /// Sensors that have changed.
    pub changes: Vec<(Sensor, bool)>,
}

#[derive(Clone, Copy)]
pub(crate) struct LocomotiveDecoder {
    pub speed: Speed,
    pub functions: u32,
}

const UNKNOWN: LocomotiveDecoder = LocomotiveDecoder { speed: Speed::AT_REST, functions: 0 };

impl Station {
    pub fn new(mut layout: Layout, scenario: Scenario, id: StationId, dialect: Dialect) -> Self {
        // Speed limits are the business of whoever drives.
        layout.blocks.ids().for_each(|block| layout.blocks[block].maximum_speed = TOP_STEP);
        layout.train_types.ids().for_each(|kind| layout.train_types[kind].maximum_speed = TOP_STEP);
        Self {
            id,
            dialect,
            equipment: Equipment::of(id, dialect, &layout),
            railway: Railway::simulated(layout, scenario),
            change: Change::default(),
            track: Track::On,
            decoders: BTreeMap::new(),
            outputs: Outputs::default(),
            slots: Vec::new(),
            mm_settings: BTreeSet::new(),
            log: Vec::new(),
            changes: Vec::new(),
        }
    }

    /// Lets the trains run until `now`, and says when they next need to.
    pub fn run_until(&mut self, now: Millis) -> Option<Millis> {
        while self.railway.next_due().is_some_and(|due| due <= now) {
            let outcome = self.railway.advance();
            self.absorb(outcome);
        }
        self.railway.set_clock(now);
        self.railway.next_due()
    }

    pub fn track(&self) -> Track {
        self.track
    }

    pub fn set_track(&mut self, track: Track) {
        let on = track != Track::Off;
        self.track = track;
        self.note(if track == Track::Halted {
            Command::Stop
        } else {
            Command::Power { station: self.id, on }
        });
        self.write(Write::Power(self.id, on));
        self.apply_all_speeds();
    }

    pub fn note_stop(&mut self) {
        self.note(Command::Stop);
    }

    pub fn knows(&self, address: u16) -> bool {
        self.decoders.contains_key(&address)
    }

    pub fn known_addresses(&self) -> Vec<u16> {
        self.decoders.keys().copied().collect()
    }

    pub fn decoder(&self, address: u16) -> LocomotiveDecoder {
        self.decoders.get(&address).copied().unwrap_or(UNKNOWN)
    }

    pub fn drive(&mut self, address: u16, speed: Speed) {
        let before =
            std::mem::replace(&mut self.decoders.entry(address).or_insert(UNKNOWN).speed, speed);
        let Some(&(locomotive, _)) = self.equipment.locomotives.get(&address) else { return };
        if speed != before {
            let direction = track_direction(&self.railway.layout.locomotives[locomotive], speed);
            self.note(Command::Speed { locomotive, step: speed.step, direction });
        }
        self.apply_speed(locomotive, speed);
    }

    fn apply_speed(&mut self, locomotive: LocomotiveId, speed: Speed) {
        let direction = track_direction(&self.railway.layout.locomotives[locomotive], speed);
        if direction != self.railway.locomotives[locomotive].direction {
            self.write(Write::Speed(locomotive, 0));
            if !self.write(Write::Direction(locomotive, direction)) {
                return;
            }
        }
        let step = if self.track == Track::Halted { 0 } else { speed.step };
        self.write(Write::Speed(locomotive, step.into()));
    }

    fn apply_all_speeds(&mut self) {
        for address in self.known_addresses() {
            if let Some(&(locomotive, _)) = self.equipment.locomotives.get(&address) {
                self.apply_speed(locomotive, self.decoder(address).speed);
            }
        }
    }

    pub fn set_functions(&mut self, address: u16, mask: u32, bits: u32) {
        let functions = &mut self.decoders.entry(address).or_insert(UNKNOWN).functions;
        let changed = (*functions ^ bits) & mask;
        *functions ^= changed;
        let Some(&(locomotive, _)) = self.equipment.locomotives.get(&address) else { return };
        for number in (0..=LAST_FUNCTION).filter(|number| changed >> number & 1 == 1) {
            self.note(Command::Function { locomotive, number, active: bits >> number & 1 == 1 });
        }
    }

    pub fn output(&self, number: u16) -> Option<Output> {
        self.outputs.get(self.accessory_decoder(number))
    }

    pub fn activate(&mut self, number: u16, output: Output) {
        let decoder = self.accessory_decoder(number);
        self.outputs.set(decoder, output);
        let accessories = self.railway.layout.accessories_at(decoder).to_vec();
        if accessories.is_empty() {
            self.note(Command::Switch { decoder, output });
        }
        for accessory in accessories {
            if let Some(position) = self.outputs.position(accessory, decoder, &self.railway) {
                self.note(Command::Accessory { accessory, position });
                self.write(Write::Position(accessory, position));
            }
        }
        // A train that stood before a turnout that lay wrong may now have a way on.
        self.apply_all_speeds();
    }

    fn accessory_decoder(&self, number: u16) -> Decoder {
        let address =
            number.saturating_add_signed(-self.railway.layout.stations[self.id].accessory_offset);
        let bare = Decoder { station: self.id, protocol: Protocol::Dcc, address };
        self.equipment.decoders.get(&number).copied().unwrap_or(bare)
    }

    pub fn senses(&self, sensor: Sensor) -> bool {
        let mut feedbacks = self.equipment.sensors.get(&sensor).into_iter().flatten();
        feedbacks.any(|&feedback| self.railway.feedbacks[feedback].is_occupied())
    }

    pub fn sensors(&self) -> impl Iterator<Item = (Sensor, bool)> {
        self.railway.layout.feedbacks.ids().filter_map(|feedback| self.reading(feedback))
    }

    fn reading(&self, feedback: FeedbackId) -> Option<(Sensor, bool)> {
        let feedback =
            Some(&self.railway.layout.feedbacks[feedback]).filter(|it| it.station == self.id)?;
        sensor_of(feedback, self.dialect).map(|sensor| (sensor, self.senses(sensor)))
    }

    fn note(&mut self, command: Command) {
        self.log.push(command.trace(&self.railway));
    }

    /// Says whether the simulated railway took it.
    pub fn write(&mut self, write: Write) -> bool {
        let outcome = self.railway.write(write);
        self.absorb(outcome)
    }

    fn absorb(&mut self, outcome: Result<(), RailwayError>) -> bool {
        self.railway.take_change(&mut self.change);
        for &(object, property) in &self.change.properties {
            if property == Property::FeedbackOccupied {
                self.changes.extend(object.id().and_then(|feedback| self.reading(feedback)));
            }
        }
        let refusal =
            outcome.err().map(|refusal| format!("@{} ignored: {refusal}", self.railway.now));
        self.log.extend(refusal.clone());
        refusal.is_none()
    }
}
