//! Picks the code for one native function: all that has run, or the hottest part of it.

use std::collections::BinaryHeap;

use hack_platform::{ADDRESS_MASK, ROM_WORDS};
use rustc_hash::FxHashMap;

use super::profile::{Computed, Profile, direct_target};
use super::trace;
use super::tree::{End, Tree};
use crate::cpu::program::Program;
use crate::cpu::word::condition::{ALWAYS, NEVER};

/// Bounds the time and memory of one compilation.
const MOST_WORDS: usize = 36_000;
const MOST_TREES: usize = 2000;
/// Cells end here at the latest. Compilers keep their variables under it.
const HIGHEST_FLOOR: u16 = hack_platform::HEAP;

pub(super) struct Region {
    pub trees: Vec<Tree>,
    /// How often each tree's head has run.
    pub weights: Vec<f32>,
    /// For each ROM address, its tree's index, or `u16::MAX`.
    pub tree_at: Vec<u16>,
    /// Whether code that has run was left out.
    pub is_partial: bool,
}

/// The program's control flow, as far as the profile shows it.
pub(super) struct Flow<'a> {
    pub program: &'a Program,
    pub profile: &'a Profile,
    /// The number of ways into each word.
    ways_in: Vec<u16>,
    /// For each computed jump, where it has gone and how often.
    pub computed: FxHashMap<u16, Vec<(Computed, u32)>>,
    pub floor: u16,
}

impl<'a> Flow<'a> {
    fn new(program: &'a Program, profile: &'a Profile) -> Flow<'a> {
        let mut computed: FxHashMap<u16, Vec<_>> = FxHashMap::default();
        let mut edges = Vec::new();
        for (&jump, &count) in &profile.computed {
            computed.entry(jump.from).or_default().push((jump, count));
            edges.push((jump.from, jump.to));
        }
        for pc in program.loaded().filter(|&pc| profile.site(pc).runs > 0) {
            let word = program.word(pc);
            let condition = if word.is_constant() { NEVER } else { word.condition() };
            if condition != ALWAYS {
                edges.push((pc, (pc + 1) & ADDRESS_MASK));
            }
            if condition != NEVER {
                edges.extend(direct_target(program, pc).map(|to| (pc, to)));
            }
        }
        edges.sort_unstable();
        edges.dedup();
        let mut ways_in = vec![0u16; ROM_WORDS];
        for (_, to) in edges {
            ways_in[usize::from(to)] += 1;
        }
        Flow { program, profile, ways_in, computed, floor: choose_floor(program, profile) }
    }

    pub fn ways_in(&self, pc: u16) -> u16 {
        self.ways_in[usize::from(pc)]
    }

    /// Whether native code may run this word.
    pub fn is_live(&self, pc: u16) -> bool {
        self.profile.site(pc).runs > 0 && !self.program.needs_care(pc)
    }
}

/// The address that best parts the words named by `@cell` from those reached through pointers.
fn choose_floor(program: &Program, profile: &Profile) -> u16 {
    let mut gains = vec![0i64; usize::from(HIGHEST_FLOOR)];
    let mut a_is_known = false;
    for pc in program.loaded() {
        let (word, site) = (program.word(pc), profile.site(pc));
        if !word.is_constant()
            && let Some(gain) = gains.get_mut(usize::from(site.lowest))
        {
            let pointer_cost = if word.writes_m() { -4 } else { -1 };
            *gain += i64::from(site.runs) * if a_is_known { 1 } else { pointer_cost };
        }
        a_is_known = word.is_constant() || a_is_known && !word.writes_a();
    }
    let (mut total, mut best) = (0, (0, 0));
    for (floor, gain) in (1..).zip(gains) {
        total += gain;
        if total > best.0 {
            best = (total, floor);
        }
    }
    best.1
}

impl Region {
    /// `missed` is where native code is wanted most.
    pub fn grow(program: &Program, profile: &Profile, missed: &[u16]) -> Region {
        let flow = Flow::new(program, profile);
        let runs = |pc: u16| profile.site(pc).runs;
        let mut region = Region {
            trees: Vec::new(),
            weights: Vec::new(),
            tree_at: vec![u16::MAX; ROM_WORDS],
            is_partial: false,
        };
        let mut is_missed = vec![false; ROM_WORDS];
        for &pc in missed {
            is_missed[usize::from(pc)] = true;
        }
        let rank = |pc: u16| (is_missed[usize::from(pc)], runs(pc), !pc);
        let recurs =
            |pc: u16| runs(pc) > 1 || is_missed[usize::from(pc)] || profile.site(pc).is_entry;
        let live = || program.loaded().filter(|&pc| flow.is_live(pc) && recurs(pc));
        // Heads that a tree leads to, and words that become heads unless a tree takes them in.
        let mut wanted: BinaryHeap<_> =
            live().filter(|&pc| profile.site(pc).is_entry).map(rank).collect();
        let mut spare: BinaryHeap<_> =
            live().filter(|&pc| flow.ways_in(pc) != 1).map(rank).collect();
        // A loop that was never seen being entered has no join.
        let mut orphans = missed.iter().copied().chain(live());
        let mut placed = vec![false; ROM_WORDS];
        let mut words = 0;
        loop {
            let from_wanted = wanted.peek() >= spare.peek();
            let next = if from_wanted { wanted.pop() } else { spare.pop() };
            let Some(head) = next.map(|(_, _, pc)| !pc).or_else(|| orphans.next()) else { break };
            let is_needed = from_wanted && next.is_some() || !placed[usize::from(head)];
            if !is_needed || region.tree_at[usize::from(head)] != u16::MAX || !flow.is_live(head) {
                continue;
            }
            if words >= MOST_WORDS || region.trees.len() >= MOST_TREES {
                region.is_partial = true;
                break;
            }
            let (tree, dispatched) = trace::grow(&flow, head, &mut placed);
            wanted.extend(dispatched.into_iter().filter(|&pc| recurs(pc)).map(rank));
            tree.body.for_each(&mut |body| {
                if let End::Goto(to) = body.end {
                    wanted.push(rank(to));
                }
            });
            words += tree.words;
            region.tree_at[usize::from(head)] = region.trees.len() as u16;
            region.weights.push(runs(head) as f32);
            region.trees.push(tree);
        }
        region
    }

    /// The tree that `end` is known to lead to.
    pub fn successor(&self, end: End) -> Option<usize> {
        let End::Goto(head) = end else { return None };
        Some(usize::from(self.tree_at[usize::from(head)])).filter(|&tree| tree < self.trees.len())
    }
}
