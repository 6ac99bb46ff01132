//! One instruction: which of the lifter's parts takes it, and the slow path for all the rest.

use railyard_bytecode::{Instr, Op, Operand, Test, Type, generator};
use railyard_vm::tier::{Form, Helper, Kind, Shape, ShapeId};

use super::emit::{Mobility, form_for};
use super::memory::{Cell, Effects};
use super::virtuals::MOST_SLOTS;
use super::{Lifter, Step};
use crate::graph::{Action, Args, Graph, Id, Reason};

/// An instruction whose guards have failed for no known reason this often makes no more guesses.
const MOST_DISTRUST: u8 = 2;

impl Lifter<'_, '_> {
    /// Succeeds if the path goes on at the next instruction.
    pub(super) fn lift_instruction(&mut self, instr: &Instr) -> Step {
        let args =
            instr.args.iter().map(|&operand| self.operand(operand)).collect::<Step<Args>>()?;
        match instr.op {
            Op::Jump(target) => {
                if target as usize <= self.pc() {
                    self.count_step(Reason::Counted);
                }
                Err(self.go_to(target as usize))
            }
            Op::JumpIf(target) | Op::JumpUnless(target) => {
                let passes = self.is_truthy(args[0]);
                let jumps =
                    if matches!(instr.op, Op::JumpIf(_)) { passes } else { self.not(passes) };
                self.branch(jumps, |this| Ok(this.go_to(target as usize)))
            }
            Op::Switch(table) => {
                let body = self.body();
                let table = &body.function().switches[table as usize];
                Err(self.lift_switch(args[0], table.low, &table.targets)?)
            }
            Op::Return => Err(self.lift_return(args[0])?),
            Op::Throw => Err(self.hand_over()),
            op => {
                let site = self.site();
                let result = if !site.reached && needs_feedback(op) {
                    return Err(self.leave());
                } else if site.faulted && !matches!(op, Op::Call(_))
                    || site.distrust >= MOST_DISTRUST && op.can_fault()
                {
                    self.slow_path(&args)?
                } else {
                    self.lift_operation(op, &args)?
                };
                self.give(instr, result)
            }
        }
    }

    pub(super) fn operand(&mut self, operand: Operand) -> Step<Id> {
        match operand {
            Operand::Reg(register) => {
                let (value, ty) =
                    (self.read(register), self.body().function().registers[register.index()]);
                // A guard that can never pass may have unboxed what the type says is a reference.
                match (ty, self.form(value)) {
                    (Type::Any, _) | (_, Form::Boxed) | (Type::Long, Form::Int) => Ok(value),
                    (_, form) if form == form_for(ty) => Ok(value),
                    _ => Err(self.leave()),
                }
            }
            Operand::Const(constant) => match self.profile.constant(constant) {
                Some(value) => Ok(self.constant(value)),
                None => Err(self.hand_over()),
            },
        }
    }

