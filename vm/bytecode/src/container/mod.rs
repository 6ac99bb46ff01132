//! The `.rbc` file. `docs/bytecode.md` specifies it.
//!
//! ```text
//!  0       4         6        10      14        15
//!  | magic | version | length | crc32 | packing | tables | function headers | function bodies |
//! ```
//!
//! Headers come before bodies so that the operation table can tell the decoder how many operands
//! an instruction has. A count in the file never sizes an allocation: whatever is decoded has
//! been paid for in bytes.

mod code;
mod packing;
mod wire;

use std::borrow::Cow;

use crate::{Constant, FuncId, Function, Operand, Program, StringId, Verified};
use wire::{Reader, Writer};

/// The first byte is not text, in any encoding that a source can have.
pub const MAGIC: [u8; 4] = *b"\x89RBC";
pub const FORMAT_VERSION: u16 = 1;
pub const HEADER_LENGTH: usize = 14;

/// Whether a file has the positions of instructions and the names of locals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugTables {
    Keep,
    Strip,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it is not Railyard bytecode")]
    NotBytecode,
    #[error(
        "it is in bytecode format {0}, newer than format {FORMAT_VERSION} that this Railyard \
         reads; upgrade Railyard, or build it again"
    )]
    Newer(u16),
    #[error("it is truncated: only {found} of at least {expected} bytes are there")]
    Truncated { found: usize, expected: usize },
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
}

/// The same program gives the same bytes on any machine.
pub fn encode(program: &Verified, debug: DebugTables) -> Vec<u8> {
    let mut out = Writer { bytes: vec![packing::PLAIN] };
    out.put(&program.libraries);
    out.put(&program.sources);
    out.put(&program.fault_labels);
    out.put(&*match debug {
        DebugTables::Keep => Cow::Borrowed(&program.strings[..]),
        DebugTables::Strip => Cow::Owned(strings_without_local_names(program)),
    });
    out.put(&program.blobs);
    out.put(&program.globals);
    out.put(&program.classes);
    out.put(&program.templates);
    out.put(&program.imports);
    out.put(&program.exports);
    out.put(&program.resources);
    out.put(&program.functions.len());
    for f in &program.functions {
        out.put(&(f.name, f.kind, f.is_library, &f.signature, f.required, &f.captures));
    }
    for id in (0..program.functions.len() as u32).map(FuncId) {
        code::write_body(&mut out, program, id, debug);
    }
    match debug {
        DebugTables::Keep => seal(&out.bytes),
        DebugTables::Strip => seal(&packing::shrink(out.bytes)),
    }
}

/// Puts a header before `payload`. Tests and fuzzers use it to get past the checksum.
pub fn seal(payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_le_bytes();
    let checksum = crc32fast::hash(payload).to_le_bytes();
    [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &length, &checksum, payload].concat()
}

/// The result is not to be trusted until it has been through [`verify`](crate::verify()).
pub fn decode(file: &[u8]) -> Result<Program, DecodeError> {
    let contents = packing::unpack(unseal(file)?)?;
    let mut input = Reader { rest: &contents };
    let mut program = Program {
        libraries: input.take()?,
        sources: input.take()?,
        fault_labels: input.take()?,
        strings: input.take()?,
        blobs: input.take()?,
        globals: input.take()?,
        classes: input.take()?,
        templates: input.take()?,
        imports: input.take()?,
        exports: input.take()?,
        resources: input.take()?,
        functions: Vec::new(),
    };
    for _ in 0..input.take::<u32>()? {
        let (name, kind, is_library, signature, required, captures) = input.take()?;
        let header = Function::new(name, signature);
        program.functions.push(Function { kind, is_library, required, captures, ..header });
    }
    for id in (0..program.functions.len() as u32).map(FuncId) {
        code::read_body(&mut input, &mut program, id)?;
    }
    if input.rest.is_empty() { Ok(program) } else { Err(wire::MALFORMED) }
}

fn unseal(file: &[u8]) -> Result<&[u8], DecodeError> {
    if file.is_empty() || file.iter().zip(MAGIC).any(|(&found, wanted)| found != wanted) {
        return Err(DecodeError::NotBytecode);
    }
    let truncated = |expected| DecodeError::Truncated { found: file.len(), expected };
    let (header, payload) =
        file.split_first_chunk::<HEADER_LENGTH>().ok_or(truncated(HEADER_LENGTH))?;
    let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|index| header[at + index]));
    let length = word(6) as usize;
    match u16::from_le_bytes([header[4], header[5]]) {
        0 => Err(DecodeError::Damaged("it has no format version")),
        version if version > FORMAT_VERSION => Err(DecodeError::Newer(version)),
        _ if payload.len() < length => Err(truncated(length.saturating_add(HEADER_LENGTH))),
        _ if payload.len() > length => Err(DecodeError::Damaged("it is longer than it says")),
        _ if crc32fast::hash(payload) != word(10) => {
            Err(DecodeError::Damaged("its checksum does not match"))
        }
        _ => Ok(payload),
    }
}

/// Empties each string that only names a local, so that no index changes.
fn strings_without_local_names(program: &Program) -> Vec<String> {
    let mut kept = vec![String::new(); program.strings.len()];
    let mut keep = |id: StringId| {
        if kept[id.index()].is_empty() {
            kept[id.index()].clone_from(&program.strings[id.index()]);
        }
    };
    program.globals.iter().for_each(|global| keep(global.name));
    for class in &program.classes {
        keep(class.name);
        class.fields.iter().for_each(|field| keep(field.name));
        class.methods.iter().for_each(|method| keep(method.name));
    }
    for template in &program.templates {
        keep(template.name);
        template.members.iter().for_each(|member| keep(member.name));
    }
    for function in &program.functions {
        keep(function.name);
        for instr in &function.code {
            instr.op.member_name().into_iter().for_each(&mut keep);
            for &arg in &instr.args {
                if let Operand::Const(Constant::Text(id)) = arg {
                    keep(id);
                }
            }
        }
    }
    kept
}
