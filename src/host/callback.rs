//! Rust closures as natives, and Rust tuples as arguments.

use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

use railyard_vm::{Ctx, FiberId, Interrupt, Outcome, Value as Raw};

use crate::value::{Copier, lend_text};
use crate::{FromScript, Handle, IntoScript};

/// A closure of up to six [`Parameter`]s that gives a [`Reply`].
pub trait Function<Params>: 'static {
    #[doc(hidden)]
    const ARITY: usize;
    #[doc(hidden)]
    fn call<'h>(&self, ctx: &mut Ctx<'h>, args: &[Raw<'h>]) -> Outcome<'h>;
}

/// As [`Function`], with `&mut State` before the parameters.
pub trait Method<State, Params>: 'static {
    #[doc(hidden)]
    const ARITY: usize;
    #[doc(hidden)]
    fn call<'h>(&self, state: &mut State, ctx: &mut Ctx<'h>, args: &[Raw<'h>]) -> Outcome<'h>;
}

/// What a host's function can take: a [`FromScript`] value, or a `&str`, which is lent for the
/// call and not copied.
///
/// ```
/// let _ = railyard::Host::default().function("length", |name: &str| name.len() as i32);
/// ```
///
/// The collector may move the text afterwards, so a function cannot keep it:
///
/// ```compile_fail
/// let _ = railyard::Host::default().function("length", |name: &'static str| name.len() as i32);
/// ```
pub trait Parameter {
    #[doc(hidden)]
    type Lent<'h>;
    #[doc(hidden)]
    fn take<'h>(ctx: &mut Ctx<'h>, raw: Raw<'h>) -> Result<Self::Lent<'h>, Interrupt>;
}

impl<T: FromScript> Parameter for T {
    type Lent<'h> = T;

    #[inline]
    fn take<'h>(ctx: &mut Ctx<'h>, raw: Raw<'h>) -> Result<T, Interrupt> {
        Copier::copy(ctx, raw)
    }
}

impl Parameter for &str {
    type Lent<'h> = &'h str;

    #[inline]
    fn take<'h>(ctx: &mut Ctx<'h>, raw: Raw<'h>) -> Result<&'h str, Interrupt> {
        lend_text(ctx, raw)
    }
}

/// A tuple of up to six [`IntoScript`] values.
pub trait Arguments {
    #[doc(hidden)]
    fn pass<'h>(
        self,
        ctx: &mut Ctx<'h>,
        to: impl FnOnce(&mut Ctx<'h>, &[Raw<'h>]) -> Outcome<'h>,
    ) -> Outcome<'h>;
}

/// What a host's function gives: an [`IntoScript`] value, a [`Wait`], or a `Result` of one of
/// those, whose error the script can catch.
pub trait Reply {
    #[doc(hidden)]
    fn reply<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h>;
}

/// Returned from a host's function, this suspends the calling thread, coroutine or execution.
/// The host keeps a clone to give to [`Machine::resume`](crate::Machine::resume).
#[derive(Clone, Default)]
pub struct Wait(Rc<Cell<Option<Waiter>>>);

pub(crate) struct Waiter {
    pub fiber: FiberId,
    /// Tells the fiber's machine from any other.
    pub witness: Handle,
}

impl Wait {
    pub(crate) fn take(&self) -> Option<Waiter> {
        self.0.take()
    }
}

impl Reply for Wait {
    fn reply<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        if let Some(fiber) = ctx.current_fiber().filter(|_| ctx.waiting_bar().is_none()) {
            self.0.set(Some(Waiter { fiber, witness: Copier::copy(ctx, Raw::NULL)? }));
        }
        Err(ctx.suspend())
    }
}

impl<T: IntoScript> Reply for T {
    #[inline]
    fn reply<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        self.into_script(ctx)
    }
}

impl<T: Reply, E: Display> Reply for Result<T, E> {
    #[inline]
    fn reply<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        self.map_err(|cause| ctx.error(cause.to_string()))?.reply(ctx)
    }
}

/// The machine has checked the number of arguments against `ARITY` before it calls.
///
/// Of a closure's two bounds, the first lets Rust infer its parameters. The second makes it take
/// a loan of any length, so that it cannot keep one, and `lend` picks that one to call it by.
macro_rules! arity {
    ($count:literal $(, $ty:ident $index:tt)*) => {
        impl<F, R: Reply, $($ty: Parameter),*> Function<($($ty,)*)> for F
        where
            F: Fn($($ty),*) -> R + for<'h> Fn($($ty::Lent<'h>),*) -> R + 'static,
        {
            const ARITY: usize = $count;

            #[inline]
            fn call<'h>(&self, ctx: &mut Ctx<'h>, _args: &[Raw<'h>]) -> Outcome<'h> {
                fn lend<R, $($ty),*>(to: impl Fn($($ty),*) -> R, _args: ($($ty,)*)) -> R {
                    to($(_args.$index),*)
                }
                lend(self, ($($ty::take(ctx, _args[$index])?,)*)).reply(ctx)
            }
        }

        impl<F, S, R: Reply, $($ty: Parameter),*> Method<S, ($($ty,)*)> for F
        where
            F: Fn(&mut S, $($ty),*) -> R + 'static,
            F: for<'h> Fn(&mut S, $($ty::Lent<'h>),*) -> R,
        {
            const ARITY: usize = $count;

            #[inline]
            fn call<'h>(&self, state: &mut S, ctx: &mut Ctx<'h>, _args: &[Raw<'h>]) -> Outcome<'h> {
                fn lend<S, R, $($ty),*>(to: impl Fn(&mut S, $($ty),*) -> R, state: &mut S, _args: ($($ty,)*)) -> R {
                    to(state, $(_args.$index),*)
                }
                lend(self, state, ($($ty::take(ctx, _args[$index])?,)*)).reply(ctx)
            }
        }

        impl<$($ty: IntoScript),*> Arguments for ($($ty,)*) {
            #[inline]
            fn pass<'h>(
                self,
                ctx: &mut Ctx<'h>,
                to: impl FnOnce(&mut Ctx<'h>, &[Raw<'h>]) -> Outcome<'h>,
            ) -> Outcome<'h> {
                let args = [$(self.$index.into_script(ctx)?),*];
                to(ctx, &args)
            }
        }
    };
}

arity!(0);
arity!(1, A 0);
arity!(2, A 0, B 1);
arity!(3, A 0, B 1, C 2);
arity!(4, A 0, B 1, C 2, D 3);
arity!(5, A 0, B 1, C 2, D 3, E 4);
arity!(6, A 0, B 1, C 2, D 3, E 4, G 5);
