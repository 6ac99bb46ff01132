//! Text to tokens. Every byte but a blank is in exactly one token, comments and mistakes too, and
//! a chord gives a token for each of its words. The parser reports the mistakes.

use logos::{Lexer, Logos};
use railyard_source::{SourceId, Span};

use crate::words::{CHORD_WORDS, Keyword};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
}

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\r\x0B\x0C]+")]
pub enum TokenKind {
    #[regex(r"--[^\r\n]*", allow_greedy = true)]
    LineComment,
    #[token("/*", block_comment)]
    BlockComment,
    #[token("[", |_| Bracket::Square)]
    #[token("(", |_| Bracket::Round)]
    Open(Bracket),
    #[token("]", |_| Bracket::Square)]
    #[token(")", |_| Bracket::Round)]
    Close(Bracket),
    #[token("&")]
    Ampersand,
    /// `;` and `*` are words too: other spellings of `reset` and `x`.
    #[token(";", |lexer| Keyword::spelled(lexer.slice()))]
    #[token("*", |_| Keyword::Times)]
    Word(Keyword),
    Number,
    #[regex(r"\$[A-Za-z_][A-Za-z0-9_]*")]
    Variable,
    #[regex(r"@[A-Za-z_][A-Za-z0-9_]*")]
    Ref,

    /// A `$` or `@` without a name.
    #[regex(r"[$@]([0-9][A-Za-z0-9_]*)?")]
    Nameless,
    /// A run of letters and digits that is no word, number or chord.
    #[regex(r"[A-Za-z0-9_]+")]
    Unknown,
    /// Characters that the language has no use for.
    Stray,
    /// Runs to the end of the text.
    UnclosedComment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bracket {
    Square,
    Round,
}

impl TokenKind {
    pub fn is_comment(self) -> bool {
        matches!(self, TokenKind::LineComment | TokenKind::BlockComment)
    }
}

pub fn tokens(source: SourceId, text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for (kind, range) in TokenKind::lexer(text).spanned() {
        let (span, slice) = (Span::new(source, range.clone()), &text[range]);
        match (kind, tokens.last_mut()) {
            (Ok(TokenKind::Unknown), _) => push_run(&mut tokens, slice, span),
            (Ok(kind), _) => tokens.push(Token { kind, span }),
            _ if slice.starts_with("/*") => {
                tokens.push(Token { kind: TokenKind::UnclosedComment, span })
            }
            (_, Some(last)) if last.kind == TokenKind::Stray && last.span.end == span.start => {
                last.span.end = span.end
            }
            _ => tokens.push(Token { kind: TokenKind::Stray, span }),
        }
    }
    tokens
}

fn block_comment(lexer: &mut Lexer<TokenKind>) -> bool {
    let close = lexer.remainder().find("*/");
    lexer.bump(close.map_or(lexer.remainder().len(), |at| at + 2));
    close.is_some()
}

/// A run is a word, or else a number, or else a chord.
fn push_run(tokens: &mut Vec<Token>, run: &str, span: Span) {
    if let Some(kind) = word_or_number(run) {
        return tokens.push(Token { kind, span });
    }
    let before = tokens.len();
    if push_chord(tokens, run, span).is_none() {
        tokens.truncate(before);
        tokens.push(Token { kind: TokenKind::Unknown, span });
    }
}

fn word_or_number(text: &str) -> Option<TokenKind> {
    let is_number = || !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    Keyword::spelled(text).map(TokenKind::Word).or_else(|| is_number().then_some(TokenKind::Number))
}

fn push_chord(tokens: &mut Vec<Token>, mut rest: &str, whole: Span) -> Option<()> {
    let mut take = |rest: &mut &str, length: usize| {
        let start = whole.end - rest.len() as u32;
        let span = Span { start, end: start + length as u32, ..whole };
        tokens.push(Token { kind: word_or_number(&rest[..length])?, span });
        *rest = &rest[length..];
        Some(())
    };
    while !rest.is_empty() {
        if rest.starts_with('x') {
            take(&mut rest, 1)?;
            let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
            take(&mut rest, digits)?;
        } else {
            let word = CHORD_WORDS.iter().find(|&word| rest.starts_with(word))?;
            take(&mut rest, word.len())?;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        tokens(SourceId(0), text).iter().map(|token| &text[token.span.range()]).collect()
    }

    #[test]
    fn a_chord_splits_longest_match_first() {
        assert_eq!(
            split("l45lsx03r90f;x5m"),
            "l45 l s x 03 r90 f ; x 5 m".split(' ').collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_run_that_is_not_wholly_a_chord_stays_whole() {
        assert_eq!(split("sx 5l l450 ssq"), ["sx", "5l", "l450", "ssq"]);
    }

    #[test]
    fn neither_comment_opens_inside_the_other() {
        assert_eq!(split("-- /*\r\ns/* -- */l/*/"), ["-- /*", "s", "/* -- */", "l", "/*/"]);
    }

    #[test]
    fn stray_characters_are_gathered() {
        assert_eq!(split("s “é” -l"), ["s", "“é”", "-", "l"]);
    }
}
