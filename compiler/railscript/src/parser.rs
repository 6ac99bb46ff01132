//! Tokens to a tree. There is always a tree, whatever the errors.
//!
//! After a syntax error the parser is *lost*: it takes no tokens and reports nothing until it
//! has skipped to a word that it can trust, so that one slip gives one message.

mod expression;
mod statement;
mod stray;

use std::cell::Cell;

use bumpalo::Bump;
use bumpalo::collections::Vec as ArenaVec;
use railyard_namespace::{Keyword, Tongue};
use railyard_source::{Diagnostic, SourceId, Span};

use crate::lexer::{Kind, Token, lex};
use crate::tree::{Meaning, Name, Script, Word};

/// How deep statements and expressions may lie within each other.
pub const MAX_NESTING: u32 = 256;

pub struct Parsed<'a> {
    pub script: Script<'a>,
    pub errors: Vec<Diagnostic>,
    /// The literal names after RUN and CALL and in `script[…]`.
    pub scripts_named: Vec<Word<'a>>,
    /// The tongue of the script's last translated keyword, for messages to speak.
    pub tongue: Tongue,
    /// Each word that is a keyword where it stands, in order.
    pub keywords: Vec<(Keyword, Span)>,
}

pub fn parse<'a>(arena: &'a Bump, source: SourceId, text: &'a str) -> Parsed<'a> {
    let mut tokens = lex(source, text);
    tokens.retain(|token| token.kind != Kind::Comment);
    let mut parser = Parser {
        arena,
        text,
        tokens,
        next: 0,
        depth: 0,
        lost: false,
        given_up: false,
        tongue: Tongue::English,
        keywords: Vec::new(),
        errors: Vec::new(),
        scripts_named: Vec::new(),
    };
    let script = parser.script();
    let Parser { errors, scripts_named, tongue, keywords, .. } = parser;
    Parsed { script, errors, scripts_named, tongue, keywords }
}

struct Parser<'a> {
    arena: &'a Bump,
    text: &'a str,
    tokens: Vec<Token>,
    next: usize,
    depth: u32,
    lost: bool,
    /// The nesting limit was passed, and the rest of the file skipped.
    given_up: bool,
    tongue: Tongue,
    keywords: Vec<(Keyword, Span)>,
    errors: Vec<Diagnostic>,
    scripts_named: Vec<Word<'a>>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token {
        self.tokens[self.next]
    }

    fn kind_ahead(&self, distance: usize) -> Kind {
        self.tokens.get(self.next + distance).map_or(Kind::End, |token| token.kind)
    }

    fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.span.range()]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next.saturating_sub(1)].span)
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = !self.lost && self.peek().kind == kind;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, kind: Kind, wanted: &str) {
        if !self.eat(kind) {
            self.expected(wanted);
        }
    }

    /// The keyword that comes next. A word that is not reserved is a name before `=`.
    fn keyword(&self) -> Option<Keyword> {
        let Kind::Word(Some(keyword)) = self.peek().kind else { return None };
        (keyword.is_reserved() || self.kind_ahead(1) != Kind::Equal).then_some(keyword)
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = !self.lost && self.keyword() == Some(keyword);
        if found {
            let token = self.advance();
            self.keywords.push((keyword, token.span));
            self.tongue = keyword.tongue_of(self.text_of(token)).unwrap_or(self.tongue);
        }
        found
    }

    fn expect_keyword(&mut self, keyword: Keyword) {
        if !self.eat_keyword(keyword) {
            let spellings = keyword.spellings().iter().copied();
            let problem = self.expectation(self.spell(keyword));
            self.lose(problem.suggest(self.text_of(self.peek()), spellings));
        }
    }

    fn spell(&self, keyword: Keyword) -> &'static str {
        keyword.spelling(self.tongue)
    }

    /// Any word, reserved or not.
    fn word(&mut self, wanted: &str) -> Option<Word<'a>> {
        let token = self.peek();
        if self.lost || !matches!(token.kind, Kind::Word(_)) {
            self.expected(wanted);
            return None;
        }
        self.advance();
        Some(Word { text: self.text_of(token), span: token.span })
    }

    fn variable_name(&mut self) -> Option<Name<'a>> {
        let reserved = self.keyword().filter(|keyword| keyword.is_reserved());
        let Word { text, span } = self.word("a variable's name")?;
        if let Some(keyword) = reserved {
            let english = keyword.spelling(Tongue::English);
            let help = format!("it means {english}, and all three languages are always accepted");
            let problem = Diagnostic::error(
                span,
                format!("'{text}' is a reserved word, so it cannot name a variable"),
            );
            self.lose(if text.eq_ignore_ascii_case(english) {
                problem
            } else {
                problem.help(help)
            });
            return None;
        }
        Some(Name { text, span, meaning: Cell::new(Meaning::Unknown) })
    }

    /// One or more items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> &'a [T] {
        let mut items = ArenaVec::new_in(self.arena);
        loop {
            items.extend(item(self));
            if !self.eat(Kind::Comma) {
                return items.into_bump_slice();
            }
        }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.depth;
        self.deepen();
        let result = parse(self);
        self.depth = outer;
        result
    }

    fn deepen(&mut self) {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            self.report(Diagnostic::error(self.peek().span, message));
            (self.lost, self.given_up) = (true, true);
            self.next = self.tokens.len() - 1;
        }
    }

    fn expected(&mut self, wanted: &str) {
        self.lose(self.expectation(wanted));
    }

    /// If the next token is on a later line, the gap before it is the likelier culprit.
    fn expectation(&self, wanted: &str) -> Diagnostic {
        let found = self.peek();
        if let Some(problem) = self.stray(found) {
            return problem;
        }
        let span = match self.tokens[..self.next].last() {
            Some(last) if found.starts_line => Span { start: last.span.end, ..last.span },
            _ => found.span,
        };
        Diagnostic::error(span, format!("expected {wanted}, but found {}", self.describe(found)))
    }

    fn describe(&self, token: Token) -> String {
        match token.kind {
            Kind::End => "the end of the script".to_owned(),
            Kind::Text => "quoted text".to_owned(),
            _ => format!("'{}'", self.text_of(token)),
        }
    }

    fn lose(&mut self, problem: Diagnostic) {
        if !self.lost {
            self.report(problem);
        }
        self.lost = true;
    }

    fn report(&mut self, problem: Diagnostic) {
        if !self.given_up {
            problem.add_to(&mut self.errors);
        }
    }

    /// If lost, skips to the next line that may start a statement, or to a word that opens or
    /// closes a block. Tokens from `first` on belong to the broken statement.
    fn recover(&mut self, first: usize) {
        use Keyword::{Do, Else, End, If, Then, When, While};
        while self.lost && self.peek().kind != Kind::End {
            let token = self.peek();
            let trusted = match token.kind {
                Kind::Word(Some(Then | Do | Else | End | If | When | While)) => true,
                Kind::Word(_) => token.starts_line && self.starts_statement(),
                _ => false,
            };
            if trusted && self.next > first {
                break;
            }
            self.advance();
        }
        self.lost = self.given_up;
    }
}
