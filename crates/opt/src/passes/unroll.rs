//! Repeats the body of a small loop: so that one test of its counter serves several turns, or so
//! that two variables swap roles and need no copy.

use super::hoist::add_preheader;
use crate::analysis::counted::{Counter, Sums};
use crate::analysis::frequency::Frequency;
use crate::analysis::size;
use crate::ir::{
    Address, Binary, Block, BlockId, Edge, Exit, Function, Hint, Inst, Op, Reg, Test, Val, ZERO,
    ssa,
};
use crate::plan::Plan;

/// The cycles of a counter's step and test; of the same for several turns; and of a copy.
const TEST: f32 = 4.0;
const LONG_TEST: f32 = 6.0;
const COPY: f32 = 4.0;
/// A counted loop's turns are a sure gain, so that of this many is set against the repeats.
const LEEWAY: f32 = 40.0;
/// Such a loop mostly walks an array, and takes more turns than loops are guessed to.
const LONGER: f32 = 4.0;
/// The most words of a body that is repeated, and of all the repeats when their count is known.
const MOST_BODY: usize = 220;
const MOST_WORDS: usize = 320;

/// A loop that goes round until its counter, plus `offset`, is zero.
#[derive(Clone, Copy)]
struct Counting {
    latch: BlockId,
    counter: Counter,
    tested: Reg,
    offset: i16,
    turns: Option<usize>,
    /// Whether it also ends if the counter starts past zero.
    may_overshoot: bool,
}

pub fn unroll(function: &mut Function, plan: &Plan) {
    let frequency = Frequency::of(function);
    let Frequency { cfg, loops, .. } = &frequency;
    let (sums, bodies) = (Sums::of(function, cfg), loops.bodies(cfg));
    let mut changed = false;
    // All is found before anything changes, since a loop may lead straight to the next.
    let found = |header: BlockId| {
        let counting = counting(function, &frequency, &sums, header);
        (
            header,
            counting,
            counting.and_then(|it| filled_pointer(function, &frequency, &sums, header, it)),
        )
    };
    for (header, counting, filled) in loops.innermost_headers().map(found).collect::<Vec<_>>() {
        let (body, runs) = (&bodies[header.index()], frequency.worth(header));
        let usual =
            || body.iter().copied().filter(|&id| counting.is_none() || !frequency.is_rare(id));
        let mut insts = usual().flat_map(|id| &function.block(id).insts);
        let words = size::of_blocks(function, usual());
        if runs == 0.0
            || words > MOST_BODY
            || insts.any(|it| matches!(it.op, Op::Call(..) | Op::Fetch(_) | Op::Delay(_)))
        {
            continue;
        }
        // The counter goes, and parameters and steps mostly cost nothing.
        let params = function.block(header).params.len();
        let words = if filled.is_some() { 2 } else { words.saturating_sub(5 + 5 * params).max(3) };
        let is_bought = |&times: &usize| {
            let saved = TEST - LONG_TEST / times as f32 + f32::from(filled.is_some());
            plan.buys(runs * LONGER / LEEWAY, saved * LEEWAY, (words * times) as f32 + 12.0)
        };
        let repeats = counting.and_then(|it| Some((it, choices(it.turns, words).find(is_bought)?)));
        if let Some((counting, times)) = repeats {
            repeat(function, &frequency, body, counting, filled, times);
        } else if let Some(roles) = roles(function, &frequency, header, body)
            && plan.buys(
                runs / roles as f32,
                roles as f32 * COPY,
                ((roles - 1) * (words + 10)) as f32,
            )
        {
            let all: Vec<_> = (1..roles).map(|_| function.copy_blocks(body)).collect();
            let mut latches: Vec<BlockId> = cfg.latches(header).collect();
            for copies in all {
                function.redirect(latches, header, copies[&header]);
                latches = cfg.latches(header).map(|it| copies[&it]).collect();
                function.redirect(latches.iter().copied(), copies[&header], header);
            }
        } else {
            continue;
        }
        changed = true;
    }
    if changed {
        ssa::restore(function);
    }
}

/// How often a body of so many words might be repeated, the most first.
fn choices(turns: Option<usize>, words: usize) -> impl Iterator<Item = usize> {
    let usual = if words <= 8 { 8 } else { 4 };
    // A loop with an unknown count may be short, and then its turns are all left over.
    let most = turns.map_or(usual, |turns| {
        (MOST_WORDS / words).max(usual).min(turns.isqrt() * 2).min(turns / 2)
    });
    let exact = (3..=most).rev().filter(move |times| turns.is_some_and(|turns| turns % times == 0));
    exact
        .filter(move |&times| 2 * times > most)
        .take(1)
        .chain([16, 8, 4].into_iter().filter(move |&it| it <= most))
}

