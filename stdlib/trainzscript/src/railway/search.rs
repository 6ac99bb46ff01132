//! Track search.
//!
//! Going through a block, a search meets each trigger and vehicle at its middle. At the far end it
//! meets what the link there has: the signal that guards it, its junctions, and the signal that
//! guards it from the other side. It takes the link that lies right. If none does, it meets the
//! near signal and the junctions of the first, and ends.
//!
//! A cursor holds where the last object was, not a list, so the railway may change between steps.

use ahash::AHashMap;
use railyard_layout::{
    AccessoryId, AccessoryKind, BlockId, Direction, Id, Layout, LinkId, Railway, TrainId,
};
use railyard_vm::{Array, Ctx, Element, Interrupt, Outcome, Value};

use super::control::{direction_of, runs_forward};
use super::{Place, Track, metres, vehicle_lengths};
use crate::args::int;

const BACKWARD: i32 = -1;
const DIRECTIONS: [Direction; 2] = [Direction::Forward, Direction::Reverse];

/// Orders the objects of one block: millimetres along it, and then a rank. A trigger or vehicle
/// has a rank below zero, and what is on the link has one above.
type Spot = (i64, i64);

const BEFORE_ALL: Spot = (-1, 0);
const NEAR_SIGNAL: i64 = 1;
const FIRST_JUNCTION: i64 = 2;

#[derive(Clone, Copy)]
struct Cursor {
    block: BlockId,
    direction: Direction,
    /// Of the last object met.
    spot: Spot,
    /// The link to take at this block's end, however the junctions lie.
    link: Option<LinkId>,
    /// Millimetres from the start of the search to the start of this block.
    travelled: i64,
    blocks_entered: usize,
    is_facing: bool,
    has_ended: bool,
}

/// The links on which each signal and junction stands.
pub(super) struct LinksByAccessory(AHashMap<AccessoryId, Vec<LinkId>>);

impl LinksByAccessory {
    pub fn new(layout: &Layout) -> Self {
        let mut links = AHashMap::<_, Vec<_>>::new();
        for (id, link) in layout.links.iter() {
            for accessory in link.accessories().chain(link.signal).chain(link.back_signal) {
                links.entry(accessory).or_default().push(id);
            }
        }
        Self(links)
    }

    fn of(&self, accessory: AccessoryId) -> &[LinkId] {
        self.0.get(&accessory).map_or(&[], Vec::as_slice)
    }

    /// The direction from a junction's toe to its legs. Legs that join all lead to one block.
    fn facing(&self, layout: &Layout, junction: AccessoryId) -> Direction {
        match *self.of(junction) {
            [a, b, ..] if layout.links[a].to == layout.links[b].to => Direction::Reverse,
            _ => Direction::Forward,
        }
    }
}

/// `args` is a place, and whether to search the way that it faces.
pub(super) fn along<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let forward = args[1].is_truthy();
    begin(ctx, args[0], |view, place| match place {
        Place::Accessory(id, AccessoryKind::Signal) => view.at_signal(id, forward),
        Place::Accessory(id, _) => view.at_junction(id, None, forward),
        _ => view.within_block(place, forward),
    })
}

/// `args` is a junction's place, and the leg to take.
pub(super) fn from_junction<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let leg = Some(int(args[1])).filter(|&leg| leg != BACKWARD);
    begin(ctx, args[0], |view, place| match place {
        Place::Accessory(id, _) => view.at_junction(id, leg, leg.is_some()),
        _ => None,
    })
}

pub(super) fn next<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    let track = Track::of(ctx);
    let (Some(list), Some(mut cursor)) = (args[0].as_list(), Cursor::read(ctx, args[0])) else {
        return Ok(Value::int(0));
    };
    let entered_before = cursor.blocks_entered;
    let found = View { track: &track, railway: &track.service.railway(ctx) }.advance(&mut cursor);
    ctx.pay_steps((cursor.blocks_entered - entered_before) as u64)?;
    cursor.write(ctx, list)?;
    Ok(Value::int(found.map_or(0, |place| track.number(place))))
}

pub(super) fn distance<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(metres(
        Cursor::read(ctx, args[0]).map_or(0, |cursor| cursor.travelled + cursor.spot.0.max(0)),
    ))
}

pub(super) fn is_facing<'h>(ctx: &mut Ctx<'h>, args: &[Value<'h>]) -> Outcome<'h> {
    Ok(Value::bool(Cursor::read(ctx, args[0]).is_some_and(|cursor| cursor.is_facing)))
}

/// What a train that passes a signal would come to first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ahead {
    /// An occupied block, or junctions that are set against it.
    Obstacle,
    Signal(AccessoryId),
    EndOfLine,
}

