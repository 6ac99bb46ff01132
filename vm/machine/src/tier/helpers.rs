//! The functions that compiled code calls. Every argument and result is one word.
//!
//! Those that take a link may collect and may run scripts, and give `INTERRUPTED` if they end
//! without a value. The others do neither.

#![allow(unsafe_code)]

use std::cell::Cell;

use railyard_bytecode::{Op, Type};

use super::{Exit, REGISTER_ARGUMENTS, bits};
use crate::error::Pending;
use crate::heap::Tracer;
use crate::interpreter::{Machine, Value};
use crate::native::NativeId;
use crate::routine::Routine;
use crate::{Interrupt, Outcome};

/// The start of a compiled frame's stack slot. `count` references follow, and at an exit
/// whatever else it saves.
#[repr(C)]
pub struct Link {
    /// The nearest link of the compiled frames that called this one, or null.
    pub caller: *mut Link,
    pub count: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// `(link, &Op, &Type of the result, operands, count)`: any operation, in full.
    Operate,
    /// `(link, native, &Type of the result, arguments, count)`
    CallNative,
    /// `(link, dict, key, value)`
    DictSet,
    /// `(link, words)`, once bumping the nursery's top by that much has passed its limit: room
    /// for an object, or zero if there is none to be had.
    Allocate,
    /// `(link, array or list)`: makes room for one more element, and gives zero if it cannot.
    Reserve,
    /// `(own link, &Exit)`, and its result is the function's.
    Leave,
    /// `(slot, value)`, before an old object is given one that lacks the current colour.
    Barrier,
    /// `(dict, key)`: which slot of the entries holds the value, or zero.
    FindEntry,
    /// `(address, address, count)`: 1 if that many bytes are the same at both, and otherwise 0.
    SameBytes,
    /// `(RealFn, float, float)`: its result.
    Real,
    /// `(a, b)`: 1 if they are equal without overloading, and otherwise 0.
    Equals,
    /// `(text, text)`: -1, 0 or 1, as the first sorts before, with or after the second.
    Order,

    /// `(&Op, receiver or callee, count)`: the routine that the call reaches from an object, if
    /// it takes just that many arguments and needs no checks. Otherwise zero.
    FindRoutine,
    /// `(&Op, receiver)`: the word that holds the field that the operation reads or writes, if that
    /// lies in the instance. Otherwise zero.
    FindField,
    /// `(&Op, value, class)`: 1 if the value passes that test of its class, and otherwise 0.
    Descends,
}

thread_local! {
    /// The machine whose compiled code is running. Passing it through here also tells Rust that
    /// the call may change it.
    static RUNNING: Cell<*mut Machine> = const { Cell::new(std::ptr::null_mut()) };
}

/// # Safety
///
/// Compiled code is the caller, so `run_compiled` has lent it the machine.
#[inline(always)]
unsafe fn machine<'a>() -> &'a mut Machine {
    // SAFETY: the caller's promise.
    unsafe { &mut *RUNNING.get() }
}

macro_rules! in_compiled_convention {
    ($($abi:literal if $cfg:meta),*; $items:tt) => {$(
        #[cfg($cfg)]
        in_compiled_convention!(@each $abi $items);
    )*};
    (@each $abi:literal { $(fn $name:ident($($param:ident: $ty:ty),* $(,)?) -> u64 $body:block)* }) => {
        type Entry = unsafe extern $abi fn(*mut Link, *const u8, u64, u64, u64, u64) -> u64;
        $(#[allow(unused_unsafe)]
        unsafe extern $abi fn $name($($param: $ty),*) -> u64 {
            // SAFETY: only compiled code calls these, and `Compiler` vouches for its arguments.
            unsafe { $body }
        })*
    };
}

