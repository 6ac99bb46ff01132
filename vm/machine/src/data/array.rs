//! Arrays, which hold anything, and lists, which hold one type. They share a layout.
//!
//! Invariant: the slots past the length are null, and a list's elements have its element type.

use std::cell::Cell;
use std::ops::Range;

use railyard_bytecode::{Element, FaultKind, Type};

use super::sequence::{LENGTH, STORAGE};
use crate::heap::{Kind, Object};
use crate::shape::{Shape, ShapeId};
use crate::{Ctx, Interrupt, Value};

/// An array or a list. Writing to a list checks the value's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Array<'h>(pub(crate) Object<'h>);

impl<'h> Value<'h> {
    #[inline]
    pub fn as_array(self) -> Option<Array<'h>> {
        self.object_of(Kind::Array).map(Array)
    }

    #[inline]
    pub fn as_list(self) -> Option<Array<'h>> {
        self.object_of(Kind::List).map(Array)
    }
}

impl<'h> Ctx<'h> {
    #[inline]
    pub fn new_array(&mut self, values: &[Value<'h>]) -> Result<Array<'h>, Interrupt> {
        self.collect_array(values.len(), values.iter().copied())
    }

    /// An array of `count` elements, which are `values` and then, if those run out, nulls.
    #[inline]
    pub fn collect_array(
        &mut self,
        count: usize,
        values: impl Iterator<Item = Value<'h>>,
    ) -> Result<Array<'h>, Interrupt> {
        let array = self.array_with_capacity(count)?;
        if let Some(storage) = array.storage() {
            let places = values.zip(storage.slots());
            places.for_each(|(value, slot)| self.heap.store(storage, slot, value));
        }
        array.set_len(count);
        Ok(array)
    }

    #[inline]
    pub fn array_with_capacity(&mut self, capacity: usize) -> Result<Array<'h>, Interrupt> {
        self.new_sequence(Kind::Array, ShapeId::ARRAY, capacity)
    }

    /// A list of `length` zero values.
    pub fn new_list(&mut self, element: Element, length: usize) -> Result<Array<'h>, Interrupt> {
        let shape = self.shapes.list(element);
        let list = self.new_sequence(Kind::List, shape, length)?;
        let zero = Value::zero_of(element.into());
        list.cells(length).iter().for_each(|slot| slot.set(zero));
        list.set_len(length);
        Ok(list)
    }

    #[inline(always)]
    fn new_sequence(
        &mut self,
        kind: Kind,
        shape: ShapeId,
        capacity: usize,
    ) -> Result<Array<'h>, Interrupt> {
        self.pay_for_work(capacity)?;
        let storage = if capacity == 0 { Value::NULL } else { self.heap.buffer(capacity)?.value() };
        self.heap.object_of(kind, shape, &[Value::int(0), storage]).map(Array)
    }
}

