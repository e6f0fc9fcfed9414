//! Keeps the translation in step with the VM commands, and remembers whom to blame.
//!
//! Nothing marks where a command's code ends, so it is taken to end where RAM first is as the
//! command leaves it. A translator may join commands, so only a stretch of commands with no such
//! place is a difference. The blame goes to the first that did not end cleanly.

use std::collections::HashMap;
use std::ops::Range;

use hack_machine::Stop;
use hack_platform::{SP, STACK, TEMP, THAT};
use hack_vm::Op;

use super::doubts::{Blame, Charge, Doubts};
use super::effects::{Cell, Effects};
use super::ledger::{Homeless, Ledger};
use super::plan::Plan;
use super::route::{Goal, Route};
use super::trace::{Step, Trace};
use crate::End;
use crate::outcome::cut_short;

/// How many commands a translator may join.
pub(super) const MOST_JOINED: usize = 24;
/// How far the commands may have fallen behind the instructions.
const MOST_BEHIND: usize = 160;
/// The instructions that a command may take, and that each word that it writes may add.
const STEPS_A_COMMAND: usize = 300;
const STEPS_A_WORD: usize = 30;
/// After the last command, RAM must still be right once so many instructions have run.
pub(super) const STEPS_AFTER_END: usize = 2000;
/// Commands that change nothing fit any code, so a run ends after so many with no clean fit.
const MOST_UNCLEAN: u64 = 5000;
/// About what a simple command takes.
const FEW_STEPS: usize = 10;

