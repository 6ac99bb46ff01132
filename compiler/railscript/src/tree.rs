//! The syntax tree. The parser leaves each `Cell` unknown, and the checker fills it in.
//!
//! A run of operators of one precedence is a flat list, so a tree is only as deep as its text
//! is nested.

use std::cell::Cell;

use railyard_bytecode::{Arith, Comparison};
use railyard_namespace::{Event, ObjectType, Property, Symbol, Type};
use railyard_source::Span;

#[derive(Debug)]
pub struct Script<'a> {
    pub params: &'a [Declared<'a>],
    pub returns: Option<TypeName>,
    /// With the script's TRIGGER and LISTEN lines, wherever they stand.
    pub body: Block<'a>,
}

pub type Block<'a> = &'a [Stmt<'a>];

#[derive(Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub enum StmtKind<'a> {
    Trigger(&'a [Trigger<'a>]),
    Listen(&'a Expr<'a>),
    Declare(Declared<'a>, Rhs<'a>),
    Assign(Name<'a>, Rhs<'a>),
    Set {
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    Log(&'a Expr<'a>),
    Wait(&'a Expr<'a>),
    Play(&'a Expr<'a>),
    Return(&'a Expr<'a>),
    Prompt {
        question: &'a Expr<'a>,
        target: Option<&'a Expr<'a>>,
    },
    If {
        condition: &'a Expr<'a>,
        then: Block<'a>,
        otherwise: Option<Else<'a>>,
    },
    When {
        condition: &'a Expr<'a>,
        until: Option<&'a Expr<'a>>,
        then: Block<'a>,
        otherwise: Option<Else<'a>>,
    },
    While {
        condition: &'a Expr<'a>,
        body: Block<'a>,
    },
    ForEach {
        item: Name<'a>,
        domain: TypeName,
        body: Block<'a>,
    },
    DriveVia {
        train: &'a Expr<'a>,
        route: &'a Expr<'a>,
        queue: bool,
    },
    DriveTo {
        train: &'a Expr<'a>,
        block: &'a Expr<'a>,
        save_as: Option<&'a Expr<'a>>,
    },
    Run(&'a Call<'a>),
    RunThis,
    Call(&'a Call<'a>),
    Booking(&'a Booking<'a>),
    Switch {
        station: Option<&'a Expr<'a>>,
        protocol: Option<&'a Expr<'a>>,
        address: &'a Expr<'a>,
        position: &'a Expr<'a>,
    },
    /// What could not be parsed.
    Error,
}

#[derive(Debug)]
pub struct Else<'a> {
    pub keyword: Span,
    pub body: Block<'a>,
}

#[derive(Debug)]
pub struct Trigger<'a> {
    pub object: &'a Expr<'a>,
    pub word: Word<'a>,
    pub event: Cell<Option<Event>>,
}

/// What a variable can be given.
#[derive(Debug)]
pub enum Rhs<'a> {
    Call(&'a Call<'a>),
    Booking(&'a Booking<'a>),
    Expr(&'a Expr<'a>),
}

/// The script and arguments of a RUN or a CALL.
#[derive(Debug)]
pub struct Call<'a> {
    pub script: Word<'a>,
    pub arguments: &'a [&'a Expr<'a>],
    pub span: Span,
    pub callee: Cell<Callee<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    Unknown,
    /// An index into the bundle's members.
    Script(usize),
    /// The export of something in another language.
    Foreign(&'a str),
}

#[derive(Debug)]
pub struct Booking<'a> {
    pub release: bool,
    pub targets: &'a [&'a Expr<'a>],
    pub train: &'a Expr<'a>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
    pub ty: Cell<Typed>,
}

