//! The formatter, joined to the toolchain.

use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};
pub use railyard_format::Tongue;
use railyard_source::{Goal, Session};

use crate::compiler::{language_of, on_deep_stack};
use crate::{Error, Files};

/// The script at `path` as `railyard fmt` would write it, or nothing if it is that way already.
/// With a tongue, RailScript's keywords are translated into it.
pub fn format(
    files: &dyn Files,
    path: &Path,
    tongue: Option<Tongue>,
) -> Result<Option<Vec<u8>>, Error> {
    let language = language_of(path)?.for_tools();
    let original = files.read(path).map_err(|cause| Error::unreadable(path, &cause))?;
    let mut session = Session::new(files, Goal::Syntax);
    // TrainzScript is bytes, mark and all.
    let (source, mark) = match language {
        railyard_format::Language::TrainzScript => {
            (Some(session.sources.add(path, &*original)), None)
        }
        _ => {
            (session.load_text(path, None).map(|(source, _)| source), Encoding::for_bom(&original))
        }
    };
    let formatted = source.map(|source| {
        on_deep_stack(|| {
            railyard_format::format(language, source, &session.sources[source].bytes, tongue)
        })
    });
    let Some(Ok(formatted)) = formatted else {
        session.diagnostics.extend(formatted.and_then(Result::err).unwrap_or_default());
        return Err(Error::of_session(session));
    };
    let formatted = match mark {
        Some((encoding, length)) => [&original[..length], &encode(formatted, encoding)].concat(),
        None => formatted,
    };
    Ok(Some(formatted).filter(|formatted| *formatted != original))
}

/// `encoding_rs` reads UTF-16, but does not write it.
fn encode(utf8: Vec<u8>, encoding: &'static Encoding) -> Vec<u8> {
    if encoding == UTF_8 {
        return utf8;
    }
    let bytes = if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
    String::from_utf8_lossy(&utf8).encode_utf16().flat_map(bytes).collect()
}
