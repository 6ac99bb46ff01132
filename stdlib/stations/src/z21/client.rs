//! Driving a Z21. UDP loses packets silently, so what matters is repeated until it is confirmed.

use std::time::{Duration, Instant};

use ahash::AHashMap;
use railyard_layout::{Bus, Output, Protocol, TOP_STEP};

use super::records::*;
use crate::equipment::Equipment;
use crate::wire::*;

const REPEAT_AFTER: Duration = Duration::from_millis(250);
const REPEATS: u8 = 3;

/// Driving and switching, R-Bus, all locomotives, and LocoNet detectors.
const SUBSCRIPTION: [u8; 4] = 0x0801_0003_u32.to_le_bytes();

pub(crate) struct Z21Client {
    equipment: Equipment,
    unconfirmed: Vec<Unconfirmed>,
    /// The protocol that each address has been given, or is being given.
    modes: AHashMap<Setting, Protocol>,
    /// An activation that waits for its address to get the right protocol.
    held: Option<Pulse>,
    /// The last report of each R-Bus group.
    groups: [Option<[u8; 10]>; 2],
}

struct Unconfirmed {
    awaited: Awaited,
    record: Vec<u8>,
    due: Instant,
    repeats_left: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    Speed(u16, Speed),
    Track(Track),
    Mode(Setting),
}

/// The header that reads it, and an address below 256.
type Setting = (u8, u8);

impl Z21Client {
    pub fn new(equipment: &Equipment) -> Self {
        let (unconfirmed, modes, held, groups) = Default::default();
        Self { equipment: equipment.clone(), unconfirmed, modes, held, groups }
    }

    /// Sends a record that replaces any earlier one about the same thing.
    fn insist(&mut self, awaited: Awaited, record: Vec<u8>, exchange: &mut Exchange) {
        self.unconfirmed.retain(|earlier| match (earlier.awaited, awaited) {
            (Awaited::Speed(earlier, _), Awaited::Speed(address, _)) => earlier != address,
            (Awaited::Speed(..), Awaited::Track(Track::Halted)) => false,
            (Awaited::Track(_), Awaited::Track(_)) => false,
            (earlier, _) => earlier != awaited,
        });
        exchange.writes.push(record.clone());
        let due = exchange.now + REPEAT_AFTER;
        self.unconfirmed.push(Unconfirmed { awaited, record, due, repeats_left: REPEATS });
    }

    /// Says whether it was awaited.
    fn confirm(&mut self, awaited: Awaited) -> bool {
        let place = self.unconfirmed.iter().position(|sent| sent.awaited == awaited);
        place.map(|place| self.unconfirmed.remove(place)).is_some()
    }

    /// The setting is stored in the station, so it is read first and written only if it differs.
    fn need_mode(&mut self, header: u8, address: u16, protocol: Protocol, exchange: &mut Exchange) {
        let Ok(address) = u8::try_from(address) else { return };
        if self.modes.insert((header, address), protocol) != Some(protocol) {
            self.insist(Awaited::Mode((header, address)), record(header, &[0, address]), exchange);
        }
    }

    fn correct_mode(
        &self,
        setting @ (header, address): Setting,
        found: Protocol,
        exchange: &mut Exchange,
    ) {
        if let Some(&wanted) = self.modes.get(&setting).filter(|&&wanted| wanted != found) {
            exchange
                .writes
                .push(record(header + 1, &[0, address, u8::from(wanted == Protocol::Mm)]));
        }
    }

    fn release_held(&mut self, exchange: &mut Exchange) {
        let is_reading =
            self.unconfirmed.iter().any(|sent| matches!(sent.awaited, Awaited::Mode(_)));
        exchange.writes.extend(self.held.take_if(|_| !is_reading).map(|pulse| output(pulse, true)));
    }

    fn poll_r_bus(&self, exchange: &mut Exchange) {
        for group in 0..2 {
            let is_in_group = |sensor: &Sensor| {
                sensor.bus == Bus::RBus && (sensor.number - 1) / GROUP_SIZE == group
            };
            if self.equipment.sensors.keys().any(is_in_group) {
                exchange.writes.push(record(ASK_R_BUS, &[group as u8]));
            }
        }
    }

