//! Syntrax. Words that were run together stay so, and no line is wrapped, because the mod takes a
//! program as one line.

use bumpalo::Bump;
use railyard_source::{Diagnostic, SourceId};
use railyard_syntrax::check::dialect_comment;
use railyard_syntrax::lexer::TokenKind;
use railyard_syntrax::parser::parse;

use super::without_errors;
use crate::words::{Holds, Place, Role, Style, Word, Words};

pub fn words(source: SourceId, text: &str) -> Result<Words<'_>, Vec<Diagnostic>> {
    use TokenKind::{Ampersand, Close, Open};
    let (arena, mut errors) = (Bump::new(), Vec::new());
    let tokens = parse(&arena, source, text, &mut errors).tokens;
    without_errors(errors)?;
    // On the first line, the comment would choose the dialect.
    let keeps_first_line = tokens.first().is_some_and(|&first| {
        dialect_comment(text, first).is_some() && text[..first.span.start as usize].contains('\n')
    });
    let style =
        Style { block_indent: 2, wraps_long_lines: false, keeps_first_line, ..Style::USUAL };
    let mut words = Words { text: text.as_bytes(), code: vec![], comments: vec![], style };
    for (index, token) in tokens.iter().enumerate() {
        let role = match token.kind {
            kind if kind.is_comment() => {
                words.comments.push(token.span.range());
                continue;
            }
            Open(_) => Role::Open(Holds::Statements),
            Close(_) => Role::Close,
            _ => Role::Plain,
        };
        let is_tight = tokens[..index].last().is_some_and(|before| {
            matches!(
                (before.kind, token.kind),
                (Open(_) | Ampersand, _) | (_, Close(_) | Ampersand)
            ) || before.span.end == token.span.start
        });
        words.code.push(Word {
            place: Place::Clause(0),
            is_tight,
            ..Word::new(token.span.range(), role)
        });
    }
    Ok(words)
}
