//! Expressions and conversions.

use railyard_bytecode::{Arith, Comparison, Numeric, Op};
use railyard_ir::{Block, Value};
use railyard_namespace::{Domain, ObjectType, Property, Type};

use super::{Lowering, Native, ir_type, sure};
use crate::operators::{Calculation, Comparing, Conversion};
use crate::tree::{Access, Expr, ExprKind, Meaning, Term, Typed};

/// A longer run of `+` is joined in stages.
const MAX_PARTS: usize = 64;

impl<'a> Lowering<'_, '_, 'a> {
    /// Faults where a property is NULL.
    pub(super) fn value(&mut self, expr: &Expr<'a>) -> Value {
        match &expr.kind {
            ExprKind::Whole(value) => Value::long(*value),
            ExprKind::Decimal(value) => Value::float(*value),
            ExprKind::Text(text) => self.unit.module.text(text),
            ExprKind::Boolean(value) => Value::bool(*value),
            ExprKind::Null | ExprKind::Error => Value::NULL,
            ExprKind::Name(name) => match name.meaning.get() {
                Meaning::Variable(index) => self.f.get(self.variables[index].0),
                Meaning::Symbol(symbol) => Value::int(symbol as i32),
                Meaning::Text | Meaning::Unknown => self.unit.module.text(name.text),
            },
            ExprKind::Parenthesized(inner) => self.value(inner),
            ExprKind::Select(ty, name) => {
                let name = self.value_as(name, Type::Text);
                self.f.set_span(expr.span);
                self.select(*ty, name)
            }
            ExprKind::Property(access) => {
                let value = self.property(expr, access, Native::Read);
                self.cast(value, type_of(expr))
            }
            ExprKind::Negate(operand) => {
                let value = self.value(operand);
                self.f.set_span(expr.span);
                match type_of(operand) {
                    Type::Int => self.f.op(Op::Negate(Numeric::Long), &[value]),
                    Type::Decimal => self.f.op(Op::Negate(Numeric::Float), &[value]),
                    _ => self.native(Native::Negate, &[value]),
                }
            }
            ExprKind::Not(operand) => {
                let value = self.value_as(operand, Type::Boolean);
                self.f.op(Op::Not, &[value])
            }
            ExprKind::And(_) | ExprKind::Or(_) => self.logic(expr),
            ExprKind::Compare(left, comparison, right) => {
                self.comparison(expr, left, *comparison, right)
            }
            ExprKind::Arithmetic(first, terms) => self.arithmetic(first, terms),
        }
    }

    pub(super) fn value_as(&mut self, expr: &Expr<'a>, wanted: Type) -> Value {
        let value = self.value(expr);
        self.f.set_span(expr.span);
        self.convert(value, type_of(expr), wanted)
    }

    fn value_or_null(&mut self, expr: &Expr<'a>) -> Value {
        match (&expr.without_parentheses().kind, expr.ty.get()) {
            (ExprKind::Property(access), Typed::Maybe(_)) => {
                self.property(expr, access, Native::ReadOptional)
            }
            _ => self.value(expr),
        }
    }

    /// A number, a bool, text or null that prints as the expression does.
    pub(super) fn printable_value(&mut self, expr: &Expr<'a>) -> Value {
        let value = self.value_or_null(expr);
        match expr.ty.get() {
            Typed::Always(ty) => self.printable(value, ty),
            Typed::Maybe(Type::Object(_)) => self.native(Native::NameOrNull, &[value]),
            _ => value,
        }
    }

    pub(super) fn printable(&mut self, value: Value, ty: Type) -> Value {
        match ty {
            Type::Enum => self.native(Native::SymbolName, &[value]),
            Type::Event => self.read(Native::Read, value, Property::EventType),
            Type::Object(_) => self.read(Native::Read, value, Property::Name),
            _ => value,
        }
    }

