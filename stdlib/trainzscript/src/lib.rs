//! The natives behind TrainzScript's built-in classes, which the compiler's `library/` declares.
//!
//! A string argument arrives as bytes, as a text constant or as null, and no native keeps it.
//! Names and signatures are part of every stored program: add to them, and never change one.

mod args;
mod assets;
mod foreign;
mod host;
mod ledger;
mod messages;
mod objects;
mod railway;
mod sequences;
mod soup;
mod stretches;
mod strings;
mod threads;

use railyard_vm::Ctx;

pub use host::Log;
pub use railway::wanted_classes;
pub use stretches::Stretch;
pub use threads::resume_deliveries;

pub const CLEAR_MESSAGES: &str = "trainz.Messages.Clear";
pub const FIND_OBJECT: &str = "trainz.Objects.Find";

/// What a run needs of the library.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// Prints each message and each recorded call.
    pub traces: bool,
    /// Keeps what [`longest_stretches`] reports. Compiled code counts steps only under a limit.
    pub measures_stretches: bool,
    /// Whether the program imports [`CLEAR_MESSAGES`]. If not, posted messages need no index.
    pub clears_messages: bool,
    /// Whether it imports [`FIND_OBJECT`]. If not, no id can keep an object alive.
    pub finds_objects: bool,
}

pub fn install(ctx: &mut Ctx, settings: Settings, log: Log) {
    ctx.provide(settings);
    ctx.provide(log);
    if settings.measures_stretches {
        stretches::start(ctx);
    }
    for natives in [
        foreign::NATIVES,
        railway::NATIVES,
        assets::NATIVES,
        soup::NATIVES,
        strings::NATIVES,
        messages::NATIVES,
        objects::NATIVES,
        threads::NATIVES,
        host::NATIVES,
        sequences::NATIVES,
    ] {
        ctx.install(natives);
    }
}

/// For each thread method, its longest run without blocking. The longest comes first.
pub fn longest_stretches(ctx: &mut Ctx) -> Vec<Stretch> {
    stretches::report(ctx)
}

/// A table of natives, each named `trainz.` and what is given.
macro_rules! natives {
    ($($name:literal $signature:literal $(as $intrinsic:ident)? => $run:expr,)*) => {
        &[$(railyard_vm::Native::new(concat!("trainz.", $name), $signature, $run)
            $(.intrinsic(railyard_vm::Intrinsic::$intrinsic))?),*]
    };
}
use natives;
