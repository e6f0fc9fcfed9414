//! One run of a program, from reset to its end.

use std::sync::Arc;

use hack_asm::debug::{DebugMap, Hook};
use hack_asm::{KEYBOARD, SCREEN};
use hack_source::Diagnostic;
use hack_vm::Program;
use hack_vm::interpreter::{Interpreter, LiveBlocks, Mode};

use crate::console::Console;
use crate::fault::{Cause, Fault, HEAP_FULL};
use crate::keys::{KeyLog, Keys, Press};
use crate::machine::{Machine, Pause, Tracer, Watch};
use crate::on_cpu::OnCpu;
use crate::on_vm::OnVm;
use crate::options::{Input, Options};
use crate::picture::Camera;
use crate::recording::{Recording, Setting};
use crate::repeat::{RepeatFinder, Sampler};
use crate::typist::Typist;

/// The cycles that `Sys.error` gets to show its code on the screen and halt.
const ERROR_CYCLES: u64 = 2_000_000;

/// How a session stands after a slice of cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    /// Nothing will change until [`Session::set_key`] changes the key.
    Idle,
    /// Nothing will change until [`Session::type_line`] is called.
    NeedsLine,
    /// [`Session::end`] tells how.
    Ended,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Halted,
    CycleLimit,
    KeysUsedUp,
    /// The program ran past its last instruction.
    PastEnd,
    /// The program waits for a key, and none is left.
    NoKey(Fault),
    Fault(Fault),
}

pub struct Session {
    machine: Box<dyn Machine>,
    options: Options,
    console: Console,
    log: KeyLog,
    typist: Typist,
    /// Whether a keystroke of the typist's is still to be read.
    typing: bool,
    repeats: RepeatFinder,
    sampler: Sampler,
    note: Option<Diagnostic>,
    noted_loop: bool,
    camera: Option<Camera>,
    status: Status,
    end: Option<End>,
    /// A call of `Sys.error` under way, and the cycle at which its time is up.
    dying: Option<(Fault, u64)>,
    warning: Option<Fault>,
    warned: bool,
    /// The cycle limit of a replay.
    last_cycle: Option<u64>,
}

impl Session {
    /// Runs a ROM on the CPU. With an empty map there is no console, and faults go unnoticed.
    pub fn on_cpu(rom: &[u16], map: Arc<DebugMap>, options: Options) -> Self {
        Self::new(Box::new(OnCpu::new(rom, map, options.engine)), options)
    }

    /// Runs VM code on the VM interpreter, where a command counts as a cycle and `Sys.wait` as its
    /// time at `clock_hz`.
    pub fn on_vm(
        program: &Program,
        clock_hz: u64,
        options: Options,
    ) -> Result<Self, Vec<Diagnostic>> {
        let mode = if options.strict { Mode::Checked } else { Mode::Run };
        Ok(Self::new(Box::new(OnVm(Interpreter::new(program, mode, clock_hz)?)), options))
    }

    fn new(machine: Box<dyn Machine>, mut options: Options) -> Self {
        let mut last_cycle = None;
        if let Input::Replay(recording) = &options.input {
            options.settings.splice(0..0, recording.settings.iter().copied());
            last_cycle =
                recording.cycles.filter(|_| recording.build == Some(machine.fingerprint()));
        }
        let mut session = Self {
            machine,
            options,
            console: Console::default(),
            log: KeyLog::default(),
            typist: Typist::default(),
            typing: false,
            repeats: RepeatFinder::default(),
            sampler: Sampler::default(),
            note: None,
            noted_loop: false,
            camera: None,
            status: Status::Running,
            end: None,
            dying: None,
            warning: None,
            warned: false,
            last_cycle,
        };
        session.start();
        session
    }

    /// Starts the program again, and its recording and animation with it.
    pub fn reset(&mut self) {
        self.machine.reset();
        self.console.reset();
        self.repeats.forget();
        (self.sampler, self.note, self.noted_loop) = (Sampler::default(), None, false);
        (self.log, self.typing) = (KeyLog::default(), false);
        (self.status, self.end, self.dying) = (Status::Running, None, None);
        self.start();
    }

