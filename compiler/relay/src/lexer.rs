//! Source text to tokens.
//!
//! Line breaks and comments are not tokens: each token says whether it starts a line, and the
//! comments are listed beside them. A string is several tokens, from its opening quote to its
//! closing one, with the tokens of each interpolation in between.
//!
//! Invariant: every opening quote and every `\(` has its closing token, even in broken source,
//! where that token is empty.

use logos::Logos;
use railyard_source::{Diagnostic, SourceId, Span};

pub struct Lexed {
    /// The last is always [`Kind::End`].
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub starts_line: bool,
    /// Whether this is the `(` of an arrow function's parameters.
    pub opens_arrow: bool,
    pub start: u32,
    pub end: u32,
}

#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\x0c]+")]
pub enum Kind {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")] Name,
    #[regex("[0-9]+")] Integer,
    #[regex(r"[0-9]+\.[0-9]+([eE][+-]?[0-9]+)?|[0-9]+[eE][+-]?[0-9]+")] Float,

    #[token("as")] As,
    #[token("break")] Break,
    #[token("case")] Case,
    #[token("catch")] Catch,
    #[token("class")] Class,
    #[token("continue")] Continue,
    #[token("default")] Default,
    #[token("else")] Else,
    #[token("enum")] Enum,
    #[token("export")] Export,
    #[token("false")] False,
    #[token("finally")] Finally,
    #[token("for")] For,
    #[token("func")] Func,
    #[token("if")] If,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("is")] Is,
    #[token("let")] Let,
    #[token("null")] Null,
    #[token("return")] Return,
    #[token("self")] SelfValue,
    #[token("static")] Static,
    #[token("super")] Super,
    #[token("switch")] Switch,
    #[token("throw")] Throw,
    #[token("true")] True,
    #[token("try")] Try,
    #[token("var")] Var,
    #[token("while")] While,
    #[token("yield")] Yield,

    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(";")] Semicolon,
    #[token(".")] Dot,
    #[token("?.")] QuestionDot,
    #[token("?[")] QuestionBracket,
    #[token("?")] Question,
    #[token("??")] Coalesce,
    #[token("=>")] Arrow,
    #[token("..<")] UpTo,
    #[token("...")] Through,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("!")] Bang,
    #[token("&&")] And,
    #[token("||")] Or,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,
    #[token("=")] Assign,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("*=")] StarAssign,
    #[token("/=")] SlashAssign,

    #[token("\"")] #[token("\"\"\"")] OpenQuote,
    /// Characters of a string, with their escapes as written.
    Characters,
    OpenInterpolation,
    CloseInterpolation,
    CloseQuote,

    #[token("\n")] LineBreak,
    #[token("//")] LineComment,
    #[token("/*")] BlockComment,
    /// Text that has been reported as an error.
    Invalid,
    End,
}

impl Kind {
    /// A name or a reserved word: either may follow a dot.
    pub fn is_word(self) -> bool {
        self == Kind::Name || (Kind::As as u8..=Kind::Yield as u8).contains(&(self as u8))
    }
}

pub fn lex(source: SourceId, text: &str) -> Lexed {
    let mut scanner = Scanner {
        source,
        text,
        lexer: Kind::lexer(text),
        out: Lexed {
            tokens: Vec::with_capacity(text.len() / 4),
            comments: Vec::new(),
            errors: Vec::new(),
        },
        starts_line: true,
        open_parens: Vec::new(),
        last_closed_paren: 0,
        interpolations: Vec::new(),
    };
    // Such a file would be one line, and a comment at its top would hide the whole script.
    match text.trim_end().find('\r').filter(|_| !text.contains('\n')) {
        Some(at) => {
            let message =
                "this file's lines end in a lone carriage return; save it with LF or CRLF";
            scanner.error(at..at + 1, message.into());
            scanner.push(Kind::End, at, at);
        }
        None => scanner.run(),
    }
    scanner.out
}

struct Scanner<'text> {
    source: SourceId,
    text: &'text str,
    lexer: logos::Lexer<'text, Kind>,
    out: Lexed,
    starts_line: bool,
    /// The token number of each `(` that is still open.
    open_parens: Vec<usize>,
    last_closed_paren: usize,
    interpolations: Vec<Interpolation>,
}

struct Interpolation {
    within: Quote,
    parens_outside: usize,
}

#[derive(Clone, Copy)]
struct Quote {
    start: usize,
    is_multiline: bool,
}

