//! Cranelift, and the memory of the code that it makes.

#![allow(unsafe_code)]

use cranelift::codegen::Context;
use cranelift::codegen::isa::CallConv;
use cranelift::prelude::*;
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use railyard_vm::tier::{Compiled, Helper, Profile};

use crate::graph::Graph;
use crate::live::Liveness;
use crate::lower;

/// Code is only freed with its machine, so past this much nothing more is compiled.
const MOST_CODE_BYTES: usize = 64 << 20;
/// Each function's memory is made executable on its own.
const PAGE_BYTES: usize = 4096;

pub struct Backend {
    /// Only taken to be freed.
    module: Option<JITModule>,
    context: Context,
    scratch: FunctionBuilderContext,
    pub convention: CallConv,
    /// The helpers on cold paths, wrapped so that they keep every register.
    wrapped: Vec<(Helper, *const u8)>,
    kept: Vec<lower::Kept>,
    code_bytes: usize,
}

impl Backend {
    /// Nothing if Cranelift cannot make code for this processor.
    pub fn new() -> Option<Self> {
        let mut flags = settings::builder();
        for (name, value) in [
            // The lifter has done what the optimiser would, so that would only add to compile times.
            ("opt_level", "none"),
            ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
            ("enable_probestack", "true"),
            ("probestack_strategy", "inline"),
            ("unwind_info", "false"),
        ] {
            flags.set(name, value).ok()?;
        }
        let isa = cranelift::native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let convention =
            if cfg!(target_arch = "x86_64") { CallConv::SystemV } else { isa.default_call_conv() };
        (isa.pointer_type() == types::I64).then(|| Self {
            module: Some(JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()))),
            context: Context::new(),
            scratch: FunctionBuilderContext::new(),
            convention,
            wrapped: Vec::new(),
            kept: Vec::new(),
            code_bytes: 0,
        })
    }

    pub fn compile(
        &mut self,
        profile: &mut Profile<'_>,
        graph: &Graph,
    ) -> Result<Compiled, &'static str> {
        if self.code_bytes > MOST_CODE_BYTES {
            return Err("there is no room for more code");
        }
        let liveness = Liveness::of(graph).ok_or(crate::TOO_LARGE)?;
        for helper in lower::cold_helpers(graph, &liveness) {
            if self.wrapped.iter().all(|&(known, _)| known != helper) {
                let (convention, addresses) = (self.convention, profile.addresses());
                let mut address = self.define(|b| lower::wrap_helper(b, helper, convention))?;
                if helper == Helper::Barrier {
                    address = self.define(|b| lower::short_cut_barrier(b, address, addresses))?;
                }
                self.wrapped.push((helper, address));
            }
        }
        let (convention, wrapped) = (self.convention, self.wrapped.clone());
        let target = lower::Target {
            convention,
            wrapped: &wrapped,
            addresses: profile.addresses(),
            unit: profile.unit(),
        };
        let mut kept = lower::Kept::default();
        let address =
            self.define(|builder| kept = lower::lower(builder, graph, &liveness, &target))?;
        self.code_bytes += kept.bytes();
        self.kept.push(kept);
        Ok(Compiled { address, size: liveness.used_count() as u32 })
    }

    fn define(
        &mut self,
        build: impl FnOnce(&mut FunctionBuilder<'_>),
    ) -> Result<*const u8, &'static str> {
        let module = self.module.as_mut().expect("it is there until the drop");
        self.context.clear();
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.scratch);
        build(&mut builder);
        builder.seal_all_blocks();
        builder.finalize(module.target_config());

        let id = module
            .declare_anonymous_function(&self.context.func.signature)
            .map_err(|_| "it cannot be declared")?;
        let defined = module.define_function(id, &mut self.context);
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", self.context.func.display());
        defined.map_err(|_| "Cranelift refused it")?;
        module.finalize_definitions().map_err(|_| "the system refused executable memory")?;

        let size = self.context.compiled_code().map_or(0, |code| code.code_buffer().len());
        self.code_bytes += size.next_multiple_of(PAGE_BYTES);
        Ok(module.get_finalized_function(id))
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: the machine owns its compiler, and drops it only when it is dropped itself.
            unsafe { module.free_memory() }
        }
    }
}
