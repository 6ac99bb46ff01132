//! How an object, a locomotive's function or an event is packed into a script's number.
//!
//! Handles live only as long as a run, so the packing is no part of the `.rbc` format.

use railyard_layout::{Layout, Object, TrainId};
use railyard_namespace::{Domain, Event};

const DOMAIN_BITS: u32 = 4;
const FUNCTION_BITS: u32 = 5;
const CAUSE_BITS: u32 = 6;
const LISTEN: i64 = (1 << CAUSE_BITS) - 2;
const MANUAL: i64 = (1 << CAUSE_BITS) - 1;
const _: () = assert!(Domain::ALL.len() <= 1 << DOMAIN_BITS && Event::ALL.len() <= LISTEN as usize);

/// What a handle is checked against.
#[derive(Clone, Copy)]
pub(crate) struct Bounds<'a> {
    pub layout: &'a Layout,
    pub scripts: usize,
}

/// What started an execution.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub cause: Cause,
    /// After a LISTEN or a start by hand, the script itself.
    pub object: Object,
    pub train: Option<TrainId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Cause {
    Trigger(Event),
    Listen,
    Manual,
}

pub(crate) fn of_object(object: Object) -> i32 {
    (object.index << DOMAIN_BITS | object.domain as u32) as i32
}

pub(crate) fn of_function(owner: Object, number: u8) -> i64 {
    i64::from(of_object(owner)) << FUNCTION_BITS | i64::from(number)
}

pub(crate) fn script(index: usize) -> Object {
    Object { domain: Domain::Script, index: index as u32 }
}

impl Origin {
    pub fn of_script(cause: Cause, index: usize) -> Self {
        Self { cause, object: script(index), train: None }
    }

    pub fn handle(self) -> i64 {
        let cause = match self.cause {
            Cause::Trigger(event) => event as i64,
            Cause::Listen => LISTEN,
            Cause::Manual => MANUAL,
        };
        let train = self.train.map_or(0, |train| i64::from(train.0) + 1);
        train << 32 | i64::from(self.object.index) << CAUSE_BITS | cause
    }
}

impl Bounds<'_> {
    pub fn object(self, handle: i64) -> Option<Object> {
        self.within(Domain::from_number(low(handle, DOMAIN_BITS) as i32)?, handle >> DOMAIN_BITS)
    }

    pub fn function(self, handle: i64) -> Option<(Object, u8)> {
        let number = Layout::function_number(low(handle, FUNCTION_BITS)).ok()?;
        Some((self.object(handle >> FUNCTION_BITS)?, number))
    }

    pub fn origin(self, handle: i64) -> Option<Origin> {
        let (cause, domain) = match low(handle, CAUSE_BITS) {
            LISTEN => (Cause::Listen, Domain::Script),
            MANUAL => (Cause::Manual, Domain::Script),
            number => Event::from_number(number as i32)
                .map(|event| (Cause::Trigger(event), event.domain()))?,
        };
        let train = match handle >> 32 {
            0 => None,
            number => Some(self.layout.id(number - 1)?),
        };
        Some(Origin { cause, object: self.within(domain, low(handle, 32) >> CAUSE_BITS)?, train })
    }

    fn within(self, domain: Domain, index: i64) -> Option<Object> {
        match domain {
            Domain::Script => {
                usize::try_from(index).ok().filter(|&index| index < self.scripts).map(script)
            }
            _ => self.layout.object(domain, index),
        }
    }
}

fn low(handle: i64, bits: u32) -> i64 {
    handle & ((1 << bits) - 1)
}
