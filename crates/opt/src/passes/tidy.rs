//! Simplifies the control-flow graph: needless parameters, empty blocks, chains, unreached code.

use crate::ir::cfg::order_of;
use crate::ir::{BlockId, ENTRY, Edge, Exit, Few, Function, Inst, Op, Reg, Val, retain_marked};

pub fn tidy(function: &mut Function) {
    skip_empty_blocks(function);
    merge_chains(function);
    renumber(function);
    remove_trivial_params(function);
}

/// Where an edge leads once it has passed through a block that only jumps.
fn through(function: &Function, edge: &Edge, uses: &[u32]) -> Option<Edge> {
    let block = function.block(edge.to);
    let Exit::Jump(next) = &block.exit else { return None };
    let passed_on = |param| next.args.iter().filter(|&&arg| arg == Val::Reg(param)).count();
    let private = || block.params.iter().all(|&p| passed_on(p) == uses[p.index()] as usize);
    if !block.insts.is_empty() || next.to == edge.to || !private() {
        return None;
    }
    let argument = |&arg: &Val| {
        let position = block.params.iter().position(|&param| arg == param.into());
        position.map_or(arg, |position| edge.args[position])
    };
    Some(Edge { to: next.to, args: next.args.iter().map(argument).collect() })
}

fn skip_empty_blocks(function: &mut Function) {
    let mut uses = function.use_counts();
    // Later blocks first, so that each edge has one step to take.
    for id in order_of(function, |_| {}).into_iter().rev() {
        for nth in 0..function.block(id).exit.edges().len() {
            if let Some(edge) = through(function, &function.block(id).exit.edges()[nth], &uses) {
                edge.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| uses[reg.index()] += 1);
                let old =
                    std::mem::replace(&mut function.block_mut(id).exit.edges_mut()[nth], edge);
                old.args.iter().filter_map(|arg| arg.reg()).for_each(|reg| uses[reg.index()] -= 1);
            }
        }
        let exit = &mut function.block_mut(id).exit;
        if let Exit::Branch(_, _, [yes, no]) = exit
            && yes == no
        {
            *exit = Exit::Jump(yes.clone());
        }
    }
}

fn merge_chains(function: &mut Function) {
    let mut ways_in = vec![0; function.blocks.len()];
    for id in order_of(function, |to| ways_in[to.index()] += 1) {
        while let Exit::Jump(edge) = &function.block(id).exit
            && ways_in[edge.to.index()] == 1
        {
            let edge = edge.clone();
            let next = std::mem::take(function.block_mut(edge.to));
            let block = function.block_mut(id);
            let site = block.exit_site;
            let copies = next.params.into_iter().zip(edge.args);
            block.insts.extend(copies.map(|(dest, arg)| Inst { dest, op: Op::Copy(arg), site }));
            block.insts.extend(next.insts);
            (block.exit, block.exit_site) = (next.exit, next.exit_site);
        }
    }
}

/// Keeps the blocks that can be reached, in reverse postorder.
pub fn renumber(function: &mut Function) {
    let order = order_of(function, |_| {});
    if order.iter().copied().eq(function.block_ids()) {
        return;
    }
    let mut old = std::mem::replace(&mut function.blocks, Vec::with_capacity(order.len()));
    let mut renamed = vec![ENTRY; old.len()];
    (0..).zip(&order).for_each(|(rank, id)| renamed[id.index()] = BlockId(rank));
    for id in order {
        let mut block = std::mem::take(&mut old[id.index()]);
        block.exit.edges_mut().iter_mut().for_each(|edge| edge.to = renamed[edge.to.index()]);
        function.blocks.push(block);
    }
}

/// Removes copies, and parameters that can only have one value.
fn remove_trivial_params(function: &mut Function) {
    let mut aliases = Aliases(vec![None; function.regs.count()]);
    let mut incoming = vec![Few::new(); function.blocks.len()];
    for block in &mut function.blocks {
        block.insts.retain(|inst| {
            let Op::Copy(value) = inst.op else { return true };
            aliases.0[inst.dest.index()] = Some(value);
            function.regs.offer_name(value, function.regs.name(inst.dest));
            false
        });
    }
    for edge in function.blocks.iter().flat_map(|block| block.exit.edges()) {
        incoming[edge.to.index()].push(&edge.args);
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, incoming) in function.blocks.iter().zip(&incoming) {
            for (position, &param) in block.params.iter().enumerate() {
                if aliases.0[param.index()].is_some() {
                    continue;
                }
                let values = incoming.iter().map(|args| aliases.resolve(args[position]));
                let mut others = values.filter(|&value| value != param.into());
                if let Some(first) = others.next()
                    && others.all(|value| value == first)
                {
                    aliases.0[param.index()] = Some(first);
                    changed = true;
                }
            }
        }
    }
    drop(incoming);
    if aliases.0.iter().all(Option::is_none) {
        return;
    }
    retain_params(function, |param| aliases.0[param.index()].is_none());
    for block in &mut function.blocks {
        block.operands_mut(|operand| *operand = aliases.resolve(*operand));
    }
}

struct Aliases(Vec<Option<Val>>);

impl Aliases {
    fn resolve(&mut self, value: Val) -> Val {
        let next = |value: Val, aliases: &[Option<Val>]| aliases[value.reg()?.index()];
        let mut end = value;
        while let Some(further) = next(end, &self.0) {
            end = further;
        }
        let mut on_the_way = value;
        while let (Val::Reg(reg), Some(further)) = (on_the_way, next(on_the_way, &self.0)) {
            self.0[reg.index()] = Some(end);
            on_the_way = further;
        }
        end
    }
}

/// Drops the other parameters, the entry's excepted, together with their arguments.
pub fn retain_params(function: &mut Function, keep: impl Fn(Reg) -> bool) {
    if function.blocks.iter().flat_map(|block| &block.params).all(|&param| keep(param)) {
        return;
    }
    let kept: Vec<Few<bool>> = function
        .blocks
        .iter()
        .map(|block| block.params.iter().map(|&param| keep(param)).collect())
        .collect();
    for id in function.block_ids() {
        let block = function.block_mut(id);
        block.params.retain(|&param| id == ENTRY || keep(param));
        for edge in block.exit.edges_mut() {
            retain_marked(&mut edge.args, &kept[edge.to.index()]);
        }
    }
}
