//! Relay's standard library.
//!
//! Whatever calls back into a script is written in Relay, in `core/` and `game/`, and compiled
//! when this crate is built. The rest is natives. One that meets an instance, whose class may have
//! its own `asString` or `==`, ends by calling the part in Relay.

mod arguments;
mod array;
mod coroutine;
mod dictionary;
mod json;
mod math;
mod railway;
mod string;
mod text;
mod value;

use railyard_bytecode::{Program, decode, verify};
use railyard_vm::{Failure, FailureKind, Native, Vm};

const NATIVES: [&[Native]; 8] = [
    coroutine::NATIVES,
    json::NATIVES,
    math::NATIVES,
    dictionary::NATIVES,
    string::NATIVES,
    array::NATIVES,
    text::NATIVES,
    value::NATIVES,
];

const CORE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/core.rbc"));
const GAME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/game.rbc"));

/// Installs what `program` needs, before it is loaded.
pub fn install(vm: &mut Vm, program: &Program) -> Result<(), Failure> {
    vm.enter(|ctx| NATIVES.into_iter().for_each(|table| ctx.install(table)));
    load(vm, CORE)?;
    let is_game =
        |name: &str| name.starts_with("relay.sim.") || name.starts_with("relay.railroader.");
    if program.imports.iter().any(|import| is_game(&import.name)) {
        vm.enter(|ctx| ctx.install(railway::NATIVES));
        load(vm, GAME)?;
    }
    Ok(())
}

/// Loads a library, and runs its top level.
fn load(vm: &mut Vm, library: &[u8]) -> Result<(), Failure> {
    let program =
        verify(decode(library).expect("the build made it")).expect("the build verified it");
    vm.call(
        |ctx| match ctx.load(program) {
            Ok(_) => Err(ctx.tail_call_export(Program::ENTRY, &[])),
            Err(refusal) => Err(ctx.halt(FailureKind::Limit, refusal.to_string())),
        },
        |_, _| (),
    )
}
