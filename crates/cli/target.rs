//! What a command works on: the user's PATH or a built-in program. Reads it and builds it.

use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{
    Build, BuiltIn, Executable, Failed, File, Kind, NoProgram, OS, Prefer, Project, RomError,
    Selection, shown,
};
use hack_hdl::is_chip_file;
use hack_machine::Processor;
use hack_source::{Diagnostic, Severity};

use hack_profile::Baseline;

use crate::chips::Chips;
use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, CpuFlags, RunFlags};
use crate::running::Wishes;
use crate::{files, terminal};

#[derive(Clone)]
pub enum Target {
    /// A folder, or a `.jack`, `.vm`, `.asm` or `.hack` file.
    Path {
        path: PathBuf,
        prefer: Option<Prefer>,
    },
    BuiltIn {
        program: BuiltIn,
        level: Option<PathBuf>,
    },
}

/// A program with the texts that it was built from.
pub struct Loaded {
    pub name: String,
    pub built_in: Option<BuiltIn>,
    /// The user's files: those that were read or passed over, and the assets.
    pub inputs: Vec<PathBuf>,
    pub build: Build<'static>,
    pub code: Executable,
    /// The loops of its VM code, which the ROM takes the place of.
    pub loops: Vec<hack_vm::Loop>,
    /// The user's CPU, if it is to run on that.
    pub processor: Option<Processor>,
    /// The files of that CPU and its parts.
    pub chips: Vec<PathBuf>,
    /// That VM code.
    compiled_from: Option<Executable>,
    wishes: Option<Result<Wishes>>,
}

impl Target {
    /// The folder's name, or the file's without its extension.
    pub fn name(&self) -> String {
        let path = match self {
            Target::Path { path, .. } => path,
            Target::BuiltIn { program, .. } => return program.title.into(),
        };
        let name = if path.is_dir() {
            let named = path.file_name().map(ToOwned::to_owned);
            named.or_else(|| Some(fs::canonicalize(path).ok()?.file_name()?.to_owned()))
        } else {
            path.file_stem().map(ToOwned::to_owned)
        };
        name.map_or("program".into(), |name| name.to_string_lossy().into_owned())
    }

    /// The user's files, without the assets.
    pub fn selection(&self) -> Result<Selection> {
        match self {
            Target::Path { path, prefer } => select(path, *prefer),
            Target::BuiltIn { level, .. } => Ok(level.iter().cloned().collect()),
        }
    }

    pub fn project(&self, selection: &Selection) -> Result<Project> {
        let mut files = selection.read.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
        Ok(match self {
            Target::Path { .. } => Project { files, level: None },
            Target::BuiltIn { program, .. } => program.project(files.pop()),
        })
    }

    /// Reads and checks the program, and leaves the messages in `build`. The files that its
    /// manifest names are added to `assets`.
    pub fn check(
        &self,
        build: &mut Build<'_>,
        assets: &mut Vec<PathBuf>,
    ) -> Result<std::result::Result<Executable, Failed>> {
        self.check_selection(&self.selection()?, build, assets)
    }

    /// As [`Target::check`], of files that the caller has chosen.
    pub fn check_selection(
        &self,
        selection: &Selection,
        build: &mut Build<'_>,
        assets: &mut Vec<PathBuf>,
    ) -> Result<std::result::Result<Executable, Failed>> {
        let mut read_asset = |name: &str| match self {
            Target::BuiltIn { program, .. } => program.asset(name),
            Target::Path { path: folder, .. } => {
                let path = folder.join(name);
                let file = asset(&path);
                assets.push(path);
                file
            }
        };
        build.diagnostics.extend(selection.note());
        Ok(build.load(&self.project(selection)?, &mut read_asset))
    }

    /// Reads and checks the program, and reports what was found.
    pub fn load(&self) -> Result<Loaded> {
        self.load_with(Build::new(&OS), &mut Vec::new())
    }

    /// As [`Target::load`], in a build that the caller has begun. The files that the manifest names
    /// are added to `assets`.
    pub fn load_with(
        &self,
        mut build: Build<'static>,
        assets: &mut Vec<PathBuf>,
    ) -> Result<Loaded> {
        let code = self.check(&mut build, assets)?;
        let mut loops = Vec::new();
        if let Ok(Executable::Vm(program)) = &code {
            let note = self.neighbours().and_then(|(it, folder)| it.left_out_of(program, folder));
            build.diagnostics.extend(note);
            loops = hack_vm::loops(program);
        }
        let code = reported(&mut build, code)?;
        let Selection { read, passed_over, .. } = self.selection()?;
        let inputs = [&read[..], assets, &passed_over].concat();
        let built_in =
            if let Target::BuiltIn { program, .. } = self { Some(*program) } else { None };
        Ok(Loaded {
            name: self.name(),
            built_in,
            inputs,
            build,
            code,
            loops,
            processor: None,
            chips: Vec::new(),
            compiled_from: None,
            wishes: None,
        })
    }

    /// If PATH is one file, the program of its folder, and that folder.
    pub fn neighbours(&self) -> Option<(Selection, &Path)> {
        let Target::Path { path, .. } = self else { return None };
        let folder = path.is_file().then(|| files::folder_of(path))?;
        Some((select(folder, None).ok()?, folder))
    }
}

