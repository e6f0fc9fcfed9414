//! The teacher's scripts, and the project of each.

use std::fs;
use std::path::{self, Path, PathBuf};

use hack_driver::shown;

use super::class::searched;
use super::place::{Place, project_number};
use crate::failure::{Failure, Result};
use crate::testing::names::Real;
use crate::testing::{Found, What, search};

pub struct Assignment {
    pub folder: Real,
    /// All that the search has found, scripts or not.
    pub found: Vec<Found>,
    pub tasks: Vec<Task>,
}

/// A script that every student is given.
pub struct Task {
    pub script: PathBuf,
    /// Its path below the teacher's folder.
    pub name: String,
    pub project: String,
    /// Its folder, from the project's down.
    pub place: Place,
}

impl Task {
    /// Whether it lies below the folder of this name in the teacher's.
    pub fn is_below(&self, folder: &str) -> bool {
        top_folder(Path::new(&self.name)).is_some_and(|top| top.eq_ignore_ascii_case(folder))
    }
}

impl Assignment {
    pub fn of(teacher: &Path, submissions: &[PathBuf]) -> Result<Self> {
        let unreadable = |error| Failure::named_file(teacher, &error);
        if !fs::metadata(teacher).map_err(unreadable)?.is_dir() {
            let teacher = teacher.display();
            return Err(Failure::Usage(format!("`--with` takes a folder, and {teacher} is none")));
        }
        let folder = Real::of(teacher).map_err(unreadable)?;
        // The search would take the students' scripts for the teacher's.
        let is_inside = |path: &&Path| Real::of(path).is_ok_and(|it| it.is_in(&folder));
        if let Some(path) = searched(submissions).find(is_inside) {
            return Err(Failure::Usage(format!(
                "{} lies in the teacher's folder, {}; keep the submissions outside it",
                path.display(),
                teacher.display()
            )));
        }

        let found = search(&[teacher.to_owned()], None)?;
        let scripts = found.iter().filter(|it| matches!(it.what, What::Script));
        let scripts: Vec<(&Path, &Path)> = scripts
            .filter_map(|it| Some((&*it.path, it.path.strip_prefix(teacher).ok()?)))
            .collect();
        let tops: Vec<Option<String>> = scripts.iter().map(|(_, name)| top_folder(name)).collect();
        let above = project_folders(folder.path());
        let own_name = above.iter().next().unwrap_or_default().display().to_string();
        let is_one_project = !tops.iter().flatten().any(|top| project_number(top).is_some())
            && (project_number(&own_name).is_some() || tops.contains(&None));
        let task = |(&(script, name), top): (&(&Path, &Path), Option<String>)| {
            let inner = name.parent().unwrap_or(name);
            let (project, place) = match top.filter(|_| !is_one_project) {
                Some(top) => (top, Place::of(inner)),
                None => (own_name.clone(), Place::of(&above.join(inner))),
            };
            Task { script: script.to_owned(), name: shown(name), project, place }
        };
        let mut tasks: Vec<Task> = scripts.iter().zip(tops).map(task).collect();
        // So that project 2 comes before project 12.
        tasks.sort_by_cached_key(|it| (project_number(&it.project), it.project.clone()));
        Ok(Self { folder, found, tasks })
    }
}

/// The first folder on the path of `file`.
fn top_folder(file: &Path) -> Option<String> {
    match file.parent()?.components().next()? {
        path::Component::Normal(name) => Some(name.to_string_lossy().into_owned()),
        _ => None,
    }
}

/// The end of the teacher's path: from its project on, as in `03/a`, or else its own name.
fn project_folders(teacher: &Path) -> PathBuf {
    /// As in `07/StackArithmetic/SimpleAdd`.
    const DEEPEST: usize = 3;
    let last = || teacher.iter().rev().take(DEEPEST);
    let project = last().position(|name| name.to_str().and_then(project_number).is_some());
    let names: Vec<_> = last().take(project.unwrap_or(0) + 1).collect();
    names.into_iter().rev().collect()
}
