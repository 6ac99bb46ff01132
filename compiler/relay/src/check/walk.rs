//! Visits statements and expressions in the order that they run.

use railyard_bytecode::Function as Code;
use railyard_source::Span;

use super::scopes::{Checker, Role, Within, declared_by};
use super::{Declared, nested_type_message};
use crate::tree::{
    Block, Body, Case, Expr, ExprKind, Function, Statement, StatementKind, StepKind, Target, Try,
};

/// Leaves room among an instruction's operands for the callee and the receiver.
const MAX_ARGUMENTS: usize = Code::MAX_OPERANDS / 2;

impl<'a> Checker<'a, '_, '_> {
    pub(super) fn statement(&mut self, statement: &Statement<'a>) {
        match statement.kind {
            StatementKind::Expression(value) | StatementKind::Throw(value) => {
                self.expression(value)
            }
            StatementKind::Variable(variable) => {
                self.expressions(&variable.value);
                self.declare(variable.name, declared_by(variable));
            }
            StatementKind::Function(name, function) => {
                self.declare(name, Declared::Function(function));
                self.function(function, Role::Function, false);
            }
            StatementKind::Type(declaration) => {
                if self.depth.scopes > 0 {
                    self.error(statement.span, nested_type_message(declaration.is_enum()));
                }
                self.type_declaration(declaration);
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    self.expression(condition);
                    self.block(*body);
                }
                otherwise.into_iter().for_each(|body| self.block(*body));
            }
            StatementKind::While { condition, body } => self.repeated(|checker| {
                checker.expression(condition);
                checker.block(body);
            }),
            StatementKind::For(each) => {
                self.expression(&each.subject);
                self.repeated(|checker| {
                    checker.declare(each.variable, Declared::Given);
                    checker.block(each.body);
                });
            }
            StatementKind::Switch { subject, cases } => self.switch(subject, cases),
            StatementKind::Try(attempt) => self.attempt(attempt),
            StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Return(_)
            | StatementKind::Yield(_) => self.jump(statement),
            StatementKind::Import(_) | StatementKind::Export(_) | StatementKind::ExportNames(_) => {
                self.module_statement(statement);
            }
        }
    }

    fn block(&mut self, block: Block<'a>) {
        self.scope(|checker| block.statements.iter().for_each(|next| checker.statement(next)));
    }

    fn repeated(&mut self, pass: impl FnOnce(&mut Self)) {
        let outer = self.within;
        self.within = Within { can_break: true, can_continue: true, ..outer };
        self.depth.loops += 1;
        self.scope(pass);
        self.depth.loops -= 1;
        self.within = outer;
    }

    fn switch(&mut self, subject: &Expr<'a>, cases: &[Case<'a>]) {
        self.expression(subject);
        self.expressions(cases.iter().flat_map(|case| case.patterns));
        let outer = std::mem::replace(&mut self.within.can_break, true);
        cases.iter().for_each(|case| self.block(case.body));
        self.within.can_break = outer;
    }

    fn attempt(&mut self, attempt: &Try<'a>) {
        self.block(attempt.body);
        if let Some(catch) = attempt.catch {
            self.scope(|checker| {
                if let Some(name) = catch.variable {
                    checker.declare(name, Declared::Given);
                }
                checker.block(catch.body);
            });
        }
        attempt.finally.into_iter().for_each(|body| self.block(body));
    }

    fn jump(&mut self, statement: &Statement<'a>) {
        use StatementKind::{Break, Continue, Return, Yield};
        if let Return(value) | Yield(value) = statement.kind {
            self.expressions(value);
        }
        let message = match (statement.kind, self.within.role) {
            (Break, _) if !self.within.can_break => "'break' must be inside a loop or a switch",
            (Continue, _) if !self.within.can_continue => "'continue' must be inside a loop",
            (Return(_), Role::TopLevel) => "'return' must be inside a function",
            (Return(Some(_)), Role::Init) => "'init' cannot return a value",
            (Yield(_), Role::TopLevel) => "'yield' must be inside a function",
            (Yield(_), Role::Init) => "'init' cannot yield",
            (Yield(_), Role::Implicit) => "a getter, a setter or an operator cannot yield",
            _ => return,
        };
        self.error(statement.span, message);
    }

    fn module_statement(&mut self, statement: &Statement<'a>) {
        let is_top_level = self.depth.scopes == 0;
        if !is_top_level {
            let is_import = matches!(statement.kind, StatementKind::Import(_));
            let keyword = if is_import { "import" } else { "export" };
            self.error(statement.span, format!("'{keyword}' must be at the top level of a script"));
        }
        match statement.kind {
            StatementKind::Import(import) => {
                let declared = Declared::Module(self.script.origin(import));
                for name in import.names() {
                    self.declare(name, declared);
                }
            }
            StatementKind::Export(declaration) => {
                self.statement(declaration);
                match declaration.kind {
                    _ if !is_top_level => {}
                    StatementKind::Variable(variable) => self.export(variable.name),
                    StatementKind::Function(name, _) => self.export(name),
                    StatementKind::Type(declaration) => self.export(declaration.name),
                    _ => {}
                }
            }
            StatementKind::ExportNames(names) if is_top_level => {
                names.iter().for_each(|&name| self.export(name));
            }
            _ => {}
        }
    }

    pub(super) fn function(&mut self, function: &Function<'a>, role: Role, has_self: bool) {
        self.limit_arguments(function.params.len(), function.span);
        self.inside_function(role, has_self.then_some((function.id, function.span)), |checker| {
            let mut has_default = false;
            for param in function.params {
                if has_default && param.default.is_none() {
                    let name = param.name.text;
                    let message =
                        format!("'{name}' needs a default, as an earlier parameter has one");
                    checker.error(param.name.span, message);
                }
                has_default |= param.default.is_some();
                checker.expressions(param.default);
                checker.declare(param.name, Declared::Given);
            }
            match function.body {
                Body::Block(body) => {
                    body.statements.iter().for_each(|next| checker.statement(next))
                }
                Body::Expression(result) => checker.expression(result),
            }
        });
    }

    /// `receiver` is the id and span of the function, if it has a `self` of its own.
    pub(super) fn inside_function(
        &mut self,
        role: Role,
        receiver: Option<(u32, Span)>,
        body: impl FnOnce(&mut Self),
    ) {
        let outer = std::mem::replace(&mut self.within, Within { role, ..Within::default() });
        self.depth.functions += 1;
        self.scope(|checker| {
            if let Some(((function, span), owner)) = receiver.zip(checker.enclosing_type) {
                let variable = checker.add_unnamed("self", span, Declared::Receiver(owner));
                checker.found.receivers.insert(function, variable);
            }
            body(checker);
        });
        self.depth.functions -= 1;
        self.within = outer;
    }

    pub(super) fn expressions<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr<'a>>)
    where
        'a: 'e,
    {
        all.into_iter().for_each(|next| self.expression(next));
    }

    fn expression(&mut self, expression: &Expr<'a>) {
        match expression.kind {
            ExprKind::Name(name) => self.read_bare(name, None),
            ExprKind::Super(&(receiver, _)) => self.parent_access(receiver),
            ExprKind::Arrow(function) => self.function(function, Role::Function, false),
            ExprKind::Is(value, ty) | ExprKind::As(value, ty) => {
                self.expression(value);
                if ty.members.is_empty() { self.read_type(ty.root) } else { self.read(ty.root) }
            }
            ExprKind::Assign(assign) => {
                expression.for_each_child(|child| self.expression(child));
                if let Target::Name(name) = assign.target {
                    self.assign(name, assign.operator.is_some());
                }
            }
            ExprKind::Chain(base, steps) => {
                for step in steps {
                    if let StepKind::Call(arguments) | StepKind::Invoke(_, arguments) = step.kind {
                        self.limit_arguments(arguments.len(), step.span);
                    }
                }
                expression.for_each_child(|child| match (child.kind, steps[0].kind) {
                    (ExprKind::Name(name), StepKind::Call(arguments))
                        if child.span == base.span =>
                    {
                        self.read_bare(name, Some(arguments.len()));
                    }
                    _ => self.expression(child),
                });
            }
            _ => expression.for_each_child(|child| self.expression(child)),
        }
    }

    fn limit_arguments(&mut self, count: usize, span: Span) {
        if count > MAX_ARGUMENTS {
            self.error(span, format!("a function can take at most {MAX_ARGUMENTS} arguments"));
        }
    }
}
