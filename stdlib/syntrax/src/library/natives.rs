//! The natives that compiled Syntrax calls. Their names and signatures are part of the `.rbc`
//! format. A word's last two arguments are its line and column.
//!
//! The VM has checked each argument's type. Its range is checked here, since a `.rbc` may come
//! from anywhere.

use std::rc::Rc;

use railyard_vm::{Ctx, Interrupt, Native, Outcome, Root, Value};

use super::variables::Variable;
use super::{Run, Yard, guest};
use crate::Side::{Left, Right};
use crate::{Command, Dialect, Named, Origin, Signal, Stack, Turn};

/// Roughly what a loaded fragment holds for each byte of its text.
const BYTES_PER_FRAGMENT_BYTE: usize = 256;

macro_rules! word {
    ($name:literal, $command:expr) => {
        word!($name, "", |_| Some($command))
    };
    ($name:literal, $operands:literal, $read:expr) => {
        Native::new(
            concat!("syntrax.", $name),
            concat!("(", $operands, "int, int) -> null"),
            |ctx, args| obey(ctx, args, $read),
        )
    };
}

pub const NATIVES: &[Native] = &[
    word!("straight", Command::Straight),
    word!("left", Command::Turn(Left, Turn::Plain)),
    word!("right", Command::Turn(Right, Turn::Plain)),
    word!("left45", Command::Turn(Left, Turn::Degrees45)),
    word!("right45", Command::Turn(Right, Turn::Degrees45)),
    word!("left90", Command::Turn(Left, Turn::Degrees90)),
    word!("right90", Command::Turn(Right, Turn::Degrees90)),
    word!("flip", Command::Flip),
    word!("mark", Command::Mark),
    word!("reset", Command::Reset),
    word!("push", Command::Push(Stack::Push)),
    word!("pop", Command::Pop(Stack::Push)),
    word!("rpush", Command::Push(Stack::Rail)),
    word!("rpop", Command::Pop(Stack::Rail)),
    word!("stopleft", Command::Stop(Left)),
    word!("stopright", Command::Stop(Right)),
    word!("paralleloff", Command::ParallelOff),
    word!("ref", "text, ", |args| args[0].as_str().map(Command::SetRef)),
    word!("sref", "text, ", |args| args[0].as_str().map(Command::SetRefFromStack)),
    word!("goToRef", "text, ", |args| args[0].as_str().map(Command::GoToRef)),
    word!("signals", "int, int, ", |args| Some(Command::Signals(
        signal(args[0])?,
        signal(args[1])?
    ))),
    word!("powerleft", "long, ", |args| Some(Command::Pole(Left, distance(args[0])?))),
    word!("powerright", "long, ", |args| Some(Command::Pole(Right, distance(args[0])?))),
    word!("parallelleft", "long, ", |args| Some(Command::Parallel(Left, distance(args[0])?))),
    word!("parallelright", "long, ", |args| Some(Command::Parallel(Right, distance(args[0])?))),
    Native::new("syntrax.begin", "(text, text, int, int) -> null", begin),
    Native::new("syntrax.end", "() -> null", end),
    Native::new("syntrax.amount", "(text, long, long, text) -> long", amount),
    Native::new("syntrax.fragment", "(text, int, int, int) -> null", fragment),
    Native::new("syntrax.enterFragment", "(int, int) -> null", enter_fragment),
    Native::new("syntrax.leaveFragment", "() -> null", leave_fragment),
    Native::new("syntrax.beginAsGuest", "(any, any) -> null", guest::begin),
    Native::new("syntrax.entities", "() -> any", guest::entities),
];

