//! A run's input as a text file. `docs/commands.md` has the format.

use std::fmt;
use std::str::FromStr;

use hack_machine::{Keys, Machine, Press, Replies};
use hack_platform::KEYBOARD;
use hack_source::{Diagnostic, FileId, Sources, Span};

use crate::words::is_spare;
use crate::{Assignment, End, replies};

/// The changes of each source of input that any run keeps, in case it must be repeated.
pub(crate) const MOST_INPUT_CHANGES: usize = 1 << 18;

const HEADER: &str = "hack-recording";
/// The first version has no replies, and is still written where there are none.
const VERSIONS: [&str; 2] = ["1", "2"];

/// A RAM word, or the keyboard, as it is before a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting {
    pub(crate) address: u16,
    pub(crate) value: u16,
    /// Whether it was given by a static's name, so that the address holds for one build alone.
    pub(crate) is_static: bool,
}

impl Setting {
    pub fn of_register(register: u8, value: u16) -> Self {
        Self { address: register.into(), value, is_static: false }
    }

    pub(crate) fn apply(self, machine: &mut dyn Machine) {
        match machine.as_vm() {
            Some(vm) if is_spare(self.address) => vm.set_cell(self.address, self.value),
            _ => machine.set_word(self.address, self.value),
        }
    }
}

impl FromStr for Setting {
    type Err = String;

    /// Reads `ADDRESS=VALUE`. For names there is [`Words`](crate::Words).
    fn from_str(text: &str) -> Result<Self, String> {
        let Assignment { name, value } = text.parse()?;
        let address = name.parse().ok().filter(|&address| address <= KEYBOARD);
        let address = address.ok_or(format!("the address must be from 0 to {KEYBOARD}"))?;
        Ok(Self { address, value, is_static: false })
    }
}

/// All that went into a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Recording {
    /// The build's fingerprint. The cycle count holds for that build alone.
    pub(crate) build: Option<u64>,
    pub(crate) cycles: Option<u64>,
    pub(crate) settings: Vec<Setting>,
    /// A session neither sets nor records these, since the build must know of them first.
    pub statics: Vec<Assignment>,
    pub(crate) keys: Keys,
    /// With none, the machine has no devices.
    pub(crate) replies: Option<Replies>,
}

