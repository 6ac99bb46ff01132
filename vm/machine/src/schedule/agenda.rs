//! The timers that are set, in the order in which they go off.
//!
//! Scripts wait for round times, so many timers share one. Each time has a queue, to which a new
//! timer nearly always goes last.
//!
//! Invariant: a queue is sorted, and neither starts nor ends with a cancelled timer.

use std::collections::{BTreeMap, VecDeque};

use super::timers::{Alarm, TimerId};

const HINTS: usize = 256;
/// A queue that has grown past this gives its memory back once it is empty.
const MOST_ROOM_KEPT: usize = 256;

pub(super) struct Agenda {
    /// Indexes into `queues`, of those that are not empty.
    by_time: BTreeMap<u64, usize>,
    queues: Vec<Queue>,
    empty: Vec<usize>,
    /// By a hash of the time, the queue that it last led to. That saves searching the tree.
    hints: [u32; HINTS],
}

#[derive(Default)]
struct Queue {
    /// Nothing while it is empty.
    due: Option<u64>,
    /// A cancelled one has no alarm.
    timers: VecDeque<(TimerId, Option<Alarm>)>,
    cancelled: usize,
}

impl Default for Agenda {
    fn default() -> Self {
        Self { by_time: BTreeMap::new(), queues: Vec::new(), empty: Vec::new(), hints: [0; HINTS] }
    }
}

impl Agenda {
    pub(super) fn add(&mut self, id: TimerId, alarm: Alarm) {
        let index = self.find(id.due).unwrap_or_else(|| self.open(id.due));
        let queue = &mut self.queues[index];
        let timers = &mut queue.timers;
        if timers.capacity() == 0 {
            timers.reserve_exact(1);
        }
        match timers.back() {
            Some((last, _)) if *last > id => {
                timers.insert(timers.partition_point(|(it, _)| *it < id), (id, Some(alarm)))
            }
            _ => timers.push_back((id, Some(alarm))),
        }
    }

    pub(super) fn first(&self) -> Option<TimerId> {
        Some(self.queues[*self.by_time.first_key_value()?.1].timers.front()?.0)
    }

    pub(super) fn remove(&mut self, id: TimerId) -> Option<Alarm> {
        let index = self.find(id.due)?;
        let queue = &mut self.queues[index];
        let timers = &mut queue.timers;
        let at = if timers.front()?.0 == id {
            0
        } else {
            timers.binary_search_by_key(&id, |it| it.0).ok()?
        };
        let alarm = timers[at].1.take()?;
        queue.cancelled += 1;
        while timers
            .pop_front_if(|it| it.1.is_none())
            .or_else(|| timers.pop_back_if(|it| it.1.is_none()))
            .is_some()
        {
            queue.cancelled -= 1;
        }
        if queue.cancelled > timers.len() / 2 {
            timers.retain(|(_, alarm)| alarm.is_some());
            queue.cancelled = 0;
        }
        if timers.is_empty() {
            if timers.capacity() > MOST_ROOM_KEPT || self.empty.len() > HINTS {
                *timers = VecDeque::new();
            }
            queue.due = None;
            self.by_time.remove(&id.due);
            self.empty.push(index);
        }
        Some(alarm)
    }

    #[inline]
    fn find(&mut self, due: u64) -> Option<usize> {
        let hint = &mut self.hints
            [(due.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HINTS.ilog2())) as usize];
        if self.queues.get(*hint as usize).is_none_or(|queue| queue.due != Some(due)) {
            *hint = *self.by_time.get(&due)? as u32;
        }
        Some(*hint as usize)
    }

    fn open(&mut self, due: u64) -> usize {
        let index = self.empty.pop().unwrap_or_else(|| {
            self.queues.push(Queue::default());
            self.queues.len() - 1
        });
        self.queues[index].due = Some(due);
        self.by_time.insert(due, index);
        index
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeMap;
    use std::rc::Rc;

    use crate::{Options, Rank, Vm};

    #[test]
    fn timers_go_off_as_a_sorted_map_of_them_would() {
        let (mut vm, fired) = (Vm::new(Options::default()), Rc::new(RefCell::new(Vec::new())));
        let mut expected = BTreeMap::new();
        vm.enter(|ctx| {
            let mut random = (1..).map(|n: u64| n.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40);
            let mut below = |bound: u64| random.next().unwrap() % bound;
            let mut set = Vec::new();
            for serial in 0..5000 {
                let (due, rank) =
                    (below(700), Rank { class: below(3) as u8, order: below(2) as u32 });
                let fired = fired.clone();
                let id = ctx.set_timer(due, rank, move |ctx| {
                    fired.borrow_mut().push((ctx.now(), serial));
                    Ok(())
                });
                expected.insert((due, rank, serial), (due, serial));
                set.push((id, (due, rank, serial)));
                let (id, key) = set[below(set.len() as u64) as usize];
                assert_eq!(ctx.cancel_timer(id), expected.remove(&key).is_some());
            }
        });
        vm.run(None).unwrap();
        assert!(expected.len() > 1000);
        assert_eq!(*fired.borrow(), expected.into_values().collect::<Vec<_>>());
    }
}