    fn lift_operation(&mut self, op: Op, args: &[Id]) -> Step<Id> {
        let null = self.null();
        let first = args.first().copied().unwrap_or(null);
        let here = self.state.block;
        Ok(match op {
            Op::Move => first,
            Op::Arith(..)
            | Op::DivideNonZero(_)
            | Op::Negate(_)
            | Op::Sqrt(_)
            | Op::Bits(_)
            | Op::Compare(..)
            | Op::Convert { .. }
            | Op::BoolToInt => self.lift_typed(op, args)?,
            Op::DynamicArith(arith) => self.lift_arith(arith, args)?,
            Op::DynamicCompare(comparison) => self.lift_comparison(comparison, args)?,
            Op::DynamicNegate => self.lift_negate(first)?,

            Op::Not => {
                let passes = self.is_truthy(first);
                self.not(passes)
            }
            Op::Same => self.same(first, args[1]),
            Op::Is(test) => self.lift_test(test, first),
            Op::Cast(ty) => self.lift_cast(ty, first)?,
            Op::CheckNotNull => self.require_non_null(first).map(|_| null)?,

            Op::GetGlobal(global) => self.load_global(global, args)?,
            Op::SetGlobal(global) => self.store_global(global, first, args)?,
            Op::HasGlobal(global)
                if self.profile.global(global).is_some_and(|(_, constant)| constant) =>
            {
                self.bool(true)
            }
            Op::NewCell => self.new_object(Kind::Cell, ShapeId::CELL, args),
            Op::GetCell => {
                self.load(Cell::slot(first, 0, Type::Any, Effects::CELLS, self.type_proof(first)))
            }
            Op::SetCell => self
                .store(Cell::slot(first, 0, Type::Any, Effects::CELLS, here), args[1])
                .map(|()| null)?,
            Op::GetCapture(slot) => match self
                .graph
                .constant(self.closure())
                .and_then(|closure| self.profile.capture_of(closure, slot as usize))
            {
                Some(value) => self.constant(value),
                None => self.load(self.capture(slot)),
            },
            Op::SetCapture(slot) => self.store(self.capture(slot), first).map(|()| null)?,
            Op::CurrentClosure => self.closure(),
            Op::NewClosure(function) if args.len() <= MOST_SLOTS => {
                self.new_object(Kind::Function, self.profile.function_shape(function), args)
            }
            Op::NewGenerator(function)
                if self.profile.function(function).captures.len() <= MOST_SLOTS =>
            {
                let types = self.profile.function(function).captures.clone();
                let slots = types.iter().enumerate().map(|(slot, ty)| {
                    let given = slot
                        .checked_sub(generator::FIRST_CAPTURE as usize)
                        .and_then(|at| args.get(at));
                    given.map_or_else(
                        || self.operand(Operand::Const(ty.zero().expect("the verifier checked"))),
                        |&it| Ok(it),
                    )
                });
                let slots = slots.collect::<Step<Args>>()?;
                self.new_object(Kind::Generator, self.profile.function_shape(function), &slots)
            }

            Op::Call(function) => self.call_function(function, null, args)?,
            Op::CallImport(native) => {
                self.call_native(railyard_vm::tier::NativeId(native.0), args)?
            }
            Op::CallValue => self.lift_call_value(args)?,
            Op::CallMethod(class, method) => self.lift_virtual_call(class, method, args)?,

            Op::NewObject(class) if self.profile.layout(class).1.len() <= MOST_SLOTS => {
                let (shape, zeros) = self.profile.layout(class);
                let zeros: Vec<_> = zeros.collect();
                let slots: Args = zeros.into_iter().map(|zero| self.constant(zero)).collect();
                self.new_object(Kind::Object, shape, &slots)
            }
            Op::GetField(class, index) | Op::SetField(class, index) => {
                self.lift_field(class, index, args)?
            }
            Op::AsObject(class) => match self.known_shape(first) {
                Some((shape, _)) => {
                    self.profile.base_of(shape, class).map_or(null, |_| self.narrowed(first, shape))
                }
                None => {
                    let first = self.boxed(first);
                    let descends = self.descends(first, null);
                    self.pure(Action::Select, Form::Boxed, &[descends, first, null])
                }
            },
            Op::GetMember(name) => self.lift_get_member(name, args)?,
            Op::SetMember(name) => self.lift_set_member(name, false, args)?,
            Op::InitMember(name) => self.lift_set_member(name, true, args)?,
            Op::Invoke(name) => self.lift_invoke(name, args)?,
            Op::Instantiate => self.lift_instantiate(args)?,
            Op::InitParent | Op::InvokeSuper(_) | Op::InstanceOf => self.lift_on_class(op, args)?,

            Op::ListLength(_) | Op::BytesLength => {
                let proof = self.require_non_null(first)?;
                self.length(first, proof)
            }
            Op::ListGet(element) | Op::ListSet(element) => {
                self.lift_list_access(element.into(), args)?
            }
            Op::BytesGet | Op::BytesSet => self.lift_bytes_access(args)?,
            Op::NewArray => self.lift_new_array(args)?,
            Op::GetIndex | Op::SetIndex => self.lift_index(args)?,
            Op::Next => self.lift_next(args)?,
            Op::Iterate => self.lift_iterate(args)?,
            Op::Concat if args.iter().all(|&part| self.is_plain(part)) => {
                self.slow_path_changing(Effects::NONE, args)?
            }
            Op::NewDict => self.lift_new_dict(args)?,
            Op::NewList(element) => self.lift_new_list(element, first)?,
            Op::NewBytes(blob) => self.lift_new_bytes(blob)?,
            _ => self.slow_path(args)?,
        })
    }

