//! Every value is eight bytes, whatever the static type of the place that holds it.
//!
//! ```text
//! 0000 0000 0000 000x   null 0, absent 1, false 2, true 3
//! 0000 pppp pppp pppp   the address of an object
//! 0001 8000 ssss ssss   a single
//! 0002 ....  to  FFFA   a float: its bits plus 2^49
//! FFFF FFFF iiii iiii   an int
//! ```
//!
//! A double leaves the top of its range to NaNs with payloads. Adding 2^49 rotates part of that
//! room to the bottom, so an address needs no decoding, zeroed memory is null, and everything
//! that fails a condition is at most 2.
//!
//! Invariant: a NaN enters only through [`Value::float`] or [`Value::single`], which drop its
//! payload. Arithmetic never makes a payload, so no number can pass for an address.

use std::fmt;
use std::marker::PhantomData;

use crate::heap::{Kind, Object};
use crate::shape::ShapeId;

/// The numbers in the diagram above, for compiled code.
pub mod bits {
    pub const NULL: u64 = 0;
    pub const ABSENT: u64 = 1;
    pub const FALSE: u64 = 2;
    pub const TRUE: u64 = 3;
    /// Not a value: what compiled code returns when it was interrupted.
    pub const INTERRUPTED: u64 = 4;
    /// An address less this has no bit at or above [`ADDRESS_BITS`].
    pub const LOWEST_ADDRESS: u64 = 8;
    pub const ADDRESS_BITS: u32 = 48;
    pub const SINGLE_TAG: u64 = 0x0001_8000 << 32;
    pub const FLOAT_OFFSET: u64 = 1 << 49;
    /// The highest bits of a double without a payload.
    pub const HIGHEST_FLOAT: u64 = 0xFFF8 << 48;
    pub const INT_TAG: u64 = 0xFFFF_FFFF << 32;
}

/// A script value. `'h` stands for a stretch of time in which the collector does not run, such
/// as one call of a native. To keep a value for longer, make it a [`Root`](crate::Root).
///
/// `==` is identity. [`Value::equals`] compares numbers and text by content.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value<'h> {
    bits: u64,
    /// Invariant in `'h`, so that values of two machines cannot be mixed.
    brand: PhantomData<*mut &'h ()>,
}

/// What a value is, as far as a library can tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Null,
    Absent,
    Bool,
    Int,
    /// A long that does not fit an int.
    Long,
    Single,
    Float,
    Text,
    Array,
    Dict,
    /// A closure, a bound method or a native.
    Function,
    Generator,
    /// An open class, an enum or a module.
    Class,
    /// An instance of an open class.
    Instance,
    Bytes,
    List,
    /// An instance of a declared class.
    Object,
    /// A cell, or the record of an error.
    Internal,
}

impl<'h> Value<'h> {
    pub const NULL: Self = Self::from_bits(bits::NULL);
    pub const ABSENT: Self = Self::from_bits(bits::ABSENT);

    /// `bits` must be those of a value of this heap that the collector has kept up to date.
    #[inline(always)]
    pub(crate) const fn from_bits(bits: u64) -> Self {
        Self { bits, brand: PhantomData }
    }

    #[inline(always)]
    pub(crate) const fn bits(self) -> u64 {
        self.bits
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Self {
        Self::from_bits(bits::FALSE | value as u64)
    }

    #[inline(always)]
    pub const fn int(value: i32) -> Self {
        Self::from_bits(bits::INT_TAG | value as u32 as u64)
    }

    #[inline(always)]
    pub fn float(value: f64) -> Self {
        Self::computed_float(if value.is_nan() { f64::NAN } else { value })
    }

    #[inline(always)]
    pub fn single(value: f32) -> Self {
        Self::computed_single(if value.is_nan() { f32::NAN } else { value })
    }

    /// For the result of arithmetic on values, which has no payload.
    #[inline(always)]
    pub(crate) fn computed_float(value: f64) -> Self {
        Self::from_bits(value.to_bits().wrapping_add(bits::FLOAT_OFFSET))
    }

    #[inline(always)]
    pub(crate) fn computed_single(value: f32) -> Self {
        Self::from_bits(bits::SINGLE_TAG | u64::from(value.to_bits()))
    }

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.bits == bits::NULL
    }

