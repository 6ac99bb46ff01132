//! Statements and conditions.

use railyard_bytecode::{self as code, Comparison, Op};
use railyard_ir::{Block, Value};

use super::functions::Writer;
use crate::tree::{Binary, Literal};
use crate::typed::{Expr, ExprKind, LabelId, LocalId, Pattern, Position, Statement, Type};

impl<'a> Writer<'_, '_, 'a, '_, '_> {
    pub fn statements(&mut self, statements: &[Statement<'a>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match *statement {
            Statement::Evaluate(ref expr) => _ = self.value(expr),
            Statement::Zero(ref locals) => {
                locals.clone().for_each(|local| self.reset(LocalId(local)))
            }
            Statement::If(arms, otherwise) => {
                let end = self.f.block();
                for (condition, body) in arms {
                    let (then, next) = (self.f.block(), self.f.block());
                    self.branch(condition, then, next);
                    self.f.switch_to(then);
                    self.statements(body);
                    self.f.jump(end);
                    self.f.switch_to(next);
                }
                self.statements(otherwise);
                self.f.enter(end);
            }
            // With the test at both ends, each turn takes one jump.
            Statement::While(ref condition, body) => {
                let (top, end) = (self.f.block(), self.f.block());
                self.branch(condition, top, end);
                self.f.switch_to(top);
                self.statements(body);
                self.branch(condition, top, end);
                self.f.switch_to(end);
            }
            Statement::Label(label) => self.f.enter(self.block_at(label)),
            Statement::Goto(label, from) => self.goto(label, from),
            Statement::Switch(ref subject, cases, default) => {
                let value = self.value(subject);
                let cases: Vec<_> =
                    cases.iter().map(|&(key, at)| (key, self.block_at(at))).collect();
                self.f.switch(value, &cases, self.block_at(default));
            }
            Statement::EnterWait(patterns, span) => {
                let mut args = vec![Value::int(self.to.wait_sites)];
                self.to.wait_sites += 1;
                for pattern in patterns {
                    args.extend(
                        [pattern.major, pattern.minor].map(|name| self.text_constant(name)),
                    );
                }
                self.f.set_span(span);
                self.variadic("Waits.Enter", code::Type::Null, &args);
            }
            Statement::Receive(patterns, span) => {
                self.f.set_span(span);
                self.receive(patterns);
            }
            Statement::LeaveWait => self.leave_waits(1),
            Statement::Return(ref value, from) => {
                let value = self.value(value);
                self.leave_waits(from.waits);

                self.f.ret(value);
            }
        }
    }

    fn block_at(&self, label: LabelId) -> Block {
        self.labels[label.0 as usize]
    }

    fn reset(&mut self, local: LocalId) {
        let zero = self.constant(self.body.locals[local.0 as usize].ty.zero());
        self.f.set(self.locals[local.0 as usize], zero);
    }

    /// Zeroes the locals whose declarations the jump skips, and leaves the waits that it leaves.
    fn goto(&mut self, label: LabelId, from: Position) {
        let target = self.body.labels[label.0 as usize];
        let locals = self.body.locals;
        let (mut there, mut here) = (target.latest, from.latest);
        while let Some(skipped) = there.filter(|_| there != here) {
            match here {
                Some(left) if left > skipped => here = locals[left.0 as usize].outer,
                _ => {
                    self.reset(skipped);
                    there = locals[skipped.0 as usize].outer;
                }
            }
        }
        self.leave_waits(from.waits - target.waits);
        self.f.jump(self.block_at(label));
    }

    fn leave_waits(&mut self, count: u32) {
        for _ in 0..count {
            self.native("Waits.Leave", &[], code::Type::Null, &[]);
        }
    }

    fn receive(&mut self, patterns: &[Pattern<'a>]) {
        let matched = self.native("Waits.Next", &[], code::Type::Int, &[]);
        let cases: Vec<_> = (0..).zip(patterns).map(|(index, _)| (index, self.f.block())).collect();
        // A wait without a pattern never gets here.
        let Some((&(_, last), others)) = cases.split_last() else { return };
        self.f.switch(matched, others, last);
        for (pattern, (_, block)) in patterns.iter().zip(cases) {
            self.f.switch_to(block);
            pattern.store.iter().for_each(|store| _ = self.value(store));
            self.f.jump(self.block_at(pattern.label));
        }
    }

    /// Goes to `then` if `condition`, a bool or a reference, is true.
    pub fn branch(&mut self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        match condition.kind {
            ExprKind::Not(operand) => self.branch(operand, otherwise, then),
            ExprKind::Convert(operand)
                if condition.ty == Type::BOOL && operand.ty.is_reference() =>
            {
                self.branch(operand, then, otherwise);
            }
            ExprKind::Binary(
                Binary::Compare(op),
                subject,
                Expr { ty: Type::NULL, kind: ExprKind::Literal(_), .. },
            ) => {
                let [then, otherwise] =
                    if op == Comparison::Ne { [then, otherwise] } else { [otherwise, then] };
                self.branch(subject, then, otherwise);
            }
            ExprKind::All([first @ .., last]) | ExprKind::Any([first @ .., last]) => {
                for operand in first {
                    let next = self.f.block();
                    match condition.kind {
                        ExprKind::All(_) => self.branch(operand, next, otherwise),
                        _ => self.branch(operand, then, next),
                    }
                    self.f.switch_to(next);
                }
                self.branch(last, then, otherwise);
            }
            ExprKind::Literal(Literal::Bool(true)) => {
                self.f.set_span(condition.span);
                self.f.jump(then);
            }
            _ => {
                let value = self.borrowed(condition);
                self.f.branch(value, then, otherwise);
            }
        }
    }

    /// The value of a condition that stops early.
    pub fn decide(&mut self, condition: &Expr<'a>) -> Value {
        let (answer, is_true, end) =
            (self.f.variable(code::Type::Bool), self.f.block(), self.f.block());
        let [no, yes] = [false, true].map(|bool| self.constant(Literal::Bool(bool)));
        self.f.set(answer, no);
        self.branch(condition, is_true, end);
        self.f.switch_to(is_true);
        self.f.set(answer, yes);
        self.f.enter(end);
        self.f.get(answer)
    }

    pub fn truthy(&mut self, value: Value) -> Value {
        let is_false = self.f.op(Op::Not, &[value]);
        self.f.op(Op::Not, &[is_false])
    }
}
