//! How a script reaches one in another language.
//!
//! Each language becomes a program of its own, and all are loaded into one machine. A front end
//! that meets a name which is none of its own files asks [`Session::use_foreign`], and passes the
//! answer, as text, to the native [`FOREIGN_IMPORT`]. The driver then compiles the other file with
//! that file in [`Session::offered`], so its front end exports, under each [`foreign_name`], a
//! function `() -> any` that gives the member's value.
//!
//! What crosses is null, bools, ints, longs, floats, text, and arrays and dictionaries of those.
//! Each side converts its own values.

use std::path::{Path, PathBuf};

use crate::{Session, Span};

/// `(text) -> any`: the value behind a [`foreign_name`].
pub const FOREIGN_IMPORT: &str = "bundle.import";

/// The module of the functions and objects that an embedding host defines.
pub const HOST_MODULE: &str = "host";
/// The module that reads a bundle's assets.
pub const BUNDLE_MODULE: &str = "bundle";

/// These have no file, so their members are found only as the program runs.
const PROVIDED_MODULES: [&str; 2] = [HOST_MODULE, BUNDLE_MODULE];

#[derive(Clone, Debug)]
pub struct ForeignUse {
    pub path: PathBuf,
    pub member: String,
    pub span: Span,
}

/// The export for `member` of the file at `path`. The empty member is the file as a whole.
pub fn foreign_name(path: &Path, member: &str) -> String {
    format!("{}:{member}", path.file_name().unwrap_or_default().display())
}

/// The native behind a host's function `NAME`, its member `OBJECT.NAME`, or that one's setter,
/// `OBJECT.NAME=`.
pub fn host_native(path: &str) -> String {
    format!("{HOST_MODULE}.{path}")
}

impl Session<'_> {
    /// Looks for a script in another language at `path`, whose extension may be left out, and
    /// gives the [`foreign_name`] of its `member`. The driver reports a member that is missing.
    pub fn use_foreign(&mut self, path: &Path, member: &str, span: Span) -> Option<String> {
        let spelled_out = |extension: &&str| match path.extension() {
            Some(given) if given.eq_ignore_ascii_case(extension) => path.to_owned(),
            _ => path.with_added_extension(extension),
        };
        let is_file = |path: &PathBuf| self.files.exists(path) && !self.files.is_folder(path);
        let Some(path) = self.foreign_extensions.iter().map(spelled_out).find(is_file) else {
            let is_provided = PROVIDED_MODULES.iter().any(|module| path.ends_with(module));
            return (is_provided && !member.is_empty()).then(|| foreign_name(path, member));
        };
        let name = foreign_name(&path, member);
        self.foreign_uses.push(ForeignUse { path, member: member.to_owned(), span });
        Some(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Goal, MemoryFiles, SourceId};

    #[test]
    fn the_extension_may_be_left_out() {
        let files = MemoryFiles::default().with("lib/count.gs", "");
        let mut session = Session::new(&files, Goal::Build);
        session.foreign_extensions = vec!["rail", "gs"];
        let span = Span::new(SourceId(0), 0..0);
        let mut find = |path| session.use_foreign(Path::new(path), "Axles", span);
        assert_eq!(find("lib/count").as_deref(), Some("count.gs:Axles"));
        assert_eq!(find("lib/count.gs").as_deref(), Some("count.gs:Axles"));
        assert_eq!(find("lib/count.rail"), None);
    }
}
