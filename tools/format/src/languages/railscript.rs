//! RailScript, whose brackets are words: THEN and DO open a block, and END closes it.

use bumpalo::Bump;
use railyard_namespace::{Keyword, Tongue};
use railyard_railscript::lexer::{Kind, lex};
use railyard_railscript::parser::parse;
use railyard_railscript::tree::{Block, StmtKind};
use railyard_source::{Diagnostic, SourceId};

use super::{space, without_errors};
use crate::words::{Holds, Place, Role, Style, Word, Words};

pub fn words(
    source: SourceId,
    text: &str,
    tongue: Option<Tongue>,
) -> Result<Words<'_>, Vec<Diagnostic>> {
    let arena = Bump::new();
    let parsed = parse(&arena, source, text);
    without_errors(parsed.errors)?;
    let mut words =
        Words { text: text.as_bytes(), code: vec![], comments: vec![], style: Style::USUAL };
    let mut kinds = Vec::new();
    for token in lex(source, text) {
        let role = match token.kind {
            Kind::End => break,
            Kind::Comment => {
                words.comments.push(token.span.range());
                continue;
            }
            Kind::OpenParen | Kind::OpenBracket => Role::Open(Holds::List),
            Kind::CloseParen | Kind::CloseBracket => Role::Close,
            Kind::Comma => Role::Comma,
            Kind::Plus => Role::Joiner,
            _ => Role::Plain,
        };
        // Only the parser knows whether a word is a keyword where it stands.
        kinds.push(if let Kind::Word(_) = token.kind { Kind::Word(None) } else { token.kind });
        words.code.push(Word::new(token.span.range(), role));
    }
    for (keyword, span) in parsed.keywords {
        let index = words.index_at(span.start);
        kinds[index] = Kind::Word(Some(keyword));
        shape_keyword(&mut words.code[index], keyword, tongue);
    }
    place_statements(&mut words, parsed.script.body);
    space(&mut words, |_, index| is_tight(&kinds, index));
    Ok(words)
}

fn shape_keyword(word: &mut Word, keyword: Keyword, tongue: Option<Tongue>) {
    word.respelling = tongue.map(|tongue| keyword.spelling(tongue));
    (word.role, word.place) = match keyword {
        Keyword::Then | Keyword::Do => (Role::Open(Holds::Statements), Place::Clause(0)),
        Keyword::Else => (Role::Reopen, Place::Clause(0)),
        Keyword::End => (Role::Close, Place::Within),
        Keyword::And | Keyword::Or => (Role::Joiner, Place::Within),
        Keyword::Until => (Role::Plain, Place::Clause(0)),
        Keyword::Params | Keyword::Returns => (Role::Plain, Place::Statement(0)),
        _ => (Role::Plain, Place::Within),
    };
}

fn place_statements(words: &mut Words<'_>, block: Block<'_>) {
    for statement in block {
        words.place(statement.span.start, Place::Statement(0));
        match &statement.kind {
            StmtKind::If { then, otherwise, .. } | StmtKind::When { then, otherwise, .. } => {
                place_statements(words, then);
                otherwise.iter().for_each(|otherwise| place_statements(words, otherwise.body));
            }
            StmtKind::While { body, .. } | StmtKind::ForEach { body, .. } => {
                place_statements(words, body)
            }
            _ => {}
        }
    }
}

fn is_tight(kinds: &[Kind], index: usize) -> bool {
    use Kind::*;
    let ends_value = |kind| match kind {
        Word(keyword) => {
            matches!(keyword, None | Some(Keyword::True | Keyword::False | Keyword::Null))
        }
        _ => matches!(kind, Whole | Decimal | Text | CloseParen | CloseBracket),
    };
    match kinds[..=index] {
        [.., Dot | OpenBracket] | [.., Dot | Bang, _] => true,
        [.., before, Minus, _] => !ends_value(before),
        _ => false,
    }
}
