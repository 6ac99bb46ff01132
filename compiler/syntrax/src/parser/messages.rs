//! The parser's words. Screen readers often skip punctuation, so marks are called by name.

use railyard_source::{Diagnostic, Span};

use crate::MAX_NESTING;
use crate::lexer::Bracket;
use crate::words::{self, Keyword, RESERVED, Range};

const SIDES: &str = "each side of an ampersand must be regular, chain or none";
const PAIR_HELP: &str = "write the left side and then the right, as in 'regular&none'";

pub fn unknown_word(span: Span, word: &str) -> Diagnostic {
    let problem = Diagnostic::error(span, format!("unknown word '{}'", shortened(word)));
    let lowered = word.to_ascii_lowercase();
    let is_chord = |text: &str| text.bytes().all(|byte| b"lrsfmx0123456789".contains(&byte));
    if RESERVED.contains(&word) {
        problem.help("Railyard does not build elevated rails")
    } else if lowered != word && (Keyword::spelled(&lowered).is_some() || is_chord(&lowered)) {
        problem.help(format!("did you mean '{}', in lower case?", shortened(&lowered)))
    } else if word.ends_with('x') && is_chord(word) {
        problem.help("put a blank before the x, or none after it, as in 's x 5' or 'sx5'")
    } else if word.starts_with(|first: char| first.is_ascii_digit()) {
        problem.help("put a blank after the number")
    } else if let Some(near) =
        railyard_source::closest(word, words::spellings().filter(|it| it.len() > 1))
    {
        problem.help(format!("did you mean '{near}'?"))
    } else {
        problem
            .help("only l, r, s, f, m, the corners and counts can be run together without blanks")
    }
}

pub fn stray(span: Span, text: &str) -> Diagnostic {
    let character = text.chars().next().unwrap_or_default();
    let (name, help) = match character {
        '{' | '}' => ("a curly bracket", "group words with square or round brackets"),
        '-' => ("a single hyphen", "a comment starts with two hyphens, and no number is negative"),
        '/' => ("a slash", "a comment starts with two hyphens, or with a slash and a star"),
        '#' => ("a number sign", "a comment starts with two hyphens"),
        ',' => ("a comma", "separate words with blanks, and write numbers with digits alone"),
        '.' => ("a full stop", "write numbers with digits alone"),
        '\u{2018}'..='\u{201f}' => ("a curly quote", "remove it"),
        '\u{d7}' => ("a multiplication sign", "repeat with the letter x or a star"),
        _ => {
            let problem = Diagnostic::stray_character(span, character);
            let message = format!("unexpected character: {}", problem.message);
            return Diagnostic { message, ..problem };
        }
    };
    Diagnostic::error(span, format!("unexpected character: {name}")).help(help)
}

pub fn nameless(span: Span, text: &str) -> Diagnostic {
    let sign = if text.starts_with('$') { "dollar sign" } else { "at sign" };
    Diagnostic::error(span, format!("expected a name after the {sign}"))
        .help("a name starts with a letter, and follows the sign with no blank between")
}

pub fn ref_without_name(span: Span, word: &str) -> Diagnostic {
    Diagnostic::error(span, format!("expected a name after '{word}'"))
        .help(format!("put an at sign before the name, as in '{word} @exit'"))
}

pub fn comment_not_closed(span: Span) -> Diagnostic {
    Diagnostic::error(Span { end: span.start + 2, ..span }, "this comment is not closed")
        .help("end it with a star and a slash")
}

pub fn not_closed(opener: Span, bracket: Bracket) -> Diagnostic {
    let bracket = name(bracket);
    Diagnostic::error(opener, format!("this {bracket} is not closed"))
        .help(format!("add a closing {bracket}"))
}

pub fn no_opener(closer: Span, bracket: Bracket) -> Diagnostic {
    let bracket = name(bracket);
    Diagnostic::error(closer, format!("unmatched closing {bracket}: no group is open"))
        .help(format!("remove it, or add an opening {bracket}"))
}

pub fn wrong_closer(closer: Span, found: Bracket, opener: Span, wanted: Bracket) -> Diagnostic {
    let (found, wanted) = (name(found), name(wanted));
    Diagnostic::error(closer, format!("unmatched closing {found}: a {wanted} is open"))
        .label(opener, format!("the {wanted} opens here"))
        .help(format!("change it to a closing {wanted}"))
}

pub fn too_deep(opener: Span) -> Diagnostic {
    let message = format!("groups are nested too deeply: the limit is {MAX_NESTING}");
    Diagnostic::error(opener, message).help("a group needs brackets only if it has a count")
}

pub fn no_count(times: Span) -> Diagnostic {
    Diagnostic::error(times, "this repetition has no count")
        .help("follow it with a whole number or a variable, as in 's x 4'")
}

pub fn nothing_to_repeat(times: Span) -> Diagnostic {
    Diagnostic::error(times, "nothing to repeat: a count must follow a word or a group")
        .help("to repeat a repetition, put it in brackets, as in '[s x 2] x 3'")
}

pub fn lone_number(span: Span, digits: &str) -> Diagnostic {
    let digits = shortened(digits);
    Diagnostic::error(span, format!("unexpected number {digits}"))
        .help(format!("to repeat something, put an x before the number, as in 's x {digits}'"))
}

pub fn no_distance(span: Span, word: &str, range: Range) -> Diagnostic {
    let message = format!("'{word}' needs one distance, in round brackets, as in '{word}(4)'");
    Diagnostic::error(span, message).help(range.rule())
}

pub fn lone_side(span: Span, word: &str) -> Diagnostic {
    Diagnostic::error(span, format!("'{word}' is half of a pair; {SIDES}")).help(PAIR_HELP)
}

pub fn bad_side(span: Span, unknown_word: Option<&str>) -> Diagnostic {
    let Some(word) = unknown_word else { return Diagnostic::error(span, SIDES).help(PAIR_HELP) };
    Diagnostic::error(span, format!("unknown word '{}'; {SIDES}", shortened(word)))
        .help(PAIR_HELP)
        .suggest(word, ["regular", "chain", "none"])
}

fn name(bracket: Bracket) -> &'static str {
    match bracket {
        Bracket::Square => "square bracket",
        Bracket::Round => "round bracket",
    }
}

/// A chord can be a whole program long, and nobody wants to hear it out.
fn shortened(run: &str) -> String {
    match run.split_at_checked(40) {
        Some((start, rest)) if !rest.is_empty() => format!("{start}..."),
        _ => run.to_owned(),
    }
}
