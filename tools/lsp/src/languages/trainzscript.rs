//! TrainzScript. The checker notes what each name turned out to mean.

use std::path::Path;

use bumpalo::Bump;
use railyard_source::{Session, SourceId, Span};
use railyard_trainzscript::check::{Meaning, Model, Origin};
use railyard_trainzscript::lexer::{self, tokens};
use railyard_trainzscript::load::Project;
use railyard_trainzscript::tree::{self, Member, Modifier, Modifiers};
use railyard_trainzscript::typed::{ClassId, FieldId, Local, MethodId, Type};

use crate::cursor::{Cursor, Link};
use crate::index::{Found, Kind, Symbol, touches};

const KEYWORDS: &str = "and bool break case cast class continue default define else false final float \
    for goto if include inherited int isclass me new null object on or public return static string \
    switch thread true void wait while";

pub fn find(
    arena: &Bump,
    session: &mut Session,
    path: &Path,
    cursor: Option<&Cursor<'_>>,
) -> Option<(SourceId, Found)> {
    let mut project = Project::new(arena);
    let file = project.add_root(session, path)?;
    let source = project.files[file.0].source;
    let mut found = Found::default();
    found.lexemes = lexemes(source, &session.sources[source].bytes);
    let mut indexer =
        Indexer { model: Model::check(arena, session, project), origin: Origin::File(file), found };
    indexer.declare_own();
    for (span, meaning) in std::mem::take(&mut indexer.model.mentions) {
        if span.source == source {
            indexer.mention(span, meaning);
        }
    }
    indexer.found.offers = cursor.map(|cursor| indexer.offers(cursor)).unwrap_or_default();
    Some((source, indexer.found))
}

fn lexemes(source: SourceId, text: &[u8]) -> Vec<(Span, Kind)> {
    use lexer::Kind::*;
    let lexeme = |token: lexer::Token| {
        let kind = match token.kind {
            Comment | UnclosedComment => Kind::Comment,
            StringLiteral | CharLiteral | UnclosedQuote => Kind::Text,
            IntLiteral | FloatLiteral => Kind::Number,
            kind => kind.is_keyword().then_some(Kind::Keyword)?,
        };
        Some((Span { source, start: token.start, end: token.end }, kind))
    };
    tokens(text, 0..text.len()).filter_map(lexeme).collect()
}

struct Indexer<'a, 'session, 'files> {
    model: Model<'a, 'session, 'files>,
    /// The script that was asked about.
    origin: Origin,
    found: Found,
}

impl<'a> Indexer<'a, '_, '_> {
    fn own_classes(&self) -> Vec<ClassId> {
        let all = (0..self.model.classes.len() as u32).map(ClassId);
        all.filter(|&class| self.model[class].origin == self.origin).collect()
    }

    fn declare_own(&mut self) {
        for class in self.own_classes() {
            let tree = self.model[class].tree;
            self.mention(tree.name.span, Meaning::Class(class));
            for field in self.model[class].fields.clone() {
                self.mention(self.model[field].name.span, Meaning::Field(field));
            }
            for method in self.model[class].methods.clone() {
                for local in self.locals(method) {
                    self.found.declare(self.local_symbol(local));
                }
            }
            // A method may be written twice, as a prototype and with its body.
            for member in tree.members {
                let Member::Method(written) = member else { continue };
                let mut namesakes = self.model.methods_named(class, written.name.text).into_iter();
                let method =
                    namesakes.find(|&id| param_types(self.model[id].tree).eq(param_types(written)));
                method
                    .into_iter()
                    .for_each(|id| self.mention(written.name.span, Meaning::Method(id)));
            }
        }
    }

