//! The words that a user sets before a run, and has printed after it.

use std::fmt::{self, Write};
use std::ops::RangeInclusive;
use std::str::FromStr;

use hack_driver::Executable;
use hack_machine::{Machine, Mode, Vm};
use hack_vm::NamedStatic;

use crate::Setting;
use crate::names::Word;

/// `NAME=VALUE`, with a name that is yet to be looked up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub(crate) name: String,
    pub(crate) value: u16,
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, value) =
            text.rsplit_once('=').ok_or("give a word and its value, such as 8000=-5")?;
        let value = value.trim().parse().ok().filter(|value| (-32768..=65535).contains(value));
        let value: i32 = value.ok_or("the value must be from -32768 to 65535")?;
        Ok(Self { name: name.trim().into(), value: value as u16 })
    }
}

impl fmt::Display for Assignment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}={}", self.name, self.value as i16)
    }
}

#[derive(Clone, Debug)]
enum Dumped {
    Range(RangeInclusive<u16>),
    Named(String, Word),
}

/// Words that are known to be the program's, before it is built.
#[derive(Clone, Debug, Default)]
pub struct Words {
    set: Vec<(Assignment, Word)>,
    dumped: Vec<Dumped>,
}

impl Words {
    /// `source` is the program as it was loaded: VM code, or the ROM of a `.asm` or `.hack` file.
    pub fn set(&mut self, source: &Executable, assignment: &Assignment) -> Result<(), String> {
        self.set.push((assignment.clone(), Word::find(source, &assignment.name)?));
        Ok(())
    }

    /// Takes one word, or `FROM:TO`.
    pub fn dump(&mut self, source: &Executable, text: &str) -> Result<(), String> {
        let text = text.trim();
        let end = |text: &str| match Word::find(source, text.trim())? {
            Word::Ram(address) => Ok(address),
            Word::Static { .. } => {
                Err("statics are in no fixed order, so each needs a `--dump` of its own".to_owned())
            }
        };
        // A symbol of assembly may have a colon in it.
        self.dumped.push(match (Word::find(source, text), text.split_once(':')) {
            (Ok(Word::Ram(address)), _) if text.parse() == Ok(address) => {
                Dumped::Range(address..=address)
            }
            (Err(_), Some((from, to))) => match end(from)?..=end(to)? {
                range if range.is_empty() => return Err("FROM is greater than TO".into()),
                range => Dumped::Range(range),
            },
            (word, _) => Dumped::Named(text.into(), word?),
        });
        Ok(())
    }

    /// What a build must keep.
    pub fn statics(&self) -> Vec<NamedStatic> {
        let set = self.set.iter().map(|(_, word)| (word, true));
        let dumped = self.dumped.iter().filter_map(|it| match it {
            Dumped::Named(_, word) => Some((word, false)),
            Dumped::Range(_) => None,
        });
        let named = |(word, is_preset): (&Word, bool)| {
            let Word::Static { module, index } = word.clone() else { return None };
            Some(NamedStatic { module, index, is_preset })
        };
        set.chain(dumped).filter_map(named).collect()
    }

    /// Finds the words in what is run. A ROM must have been built to keep [`Words::statics`].
    pub fn place(&self, code: &Executable) -> Result<PlacedWords, String> {
        let addresses = self.addresses(code)?;
        let address = |word: &Word| match word {
            Word::Ram(address) => Some(*address),
            Word::Static { module, index } => {
                addresses.iter().find(|(it, _)| (&it.module, it.index) == (module, *index))?.1
            }
        };
        let mut placed = PlacedWords::default();
        for (assignment, word) in &self.set {
            let (value, is_static) = (assignment.value, matches!(word, Word::Static { .. }));
            placed.settings.extend(address(word).map(|address| Setting {
                address,
                value,
                is_static,
            }));
            placed.statics.extend(is_static.then(|| assignment.clone()));
        }
        let unused = |word: &Word| {
            let last_set = self.set.iter().rfind(|(_, it)| it == word);
            Shown::Constant(last_set.map_or(0, |(assignment, _)| assignment.value))
        };
        for dumped in &self.dumped {
            match dumped {
                Dumped::Range(range) => {
                    placed.lines.extend(range.clone().map(|it| (it.to_string(), Shown::Ram(it))));
                }
                Dumped::Named(name, word) => {
                    let shown = address(word).map_or_else(|| unused(word), Shown::Ram);
                    placed.lines.push((name.clone(), shown));
                }
            }
        }
        Ok(placed)
    }

    fn addresses(&self, code: &Executable) -> Result<Vec<(NamedStatic, Option<u16>)>, String> {
        let statics = self.statics();
        match code {
            _ if statics.is_empty() => Ok(Vec::new()),
            Executable::Rom(rom) if rom.named.iter().map(|it| &it.0).eq(&statics) => {
                Ok(rom.named.clone())
            }
            Executable::Rom(_) => Err("this build does not keep the statics that are named".into()),
            Executable::Vm(program) => {
                // Of a program that cannot be loaded, the run itself tells.
                let vm = Vm::new(program, Mode::Run, 0).ok();
                let address = |it: &NamedStatic| vm.as_ref()?.static_address(&it.module, it.index);
                Ok(statics.iter().map(|it| (it.clone(), address(it))).collect())
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Shown {
    Ram(u16),
    /// A static that no code uses has no word, and keeps its first value.
    Constant(u16),
}

/// [`Words`], as one build has them.
#[derive(Default)]
pub struct PlacedWords {
    pub settings: Vec<Setting>,
    /// The settings of statics, in the form that holds for any build.
    pub statics: Vec<Assignment>,
    lines: Vec<(String, Shown)>,
}

impl PlacedWords {
    /// A line `NAME VALUE` for each word that is asked for.
    pub fn dump(&self, machine: &dyn Machine) -> String {
        let mut text = String::new();
        for (name, shown) in &self.lines {
            let value = match (*shown, machine.vm()) {
                (Shown::Ram(address), Some(vm)) if is_spare(address) => vm.cell(address),
                (Shown::Ram(address), _) => machine.word(address),
                (Shown::Constant(value), _) => value,
            };
            let _ = writeln!(text, "{name} {}", value as i16);
        }
        text
    }
}

/// The VM interpreter keeps its statics past the book's 240 outside RAM.
pub(crate) fn is_spare(address: u16) -> bool {
    address > hack_platform::KEYBOARD
}
