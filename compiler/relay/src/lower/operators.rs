//! Infix operators, `is` and `as`.

use railyard_bytecode::{Arith, Comparison, Op, Test, Type};
use railyard_ir::Value;

use super::Lowerer;
use crate::check::Binding;
use crate::library::BuiltinType;
use crate::tree::{Expr, ExprKind, Operation, Operator, TypeName};

impl<'a> Lowerer<'a, '_> {
    /// The operators of `rest` all have one precedence.
    pub(super) fn binary(&mut self, first: &Expr<'a>, rest: &[Operation<'a>]) -> Value {
        let is_text = matches!(first.kind, ExprKind::Text(_) | ExprKind::Interpolation(_));
        if is_text && rest.iter().all(|next| next.operator == Operator::Arith(Arith::Add)) {
            let operands = rest.iter().map(|operation| &operation.operand);
            let parts = [first].into_iter().chain(operands);
            return self.concatenation(parts, rest[0].span, |this, part| !this.is_settled(part));
        }
        let mut left = self.expression(first);
        for (index, operation) in rest.iter().enumerate() {
            left = match operation.operator {
                Operator::Arith(operator) => {
                    let right = self.right_operand(operation);
                    self.op(Op::DynamicArith(operator), &[left, right])
                }
                Operator::Compare(comparison) => {
                    let right = self.right_operand(operation);
                    self.compare(comparison, left, right)
                }
                Operator::Range { is_inclusive } => {
                    let bounds = [left, self.right_operand(operation)];
                    let [start, end] = bounds.map(|bound| self.op(Op::Cast(Type::Int), &[bound]));
                    self.call_import(
                        "relay.range.between",
                        &[start, end, Value::bool(is_inclusive)],
                    )
                }
                Operator::And | Operator::Or | Operator::Coalesce => {
                    return self.short_circuit(left, &rest[index..]);
                }
            };
        }
        left
    }

    /// Whether `operand` gives the same, and does nothing else, before or after an `asString` runs.
    fn is_settled(&self, operand: &Expr<'a>) -> bool {
        match operand.kind {
            ExprKind::Text(_) | ExprKind::Integer(_) | ExprKind::Float(_) => true,
            ExprKind::Name(name) => {
                self.names.variable_of(self.script, name).is_some_and(|id| !self.is_shared(id))
            }
            _ => false,
        }
    }

    fn right_operand(&mut self, operation: &Operation<'a>) -> Value {
        let right = self.expression(&operation.operand);
        self.at(operation.span);
        right
    }

    pub(super) fn compare(&mut self, comparison: Comparison, left: Value, right: Value) -> Value {
        if !comparison.is_equality() || left != Value::NULL && right != Value::NULL {
            return self.op(Op::DynamicCompare(comparison), &[left, right]);
        }
        let same = self.op(Op::Same, &[left, right]);
        if comparison == Comparison::Eq { same } else { self.op(Op::Not, &[same]) }
    }

    /// Gives the operand that decides.
    fn short_circuit(&mut self, mut value: Value, rest: &[Operation<'a>]) -> Value {
        let [end] = self.blocks();
        let result = self.frame.code.variable(Type::Any);
        for operation in rest {
            let [next] = self.blocks();
            self.frame.code.set(result, value);
            match operation.operator {
                Operator::And => self.frame.code.branch(value, next, end),
                Operator::Or => self.frame.code.branch(value, end, next),
                _ => {
                    let is_null = self.op(Op::Same, &[value, Value::NULL]);
                    self.frame.code.branch(is_null, next, end);
                }
            }
            self.frame.code.switch_to(next);
            value = self.expression(&operation.operand);
        }
        self.frame.code.set(result, value);
        self.frame.code.enter(end);
        self.frame.code.get(result)
    }

    pub(super) fn type_test(&mut self, value: &Expr<'a>, ty: &TypeName<'a>) -> Value {
        let value = self.expression(value);
        self.has_type(value, ty)
    }

    fn has_type(&mut self, value: Value, ty: &TypeName<'a>) -> Value {
        self.at(ty.root.span);
        let class = match self.names.binding(self.script, ty.root) {
            Binding::Type(BuiltinType::Primitive(test)) => return self.op(Op::Is(test), &[value]),
            Binding::Type(BuiltinType::Class(class)) => self.call_import(class.import, &[]),
            _ => self.type_value(ty),
        };
        self.op(Op::InstanceOf, &[value, class])
    }

    pub(super) fn type_value(&mut self, ty: &TypeName<'a>) -> Value {
        let root = self.name_operand(ty.root);
        let named = ty.members.iter().fold(root, |owner, &member| self.member(owner, member));
        self.materialize(named)
    }

    pub(super) fn conversion(&mut self, value: &Expr<'a>, ty: &TypeName<'a>) -> Value {
        let value = self.expression(value);
        self.at(ty.root.span);
        let Binding::Type(builtin) = self.names.binding(self.script, ty.root) else {
            let fits = self.has_type(value, ty);
            return self.choose(fits, |_| value, |this| this.refuse_cast(value, ty));
        };
        match builtin {
            BuiltinType::Primitive(Test::Int) => {
                self.call_import("relay.value.toInteger", &[value])
            }
            BuiltinType::Primitive(Test::Float) => {
                self.call_import("relay.value.toFloat", &[value])
            }
            BuiltinType::Primitive(Test::Text) => {
                self.unless_null(value, |this| this.op(Op::Concat, &[value]))
            }
            BuiltinType::Primitive(Test::Bool) => self.unless_null(value, |this| {
                let is_false = this.op(Op::Not, &[value]);
                this.op(Op::Not, &[is_false])
            }),
            _ => {
                let fits = self.has_type(value, ty);
                self.choose(fits, |_| value, |_| Value::NULL)
            }
        }
    }

    fn unless_null(&mut self, value: Value, convert: impl FnOnce(&mut Self) -> Value) -> Value {
        let is_null = self.op(Op::Same, &[value, Value::NULL]);
        self.choose(is_null, |_| Value::NULL, convert)
    }

    fn refuse_cast(&mut self, value: Value, ty: &TypeName) -> Value {
        let wanted = ty.members.last().map_or(ty.root.text, |member| member.text);
        let found = self.call_import("relay.value.describe", &[value]);
        let (before, after) = (self.module.text("Cannot convert "), format!(" to '{wanted}'"));
        let after = self.module.text(&after);
        self.raise(&[before, found, after]);
        Value::NULL
    }
}