    fn start(&mut self) {
        let mut held = 0;
        for &Setting { address, value } in &self.options.settings {
            if address == KEYBOARD {
                held = value;
            } else {
                self.machine.set_ram(address, value);
            }
        }
        match &self.options.input {
            Input::Keys(keys) | Input::Replay(Recording { keys, .. }) => self.play(keys.clone()),
            Input::Live | Input::Text { .. } => self.hold(held),
        }
        self.camera = self.options.film_at_hz.map(|hertz| Camera::new(self.screen(), hertz));
    }

    /// Runs up to `cycles` more cycles.
    pub fn run(&mut self, cycles: u64) -> Status {
        self.run_traced(cycles, false, &mut ())
    }

    /// As [`Session::run`], but with `until_key_read` only until the keyboard has been read. The
    /// tracer is not used on the VM interpreter.
    pub fn run_traced(
        &mut self,
        cycles: u64,
        until_key_read: bool,
        tracer: &mut dyn Tracer,
    ) -> Status {
        let (slice_end, reads) = (self.cycles().saturating_add(cycles), self.key_reads());
        while self.status == Status::Running {
            let now = self.cycles();
            let deadline = self.dying.as_ref().map(|(_, deadline)| *deadline);
            let limit =
                [self.options.cycle_limit, self.last_cycle, deadline].into_iter().flatten().min();
            if limit.is_some_and(|limit| now >= limit) {
                self.finish(End::CycleLimit);
            } else if now >= slice_end || until_key_read && self.key_reads() > reads {
                break;
            } else {
                let frame = self.camera.as_ref().map(|camera| camera.deadline(now));
                let sample = self.sample();
                let until = [limit, frame, sample].into_iter().flatten().fold(slice_end, u64::min);
                let pause = self.machine.run(until - now, self.watch(until_key_read), tracer);
                if let Some(camera) = &mut self.camera {
                    let screen = &self.machine.ram()[usize::from(SCREEN)..];
                    camera.look(screen, self.machine.cycles(), matches!(pause, Pause::KeyRead));
                }
                self.act_on(pause, until, tracer);
            }
        }
        self.status
    }

    /// Looks for an endless loop in a run that nothing else would end, and gives the cycle of the
    /// next look.
    fn sample(&mut self) -> Option<u64> {
        if matches!(self.options.input, Input::Live) || self.options.cycle_limit.is_some() {
            return None;
        }
        if self.sampler.finds_round(&*self.machine) {
            self.note = self.machine.stuck_note(&self.options.loops, false);
            self.noted_loop = self.note.is_some();
        }
        self.sampler.next_cycle()
    }

    fn watch(&self, until_key_read: bool) -> Watch {
        let frame_due = self.camera.as_ref().is_some_and(|camera| camera.is_due(self.cycles()));
        Watch {
            key_reads: until_key_read || frame_due || self.may_starve(),
            wild_addresses: !self.warned || self.machine.is_compiled(),
            idle_loops: true,
        }
    }

    /// Whether only the program's asking for a character could bring another key, and nothing but
    /// the program can end the run.
    fn may_starve(&self) -> bool {
        matches!(self.options.input, Input::Text { .. })
            && !self.typing
            && self.options.cycle_limit.is_none()
    }

    fn act_on(&mut self, pause: Pause, until: u64, tracer: &mut dyn Tracer) {
        let takes_text = matches!(self.options.input, Input::Text { .. });
        match pause {
            Pause::Limit => {}
            Pause::Called(hook, arguments) => self.called(hook, arguments),
            Pause::Fault(cause) => self.finish(End::Fault(self.fault(cause))),
            Pause::Wild(address) => self.wild_address(address),
            Pause::KeyRead => {
                if self.may_starve()
                    && self.repeats.repeats(self.machine.registers(), self.machine.ram())
                {
                    self.starve();
                }
            }
            Pause::KeysUsedUp if self.typing => self.hold(0),
            Pause::KeysUsedUp if takes_text => self.finish(End::NoKey(self.fault(Cause::NoKey))),
            Pause::KeysUsedUp => self.finish(End::KeysUsedUp),
            Pause::PastEnd => {
                self.note = Some(self.machine.past_end_note());
                self.finish(End::PastEnd);
            }
            Pause::WaitingForKey if !takes_text => self.idle(until, tracer),
            Pause::WaitingForKey if self.may_starve() => self.starve(),
            Pause::WaitingForKey => {
                self.skip_to_limit(tracer);
                self.finish(End::NoKey(self.fault(Cause::NoKey)));
            }
            Pause::Halted => {
                if !self.noted_loop {
                    self.note = self.machine.stuck_note(&self.options.loops, true);
                }
                self.skip_to_limit(tracer);
                self.finish(End::Halted);
            }
        }
    }

