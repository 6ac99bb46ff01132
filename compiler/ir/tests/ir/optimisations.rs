//! What the passes remove, and what they must leave.

use railyard_bytecode::{Constant, GlobalId, Operand, Program, Test};

use super::*;

#[test]
fn a_counter_becomes_an_int_and_needs_no_move_in_the_loop() {
    let module = module_of(&[], |f| {
        let counter = count_to(f, Value::int(100), |_, _| {});
        return_variable(f, counter);
    });
    assert_code(
        module,
        "0  r0 = Move 0
         1  r1 = Compare(Int, Lt) r0, 100
         2  JumpUnless(5) r1
         3  r0 = Arith(Int, Add) r0, 1
         4  Jump(1)
         5  Return r0",
    );
}

#[test]
fn an_int_that_turns_into_a_float_stays_dynamic() {
    let module = module_of(&[], |f| {
        let sum = f.variable(Type::Any);
        f.set(sum, Value::int(0));
        count_to(f, Value::int(9), |f, count| {
            let half = f.op(Op::DynamicArith(Arith::Div), &[count, Value::int(2)]);
            update(f, sum, ADD, half);
        });
        return_variable(f, sum);
    });
    assert_code(
        module,
        "0  r1 = Move 0
         1  r0 = Move 0
         2  r2 = Compare(Int, Lt) r0, 9
         3  JumpUnless(9) r2
         4  r3 = Convert(Int, Float) r0
         5  r3 = Arith(Float, Div) r3, 2.0
         6  r1 = DynamicArith(Add) r1, r3
         7  r0 = Arith(Int, Add) r0, 1
         8  Jump(2)
         9  Return r1",
    );
}

#[test]
fn constants_fold_unless_they_would_fault() {
    let (int, long, float, single) = (Value::int, Value::long, Value::float, Value::single);
    let convert = |from, to| Op::Convert { from, to };
    let nan = Value::Const(Constant::Float(0x7ff8 << 48));
    let cases: [(Op, &[Value], Option<Value>); 19] = [
        (ADD, &[int(i32::MAX), int(1)], Some(int(i32::MIN))),
        (ADD, &[int(1), float(0.5)], Some(float(1.5))),
        (ADD, &[int(1), Value::NULL], None),
        (Op::DynamicArith(Arith::Div), &[int(7), int(2)], Some(float(3.5))),
        (Op::DynamicArith(Arith::Div), &[int(0), int(0)], Some(nan)),
        (Op::DynamicArith(Arith::Rem), &[int(7), int(0)], None),
        (Op::DynamicCompare(Comparison::Eq), &[int(1), float(1.0)], Some(Value::bool(true))),
        (Op::DynamicCompare(Comparison::Ne), &[int(0), Value::NULL], Some(Value::bool(true))),
        (Op::DynamicNegate, &[float(0.0)], Some(float(-0.0))),
        (Op::Arith(Numeric::Long, Arith::Add), &[int(i32::MAX), int(1)], Some(long(1 << 31))),
        (Op::Arith(Numeric::Long, Arith::Add), &[long(i64::MAX), int(1)], None),
        (Op::Negate(Numeric::Long), &[long(i64::MIN)], None),
        (Op::Arith(Numeric::Single, Arith::Add), &[single(1e8), single(1.0)], Some(single(1e8))),
        (Op::DivideNonZero(Numeric::Float), &[float(1.0), float(-0.0)], None),
        (convert(Numeric::Long, Numeric::Int), &[long(1 << 40)], Some(int(i32::MAX))),
        (convert(Numeric::Float, Numeric::Int), &[nan], Some(int(0))),
        (Op::Is(Test::Int), &[float(1.0)], Some(Value::bool(false))),
        (Op::Not, &[int(0)], Some(Value::bool(false))),
        (Op::Cast(Type::Int), &[float(1.0)], None),
    ];
    for (op, args, expected) in cases {
        let program = build(module_of(&[], |f| {
            let result = f.op(op, args);
            f.ret(result);
        }));
        let folded = match program.functions[0].code.last().unwrap().args[0] {
            Operand::Const(constant) => Some(Value::Const(constant)),
            Operand::Reg(_) => None,
        };
        assert_eq!(folded, expected, "{op:?} of {args:?}");
    }
}