in_compiled_convention! {
    "sysv64" if target_arch = "x86_64", "C" if not(target_arch = "x86_64");
    {
        fn interpret(link: *mut Link, routine: &Routine, a0: u64, a1: u64, a2: u64, a3: u64) -> u64 {
            let machine = machine();
            let (registers, params) = ([a0, a1, a2, a3], usize::from(routine.params));
            let extra = &machine.tiering.extra_arguments;
            let argument = |at: usize| {
                Value::from_bits(registers.get(at).copied().unwrap_or_else(|| extra[at - REGISTER_ARGUMENTS]))
            };
            let closure = if routine.has_captures() { argument(params) } else { Value::NULL };
            machine.arguments.clear();
            machine.arguments.extend((0..params).map(argument));
            let floor = machine.stack.frames.len();
            let event = machine.about_to_enter(routine.id, closure);
            word_of(machine.run_under(link, |it| it.run_above(floor, event)))
        }

        fn operate(link: *mut Link, op: &Op, wanted: &Type, args: *const Value, count: usize) -> u64 {
            let outcome = machine().operate(*op, std::slice::from_raw_parts(args, count));
            machine().conclude(link, outcome, wanted)
        }

        fn call_native(link: *mut Link, native: usize, wanted: &Type, args: *const Value, count: usize) -> u64 {
            let outcome = machine().run_native(NativeId(native as u32), std::slice::from_raw_parts(args, count));
            machine().conclude(link, outcome, wanted)
        }

        fn dict_set(link: *mut Link, dict: Value, key: Value, value: Value) -> u64 {
            let outcome = dict.as_dict().unwrap_unchecked().set(machine(), key, value);
            machine().conclude(link, outcome.map(|()| Value::NULL), &Type::Any)
        }

        fn reserve(link: *mut Link, sequence: Value) -> u64 {
            let sequence = crate::Array(sequence.as_object().unwrap_unchecked());
            let done = machine().run_under(link, |it| {
                sequence.make_room(it, sequence.len() + 1)?;
                if it.is_collection_due() { it.collect(&mut []) } else { Ok(()) }
            });
            done.is_ok().into()
        }

        fn find_routine(op: &Op, subject: Value, count: usize) -> u64 {
            let found = subject.as_object().and_then(|it| machine().find_function(op, it.shape(), count));
            found.map_or(0, |id| std::rc::Rc::as_ptr(&machine().image.routines[id.index()]) as usize as u64)
        }

        fn find_field(op: &Op, receiver: Value) -> u64 {
            machine().find_field_word(op, receiver.shape()).into()
        }

        fn allocate(link: *mut Link, words: usize) -> u64 {
            machine().heap.nursery.top = machine().heap.nursery.top.wrapping_sub(words);
            machine().heap.wants_collection = true;
            let room = machine().run_under(link, |it| {
                if it.is_collection_due() {
                    it.collect(&mut [])?;
                }
                it.heap.reserve_young(words)
            });
            room.map_or(0, |start| start as usize as u64)
        }

        fn leave(link: *mut Link, exit: &Exit) -> u64 {
            word_of(machine().leave(link, exit))
        }

        fn barrier(slot: &'static Cell<Value>, value: Value) -> u64 {
            machine().heap.before_notable_store(slot, value.as_object().unwrap_unchecked());
            0
        }

        fn find_entry(dict: Value, key: Value) -> u64 {
            dict.as_dict().unwrap_unchecked().find(machine(), key).map_or(0, |entry| 2 * entry as u64 + 1)
        }

        fn same_bytes(a: *const u8, b: *const u8, count: usize) -> u64 {
            (std::slice::from_raw_parts(a, count) == std::slice::from_raw_parts(b, count)).into()
        }

        fn real(function: *const (), a: Value, b: Value) -> u64 {
            let function = std::mem::transmute::<*const (), crate::RealFn>(function);
            Value::float(function(a.known_float(), b.known_float())).bits()
        }

        fn descends(op: &Op, value: Value, class: Value) -> u64 {
            machine().operate(*op, &[value, class]).is_ok_and(Value::is_truthy).into()
        }

        fn equals(a: Value, b: Value) -> u64 {
            a.equals(b).into()
        }

        fn order(a: Value, b: Value) -> u64 {
            a.as_text().unwrap_unchecked().order(b.as_text().unwrap_unchecked()) as i64 as u64
        }
    }
}

