//! A display of the test's own, and the windows on it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::common::{Background, eventually, screen_of_pixels};

/// Draws on a GPU that Mesa emulates. Otherwise, with no real one, the window is drawn by a copy.
pub const GPU: [(&str, &str); 1] = [("WGPU_ADAPTER_NAME", "llvmpipe")];

pub struct Display {
    pub name: String,
    _server: Background,
}

pub struct Window<'a> {
    display: &'a Display,
    pub id: String,
    pub process: Background,
}

struct Dump {
    width: usize,
    height: usize,
    stride: usize,
    pixels: Vec<u8>,
}

impl Display {
    pub fn new() -> Self {
        let mut xvfb = Command::new("Xvfb");
        xvfb.args([
            "-displayfd",
            "1",
            "-screen",
            "0",
            "1920x1080x24",
            "-nolisten",
            "tcp",
            "-noreset",
        ]);
        let mut server =
            Background(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { name: format!(":{}", number.trim()), _server: server }
    }

    fn tool(&self, program: &str, arguments: &[&str]) -> Vec<u8> {
        Command::new(program).args(arguments).env("DISPLAY", &self.name).output().unwrap().stdout
    }

    pub fn xdotool(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.tool("xdotool", arguments)).unwrap().trim().to_owned()
    }

    pub fn use_layout(&self, layout: &str, variant: &str) {
        // The server's test keyboard takes on a layout only once it has been used.
        self.xdotool(&["key", "shift"]);
        self.tool("setxkbmap", &["-layout", layout, "-variant", variant]);
    }

    pub fn open(&self, command: &mut Command) -> Window<'_> {
        let process = Background(command.env("DISPLAY", &self.name).spawn().unwrap());
        let search = ["search", "--onlyvisible", "--pid", &process.0.id().to_string()];
        let id = eventually("a window", || self.xdotool(&search).lines().next().map(str::to_owned));
        self.xdotool(&["windowfocus", "--sync", &id]);
        Window { display: self, id, process }
    }
}

impl Window<'_> {
    pub fn press(&self, keys: &str) {
        let arguments: Vec<&str> =
            ["key", "--delay", "40"].into_iter().chain(keys.split(' ')).collect();
        self.display.xdotool(&arguments);
    }

    /// Clicks a button so many times on a pixel of the screen, in a window of the first size.
    pub fn click(&self, [x, y]: [u16; 2], button: u8, times: u8) {
        let line = format!(
            "mousemove --window {} {} {} click --repeat {times} --delay 30 {button}",
            self.id,
            2 * x,
            2 * y
        );
        self.display.xdotool(&line.split(' ').collect::<Vec<_>>());
    }

    /// The red, green and blue of a pixel of the screen, in a window of the first size.
    pub fn colour(&self, [x, y]: [usize; 2]) -> [u8; 3] {
        let dump = self.dump();
        let pixel = &dump.pixels[2 * y * dump.stride + 2 * x * 4..];
        [pixel[2], pixel[1], pixel[0]]
    }

    /// An X window dump is a header of big-endian fields, a colour table, and four bytes a pixel.
    fn dump(&self) -> Dump {
        let dump = self.display.tool("xwd", &["-silent", "-nobdrs", "-id", &self.id]);
        let field =
            |index: usize| u32::from_be_bytes(dump[index * 4..][..4].try_into().unwrap()) as usize;
        let pixels = dump[field(0) + field(19) * 12..].to_vec();
        Dump { width: field(4), height: field(5), stride: field(12), pixels }
    }

    pub fn resize(&self, sizes: impl IntoIterator<Item = (usize, usize)>) {
        let step = |(width, height)| format!("windowsize {} {width} {height} sleep 0.004", self.id);
        let steps: Vec<String> = sizes.into_iter().map(step).collect();
        self.display.xdotool(&steps.join(" ").split(' ').collect::<Vec<_>>());
    }

    /// The picture, if it is centred on black and scaled by the largest whole number.
    pub fn screen(&self) -> Option<Vec<u16>> {
        let Dump { width, height, stride, pixels } = self.dump();
        let scale = (width / 512).min(height / 256);
        let (left, top) = ((width - 512 * scale) / 2, (height - 256 * scale) / 2);
        let is_black = |x: usize, y: usize| pixels[y * stride + x * 4 + 1] < 128;
        let picture: Vec<bool> = (0..512 * 256)
            .map(|at| is_black(left + at % 512 * scale, top + at / 512 * scale))
            .collect();
        let should_be_black = |x: usize, y: usize| {
            let (x, y) = (x.wrapping_sub(left) / scale, y.wrapping_sub(top) / scale);
            x >= 512 || y >= 256 || picture[y * 512 + x]
        };
        let is_exact =
            (0..height).all(|y| (0..width).all(|x| is_black(x, y) == should_be_black(x, y)));
        is_exact.then(|| screen_of_pixels(picture))
    }

    #[track_caller]
    pub fn comes_to_show(&self, expected: &[u16]) {
        eventually("the picture", || self.screen().filter(|screen| screen == expected));
    }

    #[track_caller]
    pub fn comes_to_say(&self, words: &str) {
        eventually(words, || {
            self.display.xdotool(&["getwindowname", &self.id]).contains(words).then_some(())
        });
    }

    pub fn close(mut self) -> Option<i32> {
        self.press("ctrl+q");
        self.process.status()
    }
}
