//! Renames a variable, subroutine or class of the user's Jack, unless that would change the program.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use gen_lsp_types::{DocumentChange, Range, RenameFile, WorkspaceEdit};
use hack_driver::{Kind, Selection};
use hack_jack::Tree;
use hack_jack::view::{Role, Sort, is_name};
use hack_platform::os;
use hack_source::{FileId, Span};

use crate::documents::uri_of;
use crate::occurrences::{Occurrence, Referent, in_program};
use crate::page::Page;

/// The error is a sentence for the user.
type Result<T> = std::result::Result<T, String>;

/// What the compiler calls where no name is written.
const IMPLIED: [&str; 6] =
    [os::INIT, os::MULTIPLY, os::DIVIDE, os::ALLOC, os::NEW_STRING, os::APPEND_CHAR];

struct Renaming<'a> {
    page: Page<'a>,
    all: Vec<Occurrence>,
    /// Places in `all`.
    chosen: usize,
    declaration: usize,
}

/// The name at `offset`, if it can be renamed.
pub fn prepare(page: Page<'_>, offset: u32) -> Result<Range> {
    let renaming = Renaming::at(page, offset)?;
    Ok(page.book.range(renaming.all[renaming.chosen].span))
}

pub fn to(page: Page<'_>, offset: u32, name: &str) -> Result<WorkspaceEdit> {
    let (book, renaming) = (page.book, Renaming::at(page, offset)?);
    if !is_name(name) {
        return Err(format!("`{name}` is not a name: use letters, digits and `_`, and no keyword"));
    } else if name == renaming.old_name() {
        return Ok(WorkspaceEdit::default());
    }
    let edits: Vec<_> = renaming.places().map(|span| (span, name.to_owned())).collect();
    let moved = renaming.moved_files(name)?;
    renaming.check_neighbours(name)?;
    renaming.try_out(name, &edits, moved.first().map(|(old, new)| (*old, new.as_path())))?;
    let mut edit = book.edit(&edits);
    for (old, new) in &moved {
        let [old, new] = [*old, new].map(|path| uri_of(path, &book.workspace.documents));
        let change = |(old_uri, new_uri)| RenameFile {
            old_uri,
            new_uri,
            options: None,
            annotation_id: None,
        };
        let changes = edit.document_changes.get_or_insert_default();
        changes.extend(old.zip(new).map(change).map(DocumentChange::RenameFile));
    }
    Ok(edit)
}

impl<'a> Renaming<'a> {
    fn at(page: Page<'a>, offset: u32) -> Result<Self> {
        let (program, sources) = (page.book.program, page.book.sources());
        let all = in_program(program);
        let is_here = |it: &Occurrence| it.span.file == page.file && it.span.touches(offset);
        let chosen = (all.iter().position(is_here).filter(|_| page.kind() == Some(Kind::Jack)))
            .ok_or("only a variable, subroutine or class of Jack can be renamed")?;
        let (referent, name) = (&all[chosen].referent, &page.text()[all[chosen].span.range()]);
        let declares = |it: &Occurrence| it.role == Role::Declares && it.referent == *referent;
        let declaration =
            all.iter().position(declares).ok_or(format!("`{name}` is not declared in Jack"))?;
        let home = all[declaration].span.file;
        if program.path(home).is_none() || page.is_in_library() {
            return Err(format!("`{name}` is built in or generated, and cannot be renamed"));
        } else if Kind::of(sources.name(home)) != Some(Kind::Jack) {
            return Err(format!("`{name}` is not declared in Jack"));
        }
        let is_fixed = match referent {
            Referent::Class(class) => os::CLASSES.contains(&class.as_str()),
            Referent::Function(function) => IMPLIED.contains(&function.as_str()),
            _ => false,
        };
        let renaming = Self { page, all, chosen, declaration };
        if is_fixed || renaming.places().any(|it| program.path(it.file).is_none()) {
            return Err(format!("the OS or the compiler calls `{name}` by this name"));
        }
        match renaming.doubtful() {
            Some(span) => Err(format!(
                "mend the syntax first: it is unclear what `{name}` means at {}",
                renaming.place(span)
            )),
            None => Ok(renaming),
        }
    }

    fn declared(&self) -> HashSet<&Referent> {
        self.all.iter().filter(|it| it.role == Role::Declares).map(|it| &it.referent).collect()
    }

    /// The same word, where it means nothing and a syntax error may be why.
    fn doubtful(&self) -> Option<Span> {
        let (sources, declared) = (self.page.book.sources(), self.declared());
        let is_in_reach = |it: &Span| self.referent().is_shared() || it.file == self.page.file;
        let is_alike = |it: &Span| sources.text(it.file)[it.range()] == *self.old_name();
        let unknown = self.all.iter().filter(|it| !declared.contains(&it.referent));
        let mut spans: Vec<Span> =
            unknown.map(|it| it.span).filter(is_in_reach).filter(is_alike).collect();
        spans.dedup_by_key(|it| it.file);
        let is_jack = |file| Kind::of(sources.name(file)) == Some(Kind::Jack);
        spans
            .into_iter()
            .find(|it| is_jack(it.file) && Tree::parse_whole(sources, it.file).is_err())
    }

