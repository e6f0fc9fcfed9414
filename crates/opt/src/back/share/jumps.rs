//! Shortens and drops jumps, and the labels and code that nothing reaches.

use hack_asm::debug::{Flow, When};
use hack_asm::{Compute, Dest, Jump};

use super::code::{Code, Ins, Item, JUMP, Label, Op};

/// A chain of jumps may be a loop, so it is followed only this far.
const LONGEST_CHAIN: usize = 8;

/// For code that has no fragments yet.
pub fn tidy(code: &mut Code) {
    thread(code);
    drop_unreached(code);
    invert_skips(code);
    drop_jumps_to_next(code, &[]);
    drop_unreached(code);
}

/// Makes each jump go to the first label of the place where it would end up.
fn thread(code: &mut Code) {
    let mut onward: Vec<Label> = (0..code.labels.len()).collect();
    for pair in code.items.windows(2).rev() {
        match (pair[0].op, pair[1].op) {
            (Op::Label(label), Op::Label(next)) if !pair[1].is_fixed => {
                onward[label] = onward[next]
            }
            (Op::Label(label), next) if !pair[1].is_fixed => {
                onward[label] = code.goto_target(next).unwrap_or(label);
            }
            _ => {}
        }
    }
    for at in 0..code.items.len() {
        let Item { op, is_fixed: false, .. } = code.items[at] else { continue };
        let Some(phrase) = code.phrase_of(op) else { continue };
        let Some((to, _)) = phrase.branch() else { continue };
        let end = (0..LONGEST_CHAIN).fold(to, |label, _| onward[label]);
        if end != to && onward[end] == end {
            let (jump, forks) = (phrase.words[1], phrase.forks.clone());
            code.items[at].op = code.forking_phrase(&[Ins::Address(end), jump], &forks);
        }
    }
}

/// Turns a test that skips a jump into the opposite test.
fn invert_skips(code: &mut Code) {
    let mut is_gone = vec![false; code.items.len()];
    for at in 0..code.items.len().saturating_sub(2) {
        let [test, skipped, next] = [0, 1, 2].map(|offset| &code.items[at + offset]);
        let (Some(phrase), Some(far)) = (code.phrase_of(test.op), code.goto_target(skipped.op))
        else {
            continue;
        };
        let Some((near, how)) = phrase.branch() else { continue };
        if next.op == Op::Label(near)
            && how.jump != Jump::Always
            && how.dest.without(Dest::D) == Dest::None
            && !(test.is_fixed || skipped.is_fixed)
        {
            let opposite = |when| if when == When::Taken { When::NotTaken } else { When::Taken };
            let forks: Vec<_> = phrase.forks.iter().map(|&(when, f)| (opposite(when), f)).collect();
            let jump = Ins::Do(Compute { jump: how.jump.negated(), ..how }, Flow::Plain);
            code.items[at].op = code.forking_phrase(&[Ins::Address(far), jump], &forks);
            is_gone[at + 1] = true;
        }
    }
    remove(code, &is_gone);
}

/// Where `jump` goes, if it could be dropped were that next. The word `before` it must then start
/// its visit or make its call.
pub fn needless_at(code: &Code, before: &Item, jump: &Item) -> Option<Label> {
    let phrase = code.phrase_of(jump.op).filter(|it| it.forks.is_empty() && !jump.is_fixed)?;
    let (to, JUMP) = phrase.branch()? else { return None };
    let heir = code.phrase_of(before.op).filter(|it| {
        let is_free = before.origins[0].starts.is_none() && it.flow() == Flow::Plain;
        before.region == jump.region && is_free
    });
    let can_go = match before.op {
        Op::Count(_) | Op::Probe(_) => false,
        _ if phrase.flow() == Flow::Call => heir.is_some_and(|it| {
            matches!(it.words[..], [.., Ins::Do(..)]) && it.jump() == Jump::Never && !it.may_stop
        }),
        _ => heir.is_some() || jump.origins[0].starts.is_none(),
    };
    can_go.then_some(to)
}

/// A backtrace tells calls apart by where they return, so labels that are `backs` stay apart.
pub fn drop_jumps_to_next(code: &mut Code, backs: &[bool]) {
    let mut is_gone = vec![false; code.items.len()];
    let is_back = |item: &Item| matches!(item.op, Op::Label(it) if backs.get(it) == Some(&true));
    let mut is_returned_to = false;
    for (at, is_gone) in is_gone.iter_mut().enumerate().skip(1) {
        let [before, jump, after @ ..] = &code.items[at - 1..] else { continue };
        let next = || after.iter().take_while(|it| matches!(it.op, Op::Label(_) | Op::Comment(_)));
        if !needless_at(code, before, jump)
            .is_some_and(|to| next().any(|it| it.op == Op::Label(to)))
            || is_returned_to && next().any(is_back)
        {
            is_returned_to = is_back(jump) || is_returned_to && code.size(jump.op) == 0;
            continue;
        }
        *is_gone = true;
        let (origins, heir) = (jump.origins.clone(), before.op);
        let is_call = code.phrase_of(jump.op).is_some_and(|it| it.flow() == Flow::Call);
        for (heir, origin) in code.items[at - 1].origins.iter_mut().zip(origins) {
            heir.starts = heir.starts.or(origin.starts);
            heir.last = if is_call { origin.last } else { heir.last };
        }
        if is_call
            && let Some(mut words) = code.phrase_of(heir).map(|it| it.words.clone())
            && let Some(Ins::Do(_, flow)) = words.last_mut()
        {
            *flow = Flow::Call;
            code.items[at - 1].op = code.phrase(&words);
        }
    }
    remove(code, &is_gone);
}

/// Fixed labels stay for the reader, and so do those of fixed code.
pub fn drop_unreached(code: &mut Code) {
    let mentions = code.mention_counts();
    let mut is_reached = true;
    let is_gone = |(at, item): (usize, &Item)| match item.op {
        Op::Label(label) => {
            is_reached |= mentions[label] > 0;
            let is_kept = item.is_fixed || code.items.get(at + 1).is_some_and(|it| it.is_fixed);
            mentions[label] == 0 && !is_kept
        }
        Op::Comment(_) | Op::Probe(_) => false,
        op => {
            let is_kept = is_reached || item.is_fixed;
            is_reached = is_kept && !code.is_final(op);
            !is_kept
        }
    };
    let is_gone: Vec<bool> = code.items.iter().enumerate().map(is_gone).collect();
    remove(code, &is_gone);
}

pub fn remove(code: &mut Code, is_gone: &[bool]) {
    let mut is_gone = is_gone.iter();
    code.items.retain(|_| is_gone.next() == Some(&false));
}
