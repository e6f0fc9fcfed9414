//! `hack check`

use std::path::{Path, PathBuf};

use clap::ValueHint;
use hack_driver::{Build, Executable, Kind, OS, Prefer};
use hack_hdl::is_chip_file;
use hack_source::{Diagnostic, Severity, counted};

use crate::chips::{self, Tree};
use crate::failure::{Failure, Result};
use crate::flags::SourceFlags;
use crate::target::{Target, select};
use crate::tested::TestedProgram;
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm, .hack or .hdl file. Unit tests are checked with their program
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    /// Seek a chip's parts in this folder and below too, and not only beside it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    chips: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args) -> Result {
    let found = match args.chips_to_check()? {
        Some(files) => chips::check(&files, args.chips.as_deref())?,
        None => check_code(&args)?,
    };
    let count = |severity| found.iter().filter(|found| found.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let verdict = match (errors, warnings) {
        (0, 0) => "ok".into(),
        (0, _) => format!("ok, with {}", counted(warnings, "warning")),
        (_, 0) => counted(errors, "error"),
        _ => format!("{} and {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    terminal::say(format!("{}: {verdict}", args.path.display()));
    if errors == 0 { Ok(()) } else { Err(Failure::Reported) }
}

impl Args {
    /// A folder means the chips in it and below, unless it is a program. Machine code beside chips
    /// is for their scripts.
    fn chips_to_check(&self) -> Result<Option<Vec<PathBuf>>> {
        let path = &self.path;
        if !path.is_dir() {
            return Ok(is_chip_file(path).then(|| vec![path.clone()]));
        }
        let has_chips = files::entries(path)?.into_iter().flatten().any(|it| is_chip_file(&it));
        let is_rom = |file: &PathBuf| matches!(Kind::of(file), Some(Kind::Asm | Kind::Hack));
        if select(path, None).is_ok_and(|it| !(has_chips && it.read.iter().all(is_rom))) {
            if has_chips {
                terminal::note(
                    "this folder is a program, so its chips are left out: name each one",
                );
            }
            return Ok(None);
        }
        Ok(Some(Tree::of(path)?.files).filter(|files| !files.is_empty()))
    }
}

/// Gives the messages that it has told the user.
fn check_code(args: &Args) -> Result<Vec<Diagnostic>> {
    if args.chips.is_some() {
        return Err(Failure::Usage(format!(
            "`--chips` is for chips, and {} is none",
            args.path.display()
        )));
    }
    let mut build = Build::new(&OS);
    let prefer = args.sources.prefer();
    match TestedProgram::of_tests(&args.path, prefer) {
        Some(tested) => check_tests(&tested, &mut build)?,
        None => check_program(&args.path, prefer, &mut build)?,
    }
    terminal::report(&build.diagnostics, &build.sources);
    Ok(build.diagnostics)
}

fn check_program(path: &Path, prefer: Option<Prefer>, build: &mut Build<'_>) -> Result {
    let target = Target::Path { path: path.to_owned(), prefer };
    if let Ok(Executable::Vm(program)) = target.check(build, &mut Vec::new())?
        && !target.neighbours().is_some_and(|(folder, _)| folder.has_start_beside(path))
    {
        build.check_start(&program, path.is_file());
    }
    Ok(())
}

fn check_tests(tested: &TestedProgram, build: &mut Build<'_>) -> Result {
    let target = Target::Path { path: tested.folder.clone(), prefer: None };
    let code = target.check_selection(&tested.selection, build, &mut Vec::new())?;
    if let Ok(Executable::Vm(program)) = code {
        build.check_tests(&program, &tested.selection);
    }
    Ok(())
}
