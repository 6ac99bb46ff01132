//! The state of checking one body, and the three kinds of body: methods, initial values, defines.

use ahash::AHashMap;
use railyard_source::{Diagnostic, Severity, Span};

use super::broadcasts::Broadcasts;
use super::jumps::Jumps;
use super::members::declared_twice;
use super::{Constant, Model, Origin};
use crate::tree::{self, Literal, Modifier, Name, TypeName};
use crate::typed::{
    Body, ClassId, Expr, ExprKind, FieldId, Local, LocalId, MethodId, Place, Statement, Type, Use,
};

/// How long a chain of `define`s may be, where each needs one that is declared after it.
const MAX_OPEN_DEFINES: u32 = 64;
/// Well within the operands of one instruction.
const MAX_PARAMS: usize = 1000;

impl<'a> Model<'a, '_, '_> {
    /// Gives nothing for a method that has no body.
    pub fn body(&mut self, id: MethodId) -> Option<Body<'a>> {
        if self[id].body.is_none() {
            let block = self[id].tree.body?;
            let (class, origin) = (self[id].class, self[id].origin);
            self[id].body = Some(Checker::new(self, class, origin).method(id, block));
        }
        self[id].body
    }

    /// Assigns the initial values of the fields that `class` itself declares.
    pub fn initializer(&mut self, class: ClassId) -> Body<'a> {
        if let Some(known) = self[class].initializer {
            return known;
        }
        self.complete(class);
        let origin = self[class].origin;
        let body = Checker::new(self, class, origin).initial_values();
        *self[class].initializer.insert(body)
    }

    /// The value of a `define`. Gives nothing after reporting an error.
    pub fn constant(&mut self, id: FieldId) -> Option<Literal<'a>> {
        let field = &self[id];
        let (class, origin, name, ty) = (field.class, field.origin, field.name, field.ty);
        let complaint = match (field.constant, field.value) {
            (Constant::Known(value), _) => return value,
            (Constant::Evaluating, _) => "is defined in terms of itself",
            (_, None) => "is a define, so it needs a value",
            _ if self.open_defines == MAX_OPEN_DEFINES => "ends too long a chain of defines",
            (_, Some(value)) => {
                self[id].constant = Constant::Evaluating;
                self.open_defines += 1;
                let constant = Checker::new(self, class, origin).constant(value, ty, "a define");
                self.open_defines -= 1;
                self[id].constant = Constant::Known(constant);
                return constant;
            }
        };
        self.report(origin, Diagnostic::error(name.span, format!("'{}' {complaint}", name.text)));
        self[id].constant = Constant::Known(None);
        None
    }
}

pub(super) struct Checker<'m, 'a, 'session, 'files> {
    pub model: &'m mut Model<'a, 'session, 'files>,
    pub class: ClassId,
    pub origin: Origin,
    pub method: Option<MethodId>,
    pub locals: Vec<Local<'a>>,
    /// The locals in scope, innermost last, each with the local that it hides.
    scope: Vec<(LocalId, Option<LocalId>)>,
    /// Where in `scope` the innermost block starts.
    block_start: usize,
    pub visible: AHashMap<&'a str, LocalId>,
    pub jumps: Jumps<'a>,
    /// The statements of every open block, innermost last.
    pub output: Vec<Statement<'a>>,
    pub uses: Vec<Use>,
    pub broadcasts: Broadcasts<'a>,
    pub uses_me: bool,
    pub calls_inherited: bool,
    /// Counts calls and assignments.
    pub effects: u32,
    pub is_sound: bool,
    /// After a syntax error, further messages would only be noise.
    is_muted: bool,
}

impl<'m, 'a, 'session, 'files> Checker<'m, 'a, 'session, 'files> {
    fn new(model: &'m mut Model<'a, 'session, 'files>, class: ClassId, origin: Origin) -> Self {
        Self {
            model,
            class,
            origin,
            method: None,
            locals: Vec::new(),
            scope: Vec::new(),
            block_start: 0,
            visible: AHashMap::new(),
            jumps: Jumps::new(),
            output: Vec::new(),
            uses: Vec::new(),
            broadcasts: Broadcasts::default(),
            uses_me: false,
            calls_inherited: false,
            effects: 0,
            is_sound: true,
            is_muted: false,
        }
    }

    fn method(mut self, id: MethodId, block: tree::Block<'a>) -> Body<'a> {
        let method = &self.model[id];
        let (tree, params, result) = (method.tree, method.params, method.result);
        (self.method, self.is_muted, self.is_sound) = (Some(id), tree.is_damaged, !tree.is_damaged);
        if params.len() > MAX_PARAMS {
            self.error(
                tree.name.span,
                format!("a method can have at most {MAX_PARAMS} parameters"),
            );
        }
        for (param, &ty) in tree.params.iter().zip(params) {
            self.declare(param.name, ty);
        }
        self.block(block);
        self.check_gotos();

        let name = tree.name.text;
        if self.jumps.is_reachable && !matches!(result, Type::VOID | Type::UNKNOWN) {
            let end = Span { start: block.span.end - 1, ..block.span };
            self.warn(end, format!("'{name}' can reach its end without returning a value"));
        }
        if !self.calls_inherited && self.overrides_mandatory(id) {
            let message =
                format!("'{name}' overrides a mandatory method, but never calls 'inherited'");
            self.warn(tree.name.span, message);
        }
        self.finish()
    }

    fn overrides_mandatory(&mut self, id: MethodId) -> bool {
        let versions = self.model.methods_named(self.class, self.model[id].name());
        versions.into_iter().any(|other| {
            other != id
                && self.model.same_signature(other, id)
                && self.model[other].is(Modifier::Mandatory)
        })
    }

    fn initial_values(mut self) -> Body<'a> {
        for id in self.model[self.class].fields.clone() {
            let field = &self.model[id];
            let (ty, span) = (field.ty, field.name.span);
            if let Some(value) = field.value.filter(|_| !field.modifiers.has(Modifier::Define)) {
                self.origin = field.origin;
                let value = self.expression_of(value, ty);
                let me = self.me(span);
                let kind = ExprKind::Assign(Place::Field(self.keep(me), id), self.keep(value));
                self.output.push(Statement::Evaluate(Expr { kind, ty, span }));
            }
        }
        self.finish()
    }

