//! Runs a program to its end, on the VM interpreter or as a ROM, and says how two runs differ.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use hack_asm::debug::{DebugMap, When, is_made_up};
use hack_driver::{Options, Rom};
use hack_machine::{Cpu, Engine, Fault, Listener, Machine, Mode, Stop, StopAt, Vm};
use hack_platform::HEAP;
use hack_platform::device::Request;
use hack_platform::os::Hook;
use hack_source::Span;
use hack_vm::Program;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Far more than any generated program takes.
const MOST_COMMANDS: u64 = 3_000_000;
const MOST_CYCLES: u64 = 30_000_000;
/// A ROM runs this far into its last loop, so that the last call has been marked.
const CYCLES_PAST_END: u64 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Halted,
    /// `Sys.error` was called with this code before the halt.
    Error(u16),
    Missing(String),
    /// This address is about to be used.
    Wild(u16),
    /// What no generated program may do.
    Astray(String),
}

/// A function, and where it is.
type Place = (String, Option<Span>);

pub struct Outcome {
    pub end: End,
    /// The heap and the screen.
    memory: Vec<u16>,
    pub key_reads: u64,
    /// Each request, with the keyboard reads before it and a hash of the heap and screen then.
    pub requests: Vec<(Request, u64, u64)>,
    /// Each watched function's call, with the arguments that a runner reads.
    hooks: Vec<(Hook, Vec<u16>)>,
    /// The calls under way at each of those calls and at a fault, innermost first.
    backtraces: Vec<Vec<Place>>,
    /// The tail calls that the backtraces say were folded.
    folded: Vec<Span>,
    calls: BTreeMap<String, u64>,
}

/// Gives a reply that is the same at every level, as the time would not be.
fn reply(machine: &mut dyn Machine, request: Request) {
    let word = (machine.input().taken() as u16).wrapping_mul(40_503) ^ request.arguments[0];
    machine.input_mut().reply(request.operation, word);
}

/// Runs up to a cycle, and stops for anything but a request.
pub fn run_with_replies(machine: &mut dyn Machine, until: u64) -> Stop {
    loop {
        match machine.run(until - machine.cycles()) {
            Stop::Request(request) => reply(machine, request),
            stop => return stop,
        }
    }
}

fn backtrace(machine: &dyn Machine) -> Vec<Place> {
    let named = machine.calls().into_iter().filter(|call| !is_made_up(&call.function));
    named.map(|call| (call.function.into_owned(), call.span)).collect()
}

fn written(backtrace: &[Place]) -> String {
    let lines =
        backtrace.iter().map(|(function, span)| format!("{function} {:?}", span.map(Span::range)));
    lines.collect::<Vec<_>>().join(" < ")
}

fn halted(hooks: &[(Hook, Vec<u16>)]) -> End {
    let error = hooks.iter().find(|(hook, _)| *hook == Hook::Error);
    error.map_or(End::Halted, |(_, arguments)| End::Error(arguments[0]))
}

impl Outcome {
    /// Without the calls.
    fn of<M: Machine>(
        machine: &mut M,
        keys: impl Iterator<Item = (u16, u64)>,
        mut run: impl FnMut(&mut M) -> Stop,
    ) -> Self {
        machine.input_mut().play(keys.collect());
        let stop_at = StopAt {
            hooks: true,
            request: true,
            wild_address: true,
            past_end: true,
            ..Default::default()
        };
        machine.set_stop_at(stop_at);
        let (mut hooks, mut backtraces) = (Vec::new(), Vec::new());
        let (mut requests, mut folded) = (Vec::new(), Vec::new());
        let end = loop {
            let stop = run(machine);
            if let Stop::Request(request) = stop {
                let hasher = BuildHasherDefault::<DefaultHasher>::default();
                let memory = hasher.hash_one(&machine.ram()[HEAP.into()..]);
                requests.push((request, machine.input().reads(), memory));
                reply(machine, request);
                continue;
            }
            backtraces.push(backtrace(machine));
            folded.extend(machine.calls().into_iter().flat_map(|call| call.folded));
            match stop {
                Stop::Called(Hook::Halt, _) => break halted(&hooks),
                Stop::Called(hook, words) => {
                    hooks.push((hook, words[..hook.arguments().into()].to_vec()));
                }
                Stop::WildAddress(address) => break End::Wild(address),
                Stop::Fault(Fault::Missing(name)) => break End::Missing(name),
                stop => break End::Astray(format!("{stop:?}")),
            }
        };
        let (memory, key_reads) = (machine.ram()[HEAP.into()..].to_vec(), machine.input().reads());
        Self { end, memory, key_reads, requests, hooks, backtraces, folded, calls: BTreeMap::new() }
    }

    pub fn on_vm(program: &Program, keys: impl Iterator<Item = (u16, u64)>) -> Self {
        let mut vm = Vm::new(program, Mode::Run, Options::default().clock_hz).unwrap();
        let outcome = Self::of(&mut vm, keys, |vm| vm.run(MOST_COMMANDS - vm.cycles()));
        let calls = vm.call_counts().map(|(name, count)| (name.to_owned(), count)).collect();
        Self { calls, ..outcome }
    }

