//! Each language's way from its own checker to an [`Index`].

mod railscript;
mod relay;
mod relay_members;
mod syntrax;
mod trainzscript;

use std::path::Path;

use bumpalo::Bump;
use railyard_source::Session;

use crate::Language;
use crate::cursor::Cursor;
use crate::index::Index;

/// None if the script cannot be read.
pub fn index(
    language: Language,
    mut session: Session<'_>,
    path: &Path,
    cursor: Option<&Cursor<'_>>,
) -> Option<Index> {
    let find = match language {
        Language::Relay => relay::find,
        Language::TrainzScript => trainzscript::find,
        Language::RailScript => railscript::find,
        Language::Syntrax => syntrax::find,
    };
    let (source, found) = find(&Bump::new(), &mut session, path, cursor)?;
    Some(Index::new(session, source, found))
}
