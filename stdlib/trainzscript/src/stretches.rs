//! How long each thread runs without blocking, which is what the game's time-out punishes.
//!
//! One fiber runs at a time, so a stretch is the steps since any fiber last gave way.

use std::cell::RefCell;
use std::cmp::Reverse;

use ahash::AHashMap;
use indexmap::IndexMap;
use railyard_vm::{Ctx, FiberId};

/// The longest run without blocking of one thread method, or of the handlers of one message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub name: String,
    pub steps: u64,
    /// The file, line and column of the `Sleep` or `wait` that ended it, if one did.
    pub blocked_at: Option<(String, u32, u32)>,
}

#[derive(Default)]
struct Meter {
    longest: IndexMap<String, Stretch>,
    /// The entry of `longest` for each living fiber.
    watched: AHashMap<FiberId, usize>,
    steps_at_last_turn: u64,
    /// A fiber that has just set a record. Its place can be read once it is suspended.
    unplaced: Option<(FiberId, usize)>,
}

pub(crate) fn start(ctx: &mut Ctx) {
    let meter = ctx.provide(RefCell::new(Meter::default()));
    ctx.on_idle(move |ctx| {
        meter.borrow_mut().take_turn(ctx);
        Ok(())
    });
}

pub(crate) fn watch<'h>(ctx: &mut Ctx<'h>, fiber: FiberId, name: impl FnOnce(&Ctx<'h>) -> String) {
    let Some(meter) = ctx.service::<RefCell<Meter>>() else { return };
    let mut meter = meter.borrow_mut();
    if let Some(starter) = ctx.current_fiber() {
        meter.watch(ctx, starter, "start-up".to_owned());
    }
    meter.watch(ctx, fiber, name(ctx));
}

/// Called just before the current fiber blocks.
pub(crate) fn note_block(ctx: &Ctx) {
    if let Some((meter, fiber)) = ctx.service::<RefCell<Meter>>().zip(ctx.current_fiber()) {
        meter.borrow_mut().end_stretch(ctx, fiber);
    }
}

pub(crate) fn report(ctx: &Ctx) -> Vec<Stretch> {
    let Some(meter) = ctx.service::<RefCell<Meter>>() else { return Vec::new() };
    meter.borrow_mut().take_turn(ctx);
    let mut stretches: Vec<_> = meter.borrow().longest.values().cloned().collect();
    stretches.sort_by_key(|stretch| Reverse(stretch.steps));
    stretches
}

impl Meter {
    fn watch(&mut self, ctx: &mut Ctx, fiber: FiberId, name: String) {
        if self.watched.contains_key(&fiber) {
            return;
        }
        let entry = self.longest.entry(name.clone());
        self.watched.insert(fiber, entry.index());
        entry.or_insert(Stretch { name, steps: 0, blocked_at: None });
        ctx.on_exit(fiber, move |ctx, _| {
            let meter = ctx.service_or_default::<RefCell<Meter>>();
            meter.borrow_mut().end_stretch(ctx, fiber);
            meter.borrow_mut().watched.remove(&fiber);
            Ok(())
        });
    }

    fn end_stretch(&mut self, ctx: &Ctx, fiber: FiberId) {
        let steps = self.take_turn(ctx);
        if let Some(&index) = self.watched.get(&fiber)
            && steps > self.longest[index].steps
        {
            self.longest[index].steps = steps;
            self.unplaced = Some((fiber, index));
        }
    }

    /// Gives the steps since the last turn.
    fn take_turn(&mut self, ctx: &Ctx) -> u64 {
        if let Some((fiber, index)) = self.unplaced.take() {
            self.longest[index].blocked_at = ctx.fiber_trace(fiber).next().and_then(|it| it.place);
        }
        ctx.steps() - std::mem::replace(&mut self.steps_at_last_turn, ctx.steps())
    }
}
