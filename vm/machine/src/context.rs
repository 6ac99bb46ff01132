//! The machine's state, and the two handles on it.

use std::cell::Cell;
use std::io::{self, Write};

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use railyard_bytecode::FuncId;

use crate::data::TextCursor;
use crate::error::Pending;
use crate::heap::Heap;
use crate::interpreter::{ShapeCache, Stack};
use crate::load::Image;
use crate::native::Natives;
use crate::roots::Roots;
use crate::schedule::Scheduler;
use crate::services::Services;
use crate::shape::Shapes;
use crate::tier::Tiering;
use crate::{Clock, FailureKind, Interrupt, Value};

/// Library work pays a step for each so many elements, or for each so many bytes.
pub(crate) const ELEMENTS_PER_STEP: usize = 16;
pub(crate) const BYTES_PER_STEP: usize = 128;

/// One machine. It stays on the thread that made it.
pub struct Vm {
    /// Boxed, because compiled code holds the addresses of its fields.
    pub(crate) ctx: Box<Ctx<'static>>,
}

pub struct Options {
    /// A cap on the heap, the stacks and whatever natives charge, in bytes.
    pub max_memory: usize,
    /// A step is a call or a backward jump. Compiled code counts them only if there is a cap.
    pub max_steps: Option<u64>,
    pub clock: Clock,
    /// Collects after every operation that allocates, to expose a missing root or barrier.
    pub stress_collector: bool,
    /// Where scripts print.
    pub output: Box<dyn Write>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_memory: 2 << 30,
            max_steps: None,
            clock: Clock::Virtual,
            stress_collector: false,
            output: Box::new(io::stdout()),
        }
    }
}

/// The machine, as a native or a host works on it. Nothing here runs a script or the collector.
pub struct Ctx<'h> {
    pub(crate) stack: Stack<'h>,
    pub(crate) steps: Cell<u64>,
    /// The count at which the interpreter next stops, for the limit or to sample what is hot.
    pub(crate) checkpoint: u64,
    /// The count at which compiled code that counts steps next leaves.
    pub(crate) compiled_checkpoint: u64,
    pub(crate) max_steps: Option<u64>,
    /// Shared with each [`Halter`](crate::Halter).
    pub(crate) halt_reason: Option<Arc<OnceLock<String>>>,
    pub(crate) sampler: Option<Box<crate::sampler::Sampler>>,
    pub(crate) heap: Heap<'h>,
    pub(crate) pending: Pending<'h>,
    /// The function and the arguments of a call that is being set up.
    pub(crate) entering: FuncId,
    pub(crate) arguments: Vec<Value<'h>>,
    pub(crate) shape_cache: ShapeCache,
    pub(crate) image: Image<'h>,
    pub(crate) shapes: Shapes,
    pub(crate) natives: Natives<'h>,
    pub(crate) roots: Roots<'h>,
    pub(crate) scheduler: Scheduler<'h>,
    pub(crate) tiering: Tiering<'h>,
    pub(crate) hasher: ahash::RandomState,
    /// Random, so that a script cannot choose ints that collide.
    pub(crate) int_seed: u32,
    pub(crate) scratch_text: String,
    pub(crate) text_cursor: TextCursor<'h>,
    pub(crate) longest_pause: Duration,
    pub(crate) services: Services,
    output: Box<dyn Write>,
}

impl Vm {
    pub fn new(options: Options) -> Self {
        let hasher = ahash::RandomState::new();
        let mut ctx = Box::new(Ctx {
            stack: Stack::default(),
            steps: Cell::new(0),
            checkpoint: 0,
            compiled_checkpoint: 0,
            sampler: None,
            max_steps: options.max_steps,
            halt_reason: None,
            heap: Heap::new(options.max_memory, options.stress_collector),
            pending: Pending::Nothing,
            entering: FuncId(0),
            arguments: Vec::new(),
            shape_cache: ShapeCache::default(),
            image: Image::default(),
            shapes: Shapes::default(),
            natives: Natives::default(),
            roots: Roots::default(),
            scheduler: Scheduler::new(options.clock),
            tiering: Tiering::default(),
            int_seed: hasher.hash_one(0) as u32,
            hasher,
            scratch_text: String::new(),
            text_cursor: TextCursor::default(),
            longest_pause: Duration::ZERO,
            services: Services::default(),
            output: options.output,
        });
        ctx.set_checkpoint();
        Self { ctx }
    }

