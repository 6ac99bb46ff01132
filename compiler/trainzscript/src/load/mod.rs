//! Finds and parses the files of a compilation. Each is read once, however many include it.

mod assets;
mod folders;

use std::path::{Path, PathBuf};

use ahash::AHashMap;
use bumpalo::Bump;
use railyard_source::{Diagnostic, Session, Severity, SourceId, Span};

pub use assets::{Asset, AssetId};
use folders::Folders;
pub use folders::script_of_asset;

use crate::library::Library;
use crate::{parser, tree};

/// The files that were named, all that they include, and the assets that they belong to.
pub struct Project<'a> {
    pub files: Vec<File<'a>>,
    /// Files that are programs of their own, in the order given.
    pub roots: Vec<Root>,
    pub assets: Vec<Asset<'a>>,
    pub(crate) library: Library,
    arena: &'a Bump,
    folders: Folders,
    by_path: AHashMap<PathBuf, Option<FileId>>,
    asset_by_folder: AHashMap<PathBuf, AssetId>,
    /// The files that are checked together, by lower-case name.
    companions: AHashMap<String, Vec<PathBuf>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(pub usize);

pub struct File<'a> {
    pub source: SourceId,
    pub path: PathBuf,
    pub tree: tree::File<'a>,
    /// The root whose namespace this file's names are looked up in: itself, or the first to
    /// include it.
    pub root: usize,
    /// Whether it is in the game's own `scripts` folder.
    pub is_game: bool,
    /// Absent until the includes have been looked for.
    includes: Option<Includes>,
    /// Held back until it is known that a root needs the file.
    problems: Vec<Diagnostic>,
}

struct Includes {
    found: Vec<FileId>,
    any_missing: bool,
}

pub struct Root {
    pub file: FileId,
    pub asset: AssetId,
    /// The root and all that it includes, included files first.
    pub closure: Vec<FileId>,
    /// Whether a missing include or a syntax error may have cost the namespace a class.
    pub is_incomplete: bool,
    members: Vec<bool>,
}

impl Root {
    pub fn sees(&self, file: FileId) -> bool {
        self.members.get(file.0) == Some(&true)
    }
}

impl<'a> Project<'a> {
    pub fn new(arena: &'a Bump) -> Self {
        Self {
            files: Vec::new(),
            roots: Vec::new(),
            assets: Vec::new(),
            library: Library::index(),
            arena,
            folders: Folders::default(),
            by_path: AHashMap::new(),
            asset_by_folder: AHashMap::new(),
            companions: AHashMap::new(),
        }
    }

