//! The timers that are set, in the order in which they go off.
//!
//! Scripts wait for round times, so many timers share one. Each time and rank has a queue, and a
//! timer is known by the ticket that it drew there. Tickets are never drawn twice, even when a
//! queue is used again for another time.
//!
//! Invariant: a queue that is in use starts with a timer that has not been cancelled.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroU64;

use super::timers::{Alarm, Rank};

const HINTS: usize = 256;
/// A queue that has grown past this gives its memory back once it is empty.
const MOST_ROOM_KEPT: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimerId {
    queue: u32,
    ticket: NonZeroU64,
}

/// When a timer is due, and its rank.
type Turn = (u64, Rank);

pub(super) struct Agenda {
    /// Indexes into `queues`, of those that are in use.
    by_turn: BTreeMap<Turn, u32>,
    /// The first entry of that.
    first: Option<(Turn, u32)>,
    queues: Vec<Queue>,
    unused: Vec<u32>,
    /// By a hash of the time, the queue that it last led to. That saves searching the tree.
    hints: [u32; HINTS],
}

struct Queue {
    turn: Turn,
    /// A cancelled one keeps its place until it comes to the front.
    alarms: VecDeque<Option<Alarm>>,
    first_ticket: NonZeroU64,
}

impl Default for Agenda {
    fn default() -> Self {
        let (by_turn, queues, unused) = Default::default();
        Self { by_turn, first: None, queues, unused, hints: [0; HINTS] }
    }
}

impl Agenda {
    #[inline]
    pub(super) fn add(&mut self, turn: Turn, alarm: Alarm) -> TimerId {
        let hint = (turn.0.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - HINTS.ilog2())) as usize;
        let hinted = self.queues.get(self.hints[hint] as usize);
        if hinted.is_none_or(|queue| queue.turn != turn || queue.alarms.is_empty()) {
            self.hints[hint] = self.find_or_open(turn);
        }
        let queue = &mut self.queues[self.hints[hint] as usize];
        let ticket = queue.first_ticket.saturating_add(queue.alarms.len() as u64);
        queue.alarms.push_back(Some(alarm));
        TimerId { queue: self.hints[hint], ticket }
    }

    #[inline]
    pub(super) fn first(&self) -> Option<TimerId> {
        let (_, queue) = self.first?;
        Some(TimerId { queue, ticket: self.queues[queue as usize].first_ticket })
    }

    /// For a timer that is set.
    #[inline]
    pub(super) fn due(&self, id: TimerId) -> u64 {
        self.queues[id.queue as usize].turn.0
    }

    /// Also gives how many places that has freed.
    #[inline]
    pub(super) fn remove(&mut self, id: TimerId) -> Option<(Alarm, usize)> {
        let queue = self.queues.get_mut(id.queue as usize)?;
        let place = id.ticket.get().checked_sub(queue.first_ticket.get())?;
        let alarm = queue.alarms.get_mut(usize::try_from(place).ok()?)?.take()?;
        let mut freed = 0;
        while let Some(None) = queue.alarms.front() {
            queue.alarms.pop_front();
            freed += 1;
        }
        queue.first_ticket = queue.first_ticket.saturating_add(freed as u64);
        if queue.alarms.is_empty() {
            self.close(id.queue);
        }
        Some((alarm, freed))
    }

    #[inline(never)]
    fn find_or_open(&mut self, turn: Turn) -> u32 {
        *self.by_turn.entry(turn).or_insert_with(|| {
            let index = self.unused.pop().unwrap_or_else(|| {
                self.queues.push(Queue {
                    turn,
                    alarms: VecDeque::new(),
                    first_ticket: NonZeroU64::MIN,
                });
                self.queues.len() as u32 - 1
            });
            let queue = &mut self.queues[index as usize];
            queue.turn = turn;
            queue.alarms.reserve_exact(1);
            self.first = self.first.filter(|&(first, _)| first < turn).or(Some((turn, index)));
            index
        })
    }

    #[inline(never)]
    fn close(&mut self, index: u32) {
        let queue = &mut self.queues[index as usize];
        if queue.alarms.capacity() > MOST_ROOM_KEPT || self.unused.len() > HINTS {
            queue.alarms = VecDeque::new();
        }
        self.by_turn.remove(&queue.turn);
        self.first = self.by_turn.first_key_value().map(|(&turn, &index)| (turn, index));
        self.unused.push(index);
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
                let (due, rank) = (below(700), Rank(below(3) as u8));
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
