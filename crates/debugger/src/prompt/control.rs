//! The commands that move the program, and those that say where it is to stop.

use super::commands::Verb;
use super::{Order, Reply, report};
use crate::{Cause, Motion, Point, Result};

impl Order<'_> {
    pub(super) fn travel(&mut self) -> Result<Reply> {
        use Verb::*;
        let verb = self.command.verb;
        let into_system = self.rest == "os" && matches!(verb, Step | ReverseStep);
        let times = if into_system || verb == Until { 1 } else { self.count()? };
        let motion = match verb {
            Next | ReverseNext => Motion::Next,
            Step | ReverseStep | Start => Motion::Step { into_system },
            Finish | ReverseFinish => Motion::Finish,
            StepInstruction | ReverseInstruction => Motion::Instruction,
            Until if self.rest.is_empty() => Motion::Until,
            Until => {
                Motion::To(self.debugger.code().locate(self.rest, self.debugger.home())?.positions)
            }
            _ => Motion::Continue,
        };
        if let ReverseContinue | ReverseNext | ReverseStep | ReverseFinish | ReverseInstruction =
            verb
        {
            let cause =
                self.debugger.go_back(self.session, motion, times, self.host.is_interrupted)?;
            return Ok(Reply::Stopped(cause));
        }
        if matches!(verb, Run | Start) && self.debugger.has_history() {
            self.debugger.restart(self.session);
        }
        if verb == Start && self.debugger.is_at_users_line() {
            self.debugger.pass_first_breakpoint();
            return Ok(Reply::Stopped(Cause::Reached));
        }
        self.debugger.go(self.session, motion, times).map(|()| Reply::Going)
    }

    pub(super) fn add_point(&mut self) -> Result<String> {
        let padded = format!(" {}", self.rest.replace("\t", " "));
        let (subject, condition) = match padded.split_once(" if") {
            Some((subject, condition)) if !condition.starts_with(char::is_alphanumeric) => {
                (subject.trim(), Some(condition))
            }
            _ => (self.rest, None),
        };
        let point = match self.command.verb {
            Verb::Watch => {
                match ["-l ", "-location "].iter().find_map(|flag| subject.strip_prefix(flag)) {
                    Some(text) => {
                        let value = self.evaluate(text)?;
                        self.debugger.add_value_watch(self.session, (text, &value), condition)?
                    }
                    None => self.debugger.add_watch(self.session, subject, condition)?,
                }
            }
            _ => self.debugger.add_break(self.session, subject, condition)?,
        };
        point.is_temporary = self.command.verb == Verb::BreakOnce;
        let point = point.clone();
        Ok(report::point(&point, self.debugger.code()) + "\n")
    }

    pub(super) fn set_condition(&mut self) -> Result<String> {
        let (number, text) = self.rest.split_once(' ').unwrap_or((self.rest, ""));
        let number = number.parse().map_err(|_| self.misuse())?;
        match text {
            "" => self.debugger.points.get(number)?.condition = None,
            _ => self.debugger.set_condition(self.session, number, text)?,
        }
        Ok(String::new())
    }

    pub(super) fn clear(&mut self) -> Result<String> {
        let code = self.debugger.code();
        let position = match self.rest {
            "" => self.debugger.frame().1.position,
            place => code.locate(place, self.debugger.home())?.positions[0],
        };
        let place = code.place(position);
        let is_there = |it: &&Point| it.position().is_some_and(|at| code.place(at) == place);
        let numbers: Vec<u32> =
            self.debugger.points().iter().filter(is_there).map(|it| it.number).collect();
        if numbers.is_empty() {
            return Err(format!("there is no breakpoint at {place}"));
        }
        numbers.into_iter().for_each(|number| self.debugger.delete(number));
        Ok(String::new())
    }

    pub(super) fn change_points(&mut self) -> Result<String> {
        let known = self.debugger.points().iter().map(|point| point.number);
        for number in self.numbers(known, "breakpoint")? {
            match self.command.verb {
                Verb::Delete => self.debugger.delete(number),
                verb => self.debugger.points.get(number)?.is_enabled = verb == Verb::Enable,
            }
        }
        Ok(String::new())
    }
}
