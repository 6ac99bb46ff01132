//! Printing, logging, the trace, the clock and random numbers.

use std::cell::Cell;
use std::rc::Rc;

use railyard_vm::{Ctx, Interrupt, Native, Outcome, Value};

use crate::args::{float, int, lossy, scanned, text};
use crate::sequences::write_text;
use crate::{Settings, natives};

const MILLIS_IN_A_DAY: u64 = 24 * 60 * 60 * 1000;

pub(crate) const NATIVES: &[Native] = natives![
    "Interface.Print" "(any) -> null" => |ctx, args| {
        ctx.print_line(&Vec::from(text(ctx, args[0]))).and(Ok(Value::NULL))
    },
    "ScriptLogBase.Log" "(any) -> null" => log,
    "ScriptLogBase.LogCallStack" "(any) -> null" => log,
    "GameObject.Exception" "(any) -> null" => |ctx, args| {
        Err(ctx.error(format!("ER_Exception: {}", lossy(ctx, args[0]))))
    },
    "TrainzScriptBase.GetSeconds" "() -> single" => |ctx, _| {
        Ok(Value::single((ctx.now() as f64 / 1000.0) as f32))
    },
    "World.GetGameTime" "() -> single" => |ctx, _| {
        let fraction = (ctx.now() % MILLIS_IN_A_DAY) as f32 / MILLIS_IN_A_DAY as f32;
        Ok(Value::single(fraction.min(1f32.next_down())))
    },
    "Random.Int" "(int, int) -> int" => |ctx, args| {
        let (low, high) = (i64::from(int(args[0])), i64::from(int(args[1])));
        Ok(Value::int((low + (fraction(ctx) * (high - low).max(0) as f64) as i64) as i32))
    },
    "Random.Float" "(single, single) -> single" => |ctx, args| {
        let (low, high) = (float(args[0]), float(args[1]));
        let drawn = f64::from(low) + fraction(ctx) * (f64::from(high) - f64::from(low));
        Ok(Value::single((drawn as f32).min(high.next_down()).max(low)))
    },
    "Trace.IsOn" "() -> bool" => |ctx, _| Ok(Value::bool(is_tracing(ctx))),
    "Trace.Record" "(...) -> null" => record,
];

/// Shows the user a line of the scripts' log.
pub struct Log(pub Rc<dyn Fn(&str)>);

/// A string may be in any code page. Bytes that are not UTF-8 are escaped, so that none is lost.
fn log<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    // On a terminal, what was printed earlier must come first.
    ctx.flush_output()?;
    let mut line = String::new();
    for chunk in scanned(ctx, args[0])?.utf8_chunks() {
        line += chunk.valid();
        line.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    ctx.service::<Log>().inspect(|log| log.0(&line));
    Ok(Value::NULL)
}

/// The state of SplitMix64. Every run starts from the same one.
#[derive(Default)]
struct Dice(Cell<u64>);

/// At least 0, and below 1.
fn fraction(ctx: &mut Ctx) -> f64 {
    let dice = ctx.service_or_default::<Dice>();
    let state = dice.0.get().wrapping_add(0x9E37_79B9_7F4A_7C15);
    dice.0.set(state);
    let mixed = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    ((mixed ^ mixed >> 31) >> 11) as f64 / (1u64 << 53) as f64
}

fn is_tracing(ctx: &Ctx) -> bool {
    ctx.service::<Settings>().is_some_and(|settings| settings.traces)
}

/// `args` is the method's name, the receiver's and the arguments.
fn record<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let [method, receiver, args @ ..] = args else { return Ok(Value::NULL) };
    let mut line = b"call ".to_vec();
    write_quoted(text(ctx, *receiver), &mut line);
    line.push(b' ');
    line.extend_from_slice(text(ctx, *method));
    line.push(b'(');
    for (index, &arg) in args.iter().enumerate() {
        ctx.check_memory(line.len() + 2 * text(ctx, arg).len())?;
        if index > 0 {
            line.extend_from_slice(b", ");
        }
        if arg.is_null() {
            line.extend_from_slice(b"null");
        } else if arg.as_bytes().is_some() || arg.as_str().is_some() {
            write_quoted(text(ctx, arg), &mut line);
        } else {
            write_text(ctx, arg, &mut line);
        }
    }
    line.push(b')');
    trace(ctx, &line).and(Ok(Value::NULL))
}

pub(crate) fn trace(ctx: &mut Ctx, event: &[u8]) -> Result<(), Interrupt> {
    ctx.print_line(&[format!("@{} ", ctx.now()).as_bytes(), event].concat())
}

/// Writes a string as a literal, so that each event stays on one line.
pub(crate) fn write_quoted(string: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    for &byte in string {
        match byte {
            b'\n' => out.extend_from_slice(b"\\n"),
            b'\r' => out.extend_from_slice(b"\\r"),
            b'"' | b'\\' => out.extend_from_slice(&[b'\\', byte]),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
