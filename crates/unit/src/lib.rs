//! Runs a Jack program's unit tests. `docs/unit-tests.md` has what a user sees.
//!
//! A [`Suite`] runs each test in a checked session of its own. The class `Assert` is plain Jack:
//! breakpoints on some of its functions tell the run what the test asks for.

mod coverage;
mod outcome;
mod printed;
mod screens;
mod signals;
mod start;
mod stops;
mod test_run;
mod typist;

use hack_devices::FileName;
use hack_driver::{Build, UnitTest};
use hack_source::FileId;
use hack_vm::Program;

use coverage::Statements;
pub use coverage::{Coverage, FileCoverage};
pub use outcome::{Failure, Outcome};
pub use screens::{Picture, settle_pictures};
use start::Start;
use test_run::TestRun;

/// Gives a PNG file of the tests' folder, nothing if there is none, or why it cannot be read.
pub type ReadPicture<'a> = &'a (dyn Fn(&FileName) -> Result<Option<Vec<u8>>, String> + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The VM commands after which a test is taken never to end.
    pub limit: u64,
    pub read_picture: ReadPicture<'a>,
    /// Whether a screen that has no picture, or differs from it, becomes the new picture.
    pub blesses: bool,
}

/// A program that has been built with its tests.
pub struct Suite<'a> {
    build: &'a Build<'a>,
    start: Start,
    statements: Statements,
    options: Options<'a>,
}

impl<'a> Suite<'a> {
    /// [`Suite::coverage`] is of the Jack files that `is_measured`.
    pub fn new(
        build: &'a Build<'a>,
        program: Program,
        is_measured: impl Fn(FileId) -> bool,
        options: Options<'a>,
    ) -> Self {
        let start = Start::new(program);
        let statements = Statements::of(start.program(), is_measured);
        Self { build, start, statements, options }
    }

    pub fn run(&self, test: &UnitTest) -> Outcome {
        let run = test.flaw.clone().map_or_else(|| TestRun::new(self, test), Err);
        run.map_or_else(Outcome::from, TestRun::finish)
    }

    /// Of the runs that had these outcomes.
    pub fn coverage<'o>(&self, outcomes: impl IntoIterator<Item = &'o Outcome>) -> Coverage {
        self.statements.coverage(outcomes.into_iter().map(|it| &it.reached), &self.build.sources)
    }
}
