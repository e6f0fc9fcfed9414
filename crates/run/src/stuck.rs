//! Tells a loop that a program is stuck in from one that is its way to halt.

use std::collections::BTreeMap;

use hack_asm::debug::{DebugMap, FunctionId, Site};
use hack_asm::{Comp, Compute, Dest, Jump};
use hack_machine::{Cpu, Machine};
use hack_source::{Diagnostic, Span};
use hack_vm::Loop;

use crate::round::Round;

const HEADLINE: &str = "the program is stuck in a loop";

/// A note on the endless loop that `cpu` is in, unless that is how the program halts.
pub(crate) fn note(cpu: &Cpu, loops: &[Loop], has_ended: bool) -> Option<Diagnostic> {
    let round = Round::of(cpu)?;
    if cpu.is_compiled() || !loops.is_empty() {
        in_source(&round, cpu.map(), loops)
    } else {
        in_rom(&round, cpu.rom(), cpu.map(), has_ended)
    }
}

/// Compiled code is stuck if the loop in its source has a way out.
fn in_source(round: &Round, map: &DebugMap, loops: &[Loop]) -> Option<Diagnostic> {
    // The inlined calls of each word, outermost first, by the function that holds the word.
    let mut chains: BTreeMap<FunctionId, Vec<Vec<&Site>>> = BTreeMap::new();
    let mut forks = Vec::new();
    for (&address, exits) in &round.words {
        let mut chain: Vec<&Site> = map.chain(map.words.get(usize::from(address))?.site).collect();
        // The start-up code and the compiler's routines have no source.
        chain.retain(|site| site.span.is_some());
        forks
            .extend(chain.first().filter(|_| exits.went_on && exits.jumped).and_then(|it| it.span));
        chain.reverse();
        if let Some(outermost) = chain.first() {
            chains.entry(outermost.function).or_default().push(chain);
        }
    }
    // A loop whose test goes both ways does end, though the loop round it may have left no words.
    forks.sort();
    let ends = |it: &Loop| {
        let first =
            forks.partition_point(|fork| (fork.file, fork.start) < (it.head.file, it.head.start));
        forks.get(first).is_some_and(|&fork| holds(it.head, fork))
    };
    let loops: Vec<Loop> = loops.iter().copied().filter(|it| !ends(it)).collect();
    // A function that is called in the round also runs words that are outside its loops.
    let held: Vec<(FunctionId, &Loop)> =
        chains.values().filter_map(|chains| loop_round(chains, &loops)).collect();
    let &(function, found) = held.first().filter(|_| held.iter().all(|(_, it)| it.has_exit))?;
    Some(
        Diagnostic::note(format!("{HEADLINE}, in `{}`", map.function_name(function)))
            .at(found.head, "this loop never ends")
            .with_help("it comes back to the same state: does it change what its condition tests?"),
    )
}

/// The innermost loop that holds all of one function's words.
fn loop_round<'a>(chains: &[Vec<&Site>], loops: &'a [Loop]) -> Option<(FunctionId, &'a Loop)> {
    let first = chains.first()?;
    let is_one_call = |&depth: &usize| {
        chains.iter().all(|chain| chain.len() > depth + 1 && chain[depth].span == first[depth].span)
    };
    let shared_calls = (0..first.len()).take_while(is_one_call).count();
    // All that is left of a loop may be words of a call in it.
    (0..=shared_calls).rev().find_map(|depth| {
        let spans = chains.iter().filter_map(|chain| chain[depth].span);
        let (low, high) = (spans.clone().min()?, spans.max()?);
        let found = loops.iter().find(|it| holds(it.extent, low) && holds(it.extent, high))?;
        Some((first[depth].function, found))
    })
}

fn holds(extent: Span, span: Span) -> bool {
    extent.file == span.file && extent.range().contains(&(span.start as usize))
}

/// Machine code is stuck if a jump that depends on data always goes the same way. If it `has_ended`
/// the run, a loop with no such jump is stuck too, when all that it does is count.
fn in_rom(round: &Round, rom: &[u16], map: &DebugMap, has_ended: bool) -> Option<Diagnostic> {
    let computes = round.words.iter().filter_map(|(&address, &exits)| {
        Some((address, exits, Compute::from_word(*rom.get(usize::from(address))?)?))
    });
    let tests = computes.clone().filter(|(_, _, it)| {
        !matches!(it.jump, Jump::Never | Jump::Always)
            && !matches!(it.comp, Comp::Zero | Comp::One | Comp::MinusOne)
    });
    let sets_d = computes.clone().any(|(_, _, it)| it.dest.writes(Dest::D) && !it.comp.reads_d());
    let is_one_pass = round.cycles == round.words.len() as u64;
    let is_last =
        round.words.keys().next_back().is_some_and(|&it| usize::from(it) + 1 == rom.len());
    // `while (true) {}` as a VM translator writes it, or `@END`, `D;JEQ` as a program's last words.
    let is_empty = is_one_pass
        && !round.uses_data
        && (round.writes_stack || !round.uses_registers && (sets_d || is_last));
    let one_way = tests.clone().find(|(_, exits, _)| exits.went_on != exits.jumped);
    let only_counts = has_ended && !is_one_pass && !round.writes_screen && tests.count() == 0;
    let (address, label, help) = match one_way {
        _ if is_empty => return None,
        Some((address, exits, _)) => (
            address,
            if exits.jumped { "this jump is always taken" } else { "this jump is never taken" },
            "the loop comes back to the same state: does it change what this jump tests?",
        ),
        None if only_counts => (
            *round.words.keys().next_back()?,
            "the loop ends here, and has no way out",
            "add a jump that leaves it, such as `@END` and `D;JEQ`",
        ),
        None => return None,
    };
    let span = map.span_at(address.into());
    let labels = span.map(|span| (span, label.to_owned())).into_iter().collect();
    Some(Diagnostic { labels, ..Diagnostic::note(HEADLINE) }.with_help(help))
}
