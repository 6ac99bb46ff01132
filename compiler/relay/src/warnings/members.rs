//! Members that cannot be there, and writes that cannot be meant.
//!
//! An instance can gain a field anywhere. So a member counts as missing only if no class declares
//! it for that instance, and no script assigns a member of that name to anything.

use std::cell::Cell;

use ahash::{AHashMap, AHashSet};
use railyard_source::{Diagnostic, Severity};

use super::values::{Type, result_of};
use super::{Inspector, is_slip};
use crate::check::{Declared, Known, Names, VariableId, lineage};
use crate::library::{self, RAILROADER, Shape, VALUE_MEMBERS};
use crate::project::{Origin, Project};
use crate::tree::{
    ExprKind, Function, ITEM_FIELDS, Member, MemberKind, StepKind, Target, TypeDeclaration, Word,
};

/// A search for a near name reads every name, so a project gets only so many.
const MAX_SEARCHES: u32 = 500;

/// What the whole project does with members.
#[derive(Default)]
pub(super) struct Census<'a> {
    classes: AHashMap<VariableId, Class<'a>>,
    /// The instance members of every type.
    declared: AHashSet<&'a str>,
    /// Those that more than one type declares.
    repeated: AHashSet<&'a str>,
    assigned: AHashSet<&'a str>,
    read: AHashSet<&'a str>,
    searches: Cell<u32>,
}

struct Class<'a> {
    declaration: &'a TypeDeclaration<'a>,
    parent: Option<VariableId>,
    members: AHashMap<&'a str, &'a Member<'a>>,
    items: AHashSet<&'a str>,
    /// The fields that `init` gives `self`.
    initialized: AHashSet<&'a str>,
}

impl<'a> Census<'a> {
    pub fn of(project: &Project<'a>, names: &Names<'a>) -> Self {
        let mut census = Self::default();
        for statement in project.scripts.iter().flat_map(|script| script.tree.statements) {
            statement.walk(&mut |expression| match expression.kind {
                ExprKind::Assign(assign) if let Target::Member(_, member) = assign.target => {
                    census.assigned.insert(member.text);
                }
                ExprKind::Chain(_, steps) => {
                    census.read.extend(steps.iter().filter_map(|step| match step.kind {
                        StepKind::Member(member) | StepKind::Invoke(member, _) => Some(member.text),
                        _ => None,
                    }));
                }
                _ => {}
            });
        }
        for (id, variable) in (0..).map(VariableId).zip(&names.variables) {
            if let Declared::Type(declaration) = variable.declared {
                let class = Class::new(declaration, names.parent(id, declaration));
                for member in class.members.values().filter(|member| !member.is_static) {
                    if !census.declared.insert(member.name.text) {
                        census.repeated.insert(member.name.text);
                    }
                }
                census.classes.insert(id, class);
            }
        }
        census
    }

    /// The nearest `init` or the lack of one, if that is certain.
    pub fn init_of(&self, class: VariableId) -> Option<Option<&'a Function<'a>>> {
        let init = self.lineage(class).find_map(|class| class.declaration.init());
        (init.is_some() || self.is_wholly_known(class)).then_some(init)
    }

    fn lineage(&self, class: VariableId) -> impl Iterator<Item = &Class<'a>> {
        lineage(&self.classes[&class], |class| self.classes.get(&class.parent?))
    }

    fn is_wholly_known(&self, class: VariableId) -> bool {
        self.lineage(class).any(|class| class.declaration.parent.is_none())
    }

    fn find(&self, class: VariableId, name: &str) -> Option<&'a Member<'a>> {
        self.lineage(class).find_map(|class| class.members.get(name).copied())
    }

    fn may_search(&self) -> bool {
        self.searches.replace(self.searches.get().saturating_add(1)) < MAX_SEARCHES
    }
}

impl<'a> Class<'a> {
    fn new(declaration: &'a TypeDeclaration<'a>, parent: Option<Known>) -> Self {
        let mut initialized = AHashSet::new();
        if let Some(init) = declaration.init() {
            init.walk(&mut |expression| {
                if let ExprKind::Assign(assign) = expression.kind
                    && let Target::Member(owner, member) = assign.target
                    && owner.is_self()
                {
                    initialized.insert(member.text);
                }
            });
        }
        let members = declaration.members.iter().filter(|m| !matches!(m.kind, MemberKind::Init(_)));
        Self {
            declaration,
            parent: if let Some(Known::Type(id, _)) = parent { Some(id) } else { None },
            members: members.map(|member| (member.name.text, member)).collect(),
            items: declaration
                .items
                .unwrap_or_default()
                .iter()
                .map(|item| item.name.text)
                .collect(),
            initialized,
        }
    }

