//! Reads the scripts of a program: its entry, and all that they import.

mod locate;
mod pack;

use std::path::{Path, PathBuf};

use ahash::AHashMap;
use bumpalo::Bump;
use railyard_source::{Diagnostic, Session, SourceId, Span};

use self::pack::Packs;
pub use self::pack::{Pack, SCRIPTS, manifest_name};
use crate::library::NativeModule;
use crate::parser::parse;
use crate::tree::{Import, Imported, StatementKind, Tree};

pub struct Project<'a> {
    pub scripts: Vec<Script<'a>>,
    pub packs: Vec<Pack>,
    /// The scripts that were asked for, in order.
    pub roots: Vec<ScriptId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScriptId(pub usize);

pub struct Script<'a> {
    pub path: PathBuf,
    pub source: SourceId,
    pub tree: Tree<'a>,
    /// An index into [`Project::packs`].
    pub pack: Option<usize>,
    /// Whether its pack has parts that we cannot read, which may supply modules and names.
    pub has_unseen_parts: bool,
    pub is_imported: bool,
    /// The length of the shortest chain of imports from a root, both ends counted.
    depth: usize,
    /// For each import, by where its path starts.
    origins: AHashMap<u32, Origin>,
    /// What each name imported from another language is called there, by the name's id.
    pub foreign_names: AHashMap<u32, String>,
}

/// Where an import leads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Script(ScriptId),
    Native(&'static NativeModule),
    /// A script in another language.
    Foreign,
    /// Nowhere, which has been reported.
    Missing,
}

impl<'a> Project<'a> {
    pub fn load(arena: &'a Bump, session: &mut Session, paths: &[PathBuf]) -> Self {
        let entry_folder = paths.first().map_or(Path::new(""), |entry| folder_of(entry)).to_owned();
        let (scripts, known, packs) = Default::default();
        let mut loader = Loader { arena, session, entry_folder, scripts, known, packs };
        let roots = paths.iter().filter_map(|path| loader.script_at(path, None)).collect();
        let mut next = 0;
        while next < loader.scripts.len() {
            loader.follow_imports(ScriptId(next));
            next += 1;
        }
        Self { scripts: loader.scripts, packs: loader.packs.found, roots }
    }

    pub fn ids(&self) -> impl Iterator<Item = ScriptId> + use<> {
        (0..self.scripts.len()).map(ScriptId)
    }
}

impl<'a> std::ops::Index<ScriptId> for Project<'a> {
    type Output = Script<'a>;

    fn index(&self, id: ScriptId) -> &Script<'a> {
        &self.scripts[id.0]
    }
}

impl Script<'_> {
    pub fn origin(&self, import: &Import) -> Origin {
        self.origins.get(&import.path.span.start).copied().unwrap_or(Origin::Missing)
    }

    pub fn imports(&self, module: &'static NativeModule) -> bool {
        self.origins.values().any(|origin| *origin == Origin::Native(module))
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// What the module is called when it is printed.
    pub fn name(&self) -> String {
        self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// Reads and parses one file.
pub fn read_script<'a>(
    arena: &'a Bump,
    session: &mut Session,
    path: &Path,
    wanted_at: Option<Span>,
) -> Option<(SourceId, Tree<'a>)> {
    let (source, text) = session.load_text(path, wanted_at)?;
    let (tree, errors) = parse(arena, source, arena.alloc_str(&text));
    session.diagnostics.extend(errors);
    Some((source, tree))
}

struct Loader<'a, 'session, 'files> {
    arena: &'a Bump,
    session: &'session mut Session<'files>,
    entry_folder: PathBuf,
    scripts: Vec<Script<'a>>,
    /// By canonical path, so that a module is one module however it is spelled.
    known: AHashMap<PathBuf, Option<ScriptId>>,
    packs: Packs,
}

impl<'a> Loader<'a, '_, '_> {
    fn script_at(&mut self, path: &Path, imported: Option<(ScriptId, Span)>) -> Option<ScriptId> {
        let identity = self.session.files.canonical(path).unwrap_or_else(|_| path.to_owned());
        if let Some(known) = self.known.get(&identity) {
            return *known;
        }
        let depth = imported.map_or(0, |(importer, _)| self.scripts[importer.0].depth);
        let wanted_at = imported.map(|(_, span)| span);
        if wanted_at.is_some_and(|span| !self.session.admits_chain(depth, span)) {
            return None;
        }
        let id = read_script(self.arena, self.session, path, wanted_at).map(|(source, tree)| {
            let pack = self.packs.above(self.session, folder_of(path));
            self.scripts.push(Script {
                path: path.to_owned(),
                source,
                tree,
                pack,
                has_unseen_parts: pack
                    .is_some_and(|pack| self.packs.has_unseen_parts(self.session, pack)),
                is_imported: false,
                depth: depth + 1,
                origins: AHashMap::new(),
                foreign_names: AHashMap::new(),
            });
            ScriptId(self.scripts.len() - 1)
        });
        self.known.insert(identity, id);
        id
    }

    fn follow_imports(&mut self, importer: ScriptId) {
        for statement in self.scripts[importer.0].tree.statements {
            let StatementKind::Import(import) = statement.kind else { continue };
            if import.path.text.is_empty() && !import.is_quoted {
                continue;
            }
            let origin = self.locate(importer, import);
            if let Origin::Script(imported) = origin {
                self.scripts[imported.0].is_imported = true;
            }
            self.scripts[importer.0].origins.insert(import.path.span.start, origin);
        }
    }

    /// Binds the names of `import` to a script in another language, if there is one at `path`.
    fn import_foreign(&mut self, importer: ScriptId, import: &Import, path: &Path) -> Option<()> {
        let members = match import.binds {
            Imported::Module(name) => vec![("", import.path.span, name.id)],
            Imported::Names(names) => {
                names.iter().map(|(export, name)| (export.text, export.span, name.id)).collect()
            }
        };
        for (member, span, id) in members {
            let foreign_name = self.session.use_foreign(path, member, span)?;
            self.scripts[importer.0].foreign_names.insert(id, foreign_name);
        }
        Some(())
    }
}

/// Reports something that a script needs and that we cannot find. If an unseen part of its pack
/// may supply it, checking goes on with a warning, but nothing can be built.
pub(crate) fn report_missing(session: &mut Session, may_be_unseen: bool, missing: Diagnostic) {
    let mock = "to run without it, put a mock module in a folder and give that folder with -I";
    session.report(match may_be_unseen {
        false => missing,
        true if session.goal == railyard_source::Goal::Build => missing.help(mock),
        true => {
            Diagnostic::warning(missing.span, format!("{}, so it is not checked", missing.message))
                .help(format!("a DLL or another pack may supply it; {mock}"))
        }
    });
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}
