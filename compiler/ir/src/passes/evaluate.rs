//! What one operation comes to, given what is known of its operands.

use railyard_bytecode::{Arith, Comparison, Constant, Declarations, Numeric, Op, Test, Type};

use crate::Module;
use crate::body::Exit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fact {
    Is(Constant),
    Has(Type),
}

/// Something that gives the same result as an operation, and faults when it would.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Simpler {
    Constant(Constant),
    FirstOperand,
    /// Another operation on the same operands, and the type that it gives.
    Op(Op, Type),
    /// Likewise, once each int operand has been converted to a float.
    OnFloats(Op, Type),
    /// `Not` of `Same`.
    Distinct,
}

pub(super) fn simplify(op: Op, args: &[Fact], module: &Module) -> Option<Simpler> {
    let Some(typed) = specialise(op, args) else {
        return fold(op, args).map(Simpler::Constant).or_else(|| bypass(op, args, module));
    };
    let folded = match typed {
        Simpler::Op(op, _) | Simpler::OnFloats(op, _) => fold(op, args),
        _ => fold(Op::Same, args).map(|same| Constant::Bool(!same.is_truthy())),
    };
    Some(folded.map_or(typed, Simpler::Constant))
}

/// The one edge that an exit with this operand can take, if that is known.
pub(super) fn edge_taken(exit: &Exit, operand: Fact) -> Option<usize> {
    match (exit, operand) {
        (Exit::Branch, _) => operand.truth().map(|truth| usize::from(!truth)),
        (Exit::Switch(keys), Fact::Is(Constant::Int(value))) => {
            Some(keys.binary_search(&value).unwrap_or(keys.len()))
        }
        _ => None,
    }
}

impl Fact {
    pub fn of(ty: Type) -> Self {
        if ty == Type::Null { Fact::Is(Constant::Null) } else { Fact::Has(ty) }
    }

    pub fn ty(self) -> Type {
        match self {
            Fact::Is(constant) => constant.ty(),
            Fact::Has(ty) => ty,
        }
    }

    fn truth(self) -> Option<bool> {
        match self {
            Fact::Is(constant) => Some(constant.is_truthy()),
            Fact::Has(ty) => (ty != Type::Bool && !ty.is_nullable()).then_some(true),
        }
    }

    /// Whether a dynamic operation knows this type by itself, and so calls no operator for it.
    pub fn is_primitive(self) -> bool {
        matches!(self.ty(), Type::Null | Type::Bool | Type::Int | Type::Float | Type::Text)
    }
}

impl Simpler {
    pub fn fact(self, args: &[Fact]) -> Fact {
        match self {
            Simpler::Constant(constant) => Fact::Is(constant),
            Simpler::FirstOperand => args[0],
            Simpler::Op(_, ty) | Simpler::OnFloats(_, ty) => Fact::Has(ty),
            Simpler::Distinct => Fact::Has(Type::Bool),
        }
    }
}

/// A typed operation for a dynamic one.
fn specialise(op: Op, args: &[Fact]) -> Option<Simpler> {
    let all = |types: &[Type]| args.iter().all(|arg| types.contains(&arg.ty()));
    let (ints, numbers) = (|| all(&[Type::Int]), || all(&[Type::Int, Type::Float]));
    let against_null = || args.contains(&Fact::Is(Constant::Null));
    Some(match op {
        Op::DynamicArith(arith) if ints() && arith != Arith::Div => {
            Simpler::Op(Op::Arith(Numeric::Int, arith), Type::Int)
        }
        Op::DynamicArith(arith) if numbers() => {
            Simpler::OnFloats(Op::Arith(Numeric::Float, arith), Type::Float)
        }
        Op::DynamicArith(Arith::Add)
            if args[0].is_primitive() && args.iter().any(|arg| arg.ty() == Type::Text) =>
        {
            Simpler::Op(Op::Concat, Type::Text)
        }
        Op::DynamicCompare(how) if ints() => {
            Simpler::Op(Op::Compare(Numeric::Int, how), Type::Bool)
        }
        Op::DynamicCompare(how) if numbers() => {
            Simpler::OnFloats(Op::Compare(Numeric::Float, how), Type::Bool)
        }
        Op::DynamicCompare(Comparison::Eq) if against_null() => Simpler::Op(Op::Same, Type::Bool),
        Op::DynamicCompare(Comparison::Ne) if against_null() => Simpler::Distinct,
        Op::DynamicNegate if ints() => Simpler::Op(Op::Negate(Numeric::Int), Type::Int),
        Op::DynamicNegate if numbers() => Simpler::Op(Op::Negate(Numeric::Float), Type::Float),
        _ => return None,
    })
}

/// Checks that cannot fail.
fn bypass(op: Op, args: &[Fact], module: &Module) -> Option<Simpler> {
    let fits = |ty| module.is_subtype(args[0].ty(), ty).then_some(Simpler::FirstOperand);
    match op {
        Op::Cast(ty) => fits(ty),
        Op::AsObject(class) => fits(Type::Object(class)),
        Op::Convert { from, to } if module.is_subtype(from.into(), to.into()) => fits(to.into()),
        Op::CheckNotNull if !args[0].ty().is_nullable() => Some(Simpler::Constant(Constant::Null)),
        _ => None,
    }
}