pub(crate) fn way_into_interpreter() -> *const u8 {
    interpret as *const u8
}

impl Helper {
    pub fn address(self) -> *const u8 {
        match self {
            Helper::Operate => operate as *const u8,
            Helper::CallNative => call_native as *const u8,
            Helper::DictSet => dict_set as *const u8,
            Helper::Allocate => allocate as *const u8,
            Helper::Reserve => reserve as *const u8,
            Helper::FindRoutine => find_routine as *const u8,
            Helper::FindField => find_field as *const u8,
            Helper::Leave => leave as *const u8,
            Helper::Barrier => barrier as *const u8,
            Helper::FindEntry => find_entry as *const u8,
            Helper::SameBytes => same_bytes as *const u8,
            Helper::Real => real as *const u8,
            Helper::Descends => descends as *const u8,
            Helper::Order => order as *const u8,
            Helper::Equals => equals as *const u8,
        }
    }
}

impl Link {
    pub(super) fn values(link: *mut Link) -> *mut u64 {
        link.wrapping_add(1).cast()
    }

    /// # Safety
    ///
    /// `link` is null, or belongs to a compiled frame that is waiting for a call.
    pub(super) unsafe fn trace_chain<'h>(mut link: *mut Link, tracer: &mut Tracer<'_, 'h>) {
        while !link.is_null() {
            // SAFETY: such a frame has filled in its link, and so have its callers.
            unsafe {
                let values = Link::values(link).cast::<crate::Value<'h>>();
                (0..(*link).count as usize).for_each(|index| tracer.visit(&mut *values.add(index)));
                link = (*link).caller;
            }
        }
    }
}

impl Machine {
    /// # Safety
    ///
    /// `code` is this machine's, and takes these arguments.
    #[inline]
    pub(super) unsafe fn run_compiled(
        &mut self,
        code: *const u8,
        second: *const u8,
        [a0, a1, a2, a3]: [u64; 4],
    ) -> u64 {
        self.arguments.clear();
        let outer = RUNNING.replace(self);
        // SAFETY: the caller's promise. Arguments that the code does not have are ignored.
        let result = unsafe {
            std::mem::transmute::<*const u8, Entry>(code)(
                std::ptr::null_mut(),
                second,
                a0,
                a1,
                a2,
                a3,
            )
        };
        RUNNING.set(outer);
        result
    }

    /// Does `work` with the compiled frames that end in `link` among the roots.
    #[inline]
    pub(super) fn run_under<R>(&mut self, link: *mut Link, work: impl FnOnce(&mut Self) -> R) -> R {
        self.tiering.links.push(link);
        let result = work(self);
        self.tiering.links.pop();
        result
    }

    #[inline(always)]
    fn conclude(&mut self, link: *mut Link, outcome: Outcome<'static>, wanted: &Type) -> u64 {
        match outcome {
            Ok(value) if !self.heap.wants_collection && self.has_type(value, *wanted) => {
                value.bits()
            }
            Err(_) if matches!(self.pending, Pending::Suspend) && !self.heap.wants_collection => {
                bits::INTERRUPTED
            }
            _ => self.conclude_slowly(link, outcome, *wanted),
        }
    }

    #[inline(never)]
    fn conclude_slowly(&mut self, link: *mut Link, outcome: Outcome<'static>, wanted: Type) -> u64 {
        word_of(self.run_under(link, |machine| {
            let event = machine.settle_and_collect(outcome, wanted);
            machine.run_above(machine.stack.frames.len(), event)
        }))
    }
}

#[inline(always)]
fn word_of(outcome: Result<Value, Interrupt>) -> u64 {
    outcome.map_or(bits::INTERRUPTED, Value::bits)
}
