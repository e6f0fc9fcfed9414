//! The IR: SSA over 16-bit words, with block parameters. `verify` lists its rules.

pub mod cfg;
pub mod copy;
#[cfg(test)]
mod parse;
mod print;
pub mod ssa;
pub mod verify;

pub use hack_asm::Jump as Test;
pub use hack_asm::debug::{FunctionId, Site, SiteId};

use hack_platform::os::{self, Hook};

macro_rules! index {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

index!(Reg);
index!(BlockId);
index!(
    /// An argument or a local of the source.
    Name
);
index!(
    /// A static variable. No pointer can reach it.
    Static
);

pub const ENTRY: BlockId = BlockId(0);

/// Where [`Op::Fetch`] reads next.
pub const CURSOR: Static = Static(0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Val {
    Reg(Reg),
    Const(i16),
}

pub const ZERO: Val = Val::Const(0);

impl Val {
    pub fn reg(self) -> Option<Reg> {
        match self {
            Val::Reg(reg) => Some(reg),
            Val::Const(_) => None,
        }
    }

    pub fn constant(self) -> Option<i16> {
        match self {
            Val::Const(value) => Some(value),
            Val::Reg(_) => None,
        }
    }
}

impl From<Reg> for Val {
    fn from(reg: Reg) -> Val {
        Val::Reg(reg)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    And,
    Or,
    Mul,
    /// Truncates toward zero. A check before it rules out a zero divisor.
    Div,
    /// What is left after that.
    Rem,
    /// -1 if the signed comparison holds, else 0.
    Compare(Test),
}

impl Binary {
    pub fn apply(self, a: i16, b: i16) -> i16 {
        match self {
            Binary::Add => a.wrapping_add(b),
            Binary::Sub => a.wrapping_sub(b),
            Binary::And => a & b,
            Binary::Or => a | b,
            Binary::Mul => a.wrapping_mul(b),
            Binary::Div if b == 0 => 0,
            Binary::Rem => a.wrapping_sub(Binary::Div.apply(a, b).wrapping_mul(b)),
            Binary::Div => a.wrapping_div(b),
            Binary::Compare(test) => -i16::from(holds(test, a, b)),
        }
    }

    pub fn commutes(self) -> bool {
        matches!(self, Binary::Add | Binary::And | Binary::Or | Binary::Mul)
    }
}

/// A test is a set of orderings: `a` less than, equal to or greater than `b`.
pub fn holds(test: Test, a: i16, b: i16) -> bool {
    let ordering = match a.cmp(&b) {
        std::cmp::Ordering::Less => Test::Lt,
        std::cmp::Ordering::Equal => Test::Eq,
        std::cmp::Ordering::Greater => Test::Gt,
    };
    both(test, ordering) != Test::Never
}

/// The orderings that two tests share.
pub fn both(first: Test, second: Test) -> Test {
    Test::ALL[first as usize & second as usize]
}

/// The test that gives the same answer for exchanged operands.
pub fn mirrored(test: Test) -> Test {
    let bits = test as usize;
    Test::ALL[bits & 2 | bits >> 2 | (bits & 1) << 2]
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Not,
    ShiftLeft(u8),
    /// Of the operand's low byte.
    Square,
    /// An unsigned shift of an operand that has no ones outside `ones`.
    ShiftRight {
        by: u8,
        ones: u16,
    },
}

impl Unary {
    pub fn apply(self, a: i16) -> i16 {
        match self {
            Unary::Neg => a.wrapping_neg(),
            Unary::Not => !a,
            Unary::ShiftLeft(by) => a << by,
            Unary::Square => (a & 255).wrapping_mul(a & 255),
            Unary::ShiftRight { by, .. } => (a as u16 >> by) as i16,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Val,
    pub offset: i16,
}

/// What a load or a store may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Proved to be plain memory, so a load may be moved, shared or dropped.
    Memory,
    /// Any address. That may be the keyboard, whose reads are counted, or a wild one, which is a
    /// fault. So a load stays, in its order.
    Unknown(Pointer),
}

/// The VM's pointer that an access goes through.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pointer {
    This,
    That,
}

/// How a number is stored in the ROM table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Packing {
    /// A whole entry.
    Word,
    /// Half an entry.
    Byte,
}

/// What is known of how often a block runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    /// A slow copy starts here.
    Rare,
    /// In a loop's header, about how many turns the loop takes.
    Turns(u16),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy(Val),
    Unary(Unary, Val),
    Binary(Binary, Val, Val),
    Load(Address, Access),
    Store(Address, Access, Val),
    Get(Static),
    Set(Static, Val),
    Call(FunctionId, Vec<Val>),
    /// The next number of the ROM table; advances [`CURSOR`].
    Fetch(Packing),
    /// Spends this many milliseconds.
    Delay(Val),
    /// Counts a call of the function in the source. It has no code.
    Enter(FunctionId),
    /// It has no code either.
    Hint(Hint),
}

macro_rules! each_operand {
    ($op:expr, $visit:ident) => {
        match $op {
            Op::Copy(a) | Op::Unary(_, a) | Op::Set(_, a) | Op::Delay(a) => $visit(a),
            Op::Load(Address { base, .. }, _) => $visit(base),
            Op::Binary(_, a, b) | Op::Store(Address { base: a, .. }, _, b) => {
                $visit(a);
                $visit(b);
            }
            Op::Call(_, arguments) => arguments.into_iter().for_each($visit),
            Op::Get(_) | Op::Fetch(_) | Op::Enter(_) | Op::Hint(_) => {}
        }
    };
}

impl Op {
    pub fn operands(&self, mut visit: impl FnMut(Val)) {
        let mut visit = |operand: &Val| visit(*operand);
        each_operand!(self, visit)
    }

    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Val)) {
        each_operand!(self, visit)
    }

    /// Whether the result depends on the operands alone.
    pub fn is_arithmetic(&self) -> bool {
        matches!(self, Op::Copy(_) | Op::Unary(..) | Op::Binary(..))
    }

    /// Whether it must run even if its result is unused.
    pub fn has_effect(&self) -> bool {
        !self.is_arithmetic() && !matches!(self, Op::Get(_) | Op::Load(_, Access::Memory))
    }

    pub fn counts_turns(&self) -> bool {
        matches!(self, Op::Hint(Hint::Turns(_)))
    }

    pub fn has_result(&self) -> bool {
        !matches!(self, Op::Store(..) | Op::Set(..) | Op::Delay(_) | Op::Enter(_) | Op::Hint(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    /// Also names an instruction that has no result.
    pub dest: Reg,
    pub op: Op,
    pub site: SiteId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: BlockId,
    pub args: Vec<Val>,
}

impl Edge {
    pub fn bare(to: BlockId) -> Edge {
        Edge { to, args: Vec::new() }
    }
}

/// Why a program goes no further.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Halt,
    Missing(FunctionId),
    /// Control ran off the end of a function.
    NoReturn,
    /// So many tail calls have been folded that the stack would be full.
    Overflow,
    /// Control never gets here: the last call does not return.
    Unreachable,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Exit {
    Jump(Edge),
    /// Takes the first edge if the signed comparison holds.
    Branch(Test, [Val; 2], [Edge; 2]),
    Return(Option<Val>),
    Stop(Stop),
}

impl Default for Exit {
    fn default() -> Exit {
        Exit::Stop(Stop::Unreachable)
    }
}

impl Exit {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_ref(edge),
            Exit::Branch(_, _, edges) => edges,
            Exit::Return(_) | Exit::Stop(_) => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Exit::Jump(edge) => std::slice::from_mut(edge),
            Exit::Branch(_, _, edges) => edges,
            Exit::Return(_) | Exit::Stop(_) => &mut [],
        }
    }

    /// The operands that are not edge arguments.
    pub fn inputs(&self) -> &[Val] {
        match self {
            Exit::Branch(_, operands, _) => operands,
            Exit::Return(value) => value.as_slice(),
            Exit::Jump(_) | Exit::Stop(_) => &[],
        }
    }

    pub fn operands(&self, visit: impl FnMut(Val)) {
        let arguments = self.edges().iter().flat_map(|edge| &edge.args);
        self.inputs().iter().chain(arguments).copied().for_each(visit);
    }

    pub fn inputs_mut(&mut self) -> &mut [Val] {
        match self {
            Exit::Branch(_, operands, _) => operands,
            Exit::Return(value) => value.as_mut_slice(),
            Exit::Jump(_) | Exit::Stop(_) => &mut [],
        }
    }

    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Val)) {
        self.inputs_mut().iter_mut().for_each(&mut visit);
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(visit);
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    pub params: Vec<Reg>,
    pub insts: Vec<Inst>,
    pub exit: Exit,
    pub exit_site: SiteId,
}

