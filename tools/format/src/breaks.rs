//! Which words start a line: those that did before, and the statements of any block that is not
//! one statement on one line.

use crate::words::{Holds, Place, Role, Word, Words};

/// Every word, comments included, with its breaks set.
pub fn broken_into_lines(words: &Words<'_>) -> Vec<Word> {
    let mut all = words.all();
    keep_breaks(&mut all, words.text);
    space_comments(&mut all);
    open_blocks(&mut all, words.text);
    all
}

fn keep_breaks(words: &mut [Word], text: &[u8]) {
    let (mut previous_end, mut after_opener) = (0, false);
    for word in words {
        let gap = &text[previous_end..word.range.start];
        let count = |wanted| gap.iter().filter(|&&byte| byte == wanted).count();
        let most = if after_opener || word.closes() { 1 } else { 2 };
        word.breaks = count(b'\n').max(count(b'\r')).min(most) as u8;
        (previous_end, after_opener) = (word.range.end, word.opens().is_some());
    }
}

/// A comment has a space on each side, but for where it ends or begins an item of a list.
fn space_comments(words: &mut [Word]) {
    for index in 1..words.len() {
        let is_followed = words.get(index + 1).is_some_and(|next| next.breaks == 0);
        match (words[index - 1].role, words[index].role) {
            (Role::Open(Holds::List), Role::Comment) => words[index].is_tight = is_followed,
            (Role::Comment, role) => {
                words[index].is_tight &= matches!(role, Role::Close | Role::Comma);
            }
            _ => {}
        }
    }
}

#[derive(Default)]
struct Bracket {
    /// Where it opened, if it is a block.
    block_opener: Option<usize>,
    statements: Vec<usize>,
    spans_lines: bool,
}

fn open_blocks(words: &mut [Word], text: &[u8]) {
    let (mut outer, mut inner) = (Vec::new(), Bracket::default());
    for index in 0..words.len() {
        let word = words[index].clone();
        inner.spans_lines |= word.breaks > 0 || word.text(text).contains(&b'\n');
        if word.closes() {
            let mut closed = std::mem::replace(&mut inner, outer.pop().unwrap_or_default());
            if let Some(opener) = closed.block_opener {
                closed.spans_lines |= closed.statements.len() > 1 || word.role == Role::Reopen;
                if closed.spans_lines {
                    let first = (opener + 1..index).find(|&at| words[at].role != Role::Comment);
                    first.into_iter().chain(closed.statements).for_each(|at| start_line(words, at));
                    words[index].breaks = 1;
                }
            }
            inner.spans_lines |= closed.spans_lines;
        }
        if matches!(word.place, Place::Statement(_)) {
            inner.statements.push(index);
        }
        if let Some(holds) = word.opens() {
            let block_opener = (holds == Holds::Statements).then_some(index);
            let spans_lines = word.role == Role::Reopen;
            let opened = Bracket { block_opener, statements: Vec::new(), spans_lines };
            outer.push(std::mem::replace(&mut inner, opened));
        }
    }
    inner.statements.into_iter().for_each(|at| start_line(words, at));
}

/// Sees that only comments come before this word on its line.
fn start_line(words: &mut [Word], index: usize) {
    let mut first = index;
    while first > 0 && words[first].breaks == 0 {
        first -= 1;
        if words[first].role != Role::Comment {
            words[index].breaks = 1;
            return;
        }
    }
}
