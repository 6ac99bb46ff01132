//! Making text, and lending out the bytes of a byte string.
//!
//! Long text is a view of the start of a buffer. Appending to the view that ends where the used
//! part ends writes in place and makes a longer view, so `+=` in a loop takes linear time.

use std::cell::Cell;

use super::{Header, Heap, Kind, Object, WORD};
use crate::shape::ShapeId;
use crate::{Interrupt, Value};

const LONGEST_SHORT_TEXT: usize = 256;

impl<'h> Heap<'h> {
    /// Text that is `parts` joined, which have `chars` characters in all.
    #[inline(always)]
    pub(crate) fn text(&mut self, parts: &[&str], chars: usize) -> Result<Object<'h>, Interrupt> {
        let length = total_length(parts);
        if length > LONGEST_SHORT_TEXT {
            let buffer = self.raw(length)?;
            return self.extend_view(buffer, parts, chars);
        }
        let header = Header::new(Kind::ShortText, chars as u16, ShapeId::TEXT);
        let start = self.reserve(header, 2 + length.div_ceil(WORD))?;
        // SAFETY: there is room for word 1 and `length` bytes, and the parts lie elsewhere.
        unsafe {
            start.add(1).write(length as u64);
            copy_parts(parts, start.add(2).cast());
            Ok(Object::at(start))
        }
    }

    /// The long text `head` followed by `parts`, with `chars` characters in all.
    pub(crate) fn append_text(
        &mut self,
        head: Object<'h>,
        parts: &[&str],
        chars: usize,
    ) -> Result<Object<'h>, Interrupt> {
        let length = head.length().saturating_add(total_length(parts));
        let mut buffer = head.get(1).as_object().expect("long text has a buffer");
        let is_newest = buffer.note().get() as usize == head.length();
        if !is_newest || buffer.length() < length {
            // Only text that is growing at its end is likely to grow again.
            let spare = if is_newest { (length / 2).min(self.limit / 8) } else { 0 };
            buffer = self.raw(length.saturating_add(spare))?;
            append(buffer, &[head.text().unwrap_or_default()]);
        }
        self.extend_view(buffer, parts, chars)
    }

    fn extend_view(
        &mut self,
        buffer: Object<'h>,
        parts: &[&str],
        chars: usize,
    ) -> Result<Object<'h>, Interrupt> {
        let start = self.reserve(Header::new(Kind::LongText, 0, ShapeId::TEXT), 4)?;
        append(buffer, parts);
        // SAFETY: these are the other three words, and an object this small is young.
        unsafe {
            start.add(1).write(buffer.note().get().into());
            start.add(2).write(Value::int(chars as i32).bits());
            start.add(3).write(buffer.value().bits());
            Ok(Object::at(start))
        }
    }

    /// A `Raw` with the bytes of `head` and then `tail`, and zeros up to a whole word.
    #[inline(always)]
    pub(crate) fn raw_of(
        &mut self,
        head: &'h [Cell<u8>],
        tail: &[u8],
    ) -> Result<Object<'h>, Interrupt> {
        let capacity = (head.len() + tail.len()).next_multiple_of(WORD);
        let capacity = i32::try_from(capacity).map_err(|_| self.refuse())? as usize;
        let words = 2 + capacity / WORD;
        let start = self.reserve(Header::new(Kind::Raw, 0, ShapeId::OTHER), words)?;
        // SAFETY: there is room for word 1 and `capacity` bytes, of which the parts fill all but
        // some of the last word. They lie elsewhere.
        unsafe {
            start.add(words - 1).write(0);
            start.add(1).write(capacity as u64);
            copy_parts(&[self.lend(head), tail], start.add(2).cast());
            Ok(Object::at(start))
        }
    }

    /// Lends the storage of a byte string. It is only ever written through `lend_mut`, or while
    /// the machine runs, and each of those needs the heap to itself.
    #[inline]
    pub(crate) fn lend(&self, bytes: &'h [Cell<u8>]) -> &[u8] {
        // SAFETY: see above.
        unsafe { std::slice::from_raw_parts(bytes.as_ptr().cast(), bytes.len()) }
    }

    #[inline]
    pub(crate) fn lend_mut(&mut self, bytes: &'h [Cell<u8>]) -> &mut [u8] {
        // SAFETY: no other loan can be alive while the heap is borrowed mutably.
        unsafe { std::slice::from_raw_parts_mut(bytes.as_ptr().cast_mut().cast(), bytes.len()) }
    }

    /// Copies between the storage of byte strings, which may overlap.
    #[inline]
    pub(crate) fn copy_bytes(&mut self, to: &'h [Cell<u8>], from: &'h [Cell<u8>]) {
        super::copy_cells(from, to);
    }
}

#[inline(always)]
fn total_length(parts: &[&str]) -> usize {
    parts.iter().fold(0, |sum, part| part.len().saturating_add(sum))
}

fn append(buffer: Object<'_>, parts: &[&str]) {
    let used = buffer.note().get() as usize;
    let room = &buffer.raw()[used..used + total_length(parts)];
    // SAFETY: `room` is as long as the parts, and no text views it yet.
    unsafe { copy_parts(parts, room.as_ptr().cast_mut().cast()) };
    buffer.note().set((used + room.len()) as u32);
}

/// # Safety
///
/// `to` has room for all the parts, and overlaps none.
#[inline(always)]
unsafe fn copy_parts(parts: &[impl AsRef<[u8]>], mut to: *mut u8) {
    for part in parts.iter().map(AsRef::as_ref) {
        let (from, length) = (part.as_ptr(), part.len());
        // SAFETY: the caller's promise. Each pair of short copies covers the part from both ends,
        // which is several times quicker than calling `memcpy`.
        unsafe {
            let mut both_ends = |width: usize| {
                std::ptr::copy_nonoverlapping(from, to, width);
                std::ptr::copy_nonoverlapping(
                    from.add(length - width),
                    to.add(length - width),
                    width,
                );
                to = to.add(length);
            };
            match length {
                0 => {}
                1 => both_ends(1),
                2..4 => both_ends(2),
                4..8 => both_ends(4),
                8..16 => both_ends(8),
                16..=32 => both_ends(16),
                _ => {
                    std::ptr::copy_nonoverlapping(from, to, length);
                    to = to.add(length);
                }
            }
        }
    }
}
