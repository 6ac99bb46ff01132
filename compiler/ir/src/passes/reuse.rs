//! Within a block, does not read again a capture or a global whose value is at hand.

use railyard_bytecode::Op;

use crate::body::{Body, Value};

/// Further back than this, to keep a value in a register is no clear gain.
const MOST_REMEMBERED: usize = 8;

pub(super) fn forward_reads(body: &mut Body) {
    let mut replacements = Vec::new();
    // Each entry is an instruction that reads, and what it would give.
    let mut known: Vec<(Op, Value)> = Vec::new();
    for block in &mut body.blocks {
        known.clear();
        block.insts.retain(|inst| {
            if let Some(&(_, value)) = known.iter().find(|entry| entry.0 == inst.op) {
                replacements.resize(body.values.len(), None);
                replacements[inst.result.index()] = Some(value.replaced(&replacements));
                return false;
            }
            let (read, value) = match inst.op {
                Op::GetCapture(_) | Op::GetGlobal(_) => (inst.op, inst.result.into()),
                Op::SetCapture(slot) => (Op::GetCapture(slot), inst.args[0]),
                Op::SetGlobal(id) | Op::InitGlobal(id) => (Op::GetGlobal(id), inst.args[0]),
                op => {
                    // Whatever can run a script can also fault, and may set any global.
                    known.retain(|entry| !op.can_fault() || matches!(entry.0, Op::GetCapture(_)));
                    return true;
                }
            };
            known.retain(|entry| entry.0 != read);
            known.truncate(MOST_REMEMBERED);
            known.insert(0, (read, value));
            true
        });
    }
    if !replacements.is_empty() {
        body.substitute(&replacements);
    }
}
