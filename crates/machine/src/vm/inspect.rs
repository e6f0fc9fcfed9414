//! Looks into the VM interpreter without moving it.

use std::ops::Range;

use hack_platform::{ARG, FRAME_WORDS, HEAP, LCL, SP, STACK, THAT, THIS};

use super::Vm;
use super::bytecode::{Bytecode, Step, static_cell};
use super::state::{Exit, VmState};

/// All the calls of one [`Trial`] may take so many steps.
const TRIAL_STEPS: u64 = 20_000_000;

impl Vm {
    /// How many calls are under way.
    pub fn depth(&self) -> usize {
        self.state.returns.len()
    }

    /// Where each call under way goes on when it returns, innermost first.
    pub fn return_positions(&self) -> impl Iterator<Item = u32> {
        self.state.returns.iter().rev().copied()
    }

    /// The cycles of a `Sys.wait` that must pass before the next step.
    pub fn waiting(&self) -> u64 {
        self.progress.waiting
    }

    /// Whether `this` or `that` has reached a word below the heap, where each build keeps something
    /// else. A sprint leaves such steps alone.
    pub fn has_pointed_below_heap(&self) -> bool {
        self.progress.has_pointed_below_heap
    }

    pub(super) fn points_below_heap(&self) -> bool {
        let (Step::PushBased { base, index } | Step::PopBased { base, index }) =
            self.code.steps[self.state.pc as usize]
        else {
            return false;
        };
        matches!(base, THIS | THAT) && self.state.ram[base].wrapping_add(index) < HEAP
    }

    /// The position of each of the program's commands; of a label, that of the next step.
    pub fn command_positions(&self) -> &[u32] {
        &self.code.places
    }

    /// Each function's name and positions, in order.
    pub fn functions(&self) -> impl Iterator<Item = (&str, Range<u32>)> {
        let all = &self.code.functions;
        let ends = all.iter().skip(1).map(|next| next.start).chain([self.code.halt()]);
        all.iter().zip(ends).map(|(function, end)| (function.name.as_str(), function.start..end))
    }

    /// The address of a module's static, for [`Vm::cell`]. A module has statics up to the highest
    /// that its code names.
    pub fn static_address(&self, module: &str, index: u16) -> Option<u16> {
        let (_, statics) = self.code.statics.iter().find(|(name, _)| name == module)?;
        statics.clone().nth(index.into()).map(static_cell)
    }

    /// A word of RAM, or a static past the book's 240.
    pub fn cell(&self, address: u16) -> u16 {
        self.state.ram[address]
    }

    /// To the memory checker, the word is then written, and points into no block.
    pub fn set_cell(&mut self, address: u16, value: u16) {
        self.state.ram[address] = value;
        self.checker.iter_mut().for_each(|checker| checker.give(address));
    }

    /// A copy of the machine in which to call the program's functions.
    pub fn trial(&self) -> Trial<'_> {
        let mut state = self.state.clone();
        // A full stack is just when values are asked for.
        if !(STACK..HEAP - STACK).contains(&state.ram[SP]) {
            state.ram[SP] = STACK;
        }
        Trial { code: &self.code, state, steps_left: TRIAL_STEPS }
    }
}

pub struct Trial<'a> {
    code: &'a Bytecode,
    state: VmState,
    steps_left: u64,
}

/// Why a call in a [`Trial`] has given no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoValue {
    Missing,
    /// It faults, halts, waits, or uses the keyboard or a device.
    Stopped,
    Endless,
}

impl Trial<'_> {
    pub fn call(&mut self, function: &str, arguments: &[u16]) -> Result<u16, NoValue> {
        let Trial { code, state, steps_left } = self;
        let found = code.functions.iter().find(|it| it.name == function);
        let (function, halt) = (found.ok_or(NoValue::Missing)?, code.halt());
        let base = state.ram[SP];
        let frame = [halt as u16].into_iter().chain((1..FRAME_WORDS).map(|it| state.ram[it]));
        let words: Vec<u16> = arguments.iter().copied().chain(frame).collect();
        let top = usize::from(base) + words.len();
        if top >= usize::from(HEAP) {
            return Err(NoValue::Stopped);
        }
        state.ram.0[usize::from(base)..top].copy_from_slice(&words);
        (state.ram[ARG], state.ram[LCL], state.ram[SP]) = (base, top as u16, top as u16);
        (state.pc, state.returns) = (function.start, vec![halt]);
        loop {
            let exit = state.advance(&code.steps, steps_left);
            let hook = || code.function_at(state.pc).and_then(|function| function.hook);
            match exit {
                _ if code.steps[state.pc as usize] == Step::Halt => break,
                Exit::Hooked if hook().is_none_or(|hook| !hook.ends_run()) => {}
                Exit::Spent => return Err(NoValue::Endless),
                _ => return Err(NoValue::Stopped),
            }
        }
        state.ram[SP] = base;
        Ok(state.ram[base])
    }
}
