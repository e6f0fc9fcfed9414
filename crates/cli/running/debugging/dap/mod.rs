//! The face that an editor works, by the Debug Adapter Protocol.

mod breakpoints;
mod places;
mod stops;
mod variables;
mod wire;

use std::path::PathBuf;
use std::time::Duration;

use hack_debugger::{Cause, Motion, Prompt, Reply};
use hack_run::End;
use serde::Deserialize;
use serde_json::{Value, json};

use self::breakpoints::Breakpoints;
use self::places::Places;
use self::variables::Variables;
use self::wire::{Answer, Inbox, Request, event, output};
use super::{Face, PATIENCE, Subject};
use crate::failure::{Failure, Result};
use crate::interrupt;

/// The Hack computer has one.
const THREAD: u32 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Launch {
    pub program: String,
    #[serde(default)]
    pub args: Vec<String>,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub headless: bool,
    #[serde(default)]
    stop_on_entry: bool,
    #[serde(default)]
    no_debug: bool,
    #[serde(skip)]
    request: Option<Request>,
}

#[derive(Deserialize)]
struct Stepping {
    granularity: Option<String>,
}

#[derive(Deserialize)]
struct Evaluation {
    expression: String,
    context: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The program waits for the editor's breakpoints.
    Launched {
        stops_on_entry: bool,
    },
    /// It is on its way to the user's first line.
    Entering,
    Under,
    Over,
}

pub struct Adapter {
    inbox: Inbox,
    places: Places,
    breakpoints: Breakpoints,
    variables: Variables,
    stage: Stage,
    is_configured: bool,
    /// Whether the program runs with no stops.
    is_plain_run: bool,
    /// Whether the last stop was at the run's end, so that to go on is to finish.
    is_at_end: bool,
    /// It is answered last, so that the run's files are written by then.
    disconnect: Option<Request>,
}

impl Adapter {
    pub fn on_stdio() -> Result<Adapter> {
        Ok(Adapter {
            inbox: Inbox::of_stdin()?,
            places: Places::default(),
            breakpoints: Breakpoints::default(),
            variables: Variables::default(),
            stage: Stage::Over,
            is_configured: false,
            is_plain_run: false,
            is_at_end: false,
            disconnect: None,
        })
    }

    /// None if the editor goes first.
    pub fn await_launch(&mut self) -> Option<Launch> {
        while !self.inbox.is_over() && self.disconnect.is_none() && !interrupt::is_pending() {
            match self.inbox.next(PATIENCE) {
                Some(request) if request.command == "launch" => match request.arguments() {
                    Ok(launch) => return Some(Launch { request: Some(request), ..launch }),
                    Err(message) => request.respond(Err(message)),
                },
                Some(request) => self.handle(request, None),
                None => {}
            }
        }
        None
    }

    pub fn refuse(&mut self, launch: Launch, failure: Failure) {
        let Some(request) = launch.request else { return };
        match failure.message() {
            Some(message) => request.respond(Err(message.to_owned())),
            None => request.refuse_quietly("the program has errors; the output lists them"),
        }
    }

    /// Debugs the one program of this adapter's life.
    pub fn serve(mut self, launch: Launch, mut subject: Subject<'_>) -> Result {
        launch.request.iter().for_each(|request| request.respond(Ok(Value::Null)));
        self.is_plain_run = launch.no_debug;
        self.stage = Stage::Launched { stops_on_entry: launch.stop_on_entry && !launch.no_debug };
        self.places.find_files(subject.debugger.code());
        if !self.is_plain_run {
            self.breakpoints.set_early_ones(&mut subject, &self.places);
        }
        let is_failure = subject.drive(&mut self).map_err(Failure::report).is_err();
        let session = &subject.run.session;
        let has_fault = session.has_passed_fault() || matches!(session.end(), Some(End::Fault(_)));
        event("exited", json!({ "exitCode": u8::from(is_failure || has_fault) }));
        event("terminated", json!({}));
        while let Some(launch) = self.await_launch() {
            self.refuse(launch, Failure::Usage("this adapter has had its program".into()));
        }
        self.outcome()
    }

