//! Every word of the language, once.

/// What a word is to the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    /// An atom in itself, which calls the native of this name.
    Plain(&'static str),
    /// An atom in itself, short for a pair with `&`.
    Signals(Signal, Signal),
    /// One side of `&`. Alone, `sig` and `chain` stand for both sides.
    Side { signal: Signal, stands_alone: bool },
    /// Followed by `@NAME`.
    SetRef(&'static str),
    /// Followed by a distance in round brackets.
    Sized(&'static str, Range),
    /// `x`
    Times,
}

/// Its number is an operand of the native `signals`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    None = 0,
    Regular = 1,
    Chain = 2,
}

/// The numbers that an amount may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    Count,
    PoleDistance,
    TrackDistance,
}

impl Range {
    /// Every multiple of the first, up to the second, is allowed.
    pub fn step_and_most(self) -> (u32, u32) {
        match self {
            Range::Count => (1, u32::MAX),
            Range::PoleDistance => (1, 1000),
            Range::TrackDistance => (2, 1000),
        }
    }

    pub fn rule(self) -> &'static str {
        match self {
            Range::Count => "a count is a whole number from 1 to 4,294,967,295",
            Range::PoleDistance => "a pole's distance is a whole number from 1 to 1000",
            Range::TrackDistance => "the distance between tracks is an even number from 2 to 1000",
        }
    }

    /// The value of `digits`, if it is allowed.
    pub fn value_of(self, digits: &str) -> Option<u32> {
        let (step, most) = self.step_and_most();
        digits.parse().ok().filter(|value| (step..=most).contains(value) && value % step == 0)
    }
}

macro_rules! words {
    ($($($spelling:literal)|+ => $keyword:expr, $meaning:literal;)*) => {
        /// Each word's spellings, and what it does.
        pub const WORDS: &[(&[&str], &str)] = &[$((&[$($spelling),+], $meaning)),*];

        impl Keyword {
            pub fn spelled(text: &str) -> Option<Keyword> {
                use Keyword::*;
                use Signal::{Chain, None, Regular};
                Some(match text {
                    $($($spelling)|+ => $keyword,)*
                    _ => return Option::None,
                })
            }
        }
    };
}

words! {
    "s" | "straight" => Plain("straight"), "Lays one straight rail.";
    "l" | "left" => Plain("left"),
        "Turns left: 22.5 degrees in the shipped dialect, 45 in the proposal.";
    "r" | "right" => Plain("right"),
        "Turns right: 22.5 degrees in the shipped dialect, 45 in the proposal.";
    "l45" => Plain("left45"), "Turns 45 degrees left.";
    "r45" => Plain("right45"), "Turns 45 degrees right.";
    "l90" => Plain("left90"), "Turns 90 degrees left.";
    "r90" => Plain("right90"), "Turns 90 degrees right.";
    "f" | "flip" => Plain("flip"), "Faces the other end of this rail.";
    "m" | "mark" => Plain("mark"), "Remembers this place for reset.";
    ";" | "reset" => Plain("reset"), "Goes back to the mark, and empties the push stack.";
    "push" => Plain("push"), "Puts this place on the push stack.";
    "pop" => Plain("pop"), "Goes back to the top of the push stack, and takes it off.";
    "rpush" => Plain("rpush"), "Puts this place on the rail stack.";
    "rpop" => Plain("rpop"), "Goes back to the top of the rail stack, and takes it off.";
    "ref" => SetRef("ref"), "Gives this place a name.";
    "sref" => SetRef("sref"), "Gives the top of the push stack a name, and leaves it there.";
    "sigleft" => Signals(Regular, None), "Places a signal on the left, for oncoming trains.";
    "sigright" => Signals(None, Regular), "Places a signal on the right, for trains going this way.";
    "chainleft" => Signals(Chain, None), "Places a chain signal on the left, for oncoming trains.";
    "chainright" => Signals(None, Chain),
        "Places a chain signal on the right, for trains going this way.";
    "sigchain" => Signals(Regular, Chain),
        "Places a signal on the left and a chain signal on the right.";
    "chainsig" => Signals(Chain, Regular),
        "Places a chain signal on the left and a signal on the right.";
    "sig" => Side { signal: Regular, stands_alone: true },
        "Places a signal on each side, or on one side of an ampersand.";
    "chain" => Side { signal: Chain, stands_alone: true },
        "Places a chain signal on each side, or on one side of an ampersand.";
    "regular" => Side { signal: Regular, stands_alone: false },
        "Places a signal on this side of the ampersand.";
    "none" => Side { signal: None, stands_alone: false },
        "Places nothing on this side of the ampersand.";
    "stopleft" | "stationleft" => Plain("stopleft"),
        "Places a train stop on the left, for oncoming trains.";
    "stopright" | "stationright" => Plain("stopright"),
        "Places a train stop on the right, for trains going this way.";
    "powerleft" => Sized("powerleft", Range::PoleDistance),
        "Places a power pole this many tiles to the left.";
    "powerright" => Sized("powerright", Range::PoleDistance),
        "Places a power pole this many tiles to the right.";
    "parallelleft" => Sized("parallelleft", Range::TrackDistance),
        "Starts a second track this many tiles to the left.";
    "parallel" | "parallelright" => Sized("parallelright", Range::TrackDistance),
        "Starts a second track this many tiles to the right.";
    "paralleloff" => Plain("paralleloff"), "Ends the second track, and names its end p.";
    "x" => Times, "Repeats what comes before it.";
}

/// The words that may be run together without blanks, longest first.
pub const CHORD_WORDS: [&str; 9] = ["l90", "r90", "l45", "r45", "l", "r", "s", "f", "m"];

/// A fork of the mod uses these for elevated rails, so they are kept free.
pub const RESERVED: [&str; 8] = ["up", "u", "down", "d", "elev", "sup", "nosup", "autosup"];

/// Whether only the shipped language has a token spelled so.
pub fn is_shipped_only(token: &str) -> bool {
    matches!(token, "x" | "[" | "f" | "m" | "mark" | "rpush" | "rpop" | "sigchain" | "chainsig")
}

pub fn spellings() -> impl Iterator<Item = &'static str> {
    WORDS.iter().flat_map(|(spellings, _)| spellings.iter().copied())
}
