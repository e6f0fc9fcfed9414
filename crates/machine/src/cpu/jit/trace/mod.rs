//! Grows a tree from its head: which paths to follow, and where to stop.

mod merge;

use hack_platform::ADDRESS_MASK;

use super::profile::direct_target;
use super::region::Flow;
use super::symbolic::{Jump, Scope, State};
use super::tree::{Body, End, Exit, Op, RamAccess, Tree, drop_dead_stores};
use super::value::{Test, Value, Values};
use crate::cpu::countdown::Countdown;
use crate::cpu::word::condition::{ALWAYS, NEVER, NOT_EQUAL};

/// Past these sizes a path ends at the next jump, and past the two after them, at once.
const ROOMY_TREE: usize = 500;
const ROOMY_PATH: u32 = 300;
const MOST_WORDS: usize = 1500;
const LONGEST_PATH: u32 = 700;
const DEEPEST_BRANCH: u32 = 24;
/// The size of a routine that is copied into its callers.
const SHORT_ROUTINE: u32 = 130;
/// How far past a join a known branch is worth copying for.
const THREADING_REACH: u32 = 28;
/// A side path with less than this share of the runs keeps its checks to itself.
const RARE: f32 = 0.02;
const MOST_GUESSED_TARGETS: usize = 4;

/// One path under way.
#[derive(Clone)]
struct Path {
    state: State,
    chance: f32,
    depth: u32,
    /// The last jump taken.
    via: Option<u16>,
    /// Set until the computed jump that ends a short routine.
    in_routine: bool,
    /// Joins are crossed until this many cycles have run.
    committed_until: u32,
    /// The cycle counts after the last word that could jump, that had to, and that had to and
    /// computed its target.
    branched_at: u32,
    leapt_at: u32,
    returned_at: u32,
}

struct Tracer<'a> {
    flow: &'a Flow<'a>,
    scope: Scope,
    head: u16,
    placed: &'a mut [bool],
    words: usize,
    dispatched: Vec<u16>,
}

/// The tree from `head`, and the addresses that its dispatches have been seen to reach. Marks the
/// words that it takes in as `placed`.
pub(super) fn grow(flow: &Flow, head: u16, placed: &mut [bool]) -> (Tree, Vec<u16>) {
    let mut values = Values::default();
    let (a, d) = (values.input(), values.input());
    let scope = Scope { values, windows: Vec::new(), floor: flow.floor };
    let mut tracer = Tracer { flow, scope, head, placed, words: 0, dispatched: Vec::new() };
    let body = tracer.body(Path {
        state: State::new(head, Value::of(a), Value::of(d)),
        chance: 1.0,
        depth: 0,
        via: None,
        in_routine: false,
        committed_until: 0,
        branched_at: 0,
        leapt_at: 0,
        returned_at: 0,
    });
    let Tracer { scope: Scope { values, windows, .. }, words, dispatched, .. } = tracer;
    let mut tree = Tree { head, a: Some(a), d: Some(d), values, windows, body, words };
    (tree.a, tree.d) = (tree.a.filter(|&a| tree.uses(a)), tree.d.filter(|&d| tree.uses(d)));
    (tree, dispatched)
}

