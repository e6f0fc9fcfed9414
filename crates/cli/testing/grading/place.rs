//! How well a student's folder answers to one of the teacher's.

use std::path::Path;

/// The names of the folders on a path, in a form that is the same for all their usual spellings.
#[derive(Debug)]
pub struct Place(Vec<Name>);

#[derive(Debug, PartialEq, Eq)]
enum Name {
    Project(u8),
    Other(String),
}

impl Place {
    pub fn of(folder: &Path) -> Self {
        let name = |part: &std::ffi::OsStr| {
            let name = part.to_string_lossy();
            project_number(&name).map_or_else(|| Name::Other(name.to_lowercase()), Name::Project)
        };
        Self(folder.iter().map(name).collect())
    }

    pub fn depth(&self) -> usize {
        self.0.len()
    }

    /// Greater for a `student`'s folder that is more like this one: first by its project, and then
    /// by the names that they share. `None` if it lies in another project.
    pub fn likeness(&self, student: &Place) -> Option<(bool, usize)> {
        let is_project = |name: &&Name| matches!(name, Name::Project(_));
        let project = self.0.iter().find(is_project);
        let is_in_project = project.is_some_and(|it| student.0.contains(it));
        if project.is_some() && !is_in_project && student.0.iter().any(|it| is_project(&it)) {
            return None;
        }
        Some((is_in_project, self.0.iter().filter(|name| student.0.contains(name)).count()))
    }
}

/// That of a folder such as `1`, `01`, `project1` or `Project 01`.
pub fn project_number(name: &str) -> Option<u8> {
    let name = name.to_ascii_lowercase();
    let digits = name.strip_prefix("project").map(|it| it.trim_start_matches([' ', '_', '-']));
    let digits = digits.unwrap_or(&name);
    digits.parse().ok().filter(|_| digits.len() <= 2 && !digits.starts_with('+'))
}
