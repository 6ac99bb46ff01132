//! Writes the words, a line at a time. A line's indent follows from the lines above it alone,
//! whoever chose to break there, which is why formatting twice changes nothing.

use crate::breaks::broken_into_lines;
use crate::words::{Holds, Place, Role, Style, Word, Words};
use crate::wrap::wrap;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const TAB_WIDTH: usize = 4;

pub fn print(words: &Words<'_>) -> Vec<u8> {
    let (text, style, line_end) = (words.text, words.style, line_end(words.text));
    let mut out = Vec::with_capacity(text.len());
    if text.starts_with(BYTE_ORDER_MARK) {
        out.extend(BYTE_ORDER_MARK);
    }
    let mut all = broken_into_lines(words);
    let mut indenter = Indenter::new(style);
    let (mut start, mut next_code) = (0, 0);
    while start < all.len() {
        next_code = next_code.max(start);
        next_code += all[next_code..].iter().take_while(|word| word.role == Role::Comment).count();
        let indent = indenter.indent(&all[start], all.get(next_code));
        let line = first_line(&mut all[start..], |line| wrap(line, text, indent, style));

        if if start == 0 { style.keeps_first_line } else { line[0].breaks > 1 } {
            out.extend(line_end);
        }
        out.resize(out.len() + indent, b' ');
        for (index, word) in line.iter().enumerate() {
            out.extend((index > 0 && !word.is_tight).then_some(b' '));
            if index > 0 && index + 1 == line.len() && word.role == Role::Comment {
                keep_column(&mut out, &text[..word.range.start]);
            }
            out.extend(word.text(text));
            indenter.pass(word, indent);
        }
        out.extend(line_end);
        start += line.len();
    }
    out
}

/// A comment that was set off from its code is probably lined up with others, so it stays put.
fn keep_column(out: &mut Vec<u8>, before: &[u8]) {
    if before.ends_with(b"  ") || before.ends_with(b"\t") {
        out.resize(out.len() + last_line_width(before).saturating_sub(last_line_width(out)), b' ');
    }
}

fn last_line_width(text: &[u8]) -> usize {
    let line = text.rsplit(|byte| matches!(byte, b'\r' | b'\n')).next().unwrap_or_default();
    String::from_utf8_lossy(line).chars().fold(0, |width, character| match character {
        '\t' => (width + 1).next_multiple_of(TAB_WIDTH),
        _ => width + 1,
    })
}

/// The words up to the first break, once `wrap` adds no more.
fn first_line(words: &mut [Word], wrap: impl Fn(&mut [Word])) -> &[Word] {
    let length = |words: &[Word]| 1 + words[1..].iter().take_while(|word| word.breaks == 0).count();
    loop {
        let before = length(words);
        wrap(&mut words[..before]);
        if length(words) == before {
            return &words[..before];
        }
    }
}

/// The first that the text uses.
fn line_end(text: &[u8]) -> &'static [u8] {
    match text.iter().position(|byte| matches!(byte, b'\r' | b'\n')).map(|at| &text[at..]) {
        Some([b'\r', b'\n', ..]) => b"\r\n",
        Some([b'\r', ..]) if !text.contains(&b'\n') => b"\r",
        _ => b"\n",
    }
}

struct Indenter {
    style: Style,
    outer: Vec<Bracket>,
    inner: Bracket,
}

#[derive(Clone, Copy)]
struct Bracket {
    holds: Holds,
    /// The indent of its closer.
    outside: usize,
    inside: usize,
    /// The indent of its latest statement or clause.
    latest: usize,
}

impl Indenter {
    fn new(style: Style) -> Self {
        let file = Bracket { holds: Holds::Statements, outside: 0, inside: 0, latest: 0 };
        Indenter { style, outer: Vec::new(), inner: file }
    }

    /// A comment lines up with the code that it comes before.
    fn indent(&self, first: &Word, first_code: Option<&Word>) -> usize {
        let Some(word) = first_code else { return 0 };
        match self.aligned(word) {
            _ if first.closes() => self.inner.outside,
            _ if word.closes() => self.inner.inside,
            Some(indent) => indent,
            None if self.inner.holds == Holds::List => self.inner.inside,
            None => self.inner.latest + self.style.continuation_indent,
        }
    }

    fn aligned(&self, word: &Word) -> Option<usize> {
        let (Place::Clause(levels) | Place::Statement(levels)) = word.place else { return None };
        Some(
            self.inner
                .inside
                .saturating_add_signed(isize::from(levels) * self.style.block_indent as isize),
        )
    }

    /// Takes note of a word on a line that has this indent.
    fn pass(&mut self, word: &Word, line_indent: usize) {
        if word.closes() {
            self.inner = self.outer.pop().unwrap_or(self.inner);
        }
        let aligned = self.aligned(word);
        self.inner.latest = aligned.unwrap_or(self.inner.latest);
        let Some(holds) = word.opens() else { return };
        // A statement's block lines up with the statement, however many lines its heading took.
        let outside = aligned.filter(|_| holds == Holds::Statements).unwrap_or(line_indent);
        let inside = outside + self.style.indent_within(holds);
        self.outer.push(self.inner);
        self.inner = Bracket { holds, outside, inside, latest: inside };
    }
}

impl Style {
    pub fn indent_within(self, holds: Holds) -> usize {
        match holds {
            Holds::Statements => self.block_indent,
            Holds::List => self.continuation_indent,
        }
    }
}
