//! Removes the instructions that what A, D and the cells already hold makes needless.

mod liveness;
mod values;

use hack_asm::{Comp, Dest};

use super::instructions::{Action, Cell, FunctionCode, Ins, Leave};
use crate::ir::StaticInfo;

pub fn improve(code: &mut FunctionCode, statics: &[StaticInfo]) {
    super::layout::skip_empty_blocks(code);
    for _ in 0..2 {
        values::reuse(code);
        liveness::remove_dead(code);
        for block in &mut code.blocks {
            delay_steps(&mut block.code, statics);
            fuse(&mut block.code);
        }
    }
    values::reuse(code);
    values::carry_d_round_loops(code);
    liveness::remove_dead(code);
    super::layout::skip_empty_blocks(code);
}

/// `D=D-1` and then `D;JEQ` is `D=D-1;JEQ`. Nothing follows what D holds after this.
pub fn finish(code: &mut FunctionCode) {
    use Comp::{DMinusOne, DPlusOne, NegD, NotD};
    for block in &mut code.blocks {
        if let (Some(last), Leave::Branch(dest, tested @ Comp::D, ..)) =
            (block.code.last(), &mut block.leave)
            && let Action::Do(Dest::D, comp @ (DPlusOne | DMinusOne | NegD | NotD)) = last.action
        {
            (*dest, *tested) = (Dest::D, comp);
            block.code.pop();
        }
    }
}

/// Moves `M=M+1` on to the next read of that cell, which then does both: `AM=M+1`.
fn delay_steps(code: &mut Vec<Ins>, statics: &[StaticInfo]) {
    const FARTHEST: usize = 40;
    let mut is_gone = vec![false; code.len()];
    for at in 0..code.len().saturating_sub(2) {
        let [
            Action::At(cell),
            Action::Do(Dest::M, step @ (Comp::MPlusOne | Comp::MMinusOne)),
            Action::At(_) | Action::Number(_),
        ] = [0, 1, 2].map(|nth| code[at + nth].action)
        else {
            continue;
        };
        // A pointer may read a word of the heap, and a backtrace a cursor or the stack's top.
        let is_seen = matches!(cell, Cell::Heap(_) | Cell::Register(_))
            || matches!(cell, Cell::Static(id) if statics[id.index()].exposure.is_observed());
        let is_in_the_way = |ins: &Ins| match ins.action {
            Action::At(other) => other == cell,
            Action::Do(dest, _) => is_seen && dest.writes(Dest::A),
            Action::Number(_) => is_seen,
            Action::Call(_) | Action::Rotate(_) => true,
        };
        let Some(distance) = code[at + 2..].iter().take(FARTHEST).position(is_in_the_way) else {
            continue;
        };
        if let [first, second, ..] = &mut code[at + 2 + distance..]
            && let (Action::At(_), Action::Do(dest @ (Dest::A | Dest::D | Dest::AD), Comp::M)) =
                (first.action, second.action)
        {
            second.action = Action::Do(dest.with(Dest::M), step);
            is_gone[at..at + 2].fill(true);
        }
    }
    let mut is_gone = is_gone.into_iter();
    code.retain(|_| is_gone.next() != Some(true));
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
                Comp::D => first.writes(Dest::D) || comp == Comp::D,
                Comp::A => moves_a,
                Comp::M => last_wrote_cell && !moves_a,
                _ => false,
            };
            if copies && !(moves_a && second.writes(Dest::M)) {
                previous.action = Action::Do(first.with(second), comp);
                // Of two uses of one address, the first would fault.
                let first_uses_m = comp.reads_m() || first.writes(Dest::M);
                if second.writes(Dest::M) && !a_is_cell && !first_uses_m {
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