    /// Whether `value` is known to have text that needs no hook.
    pub(super) fn is_plain(&self, value: Id) -> bool {
        let plain = [ShapeId::NULL, ShapeId::BOOL, ShapeId::INT, ShapeId::FLOAT, ShapeId::TEXT];
        self.known_shape(value).is_some_and(|(shape, _)| plain.contains(&shape))
    }

    fn closure(&self) -> Id {
        self.state.values[self.frame().base].expect("a frame keeps its closure")
    }

    fn capture(&self, slot: u32) -> Cell {
        let (closure, function) = (self.closure(), self.activation().body.function());
        let is_mutable = function.kind == railyard_bytecode::FunctionKind::Generator;
        let kind = if is_mutable { Effects::numbered(slot) } else { Effects::NONE };
        Cell::slot(
            closure,
            slot as usize,
            function.captures[slot as usize],
            kind,
            self.type_proof(closure),
        )
    }

    /// The block from which `value` is known to have the type that its register or frame says.
    /// That is where it was made, unless a guard or a branch found it out later.
    pub(super) fn type_proof(&self, value: Id) -> crate::graph::BlockId {
        self.known_shape(value).map_or(Graph::ENTRY, |(_, since)| since)
    }

    fn lift_test(&mut self, test: Test, value: Id) -> Id {
        let kind = match test {
            Test::Bool => return self.has_shape_or_never(value, ShapeId::BOOL),
            Test::Int => return self.has_shape_or_never(value, ShapeId::INT),
            Test::Float => return self.has_shape_or_never(value, ShapeId::FLOAT),
            Test::Text => return self.has_shape_or_never(value, ShapeId::TEXT),
            Test::Array => return self.has_shape_or_never(value, ShapeId::ARRAY),
            Test::Dict => return self.has_shape_or_never(value, ShapeId::DICT),
            Test::Function => Kind::Function,
            Test::Generator => Kind::Generator,
            Test::Class => Kind::Class,
            Test::Instance => Kind::Instance,
        };
        let Some((shape, _)) = self.known_shape(value) else { return self.has_kind(value, kind) };
        let actual = match self.profile.shape(shape) {
            Shape::Closure(_) | Shape::Native(_) => Some(Kind::Function),
            Shape::Generator(_) => Some(Kind::Generator),
            Shape::Class(_) => Some(Kind::Class),
            Shape::Instance { .. } => Some(Kind::Instance),
            _ => (shape == ShapeId::BOUND).then_some(Kind::Function),
        };
        self.bool(actual == Some(kind))
    }

    fn has_shape_or_never(&mut self, value: Id, shape: ShapeId) -> Id {
        match self.known_shape(value) {
            Some((known, _)) => self.bool(known == shape),
            None => self.has_shape(value, &[shape], None),
        }
    }

