//! Layout and scenario files. Reading goes on after a problem, so one pass reports them all.

mod layout;
mod reader;
mod scenario;
mod stock;
mod track;

pub use reader::toml_error;
