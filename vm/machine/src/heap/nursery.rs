//! Where objects are born. Compiled code bumps `top` against `limit` inline.

use super::WORD;
use super::old::Chunk;

/// Small enough to stay in a second-level cache.
const LEAST_WORDS: usize = (512 << 10) / WORD;
/// Bounds the pause when everything survives.
const MOST_WORDS: usize = (2 << 20) / WORD;
const OVERFLOW_WORDS: usize = (32 << 10) / WORD;

pub(crate) struct Nursery {
    pub(crate) top: *mut u64,
    pub(crate) limit: *mut u64,
    main: Option<Chunk>,
    /// Taken since the main chunk filled, until the next collection.
    overflow: Vec<Chunk>,
    overflow_words: usize,
    /// How much of the main chunk is in use. The rest is never touched, and costs nothing.
    words: usize,
}

impl Nursery {
    /// Under stress it has no room at all, so that every allocation takes the slow path.
    pub(super) fn new(memory_limit: usize, stress: bool) -> Self {
        let most_words = if stress { 0 } else { MOST_WORDS.min(memory_limit / 8 / WORD) };
        let main = (most_words > 0).then(|| Chunk::new(most_words)).flatten();
        let (top, limit, overflow) = Default::default();
        let mut nursery = Self { top, limit, main, overflow, overflow_words: 0, words: 0 };
        nursery.reset(0, false);
        nursery
    }

    #[inline(always)]
    pub(super) fn bump(&mut self, words: usize) -> Option<*mut u64> {
        let (start, end) = (self.top, self.top.wrapping_add(words));
        (end <= self.limit).then(|| {
            self.top = end;
            start
        })
    }

    pub(super) fn overflow(&mut self, words: usize) -> Option<*mut u64> {
        let chunk = Chunk::new(words.max(OVERFLOW_WORDS.min(self.words / 4)))?;
        (self.top, self.limit) = (chunk.start(), chunk.end());
        self.overflow_words += chunk.words();
        self.overflow.push(chunk);
        self.bump(words)
    }

    pub(super) fn capacity_bytes(&self) -> usize {
        self.words * WORD
    }

    pub(super) fn overflow_bytes(&self) -> usize {
        self.overflow_words * WORD
    }

    pub(super) fn used_bytes(&self) -> usize {
        (self.words + self.overflow_words) * WORD - (self.limit.addr() - self.top.addr())
    }

    /// Forgets every object. When some survive, the next are given longer to die. When most do,
    /// or the collection has marking to do as well, it comes sooner, to keep its pause short.
    pub(super) fn reset(&mut self, surviving_bytes: usize, is_marking: bool) {
        self.overflow.clear();
        self.overflow_words = 0;
        let wanted = match surviving_bytes {
            _ if is_marking => 0,
            bytes if bytes > MOST_WORDS * WORD / 2 => self.words / 2,
            bytes if bytes > self.capacity_bytes() / 16 && bytes < MOST_WORDS * WORD / 4 => {
                self.words * 2
            }
            _ => self.words,
        };
        self.words = wanted.max(LEAST_WORDS).min(self.main.as_ref().map_or(0, Chunk::words));
        self.top = self.main.as_ref().map_or(std::ptr::null_mut(), Chunk::start);
        self.limit = self.top.wrapping_add(self.words);
    }
}
