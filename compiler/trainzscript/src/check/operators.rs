//! Unary and binary operators.

use railyard_bytecode::{Arith, BitOp, Comparison};
use railyard_source::{Diagnostic, Span};

use super::body::Checker;
use super::fold;
use crate::tree::{self, Binary, Link, Literal, Unary};
use crate::typed::{Expr, ExprKind, Type};

/// After this many links a chain's value goes into a local, so that the typed tree stays shallow.
const LINKS_PER_STEP: usize = 32;
/// Well within the operands of one instruction.
const MAX_JOINED_PARTS: usize = 1000;

impl<'a> Checker<'_, 'a, '_, '_> {
    pub fn unary(&mut self, op: Unary, operand: Expr<'a>, span: Span) -> Expr<'a> {
        let ty = match (op, operand.ty) {
            (Unary::Not, _) => return self.not(operand, span),
            (_, Type::UNKNOWN) => return operand,
            (_, Type::BOOL | Type::INT) => Type::INT,
            (Unary::Minus | Unary::Plus, Type::FLOAT) => Type::FLOAT,
            (_, other) => {
                let found = self.model.spell(other);
                return self.error(span, format!("'{}' does not work on '{found}'", op.symbol()));
            }
        };
        let operand = self.cast(operand, ty, span);
        let kind = match (op, operand.constant()) {
            (Unary::Invert, _) => {
                let ones = Expr::literal(Literal::Int(-1), span);
                return self.binary(Binary::Bits(BitOp::Xor), operand, ones, span);
            }
            (Unary::Plus, _) => operand.kind,
            (_, Some(Literal::Int(int))) => ExprKind::Literal(Literal::Int(int.wrapping_neg())),
            (_, Some(Literal::Float(float))) => ExprKind::Literal(Literal::Float(-float)),
            _ => ExprKind::Negate(self.keep(operand)),
        };
        Expr { kind, ty, span }
    }

    fn not(&mut self, operand: Expr<'a>, span: Span) -> Expr<'a> {
        let truth = self.truth(operand);
        match truth.constant() {
            Some(Literal::Bool(bool)) => Expr::literal(Literal::Bool(!bool), span),
            _ => Expr { kind: ExprKind::Not(self.keep(truth)), ty: Type::BOOL, span },
        }
    }

    pub fn chain(&mut self, first: &tree::Expr<'a>, mut links: &[Link<'a>]) -> Expr<'a> {
        if matches!(links[0].op, Binary::And | Binary::Or) {
            self.warn_of_assignment(first);
        }
        let mut left = self.expression(first);
        let (mut steps, mut depth) = (Vec::new(), 0);
        while let [link, rest @ ..] = links {
            if matches!(link.op, Binary::And | Binary::Or) {
                let run = links.iter().take_while(|next| next.op == link.op).count();
                left = self.logic(left, &links[..run]);
                links = &links[run..];
                continue;
            }
            let right = self.expression(&link.operand);
            links = rest;
            left = if joins(link.op, left, right) {
                self.join_run(left, right, &mut links)
            } else {
                self.binary(link.op, left, right, link.op_span)
            };
            depth += 1;
            if depth % LINKS_PER_STEP == 0 && left.constant().is_none() {
                left = self.hold(left, &mut steps);
            }
        }
        self.after(steps, left)
    }

    /// A run of `and`, or of `or`.
    fn logic(&mut self, first: Expr<'a>, links: &[Link<'a>]) -> Expr<'a> {
        let (op, span) = (links[0].op, first.span);
        let mut operands = vec![self.truth(first)];
        for link in links {
            self.warn_of_assignment(&link.operand);
            let operand = self.expression(&link.operand);
            operands.push(self.truth(operand));
        }
        let constants = operands.iter().map(Expr::constant);
        let kind = match constants.reduce(|a, b| fold::binary(op, a?, b?)).flatten() {
            Some(folded) => ExprKind::Literal(folded),
            None if op == Binary::And => ExprKind::All(self.keep_all(&operands)),
            None => ExprKind::Any(self.keep_all(&operands)),
        };
        Expr { kind, ty: Type::BOOL, span }
    }

    /// Joins two texts, and as many more as follow with `+`, in one operation.
    fn join_run(&mut self, left: Expr<'a>, right: Expr<'a>, links: &mut &[Link<'a>]) -> Expr<'a> {
        let (mut steps, mut parts) = (Vec::new(), vec![left, right]);
        let mut any_shared = is_shared_string(&left) || is_shared_string(&right);
        while let [Link { op: Binary::Arith(Arith::Add), operand, .. }, rest @ ..] = links {
            let effects = self.effects;
            let next = self.expression(operand);
            // The next part may change a string that must have been read by then.
            if any_shared && self.effects != effects || parts.len() == MAX_JOINED_PARTS {
                let so_far = self.join(&parts);
                parts = vec![self.hold(so_far, &mut steps)];
                any_shared = false;
            }
            any_shared |= is_shared_string(&next);
            parts.push(next);
            *links = rest;
        }
        let joined = self.join(&parts);
        self.after(steps, joined)
    }

    fn join(&mut self, parts: &[Expr<'a>]) -> Expr<'a> {
        let span = parts[0].span;
        for part in parts {
            if !part.ty.is_number() && !matches!(part.ty, Type::STRING | Type::NULL | Type::UNKNOWN)
            {
                let found = self.model.spell(part.ty);
                self.error(part.span, format!("'{found}' has no text, so it cannot join a string"));
            }
        }
        let constants: Option<Vec<_>> = parts.iter().map(Expr::constant).collect();
        match constants.and_then(|constants| fold::join(self.model.arena, constants)) {
            Some(folded) => Expr::literal(folded, span),
            None => Expr { kind: ExprKind::Join(self.keep_all(parts)), ty: Type::STRING, span },
        }
    }

    /// Any operator but `and` and `or`.
    pub fn binary(&mut self, op: Binary, left: Expr<'a>, right: Expr<'a>, span: Span) -> Expr<'a> {
        let types = [left.ty, right.ty];
        let is_comparison = matches!(op, Binary::Compare(_));
        if joins(op, left, right) {
            return self.join(&[left, right]);
        }
        if types.contains(&Type::UNKNOWN) {
            let result = Expr::zero(if is_comparison { Type::BOOL } else { Type::UNKNOWN }, span);
            return self.after(vec![left, right], result);
        }
        let Some(common) = common_type(op, types) else {
            return self.refuse(op, types, span);
        };
        if common == Type::STRING && types.iter().any(|ty| ty.is_number()) {
            let message = "this compares a string with the text of a number";
            let help = "an element of a string is an int, so compare it with one like '0'";
            self.report(Diagnostic::warning(span, message).help(help));
        }
        let [left, right] = [left, right]
            .map(|side| if common == Type::OBJECT { side } else { self.converted(side, common) });
        let folded =
            left.constant().zip(right.constant()).and_then(|(a, b)| fold::binary(op, a, b));
        let kind = match folded {
            Some(folded) => ExprKind::Literal(folded),
            None => ExprKind::Binary(op, self.keep(left), self.keep(right)),
        };
        Expr { kind, ty: if is_comparison { Type::BOOL } else { common }, span }
    }

    fn refuse(&mut self, op: Binary, types: [Type; 2], span: Span) -> Expr<'a> {
        let [left, right] = types.map(|ty| self.model.spell(ty));
        let message = format!("'{}' does not work on '{left}' and '{right}'", op.symbol());
        let mut problem = Diagnostic::error(span, message);
        if types.iter().all(|ty| ty.is_number()) {
            problem = problem.help("it takes ints; write '(int)' before a float");
        }
        self.fail(problem)
    }
}

fn joins(op: Binary, left: Expr, right: Expr) -> bool {
    op == Binary::Arith(Arith::Add) && [left.ty, right.ty].contains(&Type::STRING)
}

/// Whether other code may hold the string that `part` gives.
fn is_shared_string(part: &Expr) -> bool {
    part.ty == Type::STRING
        && !matches!(part.kind, ExprKind::Literal(_) | ExprKind::Join(_) | ExprKind::Slice(_))
}

/// What both operands become. `object` stands for comparing two references as they are.
fn common_type(op: Binary, types: [Type; 2]) -> Option<Type> {
    let all = |test: fn(Type) -> bool| types.into_iter().all(test);
    match op {
        Binary::Bits(_) | Binary::Arith(Arith::Rem) if types.contains(&Type::FLOAT) => None,
        _ if all(Type::is_number) && types.contains(&Type::FLOAT) => Some(Type::FLOAT),
        _ if all(Type::is_number) => Some(Type::INT),
        Binary::Compare(_) if all(|ty| ty == Type::STRING || ty.is_number()) => Some(Type::STRING),
        Binary::Compare(Comparison::Eq | Comparison::Ne) if all(Type::is_reference) => {
            Some(Type::OBJECT)
        }
        _ => None,
    }
}
