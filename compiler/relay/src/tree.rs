//! The syntax tree. It lives in an arena, and every node has its span.
//!
//! Runs of operators, postfix steps and `else if` are lists, so a tree is only as deep as its
//! source is nested, which the parser limits. Walking one by recursion is therefore safe.

mod visit;

use railyard_bytecode::{Arith, Comparison};
use railyard_source::Span;

/// One source file.
#[derive(Clone, Copy, Debug)]
pub struct Tree<'a> {
    pub text: &'a str,
    pub statements: &'a [Statement<'a>],
    pub comments: &'a [Span],
    pub trailing_commas: &'a [Span],
    /// Names in text that the parser passed over after an error. One may have been declared there.
    pub skipped_names: &'a [&'a str],
    pub name_count: u32,
    pub function_count: u32,
}

/// A member's name, or another word that no scope binds.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A declaration or a use of a variable. `self` is one too.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
    /// Counts from zero within the file.
    pub id: u32,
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
    Expression(&'a Expr<'a>),
    Variable(&'a Variable<'a>),
    Function(Name<'a>, &'a Function<'a>),
    Type(&'a TypeDeclaration<'a>),
    Block(Block<'a>),
    If {
        branches: &'a [(Expr<'a>, Block<'a>)],
        otherwise: Option<&'a Block<'a>>,
    },
    While {
        condition: &'a Expr<'a>,
        body: Block<'a>,
    },
    For(&'a For<'a>),
    Switch {
        subject: &'a Expr<'a>,
        cases: &'a [Case<'a>],
    },
    Try(&'a Try<'a>),
    Break,
    Continue,
    Return(Option<&'a Expr<'a>>),
    Yield(Option<&'a Expr<'a>>),
    Throw(&'a Expr<'a>),
    Import(&'a Import<'a>),
    /// `export` before a declaration.
    Export(&'a Statement<'a>),
    ExportNames(&'a [Name<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Variable<'a> {
    pub is_constant: bool,
    pub name: Name<'a>,
    pub value: Option<Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    /// Counts from zero within the file.
    pub id: u32,
    pub params: &'a [Param<'a>],
    pub body: Body<'a>,
    /// Whether its own body has a `yield`.
    pub is_generator: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Param<'a> {
    pub name: Name<'a>,
    pub default: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Body<'a> {
    Block(Block<'a>),
    Expression(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    pub variable: Name<'a>,
    pub subject: Expr<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// Empty for `default`.
    pub patterns: &'a [Expr<'a>],
    pub body: Block<'a>,
    pub keyword: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub body: Block<'a>,
    pub catch: Option<Catch<'a>>,
    pub finally: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    pub keyword: Span,
    pub variable: Option<Name<'a>>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Import<'a> {
    pub path: Word<'a>,
    pub is_quoted: bool,
    pub binds: Imported<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Imported<'a> {
    /// Without `as`, the name is the last part of the path.
    Module(Name<'a>),
    /// Each export, with the name that it gets here.
    Names(&'a [(Word<'a>, Name<'a>)]),
}

/// A class or an enum.
#[derive(Clone, Copy, Debug)]
pub struct TypeDeclaration<'a> {
    pub name: Name<'a>,
    pub parent: Option<TypeName<'a>>,
    /// Present for an enum.
    pub items: Option<&'a [Item<'a>]>,
    pub members: &'a [Member<'a>],
    /// The [`Function::id`] of the code that gives an instance its stored properties.
    pub initializer_id: u32,
}

/// `Wagon`, or `stock.Wagon`.
#[derive(Clone, Copy, Debug)]
pub struct TypeName<'a> {
    pub root: Name<'a>,
    pub members: &'a [Word<'a>],
}

/// The properties that every enum item has.
pub const ITEM_FIELDS: [&str; 2] = ["name", "value"];

