//! Lets an engine run as far as it can, and takes the words that it leaves one by one.

use hack_asm::debug::{Event, Location};

use super::Cpu;
use super::idle::{Period, Search, find_period};
use super::interpreter::Waits;
use super::state::{Ram, Registers};
use super::word::Word;
use crate::stop::Reported;
use crate::{Fault, Machine, Stop};

/// Hears what a traced run does. Between two jumps, the words run in order.
pub trait Listener {
    /// The word at `from` has jumped, and `cycle` words have run with it.
    fn jump(&mut self, _from: u16, _to: u16, _cycle: u64) {}

    /// A word reads the keyboard; `cycle` words ran before it.
    fn key_read(&mut self, _cycle: u64) {}
}

impl Listener for () {}

impl Cpu {
    pub(super) fn run_fastest(&mut self, cycles: u64) -> Stop {
        self.drive(cycles, &mut (), Waits::Skip, |cpu, _, until| cpu.sprint(until))
    }

    /// As [`Machine::run`], on the interpreter and with no loop skipped. The listener is `dyn`
    /// because each copy of the interpreter takes long to compile.
    pub fn run_traced(&mut self, cycles: u64, listener: &mut dyn Listener) -> Stop {
        self.drive(cycles, listener, Waits::Run, |cpu, listener, until| {
            if cpu.gates.is_some() {
                return;
            }
            cpu.interpreter.run(&cpu.program, &mut cpu.state, until, Waits::Run, |from, to, at| {
                listener.jump(from, to, at);
                true
            });
        })
    }

    fn sprint(&mut self, until: u64) {
        if let Some(gates) = &mut self.gates {
            return gates.run(&self.program, &mut self.state, until);
        }
        #[cfg(feature = "jit")]
        if let Some(jit) = &mut self.jit {
            self.state.stops_at_key_read = self.stop_at.key_read;
            return jit.run(&self.interpreter, &self.program, &mut self.state, until);
        }
        self.interpreter.run_unheard(&self.program, &mut self.state, until);
    }

    fn drive(
        &mut self,
        max_cycles: u64,
        listener: &mut dyn Listener,
        waits: Waits,
        mut engine: impl FnMut(&mut Cpu, &mut dyn Listener, u64),
    ) -> Stop {
        let end = self.state.cycles.saturating_add(max_cycles);
        self.progress.is_past_cause = false;
        // The marks for watches do not allow for an A or a PC that has been set from outside.
        let mut steps_first = self.program.has_watches();
        while self.state.cycles < end {
            let start = self.state.cycles;
            let until = end.min(self.progress.search.cycle);
            if !std::mem::take(&mut steps_first) && start < until {
                engine(self, listener, until);
            }
            if self.state.cycles > start {
                self.progress.reported = Reported::Nothing;
            }
            if self.state.cycles < end {
                let due = self.state.cycles >= self.progress.search.cycle
                    || self.program.is_halt_loop(self.state.registers.pc);
                if due && let Some(stop) = self.look_for_idle_loop(end, waits) {
                    return stop;
                }
            }
            if self.state.cycles < end
                && let Some(stop) = self.step(listener)
            {
                return stop;
            }
        }
        Stop::Limit
    }

    fn look_for_idle_loop(&mut self, end: u64, waits: Waits) -> Option<Stop> {
        let period = (self.stop_at.idle || waits == Waits::Skip).then(|| self.find_period());
        let is_at_end = self.program.is_halt_loop(self.pc());
        let Some(period) = period.flatten().filter(|it| it.is_exact || is_at_end) else {
            self.progress.search = Search::after(self.state.cycles);
            return None;
        };
        if self.stop_at.idle && period.key_reads == 0 {
            return Some(Stop::Halted);
        }
        if self.stop_at.idle && self.state.input.is_held() {
            return Some(Stop::WaitingForKey);
        }
        if waits == Waits::Skip && period.is_exact {
            self.skip(period, end);
        }
        let next = Search::after(self.state.cycles);
        // The next run most likely starts in this loop, so it looks at once.
        let soon = !self.stop_at.idle && !self.stop_at.key_read && end < next.cycle;
        self.progress.search =
            if soon { Search { cycle: end, ..self.progress.search } } else { next };
        None
    }

