//! The frames of a fiber that is not running.
//!
//! A layout may have a hundred thousand sleeping threads, each a call or two deep. So a shallow
//! stack is packed into one small allocation: for each frame a word that says where it is, and
//! then its slots. A deep one is not copied, but changes hands whole.

use railyard_bytecode::FuncId;

use crate::Value;
use crate::heap::Tracer;
use crate::interpreter::{Frame, Stack};
use crate::load::Image;
use crate::routine::Routine;

const MOST_SLOTS_TO_PACK: usize = 256;

pub(super) enum Parked<'h> {
    /// Before the first turn.
    Arguments(Box<[Value<'h>]>),
    /// Only the first `used` words. The room is kept for the next suspension.
    Packed {
        words: Box<[Value<'h>]>,
        used: u32,
    },
    Whole(Box<Stack<'h>>),
}

impl Default for Parked<'_> {
    fn default() -> Self {
        Parked::Packed { words: Box::default(), used: 0 }
    }
}

impl<'h> Parked<'h> {
    pub(super) fn bytes(&self) -> usize {
        match self {
            Parked::Arguments(words) | Parked::Packed { words, .. } => size_of_val(&**words),
            Parked::Whole(stack) => stack.bytes(),
        }
    }

    /// Takes every frame of `stack`.
    pub(super) fn park(&mut self, stack: &mut Stack<'h>, image: &Image<'h>) {
        let needed = stack.top(image) + stack.frames.len();
        if needed > MOST_SLOTS_TO_PACK {
            *self = Parked::Whole(Box::new(std::mem::take(stack)));
            return;
        }
        let mut words = match std::mem::take(self) {
            Parked::Packed { words, .. } if words.len() >= needed => words,
            _ => vec![Value::NULL; needed].into(),
        };
        let mut places = words.iter_mut();
        for frame in stack.frames.drain(..) {
            let routine = &image.routines[frame.function.index()];
            let word = routine.ready().word_at(frame.ip) as u64;
            let slots = &stack.slots[frame.base as usize..][..routine.frame_size.get().into()];
            let position = Value::from_bits(word << 32 | u64::from(frame.function.0));
            [position]
                .iter()
                .chain(slots)
                .zip(&mut places)
                .for_each(|(value, place)| *place = *value);
        }
        *self = Parked::Packed { words, used: needed as u32 };
    }

    /// Puts the frames back on `stack`, which has none.
    pub(super) fn unpark(&mut self, stack: &mut Stack<'h>, image: &Image<'h>) {
        match self {
            Parked::Arguments(_) => {}
            Parked::Whole(whole) => {
                std::mem::swap(stack, whole);
                *self = Parked::default();
            }
            Parked::Packed { words, used } => {
                let words = &words[..std::mem::take(used) as usize];
                stack.lengthen(words.len());
                let (mut at, mut base) = (0, 0);
                while let Some(&position) = words.get(at) {
                    let (routine, ip, size) = unpack(position, image);
                    stack.frames.push(Frame { ip, base: base as u32, function: routine.id });
                    stack.slots[base..][..size].copy_from_slice(&words[at + 1..][..size]);
                    (at, base) = (at + 1 + size, base + size);
                }
            }
        }
    }

    /// Each frame's function and the instruction that it is in, outermost first.
    pub(super) fn frames(&self, image: &Image<'h>) -> Vec<(FuncId, usize)> {
        let place = |routine: &Routine, ip| (routine.id, routine.ready().pc_before(ip));
        match self {
            Parked::Arguments(_) => Vec::new(),
            Parked::Whole(stack) => stack
                .frames
                .iter()
                .map(|it| place(&image.routines[it.function.index()], it.ip))
                .collect(),
            Parked::Packed { words, used } => {
                let mut rest = &words[..*used as usize];
                let frames = std::iter::from_fn(|| {
                    let (routine, ip, size) = unpack(*rest.first()?, image);
                    rest = &rest[1 + size..];
                    Some(place(routine, ip))
                });
                frames.collect()
            }
        }
    }

    pub(super) fn trace(&mut self, image: &Image<'h>, tracer: &mut Tracer<'_, 'h>) {
        match self {
            Parked::Arguments(arguments) => arguments.iter_mut().for_each(|it| tracer.visit(it)),
            Parked::Whole(stack) => stack.trace(image, tracer),
            Parked::Packed { words, used } => {
                let mut at = 0;
                while at < *used as usize {
                    let (routine, ip, size) = unpack(words[at], image);
                    routine.for_each_root(routine.ready().pc_before(ip), |slot| {
                        tracer.visit(&mut words[at + 1 + slot])
                    });
                    at += 1 + size;
                }
            }
        }
    }
}

/// A frame's function, where it goes on, and its size.
#[inline]
fn unpack<'i>(
    position: Value<'_>,
    image: &'i Image<'_>,
) -> (&'i Routine, *const std::cell::Cell<crate::interpreter::Exec>, usize) {
    let routine = &image.routines[position.bits() as u32 as usize];
    let ip = routine.ready().code.as_ptr().wrapping_add((position.bits() >> 32) as usize);
    (routine, ip, routine.frame_size.get().into())
}
