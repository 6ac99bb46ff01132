//! Operators, indexing and iteration on values whose types are not known beforehand.

use railyard_bytecode::{Arith, Comparison, FaultKind, FuncId, generator};

use crate::call::{Callable, Callee};
use crate::shape::{Shape, ShapeId};
use crate::{Ctx, Interrupt, Outcome, Value};

impl<'h> Value<'h> {
    /// Nothing unless both are numbers, or for the remainder of an int by zero.
    #[inline(always)]
    pub(crate) fn arith(self, op: Arith, other: Self) -> Option<Self> {
        match self.both_ints(other) {
            Some((a, b)) if op != Arith::Div => op.on_ints(a, b).map(Value::int),
            _ => Some(Value::float(op.on_reals(self.as_number()?, other.as_number()?))),
        }
    }
}

impl<'h> Ctx<'h> {
    pub(super) fn dynamic_arith(&mut self, op: Arith, a: Value<'h>, b: Value<'h>) -> Outcome<'h> {
        if let Some(result) = a.arith(op, b) {
            Ok(result)
        } else if let Some(body) = self.operator(a.shape(), op.symbol()) {
            Err(self.call_method(body, &[a, b]))
        } else if op == Arith::Add && [a, b].iter().any(|it| it.shape() == ShapeId::TEXT) {
            self.concat_any(&[a, b])
        } else if a.both_ints(b).is_some() {
            Err(self.divide_by_zero())
        } else {
            Err(self.bad_operands(op.symbol(), a, b))
        }
    }

    pub(super) fn dynamic_compare(
        &mut self,
        comparison: Comparison,
        a: Value<'h>,
        b: Value<'h>,
    ) -> Outcome<'h> {
        let against_null = comparison.is_equality() && b.is_null();
        if let Some(body) = self.operator(a.shape(), comparison.symbol()).filter(|_| !against_null)
        {
            return Err(self.call_method(body, &[a, b]));
        }
        self.owe_for_comparing(a);
        let holds = match comparison {
            Comparison::Ne if !against_null && self.has_method(a, "==") => {
                return Err(self.tail_call_export("notEqual", &[a, b]));
            }
            Comparison::Eq | Comparison::Ne => a.equals(b) == (comparison == Comparison::Eq),
            _ if let Some((a, b)) = a.as_number().zip(b.as_number()) => comparison.holds(a, b),
            _ if let Some((a, b)) = a.as_text().zip(b.as_text()) => {
                comparison.holds(a.order(b) as i8, 0)
            }
            _ => return Err(self.bad_operands(comparison.symbol(), a, b)),
        };
        Ok(Value::bool(holds))
    }

    pub(super) fn dynamic_negate(&mut self, value: Value<'h>) -> Outcome<'h> {
        match (value.as_int(), value.as_float()) {
            (Some(int), _) => Ok(Value::int(int.wrapping_neg())),
            (_, Some(float)) => Ok(Value::float(-float)),
            _ => {
                Err(self
                    .fault(FaultKind::Misuse, format!("Cannot negate {}", self.describe(value))))
            }
        }
    }

    pub(crate) fn concat_any(&mut self, parts: &[Value<'h>]) -> Outcome<'h> {
        self.concat(parts)?.ok_or(()).or_else(|()| {
            let parts = self.new_array(parts)?.value();
            Err(self.tail_call_export("concat", &[parts]))
        })
    }

    /// `collection[key]`, which may end in a tail call.
    pub fn get_index(&mut self, collection: Value<'h>, key: Value<'h>) -> Outcome<'h> {
        if let Some(array) = collection.as_array() {
            let index = self.checked_index(key, array.len())?;
            Ok(array.get(index).unwrap_or(Value::NULL))
        } else if let Some(dict) = collection.as_dict() {
            Ok(dict.get(self, key).unwrap_or(Value::NULL))
        } else if let Some(text) = collection.as_text() {
            let index = self.checked_index(key, text.char_count())?;
            Ok(text.char_at(self, index)?.unwrap_or(Value::NULL))
        } else if let Some(body) = self.operator(collection.shape(), "[]") {
            Err(self.call_method(body, &[collection, key]))
        } else {
            Err(self
                .fault(FaultKind::Misuse, format!("Cannot index {}", self.describe(collection))))
        }
    }

    pub(super) fn set_index(
        &mut self,
        collection: Value<'h>,
        key: Value<'h>,
        value: Value<'h>,
    ) -> Result<(), Interrupt> {
        if let Some(array) = collection.as_array() {
            let index = self.checked_index(key, array.len())?;
            array.set(self, index, value)
        } else if let Some(dict) = collection.as_dict() {
            dict.set(self, key, value)
        } else if let Some(body) = self.operator(collection.shape(), "[]=") {
            Err(self.call_method(body, &[collection, key, value]))
        } else {
            let message = format!("Cannot assign to an index of {}", self.describe(collection));
            Err(self.fault(FaultKind::Misuse, message))
        }
    }

    /// Faults unless `key` is an int below `length`.
    #[inline]
    pub fn checked_index(&mut self, key: Value<'h>, length: usize) -> Result<usize, Interrupt> {
        match key.as_int() {
            Some(index) if (index as usize) < length => Ok(index as usize),
            Some(index) => Err(self.out_of_bounds(index.into(), length)),
            None => {
                let message = format!("An index must be an Integer, not {}", self.describe(key));
                Err(self.fault(FaultKind::Misuse, message))
            }
        }
    }

    /// As the operation `Next`, which for a generator is a tail call.
    #[inline]
    pub fn next(&mut self, source: Value<'h>, index: i32) -> Outcome<'h> {
        if let Some(array) = source.as_array() {
            return Ok(array.get(index as usize).unwrap_or(Value::ABSENT));
        }
        if let Some(text) = source.as_text() {
            return Ok(text.char_at(self, index as usize)?.unwrap_or(Value::ABSENT));
        }
        let (Shape::Generator(body), Some(object)) =
            (self.shapes[source.shape()], source.as_object())
        else {
            return Err(self
                .fault(FaultKind::Misuse, format!("Cannot loop over {}", self.describe(source))));
        };
        let state = &object.slots()[generator::STATE_SLOT as usize];
        match state.get().known_int() {
            generator::RUNNING => {
                Err(self.fault(FaultKind::Misuse, "This generator is already running"))
            }
            ..0 => Ok(Value::ABSENT),
            _ => {
                let resume_at = state.replace(Value::int(generator::RUNNING));
                Err(self.request_call(Callee::Verified(body, source), &[resume_at]))
            }
        }
    }

    pub(super) fn call_method(&mut self, body: FuncId, args: &[Value<'h>]) -> Interrupt {
        self.request_call(Callee::Method(Callable::Function(body)), args)
    }

    #[cold]
    fn bad_operands(&mut self, symbol: &str, a: Value<'h>, b: Value<'h>) -> Interrupt {
        let message =
            format!("Cannot apply '{symbol}' to {} and {}", self.describe(a), self.describe(b));
        self.fault(FaultKind::Misuse, message)
    }
}
