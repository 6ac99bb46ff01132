//! What keeps objects alive from outside the heap, and the one place that collects.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::rc::Rc;

use crate::call::Callee;
use crate::error::{Cause, Pending};
use crate::heap::{Kind, Object, Tracer};
use crate::shape::ShapeId;
use crate::{Ctx, Interrupt, Outcome, Value};

/// Keeps a value alive, and finds it again after the collector has moved it.
pub struct Root {
    index: u32,
    released: Rc<RefCell<Vec<u32>>>,
}

#[derive(Default)]
pub(crate) struct Roots<'h> {
    held: Vec<Value<'h>>,
    /// Made since the last collection, and so perhaps young.
    recent: Vec<u32>,
    /// The places of those that have been dropped, of which the first `cleared` hold null.
    released: Rc<RefCell<Vec<u32>>>,
    cleared: usize,
    /// Old, and alive for as long as the machine is.
    permanent: Vec<Value<'h>>,
}

impl Drop for Root {
    #[inline]
    fn drop(&mut self) {
        self.released.borrow_mut().push(self.index);
    }
}

impl Root {
    /// # Panics
    ///
    /// If the root belongs to another machine.
    #[inline]
    pub fn get<'h>(&self, ctx: &Ctx<'h>) -> Value<'h> {
        self.try_get(ctx).expect("this root is another machine's")
    }

    /// Gives nothing if the root belongs to another machine.
    #[inline]
    pub fn try_get<'h>(&self, ctx: &Ctx<'h>) -> Option<Value<'h>> {
        Rc::ptr_eq(&self.released, &ctx.roots.released).then(|| ctx.roots.held[self.index as usize])
    }
}

impl<'h> Roots<'h> {
    fn trace(&mut self, tracer: &mut Tracer<'_, 'h>) {
        let released = self.released.borrow();
        released[self.cleared..].iter().for_each(|&index| self.held[index as usize] = Value::NULL);
        self.cleared = released.len();
        self.recent.drain(..).for_each(|index| tracer.visit(&mut self.held[index as usize]));
        if tracer.starts_cycle {
            self.held.iter_mut().chain(&mut self.permanent).for_each(|root| tracer.visit(root));
        }
    }
}

impl<'h> Ctx<'h> {
    #[inline]
    pub fn root(&mut self, value: Value<'h>) -> Root {
        let roots = &mut self.roots;
        let mut released = roots.released.borrow_mut();
        let index = released.pop().unwrap_or_else(|| {
            roots.held.push(Value::NULL);
            roots.held.len() as u32 - 1
        });
        roots.cleared = roots.cleared.min(released.len());
        roots.held[index as usize] = value;
        if value.is_object() {
            roots.recent.push(index);
            self.heap.wants_collection |= roots.recent.len() > 1 << 16;
        }
        Root { index, released: roots.released.clone() }
    }

    /// Makes a brand-new object one that never moves or dies, so that code may hold its address.
    pub(crate) fn make_permanent(&mut self, object: Object<'h>) -> Value<'h> {
        let value = self.heap.settle(object).value();
        self.roots.permanent.push(value);
        value
    }

    /// A permanent object that is nothing but its shape.
    pub(crate) fn permanent_token(&mut self, kind: Kind, shape: ShapeId) -> Outcome<'h> {
        let object = self.heap.object_of(kind, shape, &[])?;
        Ok(self.make_permanent(object))
    }

    /// Collects, and refuses if what is alive passes the memory limit.
    ///
    /// # Safety
    ///
    /// No value is used afterwards but those in `extra` and in the machine's own tables. Every
    /// frame is in the middle of an instruction, and every compiled frame is in `tiering.links`.
    #[inline(never)]
    pub(crate) unsafe fn collect(&mut self, extra: &mut [Value<'h>]) -> Result<(), Interrupt> {
        let started = std::time::Instant::now();
        let Ctx {
            heap,
            stack,
            pending,
            arguments,
            image,
            roots,
            scheduler,
            tiering,
            text_cursor,
            ..
        } = self;
        let trace_roots = |tracer: &mut Tracer<'_, 'h>| {
            if tracer.starts_cycle {
                text_cursor.recent.clear();
            }
            let indexed = text_cursor.recent.iter_mut().map(|(text, _)| text);
            extra.iter_mut().chain(&mut *arguments).chain(indexed).for_each(|it| tracer.visit(it));
            match pending {
                Pending::Call(Callee::Value(callee)) => tracer.visit(callee),
                Pending::Raise(raised) => {
                    if let Cause::Thrown(value, _) = &mut raised.cause {
                        tracer.visit(value);
                    }
                }
                _ => {}
            }
            image.globals.iter().for_each(|global| tracer.visit_cell(&global.value));
            roots.trace(tracer);
            stack.trace(image, tracer);
            scheduler.trace(image, tracer);
            tiering.trace(tracer);
        };
        // SAFETY: those are all the machine's tables, and the caller answers for the rest.
        let fits = unsafe { heap.collect(trace_roots) };
        self.longest_pause = self.longest_pause.max(started.elapsed());
        if fits { Ok(()) } else { Err(self.heap.refuse()) }
    }
}
