//! Declaring names, and finding them again.

use ahash::AHashMap;
use railyard_source::{Diagnostic, Session, Severity, Span};

use super::{Binding, Declared, Depth, Dialect, ScriptNames, Variable, VariableId};
use crate::library::{self, GLOBALS, MODULES, TYPES};
use crate::project::{Project, Script, ScriptId};
use crate::tree::{Imported, Name, Statement, StatementKind};

/// A suggestion looks at every name in scope, so a file full of errors gets only so many.
const MAX_SUGGESTIONS: u32 = 100;

/// Checks one script.
pub(super) struct Checker<'a, 'c, 'files> {
    session: &'c mut Session<'files>,
    pub script: &'c Script<'a>,
    id: ScriptId,
    dialect: Dialect,
    pub variables: &'c mut Vec<Variable<'a>>,
    pub found: ScriptNames<'a>,
    visible: AHashMap<&'a str, VariableId>,
    /// Each open declaration, with the one that it hides.
    shadowed: Vec<(&'a str, Option<VariableId>)>,
    pub depth: Depth,
    pub within: Within,
    /// The class or enum whose text this is.
    pub enclosing_type: Option<VariableId>,
    suggestions_made: u32,
}

/// What the innermost function allows.
#[derive(Clone, Copy, Default)]
pub(super) struct Within {
    pub role: Role,
    pub can_break: bool,
    pub can_continue: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    TopLevel,
    Function,
    Init,
    /// An accessor or an operator.
    Implicit,
}

impl<'a, 'c, 'files> Checker<'a, 'c, 'files> {
    pub fn new(
        session: &'c mut Session<'files>,
        project: &'c Project<'a>,
        id: ScriptId,
        dialect: Dialect,
        variables: &'c mut Vec<Variable<'a>>,
    ) -> Self {
        let script = &project[id];
        let is_here = |found: &Diagnostic| {
            found.severity == Severity::Error
                && found.span.is_some_and(|s| s.source == script.source)
        };
        let found = ScriptNames {
            bindings: vec![Binding::Unknown; script.tree.name_count as usize],
            is_partial: session.diagnostics.iter().any(is_here),
            ..ScriptNames::default()
        };
        Self {
            session,
            script,
            id,
            dialect,
            variables,
            found,
            visible: AHashMap::new(),
            shadowed: Vec::new(),
            depth: Depth::default(),
            within: Within::default(),
            enclosing_type: None,
            suggestions_made: 0,
        }
    }