/// How well instructions must fit commands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// They write each word that the command writes, and end where it is to end.
    Clean,
    /// They end there, with the top of the stack in D.
    TopInD,
    /// They leave the right values, with the top of the stack in RAM or in D.
    Values,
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
    pub doubts: Doubts,
    /// The index of the last command that ended cleanly.
    last_clean: u64,
    /// For each call under way, whom to blame if its return address is in doubt.
    calls: Vec<Option<Blame>>,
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
            doubts: Doubts::default(),
            last_clean: 0,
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
            if self.count > self.last_clean + MOST_UNCLEAN {
                let place = self.effects.get(0).map(|effect| effect.entry.span);
                return Ok(End::Cut(cut_short(
                    "the assembly no longer keeps in step with the commands",
                    place,
                )));
            }
            if !self.advance() {
                let is_cut_off = self.effects.get(MOST_JOINED).is_none() && self.doubts.is_habit();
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
        // The book's code too has each result in D for a moment, so it takes a habit to stop there.
        let most = if goal == Goal::PastBranches { usize::MAX } else { FEW_STEPS };
        if self.doubts.is_habit()
            && let Some(steps) = self.find(1, Fit::TopInD, most)
        {
            self.doubts.ended_cleanly(self.count, false);
            self.accept(1, steps);
            return true;
        }
        if let Some(steps) = self.find(1, Fit::Clean, usize::MAX) {
            let pops = self
                .effects
                .get(0)
                .is_some_and(|it| matches!(it.entry.op, Op::Pop(..) | Op::IfGoto(_)));
            self.doubts.has_seen_top_in_d |= pops && !self.ledger.has_written(SP.into());
            self.doubts.ended_cleanly(self.count, matches!(goal, Goal::To(Some(_))));
            self.last_clean = self.count;
            self.has_left = self.effects.get(0).is_some_and(|effect| effect.leaves_program);
            self.accept(1, steps);
            return true;
        }
        // After a fit by chance, the instructions may be far ahead of the commands.
        let reach = if self.doubts.has_had_any() { MOST_BEHIND } else { MOST_JOINED };
        let position = self.effects.get(0).map_or(0, |effect| effect.position);
        let blame = Blame { index: self.count, charge: Charge::Wrong };
        self.doubts.suspect(blame, position, goal != Goal::Onward);
        let Some((count, steps)) = self.soonest_fit(reach) else { return false };
        self.find(count, Fit::Values, steps);
        self.accept(count, steps);
        true
    }

    /// The commands, up to `reach`, that the fewest instructions fit, and how many those are.
    fn soonest_fit(&mut self, reach: usize) -> Option<(usize, usize)> {
        let mut soonest = None;
        for count in 1..=reach {
            let most = match soonest {
                Some((_, steps)) if steps <= FEW_STEPS || count > MOST_JOINED => break,
                Some((_, steps)) => steps - FEW_STEPS,
                None => usize::MAX,
            };
            soonest = self.find(count, Fit::Values, most).map(|steps| (count, steps)).or(soonest);
        }
        soonest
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

    /// The fewest instructions that fit the next `count` commands, up to `most`. If there are any,
    /// they and the commands stay on trial in the ledger.
    pub fn find(&mut self, count: usize, fit: Fit, most: usize) -> Option<usize> {
        self.ledger.drop_trial();
        let mut route = Route::new(self.plan, self.goal()?);
        self.effects.get(count - 1)?;
        for index in 0..count {
            self.ledger.expect(self.effects.get(index)?);
        }
        let is_last = self.effects.get(count).is_none();
        let (mut d, mut moves_of_sp) = (self.trace.d, 0);
        for steps in 0..=self.allowance(count).min(most) {
            let (ledger, effect) = (&mut self.ledger, self.effects.get(0)?);
            let is_done = fit == Fit::Clean && route.has_arrived && ledger.has_done(effect);
            let fits = match fit {
                Fit::Clean => is_done && ledger.agrees(),
                Fit::TopInD => steps > 0 && route.has_arrived && ledger.agrees_with_top_in(d),
                Fit::Values if steps == 0 => (count == 1 || is_last) && ledger.agrees(),
                Fit::Values => ledger.agrees() || ledger.agrees_with_top_in(d),
            };
            if fits {
                return Some(steps);
            }
            let Some(step) = self.trace.get(steps) else { break };
            // Only the very next instruction may put a result right, as in `M=!M`, `M=M+1`.
            if is_done && step.write.is_none() && ledger.wrong_words().any(|it| ledger.is_due(it)) {
                break;
            }
            let sp = ledger.found(SP.into());
            ledger.record(step);
            route.follow(step);
            (d, moves_of_sp) = (step.d, moves_of_sp + usize::from(ledger.found(SP.into()) != sp));
            if fit != Fit::Values
                && (is_stray(ledger, step) || moves_of_sp > most_moves_of_sp(effect.entry.op))
            {
                break;
            }
        }
        self.ledger.drop_trial();
        None
    }

    /// Whether the next command is a call whose `steps` save an address that follows none of their
    /// jumps.
    fn doubts_return_address(&mut self, steps: usize) -> bool {
        let call = self.effects.get(0).filter(|effect| matches!(effect.entry.op, Op::Call { .. }));
        let Some(slot) = call.and_then(|effect| effect.return_slot) else { return false };
        let mut ran = (0..steps + FEW_STEPS).filter_map(|index| self.trace.get(index));
        !ran.any(|step| step.can_jump() && step.pc + 1 == self.ledger.found(slot))
    }

    /// Keeps what [`Lockstep::find`] has left on trial.
    fn accept(&mut self, count: usize, steps: usize) {
        // After a wrong jump, it may be another call's code that has run.
        let earlier = self.doubts.blame().filter(|blame| blame.index < self.count);
        let call = Blame { index: self.count, charge: Charge::ReturnAddress };
        let doubt = self.doubts_return_address(steps).then_some(earlier.unwrap_or(call));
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
                (Op::Call { .. }, _) => self.calls.push(doubt),
                (Op::Return, _) if let Some(Some(blame)) = self.calls.pop() => {
                    self.doubts.accuse(blame, self.count);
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
        spoilt.or(self.doubts.blame()).unwrap_or(next)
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
            return Err(self.doubts.blame().unwrap_or(last));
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

/// More than so many belong to later commands.
fn most_moves_of_sp(op: &Op) -> usize {
    match op {
        Op::Goto(_) => 0,
        Op::Push(..) | Op::IfGoto(_) => 1,
        Op::Neg | Op::Not => 2,
        Op::Add | Op::Sub | Op::And | Op::Or => 3,
        _ => usize::MAX,
    }
}

/// Whether `step` has spoilt a word that the command has no business with. Some translators move a
/// segment's pointer, and move it back.
pub(super) fn is_stray(ledger: &Ledger, step: Step) -> bool {
    step.write.is_some_and(|(address, _)| {
        address > THAT.into() && ledger.is_wrong(address) && !ledger.is_due(address)
    })
}
