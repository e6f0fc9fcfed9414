//! Makes fragments of repeats, the best first, in rounds until few are left.
//!
//! Within a round no item moves: one copy of a repeat joins the new region and the others go. So
//! what was found at the start of the round can still be shared inside the new fragment.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use hack_asm::debug::{Flow, VisitId};
use hack_asm::{Comp, Dest, Line};

use super::code::{
    Arrival, Code, Ins, Item, JUMP, Label, Op, Origin, Region, RegionId, SideDoor, Visit,
};
use super::form::{self, Form, Plan};
use super::registers::{CARRIER, Registers};
use super::repeats;

/// Each round can share the calls and the ends of the fragments that the one before has made.
const ROUNDS: usize = 4;
/// The region of an item that has gone.
const GONE: RegionId = RegionId::MAX;

const STORE_D: Ins = Ins::assign(Dest::M, Comp::D);
const LOAD_D: Ins = Ins::assign(Dest::D, Comp::M);

pub fn outline(code: &mut Code) {
    let registers = Registers::of(code);
    let mut outliner = Outliner { code, registers, added: Vec::new() };
    for _ in 0..ROUNDS {
        if !outliner.round() {
            break;
        }
    }
}

struct Outliner<'a> {
    code: &'a mut Code,
    registers: Registers,
    /// New items, each with the index of the old one that it comes before.
    added: Vec<(usize, Item)>,
}

/// A long repeat of few users goes a little sooner than its saving says, since short ones can still
/// be found inside it.
fn priority(plan: &Plan) -> u64 {
    (plan.saving as u64).pow(2) * 16 / plan.starts.len() as u64
}

