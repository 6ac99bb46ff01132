//! Problems while typing, and formatting.

use gen_lsp_types as lsp;
use railyard_source::{Diagnostic, Severity, SourceId, Sources, Span};

use crate::navigate::Locator;
use crate::positions::Positions;
use crate::server::Answer;
use crate::workspace::{Document, Workspace};

/// A file that is not a script at all would have a problem on every line.
const MOST_DIAGNOSTICS: usize = 500;

pub fn diagnostics(
    workspace: &Workspace<'_>,
    document: &Document,
) -> lsp::PublishDiagnosticsParams {
    let mut session = workspace.host.session(workspace, &document.path);
    workspace.host.check(&mut session, &document.path);
    let sources: &Sources = &session.sources;
    let mut locator = Locator::new(workspace, sources);
    // A problem in an imported file shows when that file is open.
    let is_here = |problem: &&Diagnostic| {
        problem.span.is_none_or(|it| sources[it.source].path == document.path)
    };
    let problems = session.diagnostics.iter().filter(is_here).take(MOST_DIAGNOSTICS);
    let diagnostics = problems.map(|problem| convert(problem, &mut locator)).collect();
    lsp::PublishDiagnosticsParams::new(document.uri.clone(), Some(document.version), diagnostics)
}

fn convert(problem: &Diagnostic, locator: &mut Locator<'_>) -> lsp::Diagnostic {
    let related = problem.labels.iter().filter_map(|label| {
        Some(lsp::DiagnosticRelatedInformation::new(
            locator.location(label.span)?,
            label.message.clone(),
        ))
    });
    let lines = [Some(problem.message.as_str()), problem.help.as_deref()];
    lsp::Diagnostic {
        related_information: Some(related.collect()),
        range: problem.span.map(|span| locator.range(span)).unwrap_or_default(),
        severity: Some(match problem.severity {
            Severity::Error => lsp::DiagnosticSeverity::Error,
            Severity::Warning => lsp::DiagnosticSeverity::Warning,
            Severity::Note => lsp::DiagnosticSeverity::Information,
        }),
        source: Some("railyard".to_owned()),
        message: lines.into_iter().flatten().collect::<Vec<_>>().join("\n").into(),
        code: None,
        code_description: None,
        tags: None,
        data: None,
    }
}

/// A script with syntax errors is left as it is, and the diagnostics say why.
pub fn formatting(
    workspace: &Workspace<'_>,
    params: lsp::DocumentFormattingParams,
) -> Answer<Vec<lsp::TextEdit>> {
    let edits = workspace.document(&params.text_document.uri).and_then(|document| {
        let (language, text) =
            (workspace.host.language_of(&document.path)?, document.text.as_bytes());
        let formatted = railyard_format::format(language, SourceId(0), text, None).ok()?;
        let whole = Positions::of(text).range(Span::new(SourceId(0), 0..text.len()));
        let edit = || lsp::TextEdit::new(whole, String::from_utf8_lossy(&formatted).into_owned());
        Some((formatted != text).then(edit).into_iter().collect())
    });
    Ok(edits)
}
