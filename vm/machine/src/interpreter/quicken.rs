//! Picking a handler for an instruction from what it has seen.
//!
//! Invariant: the handler takes only operands whose shapes its site has recorded, or else the
//! JIT's guards fail until they send the instruction through here again.

use railyard_bytecode::{Arith, Comparison, FuncId, Instr, Op, Operand, StringId, TemplateKind};

use super::exec::{Code, Exec, MOST_LISTED};
use super::prepare::{Form, is_listed};
use crate::call::{Callable, bound_parts};
use crate::members::{Read, Write};
use crate::open_class::Place;
use crate::routine::{Routine, ShapeSet, Site};
use crate::shape::{Shape, ShapeId};
use crate::{Ctx, Intrinsic, Value};

/// A handler, and for one with an inline cache, what the first operand's shape means to it.
type Choice = (Exec, Option<u32>);

impl<'h> Ctx<'h> {
    /// Records `args` at instruction `pc`, and rewrites its handler to suit.
    pub(super) fn learn(&mut self, routine: &Routine, pc: usize, args: &[Value<'h>]) {
        let prepared = routine.ready();
        let mut site = prepared.sites[pc].borrow_mut();
        let (shape, is_first) = (args.first().map(|first| first.shape()), !site.reached);
        if site.observe(shape, args.get(1).map(|second| second.shape())) {
            site.changed_at = self.tiering.compilations();
        } else if site.hopeless == Some(shape.unwrap_or(ShapeId::NULL)) {
            return;
        }
        let instr = &routine.function.code[pc];
        let was_steady = site.is_steady;
        site.observe_detail(instr, args, is_first);
        if was_steady && !site.is_steady {
            site.changed_at = self.tiering.compilations();
        }
        if let Op::Invoke(name) = instr.op {
            site.method = self.closure_in_member(args[0], name).or(site.method);
        }
        let mut form = Form::of(&routine.function, &prepared.liveness, pc);
        let word =
            &prepared.code[prepared.starts[pc + 1] as usize - 1 - usize::from(form.is_listed)];
        if form.is_listed {
            form.exec.b = routine.frame_size.get();
        }
        let shape = shape.unwrap_or(ShapeId::NULL);
        let choice = (args.len() <= MOST_LISTED)
            .then(|| self.choose(&instr.op, &form, &site, shape, args))
            .flatten();
        let choice =
            choice.or_else(|| Some((self.first_handler(routine, instr, &form).ok()??, None)));
        site.hopeless = choice.is_none().then_some(shape);
        match choice {
            Some((exec, Some(meaning))) => {
                self.shape_cache.insert(word, exec.code, shape, meaning);
                let current = word.get();
                if current.code != exec.code {
                    word.set(Exec { x: shape.0, y: meaning, ..exec });
                }
            }
            Some((exec, None)) => {
                let is_tested =
                    || prepared.code[prepared.starts[pc + 1] as usize].get().code == Code::IfSameK;
                word.set(if exec.code == Code::ArrayNext && is_tested() {
                    exec.with(Code::ArrayNextOrJump)
                } else {
                    exec
                });
            }
            None => {}
        }
    }

    fn closure_in_member(&mut self, receiver: Value<'h>, name: StringId) -> Option<FuncId> {
        let held = match self.resolve_call(receiver.shape(), name) {
            Read::Field(place) => {
                let (holder, slot) = place.locate(receiver.as_object()?);
                holder.get(slot)
            }
            Read::Static(global) => self.image.globals[global.index()].value.get(),
            _ => return None,
        };
        let Shape::Closure(id) = self.shapes[held.shape()] else { return None };
        Some(id)
    }

    fn choose(
        &mut self,
        op: &Op,
        form: &Form,
        site: &Site,
        shape: ShapeId,
        args: &[Value<'h>],
    ) -> Option<Choice> {
        let (exec, count) = (form.exec, args.len());
        let plain = |code| Some((exec.with(code), None));
        let cached = |code, meaning| Some((exec.with(code), Some(meaning)));
        let predicted =
            |code| Some((exec.with(code).with_flag(site.entry.filter(|_| site.is_steady)?), None));
        let only = |wanted| site.shapes[..] == [wanted];
        match *op {
            Op::DynamicArith(arith) => choose_arith(arith, form, site)
                .map(|exec| (exec, None))
                .or_else(|| self.choose_operator(self.operator(shape, arith.symbol()), form, 2)),
            Op::DynamicCompare(comparison) => {
                self.choose_comparison(comparison, op, form, site, shape)
            }
            Op::GetIndex if shape == ShapeId::ARRAY => plain(Code::ArrayGet),
            Op::GetIndex if shape == ShapeId::DICT => {
                predicted(Code::EntryGet).or(plain(Code::DictGet))
            }
            Op::GetIndex if shape == ShapeId::TEXT => plain(Code::TextGet),
            Op::GetIndex => self.choose_operator(self.operator(shape, "[]"), form, 2),
            Op::SetIndex if shape == ShapeId::ARRAY => plain(Code::ArraySet),
            Op::SetIndex if shape == ShapeId::DICT => {
                predicted(Code::EntrySet).or(plain(Code::DictSet))
            }
            Op::ListSet(_) => plain(Code::ListSetOrAppend),
            Op::Iterate | Op::Next if only(ShapeId::DICT) || only(ShapeId::TEXT) => {
                Some((exec.with(Code::Operate).with_flag(count).with_address(op), None))
            }
            Op::Iterate | Op::Next
                if shape == ShapeId::ARRAY || matches!(self.shapes[shape], Shape::Generator(_)) =>
            {
                match (*op, self.shapes[shape]) {
                    (Op::Iterate, _) => cached(Code::MoveCached, 0),
                    (_, Shape::Generator(body)) => cached(Code::Resume, body.0),
                    _ => plain(Code::ArrayNext),
                }
            }

            Op::GetMember(name) => match self.resolve_read(shape, name) {
                Read::Field(Place::Inline(slot)) => cached(Code::GetMember, u32::from(slot) + 1),
                Read::Field(Place::Outside { slot, index }) => {
                    cached(Code::GetOutside, outside(slot, index)?)
                }
                Read::Static(global) => cached(Code::GetStatic, global.0),
                Read::Getter(Callable::Function(getter)) => {
                    self.choose_operator(Some(getter), form, 1)
                }
                Read::Getter(Callable::Native(id)) if self.natives[id].accepts(1) => {
                    match self.natives[id].intrinsic {
                        Some(Intrinsic::Count) if only(ShapeId::ARRAY) => plain(Code::ArrayCount),
                        _ => cached(Code::GetNative, id.0),
                    }
                }
                _ => None,
            },
            Op::SetMember(name) | Op::InitMember(name) => {
                match self.resolve_write(shape, name, matches!(op, Op::InitMember(_))) {
                    Write::Field(Place::Inline(slot)) => {
                        cached(Code::SetMember, u32::from(slot) + 1)
                    }
                    Write::Field(Place::Outside { slot, index }) => {
                        cached(Code::SetOutside, outside(slot, index)?)
                    }
                    Write::Add(next, Place::Inline(_)) => cached(Code::AddMember, next.0),
                    Write::Setter(setter) => self.choose_operator(Some(setter), form, 2),
                    _ => None,
                }
            }
            Op::GetField(class, index) | Op::SetField(class, index)
                if self.image.classes[class.index()].fixed_base.is_none() =>
            {
                let code =
                    if matches!(op, Op::GetField(..)) { Code::GetMember } else { Code::SetMember };
                cached(code, self.base_of(shape, class)? + index + 1)
            }
            Op::Instantiate => match self.shapes[shape] {
                Shape::Class(class) => cached(Code::Instantiate, class.0),
                _ => cached(Code::MoveCached, 0),
            },

            Op::InstanceOf => match self.shapes[args[1].shape()] {
                Shape::Class(class) if self.open_class(class).kind != TemplateKind::Module => {
                    cached(
                        Code::InstanceOf,
                        args[1].shape().0 << 1 | u32::from(self.descends(shape, class)),
                    )
                }
                _ => None,
            },
            Op::InitParent | Op::DynamicNegate => {
                Some((exec.with(Code::Operate).with_flag(count).with_address(op), None))
            }
            Op::InvokeSuper(name)
                if let Shape::Class(class) = self.shapes[shape]
                    && let Read::Method(Callable::Function(id)) =
                        self.resolve_super(class, name)
                    && self.fits(id, count - 1) =>
            {
                cached(Code::CallClosure, id.0)
            }

            Op::Call(id) => {
                Some((exec.with(Code::Call).with_address(&*self.image.routines[id.index()]), None))
            }
            Op::CallImport(id) => Some((Exec { y: id.0, ..exec.with(Code::CallNative) }, None)),
            Op::CallMethod(class, method) if shape != ShapeId::NULL => {
                cached(Code::Invoke, self.method_body(shape, class, method).0)
            }
            Op::CallValue => match self.shapes[shape] {
                _ if let Some(id) = site.method.filter(|&id| {
                    shape == ShapeId::BOUND && site.is_steady && self.fits(id, count)
                }) =>
                {
                    Some((Exec { y: id.0, ..exec.with(Code::CallBound) }, None))
                }
                Shape::Closure(id) if self.fits(id, count - 1) => cached(Code::CallClosure, id.0),
                Shape::Native(id) if self.natives[id].accepts(count - 1) => {
                    cached(Code::CallNativeValue, id.0)
                }
                Shape::Class(class) => cached(
                    Code::Invoke,
                    self.constructor(class).filter(|&id| self.fits(id, count))?.0,
                ),
                _ => None,
            },
            Op::Invoke(name) => match self.resolve_call(shape, name) {
                Read::Method(Callable::Function(id)) if self.fits(id, count) => {
                    cached(Code::Invoke, id.0)
                }
                Read::Method(Callable::Native(id)) if self.natives[id].accepts(count) => {
                    match self.natives[id].intrinsic {
                        Some(Intrinsic::Push) if only(ShapeId::ARRAY) && count == 2 => {
                            plain(Code::ArrayPush)
                        }
                        _ => cached(Code::InvokeNative, id.0),
                    }
                }
                Read::Static(global) => cached(Code::InvokeStatic, global.0),
                Read::Field(Place::Inline(slot)) => cached(Code::InvokeField, u32::from(slot) + 1),
                _ => None,
            },
            Op::NewClosure(id) => Some((
                Exec { y: self.image.routines[id.index()].shape.0, ..exec.with(Code::NewClosure) },
                None,
            )),
            Op::Concat | Op::NewArray | Op::NewDict | Op::NewGenerator(_) | Op::InvokeSuper(_) => {
                Some((exec.with(Code::OperateOnList).with_address(op), None))
            }
            _ => None,
        }
    }

    fn choose_comparison(
        &self,
        comparison: Comparison,
        op: &Op,
        form: &Form,
        site: &Site,
        shape: ShapeId,
    ) -> Option<Choice> {
        use Code::*;
        let (first, second, exec) = (ShapeSet::of(&site.shapes), site.second_shapes, form.exec);
        let overloaded = self.operator(shape, comparison.symbol());
        let Some(jumps_on) = form.jumps_on.filter(|_| overloaded.is_none()) else {
            let operate = exec.with(Operate).with_flag(2u8).with_address(op);
            return self
                .choose_operator(overloaded, form, 2)
                .or(overloaded.is_none().then_some((operate, None)));
        };
        if first == ShapeSet::INT && second == ShapeSet::INT {
            return Some((
                form.int_branch(comparison, [IfIntsSame, IfIntsSameK, IfIntsLess, IfIntsLessK])?,
                None,
            ));
        }
        if first.are_numbers() && second.are_numbers() {
            let exec = Exec {
                y: (comparison as u32) << 4 | recorded_numbers(first, second),
                ..exec.with_flag(jumps_on)
            };
            let with_int = |int| Exec { x: int as u32, ..exec.with(IfNumbersK) };
            return Some((form.immediate_int().map_or(exec.with(IfNumbers), with_int), None));
        }
        if first == ShapeSet::TEXT && second == ShapeSet::TEXT && form.immediate.is_none() {
            return Some((
                Exec { y: comparison as u32, ..exec.with(IfTexts).with_flag(jumps_on) },
                None,
            ));
        }
        if !comparison.is_equality()
            || form.immediate.is_some()
            || self.operator(shape, "==").is_some()
        {
            return None;
        }
        let by_content = |shape: &ShapeId| {
            matches!(*shape, ShapeId::INT | ShapeId::FLOAT | ShapeId::TEXT | ShapeId::OTHER)
        };
        let code =
            if site.shapes.iter().chain([&shape]).any(by_content) { IfEqual } else { IfIdentical };
        Some((exec.with(code).with_flag(jumps_on == (comparison == Comparison::Eq)), Some(0)))
    }

    fn choose_operator(&self, body: Option<FuncId>, form: &Form, count: usize) -> Option<Choice> {
        let body = body.filter(|&body| self.fits(body, count) && form.immediate.is_none())?;
        Some((form.exec.with(Code::CallOperator).with_flag(count), Some(body.0)))
    }

    /// For compiled code at a call that has met too many shapes: the function that `op` reaches,
    /// if it takes just `count` arguments and needs no checks.
    #[inline]
    pub(crate) fn find_function(
        &mut self,
        op: &Op,
        shape: ShapeId,
        count: usize,
    ) -> Option<FuncId> {
        let takes_count = |this: &Self, id: FuncId| {
            this.fits(id, count) && usize::from(this.image.routines[id.index()].params) == count
        };
        if *op == Op::CallValue {
            let Shape::Closure(id) = self.shapes[shape] else { return None };
            return takes_count(self, id).then_some(id);
        }
        let code = self.cached_for(op, shape, |this| {
            let found = match *op {
                Op::CallMethod(class, method) => {
                    this.base_of(shape, class).map(|_| this.method_body(shape, class, method))
                }
                Op::Invoke(name)
                    if let Read::Method(Callable::Function(id)) =
                        this.resolve_call(shape, name) =>
                {
                    takes_count(this, id).then_some(id)
                }
                _ => None,
            };
            found.map_or(0, |id| id.0 + 1)
        });
        code.checked_sub(1).map(FuncId)
    }

    /// Likewise, the word that holds the field that `op` reads or writes, or else zero.
    #[inline]
    pub(crate) fn find_field_word(&mut self, op: &Op, shape: ShapeId) -> u32 {
        self.cached_for(op, shape, |this| {
            let slot = match *op {
                Op::GetMember(name)
                    if let Read::Field(Place::Inline(slot)) = this.resolve_read(shape, name) =>
                {
                    slot
                }
                Op::SetMember(name)
                    if let Write::Field(Place::Inline(slot)) =
                        this.resolve_write(shape, name, false) =>
                {
                    slot
                }
                _ => return 0,
            };
            u32::from(slot) + 1
        })
    }

    #[inline(always)]
    fn cached_for(&mut self, op: &Op, shape: ShapeId, find: impl FnOnce(&mut Self) -> u32) -> u32 {
        let key = std::ptr::from_ref(op).cast();
        self.shape_cache.get(key, Code::Slow, shape).unwrap_or_else(|| {
            std::hint::cold_path();
            let found = find(self);
            self.shape_cache.insert(key, Code::Slow, shape, found);
            found
        })
    }

    /// Whether a dynamic call with `count` arguments may enter the function unchecked.
    pub(crate) fn fits(&self, function: FuncId, count: usize) -> bool {
        let routine = &self.image.routines[function.index()];
        routine.takes_any && routine.allows_count(count)
    }
}

impl Site {
    /// Notes which entry a constant key is, or which function a bound method has.
    fn observe_detail(&mut self, instr: &Instr, args: &[Value<'_>], is_first: bool) {
        let (entry, method) = match (instr.op, args) {
            (Op::GetIndex | Op::SetIndex, &[collection, key, ..])
                if let Some(dict) = collection.as_dict() =>
            {
                let is_constant = matches!(instr.args[1], Operand::Const(_));
                (dict.position(key).filter(|_| is_constant).map(|entry| entry as u8), None)
            }
            (Op::CallValue, &[callee, ..])
                if let Some((_, Callable::Function(id))) = bound_parts(callee) =>
            {
                (None, Some(id))
            }
            (Op::CallValue, &[callee, ..]) if callee.shape() == ShapeId::BOUND => (None, None),
            _ => return,
        };
        let is_as_before =
            is_first || self.is_steady && (self.entry, self.method) == (entry, method);
        self.is_steady = is_as_before && (entry.is_some() || method.is_some());
        (self.entry, self.method) = (entry.or(self.entry), method.or(self.method));
    }
}

impl Routine {
    /// Sends a dynamic instruction through the slow path once more, so that it records whatever
    /// it is given next.
    pub(crate) fn relearn(&self, pc: usize) {
        use Op::*;
        self.ready().sites[pc].borrow_mut().hopeless = None;
        let op = self.function.code[pc].op;
        if matches!(
            op,
            DynamicArith(_)
                | DynamicCompare(_)
                | DynamicNegate
                | GetIndex
                | SetIndex
                | Iterate
                | Next
                | CallImport(_)
                | Invoke(_)
        ) {
            let end = self.ready().starts[pc + 1] as usize;
            let word = &self.ready().code[end - 1 - usize::from(is_listed(op))];
            word.set(word.get().with(Code::Slow));
        }
    }
}

fn outside(slot: u16, index: u32) -> Option<u32> {
    Some((u32::from(slot) + 1) | u32::from(u16::try_from(index + 2).ok()?) << 16)
}

/// Two bits for each operand: whether it has been an int, and whether a float.
fn recorded_numbers(first: ShapeSet, second: ShapeSet) -> u32 {
    let bits = |seen| u32::from(seen != ShapeSet::FLOAT) | u32::from(seen != ShapeSet::INT) << 1;
    bits(first) | bits(second) << 2
}

fn choose_arith(op: Arith, form: &Form, site: &Site) -> Option<Exec> {
    use Code::*;
    let (first, second, exec) = (ShapeSet::of(&site.shapes), site.second_shapes, form.exec);
    let with_int = |code, int: i32| Exec { x: int as u32, ..exec.with(code) };
    Some(match (first, second, op, form.immediate_int()) {
        (ShapeSet::INT, ShapeSet::INT, Arith::Rem, None) => exec.with(IntsRem),
        (ShapeSet::INT, ShapeSet::INT, Arith::Rem, Some(divisor @ 1..)) => {
            with_int(IntsRemK, divisor)
        }
        (ShapeSet::INT, ShapeSet::INT, Arith::Add | Arith::Sub | Arith::Mul, _) => {
            form.int_arith(op, [IntsAdd, IntsSub, IntsMul, IntsAddK, IntsMulK])?
        }
        (
            ShapeSet::FLOAT,
            ShapeSet::FLOAT,
            Arith::Add | Arith::Sub | Arith::Mul | Arith::Div,
            None,
        ) => exec.with([FloatsAdd, FloatsSub, FloatsMul, FloatsDiv][op as usize]),
        (.., int) if first.are_numbers() && second.are_numbers() => {
            let exec = int.map_or(exec.with(Numbers), |int| with_int(NumbersK, int));
            Exec { y: recorded_numbers(first, second), ..exec.with_flag(op as u8) }
        }
        (.., Arith::Add, None) if first == ShapeSet::TEXT || second == ShapeSet::TEXT => {
            exec.with(Join)
        }
        _ => return None,
    })
}
