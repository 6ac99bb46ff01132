//! Statements.

use railyard_bytecode::{Arith, Comparison, Element, Numeric, Op, Type as IrType};
use railyard_ir::{Block as IrBlock, Value};
use railyard_namespace::{AnswerKind, Domain, Property, Symbol, Type};
use railyard_source::Span;

use super::expression::type_of;
use super::{Lowering, Native, sure};
use crate::check::EVENT;
use crate::tree::{
    Block, Booking, Call, Callee, Else, Expr, ExprKind, Meaning, Name, Rhs, Stmt, StmtKind,
};

impl<'a> Lowering<'_, '_, 'a> {
    pub(super) fn block(&mut self, block: Block<'a>) {
        for stmt in block.iter().filter(|stmt| !stmt.is_arming()) {
            self.f.set_span(stmt.span);
            if self.unit.log_statements {
                let quote = self.quote(stmt.heading());
                self.native(Native::Step, &[quote]);
            }
            self.statement(stmt);
        }
    }

    fn statement(&mut self, stmt: &Stmt<'a>) {
        match &stmt.kind {
            StmtKind::Declare(declared, value) => self.store(&declared.name, value),
            StmtKind::Assign(name, value) => self.store(name, value),
            StmtKind::Set { target, value } => {
                let ExprKind::Property(access) = target.kind else { return };
                let (owner, property) = (self.owner(access), sure(access.property.get()));
                let value = self.value_as(value, property.info().ty);
                self.command(
                    stmt.span,
                    Native::Write,
                    &[owner, Value::int(property as i32), value],
                );
            }
            StmtKind::Log(value) => {
                let value = self.printable_value(value);
                self.command(stmt.span, Native::Log, &[value]);
            }
            StmtKind::Wait(time) => {
                let (quote, time) = (self.quote(stmt.span), self.value_as(time, Type::Int));
                self.command(stmt.span, Native::Wait, &[quote, time]);
            }
            StmtKind::Play(sound) => {
                let sound = self.value(sound);
                self.command(stmt.span, Native::Play, &[sound]);
            }
            StmtKind::Return(value) => {
                let value =
                    self.value_as(value, sure(sure(self.member().parsed.script.returns).ty));
                self.f.ret(value);
            }
            StmtKind::Prompt { question, target } => self.prompt(stmt.span, question, *target),
            StmtKind::If { condition, then, otherwise } => {
                let blocks = [self.f.block(), self.f.block()];
                self.branch(condition, blocks[0], blocks[1]);
                self.branches(blocks, then, otherwise, None);
            }
            StmtKind::When { condition, until, then, otherwise } => {
                let blocks = self.wait_for(stmt.span, condition, *until);
                self.branches(blocks, then, otherwise, Some(Native::Pick));
            }
            StmtKind::While { condition, body } => {
                let [head, inside, done] = [(); 3].map(|()| self.f.block());
                self.f.enter(head);
                self.branch(condition, inside, done);
                self.f.switch_to(inside);
                self.repeat(stmt.span, body, head, done);
            }
            StmtKind::ForEach { item, body, .. } => self.for_each(stmt.span, item, body),
            StmtKind::DriveVia { train, route, queue } => {
                let (train, route) =
                    (self.reference(train, Domain::Train), self.reference(route, Domain::Route));
                self.command(stmt.span, Native::DriveVia, &[train, route, Value::bool(*queue)]);
            }
            StmtKind::DriveTo { train, block, save_as } => {
                let (train, block) =
                    (self.reference(train, Domain::Train), self.reference(block, Domain::Block));
                let name = save_as.map_or(Value::NULL, |name| self.value_as(name, Type::Text));
                self.command(stmt.span, Native::DriveTo, &[train, block, name]);
            }
            StmtKind::Run(call) => self.run(call),
            StmtKind::RunThis => {
                let first =
                    (0..=self.member().parsed.script.params.len()).map(|index| self.f.param(index));
                let arguments: Vec<_> = [self.own_number()].into_iter().chain(first).collect();
                self.native(Native::RunThis, &arguments);
                self.f.ret(Value::NULL);
            }
            StmtKind::Call(call) => drop(self.call(call)),
            StmtKind::Booking(booking) => drop(self.booking(booking)),
            StmtKind::Switch { station, protocol, address, position } => {
                let station = station.map_or(Value::NULL, |station| self.value(station));
                let protocol = protocol
                    .map_or(Value::int(Symbol::Dcc as i32), |protocol| self.value(protocol));
                let (address, position) = (self.value_as(address, Type::Int), self.value(position));
                self.command(stmt.span, Native::Switch, &[station, protocol, address, position]);
            }
            StmtKind::Trigger(_) | StmtKind::Listen(_) | StmtKind::Error => {}
        }
    }

