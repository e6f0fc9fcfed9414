//! Writes a region as one Cranelift function, `fn(*mut Ram, *mut Frame)`.
//!
//! Two rules keep any ROM in bounds. RAM is addressed only by a constant under the keyboard's
//! address, or by an index that a comparison has just admitted. And every cycle of trees passes a
//! check of the fuel, with at most [`Emitted::margin`] cycles between two checks.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I16, I32, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, JumpTableData, MemFlagsData};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::carry;
use super::native::Frame;
use super::region::Region;
use super::tree::{Body, End, Exit, Op, Place, Tree};
use super::value::{Expr, Test, Value};
use crate::word::condition;
use crate::{ADDRESS_MASK, KEYBOARD};

const TRUSTED: MemFlagsData = MemFlagsData::trusted();
/// A path checks the fuel once this many cycles may have run since the last check.
const LONGEST_UNCHECKED: u32 = 600;
/// Paths rarer than this are laid out of the way.
const COLD: f32 = 0.002;

/// What a path has at hand, in registers.
#[derive(Clone, Default)]
struct Held {
    values: FxHashMap<Value, ir::Value>,
    cells: Vec<(u16, ir::Value)>,
    /// For each window checked, the host's address of the word `floor` words before its start.
    windows: FxHashMap<usize, ir::Value>,
}

struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    region: &'a Region,
    carried: Vec<Vec<u16>>,
    /// Each tree's block takes the fuel, D, A if it needs it, and its carried cells.
    heads: Vec<Block>,
    /// Each tree's place in an order in which only the edges that close a loop go backward.
    ranks: Vec<usize>,
    /// The most cycles that can have run at each head since the fuel was checked.
    unchecked: Vec<u32>,
    margin: u32,
    /// These two take the fuel, D, A and PC.
    dispatch: Block,
    leave: Block,
    ram: ir::Value,
    frame: ir::Value,
    /// The tree being written, and the fuel at its head.
    index: usize,
    fuel: ir::Value,
    held: Held,
}

/// Gives the most cycles that the function runs after the fuel has reached zero.
pub(super) fn function(
    mut builder: FunctionBuilder,
    region: &Region,
    config: cranelift_codegen::isa::TargetFrontendConfig,
) -> u32 {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let (ram, frame) = (builder.block_params(entry)[0], builder.block_params(entry)[1]);
    let carried = carry::choose(region);
    let mut block = |words: usize| {
        let block = builder.create_block();
        for kind in std::iter::once(I64).chain(std::iter::repeat_n(I16, words)) {
            builder.append_block_param(block, kind);
        }
        block
    };
    let heads = (region.trees.iter().zip(&carried))
        .map(|(tree, cells)| block(1 + usize::from(tree.a.is_some()) + cells.len()))
        .collect();
    let (dispatch, leave) = (block(3), block(3));
    let order = forward_order(region);
    let mut ranks = vec![0; order.len()];
    for (rank, &tree) in order.iter().enumerate() {
        ranks[tree] = rank;
    }
    let fuel = builder.ins().load(I64, TRUSTED, frame, offset_of!(Frame, fuel) as i32);
    let mut emitter = Emitter {
        builder,
        region,
        carried,
        heads,
        ranks,
        unchecked: vec![0; order.len()],
        margin: 0,
        dispatch,
        leave,
        ram,
        frame,
        index: 0,
        fuel,
        held: Held::default(),
    };
    emitter.enter_and_leave();
    emitter.dispatch_table();
    for index in order {
        emitter.tree(index);
    }
    emitter.builder.seal_all_blocks();
    emitter.builder.finalize(config);
    emitter.margin
}

/// The trees in reverse postorder.
fn forward_order(region: &Region) -> Vec<usize> {
    let mut seen = vec![false; region.trees.len()];
    let mut pending: Vec<_> = (0..region.trees.len()).rev().map(|tree| (tree, false)).collect();
    let mut order = Vec::new();
    while let Some((tree, is_done)) = pending.pop() {
        if is_done {
            order.push(tree);
        } else if !std::mem::replace(&mut seen[tree], true) {
            pending.push((tree, true));
            region.trees[tree].body.for_each(&mut |body| {
                pending.extend(region.successor(body.end).map(|next| (next, false)));
            });
        }
    }
    order.reverse();
    order
}

fn arguments(values: &[ir::Value]) -> Vec<BlockArg> {
    values.iter().copied().map(BlockArg::from).collect()
}

const REGISTERS: [usize; 3] = [offset_of!(Frame, d), offset_of!(Frame, a), offset_of!(Frame, pc)];

