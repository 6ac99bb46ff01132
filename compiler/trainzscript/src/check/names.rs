//! Bare names and fields, and what to say of a member that cannot be found.

use railyard_source::{Diagnostic, Span};

use super::body::Checker;
use super::classes::obsolete;
use super::{Gap, Meaning, Origin};
use crate::tree::{self, Modifier, Modifiers, Name};
use crate::typed::{ClassId, Expr, ExprKind, FieldId, Local, Place, Type, Use};

/// What stands before a dot.
pub(super) enum Receiver<'a> {
    Value(Expr<'a>),
    /// The name of a class that is not static.
    Class(ClassId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sought {
    Variable,
    Field,
    Method,
}

impl<'a> Checker<'_, 'a, '_, '_> {
    pub fn name(&mut self, name: Name<'a>) -> Expr<'a> {
        match self.look_up(name) {
            Receiver::Value(value) => value,
            Receiver::Class(_) => {
                self.error(name.span, format!("'{}' is a class, not a value", name.text))
            }
        }
    }

    pub fn receiver(&mut self, receiver: &tree::Expr<'a>) -> Receiver<'a> {
        match receiver.kind {
            tree::ExprKind::Name(text) => self.look_up(Name { text, span: receiver.span }),
            _ => Receiver::Value(self.expression(receiver)),
        }
    }

    /// A local, or else a field, or else a class.
    fn look_up(&mut self, name: Name<'a>) -> Receiver<'a> {
        let span = name.span;
        Receiver::Value(if let Some(&local) = self.visible.get(name.text) {
            let Local { ty, span: declared, .. } = self.locals[local.0 as usize];
            self.model.mention(span, Meaning::Local(declared));
            Expr { kind: ExprKind::Read(Place::Local(local)), ty, span }
        } else if let Some(field) = self.model.field(self.class, name.text) {
            self.read_field(None, field, name)
        } else if self.model.class_named(self.origin, name.text).is_some() {
            let class = self.resolve_class(name).expect("just found");
            if !self.model[class].is(Modifier::Static) {
                return Receiver::Class(class);
            }
            self.uses.push(Use::New(class));
            Expr { kind: ExprKind::Instance(class), ty: Type::instance(class), span }
        } else if name.text.starts_with(char::is_uppercase) && self.model.lacks_classes(self.origin)
        {
            self.is_sound = false;
            Expr::zero(Type::UNKNOWN, span)
        } else {
            self.missing(self.class, name, Sought::Variable)
        })
    }

    pub fn member(&mut self, receiver: &tree::Expr<'a>, name: Name<'a>) -> Expr<'a> {
        let (object, class) = match self.receiver(receiver) {
            Receiver::Class(class) => (None, class),
            Receiver::Value(value) => match value.ty.class() {
                Some(class) => (Some(value), class),
                None => return self.no_members(value, name),
            },
        };
        match self.model.field(class, name.text) {
            Some(field)
                if object.is_none() && !self.model[field].modifiers.has(Modifier::Define) =>
            {
                self.needs_instance(class, name)
            }
            Some(field) => self.read_field(object, field, name),
            None => {
                let missing = self.missing(class, name, Sought::Field);
                self.after(object.into_iter().collect(), missing)
            }
        }
    }

    /// Without an object, the field is of `me`.
    fn read_field(&mut self, object: Option<Expr<'a>>, id: FieldId, name: Name<'a>) -> Expr<'a> {
        self.model.mention(name.span, Meaning::Field(id));
        let field = &self.model[id];
        let (class, modifiers, ty, span) = (field.class, field.modifiers, field.ty, name.span);
        self.check_use(name, class, modifiers, field.name.span);
        if !modifiers.has(Modifier::Define) {
            let object = object.unwrap_or_else(|| self.me(span));
            return Expr { kind: ExprKind::Read(Place::Field(self.keep(object), id)), ty, span };
        }
        let value = match self.model.constant(id) {
            Some(value) => Expr { kind: ExprKind::Literal(value), ty, span },
            None => self.unknown(span, format!("the value of '{}'", name.text)),
        };
        let is_plain = |object: &Expr| {
            use ExprKind::{Instance, Me, Read};
            matches!(
                object.kind,
                Me | Instance(_) | Read(Place::Local(_) | Place::Field(Expr { kind: Me, .. }, _))
            )
        };
        self.after(object.into_iter().filter(|object| !is_plain(object)).collect(), value)
    }

    /// Applies the rules for using a member of `owner`, whose first declaration is `declared`.
    pub fn check_use(
        &mut self,
        name: Name<'a>,
        owner: ClassId,
        modifiers: Modifiers,
        declared: Span,
    ) {
        if !self.is_library() && !self.model.may_use(self.class, owner, modifiers) {
            let owner = self.model[owner].name();
            let message = format!(
                "'{}' is not public, so only '{owner}' and its descendants can use it",
                name.text
            );
            self.error(name.span, message);
        }
        if modifiers.has(Modifier::Obsolete) && !self.is_legacy() {
            self.report(obsolete(name));
        }
        if owner == self.class && declared.source == name.span.source && declared > name.span {
            let message = format!("the game may refuse '{}' above its declaration", name.text);
            let problem =
                Diagnostic::warning(name.span, message).label(declared, "it is declared here");
            self.report(problem.help("move the declaration up, or give a method a prototype"));
        }
    }

    pub fn is_library(&self) -> bool {
        self.origin == Origin::Library
    }

    pub fn needs_instance(&mut self, class: ClassId, name: Name<'a>) -> Expr<'a> {
        let class = self.model[class].name();
        let message =
            format!("'{}' needs an instance, because '{class}' is not a static class", name.text);
        self.error(name.span, message)
    }

    /// For a member of a value that is no instance of a class.
    pub fn no_members(&mut self, value: Expr<'a>, name: Name<'a>) -> Expr<'a> {
        let message = format!("'{}' has no member '{}'", self.model.spell(value.ty), name.text);
        let problem = Diagnostic::error(name.span, message);
        self.fail(match value.ty {
            Type::UNKNOWN => return value,
            Type::OBJECT => problem.help("first cast it to its class, with 'cast<Class>'"),
            ty if ty.element().is_some() => {
                problem.help("it has the methods 'size()' and 'copy()'")
            }
            _ => problem,
        })
    }

    /// For a name that `class` does not declare.
    pub fn missing(&mut self, class: ClassId, name: Name<'a>, sought: Sought) -> Expr<'a> {
        let (text, owner) = (name.text, self.model[class].name());
        let is_other_kind = match sought {
            Sought::Method => self.model.field(class, text).is_some(),
            _ => !self.model.methods_named(class, text).is_empty(),
        };
        let gap = if is_other_kind { Gap::None } else { self.model.gap(class, text) };
        let problem = match (gap, sought) {
            (Gap::Damaged, _) => {
                self.is_sound = false;
                return Expr::zero(Type::UNKNOWN, name.span);
            }
            (Gap::Open | Gap::Opaque, _) => not_known(name.span, &format!("'{owner}.{text}'")),
            (_, Sought::Method) if is_other_kind => {
                Diagnostic::error(name.span, format!("'{text}' is a field, not a method"))
            }
            _ if is_other_kind => Diagnostic::error(name.span, format!("'{text}' is a method"))
                .help(format!("call it, as in '{text}()'")),
            (_, Sought::Variable) => {
                Diagnostic::error(name.span, format!("no variable is named '{text}'"))
            }
            (_, Sought::Field) => {
                Diagnostic::error(name.span, format!("'{owner}' has no field '{text}'"))
            }
            (_, Sought::Method) => {
                Diagnostic::error(name.span, format!("'{owner}' has no method '{text}'"))
            }
        };
        let problem = self.with_suggestion(problem, class, text, sought);
        self.report(problem);
        self.unknown(name.span, format!("'{owner}.{text}'"))
    }

    fn with_suggestion(
        &self,
        problem: Diagnostic,
        class: ClassId,
        typed: &str,
        sought: Sought,
    ) -> Diagnostic {
        if !self.model.wants_suggestions(self.origin) {
            return problem;
        }
        let mut candidates = self.model.member_names(class, sought == Sought::Method);
        if sought == Sought::Variable {
            if matches!(typed, "this" | "self") {
                return problem.help("write 'me'");
            }
            candidates.extend(self.visible.keys().copied().chain(self.model.class_names()));
            candidates.extend(["null", "true", "false"]);
        }
        problem.suggest(typed, candidates)
    }

    /// A value that fits any type, and raises an error if a run reaches it.
    pub fn unknown(&mut self, span: Span, what: String) -> Expr<'a> {
        let message = self.model.arena.alloc_str(&format!("{what} is not known to Railyard"));
        Expr { kind: ExprKind::Raise(message), ty: Type::UNKNOWN, span }
    }
}

pub(super) fn not_known(span: Span, what: &str) -> Diagnostic {
    Diagnostic::warning(span, format!("{what} is not known to Railyard"))
        .help("to check it, give the game's scripts folder with -I")
}
