//! Hack instructions in blocks, before addresses are known.

use hack_asm::{Comp, Dest};

use super::trees::Callee;
use crate::ir::{BlockId, FunctionId, Name, SiteId, Static, StaticInfo, Stop, Test};

/// A RAM word that is named directly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Frame(FunctionId, u32),
    Static(Static),
    /// R0 to R15.
    Register(u8),
    /// The only kind that a pointer of the program can reach.
    Heap(u16),
    /// Holds this mask of high bits, which would otherwise take two instructions.
    Constant(i16),
    /// The start of a table, of which no entry outside the mask is read.
    Table(Table, u16),
}

impl Cell {
    /// Whether the user reads it when the run ends.
    pub fn is_named(self, statics: &[StaticInfo]) -> bool {
        matches!(self, Cell::Static(id) if statics[id.index()].exposure.is_named())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Table {
    /// By this many bits, to the right.
    Shifts(u8),
    Squares,
}

impl Table {
    /// The bits that an index may have.
    pub fn mask(self) -> u16 {
        match self {
            Table::Shifts(by) => super::TABLE_WORDS - (1 << by),
            Table::Squares => super::SQUARES - 1,
        }
    }
}

/// Points at the top of the stack that recursive functions use.
pub const STACK_TOP: Cell = Cell::Register(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Number(u16),
    At(Cell),
    Do(Dest, Comp),
    /// Moves this many bits from the top of D, where no others are set, to its bottom.
    Rotate(u8),
    /// The arguments are in the callee's cells, and the result comes back in D.
    Call(Callee),
}

#[derive(Clone, Copy, Debug)]
pub struct Ins {
    pub action: Action,
    pub site: SiteId,
    /// How many words the function has on the stack above its return address.
    pub pushed: u16,
    /// The variable that a frame's cell holds here.
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leave {
    Goto(BlockId),
    /// Computes from D alone, and may keep the result there.
    Branch(Dest, Comp, Test, [BlockId; 2]),
    Return {
        with_value: bool,
    },
    Stop(Stop),
}

impl Leave {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            Leave::Goto(to) => std::slice::from_ref(to),
            Leave::Branch(.., targets) => targets,
            Leave::Return { .. } | Leave::Stop(_) => &[],
        }
    }

    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            Leave::Goto(to) => std::slice::from_mut(to),
            Leave::Branch(.., targets) => targets,
            Leave::Return { .. } | Leave::Stop(_) => &mut [],
        }
    }
}

/// A call in the source, counted once `after_calls` of the block's own calls have returned.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub after_calls: usize,
    pub function: FunctionId,
}

#[derive(Clone, Debug)]
pub struct CodeBlock {
    pub code: Vec<Ins>,
    pub marks: Vec<Mark>,
    pub leave: Leave,
    pub leave_site: SiteId,
    /// For each way out, the calls in the source that lie along it and left no code.
    pub leave_marks: [Vec<FunctionId>; 2],
    /// A guess at how often it runs.
    pub runs: f32,
    /// Whether it is part of a slow copy.
    pub is_rare: bool,
    /// Whether a branch tests a value that is nearly always zero.
    pub expects_zero: bool,
    /// Whether a branch more often goes its second way.
    pub prefers_second: bool,
}

pub struct FunctionCode {
    pub function: FunctionId,
    pub blocks: Vec<CodeBlock>,
    /// The blocks as they stand in the ROM, the entry first.
    pub order: Vec<BlockId>,
    pub parameters: u32,
    pub cells: u32,
    pub recursive: bool,
}

impl FunctionCode {
    pub fn block(&self, id: BlockId) -> &CodeBlock {
        &self.blocks[id.index()]
    }

    pub fn cfg(&self) -> crate::ir::cfg::Cfg {
        let successor = |id, nth| self.block(id).leave.targets().get(nth).copied();
        crate::ir::cfg::Cfg::new(self.blocks.len(), successor)
    }
}

/// The same function of D, for a function of M alone.
pub fn with_d_for_m(comp: Comp) -> Option<Comp> {
    Some(match comp {
        Comp::M => Comp::D,
        Comp::NotM => Comp::NotD,
        Comp::NegM => Comp::NegD,
        Comp::MPlusOne => Comp::DPlusOne,
        Comp::MMinusOne => Comp::DMinusOne,
        _ => return None,
    })
}
