//! Conversions: those that happen by themselves, casts, and truth.

use railyard_source::{Diagnostic, Span};

use super::body::Checker;
use super::{Gap, Model, fold};
use crate::tree;
use crate::typed::{Expr, ExprKind, Type};

impl Model<'_, '_, '_> {
    /// What it costs to convert without a cast, which picks among overloads.
    pub fn cost(&mut self, from: Type, to: Type) -> Option<u32> {
        Some(match (from, to) {
            (Type::VOID, _) => return None,
            (Type::UNKNOWN, _) | (_, Type::UNKNOWN) => 0,
            _ if from == to => 0,
            (Type::NULL, _) if to.is_reference() => 1,
            (Type::INT, Type::FLOAT) | (Type::BOOL, Type::INT) => 1,
            _ if from.is_number() && to.is_number() => 2,
            (_, Type::STRING) if from.is_number() => 3,
            (Type::OBJECT, other) | (other, Type::OBJECT) if other.is_instance() => 2,
            _ => {
                let (class, ancestor) = (from.class()?, to.class()?);
                let lineage = self.lineage(class);
                let lost_a_parent = lineage.iter().any(|&it| self[it].gap == Gap::Damaged);
                (lineage.contains(&ancestor) || lost_a_parent).then_some(1)?
            }
        })
    }
}

impl<'a> Checker<'_, 'a, '_, '_> {
    pub fn expression_of(&mut self, expr: &tree::Expr<'a>, ty: Type) -> Expr<'a> {
        let found = self.expression(expr);
        self.convert(found, ty)
    }

    pub fn convert(&mut self, value: Expr<'a>, to: Type) -> Expr<'a> {
        if value.ty == to || self.model.cost(value.ty, to).is_some() {
            return self.converted(value, to);
        }
        let (found, wanted) = (self.model.spell(value.ty), self.model.spell(to));
        let message = format!("expected '{wanted}', but this is '{found}'");
        self.report(advise(Diagnostic::error(value.span, message), value.ty, to, &wanted));
        Expr::zero(to, value.span)
    }

    pub fn cast(&mut self, value: Expr<'a>, to: Type, span: Span) -> Expr<'a> {
        let from = value.ty;
        if from.is_reference() && to == Type::BOOL
            || from.is_instance() && to.is_instance()
            || self.model.cost(from, to).is_some()
        {
            let cast = self.converted(value, to);
            // A cast gives a value, which is no place to assign to.
            let is_place = matches!(cast.kind, ExprKind::Read(_) | ExprKind::Slice(_));
            let kind =
                if is_place { ExprKind::Sequence(self.keep_all(&[cast])) } else { cast.kind };
            return Expr { kind, ..cast };
        }
        let (found, wanted) = (self.model.spell(from), self.model.spell(to));
        let message = format!("'{found}' cannot be cast to '{wanted}'");
        self.report(advise(Diagnostic::error(span, message), from, to, &wanted));
        Expr::zero(to, span)
    }

    pub fn truth(&mut self, value: Expr<'a>) -> Expr<'a> {
        if value.ty == Type::VOID {
            self.error(value.span, "this is 'void', so it is neither true nor false");
        }
        self.converted(value, Type::BOOL)
    }

    /// Converts a value that is known to allow it.
    pub fn converted(&mut self, value: Expr<'a>, to: Type) -> Expr<'a> {
        let kind = match value.constant().and_then(|it| fold::convert(self.model.arena, it, to)) {
            _ if value.ty == to => return value,
            Some(folded) => ExprKind::Literal(folded),
            None if to == Type::STRING && value.ty.is_number() => {
                ExprKind::Join(self.keep_all(&[value]))
            }
            None => ExprKind::Convert(self.keep(value)),
        };
        Expr { kind, ty: to, span: value.span }
    }
}

fn advise(problem: Diagnostic, from: Type, to: Type, wanted: &str) -> Diagnostic {
    match (from, to) {
        (Type::STRING, Type::INT) => problem.help("read the number with 'Str.ToInt'"),
        (Type::STRING, Type::FLOAT) => problem.help("read the number with 'Str.ToFloat'"),
        _ if from.is_instance() && to.is_instance() => problem
            .help(format!("write 'cast<{wanted}>' before it; that gives null for any other class")),
        _ if from.is_reference() && to == Type::BOOL => problem.help("compare it with null"),
        _ if from.is_array && to.is_array => problem.help("copy the elements into a new array"),
        _ => problem,
    }
}
