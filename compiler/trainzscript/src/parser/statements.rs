//! Blocks and statements.

use railyard_source::Diagnostic;

use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::tree::{Block, Expr, Statement, StatementKind};

impl<'a> Parser<'a> {
    pub(super) fn block(&mut self) -> Parsed<Block<'a>> {
        let start = self.expect(Kind::OpenBrace, "'{'")?;
        let mut statements = Vec::new();
        while !matches!(self.peek(), Kind::CloseBrace | Kind::End) {
            if matches!(self.peek(), Kind::Public | Kind::Thread | Kind::Class) {
                break;
            }
            match self.statement() {
                Ok(statement) => statements.push(statement),
                Err(_) => self.recover(),
            }
        }
        if !self.eat(Kind::CloseBrace) {
            if self.recoveries == 0 {
                self.report(Diagnostic::error(start, "this '{' is never closed"));
            } else {
                self.unexpected::<()>("'}'").ok();
            }
            self.recoveries += 1;
        }
        Ok(Block { statements: self.arena.alloc_slice_copy(&statements), span: self.since(start) })
    }

    fn statement(&mut self) -> Parsed<Statement<'a>> {
        let start = self.here();
        let kind = self.nested(Self::statement_kind)?;
        Ok(Statement { kind, span: self.since(start) })
    }

    fn body(&mut self) -> Parsed<&'a Statement<'a>> {
        Ok(self.arena.alloc(self.statement()?))
    }

    fn statement_kind(&mut self) -> Parsed<StatementKind<'a>> {
        match self.peek() {
            Kind::OpenBrace => self.block().map(StatementKind::Block),
            Kind::If => self.conditional(),
            Kind::For => self.for_loop(),
            Kind::While => Ok(StatementKind::While(self.subject()?, self.body()?)),
            Kind::Switch => Ok(StatementKind::Switch(self.subject()?, self.block()?)),
            Kind::Wait => {
                self.advance();
                self.expect(Kind::OpenParen, "'()' after 'wait'")?;
                self.expect(Kind::CloseParen, "')'")?;
                self.block().map(StatementKind::Wait)
            }
            Kind::Case | Kind::Default | Kind::On => self.label(),
            Kind::Name if self.peek_at(1) == Kind::Colon => self.label(),
            _ => self.simple_statement(),
        }
    }

    /// A keyword, and the expression in parentheses after it.
    fn subject(&mut self) -> Parsed<&'a Expr<'a>> {
        self.advance();
        self.expect(Kind::OpenParen, "'('")?;
        let subject = self.boxed()?;
        self.expect(Kind::CloseParen, "')'")?;
        Ok(subject)
    }

    fn conditional(&mut self) -> Parsed<StatementKind<'a>> {
        let mut arms = Vec::new();
        let otherwise = loop {
            arms.push((*self.subject()?, self.statement()?));
            if !self.eat(Kind::Else) {
                break None;
            }
            if self.peek() != Kind::If {
                break Some(self.body()?);
            }
        };
        Ok(StatementKind::If { arms: self.arena.alloc_slice_copy(&arms), otherwise })
    }

    fn for_loop(&mut self) -> Parsed<StatementKind<'a>> {
        self.advance();
        self.expect(Kind::OpenParen, "'('")?;
        if self.at_declaration() {
            let message = "a 'for' cannot declare a variable; declare it before the loop";
            self.report(Diagnostic::error(self.here(), message));
            self.recoveries += 1;
            self.type_name()?;
        }
        let start = self.expressions_until(Kind::Semicolon, "';'")?;
        let condition = if self.peek() == Kind::Semicolon { None } else { Some(self.boxed()?) };
        self.expect(Kind::Semicolon, "';'")?;
        let step = self.expressions_until(Kind::CloseParen, "')'")?;
        Ok(StatementKind::For { start, condition, step, body: self.body()? })
    }

    fn label(&mut self) -> Parsed<StatementKind<'a>> {
        let (kind, word) = (self.peek(), self.word());
        let label = match kind {
            Kind::Case => StatementKind::Case(self.boxed()?),
            Kind::Default => StatementKind::Default,
            Kind::On => {
                let major = self.string_literal("a message's major name, in double quotes")?;
                self.expect(Kind::Comma, "',' and a minor name, which may be \"\"")?;
                let minor = self.string_literal("a message's minor name, in double quotes")?;
                let message = self.eat(Kind::Comma).then(|| self.name("a Message variable"));
                StatementKind::On { major, minor, message: message.transpose()? }
            }
            _ => StatementKind::Label(word),
        };
        self.expect(Kind::Colon, "':'")?;
        Ok(label)
    }

    /// A statement that ends in `;`.
    fn simple_statement(&mut self) -> Parsed<StatementKind<'a>> {
        self.refuse_foreign_statement()?;
        if self.at_declaration() {
            let ty = self.type_name()?;
            return self.variables(ty).map(StatementKind::Declaration);
        }
        let kind = if self.peek() == Kind::Semicolon {
            StatementKind::Empty
        } else if self.eat(Kind::Break) {
            StatementKind::Break
        } else if self.eat(Kind::Continue) {
            StatementKind::Continue
        } else if self.eat(Kind::Goto) {
            StatementKind::Goto(self.name("the name of a label")?)
        } else if self.eat(Kind::Return) {
            let is_bare = matches!(self.peek(), Kind::Semicolon | Kind::CloseBrace);
            StatementKind::Return(if is_bare { None } else { Some(self.boxed()?) })
        } else {
            StatementKind::Expressions(self.separated(Self::expression)?)
        };
        self.semicolon()?;
        Ok(kind)
    }

    fn refuse_foreign_statement(&mut self) -> Parsed<()> {
        let message = match (self.bytes(self.here()), self.peek_at(1)) {
            (b"do", Kind::OpenBrace | Kind::Name) => {
                "TrainzScript has no 'do' loop; write 'while (true)' and leave it with 'break'"
            }
            (b"try", Kind::OpenBrace) => {
                "TrainzScript has no 'try'; test for the problem first with 'if'"
            }
            (b"define", _) => "a 'define' belongs in the class, outside any method",
            _ => return Ok(()),
        };
        self.report(Diagnostic::error(self.here(), message));
        // The `catch` or `while` that follows is part of the same slip.
        if self.peek_at(1) == Kind::OpenBrace {
            self.recover();
        }
        Err(super::Reported)
    }
}
