//! The protocol: messages in, answers out.

use std::error::Error;

use gen_lsp_types::{self as lsp, Notification as _};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use railyard_source::Files;
use serde_json::{Value, json};

use crate::workspace::Workspace;
use crate::{Host, complete, diagnose, highlight, navigate, rename};

/// What a feature gives, or a sentence for the user.
pub type Answer<T> = Result<Option<T>, String>;

/// Serves one editor on standard input and output, until it says goodbye.
pub fn serve(host: &dyn Host, disk: &dyn Files) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let greeting = connection.initialize(capabilities())?;
    converse(&connection, Workspace::new(host, disk, &greeting))?;
    drop(connection);
    Ok(threads.join()?)
}

fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "completionProvider": {"triggerCharacters": [".", "\"", "@"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "documentFormattingProvider": true,
        "semanticTokensProvider": {
            "legend": {"tokenTypes": highlight::TOKEN_TYPES, "tokenModifiers": []},
            "full": true,
        },
    })
}

fn converse(connection: &Connection, mut workspace: Workspace<'_>) -> Result<(), Box<dyn Error>> {
    let publish = |params: lsp::PublishDiagnosticsParams| {
        let method = lsp::PublishDiagnosticsNotification::METHOD.into();
        connection.sender.send(Notification::new(method, params).into()).map_err(Box::new)
    };
    loop {
        // Only while nothing waits, so that fast typing is checked once.
        while connection.receiver.is_empty()
            && let Some(document) = workspace.next_stale()
        {
            publish(diagnose::diagnostics(&workspace, &document))?;
        }
        match connection.receiver.recv().map_err(|_| "the editor left without a shutdown")? {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
            Message::Request(request) => {
                connection.sender.send(answer(&workspace, request).into())?
            }
            Message::Notification(news) if news.method == "exit" => {
                return Err("the editor left without a shutdown".into());
            }
            Message::Notification(news) => {
                if let Some(closed) = hear(&mut workspace, &news) {
                    publish(lsp::PublishDiagnosticsParams::new(closed, None, Vec::new()))?;
                }
            }
            Message::Response(_) => {}
        }
    }
}

fn answer(workspace: &Workspace<'_>, request: Request) -> Response {
    let on = Asked { workspace, request: &request };
    let unknown =
        || Err((ErrorCode::MethodNotFound, format!("no method is named {}", request.method)));
    let outcome = (on.method::<lsp::CompletionRequest>(complete::completions))
        .or_else(|| on.method::<lsp::HoverRequest>(navigate::hover))
        .or_else(|| on.method::<lsp::DefinitionRequest>(navigate::definition))
        .or_else(|| on.method::<lsp::ReferencesRequest>(navigate::references))
        .or_else(|| on.method::<lsp::DocumentSymbolRequest>(navigate::outline))
        .or_else(|| on.method::<lsp::WorkspaceSymbolRequest>(navigate::search))
        .or_else(|| on.method::<lsp::PrepareRenameRequest>(rename::prepare))
        .or_else(|| on.method::<lsp::RenameRequest>(rename::rename))
        .or_else(|| on.method::<lsp::SemanticTokensRequest>(highlight::tokens))
        .or_else(|| on.method::<lsp::DocumentFormattingRequest>(diagnose::formatting))
        .unwrap_or_else(unknown);
    match outcome {
        Ok(result) => Response::new_ok(request.id, result),
        Err((code, message)) => Response::new_err(request.id, code as i32, message),
    }
}

struct Asked<'a> {
    workspace: &'a Workspace<'a>,
    request: &'a Request,
}

impl Asked<'_> {
    /// The feature's answer, if the request is an `R`.
    fn method<R: lsp::Request>(
        &self,
        feature: impl FnOnce(&Workspace<'_>, R::Params) -> Result<R::Result, String>,
    ) -> Option<Result<Value, (ErrorCode, String)>> {
        (self.request.method == String::from(R::METHOD)).then(|| {
            let params = serde_json::from_value(self.request.params.clone());
            let params = params.map_err(|why| (ErrorCode::InvalidParams, why.to_string()))?;
            let result = feature(self.workspace, params);
            Ok(json!(result.map_err(|why| (ErrorCode::RequestFailed, why))?))
        })
    }
}

/// Gives the file that the editor has closed, if that is the news.
fn hear(workspace: &mut Workspace<'_>, news: &Notification) -> Option<lsp::Uri> {
    use lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
    if let Some(opened) = params::<lsp::DidOpenTextDocumentNotification>(news) {
        let document = opened.text_document;
        workspace.set_text(document.uri, document.version, document.text);
    } else if let Some(mut changed) = params::<lsp::DidChangeTextDocumentNotification>(news) {
        let (document, Whole(whole)) = (changed.text_document, changed.content_changes.pop()?)
        else {
            return None;
        };
        workspace.set_text(document.text_document_identifier.uri, document.version, whole.text);
    } else if let Some(closed) = params::<lsp::DidCloseTextDocumentNotification>(news) {
        workspace.close(&closed.text_document.uri);
        return Some(closed.text_document.uri);
    } else if params::<lsp::DidSaveTextDocumentNotification>(news).is_some()
        || params::<lsp::DidChangeWatchedFilesNotification>(news).is_some()
    {
        workspace.make_all_stale();
    }
    None
}

fn params<N: lsp::Notification>(news: &Notification) -> Option<N::Params> {
    let is_wanted = news.method == String::from(N::METHOD);
    is_wanted.then(|| serde_json::from_value(news.params.clone()).ok())?
}
