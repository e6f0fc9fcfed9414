//! The profile as one page. The page's script draws it all from the data put in here.

use std::collections::BTreeSet;

use hack_asm::{Line, Listing};
use serde::Serialize;

use crate::frames::FrameRun;
use crate::profile::Profile;
use crate::report::Report;
use crate::stacks::NodeId;

/// The most bars in the timeline. Beyond it, a bar is the hardest of several frames.
const MOST_BARS: u64 = 2000;

#[derive(Serialize)]
struct Page<'a> {
    report: &'a Report,
    files: Vec<File<'a>>,
    /// What the indexes in `words` stand for.
    functions: &'a [String],
    lines: Vec<(usize, u32)>,
    words: Vec<Word>,
    stacks: Vec<Stack<'a>>,
    frames_a_bar: u64,
    /// Work and waiting.
    bars: Vec<(u64, u64)>,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    text: &'a str,
}

/// Its labels and instruction, how often it ran, its function, and its lines, innermost first.
#[derive(Serialize)]
struct Word(Vec<String>, u64, usize, Vec<usize>);

/// Its parent, its name, whether it is waiting, and its own cycles in the run and the worst frame.
#[derive(Serialize)]
struct Stack<'a>(NodeId, &'a str, bool, u64, u64);

pub(crate) fn page(profile: &Profile, listing: &Listing) -> String {
    let Profile { code, tally, sources, report, .. } = profile;
    let files: Vec<_> =
        BTreeSet::from_iter(code.lines.iter().map(|it| it.file)).into_iter().collect();
    let file_index = |file| files.partition_point(|&other| other < file);
    let frames = report.frames.as_ref().map_or(0, |frames| frames.count);
    let frames_a_bar = frames.div_ceil(MOST_BARS).max(1);
    let cycles = tally.frames.by_stack(&tally.stacks).into_iter().zip(profile.worst_by_stack());
    let stacks = (0..).zip(&tally.stacks.nodes).zip(cycles).map(|((id, node), (run, worst))| {
        Stack(node.parent, profile.stack_name(id), node.is_waiting, run, worst)
    });
    let page = Page {
        report,
        files: files
            .iter()
            .map(|&it| File { name: sources.name(it), text: sources.text(it) })
            .collect(),
        functions: &code.functions,
        lines: code.lines.iter().map(|line| (file_index(line.file), line.number)).collect(),
        words: words(profile, listing),
        stacks: stacks.collect(),
        frames_a_bar,
        bars: bars(&tally.frames.runs, frames_a_bar),
    };
    // With no `<` in it, no text of the user's can end the script or open a comment.
    let data = serde_json::to_string(&page).expect("a page is plain data").replace('<', "\\u003c");
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = include_str!("page/page.js"),
        data = data,
    )
}

fn words(profile: &Profile, listing: &Listing) -> Vec<Word> {
    let code = profile.code;
    let word = |(address, lines): (usize, &[Line])| {
        let text = lines.iter().filter(|line| !matches!(line, Line::Comment(_)));
        let place = code.place(address);
        let owners = place.owners.iter().filter_map(|it| it.checked_sub(code.functions.len()));
        let callers = owners.filter(|&line| Some(line) != place.line);
        Word(
            text.map(Line::to_string).collect(),
            profile.executions[address],
            place.function,
            place.line.into_iter().chain(callers).collect(),
        )
    };
    (0..code.length).zip(listing.lines.split_inclusive(Line::is_instruction)).map(word).collect()
}

fn bars(runs: &[FrameRun], frames_a_bar: u64) -> Vec<(u64, u64)> {
    let (mut bars, mut first) = (Vec::new(), 0);
    for run in runs {
        let covered =
            (first / frames_a_bar) as usize..(first + run.count).div_ceil(frames_a_bar) as usize;
        bars.resize(covered.end, (0, 0));
        bars[covered].iter_mut().for_each(|bar| *bar = (run.work, run.waiting).max(*bar));
        first += run.count;
    }
    bars
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_is_the_hardest_of_its_frames() {
        let runs =
            [(5, 4), (9, 1), (2, 3)].map(|(work, count)| FrameRun { work, waiting: 1, count });
        assert_eq!(bars(&runs, 3), [(5, 1), (9, 1), (2, 1)]);
    }
}
