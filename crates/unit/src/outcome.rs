//! What came of one test.

use hack_run::FaultReport;
use hack_source::Diagnostic;

use crate::Picture;
use crate::coverage::Reached;

#[derive(Debug, Default)]
pub struct Outcome {
    /// None if the test has passed.
    pub failure: Option<Failure>,
    /// The memory checker's first few.
    pub warnings: Vec<FaultReport>,
    /// The last lines that the test printed.
    pub printed: Vec<String>,
    /// Those that the screen was compared with, each once.
    pub pictures: Vec<Picture>,
    pub(crate) reached: Reached,
}

#[derive(Debug)]
pub struct Failure {
    /// Whether the test ran well, and what it asserts does not hold.
    pub is_assertion: bool,
    pub report: Box<FaultReport>,
}

impl Failure {
    pub(crate) fn assertion(report: impl Into<FaultReport>) -> Self {
        Self { is_assertion: true, report: Box::new(report.into()) }
    }

    pub fn error(report: impl Into<FaultReport>) -> Self {
        Self { is_assertion: false, report: Box::new(report.into()) }
    }
}

/// That of a test that could not be run.
impl From<Diagnostic> for Outcome {
    fn from(error: Diagnostic) -> Self {
        Self { failure: Some(Failure::error(error)), ..Self::default() }
    }
}
