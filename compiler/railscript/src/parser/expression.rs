//! Expressions, from the loosest operator to the tightest.

use std::cell::Cell;

use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};
use railyard_bytecode::{Arith, Comparison};
use railyard_namespace::{Domain, Keyword, ObjectType};
use railyard_source::{Diagnostic, Span};

use super::Parser;
use crate::lexer::{Kind, Token};
use crate::tree::{Access, Expr, ExprKind, Meaning, Name, Term, Typed, Word};

type Parse<'a> = fn(&mut Parser<'a>) -> &'a Expr<'a>;

impl<'a> Parser<'a> {
    pub(super) fn expression(&mut self) -> &'a Expr<'a> {
        let expr =
            self.nested(|parser| parser.joined(Keyword::Or, Self::conjunction, ExprKind::Or));
        // In `a == 1`, the type of `a` alone would be a second, misleading error.
        let Some(problem) = self.stray(self.peek()) else { return expr };
        self.lose(problem);
        self.node(expr.span, ExprKind::Error)
    }

    fn conjunction(&mut self) -> &'a Expr<'a> {
        self.joined(Keyword::And, Self::negation, ExprKind::And)
    }

    fn joined(
        &mut self,
        joiner: Keyword,
        operand: Parse<'a>,
        kind: fn(&'a [&'a Expr<'a>]) -> ExprKind<'a>,
    ) -> &'a Expr<'a> {
        let first = operand(self);
        let mut operands = ArenaVec::new_in(self.arena);
        while self.eat_keyword(joiner) {
            operands.extend(operands.is_empty().then_some(first));
            operands.push(operand(self));
        }
        if operands.is_empty() {
            first
        } else {
            self.node(first.span, kind(operands.into_bump_slice()))
        }
    }

    fn negation(&mut self) -> &'a Expr<'a> {
        let start = self.peek().span;
        if self.eat_keyword(Keyword::Not) || self.eat(Kind::Bang) {
            let operand = self.nested(Self::negation);
            return self.node(start, ExprKind::Not(operand));
        }
        let left = self.sum();
        let Some(comparison) = self.comparison() else { return left };
        self.advance();
        let right = self.sum();
        if self.comparison().is_some() {
            let problem =
                Diagnostic::error(self.peek().span, "one comparison cannot follow another");
            self.lose(
                problem.help(format!("join two comparisons with {}", self.spell(Keyword::And))),
            );
        }
        self.node(start, ExprKind::Compare(left, comparison, right))
    }

    fn comparison(&self) -> Option<Comparison> {
        Some(match self.peek().kind {
            _ if self.lost => return None,
            Kind::Equal => Comparison::Eq,
            Kind::NotEqual => Comparison::Ne,
            Kind::Less => Comparison::Lt,
            Kind::LessOrEqual => Comparison::Le,
            Kind::Greater => Comparison::Gt,
            Kind::GreaterOrEqual => Comparison::Ge,
            _ => return None,
        })
    }

    fn sum(&mut self) -> &'a Expr<'a> {
        self.arithmetic([(Kind::Plus, Arith::Add), (Kind::Minus, Arith::Sub)], Self::product)
    }

    fn product(&mut self) -> &'a Expr<'a> {
        self.arithmetic([(Kind::Star, Arith::Mul), (Kind::Slash, Arith::Div)], Self::unary)
    }

    fn arithmetic(&mut self, operators: [(Kind, Arith); 2], operand: Parse<'a>) -> &'a Expr<'a> {
        let first = operand(self);
        let mut terms = ArenaVec::new_in(self.arena);
        loop {
            let operator_span = self.peek().span;
            match operators.into_iter().find(|&(kind, _)| self.eat(kind)) {
                Some((_, operator)) => {
                    terms.push(Term { operator, operator_span, operand: operand(self) })
                }
                None if terms.is_empty() => return first,
                None => {
                    return self
                        .node(first.span, ExprKind::Arithmetic(first, terms.into_bump_slice()));
                }
            }
        }
    }

    fn unary(&mut self) -> &'a Expr<'a> {
        let start = self.peek().span;
        if !self.eat(Kind::Minus) {
            return self.postfix();
        }
        let operand = self.nested(Self::unary);
        self.node(start, ExprKind::Negate(operand))
    }

    pub(super) fn postfix(&mut self) -> &'a Expr<'a> {
        let (mut object, outer) = (self.primary(), self.depth);
        while self.eat(Kind::Dot) {
            self.deepen();
            let kind = self.access(object).map_or(ExprKind::Error, ExprKind::Property);
            object = self.node(object.span, kind);
        }
        self.depth = outer;
        object
    }

    fn access(&mut self, object: &'a Expr<'a>) -> Option<&'a Access<'a>> {
        let (mut word, mut function) = (self.word("a property's name")?, None);
        if word.text.eq_ignore_ascii_case("function") {
            self.expect(Kind::OpenBracket, "'[' and the function's number");
            function = Some(self.expression());
            self.expect(Kind::CloseBracket, "']'");
            self.expect(Kind::Dot, "'.active' or '.name'");
            word = self.word("'active' or 'name'")?;
        }
        Some(self.arena.alloc(Access { object, function, word, property: Cell::new(None) }))
    }

    pub(super) fn primary(&mut self) -> &'a Expr<'a> {
        let token = self.peek();
        let kind = match token.kind {
            _ if self.lost => ExprKind::Error,
            Kind::Whole | Kind::Decimal => self.number(),
            Kind::Text => ExprKind::Text(self.quoted()),
            _ if self.eat_keyword(Keyword::True) => ExprKind::Boolean(true),
            _ if self.eat_keyword(Keyword::False) => ExprKind::Boolean(false),
            _ if self.eat_keyword(Keyword::Null) => ExprKind::Null,
            _ if self.eat(Kind::OpenParen) => {
                let inner = self.expression();
                self.expect(Kind::CloseParen, "')'");
                ExprKind::Parenthesized(inner)
            }
            Kind::Word(Some(Keyword::Call | Keyword::Reserve | Keyword::Release))
                if !token.starts_line =>
            {
                let message = format!("{} cannot be part of an expression", self.text_of(token));
                self.lose(
                    Diagnostic::error(token.span, message)
                        .help("store its result in a variable first"),
                );
                ExprKind::Error
            }
            Kind::Word(keyword) if !keyword.is_some_and(Keyword::is_reserved) => {
                self.name_or_selector()
            }
            _ => {
                self.expected("a value");
                ExprKind::Error
            }
        };
        self.node(token.span, kind)
    }

    fn name_or_selector(&mut self) -> ExprKind<'a> {
        let token = self.advance();
        let (text, span) = (self.text_of(token), token.span);
        if !self.eat(Kind::OpenBracket) {
            return ExprKind::Name(Name { text, span, meaning: Cell::new(Meaning::Unknown) });
        }
        let domain = self.domain(Word { text, span });
        let name = self.expression();
        self.expect(Kind::CloseBracket, "']'");
        if let (Some(ObjectType::Of(Domain::Script)), ExprKind::Text(text)) = (domain, &name.kind) {
            self.scripts_named.push(Word { text, span: name.span });
        }
        domain.map_or(ExprKind::Error, |domain| ExprKind::Select(domain, name))
    }

