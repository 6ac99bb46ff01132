//! The objects of a layout file. Lengths are millimetres, and speeds are decoder steps.

use super::{Decoder, Endpoint};
use crate::id::*;
use crate::words::words;
use crate::{AccessoryKind, Direction, Millis, Output, Position, Protocol, Scalar};

#[derive(Clone, Debug)]
pub struct Station {
    pub endpoint: Option<Endpoint>,
    /// Added to each DCC accessory address on its way to the wire.
    pub accessory_offset: i16,
    /// How far before a block's end a real train is told to stop.
    pub stop_margin: u32,
    pub loconet_functions: LoconetFunctions,
}

impl Default for Station {
    fn default() -> Self {
        Self {
            endpoint: None,
            accessory_offset: 0,
            stop_margin: 100,
            loconet_functions: LoconetFunctions::Immediate,
        }
    }
}

impl Station {
    pub fn speaks(&self, protocol: Protocol) -> bool {
        protocol == Protocol::Dcc || !self.endpoint.as_ref().is_some_and(Endpoint::is_dcc_ex)
    }

    /// The number that the station's own handset shows for an accessory, if it has one.
    pub fn accessory_number(&self, protocol: Protocol, address: u16) -> Option<u16> {
        let offset = if protocol == Protocol::Dcc { self.accessory_offset } else { 0 };
        let is_dcc_ex = !self.speaks(Protocol::Mm);
        let highest = if is_dcc_ex { 2044 } else { 2048 };
        address.checked_add_signed(offset).filter(|number| (1..=highest).contains(number))
    }
}

words! {
    /// How functions from F9 up travel over LocoNet.
    LoconetFunctions { Immediate "immediate", Uhlenbrock "uhlenbrock" }
}

words! {
    /// Where a Z21 hears a feedback.
    Bus { RBus "rbus", Loconet "loconet" }
}

#[derive(Clone, Debug)]
pub struct Feedback {
    pub address: Option<u16>,
    pub station: StationId,
    pub bus: Bus,
    pub pin: Option<u16>,
    pub block: Option<BlockId>,
}

#[derive(Clone, Debug)]
pub struct Accessory {
    pub kind: AccessoryKind,
    /// Empty for an accessory that a script added.
    pub addresses: Vec<u16>,
    pub protocol: Protocol,
    pub station: StationId,
    pub aspects: Vec<Aspect>,
    pub first_position: Position,
    pub pulse: Millis,
}

/// A position, with the output that it takes at each of the accessory's addresses.
#[derive(Clone, Debug)]
pub struct Aspect {
    pub position: Position,
    pub outputs: Vec<Option<Output>>,
}

impl Accessory {
    pub(crate) fn usual(kind: AccessoryKind, addresses: Vec<u16>) -> Self {
        let aspect = |position: Position| Aspect { position, outputs: vec![position.output()] };
        Self {
            kind,
            addresses,
            protocol: Protocol::Dcc,
            station: StationId(0),
            aspects: kind.usual_positions().map(aspect).into(),
            first_position: kind.usual_positions()[0],
            pulse: 100,
        }
    }

    pub fn has(&self, position: Position) -> bool {
        self.aspects.iter().any(|aspect| aspect.position == position)
    }

    pub fn decoders(&self) -> impl Iterator<Item = Decoder> {
        let Self { station, protocol, .. } = *self;
        self.addresses.iter().map(move |&address| Decoder { station, protocol, address })
    }

    /// The decoder commands that bring the accessory to `position`, in order.
    pub fn outputs(&self, position: Position) -> impl Iterator<Item = (Decoder, Output)> {
        let aspect = self.aspects.iter().find(|aspect| aspect.position == position);
        let outputs = aspect.into_iter().flat_map(|aspect| &aspect.outputs);
        self.decoders().zip(outputs).filter_map(|(decoder, output)| Some((decoder, (*output)?)))
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub length: u32,
    /// In forward order. Together they span the block, unless there are none.
    pub sections: Vec<Section>,
    pub maximum_speed: u8,
    /// The train that starts here.
    pub first_train: Option<TrainId>,
    /// The links that join the forward end, and the back end, in file order.
    pub(crate) links: [Vec<LinkId>; 2],
}

/// The stretch of a block that one feedback watches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub feedback: FeedbackId,
    pub start: u32,
    pub end: u32,
}

