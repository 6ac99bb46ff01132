//! The fast handlers.
//!
//! Each does the common case of an operation in `ops`, and misses on the rest before it has
//! changed anything. None collects, and none moves the stack.
//!
//! Nothing here checks what others have established. The verifier proved that registers are in
//! range, written before they are read, and hold their types, and that control stays in the
//! function. `prepare` sized the frame and aimed the jumps. `quicken` cached a slot or a function
//! only for a shape that has it. `Ctx::push_frame` and `enter!` keep each frame inside the stack.

use std::cell::Cell;

use railyard_bytecode::{Arith, Comparison, FuncId, Numeric, Op, SwitchTable, generator};

use super::exec::{Code, Exec, FIRST_REGISTER, MOST_LISTED};
use super::{Event, Frame, Machine, Value};
use crate::call::{Callable, bound_parts};
use crate::data::sequence::{LENGTH, STORAGE};
use crate::heap::{Kind, Object};
use crate::native::NativeId;
use crate::open_class::{OpenClass, OpenClassId};
use crate::routine::Routine;
use crate::shape::{Shape, ShapeId};

const ARITH: [Arith; 5] = [Arith::Add, Arith::Sub, Arith::Mul, Arith::Div, Arith::Rem];
const COMPARISONS: [Comparison; 6] = [
    Comparison::Eq,
    Comparison::Ne,
    Comparison::Lt,
    Comparison::Le,
    Comparison::Gt,
    Comparison::Ge,
];

