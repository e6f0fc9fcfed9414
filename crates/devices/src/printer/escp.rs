//! Obeys ESC/P, as a 9-pin Epson with paper of 80 columns and 60 lines does.

use super::MOST_PAGES;
use super::command::{self, Density, ESCAPE};
use super::pdf::{INCH, PRINT_HEIGHT, PRINT_WIDTH, Page, Sheet, Style};

const BACKSPACE: u8 = 0x08;
const TAB: u8 = 0x09;
const LINE_FEED: u8 = 0x0A;
const VERTICAL_TAB: u8 = 0x0B;
const FORM_FEED: u8 = 0x0C;
const RETURN: u8 = 0x0D;
const WIDE_LINE: u8 = 0x0E;
const CONDENSED: u8 = 0x0F;
const NOT_CONDENSED: u8 = 0x12;
const NOT_WIDE_LINE: u8 = 0x14;

/// All that `ESC @` sets back. Lengths are in parts of an [`INCH`].
struct Settings {
    /// In characters an inch.
    pitch: u32,
    is_condensed: bool,
    is_wide: bool,
    is_line_wide: bool,
    is_bold: bool,
    is_italic: bool,
    is_underlined: bool,
    line_spacing: u32,
    left: u32,
    right: u32,
    page_length: u32,
    /// From the left margin.
    tabs: Vec<u32>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            pitch: 10,
            is_condensed: false,
            is_wide: false,
            is_line_wide: false,
            is_bold: false,
            is_italic: false,
            is_underlined: false,
            line_spacing: INCH / 6,
            left: 0,
            right: PRINT_WIDTH,
            page_length: PRINT_HEIGHT,
            tabs: (1..10).map(|stop| stop * 8 * INCH / 10).collect(),
        }
    }
}

impl Settings {
    fn style(&self) -> Style {
        let narrow = match (self.is_condensed, self.pitch) {
            (true, 10) => INCH * 7 / 120,
            (true, 12) => INCH / 20,
            (_, pitch) => INCH / pitch,
        };
        let Settings { is_bold, is_italic, is_underlined, .. } = *self;
        let width = narrow << u32::from(self.is_wide || self.is_line_wide);
        Style { width, is_bold, is_italic, is_underlined }
    }

    /// Obeys the command `ESC letter parameters`, if it changes a setting.
    fn change(&mut self, letter: u8, parameters: &[u8]) {
        let number = u32::from(parameters.last().copied().unwrap_or(0));
        let bit = |mask: u32| number & mask != 0;
        let column = self.style().width;
        match (letter, parameters) {
            (b'@', _) => *self = Settings::default(),
            (b'E' | b'G' | b'F' | b'H', _) => self.is_bold = matches!(letter, b'E' | b'G'),
            (b'4' | b'5', _) => self.is_italic = letter == b'4',
            (b'-', _) => self.is_underlined = bit(1),
            (b'W', _) => (self.is_wide, self.is_line_wide) = (bit(1), false),
            (b'P', _) => self.pitch = 10,
            (b'M', _) => self.pitch = 12,
            (b'g', _) => self.pitch = 15,
            (b'!', _) => {
                (self.pitch, self.is_condensed) = (if bit(1) { 12 } else { 10 }, bit(4));
                (self.is_bold, self.is_wide) = (bit(8 | 16), bit(32));
                (self.is_italic, self.is_underlined) = (bit(64), bit(128));
            }
            (b'0', _) => self.line_spacing = INCH / 8,
            (b'1', _) => self.line_spacing = 7 * INCH / 72,
            (b'2', _) => self.line_spacing = INCH / 6,
            (b'3', _) => self.line_spacing = number * INCH / 216,
            (b'A', _) => self.line_spacing = number * INCH / 72,
            (b'+', _) => self.line_spacing = number * INCH / 360,
            (b'l', _) if number * column < self.right => self.left = number * column,
            (b'Q', _) if number * column > self.left => {
                self.right = (number * column).min(PRINT_WIDTH);
            }
            (b'C', [0, _]) => self.page_length = (number * INCH).clamp(INCH, PRINT_HEIGHT),
            (b'C', _) => self.page_length = (number * self.line_spacing).clamp(INCH, PRINT_HEIGHT),
            (b'D', _) => self.tabs = parameters.iter().map(|&it| u32::from(it) * column).collect(),
            _ => {}
        }
    }
}

#[derive(Default)]
pub struct Epson {
    /// The bytes of a command that is not complete.
    command: Vec<u8>,
    settings: Settings,
    /// Where the top pin is. It may be far below the page, until something is printed there.
    x: u32,
    y: u32,
    sheet: Sheet,
    pub pages: Vec<Page>,
}

