//! Variables, functions, classes, enums, imports and exports.

use railyard_source::Span;

use super::{List, Parser};
use crate::lexer::Kind;
use crate::tree::{
    Body, Expr, ExprKind, Function, Import, Imported, Item, Member, MemberKind, Param,
    StatementKind, TypeDeclaration, TypeName, Variable, Word,
};

impl<'a> Parser<'a> {
    pub(super) fn variable_statement(&mut self) -> StatementKind<'a> {
        let is_constant = self.peek() == Kind::Let;
        self.advance();
        let word = self.word("the name of a variable");
        let name = self.name_from(word);
        let value = self.initial_value(is_constant, word);
        StatementKind::Variable(self.arena.alloc(Variable { is_constant, name, value }))
    }

    fn initial_value(&mut self, is_constant: bool, name: Word<'a>) -> Option<Expr<'a>> {
        if self.eat(Kind::Assign) {
            self.join_line();
            return Some(self.expression());
        }
        if self.peek() == Kind::Colon {
            self.fail(self.span(), "Relay has no type annotations; leave out the ':' and the type");
        } else if is_constant {
            let message = format!("'let' constant '{}' requires an initializer", name.text);
            self.fail(name.span, message);
        }
        None
    }

    pub(super) fn function_statement(&mut self) -> StatementKind<'a> {
        let start = self.advance();
        StatementKind::Function(self.name("the name of a function"), self.function(start))
    }

    fn function(&mut self, start: Span) -> &'a Function<'a> {
        let params = self.params();
        self.function_from(start, params, |parser| Body::Block(parser.block()))
    }

    pub(super) fn function_from(
        &mut self,
        start: Span,
        params: &'a [Param<'a>],
        body: fn(&mut Self) -> Body<'a>,
    ) -> &'a Function<'a> {
        let id = self.next_function_id();
        let outer = std::mem::take(&mut self.saw_yield);
        let body = body(self);
        let is_generator = std::mem::replace(&mut self.saw_yield, outer);
        self.arena.alloc(Function { id, params, body, is_generator, span: self.since(start) })
    }

    fn next_function_id(&mut self) -> u32 {
        self.function_count += 1;
        self.function_count - 1
    }

    pub(super) fn params(&mut self) -> &'a [Param<'a>] {
        if self.peek() != Kind::OpenParen {
            self.expected("'(' and the parameters");
            return &[];
        }
        self.comma_list(Kind::CloseParen, |parser| Param {
            name: parser.name("the name of a parameter"),
            default: parser.eat(Kind::Assign).then(|| parser.boxed_expression()),
        })
    }

    pub(super) fn type_declaration(&mut self) -> StatementKind<'a> {
        let is_enum = self.peek() == Kind::Enum;
        self.advance();
        let name = self.name("the name of a type");
        if !is_enum && (self.peek() == Kind::Colon || self.at_word("extends")) {
            self.fail(self.span(), "a parent is named with 'is', as in 'class Hopper is Car'");
        }
        let parent = (!is_enum && self.eat(Kind::Is)).then(|| self.type_name());
        let initializer_id = self.next_function_id();
        let body = self.braced(|parser| (is_enum.then(|| parser.items()), parser.members()));
        let (items, members) = body.unwrap_or((is_enum.then_some(&[]), &[]));
        let declaration = TypeDeclaration { name, parent, items, members, initializer_id };
        StatementKind::Type(self.arena.alloc(declaration))
    }

    pub(super) fn type_name(&mut self) -> TypeName<'a> {
        let root = self.name("the name of a type");
        let mut members = List::new();
        while self.eat_across_lines(Kind::Dot) {
            members.push(self.member_name());
        }
        TypeName { root, members: self.keep(members) }
    }

    fn items(&mut self) -> &'a [Item<'a>] {
        let mut items = List::new();
        let mut comma = None;
        while self.start_line() && self.at_item() {
            let first = self.at;
            if comma.is_none() && !items.is_empty() {
                self.report(self.span(), "an enum's items need a comma between them");
            }
            let name = self.take_word();
            items.push(Item { name, value: self.eat(Kind::Assign).then(|| self.item_value()) });
            comma = (self.ahead(0).kind == Kind::Comma).then(|| self.advance());
            if comma.is_none() {
                self.end_line(first);
            }
        }
        self.trailing_commas.extend(comma);
        self.keep(items)
    }

    fn at_item(&self) -> bool {
        let next = self.ahead(1);
        let ends_item = next.starts_line
            || matches!(next.kind, Kind::Comma | Kind::Assign | Kind::CloseBrace | Kind::Semicolon);
        self.peek() == Kind::Name
            && (ends_item || !self.at_word("init") && !self.at_word("operator"))
    }

    fn item_value(&mut self) -> Expr<'a> {
        self.join_line();
        let value = self.expression();
        if !matches!(value.kind, ExprKind::Integer(_) | ExprKind::Text(_) | ExprKind::Invalid) {
            self.report(value.span, "an enum item's value must be an integer or a plain string");
        }
        value
    }

    fn members(&mut self) -> &'a [Member<'a>] {
        let mut members = List::new();
        while self.start_line() {
            let first = self.at;
            members.extend(self.member());
            self.end_line(first);
        }
        self.keep(members)
    }

    fn member(&mut self) -> Option<Member<'a>> {
        let start = self.span();
        let is_static = self.eat(Kind::Static);
        let (name, kind) = match self.peek() {
            Kind::Func => {
                self.advance();
                (self.word("the name of a method"), MemberKind::Method(self.function(start)))
            }
            Kind::Var | Kind::Let => self.property(),
            Kind::Name if !is_static && self.at_word("init") => {
                (self.take_word(), MemberKind::Init(self.function(start)))
            }
            Kind::Name if !is_static && self.at_word("operator") => {
                self.advance();
                (self.overload()?, MemberKind::Operator(self.function(start)))
            }
            Kind::Class | Kind::Enum => {
                self.fail(start, crate::check::nested_type_message(self.peek() == Kind::Enum));
                return None;
            }
            _ => {
                self.expected(match is_static {
                    true => "'var', 'let' or 'func'",
                    false => {
                        "a member, which starts with 'var', 'let', 'func', 'init' or 'operator'"
                    }
                });
                return None;
            }
        };
        Some(Member { name, is_static, kind, span: self.since(start) })
    }

    fn overload(&mut self) -> Option<Word<'a>> {
        use Kind::*;
        let start = self.span();
        match self.peek() {
            Plus | Minus | Star | Slash | Percent => Some(self.take_word()),
            Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Some(self.take_word()),
            OpenBracket => {
                self.advance();
                self.expect(CloseBracket, "']'");
                let text = if self.eat(Assign) { "[]=" } else { "[]" };
                Some(Word { text, span: self.since(start) })
            }
            _ => {
                self.expected("an operator that can be overloaded");
                None
            }
        }
    }

    fn property(&mut self) -> (Word<'a>, MemberKind<'a>) {
        let is_constant = self.peek() == Kind::Let;
        self.advance();
        let name = self.word("the name of a property");
        if self.ahead(0).kind != Kind::OpenBrace {
            let value =
                self.initial_value(is_constant, name).map(|value| &*self.arena.alloc(value));
            return (name, MemberKind::Stored { is_constant, value });
        }
        if is_constant {
            self.report(name.span, "a computed property is declared with 'var', not 'let'");
        }
        let word = self.text_at(self.span_of(self.ahead(1)));
        let (get, set) = match (word, self.ahead(2).kind) {
            ("get" | "set", Kind::OpenBrace) => self.braced(Self::accessors).unwrap_or_default(),
            _ => (Some(self.accessor(self.span(), &[])), None),
        };
        let Some(get) = get else {
            self.report(name.span, format!("the property '{}' needs a 'get' block", name.text));
            return (name, MemberKind::Stored { is_constant, value: None });
        };
        (name, MemberKind::Computed { get, set })
    }

    fn accessors(&mut self) -> (Option<&'a Function<'a>>, Option<&'a Function<'a>>) {
        let (mut get, mut set) = (None, None);
        while self.start_line() {
            if get.is_none() && self.at_word("get") {
                let start = self.advance();
                get = Some(self.accessor(start, &[]));
            } else if set.is_none() && self.at_word("set") {
                let span = self.advance();
                let name = self.name_from(Word { text: "value", span });
                set = Some(self.accessor(span, self.arena.alloc([Param { name, default: None }])));
            } else {
                self.expected("one 'get' block and at most one 'set' block");
                self.end_line(self.at);
            }
        }
        (get, set)
    }

    fn accessor(&mut self, start: Span, params: &'a [Param<'a>]) -> &'a Function<'a> {
        self.function_from(start, params, |parser| Body::Block(parser.block()))
    }

    pub(super) fn import(&mut self) -> StatementKind<'a> {
        self.advance();
        let (path, is_quoted) = self.module_path();
        let word = match self.eat(Kind::As) {
            true => self.word("a name for the module"),
            false => Word { text: path.text.rsplit('/').next().unwrap_or_default(), ..path },
        };
        let binds = Imported::Module(self.name_from(word));
        StatementKind::Import(self.arena.alloc(Import { path, is_quoted, binds }))
    }

    pub(super) fn at_from_import(&self) -> bool {
        let next = self.ahead(1);
        matches!(next.kind, Kind::Name | Kind::OpenQuote)
            && !next.starts_line
            && self.at_word("from")
    }

    pub(super) fn import_names(&mut self) -> StatementKind<'a> {
        self.advance();
        let (path, is_quoted) = self.module_path();
        self.expect(Kind::Import, "'import'");
        let names = self.separated(|parser| {
            let export = parser.word("a name to import");
            let word = if parser.eat(Kind::As) { parser.word("a new name") } else { export };
            (export, parser.name_from(word))
        });
        let binds = Imported::Names(names);
        StatementKind::Import(self.arena.alloc(Import { path, is_quoted, binds }))
    }

    /// A path that could not be read is empty and unquoted.
    fn module_path(&mut self) -> (Word<'a>, bool) {
        if self.peek() != Kind::OpenQuote {
            return (self.word("the name of a module"), false);
        }
        let Expr { kind, span } = self.string();
        if let ExprKind::Text(text) = kind {
            return (Word { text, span }, true);
        }
        self.report(span, "a module's path must be a plain string, without interpolation");
        (Word { text: "", span }, false)
    }

    pub(super) fn export(&mut self) -> StatementKind<'a> {
        self.advance();
        match self.peek() {
            Kind::Var | Kind::Let | Kind::Func | Kind::Class | Kind::Enum => {
                StatementKind::Export(self.arena.alloc(self.statement()))
            }
            _ => StatementKind::ExportNames(
                self.separated(|parser| parser.name("a declaration or a name to export")),
            ),
        }
    }

    /// One item or more, with commas between them and no brackets around.
    pub(super) fn separated<T>(&mut self, item: fn(&mut Self) -> T) -> &'a [T] {
        let mut items = List::new();
        items.push(item(self));
        while self.eat(Kind::Comma) {
            self.join_line();
            items.push(item(self));
        }
        self.keep(items)
    }
}
