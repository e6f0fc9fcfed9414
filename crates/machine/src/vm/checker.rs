//! The memory checker. Beside each word of RAM it keeps the block that the word points into, from
//! `Memory.alloc` through every copy and sum, so a pointer is held to its own block wherever it
//! lands. It watches `Memory.alloc` and `deAlloc` from outside, and so works with any allocator.

use hack_platform::{ARG, FRAME_WORDS, HEAP, KEYBOARD, LCL, SP, STATICS, THAT, THIS, os};

use super::blocks::{BlockId, Blocks, Trail};
use super::bytecode::{Bytecode, Step};
use super::memory_fault::{Access, LiveBlocks, MemoryFault, Misuse};
use super::state::{VmState, Words};
use super::suspects::Suspects;

/// Where a word's value comes from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Origin {
    /// Constants alone. As an address it is the program's own business.
    #[default]
    Number,
    /// An index added to zero.
    Null,
    /// Arithmetic on pointers that may lead anywhere, such as the distance between two blocks.
    Mixed,
    Block(BlockId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Alloc,
    DeAlloc,
    /// Any other function of `Memory`.
    Unchecked,
    Checked,
}

/// A call of `Memory.alloc` or `Memory.deAlloc` under way.
#[derive(Clone)]
struct AllocatorCall {
    depth: usize,
    /// The size asked for, and by whom.
    request: Option<(u16, Trail)>,
}

#[derive(Clone)]
pub(super) struct Checker {
    /// By function.
    roles: Vec<Role>,
    /// Whether `Memory` is ours, which hands out blocks through `alloc` alone.
    knows_all_blocks: bool,
    origins: Words<Origin>,
    blocks: Blocks,
    pub suspects: Suspects,
    /// The depth of calls outside the outermost `Memory` function under way.
    unchecked_above: Option<usize>,
    allocator_call: Option<AllocatorCall>,
}

impl Checker {
    pub fn new(code: &Bytecode) -> Self {
        let role = |name: &str| match name {
            os::ALLOC => Role::Alloc,
            os::DE_ALLOC => Role::DeAlloc,
            _ if os::class_of(name) == os::class_of(os::ALLOC) => Role::Unchecked,
            _ => Role::Checked,
        };
        Checker {
            roles: code.functions.iter().map(|function| role(&function.name)).collect(),
            knows_all_blocks: code
                .functions
                .iter()
                .any(|it| it.built_in && role(&it.name) == Role::Alloc),
            origins: Words::default(),
            blocks: Blocks::default(),
            suspects: Suspects::default(),
            unchecked_above: None,
            allocator_call: None,
        }
    }

    pub fn live_blocks(&self, code: &Bytecode) -> Vec<LiveBlocks> {
        self.blocks.live(code)
    }

    /// Checks the step that is about to run, and follows the values that it will move.
    #[inline]
    pub fn inspect(&mut self, code: &Bytecode, state: &VmState) -> Result<(), Box<MemoryFault>> {
        let step = code.steps[state.pc as usize];
        self.suspects.follow(step, state)?;
        let (ram, origins) = (&state.ram, &mut self.origins);
        let sp = ram[SP];
        let (top, under) = (sp.wrapping_sub(1), sp.wrapping_sub(2));
        match step {
            Step::PushConstant(_) => origins[sp] = Origin::Number,
            Step::PushCell(address) => origins[sp] = origins[address],
            Step::PopCell(address) => origins[address] = origins[top],
            Step::PushBased { base, index } => {
                let address = ram[base].wrapping_add(index);
                match self.access(code, state, Access::Read, base, index) {
                    Err(fault) if address < KEYBOARD => self.suspects.add(state, fault),
                    outcome => outcome?,
                }
                // What is written to the keyboard's word, such as a request's block, is not kept.
                self.origins[sp] =
                    if address == KEYBOARD { Origin::Number } else { self.origins[address] };
            }
            Step::PopBased { base, index } => {
                self.access(code, state, Access::Write, base, index)?;
                self.origins[ram[base].wrapping_add(index)] = self.origins[top];
            }
            Step::Add => {
                origins[under] = sum((origins[under], ram[under]), (origins[top], ram[top]))
            }
            Step::Sub if is_number(origins[top]) && !is_number(origins[under]) => {}
            Step::Sub | Step::And | Step::Or => {
                origins[under] = blend(origins[under], origins[top])
            }
            Step::Neg | Step::Not => origins[top] = blend(origins[top], Origin::Number),
            Step::Eq | Step::Gt | Step::Lt => origins[under] = Origin::Number,
            Step::Function { locals, .. } => {
                (sp..sp.saturating_add(locals)).for_each(|local| origins[local] = Origin::Number);
            }
            Step::Call { target, arguments } => self.call(code, state, target, arguments)?,
            Step::Return => self.leave(state),
            _ => {}
        }
        Ok(())
    }

