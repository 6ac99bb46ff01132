//! A script as the layout sees it: a row of words, each of which knows its part.

use std::ops::Range;

pub struct Words<'a> {
    pub text: &'a [u8],
    /// In order, and without the comments.
    pub code: Vec<Word>,
    pub comments: Vec<Range<usize>>,
    pub style: Style,
}

/// Indents count spaces.
#[derive(Clone, Copy)]
pub struct Style {
    pub block_indent: usize,
    /// For the rest of a statement, and for the inside of a list.
    pub continuation_indent: usize,
    pub wraps_long_lines: bool,
    /// Whether to keep a blank first line, because what follows would mean more there.
    pub keeps_first_line: bool,
}

/// A token, a whole string or a comment.
#[derive(Clone, Debug)]
pub struct Word {
    pub range: Range<usize>,
    pub role: Role,
    pub place: Place,
    /// Whether it follows the word before it with no space between.
    pub is_tight: bool,
    /// What to write in its stead.
    pub respelling: Option<&'static str>,
    /// 1 if it starts a line, and 2 if a blank line comes before that.
    pub breaks: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Comment,
    Comma,
    /// A loose operator, after which a long line may break.
    Joiner,
    Open(Holds),
    Close,
    /// Closes one block and opens another, as RailScript's ELSE does.
    Reopen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Statements,
    List,
}

/// Where a word goes if it starts a line. The numbers are levels further in than its block's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It continues a statement.
    Within,
    /// It lines up with statements, as `else` does, but may share a line.
    Clause(i16),
    /// It has a line of its own, unless its block is one short line.
    Statement(i16),
}

impl Style {
    pub const USUAL: Style = Style {
        block_indent: 4,
        continuation_indent: 4,
        wraps_long_lines: true,
        keeps_first_line: false,
    };
}

impl Word {
    pub fn new(range: Range<usize>, role: Role) -> Word {
        Word { range, role, place: Place::Within, is_tight: false, respelling: None, breaks: 0 }
    }

    pub fn text<'a>(&self, script: &'a [u8]) -> &'a [u8] {
        self.respelling.map_or(&script[self.range.clone()], str::as_bytes).trim_ascii_end()
    }

    pub fn closes(&self) -> bool {
        matches!(self.role, Role::Close | Role::Reopen)
    }

    pub fn opens(&self) -> Option<Holds> {
        match self.role {
            Role::Open(holds) => Some(holds),
            Role::Reopen => Some(Holds::Statements),
            _ => None,
        }
    }
}

impl<'a> Words<'a> {
    /// The number of the word that holds `offset`.
    pub fn index_at(&self, offset: u32) -> usize {
        self.code.partition_point(|word| word.range.start <= offset as usize).saturating_sub(1)
    }

    /// The word that starts at `offset`. There is none inside a string.
    pub fn at(&mut self, offset: u32) -> Option<&mut Word> {
        let index = self.index_at(offset);
        self.code.get_mut(index).filter(|word| word.range.start == offset as usize)
    }

    pub fn place(&mut self, offset: u32, place: Place) {
        if let Some(word) = self.at(offset) {
            word.place = place;
        }
    }

    /// Code and comments together.
    pub fn all(&self) -> Vec<Word> {
        let comments = self.comments.iter().map(|range| Word::new(range.clone(), Role::Comment));
        let mut all: Vec<_> = self.code.iter().cloned().chain(comments).collect();
        all.sort_by_key(|word| word.range.start);
        all
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a [u8]> {
        self.all().into_iter().map(|word| word.text(self.text))
    }
}
