//! Relay. The checker binds every variable. Members are looked up as far as their owner is known.

use std::path::Path;

use bumpalo::Bump;
use railyard_relay::check::{Binding, Declared, Dialect, Names, Variable, VariableId, check};
use railyard_relay::lexer::{self, lex};
use railyard_relay::library::{GLOBALS, TYPES};
use railyard_relay::project::{Project, ScriptId};
use railyard_relay::tree::{
    Body, Expr, ExprKind, Function, Imported, MemberKind, Name, Statement, StatementKind, StepKind,
    Target, TypeDeclaration, TypeName, Word,
};
use railyard_source::{Session, SourceId, Span};

use super::relay_members::{Members, Owner, builtin_symbol, signature};
use crate::cursor::Cursor;
use crate::index::{Found, Kind, Symbol, touches};

const KEYWORDS: &str = "as break case catch class continue default else enum export false finally \
    for from func if import in init is let null return self static super switch throw true try var \
    while yield";

pub fn find(
    arena: &Bump,
    session: &mut Session,
    path: &Path,
    cursor: Option<&Cursor<'_>>,
) -> Option<(SourceId, Found)> {
    let project = Project::load(arena, session, &[path.to_owned()]);
    let names = check(session, &project, Dialect::Script);
    let id = *project.roots.first()?;
    let (members, script) = (Members::of_project(&project, &names), &project[id]);
    let mut found = Found::default();
    for variable in
        names.variables.iter().filter(|it| !matches!(it.declared, Declared::Receiver(_)))
    {
        if !is_alias(variable) {
            found.declare(variable_symbol(&members, variable));
        }
        members.declare(&mut found, variable);
    }
    let whole = Span::new(script.source, 0..script.tree.text.len());
    let mut walker =
        Walker { members, id, found, cursor, visible: Vec::new(), receiver: Owner::Unknown };
    walker.block(script.tree.statements, whole);
    let offers = cursor.map(|cursor| walker.offers(cursor)).unwrap_or_default();
    let lexemes = lexemes(script.source, script.tree.text);
    (walker.found.offers, walker.found.lexemes) = (offers, lexemes);
    Some((script.source, walker.found))
}

/// Whether it is an import that keeps the export's name, and so counts as the export itself.
pub fn is_alias(variable: &Variable<'_>) -> bool {
    matches!(variable.declared, Declared::Imported(_, export) if export.span == variable.span)
}

fn variable_symbol(members: &Members<'_, '_>, variable: &Variable<'_>) -> Symbol {
    let (name, span) = (variable.name, variable.span);
    let symbol = |kind, heading: String| Symbol::declared(name, span, kind, heading);
    let text = members.project[variable.script].tree.text;
    let symbol = match variable.declared {
        Declared::Function(function) => {
            let heading = format!("func {}", signature(name, function, text));
            return symbol(Kind::Function, heading)
                .in_outline(Span { start: span.start, ..function.span });
        }
        Declared::Type(declaration) => {
            let (kind, word) =
                if declaration.is_enum() { (Kind::Enum, "enum") } else { (Kind::Class, "class") };
            let items = declaration.items.unwrap_or_default().iter().map(|item| item.name.span);
            let last = items.chain(declaration.members.iter().map(|member| member.span)).last();
            return symbol(kind, format!("{word} {name}"))
                .in_outline(span.to(last.unwrap_or(span)));
        }
        Declared::Module(_) => {
            let fixed = Some("a module is named by its file, or with 'as'");
            return Symbol { fixed, ..symbol(Kind::Module, format!("import {name}")) };
        }
        Declared::Imported(_, export) => {
            return symbol(Kind::Constant, format!("import {}", export.text));
        }
        Declared::Let(_) => symbol(Kind::Constant, format!("let {name}")),
        _ => symbol(Kind::Variable, format!("var {name}")),
    };
    Symbol { extent: variable.is_top_level.then_some(span), ..symbol }
}

fn lexemes(source: SourceId, text: &str) -> Vec<(Span, Kind)> {
    use lexer::Kind::*;
    let (lexed, mut all, mut previous) = (lex(source, text), Vec::<(Span, Kind)>::new(), End);
    for token in lexed.tokens {
        let span = Span { source, start: token.start, end: token.end };
        match (std::mem::replace(&mut previous, token.kind), token.kind, all.last_mut()) {
            (OpenQuote | Characters, Characters | CloseQuote, Some(string)) => {
                string.0.end = span.end
            }
            (_, OpenQuote | Characters | CloseQuote, _) => all.push((span, Kind::Text)),
            (_, Integer | Float, _) => all.push((span, Kind::Number)),
            (Dot | QuestionDot, ..) | (_, Name, _) => {}
            (_, kind, _) => all.extend(kind.is_word().then_some((span, Kind::Keyword))),
        }
    }
    all.extend(lexed.comments.into_iter().map(|span| (span, Kind::Comment)));
    all
}

struct Walker<'a, 'w> {
    members: Members<'a, 'w>,
    id: ScriptId,
    found: Found,
    cursor: Option<&'w Cursor<'w>>,
    /// The local variables that are in scope at the cursor.
    visible: Vec<VariableId>,
    /// What `self` is at the cursor.
    receiver: Owner,
}

