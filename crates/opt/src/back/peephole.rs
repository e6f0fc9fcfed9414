//! Removes the instructions that what A, D and the cells already hold makes needless.

mod liveness;
mod values;

use hack_asm::{Comp, Dest};

use super::instructions::{Action, FunctionCode, Ins};

pub fn improve(code: &mut FunctionCode) {
    super::layout::skip_empty_blocks(code);
    for _ in 0..2 {
        values::reuse(code);
        liveness::remove_dead(code);
        code.blocks.iter_mut().for_each(|block| fuse(&mut block.code));
    }
    values::carry_d_round_loops(code);
    liveness::remove_dead(code);
    super::layout::skip_empty_blocks(code);
}

/// Lets one instruction write to several places, where the next would only copy its result.
fn fuse(code: &mut Vec<Ins>) {
    let mut a_is_cell = false;
    let mut out: Vec<Ins> = Vec::with_capacity(code.len());
    let mut last_wrote_cell = false;
    for ins in code.drain(..) {
        let previous = out.last_mut().map(|previous| (previous.action, previous));
        if let (Some((Action::Do(first, comp), previous)), Action::Do(second, copy)) =
            (previous, ins.action)
        {
            let moves_a = first.writes(Dest::A);
            let copies = match copy {
                Comp::D => first.writes(Dest::D),
                Comp::A => moves_a,
                Comp::M => last_wrote_cell && !moves_a,
                _ => false,
            };
            if copies && !(moves_a && second.writes(Dest::M)) {
                previous.action = Action::Do(first.with(second), comp);
                // Of two uses of one address, the first would fault.
                if second.writes(Dest::M) && !a_is_cell && !comp.reads_m() {
                    previous.site = ins.site;
                }
                last_wrote_cell |= a_is_cell && second.writes(Dest::M);
                a_is_cell &= !second.writes(Dest::A);
                continue;
            }
        }
        last_wrote_cell =
            a_is_cell && matches!(ins.action, Action::Do(dest, _) if dest.writes(Dest::M));
        a_is_cell = match ins.action {
            Action::At(_) => true,
            Action::Do(dest, _) => a_is_cell && !dest.writes(Dest::A),
            _ => false,
        };
        out.push(ins);
    }
    *code = out;
}
