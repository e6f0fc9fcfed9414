//! Loads chips with their parts, each file once.

use std::path::Path;

use hack_source::{Diagnostic, FileId, Sources, Span, did_you_mean, grouped};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{self, Name};
use crate::{BUILT_INS, Body, BuiltIn, Chip, ChipId, EXTENSION, MOST_ERRORS};
use crate::{declarations, listing, loops, messages, wiring};

/// How deep chips may lie in each other.
const DEEPEST: usize = 100;
const MOST_FILES: usize = 10_000;
/// Each takes about 500 bytes.
const MOST_CONNECTIONS: usize = 400_000;
const MOST_FILE_BYTES: usize = 4 << 20;

pub struct ChipFile {
    /// What messages call it. Two files are the same if their names are.
    pub name: String,
    pub bytes: Vec<u8>,
}

/// Where the files of a chip's parts are.
pub trait Shelf {
    /// What messages call the file of `chip`, as a part of the chip in the file `user`. None
    /// leaves it to the built-in chips. The file's name may differ from the chip's in case.
    fn find(&mut self, chip: &str, user: &str) -> Result<Option<String>, Diagnostic>;

    /// The bytes of a file that [`Shelf::find`] has named.
    fn read(&mut self, file: &str) -> Result<Vec<u8>, Diagnostic>;

    /// The chips that have a file, for a guess at what `user` has misspelt.
    fn names(&mut self, user: &str) -> Vec<String>;
}

/// The built-in chips, and all that have been loaded.
pub struct Library {
    pub sources: Sources,
    chips: Vec<Chip>,
    by_file: FxHashMap<String, ChipId>,
    /// In all the files.
    connections: usize,
    /// How many levels of parts each chip has.
    depths: Vec<usize>,
    /// Outermost first.
    under_way: Vec<Loading>,
}

struct Loading {
    file: String,
    chip: String,
    /// The part that is being loaded for it.
    part: Option<Name>,
}

impl Default for Library {
    fn default() -> Self {
        let chips = BUILT_INS.iter().map(|built_in| {
            let [inputs, outputs] = built_in.pins();
            let body = Body::BuiltIn(built_in);
            Chip { inputs, outputs, body, is_sound: true, ..blank(built_in.name, None) }
        });
        let (sources, by_file, under_way) = Default::default();
        Self {
            sources,
            chips: chips.collect(),
            by_file,
            connections: 0,
            depths: vec![0; BUILT_INS.len()],
            under_way,
        }
    }
}

impl std::ops::Index<ChipId> for Library {
    type Output = Chip;

    fn index(&self, id: ChipId) -> &Chip {
        &self.chips[id.0]
    }
}

impl Library {
    pub fn built_in(&self, name: &str) -> Option<ChipId> {
        BUILT_INS.iter().position(|it| it.name == name).map(ChipId)
    }

    /// `top` and its parts at any depth, each once, and each after its own parts.
    pub fn used_by(&self, top: ChipId) -> Vec<ChipId> {
        let (mut seen, mut next) = (FxHashSet::from_iter([top]), vec![top]);
        while let Some(id) = next.pop() {
            next.extend(self[id].parts().iter().map(|it| it.chip).filter(|&it| seen.insert(it)));
        }
        let mut all = Vec::from_iter(seen);
        all.sort_unstable();
        all
    }

    /// The chips that have been loaded from files, each after its parts.
    pub fn loaded(&self) -> impl Iterator<Item = ChipId> + use<> {
        (BUILT_INS.len()..self.chips.len()).map(ChipId)
    }

    fn check_room(&self) -> Result<(), Diagnostic> {
        if self.by_file.len() < MOST_FILES && self.connections <= MOST_CONNECTIONS {
            return Ok(());
        }
        let (files, connections) = (grouped(MOST_FILES as u64), grouped(MOST_CONNECTIONS as u64));
        Err(Diagnostic::error(format!(
            "at most {files} chips are loaded at once, with {connections} connections in all"
        )))
    }

