//! Which types the operators and conversions take, and how each pair is worked out. The checker
//! reports a pair that has no way, and lowering follows the way.

use railyard_bytecode::{Arith, Comparison};
use railyard_namespace::{Domain, ObjectType, Type};

use crate::tree::Typed::{self, Always, Maybe, Null};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Calculation {
    Whole,
    Decimal,
    /// Of the two printed forms. Says whether each side must prove to be a STRING, because the
    /// other may be NULL or is none.
    Join {
        left_is_text: bool,
        right_is_text: bool,
    },
    /// Decided at run time by what the operands hold. It gives this type.
    Dynamic(Type),
}

impl Calculation {
    pub(crate) fn of(left: Typed, operator: Arith, right: Typed) -> Option<Self> {
        if operator == Arith::Add
            && let Some(join) = Self::join(left, right)
        {
            return Some(join);
        }
        let (left, right) = (left.known()?, right.known()?);
        Some(match (left, right) {
            _ if !is_number(left) || !is_number(right) => return None,
            _ if operator == Arith::Div => Self::Decimal,
            (Type::Int, Type::Int) => Self::Whole,
            (Type::Any, _) | (_, Type::Any) => Self::Dynamic(Type::Any),
            _ => Self::Decimal,
        })
    }

    fn join(left: Typed, right: Typed) -> Option<Self> {
        let may_be_text = |side| matches!(side, Maybe(Type::Text) | Always(Type::Any));
        let joined = |left_is_text, right_is_text| Self::Join { left_is_text, right_is_text };
        Some(match (left, right) {
            (Always(Type::Text), _) | (_, Always(Type::Text)) => joined(false, false),
            (Always(Type::Any), other) | (other, Always(Type::Any))
                if other.known().is_some_and(is_number) =>
            {
                Self::Dynamic(Type::Any)
            }
            _ if may_be_text(left) && may_be_text(right) => Self::Dynamic(Type::Text),
            _ if may_be_text(left) => joined(true, false),
            _ if may_be_text(right) => joined(false, true),
            _ => return None,
        })
    }

    pub(crate) fn result(self) -> Type {
        match self {
            Self::Whole => Type::Int,
            Self::Decimal => Type::Decimal,
            Self::Join { .. } => Type::Text,
            Self::Dynamic(ty) => ty,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparing {
    Whole,
    Decimal,
    /// Booleans, enum values, objects and NULL.
    Identity,
    /// Text, and whatever is known only at run time.
    Dynamic,
}

impl Comparing {
    pub(crate) fn of(left: Typed, comparison: Comparison, right: Typed) -> Option<Self> {
        let equality = comparison.is_equality();
        if left == Null || right == Null {
            return equality.then_some(Self::Identity);
        }
        let may_meet_null = equality && matches!((left, right), (Maybe(_), _) | (_, Maybe(_)));
        Some(match (left.known()?, right.known()?) {
            (Type::Any, other) | (other, Type::Any) => {
                let fits =
                    is_number(other) || other == Type::Text || (equality && other == Type::Boolean);
                return fits.then_some(Self::Dynamic);
            }
            (Type::Text, Type::Text) => Self::Dynamic,
            (left, right) if is_number(left) && is_number(right) => match (left, right) {
                _ if may_meet_null => Self::Dynamic,
                (Type::Int, Type::Int) => Self::Whole,
                _ => Self::Decimal,
            },
            _ if !equality => return None,
            (Type::Boolean, Type::Boolean) | (Type::Enum, Type::Enum) => Self::Identity,
            (Type::Object(left), Type::Object(right)) if left.domain() == right.domain() => {
                Self::Identity
            }
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Conversion {
    None,
    ToDecimal,
    /// Checks what a DECIMAL or an ANY holds.
    Checked,
    /// Checks an accessory's kind.
    ToKind(ObjectType),
}

impl Conversion {
    pub(crate) fn of(from: Type, to: Type) -> Option<Self> {
        const ACCESSORY: ObjectType = ObjectType::Of(Domain::Accessory);
        Some(match (from, to) {
            _ if from == to => Self::None,
            (Type::Int, Type::Decimal) => Self::ToDecimal,
            (Type::Int | Type::Decimal | Type::Text | Type::Boolean, Type::Any) => Self::None,
            (Type::Decimal, Type::Int) => Self::Checked,
            (Type::Any, Type::Int | Type::Decimal | Type::Text | Type::Boolean) => Self::Checked,
            (Type::Object(from), Type::Object(ACCESSORY)) if from.domain() == Domain::Accessory => {
                Self::None
            }
            (Type::Object(ACCESSORY), Type::Object(to)) if to.domain() == Domain::Accessory => {
                Self::ToKind(to)
            }
            _ => return None,
        })
    }
}

pub(crate) fn is_number(ty: Type) -> bool {
    matches!(ty, Type::Int | Type::Decimal | Type::Any)
}
