//! What the memory checker has found, as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use hack_machine::{BlockHistory, Call, LiveBlocks};
use hack_source::{Sources, Span};

/// A long list keeps this many lines.
const MOST_LINES: usize = 20;

fn trail(calls: &[Call<'_>], sources: &Sources) -> String {
    calls.iter().map(|call| call.describe(sources)).collect::<Vec<_>>().join(", called from ")
}

/// The lines that made and freed a block.
pub(crate) fn labels(block: &BlockHistory) -> impl Iterator<Item = (Span, String)> {
    let events = [(&block.made, "the block was made here"), (&block.freed, "freed here")];
    events.into_iter().filter_map(|(calls, label)| Some((calls.last()?.span?, label.to_owned())))
}

/// Where a block was made and freed, each on a line after a line break.
pub(crate) fn history(block: &BlockHistory, sources: &Sources) -> String {
    let mut text = format!(
        "\nthe block, at address {}, was made in {}",
        block.start,
        trail(&block.made, sources)
    );
    if !block.freed.is_empty() {
        let _ = write!(text, "\nand freed in {}", trail(&block.freed, sources));
    }
    text
}

/// A table of live blocks by allocating line, the most words first; without a final line break.
pub fn live_blocks_table(groups: &[LiveBlocks], sources: &Sources) -> String {
    let add =
        |(words, blocks): (usize, usize), more: (usize, usize)| (words + more.0, blocks + more.1);
    let mut by_line: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for group in groups {
        let totals = by_line.entry(trail(&group.made, sources)).or_default();
        *totals = add(*totals, (group.words, group.blocks));
    }
    let mut rows: Vec<_> = by_line.into_iter().collect();
    rows.sort_by_key(|&(_, totals)| Reverse(totals));
    if rows.is_empty() {
        return "no live blocks".to_owned();
    }
    if rows.len() > MOST_LINES + 1 {
        let name = format!("{} other lines", rows.len() - MOST_LINES);
        let rest = rows.drain(MOST_LINES..).map(|(_, totals)| totals).fold((0, 0), add);
        rows.push((name, rest));
    }
    let mut text = "live blocks, by the line that made them:\n   words  blocks  made in".to_owned();
    for (line, (words, blocks)) in rows {
        let _ = write!(text, "\n{words:8}{blocks:8}  {line}");
    }
    text
}
