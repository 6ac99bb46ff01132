//! How the railway stands. Only [`Railway`](super::Railway) alters it.

use std::collections::VecDeque;

use crate::id::*;
use crate::{Accessory, Block, Direction, Layout, Millis, Position, Scalar, Word};

pub struct State {
    pub layout: Layout,
    pub now: Millis,
    pub stations: Table<StationId, StationState>,
    pub feedbacks: Table<FeedbackId, FeedbackState>,
    pub accessories: Table<AccessoryId, AccessoryState>,
    pub blocks: Table<BlockId, BlockState>,
    pub trains: Table<TrainId, TrainState>,
    pub locomotives: Table<LocomotiveId, LocomotiveState>,
    pub variables: Table<VariableId, Scalar>,
    pub counters: Table<CounterId, i64>,
    pub timers: Table<TimerId, TimerState>,
    /// Current and queued routes, of all trains together.
    pub(super) open_routes: usize,
}

impl State {
    pub(super) fn new(layout: Layout) -> Self {
        Self {
            now: 0,
            stations: layout.stations.map(|_| StationState { power: true, is_halted: false }),
            feedbacks: layout.feedbacks.map(|_| FeedbackState::default()),
            accessories: layout.accessories.map(AccessoryState::new),
            blocks: layout.blocks.map(BlockState::new),
            trains: layout.trains.map(|train| TrainState {
                cruise_speed: train.cruise_speed,
                trail: train.first_block.map(|block| (block, None)).into_iter().collect(),
                is_reversed: train.first_direction == Direction::Reverse,
                ..TrainState::default()
            }),
            locomotives: layout.locomotives.map(|locomotive| LocomotiveState {
                step: 0,
                direction: locomotive
                    .train
                    .map_or(Direction::Forward, |train| layout.trains[train].first_direction),
                functions: 0,
            }),
            variables: layout.variables.map(|variable| variable.first_value.clone()),
            counters: layout.counters.map(|counter| counter.first_value),
            timers: layout
                .timers
                .map(|timer| TimerState { duration: timer.duration, ..TimerState::default() }),
            open_routes: 0,
            layout,
        }
    }

    pub fn any_train_has_a_route(&self) -> bool {
        self.open_routes > 0
    }

    pub fn locomotive_of(&self, train: TrainId) -> &LocomotiveState {
        &self.locomotives[self.layout.trains[train].locomotive]
    }

    /// The way that a placed train faces.
    pub fn direction(&self, train: TrainId) -> Direction {
        if self.trains[train].is_reversed { Direction::Reverse } else { Direction::Forward }
    }

    /// In millimetres a second. It is 0 while the train's station gives no power.
    pub fn velocity(&self, train: TrainId) -> u64 {
        let locomotive = &self.layout.locomotives[self.layout.trains[train].locomotive];
        let station = self.stations[locomotive.station];
        let is_driven = station.power && !station.is_halted;
        u64::from(is_driven)
            * u64::from(self.locomotive_of(train).step)
            * u64::from(locomotive.step_speed)
    }

    /// The last block of the train's route.
    pub fn destination(&self, train: TrainId) -> Option<BlockId> {
        self.trains[train].route.map(|route| self.layout.routes[route].end())
    }

    /// Without a route, at rest, and in one block only.
    pub fn is_idle(&self, train: TrainId) -> bool {
        let state = &self.trains[train];
        state.last_route().is_none()
            && state.trail.len() == 1
            && self.locomotive_of(train).step == 0
    }

