//! The types of expressions.

use railyard_bytecode::{Arith, Comparison};
use railyard_namespace::{
    Cadence, Domain, Event, Keyword, ObjectType, Owner, Property, Symbol, Type,
};
use railyard_source::{Diagnostic, Span};

use super::{Checker, Context};
use crate::operators::{Calculation, Comparing, Conversion, is_number};
use crate::tree::{Access, Expr, ExprKind, Meaning, Name, Term, Typed, Word};

impl<'a> Checker<'a, '_, '_> {
    pub(super) fn expression(&mut self, expr: &Expr<'a>) -> Typed {
        let ty = match &expr.kind {
            ExprKind::Whole(_) => Typed::Always(Type::Int),
            ExprKind::Decimal(_) => Typed::Always(Type::Decimal),
            ExprKind::Text(_) => Typed::Always(Type::Text),
            ExprKind::Boolean(_) => Typed::Always(Type::Boolean),
            ExprKind::Null => Typed::Null,
            ExprKind::Error => Typed::Unknown,
            ExprKind::Name(name) => self.name(name),
            ExprKind::Parenthesized(inner) => self.expression(inner),
            ExprKind::Select(ty, name) => self.selector(*ty, name),
            ExprKind::Property(access) => self.property(access),
            ExprKind::Negate(operand) => self.negation(operand),
            ExprKind::Not(operand) => self.logic(std::slice::from_ref(operand)),
            ExprKind::And(operands) | ExprKind::Or(operands) => self.logic(operands),
            ExprKind::Compare(left, comparison, right) => self.comparison(left, *comparison, right),
            ExprKind::Arithmetic(first, terms) => {
                let first = self.expression(first);
                terms.iter().fold(first, |left, term| self.term(left, term))
            }
        };
        expr.ty.set(ty);
        ty
    }

    /// Checks an expression that must give `wanted`. `role` is the subject of the message.
    pub(super) fn expect(&mut self, expr: &Expr<'a>, wanted: Type, role: impl std::fmt::Display) {
        let found = self.expression(expr);
        match expr.kind {
            ExprKind::Decimal(value) if wanted == Type::Int && value.fract() != 0.0 => {
                self.error(
                    expr.span,
                    format!("{role} must be a whole number, but this is {value}"),
                );
            }
            _ => self.convert(expr.span, found, wanted, role),
        }
    }

    pub(super) fn convert(
        &mut self,
        span: Span,
        found: Typed,
        wanted: Type,
        role: impl std::fmt::Display,
    ) {
        if found == Typed::Unknown
            || found.known().and_then(|from| Conversion::of(from, wanted)).is_some()
        {
            return;
        }
        let (needed, given) = (describe(Typed::Always(wanted)), describe(found));
        let problem =
            Diagnostic::error(span, format!("{role} must be {needed}, but this is {given}"));
        self.report(match (found.known(), wanted) {
            (Some(Type::Text), Type::Object(ty)) => {
                problem.help(format!("select it, as in {}[\"name\"]", ty.name()))
            }
            (Some(Type::Text), Type::Enum) => {
                problem.help("an enum value, such as GREEN, has no quotes")
            }
            (Some(_), Type::Text) => {
                problem.help("joining it to text gives a STRING, as in \"\" + value")
            }
            _ => problem,
        });
    }

    /// An object, or text that selects one.
    pub(super) fn reference(&mut self, expr: &Expr<'a>, domain: Domain) {
        let wanted = ObjectType::Of(domain);
        match self.text_or_expression(expr) {
            Typed::Always(Type::Text | Type::Any) | Typed::Maybe(Type::Text) => {
                self.note_selector(wanted, expr)
            }
            found => self.convert(
                expr.span,
                found,
                Type::Object(wanted),
                format_args!("the {}", domain.noun()),
            ),
        }
    }

    /// A lone name that is no variable stands for itself.
    pub(super) fn text_or_expression(&mut self, expr: &Expr<'a>) -> Typed {
        match &expr.kind {
            ExprKind::Name(name) if self.variable(name).is_none() => {
                name.meaning.set(Meaning::Text);
                expr.ty.set(Typed::Always(Type::Text));
                expr.ty.get()
            }
            _ => self.expression(expr),
        }
    }

    fn name(&mut self, name: &Name<'a>) -> Typed {
        if let Some(ty) = self.variable(name).map(|variable| variable.ty) {
            if self.context == Context::Arming {
                let message = format!(
                    "LISTEN cannot use the variable '{}': it holds only properties, constants and operators",
                    name.text
                );
                self.error(name.span, message);
            }
            return ty.into();
        }
        if let Some(symbol) = Symbol::named(name.text) {
            name.meaning.set(Meaning::Symbol(symbol));
            return Typed::Always(Type::Enum);
        }
        let truths =
            [Keyword::True, Keyword::False].into_iter().flat_map(Keyword::spellings).copied();
        self.unknown_variable(name, Symbol::ALL.iter().map(|symbol| symbol.name()).chain(truths));
        Typed::Unknown
    }

    fn selector(&mut self, ty: ObjectType, name: &Expr<'a>) -> Typed {
        if self.context == Context::Arming
            && !matches!(name.kind, ExprKind::Text(_) | ExprKind::Error)
        {
            self.error(
                name.span,
                "in TRIGGER and LISTEN, an object's name must be literal text in double quotes",
            );
        } else {
            self.expect(name, Type::Text, "an object's name");
            self.note_selector(ty, name);
        }
        Typed::Always(Type::Object(ty))
    }