pub(super) fn look_ahead(track: &Track, railway: &Railway, signal: AccessoryId) -> Ahead {
    let (view, layout) = (View { track, railway }, &railway.layout);
    let Some(Cursor { mut block, direction, .. }) = view.at_signal(signal, true) else {
        return Ahead::Obstacle;
    };
    for passed in 0..=layout.blocks.len() {
        let links = layout.blocks[block].links_at(direction);
        let open = view.first_lying_right(links);
        let Some(link) = open.or(links.first().copied()).map(|link| &layout.links[link]) else {
            return Ahead::EndOfLine;
        };
        let guard = link.guard(direction);
        if let Some(next) = guard.filter(|_| passed > 0) {
            return Ahead::Signal(next);
        }
        block = link.beyond(direction);
        let is_its_road =
            open.is_some() && link.allows(direction) && (passed > 0 || guard == Some(signal));
        if !is_its_road || railway.blocks[block].is_occupied() {
            break;
        }
    }
    Ahead::Obstacle
}

/// From a place that is on no track, the cursor is an empty list.
fn begin<'h>(
    ctx: &mut Ctx<'h>,
    number: Value,
    start: impl FnOnce(&View, Place) -> Option<Cursor>,
) -> Outcome<'h> {
    let (track, list) = (Track::of(ctx), ctx.new_list(Element::Int, 0)?);
    let railway = track.service.railway(ctx);
    let cursor = track
        .place(number)
        .and_then(|place| start(&View { track: &track, railway: &railway }, place));
    cursor.map_or(Ok(()), |cursor| cursor.write(ctx, list)).and(Ok(list.value()))
}

impl Cursor {
    fn new(block: BlockId, direction: Direction, spot: Spot, link: Option<LinkId>) -> Self {
        let (travelled, (blocks_entered, is_facing, has_ended)) =
            (-spot.0.max(0), Default::default());
        Self { block, direction, spot, link, travelled, blocks_entered, is_facing, has_ended }
    }

    fn read(ctx: &mut Ctx, list: Value) -> Option<Cursor> {
        let list = list.as_list()?;
        let word = |index| list.get(index).map(|word| i64::from(int(word)));
        let track = Track::of(ctx);
        let layout = &track.service.railway(ctx).layout;
        Some(Cursor {
            block: layout.id(word(0)?)?,
            direction: *DIRECTIONS.get(word(1)? as usize)?,
            spot: (word(2)?, word(3)?),
            link: Some(word(4)? as usize).filter(|&link| link < layout.links.len()).map(LinkId::at),
            travelled: word(5)?,
            blocks_entered: word(6)?.try_into().ok()?,
            is_facing: word(7)? != 0,
            has_ended: word(8)? != 0,
        })
    }

    fn write<'h>(self, ctx: &mut Ctx<'h>, list: Array<'h>) -> Result<(), Interrupt> {
        let words = [
            self.block.0.into(),
            self.direction as i64,
            self.spot.0,
            self.spot.1,
            self.link.map_or(-1, |link| link.0.into()),
            self.travelled,
            self.blocks_entered as i64,
            self.is_facing.into(),
            self.has_ended.into(),
        ];
        let ints =
            words.map(|word| Value::int(word.clamp(i32::MIN.into(), i32::MAX.into()) as i32));
        list.splice(ctx, 0..list.len(), &ints)
    }
}

struct View<'a> {
    track: &'a Track,
    railway: &'a Railway,
}

/// An object, where it is, and whether it faces the way of the search.
type Met = (Place, Spot, bool);

