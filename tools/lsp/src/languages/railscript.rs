//! RailScript. The checker leaves each name's meaning in the tree.

use std::path::Path;

use bumpalo::Bump;
use railyard_namespace::{self as namespace, Event, Keyword, ObjectType, Owner, Property, Type};
use railyard_railscript::bundle::{Bundle, Member};
use railyard_railscript::check::{Checked, Variable, check};
use railyard_railscript::lexer::{self, lex};
use railyard_railscript::tree::{Block, Call, Expr, ExprKind, Meaning, Name, Rhs, StmtKind, Word};
use railyard_source::{Session, SourceId, Span};

use crate::cursor::{Cursor, Link};
use crate::index::{Found, Kind, Symbol, touches};

pub fn find(
    arena: &Bump,
    session: &mut Session,
    path: &Path,
    cursor: Option<&Cursor<'_>>,
) -> Option<(SourceId, Found)> {
    let bundle = Bundle::load(arena, session, [path]);
    let member = bundle.members.iter().find(|it| session.sources[it.source].path == path)?;
    let checked = check(session, &bundle, member);
    let mut walker = Walker {
        bundle: &bundle,
        checked: &checked,
        found: Found::default(),
        cursor,
        visible: vec![],
    };
    bundle.members.iter().for_each(|script| walker.found.declare(script_symbol(script)));
    checked.variables.iter().for_each(|variable| walker.found.declare(variable_symbol(variable)));
    walker.visible.extend(checked.variables.iter().take(1 + member.parsed.script.params.len()));
    walker.block(member.parsed.script.body, true);
    for &name in &member.parsed.scripts_named {
        walker.script(name);
    }
    let offers = cursor.map(|cursor| walker.offers(cursor, member)).unwrap_or_default();
    (walker.found.offers, walker.found.lexemes) = (offers, lexemes(member));
    Some((member.source, walker.found))
}

fn lexemes(script: &Member<'_>) -> Vec<(Span, Kind)> {
    let literals = lex(script.source, script.text).into_iter().filter_map(|token| {
        let kind = match token.kind {
            lexer::Kind::Comment => Kind::Comment,
            lexer::Kind::Text | lexer::Kind::UnclosedText => Kind::Text,
            lexer::Kind::Whole | lexer::Kind::Decimal => Kind::Number,
            _ => return None,
        };
        Some((token.span, kind))
    });
    literals.chain(script.parsed.keywords.iter().map(|&(_, span)| (span, Kind::Keyword))).collect()
}

struct Walker<'a, 'w> {
    bundle: &'w Bundle<'a>,
    checked: &'w Checked<'a>,
    found: Found,
    cursor: Option<&'w Cursor<'w>>,
    /// The variables that are in scope at the cursor.
    visible: Vec<&'w Variable<'a>>,
}

