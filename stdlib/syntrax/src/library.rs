//! The library as a VM sees it: one service that holds the run under way, and the natives that
//! drive it.

mod guest;
mod natives;
mod run;
mod variables;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use ahash::AHashMap;
use railyard_bytecode::Verified;
use railyard_vm::{Ctx, Interrupt, Root};

pub use self::run::{Finished, Run};
use crate::{Cursor, Dialect, Pole, Refs};

/// The options of a run.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// Overrides what the program says or implies.
    pub dialect: Option<Dialect>,
    pub start: Cursor,
    pub mirror: bool,
    pub pole: Pole,
    pub refs: Refs,
    pub variables: BTreeMap<String, String>,
}

/// Compiles the value of a variable, or says where in it the first mistake is and what it is.
/// The host gives this, so that a VM never needs the compiler.
pub type CompileFragment = fn(&str) -> Result<Verified, String>;

pub fn install(ctx: &mut Ctx<'_>, setup: Setup, compile: CompileFragment) {
    ctx.install(natives::NATIVES);
    let (guest_setup, run, fragments) = Default::default();
    ctx.provide(Yard { setup, compile, guest_setup, run, fragments });
}

/// The run of the entry program, if it reached its end.
pub fn take_run(ctx: &mut Ctx<'_>) -> Option<Run> {
    let run = ctx.service::<Yard>()?.run.borrow_mut().take_if(|run| run.has_ended)?;
    ctx.release_memory(run.bytes_charged);
    Some(run)
}

/// No word can wait, or call another program, so one run at most is under way.
struct Yard {
    setup: Setup,
    compile: CompileFragment,
    /// Takes the place of `setup` for the next run, which another language has asked for.
    guest_setup: RefCell<Option<Setup>>,
    run: RefCell<Option<Run>>,
    /// The entry of each fragment loaded so far, by its text.
    fragments: RefCell<AHashMap<String, Rc<Root>>>,
}

impl Yard {
    fn of(ctx: &Ctx<'_>) -> Rc<Yard> {
        ctx.service().expect("it is installed with the natives")
    }

    /// Only a made-up `.rbc` could have a word outside a run.
    fn with_run<'h, T>(
        ctx: &mut Ctx<'h>,
        work: impl FnOnce(&mut Ctx<'h>, &mut Run) -> Result<T, Interrupt>,
    ) -> Result<T, Interrupt> {
        match &mut *Yard::of(ctx).run.borrow_mut() {
            Some(run) => work(ctx, run),
            None => Err(ctx.error("no Syntrax program is running")),
        }
    }
}