    fn locals(
        &mut self,
        method: MethodId,
    ) -> impl DoubleEndedIterator<Item = &'a Local<'a>> + use<'a> {
        let locals = self.model.body(method).map_or(&[][..], |body| body.locals);
        locals.iter().filter(|local| !local.name.is_empty())
    }

    fn mention(&mut self, span: Span, meaning: Meaning) {
        let declared = match meaning {
            Meaning::Local(declared) => declared,
            Meaning::Class(id) => self.model[id].tree.name.span,
            Meaning::Field(id) => self.model[id].name.span,
            Meaning::Method(id) => self.model[id].tree.name.span,
        };
        if self.found.declared_at(declared).is_none() {
            let symbol = match meaning {
                Meaning::Local(_) => return,
                Meaning::Class(id) => self.class_symbol(id),
                Meaning::Field(id) => self.field_symbol(id),
                Meaning::Method(id) => self.method_symbol(id),
            };
            self.found.declare(symbol);
        }
        self.found.mention(span, declared);
    }

    fn symbol(&self, name: tree::Name<'_>, origin: Origin, kind: Kind, heading: String) -> Symbol {
        let fixed = (!self.model.is_users(origin)).then_some("it belongs to the game");
        Symbol { fixed, ..Symbol::declared(name.text, name.span, kind, heading) }
    }

    fn local_symbol(&self, local: &Local<'_>) -> Symbol {
        let heading = format!("{} {}", self.model.spell(local.ty), local.name);
        Symbol::declared(local.name, local.span, Kind::Variable, heading)
    }

    fn class_symbol(&self, id: ClassId) -> Symbol {
        let class = &self.model[id];
        let parents: Vec<_> = class.tree.parents.iter().map(|parent| parent.text).collect();
        let link = if parents.is_empty() { "" } else { " isclass " };
        let heading = format!("class {}{link}{}", class.name(), parents.join(", "));
        self.symbol(class.tree.name, class.origin, Kind::Class, heading).in_outline(class.tree.span)
    }

    fn field_symbol(&self, id: FieldId) -> Symbol {
        let field = &self.model[id];
        let (ty, owner) = (self.model.spell(field.ty), self.model[field.class].name());
        let kind =
            if field.modifiers.has(Modifier::Define) { Kind::Constant } else { Kind::Property };
        let heading = format!("{ty} {owner}.{}", field.name.text);
        self.symbol(field.name, field.origin, kind, heading).in_outline(field.name.span)
    }

    fn method_symbol(&mut self, id: MethodId) -> Symbol {
        let mut root = id;
        while let Some(&overridden) = self.model.overridden(root).first() {
            root = overridden;
        }
        let (method, root) = (&self.model[id], &self.model[root]);
        let params = method.tree.params.iter().zip(method.params);
        let params: Vec<_> =
            params.map(|(it, &ty)| format!("{} {}", self.model.spell(ty), it.name.text)).collect();
        let (result, owner) = (self.model.spell(method.result), self.model[method.class].name());
        let heading = format!("{result} {owner}.{}({})", method.name(), params.join(", "));
        let mut symbol = self.symbol(method.tree.name, root.origin, Kind::Method, heading);
        if let [Type { is_array: false, base }] = method.params
            && self.model.spell(Type::of(*base)) == "Message"
        {
            symbol.fixed = Some("it may be a message handler, which AddHandler names in a string");
        }
        Symbol { family: Some(root.tree.name.span), ..symbol.in_outline(method.tree.span) }
    }

    fn offers(&mut self, cursor: &Cursor<'_>) -> Vec<Symbol> {
        let starts_above = |span: Span| span.start <= cursor.offset;
        let class =
            self.own_classes().into_iter().rfind(|&id| starts_above(self.model[id].tree.span));
        let methods = class.into_iter().flat_map(|class| self.model[class].methods.iter().copied());
        let method =
            methods.into_iter().find(|&id| touches(self.model[id].tree.span, cursor.offset));
        let locals = method.into_iter().flat_map(|method| self.locals(method)).rev();
        let locals: Vec<_> = locals.filter(|local| local.span.end < cursor.offset).collect();
        let Some(links) = &cursor.receiver else {
            let mut offers: Vec<_> = locals.iter().map(|local| self.local_symbol(local)).collect();
            offers.extend(class.into_iter().flat_map(|class| self.members(class, class)));
            offers.extend(
                self.model.class_names().map(|name| Symbol::built_in(name, Kind::Class, "")),
            );
            offers.extend(KEYWORDS.split_whitespace().map(Symbol::keyword));
            return offers;
        };
        let Some((user, ty)) =
            class.and_then(|user| Some((user, self.type_of(links, user, &locals)?)))
        else {
            return Vec::new();
        };
        match (ty.class(), ty.element()) {
            (Some(class), _) => self.members(class, user),
            (_, Some(_)) => {
                ["size", "copy"].map(|name| Symbol::built_in(name, Kind::Method, "")).into()
            }
            _ => Vec::new(),
        }
    }

    fn type_of(
        &mut self,
        links: &[Link<'_>],
        user: ClassId,
        locals: &[&Local<'_>],
    ) -> Option<Type> {
        let mut ty = None;
        for link in links {
            let owner = ty.map_or(Some(user), Type::class)?;
            let local =
                locals.iter().find(|local| local.name == link.name).filter(|_| ty.is_none());
            let named = match (link.brackets.first(), local) {
                (Some('('), _) => {
                    let method = *self.model.methods_named(owner, link.name).first()?;
                    self.model[method].result
                }
                (_, Some(local)) => local.ty,
                _ if link.name == "me" => Type::instance(user),
                _ => match self.model.field(owner, link.name) {
                    Some(field) => self.model[field].ty,
                    None => Type::instance(self.model.class_named(self.origin, link.name)?),
                },
            };
            let mut indexes = link.brackets.iter().filter(|&&bracket| bracket == '[');
            ty = Some(indexes.try_fold(named, |ty, _| ty.element())?);
        }
        ty
    }

    /// Those of `class` that code in `user` may use.
    fn members(&mut self, class: ClassId, user: ClassId) -> Vec<Symbol> {
        let mut members = Vec::new();
        for &owner in self.model.complete(class) {
            let is_kin = self.model.descends(user, owner);
            let is_usable = |modifiers: Modifiers| is_kin || modifiers.has(Modifier::Public);
            let fields =
                self.model[owner].fields.iter().filter(|&&id| is_usable(self.model[id].modifiers));
            members.extend(fields.map(|&field| self.field_symbol(field)));
            for method in self.model[owner].methods.clone() {
                if is_usable(self.model[method].modifiers) {
                    members.push(self.method_symbol(method));
                }
            }
        }
        members.retain(|member| !member.name.starts_with('$'));
        members
    }
}

fn param_types<'a>(method: &tree::Method<'a>) -> impl Iterator<Item = (&'a str, bool)> + use<'a> {
    method.params.iter().map(|param| (param.ty.base.text, param.ty.is_array))
}
