//! The heap checker, which a debug build runs whenever marking ends.
//!
//! At that moment the nursery is empty and nothing is grey. So a marked object that holds anything
//! but marked objects shows a missing barrier, or a reference that outlived its object.

#![allow(unsafe_code)]

use super::{Header, Heap, Kind, Object};

impl Heap<'_> {
    /// Panics if the heap is unsound. A sweep has just been started.
    pub(super) fn check(&self) {
        let mut marked: Vec<_> = self.old.unswept_with_colour(self.colour).collect();
        marked.sort_unstable();
        for &(start, room) in &marked {
            // SAFETY: the cell starts with a header, whose kind is checked before it is believed.
            let object = unsafe {
                let kind = start.cast::<u8>().add(Header::KIND_OFFSET).read();
                assert!(kind <= Kind::Long as u8, "heap check: a header is spoilt");
                Object::at(start)
            };
            assert_eq!(object.words(), room, "heap check: an object does not fit its cell");
            for held in object.slots().iter().filter_map(|slot| slot.get().as_object()) {
                assert!(
                    marked.binary_search_by_key(&held.start(), |cell| cell.0).is_ok(),
                    "heap check: a live {:?} holds an object that is dead or has moved",
                    object.kind()
                );
            }
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;
    use crate::Value;
    use crate::shape::ShapeId;

    #[test]
    #[should_panic = "a live Cell holds an object that is dead or has moved"]
    fn a_store_without_the_barrier_is_caught() {
        let mut heap = Heap::new(1 << 20, true);
        let cell =
            |heap: &mut Heap<'static>| heap.object_of(Kind::Cell, ShapeId::OTHER, &[Value::NULL]);
        let holder = cell(&mut heap).ok().unwrap();
        let holder = heap.settle(holder);
        // SAFETY: the holder is the only root, and it never moves.
        let collect = |heap: &mut Heap<'static>| unsafe {
            heap.collect(|tracer| {
                tracer.visit(&mut holder.value());
                tracer.has_more_roots = tracer.starts_cycle;
            })
        };
        collect(&mut heap);
        let young = cell(&mut heap).ok().unwrap();
        holder.slots()[0].set(young.value());
        collect(&mut heap);
    }
}
