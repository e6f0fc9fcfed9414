//! Chooses instructions for statements, calls and jumps. `peephole` removes the loads and stores
//! that turn out needless.

mod chain;
mod expression;
mod store;

use hack_asm::{Comp, Dest};
use hack_platform::ROM_WORDS;
use rustc_hash::FxHashMap;

use super::cells::Cells;
use super::instructions::{Action, Cell, CodeBlock, FunctionCode, Ins, Leave, Mark, STACK_TOP};
use super::runtime::OPERANDS;
use super::state::{Relations, State};
use super::trees::{Body, Callee, End, Node, Statement, Tree};
use crate::analysis::calls::CallGraph;
use crate::ir::{Binary, BlockId, ENTRY, FunctionId, Name, Reg, SiteId, Stop, Unit};
use crate::plan::Plan;

/// Saving a cell round a recursive call takes instructions, so no ROM has room for more.
const MOST_SAVES: usize = ROM_WORDS;

/// `None` if too many values are in use across recursive calls.
pub fn select(
    unit: &Unit,
    function: FunctionId,
    body: &Body,
    cells: &Cells,
    calls: &CallGraph,
    plan: &Plan,
) -> Option<FunctionCode> {
    let mut selector = Selector {
        unit,
        function,
        cells,
        calls,
        names: FxHashMap::default(),
        stored_names: FxHashMap::default(),
        code: Vec::new(),
        site: SiteId(0),
        pushed: 0,
        saves: 0,
        state: State::new(&Relations::new()),
        may_pool: false,
        target: None,
        temporaries: 0,
        most_temporaries: 0,
    };
    let unreached = CodeBlock {
        code: Vec::new(),
        marks: Vec::new(),
        leave: Leave::Stop(Stop::Unreachable),
        leave_site: SiteId(0),
        leave_marks: Default::default(),
        runs: 0.0,
        is_rare: false,
        expects_zero: false,
        prefers_second: false,
    };
    let mut blocks = vec![unreached; body.blocks.len()];
    // What is known of D at the end of each block. Nothing is of one that is yet to come.
    let mut at_end = vec![Relations::new(); blocks.len()];
    for &id in &body.cfg.order {
        let mut preds = body.cfg.preds(id).iter().map(|pred| &at_end[pred.index()]);
        let mut known = preds.next().cloned().unwrap_or_default();
        preds.for_each(|other| known.retain(|relation| other.contains(relation)));
        selector.state = State::new(&known);
        selector.may_pool = plan.wants_speed(body.blocks[id.index()].runs);
        blocks[id.index()] = selector.block(id, body);
        at_end[id.index()] = selector.state.relations();
    }
    (selector.saves <= MOST_SAVES).then(|| FunctionCode {
        function,
        blocks,
        order: Vec::new(),
        parameters: body.blocks[ENTRY.index()].params.len() as u32,
        cells: cells.count() + selector.most_temporaries,
        recursive: calls.is_recursive(function),
    })
}

/// Whether the tree is a value's high bits, as in `x & -512`.
fn is_range_check(tree: &Tree) -> bool {
    let Node::Binary(Binary::And, _, mask) = &tree.node else { return false };
    matches!(mask.node, Node::Const(mask @ -16384..=-16) if mask.unsigned_abs().is_power_of_two())
}

struct Selector<'a> {
    unit: &'a Unit,
    /// The variables in the cells that the statement in hand reads, and in those that it writes.
    names: FxHashMap<Cell, Name>,
    stored_names: FxHashMap<Cell, Name>,
    function: FunctionId,
    cells: &'a Cells,
    calls: &'a CallGraph,
    code: Vec<Ins>,
    site: SiteId,
    pushed: u16,
    saves: usize,
    state: State,
    /// Whether the block is worth a [`Cell::Constant`].
    may_pool: bool,
    /// The cell that the next tree is for. It is best read last.
    target: Option<Cell>,
    temporaries: u32,
    most_temporaries: u32,
}

