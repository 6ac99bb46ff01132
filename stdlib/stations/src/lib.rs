//! Real command stations, and servers that play them.
//!
//! ```text
//! Railway ── Connection ──┬── link ── client ── transport ── station
//!            (tracker)    └── link ── …
//! ```
//!
//! Each protocol has a codec, a client and an emulation, none of which does I/O or reads a clock.
//! A *link* runs one client on a thread of its own, so pulses, keep-alives and stops never wait
//! for a script. The [`Connection`] is the railway's driver: it turns commands into orders for
//! the links, and their news into reports.

mod connection;
mod dccex;
mod dialect;
mod equipment;
mod link;
mod loconet;
mod loopback;
mod server;
#[cfg(test)]
mod vectors;
mod wire;
mod z21;

pub use connection::{Connection, Host, Stations, check};
pub use dialect::Dialect;
pub use link::Safety;
pub use loopback::Loopback;
pub use server::{Mischief, Server, ServerOptions};
