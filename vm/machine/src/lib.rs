//! Railyard's register machine. It knows no language's syntax, and nothing of railways.
//!
//! A host makes a [`Vm`], installs [`Native`]s, loads verified programs, starts fibers and runs
//! them. Natives, and the host between runs, work on the machine through a [`Ctx`].
//!
//! Three rules shape everything else:
//!
//! - Script frames live in their fiber, so any of them can be suspended.
//! - A native never calls a script. It may end by asking for a call ([`Ctx::tail_call`]).
//! - The collector runs between operations, never inside one, so a native roots nothing.

mod call;
mod context;
mod data;
mod declared;
mod error;
mod halt;
mod heap;
mod interpreter;
mod load;
mod members;
mod native;
mod open_class;
mod ops;
mod roots;
mod routine;
mod sampler;
mod schedule;
mod services;
mod shape;
pub mod tier;
mod value;

pub use context::{Ctx, Options, Vm};
pub use data::{Array, Bytes, Dict, Text, same_bytes, write_float};
pub use declared::{DeclaredClass, DeclaredField};
pub use error::{Failure, FailureKind, Interrupt, Outcome, TraceEntry};
pub use halt::Halter;
pub use heap::WeakRoot;
pub use load::{LoadError, Loaded};
pub use native::{Intrinsic, Native, NativeFn, RealFn};
pub use open_class::ClassInfo;
pub use railyard_bytecode::{Element, FaultKind, TemplateKind, Type};
pub use roots::Root;
pub use sampler::Sample;
pub use schedule::{Clock, Ending, EventSender, FiberId, Rank, TimerId, milliseconds};
pub use value::{Value, ValueKind};
