//! The enum values.

use std::fmt;

table! {
    /// A position, a direction or a protocol. Scripts have one type for them all.
    Symbol: &'static str {
        Straight = "STRAIGHT",
        Diverging = "DIVERGING",
        Left = "LEFT",
        Right = "RIGHT",
        Red = "RED",
        Green = "GREEN",
        Yellow = "YELLOW",
        White = "WHITE",
        On = "ON",
        Off = "OFF",
        Forward = "FORWARD",
        Reverse = "REVERSE",
        Dcc = "DCC",
        Mm = "MM",
    }
}

impl Symbol {
    pub fn name(self) -> &'static str {
        self.row()
    }

    /// In any letter case.
    pub fn named(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|symbol| word.eq_ignore_ascii_case(symbol.name()))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
