//! `hack test`

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clap::ValueHint;
use hack_driver::{OS, shown};
use hack_script::{Case, Report, Standing, Verdict};
use hack_source::{Diagnostic, Sources, counted};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::flags::SourceFlags;
use crate::terminal;
use crate::testing::{self, Found, Inputs, Outputs, Rules, ScriptFolder};
use crate::{files, values};

#[derive(clap::Args)]
pub struct Args {
    /// .tst scripts, and folders to search for them
    #[arg(default_value = ".", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Fail a script that has not ended after this many instructions or VM commands
    #[arg(long, value_name = "STEPS", default_value_t = hack_script::DEFAULT_LIMIT, value_parser = values::count)]
    limit: u64,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE.xml", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    /// Let scripts read and write any file outside their own folders
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args) -> Result {
    let found = testing::search(&args.paths)?;
    let scripts = found.iter().filter(|it| it.error.is_none()).map(|it| it.path.as_path());
    let inputs = Inputs::of(&scripts.collect::<Vec<_>>());
    args.junit.as_deref().map_or(Ok(()), |path| check_junit(path, &inputs))?;
    let rules = Rules::new(args.trust, &args.paths, inputs);
    let os = OS.clone().precompiled();

    let outputs = Mutex::new(Outputs::new());
    let run = |(number, Found { path, error }): (usize, Found)| {
        let start = Instant::now();
        let mut folder = ScriptFolder::new(&path, &rules, &os, args.sources.prefer());
        let mut sources = Sources::default();
        let report = error.map_or_else(|| run_script(&mut folder, &mut sources, args.limit), Err);
        let mut report = report.unwrap_or_else(|error| Verdict::Failed(error.into()).into());
        testing::suggest_comparison(&path, &mut report);
        for (name, text) in &report.outputs {
            let mut outputs = outputs.lock().unwrap_or_else(PoisonError::into_inner);
            folder.take_output(name).into_iter().for_each(|file| outputs.add(number, file, text));
        }
        let name = Some(shown(&path)).filter(|name| !name.is_empty()).unwrap_or(".".into());
        Case::new(&name, start.elapsed(), &report, &sources, terminal::colour())
    };
    let progress = ProgressBar::new(found.len() as u64);
    let runs = found.into_par_iter().enumerate().map(run);
    let cases: Vec<Case> = runs.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();

    for outcome in outputs.into_inner().unwrap_or_else(PoisonError::into_inner).write() {
        if let Err(Failure::Error(message)) = outcome {
            terminal::report(&[Diagnostic::warning(message)], &Sources::default());
        }
    }
    let write_xml = |path| files::write(path, hack_script::junit_xml(&cases).as_bytes());
    let written = args.junit.as_deref().map_or(Ok(()), write_xml);
    let told = report(&cases, args.junit.as_deref().is_some_and(files::is_stdout));
    let has_failed = |case: &Case| matches!(case.standing, Standing::Mismatch | Standing::Error);
    let verdict = if cases.iter().any(has_failed) { Err(Failure::Reported) } else { Ok(()) };
    [written, told, verdict].into_iter().fold(Ok(()), Failure::worse)
}

fn check_junit(path: &Path, inputs: &Inputs) -> Result {
    match inputs.at_stake_in(path).filter(|_| !files::is_stdout(path)) {
        Some(what) => {
            Err(Failure::Usage(format!("`--junit` would overwrite {}, {what}", path.display())))
        }
        None => files::check_writable(path),
    }
}

fn run_script(
    folder: &mut ScriptFolder<'_>,
    sources: &mut Sources,
    limit: u64,
) -> std::result::Result<Report, Diagnostic> {
    let script = folder.read_script()?;
    let file = sources.add_bytes(script.name, &script.bytes)?;
    // Even a fault of ours must not cost a grader the other scripts' verdicts.
    panic::catch_unwind(AssertUnwindSafe(|| hack_script::run(sources, file, folder, limit)))
        .map_err(|_| Diagnostic::error("this script has met a fault in `hack` itself"))
}

/// A line a script and the totals, which go to stderr if the XML has stdout.
fn report(cases: &[Case], stdout_is_taken: bool) -> Result {
    let tell = |line: String| {
        if stdout_is_taken {
            terminal::say(line);
            Ok(())
        } else {
            terminal::print(line + "\n")
        }
    };
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for Case { name, standing, summary, shown_details, notes, .. } in cases {
        let (tally, line) = match standing {
            Standing::Passed if summary.is_empty() => (&mut passed, format!("ok       {name}")),
            Standing::Passed => (&mut passed, format!("ok       {name} ({summary})")),
            Standing::Skipped => (&mut skipped, format!("skipped  {name} ({summary})")),
            Standing::Mismatch | Standing::Error => {
                (&mut failed, format!("FAILED   {name}: {summary}"))
            }
        };
        *tally += 1;
        tell(line)?;
        [shown_details, notes].into_iter().filter(|it| !it.is_empty()).for_each(terminal::say);
    }
    tell(format!(
        "{}: {passed} passed, {failed} failed, {skipped} skipped",
        counted(cases.len(), "script")
    ))
}