impl Block {
    pub(crate) fn plain(length: u32) -> Self {
        let (sections, links) = Default::default();
        Self { length, sections, maximum_speed: crate::TOP_STEP, first_train: None, links }
    }

    /// The sections as a train that runs in `direction` meets and measures them.
    pub fn sections_along(&self, direction: Direction) -> impl DoubleEndedIterator<Item = Section> {
        (0..self.sections.len()).map(move |place| match direction {
            Direction::Forward => self.sections[place],
            Direction::Reverse => {
                let Section { feedback, start, end } =
                    self.sections[self.sections.len() - 1 - place];
                Section { feedback, start: self.length - end, end: self.length - start }
            }
        })
    }

    /// The links at the end that `direction` leads to, whether or not they allow that direction.
    pub fn links_at(&self, direction: Direction) -> &[LinkId] {
        &self.links[direction as usize]
    }
}

/// Joins the forward end of `from` to the back end of `to`.
#[derive(Clone, Debug)]
pub struct Link {
    pub from: BlockId,
    pub to: BlockId,
    /// How the accessories must lie, in their file order.
    pub set: Vec<(AccessoryId, Position)>,
    pub two_way: bool,
    pub signal: Option<AccessoryId>,
    pub back_signal: Option<AccessoryId>,
}

impl Link {
    pub fn allows(&self, direction: Direction) -> bool {
        direction == Direction::Forward || self.two_way
    }

    /// The block that a train reaches over this link.
    pub fn beyond(&self, direction: Direction) -> BlockId {
        match direction {
            Direction::Forward => self.to,
            Direction::Reverse => self.from,
        }
    }

    pub fn guard(&self, direction: Direction) -> Option<AccessoryId> {
        match direction {
            Direction::Forward => self.signal,
            Direction::Reverse => self.back_signal,
        }
    }

    pub fn accessories(&self) -> impl Iterator<Item = AccessoryId> {
        self.set.iter().map(|&(accessory, _)| accessory)
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    /// Two or more. `links[i]` joins `blocks[i]` to the next.
    pub blocks: Vec<BlockId>,
    pub links: Vec<LinkId>,
    pub direction: Direction,
    /// Of all blocks but the first.
    pub length: u64,
}

impl Route {
    pub fn start(&self) -> BlockId {
        self.blocks[0]
    }

    pub fn end(&self) -> BlockId {
        self.blocks[self.links.len()]
    }
}

#[derive(Clone, Debug)]
pub struct Locomotive {
    pub address: u16,
    pub protocol: Protocol,
    pub station: StationId,
    pub length: u32,
    /// Millimetres a second for each step.
    pub step_speed: u32,
    pub function_names: Vec<String>,
    /// It stands the other way round, so its direction is inverted on the wire.
    pub flipped: bool,
    pub train: Option<TrainId>,
}

impl Locomotive {
    pub fn function_name(&self, number: u8) -> String {
        let given = self.function_names.get(usize::from(number));
        given.cloned().unwrap_or_else(|| format!("F{number}"))
    }
}

#[derive(Clone, Debug)]
pub struct WagonGroup {
    pub length: u32,
    pub train: Option<TrainId>,
}

#[derive(Clone, Debug)]
pub struct TrainType {
    pub maximum_speed: u8,
}

#[derive(Clone, Debug)]
pub struct Train {
    pub locomotive: LocomotiveId,
    pub wagon_groups: Vec<WagonGroupId>,
    pub train_type: Option<TrainTypeId>,
    pub length: u32,
    /// Absent for a train that is not on the track.
    pub first_block: Option<BlockId>,
    pub first_direction: Direction,
    pub cruise_speed: u8,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub first_value: Scalar,
    pub read_only: bool,
}

#[derive(Clone, Debug)]
pub struct Counter {
    pub first_value: i64,
}

#[derive(Clone, Debug)]
pub struct Timer {
    pub duration: Millis,
    pub starts_running: bool,
    pub repeats: bool,
}

#[derive(Clone, Debug)]
pub struct Sound {
    /// As written: relative to the layout file's folder.
    pub file: String,
}
