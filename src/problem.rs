//! A problem as a host receives it: complete in itself, whether the compiler or a run found it.

mod render;

use std::ops::Range;
use std::path::PathBuf;

use railyard_source::{Diagnostic, Sources, Span};
pub use render::MessageFormat;

use crate::Severity;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Problem {
    pub severity: Severity,
    pub message: String,
    pub place: Option<Place>,
    /// Other places that explain it.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// For a run-time error, the calls that were under way, innermost first.
    pub trace: Vec<Frame>,
    /// How many outer calls the trace leaves out.
    pub calls_left_out: u32,
}

/// Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
    excerpt: Option<Excerpt>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub function: String,
    /// Absent in a stripped program.
    pub place: Option<Place>,
}

/// A line of source, and the bytes of it that are meant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Excerpt {
    text: String,
    marked: Range<usize>,
}

impl Problem {
    pub fn error(message: impl Into<String>) -> Self {
        let (place, labels, help, trace, calls_left_out) = Default::default();
        Self {
            severity: Severity::Error,
            message: message.into(),
            place,
            labels,
            help,
            trace,
            calls_left_out,
        }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(message) }
    }

    #[must_use]
    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self { place: place.into(), ..self }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Locates each diagnostic, and puts them in the order of the files and lines.
    pub(crate) fn locate(mut diagnostics: Vec<Diagnostic>, sources: &Sources) -> Vec<Self> {
        diagnostics.sort_by_key(|found| found.span.map(|span| (span.source, span.start)));
        let label = |label: railyard_source::Label| Label {
            place: Place::of(label.span, sources),
            message: label.message,
        };
        let problem = |found: Diagnostic| Self {
            severity: found.severity,
            message: found.message,
            place: found.span.map(|span| Place::of(span, sources)),
            labels: found.labels.into_iter().map(label).collect(),
            help: found.help,
            trace: Vec::new(),
            calls_left_out: 0,
        };
        diagnostics.into_iter().map(problem).collect()
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self::error(message)
    }
}

impl From<&str> for Problem {
    fn from(message: &str) -> Self {
        Self::error(message)
    }
}

impl Place {
    pub fn new(path: impl Into<PathBuf>, line: u32, column: u32) -> Self {
        Self { path: path.into(), line, column, excerpt: None }
    }

    fn of(span: Span, sources: &Sources) -> Self {
        let (source, at) = (&sources[span.source], sources.line_column(span));
        let excerpt = Excerpt::around(span.range(), &source.bytes);
        Self { excerpt, ..Self::new(&source.path, at.line, at.column) }
    }
}

impl Excerpt {
    /// A longer line is not quoted, so that many problems on one huge line stay cheap.
    const REACH: usize = 400;

    fn around(span: Range<usize>, bytes: &[u8]) -> Option<Self> {
        let (before, after) = bytes.split_at_checked(span.start)?;
        let in_line = |byte: &&u8| !matches!(byte, b'\n' | b'\r');
        let behind = before.iter().rev().take(Self::REACH).take_while(in_line).count();
        let ahead = after.iter().take(Self::REACH).take_while(in_line).count();
        if behind.max(ahead) == Self::REACH {
            return None;
        }
        let (marked, rest) = after[..ahead].split_at(span.len().min(ahead));
        let [lead, marked, rest] =
            [&before[before.len() - behind..], marked, rest].map(String::from_utf8_lossy);
        let marked_range = lead.len()..lead.len() + marked.len();
        Some(Self { text: [lead, marked, rest].concat(), marked: marked_range })
    }
}
