//! `load`, which replaces the thing under test.

use std::path::Path;

use hack_driver::Executable;

use super::Runner;
use crate::chip::NoChip;
use crate::chip_loading::Loading;
use crate::script::{Command, Statement, Step};
use crate::subject::{Subject, Trouble};
use crate::ticktock::CpuEmulator;
use crate::vmstep::VmEmulator;
use crate::{Loaded, built_in, chip_loading, memory};

impl Runner<'_> {
    /// With no name, `vmstep` gets the folder, and the other steps the file that is named after the
    /// script.
    pub(super) fn load(&mut self, name: Option<&str>) -> Result<(), Trouble> {
        let script = Path::new(self.sources.name(self.script.file));
        let stem = script.file_stem().unwrap_or_default().display().to_string();
        if self.script.is_for_chips {
            let file = name.map_or_else(|| chip_loading::file_for(&stem), str::to_owned);
            return self.load_chip(&file);
        }
        let name = name.map(str::to_owned).unwrap_or_else(|| {
            let ticks = |it: &Statement| matches!(it.command, Command::Step(Step::Ticktock));
            if self.script.statements().any(ticks) { format!("{stem}.asm") } else { ".".to_owned() }
        });
        let Loaded { code, sources, notes } = self.folder.load(&name)?;
        self.note([self.subject.notes(), &notes].concat());
        (self.unstarted_rom, self.setup) =
            (matches!(code, Executable::Rom(_)).then_some(name), None);
        let mut subject: Box<dyn Subject> = match code {
            Executable::Rom(rom) => Box::new(CpuEmulator::new(&rom.words, rom.map, sources)),
            Executable::Vm(program) => {
                self.note(built_in::note(&stem, &program, self.how.is_graded));
                Box::new(VmEmulator::new(&program, sources)?)
            }
        };
        if let (Some(old), Some(new)) = (self.subject.machine(), subject.machine()) {
            memory::carry_over(old, new);
        }
        self.subject = subject;
        Ok(())
    }

    fn load_chip(&mut self, file: &str) -> Result<(), Trouble> {
        self.note(self.subject.notes().to_vec());
        // The old chip may be as large as the new one.
        self.subject = Box::new(NoChip);
        match chip_loading::load(file, &self.looked_into, self.folder, self.how.records_waves)? {
            Loading::Ready(chip) => self.subject = chip,
            Loading::NotStarted(note) => {
                (self.stopped, self.is_not_started) = (true, true);
                self.notes = note.into_iter().collect();
            }
        }
        Ok(())
    }
}
