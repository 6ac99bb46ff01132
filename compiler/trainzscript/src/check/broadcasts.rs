//! Which messages a body may broadcast.
//!
//! A broadcast reaches every object, so whoever handles such a message must never be collected.
//! Any destination that is null makes one, so all count but those that plainly cannot be.

use ahash::AHashSet;

use crate::tree::Literal;
use crate::typed::{Expr, ExprKind, LocalId, Major, Place, Type};

#[derive(Default)]
pub(super) struct Broadcasts<'a> {
    /// Each with its destination, if that is a local.
    sent: Vec<(Major<'a>, Option<LocalId>)>,
    /// Locals that are declared with a new instance, and have not been given anything else.
    never_null: AHashSet<LocalId>,
    /// A `goto` can skip any declaration.
    pub has_goto: bool,
}

impl<'a> Broadcasts<'a> {
    /// `args` starts with the receiver, and has not been converted.
    pub fn note_call(&mut self, name: &str, args: &[Expr<'a>], params: &[Type]) {
        let destination = match (name, args.get(1).map(|arg| arg.kind)) {
            ("LegacyBroadcastMessage", _) => None,
            ("PostMessage" | "SendMessage", Some(destination)) => match destination {
                ExprKind::Me | ExprKind::New(_) | ExprKind::Instance(_) => return,
                ExprKind::Read(Place::Local(local)) => Some(local),
                _ => None,
            },
            _ => return,
        };
        let first_string = params.iter().position(|&ty| ty == Type::STRING);
        let major = match first_string.and_then(|at| args[at + 1].constant()) {
            Some(Literal::String(bytes)) => str::from_utf8(bytes).ok(),
            _ => None,
        };
        self.sent.push((major, destination));
    }

    pub fn note_declaration(&mut self, local: LocalId, value: &Expr) {
        self.never_null.extend(matches!(value.kind, ExprKind::New(_)).then_some(local));
    }

    /// For a local that is assigned, or whose declaration may be skipped.
    pub fn doubt(&mut self, local: LocalId) {
        self.never_null.remove(&local);
    }

    pub fn majors(&self) -> Vec<Major<'a>> {
        let is_safe = |local| !self.has_goto && self.never_null.contains(&local);
        self.sent.iter().filter(|(_, to)| !to.is_some_and(is_safe)).map(|sent| sent.0).collect()
    }
}
