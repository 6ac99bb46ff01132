//! Assets: folders that have a `config.txt`, and that find each other by KUID.

use std::path::{Path, PathBuf};

use ahash::AHashMap;
use railyard_source::{Diagnostic, Session, SourceId, Span};
use railyard_trainz_formats::Kuid;
use railyard_trainz_formats::config::Config;

use super::{FileId, Project};

const INCLUDE_TABLE: &str = "script-include-table";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AssetId(pub usize);

/// A folder without a `config.txt` is an empty asset.
pub struct Asset<'a> {
    pub folder: PathBuf,
    pub text: &'a [u8],
    pub config: Config<'a>,
    /// Its `script`, once [`Project::add_dependencies`] has loaded that.
    pub script: Option<FileId>,
    source: Option<SourceId>,
    /// The folders of the assets that this one can find, by base KUID. Made at first need.
    neighbours: Option<AHashMap<Kuid, PathBuf>>,
}

impl Asset<'_> {
    /// Where `tag` stands in `config.txt`.
    pub fn span_of(&self, tag: &str) -> Option<Span> {
        Some(Span::new(self.source?, self.config.entry(tag)?.at.clone()))
    }
}

impl<'a> Project<'a> {
    /// Loads every asset that the tables of those loaded so far lead to, and each one's script.
    pub fn add_dependencies(&mut self, session: &mut Session) {
        let mut next = 0;
        while let Some(asset) = self.assets.get(next) {
            let kuids = ["kuid-table", INCLUDE_TABLE].map(|table| asset.config.kuids_in(table));
            for kuid in kuids.concat() {
                self.asset_with(session, kuid, AssetId(next));
            }
            let asset = &self.assets[next];
            if asset.config.text("class").is_some()
                && let Some(path) = self.folders.script(session.files, &asset.folder, &asset.config)
            {
                self.assets[next].script = self.add_root(session, &path);
            }
            next += 1;
        }
    }

    pub(super) fn asset_in(&mut self, session: &mut Session, folder: &Path) -> AssetId {
        let key = self.folders.canonical(session.files, &folder.join("."));
        if let Some(&known) = self.asset_by_folder.get(&key) {
            return known;
        }
        let (text, config, script, source, neighbours) = Default::default();
        let mut asset =
            Asset { folder: folder.to_owned(), text, config, script, source, neighbours };
        if let Some(path) = self.folders.config_in(session.files, folder)
            && let Some(bytes) = session.read_bytes(&path, None)
        {
            asset.text = self.arena.alloc_slice_copy(&bytes);
            let source = *asset.source.insert(session.sources.add(path, bytes));
            match Config::parse(asset.text) {
                Ok(config) => asset.config = config,
                Err(bad) => session.report(Diagnostic::error(Span::new(source, bad.at), bad.cause)),
            }
        }
        let id = AssetId(self.assets.len());
        self.assets.push(asset);
        self.asset_by_folder.insert(key, id);
        id
    }

    /// The folders of the assets in `script-include-table`, and of those in theirs.
    pub(super) fn script_include_folders(
        &mut self,
        session: &mut Session,
        asset: AssetId,
    ) -> Vec<PathBuf> {
        let (mut found, mut next) = (vec![asset], 0);
        while let Some(&asset) = found.get(next) {
            for kuid in self.assets[asset.0].config.kuids_in(INCLUDE_TABLE) {
                let included = self.asset_with(session, kuid, asset);
                found.extend(included.filter(|included| !found.contains(included)));
            }
            next += 1;
        }
        found[1..].iter().map(|asset| self.assets[asset.0].folder.clone()).collect()
    }

    /// Looks around the entry, and then around `wanted_by`.
    fn asset_with(
        &mut self,
        session: &mut Session,
        kuid: Kuid,
        wanted_by: AssetId,
    ) -> Option<AssetId> {
        let folder = [AssetId(0), wanted_by].into_iter().find_map(|around| {
            if self.assets[around.0].neighbours.is_none() {
                self.assets[around.0].neighbours = Some(self.neighbours_of(session, around));
            }
            self.assets[around.0].neighbours.as_ref()?.get(&kuid.base()).cloned()
        })?;
        Some(self.asset_in(session, &folder))
    }

    fn neighbours_of(&mut self, session: &Session, asset: AssetId) -> AHashMap<Kuid, PathBuf> {
        let (files, own) = (session.files, self.assets[asset.0].folder.clone());
        let parent = own.file_name().and(own.parent()).map_or(own.join(".."), Path::to_owned);
        let mut neighbours = AHashMap::new();
        let places = [&own, &parent].into_iter().chain(&session.include_folders);
        for place in places {
            let inside = files.list(place).unwrap_or_default().into_iter();
            let itself = (*place != parent).then(|| place.clone());
            for folder in itself.into_iter().chain(inside.map(|name| place.join(name))) {
                // Somebody else's broken asset is no concern of this one.
                if let Some(path) = self.folders.config_in(files, &folder)
                    && let Ok(text) = files.read(&path)
                    && let Some(kuid) = Config::parse(&text).ok().and_then(|config| config.kuid())
                {
                    neighbours.entry(kuid.base()).or_insert(folder);
                }
            }
        }
        neighbours
    }
}
