//! Declarations, branches and loops.

use railyard_bytecode::{Arith, Comparison, Constant, Numeric, Op, Type};
use railyard_ir::{Block, Value, Variable};
use railyard_source::Span;

use super::Lowerer;
use super::exits::{Enclosing, Exit};
use super::functions::Form;
use crate::tree::{self, Case, Expr, ExprKind, For, Operation, Operator, Statement, StatementKind};

impl<'a> Lowerer<'a, '_> {
    pub(super) fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement.declaration()));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        self.at(statement.span);
        match statement.kind {
            StatementKind::Expression(expression) => drop(self.expression(expression)),
            StatementKind::Variable(variable) => {
                let value = self.value_or_null(variable.value.as_ref());
                self.declare(self.variable(variable.name), value);
            }
            StatementKind::Function(name, function) => {
                let variable = self.variable(name);
                if self.names[variable].is_top_level {
                    let id = self.top_level_function(variable, function);
                    self.define_function(id, function, Form::Plain);
                } else {
                    let closure = self.closure(function, Some(variable));
                    self.declare(variable, closure);
                }
            }
            StatementKind::Type(declaration) => self.type_declaration(declaration),
            StatementKind::Block(block) => self.statements(block.statements),
            StatementKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StatementKind::While { condition, body } => self.while_loop(condition, body),
            StatementKind::For(each) => match each.subject.ungrouped().kind {
                ExprKind::Binary(start, [end])
                    if let Operator::Range { is_inclusive } = end.operator =>
                {
                    self.count(each, start, end, is_inclusive);
                }
                _ => self.iterate(each),
            },
            StatementKind::Switch { subject, cases } => self.switch(subject, cases),
            StatementKind::Try(attempt) => self.attempt(attempt),
            StatementKind::Break => self.leave(Exit::Break, Value::NULL),
            StatementKind::Continue => self.leave(Exit::Continue, Value::NULL),
            StatementKind::Return(value) => {
                let value = value.map_or(self.frame.default_result, |value| self.expression(value));
                self.leave(Exit::Return, value);
            }
            StatementKind::Yield(value) => self.yield_statement(value, statement.span),
            StatementKind::Throw(value) => {
                let value = self.expression(value);
                self.at(statement.span);
                self.frame.code.throw(value);
            }
            StatementKind::Import(import) => self.import_statement(import),
            StatementKind::Export(_) | StatementKind::ExportNames(_) => {}
        }
    }

    fn yield_statement(&mut self, value: Option<&Expr<'a>>, span: Span) {
        let value = self.value_or_null(value);
        self.at(span);
        self.frame.code.yield_value(value);
        // A coroutine leaves what may fail to be done from here, so that its error is raised here.
        let is_plain_wait = matches!(value, Value::NULL | Value::Const(Constant::Int(_)));
        if self.has_coroutines && !is_plain_wait {
            self.call_import("relay.coroutine.resumed", &[]);
        }
    }

    fn if_statement(
        &mut self,
        branches: &[(Expr<'a>, tree::Block<'a>)],
        otherwise: Option<&tree::Block<'a>>,
    ) {
        let [end] = self.blocks();
        for (condition, body) in branches {
            let [then, next] = self.blocks();
            self.branch_on(condition, then, next);
            self.frame.code.switch_to(then);
            self.statements(body.statements);
            self.frame.code.jump(end);
            self.frame.code.switch_to(next);
        }
        self.statements(otherwise.map_or(&[], |body| body.statements));
        self.frame.code.enter(end);
    }

    fn while_loop(&mut self, condition: &Expr<'a>, body: tree::Block<'a>) {
        let [test, pass, end] = self.blocks();
        self.frame.code.enter(test);
        self.branch_on(condition, pass, end);
        self.frame.code.switch_to(pass);
        self.loop_body(body, test, end);
        self.frame.code.switch_to(end);
    }

    /// A loop over a range that is written in place needs no range object.
    fn count(&mut self, each: &For<'a>, start: &Expr<'a>, end: &Operation<'a>, is_inclusive: bool) {
        let bounds = [self.expression(start), self.expression(&end.operand)];
        let [first, limit] =
            bounds.map(|bound| self.op_at(end.span, Op::Cast(Type::Int), &[bound]));
        let [pass, step, done] = self.blocks();
        let counter = self.counter(first);
        let within = if is_inclusive { Comparison::Le } else { Comparison::Lt };
        let has_any = self.op(Op::Compare(Numeric::Int, within), &[first, limit]);
        self.frame.code.branch(has_any, pass, done);

        self.frame.code.switch_to(pass);
        let current = self.frame.code.get(counter);
        self.declare(self.variable(each.variable), current);
        self.loop_body(each.body, step, done);

        self.frame.code.switch_to(step);
        self.at(end.span);
        let is_below = Op::Compare(Numeric::Int, Comparison::Lt);
        if is_inclusive {
            // This tests the old count, since the new one would wrap after 2147483647.
            let [again] = self.blocks();
            let has_more = self.op(is_below, &[current, limit]);
            self.frame.code.branch(has_more, again, done);
            self.frame.code.switch_to(again);
            self.increment(counter, current);
            self.frame.code.jump(pass);
        } else {
            let next = self.increment(counter, current);
            let has_more = self.op(is_below, &[next, limit]);
            self.frame.code.branch(has_more, pass, done);
        }
        self.frame.code.switch_to(done);
    }

    fn iterate(&mut self, each: &For<'a>) {
        let subject = self.expression(&each.subject);
        let source = self.op_at(each.subject.span, Op::Iterate, &[subject]);
        let [fetch, pass, done] = self.blocks();
        let counter = self.counter(Value::int(0));

        self.frame.code.enter(fetch);
        let index = self.frame.code.get(counter);
        let element = self.op(Op::Next, &[source, index]);
        let is_over = self.op(Op::Same, &[element, Value::ABSENT]);
        self.frame.code.branch(is_over, done, pass);

        self.frame.code.switch_to(pass);
        self.increment(counter, index);
        self.declare(self.variable(each.variable), element);
        self.loop_body(each.body, fetch, done);
        self.frame.code.switch_to(done);
    }

    fn counter(&mut self, first: Value) -> Variable {
        let counter = self.frame.code.variable(Type::Int);
        self.frame.code.set(counter, first);
        counter
    }

    fn increment(&mut self, counter: Variable, current: Value) -> Value {
        let next = self.op(Op::Arith(Numeric::Int, Arith::Add), &[current, Value::int(1)]);
        self.frame.code.set(counter, next);
        next
    }

    fn loop_body(&mut self, body: tree::Block<'a>, next: Block, end: Block) {
        self.frame.enclosing.push(Enclosing::Loop { next, end });
        self.statements(body.statements);
        self.frame.enclosing.pop();
        self.frame.code.jump(next);
    }

    fn switch(&mut self, subject: &Expr<'a>, cases: &[Case<'a>]) {
        let subject = self.expression(subject);
        let [end] = self.blocks();
        self.frame.enclosing.push(Enclosing::Switch { end });
        for case in cases.iter().filter(|case| !case.patterns.is_empty()) {
            let [body] = self.blocks();
            for pattern in case.patterns {
                let value = self.expression(pattern);
                self.at(pattern.span);
                let matches = self.compare(Comparison::Eq, subject, value);
                let [next] = self.blocks();
                self.frame.code.branch(matches, body, next);
                self.frame.code.switch_to(next);
            }
            let [next_case] = self.blocks();
            self.frame.code.jump(next_case);
            self.frame.code.switch_to(body);
            self.statements(case.body.statements);
            self.frame.code.jump(end);
            self.frame.code.switch_to(next_case);
        }
        let default = cases.iter().find(|case| case.patterns.is_empty());
        self.statements(default.map_or(&[], |case| case.body.statements));
        self.frame.enclosing.pop();
        self.frame.code.enter(end);
    }

    pub(super) fn blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.frame.code.block())
    }
}
