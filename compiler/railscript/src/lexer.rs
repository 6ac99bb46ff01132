//! Text to tokens. Comments are kept, and every character that is not white space is in a token.

use logos::Logos;
use railyard_namespace::Keyword;
use railyard_source::{SourceId, Span};

/// The last token is always [`Kind::End`].
pub fn lex(source: SourceId, text: &str) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut previous_end = 0;
    for (kind, range) in Kind::lexer(text).spanned() {
        let starts_line =
            previous_end == 0 || text[previous_end..range.start].contains(['\n', '\r']);
        previous_end = range.end;
        let kind = kind.unwrap_or(Kind::Stray);
        tokens.push(Token { kind, span: Span::new(source, range), starts_line });
    }
    let span = Span::new(source, previous_end..previous_end);
    tokens.push(Token { kind: Kind::End, span, starts_line: true });
    tokens
}

/// Source text without its comments and line breaks, cut short after about `limit` bytes.
pub(crate) fn one_line(text: &str, limit: usize) -> String {
    let (mut line, mut previous_end) = (String::new(), 0);
    for (_, range) in Kind::lexer(text).spanned().filter(|(kind, _)| *kind != Ok(Kind::Comment)) {
        line.extend((range.start > previous_end).then_some(' '));
        previous_end = range.end;
        if line.len() + range.len() > limit {
            return line + "...";
        }
        line.push_str(&text[range]);
    }
    line
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub span: Span,
    /// The grammar ignores lines, but they show where to go on after an error.
    pub starts_line: bool,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0C]+")]
pub enum Kind {
    #[regex(r"(--|//|#)[^\r\n]*", allow_greedy = true)]
    Comment,
    /// With the keyword that it would be, where the grammar can take one.
    #[regex(r"[\p{L}_][\p{L}\p{Nd}_]*", |lexer| Keyword::named(lexer.slice()))]
    Word(Option<Keyword>),
    #[regex("[0-9]+")]
    Whole,
    #[regex(r"[0-9]+\.[0-9]+")]
    Decimal,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*""#)]
    Text,
    #[regex(r#""([^"\\\r\n]|\\[^\r\n])*\\?"#)]
    UnclosedText,
    #[token("(")]
    OpenParen,
    #[token(")")]
    CloseParen,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token(".")]
    Dot,
    #[token(",")]
    Comma,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("!")]
    Bang,
    #[token("=")]
    Equal,
    #[token("!=")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    /// A character that has no use, or another language's operator.
    #[regex(r"==|<>|:=|&&|\|\|")]
    Stray,
    End,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(text: &str) -> Vec<Kind> {
        lex(SourceId(0), text).iter().map(|token| token.kind).collect()
    }

    #[test]
    fn two_minus_signs_start_a_comment() {
        assert_eq!(kinds("5--3\r1"), [Kind::Whole, Kind::Comment, Kind::Whole, Kind::End]);
    }

    #[test]
    fn text_stops_at_the_end_of_its_line() {
        assert_eq!(kinds("\"a\\\n\"#\\\"\""), [Kind::UnclosedText, Kind::Text, Kind::End]);
    }

    #[test]
    fn a_point_without_digits_is_not_part_of_a_number() {
        assert_eq!(
            kinds("1.für"),
            [Kind::Whole, Kind::Dot, Kind::Word(Some(Keyword::For)), Kind::End]
        );
    }
}
