//! The front end for TrainzScript, the scripting language of Trainz.
//!
//! [`lexer`] and [`parser`] make a [`tree`] of one file. [`load`] gathers files and assets,
//! [`check`] turns their methods into [`typed`] bodies, and `lower` writes those that a run can
//! reach as IR.

pub mod check;
pub mod lexer;
mod library;
pub mod load;
mod lower;
pub mod parser;
pub mod tree;
pub mod typed;

use std::path::{Path, PathBuf};

use bumpalo::Bump;
use railyard_ir::Module;
use railyard_source::{Goal, Session};

use crate::check::Model;
use crate::load::Project;

/// Reports the problems of each file, taken as a program of its own with what it includes.
pub fn check(session: &mut Session, paths: &[PathBuf]) {
    let arena = Bump::new();
    if session.goal == Goal::Syntax {
        for path in paths {
            let parsed = load::parse_file(&arena, session, path, None);
            parsed
                .into_iter()
                .flat_map(|(.., problems)| problems)
                .for_each(|it| session.report(it));
        }
        return;
    }
    let mut project = Project::new(&arena);
    project.add_roots(session, paths);
    Model::check(&arena, session, project);
}

/// Makes a program that starts at `entry`, and that holds `others` too. Without an entry, it only
/// sets things up. Gives nothing after reporting an error.
pub fn compile(session: &mut Session, entry: Option<&Path>, others: &[PathBuf]) -> Option<Module> {
    let arena = Bump::new();
    let mut project = Project::new(&arena);
    let entry = entry.and_then(|path| project.add_root(session, path));
    for path in others {
        project.add_root(session, path);
    }
    let offered = session.offered.clone();
    let offered: Vec<_> = offered.iter().flat_map(|path| project.add_root(session, path)).collect();
    project.add_dependencies(session);
    let mut model = Model::check(&arena, session, project);
    if model.session.has_errors() {
        return None;
    }
    lower::lower(&mut model, entry, &offered)
}

/// The classes of these files that a layout can give to its objects: the name of each, followed
/// by those of its ancestors.
pub fn classes_for_layouts(session: &mut Session, paths: &[PathBuf]) -> Vec<Vec<String>> {
    let arena = Bump::new();
    let mut project = Project::new(&arena);
    project.add_roots(session, paths);
    project.add_dependencies(session);
    let mut model = Model::check(&arena, session, project);
    let lineage = |model: &mut Model, class| {
        model.lineage(class).iter().map(|&ancestor| model[ancestor].name().to_owned()).collect()
    };
    let classes = lower::scripted_classes(&mut model);
    classes.into_iter().map(|(_, class)| lineage(&mut model, class)).collect()
}
