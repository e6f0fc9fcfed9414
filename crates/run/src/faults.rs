//! Watches a run for what it does wrong.

use std::collections::{BTreeSet, VecDeque};

use hack_machine::{Fault, Machine, MemoryFault, Misuse, Stop};
use hack_platform::os::{self, Hook};
use hack_source::{FileId, Severity, Sources, Span};

use crate::observer::{End, Leg, Observer, Verdict};
use crate::report::FaultReport;

/// The cycles that `Sys.error` gets to show its code on the screen and halt.
const ERROR_CYCLES: u64 = 2_000_000;

#[derive(Default)]
pub(crate) struct Faults {
    /// Whether any wild address is a fault.
    is_strict: bool,
    /// Whether the run goes on from the faults that being strict finds.
    keeps_going: bool,
    /// A call of `Sys.error` under way, and the cycle at which its time is up.
    pub dying: Option<(FaultReport, u64)>,
    /// What the run has gone on from, and the user is yet to be told of.
    pub findings: VecDeque<FaultReport>,
    /// Whether any of those was a fault, and not a warning.
    pub has_passed_fault: bool,
    has_warned: bool,
    /// The steps whose wild address has been passed, each with the innermost call outside the OS.
    wild_steps: BTreeSet<(u32, Option<Span>)>,
    /// The unwritten words that have had a warning, by where their block was made and their index.
    unwritten_words: BTreeSet<(Option<Span>, u16)>,
}

impl Faults {
    pub fn new(is_strict: bool, keeps_going: bool) -> Self {
        Self { is_strict, keeps_going: is_strict && keeps_going, ..Self::default() }
    }

    /// Gives the report back if it ends the run.
    fn pass(&mut self, report: FaultReport) -> Option<FaultReport> {
        if !self.keeps_going {
            return Some(report);
        }
        self.has_passed_fault = true;
        self.findings.push_back(report);
        None
    }

    /// One unwritten word may reach many lines. Only a run that keeps going lists them all.
    fn warn(&mut self, machine: &dyn Machine, fault: &MemoryFault) {
        if let (Misuse::Unwritten { index, .. }, Some(block)) = (fault.misuse, &fault.block) {
            let made = block.made.first().and_then(|call| call.span);
            if !self.unwritten_words.insert((made, index)) && !self.keeps_going {
                return;
            }
        }
        let help = "it is 0 only while the heap is fresh: write it before it is read";
        let report = FaultReport::of(machine, &Fault::Memory(Box::new(fault.clone())));
        self.findings.push_back(report.into_warning(help));
    }

    fn wild_address(&mut self, machine: &dyn Machine, address: u16) -> Option<FaultReport> {
        let report = || FaultReport::wild_address(machine, address);
        if self.is_strict {
            let outside_os = machine.calls().into_iter().find(|call| !os::has(&call.function));
            let step = (machine.position(), outside_os.and_then(|call| call.span));
            let is_news = self.wild_steps.insert(step) || !self.keeps_going;
            return self.pass(is_news.then(report)?);
        }
        // A negative address wraps round onto live RAM, which Jack code never means to do.
        if machine.is_compiled() && (address as i16) < 0 {
            let help = "the cause may be earlier, such as a call through null; \
                        `hack run --check` stops at its line";
            return Some(report().with_help(help));
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            let help =
                "the run goes on as on the hardware, with no further warning; `--check` stops here";
            self.findings.push_back(report().into_warning(help));
        }
        None
    }
}

impl Observer for Faults {
    fn start(&mut self, _: &mut dyn Machine) {
        self.dying = None;
    }

    fn prepare(&mut self, machine: &mut dyn Machine, leg: &mut Leg) {
        leg.stop_at.hooks = true;
        leg.stop_at.wild_address |= !self.has_warned || machine.is_compiled();
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        let report = match *stop {
            Stop::Called(Hook::Error, [code, _]) if self.dying.is_none() => {
                let deadline = machine.cycles().saturating_add(ERROR_CYCLES);
                self.dying = Some((FaultReport::sys_error(machine, code as i16), deadline));
                return None;
            }
            Stop::Warning(ref fault) => {
                self.warn(machine, fault);
                return None;
            }
            Stop::Fault(ref fault @ Fault::Memory(ref memory)) => {
                let report = FaultReport::of(machine, fault);
                self.pass(match memory.misuse {
                    Misuse::Unwritten { .. } => report.with_help(
                        "it holds what a freed block or the allocator left there: \
                         write it before it is read",
                    ),
                    _ => report,
                })?
            }
            Stop::Fault(ref fault) => FaultReport::of(machine, fault),
            Stop::WildAddress(address) => self.wild_address(machine, address)?,
            _ => return None,
        };
        Some(Verdict::End(End::Fault(report)))
    }
}

/// The lines that the user has been told of. A run knows only steps, and a line has many.
#[derive(Default)]
pub struct ToldLines(BTreeSet<(FileId, u32, Severity)>);

impl ToldLines {
    /// Whether `finding` is the first of its severity on its line, the innermost that `is_users`.
    pub fn is_news(
        &mut self,
        finding: &FaultReport,
        sources: &Sources,
        is_users: impl Fn(FileId) -> bool,
    ) -> bool {
        let mut spans = finding.backtrace.iter().filter_map(|call| call.span);
        let Some(span) = spans.find(|span| is_users(span.file)) else { return true };
        self.0.insert((span.file, sources.line(span), finding.diagnostic.severity))
    }
}
