//! Compiles and runs Relay, TrainzScript, RailScript and Syntrax inside a host program.
//!
//! A [`Compiler`] makes a [`Program`]. A [`Machine`] runs one, under [`RunOptions`], with what its
//! [`Host`] gives it. The `railyard` command uses nothing but this API.

/// Runs the manual's example as a test.
#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct Manual;

mod compiler;
mod disk;
mod error;
mod format;
mod host;
mod languages;
mod machine;
mod monitor;
mod options;
mod problem;
mod profile;
mod program;
mod prompt;
mod railway;
mod report;
mod value;

pub use compiler::{Compiler, MANIFEST};
pub use disk::{Disk, write_atomically};
pub use error::{Error, ErrorKind};
pub use format::{Tongue, format};
pub use host::{Arguments, Capture, Function, Host, Method, Object, Parameter, Reply, Wait};
pub use languages::syntrax::SyntraxOptions;
pub use machine::{Machine, Usage};
pub use monitor::{MonitorForm, WatchOptions};
pub use options::{Clock, Jit, RunOptions};
pub use problem::{Frame, Label, MessageFormat, Place, Problem};
pub use profile::Profile;
pub use program::{Attachment, PartSummary, Program};
pub use prompt::Prompt;
pub use railway::{RailwayOptions, StationCommand};
pub use railyard_bytecode::DebugTables;
pub use railyard_layout as layout;
pub use railyard_source::{Files, MemoryFiles, Severity, decode_text};
/// The values in [`SyntraxOptions`], and the track builder for use without a machine.
pub use railyard_stdlib_syntrax as syntrax;
pub use value::{FromScript, Handle, IntoScript, Value};
