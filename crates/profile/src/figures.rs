//! What each word, function, line and stack cost, in one part of a run.

use hack_asm::debug::When;
use hack_platform::ROM_WORDS;

use crate::counters::Counters;
use crate::index::Index;
use crate::report::Cost;
use crate::tally::Tally;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Work,
    Waiting,
    /// The work of the worst frame.
    WorstFrame,
}

#[derive(Debug)]
pub(crate) struct Figures {
    /// How often each word of the ROM ran.
    pub words: Vec<u64>,
    /// By owner: see [`Attribution::owners`](crate::index::Attribution).
    pub costs: Vec<Cost>,
    /// Each stack's own cycles.
    pub stacks: Vec<u64>,
    /// By function. They are those of the whole run or frame, in work and in waiting.
    pub calls: Vec<u64>,
}

impl Figures {
    pub fn new(code: &Index, tally: &Tally, part: Part) -> Figures {
        let read = |counters: &Counters, length: usize| match part {
            Part::Work | Part::Waiting => counters.in_run(length),
            Part::WorstFrame => counters.in_worst_frame(length, &tally.frames),
        };
        let is_waiting = part == Part::Waiting;
        let by_slot =
            tally.steps.each_ref().map(|steps| running_sum(&read(steps, code.words.len() + 1)));
        let executions = by_slot.each_ref().map(|counts| by_address(code, counts));

        let mut calls = vec![0; code.functions.len()];
        let jumps = read(&tally.jumps, ROM_WORDS);
        for mark in &code.calls {
            let address = usize::from(mark.address);
            let executed = executions[0][address] + executions[1][address];
            calls[mark.function.0 as usize] += match mark.when {
                When::Executed => executed,
                When::Taken => jumps[address],
                When::NotTaken => executed - jumps[address],
            };
        }

        let totals = tally.totals.closed(tally.clock, &tally.frames);
        let in_calls =
            if is_waiting { totals.waiting() } else { read(&totals.work, code.owners()) };
        let mut costs: Vec<Cost> = in_calls
            .into_iter()
            .map(|total_cycles| Cost { self_cycles: 0, total_cycles })
            .collect();
        let [work, waiting] = executions;
        let words = if is_waiting { waiting } else { work };
        let slots = by_slot[usize::from(is_waiting)].iter().enumerate();
        for (slot, &count) in slots.filter(|(_, count)| **count > 0) {
            code.innermost_owners(slot).for_each(|owner| costs[owner].self_cycles += count);
            code.place(slot).owners.iter().for_each(|&owner| costs[owner].total_cycles += count);
        }

        let mut stacks = read(&tally.by_stack, tally.stacks.nodes.len());
        let nodes = tally.stacks.nodes.iter().zip(&mut stacks);
        nodes.filter(|(node, _)| node.is_waiting != is_waiting).for_each(|(_, cycles)| *cycles = 0);
        Figures { words, costs, stacks, calls }
    }
}

fn by_address(code: &Index, by_slot: &[u64]) -> Vec<u64> {
    let mut counts = vec![0; ROM_WORDS];
    by_slot.iter().enumerate().for_each(|(slot, count)| counts[code.address(slot)] += count);
    counts
}

fn running_sum(steps: &[u64]) -> Vec<u64> {
    let add = |count: &mut u64, step: &u64| {
        *count = count.wrapping_add(*step);
        Some(*count)
    };
    steps[..steps.len() - 1].iter().scan(0, add).collect()
}