impl<'a> Emitter<'a> {
    fn current(&self) -> &'a Tree {
        &self.region.trees[self.index]
    }

    fn enter_and_leave(&mut self) {
        let [d, a, pc] = REGISTERS
            .map(|offset| self.builder.ins().load(I16, TRUSTED, self.frame, offset as i32));
        self.builder.ins().jump(self.dispatch, &arguments(&[self.fuel, d, a, pc]));

        self.builder.set_cold_block(self.leave);
        self.builder.switch_to_block(self.leave);
        let values = self.builder.block_params(self.leave).to_vec();
        for (value, offset) in
            values.into_iter().zip([offset_of!(Frame, fuel)].into_iter().chain(REGISTERS))
        {
            self.builder.ins().store(TRUSTED, value, self.frame, offset as i32);
        }
        self.builder.ins().return_(&[]);
    }

    /// Finds the tree for any PC, by a table of tree numbers.
    fn dispatch_table(&mut self) {
        self.builder.switch_to_block(self.dispatch);
        let state = self.builder.block_params(self.dispatch).to_vec();
        let [fuel, d, a, pc] = state[..] else { unreachable!("the block has four parameters") };
        let (look_up, missing) = (self.builder.create_block(), self.builder.create_block());
        let is_out = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
        self.builder.ins().brif(is_out, missing, &[], look_up, &[]);

        self.builder.switch_to_block(look_up);
        let pc = self.builder.ins().uextend(I64, pc);
        let pc = self.builder.ins().band_imm_u(pc, i64::from(ADDRESS_MASK));
        let table =
            self.builder.ins().load(I64, TRUSTED, self.frame, offset_of!(Frame, tree_at) as i32);
        let slot = self.word_at(table, pc);
        let number = self.builder.ins().uload16(I32, TRUSTED, slot, 0);
        let doors: Vec<Block> = self.heads.iter().map(|_| self.builder.create_block()).collect();
        let graph = &mut self.builder.func.dfg;
        let calls: Vec<_> = doors.iter().map(|&door| graph.block_call(door, &[])).collect();
        let table = JumpTableData::new(graph.block_call(missing, &[]), &calls);
        let table = self.builder.create_jump_table(table);
        self.builder.ins().br_table(number, table);

        self.builder.set_cold_block(missing);
        self.builder.switch_to_block(missing);
        self.builder.ins().jump(self.leave, &arguments(&state));
        for (tree, door) in doors.into_iter().enumerate() {
            self.builder.switch_to_block(door);
            let mut values = vec![fuel, d];
            values.extend(self.region.trees[tree].a.map(|_| a));
            for cell in self.carried[tree].clone() {
                values.push(self.cell(cell));
            }
            self.builder.ins().jump(self.heads[tree], &arguments(&values));
        }
    }

    fn tree(&mut self, index: usize) {
        self.index = index;
        let (tree, block) = (self.current(), self.heads[index]);
        self.builder.switch_to_block(block);
        let parameters = self.builder.block_params(block).to_vec();
        self.fuel = parameters[0];
        self.held = Held::default();
        let mut rest = parameters[1..].iter().copied();
        for node in [Some(tree.d), tree.a].into_iter().flatten() {
            self.held.values.extend(rest.next().map(|value| (Value::of(node), value)));
        }
        self.held.cells = self.carried[index].iter().copied().zip(rest).collect();
        self.body(&tree.body);
    }

    fn body(&mut self, body: &Body) {
        for op in &body.ops {
            match *op {
                Op::Check { window, exit } => self.check(window, exit),
                Op::Load { node, place } => {
                    let value = match place {
                        Place::Cell(cell) => self.cell(cell),
                        _ => {
                            let (base, offset) = self.address(place);
                            self.builder.ins().load(I16, TRUSTED, base, offset)
                        }
                    };
                    self.held.values.insert(Value::of(node), value);
                    self.hold(place, value);
                }
                Op::Store { place, value } => {
                    let (value, (base, offset)) = (self.value(value), self.address(place));
                    self.builder.ins().store(TRUSTED, value, base, offset);
                    self.hold(place, value);
                }
                Op::Peek { node, address, exit } => {
                    let value = self.peek(address, exit);
                    self.held.values.insert(Value::of(node), value);
                }
                Op::ForgetCells => self.held.cells.clear(),
                Op::Branch { test, ref side } => {
                    let holds = self.test(test);
                    let is_cold =
                        side.chance < COLD || side.end == End::Leave && side.ops.is_empty();
                    self.aside(holds, is_cold, |emitter| emitter.body(side));
                }
            }
        }
        self.end(body.end, body.exit);
    }

    /// Branches, if `holds`, to what `write` writes.
    fn aside(&mut self, holds: ir::Value, is_cold: bool, write: impl FnOnce(&mut Self)) {
        let (side, onward) = (self.builder.create_block(), self.builder.create_block());
        let here = self.builder.current_block();
        let in_the_cold = here.is_some_and(|block| self.builder.func.layout.is_cold(block));
        // Cranelift lays out the second successor next.
        self.builder.ins().brif(holds, side, &[], onward, &[]);
        if is_cold || in_the_cold {
            self.builder.set_cold_block(side);
        }
        if in_the_cold {
            self.builder.set_cold_block(onward);
        }
        let held = self.held.clone();
        self.builder.switch_to_block(side);
        write(self);
        self.held = held;
        self.builder.switch_to_block(onward);
    }

    fn leave_if(&mut self, holds: ir::Value, exit: Exit) {
        self.aside(holds, true, |emitter| emitter.end(End::Leave, exit));
    }

    fn end(&mut self, end: End, exit: Exit) {
        let unchecked = self.unchecked[self.index] + exit.cycles;
        self.margin = self.margin.max(unchecked);
        let mut fuel = self.builder.ins().iadd_imm_s(self.fuel, -i64::from(exit.cycles));
        if exit.spared != Value::constant(0) {
            let spared = self.value(exit.spared);
            let spared = self.builder.ins().uextend(I64, spared);
            fuel = self.builder.ins().iadd(fuel, spared);
        }
        let go = |emitter: &mut Self, block: Block| {
            let [d, a, pc] = [exit.d, exit.a, exit.pc].map(|value| emitter.value(value));
            emitter.builder.ins().jump(block, &arguments(&[fuel, d, a, pc]));
        };
        let Some(next) = self.region.successor(end) else {
            return go(self, if end == End::Dispatch { self.dispatch } else { self.leave });
        };
        let mut values = vec![fuel, self.value(exit.d)];
        if self.ranks[next] <= self.ranks[self.index] || unchecked > LONGEST_UNCHECKED {
            let is_out = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
            self.aside(is_out, true, |emitter| go(emitter, emitter.leave));
        } else {
            self.unchecked[next] = self.unchecked[next].max(unchecked);
        }
        if self.region.trees[next].a.is_some() {
            values.push(self.value(exit.a));
        }
        for cell in self.carried[next].clone() {
            values.push(self.cell(cell));
        }
        self.builder.ins().jump(self.heads[next], &arguments(&values));
    }

    fn word_at(&mut self, array: ir::Value, index: ir::Value) -> ir::Value {
        let bytes = self.builder.ins().ishl_imm_u(index, 1);
        self.builder.ins().iadd(array, bytes)
    }

    fn check(&mut self, id: usize, exit: Exit) {
        let window = self.current().windows[id];
        let index = self.value(window.start.plus(window.floor.wrapping_neg()));
        let index = self.builder.ins().uextend(I64, index);
        let last = KEYBOARD - window.floor - window.span;
        let is_outside =
            self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, index, i64::from(last));
        self.leave_if(is_outside, exit);
        let base = self.word_at(self.ram, index);
        self.held.windows.insert(id, base);
    }

    fn address(&self, place: Place) -> (ir::Value, i32) {
        match place {
            Place::Cell(address) | Place::Fixed(address) => {
                assert!(address < KEYBOARD, "a known address is in RAM");
                (self.ram, 2 * i32::from(address))
            }
            Place::Pointer { window: id, address } => {
                let window = self.current().windows[id];
                let distance = address.offset.wrapping_sub(window.start.offset);
                assert!(distance < window.span, "an address is in its window");
                (self.held.windows[&id], 2 * i32::from(window.floor + distance))
            }
        }
    }

    fn cell(&mut self, cell: u16) -> ir::Value {
        if let Some(&(_, value)) = self.held.cells.iter().find(|held| held.0 == cell) {
            return value;
        }
        let (base, offset) = self.address(Place::Cell(cell));
        self.builder.ins().load(I16, TRUSTED, base, offset)
    }

    fn hold(&mut self, place: Place, value: ir::Value) {
        if let Place::Cell(cell) = place {
            self.held.cells.retain(|held| held.0 != cell);
            self.held.cells.push((cell, value));
        }
    }

    fn peek(&mut self, address: Value, exit: Exit) -> ir::Value {
        let address = self.value(address);
        let address = self.builder.ins().uextend(I64, address);
        let keyboard = self.builder.ins().iconst(I64, i64::from(KEYBOARD));
        let is_key = self.builder.ins().icmp(IntCC::Equal, address, keyboard);
        let is_wild = self.builder.ins().icmp(IntCC::UnsignedGreaterThan, address, keyboard);
        let reads = self.builder.ins().uextend(I64, is_key);
        let reads_left = offset_of!(Frame, reads_left) as i32;
        let left = self.builder.ins().load(I64, TRUSTED, self.frame, reads_left);
        let is_used_up = self.builder.ins().icmp(IntCC::UnsignedLessThan, left, reads);
        let cannot = self.builder.ins().bor(is_wild, is_used_up);
        self.leave_if(cannot, exit);

        let left = self.builder.ins().isub(left, reads);
        self.builder.ins().store(TRUSTED, left, self.frame, reads_left);
        let in_ram = self.word_at(self.ram, address);
        let key = self.builder.ins().iadd_imm_u(self.frame, offset_of!(Frame, key) as i64);
        let source = self.builder.ins().select(is_key, key, in_ram);
        self.builder.ins().load(I16, TRUSTED, source, 0)
    }

    fn test(&mut self, Test { value, condition }: Test) -> ir::Value {
        let code = match condition {
            condition::ABOVE => IntCC::SignedGreaterThan,
            condition::EQUAL => IntCC::Equal,
            condition::NOT_BELOW => IntCC::SignedGreaterThanOrEqual,
            condition::BELOW => IntCC::SignedLessThan,
            condition::NOT_EQUAL => IntCC::NotEqual,
            condition::NOT_ABOVE => IntCC::SignedLessThanOrEqual,
            _ => unreachable!("a branch is conditional"),
        };
        let is_equality = matches!(code, IntCC::Equal | IntCC::NotEqual);
        let (value, bound) = match is_equality && !self.held.values.contains_key(&value) {
            true => (value.base(), value.offset.wrapping_neg()),
            false => (value, 0),
        };
        let (value, bound) = (self.value(value), self.value(Value::constant(bound)));
        self.builder.ins().icmp(code, value, bound)
    }

    /// Computes `value` at its first use on this path.
    fn value(&mut self, value: Value) -> ir::Value {
        if let Some(constant) = value.as_constant() {
            return self.builder.ins().iconst(I16, i64::from(constant));
        }
        if let Some(&held) = self.held.values.get(&value) {
            return held;
        }
        let result = match (value.scale, value.offset) {
            (1, 0) => self.expr(self.current().values.expr(value.node)),
            (u16::MAX, offset) => {
                let node = self.value(Value::of(value.node));
                match offset {
                    0 => self.builder.ins().ineg(node),
                    u16::MAX => self.builder.ins().bnot(node),
                    _ => {
                        let offset = self.value(Value::constant(offset));
                        self.builder.ins().isub(offset, node)
                    }
                }
            }
            (scale, 0) => {
                let node = self.value(Value::of(value.node));
                match scale {
                    2 => self.builder.ins().iadd(node, node),
                    _ if scale.is_power_of_two() => {
                        self.builder.ins().ishl_imm_u(node, i64::from(scale.ilog2()))
                    }
                    _ => self.builder.ins().imul_imm_u(node, i64::from(scale)),
                }
            }
            (_, offset) => {
                let base = self.value(value.base());
                self.builder.ins().iadd_imm_u(base, i64::from(offset))
            }
        };
        self.held.values.insert(value, result);
        result
    }

    fn expr(&mut self, expr: Expr) -> ir::Value {
        match expr {
            Expr::Input => unreachable!("an input is held from where it is read"),
            Expr::Add(x, y) | Expr::Add(y, x) if y.scale == u16::MAX => {
                let (x, y) = (self.value(x), self.value(y.negated()));
                self.builder.ins().isub(x, y)
            }
            Expr::Add(x, y) => {
                let (x, y) = (self.value(x), self.value(y));
                self.builder.ins().iadd(x, y)
            }
            Expr::And(x, y) => {
                let (x, y) = (self.value(x), self.value(y));
                self.builder.ins().band(x, y)
            }
            Expr::Or(x, y) => {
                let (x, y) = (self.value(x), self.value(y));
                self.builder.ins().bor(x, y)
            }
            Expr::Select(test, yes, no) => {
                let (yes, no) = (self.value(yes), self.value(no));
                let holds = self.test(test);
                self.builder.ins().select(holds, yes, no)
            }
        }
    }
}
