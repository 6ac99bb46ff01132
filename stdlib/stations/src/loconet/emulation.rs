//! Playing an LbServer, with a command station and detectors on its bus.

use railyard_layout::Output;

use super::lines::{Lines, bytes_in, line};
use super::message::*;
use crate::server::{Emulation, Replies, Station};
use crate::wire::*;

/// Slots from here up belong to the station itself.
const LAST_SLOT: usize = 119;

#[derive(Default)]
pub(crate) struct LoconetEmulation {
    lines: Lines,
}

impl Emulation for LoconetEmulation {
    fn greeting(&self) -> Option<Vec<u8>> {
        Some(line("VERSION Railyard", &[]))
    }

    fn receive(&mut self, bytes: &[u8], station: &mut Station, replies: &mut Replies) {
        self.lines.feed(bytes, |word, rest| {
            let bytes = bytes_in(rest).unwrap_or_default();
            match (word, Message::decode(&bytes)) {
                ("SEND", Some(message)) => {
                    replies.tell_all(line("RECEIVE", &bytes));
                    replies.answer(line("SENT OK", &[]));
                    obey(message, station, &mut |reply| replies.tell_all(received(reply)));
                }
                ("SEND", None) => replies.answer(line("SENT ERROR not a LocoNet message", &[])),
                _ => {}
            }
        });
    }

    fn announce(
        &self,
        Sensor { number, .. }: Sensor,
        occupied: bool,
        _: &Station,
    ) -> Option<Vec<u8>> {
        sensor_message(number, occupied).map(received)
    }
}

fn received(message: Message) -> Vec<u8> {
    line("RECEIVE", &message.encode())
}

fn sensor_message(number: u16, occupied: bool) -> Option<Message> {
    (number <= 4096).then_some(Message::Sensor { number, occupied })
}

fn obey(message: Message, station: &mut Station, reply: &mut impl FnMut(Message)) -> Option<()> {
    let place = |slot: u8| usize::from(slot).checked_sub(1);
    let address_in = |slot, station: &Station| Some(station.slots.get(place(slot)?)?.0);
    match message {
        Message::Track(track) => station.set_track(track),
        Message::FindSlot { address } => {
            if station.slots.len() < LAST_SLOT && station.slots.iter().all(|slot| slot.0 != address)
            {
                station.slots.push((address, COMMON | STEP_MODE));
            }
            let found = station.slots.iter().position(|slot| slot.0 == address);
            reply(found.map_or(Message::Refused { opcode: FIND_SLOT }, |place| {
                slot_data(place as u8 + 1, station)
            }));
        }
        Message::TakeSlot { slot } => {
            station.slots.get_mut(place(slot)?)?.1 |= IN_USE;
            reply(slot_data(slot, station));
        }
        Message::ReadSlot { slot } => reply(slot_data(slot, station)),
        Message::SlotStatus { slot, status } => station.slots.get_mut(place(slot)?)?.1 = status,
        Message::Speed { slot, bits } => {
            let address = address_in(slot, station)?;
            station
                .drive(address, Speed::from_bits(bits, station.decoder(address).speed.is_forward));
        }
        Message::Direction { slot, is_forward, functions } => {
            let address = address_in(slot, station)?;
            station.drive(address, Speed { is_forward, ..station.decoder(address).speed });
            station.set_functions(address, WITH_DIRECTION, functions);
        }
        Message::Functions { slot, group, functions } => {
            station.set_functions(address_in(slot, station)?, group.mask(), functions)
        }
        Message::Packet { address, group, functions } => {
            station.set_functions(address, group.mask(), functions)
        }
        Message::Switch { number, output, activate: true } => station.activate(number, output),
        Message::Switch { number: 1017, output: Output::Green, .. } => {
            station
                .sensors()
                .filter_map(|(sensor, occupied)| sensor_message(sensor.number, occupied))
                .for_each(reply);
        }
        _ => {}
    }
    Some(())
}

fn slot_data(slot: u8, station: &Station) -> Message {
    let held = usize::from(slot).checked_sub(1).and_then(|place| station.slots.get(place));
    let (address, status) = held.copied().unwrap_or_default();
    let decoder = station.decoder(address);
    Message::SlotData(SlotData {
        slot,
        status,
        address,
        speed: decoder.speed,
        functions: decoder.functions,
        track: station.track(),
    })
}
