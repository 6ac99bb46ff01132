//! Threads, and what the library keeps for each fiber.

use std::cell::{RefCell, RefMut};

use railyard_vm::{Ctx, FiberId, Interrupt, Native, Outcome, Root, Value};

use crate::args::{float, int, refuse};
use crate::messages::{Delivery, Listening, leave_all_waits};
use crate::{natives, stretches};

pub(crate) const NATIVES: &[Native] = natives![
    "Threads.Start" "(...) -> null" => start,
    "Threads.Owner" "() -> any" => |ctx, _| {
        with_current(ctx, |ctx, thread| Ok(thread.owner.as_ref().map_or(Value::NULL, |it| it.get(ctx))))
    },
    "Threads.Visit" "(any, int) -> null" => |ctx, args| with_current(ctx, |ctx, thread| {
        (thread.owner, thread.owner_id) = (Some(ctx.root(args[0])), int(args[1]));
        Ok(Value::NULL)
    }),
    "Threads.EndVisit" "() -> null" => end_visit,
    "Threads.ForbidBlocking" "() -> null" => |ctx, _| count_bars(ctx, 1),
    "Threads.AllowBlocking" "() -> null" => |ctx, _| count_bars(ctx, -1),
    "GameObject.Sleep" "(single) -> null" => |ctx, args| {
        with_current(ctx, |ctx, thread| thread.check_may_block(ctx, "Sleep"))?;
        stretches::note_block(ctx);
        Err(ctx.sleep(delay(float(args[0]))))
    },
];

/// Indexed by fiber. A record outlives its fiber until the number is used again.
#[derive(Default)]
pub(crate) struct Threads {
    records: RefCell<Vec<Thread>>,
    started: std::cell::Cell<u64>,
}

/// Any fiber that calls the library has one, whoever started it.
#[derive(Default)]
pub(crate) struct Thread {
    fiber: Option<FiberId>,
    /// Orders threads by age.
    pub serial: u64,
    owner: Option<Root>,
    pub owner_id: i32,
    /// How many calls of `Init` and initial values are under way.
    bars: u32,
    /// Made at first use, since many threads only ever sleep.
    mail: Option<Box<Mail>>,
}

#[derive(Default)]
pub(crate) struct Mail {
    /// The messages whose handlers are being called, innermost last.
    pub deliveries: Vec<Delivery>,
    pub listening: Listening,
}

impl Threads {
    #[inline]
    pub fn of(&self, fiber: FiberId) -> RefMut<'_, Thread> {
        let known = RefMut::filter_map(self.records.borrow_mut(), |records| {
            records.get_mut(fiber.index()).filter(|thread| thread.fiber == Some(fiber))
        });
        known.unwrap_or_else(|records| RefMut::map(records, |records| self.renew(records, fiber)))
    }

    /// Keeps the room that the record's lists had, since a fiber for handlers lives so briefly.
    fn renew<'a>(&self, records: &'a mut Vec<Thread>, fiber: FiberId) -> &'a mut Thread {
        if records.len() <= fiber.index() {
            records.resize_with(fiber.index() + 1, Thread::default);
        }
        let thread = &mut records[fiber.index()];
        (thread.fiber, thread.serial) = (Some(fiber), self.started.replace(self.started.get() + 1));
        thread.forget_script();
        if let Some(mail) = &mut thread.mail {
            mail.listening = Listening::default();
            mail.deliveries.clear();
        }
        thread
    }
}

impl Thread {
    fn forget_script(&mut self) {
        (self.owner, self.owner_id, self.bars) = Default::default();
    }

    #[inline]
    pub fn mail(&mut self) -> &mut Mail {
        self.mail.get_or_insert_default()
    }

    #[inline]
    pub fn barred_under(&self) -> Option<&'static str> {
        match (self.bars, self.mail.as_ref().map_or(0, |mail| mail.deliveries.len())) {
            (0, 0) => None,
            (_, 0) => Some("Init or an initial value"),
            _ => Some("a message handler"),
        }
    }

    #[inline]
    pub fn check_may_block(&self, ctx: &mut Ctx, what: &str) -> Result<(), Interrupt> {
        let Some(place) = self.barred_under() else { return Ok(()) };
        Err(ctx.error(format!(
            "ER_ThreadError: {what} cannot block under {place}; start a thread for it"
        )))
    }
}

#[inline]
pub(crate) fn current_fiber(ctx: &mut Ctx) -> Result<FiberId, Interrupt> {
    ctx.current_fiber().ok_or_else(|| refuse(ctx, "no script is running"))
}

#[inline]
pub(crate) fn with_current<'h, T>(
    ctx: &mut Ctx<'h>,
    work: impl FnOnce(&mut Ctx<'h>, &mut Thread) -> Result<T, Interrupt>,
) -> Result<T, Interrupt> {
    let (threads, fiber) = (ctx.service_or_default::<Threads>(), current_fiber(ctx)?);
    work(ctx, &mut threads.of(fiber))
}

/// Takes the messages that a failed fiber was delivering to those who have not had them yet.
pub fn resume_deliveries(ctx: &mut Ctx, failed: FiberId) -> Result<(), Interrupt> {
    let deliveries =
        std::mem::take(&mut ctx.service_or_default::<Threads>().of(failed).mail().deliveries);
    deliveries.into_iter().rev().try_for_each(|delivery| delivery.spawn(ctx))
}

/// `args` is the body, the owner's id, the owner and the other arguments.
fn start<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let &[body, owner_id, owner, ..] = args else {
        return Err(refuse(ctx, "a thread needs an owner"));
    };
    let (threads, fiber) = (ctx.service_or_default::<Threads>(), ctx.spawn(body, &args[2..])?);
    if fiber.index() >= threads.records.borrow().len() {
        ctx.charge_memory(size_of::<Thread>() + size_of::<Mail>())?;
    }
    let mut thread = threads.of(fiber);
    (thread.owner, thread.owner_id) = (Some(ctx.root(owner)), int(owner_id));
    stretches::watch(ctx, fiber, |ctx| {
        format!("thread {}", ctx.function_name(body).unwrap_or_default())
    });
    Ok(Value::NULL)
}

/// A call from another language borrows its caller's fiber as a thread. That caller may catch an
/// error and go on, so the fiber must leave whatever the error cut short. Visits never nest.
fn end_visit<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let fiber = current_fiber(ctx)?;
    leave_all_waits(ctx)?;
    resume_deliveries(ctx, fiber)?;
    with_current(ctx, |_, thread| {
        thread.forget_script();
        Ok(Value::NULL)
    })
}

fn count_bars<'h>(ctx: &mut Ctx<'h>, change: i32) -> Outcome<'h> {
    with_current(ctx, |_, thread| {
        thread.bars = thread.bars.saturating_add_signed(change);
        Ok(Value::NULL)
    })
}

/// In whole milliseconds. The least delay stands for the game's next frame.
pub(crate) fn delay(seconds: f32) -> u64 {
    railyard_vm::milliseconds(seconds.into()).max(1)
}
