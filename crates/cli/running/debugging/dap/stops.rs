//! Tells the editor why the program has stopped.

use hack_debugger::Cause;
use hack_run::End;
use serde_json::json;

use super::wire::{Answer, event, output};
use super::{Adapter, Stage, THREAD, Variables};
use crate::running::debugging::Subject;

impl Adapter {
    /// Some stops end the session instead.
    pub(super) fn announce(&mut self, subject: &Subject<'_>, cause: &Cause) {
        let Subject { debugger, run, prompt, .. } = subject;
        let is_fault = matches!(run.session.end(), Some(End::Fault(_) | End::NoKey(_)));
        let is_entry = std::mem::replace(&mut self.stage, Stage::Under) == Stage::Entering;
        self.is_at_end = *cause == Cause::Ended;
        self.variables = Variables::default();
        let reason = match cause {
            // A window stays open on the last screen, and its pixels can still be asked about.
            Cause::Ended | Cause::Starved if self.is_plain_run && !run.plan.flags.headless => {
                return;
            }
            Cause::Starved if self.is_plain_run => {
                output("console", "The program waits for a key; debug it, and `key` gives one.\n");
                return self.stage = Stage::Over;
            }
            Cause::Ended if self.is_plain_run => return self.stage = Stage::Over,
            Cause::Ended if is_fault => "exception",
            Cause::Ended if run.plan.flags.headless => {
                output("console", &cause.explain(debugger, &run.session));
                return self.stage = Stage::Over;
            }
            Cause::Ended | Cause::Starved | Cause::Interrupted => "pause",
            Cause::Start => "entry",
            _ if is_entry => "entry",
            Cause::Reached | Cause::Returned(_) => "step",
            Cause::Hits(hits) => self.breakpoints.reason(&hits[0]),
        };
        let mut body = json!({ "reason": reason, "threadId": THREAD, "allThreadsStopped": true });
        if let Cause::Hits(hits) = cause {
            let ids = hits.iter().filter_map(|hit| self.breakpoints.id_of(hit.number));
            body["hitBreakpointIds"] = ids.collect();
        }
        let explanation = cause.explain(debugger, &run.session);
        if let Some(headline) = explanation.lines().next() {
            (body["description"], body["text"]) = (headline.into(), headline.into());
        }
        // A fault has been reported in full, and the user knows of their own pause.
        if reason != "exception" && *cause != Cause::Interrupted {
            output("console", &explanation);
        }
        output("console", &prompt.displayed(debugger, &run.session));
        self.breakpoints.report_lost(debugger);
        event("stopped", body);
    }
}

pub(super) fn exception(subject: &Subject<'_>) -> Answer {
    let Some(End::Fault(fault) | End::NoKey(fault)) = subject.run.session.end() else {
        return Err("the program has had no fault".into());
    };
    let description = &fault.diagnostic.headline;
    Ok(json!({ "exceptionId": "fault", "description": description, "breakMode": "always" }))
}
