//! The screen as a PNG, and a run as a GIF.

use std::borrow::Cow;
use std::ops::Range;

use hack_devices::Palette;
use hack_machine::{Machine, Stop};
use hack_platform::{ROW_WORDS, SCREEN_HEIGHT as HEIGHT, SCREEN_WIDTH as WIDTH, WORD_PIXELS};

use crate::observer::{Leg, Observer, Verdict};

const FRAMES_A_SECOND: u64 = 25;
/// Browsers slow down any GIF frame that is shorter than two hundredths of a second.
const SHORTEST_FRAME: u64 = 2;
/// How long the last picture stays before the animation starts again.
const FINAL_PAUSE: u64 = 100;
/// At a slow clock, the cycles between two looks at the screen.
const SHORTEST_INTERVAL: u64 = 10_000;
const IN_MEMORY: &str = "a picture of the screen's size can always be encoded in memory";

/// The screen's 8,192 words as a PNG file, in which a 0 is ink.
pub fn png(screen: &[u16], palette: Palette) -> Vec<u8> {
    let rows: Vec<u8> =
        screen.iter().flat_map(|word| (!word.reverse_bits()).to_be_bytes()).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, HEIGHT as u32);
    if palette == Palette::default() {
        encoder.set_color(png::ColorType::Grayscale);
    } else {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette([palette.ink, palette.paper].concat());
    }
    encoder.set_depth(png::BitDepth::One);
    let mut writer = encoder.write_header().expect(IN_MEMORY);
    writer.write_image_data(&rows).and_then(|()| writer.finish()).expect(IN_MEMORY);
    file
}

/// Films a run, timed by the Hack clock. A frame that is due waits for the next
/// keyboard read, where a game has a whole picture on the screen, but not past the next frame's
/// turn.
pub(crate) struct Camera {
    pub palette: Palette,
    animation: Animation,
    clock_hz: u64,
    interval: u64,
    due: u64,
}

impl Camera {
    pub fn new(screen: &[u16], clock_hz: u64) -> Self {
        let interval = (clock_hz / FRAMES_A_SECOND).max(SHORTEST_INTERVAL);
        Self {
            palette: Palette::default(),
            animation: Animation::new(screen),
            clock_hz,
            interval,
            due: interval,
        }
    }

    fn is_due(&self, cycle: u64) -> bool {
        cycle >= self.due
    }

    /// The next cycle at which the camera must look.
    fn deadline(&self, cycle: u64) -> u64 {
        if self.is_due(cycle) { self.due.saturating_add(self.interval) } else { self.due }
    }

    pub fn finish(self, screen: &[u16], cycle: u64) -> Vec<u8> {
        let time = self.time(cycle);
        self.animation.finish(screen, self.palette, time)
    }

    fn time(&self, cycle: u64) -> u64 {
        (u128::from(cycle) * 100 / u128::from(self.clock_hz.max(1))) as u64
    }
}

impl Observer for Camera {
    fn start(&mut self, machine: &mut dyn Machine) {
        *self = Camera::new(machine.screen(), self.clock_hz);
    }

    fn prepare(&mut self, machine: &mut dyn Machine, leg: &mut Leg) {
        leg.end_by(self.deadline(machine.cycles()));
        leg.stop_at.key_read |= self.is_due(machine.cycles());
    }

    fn observe(&mut self, machine: &mut dyn Machine, stop: &Stop) -> Option<Verdict> {
        let cycle = machine.cycles();
        if self.is_due(cycle) && (*stop == Stop::KeyRead || cycle >= self.deadline(cycle)) {
            self.animation.show(machine.screen(), self.palette, self.time(self.due));
            self.due = self.due.saturating_add(self.interval).max(cycle - cycle % self.interval);
        }
        None
    }
}

/// A GIF in the making. Times are in hundredths of a second.
struct Animation {
    encoder: gif::Encoder<Vec<u8>>,
    /// What the frames written so far leave on the canvas.
    written: Option<(Vec<u16>, Palette)>,
    /// The newest picture, whose length is not known yet.
    pending: Vec<u16>,
    pending_palette: Palette,
    pending_since: u64,
}

impl Animation {
    fn new(screen: &[u16]) -> Self {
        let pending_palette = Palette::default();
        let mut encoder =
            gif::Encoder::new(Vec::new(), WIDTH as u16, HEIGHT as u16, &pending_palette.table())
                .expect(IN_MEMORY);
        encoder.set_repeat(gif::Repeat::Infinite).expect(IN_MEMORY);
        Self { encoder, written: None, pending: screen.to_vec(), pending_palette, pending_since: 0 }
    }

    fn show(&mut self, screen: &[u16], palette: Palette, time: u64) {
        if screen == self.pending && palette == self.pending_palette {
            return;
        }
        let length = time.saturating_sub(self.pending_since);
        if self.written.is_none() && self.pending.iter().all(|&word| word == 0) {
            // A looping animation would blink at the blank screen of a reset.
            self.pending_since = time;
        } else if length >= SHORTEST_FRAME {
            self.write_pending(length);
            self.pending_since = time;
        }
        self.pending.copy_from_slice(screen);
        self.pending_palette = palette;
    }

    fn finish(mut self, screen: &[u16], palette: Palette, time: u64) -> Vec<u8> {
        self.show(screen, palette, time);
        self.write_pending(time.saturating_sub(self.pending_since).max(FINAL_PAUSE));
        self.encoder.into_inner().expect(IN_MEMORY)
    }

    fn write_pending(&mut self, length: u64) {
        let palette = self.pending_palette;
        let (rows, columns) = match &self.written {
            Some((written, colours)) if *colours == palette => changed_area(written, &self.pending),
            _ => (0..HEIGHT, 0..ROW_WORDS),
        };
        let words = rows.clone().flat_map(|row| &self.pending[row * ROW_WORDS..][columns.clone()]);
        let pixels =
            words.flat_map(|&word| (0..WORD_PIXELS).map(move |bit| (word >> bit & 1) as u8));
        let frame = gif::Frame {
            delay: u16::try_from(length).unwrap_or(u16::MAX),
            dispose: gif::DisposalMethod::Keep,
            top: rows.start as u16,
            left: (columns.start * WORD_PIXELS) as u16,
            height: rows.len() as u16,
            width: (columns.len() * WORD_PIXELS) as u16,
            palette: (palette != Palette::default()).then(|| palette.table()),
            buffer: Cow::Owned(pixels.collect()),
            ..gif::Frame::default()
        };
        self.encoder.write_frame(&frame).expect(IN_MEMORY);
        self.written = Some((self.pending.clone(), palette));
    }
}

/// The rows and word columns that hold every difference; never empty, as no GIF frame may be.
fn changed_area(before: &[u16], after: &[u16]) -> (Range<usize>, Range<usize>) {
    let changed = (0..after.len()).filter(|&at| before[at] != after[at]);
    let cells = changed.map(|at| (at / ROW_WORDS, at % ROW_WORDS));
    let areas = cells.map(|(row, column)| (row..row + 1, column..column + 1));
    let hull = |a: Range<usize>, b: Range<usize>| a.start.min(b.start)..a.end.max(b.end);
    areas.reduce(|a, b| (hull(a.0, b.0), hull(a.1, b.1))).unwrap_or((0..1, 0..1))
}