    pub fn run(mut self) -> ScriptNames<'a> {
        let statements = self.script.tree.statements;
        for statement in statements {
            self.declare_ahead(statement.declaration());
        }
        statements.iter().for_each(|statement| self.statement(statement));
        self.found
    }

    /// A top-level name is visible in the whole module.
    fn declare_ahead(&mut self, statement: &Statement<'a>) {
        let script = self.script;
        let mut declare = |name: Name<'a>, declared| {
            let id = self.add_variable(name, declared);
            self.variable(id).is_declared_yet = matches!(declared, Declared::Function(_));
            self.found.top_level.insert(name.text, id);
        };
        match statement.kind {
            StatementKind::Variable(variable) => declare(variable.name, declared_by(variable)),
            StatementKind::Function(name, function) => declare(name, Declared::Function(function)),
            StatementKind::Type(declaration) => {
                declare(declaration.name, Declared::Type(declaration));
            }
            StatementKind::Import(import) => {
                let origin = script.origin(import);
                match import.binds {
                    Imported::Module(name) => declare(name, Declared::Module(origin)),
                    Imported::Names(names) => {
                        for &(export, name) in names {
                            declare(name, Declared::Imported(origin, export));
                        }
                    }
                }
            }
            _ => {}
        }
    }

    /// Reaches a declaration.
    pub fn declare(&mut self, name: Name<'a>, declared: Declared<'a>) -> VariableId {
        match self.found.bindings[name.id as usize] {
            Binding::Variable(declared_ahead) => {
                self.variable(declared_ahead).is_declared_yet = true;
                declared_ahead
            }
            _ => self.add_variable(name, declared),
        }
    }

    fn add_variable(&mut self, name: Name<'a>, declared: Declared<'a>) -> VariableId {
        if let Some(&earlier) = self.visible.get(name.text).filter(|_| !name.text.is_empty()) {
            let Variable { span, place, .. } = *self.variable(earlier);
            if place.scopes == self.depth.scopes {
                self.report_repeat(name.text, name.span, span, "scope");
            }
        }
        let id = self.add_unnamed(name.text, name.span, declared);
        self.found.bindings[name.id as usize] = Binding::Variable(id);
        id
    }

    /// Declares a variable that no name in the tree declares.
    pub fn add_unnamed(&mut self, name: &'a str, span: Span, declared: Declared<'a>) -> VariableId {
        let id = VariableId(self.variables.len() as u32);
        self.variables.push(Variable {
            name,
            span,
            script: self.id,
            declared,
            is_top_level: self.depth.scopes == 0,
            is_exported: false,
            is_read: false,
            is_assigned: false,
            is_captured: false,
            changes_late: false,
            is_used_early: false,
            is_declared_yet: true,
            place: self.depth,
        });
        self.shadowed.push((name, self.visible.insert(name, id)));
        id
    }

    pub fn report_repeat(&mut self, name: &str, again: Span, first: Span, place: &str) {
        let line = self.session.sources.line_column(first).line;
        let message =
            format!("'{name}' is already declared in this {place} (first declared at line {line})");
        self.error(again, message);
    }

    pub fn scope(&mut self, inside: impl FnOnce(&mut Self)) {
        let outer = self.shadowed.len();
        self.depth.scopes += 1;
        inside(self);
        self.depth.scopes -= 1;
        for (name, hidden) in self.shadowed.drain(outer..).rev() {
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
        }
    }

    pub fn read(&mut self, name: Name<'a>) {
        match self.bind(name) {
            Binding::Variable(id) => self.variable(id).is_read = true,
            Binding::Unknown if name.text == "self" => {
                self.error(name.span, "'self' can only be used in an instance member of a type");
            }
            Binding::Unknown => self.undeclared(name, format!("'{}' is not declared", name.text)),
            _ => {}
        }
    }

    /// The first name of a type, after `is` or `as`.
    pub fn read_type(&mut self, name: Name<'a>) {
        match TYPES.iter().find(|(text, _)| *text == name.text) {
            _ if self.visible.contains_key(name.text) => self.read(name),
            Some(&(_, ty)) => self.found.bindings[name.id as usize] = Binding::Type(ty),
            None if library::find(GLOBALS, name.text).is_some() => self.read(name),
            None if self.may_be_unseen(name) => {}
            None => {
                let problem =
                    Diagnostic::error(name.span, format!("no type is named '{}'", name.text));
                let meant = match name.text {
                    "Int" | "int" => Some("Integer"),
                    "Double" | "Number" => Some("Float"),
                    "Boolean" => Some("Bool"),
                    "List" => Some("Array"),
                    "Dict" | "Map" => Some("Dictionary"),
                    "Function" => Some("Closure"),
                    _ => None,
                };
                self.report_with_suggestion(problem, name, meant, TYPES.map(|(text, _)| text));
            }
        }
    }

    pub fn assign(&mut self, name: Name<'a>, is_compound: bool) {
        let what = match self.bind(name) {
            Binding::Variable(id) => {
                let here = self.depth;
                let variable = self.variable(id);
                variable.is_assigned = true;
                variable.is_read |= is_compound;
                // In a loop, a closure further down may have been made on an earlier pass.
                variable.changes_late |= variable.is_captured || here.loops > variable.place.loops;
                match variable.declared {
                    Declared::Var(_) | Declared::Given => return,
                    Declared::Let(_) | Declared::Receiver(_) => "a 'let' constant",
                    Declared::Function(_) => "a function",
                    Declared::Type(declaration) if declaration.is_enum() => "an enum",
                    Declared::Type(_) => "a class",
                    Declared::Module(_) | Declared::Imported(..) => "an import",
                }
            }
            Binding::Unknown => {
                let text = name.text;
                let message = format!(
                    "'{text}' doesn't exist yet. Write 'var {text}' to declare it, \
                     or 'let {text}' if it never changes"
                );
                return self.undeclared(name, message);
            }
            _ if let Some(message) = self.bare_member(name.text) => {
                return self.error(name.span, message);
            }
            _ => "built in",
        };
        self.error(name.span, format!("Cannot assign to '{}': it is {what}", name.text));
    }

    pub fn export(&mut self, name: Name<'a>) {
        match self.found.top_level.get(name.text) {
            Some(&id) => {
                self.found.bindings[name.id as usize] = Binding::Variable(id);
                self.variable(id).is_exported = true;
                self.found.exports.insert(name.text, id);
            }
            None => self.undeclared(name, format!("there is no '{}' to export", name.text)),
        }
    }

    fn bind(&mut self, name: Name<'a>) -> Binding {
        let binding = match self.visible.get(name.text) {
            Some(&id) => {
                let functions = self.depth.functions;
                let variable = self.variable(id);
                variable.is_captured |= functions > variable.place.functions;
                variable.is_used_early |= functions == 0 && !variable.is_declared_yet;
                Binding::Variable(id)
            }
            None if name.text == "native" && self.dialect == Dialect::Library => Binding::Natives,
            None => library::find(GLOBALS, name.text).map_or(Binding::Unknown, Binding::Global),
        };
        self.found.bindings[name.id as usize] = binding;
        binding
    }

    /// Whether a syntax error, which has been reported, may hide this name's declaration.
    fn may_be_unseen(&self, name: Name) -> bool {
        name.text.is_empty() || self.script.tree.skipped_names.binary_search(&name.text).is_ok()
    }

    fn undeclared(&mut self, name: Name<'a>, message: String) {
        if self.may_be_unseen(name) {
            return;
        }
        if let Some(message) = self.bare_member(name.text) {
            return self.error(name.span, message);
        }
        let problem = Diagnostic::error(name.span, message);
        if MODULES.iter().any(|module| module.name == name.text) {
            return self.session.report(problem.help(format!("add 'import {}'", name.text)));
        }
        if library::find(library::RAILROADER.members, name.text).is_some() {
            let help = format!("add 'from railroader import {}'", name.text);
            return self.session.report(problem.help(help));
        }
        let meant = match name.text {
            "this" => Some("self"),
            "nil" | "None" | "undefined" => Some("null"),
            "len" => Some("length"),
            _ => None,
        };
        let builtins = GLOBALS.iter().map(|global| global.name).chain(["true", "false", "null"]);
        self.report_with_suggestion(problem, name, meant, builtins);
    }

    fn report_with_suggestion(
        &mut self,
        problem: Diagnostic,
        name: Name,
        meant: Option<&str>,
        builtins: impl IntoIterator<Item = &'a str>,
    ) {
        self.suggestions_made += 1;
        self.session.report(match meant {
            Some(meant) => problem.help(format!("did you mean '{meant}'?")),
            None if self.suggestions_made > MAX_SUGGESTIONS => problem,
            None => problem.suggest(name.text, self.visible.keys().copied().chain(builtins)),
        });
    }

    pub fn is_visible(&self, name: &str) -> bool {
        self.visible.contains_key(name)
    }

    fn variable(&mut self, id: VariableId) -> &mut Variable<'a> {
        &mut self.variables[id.0 as usize]
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.session.report(Diagnostic::error(span, message));
    }
}

pub(super) fn declared_by<'a>(variable: &'a crate::tree::Variable<'a>) -> Declared<'a> {
    match variable.is_constant {
        true => Declared::Let(variable.value.as_ref()),
        false => Declared::Var(variable.value.as_ref()),
    }
}
