//! Arithmetic and comparison, typed and dynamic.

use railyard_bytecode::{Arith, Comparison, FuncId, Numeric, Op};
use railyard_vm::RealFn;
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

    pub(super) fn arith(&mut self, numeric: Numeric, arith: Arith, a: Id, b: Id) -> Step<Id> {
        let (op, form) = (Op::Arith(numeric, arith), self.form(a));
        Ok(match (numeric, arith, self.graph.int_constant(b)) {
            (Numeric::Int, Arith::Add | Arith::Sub, Some(0))
            | (Numeric::Int, Arith::Mul | Arith::Div, Some(1)) => a,
            (Numeric::Int, Arith::Div | Arith::Rem, None | Some(0)) => {
                let proof = self.require_non_zero(numeric, b)?;
                self.pure_after(proof, Action::Typed(op), form, &[a, b])
            }
            (Numeric::Single | Numeric::Float, Arith::Rem, _) => {
                // The remainder is exact, so a single's can be taken in floats.
                let convert = |this: &mut Self, from, to, value| {
                    this.lift_typed(Op::Convert { from, to }, &[value])
                };
                let a = convert(self, numeric, Numeric::Float, a)?;
                let b = convert(self, numeric, Numeric::Float, b)?;
                let remainder = self.apply_real(|a, b| Arith::Rem.on_reals(a, b), a, b)?;
                convert(self, Numeric::Float, numeric, remainder)?
            }
            (Numeric::Float, Arith::Div, _) if let Some(inverse) = self.exact_inverse(b) => {
                self.typed(Op::Arith(numeric, Arith::Mul), form, &[a, inverse])
            }
            _ => self.typed(op, form, &[a, b]),
        })
    }

    pub(super) fn apply_real(&mut self, function: RealFn, a: Id, b: Id) -> Step<Id> {
        let operands = [self.word(function as usize), self.boxed(a), self.boxed(b)];
        let result = self.pure(Action::Ask(Helper::Real), Form::Boxed, &operands);
        self.graph[result].is_reference = false;
        self.unboxed(result, Form::Float)
    }

    /// One over a float that is a constant power of two.
    fn exact_inverse(&mut self, divisor: Id) -> Option<Id> {
        let divisor = self.whole_constant(divisor).filter(|&it| (it as u32).is_power_of_two())?;
        Some(self.float(1.0 / f64::from(divisor)))
    }

    /// A float that is a constant, and a positive int.
    fn whole_constant(&self, float: Id) -> Option<i32> {
        let float = self.graph.float_constant(float)?;
        (float >= 1.0 && f64::from(float as i32) == float).then_some(float as i32)
    }

    /// The int and the positive constant that a float is the quotient of. A double holds it
    /// closely enough that it rounds to a whole number as the exact one would.
    pub(super) fn as_int_division(&self, float: Id) -> Option<(Id, i32)> {
        let node = &self.graph[float];
        let &[dividend, constant] = &node.args[..] else { return None };
        let divisor = match node.action {
            Action::Typed(Op::Arith(Numeric::Float, Arith::Div)) => {
                self.whole_constant(constant)?
            }
            Action::Typed(Op::Arith(Numeric::Float, Arith::Mul)) => {
                let factor = self.graph.float_constant(constant)?;
                (0..31).map(|power| 1 << power).find(|&it| 1.0 / f64::from(it) == factor)?
            }
            _ => return None,
        };
        let dividend = &self.graph[dividend];
        (dividend.action == Action::Typed(INT_TO_FLOAT)).then(|| (dividend.args[0], divisor))
    }

    /// Such a quotient, cut toward zero.
    pub(super) fn int_quotient(&mut self, float: Id) -> Option<Id> {
        let (dividend, divisor) = self.as_int_division(float)?;
        let operands = [dividend, self.int(divisor)];
        Some(self.typed(Op::Arith(Numeric::Int, Arith::Div), Form::Int, &operands))
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: Id, b: Id) -> Id {
        self.typed(Op::Compare(numeric_of(self.form(a)), comparison), Form::Bool, &[a, b])
    }

    /// The shapes that the first two operands can be expected to have.
    pub(super) fn expected(&self, args: &[Id]) -> [ShapeSet; 2] {
        let site = self.site();
        let seen = [ShapeSet::of(&site.shapes), site.second_shapes];
        [0, 1].map(|at| {
            args.get(at)
                .and_then(|&arg| self.known_shape(arg))
                .map_or(seen[at], |(shape, _)| ShapeSet::of(&[shape]))
        })
    }

    /// A number as a float, leaving if it is not one of those expected.
    pub(super) fn require_as_float(&mut self, value: Id, expected: ShapeSet) -> Step<Id> {
        match expected {
            ShapeSet::FLOAT => self.require_form(value, Form::Float),
            ShapeSet::INT => self
                .require_form(value, Form::Int)
                .map(|int| self.typed(INT_TO_FLOAT, Form::Float, &[int])),
            _ => {
                let value = self.boxed(value);
                let is_number = self.pure(Action::IsNumber, Form::Bool, &[value]);
                self.guard(is_number, Mobility::Free)?;
                Ok(self.pure(Action::NumberToFloat, Form::Float, &[value]))
            }
        }
    }

    pub(super) fn lift_arith(&mut self, arith: Arith, args: &[Id]) -> Step<Id> {
        let ([a, b], [left, right]) = ([args[0], args[1]], self.expected(args));
        if !left.are_numbers() || !right.are_numbers() {
            // Joining what is known to have plain text changes nothing, and gives text.
            if arith == Arith::Add
                && let Some((left, right)) = left.only().zip(right.only())
            {
                self.require(a, left, Mobility::Free)?;
                self.require(b, right, Mobility::Free)?;
            }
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
            let (a, b) = (self.require_form(a, Form::Int)?, self.require_form(b, Form::Int)?);
            return Ok(self.compare(comparison, a, b));
        }
        if left.are_numbers() && right.are_numbers() {
            let (a, b) = (self.require_as_float(a, left)?, self.require_as_float(b, right)?);
            return Ok(self.compare(comparison, a, b));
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
        let action = if are_texts {
            Action::SameBytes { are_texts: [true; 2] }
        } else {
            Action::Ask(Helper::Equals)
        };
        self.pure_after(self.state.block, action, Form::Bool, &operands)
    }

    pub(super) fn lift_negate(&mut self, value: Id) -> Step<Id> {
        let plan = |_: &mut Self, shape| number_form(shape).map(Plan::own);
        let arm = |this: &mut Self, arm: super::dispatch::Arm<Form>| {
            this.lift_typed(Op::Negate(numeric_of(arm.plan)), &[value])
        };
        self.dispatch(value, plan, arm, |this| this.slow_path(&[value]))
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
