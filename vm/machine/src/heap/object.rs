//! The layout of objects, and the only code that reads or writes their memory by address.
//!
//! ```text
//!  63          32 31      16 15    8 7      0
//! |    shape     |   count  |  kind | colour |   the header, word 0
//! ```
//!
//! | kind         | word 1                | then                                        |
//! |--------------|-----------------------|---------------------------------------------|
//! | `Buffer`     | capacity              | that many slots                             |
//! | `Raw`        | capacity, bytes used  | that many bytes                             |
//! | `ShortText`  | length, hash          | UTF-8; `count` is its characters            |
//! | `LongText`   | length, hash          | two slots: characters, and a `Raw` of UTF-8 |
//! | `Long`       | the number            |                                             |
//! | every other  | `count` slots start here                                            |
//!
//! Invariant: an `Object<'h>` points at a whole, initialised object, and stays good until the next
//! collection. Every slot holds a value. Accessors check their bounds against the header, so the
//! code above this module is safe whatever it believes about an object.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::Value;
use crate::shape::ShapeId;

pub const WORD: usize = 8;

/// Those before `Buffer` are a header and `count` slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Kind {
    Array,
    List,
    Bytes,
    Dict,
    Cell,
    Function,
    Generator,
    Class,
    Instance,
    Object,
    Record,
    Buffer,
    LongText,
    ShortText,
    Raw,
    Long,
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Header {
    pub(super) colour: u8,
    kind: Kind,
    count: u16,
    shape: ShapeId,
}

impl Header {
    pub const COLOUR_OFFSET: usize = std::mem::offset_of!(Header, colour);
    pub const KIND_OFFSET: usize = std::mem::offset_of!(Header, kind);
    pub const COUNT_OFFSET: usize = std::mem::offset_of!(Header, count);
    pub const SHAPE_OFFSET: usize = std::mem::offset_of!(Header, shape);

    /// Compiled code reads this in place of the header of a value that is no object. It may hold
    /// the address as a root, so the collector passes over it.
    pub const BLANK: Self =
        Self { colour: super::collector::STATIC, kind: Kind::Raw, count: 0, shape: ShapeId::OTHER };

    /// The header of a young object.
    #[inline(always)]
    pub const fn new(kind: Kind, count: u16, shape: ShapeId) -> Self {
        Self { colour: super::YOUNG, kind, count, shape }
    }

    #[inline(always)]
    pub fn bits(self) -> u64 {
        let low = [self.colour, self.kind as u8];
        u64::from(u16::from_le_bytes(low))
            | u64::from(self.count) << 16
            | u64::from(self.shape.0) << 32
    }

    /// The size of an object with this header and with `length` in the low half of word 1.
    #[inline(always)]
    pub(super) fn words(self, length: impl FnOnce() -> u32) -> usize {
        match self.kind {
            Kind::Buffer => 2 + length() as usize,
            Kind::ShortText | Kind::Raw => 2 + (length() as usize).div_ceil(WORD),
            Kind::LongText => 4,
            Kind::Long => 2,
            _ => 1 + usize::from(self.count),
        }
    }
}

// The collector overwrites a header with an address, whose low byte must land on the colour.
const _: () = assert!(cfg!(target_endian = "little") && size_of::<Header>() == WORD);

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Object<'h> {
    start: NonNull<u64>,
    brand: PhantomData<Value<'h>>,
}

impl<'h> Value<'h> {
    #[inline(always)]
    pub(crate) fn as_object(self) -> Option<Object<'h>> {
        // SAFETY: a value in the address range is only ever made by `Object::value`.
        self.is_object().then(|| unsafe { Object::at(self.bits() as usize as *mut u64) })
    }
}

impl<'h> Object<'h> {
    /// # Safety
    ///
    /// `start` points at an object of this heap, which is initialised before it is read.
    #[inline(always)]
    pub(crate) unsafe fn at(start: *mut u64) -> Self {
        // SAFETY: objects are not at address zero.
        Self { start: unsafe { NonNull::new_unchecked(start) }, brand: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn start(self) -> *mut u64 {
        self.start.as_ptr()
    }

    #[inline(always)]
    pub(crate) fn value(self) -> Value<'h> {
        Value::from_bits(self.start() as usize as u64)
    }

    #[inline(always)]
    pub(super) fn header(self) -> Header {
        // SAFETY: every object starts with a header.
        unsafe { *self.start().cast() }
    }

    #[inline(always)]
    pub(crate) fn kind(self) -> Kind {
        self.header().kind
    }

    #[inline(always)]
    pub(crate) fn shape(self) -> ShapeId {
        self.header().shape
    }

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.header().count.into()
    }

