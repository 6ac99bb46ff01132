//! Each rule, broken alone.

use super::*;

const MISSING: Type = Type::Object(ClassId(9));

#[track_caller]
fn refuses(problem: &str, damage: impl FnOnce(&mut Program)) {
    let mut program = sample();
    damage(&mut program);
    let message = verify(program).map(drop).unwrap_err().to_string();
    assert!(message.contains(problem), "{message}");
}

#[track_caller]
fn refuses_in(function: usize, problem: &str, damage: impl FnOnce(&mut Function)) {
    refuses(problem, |program| damage(&mut program.functions[function]));
}

/// Puts the instruction in place of the call in `main`.
#[track_caller]
fn refuses_instr(problem: &str, op: Op, dst: Option<u16>, args: &[Operand]) {
    refuses_in(MAIN, &format!("instruction 2: {problem}"), |f| f.code[2] = instr(op, dst, args));
}

#[test]
fn the_sample_is_accepted_unchanged() {
    assert_eq!(verify(sample()).unwrap().into_program(), sample());
}

#[test]
fn every_name_exists() {
    let damages: [fn(&mut Program) -> &mut StringId; 8] = [
        |p| &mut p.globals[0].name,
        |p| &mut p.classes[0].name,
        |p| &mut p.classes[0].fields[0].name,
        |p| &mut p.classes[0].methods[0].name,
        |p| &mut p.templates[0].name,
        |p| &mut p.templates[0].members[0].name,
        |p| &mut p.functions[MAIN].name,
        |p| &mut p.functions[MAIN].local_names[0].name,
    ];
    for name in damages {
        refuses("there is no string 2", |program| *name(program) = StringId(2));
    }
}

#[test]
fn every_type_exists() {
    let damages: [fn(&mut Program) -> &mut Type; 5] = [
        |p| &mut p.classes[0].fields[0].ty,
        |p| &mut p.classes[0].methods[0].signature.params[1],
        |p| &mut p.imports[0].signature.result,
        |p| &mut p.functions[MAIN].registers[2],
        |p| &mut p.functions[CLOSURE].captures[0],
    ];
    for ty in damages {
        refuses("a class that does not exist", |program| *ty(program) = MISSING);
        refuses("does not exist", |p| *ty(p) = Type::List(Element::Object(ClassId(2))));
    }
}

#[test]
fn immediates_name_what_they_may() {
    let text = Operand::Const(Constant::Text(StringId(2)));
    refuses_instr("there is no string 2", Op::Not, None, &[text]);
    refuses_instr("there is no string 2", Op::GetMember(StringId(2)), None, &[reg(0)]);
    refuses_instr("there is no blob 1", Op::NewBytes(BlobId(1)), None, &[]);
    refuses_instr("there is no template 1", Op::DefineClass(TemplateId(1)), None, &[]);
    for op in [
        Op::GetGlobal(GlobalId(2)),
        Op::SetGlobal(GlobalId(1)),
        Op::Cast(MISSING),
        Op::Call(id(CLOSURE)),
        Op::Call(id(GENERATOR)),
        Op::NewClosure(id(GENERATOR)),
        Op::NewGenerator(id(CLOSURE)),
        Op::CallImport(ImportId(1)),
        Op::GetCapture(0),
        Op::CurrentClosure,
        Op::GetField(BASE, 1),
        Op::CallMethod(DERIVED, 0),
    ] {
        refuses_instr("it names something", op, None, &[]);
    }
    let write = instr(Op::SetCapture(0), None, &[reg(0)]);
    refuses_in(CLOSURE, "it names something", |f| f.code.insert(0, write));
}

