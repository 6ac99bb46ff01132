//! TrainzScript's front end and library, joined to the toolchain.

use super::Language;

pub(super) struct TrainzScript;

impl Language for TrainzScript {
    fn name(&self) -> &'static str {
        "trainzscript"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["gs"]
    }
}
