//! Puts into words what the code of the next command does wrong.

use hack_machine::Stop;
use hack_platform::{FRAME_WORDS, KEYBOARD, SP, STACK, TEMP};
use hack_source::{Sources, Span};
use hack_vm::{Op, Segment};

use super::doubts::Charge;
use super::effects::{Cell, Effect};
use super::lockstep::{Fit, Lockstep, STEPS_AFTER_END, is_stray};
use super::plan::Plan;
use super::route::{Goal, Route};
use super::trace::Step;
use crate::Difference;
use crate::outcome::{file_and_line, listing};

/// By address.
pub(super) const POINTERS: [&str; 5] = ["SP", "LCL", "ARG", "THIS", "THAT"];
const MOST_WORDS_SHOWN: usize = 6;

/// What is wrong, most telling first, and the instructions that ran.
struct Finding {
    problems: Vec<String>,
    steps: Vec<Step>,
    /// The address of the instruction that is most to blame, and what it does.
    culprit: Option<(u16, &'static str)>,
}

pub(super) struct Reporter<'a, 'b> {
    pub run: &'b mut Lockstep<'a>,
    pub effect: Effect<'a>,
    pub sources: &'b Sources,
}

impl Reporter<'_, '_> {
    pub fn difference(mut self, charge: Charge) -> Difference {
        let fit = |fit| self.run.find(1, fit, usize::MAX).filter(|_| self.run.ledger.agrees());
        let fitting = [Fit::Clean, Fit::Values].into_iter().find_map(fit);
        let Finding { problems, steps, culprit } = match (charge, fitting) {
            (Charge::Spoils { address, expected, .. }, Some(steps)) => {
                self.spoilt(address, expected, steps)
            }
            (Charge::ReturnAddress, Some(steps)) => self.return_address(steps),
            (Charge::RunsOn, Some(steps)) => self.run_on(steps),
            (Charge::Wrong, Some(steps)) if let Some(finding) = self.wrong_way(steps) => finding,
            _ => self.wrong_values(),
        };
        let (entry, plan) = (self.effect.entry, self.run.plan);
        let mut problems = problems.into_iter();
        let first = problems.next().unwrap_or_else(|| "its code does not end with it".to_owned());
        let headline = match charge {
            Charge::RunsOn => format!("the code runs on after the last command: {first}"),
            _ => format!("`{}` is translated wrongly: {first}", entry.op),
        };
        let label = match plan.code.functions[entry.function].name {
            Some(function) => format!("in `{function}`, as step {} of the run", self.run.count + 1),
            None => format!("step {} of the run", self.run.count + 1),
        };
        let mut difference = Difference::new(headline, entry.span, &label);
        if let Some((address, does)) = culprit {
            difference = difference.also_at(plan.rom.map.span_at(address.into()), does);
        }
        if let Charge::Spoils { reader: Some(position), .. } = charge {
            let reader = plan.code.at(position).map(|entry| entry.span);
            difference = difference.also_at(reader, "this reads it later");
        }
        let more = problems.take(MOST_WORDS_SHOWN).map(|problem| format!("also {problem}"));
        difference.report.help.extend(more.chain(lines_that_ran(&steps, plan, self.sources)));
        if self.run.doubts.is_habit() {
            return difference
                .with_help("this code joins commands, so the mistake may be in the next few");
        }
        difference
    }

    fn spoilt(&mut self, address: u16, expected: u16, steps: usize) -> Finding {
        let steps = self.run.trace.first(steps);
        let (name, found) = (self.name(address), self.run.ledger.found(address) as i16);
        let problem = format!("expected {name} to stay {}, found {found}", expected as i16);
        Finding { problems: vec![problem], culprit: writer(address, &steps), steps }
    }

    fn return_address(&mut self, steps: usize) -> Finding {
        let steps = self.run.trace.first(steps);
        let slot = self.effect.return_slot.unwrap_or(STACK);
        let expected = steps.iter().find(|step| step.has_jumped()).map_or(0, |step| step.pc + 1);
        let problem = format!(
            "expected {} = {expected} ({}), found {}",
            self.name(slot),
            self.line(expected),
            self.run.ledger.found(slot) as i16
        );
        Finding { problems: vec![problem], culprit: writer(slot, &steps), steps }
    }