impl Machine {
    /// # Safety
    ///
    /// There is a frame above `floor`, and the top one points at the start of an instruction.
    #[inline(never)]
    #[allow(
        unsafe_op_in_unsafe_fn,
        reason = "every line rests on the facts at the top of this file"
    )]
    pub(super) unsafe fn dispatch(&mut self, floor: usize) -> Event {
        let frames = self.stack.frames.as_mut_ptr();
        let lowest_frame = frames.add(floor);
        let highest_frame = frames.add(self.stack.frames.capacity().min(self.deepest_frame()) - 1);
        let slots = self.stack.slots.as_mut_ptr_range();

        let mut frame = frames.add(self.stack.frames.len() - 1);
        let mut ip = (*frame).ip.cast::<Exec>();
        let mut fp = slots.start.add((*frame).base as usize);

        let event = 'run: loop {
            macro_rules! slot {
                ($field:ident) => {
                    *fp.add((*ip).$field as usize)
                };
            }
            // The operand at this place in the list that follows the instruction.
            macro_rules! listed {
                ($index:expr) => {
                    *fp.add(*ip.add(1).cast::<u16>().add(2 + $index) as usize)
                };
            }
            macro_rules! or_miss {
                ($option:expr) => {
                    match $option {
                        Some(it) => it,
                        None => {
                            std::hint::cold_path();
                            break 'run Event::Miss;
                        }
                    }
                };
            }
            macro_rules! require {
                ($condition:expr) => {
                    or_miss!($condition.then_some(()))
                };
            }
            macro_rules! next {
                () => {
                    ip = ip.add(1)
                };
            }
            macro_rules! give {
                ($value:expr) => {{
                    slot!(a) = $value;
                    next!();
                }};
            }
            macro_rules! jump {
                () => {
                    ip = ip.offset((*ip).x as i32 as isize)
                };
            }
            // For a comparison that is fused with the branch after it.
            macro_rules! branch {
                ($answer:expr) => {
                    branch!($answer, keep_branch())
                };
                ($answer:expr, $otherwise:expr) => {{
                    if u8::from($answer) == (*ip).flag {
                        next!();
                        jump!();
                    } else {
                        ip = ip.add(2);
                        $otherwise;
                    }
                }};
            }
            macro_rules! count_step {
                () => {{
                    *self.steps.get_mut() += 1;
                    self.steps.get() >= self.checkpoint
                }};
            }
            macro_rules! jump_back {
                () => {{
                    if count_step!() {
                        std::hint::cold_path();
                        next!();
                        break 'run Event::BackEdge;
                    }
                    jump!();
                }};
            }
            // The result of an operation that may have allocated, failed or asked for a call.
            macro_rules! finish {
                ($outcome:expr, $words:expr) => {
                    finish!($outcome, $words, |_| true)
                };
                ($outcome:expr, $words:expr, $fits:expr) => {{
                    let (outcome, a) = ($outcome, (*ip).a);
                    ip = ip.add($words);
                    match outcome {
                        Ok(value) if !self.heap.wants_collection && $fits(value) => {
                            *fp.add(a.into()) = value
                        }
                        _ => {
                            std::hint::cold_path();
                            break 'run Event::of(outcome);
                        }
                    }
                }};
            }
            macro_rules! cached {
                ($code:expr, $shape:expr) => {{
                    let shape: ShapeId = $shape;
                    if shape.0 == (*ip).x {
                        (*ip).y
                    } else {
                        or_miss!(self.shape_cache.get(ip.cast(), $code, shape))
                    }
                }};
            }
            macro_rules! routine {
                ($id:expr) => {
                    &*std::rc::Rc::as_ptr(self.image.routines.get_unchecked($id as usize))
                };
            }
            macro_rules! own_frame_size {
                () => {
                    routine!((*frame).function.0).frame_size.get()
                };
            }
            macro_rules! enter {
                ($callee:expr, $closure:expr, $own_size:expr, $words:expr, $count:expr, |$index:ident| $arg:expr) => {{
                    let (callee, closure, count): (&Routine, Value, usize) =
                        ($callee, $closure, $count);
                    let (start, own_size): (_, u16) = (callee.start.get(), $own_size);
                    let new_fp = fp.add(own_size.into());
                    let end = new_fp.wrapping_add(callee.frame_size.get().into());
                    if start.is_null() || end > slots.end || frame >= highest_frame {
                        std::hint::cold_path();
                        self.arguments.clear();
                        for $index in 0..callee.params.into() {
                            self.arguments.push(if $index < count { $arg } else { Value::ABSENT });
                        }
                        ip = ip.add($words);
                        break 'run self.about_to_enter(callee.id, closure);
                    }
                    *new_fp = closure;
                    let params = new_fp.add(FIRST_REGISTER.into());
                    for $index in 0..MOST_LISTED {
                        if $index >= count {
                            break;
                        }
                        *params.add($index) = $arg;
                    }
                    if count < callee.params.into() {
                        std::hint::cold_path();
                        (count..callee.params.into())
                            .for_each(|left_out| *params.add(left_out) = Value::ABSENT);
                    }
                    (*frame).ip = ip.add($words).cast();
                    let base = (*frame).base + u32::from(own_size);
                    frame = frame.add(1);
                    frame.write(Frame { ip: start, base, function: callee.id });
                    (ip, fp) = (start.cast(), new_fp);
                    if count_step!() {
                        std::hint::cold_path();
                        break 'run Event::Entered;
                    }
                }};
            }
            macro_rules! leave {
                ($result:expr) => {{
                    let result = $result;
                    if frame == lowest_frame {
                        self.stack.frames.set_len(floor);
                        return Event::Deliver(result);
                    }
                    frame = frame.sub(1);
                    (ip, fp) = ((*frame).ip.cast(), slots.start.add((*frame).base as usize));
                    *fp.add((*ip.sub(1)).a.into()) = result;
                }};
            }
            macro_rules! with_list {
                (|$args:ident| $outcome:expr) => {{
                    // Unused places in the list name the closure's slot, which is not looked at.
                    let all: [Value; MOST_LISTED] =
                        std::array::from_fn(move |index| listed!(index));
                    let $args = all.get_unchecked(..(*ip).flag.into());
                    $outcome
                }};
            }
            macro_rules! typed {
                ($numeric:ident, $op:ident) => {{
                    let op = Op::Arith(Numeric::$numeric, Arith::$op);
                    give!(Value::compute(op, slot!(b), slot!(c)).unwrap_unchecked())
                }};
            }
            macro_rules! ints {
                ($op:ident) => {{
                    let (a, b) = or_miss!(slot!(b).both_ints(slot!(c)));
                    give!(Value::int(or_miss!(Arith::$op.on_ints(a, b))))
                }};
            }
            macro_rules! with_int {
                ($op:ident, $left:expr) => {{
                    let right = (*ip).x as i32;
                    std::hint::assert_unchecked(
                        right > 0 || !matches!(Arith::$op, Arith::Div | Arith::Rem),
                    );
                    give!(Value::int(Arith::$op.on_ints($left, right).unwrap_unchecked()))
                }};
            }
            macro_rules! floats {
                ($op:ident) => {{
                    let (a, b) = (or_miss!(slot!(b).as_float()), or_miss!(slot!(c).as_float()));
                    give!(Value::computed_float(Arith::$op.on_reals(a, b)))
                }};
            }
            // For a test whose branch is followed by a loop's jump, which it takes as well.
            macro_rules! test_and_loop {
                ($answer:expr) => {
                    branch!(
                        $answer,
                        if (*ip).code == Code::Loop {
                            jump_back!();
                        }
                    )
                };
            }
            // `y` has a bit for each of the two operands being an int, and for each being something else.
            macro_rules! as_recorded {
                ($a:expr, $b:expr) => {{
                    let bit = |value: Value| 2 - u32::from(value.as_int().is_some());
                    let (a, b) = ($a, $b);
                    require!((bit(a) | bit(b) << 2) & !(*ip).y == 0);
                    (a, b)
                }};
            }
            macro_rules! less {
                () => {
                    slot!(b).known_int() < slot!(c).known_int()
                };
                (K) => {
                    i64::from(slot!(b).known_int()) < (*ip).payload() as i64
                };
            }
            macro_rules! address {
                ($ty:ty) => {
                    &*((*ip).payload() as usize as *const $ty)
                };
            }

            match (*ip).code {
                Code::Slow => break Event::Miss,
                Code::Operate => {
                    let args = [slot!(b), slot!(c)];
                    finish!(
                        self.operate(*address!(Op), args.get_unchecked(..(*ip).flag.into())),
                        1
                    );
                }
                Code::OperateOnList => {
                    finish!(with_list!(|args| self.operate(*address!(Op), args)), 2)
                }
                Code::Compute => {
                    let second = if (*ip).flag == 2 { slot!(c) } else { Value::NULL };
                    give!(or_miss!(compute(address!(Op), slot!(b), second)));
                }

                Code::Move => give!(slot!(b)),
                Code::Load => give!(Value::from_bits((*ip).payload())),
                Code::Jump => jump!(),
                Code::Loop => jump_back!(),
                Code::LoopLess => {
                    jump_back!();
                    branch!(less!());
                }
                Code::LoopLessK => {
                    jump_back!();
                    branch!(less!(K));
                }
                Code::LoopNative => {
                    *self.steps.get_mut() += 1;
                    next!();
                    break Event::BackEdge;
                }
                Code::Branch if u8::from(slot!(b).is_truthy()) == (*ip).flag => jump!(),
                Code::Branch => {
                    next!();
                    keep_branch();
                }
                Code::Switch => {
                    let table = address!(SwitchTable);
                    let case = i64::from(slot!(b).known_int()) - i64::from(table.low);
                    match usize::try_from(case).ok().and_then(|case| table.targets.get(case)) {
                        Some(&target) => {
                            ip = routine!((*frame).function.0).ready().ip_at(target as usize).cast()
                        }
                        None => next!(),
                    }
                }
                Code::IfCase if slot!(b).known_int() == (*ip).y as i32 => jump!(),
                Code::IfCase => {
                    next!();
                    keep_branch();
                }
                Code::Return => leave!(slot!(b)),
                Code::ReturnK => leave!(Value::from_bits((*ip).payload())),

                Code::IntAdd => typed!(Int, Add),
                Code::IntSub => typed!(Int, Sub),
                Code::IntMul => typed!(Int, Mul),
                Code::IntAddK => with_int!(Add, slot!(b).known_int()),
                Code::StepLess => {
                    with_int!(Add, slot!(b).known_int());
                    test_and_loop!(less!());
                }
                Code::StepLessK => {
                    with_int!(Add, slot!(b).known_int());
                    test_and_loop!(less!(K));
                }
                Code::StepLoop => {
                    with_int!(Add, slot!(b).known_int());
                    if (*ip).code == Code::LoopLess {
                        jump_back!();
                        branch!(less!());
                    } else if (*ip).code != Code::LoopNative {
                        jump_back!();
                    }
                }
                Code::IntMulK => with_int!(Mul, slot!(b).known_int()),
                Code::IntRemK => with_int!(Rem, slot!(b).known_int()),
                Code::IntDivK => with_int!(Div, slot!(b).known_int()),
                Code::SingleAdd => typed!(Single, Add),
                Code::SingleSub => typed!(Single, Sub),
                Code::SingleMul => typed!(Single, Mul),
                Code::SingleDiv => give!(or_miss!(Value::compute(
                    Op::DivideNonZero(Numeric::Single),
                    slot!(b),
                    slot!(c)
                ))),
                Code::SingleSqrt => {
                    give!(or_miss!(Value::compute(Op::Sqrt(Numeric::Single), slot!(b), slot!(b))))
                }
                Code::FloatAdd => typed!(Float, Add),
                Code::FloatSub => typed!(Float, Sub),
                Code::FloatMul => typed!(Float, Mul),
                Code::SmallLongs => {
                    let (a, b) = or_miss!(slot!(b).both_ints(slot!(c)));
                    let long = ARITH[usize::from((*ip).flag)].on_longs(a.into(), b.into());
                    give!(Value::int(or_miss!(long.and_then(|long| long.try_into().ok()))));
                }

                Code::IntsAdd => ints!(Add),
                Code::IntsSub => ints!(Sub),
                Code::IntsMul => ints!(Mul),
                Code::IntsRem => ints!(Rem),
                Code::IntsAddK => with_int!(Add, or_miss!(slot!(b).as_int())),
                Code::IntsMulK => with_int!(Mul, or_miss!(slot!(b).as_int())),
                Code::IntsRemK => with_int!(Rem, or_miss!(slot!(b).as_int())),
                Code::FloatsAdd => floats!(Add),
                Code::FloatsSub => floats!(Sub),
                Code::FloatsMul => floats!(Mul),
                Code::FloatsDiv => floats!(Div),
                Code::Numbers => {
                    let (a, b) = as_recorded!(slot!(b), slot!(c));
                    give!(or_miss!(a.arith(ARITH[usize::from((*ip).flag)], b)));
                }
                Code::NumbersK => {
                    let (a, b) = as_recorded!(slot!(b), Value::int((*ip).x as i32));
                    give!(or_miss!(a.arith(ARITH[usize::from((*ip).flag)], b)));
                }
                Code::Join => {
                    let parts = [slot!(b), slot!(c)];
                    require!(
                        parts[0].as_text().is_some()
                            || !parts[0].is_object() && parts[1].as_text().is_some()
                    );
                    finish!(self.concat_any(&parts), 1);
                }

                Code::IfSame => branch!(slot!(b) == slot!(c)),
                Code::IfSameK => branch!(slot!(b).bits() == (*ip).payload()),
                Code::IfLess => branch!(less!()),
                Code::IfLessK => branch!(less!(K)),
                Code::IfIntsSame => {
                    let (a, b) = or_miss!(slot!(b).both_ints(slot!(c)));
                    branch!(a == b);
                }
                Code::IfIntsSameK => branch!(or_miss!(slot!(b).as_int()) == (*ip).x as i32),
                Code::IfIntsLess => {
                    let (a, b) = or_miss!(slot!(b).both_ints(slot!(c)));
                    branch!(a < b);
                }
                Code::IfIntsLessK => {
                    branch!(i64::from(or_miss!(slot!(b).as_int())) < (*ip).payload() as i64)
                }
                Code::IfNumbers | Code::IfNumbersK => {
                    let right = if (*ip).code == Code::IfNumbers {
                        slot!(c)
                    } else {
                        Value::int((*ip).x as i32)
                    };
                    let (a, b) = as_recorded!(slot!(b), right);
                    branch!(
                        COMPARISONS[(*ip).y as usize >> 4]
                            .holds(or_miss!(a.as_number()), or_miss!(b.as_number()))
                    );
                }
                Code::IfIdentical => {
                    cached!(Code::IfIdentical, slot!(b).shape());
                    branch!(slot!(b) == slot!(c));
                }
                Code::IfEqual => {
                    cached!(Code::IfEqual, slot!(b).shape());
                    self.owe_for_comparing(slot!(b));
                    branch!(slot!(b).equals(slot!(c)));
                }

                Code::IfTexts => {
                    let (a, b) = (or_miss!(slot!(b).as_text()), or_miss!(slot!(c).as_text()));
                    self.owe_for_comparing(a.value());
                    branch!(COMPARISONS[(*ip).y as usize].holds(a.order(b) as i8, 0));
                }
                Code::CastInt => give!(Value::int(or_miss!(slot!(b).as_int()))),
                Code::CheckNotNull => {
                    require!(!slot!(b).is_null());
                    next!();
                }
                Code::GetGlobal => {
                    let value = address!(Cell<Value>).get();
                    require!(!value.is_absent());
                    give!(value);
                }
                Code::SetGlobal => {
                    require!(!address!(Cell<Value>).get().is_absent() && !slot!(b).is_absent());
                    address!(Cell<Value>).set(slot!(b));
                    next!();
                }
                Code::GetCell => give!(object(slot!(b)).slot_at(1).get()),
                Code::SetCell => {
                    self.store_at(object(slot!(b)), 1, slot!(c));
                    next!();
                }
                Code::GetCapture => give!(object(*fp).slot_at((*ip).x as usize).get()),
                Code::SetCapture => {
                    self.store_at(object(*fp), (*ip).x as usize, slot!(b));
                    next!();
                }
                Code::MoveCached => {
                    cached!(Code::MoveCached, slot!(b).shape());
                    give!(slot!(b));
                }

                Code::NewObject => {
                    let layout = self.image.classes.get_unchecked((*ip).x as usize);
                    let (count, zero) =
                        (layout.zeros.len() as u16, |slot| *layout.zeros.get_unchecked(slot));
                    give!(
                        or_miss!(self.heap.young_object(Kind::Object, layout.shape, count, zero))
                            .value()
                    );
                }
                Code::GetField => {
                    give!(or_miss!(non_null(slot!(b))).slot_at((*ip).x as usize).get())
                }
                Code::SetField => {
                    self.store_at(or_miss!(non_null(slot!(b))), (*ip).x as usize, slot!(c));
                    next!();
                }
                Code::Length => give!(or_miss!(non_null(slot!(b))).slot_at(1 + LENGTH).get()),
                Code::ListGet => {
                    let (buffer, word) =
                        or_miss!(element(or_miss!(non_null(slot!(b))), slot!(c).known_int()));
                    give!(buffer.slot_at(word).get());
                }
                Code::ListSet => {
                    let (buffer, word) =
                        or_miss!(element(or_miss!(non_null(slot!(b))), slot!(c).known_int()));
                    self.store_at(buffer, word, slot!(y));
                    next!();
                }
                Code::ListSetOrAppend => {
                    let (list, index) = (or_miss!(non_null(slot!(b))), slot!(c).known_int());
                    let (buffer, word) =
                        or_miss!(element(list, index).or_else(|| new_element(list, index)));
                    self.store_at(buffer, word, slot!(y));
                    next!();
                }
                Code::BytesGet => {
                    let bytes = or_miss!(slot!(b).as_bytes()).as_slice(self);
                    give!(Value::int((*or_miss!(bytes.get(slot!(c).known_int() as usize))).into()));
                }

                Code::ArrayGet => {
                    let array = or_miss!(slot!(b).object_of(Kind::Array));
                    let (buffer, word) = or_miss!(element(array, or_miss!(slot!(c).as_int())));
                    give!(buffer.slot_at(word).get());
                }
                Code::ArraySet => {
                    let array = or_miss!(slot!(b).object_of(Kind::Array));
                    let (buffer, word) = or_miss!(element(array, or_miss!(slot!(c).as_int())));
                    self.store_at(buffer, word, slot!(y));
                    next!();
                }
                Code::ArrayNext => {
                    let found =
                        element(or_miss!(slot!(b).object_of(Kind::Array)), slot!(c).known_int());
                    give!(found.map_or(Value::ABSENT, |(buffer, word)| buffer.slot_at(word).get()));
                }
                Code::ArrayNextOrJump => {
                    let found =
                        element(or_miss!(slot!(b).object_of(Kind::Array)), slot!(c).known_int());
                    give!(found.map_or(Value::ABSENT, |(buffer, word)| buffer.slot_at(word).get()));
                    branch!(slot!(b).bits() == (*ip).payload());
                }
                Code::ArrayCount => {
                    give!(or_miss!(slot!(b).object_of(Kind::Array)).slot_at(1 + LENGTH).get())
                }
                Code::ArrayPush => {
                    let array = or_miss!(slot!(c).as_array());
                    finish!(array.push(self, listed!(1)).map(|()| Value::NULL), 2);
                }
                Code::DictGet => {
                    give!(or_miss!(slot!(b).as_dict()).get(self, slot!(c)).unwrap_or(Value::NULL))
                }
                Code::DictSet => {
                    let dict = or_miss!(slot!(b).as_dict());
                    finish!(dict.set(self, slot!(c), slot!(y)).map(|()| Value::NULL), 1);
                }
                Code::EntryGet => give!(
                    or_miss!(or_miss!(slot!(b).as_dict()).entry_if((*ip).flag, slot!(c))).1.get()
                ),
                Code::EntrySet => {
                    let (buffer, value) =
                        or_miss!(or_miss!(slot!(b).as_dict()).entry_if((*ip).flag, slot!(c)));
                    self.heap.store(buffer, value, slot!(y));
                    next!();
                }
                Code::TextGet => {
                    require!(slot!(b).as_text().is_some());
                    finish!(self.get_index(slot!(b), slot!(c)), 1);
                }
                Code::GetMember => {
                    let receiver = or_miss!(slot!(b).as_object());
                    give!(
                        receiver.slot_at(cached!(Code::GetMember, receiver.shape()) as usize).get()
                    );
                }
                Code::SetMember => {
                    let receiver = or_miss!(slot!(b).as_object());
                    let word = cached!(Code::SetMember, receiver.shape());
                    self.store_at(receiver, word as usize, slot!(c));
                    next!();
                }
                Code::GetOutside => {
                    let receiver = or_miss!(slot!(b).as_object());
                    let words = cached!(Code::GetOutside, receiver.shape()) as usize;
                    give!(
                        object(receiver.slot_at(words & 0xFFFF).get()).slot_at(words >> 16).get()
                    );
                }
                Code::SetOutside => {
                    let receiver = or_miss!(slot!(b).as_object());
                    let words = cached!(Code::SetOutside, receiver.shape()) as usize;
                    self.store_at(
                        object(receiver.slot_at(words & 0xFFFF).get()),
                        words >> 16,
                        slot!(c),
                    );
                    next!();
                }
                Code::AddMember => {
                    let receiver = or_miss!(slot!(b).as_object());
                    let shape = ShapeId(cached!(Code::AddMember, receiver.shape()));
                    let Shape::Instance { fields, .. } = self.shapes[shape] else {
                        break Event::Miss;
                    };
                    receiver.set_shape(shape);
                    self.store_at(receiver, fields as usize, slot!(c));
                    next!();
                }
                Code::GetStatic => {
                    let global = cached!(Code::GetStatic, or_miss!(slot!(b).as_object()).shape());
                    let value = self.image.globals.get_unchecked(global as usize).value.get();
                    require!(!value.is_absent());
                    give!(value);
                }
                Code::Instantiate => {
                    let class = OpenClassId(cached!(
                        Code::Instantiate,
                        or_miss!(slot!(b).as_object()).shape()
                    ));
                    let &OpenClass { empty_shape, slots: count, initializer, .. } =
                        self.open_class(class);
                    let made =
                        self.heap.young_object(Kind::Instance, empty_shape, count, |_| Value::NULL);
                    let instance = or_miss!(made).value();
                    match initializer {
                        Some(id) => {
                            enter!(routine!(id.0), Value::NULL, own_frame_size!(), 1, 1, |_at| {
                                instance
                            })
                        }
                        None => give!(instance),
                    }
                }
                Code::InstanceOf => {
                    let known = cached!(Code::InstanceOf, slot!(b).shape());
                    require!(slot!(c).shape().0 == known >> 1);
                    give!(Value::bool(known & 1 == 1));
                }

                Code::Call => enter!(
                    address!(Routine),
                    Value::NULL,
                    (*ip).b,
                    2,
                    (*ip).flag.into(),
                    |at| listed!(at)
                ),
                Code::CallClosure => {
                    let callee = routine!(cached!(
                        Code::CallClosure,
                        or_miss!(slot!(c).as_object()).shape()
                    ));
                    enter!(
                        callee,
                        slot!(c),
                        (*ip).b,
                        2,
                        usize::from((*ip).flag) - 1,
                        |at| listed!(at + 1)
                    );
                }
                Code::Invoke => {
                    let callee = routine!(cached!(Code::Invoke, slot!(c).shape()));
                    enter!(callee, Value::NULL, (*ip).b, 2, (*ip).flag.into(), |at| listed!(at));
                }
                Code::InvokeStatic | Code::InvokeField => {
                    let (code, receiver) = ((*ip).code, or_miss!(slot!(c).as_object()));
                    let place = cached!(code, receiver.shape()) as usize;
                    let closure = match code {
                        Code::InvokeField => receiver.slot_at(place).get(),
                        _ => self.image.globals.get_unchecked(place).value.get(),
                    };
                    let (Shape::Closure(id), count) =
                        (self.shapes[closure.shape()], usize::from((*ip).flag) - 1)
                    else {
                        break Event::Miss;
                    };
                    require!(self.fits(id, count));
                    enter!(routine!(id.0), closure, (*ip).b, 2, count, |at| listed!(at + 1));
                }
                Code::CallBound => {
                    let (receiver, method) = or_miss!(bound_parts(slot!(c)));
                    require!(method == Callable::Function(FuncId((*ip).y)));
                    enter!(
                        routine!((*ip).y),
                        Value::NULL,
                        (*ip).b,
                        2,
                        (*ip).flag.into(),
                        |at| if at == 0 { receiver } else { listed!(at) }
                    );
                }
                Code::CallOperator => {
                    let callee = routine!(cached!(Code::CallOperator, slot!(b).shape()));
                    let operands = [slot!(b), slot!(c)];
                    // Equality with null asks no operator.
                    require!((*ip).flag == 1 || !operands[1].is_null());
                    enter!(callee, Value::NULL, own_frame_size!(), 1, (*ip).flag.into(), |at| {
                        operands[at & 1]
                    });
                }
                Code::Resume => {
                    let source = or_miss!(slot!(b).as_object());
                    let callee = routine!(cached!(Code::Resume, source.shape()));
                    let state = source.slot_at(1 + generator::STATE_SLOT as usize);
                    require!(state.get().known_int() >= generator::START);
                    let resume_at = state.replace(Value::int(generator::RUNNING));
                    enter!(callee, source.value(), own_frame_size!(), 1, 1, |_at| resume_at);
                }
                Code::CallNative => {
                    let outcome = with_list!(|args| self.run_native(NativeId((*ip).y), args));
                    let wanted = self.type_of_slot((*frame).function, (*ip).a);
                    finish!(outcome, 2, |value| self.has_type(value, wanted));
                }
                Code::CallNativeValue => {
                    let native = NativeId(cached!(
                        Code::CallNativeValue,
                        or_miss!(slot!(c).as_object()).shape()
                    ));
                    finish!(with_list!(|args| self.run_native(native, args.get_unchecked(1..))), 2);
                }
                Code::InvokeNative => {
                    let native = NativeId(cached!(Code::InvokeNative, slot!(c).shape()));
                    finish!(with_list!(|args| self.run_native(native, args)), 2);
                }
                Code::GetNative => {
                    let native = NativeId(cached!(Code::GetNative, slot!(b).shape()));
                    finish!(self.run_native(native, &[slot!(b)]), 1);
                }
                Code::NewClosure => {
                    let (shape, count) = (ShapeId((*ip).y), (*ip).flag.into());
                    slot!(a) = or_miss!(self.heap.young_object(
                        Kind::Function,
                        shape,
                        count,
                        move |at| listed!(at)
                    ))
                    .value();
                    ip = ip.add(2);
                }
            }
        };
        (*frame).ip = ip.cast();
        self.stack.frames.set_len(frame.offset_from_unsigned(frames) + 1);
        event
    }

    /// # Safety
    ///
    /// `word` is a slot of `holder`.
    #[inline(always)]
    unsafe fn store_at(&mut self, holder: Object<'static>, word: usize, value: Value) {
        // SAFETY: the caller's promise.
        self.heap.store(holder, unsafe { holder.slot_at(word) }, value);
    }
}

