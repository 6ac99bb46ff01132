//! The embedding API of Railyard.

mod compiler;
mod disk;
mod error;
mod languages;
mod options;
mod problem;
mod railway;

pub use compiler::Compiler;
pub use disk::{Disk, write_atomically};
pub use error::{Error, ErrorKind};
pub use languages::syntrax::SyntraxOptions;
pub use options::RunOptions;
pub use problem::{Frame, Label, MessageFormat, Place, Problem};
pub use railway::{RailwayOptions, StationCommand};
pub use railyard_source::{Files, MemoryFiles, Severity};
