//! What a Syntrax program drives: an imaginary train that lays Factorio 2.0 track.
//!
//! A [`Builder`] obeys [`Command`]s and gives a [`Track`], which can be written in any
//! [`Format`], searched for [`Warnings`], or have a [`gap`] closed. None of that needs a VM.
//! [`install`] gives a VM the natives through which compiled programs drive a builder.

mod builder;
mod collision;
mod command;
mod compass;
mod cursor;
mod entity;
mod format;
pub mod gap;
mod geometry;
mod library;
mod named;
mod refs;
mod refusal;
mod track;
mod warnings;

pub use builder::{Builder, Settings};
pub use command::{Command, Dialect, Stack, Turn};
pub use compass::{Heading, Piece, Point, Side};
pub use cursor::{Cursor, End};
pub use entity::{Entity, Kind, Origin, Placement, Pole, Position, Prototype, Signal};
pub use format::{Format, LeftOut};
pub use library::{CompileFragment, Finished, Run, Setup, install, take_run};
pub use named::{Named, is_name};
pub use refs::{Refs, read_refs, write_refs};
pub use refusal::{Reason, Refusal};
pub use track::Track;
pub use warnings::{Warning, Warnings};
