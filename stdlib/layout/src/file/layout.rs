//! The layout file.
//!
//! All names are read first, so objects may refer to each other in any order. An object with a
//! problem is still added, with a stand-in for what is wrong, so that ids match the file.

use std::path::Path;

use railyard_source::Session;

use super::reader::{Fields, Value, read_file};
use super::{stock, track};
use crate::*;

/// A thousand kilometres, which keeps every sum of lengths far from overflowing.
pub(super) const LENGTHS: std::ops::RangeInclusive<u32> = 1..=1_000_000_000;
pub(super) const STEPS: std::ops::RangeInclusive<u8> = 0..=TOP_STEP;

impl Layout {
    /// Gives nothing if the file has problems, which are reported to the session.
    pub fn load(session: &mut Session, path: &Path) -> Option<Self> {
        read_file(session, path, "the layout", |file, _| read_layout(file))
    }
}

type ReadObject = fn(&Fields, &mut Layout);

/// Each domain comes after those whose objects it looks into.
const READERS: [(Domain, ReadObject); 13] = [
    (Domain::CommandStation, station),
    (Domain::Feedback, feedback),
    (Domain::Accessory, accessory),
    (Domain::Block, track::block),
    (Domain::Route, track::route),
    (Domain::Locomotive, stock::locomotive),
    (Domain::WagonGroup, stock::wagon_group),
    (Domain::TrainType, stock::train_type),
    (Domain::Train, stock::train),
    (Domain::Variable, variable),
    (Domain::Counter, counter),
    (Domain::Timer, timer),
    (Domain::Sound, sound),
];

fn read_layout(file: &Fields) -> Layout {
    let tables_of = |key| file.get(key).map(|value| value.tables()).unwrap_or_default();
    let mut layout = Layout::bare();
    layout.is_from_file = true;
    let domains = READERS.map(|(domain, read)| {
        let mut tables = tables_of(domain.name());
        tables.iter_mut().for_each(|fields| label(domain, fields, &mut layout));
        (domain, read, tables)
    });
    if layout.all(Domain::CommandStation).len() == 0 {
        layout.add_simulator();
    }
    for (domain, read, tables) in domains {
        for fields in tables {
            read(&fields, &mut layout);
            fields.finish();
        }
        if domain == Domain::Block {
            track::links(&tables_of("link"), &mut layout);
        }
    }
    layout
}

fn label(domain: Domain, fields: &mut Fields, layout: &mut Layout) {
    let names = layout.names_mut(domain);
    let text = |value: &Option<Value>| value.as_ref()?.text().map(str::to_owned);
    let named = fields.need("name");
    let name = text(&named);
    if let Some(name) = &name {
        fields.owner = format!("{} '{name}'", domain.name()).into();
    }
    let guid = fields.get("guid");
    let properties = fields.get("properties").and_then(|value| value.inner_table());
    let properties = properties.iter().flat_map(Fields::all);
    let label = Label {
        guid: text(&guid),
        class: text(&fields.get("class")),
        properties: properties
            .filter_map(|value| Some((value.key.to_owned(), value.scalar()?)))
            .collect(),
        span: Some(named.as_ref().map_or(fields.span, Value::span)),
        name: name.clone().unwrap_or_default(),
    };
    let same_name = name.and_then(|name| names.named(&name));
    let same_guid = label.guid.as_ref().and_then(|guid| names.with_guid(guid));
    for (value, other) in [(named, same_name), (guid, same_guid)] {
        if let (Some(value), Some(other)) = (value, other.map(|other| names.label(other))) {
            let complaint =
                format_args!("is also that of an earlier {}, '{}'", domain.name(), other.name);
            value.refuse_beside(complaint, other.span.unwrap_or(fields.span));
        }
    }
    names.list(label);
}

fn station(fields: &Fields, layout: &mut Layout) {
    let usual = Station::default();
    let endpoint = |url: Value| url.text()?.parse().map_or_else(|fault| url.refuse(fault), Some);
    layout.stations.push(Station {
        endpoint: fields.get("url").and_then(endpoint),
        accessory_offset: fields
            .number("accessoryOffset", -2044..=2044)
            .unwrap_or(usual.accessory_offset),
        stop_margin: fields.number("stopMargin", 0..=*LENGTHS.end()).unwrap_or(usual.stop_margin),
        loconet_functions: fields.word_or("loconetFunctions", usual.loconet_functions),
    });
}

pub(super) fn station_of(fields: &Fields, layout: &Layout) -> StationId {
    fields.get("station").and_then(|name| name.reference(layout)).unwrap_or(StationId(0))
}

pub(super) fn protocol_of(fields: &Fields, station: StationId, layout: &Layout) -> Protocol {
    let spoken = |value: Value| match value.word()? {
        protocol if layout.stations[station].speaks(protocol) => Some(protocol),
        _ => value.refuse(format_args!(
            "is MM, but '{}' is a DCC-EX, which sends only DCC",
            layout.name(station)
        )),
    };
    fields.get("protocol").and_then(spoken).unwrap_or(Protocol::Dcc)
}

