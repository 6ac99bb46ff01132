//! Names, members, indexes and calls.

use railyard_bytecode::{ImportId, Op, Signature, Type};
use railyard_ir::Value;
use railyard_source::Span;

use super::{Lowerer, any_signature};
use crate::check::{Binding, Declared, Known, VariableId};
use crate::library::{Builtin, JSON, Shape};
use crate::project::{Origin, ScriptId};
use crate::tree::{Expr, ExprKind, Name, Step, StepKind, Word};

/// The part of a chain so far. It becomes a value only when it must.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a> {
    Value(Value),
    Known(Known<'a>),
}

impl<'a> Lowerer<'a, '_> {
    pub(super) fn chain(&mut self, base: &Expr<'a>, steps: &[Step<'a>]) -> Value {
        let (mut operand, steps) = self.chain_start(base, steps);
        let mut skip = None;
        for step in steps {
            if step.is_null_safe {
                let value = self.materialize(operand);
                let [rest] = self.blocks();
                let code = &mut self.frame.code;
                let (end, result) =
                    *skip.get_or_insert_with(|| (code.block(), code.variable(Type::Any)));
                code.set(result, Value::NULL);
                let is_null = code.op(Op::Same, &[value, Value::NULL]);
                code.branch(is_null, end, rest);
                code.switch_to(rest);
                operand = Operand::Value(value);
            }
            operand = self.step(operand, step);
        }
        let value = self.materialize(operand);
        let Some((end, result)) = skip else { return value };
        self.frame.code.set(result, value);
        self.frame.code.enter(end);
        self.frame.code.get(result)
    }

    /// Takes the base, and any steps that mean nothing apart from it.
    fn chain_start<'s>(
        &mut self,
        base: &Expr<'a>,
        steps: &'s [Step<'a>],
    ) -> (Operand<'a>, &'s [Step<'a>]) {
        match (base.kind, steps) {
            (ExprKind::Super(&(receiver, member)), _) => {
                if member.text == "init" && !self.is_in_init {
                    let message = self.module.text("'super.init' can only be used inside 'init'");
                    self.at(member.span);
                    self.raise(&[message]);
                }
                let (value, taken) = match steps.first().map(|step| step.kind) {
                    Some(StepKind::Call(arguments)) => {
                        (self.call_super(receiver, member, arguments), 1)
                    }
                    _ => (self.read_super(receiver, member), 0),
                };
                (Operand::Value(value), &steps[taken..])
            }
            (ExprKind::Name(name), [group, call, rest @ ..])
                if self.names.binding(self.script, name) == Binding::Natives
                    && let StepKind::Member(group) = group.kind
                    && let StepKind::Invoke(function, arguments) = call.kind =>
            {
                let arguments = self.values(arguments);
                self.at(function.span);
                let name = format!("relay.{}.{}", group.text, function.text);
                (Operand::Value(self.call_import(&name, &arguments)), rest)
            }
            _ => (self.operand(base), steps),
        }
    }

    fn step(&mut self, operand: Operand<'a>, step: &Step<'a>) -> Operand<'a> {
        Operand::Value(match step.kind {
            StepKind::Member(member) => return self.member(operand, member),
            StepKind::Invoke(member, arguments) => self.invoke(operand, member, arguments),
            StepKind::Call(arguments) => self.call(operand, arguments, step.span),
            StepKind::Index(index) => {
                let operands = [self.materialize(operand), self.expression(index)];
                self.op_at(step.span, Op::GetIndex, &operands)
            }
        })
    }

    pub(super) fn operand(&mut self, expression: &Expr<'a>) -> Operand<'a> {
        match expression.kind {
            ExprKind::Name(name) => self.name_operand(name),
            _ => Operand::Value(self.expression(expression)),
        }
    }

    pub(super) fn name_operand(&mut self, name: Name) -> Operand<'a> {
        self.at(name.span);
        match self.names.binding(self.script, name) {
            Binding::Global(builtin) => Operand::Known(Known::Builtin(builtin, self.script)),
            _ => self.variable_operand(self.variable(name)),
        }
    }

    pub(super) fn variable_operand(&mut self, id: VariableId) -> Operand<'a> {
        let variable = &self.names[id];
        match self.names.known(id).filter(|_| variable.is_top_level) {
            None | Some(Known::Module(Origin::Foreign, _)) => Operand::Value(self.read(id)),
            Some(known) => {
                let is_import =
                    matches!(variable.declared, Declared::Module(_) | Declared::Imported(..));
                if is_import && !self.always_ready.contains(&id) {
                    // For the error, if its `import` has not run yet.
                    self.read(id);
                }
                Operand::Known(known)
            }
        }
    }

    pub(super) fn materialize(&mut self, operand: Operand<'a>) -> Value {
        match operand {
            Operand::Value(value) => value,
            Operand::Known(Known::Function(id, _) | Known::Type(id, _)) => self.read(id),
            Operand::Known(Known::Module(origin, importer)) => self.module_object(origin, importer),
            Operand::Known(Known::Builtin(builtin, importer)) => self.builtin(builtin, importer),
        }
    }

    pub(super) fn builtin(&mut self, builtin: &Builtin, importer: ScriptId) -> Value {
        if JSON.members.contains(builtin) {
            let loader = self.json_loader(importer);
            return self.op(Op::GetGlobal(loader), &[]);
        }
        let op = match builtin.shape {
            Shape::Constant(value) => return Value::float(value),
            Shape::Value => Op::CallImport(self.builtin_import(builtin)),
            _ => Op::ImportValue(self.builtin_import(builtin)),
        };
        self.op(op, &[])
    }

    fn builtin_import(&mut self, builtin: &Builtin) -> ImportId {
        let signature = match builtin.shape {
            Shape::Function { params, .. } => any_signature(params),
            Shape::Variadic { required } => Signature { variadic: true, ..any_signature(required) },
            Shape::Value | Shape::Constant(_) => any_signature(0),
        };
        self.module.import(builtin.import, signature)
    }

    pub(super) fn member(&mut self, owner: Operand<'a>, member: Word<'a>) -> Operand<'a> {
        self.known_member(owner, member).unwrap_or_else(|| {
            let (owner, name) = (self.materialize(owner), self.member_name(member.text));
            Operand::Value(self.op_at(member.span, Op::GetMember(name), &[owner]))
        })
    }

    /// A member that needs no look-up at run time.
    fn known_member(&mut self, owner: Operand<'a>, member: Word<'a>) -> Option<Operand<'a>> {
        let Operand::Known(owner) = owner else { return None };
        self.at(member.span);
        match owner {
            Known::Module(origin, importer) => self.module_member(origin, importer, member),
            Known::Type(id, declaration) => {
                let global = self.static_member(id, declaration, member.text)?.global;
                Some(Operand::Value(self.op(Op::GetGlobal(global), &[])))
            }
            _ => None,
        }
    }

    fn invoke(&mut self, owner: Operand<'a>, member: Word<'a>, arguments: &[Expr<'a>]) -> Value {
        let Some(callee) = self.known_member(owner, member) else {
            let mut operands = vec![self.materialize(owner)];
            operands.extend(self.values(arguments));
            let name = self.member_name(member.text);
            return self.op_at(member.span, Op::Invoke(name), &operands);
        };
        if let Operand::Known(Known::Type(id, declaration)) = owner
            && let Some(function) = self.static_member(id, declaration, member.text)
            && let Some(function) = function.function
            && function.accepts(arguments.len())
        {
            let callee = self.function_id(self.names[id].script, member.text, function);
            return self.call_direct(
                Op::Call(callee),
                arguments,
                function.params.len(),
                member.span,
            );
        }
        self.call(callee, arguments, member.span)
    }

    /// A call with the wrong number of arguments goes through a value, which raises the error.
    fn call(&mut self, callee: Operand<'a>, arguments: &[Expr<'a>], span: Span) -> Value {
        let count = arguments.len();
        match callee {
            Operand::Known(Known::Function(id, function)) if function.accepts(count) => {
                let op = Op::Call(self.top_level_function(id, function));
                self.call_direct(op, arguments, function.params.len(), span)
            }
            Operand::Known(Known::Builtin(builtin, _))
                if !JSON.members.contains(builtin)
                    && let Some(params) = builtin.shape.operands_for(count) =>
            {
                let op = Op::CallImport(self.builtin_import(builtin));
                self.call_direct(op, arguments, params, span)
            }
            _ => {
                let mut operands = vec![self.materialize(callee)];
                operands.extend(self.values(arguments));
                self.op_at(span, Op::CallValue, &operands)
            }
        }
    }

    fn call_direct(&mut self, op: Op, arguments: &[Expr<'a>], params: usize, span: Span) -> Value {
        let arguments = self.values(arguments);
        self.at(span);
        self.call_padded(op, &arguments, params)
    }

    fn read_super(&mut self, receiver: Name, member: Word) -> Value {
        let (operands, name) = (self.super_operands(receiver), self.member_name(member.text));
        self.op_at(member.span, Op::GetSuper(name), &operands)
    }

    fn call_super(&mut self, receiver: Name, member: Word, arguments: &[Expr<'a>]) -> Value {
        let mut operands = self.super_operands(receiver).to_vec();
        operands.extend(self.values(arguments));
        let name = self.member_name(member.text);
        let result = self.op_at(member.span, Op::InvokeSuper(name), &operands);
        if member.text == "init" { Value::NULL } else { result }
    }

    /// The class in whose text `super` stands, and `self`.
    fn super_operands(&mut self, receiver: Name) -> [Value; 2] {
        let receiver = self.variable(receiver);
        let Declared::Receiver(class) = self.names[receiver].declared else {
            unreachable!("nothing else can be named 'self'");
        };
        [self.read(class), self.read(receiver)]
    }
}