impl View<'_> {
    fn advance(&self, cursor: &mut Cursor) -> Option<Place> {
        let layout = &self.railway.layout;
        while !cursor.has_ended {
            let Cursor { block, direction, .. } = *cursor;
            let links = layout.blocks[block].links_at(direction);
            let open = cursor.link.or_else(|| self.first_lying_right(links));
            let on_link = open
                .or(links.first().copied())
                .map(|link| self.on_link(link, direction, open.is_some()));
            let ahead = self.inside(block, direction).chain(on_link.into_iter().flatten());
            if let Some((place, spot, is_facing)) =
                ahead.filter(|met| met.1 > cursor.spot).min_by_key(|met| met.1)
            {
                (cursor.spot, cursor.is_facing) = (spot, is_facing);
                return Some(place);
            }
            let length = self.length(block);
            // On a loop, one lap has shown all that there is.
            match open.filter(|_| cursor.blocks_entered < layout.blocks.len()) {
                Some(link) => {
                    (cursor.block, cursor.spot, cursor.link) =
                        (layout.links[link].beyond(direction), BEFORE_ALL, None);
                    cursor.travelled += length;
                    cursor.blocks_entered += 1;
                }
                None => (cursor.spot, cursor.has_ended) = ((length, 0), true),
            }
        }
        None
    }

    fn inside(&self, block: BlockId, direction: Direction) -> impl Iterator<Item = Met> {
        let sections = self.railway.layout.blocks[block].sections_along(direction);
        let triggers = sections.map(move |section| {
            let middle = (i64::from(section.start) + i64::from(section.end)) / 2;
            (Place::Trigger(section.feedback), middle, direction == Direction::Forward)
        });
        let train = self.railway.blocks[block].train.into_iter();
        let vehicles =
            train.flat_map(move |train| self.vehicles(train)).filter(move |it| it.1 == block);
        let vehicles = vehicles.map(move |(place, _, offset, faces)| {
            let offset =
                if direction == Direction::Forward { offset } else { self.length(block) - offset };
            (place, offset, faces == direction)
        });
        let ranked = |(place, offset, is_facing)| {
            (place, (offset, -i64::from(self.track.number(place))), is_facing)
        };
        triggers.chain(vehicles).map(ranked)
    }

    /// Each vehicle, with the block that its middle is in, how far forward, and the way it faces.
    fn vehicles(&self, train: TrainId) -> impl Iterator<Item = (Place, BlockId, i64, Direction)> {
        let (railway, whole) = (self.railway, &self.railway.layout.trains[train]);
        let mut from_front = 0;
        vehicle_lengths(&railway.layout, train).enumerate().filter_map(move |(index, length)| {
            let middle = from_front + i64::from(length) / 2;
            from_front += i64::from(length);
            let behind_head = if runs_forward(railway, train) {
                middle
            } else {
                i64::from(whole.length) - middle
            };
            let mut blocks = railway.trains[train].blocks();
            let (mut block, mut offset) =
                (blocks.next()?, railway.head(train) as i64 - behind_head);
            while offset < 0 {
                block = blocks.next()?;
                offset += self.length(block);
            }
            if railway.direction(train) == Direction::Reverse {
                offset = self.length(block) - offset;
            }
            let (place, front) = (Place::Vehicle(train, index), whole.first_direction);
            Some((
                place,
                block,
                offset,
                if place.is_flipped(railway) { front.opposite() } else { front },
            ))
        })
    }

    fn on_link(&self, id: LinkId, direction: Direction, is_open: bool) -> Vec<Met> {
        let layout = &self.railway.layout;
        let link = &layout.links[id];
        let mut junctions: Vec<_> = link.accessories().collect();
        if direction == Direction::Reverse {
            junctions.reverse();
        }
        let faces = |junction| self.track.links.facing(layout, junction) == direction;
        let junctions = junctions.into_iter().map(|junction| Some((junction, faces(junction))));
        let near = link.guard(direction).map(|signal| (signal, true));
        let far =
            link.guard(direction.opposite()).filter(|_| is_open).map(|signal| (signal, false));
        let end = self.length(link.beyond(direction.opposite()));
        let ranked = [near].into_iter().chain(junctions).chain([far]).zip(NEAR_SIGNAL..);
        ranked
            .filter_map(|(it, rank)| {
                it.map(|(id, is_facing)| (Place::accessory(layout, id), (end, rank), is_facing))
            })
            .collect()
    }

    fn at_signal(&self, signal: AccessoryId, forward: bool) -> Option<Cursor> {
        let links = self.track.links.of(signal);
        let link =
            &self.railway.layout.links[self.first_lying_right(links).or(links.first().copied())?];
        let guarded =
            DIRECTIONS.into_iter().find(|&direction| link.guard(direction) == Some(signal))?;
        let block = link.beyond(guarded.opposite());
        Some(match forward {
            true => Cursor::new(block, guarded, (self.length(block), NEAR_SIGNAL), None),
            false => Cursor::new(block, guarded.opposite(), BEFORE_ALL, None),
        })
    }

    /// Forward is from the toe: along `leg`, or else as the junction lies.
    fn at_junction(&self, id: AccessoryId, leg: Option<i32>, forward: bool) -> Option<Cursor> {
        let (layout, links) = (&self.railway.layout, self.track.links.of(id));
        let junction = &layout.accessories[id];
        let leg = leg.unwrap_or(direction_of(junction, self.railway.accessories[id].position));
        let is_on_leg = |link: &LinkId| {
            layout.links[*link]
                .set
                .iter()
                .any(|&(it, lie)| it == id && direction_of(junction, lie) == leg)
        };
        let on_leg: Vec<_> = links.iter().copied().filter(is_on_leg).collect();
        let backstop = links.first().filter(|_| !forward);
        let link = self.first_lying_right(&on_leg).or(on_leg.first().or(backstop).copied())?;
        let facing = self.track.links.facing(layout, id);
        let direction = if forward { facing } else { facing.opposite() };
        let is_itself =
            |met: &&Met| met.0 == Place::accessory(layout, id) && met.1.1 >= FIRST_JUNCTION;
        let spot = self.on_link(link, direction, true).iter().find(is_itself)?.1;
        Some(Cursor::new(
            layout.links[link].beyond(direction.opposite()),
            direction,
            spot,
            Some(link),
        ))
    }

    fn within_block(&self, place: Place, forward: bool) -> Option<Cursor> {
        let (block, faces) = match place {
            Place::Trigger(id) => (self.railway.layout.feedbacks[id].block?, Direction::Forward),
            _ => self.vehicles(place.train()?).find(|it| it.0 == place).map(|it| (it.1, it.3))?,
        };
        let direction = if forward { faces } else { faces.opposite() };
        let (_, spot, _) = self.inside(block, direction).find(|met| met.0 == place)?;
        Some(Cursor::new(block, direction, spot, None))
    }

    fn first_lying_right(&self, links: &[LinkId]) -> Option<LinkId> {
        links.iter().copied().find(|&link| self.railway.lies_right(link))
    }

    fn length(&self, block: BlockId) -> i64 {
        self.railway.layout.blocks[block].length.into()
    }
}
