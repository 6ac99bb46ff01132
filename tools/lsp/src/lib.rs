//! One language server for four languages.
//!
//! Nothing is kept between requests but the text of the open files: scripts are small enough to
//! check afresh. For each request, the language's own front end fills an `Index` of what is
//! declared and where it is mentioned. Every feature reads that, and knows no language.

mod complete;
mod cursor;
mod diagnose;
mod highlight;
mod index;
mod languages;
mod navigate;
mod positions;
mod rename;
mod server;
mod workspace;

use std::path::{Path, PathBuf};

pub use railyard_format::Language;
use railyard_namespace::ObjectType;
use railyard_source::{Files, Session};

pub use crate::server::serve;

/// What the toolchain knows of a script's surroundings, such as the bundle that it is in.
pub trait Host {
    fn language_of(&self, script: &Path) -> Option<Language>;

    /// A session in which to check `script`, with the folders that its bundle includes.
    fn session<'files>(&self, files: &'files dyn Files, script: &Path) -> Session<'files>;

    /// Reports what `railyard check` would.
    fn check(&self, session: &mut Session, script: &Path);

    /// Every script below `folder`.
    fn scripts(&self, files: &dyn Files, folder: &Path) -> Vec<PathBuf>;

    /// The objects in the layout of the bundle that `script` is in.
    fn layout_objects(&self, files: &dyn Files, script: &Path) -> Vec<(ObjectType, String)>;
}
