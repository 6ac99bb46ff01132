//! The kinds of object.

use std::fmt;

table! {
    /// A kind of object. Names are unique within one, and the events of a change come in this
    /// order.
    Domain: (&'static str, &'static str) {
        CommandStation = ("commandStation", "command station"),
        Feedback = ("feedback", "feedback"),
        Accessory = ("accessory", "accessory"),
        Block = ("block", "block"),
        Train = ("train", "train"),
        Locomotive = ("locomotive", "locomotive"),
        WagonGroup = ("wagonGroup", "wagon group"),
        TrainType = ("trainType", "train type"),
        Route = ("route", "route"),
        Variable = ("variable", "variable"),
        Counter = ("counter", "counter"),
        Timer = ("timer", "timer"),
        Script = ("script", "script"),
        Sound = ("sound", "sound"),
    }
}

impl Domain {
    /// As scripts and layout files spell it.
    pub fn name(self) -> &'static str {
        self.row().0
    }

    /// As a sentence spells it.
    pub fn noun(self) -> &'static str {
        self.row().1
    }
}

/// What a script declares or selects: a whole domain, or the accessories of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectType {
    Signal,
    Switch,
    Of(Domain),
}

impl ObjectType {
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Signal, Self::Switch].into_iter().chain(Domain::ALL.iter().copied().map(Self::Of))
    }

    /// The type's place in [`ObjectType::all`].
    pub fn number(self) -> i32 {
        match self {
            Self::Signal => 0,
            Self::Switch => 1,
            Self::Of(domain) => 2 + domain as i32,
        }
    }

    pub fn from_number(number: i32) -> Option<Self> {
        Self::all().nth(usize::try_from(number).ok()?)
    }

    /// In any letter case, and with or without `_` between two words.
    pub fn named(word: &str) -> Option<Self> {
        let spells_noun = |noun: &str| match (word.split_once('_'), noun.split_once(' ')) {
            (Some(typed), Some(noun)) => {
                typed.0.eq_ignore_ascii_case(noun.0) && typed.1.eq_ignore_ascii_case(noun.1)
            }
            _ => false,
        };
        match word.contains('_') {
            true => Self::all().find(|ty| spells_noun(ty.noun())),
            false => Self::all().find(|ty| word.eq_ignore_ascii_case(ty.name())),
        }
    }

    pub fn domain(self) -> Domain {
        match self {
            Self::Signal | Self::Switch => Domain::Accessory,
            Self::Of(domain) => domain,
        }
    }

    /// As a selector spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Signal => "signal",
            Self::Switch => "switch",
            Self::Of(domain) => domain.name(),
        }
    }

    /// As a sentence spells it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Of(domain) => domain.noun(),
            _ => self.name(),
        }
    }
}

/// As a declaration spells it.
impl fmt::Display for ObjectType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name().to_ascii_uppercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_found_by_spelling_and_by_number() {
        for ty in ObjectType::all() {
            assert_eq!(ObjectType::named(&ty.to_string()), Some(ty));
            assert_eq!(ObjectType::from_number(ty.number()), Some(ty));
        }
        assert_eq!(ObjectType::named("Wagon_group"), Some(ObjectType::Of(Domain::WagonGroup)));
        assert_eq!(ObjectType::named("feed_back"), None);
    }
}
