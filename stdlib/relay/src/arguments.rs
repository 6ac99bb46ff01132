//! The signatures of natives, and the checks on what a script passes to them.
//!
//! Every parameter is `any`, since scripts reach natives through dynamic calls.

use railyard_vm::{Array, Ctx, Dict, FaultKind, Interrupt, Text, Value};

pub const NONE: &str = "() -> any";
pub const ONE: &str = "(any) -> any";
pub const TWO: &str = "(any, any) -> any";
pub const THREE: &str = "(any, any, any) -> any";
pub const ANY_NUMBER: &str = "(...) -> any";
pub const ONE_OR_MORE: &str = "(any, ...) -> any";
pub const TWO_OR_MORE: &str = "(any, any, ...) -> any";

#[inline(always)]
pub fn text<'h>(ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<Text<'h>, Interrupt> {
    value.as_text().ok_or_else(|| expected(ctx, "a String", value))
}

#[inline(always)]
pub fn string<'h>(ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<&'h str, Interrupt> {
    value.as_str().ok_or_else(|| expected(ctx, "a String", value))
}

#[inline(always)]
pub fn array<'h>(ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<Array<'h>, Interrupt> {
    value.as_array().ok_or_else(|| expected(ctx, "an Array", value))
}

#[inline(always)]
pub fn dictionary<'h>(ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<Dict<'h>, Interrupt> {
    value.as_dict().ok_or_else(|| expected(ctx, "a Dictionary", value))
}

#[inline(always)]
pub fn number<'h>(ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<f64, Interrupt> {
    value.as_number().ok_or_else(|| expected(ctx, "a number", value))
}

/// An Integer from 0 up to and including `most`. `what` starts the message if it is not.
#[inline(always)]
pub fn up_to<'h>(
    ctx: &mut Ctx<'h>,
    what: &str,
    value: Value<'h>,
    most: usize,
) -> Result<usize, Interrupt> {
    let found = value.as_int().and_then(|int| usize::try_from(int).ok());
    found.filter(|&found| found <= most).ok_or_else(|| out_of_range(ctx, what, value, most))
}

/// The last argument of a method that takes one or two, after its receiver.
#[inline(always)]
pub fn optional_second<'h>(
    ctx: &mut Ctx<'h>,
    method: &str,
    args: &[Value<'h>],
) -> Result<Option<Value<'h>>, Interrupt> {
    if args.len() > 3 {
        let message =
            format!("'{method}' takes 1 to 2 arguments, but was given {}", args.len() - 1);
        return Err(ctx.fault(FaultKind::Misuse, message));
    }
    Ok(args.get(2).copied())
}

#[cold]
pub fn expected<'h>(ctx: &mut Ctx<'h>, wanted: &str, found: Value<'h>) -> Interrupt {
    ctx.fault(FaultKind::Misuse, format!("Expected {wanted}, but got {}", ctx.describe(found)))
}

#[cold]
fn out_of_range<'h>(ctx: &mut Ctx<'h>, what: &str, value: Value<'h>, most: usize) -> Interrupt {
    match value.as_int() {
        Some(int) => {
            let message = format!("{what} {int} is out of range: it must be from 0 to {most}");
            ctx.fault(FaultKind::OutOfBounds, message)
        }
        None => expected(ctx, "an Integer", value),
    }
}
