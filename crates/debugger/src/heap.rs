//! The heap's live blocks, as the calls of `Memory.alloc` and `Memory.deAlloc` tell them. So any
//! `Memory` class will do, whatever its layout.

use std::collections::BTreeMap;
use std::sync::Arc;

use hack_machine::{Machine, Vm};
use hack_platform::{ARG, SP, os};

use crate::Code;
use crate::code::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Block {
    pub words: u16,
    /// The position of the call of `Memory.alloc`, whose function says what the block is.
    pub call: u32,
    /// That of the call that the user would name as making it.
    pub maker: u32,
}

/// A copy is cheap, since each snapshot has one.
#[derive(Clone, Default)]
pub(crate) struct Heap {
    blocks: Arc<BTreeMap<u16, Block>>,
    /// The outermost call of `Memory.alloc` under way, with its depth.
    asked: Option<(Block, usize)>,
}

/// The positions at which the heap changes.
#[derive(Default)]
pub(crate) struct Doors {
    alloc: Option<u32>,
    returns: Vec<u32>,
    de_alloc: Option<u32>,
}

impl Doors {
    pub fn of(code: &Code) -> Doors {
        let alloc = code.function(os::ALLOC).map(|it| it.positions.clone());
        let body = alloc.clone().into_iter().flatten();
        Doors {
            alloc: alloc.map(|positions| positions.start),
            returns: body.filter(|&at| code.steps[at as usize].role == Role::Return).collect(),
            de_alloc: code.function(os::DE_ALLOC).map(|it| it.positions.start),
        }
    }

    pub fn positions(&self) -> impl Iterator<Item = u32> {
        self.returns.iter().copied().chain(self.alloc).chain(self.de_alloc)
    }
}

impl Heap {
    /// Must hear of each arrival at one of the `doors`, once.
    pub fn arrive(&mut self, vm: &Vm, doors: &Doors, code: &Code) {
        let (position, argument) = (vm.position(), || vm.word(vm.word(ARG.into())));
        if let Some((block, depth)) = self.asked {
            if vm.depth() == depth && doors.returns.contains(&position) {
                let start = vm.word(vm.word(SP.into()).wrapping_sub(1));
                Arc::make_mut(&mut self.blocks).insert(start, block);
                self.asked = None;
            }
        } else if Some(position) == doors.alloc {
            let calls = || vm.return_positions().map(|back| back.saturating_sub(1));
            let call = calls().next().unwrap_or(position);
            let says_little = |&at: &u32| {
                let function = code.function_at(at);
                function.is_none_or(|it| os::has(&it.name) || at == call && it.is_constructor())
            };
            // The OS makes some blocks for itself.
            let maker = calls().find(|at| !says_little(at)).or(calls().nth(1)).unwrap_or(call);
            self.asked = Some((Block { words: argument(), call, maker }, vm.depth()));
        } else if Some(position) == doors.de_alloc {
            Arc::make_mut(&mut self.blocks).remove(&argument());
        }
    }

    /// By their addresses, in order.
    pub fn blocks(&self) -> impl Iterator<Item = (u16, Block)> {
        self.blocks.iter().map(|(&start, &block)| (start, block))
    }

    pub fn starting_at(&self, address: u16) -> Option<Block> {
        self.blocks.get(&address).copied()
    }

    /// How many words there are from `address` to the end of the block that it is in.
    pub fn words_from(&self, address: u16) -> Option<u16> {
        let (&start, block) = self.blocks.range(..=address).next_back()?;
        block.words.checked_sub(address - start).filter(|&left| left > 0 || start == address)
    }
}
