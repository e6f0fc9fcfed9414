//! From a run's counts to its figures.

use std::cmp::Reverse;

use hack_asm::Listing;
use hack_source::Sources;

use crate::compare::Baseline;
use crate::figures::{Figures, Part};
use crate::index::Index;
use crate::profiler::Profiler;
use crate::report::{
    FrameReport, Function, Line, Report, Share, Spread, VERSION, WorstFrameReport,
};
use crate::tally::Tally;

/// Where a run's cycles went, ready to be written in any form.
#[derive(Debug)]
pub struct Profile<'a> {
    pub(crate) code: &'a Index,
    pub(crate) tally: &'a Tally,
    pub(crate) sources: &'a Sources,
    pub(crate) work: Figures,
    pub(crate) waiting: Figures,
    /// Absent if there was no whole frame.
    pub(crate) worst: Option<Figures>,
    pub(crate) report: Report,
}

impl<'a> Profile<'a> {
    pub(crate) fn new(
        profiler: &'a Profiler,
        program: &str,
        clock_hz: u64,
        sources: &'a Sources,
    ) -> Self {
        let Profiler { code, tally, frame_end } = profiler;
        let stacks = tally.stacks.nodes.iter().zip(tally.by_stack.in_run(tally.stacks.nodes.len()));
        let report = Report {
            version: VERSION,
            program: program.to_owned(),
            clock_hz,
            cycles: tally.clock.cycles(),
            waiting_cycles: tally.clock.waiting,
            rom_words: code.length as u64,
            other_stacks_cycles: stacks.filter(|(node, _)| node.is_cut).map(|(_, it)| it).sum(),
            functions: Vec::new(),
            lines: Vec::new(),
            frames: None,
        };
        let [work, waiting] = [Part::Work, Part::Waiting].map(|it| Figures::new(code, tally, it));
        let worst = (tally.frames.count() > 0).then(|| Figures::new(code, tally, Part::WorstFrame));
        let mut profile = Profile { code, tally, sources, work, waiting, worst, report };
        profile.add_functions_and_lines();
        let ended_by = frame_end.map(|function| code.functions[function.0 as usize].clone());
        profile.report.frames = profile.frames(ended_by);
        profile
    }

    pub fn calls(&self) -> impl Iterator<Item = (&str, u64)> {
        self.report.functions.iter().map(|function| (function.name.as_str(), function.calls))
    }

    /// Each line's function, number and own cycles.
    pub fn lines(&self) -> impl Iterator<Item = (&str, u32, u64)> {
        self.report
            .lines
            .iter()
            .map(|line| (line.function.as_str(), line.line, line.cost.self_cycles))
    }

    /// A short account for a terminal, with at most `rows` rows in each table.
    pub fn table(&self, rows: usize) -> String {
        crate::table::summary(&self.report, rows)
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(&self.report).expect("a report is plain data") + "\n"
    }

    /// A line for each call stack, such as `Sys.init;Main.main 120`, for flame-graph viewers.
    pub fn folded(&self) -> String {
        let stacks = &self.tally.stacks;
        crate::folded::text(stacks, &self.tally.by_stack.in_run(stacks.nodes.len()))
    }

    /// A page that needs no other file. `listing` is the program's assembly.
    pub fn html(&self, listing: &Listing) -> String {
        crate::html::page(self, listing)
    }

    /// What got faster or slower since `baseline`, in at most `rows` functions.
    pub fn compare(&self, baseline: &Baseline, rows: usize) -> String {
        baseline.compare(&self.report, rows)
    }

    fn add_functions_and_lines(&mut self) {
        let Profile { code, sources, .. } = *self;
        let (work, waiting, sizes) = (&self.work.costs, &self.waiting.costs, code.sizes());
        let Report { functions, lines, .. } = &mut self.report;
        functions.extend(code.functions.iter().enumerate().map(|(owner, name)| Function {
            name: name.clone(),
            cost: work[owner] + waiting[owner],
            waiting_cycles: waiting[owner].total_cycles,
            work: work[owner],
            calls: self.work.calls[owner],
            rom_words: sizes[owner],
        }));
        functions.retain(|it| it.rom_words > 0 || it.calls > 0 || it.cost.total_cycles > 0);
        functions.sort_by_cached_key(|it| (Reverse(it.cost.self_cycles), it.name.clone()));
        lines.extend(code.lines.iter().zip(code.functions.len()..).map(|(line, owner)| {
            let text = &sources.text(line.file)[sources.line_range(line.file, line.number)];
            Line {
                file: sources.name(line.file).to_owned(),
                line: line.number,
                function: code.functions[line.function].clone(),
                cost: work[owner] + waiting[owner],
                waiting_cycles: waiting[owner].total_cycles,
                work: work[owner],
                rom_words: sizes[owner],
                text: text.trim().chars().take(200).collect(),
            }
        }));
        lines.sort_by_cached_key(|it| (Reverse(it.cost.self_cycles), it.file.clone(), it.line));
    }

    fn frames(&self, ended_by: Option<String>) -> Option<FrameReport> {
        let frames = &self.tally.frames;
        let (work, elapsed) = (frames.work.spread()?, frames.elapsed.spread()?);
        let per_second = |cycles: Spread| self.report.clock_hz as f64 / cycles.mean.max(1.0);
        Some(FrameReport {
            count: frames.count(),
            ended_by,
            work,
            waiting: frames.waiting.spread()?,
            elapsed,
            per_second: per_second(elapsed),
            per_second_without_waiting: per_second(work),
            worst: WorstFrameReport {
                number: frames.worst.number,
                work: work.worst,
                waiting: frames.worst.waiting,
                functions: self.shares(self.worst.as_ref()?),
            },
        })
    }

    fn shares(&self, figures: &Figures) -> Vec<Share> {
        let costs = self.code.functions.iter().zip(&figures.costs);
        let ran = costs.filter(|(_, cost)| cost.total_cycles > 0);
        let mut shares: Vec<_> =
            ran.map(|(name, &cost)| Share { name: name.clone(), cost }).collect();
        shares.sort_by_cached_key(|it| (Reverse(it.cost.self_cycles), it.name.clone()));
        shares
    }
}
