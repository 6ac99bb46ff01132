//! Syntrax. Its only names are refs, which belong to the whole file.

use std::path::Path;

use ahash::AHashMap;
use bumpalo::Bump;
use railyard_source::{Session, SourceId, Span};
use railyard_syntrax::lexer::TokenKind;
use railyard_syntrax::parser::parse;
use railyard_syntrax::words::{Keyword, WORDS};

use crate::cursor::Cursor;
use crate::index::{Found, Kind, Symbol};

pub fn find(
    arena: &Bump,
    session: &mut Session,
    path: &Path,
    cursor: Option<&Cursor<'_>>,
) -> Option<(SourceId, Found)> {
    let (source, text) = session.load_text(path, None)?;
    let tokens = parse(arena, source, &text, &mut session.diagnostics).tokens;
    let (mut found, mut refs, mut is_set) = (Found::default(), AHashMap::new(), false);
    for token in tokens {
        let (span, written) = (token.span, &text[token.span.range()]);
        match token.kind {
            TokenKind::Ref => {
                let (span, name) = (Span { start: span.start + 1, ..span }, &written[1..]);
                let declared = *refs.entry(name).or_insert(span);
                let mut symbol =
                    Symbol::declared(name, declared, Kind::Variable, format!("ref {written}"));
                // A ref that is used before it is set comes from a file of saved refs.
                symbol.fixed = (!is_set).then_some("it is loaded from outside this program");
                found.declare(symbol.in_outline(declared));
                found.mention(span, declared);
            }
            TokenKind::Variable => {
                let symbol = Symbol::built_in(written, Kind::Constant, written);
                found.mention_anew(
                    span,
                    symbol.meaning("Set with --var. $tN is the rails under N cars."),
                );
            }
            TokenKind::Word(_) => {
                let spelled = if written == "*" { "x" } else { written };
                found.mention_anew(span, words().find(|word| word.name == spelled)?);
            }
            TokenKind::Number => found.lexemes.push((span, Kind::Number)),
            kind if kind.is_comment() => {
                found.lexemes.push((span, Kind::Comment));
                continue;
            }
            _ => {}
        }
        is_set = matches!(token.kind, TokenKind::Word(Keyword::SetRef(_)));
    }
    found.offers = match cursor {
        Some(cursor) if text[..cursor.word_start as usize].ends_with('@') => {
            let is_elsewhere = |span: &&Span| span.start != cursor.word_start;
            refs.values()
                .filter(is_elsewhere)
                .filter_map(|&span| found.declared_at(span).cloned())
                .collect()
        }
        Some(_) => words().collect(),
        None => Vec::new(),
    };
    Some((source, found))
}

fn words() -> impl Iterator<Item = Symbol> {
    WORDS.iter().flat_map(|&(spellings, meaning)| {
        spellings
            .iter()
            .map(move |word| Symbol::built_in(word, Kind::Keyword, *word).meaning(meaning))
    })
}
