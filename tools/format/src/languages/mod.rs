//! What each language's words are to the layout: their roles and spacing come from the tokens, and
//! their places from the tree.

pub mod railscript;
pub mod relay;
pub mod syntrax;
pub mod trainzscript;

use railyard_source::Diagnostic;

use crate::words::{Holds, Place, Role, Words};

fn without_errors(errors: Vec<Diagnostic>) -> Result<(), Vec<Diagnostic>> {
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// Sets the spacing that brackets, commas and statements have in every language with operators.
/// `is_tight` decides the rest, given a word's number, which is never 0.
fn space(words: &mut Words<'_>, mut is_tight: impl FnMut(&Words<'_>, usize) -> bool) {
    let mut brackets = Vec::new();
    for index in 0..words.code.len() {
        let word = &words.code[index];
        let closed = word.closes().then(|| brackets.pop()).flatten();
        brackets.extend(word.opens());
        let Some(before) = words.code[..index].last() else { continue };
        let signs = [before.text(words.text).last(), word.text(words.text).first()];
        words.code[index].is_tight = match (before.role, word.role) {
            (Role::Open(Holds::List), _) | (_, Role::Comma) => true,
            (Role::Open(_), Role::Close) => signs[0] == Some(&b'{'),
            (_, Role::Close) => closed == Some(Holds::List),
            // Two signs run together are a comment or another operator.
            _ if matches!(signs, [Some(b'-'), Some(b'-')] | [Some(b'+'), Some(b'+')]) => false,
            _ => word.place == Place::Within && is_tight(words, index),
        };
    }
}
