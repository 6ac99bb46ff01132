//! Scripts that carry their own expectations: how they are read, run, judged and reported.
//!
//! Both `railyard test` and the repository's own suite are built on this crate. Each run is a
//! process, so a case can be given a working folder, and stopped when its time is up.

mod case;
mod coverage;
mod junit;
mod reference;
mod rewrite;
mod runner;
mod verdict;

pub use case::Case;
pub use coverage::Coverage;
pub use junit::junit_xml;
pub use reference::{Reference, Section, conformance_report};
pub use rewrite::rewritten;
pub use runner::{Mode, Outcome, Runner, stop_running_cases};