impl<'h> Array<'h> {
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
    pub fn get(self, index: usize) -> Option<Value<'h>> {
        self.cells(self.len()).get(index).map(Cell::get)
    }

    /// The elements, as far as the array reached when this was called.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'h>> + ExactSizeIterator + Clone {
        self.cells(self.len()).iter().map(Cell::get)
    }

    /// Likewise, for reading many by index.
    #[inline]
    pub fn elements(self) -> impl Fn(usize) -> Option<Value<'h>> + Copy {
        let cells = self.cells(self.len());
        move |index| cells.get(index).map(Cell::get)
    }

    /// The element type of a list.
    pub fn element(self, ctx: &Ctx<'h>) -> Option<Element> {
        match ctx.shapes[self.0.shape()] {
            Shape::List(element) => Some(element),
            _ => None,
        }
    }

    #[inline]
    pub fn set(self, ctx: &mut Ctx<'h>, index: usize, value: Value<'h>) -> Result<(), Interrupt> {
        self.admit(ctx, value)?;
        let Some(storage) = self.storage().filter(|_| index < self.len()) else {
            return Err(ctx.out_of_bounds(index as i64, self.len()));
        };
        ctx.heap.set(storage, index, value);
        Ok(())
    }

    #[inline]
    pub fn push(self, ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<(), Interrupt> {
        self.extend(ctx, &[value])
    }

    #[inline(always)]
    pub fn extend(self, ctx: &mut Ctx<'h>, values: &[Value<'h>]) -> Result<(), Interrupt> {
        ctx.pay_for_work(values.len())?;
        values.iter().try_for_each(|&value| self.admit(ctx, value))?;
        let length = self.len();
        let storage = self.make_room(ctx, length + values.len())?;
        let places = values.iter().zip(&storage.slots()[length..]);
        places.for_each(|(&value, slot)| ctx.heap.store(storage, slot, value));
        self.set_len(length + values.len());
        Ok(())
    }

    /// Replaces `range` by `values`, which may be longer or shorter. This inserts, removes,
    /// extends and clears.
    #[inline]
    pub fn splice(
        self,
        ctx: &mut Ctx<'h>,
        range: Range<usize>,
        values: &[Value<'h>],
    ) -> Result<(), Interrupt> {
        let length = self.len();
        if range.start > range.end || range.end > length {
            return Err(ctx.out_of_bounds(range.end.max(range.start) as i64, length));
        }
        values.iter().try_for_each(|&value| self.admit(ctx, value))?;
        ctx.pay_for_work(length - range.start + values.len())?;
        let new_length = length - range.len() + values.len();
        if length == 0 && new_length == 0 {
            return Ok(());
        }
        let storage = self.make_room(ctx, new_length)?;
        let slots = storage.slots();
        if values.len() != range.len() {
            ctx.heap.shift_slots(storage, range.end..length, range.start + values.len());
        }
        (range.start..)
            .zip(values)
            .for_each(|(at, &value)| ctx.heap.store(storage, &slots[at], value));
        match &slots[new_length.min(length)..length] {
            [only] => only.set(Value::NULL),
            vacated => vacated.iter().for_each(|slot| slot.set(Value::NULL)),
        }
        self.set_len(new_length);
        Ok(())
    }

    /// A new array, or list of the same type, with the elements in `range`.
    pub fn slice(self, ctx: &mut Ctx<'h>, range: Range<usize>) -> Result<Array<'h>, Interrupt> {
        let Some(elements) = self.cells(self.len()).get(range.clone()) else {
            return Err(ctx.out_of_bounds(range.end.max(range.start) as i64, self.len()));
        };
        let copy = ctx.new_sequence(self.0.kind(), self.0.shape(), elements.len())?;
        if let Some(storage) = copy.storage() {
            ctx.heap.copy_slots(storage, 0, elements);
        }
        copy.set_len(elements.len());
        Ok(copy)
    }

    #[inline(always)]
    fn admit(self, ctx: &mut Ctx<'h>, value: Value<'h>) -> Result<(), Interrupt> {
        if self.0.kind() == Kind::Array {
            return Ok(());
        }
        let wanted = self.element(ctx).map_or(Type::Any, Type::from);
        if ctx.has_type(value, wanted) {
            return Ok(());
        }
        let message = format!("a list of {wanted} cannot hold {}", ctx.describe(value));
        Err(ctx.fault(FaultKind::Misuse, message))
    }

    #[inline(always)]
    pub(crate) fn make_room(
        self,
        ctx: &mut Ctx<'h>,
        wanted: usize,
    ) -> Result<Object<'h>, Interrupt> {
        match self.storage() {
            Some(storage) if storage.length() >= wanted => Ok(storage),
            old => self.grow(ctx, super::grown(old.map_or(0, Object::length), wanted)),
        }
    }

    #[inline(never)]
    fn grow(self, ctx: &mut Ctx<'h>, capacity: usize) -> Result<Object<'h>, Interrupt> {
        let storage = ctx.heap.buffer(capacity)?;
        ctx.heap.copy_slots(storage, 0, self.cells(self.len()));
        ctx.heap.set(self.0, STORAGE, storage.value());
        Ok(storage)
    }

    #[inline(always)]
    fn storage(self) -> Option<Object<'h>> {
        self.0.fields::<2>()[STORAGE].get().object_of(Kind::Buffer)
    }

    #[inline(always)]
    fn cells(self, count: usize) -> &'h [Cell<Value<'h>>] {
        self.storage().map_or(&[], |storage| &storage.slots()[..count])
    }

    #[inline(always)]
    pub(crate) fn set_len(self, length: usize) {
        self.0.fields::<2>()[LENGTH].set(Value::int(length as i32));
    }
}
