//! The debug map, laid out for quick look-ups while the program runs.

use hack_asm::ROM_WORDS;
use hack_asm::debug::{CallMark, DebugMap, Flow, FunctionId, SiteId, When};
use hack_source::{FileId, Sources};
use rustc_hash::FxHashMap;

/// A line of source. `function` is the first that has code on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceLine {
    pub file: FileId,
    pub number: u32,
    pub function: usize,
}

/// What the words of one site belong to.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    /// An index into [`Code::nestings`].
    pub nesting: usize,
    pub function: usize,
    /// An index into [`Code::lines`].
    pub line: Option<usize>,
    /// Each function and line of the inlined chain, once: functions by their index, and lines by
    /// theirs plus the number of functions.
    pub owners: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub place: u32,
    /// How many words from here on have the same nesting, up to one that may end a frame.
    pub stretch: u32,
    pub flow: Flow,
    /// Whether a frame ends here if the word jumps, and if it does not.
    pub ends_frame_taken: bool,
    pub ends_frame_untaken: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Code {
    pub functions: Vec<String>,
    pub lines: Vec<SourceLine>,
    /// Chains of inlined functions, outermost first.
    pub nestings: Vec<Vec<usize>>,
    pub places: Vec<Place>,
    /// All 32,768.
    pub words: Vec<Word>,
    /// How many of `words` the program has.
    pub length: usize,
    pub calls: Vec<CallMark>,
}

/// The indexes given out so far.
#[derive(Default)]
struct Known {
    lines: FxHashMap<(FileId, u32), usize>,
    nestings: FxHashMap<Vec<usize>, usize>,
    places: FxHashMap<SiteId, u32>,
}

impl Code {
    pub fn new(map: &DebugMap, sources: &Sources, frame_end: Option<FunctionId>) -> Code {
        let mut code = Code { functions: map.functions.clone(), ..Code::default() };
        // Whatever the map leaves out goes to a function, a nesting and a place of its own.
        let unmapped = code.functions.len();
        code.functions.push("(unmapped)".to_owned());
        code.nestings.push(vec![unmapped]);
        code.places.push(Place {
            nesting: 0,
            function: unmapped,
            line: None,
            owners: vec![unmapped],
        });
        let blank = Word {
            place: 0,
            stretch: 1,
            flow: Flow::Plain,
            ends_frame_taken: false,
            ends_frame_untaken: false,
        };
        let mut known = Known::default();
        for word in map.words.iter().take(ROM_WORDS) {
            let place = code.intern(word.site, map, sources, &mut known);
            code.words.push(Word { place, flow: word.flow, ..blank });
        }
        code.length = code.words.len();
        code.calls = if map.calls.is_empty() { code.label_marks() } else { map.calls.clone() };
        code.words.resize(ROM_WORDS, blank);
        for mark in code.calls.iter().filter(|mark| Some(mark.function) == frame_end) {
            let word = &mut code.words[usize::from(mark.address)];
            word.ends_frame_taken |= mark.when != When::NotTaken;
            word.ends_frame_untaken |= mark.when != When::Taken;
        }
        for address in (0..ROM_WORDS - 1).rev() {
            let word = code.words[address];
            if code.place(address).nesting == code.place(address + 1).nesting
                && !(word.ends_frame_taken || word.ends_frame_untaken)
            {
                code.words[address].stretch += code.words[address + 1].stretch;
            }
        }
        code
    }

    pub fn place(&self, address: usize) -> &Place {
        &self.places[self.words[address].place as usize]
    }

    fn intern(
        &mut self,
        site: SiteId,
        map: &DebugMap,
        sources: &Sources,
        known: &mut Known,
    ) -> u32 {
        if let Some(&place) = known.places.get(&site) {
            return place;
        }
        let (mut nesting, mut lines) = (Vec::new(), Vec::new());
        for site in map.chain(site) {
            let function = site.function.0 as usize;
            nesting.push(function);
            lines.push(site.span.map(|span| {
                let (file, number) = (span.file, sources.line(span));
                *known.lines.entry((file, number)).or_insert_with(|| {
                    self.lines.push(SourceLine { file, number, function });
                    self.lines.len() - 1
                })
            }));
        }
        let function = nesting[0];
        let mut owners = nesting.clone();
        owners.extend(lines.iter().flatten().map(|line| self.functions.len() + line));
        owners.sort_unstable();
        owners.dedup();
        nesting.reverse();
        let nesting = *known.nestings.entry(nesting).or_insert_with_key(|nesting| {
            self.nestings.push(nesting.clone());
            self.nestings.len() - 1
        });
        self.places.push(Place { nesting, function, line: lines[0], owners });
        *known.places.entry(site).or_insert(self.places.len() as u32 - 1)
    }

    /// Assembly has no calls, so a label counts each time that it is reached.
    fn label_marks(&self) -> Vec<CallMark> {
        let function = |address: usize| self.place(address).function;
        (0..self.length)
            .filter(|&address| address == 0 || function(address) != function(address - 1))
            .map(|address| CallMark {
                address: address as u16,
                when: When::Executed,
                function: FunctionId(function(address) as u32),
            })
            .collect()
    }
}
