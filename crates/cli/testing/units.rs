//! Builds a program with its unit tests, and runs them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hack_driver::{Build, OS, UnitTest, shown};
use hack_script::{Case, Waves};
use hack_source::Diagnostic;
use hack_unit::{Coverage, Failure, Options, Outcome, Suite};
use rayon::prelude::*;

use super::unit_files::UnitFiles;
use super::{Filter, Rules, unit_cases};
use crate::terminal;
use crate::tested::TestedProgram;

/// The tests that the PATHs name in one program.
pub struct Units {
    pub program: TestedProgram,
    /// The test files that were named, unless their whole folder was.
    pub only: Option<BTreeSet<OsString>>,
}

/// What the command line says of how they are run.
pub struct UnitSettings<'a> {
    pub rules: &'a Rules,
    pub filter: &'a Filter,
    pub limit: u64,
    pub blesses: bool,
    pub covers: bool,
}

/// What has come of a script, or of a program's tests.
#[derive(Default)]
pub struct Results {
    pub cases: Vec<Case>,
    /// What the build has to say of the tests, ready to print.
    pub messages: String,
    /// With the program's folder.
    pub coverage: Option<(PathBuf, Coverage)>,
    /// Those of a script's chip.
    pub waves: Option<Waves>,
}

impl From<Case> for Results {
    fn from(case: Case) -> Self {
        Self { cases: vec![case], ..Self::default() }
    }
}

impl Units {
    pub fn run(&self, settings: &UnitSettings<'_>) -> Results {
        let (start, mut build) = (Instant::now(), Build::new(&OS));
        let TestedProgram { folder, tests: tests_folder, selection } = &self.program;
        let files = UnitFiles::new(&self.program, settings.rules);
        let Ok(program) = files.build(&mut build) else {
            return unit_cases::unbuilt(&shown(tests_folder), start.elapsed(), &build).into();
        };
        build.check_test_names(&program, selection);
        let mut tests = build.unit_tests(&program, selection);
        let mut cases = self.files_without_tests(&tests, &build);
        let name = |test: &UnitTest| shown(&tests_folder.join(&test.name));
        let is_named = |test: &UnitTest| self.has_file(build.sources.name(test.span.file));
        tests.retain(|test| is_named(test) && settings.filter.admits(&name(test)));
        if tests.is_empty() {
            return Results { cases, ..Results::default() };
        }

        let own = selection.read.iter().filter(|path| !selection.tests().contains(path));
        let measured: Vec<String> = own.filter(|_| settings.covers).map(|it| shown(it)).collect();
        let is_measured = |file| measured.iter().any(|name| name == build.sources.name(file));
        let read_picture = &|name: &_| files.read_picture(name);
        let options = Options { limit: settings.limit, read_picture, blesses: settings.blesses };
        let suite = Suite::new(&build, program, is_measured, options);
        let (mut outcomes, times): (Vec<_>, Vec<_>) =
            tests.par_iter().map(|test| run_test(&suite, test)).unzip();
        hack_unit::settle_pictures(&tests, &mut outcomes);
        for ((test, outcome), time) in tests.iter().zip(&mut outcomes).zip(times) {
            let written = bless(outcome, &files);
            cases.push(unit_cases::of_test(&name(test), time, outcome, &written, &build));
        }
        let coverage = settings.covers.then(|| (folder.clone(), suite.coverage(&outcomes)));
        Results { cases, messages: self.messages(&build), coverage, waves: None }
    }

    fn has_file(&self, file: &str) -> bool {
        let name = Path::new(file).file_name().unwrap_or_default();
        self.only.as_ref().is_none_or(|only| only.contains(name))
    }

    /// A failure for each file that was named in vain.
    fn files_without_tests(&self, tests: &[UnitTest], build: &Build<'_>) -> Vec<Case> {
        let file_of = |test: &UnitTest| Path::new(build.sources.name(test.span.file)).file_name();
        let is_empty = |name: &&OsString| !tests.iter().any(|it| file_of(it) == Some(name));
        let case = |name| {
            let name = shown(&self.program.tests.join(name));
            let error = Diagnostic::error(format!("{name} has no test"))
                .with_help("a test is a `function void` whose name starts with `test`");
            unit_cases::of_test(&name, Duration::ZERO, &error.into(), &[], build)
        };
        self.only.iter().flatten().filter(is_empty).map(case).collect()
    }

    /// A wrong call of `Assert` gets only a warning, which must not go unseen. The program's own
    /// warnings are for `hack check`.
    fn messages(&self, build: &Build<'_>) -> String {
        let files: Vec<String> =
            self.program.selection.tests().iter().map(|it| shown(it)).collect();
        let is_of_test = |found: &&Diagnostic| {
            let file = found.labels.first().map(|(span, _)| build.sources.name(span.file));
            file.is_some_and(|file| files.iter().any(|it| it == file))
        };
        let note = self.program.selection.note();
        let found = note.iter().chain(build.diagnostics.iter().filter(is_of_test));
        found.map(|it| it.render(&build.sources, terminal::colour()) + "\n").collect()
    }
}

fn run_test(suite: &Suite<'_>, test: &UnitTest) -> (Outcome, Duration) {
    let start = Instant::now();
    // Even a fault of ours must not cost a grader the other tests' verdicts.
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| suite.run(test)));
    let fault = |_| Diagnostic::error("this test has met a fault in `hack` itself").into();
    (outcome.unwrap_or_else(fault), start.elapsed())
}

/// Gives the names of the pictures written. One that cannot be written fails the test.
fn bless(outcome: &mut Outcome, files: &UnitFiles<'_>) -> Vec<String> {
    let mut written = Vec::new();
    for picture in &outcome.pictures {
        let Some(png) = picture.blessed() else { continue };
        match files.write_picture(&picture.name, &png) {
            Ok(()) => written.push(picture.name.as_str().to_owned()),
            Err(why) => {
                outcome.failure = Some(Failure::error(Diagnostic::error(why).at(picture.span, "")));
            }
        }
    }
    written
}
