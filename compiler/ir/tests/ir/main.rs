//! The IR through its public interface. Optimisations are judged by the bytecode that they leave.

mod control;
mod generators;
mod optimisations;
mod random_graphs;
mod refusals;

use railyard_bytecode::{
    Arith, Comparison, FuncId, Names, Numeric, Op, Signature, Type, Verified, verify,
};
use railyard_ir::{FunctionBuilder, Module, Passes, Value, Variable, compile};
use railyard_source::Sources;

const ADD: Op = Op::DynamicArith(Arith::Add);
const LESS: Op = Op::DynamicCompare(Comparison::Lt);
const INT_ADD: Op = Op::Arith(Numeric::Int, Arith::Add);

/// Adds a function that gives any value.
fn define(
    module: &mut Module,
    name: &str,
    params: &[Type],
    write: impl FnOnce(&mut FunctionBuilder),
) -> FuncId {
    let id = module.declare_function(name, Signature::new(params, Type::Any));
    let mut f = module.build(id);
    write(&mut f);
    module.define(f)
}

fn module_of(params: &[Type], write: impl FnOnce(&mut FunctionBuilder)) -> Module {
    let mut module = Module::default();
    define(&mut module, "f", params, write);
    module
}

/// Also checks that the module verifies with the passes off.
fn build(module: Module) -> Verified {
    let build = |module, passes| verify(compile(module, &Sources::default(), passes).unwrap());
    build(module.clone(), Passes::Off).unwrap();
    build(module, Passes::On).unwrap()
}

/// Compares the code and tables of the module's first function with `expected`.
#[track_caller]
fn assert_code(module: Module, expected: &str) {
    let program = build(module);
    let text = Names(&program).function(&program.functions[0]);
    let actual = text.lines().skip(1).map(str::trim).filter(|line| !line.starts_with("registers"));
    let actual = actual.collect::<Vec<_>>().join("\n");
    let expected = expected.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
    assert!(actual == expected, "the code is:\n{actual}\n");
}

/// `variable = variable op operand`
fn update(f: &mut FunctionBuilder, variable: Variable, op: Op, operand: Value) {
    let old = f.get(variable);
    let new = f.op(op, &[old, operand]);
    f.set(variable, new);
}

fn return_variable(f: &mut FunctionBuilder, variable: Variable) {
    let value = f.get(variable);
    f.ret(value);
}

/// `while counter < limit { body; counter += 1 }`, from 0, with dynamic operations.
fn count_to(
    f: &mut FunctionBuilder,
    limit: Value,
    write: impl FnOnce(&mut FunctionBuilder, Value),
) -> Variable {
    let (counter, header, body, exit) = (f.variable(Type::Any), f.block(), f.block(), f.block());
    f.set(counter, Value::int(0));
    f.enter(header);
    let count = f.get(counter);
    let more = f.op(LESS, &[count, limit]);
    f.branch(more, body, exit);
    f.switch_to(body);
    write(f, count);
    update(f, counter, ADD, Value::int(1));
    f.jump(header);
    f.switch_to(exit);
    counter
}