impl Selector<'_> {
    fn emit(&mut self, action: Action) {
        if let Some(action) = self.state.simpler(action) {
            self.state.step(action);
            let name = match (action, self.code.last_mut()) {
                (Action::At(cell), _) => self.names.get(&cell).copied(),
                (Action::Do(dest, _), Some(Ins { action: Action::At(cell), name, .. }))
                    if dest.writes(Dest::M) =>
                {
                    *name = self.stored_names.get(cell).copied().or(*name);
                    None
                }
                _ => None,
            };
            self.code.push(Ins { action, site: self.site, pushed: self.pushed, name });
        }
    }

    /// Tries `write` with each of `ways`, and keeps the shortest code. `write` gives any further cost.
    fn cheapest<W: Copy>(&mut self, ways: &[W], write: impl Fn(&mut Self, W) -> usize) {
        if let &[only] = ways {
            write(self, only);
            return;
        }
        let (start, state, temporaries, site) =
            (self.code.len(), self.state, self.temporaries, self.site);
        let attempts = ways.iter().map(|&way| {
            (self.state, self.temporaries, self.site) = (state, temporaries, site);
            let cost = write(self, way) + self.code.len();
            (cost, self.code.split_off(start), self.state, self.temporaries)
        });
        let (_, code, state, temporaries) =
            attempts.min_by_key(|it| it.0).expect("some way always applies");
        self.code.extend(code);
        (self.state, self.temporaries, self.site) = (state, temporaries, site);
    }

    fn compute(&mut self, dest: Dest, comp: Comp) {
        self.emit(Action::Do(dest, comp));
    }

    fn on(&mut self, cell: Cell, dest: Dest, comp: Comp) {
        self.emit(Action::At(cell));
        self.compute(dest, comp);
    }

    fn save_d(&mut self, cell: Cell) {
        if self.state.value_in(cell) != Some(self.state.d) {
            self.on(cell, Dest::M, Comp::D);
        }
    }

    fn cell(&self, reg: Reg) -> Cell {
        Cell::Frame(self.function, self.cells.of(reg))
    }

    fn cell_of(&self, node: &Node) -> Option<Cell> {
        match *node {
            Node::Reg(reg) => Some(self.cell(reg)),
            Node::Cell(cell) => Some(cell),
            _ => None,
        }
    }

    fn reads(&self, tree: &Tree, cell: Cell) -> bool {
        tree.any(&mut |node| self.cell_of(node) == Some(cell))
    }

    /// Puts D by until the statement's end.
    fn hold_d(&mut self) -> Cell {
        let cell = Cell::Frame(self.function, self.cells.count() + self.temporaries);
        self.temporaries += 1;
        self.most_temporaries = self.most_temporaries.max(self.temporaries);
        self.save_d(cell);
        cell
    }

    fn begin<'t>(
        &mut self,
        site: SiteId,
        trees: impl IntoIterator<Item = &'t Tree>,
        results: impl IntoIterator<Item = Reg>,
    ) {
        (self.site, self.temporaries) = (site, 0);
        let (function, cells) = (self.function, self.cells);
        let named = |reg: Reg| Some((Cell::Frame(function, cells.of(reg)), cells.name(reg)?));
        self.stored_names.clear();
        self.stored_names.extend(results.into_iter().filter_map(named));
        self.names.clone_from(&self.stored_names);
        for tree in trees {
            tree.regs(&mut |reg| self.names.extend(named(reg)));
        }
    }

    fn block(&mut self, id: BlockId, body: &Body) -> CodeBlock {
        let block = &body.blocks[id.index()];
        let (mut marks, mut after_calls) = (Vec::new(), 0);
        for (at, (statement, site)) in block.statements.iter().enumerate() {
            self.begin(*site, statement.trees(), statement.result());
            match statement {
                Statement::Assign(reg, tree) => self.assign(self.cell(*reg), tree),
                Statement::Set(cell, tree) => self.assign(*cell, tree),
                Statement::Store { base, offset, value, is_repeat, result } => {
                    let dest = if result.is_some() { Dest::MD } else { Dest::M };
                    self.store(store::Place { base, offset: *offset, dest }, value, *is_repeat);
                    result.iter().for_each(|&reg| self.save_d(self.cell(reg)));
                }
                Statement::Enter(function) => marks.push(Mark { after_calls, function: *function }),
                Statement::Call { callee, arguments, result } => {
                    self.call(*callee, arguments, *result, (id, at));
                    after_calls += 1;
                }
            }
        }
        let params = if let End::Jump(to, _) = block.end {
            &body.blocks[to.index()].params[..]
        } else {
            &[]
        };
        self.begin(block.end_site, block.end.trees(), params.iter().copied());
        let leave = match &block.end {
            End::Jump(to, arguments) => {
                let params = body.blocks[to.index()].params.iter().map(|&param| self.cell(param));
                self.assign_together(params.zip(arguments).collect());
                Leave::Goto(*to)
            }
            End::Branch(test, tree, targets) => {
                self.evaluate(tree, Dest::D);
                Leave::Branch(Dest::None, Comp::D, *test, *targets)
            }
            End::Return(value) => {
                value.iter().for_each(|tree| self.evaluate(tree, Dest::D));
                Leave::Return { with_value: value.is_some() }
            }
            End::Stop(stop) => Leave::Stop(*stop),
        };
        let (code, leave_site) = (std::mem::take(&mut self.code), block.end_site);
        CodeBlock {
            code,
            marks,
            leave,
            leave_site,
            leave_marks: Default::default(),
            runs: block.runs,
            is_rare: block.is_rare,
            expects_zero: matches!(&block.end, End::Branch(_, tree, _) if is_range_check(tree)),
            prefers_second: false,
        }
    }

    fn assign(&mut self, cell: Cell, tree: &Tree) {
        let is_own = |operand: &Tree| self.cell_of(&operand.node) == Some(cell);
        // A run may stop between two steps, and a named static must not show the value there.
        let most_steps = if cell.is_named(&self.unit.statics) { 1 } else { 2 };
        match &tree.node {
            _ if is_own(tree) => {}
            Node::Const(value) if value.unsigned_abs() <= most_steps => {
                self.emit(Action::At(cell));
                self.write_small(*value);
            }
            Node::Binary(Binary::Add, a, b)
                if is_own(a)
                    && let Node::Const(by) = b.node
                    && by.unsigned_abs() <= most_steps =>
            {
                self.emit(Action::At(cell));
                let step = if by > 0 { Comp::MPlusOne } else { Comp::MMinusOne };
                (0..by.abs()).for_each(|_| self.compute(Dest::M, step));
            }
            _ => {
                self.target = Some(cell);
                self.evaluate(tree, Dest::D);
                self.target = None;
                self.save_d(cell);
            }
        }
    }

    /// Sets M to a value from -2 to 2, without D.
    fn write_small(&mut self, value: i16) {
        self.compute(
            Dest::M,
            [Comp::MinusOne, Comp::Zero, Comp::One][(value.signum() + 1) as usize],
        );
        match value {
            2 => self.compute(Dest::M, Comp::MPlusOne),
            -2 => self.compute(Dest::M, Comp::MMinusOne),
            _ => {}
        }
    }

    /// Assigns as if at one moment: each tree sees the old contents of all the cells.
    fn assign_together(&mut self, mut moves: Vec<(Cell, &Tree)>) {
        moves.retain(|(cell, tree)| self.cell_of(&tree.node) != Some(*cell));
        let mut delayed = Vec::new();
        while !moves.is_empty() {
            let first_turn = moves.iter().filter_map(|(_, tree)| tree.turn()).min();
            // Looking at a few is enough, and keeps a long list from taking cubic time.
            let allowed = (0..moves.len())
                .filter(|&at| moves[at].1.turn().is_none_or(|t| Some(t) == first_turn));
            let is_free = |at: usize| {
                let mut others = moves.iter().enumerate().filter(|&(other, _)| other != at);
                !others.any(|(_, (_, tree))| self.reads(tree, moves[at].0))
            };
            let uses_d = |at: usize| moves[at].1.any(&mut |node| self.is_in_d(node));
            let best = allowed.take(6).min_by_key(|&at| (!is_free(at), !uses_d(at))).unwrap_or(0);
            let free = is_free(best);
            let (cell, tree) = moves.remove(best);
            if free {
                self.assign(cell, tree);
            } else {
                self.evaluate(tree, Dest::D);
                delayed.push((cell, self.hold_d()));
            }
        }
        for (cell, held) in delayed {
            self.on(held, Dest::D, Comp::M);
            self.save_d(cell);
        }
    }

    /// `place` is the statement's block and position.
    fn call(
        &mut self,
        callee: Callee,
        arguments: &[Tree],
        result: Option<Reg>,
        place: (BlockId, usize),
    ) {
        let result = result.map(|reg| self.cell(reg));
        let mut saved = Vec::new();
        if let Callee::Function(id) = callee
            && self.calls.reenters(self.function, id)
            && self.saves <= MOST_SAVES
        {
            let live = self.cells.live_after(place.0, place.1);
            saved.extend(
                live.map(|cell| Cell::Frame(self.function, cell))
                    .filter(|&cell| Some(cell) != result),
            );
            saved.sort_by_key(|&cell| self.state.value_in(cell) != Some(self.state.d));
            self.saves += saved.len();
        }
        for &cell in &saved {
            self.load(cell, Dest::D);
            self.on(STACK_TOP, Dest::AM, Comp::MPlusOne);
            self.compute(Dest::M, Comp::D);
            self.pushed += 1;
        }
        let parameter = |index: usize| match callee {
            Callee::Function(id) => Cell::Frame(id, index as u32),
            _ => Cell::Register(OPERANDS[index]),
        };
        if let Callee::Function(id) = callee {
            let callee = self.unit.function(id);
            let names = callee.block(ENTRY).params.iter().map(|&param| callee.regs.name(param));
            self.stored_names
                .extend((0..).zip(names).filter_map(|(nth, name)| Some((parameter(nth), name?))));
        }
        self.assign_together((0..).map(parameter).take(arguments.len()).zip(arguments).collect());
        self.emit(Action::Call(callee));
        result.into_iter().for_each(|cell| self.save_d(cell));
        self.pop(&saved);
    }

    /// One instruction can lower the stack's top and find the word under the old one. So all but
    /// the first of several words are a step ahead, and the last is dropped afterwards.
    fn pop(&mut self, cells: &[Cell]) {
        let is_many = cells.len() > 2;
        for (nth, &cell) in cells.iter().rev().enumerate() {
            match (is_many, nth) {
                (true, 0) => self.on(STACK_TOP, Dest::A, Comp::M),
                (true, _) => self.on(STACK_TOP, Dest::AM, Comp::MMinusOne),
                (false, _) => {
                    self.on(STACK_TOP, Dest::M, Comp::MMinusOne);
                    self.compute(Dest::A, Comp::MPlusOne);
                }
            }
            self.pushed -= u16::from(!is_many || nth > 0);
            self.compute(Dest::D, Comp::M);
            self.save_d(cell);
        }
        if is_many {
            self.on(STACK_TOP, Dest::M, Comp::MMinusOne);
            self.pushed -= 1;
        }
    }
}
