//! A guess at how often each block runs in a whole run of the program.

use super::calls::CallGraph;
use super::counted::{Sums, turns};
use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Block, BlockId, ENTRY, Exit, Function, Hint, Op, START, Unit};

/// The share of a branch's runs that each side gets. It is over a half, since either may be usual.
pub const SIDE: f32 = 0.7;
pub const GUESSED_TURNS: f32 = 8.0;
/// A loop that is entered once is the program's main loop, or has much to do. The more often one
/// is entered, the fewer turns it is given.
const OUTERMOST_TURNS: f32 = 1000.0;
/// The share of a block that is marked as rare.
const RARE: f32 = 0.02;
const MOST_RUNS: f32 = 1e15;

/// The runs of a loop's head, given those of its entry.
pub fn in_loop(entries: f32, turns: Option<f32>) -> f32 {
    let guess = f32::max(entries * GUESSED_TURNS, entries.min(entries.sqrt()) * OUTERMOST_TURNS);
    turns.map_or(guess, |turns| entries * turns).min(MOST_RUNS)
}

/// A function's shape, with how often each part runs.
pub struct Frequency {
    pub cfg: Cfg,
    pub loops: Loops,
    runs: Vec<f32>,
    /// For a header, the runs of the ways into its loop.
    entries: Vec<f32>,
    is_rare: Vec<bool>,
}

fn hint(block: &Block) -> impl Iterator<Item = Hint> {
    block
        .insts
        .iter()
        .filter_map(|inst| if let Op::Hint(hint) = inst.op { Some(hint) } else { None })
}

impl Frequency {
    pub fn of(function: &Function) -> Frequency {
        let cfg = Cfg::of(function);
        let loops = Loops::of(&cfg);
        let sums = (!loops.headers.is_empty()).then(|| Sums::of(function, &cfg));
        let count = function.blocks.len();
        let is_marked: Vec<bool> =
            function.blocks.iter().map(|it| hint(it).any(|it| it == Hint::Rare)).collect();
        let (mut runs, mut entries, mut is_rare) =
            (vec![0.0; count], vec![0.0_f32; count], vec![false; count]);
        entries[ENTRY.index()] = function.runs;
        for &id in &cfg.order {
            let (block, at) = (function.block(id), id.index());
            let mut own = entries[at];
            if id != ENTRY {
                own = own.min(runs[cfg.idom(id).index()]);
                is_rare[at] = is_marked[at] || cfg.entries(id).all(|pred| is_rare[pred.index()]);
            }
            if is_marked[at] {
                own *= RARE;
            }
            if id != ENTRY && matches!(block.exit, Exit::Stop(_)) {
                own = own.min(1.0);
            }
            entries[at] = own;
            if let Some(sums) = sums.as_ref().filter(|_| loops.innermost(id) == Some(id)) {
                let hinted = hint(block)
                    .find_map(|it| if let Hint::Turns(turns) = it { Some(turns) } else { None });
                let known = turns(function, &cfg, &loops, sums, id).or(hinted).map(f32::from);
                own = in_loop(own, known.or(is_rare[at].then_some(GUESSED_TURNS)));
            }
            runs[at] = own;
            let left =
                |to: BlockId| loops.around(id).take_while(|&it| !loops.contains(it, to)).last();
            let is_unusual = |to: BlockId| {
                is_marked[to.index()]
                    || left(to).is_some()
                    || matches!(function.block(to).exit, Exit::Stop(_))
            };
            let edges = block.exit.edges();
            let share = if edges.len() == 1 || edges.iter().any(|it| is_unusual(it.to)) {
                1.0
            } else {
                SIDE
            };
            for edge in edges.iter().filter(|edge| cfg.rank(edge.to) > cfg.rank(id)) {
                entries[edge.to.index()] +=
                    left(edge.to).map_or(own * share, |it| own.min(entries[it.index()]));
            }
        }
        Frequency { cfg, loops, runs, entries, is_rare }
    }

    pub fn runs(&self, block: BlockId) -> f32 {
        self.runs[block.index()]
    }

    /// The runs that count when code is copied for speed. A slow copy is not copied again.
    pub fn worth(&self, block: BlockId) -> f32 {
        if self.is_rare(block) { 0.0 } else { self.runs(block) }
    }

    /// How often the loop at `header` is entered.
    pub fn entries(&self, header: BlockId) -> f32 {
        self.entries[header.index()]
    }

    /// Whether it is reached only by way of a [`Hint::Rare`].
    pub fn is_rare(&self, block: BlockId) -> bool {
        self.is_rare[block.index()]
    }
}

/// Gives each function the runs of its calls.
pub fn estimate(unit: &mut Unit) {
    let calls = CallGraph::of(unit);
    let mut called = vec![0.0; unit.functions.len()];
    called[START.0 as usize] = 1.0;
    for group in calls.groups.iter().rev() {
        let outside = group.iter().map(|id| called[id.0 as usize]).sum();
        let runs = if calls.is_recursive(group[0]) { in_loop(outside, None) } else { outside };
        for &id in group {
            let function = unit.function_mut(id);
            function.runs = function.counted.unwrap_or(runs);
            if calls.callees(id).is_empty() {
                continue;
            }
            let frequency = Frequency::of(function);
            for &block in &frequency.cfg.order {
                for inst in &function.block(block).insts {
                    if let Op::Call(callee, _) = inst.op
                        && calls.callees(id).binary_search(&callee).is_ok()
                    {
                        called[callee.0 as usize] += frequency.runs(block);
                    }
                }
            }
        }
    }
}
