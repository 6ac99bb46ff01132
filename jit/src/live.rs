//! Which nodes are used, and which references are live across each point that may collect.

use ahash::AHashMap;

use crate::graph::{Action, BlockId, End, ExitId, Graph, Id};

pub struct Liveness {
    used: Vec<bool>,
    /// For each safepoint, the references that outlast it or that its exit needs.
    pub roots: AHashMap<Id, Vec<Id>>,
}

impl Liveness {
    /// Nothing if the safepoints would have too many values to save.
    pub fn of(graph: &Graph) -> Option<Self> {
        let mut this = Self { used: find_used(graph), roots: AHashMap::new() };
        if (0..)
            .map(Id)
            .zip(&graph.nodes)
            .any(|(id, node)| node.action.is_safepoint() && this.is_used(id))
        {
            this.find_roots(graph)?;
        }
        Some(this)
    }

    pub fn is_used(&self, id: Id) -> bool {
        self.used[id.0 as usize]
    }

    pub fn used_count(&self) -> usize {
        self.used.iter().filter(|&&used| used).count()
    }

    /// The arguments of a jump to `target` whose parameters are used.
    pub fn used_arguments(&self, graph: &Graph, target: BlockId, args: &[Id]) -> Vec<Id> {
        graph[target]
            .params
            .iter()
            .zip(args)
            .filter(|(param, _)| self.is_used(**param))
            .map(|(_, &arg)| arg)
            .collect()
    }

    /// Sets are sorted lists, since few references are live at once.
    fn find_roots(&mut self, graph: &Graph) -> Option<()> {
        let is_root = |id: &Id| graph[*id].is_reference && graph[*id].action != Action::Virtual;
        let needs: Vec<Vec<Id>> =
            graph.exits.iter().map(|exit| exit.values().filter(is_root).collect()).collect();
        let needed = |exit: ExitId| needs[exit.0 as usize].iter().copied();
        let add = |live: &mut Vec<Id>, more: &mut dyn Iterator<Item = Id>| {
            for id in more.filter(is_root) {
                if let Err(at) = live.binary_search(&id) {
                    live.insert(at, id);
                }
            }
        };
        let mut live_in = vec![Vec::new(); graph.blocks.len()];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            let mut allowance = graph.most_saved_values();
            for (index, block) in graph.blocks.iter().enumerate().rev() {
                let mut live = Vec::new();
                for next in block.end.successors() {
                    add(&mut live, &mut live_in[next.0 as usize].iter().copied());
                }
                match &block.end {
                    End::Jump(target, args) => {
                        add(&mut live, &mut self.used_arguments(graph, *target, args).into_iter())
                    }
                    End::Return(value) => add(&mut live, &mut std::iter::once(*value)),
                    End::Exit(exit) => add(&mut live, &mut needed(*exit)),
                    End::Open | End::Branch(..) | End::Switch(..) => {}
                }
                for &id in block.nodes.iter().rev().filter(|id| self.used[id.0 as usize]) {
                    let node = &graph[id];
                    live.retain(|&other| other != id);
                    add(&mut live, &mut node.exit.into_iter().flat_map(needed));
                    // A new object's slots are written after the collection that made room for it.
                    if matches!(node.action, Action::Allocate(..)) {
                        add(&mut live, &mut node.args.iter().copied());
                    }
                    if node.action.is_safepoint() {
                        allowance = allowance.checked_sub(live.len())?;
                        self.roots.insert(id, live.clone());
                    }
                    add(&mut live, &mut node.args.iter().copied());
                }
                live.retain(|id| !block.params.contains(id));
                has_changed |= live != live_in[index];
                live_in[index] = live;
            }
        }
        Some(())
    }
}

fn find_used(graph: &Graph) -> Vec<bool> {
    let mut jumps_to = vec![Vec::new(); graph.blocks.len()];
    let mut pending = Vec::new();
    let mut exits = Vec::new();
    let makes_calls = graph.nodes.iter().any(|node| node.action == Action::Call);
    for block in &graph.blocks {
        let is_essential = |id: &&Id| {
            graph[**id].action.is_essential()
                || makes_calls && graph[**id].action == Action::CheckStack
        };
        pending.extend(block.nodes.iter().filter(is_essential));
        match &block.end {
            End::Jump(target, args) => {
                // `all = [all]` in a loop must reach the memory limit, even if nothing reads it.
                let is_new = |id: &&Id| matches!(graph[**id].action, Action::Allocate(..));
                pending.extend(args.iter().filter(is_new));
                jumps_to[target.0 as usize].push(args);
            }
            End::Branch(value, ..) | End::Switch(value, _) | End::Return(value) => {
                pending.push(*value)
            }
            End::Exit(exit) => exits.push(*exit),
            End::Open => {}
        }
    }
    let mut used = vec![false; graph.nodes.len()];
    let mut is_exit_used = vec![false; graph.exits.len()];
    loop {
        if let Some(exit) = exits.pop() {
            if !std::mem::replace(&mut is_exit_used[exit.0 as usize], true) {
                pending.extend(graph[exit].values());
            }
            continue;
        }
        let Some(id) = pending.pop() else { return used };
        if std::mem::replace(&mut used[id.0 as usize], true) {
            continue;
        }
        let node = &graph[id];
        pending.extend(&node.args);
        exits.extend(node.exit);
        if node.action == Action::Phi
            && let Some(at) = graph[node.block].params.iter().position(|&param| param == id)
        {
            pending.extend(jumps_to[node.block.0 as usize].iter().map(|args| args[at]));
        }
    }
}
