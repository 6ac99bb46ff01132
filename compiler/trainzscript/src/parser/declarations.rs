//! Files, classes and members.

use railyard_source::Diagnostic;

use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::tree::{
    Class, Declaration, File, Include, Member, Method, Modifier, Modifiers, Name, Param, TypeName,
    Variable,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    Class,
    Field,
    Method,
}

/// Each modifier, and what it can stand on.
const MODIFIERS: [(&str, Modifier, &[Declared]); 13] = {
    use Declared::{Class, Field, Method};
    [
        ("public", Modifier::Public, &[Class, Field, Method]),
        ("define", Modifier::Define, &[Field]),
        ("native", Modifier::Native, &[Method]),
        ("thread", Modifier::Thread, &[Method]),
        ("final", Modifier::Final, &[Class, Method]),
        ("game", Modifier::Game, &[Class]),
        ("static", Modifier::Static, &[Class]),
        ("secured", Modifier::Secured, &[Class]),
        ("mandatory", Modifier::Mandatory, &[Method]),
        ("obsolete", Modifier::Obsolete, &[Class, Field, Method]),
        ("legacy_compatibility", Modifier::LegacyCompatibility, &[Class, Method]),
        ("$open", Modifier::Open, &[Class]),
        ("$recorded", Modifier::Recorded, &[Method]),
    ]
};

impl<'a> Parser<'a> {
    pub(super) fn file(mut self) -> (File<'a>, Vec<Diagnostic>) {
        let (mut includes, mut classes, mut is_damaged) = (Vec::new(), Vec::new(), false);
        while self.peek() != Kind::End {
            let start = self.next;
            let item = match self.peek() {
                Kind::Include => self.include().map(|include| includes.push(include)),
                _ => self.class().map(|class| classes.push(class)),
            };
            if item.is_err() {
                is_damaged = true;
                self.next = self.next.max(start + 1);
                self.skip_to_item();
            }
        }
        let file = File {
            includes: self.arena.alloc_slice_copy(&includes),
            classes: self.arena.alloc_slice_copy(&classes),
            comments: self.arena.alloc_slice_copy(&self.comments),
            is_damaged,
        };
        (file, self.problems)
    }

    fn skip_to_item(&mut self) {
        self.recoveries += 1;
        while !matches!(self.peek(), Kind::Include | Kind::End)
            && !self.at_class()
            && self.bytes(self.here()) != b"enum"
        {
            self.advance();
        }
    }

    /// Whether a class starts here, with or without modifiers.
    fn at_class(&self) -> bool {
        let is_modifier = |kind: &Kind| {
            matches!(kind, Kind::Game | Kind::Static | Kind::Final | Kind::Secured | Kind::Obsolete)
        };
        (0..6).map(|ahead| self.peek_at(ahead)).find(|kind| !is_modifier(kind)) == Some(Kind::Class)
    }

