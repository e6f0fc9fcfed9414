//! One test, from a fresh machine to its verdict.

use std::collections::HashMap;
use std::ops::ControlFlow::{self, Break, Continue};

use hack_devices::Setup;
use hack_driver::{ASSERT, Executable, UnitTest};
use hack_machine::{Machine, Vm};
use hack_platform::os;
use hack_run::{End, FaultReport, Session};
use hack_source::{Diagnostic, Span};

use crate::printed::Printed;
use crate::screens::{Mismatch, Screens};
use crate::signals::{Signal, argument, text};
use crate::stops::{Event, Stops};
use crate::typist::Typist;
use crate::{Failure, Outcome, Suite};

/// Waiting counts against the limit, and this slow clock keeps it cheap.
const CLOCK_HZ: u64 = 1_000_000;
/// What the set-up may take, however low the limit.
const SET_UP_STEPS: u64 = 10_000_000;
/// The steps between two looks for an endless wait.
const SLICE: u64 = 1 << 16;
const MOST_WARNINGS: usize = 5;
const KEYS_HELP: &str = "give keys first, with `Assert.pressKey` or `Assert.typeText`";

/// It breaks with the test's failure, or with none for a pass.
type Flow = ControlFlow<Option<Failure>>;

pub(crate) struct TestRun<'a> {
    suite: &'a Suite<'a>,
    test: &'a UnitTest,
    session: Session,
    stops: Stops,
    typist: Typist,
    screens: Screens,
    printed: Printed,
    /// The cycle at which the set-up called the test.
    started: Option<u64>,
    /// The code of `Assert.expectError`, and the place of that call.
    expected_error: Option<(i16, Span)>,
}

impl<'a> TestRun<'a> {
    pub fn new(suite: &'a Suite<'a>, test: &'a UnitTest) -> Result<Self, Diagnostic> {
        let program = suite.start.at(&test.name);
        let signals = Signal::all_in(&program).into_iter().map(|it| (it.0, Event::Signal(it.1)));
        let events: HashMap<_, _> = signals.chain([(&*test.name, Event::Starts)]).collect();
        let devices = Some(Setup::bare(CLOCK_HZ));
        let options =
            hack_run::Options { devices, strict: true, clock_hz: CLOCK_HZ, ..Default::default() };
        let mut session = Session::new(&Executable::Vm(program), options).map_err(|errors| {
            errors.into_iter().next().unwrap_or(Diagnostic::error("the program cannot be linked"))
        })?;
        let mut stops = Stops::new(vm(&session), &events, suite.statements.track(vm(&session)));
        stops.set(session.machine_mut());
        let (typist, screens, printed, started, expected_error) = Default::default();
        Ok(Self { suite, test, session, stops, typist, screens, printed, started, expected_error })
    }

    pub fn finish(mut self) -> Outcome {
        let mut failure = loop {
            if let Break(failure) = self.run_slice() {
                break failure;
            }
        };
        let findings = std::iter::from_fn(|| self.session.take_finding());
        let mut warnings: Vec<FaultReport> = findings.take(MOST_WARNINGS).collect();
        for report in failure.iter_mut().map(|it| &mut *it.report).chain(&mut warnings) {
            // The calls that lead to the test say nothing of it.
            let test = report.backtrace.iter().rposition(|call| call.function == self.test.name);
            report.backtrace.truncate(test.map_or(usize::MAX, |depth| depth + 1));
        }
        Outcome {
            failure,
            warnings,
            printed: self.printed.finish(self.session.console()),
            pictures: self.screens.pictures,
            reached: self.suite.statements.reached(self.stops.tracker, vm(&self.session)),
        }
    }

    /// Runs for a while, and on to the next keyboard read if there have been any.
    fn run_slice(&mut self) -> Flow {
        let reads = |run: &Self| run.session.machine().input().reads();
        let at_first = reads(self);
        self.run_for(SLICE, false)?;
        let is_polling = reads(self) > at_first;
        if is_polling {
            let before = reads(self);
            self.run_for(SLICE, true)?;
            if reads(self) > before && self.typist.is_waited_for(self.session.machine()) {
                let error = Diagnostic::error("the test waits for a key that never comes");
                return Break(Some(Failure::error(self.here(error.with_help(KEYS_HELP)))));
            }
        }
        self.printed.take_from(self.session.console());
        if self.session.machine().cycles() < self.deadline() {
            return Continue(());
        }
        let what = if self.started.is_some() { "test" } else { "set-up before the test" };
        let steps = self.deadline() - self.started.unwrap_or(0);
        let mut error = Diagnostic::error(format!("the {what} has not ended after {steps} steps"));
        error
            .help
            .extend(is_polling.then(|| format!("it keeps reading the keyboard: {KEYS_HELP}")));
        let error = error.with_help("if it only needs longer, raise `--limit`");
        Break(Some(Failure::error(self.here(error))))
    }