impl<'a> Walker<'a, '_> {
    fn block(&mut self, block: Block<'a>, holds_cursor: bool) {
        for statement in block {
            let is_here = self.cursor.is_some_and(|cursor| touches(statement.span, cursor.offset));
            match &statement.kind {
                StmtKind::Trigger(triggers) => {
                    for trigger in *triggers {
                        self.expressions([trigger.object]);
                        if let Some(event) = trigger.event.get() {
                            self.found.mention_anew(trigger.word.span, event_symbol(event));
                        }
                    }
                }
                StmtKind::Declare(declared, value) => {
                    self.declare(&declared.name, holds_cursor);
                    self.found.mention_anew(declared.ty.span, type_symbol(declared.ty.ty));
                    self.value(value);
                }
                StmtKind::Assign(name, value) => {
                    self.name(name);
                    self.value(value);
                }
                StmtKind::If { condition, then, otherwise }
                | StmtKind::When { condition, then, otherwise, .. } => {
                    let until = if let StmtKind::When { until, .. } = statement.kind {
                        until
                    } else {
                        None
                    };
                    self.expressions(until.into_iter().chain([*condition]));
                    let is_in_else = (otherwise.as_ref().zip(self.cursor))
                        .is_some_and(|(otherwise, cursor)| otherwise.keyword.start < cursor.offset);
                    self.block(then, is_here && !is_in_else);
                    otherwise.iter().for_each(|otherwise| self.block(otherwise.body, is_here));
                }
                StmtKind::While { condition, body } => {
                    self.expressions([*condition]);
                    self.block(body, is_here);
                }
                StmtKind::ForEach { item, body, .. } => {
                    self.declare(item, is_here);
                    self.block(body, is_here);
                }
                simple => self.simple_statement(simple),
            }
        }
    }

    fn simple_statement(&mut self, statement: &StmtKind<'a>) {
        use StmtKind::*;
        let operands: &[Option<&Expr<'a>>] = match *statement {
            Listen(only) | Log(only) | Wait(only) | Play(only) | Return(only) => &[Some(only)],
            Set { target: a, value: b } | DriveVia { train: a, route: b, .. } => {
                &[Some(a), Some(b)]
            }
            Prompt { question, target } => &[Some(question), target],
            DriveTo { train, block, save_as } => &[Some(train), Some(block), save_as],
            Switch { station, protocol, address, position } => {
                &[station, protocol, Some(address), Some(position)]
            }
            Run(call) | Call(call) => return self.call(call),
            Booking(booking) => return self.value(&Rhs::Booking(booking)),
            _ => &[],
        };
        self.expressions(operands.iter().flatten().copied());
    }

    fn value(&mut self, value: &Rhs<'a>) {
        match *value {
            Rhs::Call(call) => self.call(call),
            Rhs::Booking(booking) => {
                self.expressions(booking.targets.iter().copied().chain([booking.train]))
            }
            Rhs::Expr(expression) => self.expressions([expression]),
        }
    }

    fn call(&mut self, call: &Call<'a>) {
        self.expressions(call.arguments.iter().copied());
    }

    fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr<'a>>)
    where
        'a: 'e,
    {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&mut self, expression: &Expr<'a>) {
        use ExprKind::*;
        match &expression.kind {
            Name(name) => self.name(name),
            Parenthesized(only) | Negate(only) | Not(only) => self.expression(only),
            Select(ty, name) => {
                let word =
                    Span { end: expression.span.start + ty.name().len() as u32, ..expression.span };
                self.found.mention_anew(word, domain_symbol(*ty));
                self.expression(name);
            }
            Property(access) => {
                self.expressions(access.function.into_iter().chain([access.object]));
                if let Some(property) = access.property.get() {
                    self.found.mention_anew(access.word.span, property_symbol(property));
                }
            }
            And(all) | Or(all) => self.expressions(all.iter().copied()),
            Compare(left, _, right) => self.expressions([*left, *right]),
            Arithmetic(first, terms) => {
                self.expressions(terms.iter().map(|term| term.operand).chain([*first]))
            }
            Whole(_) | Decimal(_) | Text(_) | Boolean(_) | Null | Error => {}
        }
    }

    fn declare(&mut self, name: &Name<'a>, holds_cursor: bool) {
        let is_above = self.cursor.is_some_and(|cursor| name.span.end < cursor.offset);
        if let (Meaning::Variable(index), true) = (name.meaning.get(), holds_cursor && is_above) {
            self.visible.push(&self.checked.variables[index]);
        }
    }

    fn name(&mut self, name: &Name<'a>) {
        match name.meaning.get() {
            Meaning::Variable(index) => match &self.checked.variables[index] {
                Variable { declared_at: Some(declared), .. } => {
                    self.found.mention(name.span, *declared)
                }
                predeclared => self.found.mention_anew(name.span, variable_symbol(predeclared)),
            },
            Meaning::Symbol(symbol) => self.found.mention_anew(name.span, item_symbol(symbol)),
            Meaning::Unknown | Meaning::Text => {}
        }
    }

    fn script(&mut self, name: Word<'a>) {
        if let Some(index) = self.bundle.index_of(name.text) {
            self.found.mention(name.span, Span::new(self.bundle.members[index].source, 0..0));
        }
    }

    fn offers(&self, cursor: &Cursor<'_>, script: &Member<'_>) -> Vec<Symbol> {
        let Some(receiver) = &cursor.receiver else {
            let keywords =
                Keyword::ALL.iter().map(|it| Symbol::keyword(it.spelling(script.parsed.tongue)));
            return (self.visible.iter().rev().copied().map(variable_symbol))
                .chain(keywords)
                .chain(["INT", "STRING", "BOOLEAN", "EVENT"].map(Symbol::keyword))
                .chain(ObjectType::all().map(domain_symbol))
                .chain(namespace::Symbol::ALL.iter().copied().map(item_symbol))
                .collect();
        };
        let Some(owner) = self.owner(receiver) else { return Vec::new() };
        let is_trigger =
            (script.parsed.keywords.iter().rfind(|(_, span)| span.start < cursor.offset))
                .is_some_and(|&(keyword, _)| keyword == Keyword::Trigger);
        let events = match owner {
            Owner::Object(domain) if is_trigger => Some(Event::of(domain).map(event_symbol)),
            _ => None,
        };
        events.into_iter().flatten().chain(Property::of(owner).map(property_symbol)).collect()
    }

    fn owner(&self, links: &[Link<'_>]) -> Option<Owner> {
        let owner_of = |ty| match ty {
            Type::Object(ty) => Some(Owner::Object(ty.domain())),
            _ => (ty == Type::Event).then_some(Owner::Event),
        };
        let (first, rest) = links.split_first()?;
        let root = match first.brackets[..] {
            [] => self.visible.iter().rfind(|variable| variable.name == first.name)?.ty?,
            _ => Type::Object(ObjectType::named(first.name)?),
        };
        rest.iter().try_fold(owner_of(root)?, |owner, link| match link.brackets[..] {
            [] => owner_of(Property::named(owner, link.name)?.info().ty),
            _ => Some(Owner::Function),
        })
    }
}

