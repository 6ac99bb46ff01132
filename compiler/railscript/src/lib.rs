//! The RailScript front end: scripts to the IR.
//!
//! The compiler never sees a layout. Objects are found as the program runs, through the natives
//! of the `railscript` library.

pub mod bundle;
pub mod check;
pub mod lexer;
mod lower;
mod operators;
pub mod parser;
pub mod tree;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use railyard_ir::Module;
use railyard_namespace::{Domain, ObjectType};
use railyard_source::{Goal, Session, Span};

use crate::bundle::Bundle;
use crate::check::Checked;

/// Makes one module of `entry`, `sources`, `session.offered` and every sibling that they name.
/// Gives nothing if there are errors.
pub fn compile(session: &mut Session, entry: Option<&Path>, sources: &[PathBuf]) -> Option<Module> {
    let (arena, offered) = (Bump::new(), session.offered.clone());
    let others = sources.iter().chain(&offered).map(PathBuf::as_path);
    let bundle = Bundle::load(&arena, session, entry.into_iter().chain(others));
    let checked = check_bundle(session, &bundle);
    (!session.has_errors()).then(|| lower::lower(session, &bundle, &checked, entry))
}

/// Reports the problems of these scripts and of those that they name, as far as `session.goal` asks.
/// Gives the objects that a layout must have for them.
pub fn check(session: &mut Session, paths: &[impl AsRef<Path>]) -> Vec<Needed> {
    let arena = Bump::new();
    let bundle = Bundle::load(&arena, session, paths.iter().map(AsRef::as_ref));
    if session.goal == Goal::Syntax {
        return Vec::new();
    }
    needed_objects(&bundle, &check_bundle(session, &bundle))
}

/// An object that a script names by literal text.
pub struct Needed {
    pub ty: ObjectType,
    pub name: String,
    pub span: Span,
}

fn check_bundle<'a>(session: &mut Session, bundle: &Bundle<'a>) -> Vec<Checked<'a>> {
    bundle.members.iter().map(|member| check::check(session, bundle, member)).collect()
}

/// Leaves out the scripts that exist, and the routes that a SAVEAS may add before they are wanted.
fn needed_objects(bundle: &Bundle, scripts: &[Checked]) -> Vec<Needed> {
    let saved: ahash::AHashSet<_> =
        scripts.iter().flat_map(|script| script.saved_routes.iter().copied()).collect();
    let selectors = scripts.iter().flat_map(|script| &script.selectors);
    selectors
        .filter(|(ty, name)| match ty.domain() {
            Domain::Route => !saved.contains(&Some(name.text)) && !saved.contains(&None),
            Domain::Script => bundle.index_of(name.text).is_none(),
            _ => true,
        })
        .map(|&(ty, name)| Needed { ty, name: name.text.to_owned(), span: name.span })
        .collect()
}
