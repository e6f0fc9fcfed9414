//! Brings together statements that store the same value, so that it is loaded once.

use super::code::Code;
use super::jumps;
use super::statements::{self, Cursors, Statement};

pub fn gather(code: &mut Code, cursors: &Cursors) {
    let mut is_gone = vec![false; code.items.len()];
    let mut end = code.items.len().saturating_sub(1);
    while end > 0 {
        let mut run = statements::before(code, end);
        let start = run.first().map_or(end - 1, |first| first.start);
        let mut follows = vec![false; run.len()];
        for late in 1..run.len() {
            let is_twin = |&early: &usize| leaves_start_of(code, &run[early], &run[late]);
            let commutes = |it: &Statement| statements::commute(code, it, &run[late], cursors);
            if let Some(early) = (0..late).rfind(is_twin)
                && (early + 1 == late || !follows[early + 1])
                && run[early + 1..late].iter().all(commutes)
            {
                run[early + 1..=late].rotate_right(1);
                follows[early + 1..=late].rotate_right(1);
                follows[early + 1] = true;
            }
        }
        statements::arrange(code, &run);
        let mut at = start;
        for (statement, follows) in run.iter().zip(follows) {
            is_gone[at] = follows;
            at += statement.len();
        }
        end = start;
    }
    jumps::remove(code, &is_gone);
}

/// Whether D holds after `early` what the first item of `late` would load.
fn leaves_start_of(code: &Code, early: &Statement, late: &Statement) -> bool {
    let first = code.items[early.start].op;
    let Some(load) = code.phrase_of(first).filter(|_| first == code.items[late.start].op) else {
        return false;
    };
    let mut rest = code.items[early.clone()].iter().skip(1).filter_map(|it| code.phrase_of(it.op));
    load.writes_d
        && !load.may_stop
        && load.written.is_empty()
        && rest.all(|it| !it.writes_d && !it.written.iter().any(|cell| load.cells.contains(cell)))
}
