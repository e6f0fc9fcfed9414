//! A linked program as a list of items, between any two of which A holds nothing of use.

use hack_asm::debug::{Flow, FunctionId, VisitId, When};
use hack_asm::{Comp, Compute, Dest, Jump, Line, predefined};
use hack_platform::{HEAP, STATICS};
use rustc_hash::FxHashMap;

/// An index into [`Code::labels`].
pub type Label = usize;
/// An index into [`Code::phrases`].
pub type PhraseId = usize;
/// An index into [`Code::regions`].
pub type RegionId = usize;

/// A call in the source that is counted if a word jumps, or if it does not.
pub type Fork = (When, FunctionId);

pub const JUMP: Compute = Compute::branch(Comp::Zero, Jump::Always);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ins {
    /// An index into [`Code::operands`].
    Load(usize),
    Address(Label),
    Do(Compute, Flow),
}

impl Ins {
    pub const fn assign(dest: Dest, comp: Comp) -> Ins {
        Ins::Do(Compute::assign(dest, comp), Flow::Plain)
    }
}

/// Instructions that stay together. Only the last may jump.
#[derive(Clone, Debug, Default)]
pub struct Phrase {
    pub words: Vec<Ins>,
    pub forks: Vec<Fork>,
    pub reads_d: bool,
    pub writes_d: bool,
    /// The RAM words that it uses at addresses that are known.
    pub cells: Vec<u16>,
    /// Those of them that it writes.
    pub written: Vec<u16>,
    /// Whether a run may stop at it, so that a backtrace is wanted.
    pub may_stop: bool,
}

impl Phrase {
    pub fn jump(&self) -> Jump {
        match self.words.last() {
            Some(Ins::Do(compute, _)) => compute.jump,
            _ => Jump::Never,
        }
    }

    pub fn flow(&self) -> Flow {
        match self.words.last() {
            Some(&Ins::Do(_, flow)) => flow,
            _ => Flow::Plain,
        }
    }

