//! TrainzScript. A brace stays on the line where its author put it.

use bumpalo::Bump;
use railyard_source::{Diagnostic, SourceId};
use railyard_trainzscript::lexer::{Kind, tokens};
use railyard_trainzscript::parser::parse;
use railyard_trainzscript::tree::{Block, Member, Statement, StatementKind};

use super::{space, without_errors};
use crate::words::{Holds, Place, Role, Style, Word, Words};

/// Two spaces to a block, as in the game's own scripts.
const STYLE: Style = Style { block_indent: 2, ..Style::USUAL };

pub fn words(source: SourceId, text: &[u8]) -> Result<Words<'_>, Vec<Diagnostic>> {
    let arena = Bump::new();
    let (file, errors) = parse(&arena, source, text);
    without_errors(errors)?;
    let comments = file.comments.iter().map(|comment| comment.range()).collect();
    let (kinds, code): (Vec<_>, _) = tokens(text, 0..text.len())
        .filter(|token| token.kind != Kind::Comment)
        .map(|token| {
            (token.kind, Word::new(token.start as usize..token.end as usize, role(token.kind)))
        })
        .unzip();
    let mut words = Words { text, code, comments, style: STYLE };
    place_declarations(&mut words, &kinds);
    for member in file.classes.iter().flat_map(|class| class.members) {
        if let Member::Method(method) = member {
            method.body.into_iter().for_each(|body| place_block(&mut words, body, 0));
        }
    }
    space(&mut words, |words, index| is_tight(&kinds, words, index));
    Ok(words)
}

fn role(kind: Kind) -> Role {
    match kind {
        Kind::OpenBrace => Role::Open(Holds::Statements),
        Kind::OpenParen | Kind::OpenBracket => Role::Open(Holds::List),
        Kind::CloseBrace | Kind::CloseParen | Kind::CloseBracket => Role::Close,
        Kind::Comma => Role::Comma,
        Kind::Plus | Kind::And | Kind::Or => Role::Joiner,
        _ => Role::Plain,
    }
}

/// Outside methods, a declaration starts wherever the one before it ended.
fn place_declarations(words: &mut Words<'_>, kinds: &[Kind]) {
    use Kind::*;
    let mut depth = 0;
    for (index, word) in words.code.iter_mut().enumerate() {
        let starts = matches!(kinds[..index], [] | [.., Semicolon | OpenBrace | CloseBrace])
            || matches!(kinds[..index], [.., Include, StringLiteral]);
        word.place = match kinds[index] {
            _ if depth > 1 => Place::Within,
            OpenBrace => Place::Clause(0),
            CloseBrace | Semicolon => Place::Within,
            _ if starts => Place::Statement(0),
            _ => Place::Within,
        };
        match kinds[index] {
            OpenBrace => depth += 1,
            CloseBrace => depth -= 1,
            _ => {}
        }
    }
}

fn place_block(words: &mut Words<'_>, block: Block<'_>, level: i16) {
    use StatementKind::{Block, Case, Default, Empty, On};
    words.place(block.span.start, Place::Clause(level));
    let (mut body_level, mut after_label) = (0, false);
    for statement in block.statements {
        let is_label = matches!(statement.kind, Case(_) | Default | On { .. });
        let (level, place): (_, fn(i16) -> Place) = match statement.kind {
            _ if is_label => (0, Place::Statement),
            Block(_) if after_label => (0, Place::Clause),
            _ => (body_level, Place::Statement),
        };
        place_statement(words, statement, level);
        if !matches!(statement.kind, Empty) {
            words.place(statement.span.start, place(level));
        }
        (body_level, after_label) = (body_level.max(is_label.into()), is_label);
    }
}

/// Places what is inside a statement that stands at `level`.
fn place_statement(words: &mut Words<'_>, statement: &Statement<'_>, level: i16) {
    use StatementKind::*;
    match statement.kind {
        Block(block) | Switch(_, block) | Wait(block) => place_block(words, block, level),
        While(_, body) | For { body, .. } => place_body(words, body, level),
        If { arms, otherwise } => {
            for (number, (_, body)) in arms.iter().enumerate() {
                place_body(words, body, level);
                let after = words.index_at(body.span.end - 1) + 1;
                // The `else`, and the `if` after it.
                let clause_words = if number + 1 < arms.len() { 2 } else { otherwise.iter().len() };
                for word in &mut words.code[after..after + clause_words] {
                    word.place = Place::Clause(level);
                }
            }
            otherwise.into_iter().for_each(|body| place_body(words, body, level));
        }
        _ => {}
    }
}

fn place_body(words: &mut Words<'_>, body: &Statement<'_>, level: i16) {
    let level = if matches!(body.kind, StatementKind::Block(_)) { level } else { level + 1 };
    words.place(body.span.start, Place::Clause(level));
    place_statement(words, body, level);
}

fn is_tight(kinds: &[Kind], words: &Words<'_>, index: usize) -> bool {
    use Kind::*;
    let is_type = |kind| matches!(kind, Int | Float | Bool | String | Object);
    let ends_cast = |end: usize| match kinds[..end] {
        [.., OpenParen, kind, CloseParen] => is_type(kind),
        [.., Cast, Less, _, Greater] | [.., Cast, Less, _, OpenBracket, CloseBracket, Greater] => {
            true
        }
        _ => false,
    };
    let ends_operand = |end: usize| {
        let last = kinds[..end].iter().rfind(|kind| !matches!(kind, PlusPlus | MinusMinus));
        let is_value = matches!(last, Some(Name | IntLiteral | FloatLiteral | CharLiteral))
            || matches!(last, Some(StringLiteral | True | False | Null | Me))
            || matches!(last, Some(CloseParen | CloseBracket));
        is_value && !ends_cast(end) && words.code[end].place == Place::Within
    };
    match (kinds[index - 1], kinds[index]) {
        (_, Semicolon | Colon | Dot) | (Dot | Bang | Tilde, _) => true,
        (Cast, Less) => true,
        _ if matches!(kinds[..index], [.., Cast, Less]) => true,
        (_, Greater) => ends_cast(index + 1),
        (_, PlusPlus | MinusMinus) if ends_operand(index) => true,
        (Plus | Minus | PlusPlus | MinusMinus, _) => !ends_operand(index - 1),
        _ if ends_cast(index) => true,
        (Inherited | IsClass | Wait | Obsolete, OpenParen) => true,
        (before, OpenParen | OpenBracket) => is_type(before) || ends_operand(index),
        _ => false,
    }
}
