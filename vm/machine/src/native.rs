//! Functions written in Rust, and how names find them.

use std::borrow::Cow;
use std::rc::Rc;

use ahash::AHashMap;

use crate::heap::Kind;
use crate::shape::Shape;
use crate::{Ctx, Outcome, Value};

pub type NativeFn = for<'h> fn(&mut Ctx<'h>, &[Value<'h>]) -> Outcome<'h>;
pub type RealFn = fn(f64, f64) -> f64;
type NativeClosure = dyn for<'h> Fn(&mut Ctx<'h>, &[Value<'h>]) -> Outcome<'h>;

/// A function that programs import by name and signature.
///
/// Its arguments have the types that the signature states, and the machine checks its result.
///
/// # Members of built-in types
///
/// A native or an export named `Array.add` is the method `add` of arrays, and one named
/// `Array.get count` is their property `count`. The receiver comes first, and every parameter
/// must be `any`. The types are `Text`, `Array`, `Dict`, `Number`, `Bool`, `Function`,
/// `Generator`, `Class` and `Instance`. Last of all, `Value` serves everything but null.
#[derive(Clone, Copy)]
pub struct Native {
    pub name: &'static str,
    /// As a `Signature` prints: `(bytes, int) -> bool`, or `(any, ...) -> any`.
    pub signature: &'static str,
    pub run: NativeFn,
    pub intrinsic: Option<Intrinsic>,
}

/// A promise about what a native does with the listed operands, which lets the interpreter and
/// the JIT do it themselves. For any other operands they call the native.
#[derive(Clone, Copy, Debug)]
pub enum Intrinsic {
    /// The elements of an array, entries of a dictionary or characters of text.
    Count,
    /// Whether that count is zero.
    IsEmpty,
    /// Appends to an array, and gives null.
    Push,
    /// The first element of an array, or null.
    First,
    /// Likewise, the last.
    Last,
    /// Given an array and its last index, removes that element and gives it.
    RemoveAt,
    /// Whether two byte strings or texts, or one of each, have the same bytes.
    SameBytes,
    /// Whether a dictionary has a key.
    Has,
    /// The square root of a number, as a float.
    Sqrt,
    /// A number rounded down, where that fits an int.
    Floor,
    /// A number rounded up, where that fits an int.
    Ceil,
    /// A number rounded to the nearest, with halves away from zero, where that fits an int.
    Round,
    /// Whether a number is neither infinite nor NaN.
    IsFinite,
    /// -1, 0 or 1, as a number is below, neither or above zero.
    Sign,
    /// The magnitude of a float, or the wrapped one of an int.
    Abs,
    /// The lesser of two numbers, with its own type. The first on a tie, or if it is NaN.
    Min,
    /// The greater, likewise.
    Max,
    /// `Min` of the third number and the `Max` of the first two.
    Clamp,
    /// `a + (b - a) * c`, in floats.
    Lerp,
    /// A function of nothing but one or two numbers, as floats. One number is given to it twice.
    Real(RealFn),
    /// A number cut toward zero, where that fits an int.
    ToInt,
    /// A number as a float.
    ToFloat,
}

impl Native {
    pub const fn new(name: &'static str, signature: &'static str, run: NativeFn) -> Self {
        Self { name, signature, run, intrinsic: None }
    }

    #[must_use]
    pub const fn intrinsic(self, intrinsic: Intrinsic) -> Self {
        Self { intrinsic: Some(intrinsic), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NativeId(pub u32);

/// Installing a table costs nothing. A native is bound when something first names it.
#[derive(Default)]
pub(crate) struct Natives<'h> {
    tables: Vec<&'static [Native]>,
    by_name: AHashMap<Cow<'static, str>, NativeId>,
    bound: Vec<Bound<'h>>,
}

pub(crate) struct Bound<'h> {
    pub(crate) name: Cow<'static, str>,
    pub(crate) signature: Cow<'static, str>,
    body: Body,
    pub(crate) intrinsic: Option<Intrinsic>,
    pub(crate) params: usize,
    pub(crate) variadic: bool,
    /// Whether a dynamic call, which checks no types, may reach it.
    pub(crate) takes_any: bool,
    /// Itself as a function value, once one has been wanted.
    value: Option<Value<'h>>,
}

enum Body {
    Plain(NativeFn),
    Closure(Rc<NativeClosure>),
}

impl<'h> Natives<'h> {
    pub(crate) fn find(&mut self, name: &str) -> Option<NativeId> {
        if let Some(&id) = self.by_name.get(name) {
            return Some(id);
        }
        let native =
            self.tables.iter().rev().flat_map(|table| *table).find(|it| it.name == name)?;
        let body = Body::Plain(native.run);
        Some(self.bind(native.name.into(), native.signature.into(), body, native.intrinsic))
    }

    /// The names that are installed.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.tables.iter().flat_map(|table| *table).map(|native| native.name)
    }

    fn bind(
        &mut self,
        name: Cow<'static, str>,
        signature: Cow<'static, str>,
        body: Body,
        intrinsic: Option<Intrinsic>,
    ) -> NativeId {
        let list = signature.split(['(', ')']).nth(1).unwrap_or_default();
        let types = || list.split(", ").filter(|ty| !matches!(*ty, "" | "..."));
        let (params, takes_any) = (types().count(), types().all(|ty| ty == "any"));
        let variadic = list.ends_with("...");
        let id = NativeId(self.bound.len() as u32);
        self.by_name.insert(name.clone(), id);
        self.bound.push(Bound {
            name,
            signature,
            body,
            intrinsic,
            params,
            variadic,
            takes_any,
            value: None,
        });
        id
    }
}

impl<'h> std::ops::Index<NativeId> for Natives<'h> {
    type Output = Bound<'h>;

    #[inline(always)]
    fn index(&self, id: NativeId) -> &Bound<'h> {
        &self.bound[id.0 as usize]
    }
}

impl Bound<'_> {
    pub(crate) fn accepts(&self, count: usize) -> bool {
        self.takes_any && (count == self.params || self.variadic && count > self.params)
    }
}

