//! Hover, definition, references and symbols.

use std::iter::Peekable;
use std::path::{Path, PathBuf};

use ahash::AHashMap;
use gen_lsp_types as lsp;
use railyard_source::{Files, SourceId, Sources, Span};

use crate::index::{Index, Kind, Symbol};
use crate::positions::Positions;
use crate::server::Answer;
use crate::workspace::Workspace;

pub fn hover(workspace: &Workspace<'_>, params: lsp::HoverParams) -> Answer<lsp::Hover> {
    let at = workspace.index_at(&params.text_document_position_params);
    Ok(at.and_then(|(index, offset)| {
        let (span, symbol) = index.mention_at(offset)?;
        let comment = symbol.declared.map(|declared| comment_above(&index, declared));
        let value =
            format!("{}\n\n{}", symbol.heading, comment.as_deref().unwrap_or(symbol.meaning));
        // Plain text, so that nothing in a comment is taken for markup.
        let contents = lsp::MarkupContent::new(lsp::MarkupKind::PlainText, value.trim().to_owned());
        Some(lsp::Hover::new(
            contents.into(),
            Some(Positions::of(index.text(index.source)).range(span)),
        ))
    }))
}

fn comment_above(index: &Index, declared: Span) -> String {
    let before = String::from_utf8_lossy(&index.text(declared.source)[..declared.start as usize]);
    let comment = |line: &'_ str| {
        let text = ["//", "--", "#"].iter().find_map(|opener| line.trim().strip_prefix(opener))?;
        Some(text.trim_start_matches(['/', '!']).trim().to_owned())
    };
    let mut lines: Vec<_> = before.rsplit('\n').skip(1).map_while(comment).collect();
    lines.reverse();
    lines.join("\n")
}

pub fn definition(
    workspace: &Workspace<'_>,
    params: lsp::DefinitionParams,
) -> Answer<lsp::DefinitionResponse> {
    let at = workspace.index_at(&params.text_document_position_params);
    Ok(at.and_then(|(index, offset)| {
        let declared = index.mention_at(offset)?.1.declared?;
        let location = Locator::new(workspace, &index.sources).location(declared)?;
        Some(lsp::Definition::from(location).into())
    }))
}

pub fn references(
    workspace: &Workspace<'_>,
    params: lsp::ReferenceParams,
) -> Answer<Vec<lsp::Location>> {
    let at = workspace.index_at(&params.text_document_position_params);
    Ok(at.and_then(|(index, offset)| {
        let uses = Uses::of(workspace, &index, index.mention_at(offset)?.1).all.into_iter();
        let wanted = uses.filter(|it| params.context.include_declaration || !it.is_declaration);
        Some(wanted.map(|it| it.location).collect())
    }))
}

/// Every mention of one symbol, in all the scripts that the editor can see.
pub struct Uses {
    pub all: Vec<Use>,
}

pub struct Use {
    pub path: PathBuf,
    pub span: Span,
    pub location: lsp::Location,
    pub is_declaration: bool,
}

impl Uses {
    pub fn of(workspace: &Workspace<'_>, home: &Index, symbol: &Symbol) -> Uses {
        let script = &home.sources[home.source].path;
        let name = symbol.name.as_bytes();
        let may_mention = |path: &PathBuf| {
            workspace.read(path).is_ok_and(|text| {
                // UTF-16 is rare enough to search in full.
                text.contains(&0) || text.windows(name.len().max(1)).any(|word| word == name)
            })
        };
        let others = workspace.scripts(workspace.host.language_of(script)).into_iter();
        let others = others.filter(|path| path != script && may_mention(path));
        let (mut uses, wanted) = (Uses { all: Vec::new() }, identity(workspace, home, symbol));
        uses.gather(workspace, home, &symbol.name, &wanted);
        for index in others.filter_map(|path| workspace.index(&path, None)) {
            uses.gather(workspace, &index, &symbol.name, &wanted);
        }
        uses.all.sort_by(|a, b| (&a.path, a.span.start).cmp(&(&b.path, b.span.start)));
        uses.all.dedup_by(|a, b| a.location == b.location);
        uses
    }

    fn gather(&mut self, workspace: &Workspace<'_>, index: &Index, name: &str, wanted: &Identity) {
        let mut locator = Locator::new(workspace, &index.sources);
        for (span, symbol) in index.mentions().filter(|(_, symbol)| symbol.name == name) {
            if identity(workspace, index, symbol) == *wanted
                && let Some(location) = locator.location(span)
            {
                let path = real_path(workspace, &index.sources[span.source].path);
                self.all.push(Use {
                    path,
                    span,
                    location,
                    is_declaration: symbol.declared == Some(span),
                });
            }
        }
    }
}

