//! A sampling profiler for both tiers.
//!
//! Every so many steps the running fiber's stack is noted, and is charged with the time since the
//! last sample. Compiled frames move into the fiber first, as they do for a suspension, so a
//! sample sees inlined calls too.

use std::time::{Duration, Instant};

use ahash::AHashMap;
use railyard_bytecode::FuncId;

use crate::{Ctx, TraceEntry};

/// A short run is sampled at every step. The gap then grows, to keep about this many samples
/// for the run so far, until it is wide enough to cost little.
const WANTED_SAMPLES: u64 = 500;
const WIDEST_GAP: u64 = 40_000;
/// Of a deeper stack, the innermost frames are kept.
const DEEPEST: usize = 128;

/// The time that scripts spent under one stack of calls.
pub struct Sample {
    /// Innermost first, without the frames of libraries.
    pub stack: Vec<TraceEntry>,
    pub time: Duration,
}

pub(crate) struct Sampler {
    /// The count of steps at which the next sample is due.
    pub(crate) due: u64,
    since: Instant,
    /// Each stack as functions and instructions.
    times: AHashMap<Vec<(FuncId, u32)>, Duration>,
    /// Time that fibers ran for after their last sample.
    unsampled: Duration,
}

impl Ctx<'_> {
    /// Starts profiling. Code that has been compiled already is not sampled.
    pub fn start_sampling(&mut self) {
        let (due, since) = (self.steps(), Instant::now());
        self.sampler = Some(Box::new(Sampler {
            due,
            since,
            times: AHashMap::new(),
            unsampled: Duration::ZERO,
        }));
        self.set_checkpoint();
    }

    /// In no order.
    pub fn samples(&self) -> impl Iterator<Item = Sample> {
        self.sampler.iter().flat_map(|sampler| &sampler.times).map(|(stack, &time)| Sample {
            stack: stack
                .iter()
                .map(|&(function, pc)| self.trace_entry(function, pc as usize))
                .collect(),
            time,
        })
    }

    #[inline]
    pub(crate) fn is_sample_due(&self) -> bool {
        self.sampler.as_ref().is_some_and(|sampler| self.steps() >= sampler.due)
    }

    /// Counts only the time for which `work` runs, and not what passes between fibers' turns.
    #[inline]
    pub(crate) fn timed<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        self.sampler.iter_mut().for_each(|sampler| sampler.since = Instant::now());
        let result = work(self);
        self.sampler.iter_mut().for_each(|sampler| sampler.unsampled += sampler.since.elapsed());
        result
    }

    /// Every frame is in the fiber, and the top one is about to run an instruction.
    pub(crate) fn sample_stack_if_due(&mut self) {
        let (steps, is_due) = (self.steps(), self.is_sample_due());
        let Some(sampler) = self.sampler.as_mut().filter(|_| is_due) else { return };
        let time = sampler.since.elapsed() + std::mem::take(&mut sampler.unsampled);
        let frames = self.stack.frames.iter().rev().enumerate();
        let stack = frames.filter_map(|(depth, frame)| {
            let routine = &self.image.routines[frame.function.index()];
            let pc = routine.ready().pc_before(frame.ip.wrapping_add(usize::from(depth == 0)));
            (!routine.function.is_library).then_some((frame.function, pc as u32))
        });
        *sampler.times.entry(stack.take(DEEPEST).collect()).or_default() += time;
        // A gap that varies does not fall in step with a loop.
        let gap = (steps / WANTED_SAMPLES).min(WIDEST_GAP);
        sampler.due = steps + 1 + gap / 2 + self.hasher.hash_one(steps) % (gap + 1);
        sampler.since = Instant::now();
        self.set_checkpoint();
    }
}
