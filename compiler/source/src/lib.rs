//! What every front end shares: source files, positions in them, and diagnostics.
//!
//! The compiler does no I/O of its own. Files arrive through [`Files`].

mod diagnostic;
mod files;
mod foreign;
mod session;
mod sources;

pub use diagnostic::{Diagnostic, Label, Severity, closest};
pub use files::{Files, MemoryFiles, NotText, cannot_read, decode_text};
pub use foreign::{
    BUNDLE_MODULE, FOREIGN_IMPORT, ForeignUse, HOST_MODULE, foreign_name, host_native,
};
pub use session::{Goal, Session};
pub use sources::{LineColumn, Source, SourceId, Sources, Span};
