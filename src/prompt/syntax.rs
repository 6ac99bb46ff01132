//! What a prompt must know of an entry before it is part of a program.

use bumpalo::Bump;
use railyard_format::Language;
use railyard_namespace::Keyword;
use railyard_source::SourceId;

use super::script::{Entry, Frame, Section};

const SOURCE: SourceId = SourceId(0);
const AS_TYPED: Frame = ["", ""];

pub fn is_unfinished(language: Language, text: &str) -> bool {
    match language {
        Language::Relay => relay_is_unfinished(text),
        Language::TrainzScript => trainzscript_is_unfinished(text),
        Language::RailScript => {
            use Keyword::{Each, End, If, When, While};
            let keywords = railyard_railscript::parser::parse(&Bump::new(), SOURCE, text).keywords;
            is_open(
                keywords.iter().map(|it| it.0),
                |it| matches!(it, If | When | While | Each),
                |it| it == End,
            )
        }
        Language::Syntrax => {
            use railyard_syntrax::lexer::TokenKind::{Close, Open, UnclosedComment};
            let kinds =
                railyard_syntrax::lexer::tokens(SOURCE, text).into_iter().map(|token| token.kind);
            is_open(
                kinds,
                |kind| matches!(kind, Open(_) | UnclosedComment),
                |kind| matches!(kind, Close(_)),
            )
        }
    }
}

fn is_open<T: Copy>(
    all: impl Iterator<Item = T>,
    opens: fn(T) -> bool,
    closes: fn(T) -> bool,
) -> bool {
    all.map(|it| i64::from(opens(it)) - i64::from(closes(it))).sum::<i64>() > 0
}

fn relay_is_unfinished(text: &str) -> bool {
    use railyard_relay::lexer::{Kind::*, lex};
    let lexed = lex(SOURCE, text);
    let kinds = || lexed.tokens.iter().map(|token| token.kind).filter(|&kind| kind != End);
    let opens = |kind| matches!(kind, OpenParen | OpenBracket | QuestionBracket | OpenBrace);
    let long_quotes = lexed
        .tokens
        .iter()
        .filter(|it| matches!(it.kind, OpenQuote | CloseQuote) && it.end - it.start == 3);
    let is_open_comment =
        |comment: &str| comment.starts_with("/*") && !comment[2..].ends_with("*/");
    is_open(kinds(), opens, |kind| matches!(kind, CloseParen | CloseBracket | CloseBrace))
        || long_quotes.count() % 2 == 1
        || lexed.comments.last().is_some_and(|span| is_open_comment(&text[span.range()]))
        || matches!(
            kinds().next_back(),
            Some(Plus | Minus | Star | Slash | And | Or | Assign | Arrow | Coalesce)
        )
}

fn trainzscript_kinds(text: &str) -> Vec<railyard_trainzscript::lexer::Kind> {
    use railyard_trainzscript::lexer::{Kind, tokens};
    tokens(text.as_bytes(), 0..text.len())
        .map(|token| token.kind)
        .filter(|&kind| kind != Kind::Comment)
        .collect()
}

fn trainzscript_is_unfinished(text: &str) -> bool {
    use railyard_trainzscript::lexer::Kind::*;
    let kinds = trainzscript_kinds(text);
    let has_heading = matches!(kinds.first(), Some(If | For | While | Switch | Wait))
        || matches!(trainzscript_section(text).0, Section::Classes | Section::Methods);
    let opens = |kind| matches!(kind, OpenParen | OpenBracket | OpenBrace | UnclosedComment);
    is_open(kinds.iter().copied(), opens, |kind| {
        matches!(kind, CloseParen | CloseBracket | CloseBrace)
    }) || has_heading && !matches!(kinds.last(), Some(Semicolon | CloseBrace))
}

