//! What there is on the layout. Objects can be added during a run, but none changes or goes.

mod endpoint;
mod names;
mod objects;
mod routes;

pub use endpoint::Endpoint;
pub use names::Label;
pub use objects::*;

use railyard_namespace::ObjectType;

use crate::id::*;
use crate::{AccessoryKind, Direction, Protocol};
pub(crate) use names::Names;
use routes::FoundRoutes;

#[derive(Clone)]
pub struct Layout {
    pub stations: Table<StationId, Station>,
    pub feedbacks: Table<FeedbackId, Feedback>,
    pub accessories: Table<AccessoryId, Accessory>,
    pub blocks: Table<BlockId, Block>,
    pub links: Table<LinkId, Link>,
    /// With those found during the run, which [`Layout::all`] lists only if they were saved.
    pub routes: Table<RouteId, Route>,
    pub locomotives: Table<LocomotiveId, Locomotive>,
    pub wagon_groups: Table<WagonGroupId, WagonGroup>,
    pub train_types: Table<TrainTypeId, TrainType>,
    pub trains: Table<TrainId, Train>,
    pub variables: Table<VariableId, Variable>,
    pub counters: Table<CounterId, Counter>,
    pub timers: Table<TimerId, Timer>,
    pub sounds: Table<SoundId, Sound>,
    /// False for the empty layout of a run that was given none.
    pub is_from_file: bool,
    names: [Names; Domain::ALL.len()],
    /// The accessories that answer to each decoder address.
    pub(crate) decoders: ahash::AHashMap<Decoder, Vec<AccessoryId>>,
    found_routes: FoundRoutes,
}

/// An accessory address, with all that it takes to tell it from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Decoder {
    pub station: StationId,
    pub protocol: Protocol,
    pub address: u16,
}

impl Default for Layout {
    /// Nothing but the station named `Simulator`.
    fn default() -> Self {
        let mut layout = Self::bare();
        layout.add_simulator();
        layout
    }
}

impl Layout {
    pub(crate) fn bare() -> Self {
        Self {
            stations: Table::default(),
            feedbacks: Table::default(),
            accessories: Table::default(),
            blocks: Table::default(),
            links: Table::default(),
            routes: Table::default(),
            locomotives: Table::default(),
            wagon_groups: Table::default(),
            train_types: Table::default(),
            trains: Table::default(),
            variables: Table::default(),
            counters: Table::default(),
            timers: Table::default(),
            sounds: Table::default(),
            is_from_file: false,
            names: Default::default(),
            decoders: Default::default(),
            found_routes: Default::default(),
        }
    }

    pub(crate) fn add_simulator(&mut self) {
        self.names_mut(Domain::CommandStation).list(Label::new("Simulator"));
        self.stations.push(Station::default());
    }

    pub(crate) fn names(&self, domain: Domain) -> &Names {
        &self.names[domain as usize]
    }

    pub(crate) fn names_mut(&mut self, domain: Domain) -> &mut Names {
        &mut self.names[domain as usize]
    }

    pub fn label(&self, object: impl Into<Object>) -> &Label {
        let Object { domain, index } = object.into();
        self.names(domain).label(index)
    }

    pub fn name(&self, object: impl Into<Object>) -> &str {
        &self.label(object).name
    }

    /// Looks for an exact name, then for a GUID in any letter case.
    pub fn find_in(&self, domain: Domain, selector: &str) -> Option<Object> {
        self.names(domain).find(selector).map(|index| Object { domain, index })
    }

    pub fn find<I: Named>(&self, selector: &str) -> Option<I> {
        self.find_in(I::DOMAIN, selector)?.id()
    }

    /// Says that `selector` finds nothing, and what may have been meant.
    pub fn explain_missing(&self, domain: Domain, selector: &str) -> String {
        let missing = format!("no {} is named '{selector}'", domain.noun());
        let names = self.all(domain).map(|object| self.name(object));
        match railyard_source::closest(selector, names) {
            Some(near) => format!("{missing}; did you mean '{near}'?"),
            None if self.is_from_file => missing,
            None => format!("{missing}: the layout is empty, since no --layout was given"),
        }
    }

    /// The objects that can be found by name, in file order.
    pub fn all(&self, domain: Domain) -> impl ExactSizeIterator<Item = Object> {
        self.names(domain).listed().iter().map(move |&index| Object { domain, index })
    }

    pub fn is_a(&self, object: Object, ty: ObjectType) -> bool {
        let kind = || object.id::<AccessoryId>().map(|id| self.accessories[id].kind);
        match ty {
            ObjectType::Signal => kind() == Some(AccessoryKind::Signal),
            ObjectType::Switch => kind() == Some(AccessoryKind::Switch),
            ObjectType::Of(domain) => object.domain == domain,
        }
    }

    /// Checks a number that a script has handed back.
    pub fn object(&self, domain: Domain, index: i64) -> Option<Object> {
        let index = u32::try_from(index).ok()?;
        (index < self.names(domain).len()).then_some(Object { domain, index })
    }

    pub fn id<I: Named>(&self, index: i64) -> Option<I> {
        self.object(I::DOMAIN, index)?.id()
    }

    /// The accessories that have this among their addresses.
    pub fn accessories_at(&self, decoder: Decoder) -> &[AccessoryId] {
        self.decoders.get(&decoder).map_or(&[], Vec::as_slice)
    }

    /// The links over which a train can leave `block`, in file order.
    pub fn exits(&self, block: BlockId, direction: Direction) -> impl Iterator<Item = LinkId> {
        let links = self.blocks[block].links_at(direction).iter().copied();
        links.filter(move |&link| self.links[link].allows(direction))
    }

    pub fn fits(&self, train: TrainId, block: BlockId) -> bool {
        self.trains[train].length < self.blocks[block].length
    }

    /// The station that drives the train's locomotive.
    pub fn station_of(&self, train: TrainId) -> StationId {
        self.locomotives[self.trains[train].locomotive].station
    }
}