#[test]
fn operands_and_results_have_their_types() {
    refuses_instr("there is no register 3", Op::Not, None, &[reg(3)]);
    refuses_instr("there is no register 3", Op::Not, Some(3), &[reg(0)]);
    refuses_instr("it cannot take 2 operands", Op::Not, None, &[reg(0); 2]);
    refuses_instr("it cannot take 0 operands", Op::CallValue, None, &[]);
    refuses_instr("it cannot take 1 operands", Op::NewDict, None, &[reg(0)]);
    refuses_instr("it cannot take 0 operands", Op::NewGenerator(id(GENERATOR)), None, &[]);
    refuses_instr("it cannot take 20001", Op::NewArray, None, &vec![reg(0); 20_001]);
    refuses_instr("operand 1 is of type any", Op::Bits(BitOp::Or), None, &[reg(1), reg(0)]);
    refuses_instr("operand 0 is of type int", Op::GetField(BASE, 0), None, &[int(1)]);
    refuses_instr("its result is of type any", Op::Move, Some(1), &[reg(0)]);
    refuses_instr("its result is of type bool", Op::Not, Some(1), &[reg(0)]);
    refuses_instr("it has a destination but no", Op::CheckNotNull, Some(2), &[reg(0)]);
    refuses_in(MAIN, "where it needs bool", |f| f.signature.result = Type::Bool);
}

#[test]
fn control_stays_inside_and_only_a_jump_goes_back() {
    refuses_instr("it jumps out", Op::Jump(7), None, &[]);
    refuses_instr("it branches backwards", Op::JumpIf(2), None, &[reg(0)]);
    refuses_instr("its table does not exist", Op::Switch(1), None, &[reg(1)]);
    refuses_instr("its table is another's", Op::Switch(0), None, &[reg(1)]);
    refuses_in(MAIN, "it branches backwards", |f| f.switches[0].targets[0] = 1);
    refuses_in(MAIN, "it jumps out", |f| f.switches[0].targets[0] = 7);
    refuses_in(MAIN, "past the largest int", |f| f.switches[0].low = i32::MAX);
    refuses_in(MAIN, "table is unused", |f| f.switches.push(f.switches[0].clone()));
    refuses_in(MAIN, "run off its end", |f| f.code[6].op = Op::Not);
    refuses_in(GETTER, "run off its end", |f| f.code.clear());
}

#[test]
fn handlers_are_ordered_and_lead_forwards() {
    refuses_in(MAIN, "overlap", |f| f.handlers.push(f.handlers[0]));
    refuses_in(MAIN, "are empty", |f| f.handlers[0].end = 2);
    refuses_in(MAIN, "does not follow", |f| f.handlers[0].target = 2);
    refuses_in(MAIN, "does not follow", |f| f.handlers[0].target = 7);
    refuses_in(MAIN, "does not follow", |f| f.handlers[0].end = 99);
    refuses_in(MAIN, "a record has a fixed type", |f| f.handlers[0].record = Reg(1));
}

#[test]
fn no_register_is_read_before_it_is_written() {
    refuses_in(MAIN, "register 1 may be read", |f| f.code[0].dst = None);
    refuses_in(MAIN, "register 2 may be read", |f| f.switches[0].targets[0] = 3);
    refuses_in(MAIN, "register 2 may be read", |f| f.switches[0].targets[0] = 6);
    // A call that faults has not written its result.
    refuses_in(MAIN, "register 2 may be read", |f| f.handlers[0].record = Reg(0));
}

#[test]
fn liveness_is_bounded() {
    refuses_in(GETTER, "too many branches", |f| {
        f.registers.resize(Function::MAX_REGISTERS, Type::Any);
        f.code.splice(..0, (1..20_000).map(|next| instr(Op::Jump(next), None, &[])));
    });
    // Each block adds a register, and jumps to the block before.
    refuses_in(GETTER, "too many branches", |f| {
        f.registers.resize(3_000, Type::Any);
        f.code.extend((1..3_000).flat_map(|number| {
            let back = Op::Jump((2 * u32::from(number)).saturating_sub(3));
            [instr(Op::Not, None, &[reg(number)]), instr(back, None, &[])]
        }));
    });
}

