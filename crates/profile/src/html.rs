//! The profile as one page. The page's scripts draw it all from the data put in here, which
//! `page/data.js` describes.

use std::collections::BTreeSet;

use hack_asm::{Line, Listing};
use hack_source::{FileId, Sources, Span};
use serde::Serialize;

use crate::figures::Figures;
use crate::index::{Attribution, Index};
use crate::profile::Profile;
use crate::report::FrameReport;
use crate::stacks::NodeId;
use crate::timeline::Bar;

/// They share one scope. Each needs only those before it, until `main.js` starts the page.
const SCRIPT: &str = concat!(
    include_str!("page/dom.js"),
    include_str!("page/data.js"),
    include_str!("page/colours.js"),
    include_str!("page/flame.js"),
    include_str!("page/timeline.js"),
    include_str!("page/functions.js"),
    include_str!("page/reasons.js"),
    include_str!("page/source.js"),
    include_str!("page/assembly.js"),
    include_str!("page/rom.js"),
    include_str!("page/divider.js"),
    include_str!("page/main.js"),
);

#[derive(Serialize)]
struct Page<'a> {
    program: &'a str,
    clock_hz: u64,
    other_stacks_cycles: u64,
    frames: Option<&'a FrameReport>,
    bars: &'a [Bar],
    files: Vec<File<'a>>,
    functions: &'a [String],
    /// Each one's function, its lines, and whether it may be tuned.
    definitions: Vec<(u32, Extent, bool)>,
    rolled: Vec<Extent>,
    /// Each one's file, number and function.
    lines: Vec<(usize, u32, usize)>,
    places: Vec<PagePlace<'a>>,
    /// Each one's labels and instruction, and its place.
    words: Vec<(Vec<String>, u32)>,
    /// Each one's parent and function, and whether it is waiting.
    stacks: Vec<(NodeId, Option<u32>, bool)>,
    work: Counts<'a>,
    waiting: Counts<'a>,
    worst: Option<Counts<'a>>,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    text: &'a str,
}

/// A file, and a first and last line in it.
#[derive(Serialize)]
struct Extent(usize, u32, u32);

/// Its own line, all its lines, and its inlined functions, outermost first.
#[derive(Serialize)]
struct PagePlace<'a>(Option<usize>, Vec<usize>, &'a [usize]);

#[derive(Serialize)]
struct Counts<'a> {
    words: &'a [u64],
    /// Self and total, for each function and then each line.
    costs: Vec<(u64, u64)>,
    stacks: &'a [u64],
    calls: &'a [u64],
}

impl<'a> Counts<'a> {
    fn new(figures: &'a Figures, code: &Index) -> Self {
        Counts {
            words: &figures.words[..code.length],
            costs: figures.costs.iter().map(|it| (it.self_cycles, it.total_cycles)).collect(),
            stacks: &figures.stacks,
            calls: &figures.calls,
        }
    }
}

/// The files that the page shows, in order.
struct Files<'a>(Vec<FileId>, &'a Sources);

impl<'a> Files<'a> {
    fn new(code: &Index, sources: &'a Sources) -> Self {
        let defining = code.definitions.iter().map(|it| it.span.file);
        let files: BTreeSet<_> = code.lines.iter().map(|it| it.file).chain(defining).collect();
        Files(files.into_iter().collect(), sources)
    }

    fn index(&self, file: FileId) -> usize {
        self.0.partition_point(|&other| other < file)
    }

    fn extent(&self, span: Span) -> Extent {
        let last = Span { start: span.end.saturating_sub(1).max(span.start), ..span };
        Extent(self.index(span.file), self.1.line(span), self.1.line(last))
    }

    fn texts(&self) -> Vec<File<'a>> {
        self.0.iter().map(|&it| File { name: self.1.name(it), text: self.1.text(it) }).collect()
    }
}

pub(crate) fn page(profile: &Profile, listing: &Listing) -> String {
    let Profile { code, tally, sources, report, .. } = profile;
    let files = Files::new(code, sources);
    let definitions = code.definitions.iter();
    let page = Page {
        program: &report.program,
        clock_hz: report.clock_hz,
        other_stacks_cycles: report.other_stacks_cycles,
        frames: report.frames.as_ref(),
        bars: &tally.frames.timeline.bars,
        files: files.texts(),
        functions: &code.functions,
        definitions: definitions
            .map(|it| (it.function.0, files.extent(it.span), it.may_be_tuned))
            .collect(),
        rolled: code.rolled.iter().map(|&span| files.extent(span)).collect(),
        lines: code.lines.iter().map(|it| (files.index(it.file), it.number, it.function)).collect(),
        places: code.places.iter().map(|it| place(code, it)).collect(),
        words: words(code, listing),
        stacks: tally
            .stacks
            .nodes
            .iter()
            .map(|it| (it.parent, it.function, it.is_waiting))
            .collect(),
        work: Counts::new(&profile.work, code),
        waiting: Counts::new(&profile.waiting, code),
        worst: profile.worst.as_ref().map(|figures| Counts::new(figures, code)),
    };
    // With no `<` in it, no text of the user's can end the script or open a comment.
    let data = serde_json::to_string(&page).expect("a page is plain data").replace('<', "\\u003c");
    format!(
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        script = SCRIPT,
        data = data,
    )
}

fn place<'a>(code: &'a Index, place: &Attribution) -> PagePlace<'a> {
    let lines = place.owners.iter().filter_map(|it| it.checked_sub(code.functions.len()));
    PagePlace(place.line, lines.collect(), &code.nestings[place.nesting].functions)
}

fn words(code: &Index, listing: &Listing) -> Vec<(Vec<String>, u32)> {
    let text = |lines: &[Line]| {
        let shown = lines.iter().filter(|line| !matches!(line, Line::Comment(_)));
        shown.map(|line| line.to_string().trim_start().to_owned()).collect()
    };
    let texts = listing.lines.split_inclusive(Line::is_instruction).map(text);
    texts.zip(code.words[..code.length].iter().map(|word| word.place)).collect()
}
