//! `hack test`

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use clap::ValueHint;
use hack_driver::{OS, shown};
use hack_script::{Case, Settings, Standing, Verdict};
use hack_source::{Diagnostic, Sources};
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::chips::Tree;
use crate::failure::{Failure, Result};
use crate::flags::SourceFlags;
use crate::terminal::{self, Stream};
use crate::testing::grading::{self, Assignment, Class, Grader};
use crate::testing::{
    self, Filter, Found, Inputs, Outputs, Results, Rules, ScriptFolder, UnitSettings, What, report,
};
use crate::{files, values};

#[derive(clap::Args)]
pub struct Args {
    /// .tst scripts, files of unit tests, and folders to search for both; or with --with, submissions
    #[arg(default_value = ".", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Grade each student's folder in PATH by the teacher's scripts in DIR
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with_all = ["coverage", "lcov", "bless"])]
    with: Option<PathBuf>,
    /// Write the table of students by project as CSV
    #[arg(long, value_name = "FILE.csv", value_hint = ValueHint::FilePath, requires = "with")]
    csv: Option<PathBuf>,
    /// Seek chips in this folder and below too, and not only beside the script
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, conflicts_with = "with")]
    chips: Option<PathBuf>,
    /// Write the waveforms of the chips' pins as a Value Change Dump
    #[arg(long, value_name = "FILE.vcd", value_hint = ValueHint::FilePath, conflicts_with = "with")]
    vcd: Option<PathBuf>,
    /// Run only the tests and scripts that have TEXT in their name; may be repeated
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Fail a test or script that has not ended after this many steps, such as instructions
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
    match &args.with {
        Some(teacher) => grade(&args, teacher),
        None => test(&args),
    }
}

fn test(args: &Args) -> Result {
    let mut found = testing::search(&args.paths, args.sources.prefer())?;
    let inputs = Inputs::of(&found);
    args.check_outputs(&inputs)?;
    let filter = Filter::new(&args.filter);
    found.retain(|it| !matches!(it.what, What::Script) || filter.admits(&shown(&it.path)));
    let tree = args.chips.as_deref().map(Tree::of).transpose()?;
    let rules = Rules::new(args.trust, &args.paths, inputs);
    let results = run_all(found, args, &rules, &filter, tree.as_ref());
    let cases = || results.iter().flat_map(|it| &it.cases);
    if cases().next().is_none() {
        return Err(Failure::Error(filter.complaint()));
    }

    let coverages = || results.iter().filter_map(|it| it.coverage.as_ref());
    let xml = args.junit.as_deref().map(|path| (path, hack_script::junit_xml(cases())));
    let lcov = args.lcov.as_deref().map(|path| (path, coverages().map(|it| it.1.lcov()).collect()));
    let vcd = args.vcd.as_deref().and_then(|path| Some((path, waveforms(&results)?)));
    let texts = [&xml, &lcov].into_iter().flatten().map(|(path, text)| (*path, text.as_bytes()));
    let written =
        files::write_all(texts.chain(vcd.iter().map(|(path, bytes)| (*path, &bytes[..]))));
    let stream = args.stream();
    let told = report::verdicts(&results, stream).and_then(|()| {
        let mut listed = coverages().filter(|_| args.coverage);
        listed.try_for_each(|(folder, it)| stream.write(&report::coverage(folder, it)))
    });
    if args.covers() && coverages().next().is_none() {
        terminal::warning("no unit test has run, so there is no coverage");
    }
    [written, told, verdict(&results)].into_iter().fold(Ok(()), Failure::worse)
}

