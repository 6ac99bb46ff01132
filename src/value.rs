//! Values that pass between a host and its scripts.
//!
//! Data is copied. Anything else stays in its machine, and the host holds a [`Handle`] to it, so
//! no type here has a lifetime, and none can outlive what it names.

use std::fmt;
use std::rc::Rc;

use railyard_vm::{Ctx, FaultKind, Interrupt, Outcome, Root, Value as Raw, ValueKind};

/// Any value, for when its type is not known beforehand.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Array(Vec<Value>),
    /// In the script's order. Each key is text or an int.
    Dict(Vec<(Value, Value)>),
    /// A function, a generator, a class or an instance.
    Other(Handle),
}

/// Keeps a script's value alive without copying it. Any other machine refuses it.
#[derive(Clone)]
pub struct Handle(Rc<Root>);

/// What a host can give to a script.
pub trait IntoScript {
    #[doc(hidden)]
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h>;
}

/// What a host can take from a script. A value of another type is an error.
pub trait FromScript: Sized {
    #[doc(hidden)]
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt>;
}

/// Holds a copy to the machine's limits: an array may contain itself, or one text a million times.
#[doc(hidden)]
pub struct Copier<'a, 'h> {
    ctx: &'a mut Ctx<'h>,
    depth: usize,
    bytes: usize,
}

const MAX_DEPTH: usize = 100;

impl<'a, 'h> Copier<'a, 'h> {
    #[inline]
    pub(crate) fn copy<T: FromScript>(ctx: &'a mut Ctx<'h>, raw: Raw<'h>) -> Result<T, Interrupt> {
        T::from_script(raw, &mut Self { ctx, depth: 0, bytes: 0 })
    }

    #[inline]
    fn pay(&mut self, bytes: usize) -> Result<(), Interrupt> {
        self.bytes += bytes;
        self.ctx.pay_for_bytes(bytes)?;
        self.ctx.check_memory(self.bytes)
    }

    fn each<I, T>(
        &mut self,
        count: usize,
        items: impl Iterator<Item = I>,
        copy: impl Fn(I, &mut Self) -> Result<T, Interrupt>,
    ) -> Result<Vec<T>, Interrupt> {
        if self.depth == MAX_DEPTH {
            let message = format!("the host cannot copy a value nested over {MAX_DEPTH} deep");
            return Err(self.ctx.fault(FaultKind::Misuse, message));
        }
        self.pay(count * size_of::<T>())?;
        self.depth += 1;
        let mut copies = Vec::with_capacity(count);
        for item in items {
            copies.push(copy(item, self)?);
        }
        self.depth -= 1;
        Ok(copies)
    }
}

/// The host is likely to read all of it, so it is paid for.
#[inline]
pub(crate) fn lend_text<'h>(ctx: &mut Ctx<'h>, raw: Raw<'h>) -> Result<&'h str, Interrupt> {
    let text = raw.as_str().ok_or_else(|| refuse(ctx, raw, "text"))?;
    ctx.pay_for_bytes(text.len()).map(|()| text)
}

#[cold]
fn refuse<'h>(ctx: &mut Ctx<'h>, raw: Raw<'h>, wanted: &str) -> Interrupt {
    let message = format!("the host expected {wanted}, but got {}", ctx.describe(raw));
    ctx.fault(FaultKind::Misuse, message)
}

macro_rules! scalars {
    ($($ty:ty, $wanted:literal, $read:ident, |$ctx:pat_param, $value:ident| $make:expr;)*) => {$(
        impl IntoScript for $ty {
            #[inline]
            fn into_script<'h>(self, $ctx: &mut Ctx<'h>) -> Outcome<'h> {
                let $value = self;
                $make
            }
        }

        impl FromScript for $ty {
            #[inline]
            fn from_script<'h>(raw: Raw<'h>, to: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
                raw.$read().ok_or_else(|| refuse(to.ctx, raw, $wanted))
            }
        }
    )*};
}

scalars! {
    bool, "true or false", as_bool, |_, value| Ok(Raw::bool(value));
    i32, "a whole number of 32 bits", as_int, |_, value| Ok(Raw::int(value));
    i64, "a whole number", as_long, |ctx, value| ctx.new_long(value);
    f64, "a number", as_number, |_, value| Ok(Raw::float(value));
}

