//! The old space: blocks of equal cells for small objects, and a chunk each for large ones.
//!
//! Invariant: the first word of a cell is a header with one of the two old colours, or else an
//! address or zero, whose colour bits are clear. The exception is the part of each size's newest
//! block that has not been handed out, which `start_sweep` clears.

use std::alloc::Layout;
use std::ptr::NonNull;

use super::WORD;

const BLOCK_WORDS: usize = (32 << 10) / WORD;
const LARGEST_SMALL_WORDS: usize = 64;
const COLOUR_BITS: u64 = 7;
/// Debug builds fill what they free with this, so that a stale reference fails at once.
const SPOILT: u8 = 0xEE;

pub(super) struct OldSpace {
    /// Indexed by the size of a cell in words.
    sizes: [Cells; LARGEST_SMALL_WORDS + 1],
    large: Vec<Chunk>,
    unswept_large: Vec<Chunk>,
    /// Empty blocks, kept for reuse.
    spare: Vec<Chunk>,
    /// In objects that were alive at the last marking, or have come since.
    bytes: usize,
}

#[derive(Default)]
struct Cells {
    free: *mut u64,
    fresh: *mut u64,
    fresh_end: *mut u64,
    swept: Vec<Chunk>,
    unswept: Vec<Chunk>,
}

impl Default for OldSpace {
    fn default() -> Self {
        let (large, unswept_large, spare) = Default::default();
        let sizes = std::array::from_fn(|_| Cells::default());
        Self { sizes, large, unswept_large, spare, bytes: 0 }
    }
}

impl OldSpace {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Room for an object, whose header the caller writes before any sweep.
    #[inline(always)]
    pub(super) fn allocate(&mut self, words: usize, colour: u8) -> Option<*mut u64> {
        self.bytes += words * WORD;
        let Some(cells) = self.sizes.get_mut(words) else { return self.allocate_large(words) };
        cells.take(words).or_else(|| self.refill(words, colour))
    }

    #[cold]
    fn allocate_large(&mut self, words: usize) -> Option<*mut u64> {
        self.large.push(Chunk::new(words)?);
        self.large.last().map(Chunk::start)
    }

    #[cold]
    fn refill(&mut self, words: usize, colour: u8) -> Option<*mut u64> {
        // A long run of full blocks is left to the paced sweep, so that no pause grows with it.
        for _ in 0..4 {
            if self.sizes[words].free.is_null() {
                self.sweep_block(words, colour);
            }
        }
        let cells = &mut self.sizes[words];
        if cells.free.is_null() {
            let block = self.spare.pop().or_else(|| Chunk::new(BLOCK_WORDS))?;
            cells.fresh = block.start();
            cells.fresh_end = block.start().wrapping_add(BLOCK_WORDS / words * words);
            cells.swept.push(block);
        }
        cells.take(words)
    }

    /// Marking has found `live_bytes`. From now on whatever lacks the current colour is free.
    pub(super) fn start_sweep(&mut self, live_bytes: usize) {
        self.bytes = live_bytes;
        self.unswept_large.append(&mut self.large);
        for cells in &mut self.sizes {
            if cells.fresh < cells.fresh_end {
                // SAFETY: the two bound the unused end of one block.
                unsafe {
                    cells.fresh.write_bytes(0, cells.fresh_end.offset_from_unsigned(cells.fresh))
                };
            }
            cells.unswept.append(&mut cells.swept);
            (cells.free, cells.fresh, cells.fresh_end) = Default::default();
        }
    }

    /// The start and the words of each cell of this colour that the sweep has yet to reach.
    pub(super) fn unswept_with_colour(
        &self,
        colour: u8,
    ) -> impl Iterator<Item = (*mut u64, usize)> {
        let blocks = (self.sizes.iter().enumerate())
            .flat_map(|(words, cells)| cells.unswept.iter().map(move |block| (block, words)));
        let cells = blocks.chain(self.unswept_large.iter().map(|chunk| (chunk, chunk.words())));
        let cells = cells.flat_map(|(chunk, words)| {
            (0..chunk.words() / words)
                .map(move |at| (chunk.start().wrapping_add(at * words), words))
        });
        // SAFETY: the first word of each cell is set (see the invariant).
        cells.filter(move |cell| unsafe { cell.0.read() } & COLOUR_BITS == colour.into())
    }

