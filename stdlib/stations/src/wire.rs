//! What is said to a station and heard from it, in its own numbers but in no protocol.

use std::time::{Duration, Instant};

use railyard_layout::{Bus, Millis, Output, Protocol};

/// A protocol, from the computer's side.
pub(crate) trait Client: Send {
    fn order(&mut self, order: Order, exchange: &mut Exchange);

    /// Takes bytes in whatever pieces they came. Whatever they are, memory stays bounded.
    fn receive(&mut self, bytes: &[u8], exchange: &mut Exchange);

    /// Does what is due, and says when more will be.
    fn tick(&mut self, _: &mut Exchange) -> Option<Instant> {
        None
    }

    /// Whether an order is still to be sent or confirmed.
    fn is_busy(&self) -> bool {
        false
    }

    /// Whether an accessory's order has yet to reach the station.
    fn holds_an_output(&self) -> bool {
        false
    }

    /// How long the feedbacks may take to answer a survey.
    fn survey_time(&self) -> Duration {
        Duration::from_millis(1500)
    }

    /// Forgets what belonged to a connection that is gone.
    fn reset(&mut self);
}

/// What one call of a client gives.
pub(crate) struct Exchange {
    pub now: Instant,
    /// Each is written in one piece.
    pub writes: Vec<Vec<u8>>,
    pub news: Vec<News>,
}

impl Exchange {
    pub fn at(now: Instant) -> Self {
        Self { now, writes: Vec::new(), news: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    /// Asks for [`News::Greeted`] and the state of the track.
    Greet,
    /// Sets the station up for the layout's equipment.
    Prepare,
    /// Asks for the state of every feedback.
    Survey,
    KeepAlive,
    Speed {
        address: u16,
        speed: Speed,
    },
    Function {
        address: u16,
        number: u8,
        active: bool,
    },
    Output {
        pulse: Pulse,
        activate: bool,
    },
    Power(bool),
    /// Goes ahead of whatever is waiting, and cancels waiting speeds.
    EmergencyStop,
    /// Gives back what `Greet` and `Prepare` took.
    Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum News {
    /// A well-formed message of any kind.
    Alive,
    Greeted,
    Track(Track),
    Speed {
        address: u16,
        speed: Speed,
    },
    /// Bit `n` is F`n`. Only those in `mask` are known.
    Functions {
        address: u16,
        mask: u32,
        bits: u32,
    },
    Output {
        number: u16,
        output: Output,
    },
    Sensor {
        sensor: Sensor,
        occupied: bool,
    },
    Warning(String),
    /// The station cannot be used, for this reason.
    Unusable(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Track {
    On,
    Off,
    /// Powered, but under an emergency stop.
    Halted,
}

impl Track {
    pub fn powered(on: bool) -> Self {
        if on { Self::On } else { Self::Off }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Speed {
    pub step: u8,
    /// As the decoder sees it.
    pub is_forward: bool,
}

impl Speed {
    pub const AT_REST: Self = Self { step: 0, is_forward: true };

    /// The seven speed bits of an emergency stop.
    pub const EMERGENCY: u8 = 1;

    /// An emergency stop reads as step 0.
    pub fn from_bits(bits: u8, is_forward: bool) -> Self {
        Self { step: (bits & 0x7F).saturating_sub(1), is_forward }
    }

    pub fn bits(self) -> u8 {
        self.step + u8::from(self.step > 0)
    }

    /// The speed bits below the direction, as DCC itself has them.
    pub fn from_byte(byte: u8) -> Self {
        Self::from_bits(byte, byte & 0x80 != 0)
    }

    pub fn byte(self) -> u8 {
        self.bits() | u8::from(self.is_forward) << 7
    }

    #[must_use]
    pub fn stopped(self) -> Self {
        Self { step: 0, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pulse {
    /// As the station's own handset shows it, from 1.
    pub number: u16,
    pub protocol: Protocol,
    pub output: Output,
    pub millis: Millis,
}

impl Pulse {
    pub const USUAL_MILLIS: Millis = 100;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sensor {
    /// Only a Z21 has two. DCC-EX's sensors count as R-Bus.
    pub bus: Bus,
    pub number: u16,
}

/// GREEN is DCC's direction bit 1.
pub(crate) fn output_of(is_green: bool) -> Output {
    if is_green { Output::Green } else { Output::Red }
}

pub(crate) fn with_bit(bits: u32, number: u8, is_set: bool) -> u32 {
    bits & !(1 << number) | u32::from(is_set) << number
}

/// DCC puts F0 above F1 to F4, and both the Z21 and LocoNet copy it.
pub(crate) fn first_group(functions: u32) -> u8 {
    ((functions & 1) << 4 | functions >> 1 & 0x0F) as u8
}

pub(crate) fn from_first_group(group: u8) -> u32 {
    u32::from(group >> 4 & 1 | (group & 0x0F) << 1)
}

/// A locomotive's address in two bytes, with DCC's mark on a long one.
pub(crate) fn address_bytes(address: u16) -> [u8; 2] {
    if address < 128 { address } else { address | 0xC000 }.to_be_bytes()
}

pub(crate) fn address_of(high: u8, low: u8) -> u16 {
    u16::from_be_bytes([high & 0x3F, low])
}

pub(crate) fn xor(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum ^ byte)
}
