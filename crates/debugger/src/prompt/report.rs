//! What is said when the program stops.

use hack_run::{End, Session};
use hack_source::counted;

use super::{Prompt, listing};
use crate::points::Kind;
use crate::{Cause, Code, Debugger, Hit, Point, Sight, Value, View};

impl Prompt {
    /// Why it has stopped and where, and the displays.
    pub fn report(&mut self, cause: &Cause, debugger: &Debugger, session: &Session) -> String {
        self.listed = None;
        let (view, frame) = (debugger.view(session), debugger.frame().1);
        let is_over = match cause {
            Cause::Start => true,
            Cause::Ended => matches!(session.end(), Some(End::Halted | End::PastEnd)),
            _ => false,
        };
        let mut text = cause.explain(debugger, session);
        if let Cause::Hits(hits) = cause
            && let Some(hit) = hits.iter().find(|hit| hit.sight == Sight::Breakpoint)
        {
            text += &format!("Breakpoint {}, ", hit.number);
        }
        if !is_over || view.is_users(frame) {
            text += &format!(
                "{}\n{}",
                view.describe(frame),
                listing::here(&view, frame, self.shows_step)
            );
        }
        text + &self.displayed(debugger, session)
    }
}

impl Cause {
    /// In whole lines. A step's end and a breakpoint go without saying.
    pub fn explain(&self, debugger: &Debugger, session: &Session) -> String {
        let view = debugger.view(session);
        let innermost = view.innermost();
        let within = match innermost == debugger.frames()[0] {
            true => String::new(),
            false => format!(" in {}", view.name(&innermost)),
        };
        match self {
            Cause::Reached => String::new(),
            Cause::Returned(value) => format!("Value returned = {}\n", view.show(value)),
            Cause::Hits(hits) => hits.iter().map(|hit| explain_hit(hit, &view)).collect(),
            Cause::Interrupted => format!("Interrupted{within}.\n"),
            Cause::Start => "No more history: this is the start of the run.\n".into(),
            Cause::Starved => format!("The program waits for a key{within}; `key` gives one.\n"),
            Cause::Ended => explain_end(session),
        }
    }
}

fn explain_end(session: &Session) -> String {
    let steps = counted(session.machine().cycles() as usize, "step");
    match session.end() {
        Some(End::Fault(it) | End::NoKey(it)) => format!("Fault: {}\n", it.diagnostic.headline),
        Some(End::Halted) => format!("The program has halted after {steps}.\n"),
        Some(End::PastEnd) => format!("The program has run past its end after {steps}.\n"),
        Some(End::KeysUsedUp) => format!("The keys are used up after {steps}.\n"),
        _ => format!("The run has ended after {steps}.\n"),
    }
}

fn explain_hit(Hit { number, sight }: &Hit, view: &View<'_>) -> String {
    let shown = |value: &Option<Value>| value.as_ref().map_or("(none)".into(), |it| view.brief(it));
    match sight {
        Sight::Breakpoint => String::new(),
        Sight::Changed { text, old, new, writer } => format!(
            "Watchpoint {number}: {text}\nOld value = {}\nNew value = {}\n{}",
            shown(old),
            shown(new),
            writer
                .map(|at| format!("Written at {}\n", listing::quotation(view.code, at)))
                .unwrap_or_default(),
        ),
        Sight::OutOfScope { text } => {
            format!(
                "Watchpoint {number} is deleted: the program has left the call that has `{text}`.\n"
            )
        }
        Sight::Undecided(why) => {
            format!("The condition of breakpoint {number} has no value: {why}.\n")
        }
    }
}

/// As in `Breakpoint 1 at Main.jack:7, in Main.share`.
pub(super) fn point(point: &Point, code: &Code) -> String {
    let number = point.number;
    let mut text = match &point.kind {
        Kind::Watch(watch) => format!("Watchpoint {number}: {}", watch.expression.text),
        Kind::Break(it) => {
            let position = it.location.positions[0];
            let within = match code.function_at(position).filter(|it| it.locals.is_some()) {
                Some(function) => format!(", in {}", function.name),
                None if code.is_rom() => format!(", ROM[{position}]"),
                None => String::new(),
            };
            format!("Breakpoint {number} at {}{within}", code.place(position))
        }
    };
    text.extend(point.condition.iter().map(|condition| format!(", if {}", condition.text)));
    text.extend(point.is_temporary.then_some(", once"));
    text.extend((!point.is_enabled).then_some(", disabled"));
    text.extend(
        (point.hits > 0).then(|| format!(", hit {}", counted(point.hits as usize, "time"))),
    );
    text
}
