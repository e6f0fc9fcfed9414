//! A run with no window and no throttle.

use std::io::{self, BufRead, IsTerminal, Read};
use std::time::{Duration, Instant};

use hack_machine::Tracer;
use hack_run::Status;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Run, Watcher};
use crate::failure::{Failure, Result};
use crate::interrupt;
use crate::link::Pace;

/// The cycles between two looks at the outside world.
const SLICE: u64 = 1 << 25;
/// Longer lines of stdin are typed as several.
const LONGEST_LINE: u64 = 1 << 16;
/// How long a run may print nothing before its progress shows.
const SILENCE: Duration = Duration::from_secs(1);

pub fn drive(
    run: &mut Run<'_>,
    tracer: &mut dyn Tracer,
    mut watcher: Option<&mut Watcher<'_>>,
) -> Result {
    let mut progress = Progress::new(run.plan.flags.cycles);
    let mut open_line = String::new();
    let mut printed_at = 0;
    let mut pace = Pace::new(run.plan.clock_hz);
    loop {
        let slice = if run.link.is_some() { pace.begin() } else { SLICE };
        let status = run.session.run(slice, false, tracer);
        let now_open = run.session.console().open_line();
        let silent = !run.session.has_news() && now_open == open_line;
        open_line = now_open;
        let cycles = run.session.machine().cycles();
        if !silent {
            printed_at = cycles;
        }
        if !silent || status != Status::Running {
            progress.hide();
        }
        let relayed = run.relay();
        if let Some((link, devices)) = run.link.as_ref().zip(run.session.devices()) {
            pace.end(devices.link.take_traffic(), link);
        }
        match status {
            Status::Ended | Status::Idle => return Failure::worse(relayed, run.announce_end()),
            _ if relayed.is_err() || interrupt::is_pending() => return relayed,
            Status::NeedsLine => {
                run.transcript.show_open_line(run.session.console())?;
                type_line(run);
                progress.hide();
            }
            Status::Running if progress.is_due() => {
                // The bar's line would overwrite the open line, so it carries it.
                let carried = if run.transcript.on_terminal { open_line.as_str() } else { "" };
                run.transcript.hide_open_line()?;
                progress.show(cycles, carried);
            }
            // A line that has stood for a whole slice is not lost if the run is killed.
            Status::Running if cycles - printed_at >= SLICE || run.transcript.on_terminal => {
                run.transcript.show_open_line(run.session.console())?;
            }
            Status::Running => {}
        }
        if watcher.as_mut().is_some_and(|watcher| watcher.has_changed()) {
            return Ok(());
        }
    }
}

/// Stdin is read only here, when the program has asked for a character.
fn type_line(run: &mut Run<'_>) {
    let read = || {
        let mut line = Vec::new();
        // A stdin that cannot be read has no more text.
        let _ = io::stdin().lock().take(LONGEST_LINE).read_until(b'\n', &mut line);
        line
    };
    // A terminal that is closed ends its text too, which is not the program's fault.
    let line = interrupt::unless_blocked(read).filter(|_| !interrupt::is_pending());
    let Some(line) = line else { return };
    if io::stdin().is_terminal() && run.transcript.on_terminal && line.ends_with(b"\n") {
        run.transcript.forget_open_line();
    }
    run.session.type_line(&line);
}

/// A line on a terminal's stderr while a run is silent.
struct Progress {
    limit: Option<u64>,
    on_terminal: bool,
    silent_since: Instant,
    bar: Option<ProgressBar>,
}

impl Progress {
    fn new(limit: Option<u64>) -> Self {
        Self {
            limit,
            on_terminal: io::stderr().is_terminal(),
            silent_since: Instant::now(),
            bar: None,
        }
    }

    fn is_due(&self) -> bool {
        self.on_terminal && self.silent_since.elapsed() >= SILENCE
    }

    fn show(&mut self, cycles: u64, open_line: &str) {
        let bar = self.bar.get_or_insert_with(|| {
            let template = match self.limit {
                Some(_) => "{msg}{spinner} {human_pos} cycles, {percent}%, {eta} left",
                None => "{msg}{spinner} {human_pos} cycles; Ctrl+C stops",
            };
            let style = ProgressStyle::with_template(template).expect("the templates are valid");
            let message =
                if open_line.is_empty() { String::new() } else { format!("{open_line}\n") };
            let bar = ProgressBar::new(self.limit.unwrap_or(u64::MAX)).with_position(cycles);
            bar.reset_eta();
            bar.with_style(style).with_message(message)
        });
        bar.set_position(cycles);
    }

    fn hide(&mut self) {
        self.silent_since = Instant::now();
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.hide();
    }
}