    /// Loads each file as a program of its own. A repository often keeps shared scripts where
    /// only its packaging puts them together, so here these files can also include each other.
    pub fn add_roots(&mut self, session: &mut Session, paths: &[PathBuf]) {
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            self.companions.entry(name).or_default().push(path.clone());
        }
        paths.iter().for_each(|path| _ = self.add_root(session, path));
    }

    /// Loads a file as a program of its own, with all that it includes.
    pub fn add_root(&mut self, session: &mut Session, path: &Path) -> Option<FileId> {
        let file = self.load(session, path, None)?;
        if self.is_root(file) {
            return Some(file);
        }
        let asset = self.asset_in(session, folder_of(path));
        let mut search = vec![folder_of(path).to_owned()];
        search.extend(self.script_include_folders(session, asset));
        search.extend(session.include_folders.iter().cloned());

        let (closure, members) = Default::default();
        let mut root = Root { file, asset, closure, is_incomplete: false, members };
        let (mut pending, mut depth) = (vec![(file, false)], 0);
        while let Some((next, is_finished)) = pending.pop() {
            if is_finished {
                root.closure.push(next);
                depth -= 1;
            } else if !root.sees(next) {
                depth += 1;
                root.members.resize(self.files.len(), false);
                root.members[next.0] = true;
                root.is_incomplete |= self.files[next.0].tree.is_damaged;
                let includes = self.includes_of(session, next, &search, depth);
                root.is_incomplete |= includes.any_missing;
                pending.push((next, true));
                pending.extend(includes.found.iter().rev().map(|&included| (included, false)));
            }
        }
        self.files[file.0].root = self.roots.len();
        self.roots.push(root);
        Some(file)
    }

    /// Takes in the game's `scripts` folder if there is one, and reports the syntax errors.
    pub fn finish(&mut self, session: &mut Session) {
        if let Some(folder) = self.game_folder(session) {
            for name in session.files.list(&folder).unwrap_or_default() {
                if has_extension(Path::new(&name), "gs")
                    && let Some(file) = self.load(session, &folder.join(name), None)
                {
                    self.files[file.0].is_game = true;
                }
            }
        }
        for index in 0..self.files.len() {
            let (is_own, file) = (self.is_users(FileId(index)), &mut self.files[index]);
            let is_needed = file.includes.is_some();
            for problem in file.problems.drain(..) {
                if is_own || is_needed && problem.severity == Severity::Error {
                    session.report(problem);
                }
            }
        }
    }

    pub fn is_root(&self, file: FileId) -> bool {
        self.roots.get(self.files[file.0].root).is_some_and(|root| root.file == file)
    }

    /// Whether the file's problems are the user's to hear of. The game's are not, unless named.
    pub fn is_users(&self, file: FileId) -> bool {
        !self.files[file.0].is_game || self.is_root(file)
    }

    /// The folder of the `gs.gs` that declares `GameObject`, whether included or under `-I`.
    fn game_folder(&mut self, session: &mut Session) -> Option<PathBuf> {
        for folder in session.include_folders.clone() {
            if let Some(path) = self.folders.find(session.files, &folder, "gs.gs") {
                self.load(session, &path, None);
            }
        }
        let core = self.files.iter().find(|file| {
            file.path.file_name().is_some_and(|name| name.eq_ignore_ascii_case("gs.gs"))
                && file.tree.classes.iter().any(|class| class.name.text == "GameObject")
        });
        core.map(|file| folder_of(&file.path).to_owned())
    }

    fn includes_of(
        &mut self,
        session: &mut Session,
        id: FileId,
        search: &[PathBuf],
        depth: usize,
    ) -> &Includes {
        if self.files[id.0].includes.is_none() {
            let mut includes = Includes { found: Vec::new(), any_missing: false };
            let own_folder = folder_of(&self.files[id.0].path).to_owned();
            let folders: Vec<_> = std::iter::once(&own_folder).chain(search).collect();
            for include in self.files[id.0].tree.includes {
                if !session.admits_chain(depth, include.span) {
                    includes.any_missing = true;
                    break;
                }
                match self.include(session, include, &folders) {
                    Ok(found) => includes.found.extend(found),
                    Err(Missing) => includes.any_missing = true,
                }
            }
            self.files[id.0].root = self.roots.len();
            self.files[id.0].includes = Some(includes);
        }
        self.files[id.0].includes.as_ref().expect("just found")
    }

    /// Gives nothing for one of the game's files that is not at hand.
    fn include(
        &mut self,
        session: &mut Session,
        include: &tree::Include,
        folders: &[&PathBuf],
    ) -> Result<Option<FileId>, Missing> {
        let name = String::from_utf8_lossy(include.path);
        let mut find = |name: &str| {
            folders.iter().find_map(|folder| self.folders.find(session.files, folder, name))
        };
        let found = match find(&name) {
            None if self.library.has_game_file(&name) => return Ok(None),
            // Loading an encrypted file says what is wrong with it.
            found => found.or_else(|| find(&format!("{name}e"))),
        };
        match found.or_else(|| self.companion(session, &name, folders[0], include.span)) {
            Some(path) => self.load(session, &path, Some(include.span)).map(Some).ok_or(Missing),
            None => {
                let message = format!("cannot find the included file '{name}'");
                let problem = Diagnostic::error(include.span, message)
                    .help("if it belongs to another asset, give that asset's folder with -I");
                let nearby = self.folders.names_in(session.files, folders[0]);
                session.report(problem.suggest(&name, nearby));
                Err(Missing)
            }
        }
    }

    /// Of several, the one nearest to `folder`.
    fn companion(
        &self,
        session: &mut Session,
        name: &str,
        folder: &Path,
        at: Span,
    ) -> Option<PathBuf> {
        let nearness =
            |path: &&PathBuf| path.iter().zip(folder).take_while(|(a, b)| a == b).count();
        let path = self.companions.get(&name.to_lowercase())?.iter().rev().max_by_key(nearness)?;
        let message =
            format!("'{name}' is not where 'include' looks, but is among the files being checked");
        let help = format!("to run this script, add -I \"{}\"", folder_of(path).display());
        session.report(Diagnostic::warning(at, message).help(help));
        Some(path.clone())
    }

    fn load(&mut self, session: &mut Session, path: &Path, at: Option<Span>) -> Option<FileId> {
        let key = self.folders.canonical(session.files, path);
        if let Some(&known) = self.by_path.get(&key) {
            return known;
        }
        let id = parse_file(self.arena, session, path, at).map(|(source, tree, problems)| {
            let (path, root, is_game, includes) = (path.to_owned(), 0, false, None);
            self.files.push(File { source, path, tree, root, is_game, includes, problems });
            FileId(self.files.len() - 1)
        });
        self.by_path.insert(key, id);
        id
    }
}

/// An include that has been reported.
struct Missing;

pub(crate) fn parse_file<'a>(
    arena: &'a Bump,
    session: &mut Session,
    path: &Path,
    wanted_at: Option<Span>,
) -> Option<(SourceId, tree::File<'a>, Vec<Diagnostic>)> {
    if let Some(message) = why_unusable(path) {
        session.report(Diagnostic::error(wanted_at, message).help("use the script's .gs source"));
        return None;
    }
    let text = &*arena.alloc_slice_copy(&session.read_bytes(path, wanted_at)?);
    let source = session.sources.add(path, text);
    let (tree, problems) = parser::parse(arena, source, text);
    Some((source, tree, problems))
}

/// Why a file of the game's cannot stand in for a script, where its name tells.
pub fn why_unusable(path: &Path) -> Option<String> {
    has_extension(path, "gse")
        .then(|| format!("'{}' is encrypted, and only the game can read it", path.display()))
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
