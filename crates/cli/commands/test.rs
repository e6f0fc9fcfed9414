//! `hack test`

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clap::ValueHint;
use hack_driver::{OS, shown};
use hack_script::{Case, Report, Standing, Verdict};
use hack_source::{Diagnostic, Sources};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::failure::{Failure, Result};
use crate::flags::SourceFlags;
use crate::terminal::{self, Stream};
use crate::testing::{
    self, Filter, Found, Inputs, Outputs, Results, Rules, ScriptFolder, UnitSettings, What, report,
};
use crate::{files, values};

#[derive(clap::Args)]
pub struct Args {
    /// .tst scripts, files of unit tests, and folders to search for both
    #[arg(default_value = ".", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Run only the tests and scripts that have TEXT in their name; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Fail a test or script that has not ended after this many instructions or VM commands
    #[arg(long, value_name = "STEPS", default_value_t = hack_script::DEFAULT_LIMIT, value_parser = values::count)]
    limit: u64,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE.xml", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
    /// List the lines of Jack that no unit test has run
    #[arg(long)]
    coverage: bool,
    /// Write the unit tests' coverage as an LCOV trace file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    lcov: Option<PathBuf>,
    /// Write the pictures of Assert.screenMatches that are missing or differ from the screen
    #[arg(long)]
    bless: bool,
    /// Let scripts read and write any file outside their own folders
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    sources: SourceFlags,
}

pub fn run(args: Args) -> Result {
    let mut found = testing::search(&args.paths, args.sources.prefer())?;
    let inputs = Inputs::of(&found);
    args.check_outputs(&inputs)?;
    let filter = Filter::new(&args.filter);
    found.retain(|it| !matches!(it.what, What::Script) || filter.admits(&shown(&it.path)));
    let results = run_all(found, &args, &Rules::new(args.trust, &args.paths, inputs), &filter);
    let cases = || results.iter().flat_map(|it| &it.cases);
    if cases().next().is_none() {
        return Err(Failure::Error(filter.complaint()));
    }

    let coverages = || results.iter().filter_map(|it| it.coverage.as_ref());
    let xml = args.junit.as_deref().map(|path| (path, hack_script::junit_xml(cases())));
    let lcov = args.lcov.as_deref().map(|path| (path, coverages().map(|it| it.1.lcov()).collect()));
    let texts = [&xml, &lcov].into_iter().flatten();
    let written = files::write_all(texts.map(|(path, text)| (*path, text.as_bytes())));
    let is_stdout_taken = args.outputs().any(|(_, path)| files::is_stdout(path));
    let stream = if is_stdout_taken { Stream::Stderr } else { Stream::Stdout };
    let told = report::verdicts(&results, stream).and_then(|()| {
        let mut listed = coverages().filter(|_| args.coverage);
        listed.try_for_each(|(folder, it)| stream.write(&report::coverage(folder, it)))
    });
    if args.covers() && coverages().next().is_none() {
        terminal::warning("no unit test has run, so there is no coverage");
    }
    let has_failed = |case: &Case| matches!(case.standing, Standing::Mismatch | Standing::Error);
    let verdict = if cases().any(has_failed) { Err(Failure::Reported) } else { Ok(()) };
    [written, told, verdict].into_iter().fold(Ok(()), Failure::worse)
}

impl Args {
    fn covers(&self) -> bool {
        self.coverage || self.lcov.is_some()
    }

    /// Each with its flag.
    fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let all = [("--junit", &self.junit), ("--lcov", &self.lcov)];
        all.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    fn check_outputs(&self, inputs: &Inputs) -> Result {
        let (to_stdout, to_files): (Vec<_>, Vec<_>) =
            self.outputs().partition(|(_, path)| files::is_stdout(path));
        if to_stdout.len() > 1 {
            return Err(Failure::Usage("`--junit` and `--lcov` cannot both have stdout".into()));
        }
        for (flag, path) in &to_files {
            if let Some(what) = inputs.at_stake_in(path) {
                let path = path.display();
                return Err(Failure::Usage(format!("`{flag}` would overwrite {path}, {what}")));
            }
        }
        files::check_outputs(to_files.into_iter().map(|(_, path)| path), [])
    }
}

/// Also writes the scripts' outputs.
fn run_all(found: Vec<Found>, args: &Args, rules: &Rules, filter: &Filter) -> Vec<Results> {
    let os = OS.clone().precompiled();
    let (limit, blesses, covers) = (args.limit, args.bless, args.covers());
    let settings = UnitSettings { rules, filter, limit, blesses, covers };
    let outputs = Mutex::new(Outputs::new());
    let run = |(number, Found { path, what }): (usize, Found)| {
        let start = Instant::now();
        let mut folder = ScriptFolder::new(&path, rules, &os, args.sources.prefer());
        let mut sources = Sources::default();
        let report = match what {
            What::Units(units) => return units.run(&settings),
            What::Script => run_script(&mut folder, &mut sources, limit),
            What::Error(error) => Err(error),
        };
        let mut report = report.unwrap_or_else(|error| Verdict::Failed(error.into()).into());
        testing::suggest_comparison(&path, &mut report);
        for (name, text) in &report.outputs {
            let mut outputs = outputs.lock().unwrap_or_else(PoisonError::into_inner);
            folder.take_output(name).into_iter().for_each(|file| outputs.add(number, file, text));
        }
        let name = Some(shown(&path)).filter(|name| !name.is_empty()).unwrap_or(".".into());
        Case::new(&name, start.elapsed(), &report, &sources, terminal::colour()).into()
    };
    let progress = ProgressBar::new(found.len() as u64);
    let runs = found.into_par_iter().enumerate().map(run);
    let results = runs.inspect(|_| progress.inc(1)).collect();
    progress.finish_and_clear();

    for outcome in outputs.into_inner().unwrap_or_else(PoisonError::into_inner).write() {
        if let Err(Failure::Error(message)) = outcome {
            terminal::report(&[Diagnostic::warning(message)], &Sources::default());
        }
    }
    results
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
