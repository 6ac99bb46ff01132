//! The front end for Relay, the scripting language of Railroader.
//!
//! [`lexer`] and [`parser`] make a [`tree`] of each file, [`project`] follows the imports,
//! [`check`](mod@check) binds the names, and lowering writes the IR.

pub mod check;
pub mod json;
pub mod lexer;
pub mod library;
mod lower;
pub mod parser;
pub mod project;
pub mod tree;
pub mod warnings;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use railyard_ir::Module;
use railyard_source::{Goal, Session};

use crate::check::Dialect;
use crate::project::Project;

/// Reports the problems of a script and of all that it imports, as far as the session's goal asks.
pub fn check(session: &mut Session, path: &Path) {
    let arena = Bump::new();
    if session.goal == Goal::Syntax {
        project::read_script(&arena, session, path, None);
    } else {
        let project = Project::load(&arena, session, &[path.to_owned()]);
        let names = check::check(session, &project, Dialect::Script);
        warnings::warn(session, &project, &names);
    }
    session.diagnostics.sort_by_key(|found| found.span);
}

/// Compiles `entry`, `sources`, the session's offered files and all that they import. Gives
/// nothing after reporting an error.
pub fn compile(session: &mut Session, entry: Option<&Path>, sources: &[PathBuf]) -> Option<Module> {
    let entry = entry.map(Path::to_owned);
    let paths: Vec<_> = entry.iter().chain(sources).chain(&session.offered).cloned().collect();
    translate(session, &paths, Dialect::Script, entry.is_some())
}

/// Compiles the source of a standard library. Its `main` runs each file's top level. What
/// `group.relay` exports as `name` is exported as `relay.group.name`: a function as it is, and
/// anything else as a function that gives its value.
pub fn compile_library(session: &mut Session, sources: &[PathBuf]) -> Option<Module> {
    translate(session, sources, Dialect::Library, false)
}

fn translate(
    session: &mut Session,
    paths: &[PathBuf],
    dialect: Dialect,
    has_entry: bool,
) -> Option<Module> {
    let arena = Bump::new();
    let project = Project::load(&arena, session, paths);
    let names = check::check(session, &project, dialect);
    session.diagnostics.sort_by_key(|found| found.span);
    if session.has_errors() {
        return None;
    }
    let module = lower::lower(session, &project, &names, dialect, has_entry);
    (!session.has_errors()).then_some(module)
}