    /// A variable must not be declared twice, even where no use would show it.
    fn check_neighbours(&self, name: &str) -> Result<()> {
        let own = self.all[self.declaration].span;
        let rival = self.page.jack(|_, file| {
            let mut variables = file.members();
            if variables.iter().all(|it| it.span != own) {
                variables = file.variables_at(own.start);
                variables.retain(|it| matches!(it.sort, Sort::Parameter | Sort::Local));
            }
            variables.iter().find(|it| it.name == name && !it.is_subroutine()).map(|it| it.span)
        });
        match (rival, self.referent()) {
            (Some(span), Referent::Variable(_)) => {
                Err(format!("`{name}` is taken, at {}", self.place(span)))
            }
            _ => Ok(()),
        }
    }

    fn place(&self, span: Span) -> String {
        let sources = self.page.book.sources();
        let file = Path::new(sources.name(span.file)).file_name().unwrap_or_default();
        format!("{}:{}", file.display(), sources.line(span))
    }

    fn referent(&self) -> &Referent {
        &self.all[self.chosen].referent
    }

    fn old_name(&self) -> &'a str {
        &self.page.text()[self.all[self.chosen].span.range()]
    }

    /// In VM code the name is one half of `Class.function`.
    fn places(&self) -> impl Iterator<Item = Span> {
        let length = self.old_name().len() as u32;
        self.all.iter().filter_map(move |Occurrence { span, referent, .. }| {
            match (self.referent(), referent) {
                (meant, found) if meant == found => {
                    Some(Span { start: span.end - length, ..*span })
                }
                (Referent::Class(class), Referent::Function(function))
                    if self.page.book.sources().text(span.file)[span.range()] == *function
                        && function.split_once('.').is_some_and(|(it, _)| it == class) =>
                {
                    Some(Span { end: span.start + length, ..*span })
                }
                _ => None,
            }
        })
    }

    /// A class's file, and the path that it is to have. Its `.vm` file goes with it, which would
    /// otherwise join the program.
    fn moved_files(&self, name: &str) -> Result<Vec<(&'a Path, PathBuf)>> {
        let (book, home) = (self.page.book, self.all[self.declaration].span.file);
        let is_class = matches!(self.referent(), Referent::Class(_));
        let is_its_own =
            |path: &&Path| is_class && path.file_stem().is_some_and(|it| it == self.old_name());
        let Some(old) = book.program.path(home).filter(is_its_own) else { return Ok(Vec::new()) };
        let Selection { read, passed_over, .. } = &book.program.selection;
        let is_code = |path: &&PathBuf| Kind::of(path) != Some(Kind::Manifest);
        if read.iter().filter(is_code).any(|it| it.file_stem().is_some_and(|it| it == name)) {
            Err(format!("the program already has a file for a class `{name}`"))
        } else if !book.workspace.client.renames_files {
            Err("a class's file must be renamed with it, which this editor cannot do".to_owned())
        } else {
            let compiled = passed_over.iter().filter(|it| it.file_stem() == old.file_stem());
            let moved = |old: &'a Path| {
                (old, old.with_file_name(name).with_extension(old.extension().unwrap_or_default()))
            };
            Ok([old].into_iter().chain(compiled.map(PathBuf::as_path)).map(moved).collect())
        }
    }

    /// Makes the edits in a copy, in which each name must mean what it did.
    fn try_out(
        &self,
        name: &str,
        edits: &[(Span, String)],
        moved: Option<(&Path, &Path)>,
    ) -> Result<()> {
        let book = self.page.book;
        let edited = |edits: &[(Span, String)]| {
            let (file, mut kept) = (edits[0].0.file, 0);
            let (old, mut new) = (book.sources().text(file), String::new());
            for (span, text) in edits {
                new.extend([&old[kept..span.start as usize], text]);
                kept = span.end as usize;
            }
            (file, new + &old[kept..])
        };
        let texts = edits.chunk_by(|a, b| a.0.file == b.0.file).map(edited).collect();
        let after = in_program(&book.program.altered(&texts, moved));
        let after: HashMap<FileId, &[Occurrence]> =
            by_file(&after).map(|it| (it[0].span.file, it)).collect();
        // A class of ours is gone if the user's now takes its place, and generated ones may differ.
        let comparable = by_file(&self.all).filter_map(|old| {
            let new = after.get(&old[0].span.file).filter(|new| new.len() == old.len())?;
            Some(old.iter().zip(*new))
        });
        let pairs: Vec<(&Occurrence, &Occurrence)> = comparable.flatten().collect();
        let declaration = self.all[self.declaration].span;
        let renamed =
            pairs.iter().find(|(old, _)| old.span == declaration).map(|it| &it.1.referent);
        let declared = self.declared();
        let clash = pairs.iter().find(|(old, new)| {
            let (was, is) = (old.referent == *self.referent(), Some(&new.referent) == renamed);
            was != is && declared.contains(&old.referent)
        });
        let Some((old, _)) = clash else { return Ok(()) };
        Err(format!(
            "`{name}` is taken: a name at {} would change its meaning",
            self.place(old.span)
        ))
    }
}

fn by_file(all: &[Occurrence]) -> impl Iterator<Item = &[Occurrence]> {
    all.chunk_by(|a, b| a.span.file == b.span.file)
}
