//! Regroups a function's instructions into expression trees, so that a value with one use goes
//! straight through D and never touches a cell.

use hack_platform::{HEAP, SCREEN};

use super::TABLE_WORDS;
use super::instructions::{Cell, Table};
use super::runtime::Routine;
use crate::analysis::frequency::Frequency;
use crate::ir::cfg::Cfg;
use crate::ir::{
    Access, Address, Binary, Block, BlockId, Exit, Function, FunctionId, Inst, Op, Pointer, Reg,
    Regs, SiteId, StaticInfo, Stop, Test, Unary, Val, ZERO,
};
use crate::passes::tidy::renumber;
use crate::plan::Plan;

const MOST_HEIGHT: u32 = 24;
/// How many trees may wait for their use at once.
const MOST_PENDING: usize = 40;
/// A shift right takes five words for each bit of its result. These are the most bits done in line.
const MOST_INLINE_BITS: (u32, u32) = (1, 9);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Const(i16),
    Reg(Reg),
    Cell(Cell),
    /// A base and an offset; and for a load that may read the keyboard or fault, its place in
    /// their order.
    Load(Box<Tree>, i16, Option<u32>),
    Unary(Unary, Box<Tree>),
    /// The entry for a value's bits within the mask.
    Lookup {
        table: Table,
        mask: u16,
        of: Box<Tree>,
    },
    Binary(Binary, Box<Tree>, Box<Tree>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub node: Node,
    pub site: SiteId,
}

impl Tree {
    fn children(&self) -> impl Iterator<Item = &Tree> {
        let pair = match &self.node {
            Node::Load(a, ..) | Node::Unary(_, a) | Node::Lookup { of: a, .. } => [Some(a), None],
            Node::Binary(_, a, b) => [Some(a), Some(b)],
            _ => [None, None],
        };
        pair.into_iter().flatten().map(|child| &**child)
    }

    pub fn any(&self, test: &mut impl FnMut(&Node) -> bool) -> bool {
        test(&self.node) || self.children().any(|child| child.any(test))
    }

    pub fn regs(&self, visit: &mut impl FnMut(Reg)) {
        if let Node::Reg(reg) = self.node {
            visit(reg);
        }
        self.children().for_each(|child| child.regs(visit));
    }

    /// The place of one of its ordered loads. Those of two trees never interleave.
    pub fn turn(&self) -> Option<u32> {
        match self.node {
            Node::Load(_, _, Some(turn)) => Some(turn),
            _ => self.children().find_map(Tree::turn),
        }
    }

