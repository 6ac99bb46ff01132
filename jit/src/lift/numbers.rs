//! Arithmetic and comparison, typed and dynamic, and the intrinsics on numbers.

use railyard_bytecode::{Arith, Comparison, FuncId, Numeric, Op};
use railyard_vm::Intrinsic;
use railyard_vm::tier::{Form, Helper, ShapeId, ShapeSet};

use super::dispatch::Plan;
use super::emit::Mobility;
use super::memory::Effects;
use super::{Lifter, Step};
use crate::graph::{Action, Args, Id};

const INT_TO_FLOAT: Op = Op::Convert { from: Numeric::Int, to: Numeric::Float };

/// How the left operand of a dynamic operator is treated.
#[derive(Clone, Copy, PartialEq)]
enum Operator {
    /// By the interpreter's rules for numbers and text.
    ByContent,
    ByIdentity,
    /// As text, in the order of its code points.
    ByOrder,
    Overloaded(FuncId),
}

impl Lifter<'_, '_> {
    pub(super) fn lift_typed(&mut self, op: Op, args: &[Id]) -> Step<Id> {
        let (from, to) = match op {
            Op::Arith(n, _) | Op::DivideNonZero(n) | Op::Negate(n) | Op::Sqrt(n) => {
                (Some(n), Some(n))
            }
            Op::Compare(n, _) => (Some(n), None),
            Op::Convert { from, to } => (Some(from), Some(to)),
            Op::BoolToInt => (None, Some(Numeric::Int)),
            _ => (Some(Numeric::Int), Some(Numeric::Int)),
        };
        if from == Some(Numeric::Long) || to == Some(Numeric::Long) {
            return self.lift_on_longs(op, args);
        }
        let form_of = |numeric: Option<Numeric>| {
            numeric.map_or(Form::Bool, |it| super::emit::form_for(it.into()))
        };
        let args =
            args.iter().map(|&arg| self.unboxed(arg, form_of(from))).collect::<Step<Args>>()?;
        match op {
            Op::Arith(numeric, arith) => self.arith(numeric, arith, args[0], args[1]),
            Op::DivideNonZero(numeric) => {
                self.require_non_zero(numeric, args[1])?;
                self.arith(numeric, Arith::Div, args[0], args[1])
            }
            Op::Convert { from, to } if from == to => Ok(args[0]),
            Op::Convert { from: Numeric::Float, to: Numeric::Int }
                if let Some(quotient) = self.int_quotient(args[0]) =>
            {
                Ok(quotient)
            }
            _ => Ok(self.typed(op, form_of(to), &args)),
        }
    }

    /// Guesses that every long fits an int.
    fn lift_on_longs(&mut self, op: Op, args: &[Id]) -> Step<Id> {
        use Numeric::{Int, Long};
        let site = self.site();
        let (narrow, checked) = match op {
            _ if site.reached || site.distrust > 0 => {
                return self.slow_path_changing(Effects::NONE, args);
            }
            Op::Arith(_, Arith::Rem) => (Op::Arith(Int, Arith::Rem), None),
            Op::Arith(_, arith @ (Arith::Add | Arith::Sub | Arith::Mul)) => {
                (Op::Arith(Int, arith), Some(arith))
            }
            Op::Compare(_, comparison) => (Op::Compare(Int, comparison), None),
            Op::Convert { from: Int | Long, to } => {
                (Op::Convert { from: Int, to: if to == Long { Int } else { to } }, None)
            }
            _ => return self.slow_path_changing(Effects::NONE, args),
        };
        let args =
            args.iter().map(|&arg| self.require_form(arg, Form::Int)).collect::<Step<Args>>()?;
        if let Some(arith) = checked {
            let overflows = self.pure(Action::Overflows(arith), Form::Bool, &args);
            self.guard_not(overflows, Mobility::Pinned)?;
        }
        self.lift_typed(narrow, &args)
    }

    fn require_non_zero(&mut self, numeric: Numeric, divisor: Id) -> Step<crate::graph::BlockId> {
        let zero = self.int(0);
        let zero = self.typed(
            Op::Convert { from: Numeric::Int, to: numeric },
            self.form(divisor),
            &[zero],
        );
        let is_zero =
            self.typed(Op::Compare(numeric, Comparison::Eq), Form::Bool, &[divisor, zero]);
        self.guard_not(is_zero, Mobility::Pinned)
    }