    pub fn outcome(mut self) -> Result {
        self.disconnect.iter().for_each(|request| request.respond(Ok(Value::Null)));
        self.inbox.end.take().unwrap_or(Ok(()))
    }

    /// What may be asked at any time.
    fn handle(&mut self, request: Request, subject: Option<&mut Subject<'_>>) {
        let answer = match (&*request.command, subject) {
            ("initialize", _) => {
                let answer = request.arguments().and_then(|it| self.places.initialise(it));
                request.respond(answer.map(|()| capabilities()));
                return event("initialized", json!({}));
            }
            ("disconnect", _) => return self.disconnect = Some(request),
            ("configurationDone", _) => {
                self.is_configured = true;
                Ok(Value::Null)
            }
            ("terminate", _) => {
                self.stage = Stage::Over;
                Ok(Value::Null)
            }
            ("threads", _) => Ok(json!({ "threads": [{ "id": THREAD, "name": "Hack" }] })),
            ("setExceptionBreakpoints", _) => Ok(json!({})),
            (command, subject) if breakpoints::REQUESTS.contains(&command) => {
                self.breakpoints.set(&request, subject.filter(|_| !self.is_plain_run), &self.places)
            }
            ("attach", _) => Err("a Hack program can only be launched".into()),
            ("launch", Some(_)) => Err("a program has been launched already".into()),
            (_, None) => {
                Err(format!("`{}` needs a program that has been launched", request.command))
            }
            ("source", Some(subject)) => places::source_text(&request, subject.debugger.code()),
            ("disassemble", Some(subject)) => {
                self.places.disassemble(&request, subject.debugger.code())
            }
            ("pause", Some(subject)) => {
                request.respond(Ok(Value::Null));
                return subject.interrupt(self);
            }
            (_, Some(subject)) if subject.debugger.is_running() => {
                Err("the program is running".into())
            }
            (_, Some(subject)) => return self.handle_at_stop(&request, subject),
        };
        request.respond(answer);
    }

    fn handle_at_stop(&mut self, request: &Request, subject: &mut Subject<'_>) {
        let is_fine = request
            .arguments()
            .is_ok_and(|it: Stepping| it.granularity.as_deref() == Some("instruction"));
        let step = |motion| if is_fine { Motion::Instruction } else { motion };
        let answer = match &*request.command {
            "continue" => {
                self.go(subject, Motion::Continue).map(|_| json!({ "allThreadsContinued": true }))
            }
            "next" => self.go(subject, step(Motion::Next)),
            "stepIn" => self.go(subject, step(Motion::Step { into_system: false })),
            "stepOut" => self.go(subject, Motion::Finish),
            "stepBack" => return self.go_back(request, subject, step(Motion::Next)),
            "reverseContinue" => return self.go_back(request, subject, Motion::Continue),
            "stackTrace" => self.places.stack_trace(request, subject),
            "scopes" => self.variables.scopes(request, subject),
            "variables" => self.variables.list(request, subject),
            "setVariable" => self.variables.set(request, subject),
            "setExpression" => self.variables.set_expression(request, subject),
            "completions" => self.places.completions(request, subject),
            "dataBreakpointInfo" => self.breakpoints.offer_data(request, subject, &self.variables),
            "exceptionInfo" => stops::exception(subject),
            "evaluate" => return self.evaluate(request, subject),
            command => Err(format!("`{command}` is not supported")),
        };
        request.respond(answer);
    }

    fn go(&mut self, subject: &mut Subject<'_>, motion: Motion) -> Answer {
        if self.is_at_end && subject.run.session.end().is_some() {
            self.stage = Stage::Over;
            return Ok(Value::Null);
        }
        subject.debugger.select(0)?;
        subject.debugger.go(&subject.run.session, motion, 1).map(|()| Value::Null)
    }