#[test]
fn a_decided_branch_and_a_needless_cast_go() {
    let module = module_of(&[Type::Int], |f| {
        let (then, otherwise) = (f.block(), f.block());
        let is_int = f.op(Op::Is(Test::Int), &[f.param(0)]);
        f.branch(is_int, then, otherwise);
        f.switch_to(otherwise);
        f.throw(Value::NULL);
        f.switch_to(then);
        let cast = f.op(Op::Cast(Type::Int), &[f.param(0)]);
        f.ret(cast);
    });
    assert_code(module, "0  Return r0");
}

#[test]
fn dead_code_goes_but_its_faults_stay() {
    let module = module_of(&[Type::Int], |f| {
        let n = f.param(0);
        let sum = f.op(INT_ADD, &[n, n]);
        f.op(Op::NewArray, &[sum]);
        f.op(Op::Arith(Numeric::Int, Arith::Div), &[n, Value::int(2)]);
        f.op(Op::Arith(Numeric::Int, Arith::Div), &[Value::int(2), n]);
    });
    assert_code(
        module,
        "0  Arith(Int, Div) 2, r0
         1  Return null",
    );
}

#[test]
fn a_growing_chain_stays_though_nothing_reads_it() {
    let module = module_of(&[], |f| {
        let (chain, header) = (f.variable(Type::Any), f.block());
        f.enter(header);
        update(f, chain, Op::NewArray, Value::int(1));
        f.jump(header);
    });
    assert_code(
        module,
        "0  r0 = Move null
         1  r0 = NewArray r0, 1
         2  Jump(1)",
    );
}

/// `left && right` or `left || right`, as a value.
fn short_circuit(
    f: &mut FunctionBuilder,
    left: Value,
    is_and: bool,
    right: impl FnOnce(&mut FunctionBuilder) -> Value,
) -> Value {
    let (result, rest, join) = (f.variable(Type::Any), f.block(), f.block());
    f.set(result, left);
    if is_and {
        f.branch(left, rest, join)
    } else {
        f.branch(left, join, rest)
    }
    f.switch_to(rest);
    let right = right(f);
    f.set(result, right);
    f.enter(join);
    f.get(result)
}

#[test]
fn a_chain_of_conditions_computes_no_value() {
    let module = module_of(&[Type::Any; 3], |f| {
        let [a, b, c] = [0, 1, 2].map(|index| f.param(index));
        let both = short_circuit(f, a, true, |f| f.op(LESS, &[a, b]));
        let not_both = f.op(Op::Not, &[both]);
        let not_null = Op::DynamicCompare(Comparison::Ne);
        let either = short_circuit(f, not_both, false, |f| f.op(not_null, &[c, Value::NULL]));
        let (then, otherwise) = (f.block(), f.block());
        f.branch(either, then, otherwise);
        f.switch_to(then);
        f.ret(Value::int(1));
        f.switch_to(otherwise);
        f.ret(Value::int(2));
    });
    assert_code(
        module,
        "0  JumpUnless(5) r0
         1  r0 = DynamicCompare(Lt) r0, r1
         2  JumpUnless(5) r0
         3  r3 = Same r2, null
         4  JumpIf(6) r3
         5  Return 1
         6  Return 2",
    );
}

#[test]
fn both_arms_of_a_choice_write_one_register() {
    let module = module_of(&[Type::Any, Type::Int], |f| {
        let (x, then, otherwise, join) = (f.variable(Type::Any), f.block(), f.block(), f.block());
        f.branch(f.param(0), then, otherwise);
        for (arm, op) in [(then, Op::Negate(Numeric::Int)), (otherwise, Op::NewArray)] {
            f.switch_to(arm);
            let value = f.op(op, &[f.param(1)]);
            f.set(x, value);
            f.jump(join);
        }
        f.switch_to(join);
        let chosen = f.get(x);
        f.throw(chosen);
    });
    assert_code(
        module,
        "0  JumpUnless(3) r0
         1  r0 = Negate(Int) r1
         2  Jump(4)
         3  r0 = NewArray r1
         4  Throw r0",
    );
}