    fn called(&mut self, hook: Hook, [first, second]: [u16; 2]) {
        match hook {
            Hook::Halt => self.finish(End::Halted),
            Hook::Error if self.dying.is_none() => {
                let fault = self.fault(Cause::SysError(first as i16));
                self.dying = Some((fault, self.cycles().saturating_add(ERROR_CYCLES)));
            }
            Hook::ReadChar if matches!(self.options.input, Input::Text { .. }) => self.type_key(),
            Hook::Error | Hook::ReadChar => {}
            _ if self.is_shown_already() => {}
            Hook::PrintChar => self.console.print(first),
            Hook::Println => self.console.new_line(),
            Hook::BackSpace => self.console.backspace(),
            Hook::MoveCursor => self.console.move_cursor(first, second),
        }
    }

    /// An `Output` class may build one of its functions on another, and only the outermost counts.
    fn is_shown_already(&self) -> bool {
        let echoed = matches!(self.options.input, Input::Text { echoed: true, .. });
        let verdict = self.machine.callers().find_map(|function| match Hook::of(function) {
            Some(Hook::PrintChar | Hook::Println | Hook::BackSpace | Hook::MoveCursor) => {
                Some(true)
            }
            Some(Hook::ReadChar) => echoed.then_some(true),
            // An error's code is new text, even if `Output` itself raised it.
            Some(Hook::Error | Hook::Halt) => Some(false),
            None => (function == "Output.init").then_some(true),
        });
        verdict.unwrap_or(false)
    }

    fn wild_address(&mut self, address: u16) {
        if self.options.strict {
            self.finish(End::Fault(self.fault(Cause::WildAddress(address))));
        } else if self.machine.is_compiled() && (address as i16) < 0 {
            // A negative address wraps round onto live RAM, which Jack code never means to do.
            let help = "the cause may be earlier, such as a call through null; \
                        `hack run --check` stops at its line";
            self.finish(End::Fault(self.fault(Cause::WildAddress(address)).with_help(help)));
        } else if !self.warned {
            let fault = self.fault(Cause::WildAddress(address));
            let help =
                "the run goes on as on the hardware, with no further warning; `--check` stops here";
            (self.warning, self.warned) = (Some(fault.into_warning(help)), true);
        }
    }

    /// The program polls for ever. A `readLine` that does not call `readChar` still gets its text.
    fn starve(&mut self) {
        if self.machine.backtrace().iter().any(|call| call.function.starts_with("Keyboard.read")) {
            self.type_key();
        } else {
            self.finish(End::NoKey(self.fault(Cause::NoKey)));
        }
    }

    fn type_key(&mut self) {
        match self.typist.next_stroke() {
            Some(stroke) => {
                self.play(stroke);
                self.typing = true;
            }
            // The program goes on to its next keyboard read, so that its cursor is on the screen.
            None if self.typist.finished => self.play(Keys::default()),
            None => self.status = Status::NeedsLine,
        }
    }

    /// A film and a last cycle, too, need the time that a person takes over a key to pass.
    fn idle(&mut self, until: u64, tracer: &mut dyn Tracer) {
        if self.options.is_recorded || self.camera.is_some() || self.options.cycle_limit.is_some() {
            self.skip_to(until, tracer);
        } else {
            self.status = Status::Idle;
        }
    }

    fn skip_to_limit(&mut self, tracer: &mut dyn Tracer) {
        if let Some(limit) = self.options.cycle_limit.filter(|_| self.machine.skips_idle_loops()) {
            self.skip_to(limit, tracer);
        }
    }

    /// Goes round an idle loop, which the CPU does at no cost and to the exact state.
    fn skip_to(&mut self, cycle: u64, tracer: &mut dyn Tracer) {
        let watch = Watch { key_reads: false, wild_addresses: false, idle_loops: false };
        self.machine.run(cycle.saturating_sub(self.cycles()), watch, tracer);
    }