    fn hear(&mut self, header: u8, data: &[u8], exchange: &mut Exchange) {
        let news = &mut exchange.news;
        match (header, data) {
            (X_BUS, _) => self.hear_x_bus(data, news),
            (LOCK, [1]) => news.push(News::Unusable(
                "it is a z21 start that is locked, so it ignores driving and switching".into(),
            )),
            (LOCOMOTIVE_MODE | ACCESSORY_MODE, &[0, address, mode])
                if self.confirm(Awaited::Mode((header, address))) =>
            {
                let found = if mode == 1 { Protocol::Mm } else { Protocol::Dcc };
                self.correct_mode((header, address), found, exchange);
            }
            (R_BUS, &[group @ 0..=1, ref inputs @ ..]) => {
                let Ok(inputs) = <[u8; 10]>::try_from(inputs) else { return };
                let before = self.groups[usize::from(group)].replace(inputs);
                for input in 0..GROUP_SIZE {
                    let read =
                        |inputs: [u8; 10]| inputs[usize::from(input / 8)] >> (input % 8) & 1 == 1;
                    if before.map(read) != Some(read(inputs)) {
                        let sensor = Sensor {
                            bus: Bus::RBus,
                            number: u16::from(group) * GROUP_SIZE + input + 1,
                        };
                        news.push(News::Sensor { sensor, occupied: read(inputs) });
                    }
                }
            }
            (DETECTOR, &[0x01, low, high, occupied]) => {
                let number = u16::from_le_bytes([low, high]).saturating_add(1);
                news.push(News::Sensor {
                    sensor: Sensor { bus: Bus::Loconet, number },
                    occupied: occupied != 0,
                });
            }
            _ => {}
        }
    }

    fn hear_x_bus(&mut self, data: &[u8], news: &mut Vec<News>) {
        let track = match *data {
            [0x61, 0x01] => Track::On,
            [0x61, 0x00 | 0x02] => Track::Off,
            [0x61, 0x08] => {
                news.push(News::Warning("reports a short circuit".into()));
                Track::Off
            }
            [0x81, 0x00] => Track::Halted,
            [0x62, 0x22, status] => {
                news.push(News::Greeted);
                match status {
                    _ if status & (POWER_OFF | SHORT_CIRCUIT | PROGRAMMING) != 0 => Track::Off,
                    _ if status & EMERGENCY_STOP != 0 => Track::Halted,
                    _ => Track::On,
                }
            }
            [0xEF, high, low, mode, speed, ref groups @ ..] => {
                let (address, speed) = (address_of(high, low), speed_in_mode(mode, speed));
                self.confirm(Awaited::Speed(address, speed));
                news.push(News::Speed { address, speed });
                return news.extend(functions(address, groups));
            }
            [0x43, high, low, position @ 1..=2] => {
                let number = u16::from_be_bytes([high, low]).saturating_add(1);
                return news.push(News::Output { number, output: output_of(position == 2) });
            }
            _ => return,
        };
        self.confirm(Awaited::Track(track));
        news.push(News::Track(track));
    }
}

