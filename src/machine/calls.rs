//! How a host calls into its scripts.
//!
//! Each of these first lets the entry's top level have its turn, if it has not had it. Scripts
//! run on the caller's stack, and compiled code may use half a mebibyte of it.

use railyard_source::foreign_name;
use railyard_vm::{Ctx, FaultKind, Interrupt, Outcome, Value as Raw, ValueKind};

use super::{Machine, bundle};

use crate::value::Copier;
use crate::{Arguments, Error, FromScript, Handle, IntoScript, Wait};

impl Machine {
    /// What the script `file` exports as `member`, as other languages would see it. The empty
    /// member is a RailScript or Syntrax script as a whole.
    pub fn get<T: FromScript>(&mut self, file: &str, member: &str) -> Result<T, Error> {
        self.request(|ctx| bundle::import(ctx, &foreign_name(file.as_ref(), member)))
    }

    /// Calls a function, a bound method or a class. It is an error for the callee to wait.
    #[inline]
    pub fn call<T: FromScript>(
        &mut self,
        callee: &Handle,
        args: impl Arguments,
    ) -> Result<T, Error> {
        self.request(|ctx| {
            let callee = callee.into_script(ctx)?;
            args.pass(ctx, |ctx, args| Err(ctx.tail_call(callee, args)))
        })
    }

    /// Reads a field or property, or gives a method bound to `object`.
    pub fn member<T: FromScript>(&mut self, object: &Handle, name: &str) -> Result<T, Error> {
        self.request(|ctx| object.into_script(ctx).and_then(|object| ctx.member(object, name)))
    }

    /// Runs a generator to its next `yield`. Gives `None` once it has ended.
    #[inline]
    pub fn next<T: FromScript>(&mut self, generator: &Handle) -> Result<Option<T>, Error> {
        let Yielded(value) = self.request(|ctx| {
            let generator = generator.into_script(ctx)?;
            if generator.kind() != ValueKind::Generator {
                let message = format!("expected a generator, but got {}", ctx.describe(generator));
                return Err(ctx.fault(FaultKind::Misuse, message));
            }
            ctx.next(generator, 0)
        })?;
        Ok(value)
    }

    /// Starts a call that may wait, on a fiber of its own, and runs it until it first does.
    pub fn spawn(&mut self, callee: &Handle, args: impl Arguments) -> Result<(), Error> {
        self.with(|ctx| {
            let callee = callee.into_script(ctx)?;
            args.pass(ctx, |ctx, args| ctx.spawn(callee, args).map(|_| Raw::NULL)).map(drop)
        })?;
        self.run_ready()
    }

    /// Makes the host function that returned `wait` give `value`, and lets its caller go on.
    pub fn resume(&mut self, wait: &Wait, value: impl IntoScript) -> Result<(), Error> {
        let waiter = wait.take().ok_or_else(|| Error::usage("no script is waiting for this"))?;
        self.with(|ctx| {
            waiter.witness.into_script(ctx)?;
            value.into_script(ctx).map(|value| ctx.wake(waiter.fiber, value))
        })?;
        self.run_ready()
    }

    #[inline]
    fn request<T: FromScript>(
        &mut self,
        start: impl for<'h> FnOnce(&mut Ctx<'h>) -> Outcome<'h>,
    ) -> Result<T, Error> {
        if !self.has_started {
            self.run_ready()?;
        }
        let copied = self.vm.call(start, |ctx, raw| Copier::copy(ctx, raw));
        match copied {
            Ok(Ok(value)) => Ok(value),
            Ok(Err(interrupt)) => self.with(|_| Err(interrupt)),
            Err(failure) => Err(self.setting.cargo.error(failure)),
        }
    }

    fn run_ready(&mut self) -> Result<(), Error> {
        self.has_started = true;
        while let Err(failure) = self.vm.run_ready() {
            self.pass_over(failure)?;
        }
        Ok(())
    }
}

/// Tells the end of a generator from a `null` that it yields.
struct Yielded<T>(Option<T>);

impl<T: FromScript> FromScript for Yielded<T> {
    #[inline]
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        (!raw.is_absent()).then(|| T::from_script(raw, copier)).transpose().map(Self)
    }
}
