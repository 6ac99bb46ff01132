//! The rules for classes and enums.

use ahash::AHashMap;

use super::scopes::{Checker, Role};
use super::{Binding, Declared, VariableId};
use crate::library::Shape;
use crate::tree::{Member, MemberKind, Name, TypeDeclaration};

/// A class can be written as its own ancestor, and no real one has this many.
const MAX_LINEAGE: usize = 256;

/// A type and then its ancestors, as far as `parent_of` can tell.
pub(crate) fn lineage<T>(
    declaration: T,
    parent_of: impl FnMut(&T) -> Option<T>,
) -> impl Iterator<Item = T> {
    std::iter::successors(Some(declaration), parent_of).take(MAX_LINEAGE)
}

impl<'a> Checker<'a, '_, '_> {
    pub(super) fn type_declaration(&mut self, declaration: &'a TypeDeclaration<'a>) {
        if let Some(parent) = declaration.parent {
            self.read(parent.root);
        }
        let id = self.declare(declaration.name, Declared::Type(declaration));
        let outer = self.enclosing_type.replace(id);
        self.check_repeats(declaration);
        let receiver = (declaration.initializer_id, declaration.name.span);
        self.inside_function(Role::Implicit, Some(receiver), |checker| {
            checker.expressions(declaration.stored(false).filter_map(|(_, value)| value));
        });
        self.expressions(declaration.stored(true).filter_map(|(_, value)| value));
        declaration.members.iter().for_each(|member| self.member(member, declaration.is_enum()));
        self.enclosing_type = outer;
    }

    fn check_repeats(&mut self, declaration: &TypeDeclaration<'a>) {
        let place = if declaration.is_enum() { "enum" } else { "class" };
        let mut items = AHashMap::new();
        for item in declaration.items.unwrap_or_default() {
            if let Some(first) = items.insert(item.name.text, item.name.span) {
                self.report_repeat(item.name.text, item.name.span, first, place);
            }
        }
        let mut members = AHashMap::new();
        for member in declaration.members.iter().filter(|member| !member.name.text.is_empty()) {
            let name = member.name;
            let item = items.get(name.text).copied();
            let is_init = matches!(member.kind, MemberKind::Init(_));
            if let Some(first) = members.insert((name.text, is_init), name.span).or(item) {
                self.report_repeat(name.text, name.span, first, place);
            } else if declaration.is_enum() && !member.is_static && is_item_field(name.text) {
                self.error(name.span, format!("every enum item already has a '{}'", name.text));
            }
        }
    }

    fn member(&mut self, member: &Member<'a>, is_enum: bool) {
        let has_self = !member.is_static;
        match member.kind {
            MemberKind::Init(function) => {
                if is_enum {
                    self.error(member.name.span, "an enum cannot have an 'init'");
                }
                self.function(function, Role::Init, has_self);
            }
            MemberKind::Method(function) => self.function(function, Role::Function, has_self),
            MemberKind::Operator(function) => {
                let symbol = member.name.text;
                let (count, words) =
                    if symbol == "[]=" { (2, "two parameters") } else { (1, "one parameter") };
                if function.params.len() != count {
                    self.error(member.name.span, format!("operator '{symbol}' must take {words}"));
                }
                self.function(function, Role::Implicit, has_self);
            }
            MemberKind::Computed { get, set } => {
                for accessor in [get].into_iter().chain(set) {
                    self.function(accessor, Role::Implicit, has_self);
                }
            }
            MemberKind::Stored { .. } => {}
        }
    }

    /// `receiver` stands for the `self` that `super` implies.
    pub(super) fn parent_access(&mut self, receiver: Name<'a>) {
        let enclosing = self.enclosing_type.and_then(|id| self.type_of(id));
        if self.is_visible("self") && enclosing.is_some_and(|class| class.parent.is_some()) {
            return self.read(receiver);
        }
        let message = "'super' can only be used in an instance member of a class with a parent";
        self.error(receiver.span, message);
    }

    /// Reads a name, which is called if it has `arguments`. Where a member shares the name of a
    /// built-in function, only a call that fits that function can mean it.
    pub(super) fn read_bare(&mut self, name: Name<'a>, arguments: Option<usize>) {
        self.read(name);
        if let Binding::Global(builtin) = self.found.bindings[name.id as usize]
            && matches!(builtin.shape, Shape::Function { .. } | Shape::Variadic { .. })
            && arguments.and_then(|count| builtin.shape.operands_for(count)).is_none()
            && let Some(message) = self.bare_member(name.text)
        {
            self.error(name.span, message);
        }
    }

    /// What to say if `name` is a member of the enclosing type, or of an ancestor in this script.
    pub(super) fn bare_member(&self, name: &str) -> Option<String> {
        let own = self.type_of(self.enclosing_type?)?;
        let parent_of = |child: &&TypeDeclaration| {
            let parent = child.parent.filter(|parent| parent.members.is_empty())?;
            self.type_of(*self.found.top_level.get(parent.root.text)?)
        };
        let through_type = |what| format!("'{name}' is {what}. Write '{}.{name}'.", own.name.text);
        let through_self = |what| format!("'{name}' is an instance {what}. Write 'self.{name}'.");
        if own.items.is_some_and(|items| items.iter().any(|item| item.name.text == name)) {
            return Some(through_type("an enum item"));
        }
        if own.is_enum() && is_item_field(name) {
            return Some(through_self("property"));
        }
        let mut members = lineage(own, parent_of).flat_map(|declaration| declaration.members);
        let member = members.find(|member| member.name.text == name)?;
        Some(match member.kind {
            _ if member.is_static => through_type("a static member"),
            MemberKind::Init(_) => return None,
            MemberKind::Method(_) => through_self("method"),
            _ => through_self("property"),
        })
    }

    fn type_of(&self, id: VariableId) -> Option<&'a TypeDeclaration<'a>> {
        match self.variables[id.0 as usize].declared {
            Declared::Type(declaration) => Some(declaration),
            _ => None,
        }
    }
}

fn is_item_field(name: &str) -> bool {
    crate::tree::ITEM_FIELDS.contains(&name)
}
