//! Expressions, by precedence climbing.

use railyard_bytecode::{Arith, Comparison};
use railyard_source::Span;

use super::{List, Parser};
use crate::lexer::Kind;
use crate::tree::{
    Assign, Body, Expr, ExprKind, Operation, Operator, Step, StepKind, Target, Word,
};

/// From the loosest to the tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Loosest,
    Coalesce,
    Or,
    And,
    Equality,
    Relation,
    Range,
    Sum,
    Product,
}

impl<'a> Parser<'a> {
    pub(super) fn boxed_expression(&mut self) -> &'a Expr<'a> {
        self.arena.alloc(self.expression())
    }

    pub(super) fn expression(&mut self) -> Expr<'a> {
        if self.peek() == Kind::OpenParen && self.ahead(0).opens_arrow {
            return self.arrow();
        }
        let left = self.binary(Level::Loosest);
        if self.ahead(0).kind == Kind::Question {
            return self.conditional(left);
        }
        match self.peek() {
            Kind::Assign => self.assignment(left, None),
            Kind::PlusAssign => self.assignment(left, Some(Arith::Add)),
            Kind::MinusAssign => self.assignment(left, Some(Arith::Sub)),
            Kind::StarAssign => self.assignment(left, Some(Arith::Mul)),
            Kind::SlashAssign => self.assignment(left, Some(Arith::Div)),
            _ => left,
        }
    }

    /// An expression after a token that lets it start on the next line.
    fn continuation(&mut self) -> Expr<'a> {
        self.join_line();
        self.nested(Self::expression)
    }

    fn arrow(&mut self) -> Expr<'a> {
        let start = self.span();
        let params = self.params();
        if !self.eat_across_lines(Kind::Arrow) {
            self.expected("'=>'");
        }
        let function = self.function_from(start, params, |parser| match parser.ahead(0).kind {
            Kind::OpenBrace => Body::Block(parser.block()),
            _ => Body::Expression(parser.arena.alloc(parser.continuation())),
        });
        self.finish(start, ExprKind::Arrow(function))
    }

    fn conditional(&mut self, condition: Expr<'a>) -> Expr<'a> {
        self.advance();
        let if_true = self.continuation();
        let if_false = if self.eat_across_lines(Kind::Colon) {
            self.continuation()
        } else {
            self.expected("':' and the value for when the condition fails");
            self.invalid()
        };
        let parts = self.arena.alloc([condition, if_true, if_false]);
        self.finish(condition.span, ExprKind::Conditional(parts))
    }

    fn assignment(&mut self, left: Expr<'a>, operator: Option<Arith>) -> Expr<'a> {
        let target = self.target(left);
        let operator_span = self.advance();
        let value = self.continuation();
        let kind = target.map_or(ExprKind::Invalid, |target| {
            ExprKind::Assign(self.arena.alloc(Assign { target, operator, operator_span, value }))
        });
        self.finish(left.span, kind)
    }

    fn target(&mut self, left: Expr<'a>) -> Option<Target<'a>> {
        match left.kind {
            ExprKind::Name(name) if !left.is_self() => return Some(Target::Name(name)),
            ExprKind::Chain(base, steps @ [before @ .., last]) => {
                if let Some(step) = steps.iter().find(|step| step.is_null_safe) {
                    self.report(step.span, "a null-safe access cannot be assigned to");
                    return None;
                }
                let owner = before.last().map_or(*base, |step| Expr {
                    kind: ExprKind::Chain(base, before),
                    span: base.span.to(step.span),
                });
                match last.kind {
                    StepKind::Member(word) => return Some(Target::Member(owner, word)),
                    StepKind::Index(index) => return Some(Target::Index(owner, index, last.span)),
                    _ => {}
                }
            }
            _ => {}
        }
        self.report(left.span, "only a variable, a property or an element can be assigned to");
        None
    }

    /// Takes every operator that binds tighter than `floor`.
    fn binary(&mut self, floor: Level) -> Expr<'a> {
        let depth = self.depth;
        let mut left = self.unary();
        while self.peek() == Kind::As {
            left = self.type_operation(left);
        }
        // After `is Type`, nothing tighter can follow.
        let mut ceiling = Level::Product;
        loop {
            if self.peek() == Kind::Is && floor < Level::Relation {
                (left, ceiling) = (self.type_operation(left), Level::Relation);
                continue;
            }
            match self.infix() {
                Some((level, _)) if floor < level && level <= ceiling => {
                    left = self.operations(left, level);
                    ceiling = if level == Level::Range { Level::Relation } else { level };
                }
                _ => break,
            }
        }
        self.depth = depth;
        left
    }

    /// `as Type` or `is Type`. Each makes the tree one level deeper.
    fn type_operation(&mut self, value: Expr<'a>) -> Expr<'a> {
        let make = if self.peek() == Kind::As { ExprKind::As } else { ExprKind::Is };
        self.advance();
        self.join_line();
        self.descend();
        let kind = make(self.arena.alloc(value), self.arena.alloc(self.type_name()));
        self.finish(value.span, kind)
    }

    fn operations(&mut self, first: Expr<'a>, level: Level) -> Expr<'a> {
        let mut operations = List::new();
        while let Some((_, operator)) = self.infix().filter(|(found, _)| *found == level) {
            let span = self.advance();
            if !self.refuse_foreign_operator(span) {
                self.join_line();
            }
            let operand = self.nested(|parser| parser.binary(level));
            operations.push(Operation { operator, span, operand });
            if level == Level::Range {
                break;
            }
        }
        let kind = ExprKind::Binary(self.arena.alloc(first), self.keep(operations));
        self.finish(first.span, kind)
    }

    /// Says whether `operator` and the next token spell one that only other languages have.
    fn refuse_foreign_operator(&mut self, operator: Span) -> bool {
        let next = self.ahead(0);
        if next.start != operator.end {
            return false;
        }
        let message = match (next.kind, self.text_at(operator)) {
            (Kind::Plus, "+") => "Relay has no '++'; write '+= 1'",
            (Kind::Assign, "%") => "Relay has no '%='; write 'a = a % b'",
            (Kind::Assign, "==") => "Relay has no '==='; write '=='",
            (Kind::Assign, "!=") => "Relay has no '!=='; write '!='",
            (Kind::Star, "*") => "Relay has no '**'; write 'math.pow(a, b)'",
            (Kind::Minus, "-") if self.ahead(1).starts_line => "Relay has no '--'; write '-= 1'",
            _ => return false,
        };
        self.fail(operator, message);
        self.advance();
        true
    }

    fn infix(&self) -> Option<(Level, Operator)> {
        use Operator::Compare;
        Some(match self.ahead(0).kind {
            Kind::Coalesce => (Level::Coalesce, Operator::Coalesce),
            Kind::Or => (Level::Or, Operator::Or),
            Kind::And => (Level::And, Operator::And),
            Kind::Equal => (Level::Equality, Compare(Comparison::Eq)),
            Kind::NotEqual => (Level::Equality, Compare(Comparison::Ne)),
            Kind::Less => (Level::Relation, Compare(Comparison::Lt)),
            Kind::LessEqual => (Level::Relation, Compare(Comparison::Le)),
            Kind::Greater => (Level::Relation, Compare(Comparison::Gt)),
            Kind::GreaterEqual => (Level::Relation, Compare(Comparison::Ge)),
            Kind::UpTo => (Level::Range, Operator::Range { is_inclusive: false }),
            Kind::Through => (Level::Range, Operator::Range { is_inclusive: true }),
            Kind::Plus => (Level::Sum, Operator::Arith(Arith::Add)),
            // At the start of a line, a minus begins a new statement.
            Kind::Minus if self.peek() == Kind::Minus => (Level::Sum, Operator::Arith(Arith::Sub)),
            Kind::Star => (Level::Product, Operator::Arith(Arith::Mul)),
            Kind::Slash => (Level::Product, Operator::Arith(Arith::Div)),
            Kind::Percent => (Level::Product, Operator::Arith(Arith::Rem)),
            _ => return None,
        })
    }

    fn unary(&mut self) -> Expr<'a> {
        match self.peek() {
            Kind::Minus | Kind::Bang => self.prefixed(),
            _ => {
                let base = self.primary();
                self.postfix(base)
            }
        }
    }

    fn prefixed(&mut self) -> Expr<'a> {
        let is_minus = self.peek() == Kind::Minus;
        let start = self.advance();
        if is_minus && self.peek() == Kind::Integer {
            // The one literal that fits only with its sign. Negating it wraps to itself.
            if self.text_at(self.span()).parse() == Ok(1_u32 << 31) {
                let literal = Expr { kind: ExprKind::Integer(i32::MIN), span: self.advance() };
                let operand = self.postfix(literal);
                return self.negated(start, operand);
            }
        }
        let operand = self.nested(Self::unary);
        match is_minus {
            true => self.negated(start, operand),
            false => self.finish(start, ExprKind::Not(self.arena.alloc(operand))),
        }
    }

    fn negated(&mut self, minus: Span, operand: Expr<'a>) -> Expr<'a> {
        let kind = match operand.kind {
            ExprKind::Integer(value) => ExprKind::Integer(value.wrapping_neg()),
            ExprKind::Float(value) => ExprKind::Float(-value),
            _ => ExprKind::Negate(self.arena.alloc(operand)),
        };
        self.finish(minus, kind)
    }

    fn postfix(&mut self, base: Expr<'a>) -> Expr<'a> {
        let mut steps = List::new();
        loop {
            let (start, next) = (self.span(), self.ahead(0).kind);
            let kind = match (next, self.peek()) {
                (Kind::Dot | Kind::QuestionDot, _) => {
                    self.advance();
                    let word = self.member_name();
                    match self.peek() {
                        Kind::OpenParen => StepKind::Invoke(word, self.arguments()),
                        _ => StepKind::Member(word),
                    }
                }
                (Kind::QuestionBracket, _) | (_, Kind::OpenBracket) => {
                    StepKind::Index(self.bracketed(Kind::CloseBracket, Self::boxed_expression))
                }
                (_, Kind::OpenParen) => StepKind::Call(self.arguments()),
                _ => break,
            };
            let is_null_safe = matches!(next, Kind::QuestionDot | Kind::QuestionBracket);
            steps.push(Step { kind, is_null_safe, span: self.since(start) });
        }
        if steps.is_empty() {
            return base;
        }
        self.finish(base.span, ExprKind::Chain(self.arena.alloc(base), self.keep(steps)))
    }

    fn arguments(&mut self) -> &'a [Expr<'a>] {
        self.comma_list(Kind::CloseParen, Self::expression)
    }

    pub(super) fn member_name(&mut self) -> Word<'a> {
        if self.ahead(0).kind.is_word() { self.take_word() } else { self.word("a member's name") }
    }

    fn primary(&mut self) -> Expr<'a> {
        let start = self.span();
        let kind = match self.peek() {
            Kind::OpenQuote => return self.string(),
            Kind::OpenParen => {
                ExprKind::Group(self.bracketed(Kind::CloseParen, Self::boxed_expression))
            }
            Kind::OpenBracket => {
                ExprKind::Array(self.comma_list(Kind::CloseBracket, Self::expression))
            }
            Kind::OpenBrace => ExprKind::Dictionary(self.comma_list(Kind::CloseBrace, Self::pair)),
            _ => return self.atom(),
        };
        self.finish(start, kind)
    }

    fn pair(&mut self) -> (Expr<'a>, Expr<'a>) {
        let key = self.expression();
        let has_value = self.expect(Kind::Colon, "':' and this key's value");
        (key, if has_value { self.expression() } else { self.invalid() })
    }

    fn atom(&mut self) -> Expr<'a> {
        use Kind::*;
        let found = self.peek();
        if !matches!(found, Name | SelfValue | Super | Integer | Float | True | False | Null) {
            self.expected("a value");
            return self.invalid();
        }
        let word = self.take_word();
        let kind = match found {
            Name | SelfValue => {
                self.explain_foreign_name(word);
                ExprKind::Name(self.name_from(word))
            }
            Super => {
                let receiver = self.name_from(Word { text: "self", ..word });
                if !self.eat_across_lines(Dot) {
                    self.expected("'.' and a member of the parent class");
                    return self.invalid();
                }
                ExprKind::Super(self.arena.alloc((receiver, self.member_name())))
            }
            Integer => word.text.parse().map(ExprKind::Integer).unwrap_or_else(|_| {
                let message = "this is too large for an Integer, which ends at 2147483647; \
                               add '.0' to make it a Float";
                self.report(word.span, message);
                ExprKind::Invalid
            }),
            Float => word.text.parse().map_or(ExprKind::Invalid, ExprKind::Float),
            Null => ExprKind::Null,
            _ => ExprKind::Bool(found == True),
        };
        self.finish(word.span, kind)
    }

    fn explain_foreign_name(&mut self, word: Word<'a>) {
        let message = match self.peek() {
            Kind::Arrow => format!("an arrow's parameter needs parentheses: '({}) =>'", word.text),
            Kind::Name if word.text == "new" => "Relay has no 'new'; just call the class".into(),
            _ => return,
        };
        self.skipped_names.push(word.text);
        self.fail(word.span, message);
    }

    pub(super) fn invalid(&self) -> Expr<'a> {
        Expr { kind: ExprKind::Invalid, span: self.span() }
    }

    pub(super) fn finish(&self, start: Span, kind: ExprKind<'a>) -> Expr<'a> {
        Expr { kind, span: self.since(start) }
    }
}