    fn properties(&self) -> impl Iterator<Item = &'a str> {
        let properties = self.members.values().filter(|member| {
            let is_property =
                matches!(member.kind, MemberKind::Stored { .. } | MemberKind::Computed { .. });
            is_property && !member.is_static
        });
        properties.map(|member| member.name.text)
    }
}

impl<'a> Inspector<'a, '_> {
    pub(super) fn member(
        &mut self,
        owner: Type<'a>,
        member: Word<'a>,
        is_called: bool,
    ) -> Type<'a> {
        match owner {
            _ if library::find(VALUE_MEMBERS, member.text).is_some() => Type::Unknown,
            Type::Known(Known::Module(origin, _)) => self.module_member(origin, member),
            Type::Known(Known::Type(class, _)) => self.static_member(class, member),
            Type::Instance { class, is_exact } => {
                self.instance_member(class, is_exact, member, is_called)
            }
            _ => self.builtin_member(owner, member),
        }
    }

    fn builtin_member(&mut self, owner: Type<'a>, member: Word<'a>) -> Type<'a> {
        let Some((described, members)) = owner.closed() else { return Type::Unknown };
        let name = member.text;
        if let (Type::Generator, "next") = (owner, name) {
            self.doubt(member.span, "a generator's 'next()'", "run it with 'Coroutine' instead");
        }
        match library::find(members, name) {
            Some(property) if property.shape == Shape::Value => return result_of(property),
            Some(method) => return Type::Builtin(method),
            None => {}
        }
        let warning =
            Diagnostic::warning(member.span, format!("{described} has no member '{name}'"));
        self.found.push(match (owner, name) {
            (Type::Array, "push" | "append") => warning.help("did you mean 'add'?"),
            (Type::Array | Type::String | Type::Dictionary, "length" | "size" | "len") => {
                warning.help("did you mean 'count'?")
            }
            (Type::Dictionary, _) => (warning.help(format!("a key is read as [\"{name}\"]")))
                .suggest(name, members.iter().map(|known| known.name)),
            _ => warning.suggest(name, members.iter().map(|known| known.name)),
        });
        Type::Unknown
    }

    fn module_member(&mut self, origin: Origin, member: Word<'a>) -> Type<'a> {
        let missing = self.names.missing_export(self.project, origin, member);
        let may_be_unseen =
            origin == Origin::Native(&RAILROADER) && self.project[self.script].has_unseen_parts;
        if let Some(missing) = missing.filter(|_| !may_be_unseen) {
            self.found.push(Diagnostic { severity: Severity::Warning, ..missing });
        }
        let found = match origin {
            Origin::Script(script) => {
                self.names.export(script, member.text).map(|id| self.type_of_variable(id))
            }
            Origin::Native(module) => library::find(module.members, member.text).map(Type::Builtin),
            Origin::Foreign | Origin::Missing => None,
        };
        found.unwrap_or(Type::Unknown)
    }

    fn static_member(&mut self, class: VariableId, member: Word<'a>) -> Type<'a> {
        let (census, name) = (self.census, member.text);
        if census.classes[&class].items.contains(name) {
            return Type::Instance { class, is_exact: true };
        }
        match census.find(class, name).filter(|found| found.is_static).map(|found| found.kind) {
            Some(MemberKind::Method(function)) => return Type::Function(name, function),
            None if census.is_wholly_known(class) => {
                let what = match census.classes[&class].declaration.is_enum() {
                    true => "item",
                    false => "static member",
                };
                let statics = census.lineage(class).flat_map(|class| {
                    let statics = class.members.values().filter(|member| member.is_static);
                    statics.map(|member| member.name.text).chain(class.items.iter().copied())
                });
                self.report_missing(class, what, member, statics);
            }
            _ => {}
        }
        Type::Unknown
    }

    fn instance_member(
        &mut self,
        class: VariableId,
        is_exact: bool,
        member: Word<'a>,
        is_called: bool,
    ) -> Type<'a> {
        let (census, name) = (self.census, member.text);
        let is_enum = census.classes[&class].declaration.is_enum();
        let found = census.find(class, name).filter(|found| !found.is_static);
        if let Some(MemberKind::Method(function)) = found.map(|found| found.kind) {
            // A subclass may override it with other parameters, and a field may hide it from reads.
            let is_certain = is_called && (is_exact || !census.repeated.contains(name));
            return if is_certain { Type::Function(name, function) } else { Type::Unknown };
        }
        let may_exist = found.is_some()
            || if is_enum { ITEM_FIELDS.contains(&name) } else { census.assigned.contains(name) }
            || !census.is_wholly_known(class)
            || !is_exact
                && !is_enum
                && (census.declared.contains(name) || self.names[class].is_exported);
        if !may_exist {
            let known = census
                .lineage(class)
                .flat_map(|class| class.members.keys().chain(&class.initialized).copied());
            self.report_missing(
                class,
                if is_called { "method" } else { "property" },
                member,
                known,
            );
        }
        Type::Unknown
    }

    fn report_missing(
        &mut self,
        class: VariableId,
        what: &str,
        member: Word,
        known: impl Iterator<Item = &'a str>,
    ) {
        let message = format!("'{}' has no {what} '{}'", self.names[class].name, member.text);
        let warning = Diagnostic::warning(member.span, message);
        self.found.push(if self.census.may_search() {
            warning.suggest(member.text, known)
        } else {
            warning
        });
    }

    pub(super) fn check_write(&mut self, owner: Type<'a>, member: Word<'a>) {
        let (census, name) = (self.census, member.text);
        let (class, is_static) = match owner {
            Type::Instance { class, .. } => (class, false),
            Type::Known(Known::Type(class, _)) => (class, true),
            Type::Known(Known::Module(Origin::Script(_) | Origin::Native(_), _)) => {
                return self.refuse_write(member, "only its own module can change it");
            }
            Type::Dictionary => {
                return self.refuse_write(member, &format!("a key is set as [\"{name}\"]"));
            }
            Type::Unknown if !census.declared.contains(name) && !census.read.contains(name) => {
                return self
                    .check_slip(member, census.classes.values().flat_map(Class::properties));
            }
            _ => {
                if let Some(owner) = owner.described() {
                    self.refuse_write(member, &format!("{owner} has no property that can be set"));
                }
                return;
            }
        };
        let own = &census.classes[&class];
        let is_enum = own.declaration.is_enum();
        match census
            .find(class, name)
            .filter(|found| found.is_static == is_static)
            .map(|found| found.kind)
        {
            Some(MemberKind::Stored { is_constant: true, .. }) => {
                self.refuse_write(member, "it is a 'let' constant");
            }
            Some(MemberKind::Computed { set: None, .. }) => {
                self.refuse_write(member, "it has no setter")
            }
            Some(_) => {}
            None if is_static && own.items.contains(name) => {
                self.refuse_write(member, "it is an enum item")
            }
            None if is_static => drop(self.static_member(class, member)),
            None if is_enum => self.refuse_write(member, "the enum declares no such 'var'"),
            None => {
                let is_field = census.lineage(class).any(|class| class.initialized.contains(name));
                // A field that `init` sets is not declared, so a near name that is read may be meant.
                let counts_fields = !is_field && !census.read.contains(name);
                let known = census.lineage(class).flat_map(|class| {
                    class
                        .properties()
                        .chain(class.initialized.iter().copied().filter(|_| counts_fields))
                });
                if !is_field || !census.read.contains(name) {
                    self.check_slip(member, known);
                }
            }
        }
    }

    fn refuse_write(&mut self, member: Word, reason: &str) {
        self.warn(member.span, format!("'{}' cannot be assigned to: {reason}", member.text));
    }

    fn check_slip(&mut self, member: Word, known: impl Iterator<Item = &'a str>) {
        let name = member.text;
        let near = known.filter(|meant| is_slip(name, meant));
        if let Some(meant) = self.census.may_search().then(|| near.min()).flatten() {
            let message = format!("this makes a new property '{name}', one letter off '{meant}'");
            let help = format!("did you mean '{meant}'? If not, declare 'var {name}' in the class");
            self.found.push(Diagnostic::warning(member.span, message).help(help));
        }
    }
}
