//! The clock, and the fibers behind `Coroutine`. The rest is in `scripts/coroutine.relay`.

use std::cell::RefCell;

use ahash::AHashMap;
use railyard_vm::{Ctx, FaultKind, FiberId, Native, Outcome, Rank, Value, milliseconds};

use crate::arguments::{NONE, ONE, THREE, number};

pub const NATIVES: &[Native] = &[
    Native::new("relay.global.realtimeSinceStartup", NONE, |ctx, _| {
        Ok(Value::float(ctx.now() as f64 / 1000.0))
    }),
    Native::new("relay.fiber.start", THREE, start),
    Native::new("relay.fiber.current", NONE, |ctx, _| {
        Ok(ctx.current_fiber().map_or(Value::NULL, |fiber| Value::int(fiber.index() as i32)))
    }),
    Native::new("relay.fiber.wait", ONE, wait),
    Native::new("relay.fiber.kill", ONE, kill),
    Native::new("relay.fiber.advance", ONE, advance),
    Native::new("relay.fiber.barWaiting", NONE, bar_waiting),
    Native::new("relay.fiber.allowWaiting", NONE, |ctx, _| {
        ctx.current_fiber().into_iter().for_each(|fiber| _ = ctx.bar_waiting(fiber, None));
        Ok(Value::NULL)
    }),
];

/// The game's frame, which is the least wait that a coroutine gets by asking for none.
const FRAME_MILLISECONDS: u64 = 20;

/// The latest coroutine to have had each fiber number.
#[derive(Default)]
struct Coroutines(RefCell<AHashMap<usize, FiberId>>);

/// Calls `run(handle, closure)` on a new fiber, and goes on when that waits or ends.
fn start<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    if ctx.arity(args[2]).is_some_and(|(least, _)| least > 0) {
        return Err(ctx.fault(FaultKind::Misuse, "A coroutine's closure cannot need arguments"));
    }
    let fiber = ctx.new_fiber(args[0], &args[1..])?;
    ctx.service_or_default::<Coroutines>().0.borrow_mut().insert(fiber.index(), fiber);
    for next in ctx.current_fiber().into_iter().chain([fiber]) {
        ctx.wake_first(next, Value::NULL);
    }
    Err(ctx.pause())
}

fn wait<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let asked = args[0].as_number().map(milliseconds).filter(|&asked| asked > 0);
    Err(ctx.sleep(asked.unwrap_or(FRAME_MILLISECONDS)))
}

/// Gives false if the fiber was barred already.
fn bar_waiting<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let fiber = ctx.current_fiber().filter(|_| ctx.waiting_bar().is_none());
    if let Some(fiber) = fiber {
        ctx.bar_waiting(fiber, Some("An observer cannot wait. Start a Coroutine from it instead"));
    }
    Ok(Value::bool(fiber.is_some()))
}

fn kill<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let number = number(ctx, args[0])? as usize;
    coroutine(ctx, number).map_or(Ok(()), |fiber| ctx.kill(fiber))?;
    Ok(Value::NULL)
}

/// Waits until everything that is due by the new time has had its turn.
fn advance<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let due = ctx.now().saturating_add(milliseconds(number(ctx, args[0])?));
    let Some(fiber) = ctx.current_fiber().filter(|_| ctx.waiting_bar().is_none()) else {
        return Err(ctx.suspend());
    };
    if coroutine(ctx, fiber.index()) == Some(fiber) {
        return Err(ctx.error("'sim.advance' cannot be called inside a coroutine; yield instead"));
    }
    ctx.wake_at(fiber, due, Rank::LAST);
    Err(ctx.suspend())
}

fn coroutine(ctx: &Ctx, number: usize) -> Option<FiberId> {
    ctx.service::<Coroutines>()?.0.borrow().get(&number).copied()
}
