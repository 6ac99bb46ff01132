//! Roco's Z21 LAN protocol: binary records in UDP datagrams.

mod client;
mod emulation;
mod records;

pub(crate) use client::Z21Client;
pub(crate) use emulation::Z21Emulation;
