//! A compiled program, and its form as one `.rbc` file.
//!
//! The file is the first part's. All else travels among that part's resources, under names that
//! start with `bundle/`, so a program in one language is no more than its bytecode.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use railyard_bytecode::{DebugTables, Resource, Verified, decode, disassemble, encode, verify};
use railyard_vm::{Failure, FailureKind, TraceEntry};

use crate::{Compiler, Error, ErrorKind, Frame, MemoryFiles, Place, Problem};

/// Verified bytecode, with the layout and assets of its bundle. Cloning is cheap, and any number
/// of machines, on any threads, can run one program.
#[derive(Clone)]
pub struct Program {
    /// One for each language, the entry's first. There is at least one.
    parts: Arc<Vec<Verified>>,
    cargo: Cargo,
}

/// All of a program but its code.
#[derive(Clone)]
pub(crate) struct Cargo(Arc<Contents>);

struct Contents {
    has_entry: bool,
    layout: Option<Attachment>,
    assets: Vec<Attachment>,
    /// For a program just compiled: the path that the user would type for each file's name.
    typed_paths: HashMap<String, PathBuf>,
}

/// A file that a program carries.
#[derive(Clone, Debug, PartialEq)]
pub struct Attachment {
    /// Relative to the bundle, with `/` between folders.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What one language contributes to a program.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct PartSummary {
    pub libraries: Vec<String>,
    pub sources: Vec<String>,
    pub functions: usize,
    pub instructions: usize,
    pub has_debug_tables: bool,
    /// What other languages and hosts can ask for, as `FILE:MEMBER`.
    pub exports: Vec<String>,
    /// The natives that it calls.
    pub imports: Vec<String>,
}

const PART: &str = "bundle/part/";
const LAYOUT: &str = "bundle/layout/";
const ASSET: &str = "bundle/asset/";
const NO_ENTRY: &str = "bundle/no-entry";

impl Program {
    /// The `.rbc` format that this release writes. It reads that and every earlier one.
    pub const FORMAT_VERSION: u16 = railyard_bytecode::FORMAT_VERSION;

    pub(crate) fn new(
        parts: Vec<Verified>,
        has_entry: bool,
        layout: Option<Attachment>,
        assets: Vec<Attachment>,
        typed_paths: HashMap<String, PathBuf>,
    ) -> Self {
        let cargo = Cargo(Arc::new(Contents { has_entry, layout, assets, typed_paths }));
        Self { parts: Arc::new(parts), cargo }
    }

    /// Compiles one script that needs no other file. The extension of `name` gives its language.
    pub fn from_source(name: &str, source: impl Into<Vec<u8>>) -> Result<Self, Error> {
        Compiler::new(&MemoryFiles::default().with(name, source)).build(&[name])
    }

    /// Verifies the contents of a `.rbc` file. No bytes, however made, can crash a machine.
    pub fn from_rbc(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(bytes).map_err(|cause| Error::input(format!("cannot load bytecode: {cause}")))
    }

