//! What answers a program's requests. `docs/devices.md` has the operations and the limits.
//!
//! A ROM is a stranger's, so all that it can make a device hold is bounded. The shell supplies the
//! [`Folder`] behind the disk and the socket behind the [`Wire`], and takes away what is printed and
//! sounded.

mod clock;
mod disk;
mod file_name;
mod link;
mod mouse;
mod palette;
mod printer;
mod speaker;
mod voice;
mod wire;

use std::hash::{DefaultHasher, Hash, Hasher};

use hack_platform::device::{Operation, Request};

use clock::Clock;
use disk::Disk;
pub use disk::{Folder, MOST_FILE_BYTES, MOST_FILES, MOST_OPEN_FILES};
pub use file_name::{FileName, LONGEST_NAME};
pub use link::{Link, Traffic};
use mouse::Mouse;
pub use mouse::{Click, DOUBLE_CLICK_MILLIS, DOUBLE_CLICK_PIXELS, MOST_CLICKS, MouseEvent};
pub use palette::Palette;
pub use printer::{Format, Printer};
pub use speaker::{HIGHEST_HERTZ, Speaker};
pub use voice::{MOST_QUEUED_MILLIS, Tone, Voice};
pub use wire::{Loss, Partner, SharedWire, Wire};

/// The first seed of `Random`.
#[derive(Clone, Copy, Debug)]
pub enum Seed {
    Fixed(u16),
    /// Another each time that it is asked for, all made from this number.
    Fresh(u64),
}

impl Seed {
    fn next(&mut self) -> u16 {
        match self {
            Seed::Fixed(seed) => *seed,
            Seed::Fresh(state) => {
                let mut hasher = DefaultHasher::new();
                state.hash(&mut hasher);
                *state = hasher.finish();
                *state as u16
            }
        }
    }
}

/// What is plugged in.
pub struct Setup {
    pub clock_hz: u64,
    pub seed: Seed,
    pub folder: Option<Box<dyn Folder>>,
    pub printer: Option<Format>,
    pub wire: Option<SharedWire>,
    /// Whether the tones are kept for [`Speaker::wav`].
    pub keeps_sound: bool,
}

impl Setup {
    /// With no disk, printer or partner, and seed 0.
    pub fn bare(clock_hz: u64) -> Setup {
        Setup {
            clock_hz,
            seed: Seed::Fixed(0),
            folder: None,
            printer: None,
            wire: None,
            keeps_sound: false,
        }
    }
}

pub struct Devices {
    clock: Clock,
    seed: Seed,
    pub mouse: Mouse,
    disk: Option<Disk>,
    pub printer: Option<Printer>,
    pub speaker: Speaker,
    pub palette: Palette,
    pub link: Link,
}

impl Devices {
    pub fn new(setup: Setup) -> Devices {
        Devices {
            clock: Clock::new(setup.clock_hz),
            seed: setup.seed,
            mouse: Mouse::default(),
            disk: setup.folder.map(Disk::new),
            printer: setup.printer.map(Printer::new),
            speaker: Speaker::new(setup.keeps_sound),
            palette: Palette::default(),
            link: Link::new(setup.wire),
        }
    }

    /// The computer starts again. Open files are dropped; what has been printed stays.
    pub fn reset(&mut self) {
        self.mouse.forget_clicks();
        self.disk.iter_mut().for_each(Disk::reset);
        self.printer.iter_mut().for_each(Printer::finish);
        self.speaker.reset();
        self.link.reset();
        self.palette = Palette::default();
    }

    /// Carries out a request that is made when `cycle` cycles have run.
    pub fn answer(&mut self, request: Request, ram: &[u16], cycle: u64) -> u16 {
        use Operation::*;
        let Request { operation, arguments: [a, b], .. } = request;
        let name = || FileName::of_words(ram.get(usize::from(a)..)?.get(..usize::from(b))?);
        let (disk, printer) = (self.disk.as_mut(), self.printer.as_mut());
        match operation {
            Seed => self.seed.next(),
            NextClick => self.mouse.next_click(),
            Open => disk.and_then(|disk| disk.open(&name()?)).unwrap_or(0),
            Create => disk.and_then(|disk| disk.create(name()?)).unwrap_or(0),
            Read => disk.and_then(|disk| disk.read(a)).map_or(u16::MAX, u16::from),
            Write => truth(disk.is_some_and(|disk| disk.write(a, b as u8))),
            Close => truth(disk.is_some_and(|disk| disk.close(a))),
            CountFiles => disk.map_or(0, Disk::count),
            NameLetter => disk.and_then(|disk| disk.letter(a, b)).map_or(0, u16::from),
            Print => truth(printer.is_some_and(|printer| printer.write(a as u8))),
            FinishPrinting => truth(printer.is_some_and(|printer| {
                printer.finish();
                printer.has_taken_all()
            })),
            Tone => truth(self.speaker.queue(a as i16, b as i16, self.clock.millis(cycle))),
            Palette => {
                self.palette = palette::Palette::new(a, b);
                truth(true)
            }
            LinkUp => self.link.state(self.clock.millis(cycle)),
            Send => self.link.send(a),
            HasWord => self.link.has_word(),
            Receive => self.link.receive(),
            Millis | Seconds | MouseX | MouseY | Buttons | ClickX | ClickY | DiskReady
            | PrinterReady => self.steady_answer(operation, cycle).unwrap_or(0),
        }
    }

    /// Shows and sounds what a replayed request did. Nothing else is touched.
    pub fn replay(&mut self, request: Request, cycle: u64) {
        if matches!(request.operation, Operation::Tone | Operation::Palette) {
            self.answer(request, &[], cycle);
        }
    }

    /// The answer to an operation that would change nothing now, however often it were asked.
    pub fn steady_answer(&self, operation: Operation, cycle: u64) -> Option<u16> {
        Some(match operation {
            Operation::Millis => self.clock.millis(cycle) as u16,
            Operation::Seconds => (self.clock.millis(cycle) / 1000) as u16,
            Operation::MouseX => self.mouse.place[0],
            Operation::MouseY => self.mouse.place[1],
            Operation::Buttons => self.mouse.buttons,
            Operation::NextClick if !self.mouse.has_clicks() => 0,
            Operation::ClickX => self.mouse.clicked_at[0],
            Operation::ClickY => self.mouse.clicked_at[1],
            Operation::DiskReady => truth(self.disk.is_some()),
            Operation::PrinterReady => truth(self.printer.as_ref().is_some_and(Printer::is_ready)),
            Operation::LinkUp => self.link.steady_state()?,
            Operation::HasWord => self.link.steady_has_word(),
            _ => return None,
        })
    }

    /// The first cycle after `cycle` at which time alone changes an operation's steady answer.
    pub fn steady_until(&self, operation: Operation, cycle: u64) -> u64 {
        match operation {
            Operation::Millis => self.clock.next_tick(cycle, 1),
            Operation::Seconds => self.clock.next_tick(cycle, 1000),
            _ => u64::MAX,
        }
    }
}

/// Jack's `true` or `false`.
fn truth(holds: bool) -> u16 {
    u16::from(holds).wrapping_neg()
}
