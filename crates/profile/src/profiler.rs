//! Follows a run, jump by jump.

use hack_asm::ROM_WORDS;
use hack_asm::debug::{DebugMap, Flow, FunctionId};
use hack_cpu::{Cpu, Observer, Stop};
use hack_source::{Sources, did_you_mean};

use crate::code::Code;
use crate::frames::Frames;
use crate::profile::Profile;
use crate::stacks::{NodeId, ROOT, Stacks};
use crate::totals::Totals;

/// More calls than RAM has room for. Only code that jumps out of its calls gets this deep.
const DEEPEST: usize = 1 << 15;

/// Counts where a run's cycles go. It changes neither the ROM nor what the program does.
#[derive(Debug)]
pub struct Profiler {
    pub(crate) code: Code,
    /// The function that ends a frame, in place of a keyboard read.
    pub(crate) frame_end: Option<FunctionId>,
    pub(crate) tally: Tally,
}

#[derive(Debug)]
pub(crate) struct Tally {
    pub cycles: u64,
    /// The first word that has not been charged yet.
    next: usize,
    /// How much more often each word has run than the word before it.
    steps: Vec<i64>,
    /// How often each word has jumped.
    pub jumps: Vec<u64>,
    pub stacks: Stacks,
    pub frames: Frames,
    pub totals: Totals,
    /// The calls under way: the word that made each, and the stack above that word.
    calls: Vec<(u16, NodeId)>,
    /// The stack that called the running code.
    caller: NodeId,
    /// For each nesting, the last caller that it ran under and the stack that this made.
    recent: Vec<(Option<NodeId>, NodeId)>,
}

impl Tally {
    fn new(code: &Code) -> Tally {
        Tally {
            cycles: 0,
            next: 0,
            steps: vec![0; ROM_WORDS + 1],
            jumps: vec![0; ROM_WORDS],
            stacks: Stacks::new(&code.functions),
            frames: Frames::default(),
            totals: Totals::new(code.functions.len() + code.lines.len()),
            calls: Vec::new(),
            caller: ROOT,
            recent: vec![(None, ROOT); code.nestings.len()],
        }
    }

    /// How often each word has run.
    pub fn executions(&self) -> Vec<u64> {
        let running_sum = |count: &mut i64, step: &i64| {
            *count += step;
            Some(*count as u64)
        };
        self.steps[..ROM_WORDS].iter().scan(0, running_sum).collect()
    }

    fn stack_in(&mut self, code: &Code, nesting: usize) -> NodeId {
        if self.recent[nesting].0 != Some(self.caller) {
            let functions = code.nestings[nesting].iter();
            let stack = functions.fold(self.caller, |node, &next| self.stacks.child(node, next));
            self.recent[nesting] = (Some(self.caller), stack);
        }
        self.recent[nesting].1
    }

    /// Charges the words that ran in order up to `cycle`. The last of them `jumped`, or did not.
    fn charge(&mut self, code: &Code, cycle: u64, jumped: bool) {
        while self.cycles < cycle {
            let start = self.next;
            let length = u64::from(code.words[start].stretch).min(cycle - self.cycles);
            let end = start + length as usize;
            self.steps[start] += 1;
            self.steps[end] -= 1;
            let nesting = code.place(start).nesting;
            let stack = self.stack_in(code, nesting);
            self.frames.charge(stack, length);
            if code.nestings[nesting].iter().any(|&function| self.totals.is_open(function)) {
                for address in start..end {
                    self.totals.note_recursive_word(&code.place(address).owners);
                }
            }
            (self.cycles, self.next) = (self.cycles + length, end % ROM_WORDS);
            let last = code.words[end - 1];
            let is_taken = jumped && self.cycles == cycle;
            if if is_taken { last.ends_frame_taken } else { last.ends_frame_untaken } {
                self.frames.end_frame(&self.stacks);
            }
        }
    }
}

impl Profiler {
    /// Profiles the program that `map` describes, from reset. A frame ends at each call of the
    /// function named `frame_end`, or else at each read of the keyboard. The error is a message
    /// that there is no such function.
    pub fn new(
        map: &DebugMap,
        sources: &Sources,
        frame_end: Option<&str>,
    ) -> Result<Profiler, String> {
        let frame_end = frame_end.map(|name| function_named(map, name)).transpose()?;
        let code = Code::new(map, sources, frame_end);
        Ok(Profiler { tally: Tally::new(&code), code, frame_end })
    }

    /// Does what [`Cpu::run`] does, and counts it.
    pub fn run(&mut self, cpu: &mut Cpu, cycles: u64) -> Stop {
        let stop = cpu.run_traced(cycles, &mut Listener(self));
        self.tally.charge(&self.code, cpu.cycles(), false);
        stop
    }

    /// Forgets all counts, for a CPU that has been reset.
    pub fn reset(&mut self) {
        self.tally = Tally::new(&self.code);
    }

    /// The counts so far. `sources` are those given to [`Profiler::new`].
    pub fn profile<'a>(
        &'a self,
        program: &str,
        clock_hz: u64,
        sources: &'a Sources,
    ) -> Profile<'a> {
        Profile::new(self, program, clock_hz, sources)
    }
}

fn function_named(map: &DebugMap, name: &str) -> Result<FunctionId, String> {
    let index = map.functions.iter().position(|function| function == name);
    index.map(|index| FunctionId(index as u32)).ok_or_else(|| {
        let meant = did_you_mean(name, map.functions.iter().map(String::as_str));
        let help = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        format!("the program uses no function or label `{name}`{help}")
    })
}

struct Listener<'a>(&'a mut Profiler);

impl Observer for Listener<'_> {
    fn jump(&mut self, from: u16, to: u16, cycle: u64, _: &[u16]) {
        let Profiler { code, tally, .. } = &mut *self.0;
        let address = usize::from(from);
        tally.charge(code, cycle, true);
        tally.jumps[address] += 1;
        tally.next = usize::from(to);
        match code.words[address].flow {
            Flow::Call if tally.calls.len() < DEEPEST => {
                let place = code.place(address);
                tally.totals.open(&place.owners, cycle);
                tally.calls.push((from, tally.caller));
                tally.caller = tally.stack_in(code, place.nesting);
            }
            Flow::Return => {
                if let Some((call, caller)) = tally.calls.pop() {
                    tally.totals.close(&code.place(usize::from(call)).owners, cycle);
                    tally.caller = caller;
                }
            }
            Flow::Call | Flow::Plain => {}
        }
    }

    fn key_read(&mut self, _: u16, cycle: u64) {
        let Profiler { code, tally, frame_end } = &mut *self.0;
        if frame_end.is_none() {
            tally.charge(code, cycle, false);
            tally.frames.end_frame(&tally.stacks);
        }
    }
}
