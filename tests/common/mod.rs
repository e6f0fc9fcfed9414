//! What the end-to-end tests share. Each test binary links the whole product, so a new topic is
//! best added as a module of `tests/e2e/main.rs`.

#![allow(dead_code, reason = "each test binary uses a part")]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use hack_driver::Os;

/// Every optimisation level.
pub const LEVELS: [&str; 3] = ["-O0", "-O2", "-Os"];

/// The binary under test.
pub const HACK: &str = env!("CARGO_BIN_EXE_hack");

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// Our OS, for tests that build through the library.
pub static OS: LazyLock<Os> =
    LazyLock::new(|| on_threads_of_its_own(|| hack_driver::OS.clone().precompiled()));

/// For a lazy static that compiles. Every thread of rayon's global pool may be waiting for that
/// static, this one included, so work given to that pool could wait for ever.
pub fn on_threads_of_its_own<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().build().unwrap();
    // A pool's own thread would take on other jobs while in `install`; a plain thread does not.
    std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join().unwrap())
}

/// The seeds of a property test: so many, or as many as `HACK_SEEDS` says.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("HACK_SEEDS").map_or(count, |it| it.parse().unwrap())
}

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in `../shared`, such as `course/11/Pong`.
pub fn shared(path: &str) -> PathBuf {
    repository("../shared").join(path)
}

/// A class `Main` whose `main` has these declarations and statements, from line 3 on.
pub fn main_class(body: &str) -> String {
    format!("class Main {{\n  function void main() {{\n{body}\n    return;\n  }}\n}}\n")
}

/// A temporary folder that `hack` runs in.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with one file, `Main.jack`, made by [`main_class`].
    pub fn with_main(body: &str) -> Self {
        let scratch = Self::new();
        scratch.write("Main.jack", main_class(body));
        scratch
    }

    /// A copy of `folder` and all below it.
    pub fn copy_of(folder: &Path) -> Self {
        let scratch = Self::new();
        for entry in walkdir::WalkDir::new(folder) {
            let entry = entry.unwrap();
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(folder).unwrap();
                scratch.write(name, fs::read(entry.path()).unwrap());
            }
        }
        scratch
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Compiles the referee here, and gives its path.
    pub fn referee(&self) -> PathBuf {
        let (source, referee) = (shared("referee/referee.c"), self.path("referee"));
        let mut compiler = std::process::Command::new("cc");
        assert!(compiler.args(["-O2", "-o"]).arg(&referee).arg(source).status().unwrap().success());
        referee
    }

    /// Runs `hack` here with the words of `line`, no display and nothing on stdin.
    pub fn hack(&self, line: &str) -> Outcome {
        self.hack_with(line.split_whitespace(), "")
    }

    pub fn hack_with(
        &self,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
        stdin: &str,
    ) -> Outcome {
        let output = assert_cmd::Command::new(HACK)
            .current_dir(self.0.path())
            .args(arguments)
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .write_stdin(stdin)
            .timeout(PATIENCE)
            .output()
            .unwrap();
        Outcome {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    /// Absent if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    /// The values of the `--dump` lines that end stdout.
    pub fn dumped(&self) -> Vec<i16> {
        let value = |line: &str| {
            let (address, value) = line.split_once(' ')?;
            address.parse::<u16>().ok()?;
            value.parse().ok()
        };
        let mut values: Vec<i16> = self.stdout.lines().rev().map_while(value).collect();
        values.reverse();
        values
    }
}

/// The screen words of a file that `--screenshot` wrote, with dark ink.
pub fn screen_of_png(path: &Path) -> Vec<u16> {
    let file = std::io::Cursor::new(fs::read(path).unwrap());
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut samples).unwrap();
    assert_eq!((frame.width, frame.height), (512, 256));
    screen_of_pixels(samples.chunks(frame.color_type.samples()).map(|pixel| pixel[0] < 128))
}

/// Packs 512 by 256 pixels, true for black, into screen words.
pub fn screen_of_pixels(pixels: impl IntoIterator<Item = bool>) -> Vec<u16> {
    let mut words = vec![0; 8192];
    for (at, black) in pixels.into_iter().enumerate() {
        words[at / 16] |= u16::from(black) << (at % 16);
    }
    words
}

/// Waits until `find` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut find: impl FnMut() -> Option<T>) -> T {
    let start = std::time::Instant::now();
    loop {
        if let Some(found) = find() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE / 3, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}

/// A process that ends with the test, even one that fails.
pub struct Background(pub std::process::Child);

impl Background {
    /// Waits for the process to end by itself.
    #[track_caller]
    pub fn status(&mut self) -> Option<i32> {
        eventually("the process to end", || self.0.try_wait().unwrap()).code()
    }

    #[cfg(unix)]
    pub fn send(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Scratch {
    /// A command that runs `hack` here, with its output in the files `stdout` and `stderr`.
    pub fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(HACK);
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.stdout(fs::File::create(self.path("stdout")).unwrap());
        command.stderr(fs::File::create(self.path("stderr")).unwrap());
        command
    }

    /// The port that such a command with `--listen 0` has been given.
    #[track_caller]
    pub fn listening_port(&self) -> u16 {
        eventually("the port", || {
            let notes = self.read("stderr");
            notes.split_once("partner on 127.0.0.1:")?.1.split_once('\n')?.0.parse().ok()
        })
    }
}
