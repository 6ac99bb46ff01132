//! The layout, as the library's railway classes see it.
//!
//! Each object that a script can meet has a place, numbered from 1: the accessories, the
//! feedbacks, and then each train followed by its vehicles. Any other number is on no track.

mod automatic;
mod control;
mod events;
mod search;

use std::cell::RefCell;
use std::rc::Rc;

use ahash::AHashMap;
use railyard_layout::{
    AccessoryId, AccessoryKind, FeedbackId, Label, Layout, Object, Railway, RailwayService, Scalar,
    TrainId, Turn,
};
use railyard_vm::{Ctx, Native, Outcome, Value};

use crate::args::{int, new_string, refuse, text};
use crate::soup::{Table, Tag};
use crate::{natives, objects};

pub(crate) const NATIVES: &[Native] = natives![
    "Track.Open" "() -> int" => |ctx, _| Ok(Value::int(Track::of(ctx).places.len() as i32)),
    "Track.Kind" "(int) -> int" => |ctx, args| {
        Ok(Value::int(inspect(ctx, args[0], |_, place| Some(place.kind().0)).unwrap_or(0)))
    },
    "Track.ClassName" "(int) -> bytes" => |ctx, args| {
        let class = inspect(ctx, args[0], |railway, place| place.label(&railway.layout).class.clone());
        new_string(ctx, class.unwrap_or_default().as_bytes())
    },
    "Track.Properties" "(int) -> any" => properties,
    "Track.RefuseClass" "(int, bool) -> null" => refuse_class,
    "Track.Bind" "(int, any, int) -> null" => |ctx, args| {
        let name = inspect(ctx, args[0], |railway, place| Some(place.label(&railway.layout).name.clone()));
        Track::of(ctx).ids.borrow_mut().insert(int(args[0]), int(args[2]));
        objects::register(ctx, args[1], int(args[2]), &name.unwrap_or_default()).and(Ok(Value::NULL))
    },
    "Track.Find" "(any) -> int" => |ctx, args| {
        Ok(Value::int(Track::of(ctx).by_name.get(text(ctx, args[0])).copied().unwrap_or(0)))
    },
    "Track.Aspect" "(int) -> int" => control::aspect,
    "Track.Show" "(int, int) -> bool" => control::show,
    "Track.Automate" "(int, bool) -> null" => automatic::automate,
    "Track.Direction" "(int) -> int" => control::direction,
    "Track.Throw" "(int, int) -> bool" => control::throw,
    "Track.Velocity" "(int) -> single" => control::velocity,
    "Track.Length" "(int) -> single" => |ctx, args| {
        let length = inspect(ctx, args[0], |railway, place| match place {
            Place::Vehicle(train, index) => vehicle_lengths(&railway.layout, train).nth(index),
            _ => None,
        });
        Ok(metres(length.unwrap_or(0).into()))
    },
    "Track.FacesForward" "(int) -> bool" => |ctx, args| {
        Ok(Value::bool(inspect(ctx, args[0], |railway, place| Some(!place.is_flipped(railway))).unwrap_or(true)))
    },
    "Track.Drive" "(int, single) -> null" => control::drive,
    "Track.SearchAlong" "(int, bool) -> int[]" => search::along,
    "Track.SearchFromJunction" "(int, int) -> int[]" => search::from_junction,
    "Track.Next" "(int[]) -> int" => search::next,
    "Track.Distance" "(int[]) -> single" => search::distance,
    "Track.IsFacing" "(int[]) -> bool" => search::is_facing,
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Accessory(AccessoryId, AccessoryKind),
    Trigger(FeedbackId),
    Train(TrainId),
    /// The locomotive is vehicle 0, and the wagon groups follow.
    Vehicle(TrainId, usize),
}

struct Track {
    service: Rc<RailwayService>,
    places: Vec<Place>,
    numbers: AHashMap<Place, i32>,
    /// The first place of each name.
    by_name: AHashMap<Box<[u8]>, i32>,
    /// The id of each place's object.
    ids: RefCell<AHashMap<i32, i32>>,
    links: search::LinksByAccessory,
    automatic: automatic::Automatic,
}

impl Track {
    fn of(ctx: &mut Ctx) -> Rc<Track> {
        ctx.service().unwrap_or_else(|| {
            let service = RailwayService::of(ctx);
            service.subscribe(Turn::Observers, events::announce);
            let track = Track::new(service.clone(), &service.railway(ctx));
            ctx.provide(track)
        })
    }

    fn new(service: Rc<RailwayService>, railway: &Railway) -> Track {
        let layout = &railway.layout;
        let places = Place::all(layout);
        let mut by_name = AHashMap::new();
        for (place, number) in places.iter().zip(1..) {
            by_name.entry(place.label(layout).name.as_bytes().into()).or_insert(number);
        }
        let numbers = places.iter().copied().zip(1..).collect();
        let links = search::LinksByAccessory::new(layout);
        let (ids, automatic) = Default::default();
        Track { service, places, numbers, by_name, ids, links, automatic }
    }

