//! The graph, as Cranelift's IR.
//!
//! Most nodes become one Cranelift value. A reference that is live across a safepoint becomes a
//! variable instead, because it is read back from the frame's link afterwards.

mod calls;
mod exits;
mod heap;
mod strings;
mod stubs;
mod values;

use ahash::AHashMap;
use cranelift::codegen::ir::{BlockArg, BlockCall, SigRef, StackSlot};
use cranelift::codegen::isa::CallConv;
use cranelift::prelude::*;
use railyard_vm::tier::{
    Addresses, BYTES_PER_HIDDEN_FRAME, Exit, Form, Helper, REGISTER_ARGUMENTS, UnitId, WORD,
};

pub use stubs::{cold_helpers, short_cut_barrier, wrap_helper};

use crate::graph::{Action, BlockId, End, Graph, Id};
use crate::live::Liveness;

/// The machine that the code is for.
pub struct Target<'a> {
    pub convention: CallConv,
    pub wrapped: &'a [(Helper, *const u8)],
    pub addresses: Addresses,
    pub unit: UnitId,
}

struct Lowerer<'a, 'f> {
    b: &'a mut FunctionBuilder<'f>,
    graph: &'a Graph,
    liveness: &'a Liveness,
    target: &'a Target<'a>,
    homes: Vec<Home>,
    blocks: Vec<Option<Block>>,
    exit_blocks: Vec<Option<Block>>,
    /// Those whose blocks are still empty, each with the references that are in the link already.
    pending_exits: Vec<(crate::graph::ExitId, &'a [Id])>,
    signatures: AHashMap<(usize, bool), SigRef>,
    /// The frame's link, with the values after it, and room for a helper's slice.
    link: StackSlot,
    operands: StackSlot,
    /// The caller's link, the routine or a loop's slots, and then the arguments.
    params: Vec<Value>,
    kept: Kept,
    /// The last subtraction made in this block of the graph.
    last_difference: Option<((Value, u64), Value)>,
}

#[derive(Clone, Copy)]
enum Home {
    Unset,
    Value(Value),
    Variable(Variable),
}

/// Shapes, each with a helper's answer for it.
type AnswerTable = [[std::cell::Cell<u64>; 2]; 256];

/// What must last as long as the code does.
#[derive(Default)]
#[expect(clippy::vec_box, reason = "code holds their addresses")]
pub struct Kept {
    exits: Vec<Box<Exit>>,
    tables: Vec<Box<AnswerTable>>,
}

impl Kept {
    pub fn bytes(&self) -> usize {
        self.exits.iter().map(|exit| exit.bytes()).sum::<usize>()
            + self.tables.len() * size_of::<AnswerTable>()
    }
}

pub fn lower(
    b: &mut FunctionBuilder<'_>,
    graph: &Graph,
    liveness: &Liveness,
    target: &Target<'_>,
) -> Kept {
    b.func.signature = words_signature(target.convention, 2 + REGISTER_ARGUMENTS, true);
    let mut slot = |size: usize| {
        b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size as u32, 3))
    };
    let (link, operands) = (slot(graph.depth * BYTES_PER_HIDDEN_FRAME), slot(0));
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    let params = b.block_params(entry).to_vec();

    let mut homes = vec![Home::Unset; graph.nodes.len()];
    for &root in liveness.roots.values().flatten() {
        if matches!(homes[root.0 as usize], Home::Unset) {
            homes[root.0 as usize] = Home::Variable(b.declare_var(types::I64));
        }
    }
    let mut lowerer = Lowerer {
        b,
        graph,
        liveness,
        target,
        homes,
        blocks: vec![None; graph.blocks.len()],
        exit_blocks: vec![None; graph.exits.len()],
        pending_exits: Vec::new(),
        signatures: AHashMap::new(),
        link,
        operands,
        params,
        last_difference: None,
        kept: Kept::default(),
    };
    lowerer.blocks[0] = Some(entry);
    (0..graph.blocks.len() as u32).map(BlockId).for_each(|block| lowerer.lower_block(block));
    lowerer.lower_exits();
    lowerer.kept
}

