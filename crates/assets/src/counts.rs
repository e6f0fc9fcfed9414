//! How often a program's code ran, in a file that is small enough to keep beside its sources.

use std::collections::BTreeMap;
use std::fmt;

use hack_source::{Diagnostic, FileId, Sources};
use serde::Deserialize;

use crate::manifest::{check_format, parse_toml};

/// The newest version of the format.
const FORMAT: i64 = 1;

/// A line with fewer is left out, as are thus the many of a picture's data.
const FEWEST_CYCLES: u64 = 100;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counts {
    #[serde(rename = "format")]
    _format: Option<i64>,
    /// Each function's calls, then the cycles of each of its lines. Those count from its first, so
    /// that a change elsewhere in the file leaves them right.
    #[serde(default)]
    functions: BTreeMap<String, Vec<u64>>,
}

impl Counts {
    pub fn parse(sources: &Sources, file: FileId) -> Result<Self, Diagnostic> {
        check_format(sources, file, "the file of counts", FORMAT)?;
        parse_toml(sources, file)
    }

    /// Takes each function's calls, and the cycles of lines that are so far below its first.
    pub fn new<'a>(
        calls: impl Iterator<Item = (&'a str, u64)>,
        lines: impl Iterator<Item = (&'a str, u32, u64)>,
    ) -> Self {
        // VM code allows any name, and one that would need escapes is not worth them.
        let is_plain = |it: u8| it.is_ascii_graphic() && !b"\"\\".contains(&it);
        let called = calls.filter(|&(name, calls)| calls > 0 && name.bytes().all(is_plain));
        let mut functions: BTreeMap<String, Vec<u64>> =
            called.map(|(name, calls)| (name.to_owned(), vec![calls])).collect();
        for (name, below, cycles) in lines.filter(|&(.., cycles)| cycles >= FEWEST_CYCLES) {
            if let Some(numbers) = functions.get_mut(name) {
                let place = 1 + below as usize;
                numbers.resize(numbers.len().max(place + 1), 0);
                numbers[place] += cycles;
            }
        }
        Self { _format: None, functions }
    }

    pub fn calls(&self) -> impl Iterator<Item = (&str, u64)> {
        self.functions.iter().filter_map(|(name, numbers)| Some((name.as_str(), *numbers.first()?)))
    }

    /// Each line's function, how far below that function's first line it is, and its own cycles.
    pub fn lines(&self) -> impl Iterator<Item = (&str, u32, u64)> {
        self.functions.iter().flat_map(|(name, numbers)| {
            let lines = (0..).zip(numbers.iter().skip(1));
            lines.map(|(below, &cycles)| (name.as_str(), below, cycles))
        })
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "# Written by `hack profile --counts`.")?;
        writeln!(out, "format = {FORMAT}\n")?;
        writeln!(out, "# Each function's calls, then the cycles of each of its lines.")?;
        writeln!(out, "[functions]")?;
        self.functions
            .iter()
            .try_for_each(|(name, numbers)| writeln!(out, "\"{name}\" = {numbers:?}"))
    }
}
