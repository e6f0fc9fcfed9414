//! What the editor and the server tell each other of themselves.

use serde_json::{Value, json};

use crate::columns::Encoding;
use crate::features::colours;

/// What the editor can do.
#[derive(Clone, Copy, Default)]
pub struct Client {
    pub encoding: Encoding,
    pub reads_markdown: bool,
    pub takes_snippets: bool,
    pub nests_symbols: bool,
    pub takes_versioned_edits: bool,
    pub renames_files: bool,
    pub watches_files: bool,
    pub refreshes_lenses: bool,
}

impl Client {
    /// Whatever is missing or wrong in the parameters of `initialize` counts as "no".
    pub fn of(params: &Value) -> Self {
        let (text, workspace) =
            (&params["capabilities"]["textDocument"], &params["capabilities"]["workspace"]);
        let words = |list: &Value| -> Vec<String> {
            serde_json::from_value(list.clone()).unwrap_or_default()
        };
        let encodings = words(&params["capabilities"]["general"]["positionEncodings"]);
        let has = |list, word: &str| words(list).iter().any(|it| it == word);
        let renames_files = has(&workspace["workspaceEdit"]["resourceOperations"], "rename");
        Self {
            encoding: encodings.iter().find_map(|it| Encoding::named(it)).unwrap_or_default(),
            reads_markdown: has(&text["hover"]["contentFormat"], "markdown"),
            takes_snippets: text["completion"]["completionItem"]["snippetSupport"] == true,
            nests_symbols: text["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            takes_versioned_edits: renames_files
                || workspace["workspaceEdit"]["documentChanges"] == true,
            renames_files,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            refreshes_lenses: workspace["codeLens"]["refreshSupport"] == true,
        }
    }

    /// The answer to `initialize`.
    pub fn greeting(self) -> Value {
        const INCREMENTAL: u8 = 2;
        json!({
            "serverInfo": { "name": "hack", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": self.encoding.name(),
                "textDocumentSync": { "openClose": true, "change": INCREMENTAL, "save": true },
                "codeActionProvider": { "codeActionKinds": ["quickfix"] },
                "codeLensProvider": { "resolveProvider": false },
                "completionProvider": { "triggerCharacters": [".", "(", "="] },
                "definitionProvider": true,
                "documentFormattingProvider": true,
                "documentHighlightProvider": true,
                "documentSymbolProvider": true,
                "foldingRangeProvider": true,
                "hoverProvider": true,
                "inlayHintProvider": true,
                "referencesProvider": true,
                "renameProvider": { "prepareProvider": true },
                "semanticTokensProvider": { "legend": colours::legend(), "full": true },
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "workspaceSymbolProvider": true,
            },
        })
    }

    /// The parameters that ask to be told when a program's files change on the disk.
    pub fn watchers() -> Value {
        let watchers = [json!({ "globPattern": "**/*.{jack,vm,hdl,toml,dta,png,txt}" })];
        json!({ "registrations": [{
            "id": "sources",
            "method": "workspace/didChangeWatchedFiles",
            "registerOptions": { "watchers": watchers },
        }] })
    }
}
