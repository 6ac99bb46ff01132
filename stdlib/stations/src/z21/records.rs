//! The records in a datagram.
//!
//! ```text
//! length (2, little-endian) │ header (2, little-endian) │ data │ XOR of the data, for X_BUS only
//! ```

use crate::wire::xor;

pub(super) const SERIAL_NUMBER: u8 = 0x10;
pub(super) const LOCK: u8 = 0x18;
pub(super) const LOG_OFF: u8 = 0x30;
pub(super) const X_BUS: u8 = 0x40;
pub(super) const SUBSCRIBE: u8 = 0x50;
/// Each of these two reads a setting, and the header after it writes that setting.
pub(super) const LOCOMOTIVE_MODE: u8 = 0x60;
pub(super) const ACCESSORY_MODE: u8 = 0x70;
pub(super) const R_BUS: u8 = 0x80;
pub(super) const ASK_R_BUS: u8 = 0x81;
pub(super) const DETECTOR: u8 = 0xA4;

/// Bits of the status.
pub(super) const EMERGENCY_STOP: u8 = 0x01;
pub(super) const POWER_OFF: u8 = 0x02;
pub(super) const SHORT_CIRCUIT: u8 = 0x04;
pub(super) const PROGRAMMING: u8 = 0x20;

/// Inputs in each of the two R-Bus groups.
pub(super) const GROUP_SIZE: u16 = 80;

pub(super) fn record(header: u8, data: &[u8]) -> Vec<u8> {
    let checksum = (header == X_BUS).then(|| xor(data));
    let length = 4 + data.len() as u8 + u8::from(checksum.is_some());
    [length, 0, header, 0].into_iter().chain(data.iter().copied()).chain(checksum).collect()
}

/// The header and data of each sound record. After a bad length nothing more can be found.
pub(super) fn records(mut datagram: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let next = move || {
        let length = u16::from_le_bytes(*datagram.first_chunk()?);
        let (record, rest) = datagram.split_at_checked(length.into()).filter(|_| length >= 4)?;
        datagram = rest;
        Some(record)
    };
    std::iter::from_fn(next).filter_map(|record| match record[2..] {
        [X_BUS, 0, ref data @ .., checksum] if xor(data) == checksum => Some((X_BUS, data)),
        [header, 0, ref data @ ..] if header != X_BUS => Some((header, data)),
        _ => None,
    })
}
