//! The types of registers, fields and constants.
//!
//! Every value has the same eight-byte form whatever its static type, so a subtype needs no
//! conversion: a type only tells an instruction which checks it may skip.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{ClassId, Numeric, StringId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Any value at all.
    Any,
    /// Null alone. It is a subtype of the types below that say "or null".
    Null,
    Bool,
    /// 32 bits. A subtype of `Long`.
    Int,
    /// 64 bits.
    Long,
    /// IEEE single precision.
    Single,
    /// IEEE double precision.
    Float,
    /// Immutable Unicode text.
    Text,
    /// A variable that closures share.
    Cell,
    /// A mutable, growable run of bytes, or null.
    Bytes,
    /// An instance of a declared class or of a descendant, or null.
    Object(ClassId),
    /// A growable array of exactly this element type, or null.
    List(Element),
}

/// What a [`Type::List`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Element {
    Any,
    Bool,
    Int,
    Single,
    Bytes,
    Object(ClassId),
}

/// Floats are kept as bits, so that constants can be compared and hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    Null,
    /// No value: an argument that was left out, or the end of an iteration.
    Absent,
    Bool(bool),
    Int(i32),
    Long(i64),
    Single(u32),
    Float(u64),
    Text(StringId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub params: Vec<Type>,
    /// Whether any number of further arguments, of any type, may follow. Only for imports.
    pub variadic: bool,
    /// `Null` for a function that gives nothing.
    pub result: Type,
}

impl Type {
    pub fn is_nullable(self) -> bool {
        matches!(self, Type::Any | Type::Null | Type::Bytes | Type::Object(_) | Type::List(_))
    }

    /// What a field or slot of this type starts as. Text and cells have no such value.
    pub fn zero(self) -> Option<Constant> {
        Some(match self {
            Type::Bool => Constant::Bool(false),
            Type::Int | Type::Long => Constant::Int(0),
            Type::Single => Constant::single(0.0),
            Type::Float => Constant::float(0.0),
            Type::Text | Type::Cell => return None,
            _ => Constant::Null,
        })
    }
}

impl From<Element> for Type {
    fn from(element: Element) -> Type {
        match element {
            Element::Any => Type::Any,
            Element::Bool => Type::Bool,
            Element::Int => Type::Int,
            Element::Single => Type::Single,
            Element::Bytes => Type::Bytes,
            Element::Object(class) => Type::Object(class),
        }
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Type {
        match numeric {
            Numeric::Int => Type::Int,
            Numeric::Long => Type::Long,
            Numeric::Single => Type::Single,
            Numeric::Float => Type::Float,
        }
    }
}

impl Constant {
    pub fn single(value: f32) -> Self {
        Constant::Single(value.to_bits())
    }

    pub fn float(value: f64) -> Self {
        Constant::Float(value.to_bits())
    }

    pub fn ty(self) -> Type {
        match self {
            Constant::Null => Type::Null,
            Constant::Absent => Type::Any,
            Constant::Bool(_) => Type::Bool,
            Constant::Int(_) => Type::Int,
            Constant::Long(_) => Type::Long,
            Constant::Single(_) => Type::Single,
            Constant::Float(_) => Type::Float,
            Constant::Text(_) => Type::Text,
        }
    }

    /// Null, false and the absent value fail a condition. All else passes.
    pub fn is_truthy(self) -> bool {
        !matches!(self, Constant::Null | Constant::Absent | Constant::Bool(false))
    }
}

impl Signature {
    pub fn new(params: impl Into<Vec<Type>>, result: Type) -> Self {
        Self { params: params.into(), variadic: false, result }
    }
}

/// Leaves out which class an object has, because class numbers belong to one program.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Any => "any",
            Type::Null => "null",
            Type::Bool => "bool",
            Type::Int => "int",
            Type::Long => "long",
            Type::Single => "single",
            Type::Float => "float",
            Type::Text => "text",
            Type::Cell => "cell",
            Type::Bytes => "bytes",
            Type::Object(_) => "object",
            Type::List(element) => return write!(f, "{}[]", Type::from(*element)),
        })
    }
}

/// The form in which a native states its signature: `(bytes, int, ...) -> object[]`.
impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut params: Vec<_> = self.params.iter().map(Type::to_string).collect();
        params.extend(self.variadic.then(|| "...".to_owned()));
        write!(f, "({}) -> {}", params.join(", "), self.result)
    }
}