/// Where a symbol is declared, in a form that holds across indexes; or else its heading.
type Identity = Result<(PathBuf, u32), String>;

fn identity(workspace: &Workspace<'_>, index: &Index, symbol: &Symbol) -> Identity {
    let declared = symbol.family.or(symbol.declared).ok_or_else(|| symbol.heading.clone())?;
    Ok((real_path(workspace, &index.sources[declared.source].path), declared.start))
}

fn real_path(files: &dyn Files, path: &Path) -> PathBuf {
    files.canonical(path).unwrap_or_else(|_| path.to_owned())
}

pub fn outline(
    workspace: &Workspace<'_>,
    params: lsp::DocumentSymbolParams,
) -> Answer<lsp::DocumentSymbolResponse> {
    let document = workspace.document(&params.text_document.uri);
    Ok(document.and_then(|document| workspace.index(&document.path, None)).map(|index| {
        let positions = Positions::of(index.text(index.source));
        nest(&mut outlined(&index).into_iter().peekable(), u32::MAX, &positions).into()
    }))
}

/// The symbols of the script itself, in order, each with its extent and its name's span.
fn outlined(index: &Index) -> Vec<(Span, Span, &Symbol)> {
    let symbols = index.found.symbols.iter().filter(|symbol| !symbol.name.is_empty());
    let mut all: Vec<_> = symbols.filter_map(|it| Some((it.extent?, it.declared?, it))).collect();
    all.retain(|(extent, ..)| extent.source == index.source);
    all.sort_by_key(|(extent, ..)| extent.start);
    all
}

#[expect(deprecated, reason = "the protocol's structure still has the field")]
fn nest<'a>(
    symbols: &mut Peekable<impl Iterator<Item = (Span, Span, &'a Symbol)>>,
    end: u32,
    positions: &Positions<'_>,
) -> Vec<lsp::DocumentSymbol> {
    let mut nested = Vec::new();
    while let Some((extent, name, symbol)) = symbols.next_if(|(extent, ..)| extent.start < end) {
        nested.push(lsp::DocumentSymbol {
            name: symbol.name.clone(),
            detail: Some(symbol.heading.clone()),
            kind: symbol_kind(symbol.kind),
            range: positions.range(extent),
            selection_range: positions.range(name),
            children: Some(nest(symbols, extent.end, positions)),
            tags: None,
            deprecated: None,
        });
    }
    nested
}

#[expect(deprecated, reason = "the protocol's structure still has the field")]
pub fn search(
    workspace: &Workspace<'_>,
    params: lsp::WorkspaceSymbolParams,
) -> Answer<lsp::WorkspaceSymbolResponse> {
    let (query, mut found) = (params.query.to_lowercase(), Vec::new());
    for index in workspace.scripts(None).iter().filter_map(|path| workspace.index(path, None)) {
        let mut locator = Locator::new(workspace, &index.sources);
        let matches =
            outlined(&index).into_iter().filter(|it| it.2.name.to_lowercase().contains(&query));
        found.extend(matches.filter_map(|(_, name, symbol)| {
            let (location, kind) = (locator.location(name)?, symbol_kind(symbol.kind));
            let base = lsp::BaseSymbolInformation::new(symbol.name.clone(), kind, None, None);
            Some(lsp::SymbolInformation {
                deprecated: None,
                location,
                base_symbol_information: base,
            })
        }));
    }
    Ok(Some(found.into()))
}

fn symbol_kind(kind: Kind) -> lsp::SymbolKind {
    use lsp::SymbolKind::*;
    match kind {
        Kind::Module => Module,
        Kind::Class => Class,
        Kind::Enum => Enum,
        Kind::Item => EnumMember,
        Kind::Function => Function,
        Kind::Method => Method,
        Kind::Property => Property,
        Kind::Constant => Constant,
        _ => Variable,
    }
}

/// Turns spans into the protocol's terms, and reads each source once for it.
pub struct Locator<'a> {
    workspace: &'a Workspace<'a>,
    sources: &'a Sources,
    known: AHashMap<SourceId, (Positions<'a>, Option<lsp::Uri>)>,
}

impl<'a> Locator<'a> {
    pub fn new(workspace: &'a Workspace<'a>, sources: &'a Sources) -> Self {
        Locator { workspace, sources, known: AHashMap::new() }
    }

    pub fn range(&mut self, span: Span) -> lsp::Range {
        let source = &self.sources[span.source];
        let read = || (Positions::of(&source.bytes), self.workspace.uri_of(&source.path));
        self.known.entry(span.source).or_insert_with(read).0.range(span)
    }

    /// None in a built-in source.
    pub fn location(&mut self, span: Span) -> Option<lsp::Location> {
        let range = self.range(span);
        Some(lsp::Location::new(self.known[&span.source].1.clone()?, range))
    }
}