    /// Calls a native whose faults belong to the whole statement.
    fn command(&mut self, span: Span, native: Native, arguments: &[Value]) -> Value {
        self.f.set_span(span);
        self.native(native, arguments)
    }

    fn variable(&self, name: &Name) -> (railyard_ir::Variable, Type) {
        let Meaning::Variable(index) = name.meaning.get() else { return sure(None) };
        self.variables[index]
    }

    fn store(&mut self, name: &Name, value: &Rhs<'a>) {
        let (variable, ty) = self.variable(name);
        let value = match value {
            Rhs::Expr(expr) => self.value_as(expr, ty),
            Rhs::Booking(booking) => self.booking(booking),
            Rhs::Call(call) => match (self.call(call), call.callee.get()) {
                (result, Callee::Script(script)) => {
                    let returns = self.unit.bundle.members[script].parsed.script.returns;
                    self.convert(result, sure(sure(returns).ty), ty)
                }
                (result, _) => self.import_value(result, ty),
            },
        };
        self.f.set(variable, value);
    }

    fn branches(
        &mut self,
        blocks: [IrBlock; 2],
        then: Block<'a>,
        otherwise: &Option<Else<'a>>,
        first: Option<Native>,
    ) {
        let (done, span) = (self.f.block(), self.f.span());
        let otherwise = otherwise.as_ref().map_or(&[][..], |otherwise| otherwise.body);
        for (block, body) in blocks.into_iter().zip([then, otherwise]) {
            self.f.switch_to(block);
            self.f.set_span(span);
            if let Some(native) = first {
                self.native(native, &[]);
            }
            self.block(body);
            self.f.jump(done);
        }
        self.f.switch_to(done);
    }

    /// A waiting execution evaluates its own conditions, each time that the library wakes it.
    /// Gives the blocks of the two picks.
    fn wait_for(
        &mut self,
        span: Span,
        condition: &Expr<'a>,
        until: Option<&Expr<'a>>,
    ) -> [IrBlock; 2] {
        let [then, otherwise, mut neither] = [(); 3].map(|()| self.f.block());
        let again = self.watch(span.to(until.unwrap_or(condition).span));
        self.branch(condition, then, neither);
        self.f.switch_to(neither);
        if let Some(until) = until {
            neither = self.f.block();
            self.branch(until, otherwise, neither);
            self.f.switch_to(neither);
        }
        self.command(span, Native::AwaitChange, &[]);
        self.f.jump(again);
        [then, otherwise]
    }

    /// Starts a block in which the library notes what is read.
    pub(super) fn watch(&mut self, span: Span) -> IrBlock {
        let (head, quote) = (self.f.block(), self.quote(span));
        self.f.enter(head);
        self.command(span, Native::Watch, &[quote]);
        head
    }

    fn repeat(&mut self, span: Span, body: Block<'a>, head: IrBlock, done: IrBlock) {
        self.block(body);
        self.f.set_span(span);
        self.f.jump(head);
        self.f.switch_to(done);
    }

    fn for_each(&mut self, span: Span, item: &Name, body: Block<'a>) {
        let (item, Type::Object(domain)) = self.variable(item) else { return };
        let objects = self.native(Native::All, &[Value::int(domain.number())]);
        let count = self.f.op(Op::ListLength(Element::Int), &[objects]);
        let (cursor, [head, inside, done]) =
            (self.f.variable(IrType::Int), [(); 3].map(|()| self.f.block()));
        self.f.set(cursor, Value::int(0));
        self.f.enter(head);
        let index = self.f.get(cursor);
        let more = self.f.op(Op::Compare(Numeric::Int, Comparison::Lt), &[index, count]);
        self.f.branch(more, inside, done);
        self.f.switch_to(inside);
        let object = self.f.op(Op::ListGet(Element::Int), &[objects, index]);
        self.f.set(item, object);
        let next = self.f.op(Op::Arith(Numeric::Int, Arith::Add), &[index, Value::int(1)]);
        self.f.set(cursor, next);
        self.repeat(span, body, head, done);
    }

