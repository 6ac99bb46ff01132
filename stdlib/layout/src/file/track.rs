//! Blocks, links and routes in a layout file.

use ahash::AHashMap;

use super::layout::{LENGTHS, STEPS, position_of};
use super::reader::{Fields, Value};
use crate::*;

pub(super) fn block(fields: &Fields, layout: &mut Layout) {
    let id = BlockId::at(layout.blocks.len());
    let length = fields.need("length").and_then(|value| value.number(LENGTHS));
    let named = fields.list("feedbacks");
    let ends = section_ends(fields, length, named.len());
    // The stand-in length fits any train, so that one mistake gives one error.
    let mut block = Block::plain(length.unwrap_or(u32::MAX));
    block.maximum_speed = fields.number("maximumSpeed", STEPS).unwrap_or(block.maximum_speed);
    for (place, name) in named.iter().enumerate() {
        let Some(feedback) = name.reference::<FeedbackId>(layout) else { continue };
        if let Some(other) = layout.feedbacks[feedback].block.replace(id) {
            let (feedback, other) = (layout.name(feedback), layout.name(other));
            name.refuse::<()>(format_args!(
                "names '{feedback}', which is already in block '{other}'"
            ));
        }
        let start = block.sections.last().map_or(0, |section| section.end);
        block.sections.extend(ends.as_ref().map(|ends| Section {
            feedback,
            start,
            end: ends[place],
        }));
    }
    layout.blocks.push(block);
}

fn section_ends(fields: &Fields, length: Option<u32>, count: usize) -> Option<Vec<u32>> {
    let given = fields.get("sections");
    let (length, count) = (u64::from(length?), count as u64);
    let Some(given) = given else {
        if length < count {
            fields.refuse(format_args!("has a 'length' too short for its {count} feedbacks"));
        }
        return Some((1..=count).map(|place| (length * place / count) as u32).collect());
    };
    let lengths: Vec<u32> =
        given.list()?.iter().map(|value| value.number(LENGTHS)).collect::<Option<_>>()?;
    let sum: u64 = lengths.iter().copied().map(u64::from).sum();
    if lengths.len() as u64 != count {
        return given.refuse(format_args!("must have one length for each feedback, so {count}"));
    }
    if count > 0 && sum != length {
        return given.refuse(format_args!("add up to {sum}, but the block's length is {length}"));
    }
    let running_sum = |end: &mut u32, length| {
        *end += length;
        Some(*end)
    };
    Some(lengths.into_iter().scan(0, running_sum).collect())
}

pub(super) fn links(tables: &[Fields], layout: &mut Layout) {
    let mut seen = AHashMap::new();
    for fields in tables {
        if let Some((link, to)) = link(fields, layout) {
            let names = (layout.name(link.from), layout.name(link.to));
            if link.from == link.to {
                to.refuse::<()>(format_args!("joins block '{}' to itself", names.0));
            } else if let Some(other) = seen.insert((link.from, link.to), to.span()) {
                to.refuse_beside(
                    format_args!("repeats the link from '{}' to '{}'", names.0, names.1),
                    other,
                );
            }
            let ends = [(link.from, Direction::Forward), (link.to, Direction::Reverse)];
            let id = layout.links.push(link);
            for (block, end) in ends {
                layout.blocks[block].links[end as usize].push(id);
            }
        }
        fields.finish();
    }
}

/// Also gives the value of `to`, where a complaint about the link as a whole is placed.
fn link<'f>(fields: &Fields<'f>, layout: &Layout) -> Option<(Link, Value<'f>)> {
    let from = fields.need("from").and_then(|name| name.reference(layout));
    let to = fields.need("to").and_then(|name| Some((name.reference(layout)?, name)));
    let setting = |value: Value| {
        let id: AccessoryId = value.object(Domain::Accessory, value.key, layout)?.id()?;
        Some((id, position_of(&value, &layout.accessories[id], "that accessory")?))
    };
    let set = fields.get("set").and_then(|value| value.inner_table());
    let mut set: Vec<_> = set.iter().flat_map(Fields::all).filter_map(setting).collect();
    set.sort_unstable();
    let guard = |key| {
        let name = fields.get(key)?;
        let id: AccessoryId = name.reference(layout)?;
        let can_guard =
            [Position::Red, Position::Green].map(|aspect| layout.accessories[id].has(aspect));
        if can_guard.contains(&false) {
            return name.refuse(format_args!(
                "names '{}', which cannot show both RED and GREEN",
                layout.name(id)
            ));
        }
        Some(id)
    };
    let (two_way, signal, back_signal) =
        (fields.flag("twoWay"), guard("signal"), guard("backSignal"));
    let (to, to_value) = to?;
    Some((Link { from: from?, to, set, two_way, signal, back_signal }, to_value))
}

pub(super) fn route(fields: &Fields, layout: &mut Layout) {
    if let Some(route) = fields.need("blocks").and_then(|list| route_over(&list, layout)) {
        layout.routes.push(route);
    }
}

fn route_over(list: &Value, layout: &Layout) -> Option<Route> {
    let names = list.list()?;
    let blocks: Vec<_> = names.iter().map(|name| name.reference(layout)).collect();
    let blocks: Vec<BlockId> = blocks.into_iter().collect::<Option<_>>()?;
    if blocks.len() < 2 {
        return list.refuse("must name two blocks or more");
    }
    let gap =
        match [Direction::Forward, Direction::Reverse].map(|way| layout.route_over(&blocks, way)) {
            [Ok(route), _] | [_, Ok(route)] => return Some(route),
            [Err(forward), Err(reverse)] => forward.max(reverse),
        };
    let (from, to) = (layout.name(blocks[gap]), layout.name(blocks[gap + 1]));
    names[gap + 1].refuse(format_args!(
        "goes from '{from}' to '{to}', but no link leads there in the route's direction"
    ))
}
