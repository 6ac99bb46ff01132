//! The syntax tree, as written. It lives in an arena.
//!
//! Chains of binary operators and of `else if` are flat, and the parser limits all other nesting,
//! so a walk over the tree may recurse.

use railyard_bytecode::{Arith, BitOp, Comparison};
use railyard_source::Span;

#[derive(Clone, Copy, Debug, Default)]
pub struct File<'a> {
    pub includes: &'a [Include<'a>],
    pub classes: &'a [Class<'a>],
    pub comments: &'a [Span],
    /// Whether a syntax error may have cost the tree a class.
    pub is_damaged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Include<'a> {
    /// As written: a backslash separates folders, and escapes nothing.
    pub path: &'a [u8],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub modifiers: Modifiers,
    pub name: Name<'a>,
    pub parents: &'a [Name<'a>],
    pub members: &'a [Member<'a>],
    pub span: Span,
    /// Whether a syntax error may have cost the class a member.
    pub is_damaged: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Member<'a> {
    Fields(Modifiers, Declaration<'a>),
    Method(Method<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Method<'a> {
    pub modifiers: Modifiers,
    pub result: TypeName<'a>,
    pub name: Name<'a>,
    pub params: &'a [Param<'a>],
    /// Absent in a prototype.
    pub body: Option<Block<'a>>,
    pub span: Span,
    /// Whether a syntax error cost the body a statement.
    pub is_damaged: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Param<'a> {
    pub ty: TypeName<'a>,
    pub name: Name<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub ty: TypeName<'a>,
    pub variables: &'a [Variable<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub name: Name<'a>,
    pub value: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName<'a> {
    /// A keyword such as `int`, or the name of a class.
    pub base: Name<'a>,
    pub is_array: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Modifier {
    Game,
    Static,
    Final,
    Secured,
    Public,
    Define,
    Thread,
    Native,
    Mandatory,
    LegacyCompatibility,
    Obsolete,
    /// `$open`, on a built-in class: the game's class has members that ours lacks.
    Open,
    /// `$recorded`, on a built-in method: a call only goes into the trace.
    Recorded,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers(u16);

impl Modifiers {
    pub fn has(self, modifier: Modifier) -> bool {
        self.0 & 1 << modifier as u16 != 0
    }

    #[must_use]
    pub fn with(self, modifier: Modifier) -> Self {
        Self(self.0 | 1 << modifier as u16)
    }

    #[must_use]
    pub fn union(self, other: Modifiers) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub statements: &'a [Statement<'a>],
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StatementKind<'a> {
    /// A lone `;`, or what a syntax error left.
    Empty,
    Block(Block<'a>),
    Declaration(Declaration<'a>),
    Expressions(&'a [Expr<'a>]),
    If {
        /// The `if`, and each `else if`.
        arms: &'a [(Expr<'a>, Statement<'a>)],
        otherwise: Option<&'a Statement<'a>>,
    },
    While(&'a Expr<'a>, &'a Statement<'a>),
    For {
        start: &'a [Expr<'a>],
        condition: Option<&'a Expr<'a>>,
        step: &'a [Expr<'a>],
        body: &'a Statement<'a>,
    },
    Switch(&'a Expr<'a>, Block<'a>),
    Case(&'a Expr<'a>),
    Default,
    Wait(Block<'a>),
    On {
        major: &'a [u8],
        minor: &'a [u8],
        message: Option<Name<'a>>,
    },
    Label(Name<'a>),
    Goto(Name<'a>),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Literal(Literal<'a>),
    Me,
    Name(&'a str),
    Group(&'a Expr<'a>),
    Member(&'a Expr<'a>, Name<'a>),
    Call {
        receiver: Option<&'a Expr<'a>>,
        name: Name<'a>,
        args: &'a [Expr<'a>],
    },
    Inherited(&'a [Expr<'a>]),
    IsClass(Option<&'a Expr<'a>>, Name<'a>),
    New(Name<'a>),
    NewArray(Name<'a>, &'a Expr<'a>),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    Slice {
        subject: &'a Expr<'a>,
        from: Option<&'a Expr<'a>>,
        to: Option<&'a Expr<'a>>,
    },
    Unary(Unary, &'a Expr<'a>),
    /// `++` adds and `--` subtracts.
    Step {
        op: Arith,
        is_postfix: bool,
        target: &'a Expr<'a>,
    },
    Cast(TypeName<'a>, &'a Expr<'a>),
    /// Each link applies to the result of all that is before it.
    Chain(&'a Expr<'a>, &'a [Link<'a>]),
    /// With an operator, a compound assignment.
    Assign(&'a Expr<'a>, Option<Binary>, &'a Expr<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal<'a> {
    Null,
    Bool(bool),
    /// A character is an int too.
    Int(i32),
    Float(f32),
    /// With its escapes decoded.
    String(&'a [u8]),
}

#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub op: Binary,
    pub op_span: Span,
    pub operand: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Minus,
    Plus,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Arith(Arith),
    Bits(BitOp),
    Compare(Comparison),
    And,
    Or,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        ["!", "-", "+", "~"][self as usize]
    }
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        match self {
            Binary::Arith(op) => op.symbol(),
            Binary::Bits(op) => ["&", "|", "^", "<<", ">>"][op as usize],
            Binary::Compare(op) => op.symbol(),
            Binary::And => "and",
            Binary::Or => "or",
        }
    }
}

impl<'a> Expr<'a> {
    /// The expression inside any parentheses.
    pub fn ungrouped(&self) -> &Expr<'a> {
        match self.kind {
            ExprKind::Group(inner) => inner.ungrouped(),
            _ => self,
        }
    }
}
