//! The front end for Syntrax.
//!
//! Each word becomes a call of a native in the `syntrax` library, and each count a loop. What a
//! turn means is left to the run, because the dialect and mirroring are options of `railyard run`.

pub mod check;
pub mod lexer;
mod lower;
pub mod parser;
pub mod tree;
pub mod words;

use std::path::Path;

use bumpalo::Bump;
use railyard_bytecode::Program;
use railyard_ir::Module;
use railyard_source::{Goal, Session, SourceId};

use crate::check::Checked;

/// Groups and fragments together nest this deep at most.
pub const MAX_NESTING: usize = 1000;

/// Reports the problems of one file, as far as the session's goal asks.
pub fn check_file(session: &mut Session, path: &Path) {
    if let Some((source, text)) = session.load_text(path, None) {
        analyse(session, &Bump::new(), source, &text);
    }
}

/// Makes one module of `entry` and of the files offered to other languages.
pub fn compile(session: &mut Session, entry: Option<&Path>) -> Option<Module> {
    let mut module = Module::default();
    let offered = session.offered.clone();
    let guests = offered.iter().map(AsRef::as_ref).filter(|&path| Some(path) != entry);
    let mut main = None;
    for path in entry.into_iter().chain(guests) {
        let Some((source, text)) = session.load_text(path, None) else { continue };
        let arena = Bump::new();
        let Some(checked) = analyse(session, &arena, source, &text) else { continue };
        let program = lower::program(&mut module, &session.sources, &checked);
        if offered.iter().any(|offer| offer == path) {
            lower::offer(&mut module, path, program);
        }
        main = main.or(entry.and(Some(program)));
    }
    let main = main.unwrap_or_else(|| lower::nothing(&mut module));
    module.export(Program::ENTRY, main);
    (!session.has_errors()).then_some(module)
}

/// Compiles the value of a variable. Its entry continues the run under way.
pub fn compile_fragment(session: &mut Session, text: &str) -> Option<Module> {
    let (arena, source) = (Bump::new(), session.sources.add("fragment", text.as_bytes()));
    let tree = parser::parse(&arena, source, text, &mut session.diagnostics);
    check::amounts(tree.items, &mut session.diagnostics);
    (!session.has_errors()).then(|| lower::fragment(&session.sources, &tree))
}

/// Gives the program if it is fit to lower.
fn analyse<'a>(
    session: &mut Session,
    arena: &'a Bump,
    source: SourceId,
    text: &'a str,
) -> Option<Checked<'a>> {
    let mut problems = Vec::new();
    let tree = parser::parse(arena, source, text, &mut problems);
    let checked = (session.goal != Goal::Syntax).then(|| check::check(tree, &mut problems));
    problems.into_iter().for_each(|problem| session.report(problem));
    checked.filter(|_| !session.has_errors())
}
