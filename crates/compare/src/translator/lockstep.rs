//! Keeps the translation in step with the VM commands, and remembers whom to blame.
//!
//! Nothing marks where a command's code ends, so it is taken to end where RAM first is as the
//! command leaves it. A translator may join commands, so only a stretch of commands with no such
//! place is a difference. The blame goes to the first that did not end cleanly.

use std::collections::HashMap;
use std::ops::Range;

use hack_machine::Stop;
use hack_platform::{STACK, TEMP, THAT};
use hack_vm::Op;

use super::effects::{Cell, Effect, Effects};
use super::ledger::{Homeless, Ledger};
use super::plan::Plan;
use super::route::{Goal, Route};
use super::trace::{Step, Trace};
use crate::End;

/// How many commands a translator may join.
pub(super) const MOST_JOINED: usize = 24;
/// The instructions that a command may take, and that each word that it writes may add.
const STEPS_A_COMMAND: usize = 300;
const STEPS_A_WORD: usize = 30;
/// After the last command, RAM must still be right once so many instructions have run.
pub(super) const STEPS_AFTER_END: usize = 2000;
/// Code that a wrong jump has led to may do the same as the right code for so many commands.
const MOST_ASTRAY: u64 = 40;
/// A translator that has joined commands so often is taken to do so on purpose.
const HABIT: u32 = 2;

/// How well instructions must fit commands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// They write each word that the command writes, and end where it is to end.
    Clean,
    /// They end there, with the top of the stack in D.
    TopInD,
    /// They leave the right values.
    Values,
    /// They leave the right values, with the top of the stack in RAM or in D.
    Joined,
}

#[derive(Clone, Copy)]
pub(super) enum Charge {
    /// Its code does not do what it does.
    Wrong,
    /// It overwrites the `temp` or the static at this address, which is read later.
    Spoils { address: u16, expected: u16, reader: Option<u32> },
    /// It is a call, and saves a return address that is not just after it.
    ReturnAddress,
    /// It is the last command, and the code goes on after it.
    RunsOn,
}

#[derive(Clone, Copy)]
pub(super) struct Blame {
    /// How many commands came before the one to blame.
    pub index: u64,
    pub charge: Charge,
}

#[derive(Clone, Copy)]
struct Suspect {
    blame: Blame,
    /// Whether it may have jumped to the wrong place, which right values do not clear it of.
    may_be_astray: bool,
}

pub(super) struct Lockstep<'a> {
    pub plan: &'a Plan<'a>,
    pub effects: Effects<'a>,
    pub trace: Trace,
    pub ledger: Ledger,
    /// How many commands have been accepted.
    pub count: u64,
    /// By position.
    pub has_run: Vec<bool>,
    suspect: Option<Suspect>,
    /// How often a command that did not end cleanly was followed by one that did.
    joins: u32,
    /// For each call under way, its index if its return address is in doubt.
    calls: Vec<Option<u64>>,
    /// For each word below the stack, the last command whose code changed it.
    last_changes: [u64; STACK as usize],
    /// The `temp` words that the program has written.
    temps: Vec<u16>,
    homes: HashMap<Cell, Homeless>,
    has_left: bool,
}

impl<'a> Lockstep<'a> {
    pub fn new(plan: &'a Plan<'a>, effects: Effects<'a>, trace: Trace, ram: &[u16]) -> Self {
        Self {
            plan,
            effects,
            trace,
            ledger: Ledger::new(ram, plan.named_statics().map(|(_, variable)| variable)),
            count: 0,
            has_run: vec![false; plan.code.end()],
            suspect: None,
            joins: 0,
            calls: Vec::new(),
            last_changes: [0; STACK as usize],
            temps: Vec::new(),
            homes: HashMap::new(),
            has_left: false,
        }
    }

    /// Goes on until `limit` commands have been accepted.
    pub fn run(&mut self, limit: u64) -> Result<End, Blame> {
        while self.count < limit {
            if self.effects.get(0).is_none() {
                return self.finish();
            }
            if !self.advance() {
                let is_cut_off = self.effects.get(MOST_JOINED).is_none() && self.joins >= HABIT;
                return match self.effects.end.clone() {
                    Some(end) if is_cut_off && end != End::Finished => Ok(end),
                    _ => Err(self.blame()),
                };
            }
        }
        Ok(End::Limit { reads_keys: self.effects.reads_keys() })
    }