    fn fault(&self, cause: Cause) -> Fault {
        let live = if cause == Cause::SysError(HEAP_FULL) { self.live_blocks() } else { None };
        Fault::new(cause, self.machine.backtrace(), live)
    }

    fn finish(&mut self, end: End) {
        self.end = Some(self.dying.take().map_or(end, |(fault, _)| End::Fault(fault)));
        self.status = Status::Ended;
    }

    fn hold(&mut self, code: u16) {
        self.machine.hold_key(code);
        self.offer(Press { code, reads: u64::MAX }.into());
    }

    fn play(&mut self, keys: Keys) {
        self.machine.play_keys(&keys);
        self.offer(keys);
    }

    fn offer(&mut self, keys: Keys) {
        self.log.offer(self.machine.key_reads(), keys);
        if !self.options.is_recorded {
            self.log.forget_read();
        }
        self.repeats.forget();
        self.typing = false;
    }

    /// Holds a key down (0 for none). It has no effect unless the input is [`Input::Live`].
    pub fn set_key(&mut self, code: u16) {
        if matches!(self.options.input, Input::Live) && code != self.key() {
            self.hold(code);
            if self.status == Status::Idle {
                self.status = Status::Running;
            }
        }
    }

    /// Answers [`Status::NeedsLine`]. An empty line, without even a line break, ends the text.
    pub fn type_line(&mut self, line: &[u8]) {
        let (Status::NeedsLine, Input::Text { as_typed, echoed }) =
            (self.status, &self.options.input)
        else {
            return;
        };
        self.typist.add_line(line, *as_typed);
        if *echoed && line.ends_with(b"\n") {
            self.console.forget_line();
        }
        self.status = Status::Running;
        self.type_key();
    }

    pub fn end(&self) -> Option<&End> {
        self.end.as_ref()
    }

    pub fn cycles(&self) -> u64 {
        self.machine.cycles()
    }

    /// How often the keyboard has been read.
    pub fn key_reads(&self) -> u64 {
        self.machine.key_reads()
    }

    /// What the next keyboard read would give.
    pub fn key(&self) -> u16 {
        self.log.upcoming(self.key_reads())
    }

    /// Words 0 to 24575.
    pub fn ram(&self) -> &[u16] {
        self.machine.ram()
    }

    /// The screen's 8,192 words.
    pub fn screen(&self) -> &[u16] {
        &self.ram()[usize::from(SCREEN)..]
    }

    pub fn console(&mut self) -> &mut Console {
        &mut self.console
    }

    /// Whether finished lines or a message wait to be taken.
    pub fn has_news(&self) -> bool {
        self.console.has_lines() || self.warning.is_some() || self.note.is_some()
    }

    /// The heap's blocks by the call that made them, if memory is checked.
    pub fn live_blocks(&self) -> Option<Vec<LiveBlocks>> {
        self.machine.live_blocks()
    }

    /// The first use of a wild address, once.
    pub fn take_warning(&mut self) -> Option<Fault> {
        self.warning.take()
    }

    /// That the program is stuck in a loop or has run past its end, once.
    pub fn take_note(&mut self) -> Option<Diagnostic> {
        self.note.take()
    }

    /// Whether a replay is of another build, and so ends with its keys and not on its last cycle.
    pub fn replays_another_build(&self) -> bool {
        matches!(&self.options.input, Input::Replay(recording) if recording.cycles != self.last_cycle)
    }

    /// The run so far, if [`Options::is_recorded`].
    pub fn recording(&self) -> Recording {
        // A run that ended by itself does so again, and its last cycle must not cut that short.
        let cut_short =
            matches!(self.end, None | Some(End::CycleLimit | End::KeysUsedUp | End::NoKey(_)));
        Recording {
            build: Some(self.machine.fingerprint()),
            cycles: cut_short.then(|| self.cycles()),
            settings: self.options.settings.clone(),
            keys: self.log.read(self.key_reads()),
        }
    }

    /// Ends the animation, if one was asked for, and gives it as a GIF file.
    pub fn take_gif(&mut self) -> Option<Vec<u8>> {
        Some(self.camera.take()?.finish(self.screen(), self.cycles()))
    }
}
