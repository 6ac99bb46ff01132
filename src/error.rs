//! Why a compilation or a run did not succeed.

use std::path::Path;
use std::{fmt, io};

use railyard_source::Session;

use crate::{MessageFormat, Problem};

/// One or more problems, and what kind of failure they add up to.
#[derive(Clone, PartialEq)]
pub struct Error {
    pub kind: ErrorKind,
    /// Empty only if the problems were reported as they happened.
    pub problems: Vec<Problem>,
}

/// Each kind's number is the command line's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A script failed, a write failed, or a command station was lost.
    Failed = 1,
    /// The options make no sense.
    Usage = 2,
    /// The input did not compile or load.
    Input = 3,
    /// A sandbox limit stopped the run.
    Limit = 4,
}

impl Error {
    /// `problem` is a [`Problem`], or just a message.
    pub fn new(kind: ErrorKind, problem: impl Into<Problem>) -> Self {
        Self { kind, problems: vec![problem.into()] }
    }

    pub fn failed(problem: impl Into<Problem>) -> Self {
        Self::new(ErrorKind::Failed, problem)
    }

    pub fn usage(problem: impl Into<Problem>) -> Self {
        Self::new(ErrorKind::Usage, problem)
    }

    pub fn input(problem: impl Into<Problem>) -> Self {
        Self::new(ErrorKind::Input, problem)
    }

    /// A failure whose problems have been shown already.
    pub fn told(kind: ErrorKind) -> Self {
        Self { kind, problems: Vec::new() }
    }

    /// The kind of the first failure, with the problems of both. A lost output is told only once.
    pub(crate) fn both(first: Result<(), Self>, second: Result<(), Self>) -> Result<(), Self> {
        let Err(mut first) = first else { return second };
        for problem in second.err().into_iter().flat_map(|error| error.problems) {
            if first.problems.iter().all(|known| known.message != problem.message) {
                first.problems.push(problem);
            }
        }
        Err(first)
    }

    /// An input that could not be read.
    pub fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self::input(railyard_source::cannot_read(path, cause))
    }

    /// The errors that a session has collected.
    pub(crate) fn of_session(session: Session) -> Self {
        let problems = Problem::locate(session.diagnostics, &session.sources);
        Self { kind: ErrorKind::Input, problems }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered = self.problems.iter().map(|problem| problem.render(MessageFormat::Human));
        f.write_str(&rendered.collect::<Vec<_>>().join("\n"))
    }
}

/// Reads as the message does, because `unwrap` and `main` show this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}\n{self}", self.kind)
    }
}

impl std::error::Error for Error {}
