//! What a layout must have before it can drive real trains.

use ahash::AHashMap;
use railyard_layout::*;
use railyard_source::Diagnostic;

use crate::Dialect;
use crate::equipment::sensor_of;

/// The reasons why the layout cannot be connected, each at its place in the file.
pub fn check(layout: &Layout) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let mut refuse = |object: Object, complaint: &str| {
        let message = format!("{} '{}' {complaint}", object.domain.name(), layout.name(object));
        problems.push(Diagnostic::error(layout.label(object).span, message));
    };
    for (id, _) in layout.stations.iter().filter(|(_, station)| station.endpoint.is_none()) {
        refuse(id.into(), "needs the key 'url' for --connect");
    }
    for (id, feedback) in layout.feedbacks.iter() {
        let dialect = layout.stations[feedback.station].endpoint.as_ref().map(Dialect::of);
        let Some((dialect, sensor)) = dialect.and_then(|it| Some((it, sensor_of(feedback, it)?)))
        else {
            continue;
        };
        match (dialect, sensor.bus, sensor.number) {
            (Dialect::Z21, Bus::RBus, 161..) => {
                refuse(id.into(), "has an 'address' above 160, the last on R-Bus")
            }
            (_, Bus::Loconet, 4097..) => {
                refuse(id.into(), "has an 'address' above 4096, the last on LocoNet")
            }
            _ => {}
        }
    }
    let mut addresses = AHashMap::new();
    for (id, locomotive) in layout.locomotives.iter() {
        if let Some(other) = addresses.insert((locomotive.station, locomotive.address), id) {
            refuse(
                id.into(),
                &format!("has the same 'address' as '{}', so both would move", layout.name(other)),
            );
        }
    }
    for (id, _) in reachable_blocks(layout).iter().filter(|(_, is_reachable)| **is_reachable) {
        let sections = &layout.blocks[id].sections;
        if sections.is_empty() {
            refuse(
                id.into(),
                "needs the key 'feedbacks' for --connect, since a train can get there",
            );
        }
        for section in
            sections.iter().filter(|section| layout.feedbacks[section.feedback].address.is_none())
        {
            refuse(
                section.feedback.into(),
                "needs the key 'address' for --connect, since a train can get there",
            );
        }
    }
    problems.sort_by_key(|problem| problem.span);
    problems
}

fn reachable_blocks(layout: &Layout) -> Table<BlockId, bool> {
    let mut is_reachable = layout.blocks.map(|_| false);
    let mut frontier: Vec<_> =
        layout.trains.values().filter_map(|train| train.first_block).collect();
    while let Some(block) = frontier.pop() {
        if !std::mem::replace(&mut is_reachable[block], true) {
            for &direction in Direction::ALL {
                frontier.extend(
                    layout.exits(block, direction).map(|link| layout.links[link].beyond(direction)),
                );
            }
        }
    }
    is_reachable
}
