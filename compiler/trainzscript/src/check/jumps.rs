//! Labels, and the statements that jump to them: `goto`, `break`, `continue`, `switch`, `wait`.

use ahash::AHashMap;
use railyard_source::{Diagnostic, Span};

use super::body::Checker;
use super::members::declared_twice;
use crate::tree::{self, Literal, Name};
use crate::typed::{Expr, ExprKind, LabelId, LocalId, Pattern, Position, Statement, Type};

/// The pairs of strings must fit the operands of one instruction.
const MAX_PATTERNS: usize = 5000;

pub(super) struct Jumps<'a> {
    pub labels: Vec<Position>,
    /// Whether control can reach the statement being checked.
    pub is_reachable: bool,
    /// The loops, switches and waits around it, innermost last.
    enclosing: Vec<Enclosing<'a>>,
    named: AHashMap<&'a str, NamedLabel>,
    gotos: Vec<Name<'a>>,
}

struct Enclosing<'a> {
    construct: Construct<'a>,
    span: Span,
    exit: LabelId,
    /// Where `continue` goes.
    again: Option<LabelId>,
    has_break: bool,
}

enum Construct<'a> {
    Loop,
    Switch {
        cases: AHashMap<i32, (LabelId, Span)>,
        default: Option<(LabelId, Span)>,
        /// A case whose value is a constant of the game's that we lack.
        unknown: Option<Expr<'a>>,
    },
    Wait(Vec<Pattern<'a>>),
}

struct NamedLabel {
    id: LabelId,
    /// Absent until the label itself is met.
    declared: Option<Span>,
    /// The innermost `wait` around it.
    wait: Option<Span>,
}

impl Jumps<'_> {
    pub fn new() -> Self {
        let (labels, enclosing, named, gotos) = Default::default();
        Self { labels, is_reachable: true, enclosing, named, gotos }
    }

    fn waits(&self) -> impl DoubleEndedIterator<Item = Span> {
        let waits = self.enclosing.iter().filter(|it| matches!(it.construct, Construct::Wait(_)));
        waits.map(|wait| wait.span)
    }
}

