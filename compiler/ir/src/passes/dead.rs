//! Removes what nothing needs. An instruction that may fault is needed.

use railyard_bytecode::{Arith, Constant, Numeric, Op};

use super::KnownGlobals;
use crate::body::{Block, Body, Definition, Exit, Inst, Value};

pub(super) fn remove(body: &mut Body, globals: &KnownGlobals) {
    remove_idle_handlers(body);
    let is_needed = find_needed(body, globals);
    for block in body.block_ids() {
        body[block].insts.retain(|inst| is_needed[inst.result.index()]);
        for edge in 0..body[block].end.edges.len() {
            let mut args = std::mem::take(&mut body[block].end.edges[edge].args);
            let mut params = body[body[block].end.edges[edge].target].params.iter();
            args.retain(|_| params.next().is_some_and(|param| is_needed[param.index()]));
            body[block].end.edges[edge].args = args;
        }
    }
    for block in &mut body.blocks[1..] {
        block.params.retain(|param| is_needed[param.index()]);
    }
}

fn remove_idle_handlers(body: &mut Body) {
    let mut changed = false;
    for block in body.block_ids() {
        let end = &body[block].end;
        if end.exit == Exit::Try && !body[end.edges[0].target].can_fault() {
            body[block].end.keep_only(0);
            changed = true;
        }
    }
    if changed {
        body.rearrange();
    }
}

fn find_needed(body: &Body, globals: &KnownGlobals) -> Vec<bool> {
    let (definitions, predecessors) = (body.definitions(), body.predecessors());
    let effects = body.insts().filter(|inst| has_effect(inst, globals));
    let mut pending: Vec<Value> = Vec::with_capacity(body.values.len());
    pending.extend(effects.map(|inst| Value::from(inst.result)));
    pending.extend(body.blocks.iter().map(|block| block.end.operand));
    // `all = [all]` in a loop must reach the memory limit, even if nothing reads the chain.
    let passed_on = body.blocks.iter().flat_map(|block| &block.end.edges).flat_map(|e| &e.args);
    pending.extend(passed_on.filter(
        |value| match value.id().and_then(|id| definitions[id.index()]) {
            Some(Definition::Result(block, at)) => holds_operands(&body[block].insts[at as usize]),
            _ => false,
        },
    ));

    let mut is_needed = vec![false; body.values.len()];
    while let Some(value) = pending.pop() {
        let Some(id) = value.id().filter(|id| !is_needed[id.index()]) else { continue };
        is_needed[id.index()] = true;
        match definitions[id.index()] {
            Some(Definition::Result(block, at)) => {
                pending.extend_from_slice(&body[block].insts[at as usize].args);
            }
            Some(Definition::Param(Block::ENTRY, _)) | None => {}
            Some(Definition::Param(block, at)) => {
                let edges = predecessors[block.index()].iter();
                pending.extend(edges.map(|e| body[e.from].end.edges[e.edge].args[at as usize]));
            }
        }
    }
    is_needed
}

fn holds_operands(inst: &Inst) -> bool {
    matches!(inst.op, Op::NewArray | Op::NewCell | Op::NewClosure(_) | Op::NewGenerator(_))
        && !inst.args.is_empty()
}

fn has_effect(inst: &Inst, globals: &KnownGlobals) -> bool {
    match (inst.op, &inst.args[..]) {
        (Op::SetCell | Op::SetCapture(_), _) => true,
        (Op::GetGlobal(id), _) => !globals.is_set(id),
        (Op::Arith(Numeric::Int, Arith::Div | Arith::Rem), [_, Value::Const(divisor)]) => {
            *divisor == Constant::Int(0)
        }
        (op, _) => op.can_fault(),
    }
}