impl Epson {
    pub fn is_out_of_paper(&self) -> bool {
        self.pages.len() >= MOST_PAGES
    }

    /// False if there was no paper for it.
    pub fn take(&mut self, byte: u8) -> bool {
        self.command.push(byte);
        !command::is_complete(&self.command) || {
            let command = std::mem::take(&mut self.command);
            self.obey(&command).is_some()
        }
    }

    /// Puts out the page, if anything is on it. A command that has been cut short is dropped.
    pub fn finish(&mut self) {
        if !self.sheet.is_blank() {
            self.eject();
        }
        self.command.clear();
        (self.x, self.y) = (self.settings.left, 0);
    }

    fn obey(&mut self, command: &[u8]) -> Option<()> {
        if let Some((density, _, data)) = command::bit_image(command) {
            return self.print_dots(density, data);
        }
        let settings = &mut self.settings;
        let offset = self.x.saturating_sub(settings.left).min(PRINT_WIDTH);
        match *command {
            [code @ (b' '..=b'~' | 0xA0..)] => return self.print_character(code),
            [RETURN] => self.x = settings.left,
            [LINE_FEED | VERTICAL_TAB] => self.feed_line(),
            [FORM_FEED] => {
                self.eject();
                (self.x, self.y, self.settings.is_line_wide) = (self.settings.left, 0, false);
            }
            [BACKSPACE] => self.x = settings.left + offset.saturating_sub(settings.style().width),
            [TAB] => {
                let stop = settings.tabs.iter().find(|&&stop| stop > offset);
                self.x = settings.left + stop.unwrap_or(&offset);
            }
            [WIDE_LINE] | [ESCAPE, WIDE_LINE] => settings.is_line_wide = true,
            [NOT_WIDE_LINE] => settings.is_line_wide = false,
            [CONDENSED] | [ESCAPE, CONDENSED] => settings.is_condensed = true,
            [NOT_CONDENSED] => settings.is_condensed = false,
            [ESCAPE, b'J', steps] => self.y = self.y.saturating_add(u32::from(steps) * INCH / 216),
            [ESCAPE, b'j', steps] => self.y = self.y.saturating_sub(u32::from(steps) * INCH / 216),
            [ESCAPE, b'$', low, high] => {
                self.x = settings.left + u32::from(u16::from_le_bytes([low, high])) * (INCH / 60);
            }
            [ESCAPE, b'\\', low, high] => {
                let distance = i32::from(i16::from_le_bytes([low, high])) * (INCH / 120) as i32;
                self.x = settings.left + offset.saturating_add_signed(distance);
            }
            [ESCAPE, letter, ref parameters @ ..] => {
                settings.change(letter, parameters);
                if matches!(letter, b'l' | b'@') {
                    self.x = settings.left + offset;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn feed_line(&mut self) {
        (self.x, self.settings.is_line_wide) = (self.settings.left, false);
        self.y = self.y.saturating_add(self.settings.line_spacing);
    }

    fn eject(&mut self) {
        if !self.is_out_of_paper() {
            self.pages.push(std::mem::take(&mut self.sheet).finish());
        }
    }

    /// Puts out pages until the head is on one.
    fn find_paper(&mut self) -> Option<()> {
        while self.y >= self.settings.page_length && !self.is_out_of_paper() {
            self.eject();
            self.y -= self.settings.page_length;
        }
        (!self.is_out_of_paper()).then_some(())
    }

    fn print_character(&mut self, code: u8) -> Option<()> {
        if self.x + self.settings.style().width > self.settings.right {
            self.feed_line();
        }
        self.find_paper()?;
        let style = self.settings.style();
        self.sheet.put_character(self.x, self.y, code, style);
        self.x += style.width;
        Some(())
    }

    /// Columns past the right margin are lost.
    fn print_dots(&mut self, density: Density, data: &[u8]) -> Option<()> {
        self.find_paper()?;
        let (width, height) = (INCH / density.across, INCH / density.down);
        for column in data.chunks(density.column_bytes) {
            if self.x + width > self.settings.right {
                break;
            }
            let pins = column.iter().flat_map(|byte| (0..8).map(move |pin| byte << pin >= 0x80));
            for (pin, _) in (0..).zip(pins).filter(|&(_, fires)| fires) {
                let top = self.y + pin * height;
                self.sheet.put_dot(self.x..self.x + width, top..top + height);
            }
            self.x += width;
        }
        Some(())
    }
}
