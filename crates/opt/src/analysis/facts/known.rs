//! What holds at one point of a function: ranges, and how far registers lie apart.

use rustc_hash::FxHashMap;

use super::Operands;
use crate::analysis::range::{Gap, Range};
use crate::ir::{BlockId, Reg, Test, Val, mirrored};

enum Undo {
    Range(Reg, Range),
    Gap((Reg, Reg), Gap),
}

/// A value that is `root + offset`, with no wrapping.
#[derive(Clone, Copy)]
struct Term {
    range: Range,
    root: Option<Reg>,
    offset: i32,
}

pub struct Known {
    ranges: Vec<Range>,
    /// Each register as another plus a constant, which may wrap.
    sums: Vec<(Reg, i16)>,
    /// For `a | b` the two, and for `a & mask` the first: each with the bits that it passes on.
    sources: Vec<[Option<(Val, u16)>; 2]>,
    /// The lower register less the higher.
    gaps: FxHashMap<(Reg, Reg), Gap>,
    /// Each with the block below which it holds.
    undo: Vec<(BlockId, Undo)>,
}

impl Known {
    pub fn new(regs: usize) -> Known {
        let sums = (0..regs as u32).map(|reg| (Reg(reg), 0)).collect();
        Known {
            ranges: vec![Range::ANY; regs],
            sums,
            sources: vec![[None; 2]; regs],
            gaps: FxHashMap::default(),
            undo: Vec::new(),
        }
    }

    pub fn define(&mut self, reg: Reg, range: Range) {
        (self.ranges[reg.index()], self.sums[reg.index()]) = (range, (reg, 0));
    }

    /// Adds that `reg` is `from + more`.
    pub fn define_sum(&mut self, reg: Reg, from: Val, more: i16) {
        if let Val::Reg(from) = from {
            let (root, offset) = self.sums[from.index()];
            self.sums[reg.index()] = (root, offset.wrapping_add(more));
        }
    }

    pub fn define_bits(&mut self, reg: Reg, sources: [Option<(Val, u16)>; 2]) {
        self.sources[reg.index()] = sources;
    }

    /// Takes it that `value` has no ones outside `ones`, as after `(x & -512) = 0`.
    fn limit_bits(&mut self, owner: BlockId, value: Val, ones: u16, depth: u8) {
        let Some(reg) = value.reg().filter(|_| depth > 0) else { return };
        let range = Range::new(i16::MIN.into(), i16::MAX.into(), ones);
        range.into_iter().for_each(|range| self.narrow(owner, value, range));
        for (source, passed) in self.sources[reg.index()].into_iter().flatten() {
            self.limit_bits(owner, source, ones | !passed, depth - 1);
        }
    }

    /// How many assumptions are in force.
    pub fn depth(&self) -> usize {
        self.undo.len()
    }

    /// Takes back assumptions, the latest first, while `is_over` says so of its owner and depth.
    pub fn retract(&mut self, is_over: impl Fn(BlockId, usize) -> bool) {
        loop {
            let depth = self.depth();
            match self.undo.pop_if(|(owner, _)| is_over(*owner, depth)) {
                Some((_, Undo::Range(reg, old))) => self.ranges[reg.index()] = old,
                Some((_, Undo::Gap(pair, Gap::ANY))) => drop(self.gaps.remove(&pair)),
                Some((_, Undo::Gap(pair, old))) => drop(self.gaps.insert(pair, old)),
                None => break,
            }
        }
    }

    fn term(&self, value: Val) -> Term {
        let reg = match value {
            Val::Const(value) => return Term { range: Range::only(value), root: None, offset: 0 },
            Val::Reg(reg) => reg,
        };
        let (range, (root, offset)) = (self.ranges[reg.index()], self.sums[reg.index()]);
        let exact = |range| Term { range, root: Some(root), offset: offset.into() };
        if root == reg {
            return exact(range);
        }
        match self.ranges[root.index()].shifted(offset.into()) {
            Some(by_root) => exact(range.meet(by_root).unwrap_or(range)),
            None if range.shifted(-i32::from(offset)).is_some() => exact(range),
            None => Term { range, root: Some(reg), offset: 0 },
        }
    }

    pub fn range(&self, value: Val) -> Range {
        self.term(value).range
    }

    pub fn operands(&self, a: Val, b: Val) -> Operands {
        let (a, b) = (self.term(a), self.term(b));
        let by_ranges = Gap::between(a.range, b.range);
        let by_roots = a.root.zip(b.root).map(|(x, y)| self.gap(x, y).shifted(a.offset - b.offset));
        let gap = by_roots.and_then(|gap| gap.meet(by_ranges)).unwrap_or(by_ranges);
        Operands { a: a.range, b: b.range, gap }
    }

    fn gap(&self, a: Reg, b: Reg) -> Gap {
        match a.cmp(&b) {
            std::cmp::Ordering::Equal => Gap::ZERO,
            std::cmp::Ordering::Less => self.gaps.get(&(a, b)).copied().unwrap_or(Gap::ANY),
            std::cmp::Ordering::Greater => self.gap(b, a).negated(),
        }
    }

    /// Takes it that `value` lies in `range`, in `owner` and below.
    pub fn narrow(&mut self, owner: BlockId, value: Val, range: Range) {
        let Val::Reg(reg) = value else { return };
        let narrow = |known: &mut Known, reg: Reg, range: Range| {
            let old = known.ranges[reg.index()];
            if let Some(new) = old.meet(range).filter(|&new| new != old) {
                known.ranges[reg.index()] = new;
                known.undo.push((owner, Undo::Range(reg, old)));
            }
        };
        narrow(self, reg, range);
        let Term { range, root, offset } = self.term(value);
        if let Some((root, range)) = root.filter(|&root| root != reg).zip(range.shifted(-offset)) {
            narrow(self, root, range);
        }
    }

    /// Takes it that the comparison holds, in `owner` and below; false if it cannot.
    pub fn assume(&mut self, owner: BlockId, test: Test, [a, b]: [Val; 2]) -> bool {
        let known = self.operands(a, b);
        let Some(gap) = known.gap.given(test) else { return false };
        let test = gap.orderings();
        let narrowed = (known.a.given(test, known.b), known.b.given(mirrored(test), known.a));
        let (Some(a_range), Some(b_range)) = narrowed else { return false };
        self.narrow(owner, a, a_range);
        self.narrow(owner, b, b_range);
        if (test, b) == (Test::Eq, Val::Const(0)) {
            self.limit_bits(owner, a, 0, 4);
        }
        let (a, b) = (self.term(a), self.term(b));
        if let Some((x, y)) = a.root.zip(b.root).filter(|(x, y)| x != y) {
            let gap = gap.shifted(b.offset - a.offset);
            let (pair, gap) = if x < y { ((x, y), gap) } else { ((y, x), gap.negated()) };
            let old = self.gap(pair.0, pair.1);
            self.gaps.insert(pair, gap.meet(old).unwrap_or(gap));
            self.undo.push((owner, Undo::Gap(pair, old)));
        }
        true
    }
}
