//! What went wrong in a run, in words and with a backtrace.

use std::fmt::Write;

use hack_asm::KEYBOARD;
use hack_asm::debug::Hook;
use hack_source::{Diagnostic, FileId, Severity, Sources, Span};
use hack_vm::interpreter::{BlockHistory, LiveBlocks, MemoryFault};

use crate::heap;

/// A long backtrace keeps this many calls at each end.
const CALLS_AT_EACH_END: usize = 10;
/// The OS's error code.
pub(crate) const HEAP_FULL: i16 = 6;
const OS_CLASSES: [&str; 8] =
    ["Array", "Keyboard", "Math", "Memory", "Output", "Screen", "String", "Sys"];

/// One line of a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub function: String,
    pub span: Option<Span>,
}

impl Call {
    /// Whether this is an OS function, ours or the user's, or code that the compiler made up.
    fn is_system(&self) -> bool {
        let class = self.function.split('.').next().unwrap_or_default();
        OS_CLASSES.contains(&class) || self.function.starts_with('(')
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    SysError(i16),
    StackOverflow,
    Missing(String),
    WildAddress(u16),
    NoKey,
    Memory(MemoryFault),
    /// A fault that only the VM interpreter finds, in its own words.
    Other(String),
}

/// Something that a run has done wrong, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The cause. Its place is taken from the backtrace.
    pub diagnostic: Diagnostic,
    /// Innermost first.
    pub backtrace: Vec<Call>,
    /// The block that was misused.
    pub block: Option<BlockHistory>,
    /// What fills a full heap, if memory is checked.
    pub live_blocks: Option<Vec<LiveBlocks>>,
}

impl Fault {
    pub(crate) fn new(
        cause: Cause,
        backtrace: Vec<Call>,
        live_blocks: Option<Vec<LiveBlocks>>,
    ) -> Self {
        let mut block = None;
        let diagnostic = match cause {
            Cause::SysError(code) => sys_error(code, &backtrace, live_blocks.is_some()),
            Cause::Memory(fault) => {
                let diagnostic = Diagnostic::error(fault.to_string());
                block = fault.block;
                diagnostic
            }
            Cause::StackOverflow => {
                Diagnostic::error("stack overflow: the calls are nested too deeply")
                    .with_help("the stack ends at RAM[2047]; look for a recursion that never stops")
            }
            Cause::Missing(name) => {
                Diagnostic::error(format!("call to `{name}`, a function that does not exist"))
            }
            Cause::WildAddress(address) => Diagnostic::error(format!(
                "wild address {}: memory runs from 0 to the keyboard, {KEYBOARD}",
                address as i16
            )),
            Cause::Other(words) => Diagnostic::error(words),
            Cause::NoKey => Diagnostic::error("the program is waiting for a key that cannot come")
                .with_help(
                    "pipe text to stdin for `Keyboard.readLine` and its kin, or give `--keys`",
                ),
        };
        Self { diagnostic, backtrace, block, live_blocks }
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
        let causes =
            self.backtrace.iter().skip_while(|it| Hook::of(&it.function) == Some(Hook::Error));
        let mut spans = causes.filter_map(|call| call.span);
        if let Some(span) = spans.find(|span| is_users(span.file)) {
            diagnostic.labels.insert(0, (span, String::new()));
        }
        diagnostic.labels.extend(
            self.block.iter().flat_map(heap::labels).filter(|(span, _)| is_users(span.file)),
        );
        let mut text = diagnostic.render(sources, colour);
        let calls: Vec<&Call> = self
            .backtrace
            .iter()
            .filter(|call| call.span.is_some() || !call.function.starts_with('('))
            .collect();
        if !calls.is_empty() {
            text.push_str("\nbacktrace, innermost call first:");
        }
        let hidden = CALLS_AT_EACH_END..calls.len().saturating_sub(CALLS_AT_EACH_END);
        for (depth, call) in calls.iter().enumerate() {
            if hidden.len() > 1 && hidden.contains(&depth) {
                if depth == hidden.start {
                    let _ = write!(text, "\n  ... {} more calls ...", hidden.len());
                }
                continue;
            }
            let _ = write!(text, "\n  at {}", call.function);
            if let Some(span) = call.span {
                let _ = write!(text, " ({}:{})", sources.name(span.file), sources.line(span));
            }
        }
        text.extend(self.block.iter().map(|block| heap::history(block, sources)));
        if let Some(groups) = &self.live_blocks {
            let _ = write!(text, "\n{}", heap::live_blocks_table(groups, sources));
        }
        text
    }
}

fn sys_error(code: i16, backtrace: &[Call], is_checked: bool) -> Diagnostic {
    // A program may use any code for a purpose of its own.
    let from_os = backtrace.get(1).is_none_or(Call::is_system);
    let diagnostic = Diagnostic::error(match os_error(code) {
        Some(cause) if from_os => format!("{cause} (Sys.error {code})"),
        _ => format!("the program called Sys.error({code})"),
    });
    if code == HEAP_FULL && from_os && !is_checked {
        diagnostic.with_help(
            "`hack run --check` lists the blocks that fill it, by the line that made them",
        )
    } else {
        diagnostic
    }
}

/// The meanings of the course's error codes.
fn os_error(code: i16) -> Option<&'static str> {
    Some(match code {
        1 => "Sys.wait was given a negative duration",
        2 => "Array.new was given a size below 1",
        3 => "division by zero",
        4 => "square root of a negative number",
        5 => "Memory.alloc was given a negative size",
        6 => "heap overflow: the heap is full",
        7 => "Screen.drawPixel was given a point off the screen",
        8 => "Screen.drawLine was given an end off the screen",
        9 => "Screen.drawRectangle was given corners off the screen or in the wrong order",
        12 => "Screen.drawCircle was given a centre off the screen",
        13 => "Screen.drawCircle was given a radius that reaches off the screen",
        14 => "String.new was given a negative length",
        15 => "String.charAt was given an index out of range",
        16 => "String.setCharAt was given an index out of range",
        17 => "String.appendChar was called on a full string",
        18 => "String.eraseLastChar was called on an empty string",
        19 => "String.setInt was called on a string too short for the number",
        20 => "Output.moveCursor was given a cell off the screen",
        _ => return None,
    })
}
