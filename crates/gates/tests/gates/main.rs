//! Chips in memory, judged by a model in plain Rust and by Verilator.
#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    reason = "it reads chips, runs Verilator and prints counts"
)]

mod built_in;
mod limits;
mod mistakes;
mod model;
mod random;
mod verilator;
mod words;

use std::collections::BTreeMap;

use hack_gates::{Design, Simulator};
use hack_hdl::{ChipFile, ChipId, Library, Shelf};
use hack_source::Diagnostic;

/// Texts by the names of their chips.
#[derive(Clone, Default)]
struct Chips(BTreeMap<String, String>);

impl Shelf for Chips {
    fn find(&mut self, chip: &str, _: &str) -> Result<Option<String>, Diagnostic> {
        Ok(self.0.contains_key(chip).then(|| format!("{chip}.hdl")))
    }

    fn read(&mut self, file: &str) -> Result<Vec<u8>, Diagnostic> {
        Ok(self.0[file.trim_end_matches(".hdl")].clone().into())
    }

    fn names(&mut self, _: &str) -> Vec<String> {
        self.0.keys().cloned().collect()
    }
}

impl Chips {
    /// All the course's chips, from `tests/chips`.
    fn ours() -> Self {
        let files =
            walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/chips"));
        let paths = files.into_iter().map(|it| it.unwrap().into_path());
        let chips = paths.filter(|it| it.extension().is_some_and(|it| it == "hdl")).map(|path| {
            (
                path.file_stem().unwrap().display().to_string(),
                std::fs::read_to_string(path).unwrap(),
            )
        });
        Self(chips.collect())
    }

    /// Adds or replaces the chip that `text` declares.
    fn with(mut self, text: &str) -> Self {
        let name = text.split_once("CHIP ").unwrap().1.split_whitespace().next().unwrap();
        self.0.insert(name.to_owned(), text.to_owned());
        self
    }

    #[track_caller]
    fn edited(self, chip: &str, old: &str, new: &str) -> Self {
        assert!(self.0[chip].contains(old), "no {old} in {chip}");
        let text = self.0[chip].replacen(old, new, 1);
        self.with(&text)
    }

    /// The built-in chip if there is no text.
    fn load(&self, chip: &str) -> Loaded {
        let mut library = Library::default();
        let top = match self.0.get(chip) {
            Some(text) => {
                let file = ChipFile { name: format!("{chip}.hdl"), bytes: text.clone().into() };
                library.load(file, &mut self.clone()).unwrap()
            }
            None => library.built_in(chip).unwrap(),
        };
        Loaded { library, top }
    }
}

struct Loaded {
    library: Library,
    top: ChipId,
}

impl Loaded {
    #[track_caller]
    fn design(&self) -> Design<'_> {
        Design::new(&self.library, self.top).unwrap_or_else(|| {
            let messages = self.library.loaded().flat_map(|id| &self.library[id].diagnostics);
            panic!(
                "{}",
                messages.map(|it| it.render(&self.library.sources, false)).collect::<String>()
            )
        })
    }

    /// Gives the OUT pins as they are at the tick.
    fn cycle(&self, simulator: &mut Simulator, inputs: &[u64]) -> Vec<u64> {
        (0..).zip(inputs).for_each(|(pin, &value)| simulator.set_input(pin, value));
        simulator.tick();
        let outputs = (inputs.len()..).take(self.library[self.top].outputs.len());
        let outputs = outputs.map(|pin| simulator.pin(pin)).collect();
        simulator.tock();
        outputs
    }
}

/// The seeds of a property test: so many, or as many as `HACK_SEEDS` says.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("HACK_SEEDS").map_or(count, |it| it.parse().unwrap())
}

fn mask(width: usize) -> u64 {
    u64::MAX >> (64 - width)
}