    #[inline(always)]
    pub fn is_absent(self) -> bool {
        self.bits == bits::ABSENT
    }

    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        self.bits > bits::FALSE
    }

    #[inline(always)]
    pub fn as_bool(self) -> Option<bool> {
        (self.bits | 1 == bits::TRUE).then_some(self.bits == bits::TRUE)
    }

    #[inline(always)]
    pub fn as_int(self) -> Option<i32> {
        (self.bits >= bits::INT_TAG).then_some(self.known_int())
    }

    /// An int, or a long that does not fit one.
    #[inline]
    pub fn as_long(self) -> Option<i64> {
        self.as_int().map(i64::from).or_else(|| Some(self.object_of(Kind::Long)?.long()))
    }

    #[inline(always)]
    pub fn as_single(self) -> Option<f32> {
        (self.bits >> 32 == bits::SINGLE_TAG >> 32).then(|| self.known_single())
    }

    #[inline(always)]
    pub fn as_float(self) -> Option<f64> {
        (self.bits.wrapping_sub(bits::FLOAT_OFFSET) <= bits::HIGHEST_FLOAT)
            .then(|| self.known_float())
    }

    /// A float, or an int as a float.
    #[inline(always)]
    pub fn as_number(self) -> Option<f64> {
        self.as_float().or_else(|| self.as_int().map(f64::from))
    }

    #[inline(always)]
    pub(crate) fn known_int(self) -> i32 {
        self.bits as i32
    }

    #[inline(always)]
    pub(crate) fn known_single(self) -> f32 {
        f32::from_bits(self.bits as u32)
    }

    #[inline(always)]
    pub(crate) fn known_float(self) -> f64 {
        f64::from_bits(self.bits.wrapping_sub(bits::FLOAT_OFFSET))
    }

    #[inline(always)]
    pub(crate) fn both_ints(self, other: Self) -> Option<(i32, i32)> {
        (self.bits & other.bits >= bits::INT_TAG).then_some((self.known_int(), other.known_int()))
    }

    #[inline(always)]
    pub(crate) fn is_object(self) -> bool {
        self.bits.wrapping_sub(bits::LOWEST_ADDRESS) >> bits::ADDRESS_BITS == 0
    }

    #[inline(always)]
    pub(crate) fn object_of(self, kind: Kind) -> Option<Object<'h>> {
        self.as_object().filter(|object| object.kind() == kind)
    }

    /// The shape of an object, or the one that stands for a type without objects.
    #[inline(always)]
    pub(crate) fn shape(self) -> ShapeId {
        match self.as_object() {
            Some(object) => object.shape(),
            None if self.as_int().is_some() => ShapeId::INT,
            None if self.as_float().is_some() => ShapeId::FLOAT,
            None if self.is_null() => ShapeId::NULL,
            None if self.as_bool().is_some() => ShapeId::BOOL,
            None => ShapeId::OTHER,
        }
    }

    #[inline]
    pub fn kind(self) -> ValueKind {
        match self.as_object() {
            Some(object) => object.kind().into(),
            None if self.as_int().is_some() => ValueKind::Int,
            None if self.as_float().is_some() => ValueKind::Float,
            None if self.is_null() => ValueKind::Null,
            None if self.is_absent() => ValueKind::Absent,
            None if self.as_bool().is_some() => ValueKind::Bool,
            None => ValueKind::Single,
        }
    }

    /// Equality without overloading: numbers by value, text by content, the rest by identity.
    #[inline]
    pub fn equals(self, other: Self) -> bool {
        if let (Some(a), Some(b)) = (self.as_number(), other.as_number()) {
            return a == b;
        }
        if self == other {
            return true;
        }
        match (self.as_text(), other.as_text()) {
            (Some(a), Some(b)) => a.is_same_as(b),
            _ => self.as_long().is_some_and(|long| other.as_long() == Some(long)),
        }
    }
}

impl From<Kind> for ValueKind {
    #[inline]
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Array => ValueKind::Array,
            Kind::List => ValueKind::List,
            Kind::Bytes => ValueKind::Bytes,
            Kind::Dict => ValueKind::Dict,
            Kind::Function => ValueKind::Function,
            Kind::Generator => ValueKind::Generator,
            Kind::Class => ValueKind::Class,
            Kind::Instance => ValueKind::Instance,
            Kind::Object => ValueKind::Object,
            Kind::ShortText | Kind::LongText => ValueKind::Text,
            Kind::Long => ValueKind::Long,
            Kind::Cell | Kind::Record | Kind::Buffer | Kind::Raw => ValueKind::Internal,
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        if self.write_plain(&mut text) {
            write!(f, "{:?}({text})", self.kind())
        } else {
            write!(f, "{:?}", self.kind())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_number_passes_for_an_address() {
        for payload in [0, 1, 8, 0xFFFF_FFFF, 0x7_FFFF_FFFF_FFFF] {
            for high in [0, 0x7FF0, 0x7FF8, 0xFFF0, 0xFFF8, 0xFFFE, 0xFFFF] {
                let value = Value::float(f64::from_bits(high << 48 | payload));
                assert_eq!(value.kind(), ValueKind::Float);
            }
            assert_eq!(Value::single(f32::from_bits(payload as u32)).kind(), ValueKind::Single);
            assert_eq!(Value::int(payload as i32).kind(), ValueKind::Int);
        }
    }
}
