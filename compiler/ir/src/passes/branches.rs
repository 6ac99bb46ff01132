//! Makes conditions into control flow, so that `if !(a && b)` computes no value on the way.

use railyard_bytecode::Op;

use crate::body::{Block, Body, Edge, Exit, Terminator, Value};
use crate::graph::Incoming;

/// A branch on `Not x` becomes a branch on `x`, with its edges exchanged.
pub(super) fn bypass_negations(body: &mut Body) {
    let negations = Negations::of(body);
    body.blocks.iter_mut().for_each(|block| negations.bypass(&mut block.end));
}

/// Leads edges past each block that only branches on its own parameter: that is where the arms
/// of `&&` and `||` meet. Gives whether anything changed.
pub(super) fn thread(body: &mut Body) -> bool {
    if !body.block_ids().any(|block| tested_param(body, block).is_some()) {
        return false;
    }
    let (negations, predecessors) = (Negations::of(body), body.predecessors());
    let has_outside_use = find_outside_uses(body);
    let mut changed = false;
    // Last first, so that each link of a chain learns where the whole chain leads.
    for join in body.block_ids().rev() {
        let Some(tested) = tested_param(body, join) else { continue };
        let incoming = &predecessors[join.index()];
        let is_loop_header = incoming.iter().any(|edge| edge.from >= join);
        if is_loop_header || has_outside_use[join.index()] {
            continue;
        }
        for &Incoming { from, edge } in incoming {
            let end = &body[from].end;
            let args = &end.edges[edge].args;
            let onward = |taken: &Edge| pass_through(taken, body, join, args);
            let truth = negations.truth_on_edge(args[tested], end, edge);
            match (&end.exit, truth) {
                (Exit::Jump | Exit::Branch, Some(truth)) => {
                    body[from].end.edges[edge] = onward(&body[join].end.edges[usize::from(!truth)]);
                }
                (Exit::Jump, None) => {
                    let edges = body[join].end.edges.iter().map(onward).collect();
                    let (operand, span) = (args[tested], body[join].end.span);
                    body[from].end = Terminator { exit: Exit::Branch, operand, edges, span };
                    negations.bypass(&mut body[from].end);
                }
                _ => continue,
            }
            changed = true;
        }
    }
    if changed {
        body.rearrange();
    }
    changed
}

/// Which of its parameters a block branches on, if it does nothing else.
fn tested_param(body: &Body, block: Block) -> Option<usize> {
    let data = &body[block];
    let only_branches = data.insts.is_empty() && data.end.exit == Exit::Branch;
    let tested = data.end.operand.id().filter(|_| only_branches && block != Block::ENTRY)?;
    data.params.iter().position(|&param| param == tested)
}

/// An edge out of `join`, as it is for one who enters `join` with `args`.
fn pass_through(edge: &Edge, body: &Body, join: Block, args: &[Value]) -> Edge {
    let given = |&value: &Value| {
        let place = body[join].params.iter().position(|&param| Value::from(param) == value);
        place.map_or(value, |place| args[place])
    };
    Edge { target: edge.target, args: edge.args.iter().map(given).collect() }
}

/// For each block, whether anything but its own terminator uses its parameters. A block with very
/// many counts as such, because to copy its edges would cost more than it saves.
fn find_outside_uses(body: &Body) -> Vec<bool> {
    const MOST_PARAMS: usize = 16;
    let mut homes = vec![None; body.values.len()];
    for block in body.block_ids() {
        body[block].params.iter().for_each(|param| homes[param.index()] = Some(block));
    }
    let home = |value: Value| homes[value.id()?.index()];
    let mut found: Vec<_> = body.blocks.iter().map(|b| b.params.len() > MOST_PARAMS).collect();
    for block in body.block_ids() {
        let by_insts = body[block].insts.iter().flat_map(|inst| &inst.args).copied();
        let by_exit = body[block].end.uses().filter_map(home).filter(|&home| home != block);
        by_insts.filter_map(home).chain(by_exit).for_each(|home| found[home.index()] = true);
    }
    found
}

/// For the result of a run of `Not`s: what the run starts from, and whether its length is odd.
struct Negations(Vec<Option<(Value, bool)>>);

impl Negations {
    fn of(body: &Body) -> Self {
        let mut this = Self(Vec::new());
        for inst in body.insts().filter(|inst| inst.op == Op::Not) {
            this.0.resize(body.values.len(), None);
            let (root, is_negated) = this.root(inst.args[0]);
            this.0[inst.result.index()] = Some((root, !is_negated));
        }
        this
    }

    fn root(&self, value: Value) -> (Value, bool) {
        value.id().and_then(|id| *self.0.get(id.index())?).unwrap_or((value, false))
    }

    fn bypass(&self, end: &mut Terminator) {
        if end.exit == Exit::Branch {
            let (root, is_negated) = self.root(end.operand);
            end.operand = root;
            if is_negated {
                end.edges.swap(0, 1);
            }
        }
    }

    fn truth_on_edge(&self, value: Value, end: &Terminator, edge: usize) -> Option<bool> {
        let (root, is_negated) = self.root(value);
        let tested = (end.exit == Exit::Branch && end.operand == root).then_some(edge == 0);
        let truth = root.as_constant().map(|constant| constant.is_truthy()).or(tested)?;
        Some(truth != is_negated)
    }
}