    fn note_selector(&mut self, ty: ObjectType, name: &Expr<'a>) {
        if let Some(text) = name.literal_text() {
            self.found.selectors.push((ty, Word { text, span: name.span }));
        }
    }

    fn property(&mut self, access: &Access<'a>) -> Typed {
        let Some(owner) = self.owner(access) else { return Typed::Unknown };
        let word = access.word;
        let Some(property) = Property::named(owner, word.text) else {
            self.unknown_property(owner, access);
            return Typed::Unknown;
        };
        access.property.set(Some(property));
        let info = property.info();
        if info.cadence == Cadence::Drifting && self.context != Context::Statement {
            let message = format!(
                "nothing can wait for '{}', because it moves without a change on the railway",
                info.name
            );
            let problem = Diagnostic::error(word.span, message);
            self.report(match property {
                Property::TimerElapsedMillis => {
                    problem.help("set the timer's 'durationMillis' and wait for 'expired'")
                }
                _ => problem.help("CALL waits for a script to end"),
            });
        }
        if info.optional { Typed::Maybe(info.ty) } else { Typed::Always(info.ty) }
    }

    fn owner(&mut self, access: &Access<'a>) -> Option<Owner> {
        let object = self.expression(access.object);
        if let Some(number) = access.function {
            self.expect(number, Type::Int, "a function's number");
        }
        let lacks = match (object.known(), access.function) {
            _ if object == Typed::Unknown => return None,
            (Some(Type::Object(ObjectType::Of(Domain::Train | Domain::Locomotive))), Some(_)) => {
                return Some(Owner::Function);
            }
            (Some(Type::Object(ty)), None) => return Some(Owner::Object(ty.domain())),
            (Some(Type::Event), None) => return Some(Owner::Event),
            (_, Some(_)) => "function",
            (_, None) => access.word.text,
        };
        self.error(access.word.span, format!("{} has no property '{lacks}'", describe(object)));
        None
    }

    fn unknown_property(&mut self, owner: Owner, access: &Access) {
        let word = access.word;
        let holder = match owner {
            Owner::Function => "a function".to_owned(),
            _ => describe(access.object.ty.get()),
        };
        let problem =
            Diagnostic::error(word.span, format!("{holder} has no property '{}'", word.text));
        let names: Vec<_> = Property::of(owner).map(Property::name).collect();
        self.report(match owner {
            Owner::Object(domain) if Event::named(domain, word.text).is_some() => {
                problem.help("that is an event, which only TRIGGER takes")
            }
            _ => problem.help(format!("it has {}", names.join(", "))).suggest(word.text, names),
        });
    }

    fn negation(&mut self, operand: &Expr<'a>) -> Typed {
        let found = self.expression(operand);
        let number = found.known().filter(|&ty| is_number(ty));
        if number.is_none() && found != Typed::Unknown {
            self.error(
                operand.span,
                format!("'-' needs a number, but this is {}", describe(found)),
            );
        }
        number.into()
    }

    fn logic(&mut self, operands: &[&Expr<'a>]) -> Typed {
        for operand in operands {
            self.condition(operand);
        }
        Typed::Always(Type::Boolean)
    }

    pub(super) fn condition(&mut self, expr: &Expr<'a>) {
        self.expect(expr, Type::Boolean, "a condition");
    }

    fn comparison(&mut self, left: &Expr<'a>, comparison: Comparison, right: &Expr<'a>) -> Typed {
        let (a, b) = (self.expression(left), self.expression(right));
        if a != Typed::Unknown && b != Typed::Unknown && Comparing::of(a, comparison, b).is_none() {
            let problem = Diagnostic::error(
                left.span.to(right.span),
                format!("{} cannot be compared with {} in this way", describe(a), describe(b)),
            );
            self.report(match (a.known(), b.known()) {
                _ if !comparison.is_equality() => {
                    problem.help("only two numbers or two STRINGs have an order")
                }
                (Some(Type::Object(_)), Some(Type::Text)) => {
                    problem.help("compare the object's '.name'")
                }
                (Some(Type::Enum), Some(Type::Text)) => {
                    problem.help("an enum value, such as GREEN, has no quotes")
                }
                _ => problem,
            });
        }
        Typed::Always(Type::Boolean)
    }

    fn term(&mut self, left: Typed, term: &Term<'a>) -> Typed {
        let right = self.expression(term.operand);
        if left == Typed::Unknown || right == Typed::Unknown {
            return Typed::Unknown;
        }
        let calculation = Calculation::of(left, term.operator, right);
        if calculation.is_none() {
            let needs =
                if term.operator == Arith::Add { "two numbers or a STRING" } else { "two numbers" };
            let (symbol, left, right) = (term.operator.symbol(), describe(left), describe(right));
            self.error(
                term.operator_span,
                format!("'{symbol}' needs {needs}, but has {left} and {right}"),
            );
        }
        calculation.map(Calculation::result).into()
    }
}

/// With its article, as in "an INT".
pub(super) fn describe(typed: Typed) -> String {
    match typed.known() {
        None => "NULL".to_owned(),
        Some(Type::Any) => "a project variable's value".to_owned(),
        Some(ty) => ty.with_article(),
    }
}
