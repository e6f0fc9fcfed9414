//! A run's keys as a text file. `docs/commands.md` has the format.

use std::fmt;
use std::str::FromStr;

use hack_machine::{Keys, Machine, Press};
use hack_platform::KEYBOARD;
use hack_source::{Diagnostic, FileId, Sources, Span};

use crate::End;

const HEADER: &str = "hack-recording";
const VERSION: &str = "1";

/// A RAM word, or the keyboard, as it is before a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub(crate) address: u16,
    pub(crate) value: u16,
}

impl FromStr for Setting {
    type Err = String;

    /// Reads `ADDRESS=VALUE`.
    fn from_str(text: &str) -> Result<Self, String> {
        let (address, value) = text.split_once('=').ok_or("give ADDRESS=VALUE, such as 8000=-5")?;
        let address = address.trim().parse().ok().filter(|&address| address <= KEYBOARD);
        let value = value.trim().parse().ok().filter(|value| (-32768..=65535).contains(value));
        Ok(Self {
            address: address.ok_or(format!("the address must be from 0 to {KEYBOARD}"))?,
            value: value
                .map(|value: i32| value as u16)
                .ok_or("the value must be from -32768 to 65535")?,
        })
    }
}

/// All that went into a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    /// The build's fingerprint. The cycle count holds for that build alone.
    pub(crate) build: Option<u64>,
    pub(crate) cycles: Option<u64>,
    pub(crate) settings: Vec<Setting>,
    pub(crate) keys: Keys,
}

impl Recording {
    /// The run so far of a machine that keeps its input.
    pub(crate) fn of(machine: &dyn Machine, settings: &[Setting], end: Option<&End>) -> Self {
        // A run that ended by itself does so again, and its last cycle must not cut that short.
        let is_cut_short =
            matches!(end, None | Some(End::CycleLimit | End::KeysUsedUp | End::NoKey(_)));
        Recording {
            build: Some(machine.fingerprint()),
            cycles: is_cut_short.then(|| machine.cycles()),
            settings: settings.to_vec(),
            keys: machine.input().past().clone(),
        }
    }

    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        let mut lines = lines(sources, file);
        match lines.next() {
            Some((_, HEADER, VERSION)) => {}
            Some((span, HEADER, _)) => {
                return Err(Diagnostic::error(
                    "this recording is in a format that this release cannot read",
                )
                .at(span, format!("only version {VERSION} is known")));
            }
            other => {
                return Err(Diagnostic::error("this is not a recording")
                    .at(
                        other.map_or(Span::new(file, 0..0), |line| line.0),
                        format!("expected `{HEADER} {VERSION}`"),
                    )
                    .with_help("`--record FILE` makes one"));
            }
        }
        let mut recording = Self::default();
        for (span, name, value) in lines {
            recording.add(name, value).map_err(|cause| Diagnostic::error(cause).at(span, ""))?;
        }
        Ok(recording)
    }

    fn add(&mut self, name: &str, value: &str) -> Result<(), String> {
        let not_a_number = |_| format!("`{name}` needs a number");
        match name {
            "build" => self.build = Some(u64::from_str_radix(value, 16).map_err(not_a_number)?),
            "cycles" => self.cycles = Some(value.parse().map_err(not_a_number)?),
            "set" => self.settings.push(value.parse()?),
            "keys" => self.keys.extend(value.parse::<Keys>()?.presses()),
            _ => return Err("expected `build`, `cycles`, `set` or `keys`".into()),
        }
        Ok(())
    }
}

/// The place, first word and remainder of each line that has more than a comment.
fn lines(sources: &Sources, file: FileId) -> impl Iterator<Item = (Span, &str, &str)> {
    let mut next = 0;
    sources.text(file).split_inclusive(['\n', '\r']).filter_map(move |line| {
        let start = next + line.len() - line.trim_start().len();
        next += line.len();
        let text = line.split('#').next().unwrap_or_default().trim();
        let (name, value) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        (!text.is_empty()).then(|| (Span::new(file, start..start + text.len()), name, value.trim()))
    })
}

impl fmt::Display for Recording {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADER} {VERSION}")?;
        if let Some(build) = self.build {
            writeln!(out, "build {build:016x}")?;
        }
        if let Some(cycles) = self.cycles {
            writeln!(out, "cycles {cycles}")?;
        }
        for Setting { address, value } in &self.settings {
            writeln!(out, "set {address}={}", *value as i16)?;
        }
        let presses: Vec<String> =
            self.keys.presses().map(|Press { code, reads }| format!("{code}:{reads}")).collect();
        presses.chunks(8).try_for_each(|line| writeln!(out, "keys {}", line.join(",")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str =
        "hack-recording 1\nbuild 00000000000000ff\ncycles 90\nset 8000=-5\nkeys 0:3,32:1\n";

    fn parse(text: &str) -> Result<Recording, String> {
        let mut sources = Sources::default();
        let file = sources.add("run.keys", text);
        Recording::parse(&sources, file).map_err(|error| error.render(&sources, false))
    }

    #[test]
    fn the_first_format_reads_and_writes_back() {
        assert_eq!(parse(VERSION_1).unwrap().to_string(), VERSION_1);
    }

    #[test]
    fn comments_and_line_endings_change_nothing() {
        let edited = format!("# mine\n\n{}", VERSION_1.replace('\n', " # note\r\n\t"));
        assert_eq!(parse(edited.trim_end()), parse(VERSION_1));
    }

    #[test]
    fn a_fault_has_its_place() {
        assert!(parse("hack-recording 1\n  keys 3:x").unwrap_err().contains("run.keys:2:3"));
        assert!(parse("hack-recording 2").unwrap_err().contains("only version 1"));
        assert!(parse("").unwrap_err().contains("not a recording"));
    }
}
