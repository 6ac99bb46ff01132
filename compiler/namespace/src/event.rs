//! What can start an armed script.

use crate::Domain::{self, *};

table! {
    /// The events of one object in one change come in this order.
    Event: (Domain, &'static str, &'static str) {
        StationConnected = (CommandStation, "onConnected", "The run has been armed."),
        StationPowerChanged = (CommandStation, "onPowerChanged", "Track power went on or off."),
        FeedbackOccupied = (Feedback, "onOccupied", "It became occupied."),
        FeedbackFree = (Feedback, "onFree", "It became free."),
        AccessoryChanged = (Accessory, "onChanged", "It took another position."),
        BlockOccupied = (Block, "onOccupied", "It became occupied."),
        BlockFree = (Block, "onFree", "It became free."),
        BlockTrainEntered = (Block, "onTrainEntered", "A train's head came in."),
        BlockTrainLeft = (Block, "onTrainLeft", "A train's tail went out."),
        TrainFeedback = (Train, "onFeedback", "It came to cover another feedback."),
        TrainArrived = (Train, "onArrived", "It reached the end of its route."),
        TrainDeparted = (Train, "onDeparted", "It started a route."),
        LocomotiveSpeedChanged = (Locomotive, "onSpeedChanged", "It was sent another step."),
        VariableChanged = (Variable, "onChanged", "It took another value."),
        CounterChanged = (Counter, "onChanged", "It took another value."),
        TimerExpired = (Timer, "onExpired", "It ran out."),
    }
}

impl Event {
    pub fn domain(self) -> Domain {
        self.row().0
    }

    pub fn name(self) -> &'static str {
        self.row().1
    }

    /// When it fires, as a sentence.
    pub fn summary(self) -> &'static str {
        self.row().2
    }

    pub fn of(domain: Domain) -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(move |event| event.domain() == domain)
    }

    /// In any letter case.
    pub fn named(domain: Domain, word: &str) -> Option<Self> {
        Self::of(domain).find(|event| word.eq_ignore_ascii_case(event.name()))
    }
}
