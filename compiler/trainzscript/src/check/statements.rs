//! Statements. Those that jump are in `jumps`.

use railyard_source::{Diagnostic, Span};

use super::body::Checker;
use crate::tree::{self, Literal, StatementKind};
use crate::typed::{Expr, ExprKind, Place, Statement, Type};

impl<'a> Checker<'_, 'a, '_, '_> {
    pub fn block(&mut self, block: tree::Block<'a>) {
        self.scoped(|checker| block.statements.iter().for_each(|each| checker.statement(each)));
    }

    pub fn statement(&mut self, statement: &tree::Statement<'a>) {
        let span = statement.span;
        match statement.kind {
            StatementKind::Empty => {}
            StatementKind::Block(block) => self.block(block),
            StatementKind::Declaration(declaration) => self.declaration(declaration),
            StatementKind::Expressions(list) => self.evaluate_each(list),
            StatementKind::If { arms, otherwise } => self.conditional(arms, otherwise),
            StatementKind::While(condition, body) => {
                let condition = self.condition(condition);
                self.repeat(condition, body, &[]);
            }
            StatementKind::For { start, condition, step, body } => {
                self.evaluate_each(start);
                let always = Expr::literal(Literal::Bool(true), span);
                let condition = condition.map_or(always, |condition| self.condition(condition));
                self.repeat(condition, body, step);
            }
            StatementKind::Switch(subject, block) => self.switch(subject, block),
            StatementKind::Case(value) => self.case(Some(value), span),
            StatementKind::Default => self.case(None, span),
            StatementKind::Wait(block) => self.wait(block, span),
            StatementKind::On { major, minor, message } => self.on(major, minor, message, span),
            StatementKind::Label(name) => self.label(name),
            StatementKind::Goto(name) => self.goto(name),
            StatementKind::Break => self.break_out(span),
            StatementKind::Continue => self.go_on(span),
            StatementKind::Return(value) => self.give_back(value, span),
        }
    }

    pub fn evaluate_each(&mut self, list: &[tree::Expr<'a>]) {
        for expr in list {
            let checked = self.expression(expr);
            self.output.push(Statement::Evaluate(checked));
        }
    }

    /// Removes the statements written since the output had `start` of them.
    pub fn take_output(&mut self, start: usize) -> &'a [Statement<'a>] {
        self.model.arena.alloc_slice_fill_iter(self.output.drain(start..))
    }

    fn declaration(&mut self, declaration: tree::Declaration<'a>) {
        let ty = self.value_type(declaration.ty);
        for &tree::Variable { name, value } in declaration.variables {
            let span = name.span;
            let value = value.map_or(Expr::zero(ty, span), |value| self.expression_of(value, ty));
            let local = self.declare(name, ty);
            self.broadcasts.note_declaration(local, &value);
            let kind = ExprKind::Assign(Place::Local(local), self.keep(value));
            self.output.push(Statement::Evaluate(Expr { kind, ty, span }));
        }
    }

    fn conditional(
        &mut self,
        arms: &[(tree::Expr<'a>, tree::Statement<'a>)],
        otherwise: Option<&tree::Statement<'a>>,
    ) {
        let (was_reachable, mut any_ends) = (self.jumps.is_reachable, false);
        let mut branch = |checker: &mut Self, body: Option<&tree::Statement<'a>>| {
            let start = checker.output.len();
            checker.jumps.is_reachable = was_reachable;
            if let Some(body) = body {
                checker.scoped(|checker| checker.statement(body));
            }
            any_ends |= checker.jumps.is_reachable;
            checker.take_output(start)
        };
        let arms: Vec<_> = (arms.iter())
            .map(|(condition, body)| (self.condition(condition), branch(self, Some(body))))
            .collect();
        let otherwise = branch(self, otherwise);
        self.output.push(Statement::If(self.keep_all(&arms), otherwise));
        self.jumps.is_reachable = any_ends;
    }

    fn condition(&mut self, condition: &tree::Expr<'a>) -> Expr<'a> {
        self.warn_of_assignment(condition);
        let value = self.expression(condition);
        self.truth(value)
    }

    pub fn warn_of_assignment(&mut self, condition: &tree::Expr<'a>) {
        use tree::ExprKind::{Assign, Literal, Name};
        if let Assign(_, None, value) = condition.ungrouped().kind
            && matches!(value.ungrouped().kind, Literal(_) | Name(_))
        {
            let problem = Diagnostic::warning(condition.span, "this condition assigns with '='");
            self.report(problem.help("write '==' to compare"));
        }
    }

    fn give_back(&mut self, value: Option<&tree::Expr<'a>>, span: Span) {
        let method = &self.model[self.method.expect("only methods have statements")];
        let (name, result) = (method.name(), method.result);
        let value = match value {
            None if matches!(result, Type::VOID | Type::UNKNOWN) => Expr::zero(result, span),
            None => {
                let wanted = self.model.spell(result);
                self.error(span, format!("'{name}' must return a value of type '{wanted}'"))
            }
            Some(value) if result == Type::VOID => {
                self.expression(value);
                self.error(value.span, format!("'{name}' is void, so it cannot return a value"))
            }
            Some(value) => {
                let found = self.expression(value);
                self.warn_of_return_conversion(found, result);
                self.convert(found, result)
            }
        };
        self.output.push(Statement::Return(value, self.position()));
        self.jumps.is_reachable = false;
    }

    fn warn_of_return_conversion(&mut self, found: Expr<'a>, result: Type) {
        if found.ty != Type::NULL && self.model.cost(found.ty, result).is_some_and(|cost| cost > 0)
        {
            let (from, to) = (self.model.spell(found.ty), self.model.spell(result));
            let message = format!("the game may refuse to return '{from}' as '{to}'");
            let cast = if result.is_instance() { format!("cast<{to}>") } else { format!("({to})") };
            let problem = Diagnostic::warning(found.span, message);
            self.report(problem.help(format!("write '{cast}' before the value")));
        }
    }
}
