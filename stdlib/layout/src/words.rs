//! The small vocabularies that files, scripts and the trace share.

use std::fmt;
use std::ops::RangeInclusive;

use railyard_namespace::Symbol;

/// One of a fixed set of words.
pub trait Word: Copy + 'static {
    const ALL: &[Self];

    fn word(self) -> &'static str;

    /// Letter case does not matter.
    fn parse(text: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|known| known.word().eq_ignore_ascii_case(text))
    }
}

impl Word for Symbol {
    const ALL: &[Self] = Symbol::ALL;

    fn word(self) -> &'static str {
        self.name()
    }
}

macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $word:expr),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $($variant,)*
        }

        impl $crate::Word for $name {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str($crate::Word::word(*self))
            }
        }
    };
}
pub(crate) use words;

/// Declares the enum values of the namespace that make sense in one place.
macro_rules! symbols {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),* }) => {
        words! { $(#[$doc])* $name { $($variant Symbol::$variant.name()),* } }

        impl From<$name> for Symbol {
            fn from(word: $name) -> Self {
                match word {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    };
}

symbols! {
    /// Always relative to the track, never to a locomotive.
    Direction { Forward, Reverse }
}

symbols! {
    /// How an accessory lies, or what it shows.
    Position { Straight, Diverging, Left, Right, Red, Yellow, Green, White, On, Off }
}

symbols! {
    /// One of the two outputs of a decoder address.
    Output { Red, Green }
}

symbols! {
    /// The signal on the rails.
    Protocol { Dcc, Mm }
}

words! {
    AccessoryKind { Switch "switch", Signal "signal", Other "other" }
}

impl Direction {
    #[must_use]
    pub fn opposite(self) -> Self {
        match self {
            Self::Forward => Self::Reverse,
            Self::Reverse => Self::Forward,
        }
    }
}

impl Position {
    /// The output that this word means when it is sent to a bare address.
    pub fn output(self) -> Option<Output> {
        match self {
            Self::Green | Self::Straight | Self::On => Some(Output::Green),
            Self::Red | Self::Diverging | Self::Off => Some(Output::Red),
            _ => None,
        }
    }
}

impl Protocol {
    pub fn accessory_addresses(self) -> RangeInclusive<u16> {
        match self {
            Self::Dcc => 1..=2044,
            Self::Mm => 1..=320,
        }
    }

    pub fn locomotive_addresses(self) -> RangeInclusive<u16> {
        match self {
            Self::Dcc => 1..=10239,
            Self::Mm => 1..=255,
        }
    }
}

impl AccessoryKind {
    /// The positions of an accessory that lists none. It starts in the first.
    pub fn usual_positions(self) -> [Position; 2] {
        match self {
            Self::Switch => [Position::Straight, Position::Diverging],
            Self::Signal => [Position::Red, Position::Green],
            Self::Other => [Position::Off, Position::On],
        }
    }
}

/// The value of a project variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar {
    Int(i64),
    Decimal(f64),
    Text(String),
    Boolean(bool),
}

impl Scalar {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Int(_) => "INT",
            Self::Decimal(_) => "DECIMAL",
            Self::Text(_) => "STRING",
            Self::Boolean(_) => "BOOLEAN",
        }
    }
}

/// A time as `1:02:03.450`. The alternate form leaves out the milliseconds.
#[derive(Clone, Copy)]
pub struct ClockTime(pub crate::Millis);

impl fmt::Display for ClockTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0 / 1000;
        write!(f, "{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        if f.alternate() { Ok(()) } else { write!(f, ".{:03}", self.0 % 1000) }
    }
}

/// Reads aloud as "a, b or c".
pub(crate) fn alternatives(words: impl IntoIterator<Item = impl fmt::Display>) -> String {
    let mut words: Vec<_> = words.into_iter().map(|word| word.to_string()).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} or {last}", words.join(", ")) }
}
