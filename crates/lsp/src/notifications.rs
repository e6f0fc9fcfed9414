//! What the editor says of files: that they are opened, edited, saved, closed or changed on the disk.

use std::path::PathBuf;

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidOpenTextDocumentParams,
};
use lsp_server::Notification;

use crate::documents::{Document, path_of};
use crate::requests::{About, Refusal, read};
use crate::workspace::Workspace;

pub const EDIT: &str = "textDocument/didChange";

/// Brings the open documents up to date, and gives the files that may have changed.
pub fn hear(
    Workspace { documents, client, .. }: &mut Workspace<'_>,
    Notification { method, params }: &Notification,
) -> Result<Vec<PathBuf>, Refusal> {
    let path = || Ok(path_of(&read::<About>(params)?.text_document.uri));
    let touched = match method.as_str() {
        "textDocument/didOpen" => {
            let item = read::<DidOpenTextDocumentParams>(params)?.text_document;
            let document = Document { uri: item.uri, version: item.version, text: item.text };
            path()?.inspect(|path| _ = documents.insert(path.clone(), document))
        }
        EDIT => {
            let DidChangeTextDocumentParams { text_document, content_changes } = read(params)?;
            let path = path()?;
            if let Some(document) = path.as_ref().and_then(|path| documents.get_mut(path)) {
                document.version = text_document.version;
                document.change(content_changes, client.encoding);
            }
            path
        }
        "textDocument/didSave" => path()?,
        "textDocument/didClose" => path()?.inspect(|path| _ = documents.remove(path)),
        "workspace/didChangeWatchedFiles" => {
            let changes = read::<DidChangeWatchedFilesParams>(params)?.changes;
            return Ok(changes.iter().filter_map(|it| path_of(&it.uri)).collect());
        }
        _ => None,
    };
    Ok(touched.into_iter().collect())
}
