//! Finds out what a change altered, without looking at anything that it did not touch.
//!
//! An object is altered only through its `edit_` method here, which first notes how it looked.
//! Comparing at the end of the change hides whatever went there and back again.

use super::{AccessoryState, BlockState, Change, EventKind, FeedbackState, LocomotiveState};
use super::{Property, Railway, State, TimerState, TrainState};
use crate::Position;
use crate::id::*;

#[derive(Default)]
pub(super) struct Journal {
    feedbacks: Page<FeedbackId, bool>,
    accessories: Page<AccessoryId, AccessoryView>,
    blocks: Page<BlockId, BlockView>,
    trains: Page<TrainId, TrainView>,
    locomotives: Page<LocomotiveId, LocomotiveState>,
    timers: Page<TimerId, TimerState>,
}

impl Railway {
    pub(super) fn edit_feedback(&mut self, id: FeedbackId, edit: impl FnOnce(&mut FeedbackState)) {
        let feedback = &mut self.state.feedbacks[id];
        let was_occupied = feedback.is_occupied();
        self.journal.feedbacks.note(id, || was_occupied);
        edit(feedback);
        let (is_occupied, cause) = (feedback.is_occupied(), feedback.cause);
        if let Some(block) = self.layout.feedbacks[id].block.filter(|_| is_occupied != was_occupied)
        {
            let block = self.edit_block(block);
            block.occupied_feedbacks =
                block.occupied_feedbacks + u32::from(is_occupied) - u32::from(was_occupied);
            block.cause = cause;
        }
    }

    pub(super) fn edit_accessory(&mut self, id: AccessoryId) -> &mut AccessoryState {
        let accessory = &mut self.state.accessories[id];
        self.journal.accessories.note(id, || AccessoryView::of(accessory));
        accessory.watchers.drain(..).for_each(|train| self.worklist.add(train));
        accessory
    }

    pub(super) fn edit_block(&mut self, id: BlockId) -> &mut BlockState {
        let block = &mut self.state.blocks[id];
        self.journal.blocks.note(id, || BlockView::of(block));
        block.watchers.drain(..).for_each(|train| self.worklist.add(train));
        block
    }

    pub(super) fn edit_train(&mut self, id: TrainId) -> &mut TrainState {
        self.journal.trains.note(id, || TrainView::of(id, &self.state));
        &mut self.state.trains[id]
    }

    pub(super) fn edit_locomotive(&mut self, id: LocomotiveId) -> &mut LocomotiveState {
        let locomotive = &mut self.state.locomotives[id];
        self.journal.locomotives.note(id, || *locomotive);
        locomotive
    }

    pub(super) fn edit_timer(&mut self, id: TimerId) -> &mut TimerState {
        let timer = &mut self.state.timers[id];
        self.journal.timers.note(id, || *timer);
        timer
    }
}

