//! The flags that several commands share.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use hack_driver::{Executable, Level, Prefer};
use hack_run::Assignment;

use crate::failure::{Failure, Result};
use crate::link::Address;
use crate::values;

#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Building")]
pub struct SourceFlags {
    /// Which to take where a class has both a .jack and a .vm file [default: jack, with a note]
    #[arg(long, value_name = "KIND")]
    prefer: Option<KindName>,
}

impl SourceFlags {
    pub fn prefer(self) -> Option<Prefer> {
        self.prefer.map(|name| match name {
            KindName::Jack => Prefer::Jack,
            KindName::Vm => Prefer::Vm,
        })
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum KindName {
    /// Compile the Jack
    Jack,
    /// Take the VM code, such as your own compiler's
    Vm,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LevelName {
    /// The book's stack and frames
    #[value(name = "0")]
    Standard,
    /// The fastest that fits
    #[value(name = "2")]
    Speed,
    /// The smallest
    #[value(name = "s")]
    Size,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Building")]
pub struct BuildFlags {
    /// How far to optimise
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", overrides_with = "optimise")]
    optimise: LevelName,
    /// The rate that Sys.wait is built for and that the window or a page runs at
    #[arg(long, value_name = "HZ", default_value = "25MHz", value_parser = values::clock)]
    pub clock: u64,
    /// Spend ROM where this profile, from `hack profile --json`, spent its cycles
    #[arg(long, value_name = "FILE.json", value_hint = ValueHint::FilePath)]
    pub use_profile: Option<PathBuf>,
}

impl BuildFlags {
    pub fn options(&self) -> hack_driver::Options {
        let level = match self.optimise {
            LevelName::Standard => Level::Standard,
            LevelName::Speed => Level::Speed,
            LevelName::Size => Level::Size,
        };
        hack_driver::Options { level, clock_hz: self.clock, ..Default::default() }
    }
}

#[derive(Clone, Copy, clap::Args)]
pub struct CheckFlags {
    /// Check every use of memory, and stop at the first wrong one
    #[arg(long)]
    pub check: bool,
    /// As --check, and list the blocks that are not freed at the end, by the line that made them
    #[arg(long)]
    pub live_blocks: bool,
    /// As --check, but report each faulty line once and carry on
    #[arg(long)]
    pub keep_going: bool,
    /// Run Jack or VM code on the VM interpreter, with no ROM
    #[arg(long)]
    pub vm: bool,
}

impl CheckFlags {
    pub fn suit(self, program: &Executable) -> Result {
        let flag = match program {
            Executable::Rom(_) if self.vm => "--vm",
            Executable::Rom(_) if self.live_blocks => "--live-blocks",
            _ => return Ok(()),
        };
        Err(Failure::Usage(format!("`{flag}` needs Jack or VM code")))
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// No window and no throttle; ends when the program halts. Stdin is typed into
    /// Keyboard.readLine and its kin
    #[arg(long)]
    pub headless: bool,
    /// Run the window this many times as fast as the clock, or at `max`
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = values::speed)]
    pub speed: f64,
    /// Stop after exactly N instructions
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub cycles: Option<u64>,
    /// Give key K to the next N keyboard reads, as in left:5,q:1,32:2, and stop when the list is
    /// used up
    #[arg(long, value_name = "K:N,...", value_parser = values::keys)]
    pub keys: Option<values::KeyList>,
    /// Let letters keep their case, instead of arriving in upper case
    #[arg(long)]
    pub as_typed: bool,
    /// Set a word before the run, as in 8000=-5, R0=3 or Game.level=2; may be repeated
    #[arg(long, value_name = "WORD=VALUE")]
    pub set: Vec<Assignment>,
    /// Print a word after the run, such as 256, R2 or Game.score, or all from one address to
    /// another; may be repeated
    #[arg(long, value_name = "WORD|FROM:TO")]
    pub dump: Vec<String>,
    /// Save the last screen
    #[arg(long, value_name = "FILE.png", value_hint = ValueHint::FilePath)]
    pub screenshot: Option<PathBuf>,
    /// Save the run's keys, and the devices' replies
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub record: Option<PathBuf>,
    /// Repeat a recorded run
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, conflicts_with = "keys")]
    pub replay: Option<PathBuf>,
    /// Save the run as an animation
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub gif: Option<PathBuf>,
    /// Leave out the text that the program prints
    #[arg(short, long)]
    pub quiet: bool,
    /// Run the ROM on the interpreter alone
    #[arg(long)]
    pub no_jit: bool,
    #[command(flatten)]
    pub devices: DeviceFlags,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Your own CPU")]
pub struct CpuFlags {
    /// Run the program on this chip, and stop where it first differs from our CPU
    #[arg(long, value_name = "CPU.hdl", value_hint = ValueHint::FilePath)]
    pub cpu: Option<PathBuf>,
    /// Seek its parts in this folder and below; one that has no file stays built in
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, requires = "cpu")]
    pub chips: Option<PathBuf>,
    /// Run it alone, mistakes and all, and not in step with our CPU
    #[arg(long, requires = "cpu")]
    pub no_lockstep: bool,
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Devices")]
pub struct DeviceFlags {
    /// Let the program read and write the files in this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub disk: Option<PathBuf>,
    /// Print to this file: a .pdf is drawn as by an Epson, and any other gets the bytes
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub printer: Option<PathBuf>,
    /// Start Random from this seed, and not from a fresh one
    #[arg(long, value_name = "N", value_parser = values::word, allow_negative_numbers = true)]
    pub seed: Option<u16>,
    /// Save the speaker's sound
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub wav: Option<PathBuf>,
    /// Keep the sound card silent
    #[arg(long)]
    pub mute: bool,
    /// Wait for the link's partner on this port, of 127.0.0.1 unless a host is named
    #[arg(long, value_name = "[HOST:]PORT", value_parser = Address::to_listen_on)]
    pub listen: Option<Address>,
    /// Link to the partner that listens there
    #[arg(long, value_name = "[HOST:]PORT", value_parser = Address::to_connect_to, conflicts_with = "listen")]
    pub connect: Option<Address>,
    /// Answer no request, as the hardware does
    #[arg(long)]
    pub no_devices: bool,
}

impl RunFlags {
    /// The files that the run is to write.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let DeviceFlags { printer, wav, .. } = &self.devices;
        [&self.screenshot, &self.record, &self.gif, printer, wav]
            .into_iter()
            .flatten()
            .map(PathBuf::as_path)
    }
}
