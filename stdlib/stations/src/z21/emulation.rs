//! Playing a Z21.

use railyard_layout::{Bus, LAST_FUNCTION, Output};

use super::records::*;
use crate::server::{Emulation, Replies, Station};
use crate::wire::*;

#[derive(Default)]
pub(crate) struct Z21Emulation {
    is_subscribed: bool,
}

impl Emulation for Z21Emulation {
    fn receive(&mut self, datagram: &[u8], station: &mut Station, replies: &mut Replies) {
        for (header, data) in records(datagram) {
            match (header, data) {
                (X_BUS, _) => obey_x_bus(data, station, replies),
                (SERIAL_NUMBER, []) => replies.answer(record(header, &[0; 4])),
                (LOCK, []) => replies.answer(record(header, &[0])),
                (SUBSCRIBE, flags) => self.is_subscribed = flags.iter().any(|&flags| flags != 0),
                (LOG_OFF, []) => self.is_subscribed = false,
                (LOCOMOTIVE_MODE | ACCESSORY_MODE, &[high, low]) => {
                    let is_mm = station.mm_settings.contains(&(header, low)) && high == 0;
                    replies.answer(record(header, &[high, low, u8::from(is_mm)]));
                }
                (0x61 | 0x71, &[0, low, 1]) => drop(station.mm_settings.insert((header - 1, low))),
                (0x61 | 0x71, &[0, low, 0]) => drop(station.mm_settings.remove(&(header - 1, low))),
                (ASK_R_BUS, &[group @ 0..=1]) => replies.answer(r_bus(group.into(), station)),
                (DETECTOR, [0x80, ..]) => {
                    let detectors =
                        station.sensors().filter(|(sensor, _)| sensor.bus == Bus::Loconet);
                    detectors
                        .for_each(|(sensor, occupied)| replies.answer(detector(sensor, occupied)));
                }
                _ => replies.answer(unknown()),
            }
        }
    }

    fn announce(&self, sensor: Sensor, occupied: bool, station: &Station) -> Option<Vec<u8>> {
        match sensor.bus {
            Bus::RBus => Some((sensor.number - 1) / GROUP_SIZE)
                .filter(|&group| group < 2)
                .map(|group| r_bus(group, station)),
            Bus::Loconet => Some(detector(sensor, occupied)),
        }
    }

    fn is_listening(&self) -> bool {
        self.is_subscribed
    }
}

fn obey_x_bus(data: &[u8], station: &mut Station, replies: &mut Replies) {
    match *data {
        [0x21, 0x24] => {
            let status = match station.track() {
                Track::On => 0,
                Track::Off => POWER_OFF,
                Track::Halted => EMERGENCY_STOP,
            };
            replies.answer(record(X_BUS, &[0x62, 0x22, status]));
        }
        [0x21, power @ (0x80 | 0x81)] => {
            station.set_track(Track::powered(power == 0x81));
            replies.tell_all(record(X_BUS, &[0x61, power & 1]));
        }
        [0x80] => {
            station.set_track(Track::Halted);
            replies.tell_all(record(X_BUS, &[0x81, 0x00]));
        }
        [0xE3, 0xF0, high, low] => replies.answer(locomotive(address_of(high, low), station)),
        [0xE4, 0x13, high, low, speed] => {
            station.drive(address_of(high, low), Speed::from_byte(speed));
            replies.tell_all(locomotive(address_of(high, low), station));
        }
        [0xE4, 0xF8, high, low, switch] if switch & 0x3F <= LAST_FUNCTION => {
            let (address, mask) = (address_of(high, low), 1 << (switch & 0x3F));
            let bits = match switch >> 6 {
                0 => 0,
                1 => mask,
                _ => !station.decoder(address).functions,
            };
            station.set_functions(address, mask, bits);
            replies.tell_all(locomotive(address, station));
        }
        [0x43, high @ 0..8, low] => replies.answer(accessory([high, low], station)),
        [0x53, high @ 0..8, low, switch] => {
            if switch & 0x08 != 0 {
                station.activate(u16::from_be_bytes([high, low]) + 1, output_of(switch & 1 == 1));
                replies.tell_all(accessory([high, low], station));
            }
        }
        _ => replies.answer(unknown()),
    }
}

fn unknown() -> Vec<u8> {
    record(X_BUS, &[0x61, 0x82])
}

fn locomotive(address: u16, station: &Station) -> Vec<u8> {
    let ([high, low], decoder) = (address_bytes(address), station.decoder(address));
    let [f5, f13, f21, f29] = (decoder.functions >> 5).to_le_bytes();
    record(
        X_BUS,
        &[
            0xEF,
            high,
            low,
            4,
            decoder.speed.byte(),
            first_group(decoder.functions),
            f5,
            f13,
            f21,
            f29,
        ],
    )
}

fn accessory(address @ [high, low]: [u8; 2], station: &Station) -> Vec<u8> {
    let output = station.output(u16::from_be_bytes(address) + 1);
    record(
        X_BUS,
        &[0x43, high, low, output.map_or(0, |output| 1 + u8::from(output == Output::Green))],
    )
}

fn r_bus(group: u16, station: &Station) -> Vec<u8> {
    let mut data = [0; 11];
    data[0] = group as u8;
    for input in 0..GROUP_SIZE {
        let sensor = Sensor { bus: Bus::RBus, number: group * GROUP_SIZE + input + 1 };
        data[1 + usize::from(input / 8)] |= u8::from(station.senses(sensor)) << (input % 8);
    }
    record(R_BUS, &data)
}

fn detector(sensor: Sensor, occupied: bool) -> Vec<u8> {
    let [low, high] = (sensor.number - 1).to_le_bytes();
    record(DETECTOR, &[0x01, low, high, u8::from(occupied)])
}
