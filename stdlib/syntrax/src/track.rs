//! The result of a run: the entities, in the order placed and without duplicates.

use indexmap::IndexMap;

use crate::{
    Cursor, Dialect, End, Entity, Kind, Named, Origin, Piece, Placement, Reason, Refs, Settings,
};

#[derive(Clone, Debug)]
pub struct Track {
    pub dialect: Dialect,
    /// The start rail is taken to exist. It is listed only if the train drove onto it.
    pub start: Cursor,
    pub finish: Cursor,
    pub refs: Refs,
    /// Whether a word added to the program would have left and right swapped.
    pub(crate) mirrored: bool,
    /// Whether a word added to the program would lay two tracks.
    pub(crate) ends_in_parallel: bool,
    entities: IndexMap<Placement, (Kind, Origin), ahash::RandomState>,
}

impl Track {
    pub(crate) fn new(settings: Settings) -> Track {
        Track {
            dialect: settings.dialect,
            start: settings.start,
            finish: settings.start,
            refs: settings.refs,
            mirrored: settings.mirror,
            ends_in_parallel: false,
            entities: IndexMap::default(),
        }
    }

    pub(crate) fn place(&mut self, entity: Entity, origin: Origin) {
        self.entities.entry(entity.placement).or_insert((entity.kind, origin));
    }

    pub fn len(&self) -> usize {
        self.entities.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entities.is_empty()
    }

    /// Each entity, with the word that first placed it.
    pub fn listing(&self) -> impl ExactSizeIterator<Item = (Entity, Origin)> + '_ {
        (0..self.len()).map(|index| self.get(index))
    }

    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity> + '_ {
        self.listing().map(|(entity, _)| entity)
    }

    /// Each rail, as the cursor just after it was first laid.
    pub fn rails(&self) -> impl Iterator<Item = Cursor> + '_ {
        self.entities().filter_map(Entity::cursor)
    }

    /// The cursors that face an end which nothing joins. A rail's way in comes before its way out.
    pub fn open_ends(&self) -> impl Iterator<Item = Cursor> + '_ {
        let ends = self.rails().flat_map(|rail| [rail.flipped(), rail]);
        ends.filter(|cursor| self.is_open(cursor.end()))
    }

    /// Whether no listed rail, nor the start rail, continues from `end`.
    pub fn is_open(&self, end: End) -> bool {
        let start = Entity::rail(self.start).placement;
        !Piece::ALL.iter().any(|&piece| {
            let next = Entity::rail(end.lay(piece)).placement;
            next == start || self.entities.contains_key(&next)
        })
    }

    pub fn find_ref(&self, name: &str) -> Result<Cursor, Reason> {
        self.refs.get(name).copied().ok_or_else(|| {
            let near = railyard_source::closest(name, self.refs.keys().map(String::as_str));
            Reason::UnknownRef { name: name.to_owned(), near: near.map(str::to_owned) }
        })
    }

    pub(crate) fn index_of(&self, entity: Entity) -> Option<usize> {
        self.entities.get_index_of(&entity.placement)
    }

    pub(crate) fn get(&self, index: usize) -> (Entity, Origin) {
        let (&placement, &(kind, origin)) =
            self.entities.get_index(index).expect("indexes come from this track");
        (Entity { placement, kind }, origin)
    }
}
