//! What went wrong in a run, in words and with a backtrace.

use std::fmt::Write;

use hack_asm::debug::is_made_up;
use hack_machine::{BlockHistory, Call, Fault, LiveBlocks, Machine, backtrace};
use hack_platform::{KEYBOARD, os};
use hack_source::{Diagnostic, FileId, Severity, Sources};

use crate::heap;

/// A long backtrace keeps this many calls at each end.
const CALLS_AT_EACH_END: usize = 10;

/// Something that a run has done wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultReport {
    /// The cause. Its place is taken from the backtrace.
    pub diagnostic: Diagnostic,
    /// Innermost first.
    pub backtrace: Vec<Call<'static>>,
    /// The block that was misused.
    block: Option<BlockHistory>,
    /// What fills a full heap, if memory is checked.
    pub live_blocks: Option<Vec<LiveBlocks>>,
}

impl FaultReport {
    fn new(machine: &dyn Machine, headline: impl Into<String>) -> Self {
        let backtrace = machine.calls().into_iter().map(Call::into_owned).collect();
        Self { diagnostic: Diagnostic::error(headline), backtrace, block: None, live_blocks: None }
    }

    pub(crate) fn of(machine: &dyn Machine, fault: &Fault) -> Self {
        match fault {
            Fault::StackOverflow => {
                Self::new(machine, "stack overflow: the calls are nested too deeply")
                    .with_help("the stack ends at RAM[2047]; look for a recursion that never stops")
            }
            Fault::Memory(misuse) => {
                Self { block: misuse.block.clone(), ..Self::new(machine, fault.to_string()) }
            }
            _ => Self::new(machine, fault.to_string()),
        }
    }

    pub(crate) fn wild_address(machine: &dyn Machine, address: u16) -> Self {
        let address = address as i16;
        let headline =
            format!("wild address {address}: memory runs from 0 to the keyboard, {KEYBOARD}");
        Self::new(machine, headline)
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

    pub(crate) fn sys_error(machine: &dyn Machine, code: i16) -> Self {
        let mut report = Self::new(machine, format!("the program called Sys.error({code})"));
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

    /// The cause, the innermost line in a file that `is_users`, and the backtrace; without a final
    /// line break.
    pub fn render(
        &self,
        sources: &Sources,
        is_users: impl Fn(FileId) -> bool,
        colour: bool,
    ) -> String {
        let mut diagnostic = self.diagnostic.clone();
        // A `Sys.error` of the user's own only passes the fault on.
        let causes = self.backtrace.iter().skip_while(|call| call.function == os::ERROR);
        let mut spans = causes.filter_map(|call| call.span);
        if let Some(span) = spans.find(|span| is_users(span.file)) {
            diagnostic.labels.insert(0, (span, String::new()));
        }
        diagnostic.labels.extend(
            self.block.iter().flat_map(heap::labels).filter(|(span, _)| is_users(span.file)),
        );
        let mut text = diagnostic.render(sources, colour);
        let mut calls = self.backtrace.clone();
        calls.retain(|call| call.span.is_some() || !is_made_up(&call.function));
        if !calls.is_empty() {
            let lines = backtrace(&calls, CALLS_AT_EACH_END, sources);
            let _ = write!(text, "\nbacktrace, innermost call first:\n{}", lines.trim_end());
        }
        text.extend(self.block.iter().map(|block| heap::history(block, sources)));
        if let Some(groups) = &self.live_blocks {
            let _ = write!(text, "\n{}", heap::live_blocks_table(groups, sources));
        }
        text
    }
}
