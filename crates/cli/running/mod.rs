//! A run as the user sees it: its input, its text and messages, and the files that it leaves.

pub mod debugging;
mod devices;
mod headless;
mod transcript;
mod watcher;
#[cfg(feature = "window")]
mod window;
mod wishes;

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hack_driver::Executable;
use hack_machine::{Engine, Tracer};
use hack_platform::{USABLE_POINTERS, os};
use hack_run::{End, FaultReport, Input, PlacedWords, Recording, Session, Setting, ToldLines};
use hack_source::{MAX_FILE_BYTES, Severity};

use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, CheckFlags, RunFlags};
use crate::link::Connection;
use crate::target::Loaded;
use crate::terminal::Stream;
use crate::{files, interrupt, terminal};

use devices::Tray;
use transcript::Transcript;
pub use watcher::Watcher;
pub use wishes::Wishes;

/// How to run a program.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub flags: &'a RunFlags,
    pub clock_hz: u64,
    /// Whether to check the use of memory.
    pub check: bool,
    /// Whether to list the heap's live blocks at the end of a checked run.
    pub live_blocks: bool,
    /// Whether a checked run carries on after a fault.
    pub keeps_going: bool,
    /// Whether a debugger has stdin, and gives the keys of a headless run.
    pub is_debugged: bool,
    /// Where the program's text and the `--dump` lines go.
    pub stream: Stream,
}

impl<'a> Plan<'a> {
    pub fn new(flags: &'a RunFlags, build: &BuildFlags) -> Self {
        let stream =
            if flags.files().any(files::is_stdout) { Stream::Stderr } else { Stream::Stdout };
        let (check, live_blocks, keeps_going, is_debugged) = Default::default();
        Self { flags, clock_hz: build.clock, check, live_blocks, keeps_going, is_debugged, stream }
    }

    pub fn checked(self, flags: CheckFlags) -> Self {
        let CheckFlags { check, live_blocks, keep_going, .. } = flags;
        let check = check || live_blocks || keep_going;
        Self { check, live_blocks, keeps_going: keep_going, ..self }
    }

    /// Refuses outputs that could not be written, or would replace what the run reads. The
    /// caller may have more of both.
    pub fn check_outputs<'b>(
        &'b self,
        loaded: &'b Loaded,
        more_outputs: impl IntoIterator<Item = &'b Path>,
        more_inputs: Option<&'b Path>,
    ) -> Result {
        let stdin = self.flags.headless.then_some(Path::new("/dev/stdin"));
        let others = [self.flags.replay.as_deref(), stdin, more_inputs].into_iter().flatten();
        let inputs = loaded.inputs.iter().chain(&loaded.chips).map(PathBuf::as_path);
        files::check_outputs(self.flags.files().chain(more_outputs), inputs.chain(others))
    }

    /// The course's VM files of project 7 count on a script for their segments.
    fn first_settings(&self, program: &Executable) -> impl Iterator<Item = Setting> + use<> {
        let is_bare = |code: &hack_vm::Program| {
            !code.modules.iter().flat_map(|module| module.functions()).any(|it| it.0 == os::INIT)
        };
        let needs_them = self.is_debugged && matches!(program, Executable::Vm(it) if is_bare(it));
        let pointers = needs_them.then_some(USABLE_POINTERS).into_iter();
        pointers.flatten().map(|(pointer, value)| Setting::of_register(pointer, value))
    }

    fn input(&self, replay: Option<Recording>) -> Input {
        match (&self.flags.keys, replay) {
            (Some(list), _) => Input::Keys(list.keys(self.flags.as_typed)),
            (_, Some(recording)) => Input::Replay(recording.into()),
            _ if self.flags.headless && !self.is_debugged => Input::Text {
                as_typed: self.flags.as_typed,
                echoed: io::stdin().is_terminal() && self.stream.is_terminal(),
            },
            _ => Input::Live,
        }
    }
}

/// A file to write, with its bytes.
pub type Output<'a> = (&'a Path, Vec<u8>);

/// What a tracer has to show for a run.
#[derive(Default)]
pub struct Reports<'a> {
    pub files: Vec<Output<'a>>,
    /// To follow the program's own.
    pub text: String,
}

/// Writes and prints what a run leaves.
type Conclusion<'c, 'a, T> = &'c dyn Fn(&mut Run<'a>, &T) -> Result;

pub struct Run<'a> {
    pub loaded: Loaded,
    pub session: Session,
    plan: Plan<'a>,
    words: PlacedWords,
    transcript: Transcript,
    tray: Tray,
    told: ToldLines,
    /// A program that `--watch` has built again takes it over.
    link: Option<Rc<Connection>>,
}

impl<'a> Run<'a> {
    pub fn start(loaded: Loaded, plan: Plan<'a>) -> Result<Self> {
        Self::start_with(loaded, plan, None)
    }

