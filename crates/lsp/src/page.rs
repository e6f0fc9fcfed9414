//! What a request is about, and the translation of its places to and from the editor's terms.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use gen_lsp_types::{
    DocumentChange, Edit, Location, OptionalVersionedTextDocumentIdentifier, Position, Range,
    TextDocumentEdit, TextDocumentIdentifier, TextEdit, Uri, WorkspaceEdit,
};
use hack_driver::Kind;
use hack_hdl::view::View as ChipView;
use hack_jack::view::{File, View};
use hack_source::{FileId, Sources, Span};

use crate::chips::Chips;
use crate::documents::{BYTE_ORDER_MARK, uri_of};
use crate::program::Program;
use crate::workspace::Workspace;

/// A program, as this editor counts its places.
#[derive(Clone, Copy)]
pub struct Book<'a> {
    pub workspace: &'a Workspace<'a>,
    pub program: &'a Program,
}

/// One file of a program.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub book: Book<'a>,
    pub file: FileId,
}

impl<'a> Book<'a> {
    pub fn sources(self) -> &'a Sources {
        &self.program.build.sources
    }

    /// The columns that the editor has at the start of `file`, and our text has not.
    fn mark(self, file: FileId) -> u32 {
        let document = self.program.path(file).and_then(|path| self.workspace.documents.get(path));
        let is_marked = document.is_some_and(|it| it.text.starts_with(BYTE_ORDER_MARK));
        if is_marked { self.workspace.client.encoding.units(BYTE_ORDER_MARK) } else { 0 }
    }

    /// Where `span` starts.
    pub fn position(self, span: Span) -> Position {
        let columns = self.program.columns(span.file, self.workspace.client.encoding);
        let mut position = columns.position(self.sources(), span);
        position.character += if position.line == 0 { self.mark(span.file) } else { 0 };
        position
    }

    pub fn range(self, span: Span) -> Range {
        Range { start: self.position(span), end: self.position(span.after()) }
    }

    /// Of a file of the user's.
    pub fn uri(self, file: FileId) -> Option<Uri> {
        uri_of(self.program.path(file)?, &self.workspace.documents)
    }

    /// A class that has no file is first copied to the library.
    pub fn location(self, span: Span) -> Option<Location> {
        let copy = || uri_of(&self.copy(span.file)?, &self.workspace.documents);
        Some(Location { uri: self.uri(span.file).or_else(copy)?, range: self.range(span) })
    }

    /// Each text has a folder of its own, so a copy never changes under an editor that shows it.
    fn copy(self, file: FileId) -> Option<PathBuf> {
        let (host, text) = (self.workspace.host, self.sources().text(file));
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        let folder = host.library()?.join(format!("{:016x}", hasher.finish()));
        let path = folder.join(Path::new(self.sources().name(file)).file_name()?);
        host.store(&path, text).ok().map(|()| path)
    }

    /// `edits` are in order of file.
    pub fn edit(self, edits: &[(Span, String)]) -> WorkspaceEdit {
        let of_file = |edits: &[(Span, String)]| {
            let file = edits[0].0.file;
            let document = self.workspace.documents.get(self.program.path(file)?);
            let each =
                edits.iter().map(|(span, text)| TextEdit::new(self.range(*span), text.clone()));
            Some((self.uri(file)?, document.map(|it| it.version), each.collect::<Vec<_>>()))
        };
        let files = edits.chunk_by(|a, b| a.0.file == b.0.file).filter_map(of_file);
        if !self.workspace.client.takes_versioned_edits {
            let changes = Some(files.map(|(uri, _, edits)| (uri, edits)).collect());
            return WorkspaceEdit { changes, ..WorkspaceEdit::default() };
        }
        let changes = files.map(|(uri, version, edits)| {
            let text_document_identifier = TextDocumentIdentifier { uri };
            DocumentChange::TextDocumentEdit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier {
                    version,
                    text_document_identifier,
                },
                edits: edits.into_iter().map(Edit::TextEdit).collect(),
            })
        });
        WorkspaceEdit { document_changes: Some(changes.collect()), ..WorkspaceEdit::default() }
    }
}

impl<'a> Page<'a> {
    pub fn text(self) -> &'a str {
        self.book.sources().text(self.file)
    }

    pub fn kind(self) -> Option<Kind> {
        Kind::of(self.book.sources().name(self.file))
    }

    pub fn is_in_library(self) -> bool {
        self.book.program.path(self.file).is_some_and(|it| self.book.workspace.is_in_library(it))
    }

    pub fn offset(self, mut position: Position) -> u32 {
        if position.line == 0 {
            position.character = position.character.saturating_sub(self.book.mark(self.file));
        }
        self.book.workspace.client.encoding.offset(self.book.sources(), self.file, position)
    }

    /// The names in this file, if it is HDL.
    pub fn chip(self) -> Option<ChipView<'a>> {
        let Chips { library, kinds, .. } = self.book.program.chips.as_ref()?;
        Some(ChipView::new(library, kinds, self.file))
    }

    /// The same, with a name begun at `offset`.
    pub fn chip_being_typed(self, offset: u32) -> Option<ChipView<'a>> {
        let Chips { library, kinds, .. } = self.book.program.chips.as_ref()?;
        Some(ChipView::typing(library, kinds, self.file, offset))
    }

    /// What `look` finds in this file, if it is Jack.
    pub fn jack<T>(
        self,
        look: impl for<'v> FnOnce(View<'v>, &'v File<'v>) -> Option<T>,
    ) -> Option<T> {
        self.book.program.build.view(|view| look(view, view.file(self.file)?))
    }
}