#[derive(Debug)]
pub enum ExprKind<'a> {
    Whole(i64),
    Decimal(f64),
    /// With its escapes resolved.
    Text(&'a str),
    Boolean(bool),
    Null,
    Name(Name<'a>),
    Parenthesized(&'a Expr<'a>),
    Select(ObjectType, &'a Expr<'a>),
    Property(&'a Access<'a>),
    Negate(&'a Expr<'a>),
    Not(&'a Expr<'a>),
    And(&'a [&'a Expr<'a>]),
    Or(&'a [&'a Expr<'a>]),
    Compare(&'a Expr<'a>, Comparison, &'a Expr<'a>),
    /// Worked out from left to right.
    Arithmetic(&'a Expr<'a>, &'a [Term<'a>]),
    /// What could not be parsed.
    Error,
}

/// `object.word`, or `object.function[n].word`.
#[derive(Debug)]
pub struct Access<'a> {
    pub object: &'a Expr<'a>,
    pub function: Option<&'a Expr<'a>>,
    pub word: Word<'a>,
    pub property: Cell<Option<Property>>,
}

#[derive(Debug)]
pub struct Term<'a> {
    pub operator: Arith,
    pub operator_span: Span,
    pub operand: &'a Expr<'a>,
}

#[derive(Debug)]
pub struct Declared<'a> {
    pub ty: TypeName,
    pub name: Name<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName {
    /// Absent if the word names no type.
    pub ty: Option<Type>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
    pub meaning: Cell<Meaning>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Unknown,
    /// An index into the script's variables.
    Variable(usize),
    Symbol(Symbol),
    /// An object's name, written without quotes.
    Text,
}

/// What the checker knows of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Typed {
    /// After an error. It fits anywhere, so that one slip gives one message.
    Unknown,
    /// The literal.
    Null,
    Always(Type),
    /// A property that may be NULL.
    Maybe(Type),
}

impl Typed {
    pub fn known(self) -> Option<Type> {
        match self {
            Typed::Always(ty) | Typed::Maybe(ty) => Some(ty),
            Typed::Unknown | Typed::Null => None,
        }
    }
}

impl From<Option<Type>> for Typed {
    fn from(ty: Option<Type>) -> Self {
        ty.map_or(Typed::Unknown, Typed::Always)
    }
}

impl<'a> Expr<'a> {
    pub fn without_parentheses(&self) -> &Self {
        match self.kind {
            ExprKind::Parenthesized(inner) => inner.without_parentheses(),
            _ => self,
        }
    }

    /// The property that it reads last, once checked.
    pub fn property(&self) -> Option<Property> {
        match self.kind {
            ExprKind::Property(access) => access.property.get(),
            _ => None,
        }
    }

    /// Its value, if it is quoted text or a bare name that stands for text.
    pub fn literal_text(&self) -> Option<&'a str> {
        match &self.kind {
            ExprKind::Text(text) => Some(text),
            ExprKind::Name(name) if name.meaning.get() == Meaning::Text => Some(name.text),
            _ => None,
        }
    }
}

impl<'a> Script<'a> {
    /// Its TRIGGER and LISTEN lines.
    pub fn armings(&self) -> impl Iterator<Item = &'a Stmt<'a>> + use<'a> {
        self.body.iter().filter(|stmt| stmt.is_arming())
    }

    /// A parameter that only RUN or CALL can give. A start by hand or by an event fills in one
    /// EVENT and no more.
    pub fn unfillable_param(&self) -> Option<Span> {
        let filled = self
            .params
            .first()
            .is_some_and(|first| matches!(first.ty.ty, Some(Type::Event) | None));
        self.params.get(usize::from(filled)).map(|param| param.ty.span.to(param.name.span))
    }
}

impl Stmt<'_> {
    /// All of it but its blocks.
    pub fn heading(&self) -> Span {
        self.span.to(match &self.kind {
            StmtKind::When { until: Some(last), .. }
            | StmtKind::When { condition: last, .. }
            | StmtKind::If { condition: last, .. }
            | StmtKind::While { condition: last, .. } => last.span,
            StmtKind::ForEach { domain, .. } => domain.span,
            _ => self.span,
        })
    }

    pub fn is_arming(&self) -> bool {
        matches!(self.kind, StmtKind::Trigger(_) | StmtKind::Listen(_))
    }
}
