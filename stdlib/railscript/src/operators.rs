//! Printing, and the operators whose operands' types are known only at run time.
//!
//! Numbers go through the same functions as the machine's typed instructions do.

use std::borrow::Cow;

use railyard_bytecode::{Arith, Comparison};
use railyard_layout::Reading;
use railyard_namespace::{Symbol, Type};
use railyard_vm::{Ctx, FaultKind, Interrupt, Native, Outcome, Value};

use crate::{handle, numbered};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("railscript.log", "(any) -> null", log),
    Native::new("railscript.print", "(any) -> text", print),
    Native::new("railscript.symbolName", "(int) -> text", symbol_name),
    Native::new("railscript.calculate", "(any, int, any) -> any", calculate),
    Native::new("railscript.negate", "(any) -> any", negate),
    Native::new("railscript.compare", "(any, int, any) -> bool", compare),
    Native::new("railscript.finite", "(float) -> float", |ctx, args| {
        let number = decimal(ctx, args[0])?;
        finite(ctx, number)
    }),
    Native::new("railscript.toInt", "(any) -> long", to_int),
    Native::new("railscript.toDecimal", "(any) -> float", |ctx, args| {
        decimal(ctx, args[0]).map(Value::float)
    }),
    Native::new("railscript.toText", "(any) -> text", |ctx, args| match args[0].as_str() {
        Some(_) => Ok(args[0]),
        None => Err(mismatch(ctx, "a STRING", args[0])),
    }),
    Native::new("railscript.toBoolean", "(any) -> bool", |ctx, args| {
        args[0].as_bool().map(Value::bool).ok_or_else(|| mismatch(ctx, "a BOOLEAN", args[0]))
    }),
];

fn log<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    ctx.print_line(printed(reading(args[0]).unwrap_or(Reading::Null)).as_bytes())?;
    Ok(Value::NULL)
}

fn print<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    match reading(args[0]).unwrap_or(Reading::Null) {
        Reading::Text(_) => Ok(args[0]),
        other => ctx.new_text(&printed(other)),
    }
}

fn symbol_name<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let symbol = numbered(ctx, args[0], Symbol::from_number)?;
    ctx.new_text(symbol.name())
}

fn calculate<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let operators = [Arith::Add, Arith::Sub, Arith::Mul];
    let operator =
        numbered(ctx, args[1], |number| operators.into_iter().find(|&it| it as i32 == number))?;
    let (a, b) = (args[0], args[2]);
    if operator == Arith::Add && (a.as_str().is_some() || b.as_str().is_some()) {
        let [a, b] = [a, b].map(|side| printed(reading(side).unwrap_or(Reading::Null)));
        return ctx.text_of_parts(&[&a, &b]);
    }
    if let (Some(a), Some(b)) = (a.as_long(), b.as_long()) {
        let result = operator.on_longs(a, b).ok_or_else(|| overflow(ctx, Type::Int))?;
        return ctx.new_long(result);
    }
    let result = operator.on_reals(decimal(ctx, a)?, decimal(ctx, b)?);
    finite(ctx, result)
}

fn negate<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    calculate(ctx, &[Value::int(0), Value::int(Arith::Sub as i32), args[0]])
}

fn compare<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    use Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
    let comparison = numbered(ctx, args[1], |number| {
        [Eq, Ne, Lt, Le, Gt, Ge].into_iter().find(|&it| it as i32 == number)
    })?;
    let (a, b) = (args[0], args[2]);
    Ok(Value::bool(match (reading(a), reading(b)) {
        (Some(Reading::Int(a)), Some(Reading::Int(b))) => comparison.holds(a, b),
        (Some(Reading::Text(a)), Some(Reading::Text(b))) => {
            ctx.pay_for_bytes(a.len().min(b.len()))?;
            comparison.holds(a, b)
        }
        (Some(Reading::Boolean(a)), Some(Reading::Boolean(b))) if comparison.is_equality() => {
            comparison.holds(a, b)
        }
        _ if comparison.is_equality() && (a.is_null() || b.is_null()) => {
            comparison.holds(a.is_null(), b.is_null())
        }
        (
            Some(Reading::Int(_) | Reading::Decimal(_)),
            Some(Reading::Int(_) | Reading::Decimal(_)),
        ) => comparison.holds(decimal(ctx, a)?, decimal(ctx, b)?),
        _ => {
            return Err(ctx.error(format!(
                "{} cannot be compared with {} in this way",
                describe(a),
                describe(b)
            )));
        }
    }))
}

