//! The scripts that are loaded together: those asked for, and each sibling that one of them names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use ahash::{AHashMap, AHashSet};
use bumpalo::Bump;
use railyard_source::{Diagnostic, Goal, Session, SourceId, Span};

use crate::parser::{Parsed, parse};

pub struct Bundle<'a> {
    /// In name order.
    pub members: Vec<Member<'a>>,
    /// The scripts that might have been named.
    pub(crate) siblings: AHashMap<&'a str, PathBuf>,
    pub(crate) arena: &'a Bump,
}

pub struct Member<'a> {
    pub name: &'a str,
    pub source: SourceId,
    pub text: &'a str,
    pub parsed: Parsed<'a>,
}

impl<'a> Bundle<'a> {
    /// Reads and parses `paths`, and the siblings that they name.
    pub fn load<'p>(
        arena: &'a Bump,
        session: &mut Session,
        paths: impl IntoIterator<Item = &'p Path>,
    ) -> Self {
        let (members, tried, listed, siblings) = Default::default();
        let mut loader = Loader { arena, session, members, tried, listed, siblings };
        for path in paths {
            loader.load(path, None);
        }
        if loader.session.goal != Goal::Syntax {
            loader.load_named();
        }
        loader.members.sort_by_key(|member| member.name);
        Self { members: loader.members, siblings: loader.siblings, arena }
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.members.binary_search_by_key(&name, |member| member.name).ok()
    }
}

/// A script's name is its file's, without the extension.
pub fn script_name(path: &Path) -> Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}

struct Loader<'a, 's, 'files> {
    arena: &'a Bump,
    session: &'s mut Session<'files>,
    members: Vec<Member<'a>>,
    tried: AHashMap<&'a str, PathBuf>,
    /// The folders whose scripts are in `siblings`.
    listed: AHashSet<PathBuf>,
    siblings: AHashMap<&'a str, PathBuf>,
}

impl<'a> Loader<'a, '_, '_> {
    /// Follows the names in every member, those that this adds too. Names are matched against
    /// the folder's listing, so letter case counts on every file system and no name is a path.
    fn load_named(&mut self) {
        let mut next = 0;
        while let Some(member) = self.members.get(next) {
            let (source, named) = (member.source, member.parsed.scripts_named.clone());
            if !named.is_empty() {
                self.list(folder_of(self.session, source));
            }
            for name in named {
                if !self.tried.contains_key(name.text)
                    && let Some(path) = self.siblings.get(name.text).cloned()
                {
                    self.load(&path, Some(name.span));
                }
            }
            next += 1;
        }
    }

    fn load(&mut self, path: &Path, wanted_at: Option<Span>) {
        let name = &*self.arena.alloc_str(&script_name(path));
        if let Some(earlier) = self.tried.get(name) {
            let real = |path| self.session.files.canonical(path).ok();
            if earlier != path && real(earlier) != real(path) {
                let (earlier, path) = (earlier.display(), path.display());
                let message = format!("'{earlier}' and '{path}' would both be the script '{name}'");
                self.session.report(Diagnostic::error(wanted_at, message));
            }
            return;
        }
        self.tried.insert(name, path.to_owned());
        if let Some((source, text)) = self.session.load_text(path, wanted_at) {
            let text = &*self.arena.alloc_str(&text);
            let parsed = parse(self.arena, source, text);
            self.session.diagnostics.extend_from_slice(&parsed.errors);
            self.members.push(Member { name, source, text, parsed });
        }
    }

    fn list(&mut self, folder: PathBuf) {
        if !self.listed.insert(folder.clone()) {
            return;
        }
        let names = self.session.files.list(&folder).unwrap_or_else(|cause| {
            let message = format!("cannot read the folder '{}': {cause}", folder.display());
            self.session.report(Diagnostic::error(None, message));
            Vec::new()
        });
        for path in names.iter().map(|name| folder.join(name)) {
            if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("rail")) {
                self.siblings.entry(self.arena.alloc_str(&script_name(&path))).or_insert(path);
            }
        }
    }
}

pub(crate) fn folder_of(session: &Session, source: SourceId) -> PathBuf {
    session.sources[source].path.parent().map(Path::to_owned).unwrap_or_default()
}
