//! What a script can read and write.

use std::fmt;

use crate::Domain::{self, *};
use crate::ObjectType;
use Type::{Any, Boolean, Enum, Int, Text};

table! {
    /// Something that follows a `.` in a script.
    Property: PropertyInfo {
        Name = row(Owner::Every, "name", Text, "Its name, unique in its domain."),
        Guid = row(Owner::Every, "guid", Text, "A second way to select it.").optional(),

        StationConnected = of(CommandStation, "connected", Boolean, "Whether the link is up."),
        StationPower = of(CommandStation, "power", Boolean, "Track power.").writable(),

        FeedbackOccupied = of(Feedback, "occupied", Boolean, "Whether anything covers it."),
        FeedbackAddress = of(Feedback, "address", Int, "Its sensor address.").optional(),
        FeedbackBlock = of(Feedback, "block", object(Block), "The block it watches.").optional(),

        AccessoryPosition = of(Accessory, "position", Enum, "One of its aspects.").writable(),
        AccessoryAddress = address("address", "The same as `address1`."),
        AccessoryAddress1 = address("address1", "Its first decoder address."),
        AccessoryAddress2 = address("address2", "Its second decoder address."),
        AccessoryAddress3 = address("address3", "Its third decoder address."),
        AccessoryAddress4 = address("address4", "Its fourth decoder address."),
        AccessoryAddress5 = address("address5", "Its fifth decoder address."),
        AccessoryAddress6 = address("address6", "Its sixth decoder address."),
        AccessoryAddress7 = address("address7", "Its seventh decoder address."),
        AccessoryAddress8 = address("address8", "Its eighth decoder address."),
        AccessoryProtocol = of(Accessory, "protocol", Enum, "DCC or MM."),
        AccessoryReserved = of(Accessory, "reserved", Boolean, "Whether it is booked or locked."),
        AccessoryLocked = of(Accessory, "locked", Boolean, "Whether a train's way runs over it."),
        AccessoryReservedBy =
            of(Accessory, "reservedBy", object(Train), "Who booked or locked it.").optional(),

        BlockOccupied =
            of(Block, "occupied", Boolean, "Whether it holds a train or an occupied feedback."),
        BlockReserved =
            of(Block, "reserved", Boolean, "Whether a train is in it, or claimed or booked it."),
        BlockReservedBy =
            of(Block, "reservedBy", object(Train), "The train it is reserved for.").optional(),
        BlockTrain = of(Block, "train", object(Train), "The train that is in it.").optional(),
        BlockMaximumSpeed =
            of(Block, "maximumSpeed", Int, "The highest step for a train in it.").writable(),
        BlockLength = of(Block, "length", Int, "In millimetres."),

        TrainSpeed = of(Train, "speed", Int, "Its locomotive's `speed`.").writable(),
        TrainDirection = of(Train, "direction", Enum, "Its locomotive's `direction`.").writable(),
        TrainCruiseSpeed =
            of(Train, "cruiseSpeed", Int, "The step at which it starts a route.").writable(),
        TrainPlaced = of(Train, "placed", Boolean, "Whether it stands on the layout."),
        TrainLength = of(Train, "length", Int, "With its wagons, in millimetres."),
        TrainQueuedRoutes = of(Train, "queuedRoutes", Int, "How many routes wait their turn."),
        TrainLocomotive = of(Train, "locomotive", object(Locomotive), "What pulls it."),
        TrainTrainType = of(Train, "trainType", object(TrainType), "Its type.").optional(),
        TrainCurrentBlock =
            of(Train, "currentBlock", object(Block), "Where its head is.").optional(),
        TrainDestination =
            of(Train, "destination", object(Block), "The last block of its route.").optional(),
        TrainCurrentRoute =
            of(Train, "currentRoute", object(Route), "The route it is driving.").optional(),
        TrainNewFeedback = of(Train, "newFeedback", Boolean, "It comes to cover another feedback.")
            .cadence(Cadence::Pulse),
        TrainLastFeedback =
            of(Train, "lastFeedback", object(Feedback), "The last it came to cover.").optional(),

        LocomotiveSpeed =
            of(Locomotive, "speed", Int, "Reads the step last sent, and writes the step wanted.")
                .writable(),
        LocomotiveDirection =
            of(Locomotive, "direction", Enum, "FORWARD or REVERSE, along the track.").writable(),
        LocomotiveAddress = of(Locomotive, "address", Int, "Its decoder address."),
        LocomotiveLength = of(Locomotive, "length", Int, "In millimetres."),
        LocomotiveTrain = of(Locomotive, "train", object(Train), "What it pulls.").optional(),

        FunctionActive = row(Owner::Function, "active", Boolean, "Whether it is on.").writable(),
        FunctionName = row(Owner::Function, "name", Text, "From the layout, or `F` and its number."),

        WagonGroupLength = of(WagonGroup, "length", Int, "In millimetres."),
        WagonGroupTrain = of(WagonGroup, "train", object(Train), "The train it is in.").optional(),

        TrainTypeMaximumSpeed =
            of(TrainType, "maximumSpeed", Int, "The highest step for trains of this type."),

        RouteStartBlock = of(Route, "startBlock", object(Block), "Its first block."),
        RouteEndBlock = of(Route, "endBlock", object(Block), "Its last block."),
        RouteLength = of(Route, "length", Int, "Of its blocks after the first, in millimetres."),

        VariableValue = of(Variable, "value", Any, "Keeps the type it starts with.").writable(),

        CounterValue = of(Counter, "value", Int, "The count.").writable(),

        TimerDurationMillis =
            of(Timer, "durationMillis", Int, "At least 1. Counts from the next start.").writable(),
        TimerRunning =
            of(Timer, "running", Boolean, "TRUE starts it from zero, and FALSE stops it.")
                .writable(),
        TimerExpired = of(Timer, "expired", Boolean, "Whether it ran out. A pulse if it repeats."),
        TimerElapsedMillis =
            of(Timer, "elapsedMillis", Int, "How long it has run.").cadence(Cadence::Drifting),

        ScriptEnabled = of(Script, "enabled", Boolean, "Whether it may be started.").writable(),
        ScriptRunning = of(Script, "running", Boolean, "Whether an execution of it is alive.")
            .cadence(Cadence::Drifting),

        SoundFile = of(Sound, "file", Text, "The file that is played."),

        EventType = row(Owner::Event, "type", Text, "The event's name, `listen` or `manual`."),
        EventObjectType = row(Owner::Event, "objectType", Text, "The object's type, in capitals."),
        EventObjectName = row(Owner::Event, "objectName", Text, "The object's name."),
        EventTrainName =
            row(Owner::Event, "trainName", Text, "The train that caused it.").optional(),
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PropertyInfo {
    pub owner: Owner,
    pub name: &'static str,
    pub ty: Type,
    pub writable: bool,
    /// Whether it may be NULL.
    pub optional: bool,
    pub cadence: Cadence,
    pub summary: &'static str,
}

/// What has a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The objects of every domain.
    Every,
    Object(Domain),
    /// `function[n]` of a train or a locomotive.
    Function,
    /// The EVENT that started a script.
    Event,
}

/// How a property's value moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cadence {
    /// Only in a change, and then it stays.
    Steady,
    /// TRUE only for the conditions that a change evaluates.
    Pulse,
    /// Between changes too, so nothing can wait for it.
    Drifting,
}

