//! Locomotives, wagons and trains in a layout file.

use super::layout::{LENGTHS, STEPS, protocol_of, station_of};
use super::reader::{Fields, Value};
use crate::*;

pub(super) fn locomotive(fields: &Fields, layout: &mut Layout) {
    let station = station_of(fields, layout);
    let protocol = protocol_of(fields, station, layout);
    let address =
        fields.need("address").and_then(|value| value.number(protocol.locomotive_addresses()));
    let functions = fields.list("functions");
    if let Some(extra) = functions.get(usize::from(LAST_FUNCTION) + 1) {
        extra.refuse::<()>(format_args!("goes beyond F{LAST_FUNCTION}, the last function"));
    }
    layout.locomotives.push(Locomotive {
        address: address.unwrap_or(1),
        protocol,
        station,
        length: fields.number("length", LENGTHS).unwrap_or(200),
        step_speed: fields.number("stepSpeed", 1..=1_000_000).unwrap_or(2),
        function_names: functions.iter().filter_map(Value::text).map(str::to_owned).collect(),
        flipped: fields.flag("flipped"),
        train: None,
    });
}

pub(super) fn wagon_group(fields: &Fields, layout: &mut Layout) {
    let length = fields.need("length").and_then(|value| value.number(LENGTHS));
    layout.wagon_groups.push(WagonGroup { length: length.unwrap_or(0), train: None });
}

pub(super) fn train_type(fields: &Fields, layout: &mut Layout) {
    let maximum_speed = fields.number("maximumSpeed", STEPS).unwrap_or(TOP_STEP);
    layout.train_types.push(TrainType { maximum_speed });
}

pub(super) fn train(fields: &Fields, layout: &mut Layout) {
    let id = TrainId::at(layout.trains.len());
    let mut length = 0u32;
    let locomotive = fields.need("locomotive").and_then(|name| {
        let locomotive: LocomotiveId = name.reference(layout)?;
        length = layout.locomotives[locomotive].length;
        refuse_shared(&name, layout.locomotives[locomotive].train.replace(id), layout);
        Some(locomotive)
    });
    let wagon_groups = fields.list("wagonGroups").into_iter().filter_map(|name| {
        let group: WagonGroupId = name.reference(layout)?;
        length = length.saturating_add(layout.wagon_groups[group].length);
        refuse_shared(&name, layout.wagon_groups[group].train.replace(id), layout);
        Some(group)
    });
    let wagon_groups = wagon_groups.collect();
    let first_block = fields.get("block").and_then(|name| {
        let block: BlockId = name.reference(layout)?;
        refuse_shared(&name, layout.blocks[block].first_train.replace(id), layout);
        match layout.blocks[block].length {
            room if room > length => Some(block),
            room => name.refuse(format_args!(
                "names '{}', which is {room} long; to fit, it must be longer than the train's {length}",
                layout.name(block)
            )),
        }
    });
    layout.trains.push(Train {
        locomotive: locomotive.unwrap_or(LocomotiveId(0)),
        wagon_groups,
        train_type: fields.get("trainType").and_then(|name| name.reference(layout)),
        length,
        first_block,
        first_direction: fields.word_or("direction", Direction::Forward),
        cruise_speed: fields.number("cruiseSpeed", STEPS).unwrap_or(50),
    });
}

fn refuse_shared(name: &Value, holder: Option<TrainId>, layout: &Layout) {
    if let (Some(holder), Some(text)) = (holder, name.text()) {
        name.refuse::<()>(format_args!(
            "names '{text}', which train '{}' already has",
            layout.name(holder)
        ));
    }
}