    #[inline]
    fn access(
        &self,
        code: &Bytecode,
        state: &VmState,
        access: Access,
        base: u8,
        index: u16,
    ) -> Result<(), Box<MemoryFault>> {
        if base < THIS || self.unchecked_above.is_some() {
            return Ok(());
        }
        let pointer = state.ram[base];
        let address = pointer.wrapping_add(index);
        let (misuse, block) = match self.origins[base] {
            Origin::Block(id) => {
                let block = &self.blocks[id];
                let offset = address.wrapping_sub(block.start);
                match block.freed {
                    None if offset < block.size => return Ok(()),
                    None => (Misuse::OutOfBounds(access, offset as i16), Some(block)),
                    Some(_) => (Misuse::AfterFree(access, offset as i16), Some(block)),
                }
            }
            _ if pointer == 0 && address < HEAP => (Misuse::Null(access, index as i16), None),
            _ if base == THIS && pointer < HEAP => (Misuse::NoObject(access, pointer), None),
            Origin::Null if (address as i16) < HEAP as i16 => {
                (Misuse::Null(access, address as i16), None)
            }
            _ => return Ok(()),
        };
        Err(Box::new(MemoryFault { misuse, block: block.map(|block| block.describe(code)) }))
    }

    fn call(
        &mut self,
        code: &Bytecode,
        state: &VmState,
        target: u32,
        arguments: u16,
    ) -> Result<(), Box<MemoryFault>> {
        let sp = state.ram[SP];
        for register in [SP, LCL, ARG, THIS, THAT] {
            self.origins[sp.wrapping_add(register.into())] = self.origins[register];
        }
        let Step::Function { unit, .. } = code.steps[target as usize] else { return Ok(()) };
        let role = self.roles[unit as usize];
        if role == Role::Checked || self.allocator_call.is_some() {
            return Ok(());
        }
        let depth = state.returns.len();
        if role != Role::Unchecked && arguments > 0 {
            let slot = sp.wrapping_sub(arguments);
            let (argument, trail) = (state.ram[slot], Trail::here(code, state));
            if role == Role::DeAlloc {
                self.free(code, argument, self.origins[slot], trail)?;
            }
            // The allocator's own pointers, such as its free list, belong to no block.
            self.origins[slot] = Origin::Number;
            let request = (role == Role::Alloc).then_some((argument, trail));
            self.allocator_call = Some(AllocatorCall { depth, request });
        }
        self.unchecked_above.get_or_insert(depth);
        Ok(())
    }

    fn free(
        &mut self,
        code: &Bytecode,
        address: u16,
        origin: Origin,
        trail: Trail,
    ) -> Result<(), Box<MemoryFault>> {
        let id = match origin {
            Origin::Block(id) => Some(id),
            _ => self.blocks.starting_at(address),
        };
        let Some(block) = id.map(|id| &mut self.blocks[id]) else {
            let stray = address != 0 && self.knows_all_blocks;
            return if stray {
                Err(Box::new(MemoryFault { misuse: Misuse::StrayFree(address), block: None }))
            } else {
                Ok(())
            };
        };
        let misuse = match block.freed {
            _ if block.start != address => Misuse::StrayFree(address),
            Some(_) => Misuse::DoubleFree,
            None => {
                block.freed = Some(trail);
                return Ok(());
            }
        };
        Err(Box::new(MemoryFault { misuse, block: Some(block.describe(code)) }))
    }

    fn leave(&mut self, state: &VmState) {
        let ram = &state.ram;
        let (top, depth) = (ram[SP].wrapping_sub(1), state.returns.len().wrapping_sub(1));
        self.unchecked_above.take_if(|above| *above == depth);
        let request =
            self.allocator_call.take_if(|call| call.depth == depth).and_then(|call| call.request);
        // A student's allocator may give 0 or -1 when it has no room.
        if let Some((size, trail)) =
            request.filter(|&(size, _)| ram[top] as i16 > 0 && size as i16 >= 0)
        {
            self.origins[top] = Origin::Block(self.add_block(ram[top], size, trail));
        }
        for register in [THIS, THAT] {
            self.origins[register] =
                self.origins[ram[LCL].wrapping_sub(FRAME_WORDS - u16::from(register))];
        }
        self.origins[ram[ARG]] = self.origins[top];
    }

    fn add_block(&mut self, start: u16, size: u16, made: Trail) -> BlockId {
        // What an earlier owner left in the block points nowhere for the new one.
        (start..start + size).for_each(|address| self.origins[address] = Origin::Number);
        let in_use = self.origins.0.iter().filter_map(|origin| match origin {
            Origin::Block(id) => Some(*id),
            _ => None,
        });
        self.blocks.add(start, size, made, in_use)
    }
}

fn is_number(origin: Origin) -> bool {
    matches!(origin, Origin::Number | Origin::Null)
}

fn blend(x: Origin, y: Origin) -> Origin {
    if is_number(x) && is_number(y) { Origin::Number } else { Origin::Mixed }
}

/// The course's compiler pushes the index and then the array. Others push the array first, and
/// then only an index that leads into the registers tells null from a constant address.
fn sum((left, x): (Origin, u16), (right, y): (Origin, u16)) -> Origin {
    match (is_number(left), is_number(right)) {
        (true, true) if y == 0 || x == 0 && y < STATICS => Origin::Null,
        (true, true) => Origin::Number,
        (true, false) => right,
        (false, true) => left,
        (false, false) => Origin::Mixed,
    }
}
