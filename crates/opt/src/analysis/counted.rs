//! Loops whose number of turns is known.

use crate::ir::cfg::{Cfg, Loops};
use crate::ir::{Binary, BlockId, Exit, Function, Op, Reg, Test, Val, holds};

/// Each register as another plus a constant. One that is no such sum is itself plus 0.
pub struct Sums(Vec<(Reg, i16)>);

impl Sums {
    pub fn of(function: &Function, cfg: &Cfg) -> Sums {
        let mut sums: Vec<_> =
            (0..function.regs.count() as u32).map(|it| (Reg(it), 0_i16)).collect();
        for inst in cfg.order.iter().flat_map(|&id| &function.block(id).insts) {
            if let Op::Binary(Binary::Add, Val::Reg(reg), Val::Const(more)) = inst.op {
                let (root, offset) = sums[reg.index()];
                sums[inst.dest.index()] = (root, offset.wrapping_add(more));
            }
        }
        Sums(sums)
    }

    pub fn split(&self, reg: Reg) -> (Reg, i16) {
        self.0[reg.index()]
    }
}

/// A parameter of a loop's header to which each turn adds the same constant.
#[derive(Clone, Copy, Debug)]
pub struct Counter {
    pub param: Reg,
    pub start: Val,
    pub step: i16,
}

impl Counter {
    pub fn of(
        function: &Function,
        cfg: &Cfg,
        sums: &Sums,
        header: BlockId,
        param: Reg,
    ) -> Option<Counter> {
        let position = function.block(header).params.iter().position(|&it| it == param)?;
        let arguments = |pred: BlockId| {
            let edges = function.block(pred).exit.edges().iter();
            edges.filter(|edge| edge.to == header).map(|edge| edge.args[position])
        };
        let start = the_same(cfg.entries(header).flat_map(arguments))?;
        let nexts = cfg.latches(header).flat_map(arguments);
        let (root, step) = the_same(nexts.map(|next| Some(sums.split(next.reg()?))))??;
        (root == param && step != 0).then_some(Counter { param, start, step })
    }
}

fn the_same<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    let first = items.next()?;
    items.all(|item| item == first).then_some(first)
}

/// The most times that the header runs for one entry, if a test of a counter settles that.
pub fn turns(
    function: &Function,
    cfg: &Cfg,
    loops: &Loops,
    sums: &Sums,
    header: BlockId,
) -> Option<u16> {
    let by_test = |id: BlockId| {
        let Exit::Branch(test, [Val::Reg(tested), Val::Const(bound)], edges) =
            &function.block(id).exit
        else {
            return None;
        };
        let stays = match edges.each_ref().map(|edge| loops.contains(header, edge.to)) {
            [true, false] => *test,
            [false, true] => test.negated(),
            _ => return None,
        };
        let (param, offset) = sums.split(*tested);
        let Counter { start, step, .. } = Counter::of(function, cfg, sums, header, param)?;
        passes(stays, start.constant()?.wrapping_add(offset), step, *bound)?.checked_add(1)
    };
    by_test(header).or_else(|| by_test(the_same(cfg.latches(header))?))
}

/// How many values from `first` on pass the test before one fails, unless they wrap round first.
fn passes(test: Test, first: i16, step: i16, bound: i16) -> Option<u16> {
    let near = (i32::from(bound) - i32::from(first)) / i32::from(step);
    let value = |count: i32| i16::try_from(i32::from(first) + count * i32::from(step)).ok();
    let counts = [0, 1, near, near + 1].into_iter().filter(|&count| count >= 0);
    let failing = counts.filter(|&count| value(count).is_some_and(|it| !holds(test, it, bound)));
    failing.min()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_passes_is_that_of_a_run() {
        let values = [i16::MIN, -32767, -9, -1, 0, 1, 7, 16, 32765, i16::MAX];
        for (first, bound) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            for (step, test) in
                [-32, -3, -1, 1, 2, 3].into_iter().flat_map(|s| Test::ALL.map(|t| (s, t)))
            {
                let run = std::iter::successors(Some(first), |it| it.checked_add(step));
                let expected = run.take(65536).position(|it| !holds(test, it, bound));
                assert_eq!(passes(test, first, step, bound).map(usize::from), expected);
            }
        }
    }
}
