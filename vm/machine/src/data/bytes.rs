//! Mutable, growable byte strings.

use std::cell::Cell;
use std::ops::Range;

use super::sequence::{LENGTH, STORAGE};
use crate::heap::{Kind, Object};
use crate::shape::ShapeId;
use crate::{Ctx, Interrupt, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Bytes<'h>(Object<'h>);

impl<'h> Value<'h> {
    #[inline]
    pub fn as_bytes(self) -> Option<Bytes<'h>> {
        self.object_of(Kind::Bytes).map(Bytes)
    }
}

impl<'h> Ctx<'h> {
    #[inline]
    pub fn new_bytes(&mut self, content: &[u8]) -> Result<Bytes<'h>, Interrupt> {
        self.joined_bytes(&[], content)
    }

    #[inline(always)]
    fn joined_bytes(&mut self, head: &'h [Cell<u8>], tail: &[u8]) -> Result<Bytes<'h>, Interrupt> {
        self.pay_for_bytes(head.len() + tail.len())?;
        let storage = self.heap.raw_of(head, tail)?;
        self.bytes_in(storage, head.len() + tail.len())
    }

    #[inline]
    pub fn zeroed_bytes(&mut self, length: usize) -> Result<Bytes<'h>, Interrupt> {
        self.pay_for_bytes(length)?;
        let storage = self.heap.raw(length)?;
        self.bytes_in(storage, length)
    }

    #[inline(always)]
    fn bytes_in(&mut self, storage: Object<'h>, length: usize) -> Result<Bytes<'h>, Interrupt> {
        let slots = [Value::int(length as i32), storage.value()];
        self.heap.object_of(Kind::Bytes, ShapeId::BYTES, &slots).map(Bytes)
    }
}

impl<'h> Bytes<'h> {
    #[inline]
    pub fn value(self) -> Value<'h> {
        self.0.value()
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.fields::<2>()[LENGTH].get().known_int() as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn as_slice<'a>(self, ctx: &'a Ctx<'h>) -> &'a [u8] {
        ctx.heap.lend(&self.room()[..self.len()])
    }

    #[inline]
    pub fn as_mut_slice<'a>(self, ctx: &'a mut Ctx<'h>) -> &'a mut [u8] {
        ctx.heap.lend_mut(&self.room()[..self.len()])
    }

    /// A new byte string with the bytes in `range`.
    #[inline]
    pub fn slice(self, ctx: &mut Ctx<'h>, range: Range<usize>) -> Result<Bytes<'h>, Interrupt> {
        self.check(ctx, &range)?;
        ctx.joined_bytes(&self.room()[range], &[])
    }

    /// A new byte string with these bytes, and then `more`.
    pub fn followed_by(self, ctx: &mut Ctx<'h>, more: &[u8]) -> Result<Bytes<'h>, Interrupt> {
        ctx.joined_bytes(&self.room()[..self.len()], more)
    }

    /// Replaces `range` by `content`, which may be longer or shorter.
    pub fn splice(
        self,
        ctx: &mut Ctx<'h>,
        range: Range<usize>,
        content: &[u8],
    ) -> Result<(), Interrupt> {
        self.check(ctx, &range)?;
        let (length, old) = (self.len(), self.room());
        ctx.pay_for_bytes(length - range.start + content.len())?;
        let new_length = length - range.len() + content.len();
        if new_length > old.len() {
            let storage = ctx.heap.raw(super::grown(old.len(), new_length))?;
            ctx.heap.copy_bytes(&storage.raw()[..range.start], &old[..range.start]);
            ctx.heap.set(self.0, STORAGE, storage.value());
        }
        let (room, end) = (self.room(), range.start + content.len());
        ctx.heap.copy_bytes(&room[end..new_length], &old[range.end..length]);
        ctx.heap.lend_mut(&room[range.start..end]).copy_from_slice(content);
        self.0.fields::<2>()[LENGTH].set(Value::int(new_length as i32));
        Ok(())
    }

    #[inline]
    fn check(self, ctx: &mut Ctx<'h>, range: &Range<usize>) -> Result<(), Interrupt> {
        if range.start > range.end || range.end > self.len() {
            return Err(ctx.out_of_bounds(range.end.max(range.start) as i64, self.len()));
        }
        Ok(())
    }

    #[inline(always)]
    fn room(self) -> &'h [Cell<u8>] {
        self.0.fields::<2>()[STORAGE].get().object_of(Kind::Raw).map_or(&[], Object::raw)
    }
}