/// The type of a RailScript value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Decimal,
    Text,
    Boolean,
    Enum,
    Event,
    /// An INT, a DECIMAL, a STRING or a BOOLEAN, known only at run time.
    Any,
    Object(ObjectType),
}

impl Property {
    pub fn info(self) -> &'static PropertyInfo {
        self.row()
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// All that `owner` has, with what every object has.
    pub fn of(owner: Owner) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |property| property.belongs_to(owner))
    }

    /// In any letter case.
    pub fn named(owner: Owner, word: &str) -> Option<Self> {
        Self::of(owner).find(|property| word.eq_ignore_ascii_case(property.name()))
    }

    pub fn belongs_to(self, owner: Owner) -> bool {
        let own = self.row().owner;
        own == owner || (own == Owner::Every && matches!(owner, Owner::Object(_)))
    }
}

impl PropertyInfo {
    const fn writable(self) -> Self {
        Self { writable: true, ..self }
    }

    const fn optional(self) -> Self {
        Self { optional: true, ..self }
    }

    const fn cadence(self, cadence: Cadence) -> Self {
        Self { cadence, ..self }
    }
}

const fn row(owner: Owner, name: &'static str, ty: Type, summary: &'static str) -> PropertyInfo {
    let cadence = Cadence::Steady;
    PropertyInfo { owner, name, ty, writable: false, optional: false, cadence, summary }
}

const fn of(domain: Domain, name: &'static str, ty: Type, summary: &'static str) -> PropertyInfo {
    row(Owner::Object(domain), name, ty, summary)
}

const fn address(name: &'static str, summary: &'static str) -> PropertyInfo {
    of(Accessory, name, Int, summary).optional()
}

const fn object(domain: Domain) -> Type {
    Type::Object(ObjectType::Of(domain))
}

impl Type {
    /// As in "an INT".
    pub fn with_article(self) -> String {
        let name = self.to_string();
        format!("{} {name}", if name.starts_with(['A', 'E', 'I']) { "an" } else { "a" })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Int => "INT",
            Type::Decimal => "DECIMAL",
            Type::Text => "STRING",
            Type::Boolean => "BOOLEAN",
            Type::Enum => "ENUM",
            Type::Event => "EVENT",
            Type::Any => "ANY",
            Type::Object(ty) => return ty.fmt(f),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_property_hides_another() {
        for &property in Property::ALL {
            let owner = match property.info().owner {
                Owner::Every => Owner::Object(Sound),
                owner => owner,
            };
            assert_eq!(Property::named(owner, &property.name().to_uppercase()), Some(property));
        }
    }
}
