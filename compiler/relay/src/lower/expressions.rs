//! Literals, assignment and conditions.

use railyard_bytecode::{Op, Type};
use railyard_ir::{Block, Value};
use railyard_source::Span;

use super::Lowerer;
use super::chains::Operand;
use crate::check::{Dialect, Known};
use crate::tree::{Assign, Expr, ExprKind, Operator, StepKind, Target};

/// A longer literal is made in parts, to bound the operands and the live registers.
const CHUNK: usize = 512;

impl<'a> Lowerer<'a, '_> {
    pub(super) fn expression(&mut self, expression: &Expr<'a>) -> Value {
        let span = expression.span;
        match expression.kind {
            ExprKind::Null | ExprKind::Invalid => Value::NULL,
            ExprKind::Bool(value) => Value::bool(value),
            ExprKind::Integer(value) => Value::int(value),
            ExprKind::Float(value) => Value::float(value),
            ExprKind::Text(text) => {
                self.json.note_literal(text);
                self.module.text(text)
            }
            ExprKind::Interpolation(parts) => {
                self.concatenation(parts, span, |_, part| has_effects(part))
            }
            ExprKind::Array(elements) => self.array(elements, span),
            ExprKind::Dictionary(pairs) => self.dictionary(pairs, span),
            ExprKind::Name(_) | ExprKind::Super(_) => self.chain(expression, &[]),
            ExprKind::Chain(base, steps) => self.chain(base, steps),
            ExprKind::Group(inner) => self.expression(inner),
            ExprKind::Arrow(function) => self.closure(function, None),
            ExprKind::Negate(operand) => self.unary(Op::DynamicNegate, operand, span),
            ExprKind::Not(operand) => self.unary(Op::Not, operand, span),
            ExprKind::Binary(first, rest) => self.binary(first, rest),
            ExprKind::Is(value, ty) => self.type_test(value, ty),
            ExprKind::As(value, ty) => self.conversion(value, ty),
            ExprKind::Conditional([condition, if_true, if_false]) => self.either(
                |this, then, otherwise| this.branch_on(condition, then, otherwise),
                |this| this.expression(if_true),
                |this| this.expression(if_false),
            ),
            ExprKind::Assign(assign) => self.assignment(assign),
        }
    }

    pub(super) fn value_or_null(&mut self, expression: Option<&Expr<'a>>) -> Value {
        expression.map_or(Value::NULL, |expression| self.expression(expression))
    }

    pub(super) fn values(&mut self, expressions: &[Expr<'a>]) -> Vec<Value> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    fn unary(&mut self, op: Op, operand: &Expr<'a>, span: Span) -> Value {
        let operand = self.expression(operand);
        self.op_at(span, op, &[operand])
    }

    /// Joins the texts of `parts`. Those before a part that `must_wait` are joined before it runs.
    pub(super) fn concatenation<'e>(
        &mut self,
        parts: impl IntoIterator<Item = &'e Expr<'a>>,
        span: Span,
        must_wait: fn(&Self, &Expr<'a>) -> bool,
    ) -> Value
    where
        'a: 'e,
    {
        let mut pending = Vec::new();
        let mut may_change = false;
        for part in parts {
            // The part could change a collection whose text has not been taken yet.
            if pending.len() == CHUNK || may_change && must_wait(self, part) {
                pending = vec![self.op_at(span, Op::Concat, &pending)];
                may_change = false;
            }
            let value = self.expression(part);
            may_change |= value.as_constant().is_none();
            pending.push(value);
        }
        self.op_at(span, Op::Concat, &pending)
    }

    fn array(&mut self, elements: &[Expr<'a>], span: Span) -> Value {
        let mut array = None;
        for chunk in elements.chunks(CHUNK) {
            let values = self.values(chunk);
            let part = self.op_at(span, Op::NewArray, &values);
            match array {
                Some(array) => drop(self.call_import("relay.array.addAll", &[array, part])),
                None => array = Some(part),
            }
        }
        array.unwrap_or_else(|| self.op_at(span, Op::NewArray, &[]))
    }

    fn dictionary(&mut self, pairs: &[(Expr<'a>, Expr<'a>)], span: Span) -> Value {
        let (first, rest) = pairs.split_at(pairs.len().min(CHUNK));
        let flat = first.iter().flat_map(|(key, value)| [key, value]);
        let flat: Vec<_> = flat.map(|part| self.expression(part)).collect();
        let dictionary = self.op_at(span, Op::NewDict, &flat);
        for (key, value) in rest {
            let operands = [dictionary, self.expression(key), self.expression(value)];
            self.op_at(key.span, Op::SetIndex, &operands);
        }
        dictionary
    }

    fn assignment(&mut self, assign: &Assign<'a>) -> Value {
        match assign.target {
            Target::Name(name) => {
                let id = self.variable(name);
                let value = self.assigned_value(assign, name.span, |this| this.read(id));
                self.write(id, value);
                value
            }
            Target::Member(ref owner, member) => {
                if owner.is_self() {
                    self.types.note_field(member.text);
                }
                let owner = self.operand(owner);
                if let Operand::Known(Known::Type(id, declaration)) = owner
                    && let Some(global) = self.static_variable(id, declaration, member.text)
                {
                    let read = |this: &mut Self| this.op(Op::GetGlobal(global), &[]);
                    let value = self.assigned_value(assign, member.span, read);
                    self.op(Op::SetGlobal(global), &[value]);
                    return value;
                }
                let (owner, name) = (self.materialize(owner), self.member_name(member.text));
                let read = |this: &mut Self| this.op(Op::GetMember(name), &[owner]);
                let value = self.assigned_value(assign, member.span, read);
                let is_library = self.dialect == Dialect::Library;
                let store = if is_library { Op::InitMember(name) } else { Op::SetMember(name) };
                self.op(store, &[owner, value]);
                value
            }
            Target::Index(ref owner, index, span) => {
                let (owner, index) = (self.expression(owner), self.expression(index));
                let read = |this: &mut Self| this.op(Op::GetIndex, &[owner, index]);
                let value = self.assigned_value(assign, span, read);
                self.op(Op::SetIndex, &[owner, index, value]);
                value
            }
        }
    }

    /// The value to store. Leaves the position at `target`, for the store.
    fn assigned_value(
        &mut self,
        assign: &Assign<'a>,
        target: Span,
        read: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        self.at(target);
        let old = assign.operator.map(|operator| (operator, read(self)));
        let mut value = self.expression(&assign.value);
        if let Some((operator, old)) = old {
            value = self.op_at(assign.operator_span, Op::DynamicArith(operator), &[old, value]);
        }
        self.at(target);
        value
    }

    /// Goes one way or the other, without making a value of `&&`, `||` or `!`.
    pub(super) fn branch_on(&mut self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        match condition.ungrouped().kind {
            ExprKind::Not(inner) => self.branch_on(inner, otherwise, then),
            ExprKind::Binary(mut operand, rest)
                if matches!(rest[0].operator, Operator::And | Operator::Or) =>
            {
                for operation in rest {
                    let [next] = self.blocks();
                    match operation.operator {
                        Operator::And => self.branch_on(operand, next, otherwise),
                        _ => self.branch_on(operand, then, next),
                    }
                    self.frame.code.switch_to(next);
                    operand = &operation.operand;
                }
                self.branch_on(operand, then, otherwise);
            }
            _ => {
                let value = self.expression(condition);
                self.frame.code.branch(value, then, otherwise);
            }
        }
    }

    pub(super) fn choose(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Self) -> Value,
        if_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let fork =
            |this: &mut Self, then, otherwise| this.frame.code.branch(condition, then, otherwise);
        self.either(fork, if_true, if_false)
    }

    fn either(
        &mut self,
        fork: impl FnOnce(&mut Self, Block, Block),
        if_true: impl FnOnce(&mut Self) -> Value,
        if_false: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let [then, otherwise, end] = self.blocks();
        let result = self.frame.code.variable(Type::Any);
        fork(self, then, otherwise);
        self.frame.code.switch_to(then);
        let value = if_true(self);
        self.frame.code.set(result, value);
        self.frame.code.jump(end);
        self.frame.code.switch_to(otherwise);
        let value = if_false(self);
        self.frame.code.set(result, value);
        self.frame.code.enter(end);
        self.frame.code.get(result)
    }
}

/// Whether the expression calls or assigns anything.
fn has_effects(expression: &Expr) -> bool {
    let mut found = match expression.kind {
        ExprKind::Assign(_) => true,
        ExprKind::Chain(_, steps) => {
            steps.iter().any(|step| matches!(step.kind, StepKind::Call(_) | StepKind::Invoke(..)))
        }
        _ => false,
    };
    expression.for_each_child(|child| found = found || has_effects(child));
    found
}
