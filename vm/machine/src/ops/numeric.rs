//! The operations on typed numbers.

use railyard_bytecode::{Arith, FaultKind, Numeric, Op};

use crate::{Ctx, Interrupt, Outcome, Value};

impl<'h> Ctx<'h> {
    pub(super) fn on_typed_numbers(&mut self, op: Op, args: &[Value<'h>]) -> Outcome<'h> {
        let (a, b) = (args[0], args[args.len() - 1]);
        if let Some(result) = Value::compute(op, a, b) {
            return Ok(result);
        }
        let long = |value: Value<'_>| value.as_long().unwrap_or_default();
        let result = match op {
            Op::Arith(Numeric::Long, Arith::Div | Arith::Rem)
            | Op::DivideNonZero(Numeric::Long)
                if long(b) == 0 =>
            {
                return Err(self.divide_by_zero());
            }
            Op::Arith(Numeric::Long, op) => op.on_longs(long(a), long(b)),
            Op::DivideNonZero(Numeric::Long) => Arith::Div.on_longs(long(a), long(b)),
            Op::Negate(Numeric::Long) => long(a).checked_neg(),
            Op::Convert { to: Numeric::Long, .. } => {
                Some(a.as_long().unwrap_or_else(|| real(a) as i64))
            }
            _ => return Err(self.divide_by_zero()),
        };
        match result {
            Some(result) => self.heap.long(result),
            None => Err(self.fault(
                FaultKind::Overflow,
                "Integer overflow: the result needs more than 64 bits",
            )),
        }
    }

    #[cold]
    pub(super) fn divide_by_zero(&mut self) -> Interrupt {
        self.fault(FaultKind::DivideByZero, "Division by zero")
    }
}

impl<'h> Value<'h> {
    /// A typed operation on numbers, unless it faults or gives a long. A unary one ignores `b`.
    #[inline(always)]
    pub(crate) fn compute(op: Op, a: Self, b: Self) -> Option<Self> {
        use Numeric::{Float, Int, Long, Single};
        Some(match op {
            Op::Arith(Int, op) => Value::int(op.on_ints(a.known_int(), b.known_int())?),
            Op::Arith(Single, op) => {
                Value::computed_single(op.on_reals(a.known_single(), b.known_single()))
            }
            Op::Arith(Float, op) => {
                Value::computed_float(op.on_reals(a.known_float(), b.known_float()))
            }
            Op::DivideNonZero(Int) => Value::int(Arith::Div.on_ints(a.known_int(), b.known_int())?),
            Op::DivideNonZero(Single) if b.known_single() != 0.0 => {
                Value::computed_single(a.known_single() / b.known_single())
            }
            Op::DivideNonZero(Float) if b.known_float() != 0.0 => {
                Value::computed_float(a.known_float() / b.known_float())
            }
            Op::Negate(Int) => Value::int(a.known_int().wrapping_neg()),
            Op::Negate(Single) => Value::computed_single(-a.known_single()),
            Op::Negate(Float) => Value::computed_float(-a.known_float()),
            Op::Sqrt(Single) => Value::computed_single(a.known_single().sqrt()),
            Op::Sqrt(Float) => Value::computed_float(a.known_float().sqrt()),
            Op::Bits(op) => Value::int(op.apply(a.known_int(), b.known_int())),
            Op::Compare(Int, test) => Value::bool(test.holds(a.known_int(), b.known_int())),
            Op::Compare(Long, test) => Value::bool(test.holds(a.as_long(), b.as_long())),
            Op::Compare(Single, test) => {
                Value::bool(test.holds(a.known_single(), b.known_single()))
            }
            Op::Compare(Float, test) => Value::bool(test.holds(a.known_float(), b.known_float())),
            Op::Convert { from: Int | Long, to } => {
                let whole = a.as_long()?;
                match to {
                    Int => Value::int(whole.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
                    Long => a,
                    Single => Value::computed_single(whole as f32),
                    Float => Value::computed_float(whole as f64),
                }
            }
            Op::Convert { to: Int, .. } => Value::int(real(a) as i32),
            Op::Convert { to: Single, .. } => Value::computed_single(real(a) as f32),
            Op::Convert { to: Float, .. } => Value::computed_float(real(a)),
            Op::BoolToInt => Value::int(a.is_truthy().into()),
            _ => return None,
        })
    }
}

/// As the machine would do `op` on two numbers, given and returned as bits. For the JIT's folder.
pub fn fold_numbers(op: Op, a: u64, b: u64) -> Option<u64> {
    let [a, b] = [a, b].map(Value::from_bits);
    (!a.is_object() && !b.is_object()).then(|| Value::compute(op, a, b)).flatten().map(Value::bits)
}

#[inline(always)]
fn real(value: Value<'_>) -> f64 {
    value.as_single().map_or(value.known_float(), f64::from)
}
