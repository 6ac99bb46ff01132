//! Renaming. The edits are tried out first, and refused if any name would change its meaning.

use std::collections::HashMap;

use gen_lsp_types as lsp;
use railyard_source::{Files, decode_text};

use crate::index::Symbol;
use crate::navigate::{Use, Uses};
use crate::positions::Positions;
use crate::server::Answer;
use crate::workspace::Workspace;

pub fn prepare(
    workspace: &Workspace<'_>,
    params: lsp::PrepareRenameParams,
) -> Answer<lsp::PrepareRenameResult> {
    let at = workspace.index_at(&params.text_document_position_params);
    let Some((index, offset)) = at else { return Ok(None) };
    let Some((span, symbol)) = index.mention_at(offset) else { return Ok(None) };
    refuse_fixed(symbol)?;
    Ok(Some(Positions::of(index.text(index.source)).range(span).into()))
}

pub fn rename(workspace: &Workspace<'_>, params: lsp::RenameParams) -> Answer<lsp::WorkspaceEdit> {
    let at = workspace.index_at(&params.text_document_position_params);
    let Some((index, offset)) = at else { return Ok(None) };
    let Some((_, symbol)) = index.mention_at(offset) else { return Ok(None) };
    refuse_fixed(symbol)?;
    let (uses, name) = (Uses::of(workspace, &index, symbol), &params.new_name);
    if !keeps_meaning(workspace, &uses.all, name).unwrap_or(false) {
        return Err(format!("'{name}' is no name here, or is the name of something else already"));
    }
    let mut changes: HashMap<_, Vec<_>> = HashMap::new();
    for Use { location, .. } in uses.all {
        changes
            .entry(location.uri)
            .or_default()
            .push(lsp::TextEdit::new(location.range, name.clone()));
    }
    Ok(Some(lsp::WorkspaceEdit { changes: Some(changes), ..Default::default() }))
}

fn refuse_fixed(symbol: &Symbol) -> Result<(), String> {
    symbol.fixed.map_or(Ok(()), |why| Err(format!("'{}' cannot be renamed: {why}", symbol.name)))
}

/// Whether, with the edits made, each file has no more errors, and the symbol the same uses.
fn keeps_meaning(workspace: &Workspace<'_>, uses: &[Use], name: &str) -> Option<bool> {
    let (mut trial, files) = (workspace.clone(), || uses.chunk_by(|a, b| a.path == b.path));
    for file in files() {
        let Use { path, location, .. } = &file[0];
        trial.set_text(location.uri.clone(), 0, renamed(&workspace.read(path).ok()?, file, name));
    }
    for file in files() {
        let errors = |files: &Workspace<'_>| Some(files.index(&file[0].path, None)?.errors);
        if errors(&trial)? > errors(workspace)? {
            return Some(false);
        }
    }
    let lsp::Location { uri, range } = uses.first()?.location.clone();
    let first =
        lsp::TextDocumentPositionParams::new(lsp::TextDocumentIdentifier::new(uri), range.start);
    let (index, offset) = trial.index_at(&first)?;
    let (_, symbol) = index.mention_at(offset)?;
    Some(symbol.name == name && Uses::of(&trial, &index, symbol).all.len() == uses.len())
}

/// The text as an editor would hold it, so that positions carry over whatever the encoding.
fn renamed(bytes: &[u8], uses: &[Use], name: &str) -> String {
    let as_code_page = |_| bytes.iter().map(|&byte| char::from(byte)).collect();
    let text: String = decode_text(bytes).unwrap_or_else(as_code_page);
    let positions = Positions::of(text.as_bytes());
    let (mut result, mut done) = (String::new(), 0);
    for Use { location, .. } in uses {
        result +=
            text.get(done..positions.offset(location.range.start) as usize).unwrap_or_default();
        result += name;
        done = positions.offset(location.range.end) as usize;
    }
    result + &text[done..]
}
