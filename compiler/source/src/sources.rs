//! The files of one compilation, and positions in them.

use std::cell::OnceCell;
use std::ops::{Index, Range};
use std::path::PathBuf;
use std::rc::Rc;

/// Every file read so far.
#[derive(Default)]
pub struct Sources {
    files: Vec<Source>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SourceId(pub u32);

pub struct Source {
    /// As the user would type it.
    pub path: PathBuf,
    /// UTF-8, but for TrainzScript, whose files are bytes in any code page.
    pub bytes: Rc<[u8]>,
    lines: OnceCell<Lines>,
}

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub source: SourceId,
    pub start: u32,
    pub end: u32,
}

/// Both count from 1. A column counts characters, or bytes in a file that is not UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

/// Indexes that make a look-up logarithmic, however long the line.
struct Lines {
    starts: Vec<u32>,
    continuation_bytes: Vec<u32>,
}

impl Sources {
    pub fn add(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Rc<[u8]>>) -> SourceId {
        self.files.push(Source { path: path.into(), bytes: bytes.into(), lines: OnceCell::new() });
        SourceId(self.files.len() as u32 - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (SourceId, &Source)> {
        (0..).map(SourceId).zip(&self.files)
    }

    /// Where `span` starts.
    pub fn line_column(&self, span: Span) -> LineColumn {
        self[span.source].line_column(span.start)
    }
}

impl Index<SourceId> for Sources {
    type Output = Source;

    fn index(&self, id: SourceId) -> &Source {
        &self.files[id.0 as usize]
    }
}

impl Source {
    pub fn line_column(&self, offset: u32) -> LineColumn {
        let lines = self.lines.get_or_init(|| Lines::of(&self.bytes));
        let line = lines.starts.partition_point(|&start| start <= offset);
        let start = lines.starts[line - 1];
        let skipped_before = |end| lines.continuation_bytes.partition_point(|&at| at < end) as u32;
        let skipped = skipped_before(offset) - skipped_before(start);
        LineColumn { line: line as u32, column: offset - start - skipped + 1 }
    }
}

impl Lines {
    fn of(bytes: &[u8]) -> Self {
        let breaks = memchr::memchr_iter(b'\n', bytes).map(|at| at as u32 + 1);
        let continuation_bytes = match std::str::from_utf8(bytes) {
            Ok(text) if !text.is_ascii() => {
                (0..text.len() as u32).filter(|&at| !text.is_char_boundary(at as usize)).collect()
            }
            _ => Vec::new(),
        };
        Self { starts: std::iter::once(0).chain(breaks).collect(), continuation_bytes }
    }
}

impl Span {
    pub fn new(source: SourceId, range: Range<usize>) -> Self {
        Self { source, start: range.start as u32, end: range.end as u32 }
    }

    /// From the start of this span to the end of `last`.
    #[must_use]
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.start), ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let mut sources = Sources::default();
        let id = sources.add("a.rail", "één\nfür x".as_bytes());
        assert_eq!(sources[id].line_column(11), LineColumn { line: 2, column: 5 });
    }
}
