//! The arguments and locals of the calls under way on the VM interpreter.

use hack_asm::debug::{Bases, Variable};
use hack_machine::{Call, Machine, Vm};
use hack_platform::{FRAME_WORDS, HEAP, SP, STACK};

use crate::values::brief;

pub(crate) struct Slot<'a> {
    variable: &'a Variable,
    pub address: u16,
    pub word: u16,
}

/// Reads the frames of [`Machine::calls`], as far as the program has left them whole.
pub(crate) struct Frames<'a> {
    vm: &'a Vm,
    pub calls: Vec<Call<'a>>,
    /// For each whole frame, the first word above it.
    tops: Vec<u16>,
}

impl<'a> Frames<'a> {
    pub fn of(vm: &'a Vm) -> Self {
        let (calls, mut top) = (vm.calls(), vm.word(SP.into()).min(HEAP));
        // A write through null lands on the registers that lead to the frames.
        let top_if_whole = |(call, back): (&Call<'_>, u32)| {
            let Bases { arguments, locals } = call.bases?;
            let saved = locals.checked_sub(FRAME_WORDS)?;
            let is_whole = (STACK..=saved).contains(&arguments)
                && locals <= top
                && vm.word(saved) == back as u16;
            is_whole.then(|| std::mem::replace(&mut top, arguments))
        };
        let tops = calls.iter().zip(vm.return_positions()).map_while(top_if_whole).collect();
        Self { vm, calls, tops }
    }

    /// It lacks an argument that the caller did not pass, and locals that the stack had no room for.
    pub fn variables(&self, depth: usize) -> Vec<Slot<'a>> {
        let Some((&top, call)) = self.tops.get(depth).zip(self.calls.get(depth)) else {
            return Vec::new();
        };
        let mut functions = self.vm.classes().iter().flat_map(|class| &class.functions);
        let Some((function, bases)) = functions.find(|it| it.name == call.function).zip(call.bases)
        else {
            return Vec::new();
        };
        let arguments = function.arguments.iter().zip(bases.arguments..bases.locals - FRAME_WORDS);
        let all = arguments.chain(function.locals.iter().zip(bases.locals..top));
        all.map(|(variable, address)| Slot { variable, address, word: self.vm.word(address) })
            .collect()
    }

    /// As in `parts = 0, name = "Ada"`; nothing if the call has no variables.
    pub fn text(&self, depth: usize) -> Option<String> {
        let shown = |Slot { variable, word, .. }| {
            format!("{} = {}", variable.name, brief(self.vm, &variable.type_name, word))
        };
        let all: Vec<String> = self.variables(depth).into_iter().map(shown).collect();
        (!all.is_empty()).then(|| all.join(", "))
    }
}
