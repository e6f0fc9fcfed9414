//! The debug map, laid out for quick look-ups while the program runs.

use hack_asm::debug::{
    CallMark, DebugMap, Definition, Flow, FunctionId, Meaning, Sharing, SiteId, When,
};
use hack_platform::ROM_WORDS;
use hack_source::{FileId, Sources, Span};
use rustc_hash::FxHashMap;

use crate::shared::{Choice, Slots, Visit};

/// A line of source. `function` is the first that has code on it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceLine {
    pub file: FileId,
    pub number: u32,
    pub function: usize,
    /// Whether other functions have code on it too.
    pub is_shared: bool,
}

/// A chain of inlined functions.
#[derive(Clone, Debug)]
pub(crate) struct Nesting {
    /// Outermost first.
    pub functions: Vec<usize>,
    /// Whether any of its words is on a shared line.
    pub shares_a_line: bool,
}

/// What the words of one site belong to.
#[derive(Clone, Debug)]
pub(crate) struct Attribution {
    /// An index into [`Index::nestings`].
    pub nesting: usize,
    pub function: usize,
    /// An index into [`Index::lines`].
    pub line: Option<usize>,
    /// Each function and line of the inlined chain, once: functions by their index, and lines by
    /// theirs plus the number of functions.
    pub owners: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Word {
    pub place: u32,
    /// That of its place.
    pub nesting: u32,
    /// How many words from here on have the same nesting, up to one that may end a frame, makes a
    /// call or starts a visit.
    pub stretch: u16,
    /// How many words from here on have the same place.
    pub same_place: u16,
    pub flow: Flow,
    /// Whether it may end a frame, or a call count depends on whether it jumps.
    pub has_mark: bool,
    /// Whether a frame ends here if the word jumps, and if it does not.
    pub ends_frame_taken: bool,
    pub ends_frame_untaken: bool,
    /// How to find the slot that stands in for it, if it is a fragment's.
    pub choice: Option<Choice>,
    pub starts: Option<Visit>,
}

#[derive(Debug, Default)]
pub(crate) struct Index {
    pub functions: Vec<String>,
    pub lines: Vec<SourceLine>,
    pub nestings: Vec<Nesting>,
    pub places: Vec<Attribution>,
    /// By slot: all 32,768, and then the meanings of shared ones.
    pub words: Vec<Word>,
    pub slots: Slots,
    /// How many of `words` the program has.
    pub length: usize,
    pub calls: Vec<CallMark>,
    pub definitions: Vec<Definition>,
    /// From the first statement to the last of each run that became a loop.
    pub rolled: Vec<Span>,
}

/// The indexes given out so far.
#[derive(Default)]
struct Known {
    lines: FxHashMap<(FileId, u32), usize>,
    nestings: FxHashMap<Vec<usize>, usize>,
    places: FxHashMap<SiteId, u32>,
}

impl Index {
    pub fn new(map: &DebugMap, sources: &Sources, frame_end: Option<FunctionId>) -> Index {
        let rolled = map.rolled.iter().map(|run| {
            run.statements
                .iter()
                .fold(run.span, |all, (_, it)| Span { end: all.end.max(it.end), ..all })
        });
        let mut code = Index {
            functions: map.functions.clone(),
            definitions: map.definitions.clone(),
            rolled: rolled.collect(),
            ..Index::default()
        };
        // Whatever the map leaves out goes to a function, a nesting and a place of its own.
        let unmapped = code.functions.len();
        code.functions.push("(unmapped)".to_owned());
        code.nestings.push(Nesting { functions: vec![unmapped], shares_a_line: false });
        code.places.push(Attribution {
            nesting: 0,
            function: unmapped,
            line: None,
            owners: vec![unmapped],
        });
        let blank = Word {
            place: 0,
            nesting: 0,
            stretch: 1,
            same_place: 1,
            flow: Flow::Plain,
            has_mark: false,
            ends_frame_taken: false,
            ends_frame_untaken: false,
            choice: None,
            starts: None,
        };
        let mut known = Known::default();
        for word in map.words.iter().take(ROM_WORDS) {
            let place = code.intern(word.site, map, sources, &mut known);
            let nesting = code.places[place as usize].nesting as u32;
            code.words.push(Word { place, nesting, flow: word.flow, ..blank });
        }
        let slots = Slots::new(&map.sharing);
        let intern = |it: &Meaning| code.intern(it.word.site, map, sources, &mut known);
        let places: Vec<u32> = slots.meanings.iter().map(intern).collect();
        for place in &code.places {
            let mut lines = place.owners.iter().filter_map(|it| it.checked_sub(unmapped + 1));
            code.nestings[place.nesting].shares_a_line |= lines.any(|at| code.lines[at].is_shared);
        }
        code.length = code.words.len();
        code.calls = if map.calls.is_empty() { code.label_marks() } else { map.calls.clone() };
        code.words.resize(ROM_WORDS, blank);
        code.note_marks(frame_end);
        code.add_slots(slots, &places, &map.sharing);
        code.measure_stretches();
        code
    }