    pub fn elapsed(&self, timer: TimerId) -> Millis {
        let timer = &self.timers[timer];
        timer.started_at.map_or(timer.frozen_at, |start| self.now - start)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct StationState {
    pub power: bool,
    /// Somebody pressed the station's emergency stop. Switching the power on lifts it.
    pub is_halted: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FeedbackState {
    /// The train that covers the section.
    pub train: Option<TrainId>,
    /// A real detector senses something, or a scenario has put something there.
    pub(super) detects: bool,
    /// The train that last made a difference.
    pub(super) cause: Option<TrainId>,
}

impl FeedbackState {
    pub fn is_occupied(&self) -> bool {
        self.detects || self.train.is_some()
    }
}

#[derive(Clone, Debug)]
pub struct AccessoryState {
    pub position: Position,
    pub locked_by: Option<TrainId>,
    pub booked_by: Option<TrainId>,
    /// What a signal without a decoder shows, if that is not one of its positions.
    pub(crate) own_aspect: Option<String>,
    /// Commands whose pulses are not over.
    pub(super) throws: u32,
    /// Trains that the dispatcher must look at again if this changes.
    pub(super) watchers: Vec<TrainId>,
}

impl AccessoryState {
    pub(super) fn new(accessory: &Accessory) -> Self {
        Self {
            position: accessory.first_position,
            locked_by: None,
            booked_by: None,
            own_aspect: None,
            throws: 0,
            watchers: Vec::new(),
        }
    }

    pub fn reserved_by(&self) -> Option<TrainId> {
        self.locked_by.or(self.booked_by)
    }

    /// The position as text.
    pub fn aspect(&self) -> &str {
        self.own_aspect.as_deref().unwrap_or(self.position.word())
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockState {
    /// The train that is in the block, wholly or in part.
    pub train: Option<TrainId>,
    pub claimed_by: Option<TrainId>,
    pub booked_by: Option<TrainId>,
    pub maximum_speed: u8,
    /// A script has declared it occupied.
    pub(super) is_marked: bool,
    pub(super) occupied_feedbacks: u32,
    pub(super) cause: Option<TrainId>,
    pub(super) watchers: Vec<TrainId>,
}

impl BlockState {
    pub(super) fn new(block: &Block) -> Self {
        Self { train: block.first_train, maximum_speed: block.maximum_speed, ..Self::default() }
    }

    pub fn is_occupied(&self) -> bool {
        self.train.is_some() || self.is_marked || self.occupied_feedbacks > 0
    }

    pub fn reserved_by(&self) -> Option<TrainId> {
        self.train.or(self.claimed_by).or(self.booked_by)
    }
}

#[derive(Clone, Debug, Default)]
pub struct TrainState {
    pub wanted_speed: u8,
    pub cruise_speed: u8,
    pub route: Option<RouteId>,
    pub queue: VecDeque<RouteId>,
    pub last_feedback: Option<FeedbackId>,
    /// The link to the block that it has claimed.
    pub claim: Option<LinkId>,
    /// Its head is at the end of its block.
    pub is_at_end: bool,
    /// The blocks that it is in, the head's first, each with the link that led there.
    pub(super) trail: VecDeque<(BlockId, Option<LinkId>)>,
    /// How many of its route's links the head has crossed.
    pub(super) progress: usize,
    pub(super) is_reversed: bool,
    /// It stands at the end of its block, and cannot claim the next.
    pub(super) is_held: bool,
}

impl TrainState {
    pub fn is_placed(&self) -> bool {
        !self.trail.is_empty()
    }

    /// The block of its head.
    pub fn block(&self) -> Option<BlockId> {
        self.blocks().next()
    }

    /// From head to tail.
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator {
        self.trail.iter().map(|&(block, _)| block)
    }

    pub(super) fn last_route(&self) -> Option<RouteId> {
        self.queue.back().copied().or(self.route)
    }
}

/// As last sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocomotiveState {
    pub step: u8,
    pub direction: Direction,
    /// Bit `n` is F`n`.
    pub functions: u32,
}

impl LocomotiveState {
    pub fn is_active(&self, function: u8) -> bool {
        self.functions.checked_shr(function.into()).is_some_and(|bits| bits & 1 == 1)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TimerState {
    pub duration: Millis,
    /// Never true of a timer that repeats, whose expiry is a pulse.
    pub has_expired: bool,
    pub(super) started_at: Option<Millis>,
    /// The elapsed time while stopped, and what it will be at expiry while running.
    pub(super) frozen_at: Millis,
}

impl TimerState {
    pub fn is_running(&self) -> bool {
        self.started_at.is_some()
    }
}
