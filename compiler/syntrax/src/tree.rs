//! A parsed program. It nests no deeper than [`MAX_NESTING`](crate::MAX_NESTING).

use railyard_source::{SourceId, Span};

use crate::lexer::Token;
use crate::words::{Range, Signal};

pub struct Tree<'a> {
    pub source: SourceId,
    pub text: &'a str,
    /// Comments included.
    pub tokens: Vec<Token>,
    pub items: &'a [Item<'a>],
    /// The most groups that are open at once.
    pub nesting: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Item<'a> {
    pub atom: Atom<'a>,
    /// Of the atom alone.
    pub span: Span,
    pub count: Option<Amount<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Atom<'a> {
    Group {
        items: &'a [Item<'a>],
        /// Whether it holds nothing but other idle groups.
        is_idle: bool,
    },
    /// A word with no operand, by the name of its native.
    Word(&'static str),
    /// On the left, and on the right.
    Signals(Signal, Signal),
    /// `ref @name` or `sref @name`.
    SetRef(&'static str, Name<'a>),
    /// `@name`
    GoToRef(Name<'a>),
    /// `$name`
    Fragment(Name<'a>),
    /// A word with a distance.
    Sized(&'static str, Amount<'a>),
    /// A mistake that has been reported.
    Error,
}

/// The text leaves out the `$` or `@`, and the span does not.
#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// A count or a distance.
#[derive(Clone, Copy, Debug)]
pub struct Amount<'a> {
    pub value: AmountValue<'a>,
    pub range: Range,
    /// The `x`, `*` or word that takes it.
    pub owner: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum AmountValue<'a> {
    Digits(&'a str),
    Variable(Name<'a>),
}

impl Atom<'_> {
    pub fn is_idle(self) -> bool {
        matches!(self, Atom::Group { is_idle: true, .. })
    }
}