    pub fn place(&self, slot: usize) -> &Attribution {
        &self.places[self.words[slot].place as usize]
    }

    /// The slot of the word at `address`, given the rank of each fragment's latest visit.
    #[inline]
    pub fn slot(&self, address: usize, ranks: &[u32]) -> usize {
        self.words[address].choice.map_or(address, |Choice { fragment, first }| {
            ROM_WORDS + self.slots.choices[(first + ranks[fragment as usize]) as usize] as usize
        })
    }

    pub fn address(&self, slot: usize) -> usize {
        slot.checked_sub(ROM_WORDS).map_or(slot, |at| self.slots.meanings[at].address.into())
    }

    /// How many functions and lines there are.
    pub fn owners(&self) -> usize {
        self.functions.len() + self.lines.len()
    }

    /// The function and the line whose own word this is.
    pub fn innermost_owners(&self, slot: usize) -> impl Iterator<Item = usize> {
        let place = self.place(slot);
        std::iter::once(place.function).chain(place.line.map(|line| self.functions.len() + line))
    }

    /// How many words of its own each owner has.
    pub fn sizes(&self) -> Vec<u64> {
        let mut sizes = vec![0; self.owners()];
        let owners = (0..self.length).flat_map(|address| self.innermost_owners(address));
        owners.for_each(|owner| sizes[owner] += 1);
        sizes
    }

    fn note_marks(&mut self, frame_end: Option<FunctionId>) {
        for mark in &self.calls {
            let word = &mut self.words[usize::from(mark.address)];
            let ends_frame = Some(mark.function) == frame_end;
            word.has_mark |= ends_frame || mark.when != When::Executed;
            word.ends_frame_taken |= ends_frame && mark.when != When::NotTaken;
            word.ends_frame_untaken |= ends_frame && mark.when != When::Taken;
        }
    }

    /// `places` are those of the slots' meanings.
    fn add_slots(&mut self, slots: Slots, places: &[u32], sharing: &Sharing) {
        for (meaning, &place) in slots.meanings.iter().zip(places) {
            let nesting = self.places[place as usize].nesting as u32;
            let starts = meaning.starts.map(|id| slots.visit(id));
            self.words.push(Word {
                place,
                nesting,
                starts,
                ..self.words[usize::from(meaning.address)]
            });
        }
        for meaning in sharing.meanings.iter().filter(|it| it.visit.is_none()) {
            self.words[usize::from(meaning.address)].starts =
                meaning.starts.map(|id| slots.visit(id));
        }
        slots.words().for_each(|(address, choice)| self.words[address].choice = Some(choice));
        self.slots = slots;
    }

    fn measure_stretches(&mut self) {
        for slot in (0..self.words.len() - 1).rev() {
            let visit = |slot: usize| Some(self.slots.meanings[slot.checked_sub(ROM_WORDS)?].visit);
            if self.address(slot) + 1 != self.address(slot + 1) || visit(slot) != visit(slot + 1) {
                continue;
            }
            let next = self.words[slot + 1];
            let word = &mut self.words[slot];
            let ends_frame = word.ends_frame_taken || word.ends_frame_untaken;
            let is_last = ends_frame || word.starts.is_some() || word.flow == Flow::Call;
            if word.nesting == next.nesting && !is_last {
                word.stretch += next.stretch;
            }
            if word.place == next.place {
                word.same_place += next.same_place;
            }
        }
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
                let index = *known.lines.entry((file, number)).or_insert_with(|| {
                    self.lines.push(SourceLine { file, number, function, is_shared: false });
                    self.lines.len() - 1
                });
                self.lines[index].is_shared |= self.lines[index].function != function;
                index
            }));
        }
        let function = nesting[0];
        let mut owners = nesting.clone();
        owners.extend(lines.iter().flatten().map(|line| self.functions.len() + line));
        owners.sort_unstable();
        owners.dedup();
        nesting.reverse();
        let nesting = *known.nestings.entry(nesting).or_insert_with_key(|nesting| {
            self.nestings.push(Nesting { functions: nesting.clone(), shares_a_line: false });
            self.nestings.len() - 1
        });
        self.places.push(Attribution { nesting, function, line: lines[0], owners });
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