    fn go_back(&mut self, request: &Request, subject: &mut Subject<'_>, motion: Motion) {
        request.respond(subject.debugger.select(0).map(|()| Value::Null));
        let is_interrupted = &mut || self.inbox.has_interruption() || interrupt::is_pending();
        let cause = subject.debugger.go_back(&mut subject.run.session, motion, 1, is_interrupted);
        self.stopped(subject, cause.unwrap_or(Cause::Interrupted));
    }

    /// In the console, what is no expression may be any of the prompt's commands.
    fn evaluate(&mut self, request: &Request, subject: &mut Subject<'_>) {
        let (line, is_console) = match request.arguments() {
            Ok(Evaluation { expression, context }) => {
                (expression, context.is_none_or(|it| it == "repl"))
            }
            Err(message) => return request.respond(Err(message)),
        };
        let answer = self.variables.evaluate(request, &line, subject);
        if answer.is_ok() || !is_console || !Prompt::is_command(&line) {
            return request.respond(answer);
        }
        let reply = subject.obey(&line, &mut || self.inbox.has_interruption());
        request.respond(reply.as_ref().map_err(String::clone).map(|reply| {
            let text = if let Reply::Text(text) = reply { text.trim_end() } else { "" };
            json!({ "result": text, "variablesReference": 0 })
        }));
        match reply {
            Ok(Reply::Text(_)) => {
                self.breakpoints.report_lost(&subject.debugger);
                event("invalidated", json!({ "areas": ["variables"] }));
            }
            Ok(reply) => self.follow(subject, reply),
            Err(_) => {}
        }
    }

    /// Tells the editor what a command has done.
    fn follow(&mut self, subject: &mut Subject<'_>, reply: Reply) {
        match reply {
            Reply::Text(text) => output("console", &text),
            Reply::Going => event("continued", json!({ "threadId": THREAD })),
            Reply::Stopped(cause) => self.stopped(subject, cause),
            Reply::Quit => self.stage = Stage::Over,
        }
    }

    fn begin(&mut self, subject: &mut Subject<'_>, stops_on_entry: bool) {
        self.stage = if stops_on_entry { Stage::Entering } else { Stage::Under };
        let motion =
            if stops_on_entry { Motion::Step { into_system: false } } else { Motion::Continue };
        if stops_on_entry && subject.debugger.is_at_users_line()
            || self.go(subject, motion).is_err()
        {
            subject.debugger.pass_first_breakpoint();
            self.stopped(subject, Cause::Reached);
        }
    }
}

impl Face for Adapter {
    fn attend(&mut self, subject: &mut Subject<'_>, mut patience: Duration) -> bool {
        while self.stage != Stage::Over && self.disconnect.is_none() && !self.inbox.is_over() {
            if let Stage::Launched { stops_on_entry } = self.stage
                && self.is_configured
            {
                self.begin(subject, stops_on_entry);
                return true;
            }
            let Some(request) = self.inbox.next(std::mem::take(&mut patience)) else { return true };
            let was_running = subject.debugger.is_running();
            self.handle(request, Some(subject));
            // A step gets its turn before the requests that were sent on its heels.
            if subject.debugger.is_running() && !was_running {
                return true;
            }
        }
        false
    }

    fn stopped(&mut self, subject: &mut Subject<'_>, cause: Cause) {
        self.announce(subject, &cause);
    }

    fn obey(&mut self, subject: &mut Subject<'_>, line: &str) {
        match subject.obey(line, &mut || self.inbox.has_interruption()) {
            Ok(reply) => self.follow(subject, reply),
            Err(message) => output("console", &(message + "\n")),
        }
    }
}

fn capabilities() -> Value {
    let all = [
        "ConfigurationDoneRequest",
        "FunctionBreakpoints",
        "ConditionalBreakpoints",
        "DataBreakpoints",
        "InstructionBreakpoints",
        "StepBack",
        "SteppingGranularity",
        "EvaluateForHovers",
        "SetVariable",
        "SetExpression",
        "CompletionsRequest",
        "DisassembleRequest",
        "ExceptionInfoRequest",
        "TerminateRequest",
    ];
    all.into_iter().map(|name| (format!("supports{name}"), true)).collect()
}