impl Tracer<'_> {
    fn body(&mut self, path: Path) -> Body {
        self.body_from(path, None)
    }

    /// A body that starts with a jump to `target`, if there is one.
    fn body_from(&mut self, mut path: Path, mut target: Option<Value>) -> Body {
        let (chance, mut ops) = (path.chance, Vec::new());
        let (end, exit) = loop {
            if let Some(target) = target.take()
                && !self.jump(&mut path, target, &mut ops)
            {
                break (End::Dispatch, Exit { pc: target, ..path.state.exit() });
            }
            if let Some(end) = self.reason_to_end(&mut path) {
                break (end, path.state.exit());
            }
            let pc = path.state.pc;
            if let Some(wait) = Countdown::at(self.flow.program, pc) {
                self.leave_long_wait(wait, &mut path, &mut ops);
            }
            let Some(jump) = self.step(&mut path.state, &mut ops) else {
                break (End::Leave, path.state.exit());
            };
            self.words += 1;
            self.placed[usize::from(pc)] = true;
            if jump.test.condition != NEVER {
                path.branched_at = path.state.cycles;
            }
            path.state.forget_old_cells();
            target = match jump.test.outcome() {
                Some(taken) => taken.then_some(jump.target),
                None if self.merge_arms(&mut path, pc, jump, &mut ops) => None,
                None => self.branch(&mut path, pc, jump, &mut ops),
            };
        };
        drop_dead_stores(&mut ops, &self.scope.windows);
        Body { ops, end, exit, chance, chance_of_end: path.chance }
    }

    fn step(&mut self, state: &mut State, ops: &mut Vec<Op>) -> Option<Jump> {
        let (word, site) = (self.flow.program.word(state.pc), self.flow.profile.site(state.pc));
        state.step(word, site, &mut self.scope, ops)
    }

    fn reason_to_end(&mut self, path: &mut Path) -> Option<End> {
        let State { pc, cycles, .. } = path.state;
        if !self.flow.is_live(pc) {
            return Some(End::Leave);
        }
        if cycles == 0 {
            return None;
        }
        let is_full = self.words >= MOST_WORDS || cycles >= LONGEST_PATH;
        if pc == self.head || is_full || path.depth > DEEPEST_BRANCH {
            return Some(End::Goto(pc));
        }
        if path.in_routine || cycles < path.committed_until {
            return None;
        }
        let is_shared = self.flow.ways_in(pc) > 1 || self.flow.profile.site(pc).is_entry;
        if !is_shared && path.branched_at != cycles {
            return None;
        }
        if path.leapt_at == cycles && path.returned_at != cycles && self.starts_short_routine(pc) {
            path.in_routine = true;
            return None;
        }
        let runs = |pc: u16| self.flow.profile.site(pc).runs as f32;
        let passes = path.chance * runs(self.head);
        let owns = !self.placed[usize::from(pc)] && passes + 2.0 >= 0.6 * runs(pc);
        let has_room = self.words < ROOMY_TREE && cycles < ROOMY_PATH;
        if owns && !is_shared && has_room {
            return None;
        }
        if passes >= 4.0
            && (has_room || path.returned_at == cycles)
            && let Some(decided) = self.next_decided_branch(&path.state)
        {
            path.committed_until = decided;
            return None;
        }
        Some(End::Goto(pc))
    }

    /// Whether all paths from `pc` soon end in a computed jump.
    fn starts_short_routine(&self, pc: u16) -> bool {
        let mut pending = vec![pc];
        for _ in 0..SHORT_ROUTINE {
            let Some(pc) = pending.pop() else { return true };
            if !self.flow.is_live(pc) {
                continue;
            }
            let word = self.flow.program.word(pc);
            let condition = if word.is_constant() { NEVER } else { word.condition() };
            if condition != NEVER {
                pending.extend(direct_target(self.flow.program, pc));
            }
            if condition != ALWAYS {
                pending.push((pc + 1) & ADDRESS_MASK);
            }
        }
        false
    }

    /// The cycle count after the next branch, if that is near and this path knows its outcome.
    fn next_decided_branch(&mut self, state: &State) -> Option<u32> {
        let (mut state, windows) = (state.fork(), self.scope.windows.len());
        let mut decided = None;
        for _ in 0..THREADING_REACH {
            let (pc, word) = (state.pc, self.flow.program.word(state.pc));
            let Some(jump) = self.step(&mut state, &mut Vec::new()) else { break };
            if word.is_constant() || word.condition() == NEVER {
                continue;
            }
            let (Some(_), Some(target)) = (jump.test.outcome(), jump.target.as_constant()) else {
                break;
            };
            if word.condition() != ALWAYS || direct_target(self.flow.program, pc).is_none() {
                // Following a loop's own test would unroll it turn after turn.
                let loops =
                    jump.test.outcome() == Some(true) && word.condition() != ALWAYS && target <= pc;
                decided = (!loops).then_some(state.cycles);
                break;
            }
            state.pc = target & ADDRESS_MASK;
        }
        self.scope.windows.truncate(windows);
        decided
    }

    /// Hands a countdown to the interpreter, which skips it, unless it is nearly over.
    fn leave_long_wait(&mut self, wait: Countdown, path: &mut Path, ops: &mut Vec<Op>) {
        let count = match wait.cell {
            None => path.state.d,
            Some(cell) if cell < self.scope.floor => {
                path.state.load(RamAccess::Cell(cell), &mut self.scope, ops)
            }
            Some(address) => path.state.load(RamAccess::Fixed(address), &mut self.scope, ops),
        };
        let value = self.scope.values.and(count, Value::constant(!127));
        let (end, exit) = (End::Leave, path.state.exit());
        let side = Body { ops: Vec::new(), end, exit, chance: 0.0, chance_of_end: 0.0 };
        ops.push(Op::Branch { test: Test { value, condition: NOT_EQUAL }, side });
    }

    /// Makes the rarer way of a conditional jump a side body. Gives the target if the path jumps.
    fn branch(&mut self, path: &mut Path, pc: u16, jump: Jump, ops: &mut Vec<Op>) -> Option<Value> {
        let site = self.flow.profile.site(pc);
        let taken = (site.taken as f32 / site.runs.max(1) as f32).min(1.0);
        let mostly_taken = taken > 0.5;
        let (test, side_target, target) = match mostly_taken {
            true => (jump.test.opposite(), None, Some(jump.target)),
            false => (jump.test, Some(jump.target), None),
        };
        let side = path.split_off(taken.min(1.0 - taken));
        ops.push(Op::Branch { test, side: self.body_from(side, side_target) });
        target
    }

    /// Takes the jump of the word just run. False if the path cannot tell where it goes.
    fn jump(&mut self, path: &mut Path, target: Value, ops: &mut Vec<Op>) -> bool {
        let from = path.state.pc.wrapping_sub(1) & ADDRESS_MASK;
        let via = path.via.replace(from);
        if self.flow.program.word(from).condition() == ALWAYS {
            path.leapt_at = path.state.cycles;
        }
        if direct_target(self.flow.program, from).is_none() {
            (path.in_routine, path.returned_at) = (false, path.state.cycles);
        }
        if let Some(target) = target.as_constant() {
            path.state.pc = target & ADDRESS_MASK;
            return true;
        }
        let targets = self.targets(from, via);
        let mut left: u32 = targets.iter().map(|target| target.1).sum();
        let guessed = if targets.len() <= MOST_GUESSED_TARGETS {
            targets.len()
        } else {
            let common = targets.iter().take_while(|target| target.1 >= left / 6);
            common.count().min(MOST_GUESSED_TARGETS)
        };
        self.dispatched.extend(targets[guessed..].iter().map(|target| target.0));
        for &(to, count) in &targets[..guessed] {
            let test = Test::equal(target, to);
            let arrive = |state: &mut State| {
                state.pc = to;
                if state.a == target {
                    state.a = Value::constant(to);
                }
            };
            if count == left {
                let (end, exit) = (End::Dispatch, Exit { pc: target, ..path.state.exit() });
                let side = Body { ops: Vec::new(), end, exit, chance: 0.0, chance_of_end: 0.0 };
                ops.push(Op::Branch { test: test.opposite(), side });
                arrive(&mut path.state);
                return true;
            }
            let mut side = path.split_off(count as f32 / left as f32);
            arrive(&mut side.state);
            ops.push(Op::Branch { test, side: self.body(side) });
            left -= count;
        }
        false
    }

    /// Where the computed jump at `from` has gone, with counts, the commonest first.
    fn targets(&self, from: u16, via: Option<u16>) -> Vec<(u16, u32)> {
        let all = self.flow.computed.get(&from).map_or(&[][..], Vec::as_slice);
        let via = via.filter(|&via| all.iter().any(|(jump, _)| jump.via == via));
        let mut targets: Vec<_> = (all.iter())
            .filter(|(jump, _)| via.is_none_or(|via| jump.via == via))
            .map(|&(jump, count)| (jump.to, count))
            .collect();
        targets.sort_unstable();
        targets.dedup_by(|next, first| {
            first.1 += if next.0 == first.0 { next.1 } else { 0 };
            next.0 == first.0
        });
        targets.sort_by_key(|target| !target.1);
        targets
    }
}

impl Path {
    /// A side path that takes `share` of this one's runs.
    fn split_off(&mut self, share: f32) -> Path {
        let (chance, depth) = (self.chance * share, self.depth + 1);
        self.chance -= chance;
        let state = if share < RARE { self.state.fork() } else { self.state.clone() };
        Path { state, chance, depth, ..*self }
    }
}
