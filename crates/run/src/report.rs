//! What went wrong in a run, in words and with a backtrace.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use hack_asm::debug::is_made_up;
use hack_driver::Executable;
use hack_machine::{
    BlockHistory, Call, Difference, Fault, LiveBlocks, Machine, Vm, backtrace_with,
};
use hack_platform::{KEYBOARD, os};
use hack_source::{Diagnostic, FileId, Severity, Sources, Span, grouped};

use crate::frames::Frames;
use crate::rerun::{Cause, Scene, Unrepeatable};
use crate::{Recording, heap};

/// A long backtrace keeps this many calls at each end.
const CALLS_AT_EACH_END: usize = 10;

/// What is known of the variables of a backtrace's calls.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Values {
    /// As text, by the call's place among those that are listed.
    Known(BTreeMap<usize, String>),
    /// A ROM does not keep them, but a repeat of its run may find them.
    Unread(Scene),
    LeftOut(Unrepeatable),
}

/// Something that a run has done wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultReport {
    /// The cause. Its place is taken from the backtrace.
    pub diagnostic: Diagnostic,
    /// Innermost first.
    pub backtrace: Vec<Call<'static>>,
    values: Box<Values>,
    /// The block that was misused.
    block: Option<Box<BlockHistory>>,
    /// What fills a full heap, if memory is checked.
    pub live_blocks: Option<Vec<LiveBlocks>>,
}

/// With no calls, so that its labels give its place.
impl From<Diagnostic> for FaultReport {
    fn from(diagnostic: Diagnostic) -> Self {
        let values = Values::Known(BTreeMap::new()).into();
        Self { diagnostic, backtrace: Vec::new(), values, block: None, live_blocks: None }
    }
}

impl FaultReport {
    fn new(machine: &dyn Machine, headline: impl Into<String>) -> Self {
        let backtrace = machine.calls().into_iter().map(Call::into_owned).collect();
        Self { backtrace, ..Diagnostic::error(headline).into() }
    }

    /// What a tool has found wrong where `vm` stands. So many innermost calls are `left_out`.
    pub fn in_vm(vm: &Vm, diagnostic: Diagnostic, left_out: usize) -> Self {
        let backtrace = vm.innermost_calls().skip(left_out).map(Call::into_owned).collect();
        let mut report = Self { backtrace, ..diagnostic.into() };
        report.read_values(vm, left_out);
        report
    }

    /// The backtrace starts at `first_depth` of the calls of `vm`.
    fn read_values(&mut self, vm: &Vm, first_depth: usize) {
        let listed = (first_depth..).zip(&self.backtrace).filter(|(_, call)| is_listed(call));
        *self.values = read(&Frames::of(vm), &listed.map(|(depth, _)| depth).collect::<Vec<_>>());
    }

    /// Takes the values, or what it takes to find them. A wait has no one moment, and so has none.
    fn with_values(mut self, machine: &dyn Machine, cause: Cause) -> Self {
        if let Some(vm) = machine.vm() {
            self.read_values(vm, 0);
        } else if !machine.classes().is_empty() {
            *self.values = Values::Unread(Scene::of(machine, cause));
        }
        self
    }

