//! A run's counts. Their size depends on the program, and not on the length of the run.

use hack_asm::debug::Flow;
use hack_platform::ROM_WORDS;

use crate::counters::Counters;
use crate::frames::{Clock, Frames};
use crate::index::Index;
use crate::stacks::{NodeId, ROOT, Stacks};
use crate::totals::Totals;

/// More calls than RAM has room for. Only code that jumps out of its calls gets this deep.
const DEEPEST: usize = 1 << 15;

/// How a nesting runs under a caller.
#[derive(Clone, Copy, Debug, Default)]
struct Context {
    caller: Option<NodeId>,
    stack: NodeId,
    is_waiting: bool,
    /// Whether a call from one of its words' functions or lines may be under way.
    may_reenter: bool,
}

#[derive(Debug)]
pub(crate) struct Tally {
    pub clock: Clock,
    /// The first word that has not been charged yet.
    next: usize,
    /// The rank of each fragment's latest visit.
    ranks: Vec<u32>,
    /// How much more often each slot has run than the slot before it: as work, and as waiting.
    pub steps: [Counters; 2],
    /// How often each word has jumped, if a call count depends on it.
    pub jumps: Counters,
    pub stacks: Stacks,
    /// Each stack's own cycles.
    pub by_stack: Counters,
    pub frames: Frames,
    pub totals: Totals,
    /// The calls under way: the slot of the word that made each, and the stack above that word.
    calls: Vec<(usize, NodeId)>,
    /// The stack that called the running code.
    caller: NodeId,
    /// For each nesting, the last context that it ran in.
    recent: Vec<Context>,
}

impl Tally {
    pub fn new(code: &Index) -> Tally {
        Tally {
            clock: Clock::default(),
            next: 0,
            ranks: vec![0; code.slots.fragments],
            steps: Default::default(),
            jumps: Counters::default(),
            stacks: Stacks::new(&code.functions),
            by_stack: Counters::default(),
            frames: Frames::default(),
            totals: Totals::new(code.owners()),
            calls: Vec::new(),
            caller: ROOT,
            recent: vec![Context::default(); code.nestings.len()],
        }
    }

    #[inline]
    fn context(&mut self, code: &Index, nesting: usize) -> Context {
        if self.recent[nesting].caller != Some(self.caller) {
            self.find_context(code, nesting);
        }
        self.recent[nesting]
    }

    fn find_context(&mut self, code: &Index, index: usize) {
        let nesting = &code.nestings[index];
        let functions = nesting.functions.iter();
        let stack =
            functions.clone().fold(self.caller, |node, &next| self.stacks.child(node, next));
        self.recent[index] = Context {
            caller: Some(self.caller),
            stack,
            is_waiting: self.stacks.node(stack).is_waiting,
            // Only a whole stack tells which functions are open, and none tells which lines are.
            may_reenter: nesting.shares_a_line
                || self.stacks.node(self.caller).is_cut
                || functions.clone().any(|&function| self.totals.is_open(function)),
        };
    }

    /// Charges the words that ran in order up to `cycle`. The last of them `jumped`, or did not.
    #[inline]
    pub fn charge(&mut self, code: &Index, cycle: u64, jumped: bool) {
        let mut left = cycle.saturating_sub(self.clock.cycles());
        while left > 0 {
            let start = code.slot(self.next, &self.ranks);
            let first = &code.words[start];
            let length = u64::from(first.stretch).min(left);
            let end = start + length as usize;
            let context = self.context(code, first.nesting as usize);
            let steps = &mut self.steps[usize::from(context.is_waiting)];
            steps.add(start, 1, &self.frames);
            steps.subtract(end, 1, &self.frames);
            self.by_stack.add(context.stack as usize, length, &self.frames);
            self.clock.advance(length, context.is_waiting);
            if context.may_reenter {
                self.note_reentry(code, start, end, context.is_waiting);
            }
            let after = self.next + length as usize;
            (left, self.next) = (left - length, after % ROM_WORDS);
            let (last, is_taken) = (&code.words[end - 1], jumped && left == 0);
            if let Some(visit) = last.starts {
                self.ranks[visit.fragment as usize] = visit.rank;
            }
            if last.has_mark {
                self.jumps.add(after - 1, u64::from(is_taken), &self.frames);
                if if is_taken { last.ends_frame_taken } else { last.ends_frame_untaken } {
                    self.end_frame();
                }
            }
            match last.flow {
                Flow::Call => self.call(code, end - 1, context.stack),
                Flow::Return if is_taken => self.leave(code),
                Flow::Return | Flow::Plain => {}
            }
        }
    }

    fn note_reentry(&mut self, code: &Index, mut start: usize, end: usize, is_waiting: bool) {
        while start < end {
            let length = usize::from(code.words[start].same_place).min(end - start);
            let mut cycles = Clock::default();
            cycles.advance(length as u64, is_waiting);
            self.totals.note_reentry(&code.place(start).owners, cycles, &self.frames);
            start += length;
        }
    }

    /// A word has jumped to `to`, as the last of `cycle` cycles.
    #[inline]
    pub fn jump(&mut self, code: &Index, to: u16, cycle: u64) {
        self.charge(code, cycle, true);
        self.next = usize::from(to);
    }

    /// The word of `slot` has made a call, from the stack `callee`.
    #[inline]
    fn call(&mut self, code: &Index, slot: usize, callee: NodeId) {
        if self.calls.len() < DEEPEST {
            self.totals.open(&code.place(slot).owners, self.clock);
            self.calls.push((slot, std::mem::replace(&mut self.caller, callee)));
        }
    }

    #[inline]
    fn leave(&mut self, code: &Index) {
        if let Some((call, caller)) = self.calls.pop() {
            self.totals.close(&code.place(call).owners, self.clock, &self.frames);
            self.caller = caller;
        }
    }

    pub fn end_frame(&mut self) {
        if self.frames.end(self.clock) {
            let others = [&mut self.jumps, &mut self.by_stack, &mut self.totals.work];
            self.steps.iter_mut().chain(others).for_each(Counters::forget_worst);
        }
    }
}
