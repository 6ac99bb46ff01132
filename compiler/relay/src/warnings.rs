//! What compiles, but would waste a trip into the game.
//!
//! A warning must be worth reading every time. So a fault is reported only where the type at hand
//! is certain: a literal, a class, a module, or a variable that is never assigned.

mod flow;
mod members;
mod values;

use ahash::AHashMap;
use railyard_source::{Diagnostic, Session, Span};

use self::members::Census;
use self::values::Type;
use crate::check::{Declared, Names, VariableId};
use crate::library::{HOOKS, SIM};
use crate::project::{Origin, Project, ScriptId};
use crate::tree::{Body, Function, MemberKind, Statement, StatementKind, TypeDeclaration};

/// Warns of the project's first script, and of the others that share its pack.
pub fn warn<'a>(session: &mut Session, project: &Project<'a>, names: &Names<'a>) {
    let Some(&root) = project.roots.first() else { return };
    if let Some(pack) = project[root].pack {
        project.packs[pack].check_exports(session);
    }
    let census = Census::of(project, names);
    let is_wanted = |&script: &ScriptId| {
        project[script].pack == project[root].pack && !names.scripts[script.0].is_partial
    };
    // A misspelled name leaves the right one unused, and one message about it is enough.
    let has_errors = session.has_errors();
    for script in project.ids().filter(is_wanted) {
        let mut inspector = Inspector {
            project,
            names,
            census: &census,
            script,
            is_for_the_game: !project[script].imports(&SIM),
            is_in_function: false,
            types: AHashMap::new(),
            found: Vec::new(),
        };
        inspector.script();
        if !has_errors {
            inspector.unused();
        }
        inspector.found.into_iter().for_each(|warning| session.report(warning));
    }
}

struct Inspector<'a, 'i> {
    project: &'i Project<'a>,
    names: &'i Names<'a>,
    census: &'i Census<'a>,
    script: ScriptId,
    /// A script that imports `sim` is a test, and the game never sees it.
    is_for_the_game: bool,
    is_in_function: bool,
    /// Of the variables that keep their first value.
    types: AHashMap<VariableId, Type<'a>>,
    found: Vec<Diagnostic>,
}

impl<'a> Inspector<'a, '_> {
    fn script(&mut self) {
        let tree = self.project[self.script].tree;
        self.statements(tree.statements);
        for &comma in tree.trailing_commas {
            self.doubt(comma, "a comma after the last item", "remove it");
        }
        for &comment in
            tree.comments.iter().filter(|span| tree.text[span.range()].starts_with("/*"))
        {
            self.doubt(comment, "a '/* */' comment", "use '//' instead");
        }
    }

    fn unused(&mut self) {
        for variable in self.names.of_script(self.script) {
            let name = variable.name;
            let what = match variable.declared {
                Declared::Function(hook) if variable.is_top_level => {
                    self.check_hook(name, variable.span, variable.is_read, hook);
                    continue;
                }
                _ if variable.is_read || variable.is_exported || name.starts_with('_') => continue,
                Declared::Module(Origin::Missing) | Declared::Imported(Origin::Missing, _) => {
                    continue;
                }
                Declared::Module(_) | Declared::Imported(..) => "import",
                Declared::Var(_) | Declared::Let(_) => "variable",
                Declared::Function(_) => "function",
                Declared::Given | Declared::Receiver(_) | Declared::Type(_) => continue,
            };
            let unused =
                Diagnostic::warning(variable.span, format!("the {what} '{name}' is unused"));
            self.found.push(unused.help("remove it, or start its name with an underscore"));
        }
    }

    fn check_hook(&mut self, name: &str, span: Span, is_called: bool, function: &Function) {
        if HOOKS.contains(&name) {
            if function.required() > 1 {
                self.warn(span, format!("'{name}' is called with one argument, but it needs more"));
            }
        } else if let Some(hook) = HOOKS.iter().find(|hook| !is_called && is_slip(name, hook)) {
            let message = format!("nothing calls '{name}', and it is not the name of a hook");
            self.found
                .push(Diagnostic::warning(span, message).help(format!("did you mean '{hook}'?")));
        }
    }

    fn statements(&mut self, statements: &[Statement<'a>]) {
        if let Some((exit, dead)) = flow::first_unreachable(statements) {
            let warning = Diagnostic::warning(dead.span, "this code is unreachable");
            self.found.push(warning.label(exit.span, "nothing runs after this statement"));
        }
        statements.iter().for_each(|statement| self.statement(statement.declaration()));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement.kind {
            StatementKind::Variable(variable) => {
                let ty = variable.value.as_ref().map_or(Type::Unknown, |value| self.type_of(value));
                let id = self.names.variable_of(self.script, variable.name);
                self.types.extend(id.filter(|&id| !self.names[id].is_assigned).zip(Some(ty)));
            }
            StatementKind::Function(_, function) => self.function(function),
            StatementKind::Type(declaration) => self.type_declaration(declaration),
            StatementKind::For(each) => {
                let subject = self.type_of(&each.subject);
                self.check_loop(subject, each.subject.span);
                self.statements(each.body.statements);
            }
            _ => {
                if let StatementKind::Try(attempt) = statement.kind
                    && let Some(catch) = attempt.catch.filter(|catch| catch.variable.is_none())
                {
                    self.doubt(catch.keyword, "a 'catch' without a name", "write 'catch error'");
                }
                statement.for_each_expression(|expression| _ = self.type_of(expression));
                statement.for_each_block(|block| self.statements(block.statements));
            }
        }
    }

    fn function(&mut self, function: &Function<'a>) {
        let outer = std::mem::replace(&mut self.is_in_function, true);
        for default in function.params.iter().filter_map(|param| param.default) {
            self.type_of(default);
        }
        match function.body {
            Body::Block(body) => self.statements(body.statements),
            Body::Expression(result) => drop(self.type_of(result)),
        }
        self.is_in_function = outer;
    }

    fn type_declaration(&mut self, declaration: &TypeDeclaration<'a>) {
        if let Some(parent) = declaration.parent {
            self.type_of_name(parent.root);
        }
        for member in declaration.members {
            member.functions().for_each(|function| self.function(function));
            if let MemberKind::Stored { value: Some(value), .. } = member.kind {
                let outer = std::mem::replace(&mut self.is_in_function, !member.is_static);
                self.type_of(value);
                self.is_in_function = outer;
            }
        }
    }

    fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.found.push(Diagnostic::warning(span, message));
    }

    /// Points out something that works here, but that no published script uses.
    fn doubt(&mut self, span: Span, what: &str, instead: &str) {
        if self.is_for_the_game {
            let warning = Diagnostic::warning(span, format!("the game may refuse {what}"));
            self.found.push(warning.help(instead));
        }
    }
}

/// Whether `typed` is one letter off `meant`. Short names and numbered ones are often so on purpose.
fn is_slip(typed: &str, meant: &str) -> bool {
    let stem = |name| str::trim_end_matches(name, |last: char| last.is_ascii_digit());
    stem(typed) != stem(meant)
        && typed.len().max(meant.len()) >= 4
        && typed.len().abs_diff(meant.len()) <= 1
        && (typed.eq_ignore_ascii_case(meant) || strsim::osa_distance(typed, meant) == 1)
}