/// Stops the compiler from turning a script's branch into a conditional move. The dispatch that
/// follows would then wait for the comparison, which a predicted branch does not.
#[inline(always)]
fn keep_branch() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}

#[inline(never)]
fn compute(op: &Op, a: Value, b: Value) -> Option<Value> {
    Value::compute(*op, a, b)
}

/// # Safety
///
/// `value` is an object.
#[inline(always)]
unsafe fn object(value: Value) -> Object<'static> {
    debug_assert!(value.is_object());
    // SAFETY: the caller's promise.
    unsafe { Object::at(value.bits() as usize as *mut u64) }
}

/// # Safety
///
/// `value` is an object or null.
#[inline(always)]
unsafe fn non_null(value: Value) -> Option<Object<'static>> {
    // SAFETY: the caller's promise.
    (!value.is_null()).then(|| unsafe { object(value) })
}

/// The buffer and the word in it that hold an element.
///
/// # Safety
///
/// `sequence` is an array or a list.
#[inline(always)]
unsafe fn element(sequence: Object<'static>, index: i32) -> Option<(Object<'static>, usize)> {
    // SAFETY: it has these two slots, and with any element at all it has a buffer.
    unsafe {
        let length = sequence.slot_at(1 + LENGTH).get().known_int();
        ((index as u32) < length as u32)
            .then(|| (object(sequence.slot_at(1 + STORAGE).get()), 2 + index as u32 as usize))
    }
}

/// As `element`, for one that is appended at `index` if there is room.
///
/// # Safety
///
/// As for `element`.
#[inline(always)]
unsafe fn new_element(sequence: Object<'static>, index: i32) -> Option<(Object<'static>, usize)> {
    // SAFETY: it has these two slots, and the second is a buffer or null.
    let (length, buffer) =
        unsafe { (sequence.slot_at(1 + LENGTH), non_null(sequence.slot_at(1 + STORAGE).get())?) };
    (length.get().known_int() == index && (index as usize) < buffer.length()).then(|| {
        length.set(Value::int(index + 1));
        (buffer, 2 + index as usize)
    })
}