impl Client for Z21Client {
    fn order(&mut self, order: Order, exchange: &mut Exchange) {
        let status = || record(X_BUS, &[0x21, 0x24]);
        match order {
            Order::Greet => exchange.writes.extend([
                record(SUBSCRIBE, &SUBSCRIPTION),
                record(LOCK, &[]),
                status(),
            ]),
            Order::Prepare => {
                for (address, (_, protocol)) in self.equipment.locomotives.clone() {
                    self.need_mode(LOCOMOTIVE_MODE, address, protocol, exchange);
                }
                for (number, decoder) in self.equipment.decoders.clone() {
                    self.need_mode(ACCESSORY_MODE, number - 1, decoder.protocol, exchange);
                }
            }
            Order::Survey => {
                self.groups = [None; 2];
                self.poll_r_bus(exchange);
                if self.equipment.sensors.keys().any(|sensor| sensor.bus == Bus::Loconet) {
                    exchange.writes.push(record(DETECTOR, &[0x80, 0, 0]));
                }
            }
            Order::KeepAlive => {
                exchange.writes.push(status());
                self.poll_r_bus(exchange);
            }
            Order::Speed { address, speed } => {
                let [high, low] = address_bytes(address);
                let record = record(X_BUS, &[0xE4, 0x13, high, low, speed.byte()]);
                self.insist(Awaited::Speed(address, speed), record, exchange);
            }
            Order::Function { address, number, active } => {
                let [high, low] = address_bytes(address);
                exchange
                    .writes
                    .push(record(X_BUS, &[0xE4, 0xF8, high, low, u8::from(active) << 6 | number]));
            }
            Order::Output { pulse, activate: true } => {
                self.need_mode(ACCESSORY_MODE, pulse.number - 1, pulse.protocol, exchange);
                self.held = Some(pulse);
                self.release_held(exchange);
            }
            Order::Output { pulse, activate: false } => {
                // Twice, because the station drives the coil until it hears this.
                self.held = None;
                exchange.writes.extend([output(pulse, false), output(pulse, false)]);
            }
            Order::Power(on) => {
                let record = record(X_BUS, &[0x21, 0x80 | u8::from(on)]);
                self.insist(Awaited::Track(Track::powered(on)), record, exchange);
            }
            Order::EmergencyStop => {
                self.insist(Awaited::Track(Track::Halted), record(X_BUS, &[0x80]), exchange)
            }
            Order::Part => exchange.writes.push(record(LOG_OFF, &[])),
        }
    }

    fn receive(&mut self, datagram: &[u8], exchange: &mut Exchange) {
        for (header, data) in records(datagram) {
            exchange.news.push(News::Alive);
            self.hear(header, data, exchange);
        }
        self.release_held(exchange);
    }

    fn tick(&mut self, exchange: &mut Exchange) -> Option<Instant> {
        let now = exchange.now;
        let due: Vec<_> = self.unconfirmed.extract_if(.., |sent| sent.due <= now).collect();
        let mut may_be_unsubscribed = false;
        for sent in due {
            if let Some(repeats_left) = sent.repeats_left.checked_sub(1) {
                exchange.writes.push(sent.record.clone());
                may_be_unsubscribed |= repeats_left == 0;
                self.unconfirmed.push(Unconfirmed {
                    due: now + REPEAT_AFTER,
                    repeats_left,
                    ..sent
                });
            } else if let Awaited::Mode(setting) = sent.awaited {
                self.correct_mode(setting, Protocol::Dcc, exchange);
            }
        }
        // Nothing confirms a subscription, and without one nothing confirms a speed.
        exchange.writes.extend(may_be_unsubscribed.then(|| record(SUBSCRIBE, &SUBSCRIPTION)));
        self.release_held(exchange);
        self.unconfirmed.iter().map(|sent| sent.due).min()
    }

    fn is_busy(&self) -> bool {
        !self.unconfirmed.is_empty()
    }

    fn holds_an_output(&self) -> bool {
        self.held.is_some()
    }

    fn reset(&mut self) {
        self.unconfirmed.clear();
        self.held = None;
    }
}

fn output(pulse: Pulse, activate: bool) -> Vec<u8> {
    let [high, low] = (pulse.number - 1).to_be_bytes();
    record(
        X_BUS,
        &[
            0x53,
            high,
            low,
            0x80 | u8::from(activate) << 3 | u8::from(pulse.output == Output::Green),
        ],
    )
}

/// A handset may drive in 14 or 28 steps, which are scaled to 126.
fn speed_in_mode(mode: u8, byte: u8) -> Speed {
    let (step, steps) = match mode & 0x07 {
        0 => ((byte & 0x0F).saturating_sub(1), 14),
        2 => (((byte & 0x0F) << 1 | byte >> 4 & 1).saturating_sub(3), 28),
        _ => return Speed::from_byte(byte),
    };
    Speed { step: (u16::from(step) * u16::from(TOP_STEP) / steps) as u8, ..Speed::from_byte(byte) }
}

/// A report holds as many groups as the firmware knows: F0 to F4, then eight to a byte.
fn functions(address: u16, groups: &[u8]) -> Option<News> {
    let (&first, rest) = groups.split_first()?;
    let (mut mask, mut bits) = (0x1F, from_first_group(first));
    for (&group, shift) in rest.iter().zip([5, 13, 21]) {
        mask |= 0xFF << shift;
        bits |= u32::from(group) << shift;
    }
    Some(News::Functions { address, mask, bits })
}