    fn arith(&mut self, numeric: Numeric, arith: Arith, a: Id, b: Id) -> Step<Id> {
        let (op, form) = (Op::Arith(numeric, arith), self.form(a));
        Ok(match (numeric, arith, self.graph.int_constant(b)) {
            (Numeric::Int, Arith::Add | Arith::Sub, Some(0))
            | (Numeric::Int, Arith::Mul | Arith::Div, Some(1)) => a,
            (Numeric::Int, Arith::Div | Arith::Rem, None | Some(0)) => {
                let proof = self.require_non_zero(numeric, b)?;
                self.pure_after(proof, Action::Typed(op), form, &[a, b])
            }
            (Numeric::Single | Numeric::Float, Arith::Rem, _) => {
                let op = if numeric == Numeric::Single {
                    &Op::Arith(Numeric::Single, Arith::Rem)
                } else {
                    &Op::Arith(Numeric::Float, Arith::Rem)
                };
                let operands = [self.address_of(op), self.boxed(a), self.boxed(b)];
                let remainder = self.pure_after(
                    self.state.block,
                    Action::Ask(Helper::Evaluate),
                    Form::Boxed,
                    &operands,
                );
                self.unboxed(remainder, form)?
            }
            _ => self.typed(op, form, &[a, b]),
        })
    }

    /// The shapes that the first two operands can be expected to have.
    fn expected(&self, args: &[Id]) -> [ShapeSet; 2] {
        let site = self.site();
        let seen = [ShapeSet::of(&site.shapes), site.second_shapes];
        [0, 1].map(|at| {
            args.get(at)
                .and_then(|&arg| self.known_shape(arg))
                .map_or(seen[at], |(shape, _)| ShapeSet::of(&[shape]))
        })
    }

    /// A number as a float, leaving if it is not one of those expected.
    fn require_as_float(&mut self, value: Id, expected: ShapeSet) -> Step<Id> {
        match expected {
            ShapeSet::FLOAT => self.require_form(value, Form::Float),
            ShapeSet::INT => self
                .require_form(value, Form::Int)
                .map(|int| self.typed(INT_TO_FLOAT, Form::Float, &[int])),
            _ => {
                let is_number = self.has_shape(value, &[ShapeId::FLOAT, ShapeId::INT], None);
                self.guard(is_number, Mobility::Free)?;
                let value = self.boxed(value);
                Ok(self.pure(Action::NumberToFloat, Form::Float, &[value]))
            }
        }
    }

    pub(super) fn lift_arith(&mut self, arith: Arith, args: &[Id]) -> Step<Id> {
        let ([a, b], [left, right]) = ([args[0], args[1]], self.expected(args));
        if !left.are_numbers() || !right.are_numbers() {
            let plan =
                |this: &mut Self, shape| this.overload(shape, arith.symbol(), 2).map(Plan::own);
            let otherwise = |this: &mut Self| {
                let is_text = |value| {
                    this.known_shape(value).is_some_and(|(shape, _)| shape == ShapeId::TEXT)
                };
                let joins = arith == Arith::Add
                    && this.is_plain(a)
                    && this.is_plain(b)
                    && (is_text(a) || is_text(b));
                this.slow_path_changing(if joins { Effects::NONE } else { Effects::ALL }, args)
            };
            return self.dispatch(a, plan, |this, arm| this.call_method(arm.plan, args), otherwise);
        }
        let on_ints = |this: &mut Self| {
            let (a, b) = (this.require_form(a, Form::Int)?, this.require_form(b, Form::Int)?);
            this.arith(Numeric::Int, arith, a, b)
        };
        if arith != Arith::Div && left != ShapeSet::FLOAT && right != ShapeSet::FLOAT {
            if left == ShapeSet::INT && right == ShapeSet::INT {
                return on_ints(self);
            }
            let [first, second] =
                [a, b].map(|operand| self.has_shape(operand, &[ShapeId::INT], None));
            let are_ints = self.logic(Action::And, first, second);
            self.branch(are_ints, |this| {
                [a, b]
                    .into_iter()
                    .for_each(|operand| this.learn_shape(operand, ShapeId::INT, this.state.block));
                let result = on_ints(this)?;
                this.conclude(result)
            })?;
        }
        let (a, b) = (self.require_as_float(a, left)?, self.require_as_float(b, right)?);
        self.arith(Numeric::Float, arith, a, b)
    }