    fn place(&self, number: Value) -> Option<Place> {
        self.places.get(usize::try_from(int(number)).ok()?.checked_sub(1)?).copied()
    }

    /// 0 for what another language has added since the start.
    fn number(&self, place: Place) -> i32 {
        self.numbers.get(&place).copied().unwrap_or(0)
    }
}

/// Each object that a script can meet, and the class that its own must inherit from.
pub fn wanted_classes(layout: &Layout) -> impl Iterator<Item = (&Label, &'static str)> {
    Place::all(layout).into_iter().map(|place| (place.label(layout), place.kind().1))
}

impl Place {
    fn all(layout: &Layout) -> Vec<Place> {
        let mut places: Vec<_> =
            layout.accessories.ids().map(|id| Place::accessory(layout, id)).collect();
        places.extend(layout.feedbacks.ids().map(Place::Trigger));
        for train in layout.trains.ids() {
            places.push(Place::Train(train));
            places.extend(
                (0..vehicle_lengths(layout, train).count()).map(|at| Place::Vehicle(train, at)),
            );
        }
        places
    }

    fn accessory(layout: &Layout, id: AccessoryId) -> Place {
        Place::Accessory(id, layout.accessories[id].kind)
    }

    /// The number that `$Railway` has for it, and the class that its object must be.
    fn kind(self) -> (i32, &'static str) {
        match self {
            Place::Accessory(_, AccessoryKind::Other) => (0, "Trackside"),
            Place::Accessory(_, AccessoryKind::Signal) => (1, "Signal"),
            Place::Accessory(_, AccessoryKind::Switch) => (2, "Junction"),
            Place::Trigger(_) => (3, "Trigger"),
            Place::Train(_) => (4, "Train"),
            Place::Vehicle(_, 0) => (5, "Locomotive"),
            Place::Vehicle(..) => (6, "Vehicle"),
        }
    }

    fn label(self, layout: &Layout) -> &Label {
        layout.label(match self {
            Place::Accessory(id, _) => Object::from(id),
            Place::Trigger(id) => id.into(),
            Place::Train(id) => id.into(),
            Place::Vehicle(train, 0) => layout.trains[train].locomotive.into(),
            Place::Vehicle(train, index) => layout.trains[train].wagon_groups[index - 1].into(),
        })
    }

    fn train(self) -> Option<TrainId> {
        match self {
            Place::Train(train) | Place::Vehicle(train, _) => Some(train),
            _ => None,
        }
    }

    /// Whether it is a locomotive that stands the other way round.
    fn is_flipped(self, railway: &Railway) -> bool {
        let layout = &railway.layout;
        matches!(self, Place::Vehicle(train, 0) if layout.locomotives[layout.trains[train].locomotive].flipped)
    }
}

/// From the train's front, which is the end that leads in the direction that the layout gives it.
fn vehicle_lengths(layout: &Layout, train: TrainId) -> impl Iterator<Item = u32> {
    let train = &layout.trains[train];
    let wagons = train.wagon_groups.iter().map(|&group| layout.wagon_groups[group].length);
    [layout.locomotives[train.locomotive].length].into_iter().chain(wagons)
}

fn inspect<T>(
    ctx: &mut Ctx,
    number: Value,
    read: impl FnOnce(&Railway, Place) -> Option<T>,
) -> Option<T> {
    let track = Track::of(ctx);
    read(&track.service.railway(ctx), track.place(number)?)
}

fn metres<'h>(millimetres: i64) -> Value<'h> {
    Value::single((millimetres as f64 / 1000.0) as f32)
}

fn properties<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let given = inspect(ctx, args[0], |railway, place| {
        Some(place.label(&railway.layout).properties.clone())
    });
    let table = Table::new(ctx)?;
    for (name, value) in given.unwrap_or_default() {
        let tag = match value {
            Scalar::Int(long) => i32::try_from(long).map_or(Tag::Float(long as f32), Tag::Int),
            Scalar::Decimal(decimal) => Tag::Float(decimal as f32),
            Scalar::Boolean(bool) => Tag::Int(bool.into()),
            Scalar::Text(text) => Tag::Text(ctx.new_text(&text)?),
        };
        let name = ctx.new_text(&name)?;
        table.set(ctx, name, tag)?;
    }
    Ok(table.value())
}

/// `args` is the place, and whether the program has the class at all.
fn refuse_class<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let reason = inspect(ctx, args[0], |railway, place| {
        let (label, needed) = (place.label(&railway.layout), place.kind().1);
        let lack = match args[1].is_truthy() {
            true => format!("that does not inherit from {needed}"),
            false => format!("the script has no class of that name that inherits from {needed}"),
        };
        Some(format!(
            "the layout gives '{}' the class '{}', but {lack}",
            label.name,
            label.class.as_ref()?
        ))
    });
    Err(refuse(ctx, reason.unwrap_or_default()))
}