    /// The label and the instruction, if it is no more than a jump to a label.
    pub fn branch(&self) -> Option<(Label, Compute)> {
        match self.words[..] {
            [Ins::Address(to), Ins::Do(how, _)]
                if how.jump != Jump::Never && !how.comp.reads_a() =>
            {
                Some((to, how))
            }
            _ => None,
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = Label> {
        self.words.iter().filter_map(|ins| match *ins {
            Ins::Address(label) => Some(label),
            _ => None,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Label(Label),
    /// An index into [`Code::comments`].
    Comment(usize),
    /// One of the map's probes, which is at the next word.
    Probe(usize),
    /// A call in the source is counted at the next word, before which there is no label.
    Count(FunctionId),
    Phrase(PhraseId),
    /// `@back D=A @to 0;JMP (back)`. That of a fragment is no call to the profiler.
    Call {
        to: Label,
        is_fragment: bool,
    },
}

pub const CALL_WORDS: usize = 4;

/// What an item stands for in one visit to its region.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub visit: Option<VisitId>,
    /// The old addresses of the words that its first and its last word are noted as.
    pub first: usize,
    pub last: usize,
    /// The visit that its jump begins.
    pub starts: Option<VisitId>,
}

impl Origin {
    /// For new words that come before the item.
    pub fn at_first(self) -> Origin {
        Origin { last: self.first, starts: None, ..self }
    }

    /// For new words that come after it.
    pub fn at_last(self) -> Origin {
        Origin { first: self.last, starts: None, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub op: Op,
    /// Where a call returns to.
    pub back: Label,
    pub region: RegionId,
    /// One for each visit, in the same order throughout a region. Only words have them.
    pub origins: Vec<Origin>,
    /// Whether it must stay as and where it is.
    pub is_fixed: bool,
    /// Whether what D holds before it may be used.
    pub needs_d: bool,
    /// Whether it is the store with which a fragment starts.
    pub is_early: bool,
}

impl Item {
    pub fn new(op: Op, region: RegionId, origins: Vec<Origin>) -> Item {
        Item { op, back: 0, region, origins, is_fixed: false, needs_d: true, is_early: false }
    }
}

/// How the value in a fragment's cell comes about, in one visit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    /// It is the return address of the call that starts the visit, once that is placed.
    Called(Label),
    /// It is the return address of the fragment that ends by going here.
    Passed,
    Tagged(u16),
    Unmarked,
}

#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub region: RegionId,
    pub from: Option<VisitId>,
    pub arrival: Arrival,
}

/// A function or a fragment.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Where a fragment starts.
    pub entry: Option<Label>,
    /// The RAM word that tells a fragment's visits apart.
    pub cell: Option<u16>,
    /// Whether that word holds a return address.
    pub has_caller: bool,
    /// Whether it is `Sys.error`, after whose start no caller is needed again.
    pub is_fatal: bool,
}

/// The way into a function or fragment for one who has stored the return address already.
#[derive(Clone, Copy, Debug)]
pub struct SideDoor {
    pub cell: u16,
    pub label: Label,
}

#[derive(Clone, Debug)]
pub struct LabelInfo {
    pub name: String,
    pub region: RegionId,
    pub side_door: Option<SideDoor>,
}

#[derive(Debug, Default)]
pub struct Code {
    pub items: Vec<Item>,
    pub labels: Vec<LabelInfo>,
    pub regions: Vec<Region>,
    pub visits: Vec<Visit>,
    pub comments: Vec<String>,
    /// The A-instructions that name no label.
    pub operands: Vec<Line>,
    pub phrases: Vec<Phrase>,
    operand_ids: FxHashMap<Line, usize>,
    phrase_ids: FxHashMap<(Vec<Ins>, Vec<Fork>), PhraseId>,
}

impl Code {
    pub fn new_label(&mut self, name: String, region: RegionId) -> Label {
        self.labels.push(LabelInfo { name, region, side_door: None });
        self.labels.len() - 1
    }

    /// A label that is named by its purpose and a number.
    pub fn numbered_label(&mut self, purpose: &str, region: RegionId) -> Label {
        self.new_label(format!("${purpose}.{}", self.labels.len()), region)
    }

    pub fn side_door_label(&mut self, entry: Label) -> Label {
        let LabelInfo { name, region, .. } = &self.labels[entry];
        self.new_label(format!("{name}$entered"), *region)
    }

    pub fn load(&mut self, line: &Line) -> Ins {
        Ins::Load(self.operand_ids.get(line).copied().unwrap_or_else(|| {
            self.operands.push(line.clone());
            self.operand_ids.insert(line.clone(), self.operands.len() - 1);
            self.operands.len() - 1
        }))
    }

    /// What an A-instruction loads, if that is known before the program is assembled.
    pub fn value(&self, operand: usize) -> Option<u16> {
        match &self.operands[operand] {
            Line::Number(number) => Some(*number),
            Line::Symbol(name) => predefined(name),
            _ => None,
        }
    }

    pub fn phrase(&mut self, words: &[Ins]) -> Op {
        self.forking_phrase(words, &[])
    }

    pub fn forking_phrase(&mut self, words: &[Ins], forks: &[Fork]) -> Op {
        let key = (words.to_vec(), forks.to_vec());
        Op::Phrase(self.phrase_ids.get(&key).copied().unwrap_or_else(|| {
            self.phrases.push(Phrase { forks: key.1.clone(), ..self.described(words) });
            self.phrase_ids.insert(key, self.phrases.len() - 1);
            self.phrases.len() - 1
        }))
    }

    fn described(&self, words: &[Ins]) -> Phrase {
        let mut phrase = Phrase { words: words.to_vec(), ..Phrase::default() };
        let mut a = None;
        for &ins in words {
            a = match ins {
                Ins::Load(operand) => self.value(operand),
                Ins::Address(_) => None,
                Ins::Do(Compute { dest, comp, .. }, _) => {
                    phrase.reads_d |= comp.reads_d() && !phrase.writes_d;
                    phrase.writes_d |= dest.writes(Dest::D);
                    if comp.reads_m() || dest.writes(Dest::M) {
                        phrase.cells.extend(a);
                        phrase.written.extend(a.filter(|_| dest.writes(Dest::M)));
                        phrase.may_stop |= a.is_none_or(|address| address >= HEAP);
                    }
                    match comp {
                        _ if !dest.writes(Dest::A) => a,
                        Comp::APlusOne => a.map(|a| a.wrapping_add(1)),
                        Comp::AMinusOne => a.map(|a| a.wrapping_sub(1)),
                        _ => None,
                    }
                }
            };
        }
        phrase
    }

    /// `@cell`, and then `words`.
    pub fn at_cell(&mut self, cell: u16, words: &[Ins]) -> Op {
        let line =
            if cell < STATICS { Line::Symbol(format!("R{cell}")) } else { Line::Number(cell) };
        let load = self.load(&line);
        self.phrase(&[&[load], words].concat())
    }

    pub fn goto(&mut self, to: Label) -> Op {
        self.phrase(&[Ins::Address(to), Ins::Do(JUMP, Flow::Plain)])
    }

    pub fn phrase_of(&self, op: Op) -> Option<&Phrase> {
        if let Op::Phrase(id) = op { Some(&self.phrases[id]) } else { None }
    }

    /// Where `op` goes, if it jumps to a label and does nothing else.
    pub fn goto_target(&self, op: Op) -> Option<Label> {
        let phrase = self.phrase_of(op)?;
        let is_plain = phrase.flow() == Flow::Plain && phrase.forks.is_empty();
        phrase.branch().filter(|&(_, how)| how == JUMP && is_plain).map(|(to, _)| to)
    }

    /// Whether the next item never runs straight after `op`.
    pub fn is_final(&self, op: Op) -> bool {
        self.phrase_of(op).is_some_and(|phrase| phrase.jump() == Jump::Always)
    }

    pub fn size(&self, op: Op) -> usize {
        match op {
            Op::Phrase(id) => self.phrases[id].words.len(),
            Op::Call { .. } => CALL_WORDS,
            _ => 0,
        }
    }

    /// The labels that `op` jumps to or loads, but for a call's own.
    pub fn mentions(&self, op: Op) -> impl Iterator<Item = Label> {
        let callee = if let Op::Call { to, .. } = op { Some(to) } else { None };
        self.phrase_of(op).into_iter().flat_map(Phrase::labels).chain(callee)
    }

    pub fn mention_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.labels.len()];
        let labels = self.items.iter().flat_map(|item| self.mentions(item.op));
        labels.for_each(|label| counts[label] += 1);
        counts
    }
}