impl Outliner<'_> {
    /// Tells whether it made a fragment.
    fn round(&mut self) -> bool {
        let (mut found, mut queue) = (Vec::new(), BinaryHeap::new());
        repeats::find(self.code, |starts, length| {
            if let Some(plan) = form::plan(self.code, starts, length, true) {
                queue.push((priority(&plan), length, Reverse(found.len())));
                found.push(starts.to_vec());
            }
        });
        while let Some((promised, length, Reverse(index))) = queue.pop() {
            let starts = &mut found[index];
            starts.retain(|&start| {
                let run = &self.code.items[start..start + length];
                run[0].region != GONE && run.iter().all(|item| item.region == run[0].region)
            });
            let Some(plan) = form::plan(self.code, starts, length, true) else { continue };
            if priority(&plan) < promised {
                queue.push((priority(&plan), length, Reverse(index)));
            } else if !self.share(&plan, length)
                && let Form::Prelude(_) = plan.form
                && let Some(relay) = form::plan(self.code, starts, length, false)
            {
                self.share(&relay, length);
            }
        }
        let has_changed = !self.added.is_empty();
        let old = std::mem::take(&mut self.code.items).into_iter().enumerate();
        let mut items = std::mem::take(&mut self.added);
        items.extend(old.filter(|(_, item)| item.region != GONE));
        items.sort_by_key(|(at, item)| (item.region, *at));
        self.code.items = items.into_iter().map(|(_, item)| item).collect();
        has_changed
    }

    /// Fails if the fragment can have no register.
    fn share(&mut self, plan: &Plan, length: usize) -> bool {
        let code = &*self.code;
        let mut users: Vec<RegionId> =
            plan.starts.iter().map(|&at| code.items[at].region).collect();
        users.dedup();
        let body = &code.items[plan.starts[0]..][..length];
        let (inner, last) = body.split_at(length - usize::from(plan.form.ends_in_call()));
        let (callees, successors) = (form::callees(code, inner), form::callees(code, last));
        let cell = match plan.form {
            Form::Tail => None,
            Form::SharedEnd(cell) => Some(cell),
            _ if !callees.is_empty() && self.registers.is_recursive(&users, &callees) => {
                return false;
            }
            Form::Prelude(door) if self.registers.is_free(door.cell, &users, &callees) => {
                Some(door.cell)
            }
            Form::Prelude(_) => return false,
            _ => match self.registers.choose(&users, &callees) {
                None => return false,
                cell => cell,
            },
        };
        let region = code.regions.len();
        self.registers.add(cell);
        users.iter().for_each(|&user| self.registers.connect(user, region, true));
        callees.iter().for_each(|&callee| self.registers.connect(region, callee, true));
        successors.iter().for_each(|&callee| self.registers.connect(region, callee, false));
        let entry = self.code.numbered_label("shared", region);
        let has_caller = cell.is_some() && !matches!(plan.form, Form::TaggedTail);
        self.code.regions.push(Region { entry: Some(entry), cell, has_caller, is_fatal: false });
        let mut body = self.code.items[plan.starts[0]..][..length].to_vec();
        body.iter_mut().for_each(|item| (item.region, item.origins) = (region, Vec::new()));
        for (number, &start) in plan.starts.iter().enumerate() {
            let visits = self.enter(plan.form, entry, start..start + length, number);
            self.take(start, &visits, &mut body);
        }
        self.enclose(plan, entry, body);
        true
    }

    /// Adds the items by which the run of one user enters the fragment, and gives their visits.
    fn enter(
        &mut self,
        form: Form,
        entry: Label,
        run: Range<usize>,
        number: usize,
    ) -> Vec<VisitId> {
        let (first, last) = (&self.code.items[run.start], &self.code.items[run.end - 1]);
        let (user, needs_d, old_back) = (first.region, first.needs_d, last.back);
        let spans = first.origins.iter().zip(&last.origins);
        let mut origins: Vec<Origin> =
            spans.map(|(first, last)| Origin { last: last.last, starts: None, ..*first }).collect();
        let mut add = |op, needs_d, back, origins: &[Origin]| {
            let item = Item { needs_d, back, ..Item::new(op, user, origins.to_vec()) };
            self.added.push((run.start, item));
        };
        let code = &mut *self.code;
        let before: Vec<Origin> = origins.iter().map(|it| it.at_first()).collect();
        if form.takes_d() && needs_d {
            add(code.at_cell(CARRIER, &[STORE_D]), true, 0, &before);
        }
        let arrival = match form {
            Form::Tail => Arrival::Unmarked,
            Form::SharedEnd(_) => Arrival::Passed,
            Form::TaggedTail => {
                let (tag, op) = tag(code, number);
                add(op, false, 0, &before);
                Arrival::Tagged(tag)
            }
            _ => Arrival::Called(0),
        };
        for origin in &mut origins {
            origin.starts = Some(VisitId(code.visits.len() as u32));
            code.visits.push(Visit {
                region: code.labels[entry].region,
                from: origin.visit,
                arrival,
            });
        }
        if form.is_called() {
            let back =
                if form.ends_in_call() { old_back } else { code.numbered_label("back", user) };
            add(Op::Call { to: entry, is_fragment: true }, false, back, &origins);
        } else {
            origins.iter_mut().for_each(|origin| origin.last = origin.first);
            add(code.goto(entry), needs_d || form.takes_d(), 0, &origins);
        }
        origins.iter().filter_map(|origin| origin.starts).collect()
    }

    /// Lets `body` stand for the run at `start` too, which goes.
    fn take(&mut self, start: usize, visits: &[VisitId], body: &mut [Item]) {
        for (kept, gone) in body.iter_mut().zip(&mut self.code.items[start..]) {
            gone.region = GONE;
            kept.needs_d |= gone.needs_d;
            for (origin, &visit) in gone.origins.iter().zip(visits) {
                kept.origins.push(Origin { visit: Some(visit), ..*origin });
                if let Some(inner) = origin.starts {
                    self.code.visits[inner.0 as usize].from = Some(visit);
                }
            }
        }
    }

    /// Puts `body` in the place of the first run, between the fragment's entry and its exit.
    fn enclose(&mut self, plan: &Plan, entry: Label, mut body: Vec<Item>) {
        let code = &mut *self.code;
        let (start, region) = (plan.starts[0], code.labels[entry].region);
        let cell = code.regions[region].cell.unwrap_or_default();
        let first: Vec<Origin> = body[0].origins.iter().map(|it| it.at_first()).collect();
        let last: Vec<Origin> =
            body[body.len() - 1].origins.iter().map(|it| it.at_last()).collect();
        let item = |op, needs_d, origins: &[Origin]| Item {
            needs_d,
            ..Item::new(op, region, origins.to_vec())
        };
        let mut before = vec![item(Op::Label(entry), true, &[])];
        if plan.form.takes_d() {
            let label = code.side_door_label(entry);
            code.labels[entry].side_door = Some(SideDoor { cell, label });
            before.push(Item {
                is_early: true,
                ..item(code.at_cell(cell, &[STORE_D]), true, &first)
            });
            before.push(item(Op::Label(label), false, &[]));
        }
        if plan.carries {
            before.push(item(code.at_cell(CARRIER, &[LOAD_D]), false, &first));
        }
        let mut after = Vec::new();
        if let Form::Subroutine = plan.form {
            let back = [Ins::assign(Dest::A, Comp::M), Ins::Do(JUMP, Flow::Plain)];
            after.push(item(code.at_cell(cell, &back), true, &last));
        } else if let Some(call) = body.pop_if(|_| plan.form.ends_in_call())
            && let Op::Call { to, is_fragment } = call.op
        {
            let flow = if is_fragment { Flow::Plain } else { Flow::Call };
            let door = if let Form::Prelude(door) = plan.form { Some(door.label) } else { None };
            if door.is_none() {
                after.push(item(code.at_cell(cell, &[LOAD_D]), false, &last));
            }
            let jump = code.phrase(&[Ins::Address(door.unwrap_or(to)), Ins::Do(JUMP, flow)]);
            after.push(item(jump, door.is_none(), &call.origins));
            for visit in call.origins.iter().filter_map(|origin| origin.starts) {
                code.visits[visit.0 as usize].arrival = Arrival::Passed;
            }
        }
        let end = start + body.len();
        self.added.extend(before.into_iter().map(|item| (start, item)));
        self.added.extend(after.into_iter().map(|item| (end, item)));
        code.items[start..end].swap_with_slice(&mut body);
    }
}

/// The tag of a tail's user of this number, and what sets D to it.
fn tag(code: &mut Code, number: usize) -> (u16, Op) {
    let free: [_; form::FREE_TAGS] = [(0, Comp::Zero), (1, Comp::One), (u16::MAX, Comp::MinusOne)];
    match free.get(number) {
        Some(&(tag, comp)) => (tag, code.phrase(&[Ins::assign(Dest::D, comp)])),
        None => {
            let load = code.load(&Line::Number(number as u16));
            (number as u16, code.phrase(&[load, Ins::assign(Dest::D, Comp::A)]))
        }
    }
}