impl Block {
    pub fn operands(&self, mut visit: impl FnMut(Val)) {
        self.insts.iter().for_each(|inst| inst.op.operands(&mut visit));
        self.exit.operands(visit);
    }

    pub fn operands_mut(&mut self, mut visit: impl FnMut(&mut Val)) {
        self.insts.iter_mut().for_each(|inst| inst.op.operands_mut(&mut visit));
        self.exit.operands_mut(visit);
    }

    pub fn defined(&self) -> impl Iterator<Item = Reg> {
        self.params.iter().copied().chain(self.insts.iter().map(|inst| inst.dest))
    }
}

/// Hands out unused registers, and remembers the variables that they stand for.
#[derive(Clone, Debug, Default)]
pub struct Regs(Vec<Option<Name>>);

/// Names are only for people to read.
impl PartialEq for Regs {
    fn eq(&self, other: &Regs) -> bool {
        self.count() == other.count()
    }
}

impl Regs {
    pub fn name(&self, reg: Reg) -> Option<Name> {
        self.0[reg.index()]
    }

    /// A value keeps the first name that it gets.
    pub fn offer_name(&mut self, value: Val, name: Option<Name>) {
        value.reg().into_iter().for_each(|reg| self.0[reg.index()] = self.name(reg).or(name));
    }