impl Recording {
    /// The run so far of a machine that keeps its input.
    pub(crate) fn of(machine: &dyn Machine, settings: &[Setting], end: Option<&End>) -> Self {
        // A run that ended by itself does so again, and its last cycle must not cut that short.
        let is_cut_short = !matches!(end, Some(End::Halted | End::PastEnd | End::Fault(_)));
        let input = machine.input();
        Recording {
            build: Some(machine.fingerprint()),
            cycles: is_cut_short.then(|| machine.cycles()),
            settings: settings.iter().copied().filter(|it| !it.is_static).collect(),
            statics: Vec::new(),
            keys: input.past().clone(),
            replies: (input.kept_replies() > 0).then(|| input.past_replies().map(Keys::clone)),
        }
    }

    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        let mut lines = lines(sources, file);
        let [first, newest] = VERSIONS;
        let mut replies = match lines.next() {
            Some((_, HEADER, version)) if VERSIONS.contains(&version) => {
                (version != first).then(replies::Reader::default)
            }
            Some((span, HEADER, _)) => {
                return Err(Diagnostic::error(
                    "this recording is in a format that this release cannot read",
                )
                .at(span, format!("only versions {first} and {newest} are known")));
            }
            other => {
                return Err(Diagnostic::error("this is not a recording")
                    .at(
                        other.map_or(Span::new(file, 0..0), |line| line.0),
                        format!("expected `{HEADER} {first}`"),
                    )
                    .with_help("`--record FILE` makes one"));
            }
        };
        let mut recording = Self::default();
        for (span, name, value) in lines {
            let added = match (name, &mut replies) {
                (replies::PLAIN | replies::PACKED, Some(reader)) => reader.add(name, value),
                (replies::PLAIN | replies::PACKED, None) => {
                    Err(format!("only a recording that starts `{HEADER} {newest}` has replies"))
                }
                _ => recording.add(name, value),
            };
            added.map_err(|cause| Diagnostic::error(cause).at(span, ""))?;
        }
        Ok(Self { replies: replies.map(|reader| reader.replies), ..recording })
    }

    fn add(&mut self, name: &str, value: &str) -> Result<(), String> {
        let not_a_number = |_| format!("`{name}` needs a number");
        match name {
            "build" => self.build = Some(u64::from_str_radix(value, 16).map_err(not_a_number)?),
            "cycles" => self.cycles = Some(value.parse().map_err(not_a_number)?),
            "set" => self.settings.push(value.parse()?),
            "static" => self.statics.push(value.parse()?),
            "keys" => self.keys.extend(Keys::parse(value, |_| None)?.presses()),
            _ => {
                return Err(
                    "expected `build`, `cycles`, `set`, `static`, `keys` or `replies`".into()
                );
            }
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
        writeln!(out, "{HEADER} {}", VERSIONS[usize::from(self.replies.is_some())])?;
        if let Some(build) = self.build {
            writeln!(out, "build {build:016x}")?;
        }
        if let Some(cycles) = self.cycles {
            writeln!(out, "cycles {cycles}")?;
        }
        for Setting { address, value, .. } in &self.settings {
            writeln!(out, "set {address}={}", *value as i16)?;
        }
        self.statics.iter().try_for_each(|it| writeln!(out, "static {it}"))?;
        let presses: Vec<String> =
            self.keys.presses().map(|Press { code, reads }| format!("{code}:{reads}")).collect();
        presses.chunks(8).try_for_each(|line| writeln!(out, "keys {}", line.join(",")))?;
        self.replies.iter().try_for_each(|all| replies::write(out, all))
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
    fn replies_are_differences_and_many_are_packed() {
        let text = "hack-recording 2\nkeys 0:3\nreplies millis 5,16:2,-22\nreplies seed 0\n";
        let mut recording = parse(text).unwrap();
        assert_eq!(recording.to_string(), text);
        let replies = recording.replies.as_mut().unwrap();
        assert_eq!(replies[0], Keys::from_iter([(5, 1), (21, 2), (65535, 1)]));
        replies[0] = (0..200_000u64).map(|it| ((it * 31) as u16, 1 + it % 7)).collect();
        let packed = recording.to_string();
        assert!(packed.len() < 5000 && parse(&packed) == Ok(recording));
    }

    #[test]
    fn only_a_static_is_recorded_by_name() {
        let text = "hack-recording 1\nset 4=1\nstatic Game.level=-3\n";
        assert_eq!(parse(text).unwrap().to_string(), text);
        assert!(parse("hack-recording 1\nset R0=3").unwrap_err().contains("from 0 to 24576"));
        assert!(parse("hack-recording 1\nkeys up:3").unwrap_err().contains("write 131"));
    }

    #[test]
    fn comments_and_line_endings_change_nothing() {
        let edited = format!("# mine\n\n{}", VERSION_1.replace('\n', " # note\r\n\t"));
        assert_eq!(parse(edited.trim_end()), parse(VERSION_1));
    }

    #[test]
    fn a_fault_has_its_place() {
        assert!(parse("hack-recording 1\n  keys 3:x").unwrap_err().contains("run.keys:2:3"));
        assert!(parse("hack-recording 3").unwrap_err().contains("only versions 1 and 2"));
        for (line, cause) in [
            ("1\nreplies millis 1", "only a recording that starts"),
            ("2\nreplies hours 1", "no device has an operation `hours`"),
            ("2\nreplies millis 1,70000:2", "`70000:2` is not a difference"),
            ("2\npacked millis AAAA", "damaged"),
        ] {
            let message = parse(&format!("hack-recording {line}")).unwrap_err();
            assert!(message.contains(cause) && message.contains("run.keys:2:1"), "{message}");
        }
        assert!(parse("").unwrap_err().contains("not a recording"));
    }
}
