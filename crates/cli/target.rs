//! What a command works on: the user's PATH or the built-in game. Reads it and builds it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use hack_build::{Build, Code, Failed, File, Kind, Project, RomError};
use hack_source::{Diagnostic, Severity};

use crate::embedded::{self, OS};
use crate::failure::{Failure, Result};
use crate::flags::Prefer;
use crate::{files, terminal};

#[derive(Clone)]
pub enum Target {
    /// A folder, or a `.jack`, `.vm`, `.asm` or `.hack` file.
    Path {
        path: PathBuf,
        prefer: Option<Prefer>,
    },
    Game {
        level: Option<PathBuf>,
    },
}

/// A program with the texts that it was built from.
pub struct Loaded {
    pub name: String,
    pub is_game: bool,
    /// The user's files that were read, assets included.
    pub inputs: Vec<PathBuf>,
    /// See [`Target::passed_over`].
    pub passed_over: Vec<PathBuf>,
    pub build: Build<'static>,
    pub code: Code,
    /// The loops of its VM code, which the ROM takes the place of.
    pub loops: Vec<hack_vm::Loop>,
}

impl Target {
    /// The folder's name, or the file's without its extension.
    pub fn name(&self) -> String {
        let Target::Path { path, .. } = self else { return "Hackenstein 3D".into() };
        let name = if path.is_dir() {
            let named = path.file_name().map(ToOwned::to_owned);
            named.or_else(|| Some(fs::canonicalize(path).ok()?.file_name()?.to_owned()))
        } else {
            path.file_stem().map(ToOwned::to_owned)
        };
        name.map_or("program".into(), |name| name.to_string_lossy().into_owned())
    }

    /// The files that [`Target::project`] reads.
    pub fn paths(&self) -> Result<Vec<PathBuf>> {
        Ok(self.choose()?.0)
    }

    /// Where a class has both a `.jack` and a `.vm` file, the one that is not read.
    pub fn passed_over(&self) -> Vec<PathBuf> {
        self.choose().unwrap_or_default().1
    }

    /// The files to read, and those to pass over.
    fn choose(&self) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
        let (paths, prefer) = match self {
            Target::Path { path, prefer } => (source_paths(path)?, *prefer),
            Target::Game { level } => return Ok((level.iter().cloned().collect(), Vec::new())),
        };
        let (winner, loser) = match prefer {
            Some(Prefer::Vm) => (Kind::Vm, Kind::Jack),
            Some(Prefer::Jack) | None => (Kind::Jack, Kind::Vm),
        };
        let winners = paths.iter().filter(|path| Kind::of(path) == Some(winner));
        let classes: HashSet<_> = winners.map(|path| path.file_stem()).collect();
        Ok(paths.iter().cloned().partition(|path| {
            Kind::of(path) != Some(loser) || !classes.contains(&path.file_stem())
        }))
    }

    /// A note if Jack is compiled where the user may take it that their own VM code is run.
    pub fn choice_note(&self) -> Option<Diagnostic> {
        let Target::Path { prefer, .. } = self else { return None };
        let (mut read, passed_over) = self.choose().ok()?;
        read.retain(|path| Kind::of(path) == Some(Kind::Jack));
        Some(Diagnostic::note(match prefer {
            None => format!(
                "compiled the Jack, and passed over {}; `--prefer vm` takes the VM code",
                listed(&passed_over)?
            ),
            Some(Prefer::Vm) => format!("compiled {}, for want of a `.vm` file", listed(&read)?),
            Some(Prefer::Jack) => return None,
        }))
    }

    pub fn project(&self) -> Result<Project> {
        let mut files = self.paths()?.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
        Ok(match self {
            Target::Path { .. } => Project { files, level: None },
            Target::Game { .. } => Project { files: embedded::game_files(), level: files.pop() },
        })
    }

    /// Reads and checks the program, and leaves the messages in `build`. The files that its
    /// manifest names are added to `assets`.
    pub fn check(
        &self,
        build: &mut Build<'_>,
        assets: &mut Vec<PathBuf>,
    ) -> Result<std::result::Result<Code, Failed>> {
        let mut read_asset = |name: &str| match self {
            Target::Game { .. } => embedded::game_asset(name).ok_or("no such file".to_owned()),
            Target::Path { path: folder, .. } => {
                let path = folder.join(name);
                let bytes = files::read(&path).map_err(|error| crate::failure::cause(&error));
                let name = shown(&path);
                assets.push(path);
                Ok(File { name, bytes: bytes? })
            }
        };
        build.diagnostics.extend(self.choice_note());
        Ok(build.load(&self.project()?, &mut read_asset))
    }

    /// Reads and checks the program, and reports what was found.
    pub fn load(&self) -> Result<Loaded> {
        self.load_noting(&mut Vec::new())
    }

    /// As [`Target::load`], adding the files that the manifest names to `assets`.
    pub fn load_noting(&self, assets: &mut Vec<PathBuf>) -> Result<Loaded> {
        self.load_with(Build::new(&OS), assets)
    }

    /// As [`Target::load_noting`], in a build that the caller has begun.
    pub fn load_with(
        &self,
        mut build: Build<'static>,
        assets: &mut Vec<PathBuf>,
    ) -> Result<Loaded> {
        let code = self.check(&mut build, assets)?;
        if let Ok(Code::Vm(program)) = &code {
            build.diagnostics.extend(self.left_out_neighbour(program));
        }
        let code = reported(&mut build, code)?;
        let (mut inputs, passed_over) = self.choose()?;
        inputs.extend(assets.iter().cloned());
        let loops =
            if let Code::Vm(program) = &code { hack_vm::loops(program) } else { Vec::new() };
        let is_game = matches!(self, Target::Game { .. });
        Ok(Loaded { name: self.name(), is_game, inputs, passed_over, build, code, loops })
    }

    /// A note if PATH is one file, and calls a class that lies beside it.
    fn left_out_neighbour(&self, program: &hack_vm::Program) -> Option<Diagnostic> {
        let Target::Path { path, .. } = self else { return None };
        let folder = path.is_file().then(|| files::folder_of(path))?;
        let commands = program.modules.iter().flat_map(|module| &module.commands);
        let classes: std::collections::BTreeSet<&str> = commands
            .filter_map(|command| match &command.op {
                hack_vm::Op::Call { name, .. } => name.split('.').next(),
                _ => None,
            })
            .collect();
        let is_linked = |class: &str| program.modules.iter().any(|module| module.name == class);
        let neighbour = source_paths(folder).ok()?.into_iter().find(|other| {
            let class = other.file_stem().and_then(|stem| stem.to_str());
            class.is_some_and(|class| {
                class != "Main" && classes.contains(class) && !is_linked(class)
            })
        })?;
        Some(Diagnostic::note(format!(
            "`{}` is left out; name the folder, `{}`, to build all of its files",
            shown(&neighbour),
            folder.display()
        )))
    }
}

