//! A script's header and statements.

use std::cell::Cell;

use bumpalo::collections::Vec as ArenaVec;
use railyard_namespace::{Keyword, ObjectType, Type};
use railyard_source::{Diagnostic, Span};

use super::Parser;
use crate::lexer::{Kind, Token};
use crate::tree::{
    Block, Booking, Call, Callee, Declared, Else, Expr, ExprKind, Rhs, Script, Stmt, StmtKind,
    Trigger, TypeName, Word,
};

const MAX_PARAMS: usize = 255;

const STATEMENTS: [Keyword; 18] = {
    use Keyword::*;
    [
        If, When, While, For, Set, Log, Wait, Play, Prompt, Drive, Run, Call, Return, Reserve,
        Release, Switch, Trigger, Listen,
    ]
};

const PRIMITIVES: [(&str, Type); 4] = [
    ("INT", Type::Int),
    ("STRING", Type::Text),
    ("BOOLEAN", Type::Boolean),
    ("EVENT", Type::Event),
];

impl<'a> Parser<'a> {
    pub(super) fn script(&mut self) -> Script<'a> {
        let mut body = ArenaVec::new_in(self.arena);
        while matches!(self.keyword(), Some(Keyword::Trigger | Keyword::Listen)) {
            body.push(self.statement());
        }
        let first = self.next;
        let params =
            if self.eat_keyword(Keyword::Params) { self.list(Self::declared) } else { &[] };
        if let Some(extra) = params.get(MAX_PARAMS) {
            self.too_many_params(extra.name.span);
        }
        self.recover(first);
        let (first, keyword) = (self.next, self.peek().span);
        let returns = self.eat_keyword(Keyword::Returns).then(|| {
            let ty = self.type_name().ty;
            TypeName { ty, span: self.since(keyword) }
        });
        self.recover(first);
        while self.peek().kind != Kind::End {
            body.push(self.statement());
        }
        Script { params, returns, body: body.into_bump_slice() }
    }

    fn block(&mut self) -> Block<'a> {
        self.nested(|parser| {
            let mut body = ArenaVec::new_in(parser.arena);
            while !matches!(
                parser.peek().kind,
                Kind::End | Kind::Word(Some(Keyword::Else | Keyword::End))
            ) {
                body.push(parser.statement());
            }
            body.into_bump_slice()
        })
    }

    /// Takes at least one token, and leaves the parser no longer lost.
    fn statement(&mut self) -> Stmt<'a> {
        let (first, start) = (self.next, self.peek().span);
        let kind = self.statement_kind().unwrap_or(StmtKind::Error);
        let was_lost = self.lost;
        self.recover(first);
        // The block of a statement whose keyword was misspelt. Its END is no second error.
        if was_lost && (self.eat_keyword(Keyword::Then) || self.eat_keyword(Keyword::Do)) {
            self.block();
            self.otherwise();
            self.eat_keyword(Keyword::End);
        }
        Stmt { kind, span: self.since(start) }
    }

    pub(super) fn starts_statement(&self) -> bool {
        let keyword = self.keyword();
        let opens = keyword.is_some_and(|keyword| {
            STATEMENTS.contains(&keyword) || matches!(keyword, Keyword::Params | Keyword::Returns)
        });
        let declares = type_named(self.text_of(self.peek())).is_some()
            && matches!(self.kind_ahead(1), Kind::Word(_));
        opens || declares || self.kind_ahead(1) == Kind::Equal || self.starts_declaration()
    }

    fn starts_declaration(&self) -> bool {
        matches!((self.kind_ahead(1), self.kind_ahead(2)), (Kind::Word(_), Kind::Equal))
    }

    fn statement_kind(&mut self) -> Option<StmtKind<'a>> {
        let (opening, second) = (self.peek(), self.kind_ahead(1));
        let is_word = matches!(opening.kind, Kind::Word(_));
        match self.keyword() {
            _ if is_word && second == Kind::Equal => {
                let name = self.variable_name()?;
                self.advance();
                Some(StmtKind::Assign(name, self.rhs()?))
            }
            Some(Keyword::Switch) if self.starts_declaration() => self.declaration(),
            Some(keyword) if STATEMENTS.contains(&keyword) => {
                self.eat_keyword(keyword);
                self.after_keyword(keyword, opening)
            }
            Some(Keyword::Params | Keyword::Returns) => {
                let message = format!("{} stands in the wrong place", self.text_of(opening));
                let help =
                    "a script starts with one PARAMS, then one RETURNS, before any statement";
                self.lose(Diagnostic::error(opening.span, message).help(help));
                None
            }
            None if is_word && matches!(second, Kind::Dot | Kind::OpenBracket) => {
                let message = format!(
                    "a statement cannot start with an object; writing a property needs {}",
                    self.spell(Keyword::Set)
                );
                self.lose(Diagnostic::error(opening.span, message));
                None
            }
            None if is_word
                && (self.starts_declaration() || type_named(self.text_of(opening)).is_some())
                && self.misspelt_keyword().is_none() =>
            {
                self.declaration()
            }
            _ => {
                self.not_a_statement();
                None
            }
        }
    }

    /// The keyword that the next word is probably a slip for.
    fn misspelt_keyword(&self) -> Option<&'static str> {
        let word = self.text_of(self.peek());
        let keywords = STATEMENTS.iter().chain(&[Keyword::Else, Keyword::End]);
        let spellings = keywords.flat_map(|keyword| keyword.spellings()).copied();
        type_named(word).is_none().then(|| railyard_source::closest(word, spellings)).flatten()
    }

    fn not_a_statement(&mut self) {
        let found = self.peek();
        let problem = self.stray(found).unwrap_or_else(|| {
            let described = self.describe(found);
            match (self.keyword(), self.misspelt_keyword()) {
                (Some(Keyword::End | Keyword::Else), _) => Diagnostic::error(
                    found.span,
                    format!("this {described} belongs to no open statement"),
                ),
                (keyword, near) => {
                    let problem = Diagnostic::error(
                        found.span,
                        format!("expected a statement, but found {described}"),
                    );
                    match near.filter(|_| keyword.is_none()) {
                        Some(near) => problem.help(format!("did you mean '{near}'?")),
                        None => problem,
                    }
                }
            }
        });
        self.lose(problem);
    }

    fn after_keyword(&mut self, keyword: Keyword, opening: Token) -> Option<StmtKind<'a>> {
        Some(match keyword {
            Keyword::Trigger => StmtKind::Trigger(self.list(Self::trigger)),
            Keyword::Listen => StmtKind::Listen(self.expression()),
            Keyword::Log => StmtKind::Log(self.expression()),
            Keyword::Wait => StmtKind::Wait(self.expression()),
            Keyword::Play => StmtKind::Play(self.expression()),
            Keyword::Return => StmtKind::Return(self.expression()),
            Keyword::Set => {
                let target = self.postfix();
                self.expect(Kind::Equal, "'='");
                StmtKind::Set { target, value: self.expression() }
            }
            Keyword::Prompt => {
                let question = self.expression();
                StmtKind::Prompt { question, target: self.eat(Kind::Comma).then(|| self.postfix()) }
            }
            Keyword::If => {
                let condition = self.expression();
                let (then, otherwise) = (self.body(Keyword::Then), self.otherwise());
                self.close(opening);
                StmtKind::If { condition, then, otherwise }
            }
            Keyword::When => {
                let (condition, until) = (self.expression(), self.clause(Keyword::Until));
                let (then, otherwise) = (self.body(Keyword::Do), self.otherwise());
                self.close(opening);
                StmtKind::When { condition, until, then, otherwise }
            }
            Keyword::While => {
                let (condition, body) = (self.expression(), self.body(Keyword::Do));
                self.close(opening);
                StmtKind::While { condition, body }
            }
            Keyword::For => self.for_each(opening)?,
            Keyword::Drive => self.drive()?,
            Keyword::Run if self.eat_keyword(Keyword::This) => StmtKind::RunThis,
            Keyword::Run => StmtKind::Run(self.call(opening)?),
            Keyword::Call => StmtKind::Call(self.call(opening)?),
            Keyword::Switch => self.switch(),
            _ => StmtKind::Booking(self.booking(opening)),
        })
    }

    fn declaration(&mut self) -> Option<StmtKind<'a>> {
        let declared = self.declared()?;
        self.expect(Kind::Equal, "'=' and the variable's first value");
        // The variable is declared even so, or each use of it would be another error.
        let value = self.rhs().unwrap_or_else(|| Rhs::Expr(self.expression()));
        Some(StmtKind::Declare(declared, value))
    }

    fn declared(&mut self) -> Option<Declared<'a>> {
        Some(Declared { ty: self.type_name(), name: self.variable_name()? })
    }

    fn type_name(&mut self) -> TypeName {
        let span = self.peek().span;
        let Some(word) = self.word("a type") else { return TypeName { ty: None, span } };
        let ty = type_named(word.text);
        if ty.is_none() {
            let objects: Vec<_> = ObjectType::all().map(|ty| ty.to_string()).collect();
            let names =
                PRIMITIVES.iter().map(|(name, _)| *name).chain(objects.iter().map(String::as_str));
            let problem =
                Diagnostic::error(span, format!("no variable can have the type '{}'", word.text));
            self.report(problem.help("the types are INT, STRING, BOOLEAN, EVENT and those of objects, such as BLOCK").suggest(word.text, names));
        }
        TypeName { ty, span }
    }

    fn rhs(&mut self) -> Option<Rhs<'a>> {
        let opening = self.peek();
        Some(if self.eat_keyword(Keyword::Call) {
            Rhs::Call(self.call(opening)?)
        } else if self.eat_keyword(Keyword::Reserve) || self.eat_keyword(Keyword::Release) {
            Rhs::Booking(self.booking(opening))
        } else {
            Rhs::Expr(self.expression())
        })
    }

    fn trigger(&mut self) -> Option<Trigger<'a>> {
        let object = self.primary();
        if !matches!(object.kind, ExprKind::Select(..) | ExprKind::Error) {
            let problem = Diagnostic::error(object.span, "TRIGGER needs an object's event");
            self.lose(problem.help("as in feedback[\"K31\"].onOccupied"));
        }
        self.expect(Kind::Dot, "'.' and an event");
        Some(Trigger { object, word: self.word("an event")?, event: Cell::new(None) })
    }

    /// The statements after THEN or DO.
    fn body(&mut self, opener: Keyword) -> Block<'a> {
        if !self.eat_keyword(opener) {
            self.expect_keyword(opener);
            self.recover(0);
            let _ = self.eat_keyword(Keyword::Then) || self.eat_keyword(Keyword::Do);
        }
        self.block()
    }

    fn otherwise(&mut self) -> Option<Else<'a>> {
        let keyword = self.peek().span;
        self.eat_keyword(Keyword::Else).then(|| Else { keyword, body: self.block() })
    }

    fn close(&mut self, opening: Token) {
        let opened = self.text_of(opening);
        while let Some(extra) = self.otherwise() {
            let message = format!(
                "the {opened} around this {} has no room for it",
                self.spell(Keyword::Else)
            );
            self.report(
                Diagnostic::error(extra.keyword, message).label(opening.span, "it starts here"),
            );
        }
        if !self.eat_keyword(Keyword::End) {
            let tongue = Keyword::named(opened).and_then(|keyword| keyword.tongue_of(opened));
            let end = Keyword::End.spelling(tongue.unwrap_or(self.tongue));
            self.report(Diagnostic::error(opening.span, format!("this {opened} has no {end}")));
        }
    }

    fn clause(&mut self, keyword: Keyword) -> Option<&'a Expr<'a>> {
        self.eat_keyword(keyword).then(|| self.expression())
    }

    fn for_each(&mut self, opening: Token) -> Option<StmtKind<'a>> {
        self.expect_keyword(Keyword::Each);
        let item = self.variable_name();
        self.expect_keyword(Keyword::In);
        let span = self.peek().span;
        let domain = self.word("a domain, as in block[]").and_then(|word| self.domain(word));
        self.expect(Kind::OpenBracket, "'[]'");
        self.expect(Kind::CloseBracket, "']'");
        let (span, body) = (self.since(span), self.body(Keyword::Do));
        self.close(opening);
        Some(StmtKind::ForEach {
            item: item?,
            domain: TypeName { ty: domain.map(Type::Object), span },
            body,
        })
    }

    fn drive(&mut self) -> Option<StmtKind<'a>> {
        let train = self.expression();
        if let Some(route) = self.clause(Keyword::Via) {
            Some(StmtKind::DriveVia { train, route, queue: self.eat_keyword(Keyword::Queue) })
        } else if let Some(block) = self.clause(Keyword::To) {
            Some(StmtKind::DriveTo { train, block, save_as: self.clause(Keyword::SaveAs) })
        } else {
            self.expected(&format!("{} or {}", self.spell(Keyword::Via), self.spell(Keyword::To)));
            None
        }
    }

    fn call(&mut self, opening: Token) -> Option<&'a Call<'a>> {
        let name = self.peek();
        if name.kind != Kind::Text {
            self.expected("a script's name in double quotes");
            return None;
        }
        let script = Word { text: self.quoted(), span: name.span };
        self.scripts_named.push(script);
        let arguments = if self.eat_keyword(Keyword::With) { self.expressions() } else { &[] };
        if let Some(extra) = arguments.get(MAX_PARAMS) {
            self.too_many_params(extra.span);
        }
        Some(self.arena.alloc(Call {
            script,
            arguments,
            span: self.since(opening.span),
            callee: Cell::new(Callee::Unknown),
        }))
    }

    fn too_many_params(&mut self, span: Span) {
        self.report(Diagnostic::error(
            span,
            format!("a script can take at most {MAX_PARAMS} arguments"),
        ));
    }

    fn booking(&mut self, opening: Token) -> &'a Booking<'a> {
        let release = opening.kind == Kind::Word(Some(Keyword::Release));
        let targets = self.expressions();
        self.expect_keyword(Keyword::For);
        let train = self.expression();
        self.arena.alloc(Booking { release, targets, train, span: self.since(opening.span) })
    }

    fn expressions(&mut self) -> &'a [&'a Expr<'a>] {
        self.list(|parser| Some(parser.expression()))
    }

    fn switch(&mut self) -> StmtKind<'a> {
        let names_station = !matches!(self.keyword(), Some(Keyword::Protocol | Keyword::Address));
        let station = names_station.then(|| self.expression());
        let protocol = self.clause(Keyword::Protocol);
        self.expect_keyword(Keyword::Address);
        let address = self.expression();
        self.expect_keyword(Keyword::Position);
        StmtKind::Switch { station, protocol, address, position: self.expression() }
    }
}

fn type_named(word: &str) -> Option<Type> {
    let primitive = PRIMITIVES.iter().find(|(name, _)| word.eq_ignore_ascii_case(name));
    primitive.map(|(_, ty)| *ty).or_else(|| ObjectType::named(word).map(Type::Object))
}