    /// The command's `steps` are on trial, and later ones do harm.
    fn run_on(&mut self, steps: usize) -> Finding {
        let mut count = steps;
        while count < steps + STEPS_AFTER_END
            && self.run.ledger.agrees()
            && let Some(step) = self.run.trace.get(count)
        {
            self.run.ledger.record(step);
            count += 1;
        }
        let mut finding = self.describe(count);
        finding.problems.push("expected a final loop, found none".to_owned());
        finding
    }

    /// After `steps`, which are on trial, the values are right. The jump may be still to come.
    fn wrong_way(&mut self, steps: usize) -> Option<Finding> {
        let mut count = steps;
        let mut has_jumped = count > 0 && self.run.trace.get(count - 1)?.has_jumped();
        for index in steps..steps + self.run.allowance(1) {
            let Some(step) = self.run.trace.get(index).filter(|_| !has_jumped) else { break };
            self.run.ledger.record(step);
            if !self.run.ledger.agrees() {
                break;
            }
            has_jumped = step.has_jumped();
            count = if step.can_jump() { index + 1 } else { count };
        }
        self.run.ledger.drop_trial();
        let expected = match (self.run.goal()?, self.effect.entry.op) {
            (Goal::Onward | Goal::PastBranches, _) => return None,
            (Goal::NotTo(_), _) if !has_jumped => "a test of the value".to_owned(),
            (Goal::NotTo(_), _) => "no jump, as the value is 0".to_owned(),
            (Goal::To(address), op) => {
                let place = address.map(|it| format!(" ({})", self.line(it))).unwrap_or_default();
                match op {
                    Op::Goto(name) | Op::IfGoto(name) | Op::Call { name, .. } => {
                        format!("a jump to `{name}`{place}")
                    }
                    _ => format!("a jump to the return address{place}"),
                }
            }
        };
        let (steps, next) = (self.run.trace.first(count), self.run.trace.pc(count));
        let last = steps.last().filter(|step| step.can_jump());
        let (found, does) = match has_jumped {
            true => (format!("a jump to {}", self.line(next)), "this jumps"),
            false => ("no jump".to_owned(), "this does not jump"),
        };
        let load = last.filter(|_| has_jumped).and_then(|step| step.pc.checked_sub(1));
        let cause = load.and_then(|it| self.run.plan.names.variable_loaded_at(it));
        let cause =
            cause.map(|name| format!(", as there is no label `{name}`")).unwrap_or_default();
        let problems = vec![format!("expected {expected}, found {found}{cause}")];
        Some(Finding { problems, culprit: last.map(|step| (step.pc, does)), steps })
    }

    /// The command's code is taken to end where it has come nearest to doing the command.
    fn wrong_values(&mut self) -> Finding {
        self.run.ledger.drop_trial();
        let mut route = Route::new(self.run.plan, self.run.goal().unwrap_or(Goal::Onward));
        self.run.ledger.expect(&self.effect);
        // Enough for code that pops each operand and pushes each word, and too few for two commands.
        let mut writes_left = 2 * self.effect.writes.len() + 3;
        let (mut nearest, mut count) = ((i32::MAX, 0), 0);
        while count < self.run.allowance(1)
            && writes_left > 0
            && let Some(step) = self.run.trace.get(count)
        {
            count += 1;
            self.run.ledger.record(step);
            route.follow(step);
            if step.write.is_some_and(|(address, _)| self.run.ledger.matters(address)) {
                writes_left -= 1;
            }
            // Right values on the way to wrong ones say nothing.
            if !self.run.ledger.agrees() {
                nearest = nearest.min((self.distance() + i32::from(!route.has_arrived), count));
            }
            if self.is_misplaced(step) {
                nearest = nearest.min((self.distance() - 5, count));
                break;
            }
        }
        let is_stopped = matches!(self.run.trace.stop_at(count), Some(Stop::WildAddress(_)));
        let count = if is_stopped { count } else { nearest.1 };
        self.run.ledger.drop_trial();
        self.run.ledger.expect(&self.effect);
        self.run.trace.first(count).into_iter().for_each(|step| self.run.ledger.record(step));
        self.describe(count)
    }

    /// Whether `step` writes the wrong word in place of the command's only one.
    fn is_misplaced(&self, step: Step) -> bool {
        let (ledger, Some((address, value)), &[(_, due)]) =
            (&self.run.ledger, step.write, &self.effect.writes[..])
        else {
            return false;
        };
        is_stray(ledger, step)
            || value == due && ledger.is_wrong(address) && !ledger.is_due(address)
    }

