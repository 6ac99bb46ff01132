//! The one railway that every language sees.
//!
//! A [`Layout`] says what there is. A [`Railway`] holds its [`State`] and changes it, one
//! [`Change`] at a time. Below the railway, a [`Driver`] takes commands and reports what the
//! trains do. The model reads no clock, so the same calls always give the same results. The
//! [`RailwayService`] joins it to the virtual machine.

mod agenda;
mod driver;
mod file;
mod history;
mod id;
mod layout;
mod railway;
mod scenario;
mod service;
mod words;

pub use agenda::Agenda;
pub use driver::{Command, Driver, Micrometres, Odometer, Report, Simulator, micrometres};
pub use file::toml_error;
pub use history::{History, Holding};
pub use id::*;
pub use layout::*;
pub use railway::*;
pub use scenario::{Action, Answer, Scenario, ScriptStep, Step};
pub use service::{RailwayService, ServiceOptions, Turn};
pub use words::{AccessoryKind, ClockTime, Direction, Output, Position, Protocol, Scalar, Word};

/// A time on the run's clock, or a span of it.
pub type Millis = u64;

/// The highest decoder step.
pub const TOP_STEP: u8 = 126;

/// A locomotive has the functions F0 to this one.
pub const LAST_FUNCTION: u8 = 28;
