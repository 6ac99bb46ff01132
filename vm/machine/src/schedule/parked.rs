//! The frames of a fiber that is not running.
//!
//! A layout may have a hundred thousand sleeping threads, each a call or two deep. So a shallow
//! stack is packed into one small allocation: for each frame a word that says where it is, and
//! then its closure and registers. A deep one is not copied, but changes hands whole.

use railyard_bytecode::FuncId;

use crate::Value;
use crate::heap::Tracer;
use crate::interpreter::{FIRST_REGISTER, Frame, Stack};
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

    /// Takes every frame of `stack`, and gives how many more bytes the two now take.
    #[inline]
    pub(super) fn park(&mut self, stack: &mut Stack<'h>, image: &Image<'h>) -> isize {
        let routine = |frame: &Frame| &*image.routines[frame.function.index()];
        let needed = stack.frames.iter().map(|frame| 1 + kept_slots(routine(frame))).sum();
        let growth = match self {
            Parked::Packed { words, .. } if words.len() >= needed => 0,
            _ => self.make_room(stack, needed),
        };
        if let Parked::Packed { words, used } = self {
            for frame in &stack.frames {
                let (routine, at) = (routine(frame), *used as usize);
                let (word, size) = (routine.ready().word_at(frame.ip) as u64, kept_slots(routine));
                words[at] = Value::from_bits(word << 32 | u64::from(frame.function.0));
                words[at + 1..][..size]
                    .copy_from_slice(&stack.slots[frame.base as usize..][..size]);
                *used += 1 + size as u32;
            }
            stack.frames.clear();
        }
        growth
    }

    #[inline(never)]
    fn make_room(&mut self, stack: &mut Stack<'h>, words: usize) -> isize {
        let before = self.bytes() + stack.bytes();
        *self = match words {
            ..=MOST_SLOTS_TO_PACK => {
                Parked::Packed { words: vec![Value::NULL; words].into(), used: 0 }
            }
            _ => Parked::Whole(Box::new(std::mem::take(stack))),
        };
        (self.bytes() + stack.bytes()) as isize - before as isize
    }

    /// Puts the frames back on `stack`, which has none, and gives how many more bytes the two take.
    #[inline]
    pub(super) fn unpark(&mut self, stack: &mut Stack<'h>, image: &Image<'h>) -> isize {
        let before = stack.bytes() as isize;
        match self {
            Parked::Arguments(_) => 0,
            Parked::Whole(whole) => {
                std::mem::swap(stack, whole);
                *self = Parked::default();
                -before
            }
            Parked::Packed { words, used } => {
                let (mut words, mut base) = (&words[..std::mem::take(used) as usize], 0);
                while let Some((&position, rest)) = words.split_first() {
                    let (routine, ip, size) = unpack(position, image);
                    let end = base + usize::from(routine.frame_size.get());
                    stack.lengthen(end);
                    stack.frames.push(Frame { ip, base: base as u32, function: routine.id });
                    stack.slots[base..][..size].copy_from_slice(&rest[..size]);
                    (words, base) = (&rest[size..], end);
                }
                stack.bytes() as isize - before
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

/// The slots after the registers hold nothing once an instruction is under way.
#[inline]
fn kept_slots(routine: &Routine) -> usize {
    usize::from(FIRST_REGISTER) + routine.function.registers.len()
}

/// A frame's function, where it goes on, and how many slots it has kept.
#[inline]
fn unpack<'i>(
    position: Value<'_>,
    image: &'i Image<'_>,
) -> (&'i Routine, *const std::cell::Cell<crate::interpreter::Exec>, usize) {
    let routine = &image.routines[position.bits() as u32 as usize];
    let ip = routine.ready().code.as_ptr().wrapping_add((position.bits() >> 32) as usize);
    (routine, ip, kept_slots(routine))
}