fn feedback(fields: &Fields, layout: &mut Layout) {
    layout.feedbacks.push(Feedback {
        address: fields.number("address", 1..=32767),
        station: station_of(fields, layout),
        bus: fields.word_or("bus", Bus::RBus),
        pin: fields.number("pin", 0..=32767),
        block: None,
    });
}

fn accessory(fields: &Fields, layout: &mut Layout) {
    let kind = fields.word_or("kind", AccessoryKind::Switch);
    let station = station_of(fields, layout);
    let protocol = protocol_of(fields, station, layout);
    let address = |value: &Value| {
        let address = value.number(protocol.accessory_addresses())?;
        match layout.check_decoder(Decoder { station, protocol, address }) {
            Ok(()) => Some(address),
            Err(refusal) => value.refuse(format_args!("cannot be used: {refusal}")),
        }
    };
    let addresses =
        address_values(fields).iter().map(|value| address(value).unwrap_or(1)).collect();
    let mut accessory = Accessory { station, protocol, ..Accessory::usual(kind, addresses) };
    let listed = fields.get("aspects").and_then(|value| value.inner_table());
    if let Some(listed) = listed {
        accessory.aspects = listed.all().filter_map(|value| aspect(&value, &accessory)).collect();
    }
    let first = fields.get("position");
    match first.as_ref().map(|value| position_of(value, &accessory, &fields.owner)) {
        Some(position) => accessory.first_position = position.unwrap_or(accessory.first_position),
        None if accessory.has(accessory.first_position) => {}
        None => fields.refuse(format_args!(
            "needs the key 'position', since {} is not among its 'aspects'",
            accessory.first_position
        )),
    }
    accessory.pulse = fields.number("pulseMillis", 1..=60_000).unwrap_or(accessory.pulse);
    let id = layout.accessories.push(accessory);
    for decoder in layout.accessories[id].decoders() {
        layout.decoders.entry(decoder).or_default().push(id);
    }
}

fn address_values<'f>(fields: &Fields<'f>) -> Vec<Value<'f>> {
    let values = match (fields.get("address"), fields.get("addresses")) {
        (Some(one), None) => Some(vec![one]),
        (Some(_), Some(many)) => many.refuse("cannot stand beside 'address'"),
        (None, Some(many)) => many.list().and_then(|list| match list.len() {
            1..=8 => Some(list),
            count => many.refuse(format_args!("must hold 1 to 8 addresses, not {count}")),
        }),
        (None, None) => {
            fields.refuse("needs the key 'address' or 'addresses'");
            None
        }
    };
    values.unwrap_or_default()
}

fn aspect(value: &Value, accessory: &Accessory) -> Option<Aspect> {
    let position = value.word_in(value.key)?;
    let output = |letter| match letter {
        'G' => Some(Some(Output::Green)),
        'R' => Some(Some(Output::Red)),
        '-' => Some(None),
        _ => value.refuse(format_args!("has the letter '{letter}', but each must be G, R or -")),
    };
    let outputs =
        value.text().and_then(|letters| letters.chars().map(output).collect::<Option<Vec<_>>>());
    let count = accessory.addresses.len();
    if outputs.as_ref().is_some_and(|outputs| count > 0 && outputs.len() != count) {
        value.refuse::<()>(format_args!("must have one letter for each address, so {count}"));
    }
    Some(Aspect { position, outputs: outputs.unwrap_or_default() })
}

/// Reads one of the positions of `accessory`, which a complaint calls `known_as`.
pub(super) fn position_of(
    value: &Value,
    accessory: &Accessory,
    known_as: &str,
) -> Option<Position> {
    let text = value.text()?;
    Position::parse(text).filter(|&position| accessory.has(position)).or_else(|| {
        let known =
            crate::words::alternatives(accessory.aspects.iter().map(|aspect| aspect.position));
        value.refuse(format_args!("is '{text}', but {known_as} can only be {known}"))
    })
}

fn variable(fields: &Fields, layout: &mut Layout) {
    let first_value =
        fields.need("value").and_then(|value| value.scalar()).unwrap_or(Scalar::Int(0));
    layout.variables.push(Variable { first_value, read_only: fields.flag("readOnly") });
}

fn counter(fields: &Fields, layout: &mut Layout) {
    let first_value = fields.get("value").and_then(|value| value.integer()).unwrap_or(0);
    layout.counters.push(Counter { first_value });
}

fn timer(fields: &Fields, layout: &mut Layout) {
    let duration =
        fields.need("durationMillis").and_then(|value| value.number(1..=i64::MAX as Millis));
    layout.timers.push(Timer {
        duration: duration.unwrap_or(1),
        starts_running: fields.flag("running"),
        repeats: fields.flag("repeat"),
    });
}

fn sound(fields: &Fields, layout: &mut Layout) {
    let file = fields.need("file").and_then(|value| value.text()).unwrap_or_default();
    layout.sounds.push(Sound { file: file.to_owned() });
}