impl<'a> Checker<'_, 'a, '_, '_> {
    pub fn position(&self) -> Position {
        Position { latest: self.latest_local(), waits: self.jumps.waits().count() as u32 }
    }

    /// A label for jumps that skip no declaration.
    fn new_label(&mut self) -> LabelId {
        self.jumps.labels.push(Position { latest: None, ..self.position() });
        LabelId(self.jumps.labels.len() as u32 - 1)
    }

    fn place(&mut self, label: LabelId) -> LabelId {
        self.output.push(Statement::Label(label));
        self.jumps.is_reachable = true;
        label
    }

    fn jump(&mut self, label: LabelId) {
        self.output.push(Statement::Goto(label, self.position()));
        self.jumps.is_reachable = false;
    }

    fn enter(&mut self, construct: Construct<'a>, span: Span) {
        let (exit, can_continue) =
            (self.new_label(), !matches!(construct, Construct::Switch { .. }));
        self.jumps.enclosing.push(Enclosing {
            construct,
            span,
            exit,
            again: None,
            has_break: false,
        });
        let again = can_continue.then(|| self.new_label());
        self.jumps.enclosing.last_mut().expect("just pushed").again = again;
    }

    fn leave(&mut self) -> Enclosing<'a> {
        self.jumps.enclosing.pop().expect("each leave follows an enter")
    }

    pub fn repeat(
        &mut self,
        condition: Expr<'a>,
        body: &tree::Statement<'a>,
        step: &[tree::Expr<'a>],
    ) {
        let was_reachable = self.jumps.is_reachable;
        self.enter(Construct::Loop, body.span);
        let start = self.output.len();
        self.scoped(|checker| checker.statement(body));
        let Enclosing { exit, again, has_break, .. } = self.leave();
        self.output.extend(again.map(Statement::Label));
        self.evaluate_each(step);
        let body = self.take_output(start);
        self.output.extend([Statement::While(condition, body), Statement::Label(exit)]);
        let is_endless = condition.constant() == Some(Literal::Bool(true));
        self.jumps.is_reachable = has_break || was_reachable && !is_endless;
    }

    pub fn break_out(&mut self, span: Span) {
        let Some(nearest) = self.jumps.enclosing.last_mut() else {
            self.error(span, "'break' can only stand in a loop, a 'switch' or a 'wait'");
            return;
        };
        nearest.has_break = true;
        let exit = nearest.exit;
        self.jump(exit);
    }

    pub fn go_on(&mut self, span: Span) {
        match self.jumps.enclosing.iter().rev().find_map(|enclosing| enclosing.again) {
            Some(again) => self.jump(again),
            None => _ = self.error(span, "'continue' can only stand in a loop or a 'wait'"),
        }
    }

    /// Checks the block of a `switch` or `wait`, after leaving room for the two statements that
    /// start it. Gives the place of the second, which is to jump into the block.
    fn jumped_into(&mut self, block: tree::Block<'a>) -> usize {
        let (at, first_local) = (self.output.len(), self.locals.len() as u32);
        self.output.extend([Statement::Zero(0..0), Statement::Zero(0..0)]);
        self.jumps.is_reachable = false;
        self.block(block);
        let skipped = first_local..self.locals.len() as u32;
        skipped.clone().for_each(|local| self.broadcasts.doubt(LocalId(local)));
        self.output[at] = Statement::Zero(skipped);
        at + 1
    }

    pub fn switch(&mut self, subject: &tree::Expr<'a>, block: tree::Block<'a>) {
        let mut subject = self.expression(subject);
        if !matches!(subject.ty, Type::INT | Type::BOOL | Type::UNKNOWN) {
            let found = self.model.spell(subject.ty);
            let message = format!("a 'switch' takes an int or a bool, not '{found}'");
            subject = self.error(subject.span, message);
        }
        let subject = self.convert(subject, Type::INT);
        self.enter(
            Construct::Switch { cases: AHashMap::new(), default: None, unknown: None },
            block.span,
        );
        let dispatch = self.jumped_into(block);
        let Enclosing { construct, exit, has_break, .. } = self.leave();
        let Construct::Switch { cases, default, unknown } = construct else {
            unreachable!("just entered")
        };
        let mut cases: Vec<_> = cases.into_iter().map(|(key, (label, _))| (key, label)).collect();
        cases.sort_by_key(|case| case.0);
        let mut otherwise = default.map_or(exit, |(label, _)| label);
        // Any other value might be meant for the unknown case, so it must not go to the default.
        if let Some(unknown) = unknown {
            otherwise = self.new_label();
            self.output.extend([
                Statement::Goto(exit, self.position()),
                Statement::Label(otherwise),
                Statement::Evaluate(unknown),
            ]);
        }
        self.output[dispatch] = Statement::Switch(subject, self.keep_all(&cases), otherwise);
        self.output.push(Statement::Label(exit));
        self.jumps.is_reachable |= has_break || default.is_none();
    }

    /// A `case`, or without a value the `default`.
    pub fn case(&mut self, value: Option<&tree::Expr<'a>>, span: Span) {
        let value = value.map(|value| self.expression(value));
        let key = value.map(|value| self.case_key(value));
        let label = self.new_label();
        self.place(label);
        let mut around = self.jumps.enclosing.iter_mut().rev().map(|it| &mut it.construct);
        let Some(Construct::Switch { cases, default, unknown }) =
            around.find(|construct| !matches!(construct, Construct::Loop))
        else {
            self.error(span, "'case' and 'default' can only stand in a 'switch'");
            return;
        };
        let earlier = match key {
            Some(Some(key)) => cases.insert(key, (label, span)),
            Some(None) => {
                *unknown = value;
                None
            }
            None => default.replace((label, span)),
        };
        if let Some((_, first)) = earlier {
            let problem = Diagnostic::error(span, "the 'switch' has this case already");
            self.report(problem.label(first, "the first is here"));
        }
    }

    /// Gives nothing for a value that is wrong, or is a constant of the game's that we lack.
    fn case_key(&mut self, found: Expr<'a>) -> Option<i32> {
        match found.constant() {
            Some(Literal::Int(key)) => return Some(key),
            Some(Literal::Bool(key)) => return Some(key.into()),
            _ if found.ty == Type::UNKNOWN => {}
            _ => _ = self.error(found.span, "a 'case' must be a constant int or bool"),
        }
        None
    }

    pub fn wait(&mut self, block: tree::Block<'a>, span: Span) {
        let start = self.output.len();
        self.enter(Construct::Wait(Vec::new()), span);
        let again = self.jumps.enclosing.last().and_then(|wait| wait.again);
        self.output.push(Statement::LeaveWait);
        self.output.extend(again.map(Statement::Label));
        let dispatch = self.jumped_into(block);
        let Enclosing { construct, exit, has_break, .. } = self.leave();
        let Construct::Wait(patterns) = construct else { unreachable!("just entered") };
        if patterns.len() > MAX_PATTERNS {
            self.error(span, format!("a 'wait' can have at most {MAX_PATTERNS} 'on' labels"));
        }
        let patterns = self.keep_all(&patterns);
        self.output[start] = Statement::EnterWait(patterns, span);
        self.output[dispatch] = Statement::Receive(patterns, span);
        self.output.extend([Statement::LeaveWait, Statement::Label(exit)]);
        self.jumps.is_reachable |= has_break;
    }

    pub fn on(&mut self, major: &'a [u8], minor: &'a [u8], message: Option<Name<'a>>, span: Span) {
        let store = message.map(|name| self.store_message(name));
        let pattern = Pattern { major, minor, store, label: self.new_label() };
        let mut around = self.jumps.enclosing.iter_mut().rev().map(|it| &mut it.construct);
        if let Some(Construct::Wait(patterns)) = around.find(|it| matches!(it, Construct::Wait(_)))
        {
            patterns.push(pattern);
            self.place(pattern.label);
            return;
        }
        let alone = self.keep_all(&[pattern]);
        self.output.extend([
            Statement::EnterWait(alone, span),
            Statement::Receive(alone, span),
            Statement::Label(pattern.label),
            Statement::LeaveWait,
        ]);
    }

    fn store_message(&mut self, name: Name<'a>) -> Expr<'a> {
        let target = self.name(name);
        let message = self.library_call("$Messages", "Current", name.span);
        match target.kind {
            ExprKind::Read(place) if target.ty == message.ty => {
                Expr { kind: ExprKind::Assign(place, self.keep(message)), ..target }
            }
            _ if target.ty == Type::UNKNOWN => target,
            _ => self.error(name.span, format!("'{}' must be a Message variable", name.text)),
        }
    }

    fn named_label(&mut self, name: &'a str) -> &mut NamedLabel {
        if !self.jumps.named.contains_key(name) {
            let id = self.new_label();
            self.jumps.named.insert(name, NamedLabel { id, declared: None, wait: None });
        }
        self.jumps.named.get_mut(name).expect("just added")
    }

    pub fn label(&mut self, name: Name<'a>) {
        let (wait, position) = (self.jumps.waits().next_back(), self.position());
        let label = self.named_label(name.text);
        if let Some(first) = label.declared {
            return self.report(declared_twice(name, first));
        }
        (label.declared, label.wait) = (Some(name.span), wait);
        let id = label.id;
        self.jumps.labels[id.0 as usize] = position;
        self.place(id);
    }

    pub fn goto(&mut self, name: Name<'a>) {
        self.broadcasts.has_goto = true;
        self.jumps.gotos.push(name);
        let label = self.named_label(name.text).id;
        self.jump(label);
    }

    /// Once the whole method has been seen.
    pub fn check_gotos(&mut self) {
        for name in std::mem::take(&mut self.jumps.gotos) {
            let label = &self.jumps.named[name.text];
            let is_inside = |wait: Span| wait.range().contains(&(name.span.start as usize));
            if label.declared.is_none() {
                let message = format!("this method has no label '{}'", name.text);
                let declared = self.jumps.named.iter().filter(|(_, it)| it.declared.is_some());
                let known: Vec<_> = declared.map(|(name, _)| *name).collect();
                self.report(Diagnostic::error(name.span, message).suggest(name.text, known));
            } else if !label.wait.is_none_or(is_inside) {
                self.error(name.span, "a 'goto' cannot jump into a 'wait'");
            }
        }
    }
}
