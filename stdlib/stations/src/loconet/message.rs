//! Bus messages. Only the first byte has its top bit set, and all bytes XOR to `FF`.

use railyard_layout::Output;

use crate::wire::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Message {
    Track(Track),
    FindSlot {
        address: u16,
    },
    /// A move of the slot to itself, which marks it as in use.
    TakeSlot {
        slot: u8,
    },
    ReadSlot {
        slot: u8,
    },
    SlotData(SlotData),
    SlotStatus {
        slot: u8,
        status: u8,
    },
    Speed {
        slot: u8,
        bits: u8,
    },
    /// Direction and F0 to F4 always travel together.
    Direction {
        slot: u8,
        is_forward: bool,
        functions: u32,
    },
    /// Bit `n` of `functions` is F`n`. Only the group's bits travel.
    Functions {
        slot: u8,
        group: SlotGroup,
        functions: u32,
    },
    /// A DCC packet, for the functions that a slot has no room for.
    Packet {
        address: u16,
        group: PacketGroup,
        functions: u32,
    },
    Switch {
        number: u16,
        output: Output,
        activate: bool,
    },
    Sensor {
        number: u16,
        occupied: bool,
    },
    /// The station turned down a message with this opcode.
    Refused {
        opcode: u8,
    },
    /// Well-formed, but nothing to us.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct SlotData {
    pub slot: u8,
    pub status: u8,
    pub address: u16,
    pub speed: Speed,
    /// F0 to F8.
    pub functions: u32,
    pub track: Track,
}

/// Bits of a slot's status.
pub(super) const USE: u8 = 0x30;
pub(super) const IN_USE: u8 = 0x30;
pub(super) const COMMON: u8 = 0x10;
pub(super) const STEP_MODE: u8 = 0x03;

pub(super) const FIND_SLOT: u8 = 0xBF;
pub(super) const SWITCH: u8 = 0xB0;

/// F0 to F4.
pub(super) const WITH_DIRECTION: u32 = 0x1F;

/// The last two are Uhlenbrock's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotGroup {
    F5To8,
    F9To12,
    F13To19,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum PacketGroup {
    F9To12,
    F13To20,
    F21To28,
}

impl SlotGroup {
    pub fn mask(self) -> u32 {
        [0x0F << 5, 0x0F << 9, 0x7F << 13][self as usize]
    }
}

impl PacketGroup {
    pub fn mask(self) -> u32 {
        [0x0F << 9, 0xFF << 13, 0xFF << 21][self as usize]
    }
}

fn packed(functions: u32, mask: u32) -> u8 {
    ((functions & mask) >> mask.trailing_zeros()) as u8
}

fn unpacked(bits: u8, mask: u32) -> u32 {
    u32::from(bits) << mask.trailing_zeros() & mask
}

/// Sources disagree on the direction bit. As in JMRI, a clear bit is forward.
const REVERSE: u8 = 0x20;

fn dirf(is_forward: bool, functions: u32) -> u8 {
    first_group(functions) | if is_forward { 0 } else { REVERSE }
}

fn halves(number: u16) -> [u8; 2] {
    [(number >> 7) as u8, number as u8 & 0x7F]
}

fn joined(high: u8, low: u8) -> u16 {
    u16::from(high) << 7 | u16::from(low)
}

impl Message {
    pub fn encode(self) -> Vec<u8> {
        let mut bytes = match self {
            Self::Track(Track::Off) => vec![0x82],
            Self::Track(Track::On) => vec![0x83],
            Self::Track(Track::Halted) => vec![0x85],
            Self::FindSlot { address } => [&[FIND_SLOT][..], &halves(address)].concat(),
            Self::TakeSlot { slot } => vec![0xBA, slot, slot],
            Self::ReadSlot { slot } => vec![0xBB, slot, 0],
            Self::SlotData(SlotData { slot, status, address, speed, functions, track }) => {
                let [high, low] = halves(address);
                let track =
                    0x04 | u8::from(track != Track::Halted) << 1 | u8::from(track != Track::Off);
                let (dirf, f5) =
                    (dirf(speed.is_forward, functions), packed(functions, SlotGroup::F5To8.mask()));
                vec![0xE7, 0x0E, slot, status, low, speed.bits(), dirf, track, 0, high, f5, 0, 0]
            }
            Self::SlotStatus { slot, status } => vec![0xB5, slot, status],
            Self::Speed { slot, bits } => vec![0xA0, slot, bits],
            Self::Direction { slot, is_forward, functions } => {
                vec![0xA1, slot, dirf(is_forward, functions)]
            }
            Self::Functions { slot, group, functions } => {
                match (group, packed(functions, group.mask())) {
                    (SlotGroup::F5To8, bits) => vec![0xA2, slot, bits],
                    (SlotGroup::F9To12, bits) => vec![0xA3, slot, bits],
                    (SlotGroup::F13To19, bits) => vec![0xD4, 0x20, slot, 0x08, bits],
                }
            }
            Self::Packet { address, group, functions } => encode_packet(address, group, functions),
            Self::Switch { number, output, activate } => {
                let [high, low] = halves(number - 1);
                vec![
                    SWITCH,
                    low,
                    high | u8::from(output == Output::Green) << 5 | u8::from(activate) << 4,
                ]
            }
            Self::Sensor { number, occupied } => {
                let ([high, low], odd) = (halves((number - 1) >> 1), (number - 1) as u8 & 1);
                vec![0xB2, low, 0x40 | odd << 5 | u8::from(occupied) << 4 | high]
            }
            Self::Refused { opcode } => vec![0xB4, opcode & 0x7F, 0],
            // "Busy", which every device ignores.
            Self::Other => vec![0x81],
        };
        bytes.push(!xor(&bytes));
        bytes
    }