    pub fn height(&self) -> u32 {
        1 + self.children().map(Tree::height).max().unwrap_or(0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Function(FunctionId),
    Routine(Routine),
    /// A read of the keyboard, where a run may end.
    Keyboard,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(Reg, Tree),
    Set(Cell, Tree),
    /// `is_repeat` if the store before went to the same address, which therefore cannot fault.
    Store {
        base: Tree,
        offset: i16,
        value: Tree,
        is_repeat: bool,
        /// A register that gets the value too.
        result: Option<Reg>,
    },
    Call {
        callee: Callee,
        arguments: Vec<Tree>,
        result: Option<Reg>,
    },
    Enter(FunctionId),
}

impl Statement {
    pub fn trees(&self) -> Vec<&Tree> {
        match self {
            Statement::Assign(_, tree) | Statement::Set(_, tree) => vec![tree],
            Statement::Store { base, value, .. } => vec![base, value],
            Statement::Call { arguments, .. } => arguments.iter().collect(),
            Statement::Enter(_) => Vec::new(),
        }
    }

    pub fn result(&self) -> Option<Reg> {
        match *self {
            Statement::Assign(reg, _) => Some(reg),
            Statement::Call { result, .. } | Statement::Store { result, .. } => result,
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub enum End {
    Jump(BlockId, Vec<Tree>),
    /// Compares with zero.
    Branch(Test, Tree, [BlockId; 2]),
    Return(Option<Tree>),
    Stop(Stop),
}

impl End {
    pub fn trees(&self) -> &[Tree] {
        match self {
            End::Jump(_, arguments) => arguments,
            End::Branch(_, tree, _) => std::slice::from_ref(tree),
            End::Return(tree) => tree.as_slice(),
            End::Stop(_) => &[],
        }
    }
}

pub struct TreeBlock {
    pub params: Vec<Reg>,
    pub statements: Vec<(Statement, SiteId)>,
    pub end: End,
    pub end_site: SiteId,
    pub runs: f32,
    pub is_rare: bool,
}

pub struct Body {
    pub blocks: Vec<TreeBlock>,
    pub regs: Regs,
    pub cfg: Cfg,
}

pub fn grow(function: &Function, statics: &[StaticInfo], plan: &Plan) -> Body {
    let mut function = function.clone();
    function.split_edges(|_, _| true);
    // Blocks in their natural order keep each value's life in few pieces.
    renumber(&mut function);
    let frequency = Frequency::of(&function);
    double_in_d(&mut function);
    let (uses, homes) = (function.use_counts(), function.homes());
    let mut foldable: Vec<bool> = uses.iter().map(|&count| count == 1).collect();
    for id in function.block_ids() {
        function.block(id).operands(|operand| {
            operand
                .reg()
                .into_iter()
                .for_each(|reg| foldable[reg.index()] &= homes[reg.index()] == id);
        });
    }
    let grow_block = |id: BlockId| {
        let (pending, statements) = (Vec::new(), Vec::new());
        Grower {
            statics,
            uses: &uses,
            foldable: &foldable,
            pending,
            statements,
            turn: 0,
            has_read_field: false,
            last_store: None,
            plan,
            runs: frequency.runs(id),
            is_rare: frequency.is_rare(id),
        }
        .block(function.block(id))
    };
    let blocks = function.block_ids().map(grow_block).collect();
    Body { blocks, regs: function.regs.clone(), cfg: frequency.cfg }
}

/// A value that is only added to itself need not go to a cell for that.
fn double_in_d(function: &mut Function) {
    let uses = function.use_counts();
    for block in &mut function.blocks {
        for at in 1..block.insts.len() {
            let value = block.insts[at - 1].dest;
            let is_read = matches!(
                block.insts[at - 1].op,
                Op::Get(_) | Op::Load(Address { base: ZERO, .. }, _)
            );
            if block.insts[at].op == Op::Binary(Binary::Add, value.into(), value.into())
                && uses[value.index()] == 2
                && !is_read
            {
                block.insts[at].op = Op::Unary(Unary::ShiftLeft(1), value.into());
            }
        }
    }
}

fn heap_cell(at: Address) -> Option<Cell> {
    let address = at.offset as u16;
    (at.base == ZERO && (HEAP..SCREEN).contains(&address)).then_some(Cell::Heap(address))
}

struct Grower<'a> {
    statics: &'a [StaticInfo],
    uses: &'a [u32],
    foldable: &'a [bool],
    /// Trees that wait for their one use, oldest first.
    pending: Vec<(Reg, Tree)>,
    statements: Vec<(Statement, SiteId)>,
    turn: u32,
    /// Whether a field has been read that may fault. `guard` relies on that coming before the reads
    /// of the other fields.
    has_read_field: bool,
    last_store: Option<Address>,
    plan: &'a Plan,
    runs: f32,
    is_rare: bool,
}

impl Grower<'_> {
    fn block(mut self, block: &Block) -> TreeBlock {
        block.insts.iter().for_each(|inst| self.inst(inst));
        let site = block.exit_site;
        let end = match &block.exit {
            Exit::Jump(edge) => End::Jump(edge.to, self.take(&edge.args, site)),
            Exit::Branch(test, [a, b], edges) => {
                assert_eq!(*b, ZERO, "the pipeline lowers every comparison");
                let [tree] = self.take_array([*a], site);
                End::Branch(*test, tree, [edges[0].to, edges[1].to])
            }
            Exit::Return(value) => End::Return(self.take(value.as_slice(), site).pop()),
            Exit::Stop(stop) => End::Stop(*stop),
        };
        let Self { statements, runs, is_rare, .. } = self;
        TreeBlock { params: block.params.clone(), statements, end, end_site: site, runs, is_rare }
    }

    /// Gives cells to the waiting trees that `must_go` picks, keeping ordered loads in order.
    fn flush(&mut self, mut must_go: impl FnMut(&Tree) -> bool) {
        let going: Vec<bool> = self.pending.iter().map(|(_, tree)| must_go(tree)).collect();
        let is_ordered = |at: &usize| going[*at] && self.pending[*at].1.turn().is_some();
        let last_ordered = (0..going.len()).rfind(is_ordered);
        for (at, (reg, tree)) in std::mem::take(&mut self.pending).into_iter().enumerate() {
            if going[at] || Some(at) < last_ordered && tree.turn().is_some() {
                let site = tree.site;
                self.statements.push((Statement::Assign(reg, tree), site));
            } else {
                self.pending.push((reg, tree));
            }
        }
    }

    fn flush_ordered(&mut self) {
        self.flush(|tree| tree.turn().is_some());
    }

    fn take(&mut self, operands: &[Val], site: SiteId) -> Vec<Tree> {
        let wanted = |reg: Reg| operands.contains(&reg.into());
        let ordered = self.pending.iter().filter(|(_, tree)| tree.turn().is_some());
        if ordered.skip_while(|(reg, _)| !wanted(*reg)).any(|(reg, _)| !wanted(*reg)) {
            self.flush_ordered();
        }
        let tree = |&operand: &Val| match operand {
            Val::Const(value) => Tree { node: Node::Const(value), site },
            Val::Reg(reg) => match self.pending.iter().position(|(waiting, _)| *waiting == reg) {
                Some(at) => self.pending.remove(at).1,
                None => Tree { node: Node::Reg(reg), site },
            },
        };
        operands.iter().map(tree).collect()
    }

    fn take_array<const N: usize>(&mut self, operands: [Val; N], site: SiteId) -> [Tree; N] {
        let mut trees = self.take(&operands, site).into_iter();
        operands.map(|_| trees.next().unwrap_or(Tree { node: Node::Const(0), site }))
    }

    fn push(&mut self, statement: Statement, site: SiteId) {
        if statement.trees().iter().any(|tree| tree.turn().is_some()) {
            self.flush_ordered();
        }
        self.statements.push((statement, site));
    }

    fn call(&mut self, inst: &Inst, callee: Callee, operands: &[Val]) {
        let arguments = self.take(operands, inst.site);
        match callee {
            Callee::Function(_) | Callee::Routine(Routine::Fetch(_) | Routine::Delay) => {
                self.flush(|tree| {
                    tree.any(&mut |node| matches!(node, Node::Load(..) | Node::Cell(_)))
                });
            }
            Callee::Keyboard => self.flush_ordered(),
            Callee::Routine(_) => {}
        }
        let result = (self.uses[inst.dest.index()] > 0).then_some(inst.dest);
        self.push(Statement::Call { callee, arguments, result }, inst.site);
    }

    /// The routine and its operands, for an operation too long to write out.
    fn routine(&self, op: &Op) -> Option<(Routine, Vec<Val>)> {
        let fast = self.plan.wants_speed(self.runs);
        Some(match *op {
            Op::Fetch(packing) => (Routine::Fetch(packing), Vec::new()),
            Op::Delay(a) => (Routine::Delay, vec![a]),
            Op::Binary(Binary::Mul, a, b) if fast => (Routine::Multiply, vec![a, b]),
            Op::Binary(Binary::Mul, a, b) => (Routine::MultiplyByLoop, vec![a, b]),
            Op::Binary(Binary::Div, a, Val::Const(c @ 2..)) if c.count_ones() == 1 => {
                (Routine::Halve(c.trailing_zeros() as u8), vec![a])
            }
            Op::Binary(Binary::Div, a, Val::Const(c @ 2..))
                if self.plan.wants_speed(self.runs / 8.0) =>
            {
                (Routine::DivideBy(c), vec![a])
            }
            Op::Binary(Binary::Rem, a, b) => (Routine::Remainder, vec![a, b]),
            Op::Binary(Binary::Div, a, b) if fast => (Routine::Divide, vec![a, b]),
            Op::Binary(Binary::Div, a, b) => (Routine::DivideByLoop, vec![a, b]),
            Op::Unary(Unary::ShiftRight { by, ones }, a) => {
                let most = if fast { MOST_INLINE_BITS.1 } else { MOST_INLINE_BITS.0 };
                (ones >> by >> most != 0).then(|| (Routine::Halve(by), vec![a]))?
            }
            _ => return None,
        })
    }

    fn inst(&mut self, inst: &Inst) {
        let site = inst.site;
        if let Some((routine, operands)) = self.routine(&inst.op) {
            return self.call(inst, Callee::Routine(routine), &operands);
        }
        let node = match inst.op {
            Op::Copy(a) => {
                let [tree] = self.take_array([a], site);
                return self.define(inst.dest, tree);
            }
            Op::Get(id) => Node::Cell(Cell::Static(id)),
            Op::Load(at, _) if heap_cell(at).is_some() => Node::Cell(Cell::Heap(at.offset as u16)),
            Op::Unary(Unary::ShiftRight { by, ones }, a) if self.looks_up(by, ones) => {
                let [a] = self.take_array([a], site);
                Node::Lookup { table: Table::Shifts(by), mask: ones >> by << by, of: a.into() }
            }
            Op::Unary(Unary::Square, a) => {
                let [a] = self.take_array([a], site);
                Node::Lookup { table: Table::Squares, mask: Table::Squares.mask(), of: a.into() }
            }
            Op::Unary(unary, a) => {
                let [a] = self.take_array([a], site);
                Node::Unary(unary, a.into())
            }
            Op::Binary(binary, a, b) => {
                let [a, b] = self.take_array([a, b], site);
                Node::Binary(binary, a.into(), b.into())
            }
            Op::Load(Address { base: ZERO, offset }, _)
                if offset == hack_platform::KEYBOARD as i16 =>
            {
                return self.call(inst, Callee::Keyboard, &[]);
            }
            Op::Load(at, access) => {
                let [base] = self.take_array([at.base], site);
                self.turn += 1;
                self.has_read_field |= access == Access::Unknown(Pointer::This);
                Node::Load(
                    base.into(),
                    at.offset,
                    (access != Access::Memory || self.has_read_field).then_some(self.turn),
                )
            }
            Op::Store(at, _, value) => {
                return match heap_cell(at) {
                    Some(cell) => self.set(cell, value, site),
                    None => self.store(at, value, site),
                };
            }
            Op::Set(id, value) => return self.set(Cell::Static(id), value, site),
            Op::Call(callee, ref arguments) => {
                return self.call(inst, Callee::Function(callee), arguments);
            }
            Op::Enter(function) => return self.push(Statement::Enter(function), site),
            Op::Fetch(_) | Op::Delay(_) | Op::Hint(_) => return,
        };
        self.define(inst.dest, Tree { node, site });
    }

    fn looks_up(&self, by: u8, ones: u16) -> bool {
        self.plan.has_ram_tables
            && self.plan.wants_speed(self.runs)
            && ones < TABLE_WORDS
            && ones >> by > 1
    }

    fn set(&mut self, cell: Cell, value: Val, site: SiteId) {
        let [value] = self.take_array([value], site);
        let is_heap = matches!(cell, Cell::Heap(_));
        self.flush(|tree| {
            tree.any(&mut |node| {
                *node == Node::Cell(cell) || is_heap && matches!(node, Node::Load(..))
            })
        });
        if cell.is_named(self.statics) {
            self.flush_ordered();
        }
        self.push(Statement::Set(cell, value), site);
    }

    fn store(&mut self, at: Address, value: Val, site: SiteId) {
        let [base, mut value] = self.take_array([at.base, value], site);
        self.flush(|tree| {
            tree.any(&mut |node| matches!(node, Node::Load(..) | Node::Cell(Cell::Heap(_))))
        });
        self.has_read_field = false;
        // A value that has just been worked out goes to memory first, while A is near.
        let is_value = |(statement, _): &mut (Statement, SiteId)| {
            matches!(statement, Statement::Assign(reg, _) if value.node == Node::Reg(*reg)
                && !base.any(&mut |node| *node == Node::Reg(*reg)) && base.turn().is_none())
        };
        let mut result = None;
        if let Some((Statement::Assign(reg, tree), _)) = self.statements.pop_if(is_value) {
            (result, value) = (Some(reg), tree);
        }
        let (offset, is_repeat) = (at.offset, self.last_store.replace(at) == Some(at));
        self.push(Statement::Store { base, offset, value, is_repeat, result }, site);
    }

    fn define(&mut self, dest: Reg, tree: Tree) {
        if !self.foldable[dest.index()] || tree.height() >= MOST_HEIGHT {
            let site = tree.site;
            return self.push(Statement::Assign(dest, tree), site);
        }
        if self.pending.len() == MOST_PENDING {
            // The new tree's loads come after all that wait.
            self.flush(|_| true);
        }
        self.pending.push((dest, tree));
    }
}
