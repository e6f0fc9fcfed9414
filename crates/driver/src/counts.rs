//! What a profile has measured, on its way to the optimiser or to a file.

use std::collections::HashMap;

use hack_assets::Counts;
use hack_source::{FileId, Span};
use hack_vm::{Module, Program};

use crate::Build;

impl Build<'_> {
    /// Makes later builds go by a profile: each function's calls, and the cycles of each of its
    /// lines. What the program no longer has is passed over.
    pub fn use_profile<'p>(
        &mut self,
        program: &Program,
        calls: impl Iterator<Item = (&'p str, u64)>,
        lines: impl Iterator<Item = (&'p str, u32, u64)>,
    ) {
        let starts = self.starts(program);
        let lines = lines.filter_map(|(function, line, cycles)| {
            let (file, _) = *starts.get(function)?;
            Some((Span::new(file, self.sources.line_range(file, line)), cycles))
        });
        let calls = calls.map(|(name, calls)| (name.to_owned(), calls));
        self.counts = Some(hack_opt::Counts::new(calls, lines));
    }

    /// The same profile as the text of a file that a manifest can name.
    pub fn counts_text<'p>(
        &self,
        program: &Program,
        calls: impl Iterator<Item = (&'p str, u64)>,
        lines: impl Iterator<Item = (&'p str, u32, u64)>,
    ) -> String {
        let starts = self.starts(program);
        let calls = calls.filter(|(function, _)| starts.contains_key(function));
        let lines = lines.filter_map(|(function, line, cycles)| {
            Some((function, line.checked_sub(starts.get(function)?.1)?, cycles))
        });
        Counts::new(calls, lines).to_string()
    }

    /// What messages call the file of counts that the manifest names.
    pub fn counts_file(&self) -> Option<&str> {
        self.counts_file.map(|file| self.sources.name(file))
    }

    pub(crate) fn use_counts(&mut self, program: &Program, file: FileId, counts: &Counts) {
        let starts = self.starts(program);
        let lines = counts.lines().filter_map(|(function, below, cycles)| {
            Some((function, starts.get(function)?.1.checked_add(below)?, cycles))
        });
        self.use_profile(program, counts.calls(), lines);
        self.counts_file = Some(file);
    }

    /// Each function's file and first line.
    fn starts<'p>(&self, program: &'p Program) -> HashMap<&'p str, (FileId, u32)> {
        let functions = program.modules.iter().flat_map(Module::functions);
        functions.map(|(name, span)| (name, (span.file, self.sources.line(span)))).collect()
    }
}