    /// Gives nothing for bytes that are not one well-formed message.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let length = match *bytes {
            [0x80..0xA0, ..] => 2,
            [0xA0..0xC0, ..] => 4,
            [0xC0..0xE0, ..] => 6,
            [0xE0..=0xFF, length, ..] => length.into(),
            _ => return None,
        };
        if bytes.len() != length || xor(bytes) != 0xFF || !bytes[1..].is_ascii() {
            return None;
        }
        let functions = |slot, group: SlotGroup, bits| Self::Functions {
            slot,
            group,
            functions: unpacked(bits, group.mask()),
        };
        Some(match bytes[..length - 1] {
            [0x82] => Self::Track(Track::Off),
            [0x83] => Self::Track(Track::On),
            [0x85] => Self::Track(Track::Halted),
            [FIND_SLOT, high, low] => Self::FindSlot { address: joined(high, low) },
            [0xBA, slot, to] if slot == to => Self::TakeSlot { slot },
            [0xBB, slot, 0] => Self::ReadSlot { slot },
            [0xE7, 0x0E, slot, status, low, speed, dirf, track, _, high, f5, ..] => {
                Self::SlotData(SlotData {
                    slot,
                    status,
                    address: joined(high, low),
                    speed: Speed::from_bits(speed, dirf & REVERSE == 0),
                    functions: from_first_group(dirf) | unpacked(f5, SlotGroup::F5To8.mask()),
                    track: [Track::Off, Track::Halted, Track::Off, Track::On]
                        [usize::from(track & 3)],
                })
            }
            [0xB5, slot, status] => Self::SlotStatus { slot, status },
            [0xA0, slot, bits] => Self::Speed { slot, bits },
            [0xA1, slot, dirf] => Self::Direction {
                slot,
                is_forward: dirf & REVERSE == 0,
                functions: from_first_group(dirf),
            },
            [0xA2, slot, bits] => functions(slot, SlotGroup::F5To8, bits),
            [0xA3, slot, bits] => functions(slot, SlotGroup::F9To12, bits),
            [0xD4, 0x20, slot, 0x08, bits] => functions(slot, SlotGroup::F13To19, bits),
            [0xED, 0x0B, 0x7F, size, top_bits, ref low_bits @ ..] => {
                decode_packet(size, top_bits, low_bits).unwrap_or(Self::Other)
            }
            [SWITCH, low, rest] => Self::Switch {
                number: joined(rest & 0x0F, low) + 1,
                output: output_of(rest & 0x20 != 0),
                activate: rest & 0x10 != 0,
            },
            [0xB2, low, rest] => Self::Sensor {
                number: (joined(rest & 0x0F, low) << 1 | u16::from(rest >> 5 & 1)) + 1,
                occupied: rest & 0x10 != 0,
            },
            [0xB4, opcode, 0] => Self::Refused { opcode: opcode | 0x80 },
            _ => Self::Other,
        })
    }
}

/// How often the station puts a packet on the rails.
const PACKET_REPEATS: u8 = 3;

fn encode_packet(address: u16, group: PacketGroup, functions: u32) -> Vec<u8> {
    let mut packet = address_bytes(address)[usize::from(address < 128)..].to_vec();
    match (group, packed(functions, group.mask())) {
        (PacketGroup::F9To12, bits) => packet.push(0xA0 | bits),
        (PacketGroup::F13To20, bits) => packet.extend([0xDE, bits]),
        (PacketGroup::F21To28, bits) => packet.extend([0xDF, bits]),
    }
    let top_bits = packet.iter().rev().fold(0, |bits, byte| bits << 1 | byte >> 7);
    let mut bytes =
        vec![0xED, 0x0B, 0x7F, (packet.len() as u8) << 4 | PACKET_REPEATS, 0x20 | top_bits];
    bytes.extend(packet.iter().map(|byte| byte & 0x7F));
    bytes.resize(10, 0);
    bytes
}

fn decode_packet(size: u8, top_bits: u8, low_bits: &[u8]) -> Option<Message> {
    let whole = |(low, place): (&u8, u8)| low | (top_bits >> place & 1) << 7;
    let packet: Vec<u8> = low_bits.iter().zip(0..size >> 4).map(whole).collect();
    let (address, instruction) = match packet[..] {
        [short @ 1..0x80, ref rest @ ..] => (short.into(), rest),
        [high @ 0xC0..0xE8, low, ref rest @ ..] => (address_of(high, low), rest),
        _ => return None,
    };
    let (group, bits) = match *instruction {
        [bits @ 0xA0..0xB0] => (PacketGroup::F9To12, bits),
        [0xDE, bits] => (PacketGroup::F13To20, bits),
        [0xDF, bits] => (PacketGroup::F21To28, bits),
        _ => return None,
    };
    Some(Message::Packet { address, group, functions: unpacked(bits, group.mask()) })
}