    fn start_with(
        mut loaded: Loaded,
        plan: Plan<'a>,
        mut link: Option<Rc<Connection>>,
    ) -> Result<Self> {
        let flags = plan.flags;
        plan.check_outputs(&loaded, None, None)?;
        let Wishes { replay, words } = loaded.take_wishes(flags)?;
        let words = words.place(&loaded.code).map_err(Failure::Error)?;
        let (input, mut devices) = (plan.input(replay), devices::setup(&plan, loaded.built_in)?);
        if let Some(setup) = devices.as_mut().filter(|_| flags.replay.is_none()) {
            if link.is_none() {
                link = Connection::open(&flags.devices)?.map(Rc::new);
            }
            setup.wire = link.as_ref().map(|link| link.wire.clone());
        }
        // Native code would be thrown away at each change of a debugger's breakpoints.
        let options = hack_run::Options {
            input,
            devices,
            engine: if flags.no_jit || plan.is_debugged {
                Engine::Interpreter
            } else {
                Engine::Jit
            },
            processor: loaded.processor.take(),
            cycle_limit: flags.cycles,
            settings: plan.first_settings(&loaded.code).chain(words.settings.clone()).collect(),
            strict: plan.check,
            keeps_going: plan.keeps_going,
            is_recorded: flags.record.is_some(),
            is_filmed: flags.gif.is_some(),
            clock_hz: plan.clock_hz,
            loops: loaded.loops.clone(),
        };
        let session = Session::new(&loaded.code, options).map_err(|errors| {
            terminal::report(&errors, &loaded.build.sources);
            Failure::Reported
        })?;
        if session.replays_another_build() {
            terminal::note(
                "the recording is of another build, so the replay ends when its keys are used up",
            );
        }
        let transcript = Transcript::new(plan.stream, flags.quiet);
        let (tray, told) = (Tray::new(), ToldLines::default());
        Ok(Self { loaded, session, plan, words, transcript, tray, told, link })
    }

    /// Runs the program to its end, or until it is interrupted or its window or stdout is closed.
    /// However it ends, what the flags ask for is written.
    pub fn complete(&mut self, watcher: Option<&mut Watcher<'_>>) -> Result {
        self.trace(&mut (), watcher, |(), _| Reports::default())
    }

    /// As [`Run::complete`], with the `reports` of a tracer too.
    pub fn trace<T: Tracer>(
        &mut self,
        tracer: &mut T,
        watcher: Option<&mut Watcher<'_>>,
        reports: impl Fn(&T, &Loaded) -> Reports<'a>,
    ) -> Result {
        let conclude = |run: &mut Self, tracer: &T| run.conclude(reports(tracer, &run.loaded));
        interrupt::deferred(|| {
            if !self.plan.flags.headless {
                return window::drive(self, tracer, watcher, &conclude);
            }
            let driven = headless::drive(self, tracer, watcher);
            Failure::worse(conclude(self, tracer), driven)
        })
    }

    /// The files come first, since stdout may block or have no reader.
    fn conclude(&mut self, reports: Reports<'a>) -> Result {
        let mut outputs = self.outputs();
        outputs.extend(reports.files);
        let written = files::write_all(outputs.iter().map(|(path, bytes)| (*path, &bytes[..])));
        self.hang_up();
        let told = interrupt::at_once(|| [self.finish(), self.plan.stream.write(&reports.text)]);
        told.into_iter().fold(written, Failure::worse)
    }

    fn hang_up(&mut self) {
        if let Some(link) = self.link.take() {
            link.hang_up();
        }
    }

