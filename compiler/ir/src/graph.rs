//! The order of blocks, and the edges into each.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Index;

use crate::body::{Block, Body, Exit};

/// One edge, named from where it starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Incoming {
    pub from: Block,
    pub edge: usize,
}

/// Lists that are numbered from zero, in two allocations, or in none if all are empty.
pub(crate) struct Groups<T> {
    ends: Vec<u32>,
    items: Vec<T>,
}

impl Body {
    /// Drops unreachable blocks, and numbers the rest in the order that they will be emitted:
    ///
    /// - Only an edge that closes a cycle goes backwards, so a block follows its dominators.
    /// - What a `Try` covers, and what a `Yield` resumes, comes straight after it.
    /// - Subject to that, a lower `rank` comes first.
    ///
    /// Gives the new number of each old block.
    pub fn arrange(&mut self, rank: impl Fn(Block) -> u32) -> Vec<Option<Block>> {
        let mut waits_for = self.count_forward_edges();
        let mut numbers = vec![None; self.blocks.len()];
        let mut arranged = Vec::with_capacity(self.blocks.len());
        let mut ready = BinaryHeap::new();
        let mut next = Some(Block::ENTRY);
        while let Some(block) = next.take().or_else(|| ready.pop().map(|Reverse((_, next))| next)) {
            numbers[block.index()] = Some(Block(arranged.len() as u32));
            let data = std::mem::take(&mut self[block]);
            for (index, edge) in data.end.edges.iter().enumerate() {
                if numbers[edge.target.index()].is_some() {
                    continue;
                }
                waits_for[edge.target.index()] -= 1;
                if index == 0 && matches!(data.end.exit, Exit::Try | Exit::Yield) {
                    next = Some(edge.target);
                } else if waits_for[edge.target.index()] == 0 {
                    ready.push(Reverse((rank(edge.target), edge.target)));
                }
            }
            arranged.push(data);
        }
        for edge in arranged.iter_mut().flat_map(|block| &mut block.end.edges) {
            edge.target = numbers[edge.target.index()].expect("its source is reachable");
        }
        self.blocks = arranged;
        numbers
    }

    /// Restores the order after edges have changed.
    pub fn rearrange(&mut self) {
        self.arrange(|block| block.0);
    }

    /// The edges into each block, in the order of the blocks that they start from.
    pub fn predecessors(&self) -> Groups<Incoming> {
        let edges = (0..).map(Block).zip(&self.blocks).flat_map(|(from, block)| {
            let targets = block.end.edges.iter().map(|edge| edge.target.0).enumerate();
            targets.map(move |(edge, target)| (target, Incoming { from, edge }))
        });
        Groups::new(self.blocks.len(), edges)
    }

    /// Leaves out each edge to a block that a depth-first search is still inside.
    fn count_forward_edges(&self) -> Vec<u32> {
        let mut counts = vec![0; self.blocks.len()];
        let mut is_open = vec![false; self.blocks.len()];
        let mut path = vec![(Block::ENTRY, self[Block::ENTRY].end.edges.iter())];
        while let Some((block, edges)) = path.last_mut() {
            match edges.next().map(|edge| edge.target) {
                Some(target) if is_open[target.index()] => {}
                Some(target) => {
                    counts[target.index()] += 1;
                    if counts[target.index()] == 1 {
                        is_open[target.index()] = true;
                        path.push((target, self[target].end.edges.iter()));
                    }
                }
                None => {
                    is_open[block.index()] = false;
                    path.pop();
                }
            }
        }
        counts
    }
}

impl<T: Copy> Groups<T> {
    /// Each entry is the number of a list and an item for it. Items keep their order.
    pub fn new(lists: usize, entries: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let Some((_, filler)) = entries.clone().next() else {
            return Self { ends: Vec::new(), items: Vec::new() };
        };
        let mut ends = vec![0; lists + 1];
        entries.clone().for_each(|entry| ends[entry.0 as usize + 1] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut items = vec![filler; total as usize];
        entries.for_each(|(list, item)| {
            let end = &mut ends[list as usize + 1];
            items[*end as usize] = item;
            *end += 1;
        });
        Self { ends, items }
    }
}

impl<T> Index<usize> for Groups<T> {
    type Output = [T];

    fn index(&self, list: usize) -> &[T] {
        match self.ends[..] {
            [] => &[],
            _ => &self.items[self.ends[list] as usize..self.ends[list + 1] as usize],
        }
    }
}
