//! What a profile has measured, in place of the optimiser's guesses at how often code runs.

use hack_source::Span;
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    calls: FxHashMap<String, u64>,
    /// In order, each with its own cycles.
    lines: Vec<(Span, u64)>,
}

impl Counts {
    /// Takes each function's calls, and the cycles of each line without those of its calls.
    pub fn new(
        calls: impl IntoIterator<Item = (String, u64)>,
        lines: impl IntoIterator<Item = (Span, u64)>,
    ) -> Counts {
        let mut lines: Vec<_> = lines.into_iter().collect();
        lines.sort();
        Counts { calls: calls.into_iter().filter(|&(_, calls)| calls > 0).collect(), lines }
    }

    /// `None` for a function that never ran.
    pub(crate) fn calls(&self, function: &str) -> Option<u64> {
        self.calls.get(function).copied()
    }

    /// The cycles of the lines that `span` touches.
    pub(crate) fn cycles(&self, span: Span) -> f32 {
        let first =
            self.lines.partition_point(|(line, _)| (line.file, line.end) < (span.file, span.start));
        let touched = self.lines[first..]
            .iter()
            .take_while(|(line, _)| line.file == span.file && line.start <= span.end);
        touched.map(|&(_, cycles)| cycles as f32).sum()
    }
}
