//! The memory checker. Beside each word of RAM it keeps a tag: the block that the word points into,
//! and the unwritten word that it depends on. Tags follow every copy and sum, so a pointer is held
//! to its own block wherever it lands, and an unwritten value is reported only where it matters.

mod allocator;
mod blocks;
mod escort;
mod frames;
mod rules;
mod saved;
mod sites;
mod steps;
mod suspects;
mod tag;
mod tenancies;
mod trail;

use std::sync::Arc;

use hack_asm::debug::ClassVariables;
use hack_platform::os;
use rustc_hash::FxHashSet;

use self::allocator::AllocatorCall;
use self::blocks::{Block, Blocks};
use self::rules::Finding;
pub(super) use self::saved::SavedChecker;
use self::sites::{Role, Sites};
pub(super) use self::steps::Move;
use self::suspects::Suspects;
use self::tag::Tag;
use self::tenancies::{Tenancies, Tenancy};
use super::bytecode::Bytecode;
use super::memory_fault::{LiveBlocks, MemoryFault, Misuse, Outcome};
use super::state::{VmState, Words};

pub(super) struct Checker {
    tags: Words<Tag>,
    ledger: Ledger,
}

/// All that the checker knows besides the tags.
#[derive(Clone)]
struct Ledger {
    sites: Arc<Sites>,
    blocks: Blocks,
    tenancies: Tenancies,
    suspects: Suspects,
    allocator_call: Option<AllocatorCall>,
    /// Steps of the user's code that have had a report, and whether that was a warning.
    reported: FxHashSet<(u32, bool)>,
}

impl Checker {
    pub fn new(code: &Bytecode) -> Self {
        let ledger = Ledger {
            sites: Arc::new(Sites::new(code)),
            blocks: Blocks::new(),
            tenancies: Tenancies::new(),
            suspects: Suspects::default(),
            allocator_call: None,
            reported: FxHashSet::default(),
        };
        Checker { tags: Words::default(), ledger }
    }

    pub fn live_blocks(&self, code: &Bytecode) -> Vec<LiveBlocks> {
        self.ledger.blocks.live(code)
    }

    /// A word has been set from outside the program.
    pub fn give(&mut self, address: u16) {
        self.tags[address] = Tag::NUMBER;
        self.ledger.tenancies.note(address, Tenancy::Given);
    }

    /// The next thing to report before `next` runs, and the step that it is about. Nothing is given
    /// twice, so asking again leads past it.
    #[inline]
    pub fn inspect(
        &mut self,
        next: &Move,
        code: &Bytecode,
        classes: &[Arc<ClassVariables>],
        state: &VmState,
    ) -> Option<(Box<MemoryFault>, u32)> {
        let (Finding { mut misuse, block }, pc) = self.find(next, state)?;
        let (block, mut field) = (block.map(|id| &self.ledger.blocks[id]), None);
        if let Misuse::Unwritten { index, decides, .. } = &mut misuse {
            field = block.and_then(|block| field_name(block, *index, code, classes));
            if self.ledger.sites.at(pc).role == Role::Draw {
                *decides = Outcome::Output;
            }
        }
        let block = block.map(|block| block.describe(code));
        Some((Box::new(MemoryFault { misuse, block, field }), pc))
    }
}

/// As in `Point.x`, if a constructor in Jack made the block.
fn field_name(
    block: &Block,
    index: u16,
    code: &Bytecode,
    classes: &[Arc<ClassVariables>],
) -> Option<String> {
    let maker = code.function_at(block.maker).filter(|_| trail::constructs(code, block.maker))?;
    let class = classes.iter().find(|class| class.name == os::class_of(&maker.name))?;
    Some(format!("{}.{}", class.name, class.fields.get(usize::from(index))?.name))
}
