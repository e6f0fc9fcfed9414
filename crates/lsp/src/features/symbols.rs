//! The outline of a class, and the search for a declaration by its name.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, SymbolInformation, SymbolKind,
};
use hack_jack::view::{File, Sort, Symbol};

use crate::page::{Book, Page};
use crate::workspace::Workspace;

pub fn of(page: Page<'_>) -> Option<DocumentSymbolResponse> {
    let book = page.book;
    page.jack(|_, file| {
        if !book.workspace.client.nests_symbols {
            return Some(listed(book, file, |_| true).into());
        }
        let whole = file.tree.class().filter(|_| !file.class().span.range().is_empty())?.span();
        let members = file.members().iter().map(|it| nested(book, it, None)).collect();
        let class = nested(book, &file.class(), Some(members));
        Some(vec![DocumentSymbol { range: book.range(whole), ..class }].into())
    })
}

/// In the programs that are open. The letters of `query` must come in order, in either case.
pub fn matching(workspace: &Workspace<'_>, query: &str) -> Vec<SymbolInformation> {
    let query = query.to_lowercase();
    let is_match = |symbol: &Symbol<'_>| {
        let class = if query.contains('.') { symbol.class } else { "" };
        let name = format!("{class}.{}", symbol.name).to_lowercase();
        let mut letters = name.chars();
        query.chars().all(|wanted| letters.any(|it| it == wanted))
    };
    let mut found = Vec::new();
    for program in workspace.programs().values() {
        let is_own = |file: &&File<'_>| {
            program
                .path(file.id())
                .is_some_and(|it| program.owns(it) && !workspace.is_in_library(it))
        };
        program.build.view(|view| {
            let files = view.files().iter().filter(is_own);
            found
                .extend(files.flat_map(|file| listed(Book { workspace, program }, file, is_match)));
        });
    }
    found
}

#[expect(deprecated, reason = "the protocol's type has such a field")]
fn listed(
    book: Book<'_>,
    file: &File<'_>,
    is_wanted: impl Fn(&Symbol<'_>) -> bool,
) -> Vec<SymbolInformation> {
    let information = |symbol: Symbol<'_>| {
        let container_name = (symbol.sort != Sort::Class).then(|| symbol.class.to_owned());
        let base_symbol_information = BaseSymbolInformation {
            name: symbol.name.to_owned(),
            kind: kind(&symbol),
            tags: None,
            container_name,
        };
        Some(SymbolInformation {
            location: book.location(symbol.span)?,
            base_symbol_information,
            deprecated: None,
        })
    };
    [file.class()]
        .into_iter()
        .chain(file.members())
        .filter(is_wanted)
        .filter_map(information)
        .collect()
}

#[expect(deprecated, reason = "the protocol's type has such a field")]
fn nested(
    book: Book<'_>,
    symbol: &Symbol<'_>,
    children: Option<Vec<DocumentSymbol>>,
) -> DocumentSymbol {
    let parameters =
        if symbol.is_subroutine() { symbol.parameter_list() + " " } else { String::new() };
    DocumentSymbol {
        name: symbol.name.to_owned(),
        detail: Some(parameters + symbol.type_name).filter(|it| !it.is_empty()),
        kind: kind(symbol),
        range: book.range(symbol.extent),
        selection_range: book.range(symbol.span),
        children,
        tags: None,
        deprecated: None,
    }
}

fn kind(symbol: &Symbol<'_>) -> SymbolKind {
    match symbol.sort {
        Sort::Class => SymbolKind::Class,
        Sort::Constructor => SymbolKind::Constructor,
        Sort::Function => SymbolKind::Function,
        Sort::Method => SymbolKind::Method,
        Sort::Field => SymbolKind::Field,
        Sort::Static | Sort::Parameter | Sort::Local => SymbolKind::Variable,
    }
}
