//! The JIT. This file is the running thread's half: it enters native code where there is some,
//! interprets elsewhere, and asks for more when too much has been interpreted.
//!
//! The other half is a pipeline: [`profile`] runs ahead on a copy of the machine, [`region`] picks
//! the code, [`trace`] turns it into [`tree`]s, [`carry`] picks the RAM cells to keep in registers,
//! [`emit`] writes Cranelift's IR, and [`native`] compiles and calls it.

mod carry;
mod compiler;
mod cores;
mod emit;
mod formula;
mod native;
mod profile;
mod region;
mod symbolic;
mod trace;
mod tree;
mod value;

use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use hack_platform::ROM_WORDS;

use crate::cpu::interpreter::{Interpreter, Waits};
use crate::cpu::phrases;
use crate::cpu::program::Program;
use crate::cpu::state::CpuState;
use compiler::{Misses, Reply, Request, Worker};
pub(crate) use native::NativeFormula;
use native::{Host, NativeCode};

/// The debt at which code is first asked for. A unit is about one interpreted cycle.
const FIRST_PATIENCE: u64 = 2_000_000;
/// On one core, compiling holds up the run, so a short run is left to the interpreter.
const ONE_CORE_PATIENCE: u64 = 100_000_000;
const EAGER_PATIENCE: u64 = 200;
const MOST_PATIENCE: u64 = 1 << 27;
const DEBT_OF_A_JUMP: u64 = 12;
const DEBT_OF_AN_EXIT: u64 = 24;
/// Cycles interpreted between two looks at the compiler.
const SLICE: u64 = 1 << 15;
/// Past this much machine code, all is thrown away and what is still hot is compiled anew.
const MOST_CODE_BYTES: usize = 16 << 20;

pub(crate) struct Jit {
    pub native_cycles: u64,
    eager: bool,
    host: Host,
    /// Set for good once native code cannot be had.
    refused: bool,
    worker: Option<Worker>,
    awaiting_reply: bool,
    /// The newest code that can be entered at each address; empty until there is any.
    entries: Vec<Option<Arc<NativeCode>>>,
    codes: Vec<Arc<NativeCode>>,
    misses: Misses,
    /// What has been lost since the last reply, for want of native code.
    debt: u64,
    patience: u64,
}

impl Jit {
    pub fn new(eager: bool) -> Jit {
        Jit {
            native_cycles: 0,
            eager,
            host: native::SYSTEM,
            refused: false,
            worker: None,
            awaiting_reply: false,
            entries: Vec::new(),
            codes: Vec::new(),
            misses: Misses::default(),
            debt: 0,
            patience: if eager { EAGER_PATIENCE } else { FIRST_PATIENCE },
        }
    }

    /// Drops all that was learnt from a program that has since changed.
    pub fn forget(&mut self) {
        let (native_cycles, refused) = (self.native_cycles, self.refused);
        *self = Jit { native_cycles, refused, ..Jit::new(self.eager) };
    }

    /// Runs as far as [`Interpreter::run`] would.
    pub fn run(
        &mut self,
        interpreter: &Interpreter,
        program: &Program,
        state: &mut CpuState,
        until: u64,
    ) {
        if self.refused {
            return interpreter.run_unheard(program, state, until);
        }
        loop {
            if self.entries.is_empty() {
                self.consult_compiler(program, state);
            } else if !self.run_native(program, state, until) {
                // Too few cycles are left for native code, which is no reason to compile more.
                return interpreter.run_unheard(program, state, until);
            }
            let start = state.cycles;
            let slice = if self.entries.is_empty() { self.patience.min(SLICE) } else { 4 * SLICE };
            let end = until.min(start.saturating_add(slice));
            let mut at_entry = false;
            if self.entries.is_empty() {
                interpreter.run_unheard(program, state, end);
                self.debt += state.cycles - start;
            } else {
                interpreter.run(program, state, end, Waits::Skip, |_, to, _| {
                    at_entry = self.entries[usize::from(to)].is_some();
                    if !at_entry {
                        Misses::count(&mut self.misses.arrivals, to);
                        self.debt += DEBT_OF_A_JUMP;
                    }
                    !at_entry
                });
            }
            if !at_entry && (end == until || end - state.cycles >= phrases::LONGEST) {
                return;
            }
        }
    }

    /// Runs native code for as long as there is some. False if it is for lack of cycles that it
    /// ends.
    fn run_native(&mut self, program: &Program, state: &mut CpuState, until: u64) -> bool {
        let start = state.cycles;
        let mut enough_cycles = true;
        while let Some(code) = &self.entries[usize::from(state.registers.pc)] {
            let before = state.cycles;
            enough_cycles = code.run(state, until);
            if state.cycles == before {
                break;
            }
            self.debt += 1;
        }
        self.native_cycles += state.cycles - start;
        let pc = state.registers.pc;
        if enough_cycles && !program.needs_care(pc) {
            if state.cycles > start {
                Misses::count(&mut self.misses.exits, pc);
                self.debt += DEBT_OF_AN_EXIT;
            }
            self.consult_compiler(program, state);
        }
        enough_cycles
    }

    /// Takes the compiler's reply, or sends it a request if one is due. Never waits.
    fn consult_compiler(&mut self, program: &Program, state: &CpuState) {
        if !self.awaiting_reply && self.debt >= self.patience && !self.refused {
            if self.worker.is_none() {
                if self.patience == FIRST_PATIENCE && cores::is_only_one() {
                    self.patience = ONE_CORE_PATIENCE;
                    return;
                }
                self.worker = Worker::start(program.clone(), self.host, self.eager);
            }
            let misses = std::mem::replace(&mut self.misses, Misses::new());
            let request = Request { state: state.for_guessing(), misses };
            self.awaiting_reply = self.worker.as_mut().is_some_and(|worker| worker.ask(request));
            self.refused = !self.awaiting_reply;
        }
        let Some(worker) = self.worker.as_mut().filter(|_| self.awaiting_reply) else { return };
        match worker.reply() {
            Err(TryRecvError::Empty) => return,
            Ok(Reply::Compiled(code)) => self.install(*code),
            Ok(Reply::NothingNew) => self.patience = (self.patience * 2).min(MOST_PATIENCE),
            Ok(Reply::Refused) | Err(TryRecvError::Disconnected) => {
                (self.refused, self.worker) = (true, None);
            }
        }
        (self.awaiting_reply, self.debt) = (false, 0);
    }

    fn install(&mut self, code: NativeCode) {
        self.codes.retain(|code| Arc::strong_count(code) > 1);
        if self.codes.iter().map(|code| code.bytes).sum::<usize>() > MOST_CODE_BYTES {
            return self.forget();
        }
        // Compiling again is worth it once about a tenth of its cost has been lost.
        let cost = if self.eager { 0 } else { code.bytes as u64 * 100 };
        self.patience = (self.patience + self.patience / 4).max(cost).min(MOST_PATIENCE);
        let code = Arc::new(code);
        self.entries.resize(ROM_WORDS, None);
        for &head in &code.heads {
            self.entries[usize::from(head)] = Some(Arc::clone(&code));
        }
        self.codes.push(code);
    }
}
