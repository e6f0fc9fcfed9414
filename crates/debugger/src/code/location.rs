//! From the words for a place in the code to its positions.

use std::path::Path;

use hack_platform::os;
use hack_source::{FileId, did_you_mean};

use super::{Code, Function, Language};
use crate::Result;

/// Where a breakpoint or an `until` stops.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    /// At least one, in order.
    pub positions: Vec<u32>,
    /// If a function was named, its first position. Its first statement may be a loop, which
    /// counts only as the call arrives.
    pub entry: Option<u32>,
}

impl Location {
    pub fn at(position: u32) -> Location {
        Location { positions: vec![position], entry: None }
    }
}

impl Code {
    /// Reads `FILE:LINE`, `LINE`, `*ADDRESS`, or the name of a function or a label. `here` is the
    /// position whose file and function a short form means.
    pub(crate) fn locate(&self, text: &str, here: u32) -> Result<Location> {
        if let Some(address) = text.strip_prefix('*') {
            let (digits, radix) =
                address.strip_prefix("0x").map_or((address.trim(), 10), |it| (it, 16));
            let position = u32::from_str_radix(digits, radix).ok();
            let position = position.filter(|&it| it < self.steps.len() as u32);
            let last = self.steps.len().saturating_sub(1);
            let wrong = || format!("`{text}` is no address: they run from *0 to *{last}");
            return position.map(Location::at).ok_or_else(wrong);
        }
        if let Ok(line) = text.parse() {
            let file = self.span_at(here).ok_or("name a file too, as in `Main.jack:7`")?.file;
            return self.line(file, line);
        }
        match text.rsplit_once(':').map(|(file, line)| (file.trim(), line.trim().parse())) {
            Some((file, Ok(line))) => self.line(self.file(file)?, line),
            _ => self.named(text, here),
        }
    }

    /// By its name alone, whatever folder is given, in any case and with or without its extension.
    pub(crate) fn file(&self, path: &str) -> Result<FileId> {
        let base = |name: &str| name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let stem = |name: &str| Path::new(name).with_extension("").display().to_string();
        let names: Vec<(FileId, String)> =
            self.files().into_iter().map(|it| (it, base(self.sources.name(it)))).collect();
        let wanted = base(path);
        let is_like = |name: &str| {
            name.eq_ignore_ascii_case(&wanted) || stem(name).eq_ignore_ascii_case(&wanted)
        };
        let exact = names.iter().find(|(_, name)| *name == wanted);
        let found = exact.or_else(|| names.iter().find(|(_, name)| is_like(name)));
        found.map(|(file, _)| *file).ok_or_else(|| {
            let known = names.iter().map(|(_, name)| name.as_str());
            format!("the program has no file `{wanted}`{}", suggestion(&wanted, known))
        })
    }

    /// The stops on a line or, if it has none, on the next line that has.
    pub(crate) fn line(&self, file: FileId, line: u32) -> Result<Location> {
        let stops = (0..).zip(&self.steps).filter(|(_, step)| step.is_stop);
        let lines = stops.filter_map(|(position, step)| {
            Some((self.sources.line(step.span.filter(|span| span.file == file)?), position))
        });
        let later: Vec<(u32, u32)> = lines.filter(|&(it, _)| it >= line).collect();
        let name = self.file_name(file);
        let (first, _) =
            later.iter().min().ok_or(format!("{name} has no code from line {line} on"))?;
        let positions = later.iter().filter(|(it, _)| it == first).map(|&(_, at)| at).collect();
        Ok(Location { positions, entry: None })
    }

    fn named(&self, name: &str, here: u32) -> Result<Location> {
        let current = self.function_at(here);
        let has_label = |&at: &u32| self.steps[at as usize].labels.iter().any(|it| it == name);
        let labelled = self.functions.iter().filter(|it| it.language != Language::Jack);
        let mut positions =
            current.into_iter().chain(labelled.clone()).flat_map(|it| it.positions.clone());
        if let Some(function) = self.function(name) {
            return Ok(self.entry(function));
        } else if let Some(position) = positions.find(has_label) {
            return Ok(Location::at(position));
        }
        let is_called = |it: &&Function| it.name.rsplit('.').next() == Some(name);
        let mut found: Vec<&Function> = self.functions.iter().filter(is_called).collect();
        let class = current.map(|it| os::class_of(&it.name));
        let is_near = |it: &&Function| !it.is_system && Some(os::class_of(&it.name)) == class;
        if found.iter().any(is_near) {
            found.retain(is_near);
        } else if found.iter().any(|it| !it.is_system) {
            found.retain(|it| !it.is_system);
        }
        match found[..] {
            [function] => Ok(self.entry(function)),
            [first, second, ..] => {
                Err(format!("`{name}` could be `{}` or `{}`", first.name, second.name))
            }
            [] => {
                let short = self.location_names().filter_map(|it| it.rsplit('.').next());
                let help = suggestion(name, self.location_names().chain(short));
                let kind = if self.is_rom() { "label" } else { "function" };
                Err(format!("the program has no {kind} `{name}`{help}"))
            }
        }
    }

    /// The functions' names, and the labels that the user has written.
    pub(crate) fn location_names(&self) -> impl Iterator<Item = &str> {
        let labelled = self.functions.iter().filter(|it| it.language != Language::Jack);
        let positions = labelled.flat_map(|function| function.positions.clone());
        let labels = positions.flat_map(|position| &self.steps[position as usize].labels);
        let functions = self.functions.iter().filter(|it| it.locals.is_some());
        functions.map(|it| &it.name).chain(labels).map(String::as_str)
    }

    fn entry(&self, function: &Function) -> Location {
        let start = function.positions.start;
        match self.stops(function).find(|&position| position > start) {
            Some(first) => Location { positions: vec![first], entry: Some(start) },
            None => Location::at(start),
        }
    }
}

/// The end of a message about an unknown name.
pub(crate) fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    did_you_mean(name, known).map(|it| format!("; did you mean `{it}`?")).unwrap_or_default()
}
