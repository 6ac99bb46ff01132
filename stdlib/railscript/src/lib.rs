//! RailScript's library: what compiled scripts call, and what a host can see of them.
//!
//! The railway itself is `railyard-layout`'s. This crate adds the scripts: their executions, the
//! conditions that they wait for, and the events that start them.
//!
//! A `.rbc` may call any native with anything that fits its signature, so every number and handle
//! is checked where it arrives.

mod commands;
mod conditions;
mod executions;
mod handle;
mod namespace;
mod operators;
mod preflight;
mod prompt;
mod status;
mod watch;

use std::cell::RefCell;
use std::io::BufRead;
use std::rc::Rc;

use railyard_layout::{RailwayService, Turn};
use railyard_namespace::Outline;
use railyard_vm::{Ctx, FailureKind, Interrupt, Value};

use crate::conditions::Conditions;
use crate::executions::Executions;
pub use crate::preflight::{Finding, Where, find_object, preflight};
use crate::prompt::Answers;
pub use crate::status::{Activity, ExecutionStatus};

/// Makes the natives available. Nothing more is set up until a script runs.
pub fn install(ctx: &mut Ctx, options: Options) {
    ctx.provide(options);
    for natives in [
        operators::NATIVES,
        namespace::NATIVES,
        commands::NATIVES,
        conditions::NATIVES,
        executions::NATIVES,
        prompt::NATIVES,
    ] {
        ctx.install(natives);
    }
}

pub struct Options {
    /// Starts scripts from their TRIGGER and LISTEN lines, and none by hand.
    pub is_armed: bool,
    /// Shows the user one line: a question, or part of the debug log.
    pub note: Rc<dyn Fn(&str)>,
    /// Opens where answers come from when there is no scenario. It is called once at most.
    pub input: Rc<dyn Fn() -> Box<dyn BufRead + Send>>,
}

/// The scripts of the program that is loaded, and all that they are doing.
pub struct Scripts {
    pub outline: Outline,
    options: Rc<Options>,
    railway: Rc<RailwayService>,
    executions: RefCell<Executions>,
    conditions: RefCell<Conditions>,
    answers: RefCell<Answers>,
}

impl Scripts {
    /// Fails unless the library is installed and a RailScript program is loaded.
    #[inline]
    pub fn of(ctx: &mut Ctx) -> Result<Rc<Self>, Interrupt> {
        ctx.service().map_or_else(|| Self::set_up(ctx), Ok)
    }

    #[cold]
    fn set_up(ctx: &mut Ctx) -> Result<Rc<Self>, Interrupt> {
        let outline = ctx.resource(Outline::RESOURCE).and_then(|bytes| Outline::from_bytes(&bytes));
        let (outline, options) =
            outline.zip(ctx.service::<Options>()).ok_or_else(|| damaged(ctx))?;
        let (executions, railway) =
            (Executions::new(ctx, &outline)?.into(), RailwayService::of(ctx));
        let (conditions, answers) = Default::default();
        let scripts =
            ctx.provide(Self { outline, options, railway, executions, conditions, answers });
        // Weak, because the scripts hold the railway.
        let subscriber = Rc::downgrade(&scripts);
        scripts.railway.subscribe(Turn::Conditions, move |ctx, change| {
            subscriber.upgrade().map_or(Ok(()), |scripts| scripts.hear(ctx, change))
        });
        Ok(scripts)
    }

    /// Reads an argument that numbers a script.
    fn script_in(&self, ctx: &mut Ctx, value: Value) -> Result<usize, Interrupt> {
        index_in(ctx, value, self.outline.scripts.len())
    }

    /// Reads an argument that numbers a quote.
    fn quote_in(&self, ctx: &mut Ctx, value: Value) -> Result<usize, Interrupt> {
        index_in(ctx, value, self.outline.quotes.len())
    }
}

fn index_in(ctx: &mut Ctx, value: Value, count: usize) -> Result<usize, Interrupt> {
    numbered(ctx, value, |number| usize::try_from(number).ok().filter(|&index| index < count))
}

/// Reads an argument that is a row's number in some table.
fn numbered<T>(
    ctx: &mut Ctx,
    value: Value,
    row: impl FnOnce(i32) -> Option<T>,
) -> Result<T, Interrupt> {
    value.as_int().and_then(row).ok_or_else(|| damaged(ctx))
}

/// An argument that the native's signature makes a long.
fn long(value: Value) -> i64 {
    value.as_long().unwrap_or_default()
}

/// An argument that the native's signature makes text.
fn text<'h>(value: Value<'h>) -> &'h str {
    value.as_str().unwrap_or_default()
}

/// For what the compiler never writes.
#[cold]
fn damaged(ctx: &mut Ctx) -> Interrupt {
    ctx.halt(FailureKind::Fatal, "this RailScript program is damaged; build it again")
}
