//! The instructions that the translated program runs, which can be read ahead of those accepted.

use std::collections::VecDeque;

use hack_machine::{Cpu, Engine, Machine, Stop, Word};
use hack_platform::{ADDRESS_MASK, KEYBOARD};

use crate::Options;

/// One instruction that has run.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub pc: u16,
    pub word: Word,
    /// A before it ran.
    pub a: u16,
    /// D after it ran.
    pub d: u16,
    pub next: u16,
    /// An address and its new value. A read of the keyboard stores the count of reads there.
    pub write: Option<(u16, u16)>,
}

impl Step {
    pub fn can_jump(self) -> bool {
        !self.word.is_constant() && self.word.condition() != hack_asm::Jump::Never as u8
    }

    pub fn is_conditional(self) -> bool {
        self.can_jump() && self.word.condition() != hack_asm::Jump::Always as u8
    }

    pub fn has_jumped(self) -> bool {
        self.can_jump() && self.next == self.a & ADDRESS_MASK
    }

    pub fn reads_memory(self) -> bool {
        !self.word.is_constant() && self.word.reads_m()
    }
}

pub(super) struct Trace {
    cpu: Cpu,
    ahead: VecDeque<Step>,
    /// Why there are no more steps than those ahead.
    stop: Option<Stop>,
    /// D after the steps that have been accepted.
    pub d: u16,
}

impl Trace {
    /// `pointers` are set first, so that the options' settings win.
    pub fn new(rom: &[u16], pointers: &[(u16, u16)], options: &Options) -> Self {
        let mut cpu = Cpu::with_engine(rom, Engine::Interpreter);
        (cpu.stop_at.wild_address, cpu.stop_at.past_end) = (true, true);
        pointers.iter().for_each(|&(address, value)| cpu.set_word(address, value));
        options.prepare(&mut cpu);
        Self { cpu, ahead: VecDeque::new(), stop: None, d: 0 }
    }

    /// RAM after all the steps that have been looked at.
    pub fn ram(&self) -> &[u16] {
        self.cpu.ram()
    }

    /// The step that comes so many after the next.
    pub fn get(&mut self, index: usize) -> Option<Step> {
        while self.ahead.len() <= index && self.stop.is_none() {
            self.step();
        }
        self.ahead.get(index).copied()
    }

    /// The next `count` steps, or as many as there are.
    pub fn first(&mut self, count: usize) -> Vec<Step> {
        (0..count).map_while(|index| self.get(index)).collect()
    }

    /// The address of the step that comes so many after the next, even if it cannot run.
    pub fn pc(&mut self, index: usize) -> u16 {
        self.get(index).map_or(self.cpu.pc(), |step| step.pc)
    }

    /// Why the step that comes so many after the next cannot run.
    pub fn stop_at(&mut self, index: usize) -> Option<Stop> {
        self.get(index).is_none().then(|| self.stop.clone()).flatten()
    }

    pub fn accept(&mut self, count: usize) {
        self.d = self.ahead.drain(..count).next_back().map_or(self.d, |last| last.d);
    }

    fn step(&mut self) {
        let cpu = &mut self.cpu;
        let (pc, a) = (cpu.pc(), cpu.a());
        let word = Word(cpu.rom().get(usize::from(pc)).copied().unwrap_or(0));
        match cpu.run_traced(1, &mut ()) {
            Stop::Limit => {}
            stop => return self.stop = Some(stop),
        }
        let write = match a {
            _ if word.is_constant() => None,
            KEYBOARD => word.reads_m().then(|| (KEYBOARD, cpu.input().reads() as u16)),
            _ => word.writes_m().then(|| (a, cpu.word(a))),
        };
        self.ahead.push_back(Step { pc, word, a, d: cpu.d(), next: cpu.pc(), write });
    }
}
