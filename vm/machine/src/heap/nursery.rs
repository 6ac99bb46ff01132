//! Where objects are born. Compiled code bumps `top` against `limit` inline.

use super::WORD;
use super::old::Chunk;

/// Small enough to stay in a second-level cache.
const FIRST_WORDS: usize = (512 << 10) / WORD;
/// Bounds the pause when everything survives.
const MOST_WORDS: usize = (4 << 20) / WORD;
const OVERFLOW_WORDS: usize = (32 << 10) / WORD;

pub(crate) struct Nursery {
    pub(crate) top: *mut u64,
    pub(crate) limit: *mut u64,
    main: Option<Chunk>,
    /// Taken since the main chunk filled, until the next collection.
    overflow: Vec<Chunk>,
    overflow_words: usize,
    words: usize,
    most_words: usize,
}

impl Nursery {
    /// Under stress it has no room at all, so that every allocation takes the slow path.
    pub(super) fn new(memory_limit: usize, stress: bool) -> Self {
        let most_words = if stress { 0 } else { MOST_WORDS.min(memory_limit / 8 / WORD) };
        let mut nursery = Self {
            top: std::ptr::null_mut(),
            limit: std::ptr::null_mut(),
            main: None,
            overflow: Vec::new(),
            overflow_words: 0,
            words: FIRST_WORDS.min(most_words),
            most_words,
        };
        nursery.reset(0);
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
        let chunk = Chunk::new(words.max(OVERFLOW_WORDS.min(self.most_words / 4)))?;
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
        let main = self.main.as_ref().map_or(0, Chunk::words);
        (main + self.overflow_words) * WORD - (self.limit.addr() - self.top.addr())
    }

    /// Forgets every object. When many survive, they are given longer to die.
    pub(super) fn reset(&mut self, surviving_bytes: usize) {
        self.overflow.clear();
        self.overflow_words = 0;
        if surviving_bytes > self.capacity_bytes() / 16 && self.words < self.most_words {
            self.words = (self.words * 2).min(self.most_words);
            self.main = None;
        }
        if self.main.is_none() && self.words > 0 {
            self.main = Chunk::new(self.words);
        }
        let none = (std::ptr::null_mut(), std::ptr::null_mut());
        (self.top, self.limit) = self.main.as_ref().map_or(none, |it| (it.start(), it.end()));
    }
}
