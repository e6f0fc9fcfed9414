//! Which feature answers each request.

use gen_lsp_types::{
    CodeActionParams, InlayHintParams, ReferenceParams, RenameParams, TextDocumentIdentifier,
    TextDocumentPositionParams, WorkspaceSymbolParams,
};
use hack_hdl::is_chip_file;
use lsp_server::ErrorCode;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::documents::path_of;
use crate::features::*;
use crate::page::Page;
use crate::workspace::Workspace;

pub struct Refusal(pub ErrorCode, pub String);

pub type Answer = Result<Value, Refusal>;

/// What a request about a whole document has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct About {
    pub text_document: TextDocumentIdentifier,
}

pub fn read<T: DeserializeOwned>(params: &Value) -> Result<T, Refusal> {
    T::deserialize(params).map_err(|error| Refusal(ErrorCode::InvalidParams, error.to_string()))
}

pub enum Handler {
    Workspace(fn(&Workspace<'_>, &Value) -> Answer),
    Page(fn(Page<'_>, &Value) -> Answer),
    /// It must see the program's unit tests too.
    Everywhere(fn(Page<'_>, &Value) -> Answer),
}

pub fn handler(method: &str, params: &Value) -> Option<Handler> {
    use Handler::{Everywhere, Page};
    if method == "workspace/symbol" {
        return Some(Handler::Workspace(|workspace, params| {
            Ok(json!(symbols::matching(workspace, &read::<WorkspaceSymbolParams>(params)?.query)))
        }));
    }
    let method = method.strip_prefix("textDocument/")?;
    let path = read::<About>(params).ok().and_then(|it| path_of(&it.text_document.uri));
    if let Some(handle) = for_chips(method).filter(|_| path.is_some_and(|it| is_chip_file(&it))) {
        return Some(Page(handle));
    }
    Some(match method {
        // These signs bring up a list only in HDL.
        "completion"
            if matches!(params["context"]["triggerCharacter"].as_str(), Some("(" | "=")) =>
        {
            Page(|_, _| Ok(Value::Null))
        }
        "completion" => Page(|page, it| Ok(json!(completion::at(page, cursor(page, it)?)))),
        "definition" => Page(|page, it| Ok(json!(navigation::definition(page, cursor(page, it)?)))),
        "documentHighlight" => {
            Page(|page, it| Ok(json!(navigation::highlights(page, cursor(page, it)?))))
        }
        "documentSymbol" => Page(|page, _| Ok(json!(symbols::of(page)))),
        "foldingRange" => Page(|page, _| Ok(json!(folding::of(page)))),
        "formatting" => Page(|page, _| Ok(json!(formatting::of(page)))),
        "hover" => Page(|page, it| Ok(json!(hover::at(page, cursor(page, it)?)))),
        "semanticTokens/full" => Page(|page, _| Ok(json!(colours::of(page)))),
        "signatureHelp" => Page(|page, it| Ok(json!(signature::at(page, cursor(page, it)?)))),
        "codeAction" => {
            Page(|page, it| Ok(json!(diagnostics::fixes(page, &read::<CodeActionParams>(it)?))))
        }
        "inlayHint" => {
            Page(|page, it| Ok(json!(hints::within(page, read::<InlayHintParams>(it)?.range))))
        }
        "references" => Everywhere(|page, it| {
            let with_declaration = read::<ReferenceParams>(it)?.context.include_declaration;
            Ok(json!(navigation::references(page, cursor(page, it)?, with_declaration)))
        }),
        "prepareRename" => {
            Page(|page, it| Ok(json!(rename::prepare(page, cursor(page, it)?).map_err(failed)?)))
        }
        "rename" => Everywhere(|page, it| {
            let name = read::<RenameParams>(it)?.new_name;
            Ok(json!(rename::to(page, cursor(page, it)?, name.trim()).map_err(failed)?))
        }),
        _ => return None,
    })
}

/// The other features find no Jack in a chip's file.
fn for_chips(method: &str) -> Option<fn(Page<'_>, &Value) -> Answer> {
    use chips::{completion, hover, navigation, signature};
    Some(match method {
        "completion" => |page, it| Ok(json!(completion::at(page, cursor(page, it)?))),
        "definition" => |page, it| Ok(json!(navigation::definition(page, cursor(page, it)?))),
        "documentHighlight" => {
            |page, it| Ok(json!(navigation::highlights(page, cursor(page, it)?)))
        }
        "hover" => |page, it| Ok(json!(hover::at(page, cursor(page, it)?))),
        "signatureHelp" => |page, it| Ok(json!(signature::at(page, cursor(page, it)?))),
        "references" => |page, it| {
            let with_declaration = read::<ReferenceParams>(it)?.context.include_declaration;
            Ok(json!(navigation::references(page, cursor(page, it)?, with_declaration)))
        },
        _ => return None,
    })
}

fn cursor(page: Page<'_>, params: &Value) -> Result<u32, Refusal> {
    Ok(page.offset(read::<TextDocumentPositionParams>(params)?.position))
}

fn failed(why: String) -> Refusal {
    Refusal(ErrorCode::RequestFailed, why)
}
