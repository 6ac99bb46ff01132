//! A function's body in a `.rbc` file: the bulk of it, and so packed by hand.

use super::wire::{MALFORMED, Reader, Writer};
use super::{DebugTables, DecodeError};
use crate::{Constant, FuncId, Instr, Op, Operand, Position, Program, Reg, Type, Typing};

pub(super) fn write_body(out: &mut Writer, program: &Program, id: FuncId, debug: DebugTables) {
    let function = &program.functions[id.index()];
    out.put(&function.registers[function.signature.params.len()..]);
    out.put(&function.code.len());
    for instr in &function.code {
        let typing = instr.op.typing(program, id).expect("the program is verified");
        out.put(&instr.op);
        if typing.result.is_some() {
            out.put(&instr.dst.map_or(0, |reg| u32::from(reg.0) + 1));
        }
        if fixed_count(instr.op, &typing).is_none() {
            out.put(&instr.args.len());
        }
        instr.args.iter().for_each(|&arg| write_operand(out, arg));
    }

    let keep = debug == DebugTables::Keep;
    let mut present = 0;
    for (table, has_entries) in [
        (SWITCHES, !function.switches.is_empty()),
        (HANDLERS, !function.handlers.is_empty()),
        (POSITIONS, keep && !function.positions.is_empty()),
        (LOCAL_NAMES, keep && !function.local_names.is_empty()),
    ] {
        present |= if has_entries { table } else { 0 };
    }
    out.put(&present);
    if present & SWITCHES != 0 {
        out.put(&function.switches);
    }
    if present & HANDLERS != 0 {
        out.put(&function.handlers);
    }
    if present & POSITIONS != 0 {
        write_positions(out, &function.positions);
    }
    if present & LOCAL_NAMES != 0 {
        out.put(&function.local_names);
    }
}

pub(super) fn read_body(
    input: &mut Reader,
    program: &mut Program,
    id: FuncId,
) -> Result<(), DecodeError> {
    let locals: Vec<Type> = input.take()?;
    let code = (0..input.take::<u32>()?).map(|_| read_instr(input, program, id));
    let code = code.collect::<Result<_, _>>()?;
    let function = &mut program.functions[id.index()];
    function.registers = [&function.signature.params[..], &locals].concat();
    function.code = code;

    let present: u8 = input.take()?;
    if present & !(SWITCHES | HANDLERS | POSITIONS | LOCAL_NAMES) != 0 {
        return Err(MALFORMED);
    }
    if present & SWITCHES != 0 {
        function.switches = input.take()?;
    }
    if present & HANDLERS != 0 {
        function.handlers = input.take()?;
    }
    if present & POSITIONS != 0 {
        function.positions = read_positions(input, function.code.len())?;
    }
    if present & LOCAL_NAMES != 0 {
        function.local_names = input.take()?;
    }
    Ok(())
}

// The bits that say which tables follow the code.
const SWITCHES: u8 = 1;
const HANDLERS: u8 = 2;
const POSITIONS: u8 = 4;
const LOCAL_NAMES: u8 = 8;

fn read_instr(input: &mut Reader, program: &Program, id: FuncId) -> Result<Instr, DecodeError> {
    let op: Op = input.take()?;
    let typing = op.typing(program, id).ok_or(MALFORMED)?;
    let dst = match typing.result {
        Some(_) => input.take::<u16>()?.checked_sub(1).map(Reg),
        None => None,
    };
    let count = match fixed_count(op, &typing) {
        Some(count) => count,
        None => input.take()?,
    };
    let args = (0..count).map(|_| read_operand(input)).collect::<Result<_, _>>()?;
    Ok(Instr { op, dst, args })
}

fn fixed_count(op: Op, typing: &Typing) -> Option<usize> {
    (!typing.variadic && !matches!(op, Op::NewGenerator(_))).then_some(typing.operands.len())
}

// An operand is one number: twice a register, or one more than twice one of these.
const NULL: u64 = 0;
const ABSENT: u64 = 1;
const FALSE: u64 = 2;
const TRUE: u64 = 3;
const LONG: u64 = 4;
const SINGLE: u64 = 5;
const FLOAT: u64 = 6;
const TEXT: u64 = 7;
const FIRST_INT: u64 = 8;

/// Reals have their bytes reversed, which makes a short varint of a round number.
fn write_operand(out: &mut Writer, operand: Operand) {
    let odd = |kind: u64| kind * 2 + 1;
    match operand {
        Operand::Reg(reg) => out.put(&(u64::from(reg.0) * 2)),
        Operand::Const(constant) => match constant {
            Constant::Null => out.put(&odd(NULL)),
            Constant::Absent => out.put(&odd(ABSENT)),
            Constant::Bool(false) => out.put(&odd(FALSE)),
            Constant::Bool(true) => out.put(&odd(TRUE)),
            Constant::Long(value) => out.put(&(odd(LONG), value)),
            Constant::Single(bits) => out.put(&(odd(SINGLE), bits.swap_bytes())),
            Constant::Float(bits) => out.put(&(odd(FLOAT), bits.swap_bytes())),
            Constant::Text(id) => out.put(&(odd(TEXT), id)),
            Constant::Int(value) => out.put(&odd(FIRST_INT + u64::from(zigzag(value)))),
        },
    }
}

fn read_operand(input: &mut Reader) -> Result<Operand, DecodeError> {
    let number: u64 = input.take()?;
    if number.is_multiple_of(2) {
        return Ok(Operand::Reg(Reg(narrow(number / 2)?)));
    }
    Ok(Operand::Const(match number / 2 {
        NULL => Constant::Null,
        ABSENT => Constant::Absent,
        FALSE => Constant::Bool(false),
        TRUE => Constant::Bool(true),
        LONG => Constant::Long(input.take()?),
        SINGLE => Constant::Single(input.take::<u32>()?.swap_bytes()),
        FLOAT => Constant::Float(input.take::<u64>()?.swap_bytes()),
        TEXT => Constant::Text(input.take()?),
        int => Constant::Int(unzigzag(narrow(int - FIRST_INT)?)),
    }))
}

/// Each is the change of line, with a bit for a change of source, and then the column.
fn write_positions(out: &mut Writer, positions: &[Position]) {
    let mut last = Position::default();
    for &position in positions {
        let lines = u64::from(zigzag(position.line.wrapping_sub(last.line) as i32));
        if position.source == last.source {
            out.put(&(lines * 2, position.column));
        } else {
            out.put(&(lines * 2 + 1, position.source, position.column));
        }
        last = position;
    }
}

fn read_positions(input: &mut Reader, count: usize) -> Result<Vec<Position>, DecodeError> {
    let mut position = Position::default();
    let read = |_| {
        let change: u64 = input.take()?;
        position.line = position.line.wrapping_add_signed(unzigzag(narrow(change / 2)?));
        if change % 2 == 1 {
            position.source = input.take()?;
        }
        position.column = input.take()?;
        Ok(position)
    };
    (0..count).map(read).collect()
}

fn narrow<T: TryFrom<u64>>(number: u64) -> Result<T, DecodeError> {
    number.try_into().map_err(|_| MALFORMED)
}

fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

fn unzigzag(number: u32) -> i32 {
    (number >> 1) as i32 ^ -((number & 1) as i32)
}