fn script_symbol(script: &Member<'_>) -> Symbol {
    let params = script
        .parsed
        .script
        .params
        .iter()
        .map(|it| &script.text[it.ty.span.to(it.name.span).range()]);
    let heading = format!("script {}({})", script.name, params.collect::<Vec<_>>().join(", "));
    let symbol =
        Symbol::declared(script.name, Span::new(script.source, 0..0), Kind::Module, heading);
    Symbol { fixed: Some("a script is named by its file"), ..symbol }
}

fn variable_symbol(variable: &Variable<'_>) -> Symbol {
    let heading = format!("{} {}", type_symbol(variable.ty).name, variable.name);
    match variable.declared_at {
        Some(span) => {
            Symbol::declared(variable.name, span, Kind::Variable, heading).in_outline(span)
        }
        None => Symbol::built_in(variable.name, Kind::Variable, heading),
    }
}

fn type_symbol(ty: Option<Type>) -> Symbol {
    let name = ty.map(|ty| ty.to_string()).unwrap_or_default();
    Symbol::built_in(&name, Kind::Class, &name)
}

fn domain_symbol(ty: ObjectType) -> Symbol {
    Symbol::built_in(ty.name(), Kind::Class, format!("{}[name]: {ty}", ty.name()))
}

fn property_symbol(property: Property) -> Symbol {
    let info = property.info();
    let notes = [(info.optional, " or NULL"), (info.writable, ", writable")];
    let notes: String =
        notes.into_iter().filter_map(|(holds, note)| holds.then_some(note)).collect();
    let heading = format!("{}: {}{notes}", info.name, info.ty);
    Symbol::built_in(info.name, Kind::Property, heading).meaning(info.summary)
}

fn event_symbol(event: Event) -> Symbol {
    let heading = format!("{}.{}", event.domain().name(), event.name());
    Symbol::built_in(event.name(), Kind::Event, heading).meaning(event.summary())
}

fn item_symbol(symbol: namespace::Symbol) -> Symbol {
    Symbol::built_in(symbol.name(), Kind::Item, symbol.name())
}