    /// Sweeps about `budget` bytes, and says whether that was all.
    pub(super) fn sweep(&mut self, colour: u8, mut budget: usize) -> bool {
        while let Some(chunk) = self.unswept_large.pop() {
            // SAFETY: a large chunk holds one object, which starts with its header.
            if unsafe { chunk.start().read() } & COLOUR_BITS == colour.into() {
                self.large.push(chunk);
            }
            budget = budget.saturating_sub(LARGEST_SMALL_WORDS * WORD);
            if budget == 0 {
                return false;
            }
        }
        for words in 1..self.sizes.len() {
            while self.sweep_block(words, colour) {
                budget = budget.saturating_sub(BLOCK_WORDS * WORD);
                if budget == 0 {
                    return false;
                }
            }
        }
        true
    }

    /// Says whether there was a block to sweep.
    fn sweep_block(&mut self, words: usize, colour: u8) -> bool {
        let cells = &mut self.sizes[words];
        let Some(block) = cells.unswept.pop() else { return false };
        let (mut free, mut any_alive) = (cells.free, false);
        for index in (0..BLOCK_WORDS / words).rev() {
            // SAFETY: the cell lies in the block, and its first word is set (see the invariant).
            unsafe {
                let cell = block.start().add(index * words);
                if cell.read() & COLOUR_BITS == colour.into() {
                    any_alive = true;
                } else {
                    if cfg!(debug_assertions) && cell.read() & COLOUR_BITS != 0 {
                        cell.write_bytes(SPOILT, words);
                    }
                    cell.write(free as usize as u64);
                    free = cell;
                }
            }
        }
        if any_alive {
            cells.free = free;
            cells.swept.push(block);
        } else if self.spare.len() * BLOCK_WORDS * WORD < self.bytes.max(8 << 20) {
            self.spare.push(block);
        }
        true
    }
}

impl Cells {
    #[inline(always)]
    fn take(&mut self, words: usize) -> Option<*mut u64> {
        if self.fresh < self.fresh_end {
            let cell = self.fresh;
            self.fresh = cell.wrapping_add(words);
            return Some(cell);
        }
        let cell = NonNull::new(self.free)?.as_ptr();
        // SAFETY: `sweep_block` linked the free cells through their first words.
        self.free = unsafe { cell.read() } as usize as *mut u64;
        Some(cell)
    }
}

/// Uninitialised words from the system's allocator.
pub(super) struct Chunk {
    start: NonNull<u64>,
    layout: Layout,
}

impl Chunk {
    pub(super) fn new(words: usize) -> Option<Self> {
        let layout = Layout::from_size_align(words.max(1).checked_mul(WORD)?, WORD).ok()?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { std::alloc::alloc(layout) })?.cast();
        let chunk = Self { start, layout };
        // A value has only so many bits for an address.
        (chunk.end().addr() as u64 >> crate::value::bits::ADDRESS_BITS == 0).then_some(chunk)
    }

    pub(super) fn start(&self) -> *mut u64 {
        self.start.as_ptr()
    }

    pub(super) fn end(&self) -> *mut u64 {
        self.start().wrapping_add(self.words())
    }

    pub(super) fn words(&self) -> usize {
        self.layout.size() / WORD
    }
}

impl Drop for Chunk {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it with this layout.
        unsafe {
            if cfg!(debug_assertions) && self.words() <= BLOCK_WORDS {
                self.start().write_bytes(SPOILT, self.words());
            }
            std::alloc::dealloc(self.start().cast(), self.layout);
        }
    }
}
