//! Playing a DCC-EX.

use railyard_layout::{LAST_FUNCTION, TOP_STEP};

use super::frames::{Frame, Frames};
use crate::server::{Emulation, Replies, Station};
use crate::wire::*;

#[derive(Default)]
pub(crate) struct DccExEmulation {
    frames: Frames,
}

impl Emulation for DccExEmulation {
    fn receive(&mut self, bytes: &[u8], station: &mut Station, replies: &mut Replies) {
        self.frames.feed(bytes, &mut |frame| {
            if obey(&frame, station, replies).is_none() {
                replies.answer(message("X"));
            }
        });
    }

    fn announce(&self, sensor: Sensor, occupied: bool, _: &Station) -> Option<Vec<u8>> {
        Some(sensor_message(sensor, occupied))
    }
}

/// Gives nothing for a command that the firmware would refuse.
fn obey(frame: &Frame, station: &mut Station, replies: &mut Replies) -> Option<()> {
    let cab = |cab: i64| u16::try_from(cab).ok().filter(|cab| (1..=10239).contains(cab));
    let flag = |flag: i64| (0..=1).contains(&flag).then_some(flag == 1);
    match (frame.opcode, frame.numbers().as_deref()) {
        (b's', _) => {
            replies.answer(message("iDCC-EX V-5.6.0 / RAILYARD / SIMULATED"));
            power_messages(station).for_each(|message| replies.answer(message));
        }
        (b'#', _) => replies.answer(message("# 50")),
        (b'=', Some([])) => {
            ["= A MAIN", "= B PROG"].into_iter().for_each(|text| replies.answer(message(text)))
        }
        (b'0' | b'1', _) if frame.words == ["PROG"] => {}
        (power @ (b'0' | b'1'), _) => {
            station.set_track(Track::powered(power == b'1'));
            power_messages(station).for_each(|message| replies.tell_all(message));
        }
        (b'!', _) => {
            station.note_stop();
            for address in station.known_addresses() {
                station.drive(address, station.decoder(address).speed.stopped());
                replies.tell_all(locomotive_message(address, Speed::EMERGENCY, station));
            }
        }
        (b't', Some(&[address])) => replies.answer(locomotive_message(cab(address)?, 0, station)),
        (b't', Some(&[address, step, forward] | &[_, address, step, forward])) => {
            let is_emergency = step == -1;
            let step = u8::try_from(step + i64::from(is_emergency))
                .ok()
                .filter(|&step| step <= TOP_STEP)?;
            station.drive(cab(address)?, Speed { step, is_forward: flag(forward)? });
            replies.tell_all(locomotive_message(cab(address)?, u8::from(is_emergency), station));
        }
        (b'F', Some(&[address, number, active])) => {
            let number = u8::try_from(number).ok().filter(|&number| number <= LAST_FUNCTION)?;
            station.set_functions(cab(address)?, 1 << number, u32::from(flag(active)?) << number);
            replies.tell_all(locomotive_message(cab(address)?, 0, station));
        }
        (b'a', Some(&[number @ 1..=2044, green])) => {
            station.activate(number as u16, output_of(flag(green)?))
        }
        (b'a', Some(&[decoder @ 1..=511, port @ 0..=3, green, ref activate @ ..]))
            if activate.len() < 2 =>
        {
            if activate.first().map_or(Some(true), |&activate| flag(activate))? {
                station.activate(((decoder - 1) * 4 + port + 1) as u16, output_of(flag(green)?));
            }
        }
        (b'S', Some(&[_, _, _])) => replies.answer(message("O")),
        (b'Q', Some([])) => {
            station
                .sensors()
                .for_each(|(sensor, occupied)| replies.answer(sensor_message(sensor, occupied)));
        }
        _ => return None,
    }
    Some(())
}

fn message(text: &str) -> Vec<u8> {
    format!("<{text}>\n").into_bytes()
}

fn power_messages(station: &Station) -> impl Iterator<Item = Vec<u8>> + use<> {
    let is_off = station.track() == Track::Off;
    if is_off { ["p0 A", "p0 B", "p0"] } else { ["p1 A", "p0 B", "p1 MAIN"] }
        .into_iter()
        .map(message)
}

fn sensor_message(sensor: Sensor, occupied: bool) -> Vec<u8> {
    message(&format!("{} {}", if occupied { 'Q' } else { 'q' }, sensor.number))
}

fn locomotive_message(address: u16, emergency: u8, station: &Station) -> Vec<u8> {
    let decoder = station.decoder(address);
    let slot = if station.knows(address) { 0 } else { -1 };
    message(&format!(
        "l {address} {slot} {} {}",
        decoder.speed.byte() | emergency,
        decoder.functions
    ))
}
