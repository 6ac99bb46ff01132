//! Which blocks every path to a block goes through, by the method of Cooper, Harvey and Kennedy.

use crate::body::{Block, Body};
use crate::graph::{Groups, Incoming};
use crate::refusal::{Budget, Refusal};

#[derive(Clone)]
pub(crate) struct Dominators {
    /// Each block's place in a preorder walk of the tree, and the size of its subtree.
    subtrees: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn of(
        body: &Body,
        predecessors: &Groups<Incoming>,
        budget: &mut Budget,
    ) -> Result<Self, Refusal> {
        // The nearest strict dominator of each block.
        let mut parents = vec![Block::ENTRY; body.blocks.len()];
        let (mut is_first_round, mut changed) = (true, true);
        while std::mem::take(&mut changed) {
            for block in body.block_ids().skip(1) {
                // Latest first, so that the arms of a long `else if` take a step each.
                let sources = predecessors[block.index()].iter().rev().map(|edge| edge.from);
                let mut steps = 1;
                let known = sources.filter(|&from| from < block || !is_first_round);
                let parent = known.reduce(|mut a, mut b| {
                    while a != b {
                        (a, b) = (parents[a.max(b).index()], a.min(b));
                        steps += 1;
                    }
                    a
                });
                let parent = parent.expect("an arranged block has an edge from an earlier one");
                changed |= parents[block.index()] != parent || is_first_round;
                parents[block.index()] = parent;
                budget.spend_steps(steps)?;
            }
            is_first_round = false;
        }

        let mut subtrees = vec![(0, 1); parents.len()];
        for block in (1..parents.len()).rev() {
            let (size, parent) = (subtrees[block].1, &mut subtrees[parents[block].index()].1);
            let offset = std::mem::replace(parent, *parent + size);
            subtrees[block].0 = offset;
        }
        for block in 1..parents.len() {
            subtrees[block].0 += subtrees[parents[block].index()].0;
        }
        Ok(Self { subtrees })
    }

    /// A block dominates itself.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (start, size) = self.subtrees[above.index()];
        (start..start + size).contains(&self.subtrees[below.index()].0)
    }

    pub fn strictly_dominates(&self, above: Block, below: Block) -> bool {
        above != below && self.dominates(above, below)
    }

    pub fn preorder(&self) -> Vec<Block> {
        let mut order = vec![Block::ENTRY; self.subtrees.len()];
        (0..).zip(&self.subtrees).for_each(|(block, at)| order[at.0 as usize] = Block(block));
        order
    }
}
