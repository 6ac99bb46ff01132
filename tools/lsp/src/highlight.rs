//! Semantic tokens. They cover keywords, literals and comments too, so an editor needs no grammar.

use gen_lsp_types as lsp;
use railyard_source::Span;

use crate::index::{Index, Kind};
use crate::positions::Positions;
use crate::server::Answer;
use crate::workspace::Workspace;

/// In the order of [`Kind`].
pub const TOKEN_TYPES: [&str; 14] = [
    "namespace",
    "class",
    "enum",
    "enumMember",
    "function",
    "method",
    "property",
    "event",
    "variable",
    "variable",
    "keyword",
    "string",
    "number",
    "comment",
];

pub fn tokens(
    workspace: &Workspace<'_>,
    params: lsp::SemanticTokensParams,
) -> Answer<lsp::SemanticTokens> {
    let document = workspace.document(&params.text_document.uri);
    let index = document.and_then(|document| workspace.index(&document.path, None));
    Ok(index.map(|index| lsp::SemanticTokens { result_id: None, data: encode(&index) }))
}

fn encode(index: &Index) -> Vec<lsp::SemanticToken> {
    let mentions = index.mentions().map(|(span, symbol)| (span, symbol.kind));
    let mut all: Vec<_> = index.found.lexemes.iter().copied().chain(mentions).collect();
    all.retain(|(span, _)| span.source == index.source && span.start < span.end);
    all.sort_by_key(|(span, _)| span.start);
    all.dedup_by(|later, earlier| later.0.start < earlier.0.end);

    let positions = Positions::of(index.text(index.source));
    let mut previous = lsp::Position::default();
    let pieces =
        all.into_iter().flat_map(|(span, kind)| lines(span, &positions).map(move |it| (it, kind)));
    let token = |(lsp::Range { start, end }, kind): (lsp::Range, Kind)| {
        let before = std::mem::replace(&mut previous, start);
        lsp::SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character
                - if start.line == before.line { before.character } else { 0 },
            length: end.character - start.character,
            token_type: kind as u32,
            token_modifiers_bitset: 0,
        }
    };
    pieces.map(token).collect()
}

/// A token may not run over a line end.
fn lines<'a>(span: Span, positions: &'a Positions<'_>) -> impl Iterator<Item = lsp::Range> + 'a {
    let whole = positions.range(span);
    (whole.start.line..=whole.end.line).filter_map(move |number| {
        let line = positions.line(number);
        let piece = Span { start: span.start.max(line.start), end: span.end.min(line.end), ..span };
        (piece.start < piece.end).then(|| positions.range(piece))
    })
}
