//! `hack check`

use std::path::{Path, PathBuf};

use clap::ValueHint;
use hack_driver::{Build, Executable, Failed, OS, Prefer};
use hack_source::{Severity, counted};

use crate::failure::Result;
use crate::flags::SourceFlags;
use crate::target::{Target, reported};
use crate::terminal;
use crate::tested::TestedProgram;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file. Unit tests are checked with their program
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args) -> Result {
    let mut build = Build::new(&OS);
    let prefer = args.sources.prefer();
    match TestedProgram::of_tests(&args.path, prefer) {
        Some(tested) => check_tests(&tested, &mut build)?,
        None => check_program(&args.path, prefer, &mut build)?,
    }
    let found =
        |severity| build.diagnostics.iter().filter(|found| found.severity == severity).count();
    let (errors, warnings) = (found(Severity::Error), found(Severity::Warning));
    let outcome = reported(&mut build, if errors == 0 { Ok(()) } else { Err(Failed) });
    let verdict = match (errors, warnings) {
        (0, 0) => "ok".into(),
        (0, _) => format!("ok, with {}", counted(warnings, "warning")),
        (_, 0) => counted(errors, "error"),
        _ => format!("{} and {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    terminal::say(format!("{}: {verdict}", args.path.display()));
    outcome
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
