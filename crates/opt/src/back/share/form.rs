//! The ways in which a run of items becomes a fragment, and the words that each saves.

use hack_asm::Jump;

use super::code::{CALL_WORDS, Code, Item, Op, RegionId, SideDoor};
use super::registers::is_register;

/// A jump, a load of D and a store of D each take this many words.
const PAIR: isize = 2;
/// These tags take no word of their own, as in `D=1;JMP`.
pub const FREE_TAGS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// It is called, and returns.
    Subroutine,
    /// It is called and ends in a call, to which it hands its return address.
    Relay,
    /// As `Relay`, but it stores the return address where its callee would have.
    Prelude(SideDoor),
    /// It is jumped to and ends in a jump. Nothing in it can stop the program.
    Tail,
    /// A tail of fragments that all have their return address in this cell.
    SharedEnd(u16),
    /// A tail that is entered with a number in D, which it stores for backtraces.
    TaggedTail,
}

impl Form {
    pub fn is_called(self) -> bool {
        matches!(self, Form::Subroutine | Form::Relay | Form::Prelude(_))
    }

    pub fn ends_in_call(self) -> bool {
        matches!(self, Form::Relay | Form::Prelude(_))
    }

    /// Whether its users set D.
    pub fn takes_d(self) -> bool {
        !matches!(self, Form::Tail | Form::SharedEnd(_))
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub form: Form,
    /// Where its users' runs start. None overlap.
    pub starts: Vec<usize>,
    /// Whether D has to be carried in.
    pub carries: bool,
    pub saving: isize,
}

/// The functions and fragments that run while `body` is under way.
pub fn callees(code: &Code, body: &[Item]) -> Vec<RegionId> {
    let regions = body.iter().flat_map(|item| {
        let is_call = matches!(item.op, Op::Call { .. });
        let regions = code.mentions(item.op).map(|label| code.labels[label].region);
        regions.filter(move |&region| is_call || code.regions[region].entry.is_some())
    });
    regions.filter(|&region| !code.regions[region].is_fatal).collect()
}

/// The best way to share the runs of `length` items at `starts`, if any saves words. Only if
/// it `may_go_in` does it use a side door.
pub fn plan(code: &Code, starts: &[usize], length: usize, may_go_in: bool) -> Option<Plan> {
    let body = &code.items[*starts.first()?..][..length];
    let words = body.iter().map(|item| code.size(item.op)).sum::<usize>() as isize;
    let form = form(code, body, starts, may_go_in);
    // A return is a jump to one that all fragments of a register share.
    let (user, extra) = match form {
        Form::Subroutine => (CALL_WORDS as isize, 2 * PAIR),
        Form::Relay => (CALL_WORDS as isize, PAIR),
        Form::Prelude(_) => (CALL_WORDS as isize, 0),
        Form::Tail | Form::SharedEnd(_) => (PAIR, 0),
        Form::TaggedTail => (PAIR, PAIR + 1),
    };
    let with = |may_carry: bool| {
        let mut plan = Plan { form, starts: Vec::new(), carries: false, saving: -words - extra };
        for &start in starts {
            let carries = form.takes_d() && code.items[start].needs_d;
            let has_long_tag = matches!(form, Form::TaggedTail) && plan.starts.len() >= FREE_TAGS;
            let saving = words - user - PAIR * (isize::from(carries) + isize::from(has_long_tag));
            let is_clear = plan.starts.last().is_none_or(|&last| last + length <= start);
            if saving > 0 && is_clear && (may_carry || !carries) {
                plan.starts.push(start);
                plan.carries |= carries;
                plan.saving += saving;
            }
        }
        // One user needs no jump, if it has a word of its own before it.
        let follows_word =
            |&start: &usize| start > 0 && code.phrase_of(code.items[start - 1].op).is_some();
        let is_in_line = form.takes_d() || plan.starts.iter().any(follows_word);
        plan.saving += PAIR * (isize::from(is_in_line) - isize::from(plan.carries));
        plan
    };
    if words <= user {
        return None;
    }
    let carrying = with(true);
    let plain = carrying.carries.then(|| with(false)).filter(|it| it.saving >= carrying.saving);
    Some(plain.unwrap_or(carrying)).filter(|plan| plan.saving > 0 && plan.starts.len() > 1)
}

fn form(code: &Code, body: &[Item], starts: &[usize], may_go_in: bool) -> Form {
    let (last, rest) = (body[body.len() - 1].op, &body[..body.len() - 1]);
    if let Op::Call { to, is_fragment } = last {
        let keeps = |door: &SideDoor| {
            let is_register = is_fragment && is_register(door.cell);
            rest.iter().all(|item| match code.phrase_of(item.op) {
                Some(it) => {
                    !it.cells.contains(&door.cell) && (is_register || it.jump() == Jump::Never)
                }
                None => is_register || code.size(item.op) == 0,
            })
        };
        let door = code.labels[to].side_door.filter(|_| may_go_in).filter(keeps);
        return door.map_or(Form::Relay, Form::Prelude);
    }
    if !code.is_final(last) {
        return Form::Subroutine;
    }
    let may_stop = |item: &Item| match item.op {
        Op::Phrase(id) => code.phrases[id].may_stop,
        op => matches!(op, Op::Call { .. }),
    };
    let cell = |&start: &usize| {
        let region = &code.regions[code.items[start].region];
        region.cell.filter(|_| region.has_caller)
    };
    match cell(&starts[0]) {
        Some(first) if starts.iter().all(|start| cell(start) == Some(first)) => {
            Form::SharedEnd(first)
        }
        _ if body.iter().any(may_stop) => Form::TaggedTail,
        _ => Form::Tail,
    }
}
