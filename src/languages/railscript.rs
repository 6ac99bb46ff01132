//! RailScript's front end and library, joined to the toolchain.

use super::Language;

pub(super) struct RailScript;

impl Language for RailScript {
    fn name(&self) -> &'static str {
        "railscript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["rail"]
    }
}