#[test]
fn a_constant_operand_goes_last() {
    let module = module_of(&[Type::Int], |f| {
        let sum = f.op(ADD, &[Value::int(1), f.param(0)]);
        let difference = f.op(Op::DynamicArith(Arith::Sub), &[Value::int(2), sum]);
        let is_less = f.op(LESS, &[Value::int(3), difference]);
        f.ret(is_less);
    });
    assert_code(
        module,
        "0  r0 = Arith(Int, Add) r0, 1
         1  r0 = Arith(Int, Sub) 2, r0
         2  r1 = Compare(Int, Gt) r0, 3
         3  Return r1",
    );
}

#[test]
fn a_sum_of_texts_is_joined_at_once_while_one_part_at_most_can_fault() {
    let module = module_of(&[Type::Text, Type::Any, Type::Int], |f| {
        let parts = [f.param(2), f.param(1), f.param(2), f.param(1)];
        let whole = parts.into_iter().fold(f.param(0), |sum, part| f.op(ADD, &[sum, part]));
        f.ret(whole);
    });
    assert_code(
        module,
        "0  r0 = Concat r0, r2, r1, r2
         1  r0 = Concat r0, r1
         2  Return r0",
    );
}

#[test]
fn a_global_is_read_again_only_after_a_script_may_have_run() {
    let mut module = Module::default();
    let g = module.add_global("g", false);
    define(&mut module, "f", &[Type::Any], |f| {
        f.op(Op::SetGlobal(g), &[f.param(0)]);
        let stored = f.op(Op::GetGlobal(g), &[]);
        f.op(ADD, &[stored, stored]);
        let reads = [(); 2].map(|()| f.op(Op::GetGlobal(g), &[]));
        f.op(ADD, &reads);
    });
    assert_code(
        module,
        "0  SetGlobal(g) r0
         1  DynamicArith(Add) r0, r0
         2  r0 = GetGlobal(g)
         3  DynamicArith(Add) r0, r0
         4  Return null",
    );
}

/// `user` calls the global `g` with the global `N`. The entry sets both, after `prologue`.
fn with_globals(prologue: impl FnOnce(&mut FunctionBuilder, FuncId)) -> Module {
    let mut module = Module::default();
    let (n, g) = (module.add_global("N", true), module.add_global("g", true));
    let user = define(&mut module, "user", &[], |f| {
        let args = [g, n].map(|global| f.op(Op::GetGlobal(global), &[]));
        let result = f.op(Op::CallValue, &args);
        f.ret(result);
    });
    let callee = define(&mut module, "callee", &[Type::Any; 2], |_| {});
    module.declaration_mut(callee).required = 1;
    let top_level = define(&mut module, "top", &[], |f| {
        let closure = f.op(Op::NewClosure(callee), &[]);
        f.op(Op::InitGlobal(g), &[closure]);
        let hundred = f.op(ADD, &[Value::int(99), Value::int(1)]);
        f.op(Op::InitGlobal(n), &[hundred]);
    });
    let main = define(&mut module, "main", &[], |f| {
        prologue(f, user);
        f.op(Op::Call(top_level), &[]);
        f.op(Op::Call(user), &[]);
    });
    module.export(Program::ENTRY, main);
    module
}

#[test]
fn constants_that_are_set_first_are_propagated() {
    assert_code(
        with_globals(|_, _| {}),
        "0  r0 = Call(callee) 100, absent
         1  Return r0",
    );
}

#[test]
fn constants_that_might_be_read_too_early_are_not() {
    let unchanged = "0  r0 = GetGlobal(g)
                     1  r1 = GetGlobal(N)
                     2  r0 = CallValue r0, r1
                     3  Return r0";
    assert_code(with_globals(|f, user| _ = f.op(Op::Call(user), &[])), unchanged);
    assert_code(with_globals(|f, _| _ = f.op(Op::GetGlobal(GlobalId(0)), &[])), unchanged);
    let through_a_value = |f: &mut FunctionBuilder, user| {
        let closure = f.op(Op::NewClosure(user), &[]);
        f.op(Op::CallValue, &[closure]);
    };
    assert_code(with_globals(through_a_value), unchanged);
}
