//! Reading and setting signals, junctions and trains.

use railyard_layout::{
    Accessory, AccessoryId, AccessoryKind, Position, Railway, TOP_STEP, TrainId, Write,
};
use railyard_vm::{Ctx, Interrupt, Outcome, Value};

use super::{Place, Track, inspect, metres};
use crate::args::{float, int, refuse};

// The values of the defines of `Signal` and `JunctionBase`.
pub(super) const RED: i32 = 0;
pub(super) const YELLOW: i32 = 1;
pub(super) const GREEN: i32 = 2;
const LEFT: i32 = 0;
const FORWARD: i32 = 1;
const RIGHT: i32 = 2;
const NONE: i32 = 3;

pub(super) fn aspect<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let position = inspect(ctx, args[0], |railway, place| match place {
        Place::Accessory(id, AccessoryKind::Signal) => Some(railway.accessories[id].position),
        _ => None,
    });
    Ok(Value::int(match position {
        Some(Position::Green) => GREEN,
        Some(Position::Yellow | Position::White) => YELLOW,
        _ => RED,
    }))
}

pub(super) fn show<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    match Track::of(ctx).place(args[0]) {
        Some(Place::Accessory(id, AccessoryKind::Signal)) => {
            show_state(ctx, id, int(args[1])).map(Value::bool)
        }
        _ => Ok(Value::bool(false)),
    }
}

/// Gives whether the aspect changed. Caution lets a train pass, so without a yellow it is green.
pub(super) fn show_state(ctx: &mut Ctx, id: AccessoryId, state: i32) -> Result<bool, Interrupt> {
    let choices: &[_] = match state {
        GREEN => &[Position::Green, Position::Yellow, Position::White],
        YELLOW => &[Position::Yellow, Position::White, Position::Green],
        _ => &[Position::Red],
    };
    let track = Track::of(ctx);
    let railway = track.service.railway(ctx);
    let available = choices.iter().find(|&&position| railway.layout.accessories[id].has(position));
    let position = *available.unwrap_or(&choices[0]);
    let differs = railway.accessories[id].position != position;
    drop(railway);
    if differs {
        track.service.change(ctx, |railway| railway.write(Write::Position(id, position)))?;
    }
    Ok(differs)
}

/// Trainz calls the two legs of a plain junction left and right.
pub(super) fn direction_of(junction: &Accessory, position: Position) -> i32 {
    let has_right = junction.has(Position::Right) || junction.has(Position::Diverging);
    match position {
        Position::Left => LEFT,
        Position::Right | Position::Diverging => RIGHT,
        Position::Straight if !junction.has(Position::Left) => LEFT,
        Position::Straight if has_right => FORWARD,
        Position::Straight => RIGHT,
        _ => NONE,
    }
}

pub(super) fn direction<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let direction = inspect(ctx, args[0], |railway, place| {
        let Place::Accessory(id, _) = place else { return None };
        Some(direction_of(&railway.layout.accessories[id], railway.accessories[id].position))
    });
    Ok(Value::int(direction.unwrap_or(NONE)))
}

/// Gives false for a leg that the junction lacks, and while a train has it locked.
pub(super) fn throw<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let wanted = inspect(ctx, args[0], |railway, place| {
        let Place::Accessory(id, AccessoryKind::Switch) = place else { return None };
        let (junction, state) = (&railway.layout.accessories[id], &railway.accessories[id]);
        let mut positions = junction.aspects.iter().map(|aspect| aspect.position);
        let position = positions.find(|&it| direction_of(junction, it) == int(args[1]))?;
        let moves = position != state.position;
        (!moves || state.locked_by.is_none())
            .then(|| moves.then_some(Write::Position(id, position)))
    });
    if let Some(Some(write)) = wanted.clone() {
        Track::of(ctx).service.change(ctx, |railway| railway.write(write))?;
    }
    Ok(Value::bool(wanted.is_some()))
}

/// Whether the train is set to run with its front leading.
pub(super) fn runs_forward(railway: &Railway, train: TrainId) -> bool {
    railway.locomotive_of(train).direction == railway.layout.trains[train].first_direction
}

pub(super) fn velocity<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let velocity = inspect(ctx, args[0], |railway, place| {
        let train = place.train()?;
        let speed = railway.velocity(train) as i64;
        Some(if runs_forward(railway, train) != place.is_flipped(railway) { speed } else { -speed })
    });
    Ok(metres(velocity.unwrap_or(0)))
}

/// The throttle runs from -1 to 1. The railway refuses to turn a train that is not idle.
pub(super) fn drive<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let throttle = float(args[1]);
    if throttle.is_nan() {
        return Err(refuse(ctx, "a throttle must be a number from -1 to 1"));
    }
    let step = (throttle.abs().min(1.0) * f32::from(TOP_STEP)).round() as i64;
    let writes = inspect(ctx, args[0], |railway, place| {
        let train = place.train()?;
        let locomotive = railway.layout.trains[train].locomotive;
        let turns = step > 0 && (throttle > 0.0) != runs_forward(railway, train);
        let turn = Write::Direction(locomotive, railway.locomotive_of(train).direction.opposite());
        Some([turns.then_some(turn), Some(Write::Speed(locomotive, step))])
    });
    for write in writes.into_iter().flatten().flatten() {
        Track::of(ctx).service.change(ctx, |railway| railway.write(write))?;
    }
    Ok(Value::NULL)
}
