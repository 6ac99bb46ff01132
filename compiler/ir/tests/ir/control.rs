//! Variables, edges and handlers.

use super::*;

#[test]
fn an_unset_variable_reads_as_zero() {
    let module = module_of(&[], |f| {
        let types = [Type::Any, Type::Int, Type::Single, Type::Text, Type::Cell];
        let zeros = types.map(|ty| {
            let variable = f.variable(ty);
            f.get(variable)
        });
        let all = f.op(Op::NewArray, &zeros);
        f.ret(all);
    });
    assert_code(
        module,
        r#"0  r0 = NewCell null
           1  r1 = NewArray null, 0, 0.0f, "", r0
           2  Return r1"#,
    );
}

#[test]
fn code_after_a_terminator_is_dropped() {
    let module = module_of(&[Type::Any], |f| {
        f.ret(Value::int(1));
        let called = f.op(Op::CallValue, &[f.param(0)]);
        f.throw(called);
    });
    assert_code(module, "0  Return 1");
}

#[test]
fn a_block_can_be_left_open_and_come_back_to() {
    let module = module_of(&[Type::Any], |f| {
        let (x, entry, later) = (f.variable(Type::Any), f.current_block(), f.block());
        f.set(x, Value::int(1));
        f.switch_to(later);
        update(f, x, ADD, Value::int(10));
        return_variable(f, x);
        f.switch_to(entry);
        update(f, x, ADD, Value::int(100));
        f.jump(later);
    });
    assert_code(module, "0  Return 111");
}

#[test]
fn a_loop_can_have_two_entries() {
    let module = module_of(&[Type::Any, Type::Int], |f| {
        let (n, first, second, exit) = (f.variable(Type::Int), f.block(), f.block(), f.block());
        f.set(n, f.param(1));
        f.branch(f.param(0), first, second);
        f.switch_to(first);
        update(f, n, INT_ADD, Value::int(1));
        f.enter(second);
        update(f, n, INT_ADD, Value::int(2));
        let again = f.op(Op::CallValue, &[f.param(0)]);
        f.branch(again, first, exit);
        f.switch_to(exit);
        return_variable(f, n);
    });
    assert_code(
        module,
        "0  JumpUnless(2) r0
         1  r1 = Arith(Int, Add) r1, 1
         2  r1 = Arith(Int, Add) r1, 2
         3  r2 = CallValue r0
         4  JumpUnless(6) r2
         5  Jump(1)
         6  Return r1",
    );
}

#[test]
fn variables_that_exchange_values_go_through_a_spare_register() {
    let module = module_of(&[Type::Any, Type::Any], |f| {
        let (a, b, header) = (f.variable(Type::Any), f.variable(Type::Any), f.block());
        f.set(a, f.param(0));
        f.set(b, f.param(1));
        f.enter(header);
        let (old_a, old_b) = (f.get(a), f.get(b));
        f.op(Op::CallValue, &[old_a]);
        f.set(a, old_b);
        f.set(b, old_a);
        f.jump(header);
    });
    assert_code(
        module,
        "0  CallValue r0
         1  r2 = Move r0
         2  r0 = Move r1
         3  r1 = Move r2
         4  Jump(0)",
    );
}

#[test]
fn an_empty_loop_still_takes_steps() {
    let module = module_of(&[], |f| {
        let (first, second) = (f.block(), f.block());
        f.enter(first);
        f.enter(second);
        f.jump(first);
    });
    assert_code(module, "0  Jump(0)");
}

#[test]
fn a_sparse_switch_has_a_table_for_each_cluster() {
    let module = module_of(&[Type::Int], |f| {
        let arms = [f.block(), f.block(), f.block()];
        let cases = [(i32::MAX, arms[1]), (3, arms[1]), (1, arms[0]), (3, arms[0])];
        f.switch(f.param(0), &cases, arms[2]);
        for (result, arm) in (10..).zip(arms) {
            f.switch_to(arm);
            f.ret(Value::int(result));
        }
    });
    assert_code(
        module,
        "0  Switch(0) r0
         1  Switch(1) r0
         2  Return 12
         3  Return 10
         4  Return 11
         switch 0 from 1: 3, 1, 4
         switch 1 from 2147483647: 4",
    );
}

#[test]
fn a_handler_sees_the_latest_value_of_a_variable() {
    let module = module_of(&[Type::Any], |f| {
        let (stage, handler) = (f.variable(Type::Int), f.block());
        f.set_handler(Some(handler));
        for number in [1, 2] {
            f.set(stage, Value::int(number));
            f.op(Op::CallValue, &[f.param(0)]);
        }
        f.set_handler(None);
        let last = f.op(Op::CallValue, &[f.param(0)]);
        f.ret(last);
        f.switch_to(handler);
        let seen = [f.get(stage), f.error_record(handler)];
        let both = f.op(Op::NewArray, &seen);
        f.ret(both);
    });
    assert_code(
        module,
        "0  CallValue r0
         1  CallValue r0
         2  r0 = CallValue r0
         3  Return r0
         4  r1 = Move 1
         5  r0 = Move r2
         6  Jump(9)
         7  r1 = Move 2
         8  r0 = Move r2
         9  r0 = NewArray r1, r0
         10  Return r0
         handler 0..1: 4, record in r2
         handler 1..2: 7, record in r2",
    );
}

#[test]
fn a_variable_that_changes_under_a_handler_keeps_one_register() {
    let module = module_of(&[Type::Any], |f| {
        let (total, handler) = (f.variable(Type::Any), f.block());
        f.set(total, f.param(0));
        f.set_handler(Some(handler));
        update(f, total, ADD, Value::int(1));
        update(f, total, ADD, Value::int(2));
        f.set_handler(None);
        f.enter(handler);
        return_variable(f, total);
    });
    assert_code(
        module,
        "0  r0 = DynamicArith(Add) r0, 1
         1  r0 = DynamicArith(Add) r0, 2
         2  Return r0
         handler 0..2: 2, record in r1",
    );
}

#[test]
fn a_handler_that_retries_is_reached_forwards() {
    let module = module_of(&[Type::Any], |f| {
        let retry = f.block();
        f.enter(retry);
        f.set_handler(Some(retry));
        f.throw(f.param(0));
    });
    assert_code(
        module,
        "0  Throw r0
         1  Jump(0)
         handler 0..1: 1, record in r1",
    );
}
