//! The `math` module, and the methods of numbers.

use std::cell::Cell;

use railyard_vm::{Ctx, Intrinsic, Native, Outcome, RealFn, Value};

use crate::arguments::{NONE, ONE, THREE, TWO, number};

/// Lists each of `both` as a method of numbers and as a function of `math`, and then the rest.
macro_rules! natives {
    (both: $(($name:literal, $run:expr $(, $intrinsic:ident)?),)* rest: $($rest:expr,)*) => {
        &[
            $(Native::new(concat!("Number.", $name), ONE, $run)$(.intrinsic(Intrinsic::$intrinsic))?,)*
            $(Native::new(concat!("relay.math.", $name), ONE, $run)$(.intrinsic(Intrinsic::$intrinsic))?,)*
            $($rest,)*
        ]
    };
}

/// A function of `math` from floats to a float.
macro_rules! real {
    ($name:literal, $signature:ident, $function:expr) => {
        Native::new(concat!("relay.math.", $name), $signature, |ctx, args| {
            real(ctx, args, $function)
        })
        .intrinsic(Intrinsic::Real($function))
    };
}

pub const NATIVES: &[Native] = natives! {
    both:
    ("abs", abs, Abs),
    ("floor", |ctx, args| rounded(ctx, args, f64::floor), Floor),
    ("ceil", |ctx, args| rounded(ctx, args, f64::ceil), Ceil),
    ("round", |ctx, args| rounded(ctx, args, f64::round), Round),
    ("sqrt", |ctx, args| real(ctx, args, |x, _| x.sqrt()), Sqrt),
    ("isNaN", |ctx, args| Ok(Value::bool(number(ctx, args[0])?.is_nan()))),
    ("isFinite", |ctx, args| Ok(Value::bool(number(ctx, args[0])?.is_finite())), IsFinite),
    ("isInteger", |ctx, args| Ok(Value::bool(number(ctx, args[0])?.fract() == 0.0))),
    rest:
    Native::new("relay.math.min", TWO, min).intrinsic(Intrinsic::Min),
    Native::new("relay.math.max", TWO, max).intrinsic(Intrinsic::Max),
    Native::new("relay.math.clamp", THREE, clamp).intrinsic(Intrinsic::Clamp),
    Native::new("relay.math.sign", ONE, sign).intrinsic(Intrinsic::Sign),
    real!("pow", TWO, |x, y| if y == 2.0 { x * x } else { x.powf(y) }),
    real!("exp", ONE, |x, _| x.exp()),
    real!("log", ONE, |x, _| x.ln()),
    Native::new("relay.math.lerp", THREE, lerp).intrinsic(Intrinsic::Lerp),
    real!("sin", ONE, |x, _| x.sin()),
    real!("cos", ONE, |x, _| x.cos()),
    real!("tan", ONE, |x, _| x.tan()),
    real!("asin", ONE, |x, _| x.asin()),
    real!("acos", ONE, |x, _| x.acos()),
    real!("atan", ONE, |x, _| x.atan()),
    real!("atan2", TWO, f64::atan2),
    Native::new("relay.math.random", NONE, random),
};

/// The Integer that equals `number`, if there is one.
#[inline]
pub fn exact_integer(number: f64) -> Option<i32> {
    Some(number as i32).filter(|&integer| f64::from(integer) == number)
}

#[inline(always)]
fn real<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>], function: RealFn) -> Outcome<'h> {
    Ok(Value::float(function(number(ctx, args[0])?, number(ctx, args[args.len() - 1])?)))
}

#[inline(always)]
fn rounded<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>], round: fn(f64) -> f64) -> Outcome<'h> {
    let whole = round(number(ctx, args[0])?);
    Ok(exact_integer(whole).map_or(Value::float(whole), Value::int))
}

fn abs<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    args[0]
        .as_int()
        .map_or_else(|| real(ctx, args, |x, _| x.abs()), |int| Ok(Value::int(int.wrapping_abs())))
}

fn min<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (a, b) = (number(ctx, args[0])?, number(ctx, args[1])?);
    Ok(args[usize::from(b < a || b.is_nan())])
}

fn max<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (a, b) = (number(ctx, args[0])?, number(ctx, args[1])?);
    Ok(args[usize::from(b > a || b.is_nan())])
}

fn clamp<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let at_least_low = max(ctx, args)?;
    min(ctx, &[at_least_low, args[2]])
}

fn sign<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(Value::int(number(ctx, args[0])?.partial_cmp(&0.0).map_or(0, |order| order as i32)))
}

fn lerp<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (from, to) = (number(ctx, args[0])?, number(ctx, args[1])?);
    Ok(Value::float(from + (to - from) * number(ctx, args[2])?))
}

#[derive(Default)]
struct RandomState(Cell<u64>);

/// SplitMix64. It is written out because scripts may rely on the sequence in every release.
fn random<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let state = &ctx.service_or_default::<RandomState>().0;
    state.set(state.get().wrapping_add(0x9E37_79B9_7F4A_7C15));
    let mut bits = state.get();
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    Ok(Value::float(((bits ^ bits >> 31) >> 11) as f64 / (1_u64 << 53) as f64))
}
