//! Files, lines and addresses, as the editor counts them.

use std::path::{self, Component, Path, PathBuf};
use std::{fs, io};

use hack_debugger::{Code, Frame, Vocabulary};
use hack_source::{FileId, Span};
use serde::Deserialize;
use serde_json::{Value, json};

use super::variables::select_frame;
use super::wire::{Answer, Request};
use crate::files::Identity;
use crate::running::debugging::Subject;

const MOST_INSTRUCTIONS: u32 = 1 << 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Habits {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    path_format: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Source {
    path: Option<PathBuf>,
    source_reference: Option<u32>,
}

impl Source {
    fn identity(&self) -> Option<Identity> {
        Identity::of(self.path.as_ref()?)
    }
}

/// A file is the same under any spelling of its path.
impl PartialEq for Source {
    fn eq(&self, other: &Source) -> bool {
        match (self.identity(), other.identity()) {
            (None, None) => {
                (&self.path, self.source_reference) == (&other.path, other.source_reference)
            }
            (one, another) => one == another,
        }
    }
}

/// Editors know a file by its absolute path, with its links but with no `..`.
fn editors_path(name: &str) -> io::Result<PathBuf> {
    let goes_up = Path::new(name).components().any(|part| part == Component::ParentDir);
    if goes_up { fs::canonicalize(name) } else { path::absolute(name) }
}

#[derive(Default)]
pub(super) struct Places {
    /// 1 if the editor counts from 0.
    line_shift: u32,
    column_shift: u32,
    files: Vec<(FileId, Identity)>,
}

impl Places {
    pub fn initialise(&mut self, habits: Habits) -> Answer<()> {
        self.line_shift = (habits.lines_start_at1 == Some(false)).into();
        self.column_shift = (habits.columns_start_at1 == Some(false)).into();
        match habits.path_format.as_deref() {
            None | Some("path") => Ok(()),
            Some(_) => Err("only plain paths are supported".into()),
        }
    }

    pub fn find_files(&mut self, code: &Code) {
        let identity = |file| Some((file, Identity::of(Path::new(code.sources.name(file)))?));
        self.files = code.files().into_iter().filter_map(identity).collect();
    }

    /// An editor sends the breakpoints of every program's `Main.jack`, so the name is not enough.
    pub fn line(&self, code: &Code, source: &Source, line: u32) -> Answer<(FileId, u32)> {
        let identity = source.identity();
        let on_disk =
            self.files.iter().find(|(_, it)| Some(*it) == identity).map(|(file, _)| *file);
        let file =
            referred(code, source.source_reference).or(on_disk).or_else(|| copied(code, source));
        Ok((
            file.ok_or("this file is not part of the program")?,
            line.saturating_add(self.line_shift),
        ))
    }

    /// Adds the file, under `key`, and the line and column of a span.
    pub fn locate(&self, object: &mut Value, key: &str, code: &Code, span: Span) {
        let (name, line) = (code.sources.name(span.file), code.sources.line(span));
        object[key] = match editors_path(name).ok().filter(|_| code.is_on_disk(span.file)) {
            Some(path) => {
                json!({ "name": code.file_name(span.file), "path": path.to_string_lossy() })
            }
            None => {
                json!({ "name": name, "sourceReference": span.file.0 + 1, "origin": "built in" })
            }
        };
        let line_start = code.sources.line_range(span.file, line).start;
        let before = code.sources.text(span.file).get(line_start..span.start as usize);
        let column = before.unwrap_or_default().encode_utf16().count() as u32 + 1;
        object["line"] = (line - self.line_shift).into();
        object["column"] = (column - self.column_shift).into();
    }

    pub fn stack_trace(&self, request: &Request, subject: &Subject<'_>) -> Answer {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Page {
            start_frame: Option<usize>,
            levels: Option<usize>,
        }
        let Page { start_frame, levels } = request.arguments()?;
        let (view, frames) =
            (subject.debugger.view(&subject.run.session), subject.debugger.frames());
        let described = |(id, frame): (u32, &Frame)| {
            let mut object = json!({
                "id": id,
                "name": view.name(frame),
                "line": 0,
                "column": 0,
                "instructionPointerReference": address(frame.position.into()),
                "presentationHint": if view.is_users(frame) { "normal" } else { "subtle" },
            });
            if let Some(span) = view.code.span_at(frame.position) {
                self.locate(&mut object, "source", view.code, span);
            }
            object
        };
        let page = (1..).zip(frames).skip(start_frame.unwrap_or(0));
        let page = page.take(levels.filter(|&it| it > 0).unwrap_or(usize::MAX));
        Ok(
            json!({ "stackFrames": page.map(described).collect::<Value>(), "totalFrames": frames.len() }),
        )
    }

    /// An editor wants just as many as it asks for, so those outside the program are made up.
    pub fn disassemble(&self, request: &Request, code: &Code) -> Answer {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Stretch {
            memory_reference: String,
            offset: Option<i32>,
            instruction_offset: Option<i32>,
            instruction_count: u32,
        }
        let stretch: Stretch = request.arguments()?;
        if stretch.instruction_count > MOST_INSTRUCTIONS {
            return Err(format!(
                "at most {MOST_INSTRUCTIONS} instructions can be asked for at once"
            ));
        }
        let first = position(&stretch.memory_reference, stretch.offset)?
            + i64::from(stretch.instruction_offset.unwrap_or(0));
        let instruction = |at: i64| {
            let Some(step) = usize::try_from(at).ok().and_then(|at| code.steps.get(at)) else {
                return json!({ "address": address(at), "instruction": "", "presentationHint": "invalid" });
            };
            let mut object = json!({ "address": address(at), "instruction": step.text });
            let function = code
                .function_at(at as u32)
                .filter(|it| !code.is_rom() && it.positions.start == at as u32);
            if let Some(symbol) = function.map(|it| &it.name).or(step.labels.last()) {
                object["symbol"] = symbol.as_str().into();
            }
            step.span.into_iter().for_each(|span| self.locate(&mut object, "location", code, span));
            object
        };
        let all = (first..).take(stretch.instruction_count as usize).map(instruction);
        Ok(json!({ "instructions": all.collect::<Value>() }))
    }

    /// The console takes both expressions and commands.
    pub fn completions(&self, request: &Request, subject: &mut Subject<'_>) -> Answer {
        #[derive(Deserialize)]
        struct Typed {
            text: String,
            column: u32,
        }
        let Typed { text, column } = request.arguments()?;
        select_frame(request, subject)?;
        let units = column.saturating_add(self.column_shift).saturating_sub(1) as usize;
        let before = String::from_utf16_lossy(&text.encode_utf16().take(units).collect::<Vec<_>>());
        let vocabulary = Vocabulary::at(&subject.debugger, &subject.run.session);
        let mut found = vec![vocabulary.complete(&before)];
        found.extend((!before.contains(' ')).then(|| vocabulary.complete_expression(&before)));
        let targets = found.into_iter().flat_map(|(start, words)| {
            let length = before[start..].encode_utf16().count();
            words.into_iter().map(move |word| json!({ "label": word, "length": length }))
        });
        Ok(json!({ "targets": targets.collect::<Value>() }))
    }
}

