//! Keeps an argument in a static if a function only passes it on to itself, as it is or plus a
//! constant. The caller takes the step back, so nothing is saved on the stack.

use crate::analysis::calls::CallGraph;
use crate::analysis::counted::Sums;
use crate::front::Names;
use crate::ir::cfg::Cfg;
use crate::ir::{
    Binary, ENTRY, Exposure, Function, FunctionId, Inst, Op, Reg, Regs, SiteId, Static, StaticInfo,
    Unit, Val,
};

/// The most of one function's arguments that are looked at.
const MOST_ARGUMENTS: usize = 16;

pub fn keep_in_statics(unit: &mut Unit, names: &Names) {
    let calls = CallGraph::of(unit);
    // By function, the positions of its arguments that have become statics, from the last down.
    let mut moved: Vec<Vec<(usize, Static)>> = vec![Vec::new(); unit.functions.len()];
    for group in &calls.groups {
        let &[id] = &group[..] else { continue };
        if !calls.is_recursive(id) || unit.function(id).is_opaque() {
            continue;
        }
        for nth in (0..unit.function(id).block(ENTRY).params.len().min(MOST_ARGUMENTS)).rev() {
            let place = Static(unit.statics.len() as u32);
            if move_to_static(unit.function_mut(id), nth, place) {
                let function = unit.function_mut(id);
                let param = function.block_mut(ENTRY).params.remove(nth);
                let own = function
                    .regs
                    .name(param)
                    .map_or_else(|| format!("argument {nth}").into(), |it| names.variable(it));
                let name = format!("({own} of {})", function.name);
                unit.statics.push(StaticInfo { name, exposure: Exposure::Private });
                moved[id.0 as usize].push((nth, place));
            }
        }
    }
    for (id, function) in (0..).map(FunctionId).zip(&mut unit.functions) {
        for block in &mut function.blocks {
            for mut inst in std::mem::take(&mut block.insts) {
                if let Op::Call(callee, arguments) = &mut inst.op
                    && *callee != id
                {
                    for &(nth, place) in &moved[callee.0 as usize] {
                        function.regs.emit(
                            &mut block.insts,
                            Op::Set(place, arguments.remove(nth)),
                            inst.site,
                        );
                    }
                }
                block.insts.push(inst);
            }
        }
    }
}

/// The static as a block goes on: it holds the argument plus `ahead`.
struct Stepped<'a> {
    sums: &'a Sums,
    param: Reg,
    place: Static,
    ahead: i16,
    regs: &'a mut Regs,
    out: &'a mut Vec<Inst>,
}

impl Stepped<'_> {
    fn read(&mut self, offset: i16, site: SiteId) -> Val {
        let value = self.regs.emit(self.out, Op::Get(self.place), site);
        match offset.wrapping_sub(self.ahead) {
            0 => value,
            more => {
                self.regs.emit(self.out, Op::Binary(Binary::Add, value, Val::Const(more)), site)
            }
        }
    }

    fn step_to(&mut self, offset: i16, site: SiteId) {
        if offset != self.ahead {
            let value = self.read(offset, site);
            self.regs.emit(self.out, Op::Set(self.place, value), site);
            self.ahead = offset;
        }
    }

    fn replace(&mut self, operand: &mut Val, site: SiteId) {
        if let Some(offset) = offset_from(self.sums, self.param, *operand) {
            *operand = self.read(offset, site);
        }
    }
}

fn offset_from(sums: &Sums, param: Reg, value: Val) -> Option<i16> {
    let (root, offset) = sums.split(value.reg()?);
    (root == param).then_some(offset)
}

/// Returns whether the argument is such a one. It then has no use left.
fn move_to_static(function: &mut Function, nth: usize, place: Static) -> bool {
    let (id, param) = (function.id(), function.block(ENTRY).params[nth]);
    let sums = Sums::of(function, &Cfg::of(function));
    let step = |arguments: &[Val]| offset_from(&sums, param, arguments[nth]);
    if function.insts().any(|it| matches!(&it.op, Op::Call(callee, arguments) if *callee == id && step(arguments).is_none())) {
        return false;
    }
    for block in &mut function.blocks {
        let insts = std::mem::take(&mut block.insts);
        let mut stepped = Stepped {
            sums: &sums,
            param,
            place,
            ahead: 0,
            regs: &mut function.regs,
            out: &mut block.insts,
        };
        for mut inst in
            insts.into_iter().filter(|it| offset_from(&sums, param, it.dest.into()).is_none())
        {
            if let Op::Call(callee, arguments) = &mut inst.op
                && *callee == id
            {
                stepped.step_to(step(arguments).unwrap_or(0), inst.site);
                arguments.remove(nth);
            }
            inst.op.operands_mut(|operand| stepped.replace(operand, inst.site));
            stepped.out.push(inst);
        }
        stepped.step_to(0, block.exit_site);
        block.exit.operands_mut(|operand| stepped.replace(operand, block.exit_site));
    }
    true
}