impl Scanner<'_> {
    fn run(&mut self) {
        while let Some(found) = self.lexer.next() {
            let start = self.lexer.span().start;
            match found {
                Ok(Kind::LineBreak) => {
                    self.abandon_strings(start, |quote| !quote.is_multiline);
                    self.starts_line = true;
                }
                Ok(Kind::LineComment) => self.line_comment(start),
                Ok(Kind::BlockComment) => self.block_comment(start),
                Ok(Kind::OpenQuote) => {
                    self.push_scanned(Kind::OpenQuote, start);
                    self.string(Quote { start, is_multiline: self.position() - start == 3 });
                }
                Ok(Kind::OpenParen) => {
                    self.open_parens.push(self.out.tokens.len());
                    self.push_scanned(Kind::OpenParen, start);
                }
                Ok(Kind::CloseParen) => self.close_paren(start),
                Ok(Kind::Arrow) => {
                    if self.out.tokens.last().is_some_and(|last| last.kind == Kind::CloseParen) {
                        self.out.tokens[self.last_closed_paren].opens_arrow = true;
                    }
                    self.push_scanned(Kind::Arrow, start);
                }
                Ok(kind) => self.push_scanned(kind, start),
                Err(()) => self.stray_character(start),
            }
        }
        let end = self.text.len();
        self.abandon_strings(end, |_| true);
        self.push(Kind::End, end, end);
    }

    fn line_comment(&mut self, start: usize) {
        let rest = self.lexer.remainder();
        let line = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        self.lexer.bump(line.trim_end_matches('\r').len());
        self.out.comments.push(Span::new(self.source, start..self.position()));
    }

    fn block_comment(&mut self, start: usize) {
        let rest = self.lexer.remainder();
        let length = rest.find("*/").map(|at| at + 2).unwrap_or_else(|| {
            self.error(start..start + 2, "this comment is never closed; end it with '*/'".into());
            rest.len()
        });
        self.lexer.bump(length);
        self.out.comments.push(Span::new(self.source, start..self.position()));
    }

    fn close_paren(&mut self, start: usize) {
        let open = self.open_parens.len();
        match self.interpolations.pop_if(|innermost| innermost.parens_outside == open) {
            Some(interpolation) => {
                self.push_scanned(Kind::CloseInterpolation, start);
                self.string(interpolation.within);
            }
            None => {
                self.last_closed_paren = self.open_parens.pop().unwrap_or(self.out.tokens.len());
                self.push_scanned(Kind::CloseParen, start);
            }
        }
    }

    /// Scans up to the closing quote or the next interpolation.
    fn string(&mut self, quote: Quote) {
        let start = self.position();
        let bytes = self.text.as_bytes();
        let mut at = start;
        let (ending, length) = loop {
            at += memchr::memchr3(b'"', b'\\', b'\n', &bytes[at..]).unwrap_or(bytes.len() - at);
            match bytes[at..] {
                [b'\\', b'(', ..] => break (Kind::OpenInterpolation, 2),
                [b'\\', b'"' | b'\\', ..] => at += 2,
                [b'"', ..] if !quote.is_multiline => break (Kind::CloseQuote, 1),
                [b'"', b'"', b'"', ..] => break (Kind::CloseQuote, 3),
                [b'\n', ..] if !quote.is_multiline => break (Kind::CloseQuote, 0),
                [] => break (Kind::CloseQuote, 0),
                _ => at += 1,
            }
        };
        self.lexer.bump(at + length - start);
        if at > start {
            self.push(Kind::Characters, start, at);
        }
        self.push(ending, at, at + length);
        if ending == Kind::OpenInterpolation {
            let parens_outside = self.open_parens.len();
            self.interpolations.push(Interpolation { within: quote, parens_outside });
        } else if length == 0 && self.interpolations.is_empty() {
            let message = match quote.is_multiline {
                true => "this string is never closed; end it with three quotes",
                false => "this string is not closed on its line; end it with a quote",
            };
            self.error(quote.start..quote.start + 1, message.into());
        }
    }

    /// Closes the strings whose interpolations cannot go on past `at`.
    fn abandon_strings(&mut self, at: usize, must_end: impl Fn(Quote) -> bool) {
        let mut outermost = None;
        while let Some(open) = self.interpolations.pop_if(|open| must_end(open.within)) {
            self.open_parens.truncate(open.parens_outside);
            self.push(Kind::CloseInterpolation, at, at);
            self.push(Kind::CloseQuote, at, at);
            outermost = Some(open.within.start);
        }
        if let Some(start) = outermost {
            let message = "this string has a '\\(' that is not closed; end it with ')'";
            self.error(start..start + 1, message.into());
        }
    }

    fn stray_character(&mut self, start: usize) {
        let Some(stray) = self.text[start..].chars().next() else { return };
        let after = start + stray.len_utf8();
        let line = self.text[after..].chars().take_while(|&next| next != '\n').take(200);
        // Taking a whole wrongly quoted string gives one error for it.
        let closers = ['\'', '`', '\u{2018}', '\u{2019}', '\u{201c}', '\u{201d}'];
        let mut end = after;
        if closers.contains(&stray) {
            let mut ends = line.scan(after, |at, next| {
                *at += next.len_utf8();
                Some((*at, next))
            });
            end = ends.find(|(_, next)| closers.contains(next)).map_or(after, |(at, _)| at);
        }
        self.lexer.bump(end.saturating_sub(self.position()));
        let follows_another = (self.out.tokens.last())
            .is_some_and(|last| last.kind == Kind::Invalid && !self.starts_line);
        if !follows_another {
            explain_stray(Span::new(self.source, start..after), stray).add_to(&mut self.out.errors);
        }
        if !stray.is_whitespace() {
            self.push_scanned(Kind::Invalid, start);
        }
    }

    fn position(&self) -> usize {
        self.lexer.span().end
    }

    fn push_scanned(&mut self, kind: Kind, start: usize) {
        self.push(kind, start, self.position());
    }

    fn push(&mut self, kind: Kind, start: usize, end: usize) {
        let starts_line = std::mem::take(&mut self.starts_line);
        let (start, end) = (start as u32, end as u32);
        self.out.tokens.push(Token { kind, starts_line, opens_arrow: false, start, end });
    }

    fn error(&mut self, range: std::ops::Range<usize>, message: String) {
        Diagnostic::error(Span::new(self.source, range), message).add_to(&mut self.out.errors);
    }
}

fn explain_stray(span: Span, stray: char) -> Diagnostic {
    let message = match stray {
        '\'' | '`' => "a string is written in double quotes".into(),
        '&' | '|' => format!("Relay has no '{stray}' operator; did you mean '{stray}{stray}'?"),
        '#' => "'#' has no meaning here; a comment starts with '//'".into(),
        _ if stray.is_alphabetic() => {
            format!("'{stray}' cannot be part of a name, which takes A to Z, digits and '_'")
        }
        _ => return Diagnostic::stray_character(span, stray),
    };
    Diagnostic::error(span, message)
}