    /// What is wrong in the chip and its parts is in their `diagnostics`.
    pub fn load(&mut self, file: ChipFile, shelf: &mut dyn Shelf) -> Result<ChipId, Diagnostic> {
        if let Some(&id) = self.by_file.get(&file.name) {
            return Ok(id);
        }
        if file.bytes.len() > MOST_FILE_BYTES {
            let (name, most) = (&file.name, MOST_FILE_BYTES >> 20);
            let error = format!("`{name}` is too large: a chip's file may have at most {most} MiB");
            return Err(Diagnostic::error(error));
        }
        self.check_room()?;
        let id = self.sources.add_bytes(&file.name, &file.bytes)?;
        let mut chip = blank(stem(&file.name), Some(id));
        chip.syntax = syntax::parse(id, self.sources.text(id));
        self.connections += chip.syntax.parts.iter().map(|it| it.connections.len()).sum::<usize>();
        self.check_room()?;
        declarations::read(&mut chip, &file.bytes);

        self.under_way.push(Loading {
            file: file.name.clone(),
            chip: chip.name.clone(),
            part: None,
        });
        let kinds = self.load_parts(&mut chip, shelf);
        self.under_way.pop();
        if chip.syntax.built_in.is_some() {
            declarations::bind_to_built_in(&mut chip, self);
        } else if chip.syntax.errors.is_empty() {
            wiring::connect(&mut chip, &kinds, self);
        } else {
            // Past a syntax error, a pin may seem to be missing that is only unreadable.
            let known = chip.diagnostics.len();
            wiring::connect(&mut chip, &kinds, self);
            chip.diagnostics.truncate(known);
        }
        loops::follow_paths(&mut chip, self);
        chip.diagnostics.sort_by_key(|it| it.labels.first().map_or(u32::MAX, |it| it.0.start));
        let mut errors = 0;
        chip.diagnostics.retain(|it| {
            errors += usize::from(it.is_error());
            !it.is_error() || errors <= MOST_ERRORS
        });
        chip.is_sound = !chip.diagnostics.iter().any(Diagnostic::is_error)
            && kinds.iter().flatten().all(|&kind| self[kind].is_sound);

        let depth = kinds.iter().flatten().map(|kind| self.depths[kind.0] + 1).max();
        self.depths.push(depth.unwrap_or(1));
        self.chips.push(chip);
        let id = ChipId(self.chips.len() - 1);
        self.by_file.insert(file.name, id);
        Ok(id)
    }

    /// The chip of each part, if it has one.
    fn load_parts(&mut self, chip: &mut Chip, shelf: &mut dyn Shelf) -> Vec<Option<ChipId>> {
        let mut known: FxHashMap<&str, Option<ChipId>> = FxHashMap::default();
        let mut errors = 0;
        let kinds = chip.syntax.parts.iter().map(|part| {
            *known.entry(&part.chip.text).or_insert_with(|| {
                let found = (errors < MOST_ERRORS).then(|| self.part(&part.chip, shelf))?;
                errors += usize::from(found.is_err());
                let uses = chip.syntax.parts.iter().map(|it| &it.chip);
                let found = found.map_err(|error| messages::everywhere(error, uses, &part.chip));
                let id = found.map_err(|error| chip.diagnostics.push(error)).ok()?;
                if let Body::BuiltIn(built_in) = self[id].body {
                    chip.diagnostics.extend(unknown_to_java(built_in, part.chip.span));
                }
                Some(id)
            })
        });
        kinds.collect()
    }