impl IntoScript for () {
    #[inline]
    fn into_script<'h>(self, _: &mut Ctx<'h>) -> Outcome<'h> {
        Ok(Raw::NULL)
    }
}

/// Takes any value, and ignores it.
impl FromScript for () {
    #[inline]
    fn from_script<'h>(_: Raw<'h>, _: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        Ok(())
    }
}

impl IntoScript for &str {
    #[inline]
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        ctx.new_text(self)
    }
}

impl IntoScript for String {
    #[inline]
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        ctx.new_text(&self)
    }
}

impl FromScript for String {
    #[inline]
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        let text = raw.as_str().ok_or_else(|| refuse(copier.ctx, raw, "text"))?;
        copier.pay(text.len()).map(|()| text.to_owned())
    }
}

/// `None` is null.
impl<T: IntoScript> IntoScript for Option<T> {
    #[inline]
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        self.map_or(Ok(Raw::NULL), |value| value.into_script(ctx))
    }
}

impl<T: FromScript> FromScript for Option<T> {
    #[inline]
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        (!raw.is_null()).then(|| T::from_script(raw, copier)).transpose()
    }
}

impl<T: IntoScript> IntoScript for Vec<T> {
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        let array = ctx.array_with_capacity(self.len())?;
        for element in self {
            let element = element.into_script(ctx)?;
            array.push(ctx, element)?;
        }
        Ok(array.value())
    }
}

impl<T: FromScript> FromScript for Vec<T> {
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        let array = raw.as_array().ok_or_else(|| refuse(copier.ctx, raw, "an array"))?;
        copier.each(array.len(), array.iter(), T::from_script)
    }
}

impl IntoScript for &Handle {
    #[inline]
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        let raw = self.0.try_get(ctx);
        raw.ok_or_else(|| ctx.fault(FaultKind::Misuse, "this handle belongs to another machine"))
    }
}

impl IntoScript for Handle {
    #[inline]
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        (&self).into_script(ctx)
    }
}

impl FromScript for Handle {
    #[inline]
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        Ok(Self(Rc::new(copier.ctx.root(raw))))
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Handle")
    }
}

impl IntoScript for Value {
    fn into_script<'h>(self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        match self {
            Value::Null => Ok(Raw::NULL),
            Value::Bool(value) => value.into_script(ctx),
            Value::Int(value) => value.into_script(ctx),
            Value::Float(value) => value.into_script(ctx),
            Value::Text(text) => text.into_script(ctx),
            Value::Array(elements) => elements.into_script(ctx),
            Value::Dict(entries) => {
                let dict = ctx.new_dict(entries.len())?;
                for (key, value) in entries {
                    let (key, value) = (key.into_script(ctx)?, value.into_script(ctx)?);
                    dict.set(ctx, key, value)?;
                }
                Ok(dict.value())
            }
            Value::Other(handle) => handle.into_script(ctx),
        }
    }
}

impl FromScript for Value {
    fn from_script<'h>(raw: Raw<'h>, copier: &mut Copier<'_, 'h>) -> Result<Self, Interrupt> {
        if let Some(dict) = raw.as_dict() {
            let entry = |(key, value), copier: &mut Copier<'_, 'h>| {
                Ok((Self::from_script(key, copier)?, Self::from_script(value, copier)?))
            };
            return copier.each(dict.len(), dict.iter(), entry).map(Value::Dict);
        }
        match raw.kind() {
            ValueKind::Null | ValueKind::Absent => Ok(Value::Null),
            ValueKind::Bool => FromScript::from_script(raw, copier).map(Value::Bool),
            ValueKind::Int | ValueKind::Long => {
                FromScript::from_script(raw, copier).map(Value::Int)
            }
            ValueKind::Float => FromScript::from_script(raw, copier).map(Value::Float),
            ValueKind::Text => FromScript::from_script(raw, copier).map(Value::Text),
            ValueKind::Array => FromScript::from_script(raw, copier).map(Value::Array),
            _ => FromScript::from_script(raw, copier).map(Value::Other),
        }
    }
}
