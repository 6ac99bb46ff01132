//! Relay's standard library.
//!
//! Whatever calls back into a script is written in Relay, in `scripts/`, and compiled
//! when this crate is built. The rest is natives. One that meets an instance, whose class may have
//! its own `asString` or `==`, ends by calling the part in Relay.

mod arguments;
mod array;
mod coroutine;
mod dictionary;
mod json;
mod math;
mod railway;
mod scripts;
mod string;
mod text;
mod value;

pub use json::allow_json_folder;
use railyard_bytecode::Program;
use railyard_vm::{Failure, Native, Vm};

/// A name is looked for from the last table back, so the most used come last.
const NATIVES: [&[Native]; 9] = [
    railway::NATIVES,
    coroutine::NATIVES,
    json::NATIVES,
    math::NATIVES,
    dictionary::NATIVES,
    string::NATIVES,
    array::NATIVES,
    value::NATIVES,
    text::NATIVES,
];

/// Installs what `program` needs, before it is loaded.
pub fn install(vm: &mut Vm, program: &Program) -> Result<(), Failure> {
    vm.enter(|ctx| NATIVES.into_iter().for_each(|table| ctx.install(table)));
    scripts::load_for(vm, program)
}