fn words_signature(convention: CallConv, params: usize, has_result: bool) -> Signature {
    let word = AbiParam::new(types::I64);
    Signature {
        params: vec![word; params],
        returns: has_result.then_some(word).into_iter().collect(),
        call_conv: convention,
    }
}

fn type_of(form: Form) -> Type {
    match form {
        Form::Boxed => types::I64,
        Form::Bool => types::I8,
        Form::Int => types::I32,
        Form::Single => types::F32,
        Form::Float => types::F64,
    }
}

/// For memory that is there, and aligned.
const TRUSTED: MemFlagsData = MemFlagsData::trusted();

impl Lowerer<'_, '_> {
    fn lower_block(&mut self, id: BlockId) {
        // Blocks come after those that jump to them, so one that nothing has named is skipped over.
        let Some(block) = self.blocks[id.0 as usize] else { return };
        self.b.switch_to_block(block);
        self.last_difference = None;
        let graph = self.graph;
        let params = graph[id].params.iter().filter(|&&param| self.liveness.is_used(param));
        for (&param, value) in params.zip(self.b.block_params(block).to_vec()) {
            self.define(param, value);
        }
        if id == Graph::ENTRY {
            self.start_link();
        }
        for &node in graph[id].nodes.iter().filter(|&&node| self.liveness.is_used(node)) {
            if let Some(value) = self.lower_node(node) {
                self.define(node, value);
            }
        }
        self.lower_end(&graph[id].end);
    }

    fn lower_node(&mut self, id: Id) -> Option<Value> {
        let node = &self.graph[id];
        match node.action {
            Action::Argument(at) => return Some(self.argument(at as usize)),
            Action::FrameSlot(offset) => {
                return Some(self.b.ins().load(types::I64, TRUSTED, self.params[1], offset as i32));
            }
            Action::Load(access) => return Some(self.load(node, access)),
            Action::Allocate(kind, shape) => return Some(self.allocate(id, kind, shape)),
            Action::Call | Action::CallHelper(..) => return Some(self.call(id)),
            Action::Store(access) => self.store(node, access),
            Action::Reserve => self.reserve(id),
            Action::Guard(wanted) => {
                let condition = self.value(node.args[0]);
                self.leave_unless(condition, wanted, id);
            }
            Action::CheckStack => {
                let limit = self.load_from(types::I64, self.target.addresses.stack_limit);
                let pointer = self.b.ins().get_stack_pointer(types::I64);
                let has_room = self.b.ins().icmp(IntCC::UnsignedGreaterThan, pointer, limit);
                self.leave_unless(has_room, true, id);
            }
            Action::Step => {
                let counter = self.word(self.target.addresses.steps as u64);
                let steps = self.b.ins().load(types::I64, TRUSTED, counter, 0);
                let steps = self.b.ins().iadd_imm_s(steps, 1);
                self.b.ins().store(TRUSTED, steps, counter, 0);
                let distance =
                    self.target.addresses.checkpoint.wrapping_sub(self.target.addresses.steps);
                let checkpoint = self.b.ins().load(types::I64, TRUSTED, counter, distance as i32);
                let is_within = self.b.ins().icmp(IntCC::UnsignedLessThan, steps, checkpoint);
                self.leave_unless(is_within, true, id);
            }
            _ => return Some(self.compute(node)),
        }
        None
    }

    fn argument(&mut self, at: usize) -> Value {
        match at.checked_sub(REGISTER_ARGUMENTS) {
            None => self.params[2 + at],
            Some(extra) => {
                self.load_from(types::I64, self.target.addresses.extra_arguments + extra * WORD)
            }
        }
    }

