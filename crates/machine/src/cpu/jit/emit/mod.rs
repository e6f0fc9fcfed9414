//! Writes a region as one Cranelift function, `fn(*mut Ram, *mut Frame)`.
//!
//! Two rules keep any ROM in bounds: [`memory`] makes every address in RAM, and every loop of
//! trees passes a check of the fuel, with a known most of cycles between two checks.

mod arithmetic;
mod memory;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, JumpTableData, MemFlagsData};
use cranelift_codegen::isa::TargetFrontendConfig;
use cranelift_frontend::FunctionBuilder;
use hack_platform::ADDRESS_MASK;
use rustc_hash::FxHashMap;

use super::carry;
use super::native::Frame;
use super::region::Region;
use super::tree::{Body, End, Exit, Op, RamAccess, Tree};
use super::value::Value;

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
    ram: Option<ir::Value>,
    /// For each window checked, the host's address of the word `floor` words before its start.
    windows: FxHashMap<usize, ir::Value>,
}

struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    region: &'a Region,
    carried: Vec<Vec<u16>>,
    /// Each tree's block takes the fuel, D and A if it needs them, and its carried cells.
    heads: Vec<Block>,
    /// Each tree's place in an order in which only the edges that close a loop go backward.
    ranks: Vec<usize>,
    /// The most cycles that can have run at each head since the fuel was checked.
    unchecked: Vec<u32>,
    margin: u32,
    /// These two take the fuel, D, A and PC.
    dispatch: Block,
    leave: Block,
    /// Holds the frame's address, then the caller's value of the pinned register. That register
    /// holds RAM's address, which the allocator would otherwise spill.
    saved: ir::StackSlot,
    /// The tree being written, and the fuel at its head.
    index: usize,
    fuel: ir::Value,
    held: Held,
}

/// Gives the most cycles that the function runs after the fuel has reached zero.
pub(super) fn function(
    mut builder: FunctionBuilder,
    region: &Region,
    config: TargetFrontendConfig,
) -> u32 {
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    builder.switch_to_block(entry);
    let (ram, frame) = (builder.block_params(entry)[0], builder.block_params(entry)[1]);
    let carried = carry::choose(region);
    let mut block = |words: usize| {
        let block = builder.create_block();
        for _ in 0..=words {
            builder.append_block_param(block, I64);
        }
        block
    };
    let heads = (region.trees.iter().zip(&carried))
        .map(|(tree, cells)| block(tree.d.iter().chain(&tree.a).count() + cells.len()))
        .collect();
    let (dispatch, leave) = (block(3), block(3));
    let order = forward_order(region);
    let mut ranks = vec![0; order.len()];
    for (rank, &tree) in order.iter().enumerate() {
        ranks[tree] = rank;
    }
    let fuel = builder.ins().load(I64, TRUSTED, frame, offset_of!(Frame, fuel) as i32);
    let saved = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, 16, 3);
    let saved = builder.create_sized_stack_slot(saved);
    let (slot, pinned) =
        (builder.ins().stack_addr(I64, saved, 0), builder.ins().get_pinned_reg(I64));
    builder.ins().store(TRUSTED, frame, slot, 0);
    builder.ins().store(TRUSTED, pinned, slot, 8);
    builder.ins().set_pinned_reg(ram);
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
        saved,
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

    fn saved(&mut self, offset: i32) -> ir::Value {
        let slot = self.builder.ins().stack_addr(I64, self.saved, offset);
        self.builder.ins().load(I64, TRUSTED, slot, 0)
    }

    fn frame(&mut self) -> ir::Value {
        self.saved(0)
    }

    fn ram(&mut self) -> ir::Value {
        *self.held.ram.get_or_insert_with(|| self.builder.ins().get_pinned_reg(I64))
    }

    fn enter_and_leave(&mut self) {
        let frame = self.frame();
        let [d, a, pc] =
            REGISTERS.map(|at| self.builder.ins().uload16(I64, TRUSTED, frame, at as i32));
        self.builder.ins().jump(self.dispatch, &arguments(&[self.fuel, d, a, pc]));

        self.builder.set_cold_block(self.leave);
        self.builder.switch_to_block(self.leave);
        let (frame, values) = (self.frame(), self.builder.block_params(self.leave).to_vec());
        self.builder.ins().store(TRUSTED, values[0], frame, offset_of!(Frame, fuel) as i32);
        for (&value, offset) in values[1..].iter().zip(REGISTERS) {
            self.builder.ins().istore16(TRUSTED, value, frame, offset as i32);
        }
        let pinned = self.saved(8);
        self.builder.ins().set_pinned_reg(pinned);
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
        let frame = self.frame();
        let pc = self.builder.ins().band_imm_u(pc, i64::from(ADDRESS_MASK));
        let table = self.builder.ins().load(I64, TRUSTED, frame, offset_of!(Frame, tree_at) as i32);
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
            self.held = Held::default();
            let mut values = vec![fuel];
            values.extend(self.region.trees[tree].d.map(|_| d));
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
        for node in [tree.d, tree.a].into_iter().flatten() {
            self.held.values.extend(rest.next().map(|value| (Value::of(node), value)));
        }
        self.held.cells = self.carried[index].iter().copied().zip(rest).collect();
        self.ram();
        self.body(&tree.body);
    }

    fn body(&mut self, body: &Body) {
        for op in &body.ops {
            match *op {
                Op::Check { window, exit } => self.check(window, exit),
                Op::Load { node, place } => {
                    let value = match place {
                        RamAccess::Cell(cell) => self.cell(cell),
                        _ => {
                            let (base, offset) = self.address(place);
                            self.builder.ins().uload16(I64, TRUSTED, base, offset)
                        }
                    };
                    self.held.values.insert(Value::of(node), value);
                    self.hold(place, value);
                }
                Op::Store { place, value } => {
                    let (value, (base, offset)) = (self.value(value), self.address(place));
                    self.builder.ins().istore16(TRUSTED, value, base, offset);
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
            let spared = self.unsigned(exit.spared);
            fuel = self.builder.ins().iadd(fuel, spared);
        }
        let go = |emitter: &mut Self, block: Block| {
            let [d, a, pc] = [exit.d, exit.a, exit.pc].map(|value| emitter.value(value));
            emitter.builder.ins().jump(block, &arguments(&[fuel, d, a, pc]));
        };
        let Some(next) = self.region.successor(end) else {
            return go(self, if end == End::Dispatch { self.dispatch } else { self.leave });
        };
        let mut values = vec![fuel];
        if self.ranks[next] <= self.ranks[self.index] || unchecked > LONGEST_UNCHECKED {
            let is_out = self.builder.ins().icmp_imm_s(IntCC::SignedLessThan, fuel, 0);
            self.aside(is_out, true, |emitter| go(emitter, emitter.leave));
        } else {
            self.unchecked[next] = self.unchecked[next].max(unchecked);
        }
        let tree = &self.region.trees[next];
        values.extend(tree.d.map(|_| self.value(exit.d)));
        values.extend(tree.a.map(|_| self.value(exit.a)));
        for cell in self.carried[next].clone() {
            values.push(self.cell(cell));
        }
        self.builder.ins().jump(self.heads[next], &arguments(&values));
    }
}