    #[inline(always)]
    pub(crate) fn set_shape(self, shape: ShapeId) {
        // SAFETY: every object starts with a header, and its size does not depend on the shape.
        unsafe { (*self.start().cast::<Header>()).shape = shape }
    }

    #[inline(always)]
    pub(super) fn words(self) -> usize {
        self.header().words(|| self.halves()[0].get())
    }

    /// The two halves of word 1. The first decides the object's size, and must not be changed.
    #[inline(always)]
    fn halves(self) -> &'h [Cell<u32>; 2] {
        assert!(self.kind() >= Kind::Buffer);
        // SAFETY: those kinds have a word 1 that is no slot.
        unsafe { &*self.start().add(1).cast() }
    }

    /// The capacity of a buffer, or the length of text in bytes.
    #[inline(always)]
    pub(crate) fn length(self) -> usize {
        self.halves()[0].get() as usize
    }

    /// The hash of text, or how much of a `Raw` is used.
    #[inline(always)]
    pub(crate) fn note(self) -> &'h Cell<u32> {
        &self.halves()[1]
    }

    pub(crate) fn long(self) -> i64 {
        let [low, high] = self.halves();
        i64::from(low.get()) | i64::from(high.get()) << 32
    }

    /// Every slot that the collector follows. Writing an object into one needs the barrier.
    #[inline(always)]
    pub(crate) fn slots(self) -> &'h [Cell<Value<'h>>] {
        let (first, count) = match self.kind() {
            Kind::Buffer => (2, self.length()),
            Kind::LongText => (2, 2),
            Kind::ShortText | Kind::Raw | Kind::Long => (1, 0),
            _ => (1, self.count()),
        };
        // SAFETY: this is the layout in the table above, which `Header::words` sized.
        unsafe { std::slice::from_raw_parts(self.start().add(first).cast(), count) }
    }

    #[inline(always)]
    pub(crate) fn get(self, slot: usize) -> Value<'h> {
        self.slots()[slot].get()
    }

    /// The first slots of an object that is a header and slots.
    #[inline(always)]
    pub(crate) fn fields<const N: usize>(self) -> &'h [Cell<Value<'h>>; N] {
        assert!(self.kind() < Kind::Buffer && self.count() >= N);
        // SAFETY: such an object has `count` slots after its header.
        unsafe { &*self.start().add(1).cast() }
    }

    /// The slot that lies `word` words from the header.
    ///
    /// # Safety
    ///
    /// That word is one of `slots`.
    #[inline(always)]
    pub(crate) unsafe fn slot_at(self, word: usize) -> &'h Cell<Value<'h>> {
        // SAFETY: the caller's promise.
        let slot = unsafe { &*self.start().add(word).cast() };
        debug_assert!(self.slots().as_ptr_range().contains(&std::ptr::from_ref(slot)));
        slot
    }

    /// The bytes of a `Raw`.
    #[inline(always)]
    pub(crate) fn raw(self) -> &'h [Cell<u8>] {
        assert!(self.kind() == Kind::Raw);
        // SAFETY: `Header::words` made room for that many, and they were written when it was made.
        unsafe { std::slice::from_raw_parts(self.start().add(2).cast(), self.length()) }
    }

    /// The bytes of a `Raw`, four at a time.
    #[inline(always)]
    pub(crate) fn raw_quads(self) -> &'h [Cell<u32>] {
        let bytes = self.raw();
        // SAFETY: the bytes start on a word, and any four of them are a `u32`.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len() / 4) }
    }

    /// The content of text.
    #[inline(always)]
    pub(crate) fn text(self) -> Option<&'h str> {
        let holder = match self.kind() {
            Kind::ShortText => self,
            Kind::LongText => self.get(1).as_object()?,
            _ => return None,
        };
        // SAFETY: `Heap::text` and `Heap::append_text` copied that much UTF-8 there. Nothing else
        // sees a text's `Raw`, and they only write past the part of it that is used.
        Some(unsafe {
            let bytes = std::slice::from_raw_parts(holder.start().add(2).cast(), self.length());
            std::str::from_utf8_unchecked(bytes)
        })
    }
}