    pub(super) fn lift_comparison(&mut self, comparison: Comparison, args: &[Id]) -> Step<Id> {
        let ([a, b], [left, right]) = ([args[0], args[1]], self.expected(args));
        if left == ShapeSet::INT && right == ShapeSet::INT {
            let operands = [self.require_form(a, Form::Int)?, self.require_form(b, Form::Int)?];
            return Ok(self.typed(Op::Compare(Numeric::Int, comparison), Form::Bool, &operands));
        }
        if left.are_numbers() && right.are_numbers() {
            let operands = [self.require_as_float(a, left)?, self.require_as_float(b, right)?];
            return Ok(self.typed(Op::Compare(Numeric::Float, comparison), Form::Bool, &operands));
        }
        let plan = |this: &mut Self, shape| {
            let is_overloaded = |symbol| this.profile.operator(shape, symbol).is_some();
            Some(match shape {
                _ if is_overloaded(comparison.symbol()) => {
                    Plan::own(Operator::Overloaded(this.overload(shape, comparison.symbol(), 2)?))
                }
                ShapeId::TEXT if !comparison.is_equality() && !this.limits_steps() => {
                    Plan::own(Operator::ByOrder)
                }
                _ if !comparison.is_equality() => return None,
                _ if is_overloaded("==") => {
                    let hook =
                        this.profile.hook("notEqual").filter(|&hook| this.profile.fits(hook, 2))?;
                    Plan::own(Operator::Overloaded(hook))
                }
                ShapeId::INT | ShapeId::FLOAT | ShapeId::TEXT | ShapeId::OTHER => {
                    Plan::shared(Operator::ByContent)
                }
                _ => Plan::shared(Operator::ByIdentity),
            })
        };
        let arm = |this: &mut Self, arm: super::dispatch::Arm<Operator>| {
            let equal = match arm.plan {
                Operator::ByIdentity => this.same(a, b),
                Operator::ByContent if this.limits_steps() => return this.slow_path(args),
                Operator::ByContent => {
                    if [left, right] == [ShapeSet::TEXT; 2] {
                        [a, b].into_iter().try_for_each(|text| {
                            this.require(text, ShapeId::TEXT, Mobility::Free).map(drop)
                        })?;
                    }
                    this.equal_by_content(a, b)
                }
                Operator::ByOrder => return this.order_texts(comparison, a, b),
                Operator::Overloaded(body) => {
                    if comparison.is_equality() {
                        let null = this.null();
                        let is_null = this.same(b, null);
                        this.branch(is_null, |this| {
                            let answer = this.bool(comparison == Comparison::Ne);
                            this.conclude(answer)
                        })?;
                    }
                    return this.call_method(body, args);
                }
            };
            Ok(if comparison == Comparison::Eq { equal } else { this.not(equal) })
        };
        self.dispatch(a, plan, arm, |this| this.slow_path(args))
    }

    fn order_texts(&mut self, comparison: Comparison, a: Id, b: Id) -> Step<Id> {
        self.require(b, ShapeId::TEXT, Mobility::Free)?;
        let operands = match self.ascii_code(a).zip(self.ascii_code(b)) {
            Some((a, b)) => [a, b],
            None => [
                self.pure_after(self.state.block, Action::Ask(Helper::Order), Form::Int, &[a, b]),
                self.int(0),
            ],
        };
        Ok(self.typed(Op::Compare(Numeric::Int, comparison), Form::Bool, &operands))
    }

    fn equal_by_content(&mut self, a: Id, b: Id) -> Id {
        if let Some((a, b)) = self.ascii_code(a).zip(self.ascii_code(b)) {
            return self.same(a, b);
        }
        let operands = [self.boxed(a), self.boxed(b)];
        let are_texts = operands
            .iter()
            .all(|&it| self.known_shape(it).is_some_and(|(shape, _)| shape == ShapeId::TEXT));
        let action = if are_texts { Action::SameText } else { Action::Ask(Helper::Equals) };
        self.pure_after(self.state.block, action, Form::Bool, &operands)
    }

    pub(super) fn lift_negate(&mut self, value: Id) -> Step<Id> {
        let plan = |_: &mut Self, shape| number_form(shape).map(Plan::own);
        let arm = |this: &mut Self, arm: super::dispatch::Arm<Form>| {
            this.lift_typed(Op::Negate(numeric_of(arm.plan)), &[value])
        };
        self.dispatch(value, plan, arm, |this| this.slow_path(&[value]))
    }

