//! Watches a run for its end: a halt, a loop that it is stuck in, or the end of its code.

use hack_asm::debug::is_made_up;
use hack_machine::{Machine, Stop};
use hack_platform::os::{self, Hook};
use hack_source::Diagnostic;
use hack_vm::Loop;

use crate::observer::{End, Leg, Observer, Verdict};
use crate::repeat::RepeatFinder;
use crate::stuck;

/// The cycles between two samples. A counter that wraps makes a round of 65,536 turns, so with a
/// power of two the samples repeat after no more of them than a turn has instructions.
const GAP: u64 = 1 << 22;

#[derive(Default)]
pub(crate) struct Ending {
    /// Those of the VM code that a ROM was made from.
    loops: Vec<Loop>,
    /// Whether nothing but the program would end the run.
    is_unbounded: bool,
    /// Seeks a round that takes no input and is too long for the CPU's own search.
    sampler: Option<Sampler>,
    has_noted_loop: bool,
    pub note: Option<Diagnostic>,
}

#[derive(Default)]
struct Sampler {
    finder: RepeatFinder,
    input_taken: u64,
    next_cycle: u64,
}

impl Sampler {
    /// Takes a sample if one is due, and tells whether the state has been seen before.
    fn finds_round(&mut self, machine: &dyn Machine) -> bool {
        if machine.cycles() < self.next_cycle {
            return false;
        }
        self.next_cycle = machine.cycles().saturating_add(GAP);
        if std::mem::replace(&mut self.input_taken, machine.input().taken()) != self.input_taken {
            self.finder.forget();
            return false;
        }
        self.finder.repeats(machine.hidden_state(), machine.ram())
    }
}

impl Ending {
    pub fn new(loops: Vec<Loop>, is_unbounded: bool) -> Self {
        Self { loops, is_unbounded, ..Self::default() }
    }

    fn note_loop(&mut self, machine: &mut dyn Machine, has_ended: bool) {
        self.note = machine.as_cpu().and_then(|cpu| stuck::note(cpu, &self.loops, has_ended));
        self.has_noted_loop = self.note.is_some();
    }
}

impl Observer for Ending {
    fn start(&mut self, _: &mut dyn Machine) {
        self.sampler = self.is_unbounded.then(Sampler::default);
        (self.has_noted_loop, self.note) = (false, None);
    }

    fn prepare(&mut self, machine: &mut dyn Machine, leg: &mut Leg) {
        if self.sampler.take_if(|sampler| sampler.finds_round(machine)).is_some() {
            self.note_loop(machine, false);
        }
        self.sampler.iter().for_each(|sampler| leg.end_by(sampler.next_cycle));
        (leg.stop_at.hooks, leg.stop_at.idle, leg.stop_at.past_end) = (true, true, true);
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        match stop {
            Stop::Halted if !self.has_noted_loop => self.note_loop(machine, true),
            Stop::Halted | Stop::Called(Hook::Halt, _) => {}
            Stop::PastEnd => {
                self.note = Some(past_end(machine));
                return Some(Verdict::End(End::PastEnd));
            }
            _ => return None,
        }
        Some(Verdict::End(End::Halted))
    }
}

fn past_end(machine: &mut dyn Machine) -> Diagnostic {
    const LOOP: &str = "a loop: `label END`, `goto END`";
    let help = match machine.as_cpu().map(|cpu| (usize::from(cpu.pc()), cpu.rom().len())) {
        Some((pc, size)) if pc > size => format!(
            "it jumped to address {pc}, and has only {size} words: check what A holds at its jumps"
        ),
        Some(_) => {
            "the computer never stops, so end the program with a loop: `(END)`, `@END`, `0;JMP`"
                .into()
        }
        None => match machine.calls().first().map(|call| &*call.function) {
            Some(os::INIT) => format!("end `{}` with {LOOP}", os::INIT),
            Some(name) if !is_made_up(name) => format!("end `{name}` with `return`"),
            _ => format!("to stop there on any machine, end the program with {LOOP}"),
        },
    };
    let cycles = machine.cycles();
    Diagnostic::note(format!("the program ran past its last instruction after {cycles} cycles"))
        .with_help(help)
}
