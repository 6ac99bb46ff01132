//! The verifier and the container, on a small program that has one of everything.

mod container;
mod verifier;

use railyard_bytecode::*;

const NAME: StringId = StringId(0);
const BASE: ClassId = ClassId(0);
const DERIVED: ClassId = ClassId(1);

// The functions of the sample.
const MAIN: usize = 0;
const METHOD: usize = 1;
const GETTER: usize = 2;
const CLOSURE: usize = 3;
const GENERATOR: usize = 4;

fn sample() -> Program {
    let method = Signature::new([Type::Object(BASE), Type::Int], Type::Any);
    let generator = Function {
        kind: FunctionKind::Generator,
        captures: vec![Type::Int, Type::Any, Type::Cell, Type::Int],
        ..returning_null(&[Type::Int])
    };
    let base = Class {
        name: NAME,
        parents: vec![],
        fields: vec![Field { name: NAME, ty: Type::Int }],
        methods: vec![Method { name: NAME, signature: method.clone(), body: id(METHOD) }],
        overrides: vec![],
    };
    let overrides = vec![Override { class: BASE, method: 0, body: id(METHOD) }];
    let property = MemberKind::Property { get: id(GETTER), set: None };
    Program {
        libraries: vec!["library".into()],
        sources: vec!["a.rl".into(); 2],
        fault_labels: vec![(FaultKind::Misuse, "ER".into())],
        strings: vec!["name".into(), "a_local".into()],
        blobs: vec![vec![0, 255]],
        globals: vec![
            Global { name: NAME, constant: false },
            Global { name: NAME, constant: true },
        ],
        classes: vec![base, Class { overrides, ..class_with(&[BASE]) }],
        templates: vec![Template {
            name: NAME,
            kind: TemplateKind::Class,
            members: vec![Member { name: NAME, kind: property }],
            init: None,
            initializer: Some(id(GETTER)),
            expected_fields: 2,
        }],
        imports: vec![Import { name: "native".into(), signature: Signature::new([], Type::Int) }],
        functions: vec![
            main_function(),
            returning_null(&method.params),
            returning_null(&[Type::Any]),
            Function { captures: vec![Type::Cell], ..returning_null(&[Type::Any]) },
            generator,
        ],
        exports: vec![(Program::ENTRY.into(), id(MAIN))],
        resources: vec![Resource { name: "table".into(), bytes: vec![1, 2, 3] }],
    }
}

fn main_function() -> Function {
    let code = vec![
        instr(Op::Move, Some(1), &[int(7)]),
        instr(Op::Switch(0), None, &[reg(1)]),
        instr(Op::CallValue, Some(2), &[reg(0)]),
        instr(Op::JumpUnless(5), None, &[reg(2)]),
        instr(Op::Jump(1), None, &[]),
        instr(Op::Return, None, &[reg(1)]),
        instr(Op::Throw, None, &[reg(2)]),
    ];
    let places = [(0, 1), (0, 1), (1, u32::MAX), (1, 3), (0, 2), (0, 900), (0, 0)];
    Function {
        registers: vec![Type::Any, Type::Int, Type::Any],
        code,
        switches: vec![SwitchTable { low: -1, targets: vec![2, 5] }],
        handlers: vec![Handler { start: 2, end: 3, target: 6, record: Reg(2) }],
        positions: places.map(|(source, line)| Position { source, line, column: 200 }).into(),
        local_names: vec![LocalName { name: StringId(1), register: Reg(1), start: 1, end: 6 }],
        ..returning_null(&[Type::Any])
    }
}

fn returning_null(params: &[Type]) -> Function {
    let code = vec![instr(Op::Return, None, &[Operand::Const(Constant::Null)])];
    Function { code, ..Function::new(NAME, Signature::new(params, Type::Any)) }
}

fn class_with(parents: &[ClassId]) -> Class {
    let parents = parents.into();
    Class { name: NAME, parents, fields: vec![], methods: vec![], overrides: vec![] }
}

fn instr(op: Op, dst: Option<u16>, args: &[Operand]) -> Instr {
    Instr { op, dst: dst.map(Reg), args: args.into() }
}

fn reg(number: u16) -> Operand {
    Operand::Reg(Reg(number))
}

fn int(value: i32) -> Operand {
    Operand::Const(Constant::Int(value))
}

fn id(function: usize) -> FuncId {
    FuncId(function as u32)
}