    fn lift_cast(&mut self, ty: Type, value: Id) -> Step<Id> {
        let shape = match ty {
            Type::Any => return Ok(value),
            Type::Bool => ShapeId::BOOL,
            Type::Int => ShapeId::INT,
            Type::Float => ShapeId::FLOAT,
            Type::Text => ShapeId::TEXT,
            Type::Cell => ShapeId::CELL,
            Type::Object(class)
                if let Some((shape, _)) = self.known_shape(value)
                    && self.profile.base_of(shape, class).is_some() =>
            {
                shape
            }
            _ if form_for(ty) != Form::Boxed && self.form(value) == form_for(ty) => {
                return Ok(value);
            }

            _ => return self.slow_path_changing(Effects::NONE, &[value]),
        };
        self.require(value, shape, Mobility::Free)?;
        match ty {
            Type::Cell | Type::Object(_) => Ok(self.narrowed(value, shape)),
            _ => self.assume(value, ty),
        }
    }

    /// A new node for `value`, so that nothing which trusts its type can be moved above this.
    fn narrowed(&mut self, value: Id, shape: ShapeId) -> Id {
        if matches!(self.graph[value].action, Action::Virtual | Action::Constant(_)) {
            return value;
        }
        let narrowed = self.append(self.state.block, Action::Narrowed, Form::Boxed, &[value], None);
        self.learn_shape(narrowed, shape, self.state.block);
        narrowed
    }

    /// Has the machine do the current instruction, which may run any script.
    pub(super) fn slow_path(&mut self, args: &[Id]) -> Step<Id> {
        self.slow_path_changing(Effects::ALL, args)
    }

    pub(super) fn slow_path_changing(&mut self, effects: Effects, args: &[Id]) -> Step<Id> {
        let (body, pc) = (self.body(), self.pc());
        let op = &body.function().code[pc].op;
        let leading = [self.address_of(op), self.address_of(body.result_type(pc))];
        let result = self.call_helper(Helper::Operate, &leading, args, effects);
        let shape = match op {
            Op::NewDict => Some(ShapeId::DICT),
            Op::NewArray => Some(ShapeId::ARRAY),
            Op::Iterate if effects == Effects::NONE => Some(ShapeId::ARRAY),
            Op::NewBytes(_) => Some(ShapeId::BYTES),
            Op::Concat | Op::DynamicArith(_) if effects == Effects::NONE => Some(ShapeId::TEXT),
            _ => None,
        };
        if let Some(shape) = shape {
            self.learn_shape(result, shape, self.state.block);
        }
        Ok(result)
    }

    /// Calls a helper that takes a link, with `leading` and then `slice` as a slice.
    pub(super) fn call_helper(
        &mut self,
        helper: Helper,
        leading: &[Id],
        slice: &[Id],
        effects: Effects,
    ) -> Id {
        let operands: Args = leading.iter().chain(slice).map(|&value| self.boxed(value)).collect();
        self.interruptible(Action::CallHelper(helper, leading.len() as u8), &operands, effects)
    }

    pub(super) fn interruptible(
        &mut self,
        action: Action,
        operands: &[Id],
        effects: Effects,
    ) -> Id {
        let exit = self.snapshot(Reason::Interrupted);
        let result = self.append(self.state.block, action, Form::Boxed, operands, Some(exit));
        self.note_effects(effects);
        result
    }

    /// Whether `value` passes the current instruction's test of its class, which is `class` if that
    /// is an operand, and then has a known shape.
    pub(super) fn descends(&mut self, value: Id, class: Id) -> Id {
        let op = self.address_of(&self.body().function().code[self.pc()].op);
        let query = [op, self.boxed(value), class];
        self.pure_after(
            self.type_proof(class),
            Action::AskOnce(Helper::Descends),
            Form::Bool,
            &query,
        )
    }
}

/// Whether the interpreter takes its slow path the first time that it meets `op`, so that a site
/// without feedback has never run.
fn needs_feedback(op: Op) -> bool {
    use Op::*;
    op.member_name().is_some()
        || matches!(
            op,
            Call(_)
                | CallImport(_)
                | CallValue
                | CallMethod(..)
                | DynamicArith(_)
                | DynamicCompare(_)
                | DynamicNegate
                | Concat
                | NewArray
                | NewDict
                | GetIndex
                | SetIndex
                | Iterate
                | Next
                | Instantiate
                | InstanceOf
        )
}