    pub(super) fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        match sure(Conversion::of(from, to)) {
            Conversion::None => value,
            Conversion::ToDecimal => {
                self.f.op(Op::Convert { from: Numeric::Long, to: Numeric::Float }, &[value])
            }
            Conversion::ToKind(kind) => {
                self.native(Native::Narrow, &[value, Value::int(kind.number())])
            }
            Conversion::Checked => {
                let check = match to {
                    Type::Int => Native::ToInt,
                    Type::Decimal => Native::ToDecimal,
                    Type::Text => Native::ToText,
                    _ => Native::ToBoolean,
                };
                self.native(check, &[value])
            }
        }
    }

    /// Checks a value that another language gave, in which an object is its name.
    pub(super) fn import_value(&mut self, value: Value, wanted: Type) -> Value {
        let Type::Object(ty) = wanted else { return self.convert(value, Type::Any, wanted) };
        let name = self.convert(value, Type::Any, Type::Text);
        self.select(ty, name)
    }

    pub(super) fn select(&mut self, ty: ObjectType, name: Value) -> Value {
        self.native(Native::Select, &[Value::int(ty.number()), name])
    }

    /// An object, or the one that text selects.
    pub(super) fn reference(&mut self, expr: &Expr<'a>, domain: Domain) -> Value {
        if let Type::Object(_) = type_of(expr) {
            return self.value(expr);
        }
        let name = self.value_as(expr, Type::Text);
        self.select(ObjectType::Of(domain), name)
    }

    fn property(&mut self, expr: &Expr, access: &Access<'a>, read: Native) -> Value {
        let owner = self.owner(access);
        self.f.set_span(expr.span);
        self.read(read, owner, sure(access.property.get()))
    }

    /// The handle of the object, function or event that has the property.
    pub(super) fn owner(&mut self, access: &Access<'a>) -> Value {
        let object = self.value(access.object);
        let Some(number) = access.function else { return object };
        let number = self.value_as(number, Type::Int);
        self.native(Native::Function, &[object, number])
    }

    /// For a value whose type the library has made sure of.
    pub(super) fn cast(&mut self, value: Value, ty: Type) -> Value {
        if ty == Type::Any { value } else { self.f.op(Op::Cast(ir_type(ty)), &[value]) }
    }

    /// Goes to one of two blocks without making a value of AND, OR or NOT.
    pub(super) fn branch(&mut self, condition: &Expr<'a>, then: Block, otherwise: Block) {
        let (operands, is_and) = match condition.without_parentheses().kind {
            ExprKind::Not(operand) => return self.branch(operand, otherwise, then),
            ExprKind::And(operands) => (operands, true),
            ExprKind::Or(operands) => (operands, false),
            _ => {
                let holds = self.value_as(condition, Type::Boolean);
                return self.f.branch(holds, then, otherwise);
            }
        };
        let (last, earlier) = sure(operands.split_last());
        for operand in earlier {
            let undecided = self.f.block();
            let (then, otherwise) = if is_and { (undecided, otherwise) } else { (then, undecided) };
            self.branch(operand, then, otherwise);
            self.f.switch_to(undecided);
        }
        self.branch(last, then, otherwise);
    }

    fn logic(&mut self, expr: &Expr<'a>) -> Value {
        let result = self.f.variable(ir_type(Type::Boolean));
        let (then, otherwise, done) = (self.f.block(), self.f.block(), self.f.block());
        self.branch(expr, then, otherwise);
        for (block, value) in [(then, true), (otherwise, false)] {
            self.f.switch_to(block);
            self.f.set(result, Value::bool(value));
            self.f.jump(done);
        }
        self.f.switch_to(done);
        self.f.get(result)
    }

    fn comparison(
        &mut self,
        whole: &Expr,
        left: &Expr<'a>,
        comparison: Comparison,
        right: &Expr<'a>,
    ) -> Value {
        let way = sure(Comparing::of(left.ty.get(), comparison, right.ty.get()));
        let [a, b] = [left, right].map(|side| match way {
            Comparing::Decimal => self.value_as(side, Type::Decimal),
            _ if comparison.is_equality() && way != Comparing::Whole => self.value_or_null(side),
            _ => self.value(side),
        });
        self.f.set_span(whole.span);
        match way {
            Comparing::Whole => self.f.op(Op::Compare(Numeric::Long, comparison), &[a, b]),
            Comparing::Decimal => self.f.op(Op::Compare(Numeric::Float, comparison), &[a, b]),
            Comparing::Dynamic => {
                self.native(Native::Compare, &[a, Value::int(comparison as i32), b])
            }
            Comparing::Identity => {
                let same = self.f.op(Op::Same, &[a, b]);
                if comparison == Comparison::Eq { same } else { self.f.op(Op::Not, &[same]) }
            }
        }
    }

    fn arithmetic(&mut self, first: &Expr<'a>, terms: &[Term<'a>]) -> Value {
        let mut left = Operand::Unevaluated(first);
        for term in terms {
            let way = sure(Calculation::of(left.typed(), term.operator, term.operand.ty.get()));
            let right = Operand::Unevaluated(term.operand);
            left = match way {
                Calculation::Join { left_is_text, right_is_text } => {
                    let mut parts = self.parts(left, left_is_text, term);
                    parts.extend(self.parts(right, right_is_text, term));
                    if parts.len() >= MAX_PARTS {
                        parts = vec![self.f.op(Op::Concat, &parts)];
                    }
                    Operand::Parts(parts)
                }
                _ => Operand::Value(self.calculate(way, left, term), way.result()),
            };
        }
        self.operand(left, false)
    }

    fn calculate(&mut self, way: Calculation, left: Operand<'_, 'a>, term: &Term<'a>) -> Value {
        let operands = [left, Operand::Unevaluated(term.operand)].map(|side| {
            let ty = sure(side.typed().known());
            (self.operand(side, matches!(way, Calculation::Dynamic(_))), ty)
        });
        self.f.set_span(term.operator_span);
        let [(a, left), (b, right)] = operands;
        match way {
            Calculation::Whole => self.f.op(Op::Arith(Numeric::Long, term.operator), &[a, b]),
            Calculation::Decimal => {
                let operands = operands.map(|(value, ty)| self.convert(value, ty, Type::Decimal));
                let op = match term.operator {
                    Arith::Div => Op::DivideNonZero(Numeric::Float),
                    operator => Op::Arith(Numeric::Float, operator),
                };
                let result = self.f.op(op, &operands);
                // No result of two INTs comes near the largest DECIMAL.
                if (left, right) == (Type::Int, Type::Int) {
                    result
                } else {
                    self.native(Native::Finite, &[result])
                }
            }
            _ => {
                let result =
                    self.native(Native::Calculate, &[a, Value::int(term.operator as i32), b]);
                self.cast(result, way.result())
            }
        }
    }

    fn operand(&mut self, operand: Operand<'_, 'a>, may_be_null: bool) -> Value {
        match operand {
            Operand::Unevaluated(expr) if may_be_null => self.value_or_null(expr),
            Operand::Unevaluated(expr) => self.value(expr),
            Operand::Value(value, _) => value,
            Operand::Parts(parts) => self.f.op(Op::Concat, &parts),
        }
    }

    /// The pieces of text that an operand prints as.
    fn parts(&mut self, operand: Operand<'_, 'a>, must_be_text: bool, term: &Term) -> Vec<Value> {
        let typed = operand.typed();
        let value = match operand {
            Operand::Parts(parts) => return parts,
            Operand::Unevaluated(expr) if !must_be_text => self.printable_value(expr),
            operand => self.operand(operand, false),
        };
        self.f.set_span(term.operator_span);
        vec![match typed {
            _ if must_be_text => self.convert(value, sure(typed.known()), Type::Text),
            Typed::Always(Type::Text | Type::Enum) => value,
            _ => self.native(Native::Print, &[value]),
        }]
    }
}

/// One side of an arithmetic operator.
enum Operand<'e, 'a> {
    /// Whether it may be NULL depends on the other side.
    Unevaluated(&'e Expr<'a>),
    Value(Value, Type),
    /// Text that has yet to be joined, so that a run of `+` makes one new text.
    Parts(Vec<Value>),
}

impl Operand<'_, '_> {
    fn typed(&self) -> Typed {
        match self {
            Operand::Unevaluated(expr) => expr.ty.get(),
            Operand::Value(_, ty) => Typed::Always(*ty),
            Operand::Parts(_) => Typed::Always(Type::Text),
        }
    }
}

pub(super) fn type_of(expr: &Expr) -> Type {
    sure(expr.ty.get().known())
}
