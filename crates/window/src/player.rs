//! Runs the computer a tick at a time, and obeys the window keys.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use hack_devices::MouseEvent;

use crate::keys::{Control, Keyboard};
use crate::pace::Pace;
use crate::picture::Picture;
use crate::sound::Sound;
use crate::{Computer, Options, Speed, Status};

const TICK: Duration = Duration::from_micros(8333);
/// Short enough that a debugger seems to answer at once.
const HELD_TICK: Duration = Duration::from_millis(20);
const POLL: Duration = Duration::from_millis(100);
const NOTE_TIME: Duration = Duration::from_secs(3);
/// A program that has not read the keyboard for so long gets its clicks ahead of earlier keys.
const CLICK_PATIENCE: Duration = Duration::from_millis(300);
/// The most cycles between two looks at the wall clock.
const LONGEST_SLICE: u64 = 1 << 20;

pub(crate) struct Player<'a> {
    computer: &'a mut dyn Computer,
    options: &'a Options,
    pub keyboard: Keyboard,
    pub picture: Picture,
    /// Those that wait for earlier keys to be read, with when they happened.
    clicks: VecDeque<(MouseEvent, Instant)>,
    /// The count of keyboard reads, and when it last rose.
    last_read: (u64, Option<Instant>),
    sound: Sound,
    pace: Pace,
    status: Status,
    paused: bool,
    next_poll: Instant,
    /// Words for the title, and when they go.
    note: Option<(String, Instant)>,
}

impl<'a> Player<'a> {
    pub fn new(computer: &'a mut dyn Computer, options: &'a Options) -> Self {
        let now = Instant::now();
        Player {
            computer,
            options,
            keyboard: Keyboard::default(),
            picture: Picture::new(now),
            clicks: VecDeque::new(),
            last_read: (0, None),
            sound: Sound::default(),
            pace: Pace::new(options.clock_hz, options.speed, now),
            status: Status::Running,
            paused: false,
            next_poll: now,
            note: None,
        }
    }

    pub fn is_closing(&self) -> bool {
        self.status == Status::Close
    }

    /// Does what is due, and says when to come back.
    pub fn tick(&mut self, now: Instant) -> Instant {
        if now >= self.next_poll {
            self.next_poll = now + POLL;
            if self.computer.poll_reload() {
                self.restart();
            }
        }
        self.attend();
        self.note.take_if(|(_, until)| now > *until);
        if self.is_running() {
            self.run(now);
        }
        self.picture.set_palette(self.computer.palette());
        self.computer.take_tones().into_iter().for_each(|tone| self.sound.play(tone));
        if !self.is_running() {
            self.keyboard.forget_changes();
            self.picture.observe(self.computer.screen(), 0, false);
            self.picture.show_latest();
            let is_held = matches!(self.status, Status::Held(_));
            return if is_held { now + HELD_TICK } else { self.next_poll };
        }
        now + TICK
    }

    fn attend(&mut self) {
        let Some(status) = self.computer.attend().filter(|_| !self.is_closing()) else { return };
        match (status, self.is_running()) {
            (Status::Running, true) => {}
            (Status::Running, false) => self.restart(),
            (status, _) => self.status = status,
        }
    }

    pub fn control(&mut self, control: Control) {
        let now = Instant::now();
        match control {
            Control::Pause if self.computer.toggle_pause() => {}
            Control::Pause => self.paused = !self.paused,
            Control::Reset => {
                self.computer.reset();
                self.restart();
            }
            Control::Faster => self.pace.scale(2.0),
            Control::Slower => self.pace.scale(0.5),
            Control::FirstSpeed => self.pace.speed = self.options.speed,
            Control::MaxSpeed if self.pace.speed == Speed::Max => {
                self.pace.speed = Speed::Factor(1.0);
            }
            Control::MaxSpeed => self.pace.speed = Speed::Max,
            Control::Screenshot => self.note = Some((self.computer.screenshot(), now + NOTE_TIME)),
            Control::Close => self.status = Status::Close,
        }
        self.pace.resume(now);
    }

    /// Like a key, a click on a program that is not running is lost.
    pub fn mouse(&mut self, event: MouseEvent) {
        match event {
            MouseEvent::Clicked(_, pixel) if matches!(self.status, Status::Held(_)) => {
                self.computer.point_at(pixel);
            }
            MouseEvent::Clicked(..) if !self.is_running() => {}
            MouseEvent::Clicked(..) => self.clicks.push_back((event, Instant::now())),
            _ => self.computer.mouse(event),
        }
    }

    /// A click on OK must not overtake what was typed before it.
    fn pass_on_clicks(&mut self, now: Instant) {
        let reads = self.computer.key_reads();
        if reads != self.last_read.0 {
            self.last_read = (reads, Some(now));
        }
        let is_reading = self.last_read.1.is_some_and(|when| now - when < CLICK_PATIENCE);
        while let Some((click, _)) = self
            .clicks
            .pop_front_if(|(_, when)| !is_reading || !self.keyboard.is_behind(*when, reads))
        {
            self.computer.mouse(click);
        }
    }

    pub fn title(&self) -> String {
        let state = match &self.status {
            Status::Ended(words) | Status::Held(words) => Some(words.clone()),
            _ if self.paused => Some("paused".to_owned()),
            _ => self.pace.describe(),
        };
        let note = self.note.as_ref().map(|(words, _)| words.clone());
        let parts = [Some(self.options.name.clone()), state, note];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" - ")
    }

    /// Starts the wall clock now, so that the time before is not made up.
    pub fn start_clock(&mut self) {
        self.pace.resume(Instant::now());
    }

    pub fn close(&mut self) {
        self.computer.close();
    }

    fn is_running(&self) -> bool {
        !self.paused && matches!(self.status, Status::Running | Status::Waiting)
    }

    fn restart(&mut self) {
        (self.status, self.paused) = (Status::Running, false);
        self.keyboard.forget_changes();
        self.clicks.clear();
        self.sound.hush();
        self.start_clock();
    }

    /// Runs the cycles that are due, in slices, for a tick at most.
    fn run(&mut self, start: Instant) {
        let due = self.pace.due(start);
        let slice = due.div_ceil(4).clamp(1, LONGEST_SLICE);
        self.computer.set_key(self.keyboard.code(self.computer.key_reads(), start));
        self.pass_on_clicks(start);
        let (mut done, mut now) = (0, start);
        while done < due && now < start + TICK && self.is_running() {
            let (cycles, reads) = (self.computer.cycles(), self.computer.key_reads());
            let until_key_read = self.picture.wants_key_read();
            self.status = self.computer.advance(slice.min(due - done), until_key_read);
            let ran = self.computer.cycles().saturating_sub(cycles);
            let at_key_read = until_key_read && self.computer.key_reads() != reads;
            self.picture.observe(self.computer.screen(), ran, at_key_read);
            (done, now) = (done + ran, Instant::now());
            if self.status == Status::Waiting && (ran == 0 || self.pace.speed == Speed::Max) {
                self.picture.show_latest();
                break;
            }
        }
        self.picture.choose(slice, now);
        self.pace.ran(done, now);
    }
}
