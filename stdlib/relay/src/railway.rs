//! Switches, blocks, signals and trains, as `scripts/game/` sees them on the shared railway.
//!
//! Observers hear of a script's own write before that write returns, so its events are given back
//! to the caller. The events of any other change go to a new fiber.

use std::cell::RefCell;
use std::rc::Rc;

use ahash::AHashMap;
use railyard_layout::{
    AccessoryId, AccessoryKind, BlockId, Change, Domain, Object, Position, Railway, RailwayError,
    RailwayService, TrainId, Turn, Write,
};
use railyard_vm::{Ctx, Interrupt, Native, Outcome, Value};

use crate::arguments::{NONE, ONE, THREE, TWO, number, string};

pub const NATIVES: &[Native] = &[
    Native::new("relay.railway.add", TWO, add),
    Native::new("relay.railway.read", TWO, read),
    Native::new("relay.railway.write", THREE, write),
    Native::new("relay.railway.watch", TWO, watch),
    Native::new("relay.railway.trains", NONE, trains),
    Native::new("relay.railway.speed", ONE, speed),
    Native::new("relay.railway.drive", TWO, drive),
    Native::new("relay.railway.expectSimulated", ONE, expect_simulated),
];

#[derive(Clone, Copy)]
enum Thing {
    Switch(AccessoryId),
    Signal(AccessoryId),
    Block(BlockId),
}

#[derive(Clone, PartialEq)]
enum Reading {
    Flag(bool),
    Aspect(String),
}

#[derive(Default)]
struct Watcher {
    /// Each observed thing, as its observers last heard of it.
    watched: RefCell<AHashMap<Object, (Thing, Reading)>>,
    /// Present during a script's own write.
    own_events: RefCell<Option<Vec<(Thing, Reading)>>>,
}

fn add<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (kind, name) = (string(ctx, args[0])?, string(ctx, args[1])?);
    // The railway keeps these outside the heap.
    ctx.charge_memory(512 + 2 * name.len())?;
    RailwayService::of(ctx).change(ctx, |railway| match kind {
        "switch" => railway.add_accessory(name, AccessoryKind::Switch).map(drop),
        "signal" => railway.add_accessory(name, AccessoryKind::Signal).map(drop),
        _ => railway.add_block(name).map(drop),
    })?;
    Ok(Value::NULL)
}

fn read<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let thing = Thing::find(ctx, args)?;
    let reading = thing.read(&RailwayService::of(ctx).railway(ctx));
    reading.to_value(ctx)
}

fn write<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (thing, value) = (Thing::find(ctx, args)?, args[2]);
    change(ctx, |railway| match thing {
        Thing::Switch(id) => {
            let position = if value.is_truthy() { Position::Diverging } else { Position::Straight };
            railway.write(Write::Position(id, position))
        }
        Thing::Signal(id) => railway.set_aspect(id, value.as_str().unwrap_or_default()),
        Thing::Block(id) => railway.write(Write::BlockOccupied(id, value.is_truthy())),
    })
}

/// Gives the thing's name, since a script may have asked by its GUID.
fn watch<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (thing, service) = (Thing::find(ctx, args)?, RailwayService::of(ctx));
    let watcher = ctx.service_or_default::<Watcher>();
    if watcher.watched.borrow().is_empty() {
        service.subscribe(Turn::Observers, notice);
    }
    let railway = service.railway(ctx);
    watcher.watched.borrow_mut().insert(thing.object(), (thing, thing.read(&railway)));
    ctx.new_text(railway.layout.name(thing.object()))
}

fn trains<'h>(ctx: &mut Ctx<'h>, _: &[Value<'h>]) -> Outcome<'h> {
    let service = RailwayService::of(ctx);
    let layout = &service.railway(ctx).layout;
    let names = layout.all(Domain::Train).map(|train| ctx.new_text(layout.name(train)));
    let names = names.collect::<Result<Vec<_>, _>>()?;
    Ok(ctx.new_array(&names)?.value())
}

fn speed<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let train = find_train(ctx, args[0])?;
    Ok(Value::float(RailwayService::of(ctx).railway(ctx).locomotive_of(train).step.into()))
}

fn drive<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let (train, step) = (find_train(ctx, args[0])?, number(ctx, args[1])?.round() as i64);
    change(ctx, |railway| {
        railway.write(Write::Speed(railway.layout.trains[train].locomotive, step))
    })
}

fn expect_simulated<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    if !RailwayService::of(ctx).options.is_connected {
        return Ok(Value::NULL);
    }
    let function = string(ctx, args[0])?;
    Err(ctx.error(format!("'sim.{function}' cannot be used with --connect: the railway is real")))
}

