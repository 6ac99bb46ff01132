//! The messages that the railway posts to its objects.

use railyard_layout::{AccessoryKind, Change, EventKind, Property, Railway, TrainId};
use railyard_vm::{Ctx, Interrupt, Value};

use super::{Place, Track};
use crate::messages::{Message, Name, post};
use crate::objects;

struct Announcement {
    from: Option<Place>,
    to: Place,
    names: [&'static str; 2],
}

pub(super) fn announce(ctx: &mut Ctx, change: &Change) -> Result<(), Interrupt> {
    let track = Track::of(ctx);
    if !change.events.is_empty() {
        track.automatic.request_update(ctx);
    }
    let announcements = announcements(&track.service.railway(ctx), change);
    for Announcement { from, to, names } in announcements {
        let id_of = |place| track.ids.borrow().get(&track.number(place)).copied();
        let Some(to) = id_of(to) else { continue };
        let parties =
            [from.and_then(id_of).unwrap_or(0), to].map(|id| (objects::find(ctx, id), id));
        let message =
            Message::new(ctx, parties, names.map(|name| Name::of(name.as_bytes())), Value::NULL)?;
        post(ctx, message, 1);
    }
    Ok(())
}

fn announcements(railway: &Railway, change: &Change) -> Vec<Announcement> {
    let mut all = Vec::new();
    let at_trigger = |feedback, train: Option<TrainId>, minor| Announcement {
        from: train.map(Place::Train),
        to: Place::Trigger(feedback),
        names: ["Object", minor],
    };
    for event in &change.events {
        all.extend(match (event.kind, event.object.id(), event.object.id()) {
            (EventKind::FeedbackOccupied, Some(id), _) => {
                Some(at_trigger(id, event.train, "Enter"))
            }
            (EventKind::FeedbackFree, Some(id), _) => Some(at_trigger(id, event.train, "Leave")),
            (EventKind::AccessoryChanged, _, Some(id)) => {
                let to = Place::accessory(&railway.layout, id);
                let names = match railway.layout.accessories[id].kind {
                    AccessoryKind::Signal => Some(["Signal", "State Changed"]),
                    AccessoryKind::Switch => Some(["Junction", "Toggled"]),
                    AccessoryKind::Other => None,
                };
                names.map(|names| Announcement { from: Some(to), to, names })
            }
            _ => None,
        });
    }
    let new_speeds =
        change.properties.iter().filter(|(_, property)| *property == Property::TrainSpeed);
    for train in new_speeds.filter_map(|(object, _)| object.id::<TrainId>()) {
        let blocks =
            railway.trains[train].blocks().filter(|_| railway.locomotive_of(train).step == 0);
        let sections = blocks.flat_map(|block| &railway.layout.blocks[block].sections);
        let covered =
            sections.filter(|section| railway.feedbacks[section.feedback].train == Some(train));
        all.extend(covered.map(|section| at_trigger(section.feedback, Some(train), "Stopped")));
    }
    all
}