    fn deadline(&self) -> u64 {
        let limit = self.suite.options.limit;
        self.started.map_or(limit.max(SET_UP_STEPS), |start| start.saturating_add(limit))
    }

    fn run_for(&mut self, steps: u64, until_key_read: bool) -> Flow {
        let machine = self.session.machine();
        let (end, reads) = (machine.cycles().saturating_add(steps), machine.input().reads());
        loop {
            let machine = self.session.machine();
            let left = end.min(self.deadline()).saturating_sub(machine.cycles());
            if left == 0 || until_key_read && machine.input().reads() > reads {
                return Continue(());
            }
            self.session.run(left, until_key_read, &mut self.stops);
            if let Some(end) = self.session.end().cloned() {
                self.ended(end)?;
            } else if let Some(event) = self.stops.take_event(self.session.machine_mut()) {
                self.handle(event)?;
            }
        }
    }

    fn handle(&mut self, event: Event) -> Flow {
        let first = argument(vm(&self.session), 0);
        match event {
            Event::Starts => self.started = Some(self.session.machine().cycles()),
            Event::Ends => return Break(self.missing_error()),
            Event::Signal(Signal::Fails(check)) => {
                let report = self.here(check.failure(vm(&self.session)));
                return Break(Some(Failure::assertion(report)));
            }
            Event::Signal(Signal::Error) => return Break(self.unexpected_error(first as i16)),
            Event::Signal(Signal::ExpectError) => {
                self.expected_error = Some((first as i16, self.users_span()));
            }
            Event::Signal(Signal::PressKey) => {
                if let Err(error) = self.typist.press(self.session.machine_mut(), first) {
                    return Break(Some(Failure::error(self.here(error))));
                }
            }
            Event::Signal(Signal::HoldKey) => self.typist.hold(self.session.machine_mut(), first),
            Event::Signal(Signal::ScreenMatches) => return self.compare_screen(first),
        }
        Continue(())
    }

    fn ended(&mut self, end: End) -> Flow {
        let report = match end {
            End::KeysUsedUp => {
                self.typist.go_on(self.session.machine_mut());
                self.session.carry_on();
                return Continue(());
            }
            End::Fault(report) | End::NoKey(report) => report,
            _ if self.started.is_none() => {
                self.here(Diagnostic::error("the set-up has ended without starting the test"))
            }
            End::Halted => {
                let innermost = vm(&self.session).innermost_calls().next();
                self.here(Diagnostic::error(match innermost {
                    Some(call) if call.function == os::HALT => "the test has called Sys.halt",
                    _ => "the test is stuck in an empty loop",
                }))
            }
            _ => self.here(Diagnostic::error("the run has ended before the test")),
        };
        Break(Some(Failure::error(report)))
    }

    fn missing_error(&self) -> Option<Failure> {
        let (code, span) = self.expected_error?;
        let error = format!("expected Sys.error({code}), but the test has ended without it");
        Some(Failure::assertion(Diagnostic::error(error).at(span, "")))
    }

    fn unexpected_error(&self, code: i16) -> Option<Failure> {
        let mut report = FaultReport::sys_error(self.session.machine(), code);
        let Some((expected, _)) = self.expected_error else { return Some(Failure::error(report)) };
        let headline = &mut report.diagnostic.headline;
        *headline = format!("expected Sys.error({expected}), but got: {headline}");
        (code != expected).then(|| Failure::assertion(report))
    }

    fn compare_screen(&mut self, name: u16) -> Flow {
        let (vm, span) = (vm(&self.session), self.users_span());
        let name = text(vm, name).unwrap_or_default();
        Break(Some(match self.screens.compare(vm.screen(), &name, span, &self.suite.options) {
            Ok(()) => return Continue(()),
            Err(Mismatch::Differs(error)) => Failure::assertion(self.here(error)),
            Err(Mismatch::Unusable(error)) => Failure::error(self.here(error)),
        }))
    }

    /// With the calls under way, but for the innermost ones in our `Assert`.
    fn here(&self, error: Diagnostic) -> FaultReport {
        let (vm, build) = (vm(&self.session), self.suite.build);
        let in_assert = vm.innermost_calls().take_while(|call| {
            os::class_of(&call.function) == ASSERT
                && call.span.is_some_and(|span| !build.is_users(span.file))
        });
        FaultReport::in_vm(vm, error, in_assert.count())
    }

    /// The innermost place in the user's code.
    fn users_span(&self) -> Span {
        let mut spans = vm(&self.session).innermost_calls().filter_map(|call| call.span);
        spans.find(|span| self.suite.build.is_users(span.file)).unwrap_or(self.test.span)
    }
}

fn vm(session: &Session) -> &Vm {
    session.machine().vm().expect("VM code runs on the VM interpreter")
}
