//! Signals that work by themselves, as the game's do until a script takes them over.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use railyard_layout::{AccessoryId, AccessoryKind, Position, Railway};
use railyard_vm::{Ctx, Interrupt, Outcome, Rank, Value};

use super::control::{GREEN, RED, YELLOW, show_state};
use super::search::{Ahead, look_ahead};
use super::{Place, Track};

/// After the trains that are due at the same time, and before any script's wait or message.
const RANK: Rank = Rank(1);

#[derive(Default)]
pub(super) struct Automatic {
    signals: RefCell<BTreeSet<AccessoryId>>,
    /// It stays set during the update, whose own changes need no other.
    is_due: Cell<bool>,
}

/// `args` is a signal's place, and whether it is to work by itself.
pub(super) fn automate<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let track = Track::of(ctx);
    if let Some(Place::Accessory(id, AccessoryKind::Signal)) = track.place(args[0]) {
        if !args[1].is_truthy() {
            track.automatic.signals.borrow_mut().remove(&id);
        } else if track.automatic.signals.borrow_mut().insert(id) {
            track.automatic.request_update(ctx);
        }
    }
    Ok(Value::NULL)
}

impl Automatic {
    /// Updates once the scripts that are ready have run, so many changes cost one update.
    pub fn request_update(&self, ctx: &mut Ctx) {
        if !self.signals.borrow().is_empty() && !self.is_due.replace(true) {
            ctx.set_timer(ctx.now(), RANK, update);
        }
    }
}

fn update(ctx: &mut Ctx) -> Result<(), Interrupt> {
    let track = Track::of(ctx);
    let signals = track.automatic.signals.borrow().clone();
    let states: Vec<_> = {
        let railway: &Railway = &track.service.railway(ctx);
        let is_red = |signal| match signals.contains(&signal) {
            true => look_ahead(&track, railway, signal) == Ahead::Obstacle,
            false => railway.accessories[signal].position == Position::Red,
        };
        let state = |&signal| match look_ahead(&track, railway, signal) {
            Ahead::Obstacle => RED,
            Ahead::Signal(next) if !is_red(next) => GREEN,
            Ahead::Signal(_) | Ahead::EndOfLine => YELLOW,
        };
        signals.iter().map(state).collect()
    };
    let mut settings = signals.into_iter().zip(states);
    let shown = settings.try_for_each(|(signal, state)| show_state(ctx, signal, state).map(drop));
    track.automatic.is_due.set(false);
    shown
}