impl Journal {
    /// Adds the differences to `change`, and forgets them.
    pub fn close(&mut self, state: &State, change: &mut Change) {
        self.feedbacks.drain(|id, was_occupied| {
            let feedback = state.feedbacks[id];
            if change.note(id, Property::FeedbackOccupied, was_occupied, feedback.is_occupied()) {
                let kind = if was_occupied {
                    EventKind::FeedbackFree
                } else {
                    EventKind::FeedbackOccupied
                };
                change.fire(id, kind, feedback.cause);
            }
        });
        self.accessories.drain(|id, old| {
            let new = AccessoryView::of(&state.accessories[id]);
            if change.note(id, Property::AccessoryPosition, old.position, new.position) {
                change.fire(id, EventKind::AccessoryChanged, None);
            }
            change.note(
                id,
                Property::AccessoryReserved,
                old.holder.is_some(),
                new.holder.is_some(),
            );
            change.note(id, Property::AccessoryReservedBy, old.holder, new.holder);
            change.note(id, Property::AccessoryLocked, old.is_locked, new.is_locked);
        });
        self.blocks.drain(|id, old| {
            let new = BlockView::of(&state.blocks[id]);
            if change.note(id, Property::BlockOccupied, old.is_occupied, new.is_occupied) {
                let kind =
                    if old.is_occupied { EventKind::BlockFree } else { EventKind::BlockOccupied };
                change.fire(id, kind, state.blocks[id].cause);
            }
            change.note(id, Property::BlockReserved, old.holder.is_some(), new.holder.is_some());
            change.note(id, Property::BlockReservedBy, old.holder, new.holder);
            change.note(id, Property::BlockTrain, old.train, new.train);
            change.note(id, Property::BlockMaximumSpeed, old.maximum_speed, new.maximum_speed);
        });
        self.trains.drain(|id, old| {
            let new = TrainView::of(id, state);
            change.note(id, Property::TrainCruiseSpeed, old.cruise_speed, new.cruise_speed);
            change.note(id, Property::TrainQueuedRoutes, old.queued_routes, new.queued_routes);
            change.note(id, Property::TrainCurrentBlock, old.block, new.block);
            change.note(id, Property::TrainDestination, old.destination, new.destination);
            change.note(id, Property::TrainCurrentRoute, old.route, new.route);
            change.note(id, Property::TrainLastFeedback, old.last_feedback, new.last_feedback);
        });
        self.locomotives.drain(|id, old| {
            let new = state.locomotives[id];
            let mut note_for = |object: Object, speed, direction| {
                change.note(object, speed, old.step, new.step);
                change.note(object, direction, old.direction, new.direction);
                change.note(object, Property::FunctionActive, old.functions, new.functions);
            };
            note_for(id.into(), Property::LocomotiveSpeed, Property::LocomotiveDirection);
            if let Some(train) = state.layout.locomotives[id].train {
                note_for(train.into(), Property::TrainSpeed, Property::TrainDirection);
            }
            if old.step != new.step {
                change.fire(id, EventKind::LocomotiveSpeedChanged, None);
            }
        });
        self.timers.drain(|id, old| {
            let new = state.timers[id];
            change.note(id, Property::TimerDurationMillis, old.duration, new.duration);
            change.note(id, Property::TimerRunning, old.is_running(), new.is_running());
            change.note(id, Property::TimerExpired, old.has_expired, new.has_expired);
        });
        change.events.sort_unstable();
    }
}

/// How the touched objects of one domain looked before the change.
struct Page<I, V> {
    views: Vec<(I, V)>,
    is_noted: Vec<bool>,
}

impl<I, V> Default for Page<I, V> {
    fn default() -> Self {
        Self { views: Vec::new(), is_noted: Vec::new() }
    }
}

impl<I: Id, V> Page<I, V> {
    fn note(&mut self, id: I, view: impl FnOnce() -> V) {
        if self.is_noted.len() <= id.index() {
            self.is_noted.resize(id.index() + 1, false);
        }
        if !std::mem::replace(&mut self.is_noted[id.index()], true) {
            self.views.push((id, view()));
        }
    }

    fn drain(&mut self, mut compare: impl FnMut(I, V)) {
        while let Some((id, view)) = self.views.pop() {
            self.is_noted[id.index()] = false;
            compare(id, view);
        }
    }
}

struct AccessoryView {
    position: Position,
    holder: Option<TrainId>,
    is_locked: bool,
}

impl AccessoryView {
    fn of(accessory: &AccessoryState) -> Self {
        let is_locked = accessory.locked_by.is_some();
        Self { position: accessory.position, holder: accessory.reserved_by(), is_locked }
    }
}

struct BlockView {
    is_occupied: bool,
    holder: Option<TrainId>,
    train: Option<TrainId>,
    maximum_speed: u8,
}

impl BlockView {
    fn of(block: &BlockState) -> Self {
        let BlockState { train, maximum_speed, .. } = *block;
        Self { is_occupied: block.is_occupied(), holder: block.reserved_by(), train, maximum_speed }
    }
}

struct TrainView {
    cruise_speed: u8,
    queued_routes: usize,
    block: Option<BlockId>,
    destination: Option<BlockId>,
    route: Option<RouteId>,
    last_feedback: Option<FeedbackId>,
}

impl TrainView {
    fn of(id: TrainId, state: &State) -> Self {
        let train = &state.trains[id];
        Self {
            cruise_speed: train.cruise_speed,
            queued_routes: train.queue.len(),
            block: train.block(),
            destination: state.destination(id),
            route: train.route,
            last_feedback: train.last_feedback,
        }
    }
}