    /// Accepts one command or more, if any instructions fit them.
    fn advance(&mut self) -> bool {
        let Some(goal) = self.goal() else { return false };
        if let Some(steps) = self.find(1, Fit::Clean) {
            self.accept_cleanly(goal, steps);
            return true;
        }
        let top_in_d = self.find(1, Fit::TopInD);
        if !top_in_d.is_some_and(|steps| self.may_stay_in_d(steps)) {
            let blame = Blame { index: self.count, charge: Charge::Wrong };
            self.suspect.get_or_insert(Suspect { blame, may_be_astray: goal != Goal::Onward });
        }
        let alone = top_in_d.or_else(|| self.find(1, Fit::Values)).map(|steps| (1, steps));
        let joined = |count| Some((count, self.find(count, Fit::Joined)?));
        let Some((count, steps)) = alone.or_else(|| (2..=MOST_JOINED).find_map(joined)) else {
            return false;
        };
        self.accept(count, steps);
        true
    }

    /// That of the next command.
    pub fn goal(&mut self) -> Option<Goal> {
        let effect = self.effects.get(0)?;
        Some(Goal::of(effect, self.plan, |address| self.ledger.expected(address)))
    }

    /// The instructions that the next `count` commands may take.
    pub fn allowance(&mut self, count: usize) -> usize {
        let words = |index| self.effects.get(index).map_or(0, |effect| 1 + effect.writes.len());
        STEPS_A_COMMAND + STEPS_A_WORD * (0..count).map(words).sum::<usize>()
    }

    /// The fewest instructions that fit the next `count` commands. If there are any, they and the
    /// commands stay on trial in the ledger.
    pub fn find(&mut self, count: usize, fit: Fit) -> Option<usize> {
        self.ledger.drop_trial();
        let mut route = Route::new(self.plan, self.goal()?);
        self.effects.get(count - 1)?;
        for index in 0..count {
            self.ledger.expect(self.effects.get(index)?);
        }
        let mut d = self.trace.d;
        for steps in 0..self.allowance(count) {
            let Self { ledger, effects, .. } = self;
            let fits = match fit {
                Fit::Clean => {
                    route.has_arrived && ledger.agrees() && has_written_all(ledger, effects.get(0)?)
                }
                Fit::TopInD => steps > 0 && route.has_arrived && ledger.agrees_with_top_in(d),
                Fit::Values => ledger.agrees(),
                Fit::Joined => steps > 0 && (ledger.agrees() || ledger.agrees_with_top_in(d)),
            };
            if fits {
                return Some(steps);
            }
            let Some(step) = self.trace.get(steps) else { break };
            ledger.record(step);
            route.follow(step);
            d = step.d;
            if matches!(fit, Fit::Clean | Fit::TopInD) && is_stray(ledger, step) {
                break;
            }
        }
        self.ledger.drop_trial();
        None
    }

    /// The book's code for a command also has its result in D for a moment, just before it stores it.
    fn may_stay_in_d(&mut self, steps: usize) -> bool {
        const MOMENT: usize = 4;
        let mut next = (steps..steps + MOMENT).filter_map(|index| self.trace.get(index));
        self.joins >= HABIT || next.all(|step| step.write.is_none())
    }

    fn accept_cleanly(&mut self, goal: Goal, steps: usize) {
        if let Some(Suspect { blame, may_be_astray }) = self.suspect {
            let is_on_course = matches!(goal, Goal::To(Some(_)));
            if !may_be_astray || is_on_course || self.count - blame.index > MOST_ASTRAY {
                (self.suspect, self.joins) = (None, self.joins.saturating_add(1));
            }
        }
        let index = self.count;
        let saved = self.effects.get(0).and_then(|effect| {
            self.has_left = effect.leaves_program;
            let slot = effect.return_slot.filter(|_| matches!(effect.entry.op, Op::Call { .. }))?;
            Some(self.ledger.found(slot))
        });
        let is_in_doubt = saved.is_some_and(|address| {
            let mut ran = (0..steps).filter_map(|at| self.trace.get(at));
            !ran.any(|step| step.can_jump() && step.pc + 1 == address)
        });
        self.accept(1, steps);
        if is_in_doubt && let Some(call) = self.calls.last_mut() {
            *call = Some(index);
        }
    }

