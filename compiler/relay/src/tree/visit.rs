//! Walking a tree, for passes that care about few kinds of node.

use super::{
    Block, Body, Expr, ExprKind, Function, Member, MemberKind, Statement, StatementKind, StepKind,
    Target,
};

impl<'a> Statement<'a> {
    /// Visits the expressions directly inside, but for those in functions and types.
    pub fn for_each_expression(&self, mut visit: impl FnMut(&'a Expr<'a>)) {
        use StatementKind::*;
        match self.declaration().kind {
            Expression(only) | Throw(only) | While { condition: only, .. } => visit(only),
            Return(value) | Yield(value) => value.into_iter().for_each(visit),
            Variable(variable) => variable.value.iter().for_each(visit),
            If { branches, .. } => branches.iter().for_each(|(condition, _)| visit(condition)),
            For(each) => visit(&each.subject),
            Switch { subject, cases } => {
                visit(subject);
                cases.iter().flat_map(|case| case.patterns).for_each(visit);
            }
            _ => {}
        }
    }

    /// Visits the blocks directly inside, but for the bodies of functions.
    pub fn for_each_block(&self, mut visit: impl FnMut(Block<'a>)) {
        match self.kind {
            StatementKind::Block(body) | StatementKind::While { body, .. } => visit(body),
            StatementKind::For(each) => visit(each.body),
            StatementKind::If { branches, otherwise } => {
                branches.iter().map(|(_, body)| body).chain(otherwise).copied().for_each(visit);
            }
            StatementKind::Switch { cases, .. } => cases.iter().for_each(|case| visit(case.body)),
            StatementKind::Try(attempt) => {
                let catch = attempt.catch.map(|catch| catch.body);
                [Some(attempt.body), catch, attempt.finally].into_iter().flatten().for_each(visit);
            }
            _ => {}
        }
    }

    /// Visits every expression inside, at any depth.
    pub fn walk(&self, visit: &mut dyn FnMut(&'a Expr<'a>)) {
        self.for_each_expression(|expression| expression.walk(visit));
        self.for_each_block(|block| block.statements.iter().for_each(|inner| inner.walk(visit)));
        match self.declaration().kind {
            StatementKind::Function(_, function) => function.walk(visit),
            StatementKind::Type(declaration) => {
                for member in declaration.members {
                    member.functions().for_each(|function| function.walk(visit));
                    if let MemberKind::Stored { value: Some(value), .. } = member.kind {
                        value.walk(visit);
                    }
                }
            }
            _ => {}
        }
    }
}

impl<'a> Function<'a> {
    /// Visits every expression inside, at any depth.
    pub fn walk(&self, visit: &mut dyn FnMut(&'a Expr<'a>)) {
        self.params.iter().filter_map(|param| param.default).for_each(|value| value.walk(visit));
        match self.body {
            Body::Block(body) => body.statements.iter().for_each(|inner| inner.walk(visit)),
            Body::Expression(result) => result.walk(visit),
        }
    }
}

impl<'a> Member<'a> {
    pub fn functions(&self) -> impl Iterator<Item = &'a Function<'a>> + use<'a> {
        use MemberKind::*;
        let functions = match self.kind {
            Init(only) | Method(only) | Operator(only) => [Some(only), None],
            Computed { get, set } => [Some(get), set],
            Stored { .. } => [None, None],
        };
        functions.into_iter().flatten()
    }
}

impl<'a> Expr<'a> {
    /// Visits the expressions directly inside, in the order that they run. An arrow has none.
    pub fn for_each_child(&self, mut visit: impl FnMut(&'a Expr<'a>)) {
        use ExprKind::*;
        match self.kind {
            Null | Bool(_) | Integer(_) | Float(_) | Text(_) => {}
            Name(_) | Super(_) | Arrow(_) | Invalid => {}
            Group(only) | Negate(only) | Not(only) | Is(only, _) | As(only, _) => visit(only),
            Interpolation(parts) | Array(parts) => parts.iter().for_each(visit),
            Conditional(parts) => parts.iter().for_each(visit),
            Dictionary(pairs) => pairs.iter().flat_map(|(key, value)| [key, value]).for_each(visit),
            Binary(first, rest) => {
                visit(first);
                rest.iter().for_each(|operation| visit(&operation.operand));
            }
            Chain(base, steps) => {
                visit(base);
                for step in steps {
                    match step.kind {
                        StepKind::Member(_) => {}
                        StepKind::Index(index) => visit(index),
                        StepKind::Call(all) | StepKind::Invoke(_, all) => {
                            all.iter().for_each(&mut visit);
                        }
                    }
                }
            }
            Assign(assign) => {
                match &assign.target {
                    Target::Name(_) => {}
                    Target::Member(owner, _) => visit(owner),
                    Target::Index(owner, index, _) => {
                        [owner, index].into_iter().for_each(&mut visit)
                    }
                }
                visit(&assign.value);
            }
        }
    }

    /// Visits this expression and every one inside, at any depth.
    pub fn walk(&'a self, visit: &mut dyn FnMut(&'a Expr<'a>)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
        if let ExprKind::Arrow(function) = self.kind {
            function.walk(visit);
        }
    }
}