fn grade(args: &Args, teacher: &Path) -> Result {
    let prefer = args.sources.prefer();
    let mut assignment = Assignment::of(teacher, &args.paths)?;
    let class = Class::of(&args.paths, &assignment)?;
    for (flag, path) in args.outputs() {
        grading::check_output(flag, path, teacher, &args.paths)?;
    }
    let inputs = Inputs::of(&assignment.found);
    args.check_outputs(&inputs)?;
    let (rules, filter) = (Rules::new(args.trust, &[], inputs), Filter::new(&args.filter));
    let os = OS.clone().precompiled();
    let grader = Grader { rules: &rules, filter: &filter, os: &os, prefer, limit: args.limit };
    let left_out = grader.try_out(&mut assignment);
    if assignment.tasks.is_empty() {
        report::verdicts(&[left_out], args.stream())?;
        let teacher = teacher.display();
        return Err(Failure::Error(format!("no script in {teacher} can grade a student's file")));
    }
    let (mut results, grades) = grader.grade(&class, &assignment);
    if grades.rows.is_empty() {
        return Err(Failure::Error(filter.complaint()));
    }
    results.insert(0, left_out);

    let cases = || results.iter().flat_map(|it| &it.cases);
    let xml = args.junit.as_deref().map(|path| (path, hack_script::junit_xml(cases())));
    let csv = args.csv.as_deref().map(|path| Ok((path, grading::csv(&grades)?))).transpose()?;
    let texts = [&xml, &csv].into_iter().flatten();
    let written = files::write_all(texts.map(|(path, text)| (*path, text.as_bytes())));
    let told = report::verdicts(&results, args.stream())
        .and_then(|()| args.stream().write(&grading::table(&grades)));
    [written, told, verdict(&results)].into_iter().fold(Ok(()), Failure::worse)
}

/// None, with a warning, if no chip has run.
fn waveforms(results: &[Results]) -> Option<Vec<u8>> {
    let scripts =
        results.iter().filter_map(|it| Some((it.cases.first()?.name.as_str(), it.waves.as_ref()?)));
    for (script, _) in scripts.clone().filter(|it| it.1.is_full()) {
        terminal::warning(format!("the waveforms of {script} are too long, and are cut short"));
    }
    if scripts.clone().next().is_none() {
        terminal::warning("no chip has run, so there are no waveforms to write");
        return None;
    }
    hack_script::vcd(scripts).ok()
}

fn verdict(results: &[Results]) -> Result {
    let has_failed = |case: &Case| matches!(case.standing, Standing::Mismatch | Standing::Error);
    let mut cases = results.iter().flat_map(|it| &it.cases);
    if cases.any(has_failed) { Err(Failure::Reported) } else { Ok(()) }
}

impl Args {
    fn covers(&self) -> bool {
        self.coverage || self.lcov.is_some()
    }

    /// Each with its flag.
    fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let all = [
            ("--junit", &self.junit),
            ("--lcov", &self.lcov),
            ("--csv", &self.csv),
            ("--vcd", &self.vcd),
        ];
        all.into_iter().filter_map(|(flag, path)| Some((flag, path.as_deref()?)))
    }

    /// Where the verdicts go.
    fn stream(&self) -> Stream {
        let is_stdout_taken = self.outputs().any(|(_, path)| files::is_stdout(path));
        if is_stdout_taken { Stream::Stderr } else { Stream::Stdout }
    }

    fn check_outputs(&self, inputs: &Inputs) -> Result {
        let (to_stdout, to_files): (Vec<_>, Vec<_>) =
            self.outputs().partition(|(_, path)| files::is_stdout(path));
        if let [(one, _), (other, _), ..] = to_stdout[..] {
            return Err(Failure::Usage(format!("`{one}` and `{other}` cannot both have stdout")));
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
fn run_all(
    found: Vec<Found>,
    args: &Args,
    rules: &Rules,
    filter: &Filter,
    tree: Option<&Tree>,
) -> Vec<Results> {
    let os = OS.clone().precompiled();
    let (limit, blesses, covers) = (args.limit, args.bless, args.covers());
    let settings = UnitSettings { rules, filter, limit, blesses, covers };
    let outputs = Mutex::new(Outputs::new());
    let run = |(number, Found { path, what }): (usize, Found)| {
        let start = Instant::now();
        let mut folder =
            ScriptFolder::new(&path, rules, &os, args.sources.prefer()).with_chips(tree);
        let mut sources = Sources::default();
        let report = match what {
            What::Units(units) => return units.run(&settings),
            What::Script => folder.run(
                &mut sources,
                Settings { records_waves: args.vcd.is_some(), ..Settings::with_limit(limit) },
            ),
            What::Error(error) => Verdict::Failed(error.into()).into(),
        };
        for (name, text) in &report.outputs {
            let mut outputs = outputs.lock().unwrap_or_else(PoisonError::into_inner);
            folder.take_output(name).into_iter().for_each(|file| outputs.add(number, file, text));
        }
        let name = Some(shown(&path)).filter(|name| !name.is_empty()).unwrap_or(".".into());
        let case = Case::new(&name, start.elapsed(), &report, &sources, terminal::colour());
        Results { waves: report.waves, ..case.into() }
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