    /// Keeps what [`Lockstep::find`] has left on trial.
    fn accept(&mut self, count: usize, steps: usize) {
        let writes = (0..steps).filter_map(|index| self.trace.get(index)?.write);
        for (address, _) in writes.filter(|&(address, _)| address < STACK) {
            self.last_changes[usize::from(address)] = self.count;
        }
        self.homes.extend(self.ledger.homeless.iter().map(|&it| (it.cell, it)));
        self.ledger.keep();
        self.trace.accept(steps);
        for _ in 0..count {
            let Some(effect) = self.effects.accept() else { break };
            self.has_run[effect.position as usize] = true;
            self.count += 1;
            match (effect.entry.op, effect.writes.first()) {
                (Op::Call { .. }, _) => self.calls.push(None),
                (Op::Return, _) if let Some(Some(index)) = self.calls.pop() => {
                    let blame = Blame { index, charge: Charge::ReturnAddress };
                    self.suspect.get_or_insert(Suspect { blame, may_be_astray: true });
                }
                (_, Some(&(Cell::At(it), _)))
                    if TEMP.contains(&it) && !self.temps.contains(&it) =>
                {
                    self.temps.push(it);
                }
                _ => {}
            }
        }
    }

    fn blame(&mut self) -> Blame {
        let reader = self.effects.get(0).map(|effect| (effect.position, effect.source));
        let spoilt = reader.and_then(|(position, source)| match source? {
            Cell::At(address) if TEMP.contains(&address) => {
                self.spoiler(address, self.ledger.expected(address), Some(position))
            }
            Cell::At(_) => None,
            cell => {
                let popped = self.homes.get(&cell)?;
                self.spoiler(popped.home?, popped.value, Some(position))
            }
        });
        let next = Blame { index: self.count, charge: Charge::Wrong };
        spoilt.or(self.suspect.map(|suspect| suspect.blame)).unwrap_or(next)
    }

    fn spoiler(&self, address: u16, expected: u16, reader: Option<u32>) -> Option<Blame> {
        let index = self.last_changes[usize::from(address)];
        let charge = Charge::Spoils { address, expected, reader };
        (self.ledger.found(address) != expected).then_some(Blame { index, charge })
    }

    /// Checks that the translation ends where the program does, and leaves its results alone.
    fn finish(&mut self) -> Result<End, Blame> {
        let end = self.effects.end.clone().unwrap_or(End::Finished);
        if end != End::Finished {
            return Ok(end);
        }
        if !self.has_left && !self.rests() {
            let last = Blame { index: self.count.saturating_sub(1), charge: Charge::RunsOn };
            return Err(self.suspect.map_or(last, |suspect| suspect.blame));
        }
        let spoilt = |&address: &u16| self.spoiler(address, self.ledger.expected(address), None);
        self.temps.iter().find_map(spoilt).map_or(Ok(end), Err)
    }

    /// A final loop may push and pop, so RAM need only be right at some point of it.
    fn rests(&mut self) -> bool {
        const LAST_TURN: Range<usize> = STEPS_AFTER_END - STEPS_A_COMMAND..STEPS_AFTER_END;
        self.ledger.drop_trial();
        let mut rests = false;
        for index in 0..STEPS_AFTER_END {
            let Some(step) = self.trace.get(index) else {
                let is_past_end = self.trace.stop_at(index) == Some(Stop::PastEnd);
                rests = is_past_end && !self.effects.has_halted && self.ledger.agrees();
                break;
            };
            self.ledger.record(step);
            rests |= LAST_TURN.contains(&index) && self.ledger.agrees();
        }
        self.ledger.drop_trial();
        rests
    }
}

fn has_written_all(ledger: &Ledger, effect: &Effect<'_>) -> bool {
    effect.writes.iter().all(|&(cell, _)| match cell {
        Cell::At(address) => ledger.has_written(address),
        Cell::Unnamed(_) => true,
    })
}

/// Whether `step` has spoilt a word that the command has no business with. Some translators move a
/// segment's pointer, and move it back.
pub(super) fn is_stray(ledger: &Ledger, step: Step) -> bool {
    step.write.is_some_and(|(address, _)| {
        address > THAT.into() && ledger.is_wrong(address) && !ledger.is_due(address)
    })
}
