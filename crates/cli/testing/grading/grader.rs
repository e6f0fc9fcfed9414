//! Runs each script for each student.

use std::path::Path;
use std::time::{Duration, Instant};

use hack_driver::{Os, Prefer, shown};
use hack_script::{Case, Report, Settings, Standing, Verdict};
use hack_source::{Diagnostic, Sources};
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::assignment::Task;
use super::class::Student;
use super::marks::{Grades, Mark, Row};
use super::submission::Submission;
use super::{Assignment, Class, Findings, Work};
use crate::terminal;
use crate::testing::{Filter, Found, Results, Rules, ScriptFolder, What};

pub struct Grader<'a> {
    pub rules: &'a Rules,
    pub filter: &'a Filter,
    pub os: &'a Os,
    pub prefer: Option<Prefer>,
    pub limit: u64,
}

impl Grader<'_> {
    /// Runs each script with no student, and takes out those that could say nothing of one. They
    /// are reported once, with whatever else of the teacher's is not used.
    pub fn try_out(&self, assignment: &mut Assignment) -> Results {
        let unused = |Found { path, what }: &Found| match what {
            What::Script => None,
            What::Units(_) => {
                let why = "only scripts are graded";
                Some(Case::of_unit_test(&shown(path), Duration::ZERO, Standing::Skipped, why))
            }
            What::Error(error) => Some(failure(&shown(path), error.clone())),
        };
        let mut cases: Vec<Case> = assignment.found.iter().filter_map(unused).collect();
        let tasks = std::mem::take(&mut assignment.tasks);
        let faults: Vec<_> = tasks.par_iter().map(|task| self.unfit(task)).collect();
        for (task, fault) in tasks.into_iter().zip(faults) {
            match fault {
                Some(case) if self.filter.admits(&case.name) => cases.push(case),
                Some(_) => {}
                None => assignment.tasks.push(task),
            }
        }
        Results { cases, ..Results::default() }
    }

    /// Why `task` cannot grade anyone, if that is so.
    fn unfit(&self, task: &Task) -> Option<Case> {
        let (case, report, findings) = self.run(&shown(&task.script), task, None);
        match report.verdict {
            Verdict::Interactive => Some(case),
            _ if findings.is_wanted => None,
            Verdict::Failed(_) => Some(case),
            Verdict::Passed { .. } | Verdict::NotStarted => {
                let summary = "tests no file of a student's".into();
                Some(Case { standing: Standing::Skipped, summary, notes: String::new(), ..case })
            }
        }
    }

    pub fn grade(&self, class: &Class, assignment: &Assignment) -> (Vec<Results>, Grades) {
        let progress = ProgressBar::new(class.0.len() as u64);
        let graded = class.0.par_iter().map(|student| self.grade_student(student, assignment));
        let (results, rows): (Vec<_>, Vec<Row>) =
            graded.inspect(|_| progress.inc(1)).flatten_iter().unzip();
        progress.finish_and_clear();
        let mut projects: Vec<_> = assignment.tasks.iter().map(|it| it.project.clone()).collect();
        projects.dedup();
        projects.retain(|project| rows.iter().any(|row| row.scores.contains_key(project)));
        (results, Grades { projects, rows })
    }

    /// `None` if the filter leaves the student no script.
    fn grade_student(&self, student: &Student, assignment: &Assignment) -> Option<(Results, Row)> {
        let name = |task: &Task| format!("{}/{}", student.name, task.name);
        let tasks = assignment.tasks.iter().filter(|task| self.filter.admits(&name(task)));
        let tasks = Some(Vec::from_iter(tasks)).filter(|it| !it.is_empty())?;
        let mut row = Row { student: student.name.clone(), ..Row::default() };
        let submission = match Submission::of(&student.path, &assignment.folder) {
            Ok(submission) => submission,
            Err(why) => {
                let why = format!("not graded: {why}");
                let case = failure(&student.name, Diagnostic::error(&why)).failed_as(&why);
                row.remarks.push(why);
                return Some((case.into(), row));
            }
        };
        let marked = tasks.par_iter().map(|task| self.mark(&name(task), task, &submission));
        let (cases, marks): (Vec<Case>, Vec<Mark>) = marked.unzip();
        if marks.contains(&Mark::Missing) {
            row.remarks = submission.gaps;
        }
        for (task, mark) in tasks.into_iter().zip(marks) {
            let script = Path::new(&task.name).file_stem().unwrap_or_default().display();
            let score = row.scores.entry(task.project.clone()).or_default();
            score.0.entry(mark).or_default().push(script.to_string());
        }
        Some((Results { cases, ..Results::default() }, row))
    }

    fn mark(&self, name: &str, task: &Task, submission: &Submission<'_>) -> (Case, Mark) {
        let (case, report, findings) = self.run(name, task, Some(submission));
        match findings.lack.map_or_else(|| Mark::of(&report), |(mark, why)| (mark, Some(why))) {
            (mark, Some(why)) => (case.failed_as(&why), mark),
            (mark, None) => (case, mark),
        }
    }

    fn run(
        &self,
        name: &str,
        task: &Task,
        submission: Option<&Submission<'_>>,
    ) -> (Case, Report, Findings) {
        let (start, mut sources) = (Instant::now(), Sources::default());
        let mut folder = ScriptFolder::new(&task.script, self.rules, self.os, self.prefer)
            .grading(Work::new(task, submission));
        let mut report = folder
            .run(&mut sources, Settings { is_graded: true, ..Settings::with_limit(self.limit) });
        let mut findings = folder.into_findings();
        report.notes.append(&mut findings.notes);
        (Case::new(name, start.elapsed(), &report, &sources, terminal::colour()), report, findings)
    }
}

fn failure(name: &str, error: Diagnostic) -> Case {
    let report = Verdict::Failed(error.into()).into();
    Case::new(name, Duration::ZERO, &report, &Sources::default(), terminal::colour())
}
