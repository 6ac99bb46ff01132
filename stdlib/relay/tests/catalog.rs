//! The compiler's table of the library agrees with the library.

use std::path::Path;

use railyard_bytecode::{Program, verify};
use railyard_ir::Passes;
use railyard_relay::library::{self, Builtin, Shape};
use railyard_source::{Goal, MemoryFiles, Session};
use railyard_vm::{Options, Vm};

/// The message of a call with the wrong number of arguments.
const WRONG_COUNT: &str = r#"
func isWrongCount(call) {
    let outcome = pcall(call)
    return !outcome[0] && outcome[1].contains(" takes ") && outcome[1].contains("given")
}
func steps() { yield }
"#;

#[test]
fn every_member_exists_and_takes_what_the_table_says() {
    let mut script = WRONG_COUNT.to_owned() + &uses("", library::GLOBALS);
    for module in library::MODULES {
        script += &format!("import {}\n", module.name);
        script += &uses(&format!("[{}][0].", module.name), module.members);
    }
    for (receiver, members) in [
        ("true.", library::VALUE_MEMBERS),
        ("1.", library::NUMBER_MEMBERS),
        ("\"a\".", library::STRING_MEMBERS),
        ("[].", library::ARRAY_MEMBERS),
        ("({}).", library::DICTIONARY_MEMBERS),
        ("steps().", library::GENERATOR_MEMBERS),
        ("(1...2).", library::RANGE_MEMBERS),
        ("Vector3(1, 2, 3).", library::VECTOR_MEMBERS),
    ] {
        script += &uses(receiver, members);
    }

    let files = MemoryFiles::default().with("catalog.relay", script);
    let mut session = Session::new(&files, Goal::Build);
    let module = railyard_relay::compile(&mut session, Some(Path::new("catalog.relay")), &[]);
    let program = railyard_ir::compile(module.unwrap(), &session.sources, Passes::On).unwrap();
    let mut vm = Vm::new(Options { output: Box::new(std::io::sink()), ..Options::default() });
    railyard_stdlib_relay::install(&mut vm, &program).unwrap();
    vm.enter(|ctx| ctx.load(verify(program).unwrap()).map(drop)).unwrap();
    vm.call(|ctx| Err(ctx.tail_call_export(Program::ENTRY, &[])), |_, _| ()).unwrap();
}

/// Reads each member, and calls each function with up to four nulls.
fn uses(owner: &str, members: &[Builtin]) -> String {
    let mut lines = String::new();
    for Builtin { name, shape, .. } in members {
        let is_function = matches!(shape, Shape::Function { .. } | Shape::Variadic { .. });
        lines += &format!("assert(({owner}{name} is Closure) == {is_function}, \"{name}\")\n");
        for count in (0..=4).filter(|_| is_function) {
            let call = format!("() => {owner}{name}({})", "null, ".repeat(count));
            let is_wrong = shape.operands_for(count).is_none();
            lines +=
                &format!("assert(isWrongCount({call}) == {is_wrong}, \"{name} with {count}\")\n");
        }
    }
    lines
}