    fn find_period(&mut self) -> Option<Period> {
        let (stop_at, keys) = (self.stop_at, self.state.input.upcoming());
        let interrupts = |registers: Registers, word: Word, ram: &Ram| {
            let marks = self.program.marks(registers.pc);
            marks.breakpoint
                || marks.probe
                || registers.would_write(word).is_some_and(|it| self.program.is_watched(it))
                || stop_at.past_end && self.program.is_past_end(registers.pc)
                || stop_at.wild_address && registers.would_go_wild(word)
                || stop_at.request && registers.would_request(word, ram, keys.code).is_some()
                || keys.reads == 0 && registers.would_read_key(word)
        };
        let reach = self.progress.search.reach;
        find_period(
            &self.program,
            self.state.registers,
            &mut self.state.ram,
            keys.code,
            reach,
            self.gates.as_deref_mut(),
            interrupts,
        )
    }

    /// Passes over as many whole turns as fit before `end` and before the key changes.
    fn skip(&mut self, period: Period, end: u64) {
        let reads = if self.stop_at.key_read { 0 } else { self.state.input.upcoming().reads };
        let turns = (end - self.state.cycles) / period.cycles;
        let turns = turns.min(reads.checked_div(period.key_reads).unwrap_or(u64::MAX));
        self.state.cycles += turns * period.cycles;
        self.state.input.consume(turns * period.key_reads);
    }

    /// Runs one word with every check.
    fn step(&mut self, listener: &mut dyn Listener) -> Option<Stop> {
        let registers @ Registers { a, pc, .. } = self.state.registers;
        let (word, marks) = (self.program.word(pc), self.program.marks(pc));
        let held = self.state.input.key();
        if let Some(gates) = &mut self.gates
            && !gates.agrees(registers, word, &self.state.ram, held)
        {
            return gates.stop();
        }
        if self.stop_at.past_end && self.program.is_past_end(pc) {
            return Some(Stop::PastEnd);
        }
        if marks.breakpoint && self.progress.reported.is_news(Reported::Breakpoint) {
            return Some(Stop::Breakpoint);
        }
        if marks.probe
            && self.progress.reported.is_news(Reported::Probe)
            && let Some(stop) = self.probe(pc)
        {
            return Some(stop);
        }
        if self.stop_at.wild_address
            && registers.would_go_wild(word)
            && self.progress.reported.is_news(Reported::WildAddress)
        {
            return Some(Stop::WildAddress(a));
        }
        let ram = &self.state.ram;
        let request = match &mut self.gates {
            Some(gates) => gates.would_request(registers, word, ram, held),
            None => registers.would_request(word, ram, held),
        };
        let request = request.filter(|_| self.stop_at.request);
        if let Some(request) = request
            && self.progress.reported.holds_back(request, &self.state.input)
        {
            return Some(Stop::Request(request));
        }
        let mut key = None;
        if registers.would_read_key(word) {
            let Some(code) = self.state.input.read() else { return Some(Stop::KeysUsedUp) };
            key = Some(code);
            listener.key_read(self.state.cycles);
        }
        let (after, ram) = (&mut self.state.registers, &mut *self.state.ram);
        let jumped = match &mut self.gates {
            None => after.step(word, ram, key.unwrap_or(0)),
            Some(gates) => {
                if !gates.step(after, word, ram, key.unwrap_or(held)) {
                    return gates.stop();
                }
                after.pc != pc + 1
            }
        };
        self.state.cycles += 1;
        self.progress.reported = Reported::Nothing;
        if jumped {
            listener.jump(pc, self.pc(), self.state.cycles);
        }
        let mut written = registers.would_write(word).filter(|&it| self.program.is_watched(it));
        if let Some(request) = request {
            request.answer(&mut self.state.ram[..], self.state.input.take_reply(request.operation));
            written = request.written().into_iter().find(|&it| self.program.is_watched(it));
        }
        let read = key.filter(|_| self.stop_at.key_read).map(|_| Stop::KeyRead);
        // In hand-written code, a wait for a key is shown at the word that tests the key.
        self.progress.is_past_cause =
            !jumped && (written.is_some() || read.is_some() && self.is_compiled());
        written.map(Stop::Written).or(read)
    }

    fn probe(&self, pc: u16) -> Option<Stop> {
        Some(match &self.map.probes.iter().find(|probe| probe.address == pc)?.event {
            Event::Enter { .. } if !self.stop_at.hooks => return None,
            Event::Enter { hook, arguments } => {
                let read = |at: &Location| at.read(self.ram());
                Stop::Called(*hook, [0, 1].map(|index| arguments.get(index).map_or(0, read)))
            }
            Event::StackOverflow => Stop::Fault(Fault::StackOverflow),
            Event::Missing(name) => Stop::Fault(Fault::Missing(name.clone())),
            Event::NoReturn => Stop::Fault(Fault::NoReturn),
        })
    }
}