    /// Lends the machine to `work`, whose values cannot outlive it.
    pub fn enter<R>(&mut self, work: impl for<'h> FnOnce(&mut Ctx<'h>) -> R) -> R {
        work(&mut self.ctx)
    }
}

impl<'h> Ctx<'h> {
    /// Writes `line` and a line break to the output. A failure ends the run.
    pub fn print_line(&mut self, line: &[u8]) -> Result<(), Interrupt> {
        self.pay_for_bytes(line.len())?;
        let written = self.output.write_all(line).and_then(|()| self.output.write_all(b"\n"));
        written.map_err(|error| self.output_failed(&error))
    }

    pub fn flush_output(&mut self) -> Result<(), Interrupt> {
        self.output.flush().map_err(|error| self.output_failed(&error))
    }

    pub fn output(&mut self) -> &mut dyn Write {
        &mut self.output
    }

    fn output_failed(&mut self, error: &io::Error) -> Interrupt {
        self.halt(FailureKind::Fatal, format!("cannot write the output: {error}"))
    }

    /// Pays, before doing it, for work on `elements` values.
    #[inline(always)]
    pub fn pay_for_work(&mut self, elements: usize) -> Result<(), Interrupt> {
        self.pay_steps((elements / ELEMENTS_PER_STEP) as u64)
    }

    /// Pays, before doing it, for copying or scanning `bytes`.
    #[inline(always)]
    pub fn pay_for_bytes(&mut self, bytes: usize) -> Result<(), Interrupt> {
        self.pay_steps((bytes / BYTES_PER_STEP) as u64)
    }

    #[inline(always)]
    pub fn pay_steps(&mut self, steps: u64) -> Result<(), Interrupt> {
        if steps == 0 {
            return Ok(());
        }
        self.steps.set(self.steps.get().saturating_add(steps).min(u64::MAX / 2));
        self.check_step_limit()
    }

    /// Counts the steps for comparing `value`, if it is long text. The next step checks the limit.
    #[inline(always)]
    pub(crate) fn owe_for_comparing(&self, value: Value<'h>) {
        if let Some(text) = value.object_of(crate::heap::Kind::LongText) {
            self.steps.set(self.steps.get() + (text.length() / BYTES_PER_STEP) as u64);
        }
    }

    pub(crate) fn check_step_limit(&mut self) -> Result<(), Interrupt> {
        match self.max_steps.filter(|&limit| self.steps.get() > limit) {
            Some(limit) => {
                let message = format!("the script used up its limit of {limit} steps");
                Err(self.halt(FailureKind::Limit, message))
            }
            None => self.check_halt(),
        }
    }

    /// Steps so far. It includes those of compiled code only under a step limit.
    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// Counts memory that a native keeps outside the heap against the limit.
    pub fn charge_memory(&mut self, bytes: usize) -> Result<(), Interrupt> {
        self.heap.charge(bytes)
    }

    pub fn release_memory(&mut self, bytes: usize) {
        self.heap.external_bytes = self.heap.external_bytes.saturating_sub(bytes);
    }

    /// Refuses if a temporary of this size would break the memory limit.
    #[inline]
    pub fn check_memory(&mut self, bytes: usize) -> Result<(), Interrupt> {
        self.heap.admit(bytes)
    }

    /// All that the heap has handed out, in bytes.
    pub fn bytes_allocated(&self) -> u64 {
        self.heap.bytes_allocated()
    }

    /// The longest that one collection has taken.
    pub fn longest_pause(&self) -> Duration {
        self.longest_pause
    }

    /// What counts against the memory limit now, garbage included.
    pub fn memory_in_use(&self) -> usize {
        self.heap.bytes_in_use()
    }

    /// An int if it fits one.
    #[inline]
    pub fn new_long(&mut self, value: i64) -> Result<Value<'h>, Interrupt> {
        self.heap.long(value)
    }
}
