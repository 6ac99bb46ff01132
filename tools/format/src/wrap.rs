//! Splits a long line at its blocks, lists and loose operators, outermost first.

use std::convert::Infallible;

use pretty::{Arena, DocAllocator, DocBuilder, Render, RenderAnnotated};

use crate::words::{Holds, Role, Style, Word};

const WIDTH: usize = 100;

/// Each word is annotated with its number in the line.
type Doc<'a> = DocBuilder<'a, Arena<'a, usize>, usize>;

/// Sets the breaks of the words that should start a line of their own.
pub fn wrap(line: &mut [Word], text: &[u8], indent: usize, style: Style) {
    // A comment that ends the line may run over.
    let code = line.iter().rposition(|word| word.role != Role::Comment).map_or(0, |last| last + 1);
    let line = &mut line[..code];
    let most_width: usize = line.iter().map(|word| word.text(text).len() + 1).sum();
    if !style.wraps_long_lines || indent + most_width <= WIDTH {
        return;
    }
    let arena = Arena::new();
    let doc = document(&arena, line, text, style);
    let mut recorder = BreakRecorder { line, is_line_start: false };
    let Ok(()) = doc.render_raw(WIDTH.saturating_sub(indent), &mut recorder);
}

/// An opener, and what has followed it.
struct Bracket<'a> {
    holds: Holds,
    opener: Doc<'a>,
    /// The items that have ended, each with its comma.
    items: Vec<Doc<'a>>,
    /// The operands of the item under way that have ended, each with its operator.
    operands: Vec<Doc<'a>>,
    operand: Option<Doc<'a>>,
    words: usize,
}

fn document<'a>(
    arena: &'a Arena<'a, usize>,
    line: &[Word],
    text: &'a [u8],
    style: Style,
) -> Doc<'a> {
    let (mut outer, mut inner) = (Vec::new(), Bracket::new(Holds::Statements, arena.nil()));
    for (index, word) in line.iter().enumerate() {
        let first_line = word.text(text).split(|&byte| byte == b'\n').next().unwrap_or_default();
        let doc = arena.text(String::from_utf8_lossy(first_line)).annotate(index);
        if let Some(parent) = outer.pop_if(|_| word.role == Role::Close) {
            let closed = std::mem::replace(&mut inner, parent).closed_by(doc, style);
            inner.add(closed);
            continue;
        }
        if !word.is_tight && inner.operand.is_some() {
            inner.add(arena.space());
        }
        inner.words += 1;
        match word.role {
            Role::Open(holds) => {
                outer.push(std::mem::replace(&mut inner, Bracket::new(holds, doc)))
            }
            _ => inner.add(doc),
        }
        match word.role {
            Role::Comma if inner.holds == Holds::List => inner.end_item(0),
            Role::Joiner if line.get(index + 1).is_some_and(|next| !next.is_tight) => {
                inner.operands.extend(inner.operand.take());
            }
            _ => {}
        }
    }
    // What closes on a later line keeps its items as its author broke them.
    arena.concat(outer.into_iter().chain([inner]).map(|mut open| {
        open.end_item(style.continuation_indent);
        open.opener + arena.intersperse(open.items, arena.space())
    }))
}

impl<'a> Bracket<'a> {
    fn new(holds: Holds, opener: Doc<'a>) -> Self {
        Bracket { holds, opener, items: Vec::new(), operands: Vec::new(), operand: None, words: 0 }
    }

    fn add(&mut self, doc: Doc<'a>) {
        self.operand = Some(self.operand.take().unwrap_or(doc.0.nil()) + doc);
    }

    /// Each operand stays on the line if all of it fits, and otherwise goes `indent` further in.
    fn end_item(&mut self, indent: usize) {
        let arena = self.opener.0;
        let operands = std::mem::take(&mut self.operands).into_iter().chain(self.operand.take());
        let join = |item, operand| item + (arena.line() + operand).group().nest(indent as isize);
        self.items.extend(operands.reduce(join));
    }

    fn closed_by(mut self, closer: Doc<'a>, style: Style) -> Doc<'a> {
        let (arena, commas) = (closer.0, self.items.len());
        let is_list = self.holds == Holds::List;
        self.end_item(if commas > 0 { 0 } else { style.continuation_indent });
        if self.words == 0 || is_list && commas == 0 {
            return self.opener + arena.concat(self.items) + closer;
        }
        let edge = if is_list { arena.line_() } else { arena.line() };
        // Items of one word, such as numbers, fill their lines. Others get a line each.
        let between = if self.words <= 2 * commas + 1 { arena.softline() } else { arena.line() };
        let inside = edge.clone() + arena.intersperse(self.items, between).group();
        (self.opener + inside.nest(style.indent_within(self.holds) as isize) + edge + closer)
            .group()
    }
}

/// Keeps only where the lines start. The words are written from the file's own bytes.
struct BreakRecorder<'line> {
    line: &'line mut [Word],
    is_line_start: bool,
}

impl Render for BreakRecorder<'_> {
    type Error = Infallible;

    fn write_str(&mut self, text: &str) -> Result<usize, Infallible> {
        self.is_line_start |= text.starts_with('\n');
        Ok(text.len())
    }

    fn fail_doc(&self) -> Infallible {
        unreachable!("no document here has a choice that can fail")
    }
}

impl RenderAnnotated<'_, usize> for BreakRecorder<'_> {
    fn push_annotation(&mut self, &index: &usize) -> Result<(), Infallible> {
        if std::mem::take(&mut self.is_line_start) {
            self.line[index].breaks = 1;
        }
        Ok(())
    }

    fn pop_annotation(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
