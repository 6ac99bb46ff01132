//! The natives that compiled code does itself.
//!
//! Each function here gives nothing where the native must be called after all: because the
//! operands have not been those that the intrinsic is for, or on the path where they are not.

use railyard_bytecode::{Arith, Comparison, Numeric, Op, Type};
use railyard_vm::Intrinsic;
use railyard_vm::tier::sequence::LENGTH;
use railyard_vm::tier::{Form, ShapeId, ShapeSet};

use super::emit::Mobility;
use super::memory::{Cell, Effects};
use super::{Lifter, Step};
use crate::graph::{Action, BlockId, Id};

/// An operand, with the kinds of number that it can be expected to be.
type Number = (Id, ShapeSet);

impl Lifter<'_, '_> {
    pub(super) fn lift_intrinsic(&mut self, intrinsic: Intrinsic, args: &[Id]) -> Step<Option<Id>> {
        use Intrinsic::*;
        let Some(&first) = args.first() else { return Ok(None) };
        let shape = match (self.known_shape(first), &self.site().shapes[..]) {
            (Some((shape, _)), _) | (None, &[shape]) => shape,
            _ => ShapeId::OTHER,
        };
        let require = |this: &mut Self| this.require(first, shape, Mobility::Free);
        match (intrinsic, shape, args) {
            (Count | IsEmpty, ShapeId::ARRAY | ShapeId::DICT | ShapeId::TEXT, [_]) => {
                let proof = require(self)?;
                let (count, zero) = (self.count(first, shape, proof), self.int(0));
                Ok(Some(if matches!(intrinsic, Count) { count } else { self.same(count, zero) }))
            }
            (Push, ShapeId::ARRAY, &[_, value]) => {
                let proof = require(self)?;
                self.push(first, value, proof).map(Some)
            }
            (First | Last, ShapeId::ARRAY, [_]) | (RemoveAt, ShapeId::ARRAY, [_, _]) => {
                let proof = require(self)?;
                self.lift_at_end(intrinsic, args, proof)?;
                Ok((!matches!(intrinsic, RemoveAt)).then(|| self.null()))
            }
            // Long keys and strings pay steps.
            (Has | SameBytes, ..) if self.limits_steps() => Ok(None),
            (Has, ShapeId::DICT, &[_, key]) => {
                let proof = require(self)?;
                Ok(Some(self.has_key(first, key, proof)))
            }
            (SameBytes, _, &[a, b]) => self.lift_same_bytes([a, b]).and(Ok(None)),
            _ if self.site().distrust > 0 => Ok(None),
            _ => self.lift_on_numbers(intrinsic, args),
        }
    }

    fn count(&mut self, collection: Id, shape: ShapeId, proof: BlockId) -> Id {
        match shape {
            ShapeId::ARRAY => self.length(collection, proof),
            ShapeId::DICT => {
                self.load(Cell::slot(collection, LENGTH, Type::Int, Effects::DICTS, proof))
            }
            _ => self.text_chars(collection, proof),
        }
    }

    /// Goes on only where the array is empty, or the index is not its last.
    fn lift_at_end(&mut self, intrinsic: Intrinsic, args: &[Id], proof: BlockId) -> Step {
        let (array, one) = (args[0], self.int(1));
        let length = self.length(array, proof);
        let length = self.unboxed(length, Form::Int)?;
        let last = self.arith(Numeric::Int, Arith::Sub, length, one)?;
        let index = if matches!(intrinsic, Intrinsic::First) { self.int(0) } else { last };
        let mut applies = self.below(index, length);
        if let Some(&given) = args.get(1) {
            let is_last = self.same(given, last);
            applies = self.logic(Action::And, applies, is_last);
        }
        self.branch(applies, |this| {
            let here = this.state.block;
            let cell = this.element(array, index, Type::Any, proof, here);
            let element = this.load(cell);
            if matches!(intrinsic, Intrinsic::RemoveAt) {
                let null = this.null();
                this.store(cell, null)?;
                this.store(Cell::slot(array, LENGTH, Type::Int, Effects::LENGTHS, here), last)?;
            }
            this.conclude(element)
        })
    }

    /// An operand that is not known to be text is taken for a byte string. Goes on where one is not.
    fn lift_same_bytes(&mut self, strings: [Id; 2]) -> Step {
        let are_texts = strings.map(|it| matches!(self.known_shape(it), Some((ShapeId::TEXT, _))));
        let [a, b] = [0, 1].map(|at| {
            let shape = if are_texts[at] { ShapeId::TEXT } else { ShapeId::BYTES };
            self.has_shape(strings[at], &[shape], None)
        });
        let applies = self.logic(Action::And, a, b);
        let compare = |this: &mut Self| {
            let (strings, here) = (strings.map(|it| this.boxed(it)), this.state.block);
            let answer =
                this.append(here, Action::SameBytes { are_texts }, Form::Bool, &strings, None);
            this.conclude(answer)
        };
        if self.site().distrust > 0 {
            return self.branch(applies, compare);
        }
        self.guard(a, Mobility::Free)?;
        self.guard(b, Mobility::Free)?;
        Err(compare(self)?)
    }