#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub name: Word<'a>,
    /// An integer or a string literal.
    pub value: Option<Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    /// For an operator, its symbol.
    pub name: Word<'a>,
    pub is_static: bool,
    pub kind: MemberKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum MemberKind<'a> {
    Init(&'a Function<'a>),
    Method(&'a Function<'a>),
    Operator(&'a Function<'a>),
    Stored {
        is_constant: bool,
        value: Option<&'a Expr<'a>>,
    },
    /// A setter has the one parameter `value`, with the span of the word `set`.
    Computed {
        get: &'a Function<'a>,
        set: Option<&'a Function<'a>>,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Null,
    Bool(bool),
    Integer(i32),
    Float(f64),
    /// With its escapes replaced.
    Text(&'a str),
    /// The pieces of text and the interpolated expressions, in order.
    Interpolation(&'a [Expr<'a>]),
    Array(&'a [Expr<'a>]),
    Dictionary(&'a [(Expr<'a>, Expr<'a>)]),
    Name(Name<'a>),
    /// `super.member`. The name stands for `self`.
    Super(&'a (Name<'a>, Word<'a>)),
    Group(&'a Expr<'a>),
    Arrow(&'a Function<'a>),
    Chain(&'a Expr<'a>, &'a [Step<'a>]),
    Negate(&'a Expr<'a>),
    Not(&'a Expr<'a>),
    /// Operators of one precedence, applied from the left.
    Binary(&'a Expr<'a>, &'a [Operation<'a>]),
    Is(&'a Expr<'a>, &'a TypeName<'a>),
    As(&'a Expr<'a>, &'a TypeName<'a>),
    /// The condition and the two results.
    Conditional(&'a [Expr<'a>; 3]),
    Assign(&'a Assign<'a>),
    /// Source that has been reported as an error.
    Invalid,
}

/// One link of a postfix chain.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub kind: StepKind<'a>,
    pub is_null_safe: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StepKind<'a> {
    Member(Word<'a>),
    /// A member that is called at once.
    Invoke(Word<'a>, &'a [Expr<'a>]),
    Index(&'a Expr<'a>),
    Call(&'a [Expr<'a>]),
}

#[derive(Clone, Copy, Debug)]
pub struct Operation<'a> {
    pub operator: Operator,
    /// Of the operator.
    pub span: Span,
    pub operand: Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Arith(Arith),
    Compare(Comparison),
    Range { is_inclusive: bool },
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug)]
pub struct Assign<'a> {
    pub target: Target<'a>,
    /// Present for `+=` and its kin.
    pub operator: Option<Arith>,
    pub operator_span: Span,
    pub value: Expr<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Target<'a> {
    Name(Name<'a>),
    Member(Expr<'a>, Word<'a>),
    /// With the span of the step, where an error is reported.
    Index(Expr<'a>, &'a Expr<'a>, Span),
}

impl<'a> Statement<'a> {
    /// The statement without any `export` before it.
    pub fn declaration(&self) -> &Statement<'a> {
        match self.kind {
            StatementKind::Export(declaration) => declaration,
            _ => self,
        }
    }
}

impl<'a> Import<'a> {
    /// The names that it declares.
    pub fn names(&self) -> impl Iterator<Item = Name<'a>> + use<'a> {
        let (module, members) = match self.binds {
            Imported::Module(name) => (Some(name), &[][..]),
            Imported::Names(members) => (None, members),
        };
        module.into_iter().chain(members.iter().map(|&(_, name)| name))
    }
}

impl Function<'_> {
    pub fn accepts(&self, arguments: usize) -> bool {
        (self.required()..=self.params.len()).contains(&arguments)
    }

    /// How many arguments a call must give.
    pub fn required(&self) -> usize {
        self.params.iter().take_while(|param| param.default.is_none()).count()
    }
}

impl<'a> TypeDeclaration<'a> {
    pub fn is_enum(&self) -> bool {
        self.items.is_some()
    }

    /// The static or the instance properties that have storage, with their initial values.
    pub fn stored(
        &self,
        is_static: bool,
    ) -> impl Iterator<Item = (Word<'a>, Option<&'a Expr<'a>>)> + use<'a> {
        self.members.iter().filter_map(move |member| match member.kind {
            MemberKind::Stored { value, .. } if member.is_static == is_static => {
                Some((member.name, value))
            }
            _ => None,
        })
    }

    pub fn init(&self) -> Option<&'a Function<'a>> {
        self.members.iter().find_map(|member| match member.kind {
            MemberKind::Init(function) => Some(function),
            _ => None,
        })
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

    pub fn is_self(&self) -> bool {
        matches!(self.kind, ExprKind::Name(Name { text: "self", .. }))
    }
}