impl Loaded {
    /// The program as it was loaded, before any ROM was built from it.
    pub fn source(&self) -> &Executable {
        self.compiled_from.as_ref().unwrap_or(&self.code)
    }

    /// Looks up the names in the flags of a run, so that a ROM that is built next keeps them.
    pub fn use_names(&mut self, flags: &RunFlags) -> Result {
        let wishes = match Wishes::of(flags, self.source()) {
            Err(failure @ Failure::Usage(_)) => return Err(failure),
            // A bad recording fails the run and not the build, which `--watch` would try again.
            wishes => wishes,
        };
        self.build.name_statics(wishes.iter().flat_map(|it| it.words.statics()).collect());
        self.wishes = Some(wishes);
        Ok(())
    }

    /// What [`Loaded::use_names`] has found. A run that builds no ROM need not have called it.
    pub fn take_wishes(&mut self, flags: &RunFlags) -> Result<Wishes> {
        self.wishes.take().unwrap_or_else(|| Wishes::of(flags, self.source()))
    }

    /// Reads the profile that the flags name, for the builds that follow.
    pub fn use_profile(&mut self, flags: &BuildFlags) -> Result {
        let Some(path) = &flags.use_profile else { return Ok(()) };
        let profile = files::parse(path, Baseline::read)?;
        self.inputs.push(path.clone());
        if let Executable::Vm(program) = &self.code {
            self.build.use_profile(program, profile.calls(), profile.lines());
        }
        Ok(())
    }

    /// Reads the user's CPU, if the flags name one. Only a ROM can run on it.
    pub fn use_cpu(&mut self, flags: &CpuFlags, options: &hack_driver::Options) -> Result {
        let Some(path) = &flags.cpu else { return Ok(()) };
        if !is_chip_file(path) {
            return Err(Failure::Usage(format!(
                "`--cpu` takes a .hdl file, and not {}",
                path.display()
            )));
        }
        let chips = Chips::load(std::slice::from_ref(path), flags.chips.as_deref())?;
        self.chips.clone_from(&chips.files);
        self.processor = Some(chips.processor(flags.no_lockstep)?);
        self.rom(options).map(drop)
    }

    /// Takes VM code on to a ROM. One that cannot fit stays VM code, and the error is returned.
    pub fn try_rom(&mut self, options: &hack_driver::Options) -> Result<Option<Diagnostic>> {
        let Executable::Vm(program) = &self.code else { return Ok(None) };
        let outcome = match self.build.rom(program, options) {
            Ok(rom) => {
                self.compiled_from = Some(std::mem::replace(&mut self.code, Executable::Rom(rom)));
                Ok(None)
            }
            Err(RomError::TooLarge(error)) => Ok(Some(error)),
            Err(RomError::Failed) => Err(Failed),
        };
        // How a program of ours was made to fit is nothing that its user can act on.
        self.build
            .diagnostics
            .retain(|it| self.built_in.is_none() || it.severity != Severity::Note);
        reported(&mut self.build, outcome)
    }

    /// The ROM, for a command that cannot do without one.
    pub fn rom(&mut self, options: &hack_driver::Options) -> Result<&hack_driver::Rom> {
        let too_large = self.try_rom(options)?;
        terminal::report(too_large.as_slice(), &self.build.sources);
        match &self.code {
            Executable::Rom(rom) => Ok(rom),
            Executable::Vm(_) => Err(Failure::Reported),
        }
    }

    /// The ROM if the program fits, and else VM code for the interpreter, with a warning.
    pub fn fit_or_interpret(&mut self, options: &hack_driver::Options) -> Result {
        if let Some(mut too_large) = self.try_rom(options)? {
            too_large.severity = Severity::Warning;
            terminal::report(&[too_large], &self.build.sources);
            terminal::note("running it on the VM interpreter instead");
        }
        Ok(())
    }
}

/// Tells the user what a stage has found.
pub fn reported<T>(build: &mut Build<'_>, outcome: std::result::Result<T, Failed>) -> Result<T> {
    terminal::report(&std::mem::take(&mut build.diagnostics), &build.sources);
    outcome.map_err(|Failed| Failure::Reported)
}

/// The files of the program that `path` names.
pub fn select(path: &Path, prefer: Option<Prefer>) -> Result<Selection> {
    if is_chip_file(path) && path.is_file() {
        let chip = path.display();
        return Err(Failure::Usage(format!(
            "{chip} is a chip, and no program: check or test it, or run a program on it with `--cpu`"
        )));
    }
    let selection = if let Some(mut paths) = files::entries(path)? {
        paths.retain(|path| Kind::of(path).is_some() && path.is_file());
        Selection::of_folder(path, paths, prefer)
    } else {
        Selection::of_file(path, prefer)
    };
    selection.map_err(|why| match why {
        NoProgram::Empty(_) => Failure::Error(why.to_string()),
        NoProgram::OtherKind(_) | NoProgram::Several { .. } => Failure::Usage(why.to_string()),
    })
}

pub fn read(path: &Path) -> Result<File> {
    let bytes = files::read(path).map_err(|error| Failure::named_file(path, &error))?;
    Ok(File { name: shown(path), bytes })
}

/// The error is only the cause, for a message at the manifest's line.
pub fn asset(path: &Path) -> std::result::Result<File, String> {
    let bytes = files::read(path).map_err(|error| crate::failure::cause(&error))?;
    Ok(File { name: shown(path), bytes })
}