fn to_int<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    const INTS: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    if args[0].as_long().is_some() {
        return Ok(args[0]);
    }
    match decimal(ctx, args[0])? {
        number if number.fract() != 0.0 => {
            Err(ctx.error(format!("an INT is needed here, but {number} is not a whole number")))
        }
        number if INTS.contains(&number) => ctx.new_long(number as i64),
        _ => Err(overflow(ctx, Type::Int)),
    }
}

fn decimal(ctx: &mut Ctx, value: Value) -> Result<f64, Interrupt> {
    match reading(value) {
        Some(Reading::Int(number)) => Ok(number as f64),
        Some(Reading::Decimal(number)) => Ok(number),
        _ => Err(mismatch(ctx, "a number", value)),
    }
}

fn finite<'h>(ctx: &mut Ctx<'h>, number: f64) -> Outcome<'h> {
    if number.is_finite() { Ok(Value::float(number)) } else { Err(overflow(ctx, Type::Decimal)) }
}

fn overflow(ctx: &mut Ctx, ty: Type) -> Interrupt {
    ctx.fault(
        FaultKind::Overflow,
        format!("overflow: the result is outside the range of {}", ty.with_article()),
    )
}

fn mismatch(ctx: &mut Ctx, wanted: &str, found: Value) -> Interrupt {
    ctx.error(format!("{wanted} is needed here, but this is {}", describe(found)))
}

fn describe(value: Value) -> String {
    match reading(value) {
        Some(Reading::Int(_)) => Type::Int.with_article(),
        Some(Reading::Decimal(_)) => Type::Decimal.with_article(),
        Some(Reading::Text(_)) => Type::Text.with_article(),
        Some(Reading::Boolean(_)) => Type::Boolean.with_article(),
        Some(_) => "NULL".to_owned(),
        None => "a value that RailScript has no type for".to_owned(),
    }
}

/// Another language can hand over what is none of these.
pub(crate) fn reading(value: Value<'_>) -> Option<Reading<'_>> {
    (value.as_long().map(Reading::Int))
        .or_else(|| value.as_bool().map(Reading::Boolean))
        .or_else(|| value.as_str().map(Reading::Text))
        .or_else(|| value.as_float().map(Reading::Decimal))
        .or_else(|| value.is_null().then_some(Reading::Null))
}

pub(crate) fn value_of<'h>(ctx: &mut Ctx<'h>, reading: Reading) -> Outcome<'h> {
    Ok(match reading {
        Reading::Null => Value::NULL,
        Reading::Int(number) => return ctx.new_long(number),
        Reading::Decimal(number) => Value::float(number),
        Reading::Text(text) => return ctx.new_text(text),
        Reading::Boolean(flag) => Value::bool(flag),
        Reading::Symbol(symbol) => Value::int(symbol as i32),
        Reading::Object(object) => Value::int(handle::of_object(object)),
    })
}

/// An object prints as its name, which the caller must look up first.
pub(crate) fn printed(reading: Reading<'_>) -> Cow<'_, str> {
    match reading {
        Reading::Null | Reading::Object(_) => "NULL".into(),
        Reading::Int(number) => number.to_string().into(),
        Reading::Text(text) => text.into(),
        Reading::Boolean(flag) => if flag { "TRUE" } else { "FALSE" }.into(),
        Reading::Symbol(symbol) => symbol.name().into(),
        Reading::Decimal(number) => {
            match format!("{number:.6}").trim_end_matches('0').trim_end_matches('.') {
                "-0" => "0".into(),
                digits => digits.to_owned().into(),
            }
        }
    }
}
