//! What one change did.

use super::{EventKind, Property};
use crate::id::*;
use crate::{Command, ScriptStep};

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// False after a sound, a `run` step or a refusal, which wake no waiting condition.
    pub is_change: bool,
    /// In the order in which they were sent.
    pub commands: Vec<Command>,
    /// Those that differ from before the change, and pulses. Each is here once.
    /// `FunctionActive` stands for any function of a locomotive or train, and a route's `Name`
    /// says that the name now selects that route.
    pub properties: Vec<(Object, Property)>,
    /// By domain, then file order, then kind.
    pub events: Vec<Event>,
    pub script: Option<ScriptStep>,
    /// For the user: a deadlock, for example.
    pub warnings: Vec<String>,
}

impl Change {
    pub fn has(&self, object: impl Into<Object>, property: Property) -> bool {
        self.properties.contains(&(object.into(), property))
    }

    /// Lists the property if it differs, and says whether it does.
    pub(super) fn note<T: PartialEq>(
        &mut self,
        object: impl Into<Object>,
        property: Property,
        old: T,
        new: T,
    ) -> bool {
        let differs = old != new;
        if differs {
            self.properties.push((object.into(), property));
        }
        differs
    }

    pub(super) fn fire(
        &mut self,
        object: impl Into<Object>,
        kind: EventKind,
        train: Option<TrainId>,
    ) {
        self.events.push(Event { object: object.into(), kind, train });
    }

    pub(super) fn clear(&mut self) {
        self.is_change = false;
        self.commands.clear();
        self.properties.clear();
        self.events.clear();
        self.script = None;
        self.warnings.clear();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Event {
    pub object: Object,
    pub kind: EventKind,
    /// For a train's event, that train. For a feedback's or block's, the train that caused it.
    pub train: Option<TrainId>,
}