/// Where the text goes, and which of its tokens is the name that it declares.
fn trainzscript_section(text: &str) -> (Section, Option<usize>) {
    use railyard_trainzscript::lexer::Kind::*;
    let kinds = trainzscript_kinds(text);
    let modifiers = kinds
        .iter()
        .take_while(|it| matches!(it, Public | Static | Final | Game | Thread | Define))
        .count();
    match kinds[modifiers..] {
        [Include, ..] => (Section::Includes, None),
        [Class, ..] => (Section::Classes, Some(modifiers + 1)),
        [Void | Int | Float | Bool | String | Object | Name, Name, OpenParen, ..] => {
            (Section::Methods, Some(modifiers + 1))
        }
        [_, OpenBracket, CloseBracket, Name, OpenParen, ..] => {
            (Section::Methods, Some(modifiers + 3))
        }
        _ if modifiers > 0 => (Section::Methods, None),
        _ => (Section::Statements, None),
    }
}

/// The ways to make `text` part of the program. The first that compiles is the one meant.
pub fn readings(language: Language, text: &str) -> Vec<Entry> {
    let entry = Entry {
        text: text.to_owned(),
        frame: AS_TYPED,
        section: Section::Statements,
        declares: None,
    };
    let (entry, frames): (_, &[_]) = match language {
        Language::Relay => relay_readings(entry),
        Language::TrainzScript => trainzscript_readings(entry),
        Language::RailScript => (entry, &[AS_TYPED, ["LOG", ""]]),
        Language::Syntrax => (entry, &[AS_TYPED]),
    };
    frames.iter().map(|&frame| Entry { frame, ..entry.clone() }).collect()
}

fn relay_readings(entry: Entry) -> (Entry, &'static [Frame]) {
    use railyard_relay::tree::{ExprKind, StatementKind::*, TypeDeclaration};
    const SHOWN: Frame = ["{ let result_ = (", "); if result_ != null { print(result_) } }"];
    let arena = Bump::new();
    let (tree, errors) = railyard_relay::parser::parse(&arena, SOURCE, &entry.text);
    let (declares, frames): (_, &[_]) =
        match tree.statements.iter().map(|it| it.kind).collect::<Vec<_>>()[..] {
            // As a statement, a dictionary is taken for a block.
            [Block(_)] if !errors.is_empty() => (None, &[AS_TYPED, SHOWN]),
            _ if !errors.is_empty() || entry.text.ends_with(';') => (None, &[AS_TYPED]),
            [Function(name, _) | Type(&TypeDeclaration { name, .. })] => {
                (Some(name.text.to_owned()), &[AS_TYPED])
            }
            [Expression(value)] if !matches!(value.kind, ExprKind::Assign(_)) => (None, &[SHOWN]),
            _ => (None, &[AS_TYPED]),
        };
    (Entry { declares, ..entry }, frames)
}

fn trainzscript_readings(entry: Entry) -> (Entry, &'static [Frame]) {
    use railyard_trainzscript::lexer::{Kind::*, tokens};
    const ENDED: Frame = ["", ";"];
    const SHOWN: Frame = ["Interface.Print(\"\" + (", "));"];
    let ((section, name), text) = (trainzscript_section(&entry.text), entry.text.as_bytes());
    // A method's parameters are part of its name, so that an overload replaces nothing.
    let declares = name.map(|at| {
        let words = tokens(text, 0..text.len()).filter(|word| word.kind != Comment).skip(at);
        let heading =
            words.take_while(|word| !matches!(word.kind, IsClass | OpenBrace | CloseParen));
        heading
            .map(|word| text[word.start as usize..word.end as usize].escape_ascii().to_string())
            .collect()
    });
    let kinds = trainzscript_kinds(&entry.text);
    let frames: &[_] = match kinds.last() {
        _ if section != Section::Statements => &[AS_TYPED],
        None | Some(Semicolon | CloseBrace) => &[AS_TYPED],
        _ if kinds.contains(&Equal) => &[ENDED],
        _ => &[SHOWN, ENDED],
    };
    (Entry { section, declares, ..entry }, frames)
}