/// Gives nothing for an operation that would fault.
fn fold(op: Op, args: &[Fact]) -> Option<Constant> {
    use Fact::Is;
    match (op, args) {
        (Op::Not, [value]) => value.truth().map(|truth| Constant::Bool(!truth)),
        (Op::Is(test), [value]) => passes(test, *value).map(Constant::Bool),
        (Op::Same, [a, b]) => same(*a, *b).map(Constant::Bool),
        (Op::BoolToInt, [Is(value)]) => Some(Constant::Int(value.is_truthy().into())),
        (Op::Bits(how), [Is(a), Is(b)]) => Some(Constant::Int(how.apply(int(*a)?, int(*b)?))),
        (Op::Arith(numeric, how), [Is(a), Is(b)]) => arith(numeric, how, *a, *b),
        (Op::DivideNonZero(numeric), [Is(a), Is(b)]) if real(*b)? != 0.0 => {
            arith(numeric, Arith::Div, *a, *b)
        }
        (Op::Compare(Numeric::Long, how), [Is(a), Is(b)]) => {
            Some(Constant::Bool(how.holds(long(*a)?, long(*b)?)))
        }
        (Op::Compare(_, how), [Is(a), Is(b)]) => {
            Some(Constant::Bool(how.holds(real(*a)?, real(*b)?)))
        }
        (Op::Negate(numeric @ (Numeric::Int | Numeric::Long)), [Is(value)]) => {
            arith(numeric, Arith::Sub, Constant::Int(0), *value)
        }
        (Op::Negate(numeric), [Is(value)]) => Some(from_real(numeric, -real(*value)?)),
        // A single's root, taken as a float and rounded again, is still the nearest single.
        (Op::Sqrt(numeric), [Is(value)]) => Some(from_real(numeric, real(*value)?.sqrt())),
        (Op::Convert { to, .. }, [Is(value)]) => convert(*value, to),
        _ => None,
    }
}

fn passes(test: Test, value: Fact) -> Option<bool> {
    value.is_primitive().then(|| {
        matches!(
            (test, value.ty()),
            (Test::Bool, Type::Bool)
                | (Test::Int, Type::Int)
                | (Test::Float, Type::Float)
                | (Test::Text, Type::Text)
        )
    })
}

fn same(a: Fact, b: Fact) -> Option<bool> {
    use Constant::{Absent, Bool, Int, Null};
    match (a, b) {
        (Fact::Is(one @ (Null | Absent | Bool(_) | Int(_))), Fact::Is(other))
        | (Fact::Is(other), Fact::Is(one @ (Null | Absent | Bool(_) | Int(_)))) => {
            Some(one == other)
        }
        (Fact::Is(Null), Fact::Has(ty)) | (Fact::Has(ty), Fact::Is(Null)) => {
            (!ty.is_nullable()).then_some(false)
        }
        (Fact::Is(Absent), Fact::Has(ty)) | (Fact::Has(ty), Fact::Is(Absent)) => {
            (ty != Type::Any).then_some(false)
        }
        _ => None,
    }
}

fn arith(numeric: Numeric, how: Arith, a: Constant, b: Constant) -> Option<Constant> {
    Some(match numeric {
        Numeric::Int => Constant::Int(how.on_ints(int(a)?, int(b)?)?),
        Numeric::Long => from_long(how.on_longs(long(a)?, long(b)?)?),
        Numeric::Single => {
            from_real(numeric, how.on_reals(real(a)? as f32, real(b)? as f32).into())
        }
        Numeric::Float => from_real(numeric, how.on_reals(real(a)?, real(b)?)),
    })
}

fn convert(value: Constant, to: Numeric) -> Option<Constant> {
    Some(match (long(value), to) {
        (Some(whole), Numeric::Long) => from_long(whole),
        (Some(whole), Numeric::Single) => Constant::single(whole as f32),
        _ => from_real(to, real(value)?),
    })
}

fn int(constant: Constant) -> Option<i32> {
    long(constant)?.try_into().ok()
}

fn long(constant: Constant) -> Option<i64> {
    match constant {
        Constant::Int(value) => Some(value.into()),
        Constant::Long(value) => Some(value),
        _ => None,
    }
}

/// Exact for all but a long.
fn real(constant: Constant) -> Option<f64> {
    match constant {
        Constant::Single(bits) => Some(f32::from_bits(bits).into()),
        Constant::Float(bits) => Some(f64::from_bits(bits)),
        _ => long(constant).map(|whole| whole as f64),
    }
}

fn from_long(value: i64) -> Constant {
    value.try_into().map_or(Constant::Long(value), Constant::Int)
}

/// Processors differ in the NaN that they make, and a build must not.
fn from_real(numeric: Numeric, value: f64) -> Constant {
    match numeric {
        Numeric::Int => Constant::Int(value as i32),
        Numeric::Long => from_long(value as i64),
        Numeric::Single if value.is_nan() => Constant::Single(0x7fc0_0000),
        Numeric::Single => Constant::single(value as f32),
        Numeric::Float if value.is_nan() => Constant::Float(0x7ff8 << 48),
        Numeric::Float => Constant::float(value),
    }
}