    /// Finds the variables of a fault in a ROM, if any call in a file that `is_users` has some.
    /// `source` is the ROM's VM code, and `input` gives the run so far.
    pub fn find_values(
        &mut self,
        source: &Executable,
        is_users: impl Fn(FileId) -> bool,
        input: impl FnOnce() -> Recording,
    ) {
        let (Values::Unread(scene), Executable::Vm(program)) = (&*self.values, source) else {
            return;
        };
        let (classes, calls) = (program.classes(), self.listed_calls());
        let functions = classes.iter().flat_map(|class| &class.functions);
        let with_variables: HashSet<&str> = functions
            .filter(|it| !it.arguments.is_empty() || !it.locals.is_empty())
            .map(|it| it.name.as_str())
            .collect();
        let is_wanted = |call: &&Call<'_>| {
            with_variables.contains(&*call.function)
                && call.span.is_some_and(|it| is_users(it.file))
        };
        if !calls.iter().any(is_wanted) {
            return;
        }
        let values = scene.repeat(source, &input()).and_then(|vm| {
            let frames = Frames::of(&vm);
            Ok(read(&frames, &scene.depths(&calls, &vm, &frames).ok_or(Unrepeatable::Inexact)?))
        });
        *self.values = values.unwrap_or_else(Values::LeftOut);
    }

    fn listed_calls(&self) -> Vec<&Call<'static>> {
        self.backtrace.iter().filter(|call| is_listed(call)).collect()
    }

    pub(crate) fn of(machine: &dyn Machine, fault: &Fault) -> Self {
        let report = match fault {
            Fault::StackOverflow => {
                Self::new(machine, "stack overflow: the calls are nested too deeply")
                    .with_help("the stack ends at RAM[2047]; look for a recursion that never stops")
            }
            Fault::Memory(misuse) => Self {
                block: misuse.block.clone().map(Box::new),
                ..Self::new(machine, fault.to_string())
            },
            // The program is not at fault, so its variables would tell nothing.
            Fault::Processor(difference) => return Self::of_processor(machine, difference),
            _ => Self::new(machine, fault.to_string()),
        };
        report.with_values(machine, Cause::Fault(fault.clone()))
    }

    fn of_processor(machine: &dyn Machine, difference: &Difference) -> Self {
        let Difference { step, is_after, a, d, wrong_d, .. } = *difference;
        let cycle = machine.cycles() + u64::from(!is_after);
        let report = Self::new(machine, difference.to_string()).with_help(&format!(
            "that is instruction {} of the run, {:016b}; before it A should be {} and D {}",
            grouped(cycle),
            step.word,
            a as i16,
            d as i16
        ));
        let Some((since, found, expected)) = wrong_d else { return report };
        report.with_help(&format!(
            "the cause may be earlier: since {since} your `DRegister` has been wrong, with {} in place of {}",
            found as i16, expected as i16
        ))
    }

    pub(crate) fn wild_address(machine: &dyn Machine, address: u16) -> Self {
        let signed = address as i16;
        let headline =
            format!("wild address {signed}: memory runs from 0 to the keyboard, {KEYBOARD}");
        Self::new(machine, headline).with_values(machine, Cause::WildAddress(address))
    }

    pub(crate) fn no_key(machine: &dyn Machine) -> Self {
        Self::new(machine, "the program is waiting for a key that cannot come")
            .with_help("pipe text to stdin for `Keyboard.readLine` and its kin, or give `--keys`")
    }

    pub(crate) fn no_partner(machine: &dyn Machine) -> Self {
        Self::new(machine, "the program is waiting on a link that is down").with_help(
            "a link needs `--listen` or `--connect`, and `Link.isUp()` tells when its partner has gone",
        )
    }

    /// `machine` has just called `Sys.error`.
    pub fn sys_error(machine: &dyn Machine, code: i16) -> Self {
        let mut report = Self::new(machine, format!("the program called Sys.error({code})"))
            .with_values(machine, Cause::Error(code as u16));
        report.live_blocks = if code == os::HEAP_FULL { machine.live_blocks() } else { None };
        // A program may use any code for a purpose of its own.
        let is_system = |call: &Call<'_>| os::has(&call.function) || is_made_up(&call.function);
        let is_from_os = report.backtrace.get(1).is_none_or(is_system);
        let Some(cause) = os::error_meaning(code).filter(|_| is_from_os) else { return report };
        report.diagnostic.headline = format!("{cause} (Sys.error {code})");
        if code != os::HEAP_FULL || report.live_blocks.is_some() {
            return report;
        }
        report.with_help(
            "`hack run --check` lists the blocks that fill it, by the line that made them",
        )
    }

    pub(crate) fn with_help(mut self, help: &str) -> Self {
        self.diagnostic = self.diagnostic.with_help(help);
        self
    }

    pub(crate) fn into_warning(mut self, help: &str) -> Self {
        self.diagnostic.severity = Severity::Warning;
        self.with_help(help)
    }

    /// The place that [`FaultReport::render`] points at.
    pub fn place(&self, is_users: impl Fn(FileId) -> bool) -> Option<Span> {
        self.users_call(is_users).or(self.diagnostic.labels.first().map(|&(span, _)| span))
    }

    fn users_call(&self, is_users: impl Fn(FileId) -> bool) -> Option<Span> {
        // A `Sys.error` of the user's own only passes the fault on.
        let causes = self.backtrace.iter().skip_while(|call| call.function == os::ERROR);
        causes.filter_map(|call| call.span).find(|span| is_users(span.file))
    }

    /// The cause, the innermost line in a file that `is_users`, and the backtrace; without a final
    /// line break.
    pub fn render(
        &self,
        sources: &Sources,
        is_users: impl Fn(FileId) -> bool,
        colour: bool,
    ) -> String {
        let mut diagnostic = self.diagnostic.clone();
        if let Some(span) = self.users_call(&is_users) {
            diagnostic.labels.insert(0, (span, String::new()));
        }
        diagnostic.labels.extend(
            self.block
                .iter()
                .flat_map(|block| heap::labels(block))
                .filter(|(span, _)| is_users(span.file)),
        );
        let mut text = diagnostic.render(sources, colour);
        let calls: Vec<Call<'_>> = self.listed_calls().into_iter().cloned().collect();
        let values = |at: usize| match (&*self.values, calls[at].span) {
            (Values::Known(all), Some(span))
                if is_users(span.file)
                    && let Some(line) = all.get(&at) =>
            {
                format!("      {line}\n")
            }
            _ => String::new(),
        };
        if !calls.is_empty() {
            let lines = backtrace_with(&calls, CALLS_AT_EACH_END, sources, values);
            let _ = write!(text, "\nbacktrace, innermost call first:\n{}", lines.trim_end());
        }
        if let Values::LeftOut(why) = *self.values {
            let why = match why {
                Unrepeatable::TooLong => "the run is too long to repeat",
                Unrepeatable::Inexact => "the run cannot be repeated exactly",
            };
            let _ = write!(
                text,
                "\nno variables are shown, since {why}; use `hack run --vm` or `hack debug`"
            );
        }
        text.extend(self.block.iter().map(|block| heap::history(block, sources)));
        if let Some(groups) = &self.live_blocks {
            let _ = write!(text, "\n{}", heap::live_blocks_table(groups, sources));
        }
        text
    }
}

fn is_listed(call: &Call<'_>) -> bool {
    call.span.is_some() || !is_made_up(&call.function)
}

/// `depths` has the frame of each listed call. Those that a long backtrace leaves out are not read.
fn read(frames: &Frames<'_>, depths: &[usize]) -> Values {
    let is_shown = |at: usize| at <= CALLS_AT_EACH_END || at + CALLS_AT_EACH_END >= depths.len();
    let shown = depths.iter().enumerate().filter(|&(at, _)| is_shown(at));
    Values::Known(shown.filter_map(|(at, &depth)| Some((at, frames.text(depth)?))).collect())
}
