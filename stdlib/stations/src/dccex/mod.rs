//! DCC-EX: ASCII between `<` and `>`, over TCP or a serial line.

mod client;
mod emulation;
mod frames;

pub(crate) use client::DccExClient;
pub(crate) use emulation::DccExEmulation;
