//! Who is waiting for what.
//!
//! Invariant: a watcher is subscribed to exactly what its latest evaluation read. A condition is
//! a pure function of those values, so until one of them changes it would only give the same
//! answer. The work for a change is therefore in proportion to the watchers that it concerns.

use railyard_layout::Object;
use railyard_namespace::Property;

/// A watcher is any small number.
#[derive(Default)]
pub(crate) struct Watches {
    /// By watcher.
    reads: Vec<Vec<Read>>,
    /// By property, then by the object's index.
    subscribers: Vec<Vec<Vec<Subscriber>>>,
}

/// A read and its subscriber know each other's places, so that either goes in constant time.
struct Read {
    object: Object,
    property: Property,
    place: usize,
}

struct Subscriber {
    watcher: usize,
    place: usize,
}

impl Watches {
    pub fn note_read(&mut self, watcher: usize, object: Object, property: Property) {
        let subscribers =
            grown(grown(&mut self.subscribers, property as usize), object.index as usize);
        // Nothing else subscribes during an evaluation, so a repeat can only be the last.
        if subscribers.last().is_none_or(|last| last.watcher != watcher) {
            let reads = grown(&mut self.reads, watcher);
            reads.push(Read { object, property, place: subscribers.len() });
            subscribers.push(Subscriber { watcher, place: reads.len() - 1 });
        }
    }

    pub fn forget_reads(&mut self, watcher: usize) {
        while let Some(read) = self.reads.get_mut(watcher).and_then(Vec::pop) {
            let subscribers =
                &mut self.subscribers[read.property as usize][read.object.index as usize];
            subscribers.swap_remove(read.place);
            if let Some(moved) = subscribers.get(read.place) {
                self.reads[moved.watcher][moved.place].place = read.place;
            }
        }
    }

    pub fn readers(&self, object: Object, property: Property) -> impl Iterator<Item = usize> {
        listed(&self.subscribers, property as usize, object)
            .iter()
            .map(|subscriber| subscriber.watcher)
    }

    pub fn reads(&self, watcher: usize) -> impl Iterator<Item = (Object, Property)> {
        self.reads.get(watcher).into_iter().flatten().map(|read| (read.object, read.property))
    }
}

/// An object's list in one row of a table that [`grown`] has filled as far as needed.
pub(crate) fn listed<T>(table: &[Vec<Vec<T>>], row: usize, object: Object) -> &[T] {
    table.get(row).and_then(|lists| lists.get(object.index as usize)).map_or(&[], Vec::as_slice)
}

/// The item at `index`, with empty ones added up to it.
pub(crate) fn grown<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use railyard_layout::BlockId;

    use super::*;

    proptest! {
        #[test]
        fn readers_are_those_whose_latest_evaluation_read_it(
            evaluations in prop::collection::vec((0..6usize, prop::collection::vec(0..5u32, 0..6)), 0..60),
        ) {
            let mut watches = Watches::default();
            let mut latest = vec![BTreeSet::new(); 6];
            for (watcher, blocks) in evaluations {
                watches.forget_reads(watcher);
                for &block in &blocks {
                    watches.note_read(watcher, BlockId(block).into(), Property::BlockOccupied);
                }
                latest[watcher] = blocks.into_iter().collect();
                for block in 0..5 {
                    let mut found: Vec<_> = watches.readers(BlockId(block).into(), Property::BlockOccupied).collect();
                    found.sort();
                    let wanted: Vec<_> = (0..6).filter(|&n| latest[n].contains(&block)).collect();
                    prop_assert_eq!(found, wanted);
                }
            }
        }
    }
}
