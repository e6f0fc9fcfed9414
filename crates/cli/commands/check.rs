//! `hack check`

use std::path::PathBuf;

use clap::ValueHint;
use hack_driver::{Build, Executable, OS};
use hack_source::{Severity, counted};

use crate::failure::Result;
use crate::flags::SourceFlags;
use crate::target::{Target, reported};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args) -> Result {
    let mut build = Build::new(&OS);
    let target = Target::Path { path: args.path.clone(), prefer: args.sources.prefer() };
    let code = target.check(&mut build, &mut Vec::new())?;
    if let Ok(Executable::Vm(program)) = &code
        && !target.neighbours().is_some_and(|(folder, _)| folder.has_start_beside(&args.path))
    {
        build.check_start(program, args.path.is_file());
    }
    let found =
        |severity| build.diagnostics.iter().filter(|found| found.severity == severity).count();
    let (errors, warnings) = (found(Severity::Error), found(Severity::Warning));
    let outcome = reported(&mut build, code.map(drop));
    let verdict = match (errors, warnings) {
        (0, 0) => "ok".into(),
        (0, _) => format!("ok, with {}", counted(warnings, "warning")),
        (_, 0) => counted(errors, "error"),
        _ => format!("{} and {}", counted(errors, "error"), counted(warnings, "warning")),
    };
    terminal::say(format!("{}: {verdict}", args.path.display()));
    outcome
}
