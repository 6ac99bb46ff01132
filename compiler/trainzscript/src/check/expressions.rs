//! Expressions: the dispatch, and those that make, index and assign.

use railyard_source::{Diagnostic, Span};

use super::body::Checker;
use crate::tree::{self, Binary, ExprKind as Written, Literal, Modifier, Name, TypeName};
use crate::typed::{Expr, ExprKind, Place, Type, Use};

impl<'a> Checker<'_, 'a, '_, '_> {
    pub fn expression(&mut self, expr: &tree::Expr<'a>) -> Expr<'a> {
        let span = expr.span;
        match expr.kind {
            Written::Literal(value) => Expr::literal(value, span),
            Written::Me => self.me(span),
            Written::Name(text) => self.name(Name { text, span }),
            Written::Group(inner) => self.expression(inner),
            Written::Member(receiver, name) => self.member(receiver, name),
            Written::Call { receiver, name, args } => self.call(receiver, name, args),
            Written::Inherited(args) => self.inherited(args, span),
            Written::IsClass(subject, class) => self.is_class(subject, class),
            Written::New(class) => self.new_instance(class, span),
            Written::NewArray(base, size) => {
                let ty = self.value_type(TypeName { base, is_array: true });
                let size = self.expression_of(size, Type::INT);
                Expr { kind: ExprKind::NewArray(self.keep(size)), ty, span }
            }
            Written::Index(subject, index) => {
                let subject = self.indexable(subject);
                let index = self.expression_of(index, Type::INT);
                let Some(ty) = subject.ty.element() else { return subject };
                let place = Place::Element(self.keep(subject), self.keep(index));
                Expr { kind: ExprKind::Read(place), ty, span: index.span }
            }
            Written::Slice { subject, from, to } => {
                let subject = self.indexable(subject);
                let [from, to] = [(from, 0), (to, i32::MAX)].map(|(given, default)| match given {
                    Some(bound) => self.expression_of(bound, Type::INT),
                    None => Expr::literal(Literal::Int(default), span),
                });
                let Some(_) = subject.ty.element() else { return subject };
                Expr { kind: ExprKind::Slice(self.keep([subject, from, to])), ty: subject.ty, span }
            }
            Written::Unary(op, operand) => {
                let operand = self.expression(operand);
                self.unary(op, operand, span)
            }
            Written::Step { op, is_postfix, target } => {
                self.step(Binary::Arith(op), target, is_postfix)
            }
            Written::Cast(ty, operand) => {
                let (ty, operand) = (self.value_type(ty), self.expression(operand));
                self.cast(operand, ty, span)
            }
            Written::Chain(first, links) => self.chain(first, links),
            Written::Assign(target, op, value) => self.assignment(target, op, value),
        }
    }

    /// A string, an array, or a value of unknown type.
    fn indexable(&mut self, subject: &tree::Expr<'a>) -> Expr<'a> {
        let found = self.expression(subject);
        if found.ty.element().is_some() || found.ty == Type::UNKNOWN {
            return found;
        }
        let ty = self.model.spell(found.ty);
        self.error(subject.span, format!("only strings and arrays have elements, not '{ty}'"))
    }

    fn is_class(&mut self, subject: Option<&tree::Expr<'a>>, name: Name<'a>) -> Expr<'a> {
        let span = name.span;
        let subject = match subject {
            Some(subject) => self.expression(subject),
            None => self.me(span),
        };
        if !subject.ty.is_instance() && subject.ty != Type::UNKNOWN {
            let found = self.model.spell(subject.ty);
            self.error(span, format!("'isclass' tests an instance of a class, not '{found}'"));
        }
        let kind = match self.resolve_class(name) {
            Some(class) => ExprKind::IsClass(self.keep(subject), class),
            None => ExprKind::Convert(self.keep(subject)),
        };
        Expr { kind, ty: Type::BOOL, span }
    }

    fn new_instance(&mut self, name: Name<'a>, span: Span) -> Expr<'a> {
        let Some(class) = self.resolve_class(name) else { return Expr::zero(Type::UNKNOWN, span) };
        let name = name.text;
        if self.model[class].is(Modifier::Static) {
            let message =
                format!("'{name}' is a static class, so it has one instance and no 'new'");
            self.report(Diagnostic::error(span, message).help(format!("write just '{name}'")));
        } else if self.model[class].is(Modifier::Game) && !self.is_library() {
            let message = format!("'{name}' is a game class, so only the game can make one");
            let help = match name {
                "Soup" | "Browser" | "Menu" => format!("write 'Constructors.New{name}()'"),
                "HTMLBuffer" => "write 'HTMLBufferStatic.Construct()'".to_owned(),
                _ => format!("'new' can make a class of your own that inherits from '{name}'"),
            };
            self.report(Diagnostic::error(span, message).help(help));
        }
        self.uses.push(Use::New(class));
        self.effects += 1;
        Expr { kind: ExprKind::New(class), ty: Type::instance(class), span }
    }

    fn assignment(
        &mut self,
        target: &tree::Expr<'a>,
        op: Option<Binary>,
        value: &tree::Expr<'a>,
    ) -> Expr<'a> {
        let mut steps = Vec::new();
        let mut old = self.expression(target);
        let mut new = self.expression(value);
        if let Some(op) = op {
            let symbol = op.symbol();
            let problem =
                Diagnostic::warning(target.span, format!("the game may refuse '{symbol}='"));
            self.report(problem.help(format!("write it as 'a = a {symbol} b'")));
            old = self.pinned(old, &mut steps);
            new = self.binary(op, old, new, target.span);
        }
        let stored = self.assign(target, old, new);
        self.after(steps, stored)
    }

    fn step(&mut self, op: Binary, target: &tree::Expr<'a>, is_postfix: bool) -> Expr<'a> {
        let (mut steps, span) = (Vec::new(), target.span);
        let place = self.expression(target);
        if !matches!(place.ty, Type::INT | Type::FLOAT | Type::UNKNOWN) {
            let (symbol, found) = (op.symbol().repeat(2), self.model.spell(place.ty));
            return self.error(span, format!("'{symbol}' takes an int or a float, not '{found}'"));
        }
        let place = self.pinned(place, &mut steps);
        let old = if is_postfix { self.hold(place, &mut steps) } else { place };
        let new = self.binary(op, old, Expr::literal(Literal::Int(1), span), span);
        let stored = self.assign(target, place, new);
        if !is_postfix {
            return self.after(steps, stored);
        }
        steps.push(stored);
        self.after(steps, old)
    }

    /// Evaluates the parts of a place in `steps`, so that it can be both read and written.
    fn pinned(&mut self, read: Expr<'a>, steps: &mut Vec<Expr<'a>>) -> Expr<'a> {
        let mut pin = |part: &Expr<'a>| {
            let held = self.hold(*part, steps);
            self.keep(held)
        };
        let kind = match read.kind {
            ExprKind::Read(Place::Field(object, field)) => {
                ExprKind::Read(Place::Field(pin(object), field))
            }
            ExprKind::Read(Place::Element(subject, index)) => {
                ExprKind::Read(Place::Element(pin(subject), pin(index)))
            }
            ExprKind::Slice(parts) => {
                let parts = parts.map(|part| *pin(&part));
                ExprKind::Slice(self.keep(parts))
            }
            other => other,
        };
        Expr { kind, ..read }
    }

    /// Stores `value` where `read`, the checked form of `target`, reads from.
    pub fn assign(&mut self, target: &tree::Expr<'a>, read: Expr<'a>, value: Expr<'a>) -> Expr<'a> {
        self.effects += 1;
        let kind = match (read.kind, target.ungrouped().kind) {
            _ if read.ty == Type::UNKNOWN => return read,
            (ExprKind::Read(place), _) => {
                if let Place::Local(local) = place {
                    self.broadcasts.doubt(local);
                }
                let value = self.convert(value, read.ty);
                ExprKind::Assign(place, self.keep(value))
            }
            (ExprKind::Slice(&[subject, from, to]), Written::Slice { .. }) => {
                let value = self.convert(value, read.ty);
                ExprKind::Splice(self.keep([subject, from, to, value]))
            }
            (ExprKind::Literal(_), Written::Name(text) | Written::Member(_, Name { text, .. })) => {
                let message = format!("'{text}' is a define, so it cannot be assigned to");
                return self.error(target.span, message);
            }
            _ => {
                let message = "only a variable, a field, an element or a slice can be assigned to";
                return self.error(target.span, message);
            }
        };
        Expr { kind, ..read }
    }
}