    /// The first of as many new registers as `other` has, with their names.
    pub fn take_like(&mut self, other: &Regs) -> Reg {
        self.0.extend(&other.0);
        Reg((self.count() - other.count()) as u32)
    }

    pub fn fresh(&mut self) -> Reg {
        self.take(1)
    }

    /// The first of `count` new registers.
    pub fn take(&mut self, count: usize) -> Reg {
        self.0.resize(self.count() + count, None);
        Reg((self.count() - count) as u32)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Appends an instruction to `insts` and returns its result.
    pub fn emit(&mut self, insts: &mut Vec<Inst>, op: Op, site: SiteId) -> Val {
        let dest = self.fresh();
        insts.push(Inst { dest, op, site });
        dest.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    pub name: String,
    /// The entry's parameters are the function's. Empty once nothing calls the function.
    pub blocks: Vec<Block>,
    pub regs: Regs,
    /// What this function's [`SiteId`]s mean. The first is its declaration.
    pub sites: Vec<Site>,
    /// A guess at how often it is called in a whole run.
    pub runs: f32,
    /// The same by a profile, if there is one.
    pub counted: Option<f32>,
    /// Whether it comes from our own OS.
    pub built_in: bool,
}

impl Function {
    pub fn id(&self) -> FunctionId {
        self.sites[0].function
    }

    pub fn block(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }

    pub fn block_mut(&mut self, id: BlockId) -> &mut Block {
        &mut self.blocks[id.index()]
    }

    pub fn block_ids(&self) -> impl Iterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn add_block(&mut self, block: Block) -> BlockId {
        self.blocks.push(block);
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Takes each block apart. `place` gets the block's old name, the block being filled and the next
    /// instruction, and gives the block to go on in. The last of those gets the old exit.
    pub fn rebuild_blocks(
        &mut self,
        mut place: impl FnMut(&mut Function, BlockId, BlockId, Inst) -> BlockId,
    ) {
        for id in self.block_ids() {
            let Block { insts, exit, exit_site, .. } = self.block_mut(id);
            let (insts, exit, exit_site) =
                (std::mem::take(insts), std::mem::take(exit), *exit_site);
            let last = insts.into_iter().fold(id, |current, inst| place(self, id, current, inst));
            let block = self.block_mut(last);
            (block.exit, block.exit_site) = (exit, exit_site);
        }
    }

    /// Gives a block of its own to each edge of a branch that has arguments and that `wanted`
    /// picks.
    pub fn split_edges(&mut self, wanted: impl Fn(BlockId, BlockId) -> bool) {
        for id in self.block_ids() {
            let Block { exit: Exit::Branch(_, _, edges), exit_site, .. } = self.block(id) else {
                continue;
            };
            let exit_site = *exit_site;
            for (nth, edge) in edges.clone().into_iter().enumerate() {
                if !edge.args.is_empty() && wanted(id, edge.to) {
                    let between = self.add_block(Block {
                        exit: Exit::Jump(edge),
                        exit_site,
                        ..Block::default()
                    });
                    self.block_mut(id).exit.edges_mut()[nth] = Edge::bare(between);
                }
            }
        }
    }

    pub fn insts(&self) -> impl Iterator<Item = &Inst> {
        self.blocks.iter().flat_map(|block| &block.insts)
    }

    pub fn callees(&self) -> impl Iterator<Item = FunctionId> {
        self.insts().filter_map(|inst| match inst.op {
            Op::Call(callee, _) => Some(callee),
            _ => None,
        })
    }

    /// Whether it calls itself in any of these blocks. All that is kept across that goes on the stack.
    pub fn recurses_in(&self, blocks: &[BlockId]) -> bool {
        let mut insts = blocks.iter().flat_map(|&id| &self.block(id).insts);
        insts.any(|inst| matches!(inst.op, Op::Call(callee, _) if callee == self.id()))
    }

    pub fn returns(&self) -> bool {
        self.blocks.iter().any(|block| matches!(block.exit, Exit::Return(_)))
    }

    pub fn hook(&self) -> Option<Hook> {
        Hook::of(&self.name)
    }

    /// Whether it makes requests of the devices. A call of it may read and write any word of the
    /// heap or the screen, whatever its body shows, and so is never inlined.
    pub fn makes_requests(&self) -> bool {
        self.name == os::REQUEST
    }

    /// Whether it is our own `*` or `/`, which a constant operand makes much quicker.
    pub fn is_arithmetic(&self) -> bool {
        self.built_in && matches!(self.name.as_str(), os::DIVIDE | os::MULTIPLY)
    }

    /// Whether its calls must stay calls.
    pub fn is_opaque(&self) -> bool {
        self.hook().is_some() || self.makes_requests()
    }

    /// Whether a call of it is the program's last act, so that no caller's frame matters after it.
    pub fn is_fatal(&self) -> bool {
        matches!(self.hook(), Some(Hook::Error | Hook::Halt)) && !self.returns()
    }

    /// How often each register is an operand.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.regs.count()];
        for block in &self.blocks {
            block
                .operands(|operand| operand.reg().into_iter().for_each(|r| counts[r.index()] += 1));
        }
        counts
    }

    /// The block that defines each register.
    pub fn homes(&self) -> Vec<BlockId> {
        let mut homes = vec![ENTRY; self.regs.count()];
        for id in self.block_ids() {
            self.block(id).defined().for_each(|reg| homes[reg.index()] = id);
        }
        homes
    }

    /// The operation behind each register that arithmetic defines.
    pub fn arithmetic(&self) -> Vec<Option<Op>> {
        let mut ops = vec![None; self.regs.count()];
        for inst in self.insts().filter(|inst| inst.op.is_arithmetic()) {
            ops[inst.dest.index()] = Some(inst.op.clone());
        }
        ops
    }
}

/// A whole program. It starts in function 0.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub functions: Vec<Function>,
    pub statics: Vec<StaticInfo>,
    /// The tail calls that have become jumps.
    pub folded: Vec<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaticInfo {
    pub name: String,
    pub exposure: Exposure,
}

/// Who besides the program uses a static. Each asks for all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exposure {
    Private,
    /// The debug map reads it, so it must be kept up to date.
    Observed,
    /// The user reads it. A write keeps its order with all that may end the run, and is one step.
    Named,
    /// The user gives it its first value too.
    Preset,
}

impl Exposure {
    pub fn is_observed(self) -> bool {
        self >= Exposure::Observed
    }

    pub fn is_named(self) -> bool {
        self >= Exposure::Named
    }
}

impl StaticInfo {
    pub fn is_preset(&self) -> bool {
        self.exposure == Exposure::Preset
    }
}

pub const START: FunctionId = FunctionId(0);

impl Unit {
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    pub fn function_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.functions[id.0 as usize]
    }
}

/// A list that is mostly short, and then needs no allocation.
pub type Few<T> = smallvec::SmallVec<[T; 4]>;

/// Keeps the parameters or arguments whose marks are true.
pub fn retain_marked<T>(items: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    items.retain(|_| marks.next() == Some(&true));
}