    fn lift_on_numbers(&mut self, intrinsic: Intrinsic, args: &[Id]) -> Step<Option<Id>> {
        use Intrinsic::*;
        // Feedback covers two operands.
        let third = args.get(2).and_then(|&it| self.known_shape(it));
        let either = [ShapeId::INT, ShapeId::FLOAT];
        let third = third.map_or(ShapeSet::of(&either), |(shape, _)| ShapeSet::of(&[shape]));
        let kinds = self.expected(args).into_iter().chain([third]);
        let numbers: Vec<Number> = args.iter().copied().zip(kinds).collect();
        if numbers.len() < args.len() || !numbers.iter().all(|(_, kinds)| kinds.are_numbers()) {
            return Ok(None);
        }
        let float = |this: &mut Self, (value, kinds): Number| this.require_as_float(value, kinds);
        Ok(Some(match (intrinsic, &numbers[..]) {
            (Floor | Ceil | Round | ToInt, &[(int, ShapeSet::INT)]) => {
                self.require_form(int, Form::Int)?
            }
            (Floor | Ceil | Round | ToInt, &[number]) => {
                let number = float(self, number)?;
                self.lift_rounding(intrinsic, number)?
            }
            (ToFloat, &[number]) => float(self, number)?,
            (Sqrt, &[number]) => {
                let number = float(self, number)?;
                self.typed(Op::Sqrt(Numeric::Float), Form::Float, &[number])
            }
            (Abs, &[(int, ShapeSet::INT)]) => self.abs_of_int(int)?,
            (Abs, &[number]) => {
                if number.1 != ShapeSet::FLOAT {
                    let is_int = self.has_shape(number.0, &[ShapeId::INT], None);
                    self.branch(is_int, |this| {
                        let size = this.abs_of_int(number.0)?;
                        this.conclude(size)
                    })?;
                }
                let number = self.require_as_float(number.0, number.1)?;
                self.pure(Action::Abs, Form::Float, &[number])
            }
            (IsFinite, &[number]) => {
                let (number, infinity) = (float(self, number)?, self.float(f64::INFINITY));
                let size = self.pure(Action::Abs, Form::Float, &[number]);
                self.compare(Comparison::Lt, size, infinity)
            }
            (Sign, &[number]) => {
                let (number, zero) = (float(self, number)?, self.float(0.0));
                let [above, below] = [Comparison::Gt, Comparison::Lt].map(|side| {
                    let holds = self.compare(side, number, zero);
                    self.typed(Op::BoolToInt, Form::Int, &[holds])
                });
                self.arith(Numeric::Int, Arith::Sub, above, below)?
            }
            (Min, &[a, b]) => self.choose(Comparison::Lt, a, b)?.0,
            (Max, &[a, b]) => self.choose(Comparison::Gt, a, b)?.0,
            (Clamp, &[number, low, high]) => {
                let raised = self.choose(Comparison::Gt, number, low)?;
                self.choose(Comparison::Lt, raised, high)?.0
            }
            (Lerp, &[a, b, share]) => {
                let (a, b, share) = (float(self, a)?, float(self, b)?, float(self, share)?);
                let span = self.arith(Numeric::Float, Arith::Sub, b, a)?;
                let part = self.arith(Numeric::Float, Arith::Mul, span, share)?;
                self.arith(Numeric::Float, Arith::Add, a, part)?
            }
            (Real(function), &[a @ b] | &[a, b]) => {
                let (a, b) = (float(self, a)?, float(self, b)?);
                self.apply_real(function, a, b)?
            }
            _ => return Ok(None),
        }))
    }

    fn abs_of_int(&mut self, int: Id) -> Step<Id> {
        let int = self.require_form(int, Form::Int)?;
        Ok(self.pure(Action::Abs, Form::Int, &[int]))
    }

    fn lift_rounding(&mut self, intrinsic: Intrinsic, float: Id) -> Step<Id> {
        let whole = match intrinsic {
            Intrinsic::ToInt if let Some(quotient) = self.int_quotient(float) => {
                return Ok(quotient);
            }
            Intrinsic::Floor
                if let Some((dividend, divisor)) = self.as_int_division(float)
                    && let Some(quotient) = self.int_quotient(float) =>
            {
                // Cutting toward zero went up if it left a negative remainder.
                let (divisor, zero) = (self.int(divisor), self.int(0));
                let remainder = self.arith(Numeric::Int, Arith::Rem, dividend, divisor)?;
                let went_up = self.compare(Comparison::Lt, remainder, zero);
                let excess = self.typed(Op::BoolToInt, Form::Int, &[went_up]);
                return self.arith(Numeric::Int, Arith::Sub, quotient, excess);
            }
            Intrinsic::Floor => self.pure(Action::Floor, Form::Float, &[float]),
            Intrinsic::Ceil => self.pure(Action::Ceil, Form::Float, &[float]),
            Intrinsic::Round => self.pure(Action::Round, Form::Float, &[float]),
            _ => float,
        };
        let fits = self.pure(Action::FitsInt, Form::Bool, &[whole]);
        let proof = self.guard(fits, Mobility::Pinned)?;
        Ok(self.pure_after(proof, Action::Truncate, Form::Int, &[whole]))
    }

    /// `b` if it beats `a` by `test`, and otherwise `a`, each with its own type.
    fn choose(&mut self, test: Comparison, a: Number, b: Number) -> Step<Number> {
        let kinds = a.1.union(b.1);
        let [left, right] = match kinds {
            ShapeSet::INT => {
                [self.require_form(a.0, Form::Int)?, self.require_form(b.0, Form::Int)?]
            }
            _ => [self.require_as_float(a.0, a.1)?, self.require_as_float(b.0, b.1)?],
        };
        // A NaN on the left is chosen below. One on the right must not be passed over.
        if b.1 != ShapeSet::INT {
            let is_number = self.compare(Comparison::Eq, right, right);
            self.guard(is_number, Mobility::Pinned)?;
        }
        let second_wins = self.compare(test, right, left);
        let [a, b] = match kinds {
            ShapeSet::INT | ShapeSet::FLOAT => [left, right],
            _ => [a.0, b.0].map(|it| self.boxed(it)),
        };
        let chosen = self.pure(Action::Select, self.form(a), &[second_wins, b, a]);
        self.graph[chosen].is_reference = false;
        Ok((chosen, kinds))
    }
}
