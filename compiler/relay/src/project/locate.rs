//! Finds the module that an import names.
//!
//! Invariant: a script in a pack reaches no file outside it, with links followed, but for the
//! exports of other packs and the folders that the user named.

use std::path::{Component, Path, PathBuf};

use railyard_source::{Diagnostic, Goal};

use super::pack::{SCRIPTS, join};
use super::{Loader, Origin, ScriptId, report_missing};
use crate::library::MODULES;
use crate::tree::Import;

const EXTENSIONS: [&str; 4] = ["relay", "rl", "RELAY", "RL"];

/// A file that an import may mean.
struct Found {
    path: PathBuf,
    /// The canonical folder that it must lie in, if there is one.
    fence: Option<PathBuf>,
}

impl Loader<'_, '_, '_> {
    pub(super) fn locate(&mut self, importer: ScriptId, import: &Import) -> Origin {
        let written = import.path.text;
        let is_rooted = |part| matches!(part, Component::RootDir | Component::Prefix(_));
        if Path::new(written).components().any(is_rooted) {
            let message = format!("the module path '{written}' must be relative");
            self.session.report(Diagnostic::error(import.path.span, message));
            return Origin::Missing;
        }
        let found = if !import.is_quoted {
            // A mock that imports its own name gets the module that it stands in for.
            let mock = self.in_include_folders(written).filter(|mock| !self.is(importer, mock));
            let native = MODULES.iter().find(|module| module.name == written);
            if let (None, Some(module)) = (&mock, native) {
                return Origin::Native(module);
            }
            mock.or_else(|| self.beside(importer, written))
        } else if written.starts_with("./") || written.starts_with("../") {
            let own = self.scripts[importer.0].pack.and_then(|pack| self.exported(pack, written));
            own.or_else(|| self.beside(importer, written))
        } else {
            (self.in_domain(importer, written))
                .or_else(|| self.beside(importer, written))
                .or_else(|| self.near_entry(importer, written))
                .or_else(|| self.near_pack_entry(importer, written))
                .or_else(|| self.in_include_folders(written))
        };
        match found {
            Some(found) if self.is_fenced_out(&found, import) => Origin::Missing,
            Some(found) => (self.script_at(&found.path, Some((importer, import.path.span))))
                .map_or(Origin::Missing, Origin::Script),
            None => self.foreign_or_missing(importer, import),
        }
    }

    fn is(&self, script: ScriptId, found: &Found) -> bool {
        let identity = self.session.files.canonical(&found.path);
        identity.is_ok_and(|identity| self.known.get(&identity) == Some(&Some(script)))
    }

    fn beside(&self, importer: ScriptId, written: &str) -> Option<Found> {
        let path = self.script_file(self.scripts[importer.0].folder(), written)?;
        Some(Found { path, fence: self.fence_of(importer) })
    }

    fn near_entry(&self, importer: ScriptId, written: &str) -> Option<Found> {
        let path = self.script_file(&self.entry_folder, written)?;
        let entry_folder = |_| self.session.files.canonical(&self.entry_folder).ok();
        Some(Found { path, fence: self.fence_of(importer).and_then(entry_folder) })
    }

    /// `check` takes each script as an entry, though a pack is run from its `Scripts` folder.
    fn near_pack_entry(&self, importer: ScriptId, written: &str) -> Option<Found> {
        let pack = self.scripts[importer.0].pack.filter(|_| self.session.goal == Goal::Check)?;
        let scripts = self.session.files.in_any_case(&self.packs.found[pack].root, SCRIPTS)?;
        let path = self.script_file(&scripts, written)?;
        Some(Found { path, fence: self.fence_of(importer) })
    }

    fn in_include_folders(&self, written: &str) -> Option<Found> {
        self.session.include_folders.iter().find_map(|folder| {
            let path = self.script_file(folder, written)?;
            Some(Found { path, fence: self.session.files.canonical(folder).ok() })
        })
    }

    fn in_domain(&mut self, importer: ScriptId, written: &str) -> Option<Found> {
        let (domain, name) = written.split_once('/')?;
        let packs = self.visible_packs(importer).into_iter();
        (packs.filter(|&pack| self.packs.found[pack].domain() == domain))
            .find_map(|pack| self.exported(pack, &format!("./{name}")))
    }

    fn visible_packs(&mut self, importer: ScriptId) -> Vec<usize> {
        let own = self.scripts[importer.0].pack;
        own.into_iter().chain(self.packs.included(self.session)).collect()
    }

    fn exported(&self, pack: usize, key: &str) -> Option<Found> {
        let pack = &self.packs.found[pack];
        Some(Found { path: pack.export(key)?, fence: Some(pack.canonical_root.clone()) })
    }

    fn script_file(&self, folder: &Path, written: &str) -> Option<PathBuf> {
        let files = self.session.files;
        let mut paths = EXTENSIONS.iter().map(|end| join(folder, &format!("{written}.{end}")));
        paths.find(|path| files.exists(path) && !files.is_folder(path))
    }

    fn fence_of(&self, script: ScriptId) -> Option<PathBuf> {
        Some(self.packs.found[self.scripts[script.0].pack?].canonical_root.clone())
    }

    fn is_fenced_out(&mut self, found: &Found, import: &Import) -> bool {
        let real = self.session.files.canonical(&found.path).ok();
        let escapes =
            real.zip(found.fence.as_ref()).is_some_and(|(r, fence)| !r.starts_with(fence));
        if escapes {
            let message = format!("'{}' leads out of its pack or folder", import.path.text);
            let help = "export it from a pack, or name its folder with -I";
            self.session.report(Diagnostic::error(import.path.span, message).help(help));
        }
        escapes
    }

    fn foreign_or_missing(&mut self, importer: ScriptId, import: &Import) -> Origin {
        let written = import.path.text;
        let beside = join(self.scripts[importer.0].folder(), written);
        let earlier_uses = self.session.foreign_uses.len();
        if self.import_foreign(importer, import, &beside).is_some() {
            // A module that the host provides has no file.
            let file = self.session.foreign_uses.get(earlier_uses).map(|used| used.path.clone());
            let found = file.map(|path| Found { path, fence: self.fence_of(importer) });
            if !found.is_some_and(|found| self.is_fenced_out(&found, import)) {
                return Origin::Foreign;
            }
            self.session.foreign_uses.truncate(earlier_uses);
            return Origin::Missing;
        }
        let message = format!("cannot find the module '{written}'");
        let mut missing = Diagnostic::error(import.path.span, message);
        let candidates = self.importable(importer, import, &beside);
        missing = match written.strip_suffix(".rl").or(written.strip_suffix(".relay")) {
            Some(stem) => missing.help(format!("leave out the extension: \"{stem}\"")),
            None if MODULES.iter().any(|module| module.name == written) => {
                missing.help(format!("a built-in module takes no quotes: import {written}"))
            }
            None => missing.suggest(written, candidates.iter().map(String::as_str)),
        };
        report_missing(self.session, self.scripts[importer.0].has_unseen_parts, missing);
        Origin::Missing
    }

    /// What `import` may have been meant to say.
    fn importable(&mut self, importer: ScriptId, import: &Import, beside: &Path) -> Vec<String> {
        let written = import.path.text;
        let prefix = &written[..written.rfind('/').map_or(0, |slash| slash + 1)];
        let names = self.session.files.list(super::folder_of(beside)).unwrap_or_default();
        let scripts = names.iter().filter_map(|name| name.rsplit_once('.'));
        let scripts = scripts.filter(|(_, extension)| EXTENSIONS.contains(extension));
        let mut candidates: Vec<_> = scripts.map(|(stem, _)| format!("{prefix}{stem}")).collect();
        if import.is_quoted {
            let packs = self.visible_packs(importer).into_iter();
            candidates.extend(packs.flat_map(|pack| self.packs.found[pack].export_paths()));
        } else {
            candidates.extend(MODULES.iter().map(|module| module.name.to_owned()));
        }
        candidates
    }
}