impl Loaded {
    /// Takes VM code on to a ROM. One that cannot fit stays VM code, and the error is returned.
    pub fn try_rom(&mut self, options: &hack_build::Options) -> Result<Option<Diagnostic>> {
        let Code::Vm(program) = &self.code else { return Ok(None) };
        let outcome = match self.build.rom(program, options) {
            Ok(rom) => {
                self.code = Code::Rom(rom);
                Ok(None)
            }
            Err(RomError::TooLarge(error)) => Ok(Some(error)),
            Err(RomError::Failed) => Err(Failed),
        };
        // How the game was made to fit is nothing that a player can act on.
        self.build.diagnostics.retain(|it| !self.is_game || it.severity != Severity::Note);
        reported(&mut self.build, outcome)
    }

    /// The ROM, for a command that cannot do without one.
    pub fn rom(&mut self, options: &hack_build::Options) -> Result<&hack_build::Rom> {
        let too_large = self.try_rom(options)?;
        terminal::report(too_large.as_slice(), &self.build.sources);
        match &self.code {
            Code::Rom(rom) => Ok(rom),
            Code::Vm(_) => Err(Failure::Reported),
        }
    }

    /// The ROM if the program fits, and else VM code for the interpreter, with a warning.
    pub fn fit_or_interpret(&mut self, options: &hack_build::Options) -> Result {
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

/// PATH itself, or the sources in it in order of name. Hidden files and subfolders are left out.
fn source_paths(path: &Path) -> Result<Vec<PathBuf>> {
    let unreadable = |error| Failure::named_file(path, &error);
    if !fs::metadata(path).map_err(unreadable)?.is_dir() {
        return match Kind::of(path) {
            Some(Kind::Manifest) | None => Err(Failure::Usage(format!(
                "{} is not a folder or a .jack, .vm, .asm or .hack file",
                path.display()
            ))),
            Some(_) => Ok(vec![path.to_owned()]),
        };
    }
    let mut paths = Vec::new();
    for entry in fs::read_dir(path).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        if !hidden && Kind::of(entry.file_name()).is_some() && entry.path().is_file() {
            paths.push(entry.path());
        }
    }
    paths.sort();
    let of = |kinds: &[Kind]| -> Vec<PathBuf> {
        let wanted = |path: &&PathBuf| Kind::of(path).is_some_and(|kind| kinds.contains(&kind));
        paths.iter().filter(wanted).cloned().collect()
    };
    if !of(&[Kind::Jack, Kind::Vm]).is_empty() {
        return Ok(of(&[Kind::Jack, Kind::Vm, Kind::Manifest]));
    }
    match [of(&[Kind::Asm]), of(&[Kind::Hack])].into_iter().find(|found| !found.is_empty()) {
        Some(one) if one.len() == 1 => Ok(one),
        Some(several) => Err(Failure::Usage(format!(
            "{} holds several programs; name one, such as {}",
            path.display(),
            several[0].display()
        ))),
        None => {
            Err(Failure::Error(format!("{} has no .jack, .vm, .asm or .hack file", path.display())))
        }
    }
}

fn read(path: &Path) -> Result<File> {
    let bytes = files::read(path).map_err(|error| Failure::named_file(path, &error))?;
    Ok(File { name: shown(path), bytes })
}

/// The first few of `paths` for a message, if there are any.
fn listed(paths: &[PathBuf]) -> Option<String> {
    const NAMED: usize = 3;
    let names: Vec<_> = paths.iter().take(NAMED).map(|path| format!("`{}`", shown(path))).collect();
    match paths.len() {
        0 => None,
        1..=NAMED => Some(names.join(", ")),
        count => Some(format!("{} and {} more", names.join(", "), count - NAMED)),
    }
}

/// What messages call a file.
pub fn shown(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).display().to_string()
}
