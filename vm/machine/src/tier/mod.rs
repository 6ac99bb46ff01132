//! The hook for a JIT: when to compile, what a compiler may ask, and how its code and the
//! machine call each other.
//!
//! # Calling
//!
//! A compiled function is `fn(link, routine, a0, a1, a2, a3) -> value`, in the System V
//! convention on x86-64 and the platform's own elsewhere. It is given only as many arguments as
//! it has, the closure last if it has captures. Those past the fourth go in
//! [`Addresses::extra_arguments`]. Code for a loop is given its frame's slots as `routine`.
//!
//! # Roots
//!
//! Before anything that may collect, compiled code stores its live references in a [`Link`] on
//! the native stack, and it reads them back afterwards.
//!
//! # Leaving
//!
//! Compiled code has one way out besides returning: it hands an [`Exit`] to `leave`, which
//! rebuilds its script frames in the fiber and lets the interpreter carry on with them. If that
//! ends in an error or a suspension, the native caller gets [`bits::INTERRUPTED`] and leaves in
//! the same way. So a failed guard, a throw, a sleep and a limit are one mechanism.

mod enter;
mod exit;
mod helpers;
mod policy;
mod profile;

use railyard_bytecode::FuncId;

pub use crate::call::Callable;
pub use crate::data::{dictionary, sequence};
pub use crate::heap::{Header, Kind, WORD, YOUNG};
pub use crate::members::{Read, Write};
pub use crate::native::NativeId;
pub use crate::open_class::{OpenClassId, Place};
pub use crate::ops::fold_numbers;
pub use crate::routine::{ShapeSet, Site};
pub use crate::shape::{Shape, ShapeId};
pub use crate::value::bits;
pub use exit::{Exit, ExitFrame, ExitObject, Form, Reason, Source};
pub(crate) use helpers::way_into_interpreter;
pub use helpers::{Helper, Link};
pub(crate) use policy::{Heat, Tiering};
pub use policy::{Threshold, UnitId};
pub use profile::{Addresses, Body, ClassFacts, NativeFacts, Profile};

/// How many arguments a compiled function takes in registers.
pub const REGISTER_ARGUMENTS: usize = 4;
/// A function with more is entered only by the interpreter.
pub const MOST_ARGUMENTS: usize = 64;
/// The least native stack that compiled code takes for each script frame that it stands for.
/// That bounds how many there are, so compiled code need not count its depth.
pub const BYTES_PER_HIDDEN_FRAME: usize = 32;

/// # Safety
///
/// The code that it gives does what the bytecode does, keeps to the rules of this module, and
/// lasts as long as the compiler, as do its exits.
#[allow(unsafe_code)]
pub unsafe trait Compiler {
    /// Compiles `function`, to be entered at its start or else at the loop head `loop_head`.
    fn compile(
        &mut self,
        profile: &mut Profile<'_>,
        function: FuncId,
        loop_head: Option<usize>,
    ) -> Option<Compiled>;

    /// Says that code which left through `exit` once too often has been given up.
    fn discarded(&mut self, profile: &mut Profile<'_>, exit: &Exit);
}

pub struct Compiled {
    pub address: *const u8,
    /// About how many instructions it has, which says what compiling it again would cost.
    pub size: u32,
}