/// Makes a change, and gives its events.
fn change<'h>(
    ctx: &mut Ctx<'h>,
    make: impl FnOnce(&mut Railway) -> Result<(), RailwayError>,
) -> Outcome<'h> {
    let watcher: Rc<Watcher> = ctx.service_or_default();
    watcher.own_events.replace(Some(Vec::new()));
    let outcome = RailwayService::of(ctx).change(ctx, make);
    let events = watcher.own_events.take().unwrap_or_default();
    outcome.and_then(|()| events_value(ctx, &events))
}

fn notice(ctx: &mut Ctx, change: &Change) -> Result<(), Interrupt> {
    let (watcher, service) = (ctx.service_or_default::<Watcher>(), RailwayService::of(ctx));
    let mut events = Vec::new();
    for (object, _) in &change.properties {
        if let Some((thing, last)) = watcher.watched.borrow_mut().get_mut(object) {
            let reading = thing.read(&service.railway(ctx));
            if std::mem::replace(last, reading.clone()) != reading {
                events.push((*thing, reading));
            }
        }
    }
    if let Some(own) = &mut *watcher.own_events.borrow_mut() {
        own.append(&mut events);
    } else if !events.is_empty()
        && let Some(announce) = ctx.export("relay.railway.announce")?
    {
        let events = events_value(ctx, &events)?;
        ctx.spawn(announce, &[events])?;
    }
    Ok(())
}

fn events_value<'h>(ctx: &mut Ctx<'h>, events: &[(Thing, Reading)]) -> Outcome<'h> {
    let (all, service) = (ctx.array_with_capacity(events.len())?, RailwayService::of(ctx));
    for (thing, reading) in events {
        let railway = service.railway(ctx);
        let name = railway.layout.name(thing.object());
        let event = [ctx.new_text(thing.kind())?, ctx.new_text(name)?, reading.to_value(ctx)?];
        let event = ctx.new_array(&event)?.value();
        all.push(ctx, event)?;
    }
    Ok(all.value())
}

fn find_train<'h>(ctx: &mut Ctx<'h>, name: Value<'h>) -> Result<TrainId, Interrupt> {
    let (name, service) = (string(ctx, name)?, RailwayService::of(ctx));
    let layout = &service.railway(ctx).layout;
    layout.find(name).ok_or_else(|| ctx.error(layout.explain_missing(Domain::Train, name)))
}

impl Thing {
    /// By the kind and the name that are the first two arguments.
    fn find<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Result<Self, Interrupt> {
        let (kind, name) = (string(ctx, args[0])?, string(ctx, args[1])?);
        let service = RailwayService::of(ctx);
        let layout = &service.railway(ctx).layout;
        let accessory = |wanted, thing: fn(AccessoryId) -> Thing| match layout.find(name) {
            Some(id) if layout.accessories[id].kind == wanted => Ok(thing(id)),
            Some(_) => Err(format!("'{name}' is not a {kind}")),
            None => Err(layout.explain_missing(Domain::Accessory, name)),
        };
        let found = match kind {
            "switch" => accessory(AccessoryKind::Switch, Thing::Switch),
            "signal" => accessory(AccessoryKind::Signal, Thing::Signal),
            "block" => (layout.find(name).map(Thing::Block))
                .ok_or_else(|| layout.explain_missing(Domain::Block, name)),
            _ => {
                Err(format!("The kind must be \"switch\", \"block\" or \"signal\", not \"{kind}\""))
            }
        };
        found.map_err(|message| ctx.error(message))
    }

    fn kind(self) -> &'static str {
        match self {
            Thing::Switch(_) => "switch",
            Thing::Signal(_) => "signal",
            Thing::Block(_) => "block",
        }
    }

    fn object(self) -> Object {
        match self {
            Thing::Switch(id) | Thing::Signal(id) => id.into(),
            Thing::Block(id) => id.into(),
        }
    }

    fn read(self, railway: &Railway) -> Reading {
        match self {
            Thing::Switch(id) => {
                Reading::Flag(railway.accessories[id].position == Position::Diverging)
            }
            Thing::Signal(id) => Reading::Aspect(railway.accessories[id].aspect().to_owned()),
            Thing::Block(id) => Reading::Flag(railway.blocks[id].is_occupied()),
        }
    }
}

impl Reading {
    fn to_value<'h>(&self, ctx: &mut Ctx<'h>) -> Outcome<'h> {
        match self {
            Reading::Flag(flag) => Ok(Value::bool(*flag)),
            Reading::Aspect(aspect) => ctx.new_text(aspect),
        }
    }
}
