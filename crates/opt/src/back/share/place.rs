//! Puts each fragment straight after one of the jumps to it, and spells out the calls.

use hack_asm::debug::Flow;
use hack_asm::{Comp, Compute, Dest, Jump};

use super::code::{Arrival, Code, Ins, Item, JUMP, Label, Op, Origin, RegionId};
use super::{chains, jumps};

/// Where each call returns to, with what its jump stands for.
pub type Calls = Vec<(Label, Origin)>;

pub fn place(code: &mut Code) -> Calls {
    let mut guests = vec![None; code.items.len()];
    for (region, host) in hosts(code).into_iter().enumerate() {
        host.into_iter().for_each(|at| guests[at] = Some(region));
    }
    let mut regions: Vec<Vec<_>> = vec![Vec::new(); code.regions.len()];
    for (item, guest) in std::mem::take(&mut code.items).into_iter().zip(guests) {
        regions[item.region].push((item, guest));
    }
    let mut calls = Calls::new();
    for region in 0..regions.len() {
        if code.regions[region].entry.is_none() {
            lay_out(code, &mut regions, region, &mut calls);
        }
    }
    let mut is_back = vec![false; code.labels.len()];
    calls.iter().for_each(|&(back, _)| is_back[back] = true);
    jumps::drop_unreached(code);
    jumps::drop_jumps_to_next(code, &is_back);
    jumps::drop_unreached(code);
    return_past_jumps(code, &is_back);
    jumps::drop_unreached(code);
    chains::chain(code);
    jumps::drop_jumps_to_next(code, &is_back);
    jumps::drop_unreached(code);
    fuse_with_jumps(code);
    calls
}

/// For each fragment, the item after which it saves most jumps.
fn hosts(code: &Code) -> Vec<Option<usize>> {
    let mut exits = vec![None; code.regions.len()];
    code.items.iter().for_each(|item| exits[item.region] = code.goto_target(item.op));
    let mut best = vec![None; code.regions.len()];
    for (at, item) in code.items.iter().enumerate() {
        let Some(to) = code.mentions(item.op).next() else { continue };
        let region = code.labels[to].region;
        let Some(entry) = code.regions[region].entry else { continue };
        let is_op =
            |at: usize, test: &dyn Fn(Op) -> bool| code.items.get(at).is_some_and(|it| test(it.op));
        let runs_in = matches!(item.op, Op::Call { .. })
            || is_op(at.wrapping_sub(1), &|op| matches!(op, Op::Phrase(_)));
        let runs_out = is_op(at + 1, &|op| Some(op) == exits[region].map(Op::Label));
        let score = (to == entry, u8::from(runs_in) + u8::from(runs_out), std::cmp::Reverse(at));
        best[region] = best[region].max(Some(score));
    }
    best.into_iter().map(|score| score.map(|(_, _, at)| at.0)).collect()
}

fn lay_out(
    code: &mut Code,
    regions: &mut [Vec<(Item, Option<RegionId>)>],
    region: RegionId,
    calls: &mut Calls,
) {
    for (item, guest) in std::mem::take(&mut regions[region]) {
        let back = matches!(item.op, Op::Call { .. }).then_some(item.back);
        match item.op {
            Op::Call { to, is_fragment } => spell_out(code, item, to, is_fragment, calls),
            _ => code.items.push(item),
        }
        guest.into_iter().for_each(|guest| lay_out(code, regions, guest, calls));
        code.items.extend(back.map(|back| Item::new(Op::Label(back), region, Vec::new())));
    }
}

fn spell_out(code: &mut Code, call: Item, to: Label, is_fragment: bool, calls: &mut Calls) {
    for origin in &call.origins {
        calls.push((call.back, *origin));
        if let Some(visit) = origin.starts {
            code.visits[visit.0 as usize].arrival = Arrival::Called(call.back);
        }
    }
    // The jump to a fragment is part of the first thing that the fragment does.
    let first: Vec<Origin> = call.origins.iter().map(|it| it.at_first()).collect();
    let own = |it: &Origin| if is_fragment { it.at_first() } else { it.at_last() };
    let origins = call.origins.iter().map(|it| Origin { starts: it.starts, ..own(it) }).collect();
    let flow = if is_fragment { Flow::Plain } else { Flow::Call };
    let address = code.phrase(&[Ins::Address(call.back), Ins::assign(Dest::D, Comp::A)]);
    let jump = code.phrase(&[Ins::Address(to), Ins::Do(JUMP, flow)]);
    code.items.push(Item { op: address, origins: first, ..call });
    code.items.push(Item { op: jump, origins, ..call });
}

/// Lets a call that is followed by a jump return to the jump's target, unless another call does.
fn return_past_jumps(code: &mut Code, is_back: &[bool]) {
    // A place is the index of the first item after its labels.
    let (mut places, mut is_taken) =
        (vec![0; code.labels.len()], vec![false; code.items.len() + 1]);
    let mut place = code.items.len();
    for (at, item) in code.items.iter().enumerate().rev() {
        match item.op {
            Op::Label(label) => {
                places[label] = place;
                is_taken[place] |= is_back[label];
            }
            Op::Comment(_) => {}
            op => {
                is_taken[place] |= code.phrase_of(op).is_some_and(|it| it.flow() == Flow::Call);
                place = at;
            }
        }
    }
    let mut order: Vec<usize> = (0..code.items.len()).map(|at| 2 * at + 1).collect();
    for (at, pair) in code.items.windows(2).enumerate() {
        if matches!(pair[0].op, Op::Label(back) if is_back[back])
            && let Some(to) = code.goto_target(pair[1].op)
            && !pair[1].is_fixed
            && pair[1].origins[0].starts.is_none()
            && !std::mem::replace(&mut is_taken[places[to]], true)
        {
            order[at] = 2 * places[to];
        }
    }
    let mut items: Vec<_> = order.into_iter().zip(std::mem::take(&mut code.items)).collect();
    items.sort_by_key(|&(order, _)| order);
    code.items = items.into_iter().map(|(_, item)| item).collect();
}

/// A jump can set D as it goes. No item starts by reading A, so none minds that A is set first.
fn fuse_with_jumps(code: &mut Code) {
    let mut is_gone = vec![false; code.items.len()];
    for at in 1..code.items.len() {
        let (before, jump) = (&code.items[at - 1], &code.items[at]);
        if let Some(to) = code.goto_target(jump.op)
            && let Some(phrase) = code.phrase_of(before.op)
            && let [Ins::Do(it @ Compute { dest: Dest::D, jump: Jump::Never, .. }, _)] =
                phrase.words[..]
            && phrase.forks.is_empty()
            && !(before.is_fixed || jump.is_fixed || before.origins[0].starts.is_some())
        {
            let fused = Ins::Do(Compute { jump: Jump::Always, ..it }, Flow::Plain);
            code.items[at].op = code.phrase(&[Ins::Address(to), fused]);
            is_gone[at - 1] = true;
        }
    }
    jumps::remove(code, &is_gone);
}
