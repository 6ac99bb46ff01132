//! Method bodies once they are checked: every name is resolved and every conversion is explicit.

use std::ops::Range;

use railyard_source::Span;

use crate::tree::{Binary, Literal};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FieldId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MethodId(pub u32);

/// Parameters come first. A local's number is above that of any other in scope where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub base: Base,
    pub is_array: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Void,
    Null,
    Bool,
    Int,
    Float,
    String,
    Object,
    Class(ClassId),
    /// After an error, or from a member of the game that we do not know. It fits anywhere.
    Unknown,
}

impl Type {
    pub const VOID: Type = Type::of(Base::Void);
    pub const NULL: Type = Type::of(Base::Null);
    pub const BOOL: Type = Type::of(Base::Bool);
    pub const INT: Type = Type::of(Base::Int);
    pub const FLOAT: Type = Type::of(Base::Float);
    pub const STRING: Type = Type::of(Base::String);
    pub const OBJECT: Type = Type::of(Base::Object);
    pub const UNKNOWN: Type = Type::of(Base::Unknown);

    pub const fn of(base: Base) -> Type {
        Type { base, is_array: false }
    }

    pub fn instance(class: ClassId) -> Type {
        Type::of(Base::Class(class))
    }

    pub fn class(self) -> Option<ClassId> {
        match self {
            Type { base: Base::Class(class), is_array: false } => Some(class),
            _ => None,
        }
    }

    /// A bool counts.
    pub fn is_number(self) -> bool {
        matches!(self, Type::BOOL | Type::INT | Type::FLOAT)
    }

    pub fn is_reference(self) -> bool {
        !self.is_number() && self != Type::VOID
    }

    /// A class, or `object`.
    pub fn is_instance(self) -> bool {
        self == Type::OBJECT || self.class().is_some()
    }

    /// What indexing a string or an array gives.
    pub fn element(self) -> Option<Type> {
        match self {
            Type::STRING => Some(Type::INT),
            _ => self.is_array.then_some(Type::of(self.base)),
        }
    }

    pub fn zero(self) -> Literal<'static> {
        match self {
            Type::BOOL => Literal::Bool(false),
            Type::INT => Literal::Int(0),
            Type::FLOAT => Literal::Float(0.0),
            _ => Literal::Null,
        }
    }
}

/// A method's code, or the initial values of a class's fields.
#[derive(Clone, Copy, Debug, Default)]
pub struct Body<'a> {
    pub locals: &'a [Local<'a>],
    pub labels: &'a [Position],
    pub statements: &'a [Statement<'a>],
    /// All that running the body may need.
    pub uses: &'a [Use],
    pub broadcasts: &'a [Major<'a>],
    pub uses_me: bool,
    /// Whether it calls or assigns anything. Initial values themselves do not count.
    pub has_effects: bool,
    /// Whether it is free of errors. Those of the game's own scripts are not reported.
    pub is_sound: bool,
}

/// The major string of a message, if it is known before the run.
pub type Major<'a> = Option<&'a str>;

#[derive(Clone, Copy, Debug)]
pub struct Local<'a> {
    /// Empty for one that the checker made.
    pub name: &'a str,
    pub ty: Type,
    pub span: Span,
    /// The latest local that is in scope where this one is declared.
    pub outer: Option<LocalId>,
}

/// What a jump needs to know of the places that it joins.
#[derive(Clone, Copy, Debug, Default)]
pub struct Position {
    /// The latest local in scope. [`Local::outer`] leads to the rest.
    pub latest: Option<LocalId>,
    /// How many `wait` blocks are around it.
    pub waits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Use {
    /// A call on a receiver whose static type is this class.
    Virtual(ClassId, MethodId),
    Direct(MethodId),
    /// A call on the name of a static class.
    Static(ClassId, MethodId),
    New(ClassId),
}

#[derive(Clone, Debug)]
pub enum Statement<'a> {
    Evaluate(Expr<'a>),
    /// Resets the locals with these numbers, whose declarations a `switch` or `wait` may skip.
    Zero(Range<u32>),
    If(&'a [(Expr<'a>, &'a [Statement<'a>])], &'a [Statement<'a>]),
    /// The body ends with the label that `continue` goes to, and the step.
    While(Expr<'a>, &'a [Statement<'a>]),
    Label(LabelId),
    Goto(LabelId, Position),
    Switch(Expr<'a>, &'a [(i32, LabelId)], LabelId),
    /// Starts to hear messages for these patterns.
    EnterWait(&'a [Pattern<'a>], Span),
    /// Blocks for a message, and goes to the label of the pattern that it matches.
    Receive(&'a [Pattern<'a>], Span),
    LeaveWait,
    Return(Expr<'a>, Position),
}

#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    pub major: &'a [u8],
    pub minor: &'a [u8],
    /// Stores the message in its variable.
    pub store: Option<Expr<'a>>,
    pub label: LabelId,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub ty: Type,
    /// Where a fault is reported.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Literal(Literal<'a>),
    Me,
    /// The one instance of a static class.
    Instance(ClassId),
    Read(Place<'a>),
    Assign(Place<'a>, &'a Expr<'a>),
    /// From the operand's type to this expression's.
    Convert(&'a Expr<'a>),
    Not(&'a Expr<'a>),
    Negate(&'a Expr<'a>),
    /// On two ints, two floats, two strings, or any two references. Never `and` or `or`.
    Binary(Binary, &'a Expr<'a>, &'a Expr<'a>),
    All(&'a [Expr<'a>]),
    Any(&'a [Expr<'a>]),
    /// A new string of the parts' texts.
    Join(&'a [Expr<'a>]),
    /// The receiver is the first argument.
    Call {
        method: MethodId,
        args: &'a [Expr<'a>],
        is_virtual: bool,
    },
    IsClass(&'a Expr<'a>, ClassId),
    New(ClassId),
    NewArray(&'a Expr<'a>),
    Size(&'a Expr<'a>),
    /// The subject, from and to.
    Slice(&'a [Expr<'a>; 3]),
    /// The subject, from, to and the replacement.
    Splice(&'a [Expr<'a>; 4]),
    /// Gives null for null.
    Copy(&'a Expr<'a>),
    /// Evaluates each, and gives the last.
    Sequence(&'a [Expr<'a>]),
    /// Raises `ER_NativeCallError` with this message.
    Raise(&'a str),
}

#[derive(Clone, Copy, Debug)]
pub enum Place<'a> {
    Local(LocalId),
    Field(&'a Expr<'a>, FieldId),
    Element(&'a Expr<'a>, &'a Expr<'a>),
}

impl<'a> Expr<'a> {
    pub fn literal(value: Literal<'a>, span: Span) -> Self {
        let ty = match value {
            Literal::Null => Type::NULL,
            Literal::Bool(_) => Type::BOOL,
            Literal::Int(_) => Type::INT,
            Literal::Float(_) => Type::FLOAT,
            Literal::String(_) => Type::STRING,
        };
        Expr { kind: ExprKind::Literal(value), ty, span }
    }

    pub fn zero(ty: Type, span: Span) -> Self {
        Expr { kind: ExprKind::Literal(ty.zero()), ty, span }
    }

    pub fn constant(&self) -> Option<Literal<'a>> {
        match self.kind {
            ExprKind::Literal(value) if self.ty != Type::UNKNOWN => Some(value),
            _ => None,
        }
    }
}
