//! The one place where a diagnostic becomes text.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{Diagnostic, Severity, Sources, Span};

/// A line of more bytes than this is cut down to the part round the label.
const LONGEST_LINE: usize = 1000;
const BYTES_ROUND_LABEL: usize = 40;
/// Labels at most this many lines from an excerpt's first label share the excerpt.
const NEARBY_LINES: u32 = 50;
/// Messages quote the user's text, which may be of any length.
const LONGEST_MESSAGE_LINE: usize = 400;

struct Label {
    span: Span,
    line: u32,
    text: String,
    kind: AnnotationKind,
}

impl Diagnostic {
    /// The message with its source lines, in the style of rustc, without a final line break.
    /// A label that spans several lines is drawn on the first.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Note => Level::NOTE,
            Severity::Warning => Level::WARNING,
            Severity::Error => Level::ERROR,
        };
        let mut group = Group::with_title(level.primary_title(printable(&self.headline)));
        let mut labels: Vec<Label> = (self.labels.iter().enumerate())
            .map(|(index, (span, text))| {
                let kind =
                    if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let span = on_one_line(*span, sources);
                Label { span, line: sources.line(span), text: printable(text), kind }
            })
            .collect();
        while !labels.is_empty() {
            let first = labels.remove(0);
            let (file, line) = (first.span.file, first.line);
            let is_short = |other: u32| sources.line_range(file, other).len() <= LONGEST_LINE;
            if !is_short(line) {
                group = cut_excerpt(group, first, sources);
                continue;
            }
            let is_nearby = |label: &mut Label| {
                label.span.file == file
                    && label.line.abs_diff(line) <= NEARBY_LINES
                    && (line.min(label.line)..=line.max(label.line)).all(is_short)
            };
            let together = std::iter::once(first).chain(labels.extract_if(.., is_nearby)).collect();
            group = excerpt(group, together, sources);
        }
        let help = self.help.iter().map(|help| Level::HELP.message(printable(help)));
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(help)])
    }
}

/// The part of `span` that is on its first line. The end of a file counts as the end of its last
/// line with something on it.
fn on_one_line(span: Span, sources: &Sources) -> Span {
    let text = sources.text(span.file);
    let start = match span.start as usize {
        start if start >= text.len() => text.trim_end().len(),
        start => text.floor_char_boundary(start),
    };
    let line = sources.line_range(span.file, sources.line(Span::new(span.file, start..start)));
    let start = start.min(line.end);
    let end = if span.start == span.end { start } else { span.end as usize };
    Span::new(span.file, start..text.ceil_char_boundary(end.clamp(start, line.end)))
}

/// Whole lines of one file, from the first label's to the last's.
fn excerpt<'a>(group: Group<'a>, labels: Vec<Label>, sources: &Sources) -> Group<'a> {
    let file = labels[0].span.file;
    let (first, last) = (labels.iter())
        .fold((u32::MAX, 0), |(first, last), label| (first.min(label.line), last.max(label.line)));
    let bytes = sources.line_range(file, first).start..sources.line_range(file, last).end;
    let text = &sources.text(file)[bytes.clone()];
    // Offsets must not move, so each line ending keeps its length.
    let lines: Vec<String> =
        text.split("\r\n").map(|part| visible(part).replace('\r', "\n")).collect();
    let marks = labels.into_iter().map(|label| {
        let Range { start, end } = label.span.range();
        label.kind.span(start - bytes.start..end - bytes.start).label(label.text)
    });
    let snippet = Snippet::source(lines.join("\r\n")).line_start(first as usize);
    group.element(snippet.path(printable(sources.name(file))).annotations(marks))
}

/// The part of a very long line that is round the label, under the true line and column.
fn cut_excerpt<'a>(group: Group<'a>, label: Label, sources: &Sources) -> Group<'a> {
    let file = label.span.file;
    let (text, line) = (sources.text(file), sources.line_range(file, label.line));
    let Range { start, end } = label.span.range();
    let from = text.floor_char_boundary(start.saturating_sub(BYTES_ROUND_LABEL)).max(line.start);
    let to = text.floor_char_boundary(start + 2 * BYTES_ROUND_LABEL).min(line.end);
    let before = if from > line.start { "..." } else { "" };
    let after = if to < line.end { "..." } else { "" };
    let mark = start - from + before.len()..end.min(to) - from + before.len();
    let origin = Origin::path(printable(sources.name(file)))
        .line(label.line as usize)
        .char_column(sources.position(label.span).column as usize);
    let snippet = Snippet::source(format!("{before}{}{after}", visible(&text[from..to])))
        .line_start(label.line as usize)
        .annotation(label.kind.span(mark).label(label.text));
    group.element(origin).element(snippet)
}

/// Source text of the same length, without the C1 controls, which the renderer would let through.
fn visible(text: &str) -> String {
    text.replace(|letter| ('\u{80}'..='\u{9f}').contains(&letter), "¤")
}

/// A message that cannot steer or flood a terminal.
fn printable(message: &str) -> String {
    let shorten = |line: &str| {
        if line.len() <= LONGEST_MESSAGE_LINE {
            return line.to_owned();
        }
        let head = &line[..line.floor_char_boundary(LONGEST_MESSAGE_LINE / 2)];
        let tail = &line[line.ceil_char_boundary(line.len() - LONGEST_MESSAGE_LINE / 2)..];
        format!("{head}...{tail}")
    };
    let lines = message.split('\n').map(|line| {
        shorten(line).replace(|letter: char| letter.is_control() && letter != '\t', "\u{fffd}")
    });
    lines.collect::<Vec<_>>().join("\n")
}
