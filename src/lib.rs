//! The embedding API of Railyard.

mod compiler;
mod disk;
mod error;
mod languages;
mod options;
mod problem;
mod program;
mod railway;

pub use compiler::{Compiler, MANIFEST};
pub use disk::{Disk, write_atomically};
pub use error::{Error, ErrorKind};
pub use languages::syntrax::SyntraxOptions;
pub use options::{Jit, RunOptions};
pub use problem::{Frame, Label, MessageFormat, Place, Problem};
pub use program::{Attachment, PartSummary, Program};
pub use railway::{RailwayOptions, StationCommand};
pub use railyard_bytecode::DebugTables;
pub use railyard_source::{Files, MemoryFiles, Severity};
