//! The keywords, in three tongues. The runtime needs them too, because an answer may be one.

/// A script may mix these freely.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tongue {
    Dutch,
    English,
    German,
}

/// A row has one spelling for all tongues, or Dutch, English and German and then more German.
macro_rules! keywords {
    ($($variant:ident = $($spelling:literal)+,)*) => {
        table! {
            /// A word of the grammar.
            Keyword: &'static [&'static str] { $($variant = &[$($spelling),+],)* }
        }

        impl Keyword {
            // Dutch and English share `VIA`.
            #[allow(unreachable_patterns)]
            fn in_capitals(word: &str) -> Option<Self> {
                match word {
                    $($($spelling)|+ => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

// The reserved words come first, up to `Release`.
keywords! {
    If = "ALS" "IF" "WENN",
    Then = "DAN" "THEN" "DANN",
    Else = "ANDERS" "ELSE" "SONST",
    End = "EINDE" "END" "ENDE",
    When = "WANNEER" "WHEN" "SOBALD",
    Until = "TOTDAT" "UNTIL" "BIS",
    Do = "DOE" "DO" "TUE",
    While = "ZOLANG" "WHILE" "SOLANGE",
    For = "VOOR" "FOR" "FÜR" "FUER",
    And = "EN" "AND" "UND",
    Or = "OF" "OR" "ODER",
    Not = "NIET" "NOT" "NICHT",
    True = "WAAR" "TRUE" "WAHR",
    False = "ONWAAR" "FALSE" "FALSCH",
    Null = "NULL",
    Call = "CALL",
    Reserve = "RESERVE",
    Release = "RELEASE",
    Each = "ELK" "EACH" "JEDES" "JEDE" "JEDEN",
    Set = "ZET" "SET" "SETZE",
    Wait = "WACHT" "WAIT" "WARTE",
    Play = "SPEEL" "PLAY" "SPIELE",
    Drive = "RIJD" "DRIVE" "FAHRE",
    Via = "VIA" "VIA" "ÜBER" "UEBER",
    To = "NAAR" "TO" "NACH",
    Queue = "WACHTRIJ" "QUEUE" "WARTESCHLANGE",
    SaveAs = "OPSLAANALS" "SAVEAS" "SPEICHERNALS",
    Trigger = "TRIGGER",
    Listen = "LISTEN",
    Params = "PARAMS",
    Returns = "RETURNS",
    Return = "RETURN",
    Log = "LOG",
    Prompt = "PROMPT",
    Run = "RUN",
    This = "THIS",
    With = "WITH",
    In = "IN",
    Switch = "SWITCH",
    Protocol = "PROTOCOL",
    Address = "ADDRESS",
    Position = "POSITION",
}

impl Keyword {
    /// In any tongue and any letter case.
    pub fn named(word: &str) -> Option<Self> {
        let mut buffer = [0; 16];
        Self::in_capitals(capitals(word, &mut buffer)?)
    }

    /// The tongue in which `word` spells this keyword, if only one does.
    pub fn tongue_of(self, word: &str) -> Option<Tongue> {
        let mut buffer = [0; 16];
        let word = capitals(word, &mut buffer)?;
        match self.spellings() {
            [dutch, english, ..] if word == *dutch => (dutch != english).then_some(Tongue::Dutch),
            [_, english, ..] if word == *english => Some(Tongue::English),
            [_, _, german @ ..] if german.contains(&word) => Some(Tongue::German),
            _ => None,
        }
    }

    pub fn spelling(self, tongue: Tongue) -> &'static str {
        self.spellings().get(tongue as usize).unwrap_or(&self.spellings()[0])
    }

    pub fn spellings(self) -> &'static [&'static str] {
        self.row()
    }

    /// A reserved word is never a variable.
    pub fn is_reserved(self) -> bool {
        self <= Self::Release
    }
}

/// Gives nothing for a word too long to be a keyword. The only letter outside ASCII is `ü`.
fn capitals<'b>(word: &str, buffer: &'b mut [u8; 16]) -> Option<&'b str> {
    let bytes = buffer.get_mut(..word.len())?;
    bytes.copy_from_slice(word.as_bytes());
    bytes.make_ascii_uppercase();
    if !word.is_ascii()
        && let Some(at) = word.find('ü')
    {
        'Ü'.encode_utf8(&mut bytes[at..]);
    }
    std::str::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_its_keyword_in_any_case() {
        for &keyword in Keyword::ALL {
            for spelling in keyword.spellings() {
                assert_eq!(Keyword::named(&spelling.to_lowercase()), Some(keyword));
            }
        }
    }

    #[test]
    fn a_shared_spelling_tells_no_tongue() {
        assert_eq!(Keyword::Via.tongue_of("via"), None);
        assert_eq!(Keyword::Log.tongue_of("LOG"), None);
        assert_eq!(Keyword::Via.tongue_of("über"), Some(Tongue::German));
        assert_eq!(Keyword::If.tongue_of("Als"), Some(Tongue::Dutch));
    }
}
