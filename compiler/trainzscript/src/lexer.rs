//! Bytes to tokens. A file may be in any code page, so only ASCII has a meaning.

use std::ops::Range;

use logos::{Lexer, Logos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

/// The tokens of `text[within]`, comments included.
pub fn tokens(text: &[u8], within: Range<usize>) -> impl Iterator<Item = Token> {
    let has_mark = within.start == 0 && text.starts_with("\u{feff}".as_bytes());
    let mut lexer = Kind::lexer(&text[..within.end]);
    lexer.bump(if has_mark { 3 } else { within.start });
    lexer.spanned().map(|(kind, span)| Token {
        kind: kind.unwrap_or(Kind::Stray),
        start: span.start as u32,
        end: span.end as u32,
    })
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(utf8 = false, skip r"[ \t\r\n\x0C]+")]
#[rustfmt::skip]
pub enum Kind {
    #[token("//", line_comment)] #[token("/*", block_comment)] Comment,
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Name,
    /// A name that only the built-in library may use.
    #[regex(r"\$[A-Za-z_][A-Za-z0-9_]*")] HiddenName,
    #[regex("[0-9]+|0[xX][0-9A-Fa-f]+")] IntLiteral,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[fF]?")]
    #[regex(r"[0-9]+([eE][+-]?[0-9]+[fF]?|[fF])")] FloatLiteral,
    #[token("'", |lexer| quoted(lexer, b'\'', Kind::CharLiteral))] CharLiteral,
    #[token("\"", |lexer| quoted(lexer, b'"', Kind::StringLiteral))] StringLiteral,

    #[token("and")] And,
    #[token("bool")] Bool,
    #[token("break")] Break,
    #[token("case")] Case,
    #[token("cast")] Cast,
    #[token("class")] Class,
    #[token("continue")] Continue,
    #[token("default")] Default,
    #[token("define")] Define,
    #[token("else")] Else,
    #[token("false")] False,
    #[token("final")] Final,
    #[token("float")] Float,
    #[token("for")] For,
    #[token("game")] Game,
    #[token("goto")] Goto,
    #[token("if")] If,
    #[token("include")] Include,
    #[token("inherited")] Inherited,
    #[token("int")] Int,
    #[token("isclass")] IsClass,
    #[token("legacy_compatibility")] LegacyCompatibility,
    #[token("mandatory")] Mandatory,
    #[token("me")] Me,
    #[token("native")] Native,
    #[token("new")] New,
    #[token("null")] Null,
    #[token("object")] Object,
    #[token("obsolete")] Obsolete,
    #[token("on")] On,
    #[token("or")] Or,
    #[token("public")] Public,
    #[token("return")] Return,
    #[token("secured")] Secured,
    #[token("static")] Static,
    #[token("string")] String,
    #[token("switch")] Switch,
    #[token("thread")] Thread,
    #[token("true")] True,
    #[token("void")] Void,
    #[token("wait")] Wait,
    #[token("while")] While,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("!")] Bang,
    #[token("~")] Tilde,
    #[token("++")] PlusPlus,
    #[token("--")] MinusMinus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,
    #[token("==")] EqualEqual,
    #[token("!=")] BangEqual,
    #[token("&")] Ampersand,
    #[token("^")] Caret,
    #[token("|")] Bar,
    #[token("=")] Equal,
    #[regex(r"[-+*/%&|^]=")] CompoundEqual,

    // Habits from other languages, which the parser corrects by name.
    #[token("&&")] DoubleAmpersand,
    #[token("||")] DoubleBar,
    #[token("?")] Question,

    /// A string or character that its line ends inside.
    UnclosedQuote,
    UnclosedComment,
    /// Bytes that start no token.
    #[regex(b"[\x80-\xFF]+")] Stray,
    /// Follows the last token, for the parser's sake.
    End,
}

impl Kind {
    pub fn is_keyword(self) -> bool {
        (Kind::And as u8..=Kind::While as u8).contains(&(self as u8))
    }
}

fn line_comment(lexer: &mut Lexer<'_, Kind>) {
    let rest = lexer.remainder();
    lexer.bump(memchr::memchr2(b'\r', b'\n', rest).unwrap_or(rest.len()));
}

fn block_comment(lexer: &mut Lexer<'_, Kind>) -> Kind {
    let rest = lexer.remainder();
    let close = memchr::memmem::find(rest, b"*/");
    lexer.bump(close.map_or(rest.len(), |at| at + 2));
    if close.is_some() { Kind::Comment } else { Kind::UnclosedComment }
}

fn quoted(lexer: &mut Lexer<'_, Kind>, quote: u8, closed: Kind) -> Kind {
    let mut escaped = false;
    let rest = lexer.remainder();
    let stop = rest.iter().position(|&byte| {
        let stops = matches!(byte, b'\r' | b'\n') || byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        stops
    });
    let length = stop.unwrap_or(rest.len());
    let (length, kind) = if rest.get(length) == Some(&quote) {
        (length + 1, closed)
    } else {
        (length, Kind::UnclosedQuote)
    };
    lexer.bump(length);
    kind
}

#[cfg(test)]
mod tests {
    use super::Kind::*;

    fn kinds(text: &[u8]) -> Vec<super::Kind> {
        super::tokens(text, 0..text.len()).map(|token| token.kind).collect()
    }

    #[test]
    fn every_form_of_float_is_one_token() {
        assert_eq!(kinds(b"1.5 1.5f .5 2. 10.f 3f 1e3 2.5e-3"), [FloatLiteral; 8]);
    }

    #[test]
    fn comments_and_strings_hold_any_byte() {
        let text = b"\xEF\xBB\xBF/* \xFF */ \"\xE0\\\"\" // \xC0\r\n'\\''";
        assert_eq!(kinds(text), [Comment, StringLiteral, Comment, CharLiteral]);
    }

    #[test]
    fn a_string_stops_at_the_end_of_its_line() {
        assert_eq!(kinds(b"\"open\\\nx /* y"), [UnclosedQuote, Name, UnclosedComment]);
    }
}
