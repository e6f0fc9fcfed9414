//! Who the students are.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use hack_driver::{is_hidden, shown};
use hack_script::Case;

use super::Assignment;
use super::place::project_number;
use super::submission::is_work;
use crate::failure::{Failure, Result};
use crate::testing::names::Real;
use crate::{files, terminal};

/// The folders that the course's download has around and beside its projects.
const COURSE_FOLDERS: [&str; 3] = ["nand2tetris", "projects", "tools"];
const LAST_PROJECT: u8 = 13;

pub struct Class(pub Vec<Student>);

pub struct Student {
    pub name: String,
    /// What was handed in, which need not be a folder.
    pub path: PathBuf,
}

impl Class {
    /// Those of each PATH in order of name.
    pub fn of(paths: &[PathBuf], assignment: &Assignment) -> Result<Self> {
        let mut students = Vec::new();
        let mut seen = HashSet::new();
        for path in paths {
            if is_refused_link(path, paths) {
                students.push(Student { name: shown(path), path: path.components().collect() });
                continue;
            }
            let real = Real::of(path).map_err(|error| Failure::named_file(path, &error))?;
            if !seen.insert(real.clone()) {
                continue;
            }
            let entries = match entries(path, assignment) {
                Err(failure) if paths.len() == 1 || !path.exists() => return Err(failure),
                // The student's row says what is wrong.
                entries => entries.unwrap_or_default(),
            };
            let name = |whole: &Path, last: &Path| match last.file_name() {
                Some(name) if paths.len() == 1 => name.to_string_lossy().into_owned(),
                _ => shown(whole),
            };
            match entries {
                Some(entries) if !is_one_student(&entries, assignment) => {
                    let student = |path: PathBuf| Student { name: name(&path, &path), path };
                    students.extend(entries.into_iter().map(student));
                }
                _ => {
                    if paths.len() == 1 && entries.is_some() {
                        let path = Case::printable(&path.display().to_string());
                        terminal::note(format!("{path} is taken for one student's folder"));
                    }
                    let followed = if path.is_symlink() { real.path() } else { path };
                    students.push(Student { name: name(path, real.path()), path: followed.into() });
                }
            }
        }
        if students.is_empty() {
            return Err(Failure::Error("there is no student's folder to grade".into()));
        }
        Ok(Self(students))
    }
}

/// The PATHs that are searched.
pub fn searched(paths: &[PathBuf]) -> impl Iterator<Item = &Path> {
    paths.iter().map(PathBuf::as_path).filter(|path| !is_refused_link(path, paths))
}

/// One PATH is the user's choice. Of several, as from `class/*`, a link may be a student's.
fn is_refused_link(path: &Path, paths: &[PathBuf]) -> bool {
    paths.len() > 1 && path.components().as_path().is_symlink()
}

/// What a folder holds, apart from the teacher's own folder.
fn entries(path: &Path, assignment: &Assignment) -> Result<Option<Vec<PathBuf>>> {
    let is_teachers =
        |it: &Path| is_folder(it) && Real::of(it).is_ok_and(|it| it == assignment.folder);
    Ok(files::entries(path)?.map(|mut entries| {
        entries.retain(|it| !is_hidden(it) && !is_teachers(it));
        entries.sort();
        entries
    }))
}

/// Whether these are the parts of one student's work. It takes most of the folders to say so, or
/// else one oddly named submission could hide a whole class.
fn is_one_student(entries: &[PathBuf], assignment: &Assignment) -> bool {
    let is_project =
        |path: &Path| project_number(&name_of(path)).is_some_and(|it| it <= LAST_PROJECT);
    // Students may go by numbers too, and then their projects lie a level further down.
    let holds_projects = |folder: &Path| {
        let mut inner = fs::read_dir(folder).into_iter().flatten().flatten().take(1000);
        inner.any(|it| is_project(&it.path()) || is_course_folder(&it.path()))
    };
    let is_part = |folder: &&PathBuf| match is_project(folder) {
        true => !holds_projects(folder),
        false => {
            is_course_folder(folder)
                || assignment.tasks.iter().any(|task| task.is_below(&name_of(folder)))
        }
    };
    let folders: Vec<&PathBuf> = entries.iter().filter(|it| is_folder(it)).collect();
    match folders.len() {
        0 => entries.iter().any(|it| is_work(it)),
        all => 2 * folders.into_iter().filter(is_part).count() > all,
    }
}

fn is_course_folder(path: &Path) -> bool {
    COURSE_FOLDERS.contains(&name_of(path).to_lowercase().as_str())
}

/// A link to one is none.
fn is_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|it| it.is_dir())
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