    fn part(&mut self, name: &Name, shelf: &mut dyn Shelf) -> Result<ChipId, Diagnostic> {
        let here = |mut error: Diagnostic| {
            error.labels.insert(0, (name.span, String::new()));
            error
        };
        let loading = self.under_way.last_mut().expect("a part is in a file");
        loading.part = Some(name.clone());
        let user = loading.file.clone();
        let found = self.find_part(&name.text, &user, shelf).map_err(here)?;
        found.ok_or_else(|| {
            let files = shelf.names(&user);
            let known = files.iter().map(String::as_str).chain(BUILT_INS.iter().map(|it| it.name));
            let known = known.filter(|it| !it.eq_ignore_ascii_case(stem(&user)));
            let error = Diagnostic::error(format!("there is no chip `{}`", name.text));
            match did_you_mean(&name.text, known) {
                None => here(error).with_help(format!(
                    "it is not built in, so it needs a file `{}.{EXTENSION}` beside this one",
                    name.text
                )),
                guess => here(error).suggesting(name.span, guess),
            }
        })
    }

    /// The chip that a part `name` would be in the file `user`.
    pub fn part_named(&mut self, name: &str, user: &str, shelf: &mut dyn Shelf) -> Option<ChipId> {
        self.find_part(name, user, shelf).ok()?
    }

    fn find_part(
        &mut self,
        name: &str,
        user: &str,
        shelf: &mut dyn Shelf,
    ) -> Result<Option<ChipId>, Diagnostic> {
        let Some(file) = shelf.find(name, user)? else { return Ok(self.built_in(name)) };
        let is_exact = stem(&file) == name;
        let id = match self.under_way.iter().position(|it| it.file == file) {
            Some(first) if is_exact || self.under_way[first].chip == name => {
                return Err(self.contains_itself(first, name));
            }
            Some(_) => None,
            None => Some(self.load_named(file, shelf)?),
        };
        Ok(id.filter(|&id| is_exact || self[id].name == name).or_else(|| self.built_in(name)))
    }

    fn load_named(&mut self, name: String, shelf: &mut dyn Shelf) -> Result<ChipId, Diagnostic> {
        let too_deep =
            || Diagnostic::error(format!("chips may lie in each other at most {DEEPEST} deep"));
        let id = match self.by_file.get(&name) {
            Some(&id) => id,
            None if self.under_way.len() >= DEEPEST => return Err(too_deep()),
            None => self.load(ChipFile { bytes: shelf.read(&name)?, name }, shelf)?,
        };
        if self.depths[id.0] >= DEEPEST && self[id].is_sound { Err(too_deep()) } else { Ok(id) }
    }

    /// `name` leads back to the file that is under way at `first`.
    fn contains_itself(&self, first: usize, name: &str) -> Diagnostic {
        let steps = Vec::from_iter(self.under_way[first..].iter().flat_map(|it| &it.part));
        let error = Diagnostic::error(format!("`{name}` contains itself"));
        let [others @ .., _] = &steps[..] else { return error };
        if others.is_empty() {
            let help = "build it from simpler chips: here its name means this very file";
            return error.with_help(help);
        }
        let route = Vec::from_iter(steps.iter().map(|it| format!("`{}`", it.text)));
        let error = others.iter().fold(error, |error, step| error.at(step.span, "by way of this"));
        error.with_help(format!("`{name}` uses {}", route.join(", which uses ")))
    }
}

fn unknown_to_java(built_in: &BuiltIn, span: Span) -> Option<Diagnostic> {
    (!built_in.is_in_java()).then(|| {
        let name = built_in.name;
        Diagnostic::note(format!("the course's Java tool would stop at the part `{name}`"))
            .at(span, "it has no file, and only the web IDE has it built in")
    })
}

fn stem(file: &str) -> &str {
    listing::name_of(Path::new(file)).unwrap_or(file)
}

fn blank(name: &str, file: Option<FileId>) -> Chip {
    let (syntax, inputs, outputs, internals, diagnostics) = Default::default();
    let (name, body) = (name.to_owned(), Body::Parts(Vec::new()));
    Chip { name, file, syntax, inputs, outputs, internals, body, diagnostics, is_sound: false }
}
