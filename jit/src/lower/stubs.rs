//! Small functions, made once, that keep every register and stand between cold paths and helpers.

use cranelift::codegen::isa::CallConv;
use cranelift::prelude::*;
use railyard_vm::tier::{Addresses, Header, Helper, WORD, YOUNG, bits};

use super::calls::COUNT;
use super::{TRUSTED, words_signature};
use crate::graph::{Action, Graph, Id};
use crate::live::Liveness;

/// The helpers that the graph calls only on cold paths.
pub fn cold_helpers(graph: &Graph, liveness: &Liveness) -> impl Iterator<Item = Helper> {
    let used = (0..).map(Id).zip(&graph.nodes).filter(|(id, _)| liveness.is_used(*id));
    used.filter_map(|(_, node)| match node.action {
        Action::Allocate(..) => Some(Helper::Allocate),
        Action::Reserve => Some(Helper::Reserve),
        Action::Store(_) if node.args.last().is_some_and(|&value| graph[value].is_reference) => {
            Some(Helper::Barrier)
        }
        _ => None,
    })
}

/// Builds a function that calls `helper` and keeps every register, so that a cold call costs the
/// hot path around it nothing. Such a function has no result: one that takes a link gives its
/// result in place of the link's count.
pub fn wrap_helper(b: &mut FunctionBuilder<'_>, helper: Helper, convention: CallConv) {
    let (args, signature) = (begin(b), b.import_signature(words_signature(convention, 2, true)));
    let address = b.ins().iconst(types::I64, helper.address() as i64);
    let call = b.ins().call_indirect(signature, address, &args);
    if helper != Helper::Barrier {
        let result = b.inst_results(call)[0];
        b.ins().store(TRUSTED, result, args[0], COUNT);
    }
    b.ins().return_(&[]);
}

/// Builds a function that does the barrier's usual work, which is to remember a slot for a young
/// object, and otherwise calls `wrapped`. It has only a few registers to keep.
pub fn short_cut_barrier(b: &mut FunctionBuilder<'_>, wrapped: *const u8, addresses: Addresses) {
    let args @ [slot, value] = begin(b);
    let [young, was_object, remember, has_room, long_way, done] =
        [(); 6].map(|()| b.create_block());
    let is_young = |b: &mut FunctionBuilder<'_>, object| {
        let colour = b.ins().load(types::I8, TRUSTED, object, Header::COLOUR_OFFSET as i32);
        b.ins().icmp_imm_u(IntCC::Equal, colour, i64::from(YOUNG))
    };
    let value_is_young = is_young(b, value);
    b.ins().brif(value_is_young, young, &[], long_way, &[]);

    b.switch_to_block(young);
    let previous = b.ins().load(types::I64, TRUSTED, slot, 0);
    let above = b.ins().iadd_imm_s(previous, -(bits::LOWEST_ADDRESS as i64));
    let is_no_object = b.ins().ushr_imm_u(above, i64::from(bits::ADDRESS_BITS));
    b.ins().brif(is_no_object, remember, &[], was_object, &[]);

    b.switch_to_block(was_object);
    let is_remembered = is_young(b, previous);
    b.ins().brif(is_remembered, done, &[], remember, &[]);

    b.switch_to_block(remember);
    let place = b.ins().iconst(types::I64, addresses.remembered_next as i64);
    let distance = addresses.remembered_end.wrapping_sub(addresses.remembered_next) as i32;
    let [next, end] = [0, distance].map(|at| b.ins().load(types::I64, TRUSTED, place, at));
    let is_full = b.ins().icmp(IntCC::Equal, next, end);
    b.ins().brif(is_full, long_way, &[], has_room, &[]);

    b.switch_to_block(has_room);
    b.ins().store(TRUSTED, slot, next, 0);
    let next = b.ins().iadd_imm_s(next, WORD as i64);
    b.ins().store(TRUSTED, next, place, 0);
    b.ins().jump(done, &[]);

    b.switch_to_block(long_way);
    let signature = b.import_signature(b.func.signature.clone());
    let address = b.ins().iconst(types::I64, wrapped as i64);
    b.ins().call_indirect(signature, address, &args);
    b.ins().jump(done, &[]);

    b.switch_to_block(done);
    b.ins().return_(&[]);
}

/// Gives the stub's two arguments.
fn begin(b: &mut FunctionBuilder<'_>) -> [Value; 2] {
    b.func.signature = words_signature(CallConv::PreserveAll, 2, false);
    let entry = b.create_block();
    b.append_block_params_for_function_params(entry);
    b.switch_to_block(entry);
    [0, 1].map(|at| b.block_params(entry)[at])
}