    fn prompt(&mut self, span: Span, question: &Expr<'a>, target: Option<&Expr<'a>>) {
        let question = self.value_as(question, Type::Text);
        let Some(target) = target else {
            self.ask(span, question, Value::int(AnswerKind::Confirmation as i32));
            return;
        };
        match &target.kind {
            ExprKind::Property(access) => {
                let variable = self.owner(access);
                let kind = self.command(target.span, Native::AnswerKind, &[variable]);
                let answer = self.ask(span, question, kind);
                self.native(
                    Native::Write,
                    &[variable, Value::int(Property::VariableValue as i32), answer],
                );
            }
            ExprKind::Name(name) => {
                let kind = match type_of(target) {
                    Type::Int => AnswerKind::Int,
                    Type::Text => AnswerKind::Text,
                    _ => AnswerKind::Boolean,
                };
                let answer = self.ask(span, question, Value::int(kind as i32));
                let answer = self.cast(answer, type_of(target));
                self.f.set(self.variable(name).0, answer);
            }
            _ => {}
        }
    }

    /// Asks until the answer is not null, which stands for a bad one.
    fn ask(&mut self, span: Span, question: Value, kind: Value) -> Value {
        let (again, answered) = (self.f.block(), self.f.block());
        self.f.enter(again);
        let quote = self.quote(span);
        self.command(span, Native::Ask, &[quote, question, kind]);
        let answer = self.native(Native::Answer, &[kind]);
        let bad = self.f.op(Op::Same, &[answer, Value::NULL]);
        self.f.branch(bad, again, answered);
        self.f.switch_to(answered);
        answer
    }

    fn run(&mut self, call: &Call<'a>) {
        let mut arguments = self.arguments(call);
        let (native, script) = match call.callee.get() {
            Callee::Script(script) => (Native::Run, Value::int(script as i32)),
            _ => (Native::RunForeign, self.own_number()),
        };
        arguments.insert(0, script);
        self.native(native, &arguments);
    }

    fn call(&mut self, call: &Call<'a>) -> Value {
        let arguments = self.arguments(call);
        let Callee::Script(script) = call.callee.get() else {
            return self.f.op(Op::CallValue, &arguments);
        };
        let depth = self.native(Native::Enter, &[Value::int(script as i32)]);
        let result = self.f.op(Op::Call(self.unit.bodies[script]), &arguments);
        self.native(Native::Leave, &[depth]);
        result
    }

    /// A script's are led by the `event` that this one was given, and another language's by the
    /// value to call.
    fn arguments(&mut self, call: &Call<'a>) -> Vec<Value> {
        let mut values = Vec::with_capacity(call.arguments.len() + 2);
        match call.callee.get() {
            Callee::Script(script) => {
                values.push(self.f.param(EVENT));
                let params = self.unit.bundle.members[script].parsed.script.params;
                values.extend(
                    call.arguments
                        .iter()
                        .zip(params)
                        .map(|(argument, param)| self.value_as(argument, sure(param.ty.ty))),
                );
            }
            Callee::Foreign(export) => {
                let export = self.unit.module.text(export);
                values.push(self.command(call.span, Native::Foreign, &[export]));
                values.extend(call.arguments.iter().map(|argument| self.printable_value(argument)));
            }
            Callee::Unknown => {}
        }
        self.f.set_span(call.span);
        values
    }

    fn booking(&mut self, booking: &Booking<'a>) -> Value {
        let targets =
            self.f.op(Op::NewList(Element::Int), &[Value::int(booking.targets.len() as i32)]);
        for (index, target) in (0..).zip(booking.targets) {
            let target = self.value(target);
            self.f.op(Op::ListSet(Element::Int), &[targets, Value::int(index), target]);
        }
        let train = self.reference(booking.train, Domain::Train);
        self.command(
            booking.span,
            if booking.release { Native::Release } else { Native::Reserve },
            &[train, targets],
        )
    }
}
