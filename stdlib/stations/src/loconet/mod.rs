//! LocoNet over TCP: bus messages in hexadecimal, a line each, as an LbServer carries them.

mod client;
mod emulation;
mod lines;
mod message;

pub(crate) use client::LoconetClient;
pub(crate) use emulation::LoconetEmulation;
