//! Operators on constants, for `define` and `case`. Each gives nothing where only a run can tell.

use bumpalo::Bump;
use railyard_bytecode::Arith;
use railyard_trainz_formats::number::write_float;

use crate::tree::{Binary, Literal};
use crate::typed::Type;

/// Defines can double a string's length at each step.
const MAX_JOINED_BYTES: usize = 1 << 16;

pub(super) fn convert<'a>(arena: &'a Bump, value: Literal<'a>, to: Type) -> Option<Literal<'a>> {
    Some(match (value, to) {
        (Literal::Null, _) => to.zero(),
        (_, Type::STRING) => join(arena, [value])?,
        (Literal::String(_), Type::BOOL) => Literal::Bool(true),
        (Literal::Int(int), Type::BOOL) => Literal::Bool(int != 0),
        (Literal::Float(float), Type::BOOL) => Literal::Bool(float != 0.0),
        (Literal::Bool(bool), Type::INT) => Literal::Int(bool.into()),
        (Literal::Float(float), Type::INT) => Literal::Int(float as i32),
        (Literal::Bool(bool), Type::FLOAT) => Literal::Float(bool.into()),
        (Literal::Int(int), Type::FLOAT) => Literal::Float(int as f32),
        _ => return None,
    })
}

pub(super) fn join<'a>(
    arena: &'a Bump,
    parts: impl IntoIterator<Item = Literal<'a>>,
) -> Option<Literal<'a>> {
    let mut text = Vec::new();
    for part in parts {
        match part {
            Literal::Null => {}
            Literal::Bool(bool) => text.extend(bool.to_string().bytes()),
            Literal::Int(int) => text.extend(int.to_string().bytes()),
            Literal::Float(float) => write_float(&mut text, float),
            Literal::String(bytes) => text.extend(bytes),
        }
        if text.len() > MAX_JOINED_BYTES {
            return None;
        }
    }
    Some(Literal::String(arena.alloc_slice_copy(&text)))
}

pub(super) fn binary<'a>(op: Binary, a: Literal<'a>, b: Literal<'a>) -> Option<Literal<'a>> {
    use Literal::{Bool, Float, Int, String};
    Some(match (op, a, b) {
        (Binary::Arith(Arith::Div), _, Float(0.0)) => return None,
        (Binary::Arith(op), Int(a), Int(b)) => Int(op.on_ints(a, b)?),
        (Binary::Arith(op), Float(a), Float(b)) => Float(op.on_reals(a, b)),
        (Binary::Bits(op), Int(a), Int(b)) => Int(op.apply(a, b)),
        (Binary::Compare(op), Int(a), Int(b)) => Bool(op.holds(a, b)),
        (Binary::Compare(op), Float(a), Float(b)) => Bool(op.holds(a, b)),
        (Binary::Compare(op), String(a), String(b)) => Bool(op.holds(a, b)),
        (Binary::And, Bool(a), Bool(b)) => Bool(a && b),
        (Binary::Or, Bool(a), Bool(b)) => Bool(a || b),
        _ => return None,
    })
}