    fn lower_end(&mut self, end: &End) {
        match end {
            End::Open => unreachable!("every path is ended"),
            End::Jump(target, args) => {
                let (block, args) = self.jump_to(*target, args);
                self.b.ins().jump(block, &args);
            }
            End::Branch(condition, yes, no) => {
                let ((yes, yes_args), (no, no_args)) = (self.edge_to(*yes), self.edge_to(*no));
                let condition = self.value(*condition);
                self.b.ins().brif(condition, yes, &yes_args, no, &no_args);
            }
            End::Switch(index, targets) => {
                let calls: Vec<BlockCall> = (targets.iter())
                    .map(|&target| {
                        let block = self.block(target);
                        self.b.func.dfg.block_call(block, &[])
                    })
                    .collect();
                let (&otherwise, cases) = calls.split_last().expect("there is a default");
                let (table, index) = (
                    self.b.create_jump_table(JumpTableData::new(otherwise, cases)),
                    self.value(*index),
                );
                self.b.ins().br_table(index, table);
            }
            End::Return(value) => {
                let value = self.value(*value);
                self.b.ins().return_(&[value]);
            }
            End::Exit(exit) => {
                let block = self.exit_block(*exit, &[]);
                self.b.ins().jump(block, &[]);
            }
        }
    }

    /// Skips a branch's target if all that it does is jump or leave.
    fn edge_to(&mut self, target: BlockId) -> (Block, Vec<BlockArg>) {
        let block = &self.graph[target];
        match &block.end {
            _ if block.nodes.iter().any(|&node| self.liveness.is_used(node)) => {
                (self.block(target), Vec::new())
            }
            End::Jump(next, args) => self.jump_to(*next, args),
            End::Exit(exit) => (self.exit_block(*exit, &[]), Vec::new()),
            _ => (self.block(target), Vec::new()),
        }
    }

    fn jump_to(&mut self, target: BlockId, args: &[Id]) -> (Block, Vec<BlockArg>) {
        let args = self.liveness.used_arguments(self.graph, target, args);
        (self.block(target), args.into_iter().map(|arg| self.value(arg).into()).collect())
    }

    fn block(&mut self, id: BlockId) -> Block {
        *self.blocks[id.0 as usize].get_or_insert_with(|| {
            let block = self.b.create_block();
            for &param in
                self.graph[id].params.iter().filter(|&&param| self.liveness.is_used(param))
            {
                self.b.append_block_param(block, type_of(self.graph[param].form));
            }
            block
        })
    }

    fn define(&mut self, id: Id, value: Value) {
        match self.homes[id.0 as usize] {
            Home::Variable(variable) => self.b.def_var(variable, value),
            _ => self.homes[id.0 as usize] = Home::Value(value),
        }
    }

    fn value(&mut self, id: Id) -> Value {
        match self.homes[id.0 as usize] {
            Home::Value(value) => value,
            Home::Variable(variable) => self.b.use_var(variable),
            // Made again at each use, so that it holds no register in between.
            Home::Unset => self.constant(&self.graph[id]),
        }
    }

    fn word(&mut self, word: u64) -> Value {
        self.b.ins().iconst(types::I64, word as i64)
    }

    fn load_from(&mut self, ty: Type, address: usize) -> Value {
        let address = self.word(address as u64);
        self.b.ins().load(ty, TRUSTED, address, 0)
    }

    /// Goes to `other` unless `condition` is as `wanted`, and carries on in a new block if it is.
    fn stay_if(&mut self, condition: Value, wanted: bool, other: Block, args: &[BlockArg]) {
        let next = self.b.create_block();
        match wanted {
            true => self.b.ins().brif(condition, next, &[], other, args),
            false => self.b.ins().brif(condition, other, args, next, &[]),
        };
        self.b.seal_block(next);
        self.b.switch_to_block(next);
    }

    /// Jumps to `join`, which has no other jumps still to come, and carries on there.
    fn rejoin(&mut self, join: Block, args: &[BlockArg]) {
        self.b.ins().jump(join, args);
        self.b.seal_block(join);
        self.b.switch_to_block(join);
    }

    fn join_with(&mut self, ty: Type) -> (Block, Value) {
        let block = self.b.create_block();
        (block, self.b.append_block_param(block, ty))
    }

    fn mark_cold(&mut self) {
        let block = self.b.current_block().expect("a block is being filled");
        self.b.set_cold_block(block);
    }

    fn widen(&mut self, slot: StackSlot, bytes: usize) {
        let size = &mut self.b.func.sized_stack_slots[slot].size;
        *size = (*size).max(bytes as u32);
    }
}