fn obey<'h>(
    ctx: &mut Ctx<'h>,
    args: &[Value<'h>],
    read: impl FnOnce(&[Value<'h>]) -> Option<Command<'h>>,
) -> Outcome<'h> {
    let command = read(args).ok_or_else(|| ctx.error("this word's operand is out of range"))?;
    Yard::with_run(ctx, |ctx, run| run.obey(ctx, command, origin(args)))?;
    Ok(Value::NULL)
}

/// Takes the file's name, and the dialect that it states or implies, which may be empty.
fn begin<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let yard = Yard::of(ctx);
    // Another language may have caught the error that ended the last run.
    if let Some(abandoned) = yard.run.take() {
        ctx.release_memory(abandoned.bytes_charged);
    }
    let setup = yard.guest_setup.take().unwrap_or_else(|| yard.setup.clone());
    let run = Run::begin(setup, text(args[0]), Dialect::named(text(args[1])), origin(args));
    yard.run.replace(Some(run.map_err(|message| ctx.error(message))?));
    Ok(Value::NULL)
}

fn end<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    Yard::with_run(ctx, |_, run| {
        run.has_ended = true;
        Ok(Value::NULL)
    })
}

/// Takes a variable's name, the step and the most that its number may be, and that rule in words.
fn amount<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let [step, most] = [args[1], args[2]].map(|number| number.as_long().unwrap_or_default());
    let amount = variable(ctx, args[0])?.amount(step, most, text(args[3]));
    let amount = amount.map_err(|message| ctx.error(message))?;
    ctx.new_long(amount)
}

/// Takes a variable's name, and how many groups are open around it.
fn fragment<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let variable = variable(ctx, args[0])?;
    let entry = match variable.entry.get() {
        Some(entry) => entry.clone(),
        None => load_fragment(ctx, &variable)?,
    };
    Yard::with_run(ctx, |ctx, run| {
        let entered = run.variables.enter(variable, count(args[1]), origin(args));
        entered.map_err(|message| ctx.error(message))
    })?;
    let entry = entry.get(ctx);
    Err(ctx.tail_call(entry, &[]))
}

fn load_fragment(ctx: &mut Ctx<'_>, variable: &Variable) -> Result<Rc<Root>, Interrupt> {
    let (yard, Variable { name, text, .. }) = (Yard::of(ctx), variable);
    let mut fragments = yard.fragments.borrow_mut();
    if !fragments.contains_key(text) {
        ctx.pay_for_work(text.len())?;
        ctx.charge_memory((text.len() + 1) * BYTES_PER_FRAGMENT_BYTE)?;
        let program = (yard.compile)(text);
        let program = program.map_err(|why| ctx.error(format!("in variable '{name}', {why}")))?;
        let entry = ctx.load(program).map_err(|why| ctx.error(why.to_string()))?.entry;
        fragments.insert(text.clone(), Rc::new(entry.expect("a fragment exports its entry")));
    }
    Ok(variable.entry.get_or_init(|| fragments[text].clone()).clone())
}

/// Takes the most groups that the fragment opens at once, and the limit on all nesting.
fn enter_fragment<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Yard::with_run(ctx, |ctx, run| {
        let checked = run.variables.check_nesting(count(args[0]), count(args[1]));
        checked.map(|()| Value::NULL).map_err(|message| ctx.error(message))
    })
}

fn leave_fragment<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    Yard::with_run(ctx, |_, run| {
        run.variables.leave();
        Ok(Value::NULL)
    })
}

fn variable<'h>(ctx: &mut Ctx<'h>, name: Value<'h>) -> Result<Rc<Variable>, Interrupt> {
    Yard::with_run(ctx, |ctx, run| run.variables.find(text(name)).map_err(|why| ctx.error(why)))
}

fn origin(args: &[Value<'_>]) -> Origin {
    let [line, column] = [2, 1].map(|from_end| count(args[args.len() - from_end]) as u32);
    Origin { line, column }
}

fn text(value: Value<'_>) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: Value<'_>) -> usize {
    value.as_int().unwrap_or_default().max(0) as usize
}

fn signal(value: Value<'_>) -> Option<Option<Signal>> {
    [None, Some(Signal::Regular), Some(Signal::Chain)].get(count(value)).copied()
}

fn distance(value: Value<'_>) -> Option<u16> {
    value.as_long()?.try_into().ok()
}
