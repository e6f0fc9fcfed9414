//! The VM program beside its translation: where each command's label and static are in the ROM.

use std::collections::HashMap;

use hack_driver::Rom;
use hack_machine::Vm;
use hack_vm::{Op, Segment};

use super::names::Names;
use crate::code::Code;

#[derive(Clone, Copy, Default)]
pub(super) struct Binding {
    /// The address in the ROM of the label or function that the command names.
    pub destination: Option<u16>,
    /// The interpreter's cell for the static that the command names.
    pub vm_cell: Option<u16>,
    /// The translation's variable for that static.
    pub variable: Option<u16>,
}

pub(super) struct Plan<'a> {
    pub code: Code<'a>,
    pub rom: &'a Rom,
    pub names: Names<'a>,
    bindings: Vec<Binding>,
}

impl<'a> Plan<'a> {
    pub fn new(code: Code<'a>, vm: &Vm, rom: &'a Rom, names: Names<'a>) -> Self {
        let mut bindings = vec![Binding::default(); code.end()];
        let mut owners = HashMap::new();
        for (position, entry) in code.entries() {
            let (binding, module) = (&mut bindings[position as usize], &entry.module.name);
            match entry.op {
                Op::Goto(label) | Op::IfGoto(label) => {
                    let scope = code.functions[entry.function].name.unwrap_or(module);
                    binding.destination = names.label(scope, label);
                }
                Op::Call { name, .. } => binding.destination = names.function(name),
                &(Op::Push(Segment::Static, index) | Op::Pop(Segment::Static, index)) => {
                    let vm_cell = vm.static_address(module, index);
                    let is_own = |cell: &u16| *owners.entry(*cell).or_insert(vm_cell) == vm_cell;
                    binding.variable = names.static_cell(module, index).filter(is_own);
                    binding.vm_cell = vm_cell;
                }
                _ => {}
            }
        }
        Self { code, rom, names, bindings }
    }

    pub fn binding(&self, position: u32) -> Binding {
        self.bindings[position as usize]
    }

    /// The interpreter's cell and the translation's variable of each static that has a name.
    pub fn named_statics(&self) -> impl Iterator<Item = (u16, u16)> {
        self.bindings.iter().filter_map(|binding| binding.vm_cell.zip(binding.variable))
    }

    /// For a translator whose `File.3` need not be `static 3`.
    pub fn forget_statics(&mut self) {
        self.bindings.iter_mut().for_each(|binding| binding.variable = None);
    }
}