impl<'a> Walker<'a, '_> {
    fn names(&self) -> &Names<'a> {
        self.members.names
    }

    fn block(&mut self, statements: &'a [Statement<'a>], scope: Span) {
        for statement in statements {
            statement.for_each_expression(|expression| self.expression(expression));
            statement.for_each_block(|block| self.block(block.statements, block.span));
            match statement.declaration().kind {
                StatementKind::Variable(variable) => self.declare(variable.name, scope),
                StatementKind::For(each) => self.declare(each.variable, each.body.span),
                StatementKind::Try(attempt) => {
                    let caught = attempt.catch.and_then(|it| Some((it.variable?, it.body.span)));
                    caught.into_iter().for_each(|(name, scope)| self.declare(name, scope));
                }
                StatementKind::Function(name, function) => {
                    self.declare(name, scope);
                    self.function(function);
                }
                StatementKind::Type(declaration) => {
                    self.type_declaration(declaration, statement.span)
                }
                StatementKind::Import(import) => {
                    let origin = self.members.project[self.id].origin(import);
                    let Imported::Names(names) = import.binds else { continue };
                    for &(export, _) in names {
                        self.member(Owner::Module(origin), export);
                    }
                }
                StatementKind::ExportNames(names) => {
                    names.iter().for_each(|&name| _ = self.name(name))
                }
                _ => {}
            }
        }
    }

    fn declare(&mut self, name: Name<'a>, scope: Span) {
        if self
            .cursor
            .is_some_and(|cursor| touches(scope, cursor.offset) && name.span.end < cursor.offset)
        {
            self.visible.extend(self.names().variable_of(self.id, name));
        }
    }

    fn function(&mut self, function: &'a Function<'a>) {
        for param in function.params {
            self.declare(param.name, function.span);
            param.default.into_iter().for_each(|default| self.expression(default));
        }
        match function.body {
            Body::Block(block) => self.block(block.statements, block.span),
            Body::Expression(result) => self.expression(result),
        }
    }

    fn type_declaration(&mut self, declaration: &'a TypeDeclaration<'a>, span: Span) {
        if self.cursor.is_some_and(|cursor| touches(span, cursor.offset)) {
            let class = self.names().variable_of(self.id, declaration.name);
            self.receiver = class.map_or(Owner::Unknown, Owner::Instance);
        }
        declaration.parent.iter().for_each(|parent| self.type_name(parent));
        for member in declaration.members {
            member.functions().for_each(|function| self.function(function));
            if let MemberKind::Stored { value: Some(value), .. } = member.kind {
                self.expression(value);
            }
        }
    }

    fn type_name(&mut self, ty: &TypeName<'a>) {
        let root = self.name(ty.root);
        ty.members.iter().fold(root, |owner, &member| self.member(owner, member));
    }

    fn expression(&mut self, expression: &'a Expr<'a>) {
        expression.for_each_child(|child| self.expression(child));
        match expression.kind {
            ExprKind::Name(name) => _ = self.name(name),
            ExprKind::Arrow(function) => self.function(function),
            ExprKind::Is(_, ty) | ExprKind::As(_, ty) => self.type_name(ty),
            ExprKind::Super(&(receiver, member)) => {
                let parent = self.members.parent(self.members.of_name(self.id, receiver));
                self.member(parent, member);
            }
            ExprKind::Assign(assign) => match &assign.target {
                Target::Name(name) => _ = self.name(*name),
                Target::Member(owner, member) => {
                    self.member(self.members.of(self.id, owner), *member);
                }
                Target::Index(..) => {}
            },
            ExprKind::Chain(base, steps) => {
                let mut owner = self.members.of(self.id, base);
                for step in steps {
                    if let StepKind::Member(word) | StepKind::Invoke(word, _) = step.kind {
                        self.member(owner, word);
                    }
                    owner = self.members.after(owner, step.kind);
                }
            }
            _ => {}
        }
    }

    fn name(&mut self, name: Name<'a>) -> Owner {
        match self.names().binding(self.id, name) {
            Binding::Variable(id) => self.mention(name.span, self.symbol_of(id)),
            Binding::Global(global) => self.found.mention_anew(name.span, builtin_symbol(global)),
            Binding::Type(_) => self
                .found
                .mention_anew(name.span, Symbol::built_in(name.text, Kind::Class, name.text)),
            Binding::Natives | Binding::Unknown => {}
        }
        self.members.of_name(self.id, name)
    }

    fn member(&mut self, owner: Owner, word: Word<'a>) -> Owner {
        self.mention(word.span, self.members.find(owner, word.text, &self.found));
        self.members.inside(owner, word.text)
    }

    fn symbol_of(&self, id: VariableId) -> Option<Symbol> {
        self.members.symbol_of(id, &self.found)
    }

    fn mention(&mut self, span: Span, symbol: Option<Symbol>) {
        match symbol {
            Some(Symbol { declared: Some(declared), .. }) => self.found.mention(span, declared),
            Some(built_in) => self.found.mention_anew(span, built_in),
            None => {}
        }
    }

    fn offers(&self, cursor: &Cursor<'_>) -> Vec<Symbol> {
        let top_level = self.names().scripts[self.id.0].top_level.values();
        let mut in_scope = self.visible.iter().rev().chain(top_level).copied();
        let Some(links) = &cursor.receiver else {
            return (in_scope.filter_map(|id| self.symbol_of(id)))
                .chain(GLOBALS.iter().map(builtin_symbol))
                .chain(TYPES.iter().map(|(name, _)| Symbol::built_in(name, Kind::Class, "")))
                .chain(KEYWORDS.split_whitespace().map(Symbol::keyword))
                .collect();
        };
        let mut owner = Owner::Unknown;
        for (number, link) in links.iter().enumerate() {
            owner = match (number, link.name) {
                (0, "self") => self.receiver,
                (0, "super") => self.members.parent(self.receiver),
                (0, name) => (in_scope.find(|&id| self.names()[id].name == name))
                    .map_or(Owner::Unknown, |id| self.members.of_variable(id)),
                (_, name) => self.members.inside(owner, name),
            };
            for bracket in &link.brackets {
                owner = if *bracket == '(' { owner.called() } else { Owner::Unknown };
            }
        }
        self.members.all(owner, &self.found)
    }
}
