//! What every front end shares: source files, positions in them, and diagnostics.
//!
//! The compiler does no I/O of its own. Files arrive through [`Files`].

mod diagnostic;
mod files;
mod foreign;
mod session;
mod sources;

pub use diagnostic::{Diagnostic, Label, Severity, closest};
pub use files::{Files, MemoryFiles, NotText, decode_text};
pub use foreign::{FOREIGN_IMPORT, ForeignUse, foreign_name};
pub use session::{Goal, Session};
pub use sources::{LineColumn, Source, SourceId, Sources, Span};
