//! What got faster or slower since an earlier profile.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use hack_source::{Diagnostic, FileId, Sources, Span, grouped};
use serde::Deserialize;

use crate::report::{Report, VERSION};
use crate::table::columns;

/// The parts of an earlier profile's JSON that a comparison or a build uses.
#[derive(Clone, Debug, Deserialize)]
#[serde(expecting = "a profile")]
pub struct Baseline {
    cycles: u64,
    waiting_cycles: u64,
    rom_words: u64,
    functions: Vec<Function>,
    #[serde(default)]
    lines: Vec<Line>,
    frames: Option<Frames>,
}

#[derive(Clone, Debug, Deserialize)]
struct Line {
    function: String,
    line: u32,
    self_cycles: u64,
}

#[derive(Clone, Debug, Deserialize)]
struct Function {
    name: String,
    self_cycles: u64,
    #[serde(default)]
    calls: u64,
}

#[derive(Clone, Debug, Deserialize)]
struct Frames {
    count: u64,
    work: Work,
}

#[derive(Clone, Debug, Deserialize)]
struct Work {
    mean: f64,
    worst: u64,
}

#[derive(Deserialize)]
#[serde(expecting = "a profile")]
struct Versioned {
    version: u32,
}

impl Baseline {
    /// Reads what `--json` wrote, from `file`.
    pub fn read(sources: &Sources, file: FileId) -> Result<Baseline, Diagnostic> {
        let text = sources.text(file);
        let refuse = |error: serde_json::Error| {
            let line = text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = line.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let at = text.floor_char_boundary(at);
            Diagnostic::error("this is not a profile")
                .at(Span::new(file, at..at), error.to_string())
                .with_help("make one with `hack profile PATH --json > FILE`")
        };
        let Versioned { version } = serde_json::from_str(text).map_err(refuse)?;
        if version > VERSION {
            let name = sources.name(file);
            let headline = format!("`{name}` is a profile of version {version}, from a later hack");
            return Err(Diagnostic::error(headline).with_help(format!("this one reads {VERSION}")));
        }
        serde_json::from_str(text).map_err(refuse)
    }

    pub fn calls(&self) -> impl Iterator<Item = (&str, u64)> {
        self.functions.iter().map(|function| (function.name.as_str(), function.calls))
    }

    /// Each line's function, number and own cycles.
    pub fn lines(&self) -> impl Iterator<Item = (&str, u32, u64)> {
        self.lines.iter().map(|line| (line.function.as_str(), line.line, line.self_cycles))
    }

    pub(crate) fn compare(&self, new: &Report, rows: usize) -> String {
        let old_work = self.cycles.saturating_sub(self.waiting_cycles);
        let mut overall = vec![
            row("cycles", self.cycles, new.cycles, SPEED),
            row("cycles of work", old_work, new.work(), SPEED),
            row("ROM words", self.rom_words, new.rom_words, ["smaller", "larger"]),
        ];
        if let (Some(old), Some(new)) = (&self.frames, &new.frames) {
            let mean = |cycles: f64| cycles.round() as u64;
            overall.extend([
                row("frames", old.count, new.count, ["fewer", "more"]),
                row("work in the mean frame", mean(old.work.mean), mean(new.work.mean), SPEED),
                row("work in the worst frame", old.work.worst, new.work.worst, SPEED),
            ]);
        }
        let mut functions: BTreeMap<&str, (u64, u64)> = BTreeMap::new();
        for function in &self.functions {
            functions.entry(&function.name).or_default().0 = function.self_cycles;
        }
        for function in &new.functions {
            functions.entry(&function.name).or_default().1 = function.cost.self_cycles;
        }
        let mut changed: Vec<_> =
            functions.into_iter().filter(|(_, (old, new))| old != new).collect();
        changed.sort_by_key(|(_, (old, new))| Reverse(old.abs_diff(*new)));
        let overall = columns(["before", "now", "change", "", "", ""], 4, overall.into_iter());
        if changed.is_empty() {
            return format!("{overall}\nNo function got faster or slower.\n");
        }
        let changed =
            changed.iter().take(rows).map(|&(name, (old, new))| row(name, old, new, SPEED));
        let changed = columns(["before", "now", "change", "", "", "function"], 4, changed);
        format!("{overall}\nSelf cycles\n{changed}")
    }
}

const SPEED: [&str; 2] = ["faster", "slower"];

fn row(name: &str, old: u64, new: u64, [less, more]: [&str; 2]) -> [String; 6] {
    let (sign, verdict) = match new.cmp(&old) {
        std::cmp::Ordering::Less => ("-", less),
        std::cmp::Ordering::Equal => ("", "same"),
        std::cmp::Ordering::Greater => ("+", more),
    };
    let change = old.abs_diff(new);
    let share = match (old, change) {
        (_, 0) => String::new(),
        (0, _) => "new".to_owned(),
        _ => format!("{sign}{:.1}%", 100.0 * change as f64 / old as f64),
    };
    let change = format!("{sign}{}", grouped(change));
    [grouped(old), grouped(new), change, share, verdict.to_owned(), name.to_owned()]
}