    fn outputs(&mut self) -> Vec<Output<'a>> {
        let flags = self.plan.flags;
        let contents = [
            flags.screenshot.as_deref().map(|path| (path, self.session.screenshot())),
            flags.record.as_deref().map(|path| (path, self.recording().into())),
            flags.gif.as_deref().zip(self.session.take_gif()),
        ];
        let of_devices = self.session.devices().map(|it| devices::outputs(&flags.devices, it));
        contents.into_iter().flatten().chain(of_devices.unwrap_or_default()).collect()
    }

    fn input_so_far(&self) -> Recording {
        let mut recording = self.session.recording();
        recording.statics.clone_from(&self.words.statics);
        recording
    }

    fn recording(&self) -> String {
        let text = self.input_so_far().to_string();
        if text.len() > MAX_FILE_BYTES {
            let most = MAX_FILE_BYTES >> 20;
            terminal::warning(format!("the recording is over {most} MiB, too long to be replayed"));
        }
        text
    }

    /// Prints what is left to print, and gives the run's outcome.
    fn finish(&mut self) -> Result {
        let flags = self.plan.flags;
        let printed = self.transcript.close(self.session.console()).and_then(|()| self.dump());
        self.list_live_blocks();
        match self.session.end() {
            Some(End::Fault(_)) => Err(Failure::Reported),
            _ if self.session.has_passed_fault() => Err(Failure::Reported),
            _ if self.has_read_all_text() => printed,
            Some(End::NoKey(_)) if flags.cycles.is_none() => Err(Failure::Reported),
            _ => printed,
        }
    }

    /// The end of stdin is a way to quit a program of ours that reads it.
    fn has_read_all_text(&self) -> bool {
        let Some(End::NoKey(report)) = self.session.end() else { return false };
        self.loaded.built_in.is_some()
            && report.backtrace.iter().any(|call| call.function.starts_with(os::READ_PREFIX))
    }

    fn list_live_blocks(&self) {
        let is_listed =
            matches!(self.session.end(), Some(End::Fault(it)) if it.live_blocks.is_some());
        if self.plan.live_blocks
            && !is_listed
            && let Some(groups) = self.session.machine().live_blocks()
        {
            terminal::say(hack_run::live_blocks_table(&groups, &self.loaded.build.sources));
        }
    }

    fn dump(&self) -> Result {
        self.plan.stream.write(&self.words.dump(self.session.machine()))
    }

    /// Passes on what the last slice of the run has printed and found.
    fn relay(&mut self) -> Result {
        let has_ended = self.session.end().is_some();
        let printer = self.session.devices().and_then(|devices| devices.printer.as_ref());
        if let Some((path, printer)) = self.plan.flags.devices.printer.as_ref().zip(printer) {
            self.tray.update(path, printer, has_ended);
        }
        let mut printed = self.transcript.update(self.session.console());
        while let Some(finding) = self.session.take_finding() {
            let build = &self.loaded.build;
            if !self.told.is_news(&finding, &build.sources, |file| build.is_users(file)) {
                continue;
            }
            printed = printed.and_then(|()| self.transcript.hide_open_line());
            self.tell(&finding);
        }
        for note in self.link.iter().flat_map(|link| link.tend()) {
            printed = printed.and_then(|()| self.transcript.hide_open_line());
            terminal::note(note);
        }
        if !has_ended && let Some(note) = self.session.take_note() {
            printed = printed.and_then(|()| self.transcript.hide_open_line());
            terminal::report(&[note], &self.loaded.build.sources);
        }
        printed
    }

    /// Says how the run has ended, unless that goes without saying.
    fn announce_end(&mut self) -> Result {
        let closed = self.transcript.close(self.session.console());
        match self.session.end() {
            _ if self.has_read_all_text() => {}
            Some(End::NoKey(fault)) if self.plan.flags.cycles.is_some() => {
                let mut note = fault.clone();
                (note.diagnostic.severity, note.backtrace) = (Severity::Note, Vec::new());
                self.tell(&note);
            }
            Some(End::Fault(fault) | End::NoKey(fault)) => self.tell(fault),
            Some(End::NoReply(operation)) => terminal::note(format!(
                "the replay ends after {} cycles: the recording has no reply to this `{}` request",
                self.session.machine().cycles(),
                operation.name()
            )),
            Some(End::RecordingFull) => {
                terminal::note("the run ends here: a recording can hold no more replies");
            }
            Some(End::Halted | End::PastEnd | End::CycleLimit | End::KeysUsedUp) | None => {}
        }
        terminal::report(self.session.take_note().as_slice(), &self.loaded.build.sources);
        closed
    }

    fn tell(&self, fault: &FaultReport) {
        let (build, mut fault) = (&self.loaded.build, fault.clone());
        let is_users = |file| build.is_users(file);
        fault.find_values(self.loaded.source(), is_users, || self.input_so_far());
        terminal::say(fault.render(&build.sources, is_users, terminal::colour()));
    }
}

/// Runs the program again after each change, until the user has had enough.
pub fn watch(plan: Plan<'_>, mut watcher: Watcher<'_>) -> Result {
    let mut loaded = watcher.first()?;
    loop {
        match Run::start(loaded, plan)?.complete(Some(&mut watcher)) {
            Ok(()) | Err(Failure::Reported) if plan.flags.headless && !interrupt::is_pending() => {
                loaded = watcher.next()
            }
            outcome => return outcome,
        }
    }
}

pub use window::window_keys;

#[cfg(not(feature = "window"))]
mod window {
    use super::{Conclusion, Failure, Result, Run, Watcher};

    pub fn drive<'a, T>(
        _: &mut Run<'a>,
        _: &mut T,
        _: Option<&mut Watcher<'_>>,
        _: Conclusion<'_, 'a, T>,
    ) -> Result {
        Err(no_window())
    }

    pub fn no_window() -> Failure {
        Failure::Error("this build of `hack` has no window; run with `--headless`".into())
    }

    pub fn window_keys() -> String {
        "This build has no window; run with `--headless`.".into()
    }
}
