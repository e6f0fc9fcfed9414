//! The messages of `hack check`, and their quick fixes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use gen_lsp_types::{
    self as lsp, CodeAction, CodeActionKind, CodeActionParams, DiagnosticRelatedInformation,
    DiagnosticSeverity, Location, PublishDiagnosticsParams, Range, Uri,
};
use hack_source::{Diagnostic, Severity, Span};

use crate::documents::uri_of;
use crate::page::{Book, Page};
use crate::workspace::Workspace;

/// What the editor is showing.
#[derive(Default)]
pub struct Published(BTreeMap<PathBuf, (Uri, Vec<lsp::Diagnostic>)>);

impl Published {
    /// The news for each file whose messages have changed, or whose text has.
    pub fn update(
        &mut self,
        workspace: &Workspace<'_>,
        touched: &BTreeSet<PathBuf>,
    ) -> Vec<PublishDiagnosticsParams> {
        let documents = &workspace.documents;
        let edited: BTreeSet<_> = touched.iter().filter(|it| documents.contains_key(*it)).collect();
        let mut found: BTreeMap<PathBuf, Vec<lsp::Diagnostic>> = self
            .0
            .keys()
            .chain(edited.iter().copied())
            .map(|it| (it.clone(), Vec::new()))
            .collect();
        // A file may be in several programs, such as a folder's and that of its tests.
        let mut seen = HashSet::new();
        for program in workspace.programs().values() {
            for (path, diagnostic) in of(Book { workspace, program }) {
                if seen.insert((path.clone(), diagnostic.range, diagnostic.message.clone())) {
                    found.entry(path).or_default().push(diagnostic);
                }
            }
        }
        let mut news = Vec::new();
        for (path, diagnostics) in found {
            let (old_uri, old) = self.0.remove(&path).unzip();
            let uri = old_uri.clone().filter(|_| !documents.contains_key(&path));
            let Some(uri) = uri.or_else(|| uri_of(&path, documents)) else { continue };
            // The editor may spell a file that it opens otherwise than we have.
            let outdated = old_uri.filter(|it| *it != uri);
            news.extend(outdated.map(|it| PublishDiagnosticsParams::new(it, None, Vec::new())));
            if edited.contains(&path) || old.as_ref() != Some(&diagnostics) {
                let version = documents.get(&path).map(|it| it.version);
                news.push(PublishDiagnosticsParams::new(uri.clone(), version, diagnostics.clone()));
            }
            if !diagnostics.is_empty() {
                self.0.insert(path, (uri, diagnostics));
            }
        }
        news
    }
}

/// With those that a terminal only lists or counts. Notes about the call itself are left out.
fn all(book: Book<'_>) -> impl Iterator<Item = &Diagnostic> {
    let each =
        book.program.build.diagnostics.iter().flat_map(|it| [it].into_iter().chain(&it.folded));
    each.filter(|it| it.severity != Severity::Note || !it.labels.is_empty())
}

/// The first of its places that is in a file of the user's.
fn place(book: Book<'_>, diagnostic: &Diagnostic) -> Option<Span> {
    let mut spans = diagnostic.labels.iter().map(|&(span, _)| span);
    spans.find(|span| book.program.path(span.file).is_some())
}

fn of(book: Book<'_>) -> impl Iterator<Item = (PathBuf, lsp::Diagnostic)> {
    let Book { workspace, program } = book;
    // What has no place goes at the top of a file that the user has open.
    let mut own = program.selection.read.iter().filter(|it| program.owns(it));
    let spare = own.find(|it| workspace.documents.contains_key(*it)).map(PathBuf::as_path);
    all(book).filter_map(move |diagnostic| {
        let path = place(book, diagnostic).map_or(spare, |span| program.path(span.file))?;
        (!workspace.is_in_library(path)).then(|| (path.to_owned(), translate(book, diagnostic)))
    })
}

fn translate(book: Book<'_>, diagnostic: &Diagnostic) -> lsp::Diagnostic {
    let place = place(book, diagnostic);
    let (mut lines, mut related) = (vec![diagnostic.headline.clone()], Vec::new());
    for (span, label) in &diagnostic.labels {
        if Some(*span) == place {
            let says_more = !diagnostic.headline.contains(label.trim_end_matches(" here"));
            lines.extend(says_more.then(|| label.clone()));
        } else if let Some(uri) = book.uri(span.file) {
            let location = Location { uri, range: book.range(*span) };
            related.push(DiagnosticRelatedInformation { location, message: label.clone() });
        } else {
            let (name, line) = (book.sources().name(span.file), book.sources().line(*span));
            lines.push(format!("{name}:{line}: {label}"));
        }
    }
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    lsp::Diagnostic {
        range: place.map_or(Range::default(), |span| book.range(span)),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Note => DiagnosticSeverity::Information,
        }),
        source: Some("hack".to_owned()),
        message: lines.join("\n").into(),
        related_information: Some(related).filter(|it| !it.is_empty()),
        code: None,
        code_description: None,
        tags: None,
        data: None,
    }
}

/// Those of the messages on the lines that are asked for.
pub fn fixes(page: Page<'_>, params: &CodeActionParams) -> Vec<CodeAction> {
    let (book, Range { start, end }) = (page.book, params.range);
    let is_wanted =
        params.context.only.as_ref().is_none_or(|it| it.contains(&CodeActionKind::QuickFix));
    let is_here = |diagnostic: &&Diagnostic| {
        let range =
            place(book, diagnostic).filter(|it| it.file == page.file).map(|it| book.range(it));
        range.is_some_and(|it| it.start.line <= end.line && start.line <= it.end.line)
    };
    let mut actions = Vec::new();
    for diagnostic in all(book).filter(|_| is_wanted && !page.is_in_library()).filter(is_here) {
        actions.extend(diagnostic.fixes.iter().zip(0..).map(|(fix, nth)| CodeAction {
            title: fix.title.split_whitespace().collect::<Vec<_>>().join(" "),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![translate(book, diagnostic)]),
            is_preferred: Some(nth == 0),
            edit: Some(book.edit(&fix.edits)),
            ..CodeAction::default()
        }));
    }
    actions
}