    /// Nothing if the operands here have not been those that the intrinsic is for.
    pub(super) fn numeric_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Id],
    ) -> Step<Option<Id>> {
        let [first, second] = self.expected(args);
        let is_binary = matches!(intrinsic, Intrinsic::Min | Intrinsic::Max);
        if args.len() != 1 + usize::from(is_binary)
            || !first.are_numbers()
            || self.site().distrust > 0
        {
            return Ok(None);
        }
        let form = [(ShapeSet::INT, Form::Int), (ShapeSet::FLOAT, Form::Float)]
            .into_iter()
            .find(|it| it.0 == first)
            .map(|it| it.1);
        Ok(Some(match (intrinsic, form) {
            (Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::ToInt, Some(Form::Int)) => {
                self.require_form(args[0], Form::Int)?
            }
            (Intrinsic::Floor | Intrinsic::Ceil | Intrinsic::ToInt, _) => {
                let float = self.require_as_float(args[0], first)?;
                let whole = match intrinsic {
                    Intrinsic::ToInt if let Some(quotient) = self.int_quotient(float) => {
                        return Ok(Some(quotient));
                    }
                    Intrinsic::ToInt => float,
                    Intrinsic::Floor => self.pure(Action::Floor, Form::Float, &[float]),
                    _ => self.pure(Action::Ceil, Form::Float, &[float]),
                };
                let fits = self.pure(Action::FitsInt, Form::Bool, &[whole]);
                let proof = self.guard(fits, Mobility::Pinned)?;
                self.pure_after(proof, Action::Truncate, Form::Int, &[whole])
            }
            (Intrinsic::ToFloat, _) => self.require_as_float(args[0], first)?,
            (Intrinsic::Sqrt, _) => {
                let float = self.require_as_float(args[0], first)?;
                self.typed(Op::Sqrt(Numeric::Float), Form::Float, &[float])
            }
            (Intrinsic::Abs, Some(form)) => {
                let value = self.require_form(args[0], form)?;
                self.pure(Action::Abs, form, &[value])
            }
            (Intrinsic::Min | Intrinsic::Max, _) if second.are_numbers() => {
                let on_ints = first == ShapeSet::INT && second == first;
                let [a, b] = match on_ints {
                    true => [
                        self.require_form(args[0], Form::Int)?,
                        self.require_form(args[1], Form::Int)?,
                    ],
                    false => [
                        self.require_as_float(args[0], first)?,
                        self.require_as_float(args[1], second)?,
                    ],
                };
                let numeric = numeric_of(self.form(a));
                let compare = |this: &mut Self, test, a, b| {
                    this.typed(Op::Compare(numeric, test), Form::Bool, &[a, b])
                };
                // A NaN on the left is chosen below. One on the right must not be passed over.
                if !on_ints {
                    let is_number = compare(self, Comparison::Eq, b, b);
                    self.guard(is_number, Mobility::Pinned)?;
                }
                let test =
                    if intrinsic == Intrinsic::Min { Comparison::Lt } else { Comparison::Gt };
                let second_wins = compare(self, test, b, a);
                let [a, b] = if form.is_some() && first == second {
                    [a, b]
                } else {
                    [args[0], args[1]].map(|it| self.boxed(it))
                };
                self.pure(Action::Select, self.form(a), &[second_wins, b, a])
            }
            _ => return Ok(None),
        }))
    }

    /// A float that is an int divided by a positive whole constant, cut toward zero. A double
    /// holds such a quotient closely enough that dividing ints gives the same.
    fn int_quotient(&mut self, float: Id) -> Option<Id> {
        let node = &self.graph[float];
        let &[dividend, divisor] = &node.args[..] else { return None };
        let divisor = f64::from_bits(
            self.graph.constant(divisor)?.wrapping_sub(railyard_vm::tier::bits::FLOAT_OFFSET),
        );
        let is_int_division = node.action == Action::Typed(Op::Arith(Numeric::Float, Arith::Div))
            && self.graph[dividend].action == Action::Typed(INT_TO_FLOAT)
            && divisor >= 1.0
            && f64::from(divisor as i32) == divisor;
        is_int_division.then(|| {
            let operands = [self.graph[dividend].args[0], self.int(divisor as i32)];
            self.typed(Op::Arith(Numeric::Int, Arith::Div), Form::Int, &operands)
        })
    }

    /// The body of an operator that takes `count` operands.
    pub(super) fn overload(&self, shape: ShapeId, symbol: &str, count: usize) -> Option<FuncId> {
        self.profile.operator(shape, symbol).filter(|&body| self.profile.fits(body, count))
    }
}

fn number_form(shape: ShapeId) -> Option<Form> {
    match shape {
        ShapeId::INT => Some(Form::Int),
        ShapeId::FLOAT => Some(Form::Float),
        _ => None,
    }
}

fn numeric_of(form: Form) -> Numeric {
    if form == Form::Int { Numeric::Int } else { Numeric::Float }
}
