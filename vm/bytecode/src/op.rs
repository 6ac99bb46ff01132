//! Every operation, once. The IR and the bytecode share this table.
//!
//! A variant's fields are its immediates. The first line of its documentation gives its operands
//! and result, which [`Op::typing`] states for the verifier. To "fault" is to raise an error that
//! a handler can catch. A "hook" is a function that a library exports for the VM to call.
//!
//! The order of the variants is part of the `.rbc` format: add new ones at the end.

use serde::{Deserialize, Serialize};

use crate::{BlobId, ClassId, Element, FuncId, GlobalId, ImportId, StringId, TemplateId, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    // Control. Targets are instruction numbers, and a jump to the same or an earlier
    // instruction is a step. In the IR these are terminators instead.
    /// `value -> value`
    Move,
    /// Goes to the target.
    Jump(u32),
    /// `condition`: jumps if it is truthy.
    JumpIf(u32),
    /// `condition`: jumps if it is null, false or absent.
    JumpUnless(u32),
    /// `int`: jumps through one of the function's tables, forwards only.
    Switch(u32),
    /// `value`
    Return,
    /// `value`: raises it. Given an error's record, raises that error again from where it began.
    Throw,
    /// `record -> any`: the value that was thrown, or the message of a fault.
    Thrown,

    // Typed numbers.
    /// `n, n -> n`. Ints wrap, and longs fault on overflow. Both fault on a zero divisor.
    Arith(Numeric, Arith),
    /// `n, n -> n`: as division, but a zero divisor faults for floats too.
    DivideNonZero(Numeric),
    /// `n -> n`
    Negate(Numeric),
    /// `n -> n`, for singles and floats.
    Sqrt(Numeric),
    /// `int, int -> int`
    Bits(BitOp),
    /// `n, n -> bool`
    Compare(Numeric, Comparison),
    /// `from -> to`. To a whole number it cuts toward zero and saturates, and NaN gives 0.
    Convert { from: Numeric, to: Numeric },
    /// `bool -> int`
    BoolToInt,

    // Tests on any value.
    /// `value -> bool`: whether it is not truthy.
    Not,
    /// `a, b -> bool`: whether they are one object, or the same null, absent, bool or int.
    Same,
    /// `value -> bool`
    Is(Test),
    /// `value -> type`: faults unless the value has that type.
    Cast(Type),

    // Variables outside the frame.
    /// `-> any`: faults before `InitGlobal`.
    GetGlobal(GlobalId),
    /// `value`: faults before `InitGlobal`. Not for a constant. Both store null for absent.
    SetGlobal(GlobalId),
    /// `value`: faults on a constant that has a value already.
    InitGlobal(GlobalId),
    /// `-> bool`: whether `InitGlobal` has run.
    HasGlobal(GlobalId),
    /// `value -> cell`
    NewCell,
    /// `cell -> any`
    GetCell,
    /// `cell, value`
    SetCell,
    /// `-> slot`: reads a slot of the running closure or generator.
    GetCapture(u32),
    /// `value`: writes a slot of the running generator.
    SetCapture(u32),

    // Calls. Entering a function is a step.
    /// `arguments -> result`: a plain function without captures, given every argument.
    Call(FuncId),
    /// `arguments -> result`
    CallImport(ImportId),
    /// `callee, arguments -> any`: a closure, bound method, native or class.
    CallValue,
    /// `captures -> any`
    NewClosure(FuncId),
    /// `-> any`: the import as a value that can be called, the same one each time.
    ImportValue(ImportId),
    /// `captures -> any`
    NewGenerator(FuncId),
    /// `-> any`: the running closure itself. Only in a function that has captures.
    CurrentClosure,

    // Declared classes, lists and bytes. Each faults on a null receiver, and on a bad index.
    /// `-> object`, with every field at zero.
    NewObject(ClassId),
    /// `object -> field`
    GetField(ClassId, u32),
    /// `object, value`
    SetField(ClassId, u32),
    /// `object, arguments -> result`: a virtual call.
    CallMethod(ClassId, u32),
    /// `value -> object`: the value if it is of that class or a descendant, and otherwise null.
    AsObject(ClassId),
    /// `value`: faults if it is null.
    CheckNotNull,
    /// `int -> list`: that many zero values.
    NewList(Element),
    /// `list -> int`
    ListLength(Element),
    /// `list, int -> element`
    ListGet(Element),
    /// `list, int, element`: an index equal to the length appends.
    ListSet(Element),
    /// `-> bytes`: a new copy of the blob.
    NewBytes(BlobId),
    /// `bytes -> int`
    BytesLength,
    /// `bytes, int -> int`
    BytesGet,
    /// `bytes, int, int`: stores the low eight bits. An index equal to the length appends.
    BytesSet,

    // Dynamic values. Where the left operand is an instance of an open class, each of these
    // calls its operator, getter or setter if it has one, and passes on the result.
    /// `a, b -> any`. Two ints give a wrapped int, but for division. Other numbers give a float.
    /// Adding with text on either side is `Concat`.
    DynamicArith(Arith),
    /// `a, b -> any`. Numbers compare by value, text by content, and the rest by identity and
    /// only for equality. No operator is called for equality with null. Where a class has `==`
    /// but not `!=`, the latter calls the hook `notEqual(a, b)`.
    DynamicCompare(Comparison),
    /// `number -> any`
    DynamicNegate,
    /// `parts -> text`. If a part is not null, a bool, a number or text, this calls the hook
    /// `concat(array of parts)`.
    Concat,
    /// `elements -> any`
    NewArray,
    /// `key, value, key, value ... -> any`
    NewDict,
    /// `collection, key -> any`, on an array, a dictionary or text.
    GetIndex,
    /// `collection, key, value`
    SetIndex,
    /// `receiver -> any`: a field, a getter's result, a static, or a method bound to the receiver.
    GetMember(StringId),
    /// `receiver, value`
    SetMember(StringId),
    /// `instance, value`: sets a field, whatever the class declares under that name.
    InitMember(StringId),
    /// `receiver, arguments -> any`: calls the method, or else what `GetMember` reads.
    Invoke(StringId),
    /// `subject -> any`: an array, a generator or ASCII text as it is, and a dictionary's keys as a
    /// new array. Anything else calls the hook `iterate(subject)`, which gives one of the first two.
    Iterate,
    /// `source, int -> any`: that element of an array or character of text, or the next value of a
    /// generator. Absent when there is none. Faults if the generator is running.
    Next,

    // Open classes.
    /// `[parent] -> any`: makes a class. A template is used once at most.
    DefineClass(TemplateId),
    /// `receiver -> any`: given a class, a new instance that has been through the nearest
    /// initializer. Given an instance, as under `super.init`, that instance.
    Instantiate,
    /// `class, instance`: runs the nearest initializer above `class`, if there is one.
    InitParent,
    /// `class, instance, arguments -> any`: as `Invoke`, but looks for a method or getter from
    /// the parent of `class` on. The name `init` finds the nearest `init`.
    InvokeSuper(StringId),
    /// `class, instance -> any`: as `GetMember`, looking likewise.
    GetSuper(StringId),
    /// `value, class -> bool`: faults unless `class` is an open class.
    InstanceOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Numeric {
    Int,
    Long,
    Single,
    Float,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Arith {
    Add,
    Sub,
    Mul,
    /// Toward zero, for whole numbers.
    Div,
    /// Takes the sign of the left operand.
    Rem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BitOp {
    And,
    Or,
    Xor,
    /// The count is taken modulo 32.
    ShiftLeft,
    /// Fills with zeros. The count is taken modulo 32.
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

/// What [`Op::Is`] asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Test {
    Bool,
    Int,
    Float,
    Text,
    Array,
    Dict,
    /// A closure, a bound method or a native.
    Function,
    Generator,
    /// An open class itself.
    Class,
    /// An instance of an open class.
    Instance,
}

impl Op {
    /// Whether the next instruction can follow this one.
    pub fn falls_through(self) -> bool {
        !matches!(self, Op::Jump(_) | Op::Return | Op::Throw)
    }

    /// The member that a dynamic operation names.
    pub fn member_name(self) -> Option<StringId> {
        match self {
            Op::GetMember(name)
            | Op::SetMember(name)
            | Op::InitMember(name)
            | Op::Invoke(name)
            | Op::InvokeSuper(name)
            | Op::GetSuper(name) => Some(name),
            _ => None,
        }
    }

    /// Whether a handler can be reached from this operation. Running out of memory or steps is
    /// no fault: nothing catches it.
    pub fn can_fault(self) -> bool {
        use Op::*;
        match self {
            Arith(Numeric::Int, op) => matches!(op, self::Arith::Div | self::Arith::Rem),
            Arith(numeric, _) | Negate(numeric) => numeric == Numeric::Long,
            Move
            | Jump(_)
            | JumpIf(_)
            | JumpUnless(_)
            | Switch(_)
            | Return
            | Thrown
            | Sqrt(_)
            | Bits(_)
            | Compare(..)
            | Convert { .. }
            | BoolToInt
            | Not
            | Same
            | Is(_)
            | HasGlobal(_)
            | NewCell
            | GetCell
            | SetCell
            | GetCapture(_)
            | SetCapture(_)
            | NewClosure(_)
            | ImportValue(_)
            | NewGenerator(_)
            | CurrentClosure
            | NewObject(_)
            | AsObject(_)
            | NewBytes(_)
            | NewArray => false,
            _ => true,
        }
    }
}