impl<'h> Ctx<'h> {
    /// Makes a table of natives available to programs loaded from now on.
    pub fn install(&mut self, natives: &'static [Native]) {
        self.natives.tables.push(natives);
    }

    /// Installs one native that has state of its own, or a name that is not known beforehand.
    pub fn install_closure(
        &mut self,
        name: impl Into<String>,
        signature: impl Into<String>,
        run: impl for<'a> Fn(&mut Ctx<'a>, &[Value<'a>]) -> Outcome<'a> + 'static,
    ) {
        self.natives.bind(
            name.into().into(),
            signature.into().into(),
            Body::Closure(Rc::new(run)),
            None,
        );
    }

    /// Runs a native that is held as a value, here and now. Gives nothing for any other callee, or
    /// one that does not take these arguments.
    pub fn call_native(&mut self, callee: Value<'h>, args: &[Value<'h>]) -> Option<Outcome<'h>> {
        let Shape::Native(id) = self.shapes[callee.shape()] else { return None };
        self.natives[id].accepts(args.len()).then(|| self.run_native(id, args))
    }

    #[inline(always)]
    pub(crate) fn run_native(&mut self, id: NativeId, args: &[Value<'h>]) -> Outcome<'h> {
        match &self.natives[id].body {
            Body::Plain(run) => run(self, args),
            Body::Closure(run) => run.clone()(self, args),
        }
    }

    pub(crate) fn native_value(&mut self, id: NativeId) -> Outcome<'h> {
        if let Some(value) = self.natives[id].value {
            return Ok(value);
        }
        let shape = self.shapes.add(Shape::Native(id));
        let value = self.permanent_token(Kind::Function, shape)?;
        self.natives.bound[id.0 as usize].value = Some(value);
        Ok(value)
    }
}
