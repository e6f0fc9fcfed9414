//! One run of a program, from reset to its end.

use hack_devices::{Devices, Palette};
use hack_driver::Executable;
use hack_machine::{Cpu, Machine, Mode, Stop, StopAt, Tracer, Vm};
use hack_platform::os;
use hack_source::Diagnostic;

use crate::ending::Ending;
use crate::faults::Faults;
use crate::keyboard::Keyboard;
use crate::observer::{End, Leg, Observer, Verdict};
use crate::picture::{Camera, png};
use crate::port::Port;
use crate::recording::MOST_INPUT_CHANGES;
use crate::{Console, FaultReport, Input, Options, Recording, Setting};

/// Those of a user's CPU, which take some milliseconds.
const OPERATIONS_A_SLICE: u64 = 1 << 23;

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

struct Observers {
    keyboard: Keyboard,
    console: Console,
    faults: Faults,
    ending: Ending,
    camera: Option<Camera>,
    /// Last, since it may move the machine on.
    port: Option<Port>,
}

impl Observers {
    fn each(&mut self) -> impl Iterator<Item = &mut dyn Observer> {
        let Self { keyboard, console, faults, ending, camera, port } = self;
        let always: [&mut dyn Observer; 4] = [keyboard, console, faults, ending];
        let optional = [camera.as_mut().map(|it| it as _), port.as_mut().map(|it| it as _)];
        always.into_iter().chain(optional.into_iter().flatten())
    }
}

pub struct Session {
    machine: Box<dyn Machine>,
    observers: Observers,
    settings: Vec<Setting>,
    cycle_limit: Option<u64>,
    /// The cycle limit of a replay.
    last_cycle: Option<u64>,
    /// A user's CPU may be slow, and the caller must still get to look round.
    longest_slice: u64,
    /// Whether cycles pass while a person takes time over a key.
    keeps_time: bool,
    status: Status,
    end: Option<End>,
}

impl Session {
    /// Runs a ROM on the CPU, and VM code on the VM interpreter.
    pub fn new(program: &Executable, options: Options) -> Result<Self, Vec<Diagnostic>> {
        let Options { input, cycle_limit, mut settings, strict, clock_hz, .. } = options;
        let mode = if strict { Mode::Checked } else { Mode::Run };
        let mut machine: Box<dyn Machine> = match program {
            Executable::Vm(program) => Box::new(Vm::new(program, mode, clock_hz)?),
            Executable::Rom(rom) => {
                let cpu = match &options.processor {
                    Some(processor) => Cpu::with_processor(&rom.words, processor, options.engine),
                    None => Cpu::with_engine(&rom.words, options.engine),
                };
                Box::new(cpu.with_map(rom.map.clone()))
            }
        };
        if options.is_recorded {
            machine.input_mut().keep_past();
        } else {
            machine.input_mut().keep_past_up_to(MOST_INPUT_CHANGES);
        }
        let mut last_cycle = None;
        if let Input::Replay(recording) = &input {
            settings.splice(0..0, recording.settings.iter().copied());
            last_cycle =
                recording.cycles.filter(|_| recording.build == Some(machine.fingerprint()));
        }
        let is_unbounded = !matches!(input, Input::Live) && cycle_limit.is_none();
        let port = options.devices.map(Devices::new).and_then(|devices| {
            let recorded = match &input {
                Input::Replay(recording) => Some(recording.replies.clone()?),
                _ => None,
            };
            Some(Port::new(devices, recorded, is_unbounded))
        });
        let may_read_clock = port.is_some() && makes_requests(program);
        let observers = Observers {
            port,
            console: Console::new(matches!(input, Input::Text { echoed: true, .. })),
            keyboard: Keyboard::new(input, cycle_limit.is_some()),
            faults: Faults::new(strict, options.keeps_going),
            ending: Ending::new(options.loops, is_unbounded),
            camera: options.is_filmed.then(|| Camera::new(machine.screen(), clock_hz)),
        };
        let keeps_time =
            options.is_recorded || options.is_filmed || cycle_limit.is_some() || may_read_clock;
        let operations = options.processor.map(|it| it.cycle.ops().len() as u64);
        let longest_slice = operations.map_or(u64::MAX, |it| OPERATIONS_A_SLICE / it.max(1));
        let (status, end) = (Status::Running, None);
        let mut session = Self {
            machine,
            observers,
            settings,
            cycle_limit,
            last_cycle,
            longest_slice,
            keeps_time,
            status,
            end,
        };
        session.start();
        Ok(session)
    }

