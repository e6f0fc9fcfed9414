//! Puts a mismatch into the words of the Jack source.

use hack_asm::debug::Variable;
use hack_machine::{Machine, Stop};
use hack_source::{Sources, Span, counted};
use hack_vm::{Op, Segment};

use super::blame::{Blame, Cause};
use super::pair::Pair;
use super::statements::Statements;
use super::walker::{Action, Event, Form};
use crate::Difference;
use crate::outcome::listing;

pub(super) struct Reporter<'a> {
    pub pair: &'a Pair<'a>,
    pub statements: &'a Statements,
    pub sources: &'a Sources,
}

impl Reporter<'_> {
    pub fn difference(&self, blame: &Blame<'_>) -> Option<Difference> {
        let Blame { position, cause, mismatch, commands } = blame;
        let (reference, mine) = (self.pair.reference.form, self.pair.mine.form);
        let entry = reference.code.at(*position)?;
        let function = reference.code.functions[entry.function].name?;
        let statement = self.statements.around(entry.span);
        let [due, done] = [(&mismatch.expected, reference), (&mismatch.found, mine)]
            .map(|(event, form)| self.action(event, form));
        let symptom = format!("expected {due}, found {done}");
        let problem = match *cause {
            Cause::Action => symptom.clone(),
            Cause::Turn(expected, found) => {
                let [expected, found] = [expected, found].map(|position| self.line(position));
                format!("expected to go on at {expected}, found it going on at {found}")
            }
            Cause::This { expected, found } => {
                format!("expected `this` (pointer 0) = {}, found {}", expected as i16, found as i16)
            }
            Cause::Missing => format!("expected `function {function}`, found no such function"),
            Cause::Locals { expected, found } => {
                format!("expected {}, found {found}", counted(expected.into(), "local"))
            }
        };
        let (what, label) = match statement {
            Some(_) => ("a statement of", "this statement"),
            None => ("the start of", "this subroutine"),
        };
        let headline = format!("{what} `{function}` is compiled wrongly: {problem}");
        let spans: Vec<Span> =
            commands.iter().filter_map(|&it| Some(mine.code.at(it)?.span)).collect();
        let mut difference = Difference::new(headline, statement.unwrap_or(entry.span), label)
            .also_at(spans.last().copied(), "the difference shows here");
        if problem != symptom {
            difference = difference.with_help(format!("as a result: {symptom}"));
        }
        if let Some(last) = spans.last() {
            let name = self.sources.name(last.file);
            let heading = format!("these lines of {name} ran since the two last agreed:");
            difference = difference.with_help(listing(&heading, &spans, self.sources));
        }
        Some(difference)
    }

    /// The line of the first statement that runs from this position of the reference.
    fn line(&self, mut position: u32) -> String {
        let vm = &self.pair.reference.vm;
        let code = &self.pair.reference.form.code;
        // The jumps that join the parts of an `if` or a `while` are no statement's own work.
        for _ in 0..code.end() {
            match code.at(position) {
                Some(entry) if let Op::Goto(label) = entry.op => {
                    position = code.functions[entry.function].label(label).unwrap_or(position + 1);
                }
                _ => break,
            }
        }
        let span = vm.span_at(position);
        let statement = span.map(|span| self.statements.around(span).unwrap_or(span));
        statement.map_or("the end".to_owned(), |span| format!("line {}", self.sources.line(span)))
    }

    fn action(&self, event: &Event<'_>, form: &Form<'_>) -> String {
        match &event.action {
            &Action::Store { segment, place, value } => {
                format!("{} = {}", self.target(event, form, segment, place), value as i16)
            }
            Action::Call { name, arguments } => {
                let values: Vec<String> =
                    arguments.iter().map(|&it| (it as i16).to_string()).collect();
                format!("the call {name}({})", values.join(", "))
            }
            Action::Return(value) => format!("a return of {}", *value as i16),
            Action::Underflow => {
                let op = form.code.at(event.position).map(|entry| entry.op.to_string());
                format!("`{}` with too few values on the stack", op.unwrap_or_default())
            }
            Action::NoSuchLocal(index) => format!("a use of local {index}, which does not exist"),
            Action::Stop(Stop::Fault(fault)) => format!("a fault ({fault})"),
            Action::Stop(Stop::Limit) => "a loop that goes on and on".to_owned(),
            Action::Stop(Stop::KeysUsedUp) => "one more read of the keyboard".to_owned(),
            Action::Stop(_) => "the end of the program".to_owned(),
        }
    }

    /// The variable's name in the source, and its place in the VM.
    fn target(&self, event: &Event<'_>, form: &Form<'_>, segment: Segment, place: u16) -> String {
        let (index, spelt) = match segment {
            Segment::That => return format!("RAM[{place}]"),
            Segment::This => {
                let index = place.wrapping_sub(event.this);
                (index, format!("this {index}, RAM[{place}]"))
            }
            _ => (place, format!("{segment} {place}")),
        };
        match self.variables(event, form, segment).and_then(|all| all.get(usize::from(index))) {
            Some(variable) => format!("{} ({spelt})", variable.name),
            None => spelt,
        }
    }

    fn variables(
        &self,
        event: &Event<'_>,
        form: &Form<'_>,
        segment: Segment,
    ) -> Option<&[Variable]> {
        let entry = form.code.at(event.position)?;
        let mut modules = self.pair.reference.form.program.modules.iter();
        let class = modules.find(|it| it.name == entry.module.name)?.variables.as_deref()?;
        let name = form.code.functions[entry.function].name;
        let function = || class.functions.iter().find(|it| Some(it.name.as_str()) == name);
        Some(match segment {
            Segment::Static => &class.statics,
            Segment::This => &class.fields,
            Segment::Argument => &function()?.arguments,
            _ => &function()?.locals,
        })
    }
}