fn referred(code: &Code, reference: Option<u32>) -> Option<FileId> {
    Some(FileId(reference?.checked_sub(1)?)).filter(|file| code.files().contains(file))
}

/// The language server shows a built-in class as a read-only copy on the disk.
fn copied(code: &Code, source: &Source) -> Option<FileId> {
    let is_read_only = |it: fs::Metadata| it.is_file() && it.permissions().readonly();
    let path = source.path.as_ref().filter(|path| path.metadata().is_ok_and(is_read_only))?;
    let text = fs::read_to_string(path).ok()?;
    code.files().into_iter().find(|&it| !code.is_on_disk(it) && code.sources.text(it) == text)
}

/// Of a class of the OS, or one made from assets.
pub(super) fn source_text(request: &Request, code: &Code) -> Answer {
    let reference = request.arguments::<Source>()?.source_reference;
    let file = referred(code, reference).ok_or("the program has no such source")?;
    Ok(json!({ "content": code.sources.text(file) }))
}

/// Editors take -1 for no address.
pub(super) fn address(position: i64) -> String {
    if position < 0 { "-1".into() } else { format!("{position:#06x}") }
}

pub(super) fn position(reference: &str, offset: Option<i32>) -> Answer<i64> {
    let (digits, radix) = reference.strip_prefix("0x").map_or((reference, 10), |it| (it, 16));
    let base =
        i32::from_str_radix(digits, radix).map_err(|_| format!("`{reference}` is no address"))?;
    Ok(i64::from(base) + i64::from(offset.unwrap_or(0)))
}
