//! Runs a program to its end, on the VM interpreter or as a ROM, and says how two runs differ.

use std::collections::{BTreeMap, BTreeSet};

use hack_asm::HEAP;
use hack_asm::debug::{DebugMap, Event, Hook, When};
use hack_build::{Options, Rom};
use hack_cpu::{Cpu, Engine, KeyRun, Observer};
use hack_source::Span;
use hack_vm::Program;
use hack_vm::interpreter::{self, Fault, Interpreter, Mode};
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

pub struct Outcome {
    pub end: End,
    /// The heap and the screen.
    memory: Vec<u16>,
    pub key_reads: u64,
    /// Each watched function's call, with the arguments that a runner reads.
    hooks: Vec<(Hook, Vec<u16>)>,
    /// The calls under way at each of those calls and at a fault, innermost first.
    backtraces: Vec<String>,
    calls: BTreeMap<String, u64>,
}

/// Leaves out the functions that the compiler has made up, whose names are in brackets.
fn backtrace<'a>(calls: impl Iterator<Item = (&'a str, Option<Span>)>) -> String {
    let named = calls.filter(|(name, _)| !name.starts_with('('));
    let call = |(name, span): (&str, Option<Span>)| format!("{name} {:?}", span.map(Span::range));
    named.map(call).collect::<Vec<_>>().join(" < ")
}

fn halted(hooks: &[(Hook, Vec<u16>)]) -> End {
    let error = hooks.iter().find(|(hook, _)| *hook == Hook::Error);
    error.map_or(End::Halted, |(_, arguments)| End::Error(arguments[0]))
}

impl Outcome {
    pub fn on_vm(program: &Program, keys: impl Iterator<Item = (u16, u64)>) -> Self {
        let mut vm = Interpreter::new(program, Mode::Run, Options::default().clock_hz).unwrap();
        vm.set_key_script(keys);
        (vm.stop_at.hooks, vm.stop_at.wild_address) = (true, true);
        let (mut hooks, mut backtraces) = (Vec::new(), Vec::new());
        let end = loop {
            let stop = vm.run(MOST_COMMANDS - vm.cycles());
            backtraces.push(backtrace(vm.backtrace().map(|frame| (frame.function, frame.span))));
            match stop {
                interpreter::Stop::Called(Hook::Halt, _) => break halted(&hooks),
                interpreter::Stop::Called(hook, words) => {
                    hooks.push((hook, words[..hook.arguments().into()].to_vec()));
                }
                interpreter::Stop::WildAddress(address) => break End::Wild(address),
                interpreter::Stop::Fault(Fault::Missing(name)) => break End::Missing(name),
                stop => break End::Astray(format!("{stop:?}")),
            }
        };
        let calls = vm.call_counts().map(|(name, count)| (name.to_owned(), count)).collect();
        Self {
            end,
            memory: vm.ram()[HEAP.into()..].to_vec(),
            key_reads: vm.key_reads(),
            hooks,
            backtraces,
            calls,
        }
    }

    /// RAM below the heap starts as junk made from `seed`.
    pub fn on_cpu(rom: &Rom, keys: impl Iterator<Item = (u16, u64)>, seed: u64) -> Self {
        let mut cpu = Cpu::with_engine(&rom.words, Engine::Interpreter);
        Xoshiro256PlusPlus::seed_from_u64(seed).fill(&mut cpu.ram_mut()[..HEAP.into()]);
        cpu.set_key_script(keys.map(|(code, reads)| KeyRun { code, reads }));
        cpu.set_breakpoints(rom.map.probes.iter().map(|probe| probe.address));
        (cpu.stop_at.wild_address, cpu.stop_at.past_end) = (true, true);
        let (mut trace, mut hooks, mut backtraces) = (Trace::default(), Vec::new(), Vec::new());
        let end = 'run: loop {
            let stop = cpu.run_traced(MOST_CYCLES - cpu.cycles(), &mut trace);
            let frames = rom.map.backtrace(cpu.pc(), cpu.ram()).into_iter();
            backtraces
                .push(backtrace(frames.map(|it| (rom.map.function_name(it.function), it.span))));
            let address = match stop {
                hack_cpu::Stop::Breakpoint(address) => address,
                hack_cpu::Stop::WildAddress { address, .. } => break End::Wild(address),
                stop => break End::Astray(format!("{stop:?}")),
            };
            for probe in rom.map.probes.iter().filter(|probe| probe.address == address) {
                match &probe.event {
                    Event::Enter { hook: Hook::Halt, .. } => break 'run halted(&hooks),
                    Event::Enter { hook, arguments } => {
                        let words = arguments.iter().take(hook.arguments().into());
                        hooks.push((*hook, words.map(|place| place.read(cpu.ram())).collect()));
                    }
                    Event::Missing(name) => break 'run End::Missing(name.clone()),
                    Event::StackOverflow => break 'run End::Astray("stack overflow".to_owned()),
                    Event::NoReturn => break 'run End::Astray("no return".to_owned()),
                }
            }
        };
        let memory = cpu.ram()[HEAP.into()..].to_vec();
        let key_reads = cpu.key_reads();
        cpu.run_traced(CYCLES_PAST_END, &mut trace);
        Self { end, memory, key_reads, hooks, backtraces, calls: trace.calls(&rom.map, cpu.pc()) }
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
        if self.hooks != vm.hooks {
            return Some(("watched calls", format!("{:?}, not {:?}", self.hooks, vm.hooks)));
        }
        // A fault's backtrace is taken as `Sys.error` begins. What that calls reuses the frames.
        let error = vm.hooks.iter().position(|(hook, _)| *hook == Hook::Error);
        let kept = error.map_or(vm.backtraces.len(), |at| at + 1);
        let mut backtraces = self.backtraces.iter().zip(&vm.backtraces).take(kept);
        if let Some((own, right)) = backtraces.find(|(a, b)| a != b) {
            return Some(("backtrace", format!("{own}, not {right}")));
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
        Self { left: vec![0; hack_asm::ROM_WORDS], entered: vec![0; hack_asm::ROM_WORDS] }
    }
}

impl Observer for Trace {
    fn jump(&mut self, from: u16, to: u16, _: u64, _: &[u16]) {
        self.left[usize::from(from)] += 1;
        self.entered[usize::from(to)] += 1;
    }

    fn key_read(&mut self, _: u16, _: u64) {}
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
