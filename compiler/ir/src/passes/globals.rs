//! Globals that have their values before any other code can run.
//!
//! The start of a run is traced at compile time: from the entry function, through direct calls
//! and branches that can be decided, up to the first thing that might fault or run unseen code.
//! Nothing can have read a global that was set by then, so every read of it succeeds.

use ahash::AHashMap;
use railyard_bytecode::{Constant, FuncId, GlobalId, Op, Program, TemplateKind, Type};

use super::evaluate::{Fact, Simpler, edge_taken, simplify};
use crate::Module;
use crate::body::{Block, Body, Exit, Inst, Value, ValueId};

/// For each global that is set early, what it always holds.
pub(crate) struct KnownGlobals(Vec<Option<Known>>);

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Constant(Constant),
    /// A closure with no captures.
    Function(FuncId),
    /// An open class that can be inherited from.
    Class,
    Something,
}

/// A call that is being traced.
struct Frame<'a> {
    body: &'a Body,
    block: Block,
    next: usize,
    values: AHashMap<ValueId, Known>,
}

impl KnownGlobals {
    pub fn find<'a>(module: &Module, body_of: impl Fn(FuncId) -> Option<&'a Body>) -> Self {
        let mut this = Self(vec![None; module.globals.len()]);
        if let Some(&(_, entry)) = module.exports.iter().find(|export| export.0 == Program::ENTRY) {
            this.trace(entry, module, body_of);
        }
        this
    }

    pub(super) fn is_set(&self, id: GlobalId) -> bool {
        self.0[id.index()].is_some()
    }

    /// Puts constants in place of their reads, and calls known functions directly.
    pub(super) fn apply(&self, body: &mut Body, module: &Module) {
        let mut reads = Vec::new();
        for inst in body.blocks.iter_mut().flat_map(|block| &mut block.insts) {
            match inst.op {
                Op::GetGlobal(id) if self.is_set(id) => {
                    reads.resize(body.values.len(), None);
                    reads[inst.result.index()] = self.0[id.index()];
                }
                Op::CallValue => {
                    let callee = inst.args[0].id().and_then(|id| *reads.get(id.index())?);
                    if let Some(Known::Function(callee)) = callee {
                        call_directly(inst, callee, module);
                    }
                }
                _ => {}
            }
        }
        let constant = |read: &Option<Known>| match read {
            Some(Known::Constant(constant)) => Some(Value::from(*constant)),
            _ => None,
        };
        if reads.iter().any(|read| constant(read).is_some()) {
            body.substitute(&reads.iter().map(constant).collect::<Vec<_>>());
        }
    }

    /// Follows no loop, and enters no function twice. Gives nothing once it can go no further.
    fn trace<'a>(
        &mut self,
        entry: FuncId,
        module: &Module,
        body_of: impl Fn(FuncId) -> Option<&'a Body>,
    ) -> Option<()> {
        let mut was_entered = vec![false; module.declarations.len()];
        let mut enter = |id: FuncId| {
            let is_new = !std::mem::replace(was_entered.get_mut(id.index())?, true);
            let (body, values) = (body_of(id)?, AHashMap::new());
            is_new.then_some(Frame { body, block: Block::ENTRY, next: 0, values })
        };
        let mut frames = vec![enter(entry)?];
        loop {
            let frame = frames.last_mut()?;
            let block = &frame.body[frame.block];
            let inst = block.insts.get(frame.next);
            frame.next += 1;
            match inst {
                Some(&Inst { op: Op::Call(callee), .. }) => frames.push(enter(callee)?),
                Some(inst) => {
                    let result = self.execute(inst, frame, module)?;
                    frame.values.insert(inst.result, result);
                }
                None if block.end.exit == Exit::Return => drop(frames.pop()),
                None => frame.leave_block()?,
            }
        }
    }

    fn execute(&mut self, inst: &Inst, frame: &Frame, module: &Module) -> Option<Known> {
        let facts: Vec<_> = inst.args.iter().map(|&arg| frame.fact(arg)).collect();
        if let Some(Simpler::Constant(constant)) = simplify(inst.op, &facts, module) {
            return Some(Known::Constant(constant));
        }
        match inst.op {
            Op::GetGlobal(id) => self.0[id.index()],
            Op::HasGlobal(id) => Some(Known::Constant(Constant::Bool(self.is_set(id)))),
            Op::InitGlobal(id) if !self.is_set(id) => {
                let is_constant = module.globals[id.index()].constant;
                let value = if is_constant { frame.known(inst.args[0]) } else { Known::Something };
                self.0[id.index()] = Some(value);
                Some(Known::Something)
            }
            Op::SetGlobal(id) => self.0[id.index()],
            Op::NewClosure(id) if inst.args.is_empty() => Some(Known::Function(id)),
            Op::NewDict => {
                let mut keys = facts.iter().step_by(2);
                keys.all(|key| matches!(key.ty(), Type::Int | Type::Text))
                    .then_some(Known::Something)
            }
            Op::DefineClass(id) if inst.args.iter().all(|&a| frame.known(a) == Known::Class) => {
                let is_class = module.templates.get(id.index())?.kind == TemplateKind::Class;
                Some(if is_class { Known::Class } else { Known::Something })
            }
            op => (!op.can_fault()).then_some(Known::Something),
        }
    }
}

impl Frame<'_> {
    fn known(&self, value: Value) -> Known {
        match value {
            Value::Const(constant) => Known::Constant(constant),
            Value::Ssa(id) => self.values.get(&id).copied().unwrap_or(Known::Something),
        }
    }

    fn fact(&self, value: Value) -> Fact {
        match self.known(value) {
            Known::Constant(constant) => Fact::Is(constant),
            _ => Fact::of(self.body.type_of(value)),
        }
    }

    /// Nothing that faults is traced, so a `Try` goes to the block that it covers.
    fn leave_block(&mut self) -> Option<()> {
        let end = &self.body[self.block].end;
        let edge = &end.edges[match end.exit {
            Exit::Jump | Exit::Try => 0,
            _ => edge_taken(&end.exit, self.fact(end.operand))?,
        }];
        if edge.target <= self.block {
            return None;
        }
        for (&param, &arg) in self.body[edge.target].params.iter().zip(&edge.args) {
            self.values.insert(param, self.known(arg));
        }
        (self.block, self.next) = (edge.target, 0);
        Some(())
    }
}

/// A call that would fault, or that would check its arguments' types, is left as it is.
fn call_directly(inst: &mut Inst, callee: FuncId, module: &Module) {
    let declaration = module.declaration(callee);
    let params = &declaration.signature.params;
    let count_fits =
        (declaration.required as usize..=params.len()).contains(&(inst.args.len() - 1));
    if count_fits && params.iter().all(|&ty| ty == Type::Any) {
        inst.op = Op::Call(callee);
        inst.args.remove(0);
        inst.args.resize(params.len(), Value::ABSENT);
    }
}