fn counting(
    function: &Function,
    frequency: &Frequency,
    sums: &Sums,
    header: BlockId,
) -> Option<Counting> {
    let Frequency { cfg, loops, .. } = frequency;
    let usual: Vec<BlockId> = cfg.latches(header).filter(|&it| !frequency.is_rare(it)).collect();
    let [latch] = usual[..] else { return None };
    let Exit::Branch(test, [Val::Reg(tested), ZERO], ref edges) = function.block(latch).exit else {
        return None;
    };
    let (stays, round, out) = match edges {
        [round, out] if round.to == header => (test, round, out),
        [out, round] => (test.negated(), round, out),
    };
    let (param, offset) = sums.split(tested);
    let counter = Counter::of(function, cfg, sums, header, param)?;
    let may_overshoot = stays == short_of_zero(counter);
    let turns = counter.start.constant().filter(|_| !may_overshoot).map(|start| {
        usize::from(start.wrapping_add(offset).wrapping_mul(-counter.step.signum()) as u16) + 1
    });
    let counts =
        round.to == header && !loops.contains(header, out.to) && counter.step.unsigned_abs() == 1;
    (counts && (may_overshoot || stays == Test::Ne)).then_some(Counting {
        latch,
        counter,
        tested,
        offset,
        turns,
        may_overshoot,
    })
}

fn short_of_zero(counter: Counter) -> Test {
    if counter.step > 0 { Test::Lt } else { Test::Gt }
}

/// The pointer, if the loop only stores one value through it. Then A can walk along.
fn filled_pointer(
    function: &Function,
    frequency: &Frequency,
    sums: &Sums,
    header: BlockId,
    counting: Counting,
) -> Option<(Counter, i16)> {
    let block = function.block(header);
    let is_step = |op: &Op| {
        matches!(op, Op::Binary(Binary::Add, _, Val::Const(_)) | Op::Enter(_) | Op::Hint(_))
    };
    let others: Vec<&Op> = block.insts.iter().map(|it| &it.op).filter(|op| !is_step(op)).collect();
    let [&Op::Store(at, _, value)] = others[..] else { return None };
    let (param, offset) = sums.split(at.base.reg()?);
    let pointer = Counter::of(function, &frequency.cfg, sums, header, param)?;
    let is_fixed = counting.latch == header && !block.defined().any(|reg| value == reg.into());
    let walks = pointer.step.unsigned_abs() == 1 && param != counting.counter.param;
    (is_fixed && walks).then_some((pointer, offset.wrapping_add(at.offset)))
}

/// If a turn passes one of the header's parameters on as another, how many values take each other's
/// cells: those two, and a third if the first's new value comes while the other is in use.
fn roles(
    function: &Function,
    frequency: &Frequency,
    header: BlockId,
    body: &[BlockId],
) -> Option<usize> {
    let params = &function.block(header).params;
    let edges = frequency.cfg.latches(header).flat_map(|latch| function.block(latch).exit.edges());
    let roles = |edge: &Edge| {
        let (older, newer) = params.iter().zip(&edge.args).find_map(|(&older, argument)| {
            let nth =
                params.iter().position(|&newer| newer != older && *argument == newer.into())?;
            Some((older, edge.args[nth]))
        })?;
        let insts = body.iter().flat_map(|&id| &function.block(id).insts);
        let mut is_used = false;
        for inst in insts.skip_while(|inst| newer != inst.dest.into()).skip(1) {
            inst.op.operands(|operand| is_used |= operand == older.into());
        }
        Some(2 + usize::from(is_used))
    };
    edges.filter(|edge| edge.to == header).find_map(roles)
}