    /// Starts the program again, and its recording and animation with it.
    pub fn reset(&mut self) {
        self.machine.reset();
        self.machine.input_mut().hold(0);
        (self.status, self.end) = (Status::Running, None);
        self.start();
    }

    fn start(&mut self) {
        self.settings.iter().for_each(|setting| setting.apply(&mut *self.machine));
        self.observers.each().for_each(|observer| observer.start(&mut *self.machine));
    }

    /// Runs up to `cycles` more cycles; with `until_key_read`, only until the keyboard is read. It
    /// also returns at a breakpoint or a watched word, and after work on the disk, of which a slice
    /// could hold hours.
    pub fn run(&mut self, cycles: u64, until_key_read: bool, tracer: &mut dyn Tracer) -> Status {
        let slice_end = self.machine.cycles().saturating_add(cycles.min(self.longest_slice));
        let reads = self.machine.input().reads();
        while self.status == Status::Running {
            let now = self.machine.cycles();
            let deadline = self.observers.faults.dying.as_ref().map(|(_, deadline)| *deadline);
            let limit = [self.cycle_limit, self.last_cycle, deadline].into_iter().flatten().min();
            if limit.is_some_and(|limit| now >= limit) {
                self.finish(End::CycleLimit);
            } else if now >= slice_end || until_key_read && self.machine.input().reads() > reads {
                break;
            } else {
                let until = slice_end.min(limit.unwrap_or(u64::MAX));
                let stop_at = StopAt { key_read: until_key_read, ..StopAt::default() };
                let is_trapped = self.run_leg(Leg { until, stop_at }, tracer);
                let port = self.observers.port.as_mut();
                if port.is_some_and(|it| std::mem::take(&mut it.was_slow)) || is_trapped {
                    break;
                }
            }
        }
        self.status
    }

    /// Tells whether it has ended at a breakpoint or a watched word.
    fn run_leg(&mut self, mut leg: Leg, tracer: &mut dyn Tracer) -> bool {
        let machine = &mut *self.machine;
        self.observers.each().for_each(|observer| observer.prepare(machine, &mut leg));
        machine.set_stop_at(leg.stop_at);
        if let Some(port) = &mut self.observers.port {
            port.leg = Some(leg).filter(|_| !tracer.hears_every_turn());
            self.keeps_time |= port.is_used;
            self.observers.camera.iter_mut().for_each(|it| it.palette = port.devices.palette);
        }
        let cycles = leg.until - machine.cycles();
        let stop = tracer.run(machine, cycles);
        if let (Stop::Request(request), Some(port)) = (&stop, &self.observers.port) {
            self.observers.keyboard.is_request_in_vain = port.is_in_vain(request.operation);
        }
        let is_trapped = matches!(stop, Stop::Breakpoint | Stop::Written(_));
        // All hear of a stop, and at most one has a verdict on it.
        let verdicts = self.observers.each().map(|observer| observer.observe(machine, &stop));
        match verdicts.fold(None, Option::or) {
            None => {}
            Some(Verdict::NeedsLine) => self.status = Status::NeedsLine,
            Some(Verdict::Idle) if self.keeps_time => self.idle_until(leg.until, tracer),
            Some(Verdict::Idle) => self.status = Status::Idle,
            Some(Verdict::End(end)) => {
                if let (Stop::Halted | Stop::WaitingForKey, Some(limit)) = (stop, self.cycle_limit)
                {
                    self.idle_until(limit, tracer);
                }
                self.finish(end);
            }
        }
        is_trapped
    }

    /// Goes round an idle loop, which the CPU does at no cost and to the exact state.
    fn idle_until(&mut self, cycle: u64, tracer: &mut dyn Tracer) {
        if let Some(cpu) = self.machine.as_cpu() {
            cpu.stop_at = StopAt { hooks: true, past_end: true, ..StopAt::default() };
            let cycles = cycle.saturating_sub(cpu.cycles());
            tracer.run(cpu, cycles);
        }
    }