    pub(super) fn domain(&mut self, word: Word) -> Option<ObjectType> {
        let domain = ObjectType::named(word.text);
        if domain.is_none() {
            let problem =
                Diagnostic::error(word.span, format!("no domain is named '{}'", word.text));
            self.report(problem.suggest(word.text, ObjectType::all().map(ObjectType::name)));
        }
        domain
    }

    fn number(&mut self) -> ExprKind<'a> {
        let token = self.advance();
        let digits = self.text_of(token);
        let (number, limit) = match token.kind {
            Kind::Whole => {
                (digits.parse().ok().map(ExprKind::Whole), "an INT is at most 9223372036854775807")
            }
            _ => {
                let value = digits.parse().ok().filter(|value: &f64| value.is_finite());
                (value.map(ExprKind::Decimal), "a DECIMAL has at most 308 digits before its point")
            }
        };
        number.unwrap_or_else(|| {
            self.report(Diagnostic::error(
                token.span,
                format!("this number is out of range: {limit}"),
            ));
            ExprKind::Error
        })
    }

    /// Takes a [`Kind::Text`] token and gives its value.
    pub(super) fn quoted(&mut self) -> &'a str {
        let token = self.advance();
        let written = self.text_of(token);
        let inside = &written[1..written.len() - 1];
        if inside.contains('\\') { self.unescape(token, inside) } else { inside }
    }

    fn unescape(&mut self, token: Token, inside: &str) -> &'a str {
        let mut value = ArenaString::with_capacity_in(inside.len(), self.arena);
        let mut characters = inside.char_indices();
        while let Some((at, character)) = characters.next() {
            let escaped = if character == '\\' { characters.next() } else { None };
            value.push(match escaped.map(|(_, escaped)| escaped) {
                None => character,
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(same @ ('"' | '\\')) => same,
                Some(other) => {
                    let start = token.span.start as usize + 1 + at;
                    let span = Span::new(token.span.source, start..start + 1 + other.len_utf8());
                    let problem = Diagnostic::error(span, format!("'\\{other}' is not an escape"));
                    self.report(
                        problem.help(
                            "write \\\\ for a backslash; the others are \\n, \\r, \\t and \\\"",
                        ),
                    );
                    other
                }
            });
        }
        value.into_bump_str()
    }

    fn node(&self, start: Span, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.arena.alloc(Expr { kind, span: self.since(start), ty: Cell::new(Typed::Unknown) })
    }
}