    fn include(&mut self) -> Parsed<Include<'a>> {
        self.advance();
        let span = self.expect(Kind::StringLiteral, "a file name in double quotes")?;
        self.eat(Kind::Semicolon);
        Ok(Include { path: self.between_quotes(span), span })
    }

    fn class(&mut self) -> Parsed<Class<'a>> {
        let start = self.here();
        let written = self.modifiers()?;
        if !self.eat(Kind::Class) {
            return self.not_a_class();
        }
        let modifiers = self.fitting(&written, Declared::Class);
        let name = self.name("the name of a class")?;
        let mut parents: &[_] = &[];
        if self.peek() == Kind::Colon || self.bytes(self.here()) == b"extends" {
            self.report(Diagnostic::error(self.here(), "write 'isclass' before a class's parents"));
            self.tokens[self.next].kind = Kind::IsClass;
        }
        if self.eat(Kind::IsClass) {
            parents = self.separated(|parser| parser.name("the name of a parent class"))?;
        }
        self.expect(Kind::OpenBrace, "'{'")?;
        let (mut members, mut is_damaged) = (Vec::new(), false);
        while !matches!(self.peek(), Kind::CloseBrace | Kind::End) && !self.at_class() {
            if self.eat(Kind::Semicolon) {
                continue;
            }
            match self.member(name) {
                Ok(member) => members.push(member),
                Err(_) => {
                    is_damaged = true;
                    self.recover();
                }
            }
        }
        if self.expect(Kind::CloseBrace, &format!("the '}}' that ends '{}'", name.text)).is_err() {
            is_damaged = true;
        } else if !self.eat(Kind::Semicolon) {
            let message = "the game expects a ';' after the '}' that ends a class";
            self.report(Diagnostic::warning(self.previous(), message));
        }
        let members = self.arena.alloc_slice_copy(&members);
        Ok(Class { modifiers, name, parents, members, span: self.since(start), is_damaged })
    }

    fn not_a_class<T>(&mut self) -> Parsed<T> {
        self.refuse_enum()?;
        if self.bytes(self.here()) == b"#" && self.peek_at(1) == Kind::Include {
            return self.fail(Diagnostic::error(self.here(), "write 'include' without the '#'"));
        }
        if !self.at_declaration() {
            return self.unexpected("'class' or 'include'");
        }
        let message = "TrainzScript has no global functions or variables";
        let help = "move this into a class; the members of a 'static class' can be used anywhere";
        self.fail(Diagnostic::error(self.here(), message).help(help))
    }

    fn refuse_enum(&mut self) -> Parsed<()> {
        if self.bytes(self.here()) != b"enum" {
            return Ok(());
        }
        let message = "TrainzScript has no enums; write constants, as in 'define int RED = 0;'";
        self.fail(Diagnostic::error(self.here(), message))
    }

    fn modifiers(&mut self) -> Parsed<Vec<Name<'a>>> {
        let mut written = Vec::new();
        while MODIFIERS.iter().any(|(word, ..)| word.as_bytes() == self.bytes(self.here())) {
            let has_version = self.peek() == Kind::Obsolete && self.peek_at(1) == Kind::OpenParen;
            written.push(self.word());
            if has_version {
                self.advance();
                self.expect(Kind::IntLiteral, "a version number")?;
                self.expect(Kind::CloseParen, "')'")?;
            }
        }
        Ok(written)
    }

    /// Those of the `written` modifiers that can stand on what is `declared`.
    fn fitting(&mut self, written: &[Name<'a>], declared: Declared) -> Modifiers {
        let mut modifiers = Modifiers::default();
        for name in written {
            match MODIFIERS.iter().find(|(word, ..)| *word == name.text) {
                Some(&(_, modifier, places)) if places.contains(&declared) => {
                    modifiers = modifiers.with(modifier);
                }
                _ => {
                    let what = ["class", "field", "method"][declared as usize];
                    let message = format!("a {what} cannot be '{}'", name.text);
                    let mut problem = Diagnostic::error(name.span, message);
                    if name.text == "static" {
                        problem = problem.help("make the whole class 'static', or use 'define'");
                    }
                    self.report(problem);
                }
            }
        }
        modifiers
    }

    fn member(&mut self, class: Name<'a>) -> Parsed<Member<'a>> {
        let start = self.here();
        let written = self.modifiers()?;
        if self.peek_at(2) == Kind::OpenBrace || self.peek_at(1) == Kind::OpenBrace {
            self.refuse_enum()?;
        }
        if self.bytes(self.here()) == class.text.as_bytes() && self.peek_at(1) == Kind::OpenParen {
            let message = "TrainzScript has no constructors; \
                           write a method such as 'Init', and call it after 'new'";
            return self.fail(Diagnostic::error(self.here(), message));
        }
        let ty = self.type_name()?;
        if self.peek_at(1) != Kind::OpenParen {
            let modifiers = self.fitting(&written, Declared::Field);
            return Ok(Member::Fields(modifiers, self.variables(ty)?));
        }
        let modifiers = self.fitting(&written, Declared::Method);
        let name = self.name("the name of a method")?;
        let params = self.params()?;
        let recoveries = self.recoveries;
        let body = if self.eat(Kind::Semicolon) { None } else { Some(self.block()?) };
        let (span, is_damaged) = (self.since(start), self.recoveries > recoveries);
        Ok(Member::Method(Method { modifiers, result: ty, name, params, body, span, is_damaged }))
    }

    fn params(&mut self) -> Parsed<&'a [Param<'a>]> {
        self.advance();
        if self.peek_at(1) == Kind::CloseParen {
            self.eat(Kind::Void);
        }
        if self.eat(Kind::CloseParen) {
            return Ok(&[]);
        }
        let params = self.separated(|parser| {
            Ok(Param { ty: parser.type_name()?, name: parser.name("the name of a parameter")? })
        })?;
        self.expect(Kind::CloseParen, "',' or ')'")?;
        Ok(params)
    }

    pub(super) fn at_declaration(&self) -> bool {
        let names_variable = match self.peek_at(1) {
            Kind::OpenBracket => self.peek_at(2) == Kind::CloseBracket,
            next => next == Kind::Name,
        };
        is_type_keyword(self.peek()) || self.peek() == Kind::Name && names_variable
    }

    /// What follows the type in a declaration, up to and including its `;`.
    pub(super) fn variables(&mut self, ty: TypeName<'a>) -> Parsed<Declaration<'a>> {
        let variables = self.separated(|parser| {
            let name = parser.name("the name of a variable")?;
            if parser.peek() == Kind::OpenBracket {
                let (base, name) = (ty.base.text, name.text);
                let message = format!("write an array as '{base}[] {name} = new {base}[size];'");
                return parser.fail(Diagnostic::error(parser.here(), message));
            }
            let value = if parser.eat(Kind::Equal) { Some(parser.boxed()?) } else { None };
            Ok(Variable { name, value })
        })?;
        self.semicolon()?;
        Ok(Declaration { ty, variables })
    }

    pub(super) fn type_name(&mut self) -> Parsed<TypeName<'a>> {
        let base = self.base_type()?;
        let is_array = self.eat(Kind::OpenBracket);
        if is_array {
            self.expect(Kind::CloseBracket, "']'")?;
            self.refuse_second_dimension()?;
        }
        Ok(TypeName { base, is_array })
    }

    pub(super) fn base_type(&mut self) -> Parsed<Name<'a>> {
        if self.peek() == Kind::Name || is_type_keyword(self.peek()) {
            return Ok(self.word());
        }
        self.unexpected("a type")
    }

    fn refuse_second_dimension(&mut self) -> Parsed<()> {
        if self.peek() != Kind::OpenBracket {
            return Ok(());
        }
        let message = "TrainzScript has no arrays of arrays; \
                       write an array of a class that has an array as a field";
        self.fail(Diagnostic::error(self.here(), message))
    }
}

pub(super) fn is_type_keyword(kind: Kind) -> bool {
    matches!(kind, Kind::Void | Kind::Bool | Kind::Int | Kind::Float | Kind::String | Kind::Object)
}