    fn finish(&mut self, end: End) {
        let dying = self.observers.faults.dying.take();
        self.end = Some(dying.map_or(end, |(report, _)| End::Fault(report)));
        self.status = Status::Ended;
    }

    /// Takes back the run's end or its wait, for a machine that has been changed from outside.
    pub fn carry_on(&mut self) {
        (self.status, self.end, self.observers.faults.dying) = (Status::Running, None, None);
    }

    /// Whether the keys are a person's, and not those of a list, a recording or a text.
    pub fn is_live(&self) -> bool {
        matches!(self.observers.keyboard.input, Input::Live)
    }

    /// Holds a key down (0 for none). It has no effect unless the input is [`Input::Live`].
    pub fn set_key(&mut self, code: u16) {
        if self.is_live() && code != self.machine.input().key() {
            self.machine.input_mut().hold(code);
            if self.status == Status::Idle {
                self.status = Status::Running;
            }
        }
    }

    /// Answers [`Status::NeedsLine`]. An empty line, without even a line break, ends the text.
    pub fn type_line(&mut self, line: &[u8]) {
        let Observers { keyboard, console, .. } = &mut self.observers;
        let (Status::NeedsLine, &Input::Text { as_typed, echoed }) = (self.status, &keyboard.input)
        else {
            return;
        };
        keyboard.add_line(line, as_typed);
        if echoed && line.ends_with(b"\n") {
            console.forget_line();
        }
        if keyboard.type_key(&mut *self.machine).is_none() {
            self.status = Status::Running;
        }
    }

    pub fn machine(&self) -> &dyn Machine {
        &*self.machine
    }

    /// The observers hear nothing of what is done to it.
    pub fn machine_mut(&mut self) -> &mut dyn Machine {
        &mut *self.machine
    }

    /// None if requests go unanswered.
    pub fn devices(&mut self) -> Option<&mut Devices> {
        self.observers.port.as_mut().map(|port| &mut port.devices)
    }

    pub fn palette(&self) -> Palette {
        self.observers.port.as_ref().map_or_else(Palette::default, |port| port.devices.palette)
    }

    /// The screen as a PNG file.
    pub fn screenshot(&self) -> Vec<u8> {
        png(self.machine.screen(), self.palette())
    }

    pub fn end(&self) -> Option<&End> {
        self.end.as_ref()
    }

    pub fn console(&mut self) -> &mut Console {
        &mut self.observers.console
    }

    /// Whether finished lines or a message wait to be taken.
    pub fn has_news(&self) -> bool {
        let Observers { console, faults, ending, .. } = &self.observers;
        console.has_lines() || !faults.findings.is_empty() || ending.note.is_some()
    }

    /// The next warning, or fault that the run has gone on from, once.
    pub fn take_finding(&mut self) -> Option<FaultReport> {
        self.observers.faults.findings.pop_front()
    }

    /// Whether the run has gone on from a fault.
    pub fn has_passed_fault(&self) -> bool {
        self.observers.faults.has_passed_fault
    }

    /// That the program is stuck in a loop or has run past its end, once.
    pub fn take_note(&mut self) -> Option<Diagnostic> {
        self.observers.ending.note.take()
    }

    /// Whether a replay is of another build, and so ends with its keys and not on its last cycle.
    pub fn replays_another_build(&self) -> bool {
        let input = &self.observers.keyboard.input;
        matches!(input, Input::Replay(recording) if recording.cycles != self.last_cycle)
    }

    /// The run so far; of a long one that is not [`Options::is_recorded`], only its start.
    pub fn recording(&self) -> Recording {
        Recording::of(self.machine(), &self.settings, self.end())
    }

    /// Ends the animation, if one was asked for, and gives it as a GIF file.
    pub fn take_gif(&mut self) -> Option<Vec<u8>> {
        let mut camera = self.observers.camera.take()?;
        camera.palette = self.palette();
        Some(camera.finish(self.machine.screen(), self.machine.cycles()))
    }
}

/// Whether a ROM is known to use the devices, before it has done so.
fn makes_requests(program: &Executable) -> bool {
    matches!(program, Executable::Rom(rom) if rom.map.functions.iter().any(|it| it == os::REQUEST))
}
