//! Relay. A string is one word, interpolations and all.

use bumpalo::Bump;
use railyard_relay::lexer::{Kind, Token, lex};
use railyard_relay::parser::parse;
use railyard_relay::tree::{Body, ExprKind, Function, MemberKind, Statement, StatementKind};
use railyard_source::{Diagnostic, SourceId};

use super::{space, without_errors};
use crate::words::{Holds, Place, Role, Style, Word, Words};

pub fn words(source: SourceId, text: &str) -> Result<Words<'_>, Vec<Diagnostic>> {
    let arena = Bump::new();
    let (tree, errors) = parse(&arena, source, text);
    without_errors(errors)?;
    let tokens = significant(lex(source, text).tokens);
    let code = (0..tokens.len()).map(|index| word(&tokens, index)).collect();
    let mut words = Words { text: text.as_bytes(), code, comments: vec![], style: Style::USUAL };
    let is_in_string =
        |at: u32| tokens.get(words.index_at(at)).is_some_and(|it| (it.start..it.end).contains(&at));
    let comments = tree.comments.iter().filter(|comment| !is_in_string(comment.start));
    words.comments = comments.map(|comment| comment.range()).collect();

    place_statements(&mut words, tree.statements);
    for statement in tree.statements {
        statement.walk(&mut |expression| match expression.kind {
            ExprKind::Arrow(function) => place_body(&mut words, function),
            ExprKind::Dictionary(_) => open_list(&mut words, expression.span.start),
            ExprKind::Conditional([_, _, otherwise]) => {
                mark_else_colon(&mut words, otherwise.span.start)
            }
            _ => {}
        });
    }
    space(&mut words, |words, index| is_tight(&tokens, words, index));
    Ok(words)
}

/// Makes each string one `OpenQuote`, and each keyword that names a member a `Name`.
fn significant(tokens: Vec<Token>) -> Vec<Token> {
    let (mut kept, mut open_strings) = (Vec::<Token>::new(), 0);
    for mut token in tokens.into_iter().filter(|token| token.kind != Kind::End) {
        match kept.last_mut() {
            Some(string) if open_strings > 0 => string.end = token.end,
            last => {
                let after_dot =
                    last.is_some_and(|it| matches!(it.kind, Kind::Dot | Kind::QuestionDot));
                token.kind = if after_dot { Kind::Name } else { token.kind };
                kept.push(token);
            }
        }
        match token.kind {
            Kind::OpenQuote => open_strings += 1,
            Kind::CloseQuote => open_strings -= 1,
            _ => {}
        }
    }
    kept
}

fn word(tokens: &[Token], index: usize) -> Word {
    use Kind::*;
    let token = tokens[index];
    let role = match token.kind {
        OpenBrace => Role::Open(Holds::Statements),
        OpenParen | OpenBracket | QuestionBracket => Role::Open(Holds::List),
        CloseBrace | CloseParen | CloseBracket => Role::Close,
        Comma => Role::Comma,
        Plus | And | Or | Coalesce => Role::Joiner,
        _ => Role::Plain,
    };
    let place = match token.kind {
        OpenBrace if index > 0 && tokens[index - 1].kind == Arrow => Place::Within,
        OpenBrace | Else | Catch | Finally => Place::Clause(0),
        _ => Place::Within,
    };
    Word { place, ..Word::new(token.start as usize..token.end as usize, role) }
}

fn open_list(words: &mut Words<'_>, start: u32) {
    if let Some(brace) = words.at(start) {
        brace.role = Role::Open(Holds::List);
        if brace.place != Place::Statement(0) {
            brace.place = Place::Within;
        }
    }
}

/// Every other colon is tight. Until spacing is done, the flag marks this one out.
fn mark_else_colon(words: &mut Words<'_>, operand: u32) {
    if words.at(operand).is_some() {
        let colon = words.index_at(operand) - 1;
        words.code[colon].is_tight = true;
    }
}

fn place_statements(words: &mut Words<'_>, statements: &[Statement<'_>]) {
    for statement in statements {
        words.place(statement.span.start, Place::Statement(0));
        match statement.declaration().kind {
            StatementKind::Function(_, function) => place_body(words, function),
            StatementKind::Switch { cases, .. } => {
                for case in cases {
                    words.place(case.keyword.start, Place::Statement(-1));
                    place_statements(words, case.body.statements);
                    // `case 1: return "one"` may stay on one line.
                    if let [only] = case.body.statements {
                        words.place(only.span.start, Place::Clause(0));
                    }
                }
            }
            StatementKind::Type(declaration) => {
                for item in declaration.items.unwrap_or_default() {
                    words.place(item.name.span.start, Place::Clause(0));
                }
                for member in declaration.members {
                    words.place(member.span.start, Place::Statement(0));
                    for function in member.functions() {
                        let is_accessor = matches!(member.kind, MemberKind::Computed { .. });
                        if let Some(word) = words.at(function.span.start).filter(|_| is_accessor)
                            && word.role == Role::Plain
                        {
                            word.place = Place::Statement(0);
                        }
                        place_body(words, function);
                    }
                }
            }
            _ => statement.for_each_block(|block| place_statements(words, block.statements)),
        }
    }
}

fn place_body(words: &mut Words<'_>, function: &Function<'_>) {
    if let Body::Block(block) = function.body {
        place_statements(words, block.statements);
    }
}

fn is_tight(tokens: &[Token], words: &Words<'_>, index: usize) -> bool {
    use Kind::*;
    let ends_value = |index: usize| {
        matches!(tokens[index].kind, Name | Integer | Float | OpenQuote | True | False | Null)
            || matches!(tokens[index].kind, SelfValue | Super)
            || words.code[index].closes()
    };
    let is_prefix = |index: usize| {
        index == 0 || words.code[index].place != Place::Within || !ends_value(index - 1)
    };
    // In `operator [] (index)` and `operator []= (index, value)`.
    let follows_operator = |distance: usize| {
        let word = index.checked_sub(distance).map(|index| &words.code[index]);
        word.is_some_and(|it| it.place == Place::Statement(0) && it.text(words.text) == b"operator")
    };
    match (tokens[index - 1].kind, tokens[index].kind) {
        (_, OpenBracket) if follows_operator(1) => false,
        (CloseBracket, Assign) => follows_operator(3),
        (_, Colon) => !words.code[index].is_tight,
        (_, Semicolon | Dot | QuestionDot | QuestionBracket | UpTo | Through) => true,
        (Dot | QuestionDot | UpTo | Through | Bang, _) => true,
        (Minus, _) => is_prefix(index - 1),
        (CloseBracket, OpenParen) if follows_operator(3) => false,
        (_, OpenParen | OpenBracket) => ends_value(index - 1),
        _ => false,
    }
}
