//! Names, types and the rules of a script's header. The findings go into the tree's cells.

mod expression;
mod statement;

use ahash::AHashMap;
use railyard_namespace::{Keyword, ObjectType, Type};
use railyard_source::{Diagnostic, Session, Span};

use crate::bundle::{Bundle, Member};
use crate::tree::{Meaning, Name, StmtKind, Word};

/// What the checker learnt about one script, beside the tree's cells.
#[derive(Default)]
pub struct Checked<'a> {
    /// The predeclared `event`, then the parameters, then the rest.
    pub variables: Vec<Variable<'a>>,
    /// The objects that it names by literal text.
    pub selectors: Vec<(ObjectType, Word<'a>)>,
    /// The names that it saves routes under. One that is worked out at run time is absent.
    pub saved_routes: Vec<Option<&'a str>>,
}

pub struct Variable<'a> {
    pub name: &'a str,
    /// Absent after an error.
    pub ty: Option<Type>,
    /// Absent for the predeclared `event`.
    pub declared_at: Option<Span>,
}

/// The index of the predeclared `event` among a script's variables.
pub(crate) const EVENT: usize = 0;

/// A suggestion compares a name with every candidate, so only this many errors get one.
const MAX_SUGGESTIONS: usize = 100;

pub fn check<'a>(session: &mut Session, bundle: &Bundle<'a>, member: &Member<'a>) -> Checked<'a> {
    let mut checker = Checker {
        session,
        bundle,
        member,
        found: Checked::default(),
        visible: AHashMap::from_iter([("event", EVENT)]),
        in_scope: Vec::new(),
        context: Context::Statement,
    };
    checker.script();
    checker.found
}

struct Checker<'a, 'c, 'files> {
    session: &'c mut Session<'files>,
    bundle: &'c Bundle<'a>,
    member: &'c Member<'a>,
    found: Checked<'a>,
    visible: AHashMap<&'a str, usize>,
    /// The visible names, in the order of their declarations.
    in_scope: Vec<&'a str>,
    context: Context,
}

/// What an expression is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Context {
    Statement,
    /// WHEN or UNTIL.
    Waiting,
    /// TRIGGER or LISTEN.
    Arming,
}

impl<'a> Checker<'a, '_, '_> {
    fn script(&mut self) {
        let parsed = &self.member.parsed;
        self.found.variables.push(Variable {
            name: "event",
            ty: Some(Type::Event),
            declared_at: None,
        });
        for param in parsed.script.params {
            self.declare(&param.name, param.ty.ty);
        }
        self.arming_rules();
        let returns = self.statements(parsed.script.body, true);
        // A syntax error may have swallowed the RETURN.
        if let Some(promised) =
            parsed.script.returns.filter(|_| !returns && parsed.errors.is_empty())
        {
            let problem = Diagnostic::error(
                promised.span,
                "this script has RETURNS, but can end without a RETURN",
            );
            self.report(
                problem.help("every branch needs one, and a RETURN inside a loop does not count"),
            );
        }
    }

    fn arming_rules(&mut self) {
        let script = &self.member.parsed.script;
        let mut listens =
            script.body.iter().filter(|stmt| matches!(stmt.kind, StmtKind::Listen(_)));
        if let Some(first) = listens.next() {
            for extra in listens {
                let help = format!("join the conditions with {}", self.spell(Keyword::Or));
                let problem = Diagnostic::error(extra.span, "a script can have only one LISTEN");
                self.report(problem.label(first.span, "the first is here").help(help));
            }
        }
        if let (Some(arming), Some(param)) = (script.armings().next(), script.unfillable_param()) {
            let message = "a script with TRIGGER or LISTEN can have no PARAMS but one EVENT";
            // The later of the two is the one that breaks the rule.
            let (span, other) = (arming.span.max(param), arming.span.min(param));
            self.report(Diagnostic::error(span, message).label(other, "it does not go with this"));
        }
    }

    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.in_scope.len();
        let result = check(self);
        for name in self.in_scope.drain(outer..) {
            match name {
                "event" => self.visible.insert(name, EVENT),
                _ => self.visible.remove(name),
            };
        }
        result
    }

    fn declare(&mut self, name: &Name<'a>, ty: Option<Type>) {
        let earlier =
            self.visible.get(name.text).and_then(|&index| self.found.variables[index].declared_at);
        if let Some(earlier) = earlier {
            let problem =
                Diagnostic::error(name.span, format!("'{}' is declared already", name.text));
            let help = "to give it a new value, leave out the type";
            return self.report(problem.label(earlier, "its declaration is here").help(help));
        }
        let index = self.found.variables.len();
        self.found.variables.push(Variable { name: name.text, ty, declared_at: Some(name.span) });
        self.visible.insert(name.text, index);
        self.in_scope.push(name.text);
        name.meaning.set(Meaning::Variable(index));
    }

    fn variable(&self, name: &Name) -> Option<&Variable<'a>> {
        let index = *self.visible.get(name.text)?;
        name.meaning.set(Meaning::Variable(index));
        Some(&self.found.variables[index])
    }

    fn unknown_variable(&mut self, name: &Name, others: impl Iterator<Item = &'static str>) {
        let mut problem =
            Diagnostic::error(name.span, format!("no variable is named '{}'", name.text));
        if self.may_suggest() {
            let namesake = self.found.variables.iter().rfind(|variable| variable.name == name.text);
            problem = match namesake.and_then(|variable| variable.declared_at) {
                Some(span) => {
                    problem.label(span, "this one lasts only to the end of its branch or loop")
                }
                None => problem.suggest(
                    name.text,
                    self.visible.keys().copied().chain(others.map(|word| -> &str { word })),
                ),
            };
        }
        self.report(problem);
    }

    fn may_suggest(&self) -> bool {
        self.session.diagnostics.len() < MAX_SUGGESTIONS
    }

    fn within<T>(&mut self, context: Context, check: impl FnOnce(&mut Self) -> T) -> T {
        self.context = context;
        let result = check(self);
        self.context = Context::Statement;
        result
    }

    fn spell(&self, keyword: Keyword) -> &'static str {
        keyword.spelling(self.member.parsed.tongue)
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    fn report(&mut self, problem: Diagnostic) {
        self.session.report(problem);
    }
}
