//! The interpreter's own instructions, which the loader makes from bytecode and which rewrite
//! themselves as they learn what they are given.
//!
//! ```text
//! | code | flag |  a  |  b  |  c  |     x     |     y     |     sixteen bytes
//! ```
//!
//! `a` is always the slot for the result, a spare one if it is not wanted, so that a return finds
//! it in the word before the one it goes on at. `b` and `c` are operands' slots. `x` and `y` are
//! an inline cache (a shape, and what it means), or together a constant or an address.
//!
//! One bytecode instruction becomes: a `Load` for each constant operand that its handler cannot
//! hold; the instruction; and, if it takes any number of operands, a word that lists them.
//!
//! A frame's slots are its closure, the registers, the spare slot, and those for constants.

pub(crate) const FIRST_REGISTER: u16 = 1;
/// An instruction with more always takes the slow path.
pub(super) const MOST_LISTED: usize = 6;

#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Exec {
    pub(crate) code: Code,
    pub(super) flag: u8,
    pub(super) a: u16,
    pub(super) b: u16,
    pub(super) c: u16,
    pub(super) x: u32,
    pub(super) y: u32,
}

/// `K` marks a constant last operand. Those that start `If` are a comparison fused with the
/// branch in the next word: they jump if the answer equals `flag`, and otherwise skip that word.
/// Those named for a type in the plural check that their operands have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Code {
    /// Does the bytecode instruction in full, records what it saw, and picks a better code.
    Slow,
    /// Does the `Op` at its address on `flag` operands, with nothing to learn.
    Operate,
    /// Likewise, on listed operands.
    OperateOnList,
    /// Likewise, for typed numbers.
    Compute,

    Move,
    Load,
    Jump,
    /// A backward jump.
    Loop,
    /// A backward jump to an `IfLess` or an `IfLessK`, which it does as well.
    LoopLess,
    LoopLessK,
    /// A backward jump to a loop that has compiled code.
    LoopNative,
    Branch,
    Switch,
    /// A switch whose one case is `y`, as a generator with one `yield` has. It needs no table.
    IfCase,
    Return,
    ReturnK,

    IntAdd,
    IntSub,
    IntMul,
    IntAddK,
    /// An `IntAddK` that also does the loop's test and jump after it, unless that jump is a trap.
    StepLess,
    StepLessK,
    /// Likewise, where the jump comes first.
    StepLoop,
    IntMulK,
    IntRemK,
    IntDivK,
    SingleAdd,
    SingleSub,
    SingleMul,
    SingleDiv,
    SingleSqrt,
    FloatAdd,
    FloatSub,
    FloatMul,
    /// On longs that fit ints, with the operator in `flag`.
    SmallLongs,

    IntsAdd,
    IntsSub,
    IntsMul,
    IntsRem,
    IntsAddK,
    IntsMulK,
    IntsRemK,
    FloatsAdd,
    FloatsSub,
    FloatsMul,
    FloatsDiv,
    /// With the operator in `flag`, and the kinds of number that it has seen in `y`.
    Numbers,
    NumbersK,
    /// `+` with text on either side.
    Join,

    IfSame,
    IfSameK,
    IfLess,
    IfLessK,
    IfIntsSame,
    IfIntsSameK,
    IfIntsLess,
    IfIntsLessK,
    /// Likewise, with the comparison above those in `y`.
    IfNumbers,
    IfNumbersK,
    /// For cached shapes that are equal only to themselves.
    IfIdentical,
    /// For cached shapes that do not overload equality.
    IfEqual,
    /// With the comparison in `y`.
    IfTexts,

    CastInt,
    CheckNotNull,
    GetGlobal,
    SetGlobal,
    GetCell,
    SetCell,
    GetCapture,
    SetCapture,
    /// Copies its operand if it has a cached shape.
    MoveCached,

    NewObject,
    GetField,
    SetField,
    Length,
    ListGet,
    ListSet,
    ListSetOrAppend,
    BytesGet,

    ArrayGet,
    ArraySet,
    ArrayNext,
    /// An `ArrayNext` that also does the `IfSameK` on the absent value after it.
    ArrayNextOrJump,
    ArrayCount,
    ArrayPush,
    DictGet,
    DictSet,
    /// Where the key is that of the dictionary's entry number `flag`.
    EntryGet,
    EntrySet,
    TextGet,
    GetMember,
    SetMember,
    AddMember,
    /// For a field outside its instance: the buffer's word in the low half, and its own above.
    GetOutside,
    SetOutside,
    GetStatic,
    Instantiate,
    /// Caches the class's shape, with the answer in the bit below it.
    InstanceOf,

    /// `flag` counts the listed operands of each of these, and `b` is the caller's frame size.
    Call,
    /// The cached function, on all but the first operand, which is its closure or else a class.
    CallClosure,
    /// The cached function, on a receiver or a class.
    Invoke,
    /// The closure in the cached global or field.
    InvokeStatic,
    InvokeField,
    /// A bound method whose function is `y`.
    CallBound,
    CallNative,
    /// The cached native, on all but the first operand, which is itself as a value.
    CallNativeValue,
    InvokeNative,
    NewClosure,
    /// These two have `flag` operands in `b` and `c`, and no list.
    CallOperator,
    GetNative,
    Resume,
}

impl Exec {
    pub(super) const BLANK: Exec = Exec { code: Code::Slow, flag: 0, a: 0, b: 0, c: 0, x: 0, y: 0 };

    #[inline(always)]
    pub(super) fn payload(&self) -> u64 {
        u64::from(self.x) | u64::from(self.y) << 32
    }

    pub(crate) fn with(self, code: Code) -> Self {
        Self { code, ..self }
    }

    pub(super) fn with_flag(self, flag: impl Into<usize>) -> Self {
        Self { flag: flag.into() as u8, ..self }
    }

    pub(super) fn with_payload(self, payload: u64) -> Self {
        Self { x: payload as u32, y: (payload >> 32) as u32, ..self }
    }

    pub(super) fn with_address<T>(self, target: &T) -> Self {
        self.with_payload(std::ptr::from_ref(target) as usize as u64)
    }

    /// The word that lists `slots`, after an instruction whose result goes to `a`.
    pub(super) fn listing(a: u16, slots: &[u16]) -> Self {
        let slot = |index: usize| slots.get(index).copied().unwrap_or(0);
        let pair = |index| u32::from(slot(index)) | u32::from(slot(index + 1)) << 16;
        Self { a, b: slot(0), c: slot(1), x: pair(2), y: pair(4), ..Self::BLANK }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn hot_types_keep_their_sizes() {
        assert_eq!(size_of::<super::Exec>(), 16);
        assert_eq!(size_of::<crate::Value<'_>>(), 8);
        assert!(size_of::<crate::interpreter::Frame>() <= 16);
    }
}
