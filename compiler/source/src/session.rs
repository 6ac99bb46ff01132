//! One run of the compiler: what it may read, what it has read, and what it found wrong.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::{
    Diagnostic, Files, ForeignUse, Severity, SourceId, Sources, Span, cannot_read, decode_text,
};

/// Far above any real script, and low enough for spans to fit 32 bits.
const MAX_SOURCE_BYTES: usize = 64 << 20;

/// The longest chain of files that include or import each other. Real ones are under ten.
const MAX_CHAIN: usize = 1000;

pub struct Session<'files> {
    pub files: &'files dyn Files,
    /// More folders for `include` and `import`.
    pub include_folders: Vec<PathBuf>,
    pub goal: Goal,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// The extensions of the other languages.
    pub foreign_extensions: Vec<&'static str>,
    /// What this language's scripts want from the others.
    pub foreign_uses: Vec<ForeignUse>,
    /// This language's files that others use. Each is compiled, and exports its members.
    pub offered: Vec<PathBuf>,
    /// Whether to compile in a debug log of each statement, in a language that has one.
    pub log_statements: bool,
    /// Whether to compile the scripts' code even where nothing can reach it, as coverage needs.
    pub keeps_unreached: bool,
}

/// How far a front end goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Parse the named files alone.
    Syntax,
    /// Report every error and warning. No entry point is needed.
    Check,
    /// Make a program. Warnings are not wanted.
    Build,
}

impl<'files> Session<'files> {
    pub fn new(files: &'files dyn Files, goal: Goal) -> Self {
        Self {
            files,
            include_folders: Vec::new(),
            goal,
            sources: Sources::default(),
            diagnostics: Vec::new(),
            foreign_extensions: Vec::new(),
            foreign_uses: Vec::new(),
            offered: Vec::new(),
            log_statements: false,
            keeps_unreached: false,
        }
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.severity == Severity::Error || self.goal != Goal::Build {
            diagnostic.add_to(&mut self.diagnostics);
        }
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|found| found.severity == Severity::Error)
    }

    /// Whether the last of `depth` chained files may bring in a new one. If not, that is reported.
    pub fn admits_chain(&mut self, depth: usize, wanted_at: Span) -> bool {
        if depth >= MAX_CHAIN {
            let message =
                format!("this makes a chain of files longer than the limit of {MAX_CHAIN}");
            let help = "bring in some of them directly from the first";
            self.report(Diagnostic::error(wanted_at, message).help(help));
        }
        depth < MAX_CHAIN
    }

    /// Reads a file as it stands. A failure is reported at `wanted_at`.
    pub fn read_bytes(&mut self, path: &Path, wanted_at: Option<Span>) -> Option<Vec<u8>> {
        let cause = match self.files.read(path) {
            Ok(bytes) if bytes.len() <= MAX_SOURCE_BYTES => return Some(bytes),
            Ok(_) => io::Error::other(format!(
                "it is larger than the limit of {} MiB",
                MAX_SOURCE_BYTES >> 20
            )),
            Err(error) => error,
        };
        self.report(Diagnostic::error(wanted_at, cannot_read(path, &cause)));
        None
    }

    /// Reads a text file and adds it to the sources.
    pub fn load_text(
        &mut self,
        path: &Path,
        wanted_at: Option<Span>,
    ) -> Option<(SourceId, Rc<str>)> {
        match decode_text(&self.read_bytes(path, wanted_at)?) {
            Ok(text) => {
                let text: Rc<str> = text.into();
                Some((self.sources.add(path, text.clone()), text))
            }
            Err(fault) => {
                let end = fault.readable.len();
                let source = self.sources.add(path, fault.readable.as_bytes());
                self.report(Diagnostic::error(Span::new(source, end..end), fault.to_string()));
                None
            }
        }
    }
}
