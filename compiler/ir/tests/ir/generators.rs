//! The state machine that `yield` becomes.

use super::*;

fn generator_of(write: impl FnOnce(&mut FunctionBuilder, Value)) -> Module {
    let mut module = Module::default();
    let id = module.declare_generator("g");
    let mut f = module.build(id);
    let slot = f.add_capture(Type::Any);
    let captured = f.op(Op::GetCapture(slot), &[]);
    write(&mut f, captured);
    module.define(f);
    module
}

#[test]
fn a_counter_is_saved_as_an_int_and_a_capture_is_read_again() {
    let module = generator_of(|f, limit| {
        let counter = count_to(f, limit, |f, count| f.yield_value(count));
        return_variable(f, counter);
    });
    assert_eq!(build(module.clone()).functions[0].captures[3..], [Type::Int]);
    assert_code(
        module,
        "0  Switch(0) r0
         1  r1 = GetCapture(2)
         2  r0 = Move 0
         3  r2 = DynamicCompare(Lt) r0, r1
         4  JumpUnless(12) r2
         5  SetCapture(3) r0
         6  SetCapture(0) 1
         7  Return r0
         8  r1 = GetCapture(2)
         9  r0 = GetCapture(3)
         10  r0 = Arith(Int, Add) r0, 1
         11  Jump(3)
         12  SetCapture(1) r0
         13  SetCapture(0) -2
         14  Return absent
         switch 0 from 1: 8",
    );
}

#[test]
fn a_cell_waits_as_any_value_and_is_let_go_when_dead() {
    let module = generator_of(|f, captured| {
        let cell = f.op(Op::NewCell, &[captured]);
        f.yield_value(Value::int(1));
        let held = f.op(Op::GetCell, &[cell]);
        f.yield_value(held);
    });
    assert_code(
        module,
        "0  Switch(0) r0
         1  r1 = GetCapture(2)
         2  r2 = NewCell r1
         3  SetCapture(3) r2
         4  SetCapture(0) 1
         5  Return 1
         6  r3 = GetCapture(3)
         7  r2 = Cast(cell) r3
         8  r1 = GetCell r2
         9  SetCapture(3) null
         10  SetCapture(0) 2
         11  Return r1
         12  SetCapture(3) null
         13  SetCapture(0) -2
         14  Return absent
         switch 0 from 1: 6, 12",
    );
}

#[test]
fn an_error_record_lasts_across_a_yield_in_its_handler() {
    let module = generator_of(|f, captured| {
        let handler = f.block();
        f.set_handler(Some(handler));
        f.throw(captured);
        f.set_handler(None);
        f.switch_to(handler);
        f.yield_value(Value::NULL);
        let record = f.error_record(handler);
        f.throw(record);
    });
    assert_code(
        module,
        "0  Switch(0) r0
         1  r1 = GetCapture(2)
         2  Throw r1
         3  SetCapture(3) r1
         4  SetCapture(0) 1
         5  Return null
         6  r1 = GetCapture(3)
         7  Throw r1
         switch 0 from 1: 6
         handler 2..3: 3, record in r1",
    );
}