    /// Checks the value of `what`, which must be known without running anything.
    pub fn constant(
        &mut self,
        value: &tree::Expr<'a>,
        ty: Type,
        what: &str,
    ) -> Option<Literal<'a>> {
        let found = self.expression(value);
        let is_unknown = found.ty == Type::UNKNOWN;
        let converted = self.convert(found, ty);
        if converted.constant().is_none() && !is_unknown && ty != Type::UNKNOWN {
            let message = format!(
                "the value of {what} must be constant: \
                 literals, defines and operators, with no division by zero"
            );
            self.error(value.span, message);
        }
        converted.constant().filter(|_| !is_unknown)
    }

    fn finish(self) -> Body<'a> {
        let arena = self.model.arena;
        Body {
            locals: arena.alloc_slice_copy(&self.locals),
            labels: arena.alloc_slice_copy(&self.jumps.labels),
            statements: arena.alloc_slice_fill_iter(self.output),
            uses: arena.alloc_slice_copy(&self.uses),
            broadcasts: arena.alloc_slice_copy(&self.broadcasts.majors()),
            uses_me: self.uses_me,
            has_effects: self.effects > 0,
            is_sound: self.is_sound,
        }
    }

    /// Runs `check` in a block of its own.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer_start = std::mem::replace(&mut self.block_start, self.scope.len());
        let result = check(self);
        for (local, hidden) in self.scope.drain(self.block_start..).rev() {
            let name = self.locals[local.0 as usize].name;
            match hidden {
                Some(hidden) => self.visible.insert(name, hidden),
                None => self.visible.remove(name),
            };
        }
        self.block_start = outer_start;
        result
    }

    pub fn declare(&mut self, name: Name<'a>, ty: Type) -> LocalId {
        let id = self.add_local(name.text, ty, name.span);
        let hidden = self.visible.insert(name.text, id);
        let first_in_block = self.scope.get(self.block_start).map(|&(local, _)| local);
        if let (Some(hidden), Some(first_in_block)) = (hidden, first_in_block)
            && hidden >= first_in_block
        {
            self.report(declared_twice(name, self.locals[hidden.0 as usize].span));
        }
        self.scope.push((id, hidden));
        id
    }

    pub fn add_local(&mut self, name: &'a str, ty: Type, span: Span) -> LocalId {
        self.locals.push(Local { name, ty, span, outer: self.latest_local() });
        LocalId(self.locals.len() as u32 - 1)
    }

    pub fn latest_local(&self) -> Option<LocalId> {
        self.scope.last().map(|&(local, _)| local)
    }

    /// Adds a step that evaluates `value` into a new local, and gives the reading of that.
    pub fn hold(&mut self, value: Expr<'a>, steps: &mut Vec<Expr<'a>>) -> Expr<'a> {
        if matches!(value.kind, ExprKind::Me) {
            return value;
        }
        let place = Place::Local(self.add_local("", value.ty, value.span));
        steps.push(Expr { kind: ExprKind::Assign(place, self.keep(value)), ..value });
        Expr { kind: ExprKind::Read(place), ..value }
    }

    /// `last`, evaluated after `steps`.
    pub fn after(&self, mut steps: Vec<Expr<'a>>, last: Expr<'a>) -> Expr<'a> {
        if steps.is_empty() {
            return last;
        }
        steps.push(last);
        Expr { kind: ExprKind::Sequence(self.keep_all(&steps)), ..last }
    }

    pub fn me(&mut self, span: Span) -> Expr<'a> {
        self.uses_me = true;
        Expr { kind: ExprKind::Me, ty: Type::instance(self.class), span }
    }

    pub fn value_type(&mut self, ty: TypeName<'a>) -> Type {
        let resolved = self.model.value_type(self.origin, ty, self.is_legacy());
        self.is_sound &= resolved != Type::UNKNOWN;
        resolved
    }

    pub fn resolve_class(&mut self, name: Name<'a>) -> Option<ClassId> {
        let class = self.model.resolve_class(self.origin, name, self.is_legacy());
        self.is_sound &= class.is_some();
        class
    }

    pub fn is_legacy(&self) -> bool {
        self.model[self.class].is(Modifier::LegacyCompatibility)
            || self.method.is_some_and(|id| self.model[id].is(Modifier::LegacyCompatibility))
    }

    pub fn keep<T>(&self, value: T) -> &'a T {
        self.model.arena.alloc(value)
    }

    pub fn keep_all<T: Copy>(&self, values: &[T]) -> &'a [T] {
        self.model.arena.alloc_slice_copy(values)
    }

    pub fn report(&mut self, problem: Diagnostic) {
        self.is_sound &= problem.severity != Severity::Error;
        if !self.is_muted {
            self.model.report(self.origin, problem);
        }
    }

    /// Reports a problem, and gives a value that causes no more.
    pub fn fail(&mut self, problem: Diagnostic) -> Expr<'a> {
        let span = problem.span.expect("a problem in a body has a place");
        self.report(problem);
        Expr::zero(Type::UNKNOWN, span)
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> Expr<'a> {
        self.fail(Diagnostic::error(span, message))
    }

    pub fn warn(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::warning(span, message));
    }
}