    /// A word that is still to be written counts for more than one that is written wrongly.
    fn distance(&self) -> i32 {
        let ledger = &self.run.ledger;
        let weight = |address| if ledger.has_written(address) { 2 } else { 4 };
        self.wrong_words().into_iter().map(weight).sum()
    }

    /// Those that the command writes come first, and SP last.
    fn wrong_words(&self) -> Vec<u16> {
        let ledger = &self.run.ledger;
        let mut words: Vec<u16> = ledger.wrong_words().collect();
        words.sort_by_key(|&address| (address == SP.into(), !ledger.is_due(address), address));
        words.dedup();
        words
    }

    /// The ledger has `count` steps on trial.
    fn describe(&mut self, count: usize) -> Finding {
        let (steps, words) = (self.run.trace.first(count), self.wrong_words());
        let ledger = &self.run.ledger;
        let value = |&address: &u16| {
            let [expected, found] = [ledger.expected(address), ledger.found(address)];
            format!("expected {} = {}, found {}", self.name(address), expected as i16, found as i16)
        };
        let unstored = ledger.homeless.iter().filter(|it| it.home.is_none()).map(|it| {
            format!(
                "expected {} in a variable of the static's own, found it in none",
                it.value as i16
            )
        });
        let mut problems: Vec<String> = unstored.chain(words.iter().map(value)).collect();
        let mut culprit = words.iter().find_map(|&address| writer(address, &steps));
        let stop = match self.run.trace.stop_at(count) {
            Some(Stop::WildAddress(address)) => {
                culprit = Some((self.run.trace.pc(count), "this uses an address outside memory"));
                format!("a use of address {}", address as i16)
            }
            Some(Stop::PastEnd) if steps.is_empty() => "no more instructions".to_owned(),
            _ => String::new(),
        };
        if let Some(first) = problems.first_mut().filter(|_| !stop.is_empty()) {
            *first += &format!(" and {stop}");
        }
        Finding { problems, steps, culprit }
    }

    /// What the word at `address` is to the command.
    fn name(&self, address: u16) -> String {
        if let Some(pointer) = POINTERS.get(usize::from(address)) {
            return (*pointer).to_owned();
        }
        let Effect { entry, writes, .. } = &self.effect;
        let place = writes.iter().position(|write| write.0 == Cell::At(address));
        let role = match (entry.op, place) {
            _ if address == KEYBOARD => return "the count of keyboard reads".to_owned(),
            (Op::Pop(segment, index), Some(_)) => format!("{segment} {index}"),
            (Op::Function { .. }, Some(index)) => format!("{} {index}", Segment::Local),
            (Op::Call { .. }, Some(0)) => "the return address".to_owned(),
            (Op::Call { .. }, Some(index)) if index < FRAME_WORDS.into() => {
                format!("the saved {}", POINTERS[index])
            }
            (Op::Return, Some(_)) => "the returned value".to_owned(),
            (_, Some(_)) => "the top of the stack".to_owned(),
            _ if TEMP.contains(&address) => format!("{} {}", Segment::Temp, address - TEMP.start),
            _ if address < STACK => "a static".to_owned(),
            _ => return format!("RAM[{address}]"),
        };
        format!("{role} (RAM[{address}])")
    }

    fn line(&self, address: u16) -> String {
        match self.run.plan.rom.map.span_at(address.into()) {
            Some(span) => file_and_line(span, self.sources),
            None => format!("ROM[{address}], past the last instruction"),
        }
    }
}

/// The last of `steps` to write this word.
fn writer(address: u16, steps: &[Step]) -> Option<(u16, &'static str)> {
    let last = steps.iter().rfind(|step| step.write.is_some_and(|write| write.0 == address))?;
    Some((last.pc, "this writes a wrong value"))
}

pub(super) fn lines_that_ran(steps: &[Step], plan: &Plan<'_>, sources: &Sources) -> Option<String> {
    let spans: Vec<Span> =
        steps.iter().filter_map(|step| plan.rom.map.span_at(step.pc.into())).collect();
    let heading = format!("these lines of {} ran:", sources.name(spans.first()?.file));
    Some(listing(&heading, &spans, sources))
}
