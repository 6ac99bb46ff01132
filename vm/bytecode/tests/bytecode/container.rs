//! Whatever is encoded decodes to itself, and whatever else is given is refused in plain words.

use std::collections::BTreeMap;

use super::*;

fn encoded(program: Program) -> Vec<u8> {
    encode(&verify(program).unwrap(), DebugTables::Keep)
}

#[track_caller]
fn assert_round_trip(program: Program) {
    assert_eq!(decode(&encoded(program.clone())), Ok(program));
}

/// Every operation with small immediates, by its number. The decoder finds them, so that a new
/// operation cannot be forgotten.
fn operations() -> BTreeMap<u8, Vec<Op>> {
    let immediates = || (0..12).flat_map(|first| (0..6).map(move |second| (first, second)));
    let with_number = |number: u8| {
        let found = immediates().filter_map(|(a, b)| postcard::from_bytes(&[number, a, b, 0]).ok());
        let mut found: Vec<Op> = found.collect();
        found.dedup();
        (!found.is_empty()).then_some((number, found))
    };
    (0..128).map_while(with_number).collect()
}

/// The sample, with `op` in its generator, if it can stand there.
fn sample_with(op: Op) -> Option<Program> {
    let mut program = sample();
    let typing = op.typing(&program, id(GENERATOR))?;
    let f = &mut program.functions[GENERATOR];
    let mut args = Vec::new();
    f.code.clear();
    for &ty in &typing.operands {
        args.push(reg(f.registers.len() as u16));
        f.code.push(instr(Op::Cast(ty), Some(f.registers.len() as u16), &[reg(0)]));
        f.registers.push(ty);
    }
    let dst = typing.result.map(|_| f.registers.len() as u16);
    f.registers.extend(typing.result);
    f.code.push(instr(op, dst, &args));
    f.code.resize(12, instr(Op::Return, None, &[int(0)]));
    f.switches.extend((op == Op::Switch(0)).then_some(SwitchTable { low: 0, targets: vec![11] }));
    verify(program).ok().map(Verified::into_program)
}

fn name_of(op: Op) -> String {
    format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

#[test]
fn every_operation_survives_a_round_trip() {
    for variants in operations().into_values() {
        let name = name_of(variants[0]);
        let programs: Vec<_> = variants.into_iter().filter_map(sample_with).collect();
        assert!(!programs.is_empty(), "no form of {name} was accepted");
        for program in programs {
            assert!(Names(&program).function(&program.functions[GENERATOR]).contains(&name));
            assert_round_trip(program);
        }
    }
}

#[test]
fn operations_keep_the_numbers_that_the_manual_gives() {
    let manual = include_str!("../../../../docs/bytecode.md");
    let (_, rest) = manual.split_once("### Operations").unwrap();
    let rows = rest.lines().take_while(|line| !line.starts_with('#'));
    let documented: Vec<_> = (rows.flat_map(|row| row.split(['|', ';'])))
        .filter_map(|entry| {
            let (number, rest) = entry.trim().split_once(" `")?;
            Some((number.parse::<u8>().ok()?, rest.split(['`', '(']).next()?.to_owned()))
        })
        .collect();
    let actual: Vec<_> = operations().into_iter().map(|(n, ops)| (n, name_of(ops[0]))).collect();
    assert_eq!(documented, actual);
}

#[test]
fn every_kind_of_constant_survives_a_round_trip() {
    let mut constants = vec![Constant::Null, Constant::Absent, Constant::Text(NAME)];
    constants.extend([false, true].map(Constant::Bool));
    constants.extend([0, -1, 27, 28, i32::MIN, i32::MAX].map(Constant::Int));
    constants.extend([i64::MIN, i64::MAX].map(Constant::Long));
    constants.extend([-0.0, 0.1, f32::NAN].map(Constant::single));
    constants.extend([-0.0, 0.1, f64::NAN].map(Constant::float));
    let args: Vec<_> = constants.into_iter().map(Operand::Const).collect();
    let mut program = sample();
    program.functions[GETTER].code.insert(0, instr(Op::NewArray, None, &args));
    assert_round_trip(program);
}

#[test]
fn stripping_removes_positions_and_the_names_of_locals() {
    let stripped = decode(&encode(&verify(sample()).unwrap(), DebugTables::Strip)).unwrap();
    let mut expected = sample();
    expected.functions[MAIN].positions.clear();
    expected.functions[MAIN].local_names.clear();
    expected.strings[1].clear();
    assert_eq!(stripped, expected);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let file = encoded(sample());
    let changed = |at: usize, byte: u8| {
        let mut changed = file.clone();
        changed[at] = byte;
        decode(&changed)
    };
    assert_eq!(decode(b""), Err(DecodeError::NotBytecode));
    assert_eq!(decode(b"print(1)\n"), Err(DecodeError::NotBytecode));
    assert_eq!(changed(4, 2), Err(DecodeError::Newer(2)));
    assert!(matches!(decode(&[&file[..], b"\n"].concat()), Err(DecodeError::Damaged(_))));
    for length in 1..file.len() {
        assert!(matches!(decode(&file[..length]), Err(DecodeError::Truncated { .. })));
    }
    for (at, byte) in file.iter().enumerate().skip(10) {
        assert_eq!(changed(at, !byte), Err(DecodeError::Damaged("its checksum does not match")));
    }
}

#[test]
fn a_huge_count_behind_a_correct_checksum_is_refused() {
    let payload = &encoded(sample())[HEADER_LENGTH..];
    for at in 0..payload.len() {
        let file = seal(&[&payload[..at], &[0xff, 0xff, 0xff, 0xff, 0x0f]].concat());
        assert_eq!(decode(&file), Err(DecodeError::Damaged("its contents are malformed")));
    }
}

#[test]
fn whatever_verifies_after_a_change_of_one_byte_can_be_printed_and_written() {
    let payload = &encoded(sample())[HEADER_LENGTH..];
    let mut accepted = 0;
    for (at, byte) in (0..payload.len()).flat_map(|at| (0..=80).map(move |byte| (at, byte))) {
        let file = seal(&[&payload[..at], &[byte], &payload[at + 1..]].concat());
        if let Some(program) = decode(&file).ok().and_then(|program| verify(program).ok()) {
            assert!(!disassemble(&program).contains(|c: char| c.is_control() && c != '\n'));
            assert_round_trip(program.into_program());
            accepted += 1;
        }
    }
    assert!(accepted > payload.len());
}
