//! Handlers. A native cannot call one, so it hands them one by one to a loop in the library.

use std::rc::Rc;

use ahash::AHashSet;
use railyard_vm::{Ctx, Interrupt, Outcome, Root, Value};
use smallvec::SmallVec;

use super::{Message, Name, Pattern, Receivers, Topic, accepts, of_receivers, router, waits};
use crate::args::{int, lossy, refuse, text};
use crate::stretches;
use crate::threads::{Threads, with_current};

/// The library's loop, for a message that no script is waiting to have delivered.
const RUN_HANDLERS: &str = "trainz.run_handlers";

#[derive(Default)]
pub(super) struct Registry {
    /// The listener, the target, the two strings and the method's name.
    added: AHashSet<(i32, i32, [Name; 3])>,
    /// The export [`RUN_HANDLERS`], once there is a handler.
    runner: Option<Root>,
}

pub(super) struct Handler {
    /// Orders handlers as they were added.
    serial: usize,
    minor: Name,
    listener: Root,
    method: Root,
}

type Handlers = SmallVec<[Rc<Handler>; 2]>;

/// A message whose handlers are being called.
pub(crate) struct Delivery {
    message: Rc<Message>,
    receivers: Receivers,
    handlers: Handlers,
    called: usize,
}

impl Delivery {
    pub(super) fn new(message: Rc<Message>, receivers: Receivers, handlers: Handlers) -> Self {
        Self { message, receivers, handlers, called: 0 }
    }

    /// Calls the handlers on a fiber of their own.
    pub fn spawn(self, ctx: &mut Ctx) -> Result<(), Interrupt> {
        let run = router(ctx).borrow().handlers.runner.as_ref().map(|run| run.get(ctx));
        let run = run.ok_or_else(|| refuse(ctx, "handlers cannot be run"))?;
        let fiber = ctx.spawn(run, &[])?;
        let major = &self.message.major;
        stretches::watch(ctx, fiber, |_| {
            format!("handlers of \"{}\"", String::from_utf8_lossy(major))
        });
        ctx.service_or_default::<Threads>().of(fiber).deliveries.push(self);
        Ok(())
    }
}

/// `args` is the listener, its id, the target's id, the pattern, the method's name and the method.
pub(super) fn add<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (listener, target, name, method) = (args[0], int(args[2]), args[5], args[6]);
    // Real scripts name no method, to quiet the game's log of messages that nobody handles.
    if text(ctx, name).is_empty() {
        return Ok(Value::NULL);
    }
    if method.is_null() {
        let reason =
            format!("there is no method 'void {}(Message)' to be a handler", lossy(ctx, name));
        return Err(refuse(ctx, reason));
    }
    let (router, pattern) = (router(ctx), Pattern::of(ctx, &args[3..])?);
    let mut router = router.borrow_mut();
    if router.handlers.runner.is_none() {
        router.handlers.runner = ctx.export(RUN_HANDLERS)?.map(|run| ctx.root(run));
    }
    let names = [pattern.major.clone(), pattern.minor.clone(), Name::from_slice(text(ctx, name))];
    if router.handlers.added.insert((int(args[1]), target, names)) {
        ctx.charge_memory(2 * pattern.bytes())?;
        let (serial, minor) = (router.handlers.added.len(), pattern.minor);
        let handler =
            Handler { serial, minor, listener: ctx.root(listener), method: ctx.root(method) };
        let topic = router.topics.entry(pattern.major).or_default();
        topic.handlers.entry(target).or_default().push(Rc::new(handler));
    }
    Ok(Value::NULL)
}

pub(super) fn matching(
    ctx: &mut Ctx,
    topic: &Topic,
    message: &Message,
    receivers: &Receivers,
) -> Result<Handlers, Interrupt> {
    let mut handlers = Handlers::new();
    for filed in of_receivers(&topic.handlers, receivers) {
        ctx.pay_for_work(filed.len())?;
        handlers.extend(filed.iter().filter(|handler| accepts(&handler.minor, message)).cloned());
    }
    handlers.sort_unstable_by_key(|handler| handler.serial);
    Ok(handlers)
}

/// Gives the next method to call. After the last, it wakes the waiting threads and gives null.
pub(super) fn next<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let mut finished = None;
    let method = with_current(ctx, |ctx, thread| {
        finished = thread.deliveries.pop_if(|it| it.called == it.handlers.len());
        let Some(delivery) = thread.deliveries.last_mut().filter(|_| finished.is_none()) else {
            return Ok(Value::NULL);
        };
        thread.message = Some(delivery.message.clone());
        delivery.called += 1;
        Ok(delivery.handlers[delivery.called - 1].method.get(ctx))
    })?;
    if let Some(Delivery { message, receivers, .. }) = finished {
        let router = router(ctx);
        let router = router.borrow();
        waits::hear(ctx, &router, &router.topics[&message.major], &message, &receivers)?;
    }
    Ok(method)
}

/// The object to call that method on.
pub(super) fn listener<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    with_current(ctx, |ctx, thread| {
        let handler = thread.deliveries.last().and_then(|it| it.handlers[..it.called].last());
        Ok(handler.map_or(Value::NULL, |handler| handler.listener.get(ctx)))
    })
}
