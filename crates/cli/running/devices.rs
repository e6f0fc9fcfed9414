//! What the flags plug into a run, and the files that come out of it.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::Instant;

use hack_devices::{Devices, Folder, Format, Printer, Seed, Setup};
use hack_driver::BuiltIn;

use super::{Output, Plan};
use crate::failure::Result;
use crate::files::{self, DiskFolder};
use crate::flags::DeviceFlags;
use crate::terminal;

/// After saving the printer's file, so many times as long passes before it is saved again.
const SAVING_GAP: u32 = 10;

pub fn setup(plan: &Plan<'_>, built_in: Option<BuiltIn>) -> Result<Option<Setup>> {
    let flags = &plan.flags.devices;
    if flags.no_devices {
        return Ok(None);
    }
    let bare = Setup { keeps_sound: flags.wav.is_some(), ..Setup::bare(plan.clock_hz) };
    if plan.flags.replay.is_some() {
        if flags.disk.is_some() || flags.printer.is_some() {
            terminal::note("a replay uses neither the disk nor the printer");
        }
        if flags.listen.is_some() || flags.connect.is_some() {
            terminal::note("a replay needs no partner, and seeks none");
        }
        return Ok(Some(bare));
    }
    let folder = match (&flags.disk, built_in) {
        (Some(path), _) => Some(DiskFolder::named(path)?),
        (None, Some(program)) if !plan.flags.headless => DiskFolder::default_for(program.name),
        (None, _) => None,
    };
    let is_pdf = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("pdf"));
    Ok(Some(Setup {
        seed: flags.seed.map_or_else(|| Seed::Fresh(RandomState::new().hash_one(())), Seed::Fixed),
        folder: folder.map(|folder| Box::new(folder) as Box<dyn Folder>),
        printer: flags
            .printer
            .as_deref()
            .map(|it| if is_pdf(it) { Format::Pdf } else { Format::Bytes }),
        ..bare
    }))
}

/// What the devices leave at the end of a run.
pub fn outputs<'a>(flags: &'a DeviceFlags, devices: &mut Devices) -> Vec<Output<'a>> {
    devices.printer.iter_mut().for_each(Printer::finish);
    let printer = devices.printer.as_ref();
    let warnings = [printer.and_then(Printer::warning), devices.speaker.warning()];
    warnings.into_iter().flatten().for_each(terminal::warning);
    let printed = flags.printer.as_deref().zip(printer.and_then(Printer::file));
    let sound = flags.wav.as_deref().map(|path| (path, devices.speaker.wav()));
    [printed, sound].into_iter().flatten().collect()
}

/// Saves the printer's file after each job, so that it can be read while the program runs.
pub struct Tray {
    saved_bytes: usize,
    /// A program that finishes job after job must not spend its run on saving them all again.
    not_before: Instant,
}

impl Tray {
    pub fn new() -> Self {
        Self { saved_bytes: 0, not_before: Instant::now() }
    }

    /// A stream is written only at the end of the run, when a failure to write is reported too.
    pub fn update(&mut self, path: &Path, printer: &Printer, is_last_chance: bool) {
        let start = Instant::now();
        if printer.finished_bytes() == self.saved_bytes
            || start < self.not_before && !is_last_chance
        {
            return;
        }
        if files::is_plain_file(path)
            && let Some(bytes) = printer.file()
        {
            let _ = files::write(path, &bytes);
        }
        self.saved_bytes = printer.finished_bytes();
        self.not_before = start + start.elapsed() * SAVING_GAP;
    }
}
