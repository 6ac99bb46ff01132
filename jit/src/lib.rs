//! Railyard's JIT: from verified bytecode, and what the interpreter saw of it, to native code.
//!
//! `lift` walks the bytecode once, forwards, and optimises as it builds a `graph`: it inlines,
//! folds, unboxes, drops repeated guards and loads, hoists what a loop does not change, and puts
//! off making an object until it escapes. `live` finds what is used, and which references each
//! call must show the collector. `lower` hands the result to Cranelift.

mod backend;
mod graph;
mod lift;
mod live;
mod lower;

use std::io::Write;
use std::time::Instant;

use railyard_bytecode::FuncId;
use railyard_vm::tier::{Compiled, Compiler, Exit, Profile};

use backend::Backend;

const TOO_LARGE: &str = "it is too large";

/// A compiler for one machine. It costs nothing until something is hot.
#[derive(Default)]
pub struct Jit {
    /// Made at first use. Nothing inside means that this processor cannot have one.
    backend: Option<Option<Backend>>,
    log: Option<Box<dyn Write>>,
}

impl Jit {
    /// Makes it say what it compiles, and which guards make it give code up.
    #[must_use]
    pub fn with_log(self, log: Box<dyn Write>) -> Self {
        Self { log: Some(log), ..self }
    }

    fn log(&mut self, line: impl FnOnce() -> String) {
        if let Some(log) = &mut self.log {
            // A log that cannot be written is no reason to stop a script.
            let _ = writeln!(log, "jit: {}", line());
        }
    }
}

#[allow(unsafe_code)]
// SAFETY: `lift` guards each guess and leaves through an exit when one fails, `live` and `lower`
// put every live reference in the frame's link around each call that may collect, and the backend
// keeps code and exits until it is dropped.
unsafe impl Compiler for Jit {
    fn compile(
        &mut self,
        profile: &mut Profile<'_>,
        function: FuncId,
        loop_head: Option<usize>,
    ) -> Option<Compiled> {
        let started = Instant::now();
        let backend = self.backend.get_or_insert_with(Backend::new).as_mut()?;
        let outcome = lift::lift(profile, function, loop_head)
            .and_then(|graph| backend.compile(profile, &graph));
        self.log(|| {
            let what = if loop_head.is_some() { "a loop in " } else { "" };
            let place = profile.place(function, loop_head.unwrap_or(0));
            let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
            match &outcome {
                Ok(code) => {
                    format!("compiled {what}{place}: {} nodes in {milliseconds:.2} ms", code.size)
                }
                Err(reason) => format!("left {what}{place} to the interpreter: {reason}"),
            }
        });
        outcome.ok()
    }

    fn discarded(&mut self, profile: &mut Profile<'_>, exit: &Exit) {
        self.log(|| {
            let mut places: Vec<_> =
                exit.guards.iter().map(|&(id, pc)| profile.place(id, pc as usize)).collect();
            places.dedup();
            let owner = profile.name(profile.function(exit.frames[0].function).name);
            format!("gave up code for {owner}: a guard kept failing in {}", places.join(" or "))
        });
    }
}