    pub(crate) fn decode(bytes: &[u8]) -> Result<Self, Box<dyn std::error::Error>> {
        let mut first = decode(bytes)?;
        let mut take = |prefix: &'static str| -> Vec<_> {
            let found = first.resources.extract_if(.., |held| held.name.starts_with(prefix));
            let attachment = |Resource { name, bytes }| Attachment {
                name: name[prefix.len()..].to_owned(),
                bytes,
            };
            found.map(attachment).collect()
        };
        let (guests, layout, assets) = (take(PART), take(LAYOUT).pop(), take(ASSET));
        let has_entry = take(NO_ENTRY).is_empty();
        let mut parts = vec![verify(first)?];
        for guest in guests {
            parts.push(verify(decode(&guest.bytes)?)?);
        }
        Ok(Self::new(parts, has_entry, layout, assets, HashMap::new()))
    }

    /// The same sources give the same bytes, on any machine and from any folder.
    pub fn to_rbc(&self, tables: DebugTables) -> Vec<u8> {
        let (first, guests) = self.parts.split_first().expect("a program has a part");
        let mut extras = Vec::new();
        let mut put = |name, bytes| extras.push(Resource { name, bytes });
        for (number, guest) in guests.iter().enumerate() {
            put(format!("{PART}{number}"), encode(guest, tables));
        }
        let layout = self.layout().map(|file| (LAYOUT, file));
        for (prefix, file) in layout.into_iter().chain(self.assets().iter().map(|f| (ASSET, f))) {
            put(format!("{prefix}{}", file.name), file.bytes.clone());
        }
        if !self.has_entry() {
            put(NO_ENTRY.to_owned(), Vec::new());
        }
        if extras.is_empty() {
            return encode(first, tables);
        }
        let mut carrier = first.program().clone();
        carrier.resources.append(&mut extras);
        encode(&verify(carrier).expect("resources do not bear on validity"), tables)
    }

    /// Whether a file's name ends in `.rbc`, in any letter case.
    pub fn is_rbc(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rbc"))
    }

    /// Without an entry, a program can only be armed, or called by a host.
    pub fn has_entry(&self) -> bool {
        self.cargo.has_entry()
    }

    pub fn layout(&self) -> Option<&Attachment> {
        self.cargo.layout()
    }

    pub fn assets(&self) -> &[Attachment] {
        self.cargo.assets()
    }

    pub fn summary(&self) -> Vec<PartSummary> {
        let summarize = |part: &Verified| PartSummary {
            libraries: part.libraries.clone(),
            sources: part.sources.clone(),
            functions: part.functions.len(),
            instructions: part.functions.iter().map(|function| function.code.len()).sum(),
            has_debug_tables: part.functions.iter().any(|function| !function.positions.is_empty()),
            exports: part
                .exports
                .iter()
                .map(|(name, _)| name.clone())
                .filter(|name| name.contains(':'))
                .collect(),
            imports: part.imports.iter().map(|import| import.name.clone()).collect(),
        };
        self.parts.iter().map(summarize).collect()
    }

    pub fn disassemble(&self) -> String {
        self.parts.iter().map(|part| disassemble(part)).collect::<Vec<_>>().join("\n")
    }

    /// A machine takes the code for its own, so it is copied unless this is the last handle.
    pub(crate) fn unpack(self) -> (Vec<Verified>, Cargo) {
        (Arc::unwrap_or_clone(self.parts), self.cargo)
    }
}

impl Cargo {
    pub fn has_entry(&self) -> bool {
        self.0.has_entry
    }

    pub fn layout(&self) -> Option<&Attachment> {
        self.0.layout.as_ref()
    }

    pub fn assets(&self) -> &[Attachment] {
        &self.0.assets
    }

    /// One of the program's files: as the user would type it, or else as a `.rbc` names it.
    pub fn path_of<'a>(&'a self, name: &'a str) -> &'a Path {
        self.source_path(name).unwrap_or(Path::new(name))
    }

    /// Where one of the program's files is, unless the program came from a `.rbc`.
    pub fn source_path(&self, name: &str) -> Option<&Path> {
        self.0.typed_paths.get(name).map(PathBuf::as_path)
    }

    /// A failed run, in the terms of the program's files.
    pub fn error(&self, failure: Failure) -> Error {
        let frame = |TraceEntry { function, place }| Frame {
            function,
            place: place.map(|(name, line, column)| Place::new(self.path_of(&name), line, column)),
        };
        let trace: Vec<_> = failure.trace.into_iter().map(frame).collect();
        let place = trace.first().and_then(|innermost| innermost.place.clone());
        let calls_left_out = failure.omitted_frames;
        let problem = Problem { place, trace, calls_left_out, ..Problem::error(failure.message) };
        let is_limit = failure.kind == FailureKind::Limit;
        Error::new(if is_limit { ErrorKind::Limit } else { ErrorKind::Failed }, problem)
    }
}
