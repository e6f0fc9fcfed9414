//! From a run's counts to its figures.

use std::cmp::Reverse;

use hack_asm::Listing;
use hack_asm::debug::When;
use hack_source::Sources;

use crate::code::Code;
use crate::compare::Baseline;
use crate::profiler::{Profiler, Tally};
use crate::report::{
    Cost, FrameReport, Function, Line, Report, Share, Spread, VERSION, WorstFrameReport,
};
use crate::stacks::NodeId;

/// Where a run's cycles went, ready to be written in any form.
#[derive(Debug)]
pub struct Profile<'a> {
    pub(crate) code: &'a Code,
    pub(crate) tally: &'a Tally,
    pub(crate) sources: &'a Sources,
    /// By ROM word.
    pub(crate) executions: Vec<u64>,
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
        let by_stack = tally.frames.by_stack(&tally.stacks);
        let waiting = tally.stacks.nodes.iter().zip(by_stack).filter(|(node, _)| node.is_waiting);
        let report = Report {
            version: VERSION,
            program: program.to_owned(),
            clock_hz,
            cycles: tally.cycles,
            waiting_cycles: waiting.map(|(_, cycles)| cycles).sum(),
            rom_words: code.length as u64,
            functions: Vec::new(),
            lines: Vec::new(),
            frames: None,
        };
        let mut profile = Profile { code, tally, sources, executions: tally.executions(), report };
        profile.add_functions_and_lines();
        let ended_by = frame_end.map(|function| code.functions[function.0 as usize].clone());
        profile.report.frames = profile.frames(ended_by);
        profile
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
        let line = |(id, cycles): (NodeId, u64)| {
            let mut names: Vec<&str> = stacks.path(id).map(|id| self.stack_name(id)).collect();
            names.reverse();
            format!("{} {cycles}\n", names.join(";"))
        };
        let ran = (0..).zip(self.tally.frames.by_stack(stacks)).filter(|&(_, cycles)| cycles > 0);
        let mut lines: Vec<String> = ran.map(line).collect();
        lines.sort_unstable();
        lines.concat()
    }

    /// A page that needs no other file. `listing` is the program's assembly.
    pub fn html(&self, listing: &Listing) -> String {
        crate::html::page(self, listing)
    }

    /// What got faster or slower since `baseline`, in at most `rows` functions.
    pub fn compare(&self, baseline: &Baseline, rows: usize) -> String {
        baseline.compare(&self.report, rows)
    }

    pub(crate) fn stack_name(&self, id: NodeId) -> &'a str {
        let function = self.tally.stacks.node(id).function;
        function.map_or("(other stacks)", |function| &self.code.functions[function])
    }

    /// Each stack's own cycles in the worst frame.
    pub(crate) fn worst_by_stack(&self) -> Vec<u64> {
        let mut by_stack = vec![0; self.tally.stacks.nodes.len()];
        for &(node, cycles) in &self.tally.frames.worst.cycles {
            by_stack[node as usize] = cycles;
        }
        by_stack
    }

    fn add_functions_and_lines(&mut self) {
        let Profile { code, tally, sources, .. } = *self;
        let first_line = code.functions.len();
        let in_calls = tally.totals.in_calls(tally.cycles).into_iter();
        let mut costs: Vec<Cost> =
            in_calls.map(|total_cycles| Cost { self_cycles: 0, total_cycles }).collect();
        let mut words = vec![0; costs.len()];
        for (address, &count) in self.executions.iter().enumerate() {
            let place = code.place(address);
            for owner in [place.function].into_iter().chain(place.line.map(|at| first_line + at)) {
                costs[owner].self_cycles += count;
                words[owner] += u64::from(address < code.length);
            }
            place.owners.iter().for_each(|&owner| costs[owner].total_cycles += count);
        }
        let mut calls = vec![0; first_line];
        for mark in &code.calls {
            let address = usize::from(mark.address);
            calls[mark.function.0 as usize] += match mark.when {
                When::Executed => self.executions[address],
                When::Taken => tally.jumps[address],
                When::NotTaken => self.executions[address] - tally.jumps[address],
            };
        }

        let waiting = self.by_function(tally.frames.by_stack(&tally.stacks), true);
        let Report { functions, lines, .. } = &mut self.report;
        functions.extend(code.functions.iter().enumerate().map(|(index, name)| Function {
            name: name.clone(),
            cost: costs[index],
            waiting_cycles: waiting[index].total_cycles,
            self_waiting_cycles: waiting[index].self_cycles,
            calls: calls[index],
            rom_words: words[index],
        }));
        functions.retain(|it| it.rom_words > 0 || it.calls > 0 || it.cost.total_cycles > 0);
        functions.sort_by_cached_key(|it| (Reverse(it.cost.self_cycles), it.name.clone()));
        lines.extend(code.lines.iter().zip(first_line..).map(|(line, owner)| {
            let text = &sources.text(line.file)[sources.line_range(line.file, line.number)];
            Line {
                file: sources.name(line.file).to_owned(),
                line: line.number,
                function: code.functions[line.function].clone(),
                cost: costs[owner],
                rom_words: words[owner],
                text: text.trim().chars().take(200).collect(),
            }
        }));
        lines.sort_by_cached_key(|it| (Reverse(it.cost.self_cycles), it.file.clone(), it.line));
    }

    fn frames(&self, ended_by: Option<String>) -> Option<FrameReport> {
        let runs = &self.tally.frames.runs;
        let work = Spread::of(runs, |run| run.work)?;
        let elapsed = Spread::of(runs, |run| run.work + run.waiting)?;
        let per_second = |cycles: Spread| self.report.clock_hz as f64 / cycles.mean.max(1.0);
        Some(FrameReport {
            count: runs.iter().map(|run| run.count).sum(),
            ended_by,
            work,
            waiting: Spread::of(runs, |run| run.waiting)?,
            elapsed,
            per_second: per_second(elapsed),
            per_second_without_waiting: per_second(work),
            worst: self.worst_frame(),
        })
    }

    /// Of the worst frame's work: its waiting is left out.
    fn worst_frame(&self) -> WorstFrameReport {
        let worst = &self.tally.frames.worst;
        let costs = self.by_function(self.worst_by_stack(), false);
        let ran = self.code.functions.iter().zip(costs).filter(|(_, cost)| cost.total_cycles > 0);
        let mut functions: Vec<_> =
            ran.map(|(name, cost)| Share { name: name.clone(), cost }).collect();
        functions.sort_by_cached_key(|it| (Reverse(it.cost.self_cycles), it.name.clone()));
        WorstFrameReport {
            number: worst.number,
            work: worst.work,
            waiting: worst.waiting,
            functions,
        }
    }

    /// Adds up the stacks that are `waiting`, or else those that are not.
    fn by_function(&self, mut own: Vec<u64>, waiting: bool) -> Vec<Cost> {
        let stacks = &self.tally.stacks;
        let others =
            stacks.nodes.iter().zip(&mut own).filter(|(node, _)| node.is_waiting != waiting);
        others.for_each(|(_, cycles)| *cycles = 0);
        let mut costs = vec![Cost::default(); self.code.functions.len()];
        for ((node, own), total) in stacks.nodes.iter().zip(&own).zip(stacks.accumulate(&own)) {
            let Some(function) = node.function else { continue };
            costs[function].self_cycles += own;
            costs[function].total_cycles += if node.is_repeat { 0 } else { total };
        }
        costs
    }
}