    /// RAM below the heap starts as junk made from `seed`.
    pub fn on_cpu(rom: &Rom, keys: impl Iterator<Item = (u16, u64)>, seed: u64) -> Self {
        let mut cpu = Cpu::with_engine(&rom.words, Engine::Interpreter).with_map(rom.map.clone());
        Xoshiro256PlusPlus::seed_from_u64(seed).fill(&mut cpu.ram_mut()[..HEAP.into()]);
        let mut trace = Trace::default();
        let run = |cpu: &mut Cpu| cpu.run_traced(MOST_CYCLES - cpu.cycles(), &mut trace);
        let outcome = Self::of(&mut cpu, keys, run);
        cpu.run_traced(CYCLES_PAST_END, &mut trace);
        Self { calls: trace.calls(&rom.map, cpu.pc()), ..outcome }
    }

    /// Only folded calls may be missing. One copy of the code may fold a call that another keeps.
    fn agrees(&self, own: &[Place], right: &[Place]) -> bool {
        let mut own = own.iter().peekable();
        let is_folded = |(_, span): &Place| span.is_some_and(|span| self.folded.contains(&span));
        right.iter().all(|place| own.next_if_eq(&place).is_some() || is_folded(place))
            && own.next().is_none()
    }

    /// The kind of the first difference from the VM interpreter's run, and its details.
    pub fn difference(&self, vm: &Outcome) -> Option<(&'static str, String)> {
        if self.end != vm.end {
            return Some(("end", format!("{:?}, not {:?}", self.end, vm.end)));
        }
        if let Some(at) = self.memory.iter().zip(&vm.memory).position(|(own, right)| own != right) {
            let (own, right) = (self.memory[at] as i16, vm.memory[at] as i16);
            return Some((
                "memory",
                format!("RAM[{}] is {own}, not {right}", at + usize::from(HEAP)),
            ));
        }
        if self.key_reads != vm.key_reads {
            return Some(("key reads", format!("{}, not {}", self.key_reads, vm.key_reads)));
        }
        if self.requests != vm.requests {
            return Some(("requests", format!("{:?}, not {:?}", self.requests, vm.requests)));
        }
        if self.hooks != vm.hooks {
            return Some(("watched calls", format!("{:?}, not {:?}", self.hooks, vm.hooks)));
        }
        // A fault's backtrace is taken as `Sys.error` begins. What that calls reuses the frames.
        let error = vm.hooks.iter().position(|(hook, _)| *hook == Hook::Error);
        let kept = error.map_or(vm.backtraces.len(), |at| at + 1);
        let mut backtraces = self.backtraces.iter().zip(&vm.backtraces).take(kept);
        if let Some((own, right)) = backtraces.find(|(own, right)| !self.agrees(own, right)) {
            return Some(("backtrace", format!("{}, not {}", written(own), written(right))));
        }
        // A call is counted at some word near its start, and a wild address stops between words.
        if let End::Wild(_) = vm.end {
            return None;
        }
        let names: BTreeSet<&String> = self.calls.keys().chain(vm.calls.keys()).collect();
        let count =
            |outcome: &Outcome, name: &String| outcome.calls.get(name).copied().unwrap_or(0);
        let name = names.into_iter().find(|name| count(self, name) != count(vm, name))?;
        Some(("call counts", format!("{name}: {}, not {}", count(self, name), count(vm, name))))
    }
}

/// How often each word was jumped from and to, which tells how often each word ran.
struct Trace {
    left: Vec<u32>,
    entered: Vec<u32>,
}

impl Default for Trace {
    fn default() -> Self {
        Self { left: vec![0; hack_platform::ROM_WORDS], entered: vec![0; hack_platform::ROM_WORDS] }
    }
}

impl Listener for Trace {
    fn jump(&mut self, from: u16, to: u16, _: u64) {
        self.left[usize::from(from)] += 1;
        self.entered[usize::from(to)] += 1;
    }
}

impl Trace {
    /// `pc` is the word that would run next.
    fn calls(&self, map: &DebugMap, pc: u16) -> BTreeMap<String, u64> {
        let mut falling_through = 1;
        let executed = |address: usize| {
            let runs =
                falling_through + self.entered[address] - u32::from(address == usize::from(pc));
            falling_through = runs - self.left[address];
            runs
        };
        let executed: Vec<u32> = (0..map.words.len()).map(executed).collect();
        let mut calls = BTreeMap::new();
        for mark in &map.calls {
            let (runs, taken) =
                (executed[usize::from(mark.address)], self.left[usize::from(mark.address)]);
            let count = match mark.when {
                When::Executed => runs,
                When::Taken => taken,
                When::NotTaken => runs - taken,
            };
            if count > 0 {
                *calls.entry(map.function_name(mark.function).to_owned()).or_default() +=
                    u64::from(count);
            }
        }
        calls
    }
}