#[test]
fn headers_agree_with_their_registers() {
    refuses_in(GETTER, "only an import", |f| f.signature.variadic = true);
    refuses_in(GETTER, "not its first registers", |f| f.registers[0] = Type::Int);
    refuses_in(GETTER, "not its first registers", |f| f.registers.clear());
    refuses_in(GETTER, "too many registers", |f| f.registers.resize(40_001, Type::Any));
    refuses_in(GETTER, "too many parameters", |f| f.signature.params.resize(20_001, Type::Any));
    refuses_in(CLOSURE, "too many captures", |f| f.captures.resize(20_001, Type::Any));
    refuses_in(GETTER, "requires more", |f| f.required = 2);
    refuses_in(METHOD, "an optional parameter", |f| f.required = 1);
    refuses_in(GENERATOR, "must take an int", |f| f.signature.result = Type::Null);
    refuses_in(GENERATOR, "must have slots", |f| f.captures[1] = Type::Int);
}

#[test]
fn debug_tables_fit_the_code() {
    refuses_in(MAIN, "only some instructions", |f| f.positions.truncate(6));
    refuses_in(MAIN, "a source that does not exist", |f| f.positions[3].source = 2);
    refuses_in(MAIN, "outside the code", |f| f.local_names[0].end = 8);
    refuses_in(MAIN, "there is no register 3", |f| f.local_names[0].register = Reg(3));
}

#[test]
fn classes_form_a_bounded_hierarchy() {
    let many_fields = |count| vec![Field { name: NAME, ty: Type::Int }; count];
    refuses("does not come before", |p| p.classes[0].parents.push(BASE));
    refuses("inherits class 0 twice", |p| p.classes.push(class_with(&[BASE, DERIVED])));
    refuses("with no zero", |p| p.classes[0].fields[0].ty = Type::Text);
    refuses("more than 59999 fields", |p| p.classes[1].fields = many_fields(59_999));
    refuses("more than 1000 ancestors", |p| {
        p.classes.extend((1..=1_000).map(|parent| class_with(&[ClassId(parent)])));
    });
    refuses("counting inherited ones", |p| {
        p.classes[0].fields = many_fields(50_000);
        p.classes.resize(200, class_with(&[BASE]));
    });
}

#[test]
fn a_virtual_call_reaches_a_body_of_its_signature() {
    let differs = "does not have its method's signature";
    refuses("receiver is not of its class", |p| p.classes[0].methods[0].signature.params.clear());
    refuses(differs, |p| p.classes[0].methods[0].signature.params[1] = Type::Any);
    refuses(differs, |p| p.classes[0].methods[0].signature.result = Type::Int);
    refuses(differs, |p| p.classes[0].methods[0].signature.variadic = true);
    refuses(differs, |p| p.classes[1].overrides[0].body = id(GETTER));
    refuses(differs, |p| {
        p.functions[METHOD] = returning_null(&[Type::Object(DERIVED), Type::Int]);
    });
    refuses_in(METHOD, "has captures", |f| f.captures.push(Type::Any));
    refuses("no ancestor's method", |p| p.classes[1].parents.clear());
    refuses("a method that does not exist", |p| p.classes[1].overrides[0].method = 1);
}

#[test]
fn templates_and_exports_name_plain_functions() {
    let refuses_member =
        |problem, kind| refuses(problem, |p| p.templates[0].members[0].kind = kind);
    let (get, set) = (id(GETTER), Some(id(GETTER)));
    refuses_member("takes a fixed type", MemberKind::Method(id(METHOD)));
    refuses_member("has captures", MemberKind::Method(id(CLOSURE)));
    refuses_member("takes the wrong count", MemberKind::Property { get, set });
    refuses_member("takes the wrong count", MemberKind::StaticProperty { get, set });
    refuses_member("there is no global 2", MemberKind::Static(GlobalId(2)));
    refuses_in(GETTER, "takes the wrong count", |f| *f = returning_null(&[Type::Any; 2]));
    refuses("takes the wrong count", |p| {
        p.functions[MAIN] = returning_null(&[]);
        p.templates[0].init = Some(id(MAIN));
    });
    refuses("expects too many fields", |p| p.templates[0].expected_fields = 60_000);
    refuses("export 0: function 4 is a generator", |p| p.exports[0].1 = id(GENERATOR));
    refuses("export 0: there is no function 5", |p| p.exports[0].1 = id(5));
}
