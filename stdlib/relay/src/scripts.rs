//! The parts of the library that are written in Relay. A run loads only those that it can reach,
//! since loading all of them would take longer than the rest of starting up.

use railyard_bytecode::{Program, decode, verify};
use railyard_vm::{Failure, FailureKind, Vm};

struct Part {
    bytecode: &'static [u8],
    need: Need,
}

enum Need {
    Always,
    /// By a program with an import that starts with one of these.
    Imports(&'static [&'static str]),
    /// By a program that names one of these members.
    Members(&'static [&'static str]),
}

macro_rules! part {
    ($name:literal, $need:expr) => {
        Part { bytecode: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".rbc")), need: $need }
    };
}

/// A part may need only those before it.
const PARTS: &[Part] = &[
    part!("core", Need::Always),
    part!("arrayMembers", Need::Members(&["map", "filter", "sorted", "sortedBy"])),
    part!("range", Need::Imports(&["relay.range."])),
    part!("vector", Need::Imports(&["relay.vector."])),
    part!("coroutine", Need::Imports(&["relay.coroutine."])),
    part!("log", Need::Imports(&["relay.log."])),
    part!("game", Need::Imports(&["relay.railroader.", "relay.sim."])),
];

pub fn load_for(vm: &mut Vm, program: &Program) -> Result<(), Failure> {
    let mut needed: Vec<Program> = Vec::new();
    for part in PARTS.iter().rev() {
        if [program].into_iter().chain(&needed).any(|user| part.is_needed_by(user)) {
            needed.push(decode(part.bytecode).expect("the build made it"));
        }
    }
    needed.into_iter().rev().try_for_each(|part| load(vm, part))
}

impl Part {
    fn is_needed_by(&self, program: &Program) -> bool {
        match self.need {
            Need::Always => true,
            Need::Imports(groups) => (program.imports.iter())
                .any(|import| groups.iter().any(|group| import.name.starts_with(group))),
            Need::Members(names) => program.strings.iter().any(|text| names.contains(&&**text)),
        }
    }
}

/// Loads a part, and runs its top level.
fn load(vm: &mut Vm, part: Program) -> Result<(), Failure> {
    let part = verify(part).expect("the build verified it");
    vm.call(
        |ctx| match ctx.load(part) {
            Ok(_) => Err(ctx.tail_call_export(Program::ENTRY, &[])),
            // Only a lack of memory can refuse the library's own code.
            Err(refusal) => Err(ctx.halt(FailureKind::Limit, refusal.to_string())),
        },
        |_, _| (),
    )
}