/// Puts a loop of `times` turns at once in front of the old one, which takes those left over. This
/// leaves SSA form.
fn repeat(
    function: &mut Function,
    frequency: &Frequency,
    body: &[BlockId],
    Counting { latch, counter, tested, offset, turns, may_overshoot }: Counting,
    filled: Option<(Counter, i16)>,
    times: usize,
) {
    let (header, site) = (body[0], function.block(latch).exit_site);
    let old_params = function.block(header).params.clone();
    let position = |param: Reg| old_params.iter().position(|&it| it == param).unwrap_or(0);
    let nth = position(counter.param);
    let add = |value: Val, more: i16| Op::Binary(Binary::Add, value, Val::Const(more));
    // The new loop counts in what the last of its turns would test.
    let bias = offset.wrapping_add((times as i16 - 1) * counter.step);
    let has_room = if counter.step > 0 { Test::Le } else { Test::Ge };

    let (mut preheader, entry) = add_preheader(function, &frequency.cfg, header);
    if may_overshoot {
        // Far past zero, the bias would wrap the count round.
        let first = function.emit(preheader, add(entry.args[nth], offset), site);
        let next = function.add_block(Block::default());
        let exit =
            Exit::Branch(short_of_zero(counter), [first, ZERO], [Edge::bare(next), entry.clone()]);
        function.close(std::mem::replace(&mut preheader, next), exit, site);
    }
    let params: Vec<Reg> = old_params.iter().map(|_| function.regs.fresh()).collect();
    let head = function.add_block(Block { params: params.clone(), ..Block::default() });
    let go_round = |function: &mut Function, from: BlockId, mut args: Vec<Val>, otherwise: Edge| {
        args[nth] = function.emit(from, add(args[nth], bias), site);
        let count = args[nth];
        let edges = [Edge { to: head, args }, otherwise];
        function.close(from, Exit::Branch(has_room, [count, ZERO], edges), site);
        count
    };
    go_round(function, preheader, entry.args.clone(), entry);

    let old_exit = function.block(latch).exit.clone();
    let [round, out] =
        [true, false].map(|stays| old_exit.edges().iter().find(|it| (it.to == header) == stays));
    let (Some(round), Some(out)) = (round, out) else { unreachable!("`counting` found both ways") };
    let (mut last, mut args) = (head, params.iter().map(|&it| Val::Reg(it)).collect::<Vec<_>>());
    // The old counter at the start of a turn. Mostly nothing needs it.
    let count_in = |turn: i16| add(params[nth].into(), (turn * counter.step).wrapping_sub(bias));
    // A turn that takes a slow way ends in one more copy, which leads to the old loop.
    let (usual, rare): (Vec<BlockId>, Vec<BlockId>) =
        body.iter().partition(|&&id| !frequency.is_rare(id));
    let slow = function.copy_blocks(if rare.is_empty() { &[] } else { &body[1..] });
    for turn in 0..times as i16 {
        let copies = function.copy_blocks(&usual);
        function.block_mut(copies[&header]).insts.retain(|it| !it.op.counts_turns());
        for &way in &rare {
            if frequency.cfg.preds(way).iter().any(|pred| usual.contains(pred)) {
                let params: Vec<Reg> =
                    (0..function.block(way).params.len()).map(|_| function.regs.fresh()).collect();
                let exit = Exit::Jump(Edge {
                    to: slow[&way],
                    args: params.iter().map(|&it| it.into()).collect(),
                });
                let mut insts = vec![Inst { dest: counter.param, op: count_in(turn), site }];
                function.regs.emit(&mut insts, Op::Hint(Hint::Rare), site);
                let door = function.add_block(Block { params, insts, exit, exit_site: site });
                function.redirect(usual.iter().map(|id| copies[id]), way, door);
            }
        }
        args[nth] = function.emit(last, count_in(turn), site);
        function.close(last, Exit::Jump(Edge { to: copies[&header], args }), site);
        (last, args) = (copies[&latch], round.args.clone());
        if let Some((pointer, offset)) = filled {
            let insts = &mut function.block_mut(last).insts;
            insts.sort_by_key(|inst| inst.op.is_arithmetic());
            for inst in insts {
                if let Op::Store(at, ..) = &mut inst.op {
                    let base = params[position(pointer.param)].into();
                    *at = Address { base, offset: offset.wrapping_add(turn * pointer.step) };
                }
            }
        }
    }
    let is_exact = turns.is_some_and(|turns| turns % times == 0 && turns <= i16::MAX as usize);
    let exit = if is_exact { Exit::Jump(out.clone()) } else { old_exit.clone() };
    let after = function.add_block(Block { exit, exit_site: site, ..Block::default() });
    let next = args[nth].reg();
    args[nth] = function.emit(last, count_in(times as i16), site);
    let count = go_round(function, last, args, Edge::bare(after));
    // These come from the new count, so that the old one is not kept beside it.
    for (reg, more) in
        next.map(|it| (it, 0)).into_iter().chain([(tested, offset.wrapping_sub(counter.step))])
    {
        if !old_params.contains(&reg) {
            let op = add(count, more.wrapping_sub(bias));
            function.block_mut(after).insts.push(Inst { dest: reg, op, site });
        }
    }
}
