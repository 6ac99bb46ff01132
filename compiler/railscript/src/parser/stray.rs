//! What to say about a token that belongs in no script.

use railyard_namespace::Keyword;
use railyard_source::Diagnostic;

use super::Parser;
use crate::lexer::{Kind, Token};

impl Parser<'_> {
    pub(super) fn stray(&self, token: Token) -> Option<Diagnostic> {
        if token.kind == Kind::UnclosedText {
            let problem =
                Diagnostic::error(token.span, "this text has no closing quote on its line");
            return Some(problem.help("write \\n for a line break inside text"));
        }
        if token.kind != Kind::Stray {
            return None;
        }
        let text = self.text_of(token);
        let instead = |word| format!("write {word} instead");
        let help = match text {
            "==" | ":=" => instead("="),
            "<>" => instead("!="),
            "&&" | "&" => instead(self.spell(Keyword::And)),
            "||" | "|" => instead(self.spell(Keyword::Or)),
            "'" => "text stands between double quotes".to_owned(),
            ";" => "leave it out: statements need nothing between them".to_owned(),
            _ => {
                return text
                    .chars()
                    .next()
                    .map(|found| Diagnostic::stray_character(token.span, found));
            }
        };
        Some(Diagnostic::error(token.span, format!("RailScript does not use '{text}'")).help(help))
    }
}
