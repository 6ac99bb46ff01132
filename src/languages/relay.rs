//! Relay's front end and library, joined to the toolchain.

use super::Language;

pub(super) struct Relay;

impl Language for Relay {
    fn name(&self) -> &'static str {
        "relay"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["relay", "rl"]
    }
}
