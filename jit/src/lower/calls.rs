//! Calls, and the link that shows the collector a frame's references while one is under way.

use cranelift::codegen::isa::CallConv;
use cranelift::prelude::*;
use railyard_vm::tier::{Header, Helper, Link, Profile, REGISTER_ARGUMENTS, WORD, bits};

use super::{AnswerTable, Lowerer, TRUSTED, words_signature};
use crate::graph::{Action, Id};

pub const COUNT: i32 = std::mem::offset_of!(Link, count) as i32;

/// Where the value at `index` lies in a link.
pub fn link_offset(index: usize) -> usize {
    size_of::<Link>() + index * WORD
}

impl<'a> Lowerer<'a, '_> {
    /// The caller's link goes to memory at once, where it needs no register.
    pub(super) fn start_link(&mut self) {
        self.b.ins().stack_store(types::I64, self.params[0], self.link, 0);
    }

    pub(super) fn call(&mut self, id: Id) -> Value {
        let node = &self.graph[id];
        let mut args: Vec<_> = node.args.iter().map(|&arg| self.value(arg)).collect();
        let (link, roots) = self.save_roots(id);
        let result = match node.action {
            Action::CallHelper(helper, leading) => {
                let slice = args.split_off(leading.into());
                args.insert(0, link);
                if helper != Helper::DictSet {
                    self.widen(self.operands, slice.len().max(1) * WORD);
                    for (at, &value) in slice.iter().enumerate() {
                        self.b.ins().stack_store(
                            types::I64,
                            value,
                            self.operands,
                            (at * WORD) as i32,
                        );
                    }
                    args.extend([
                        self.b.ins().stack_addr(types::I64, self.operands, 0),
                        self.word(slice.len() as u64),
                    ]);
                }
                self.call_helper(helper, &args)
            }
            _ => {
                args.insert(0, link);
                for (at, value) in
                    args.split_off(args.len().min(2 + REGISTER_ARGUMENTS)).into_iter().enumerate()
                {
                    let place =
                        self.word((self.target.addresses.extra_arguments + at * WORD) as u64);
                    self.b.ins().store(TRUSTED, value, place, 0);
                }
                let code =
                    self.b.ins().load(types::I64, TRUSTED, args[1], Profile::ENTRY_OFFSET as i32);
                self.call_address(code, &args, false).expect("it has a result")
            }
        };
        let interrupted = self.exit_block(node.exit.expect("a call has an exit"), roots);
        let is_interrupted =
            self.b.ins().icmp_imm_s(IntCC::Equal, result, bits::INTERRUPTED as i64);
        self.stay_if(is_interrupted, false, interrupted, &[]);
        self.restore_roots(roots);
        result
    }

    /// On a cold path, calls a helper that may collect, and leaves if it gives zero.
    pub(super) fn collect_in_passing(&mut self, id: Id, helper: Helper, argument: Value) -> Value {
        self.mark_cold();
        let (link, roots) = self.save_roots(id);
        self.call_wrapped(helper, [link, argument]);
        let result = self.b.ins().stack_load(types::I64, types::I64, self.link, COUNT);
        self.restore_roots(roots);
        self.leave_unless(result, true, id);
        self.mark_cold();
        result
    }

    fn save_roots(&mut self, safepoint: Id) -> (Value, &'a [Id]) {
        let roots = &self.liveness.roots[&safepoint][..];
        self.widen(self.link, link_offset(roots.len()));
        for (index, &root) in roots.iter().enumerate() {
            let value = self.value(root);
            self.b.ins().stack_store(types::I64, value, self.link, link_offset(index) as i32);
        }
        let count = self.word(roots.len() as u64);
        self.b.ins().stack_store(types::I64, count, self.link, COUNT);
        (self.b.ins().stack_addr(types::I64, self.link, 0), roots)
    }

    fn restore_roots(&mut self, roots: &[Id]) {
        for (index, &root) in roots.iter().enumerate() {
            let value = self.b.ins().stack_load(
                types::I64,
                types::I64,
                self.link,
                link_offset(index) as i32,
            );
            self.define(root, value);
        }
    }

    /// The table starts as zeros, which say that the blank's shape gives zero, as it does.
    pub(super) fn ask_once(&mut self, helper: Helper, args: &[Value]) -> Value {
        let table: Box<AnswerTable> = Box::new(std::array::from_fn(|_| Default::default()));
        let (start, object) = (self.word(table.as_ptr() as u64), self.object_or_blank(args[1]));
        let shape = self.b.ins().uload32(TRUSTED, object, Header::SHAPE_OFFSET as i32);
        let index = self.b.ins().band_imm_u(shape, table.len() as i64 - 1);
        let offset = self.b.ins().ishl_imm_u(index, size_of_val(&table[0]).ilog2() as i64);
        self.kept.tables.push(table);
        let entry = self.b.ins().iadd(start, offset);
        let [known, answer] =
            [0, WORD].map(|at| self.b.ins().load(types::I64, TRUSTED, entry, at as i32));
        let (join, result) = self.join_with(types::I64);
        let is_known = self.b.ins().icmp(IntCC::Equal, known, shape);
        self.stay_if(is_known, false, join, &[answer.into()]);
        self.mark_cold();
        let answer = self.call_helper(helper, args);
        self.b.ins().store(TRUSTED, shape, entry, 0);
        self.b.ins().store(TRUSTED, answer, entry, WORD as i32);
        self.rejoin(join, &[answer.into()]);
        result
    }

    pub(super) fn call_helper(&mut self, helper: Helper, args: &[Value]) -> Value {
        let address = self.word(helper.address() as u64);
        self.call_address(address, args, false).expect("it has a result")
    }

    pub(super) fn call_wrapped(&mut self, helper: Helper, args: [Value; 2]) {
        let (_, address) = self
            .target
            .wrapped
            .iter()
            .find(|(known, _)| *known == helper)
            .expect("`cold_helpers` named it");
        let address = self.word(*address as u64);
        self.call_address(address, &args, true);
    }

    fn call_address(&mut self, address: Value, args: &[Value], is_wrapped: bool) -> Option<Value> {
        let convention = if is_wrapped { CallConv::PreserveAll } else { self.target.convention };
        let signature = *(self.signatures.entry((args.len(), is_wrapped))).or_insert_with(|| {
            self.b.import_signature(words_signature(convention, args.len(), !is_wrapped))
        });
        let call = self.b.ins().call_indirect(signature, address, args);
        self.b.inst_results(call).first().copied()
    }
}
