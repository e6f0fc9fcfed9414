//! Compares a chip with the built-in one of its name.

mod proof;
mod search;
mod stimulus;

use hack_hdl::{Body, BuiltIn, ChipId, Library};
use hack_source::{Diagnostic, Severity, counted};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::design::{Design, at_name};
use crate::logic::Logic;

/// A part of a large design is proved only up to this size, and with this much work in all.
const MOST_GATES_OF_A_PART: u64 = 50_000;
const MOST_WORK_ON_PARTS: u64 = 200_000_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// The outputs are the same on all inputs.
    Proved,
    /// A chip with a clock has given the same outputs over so many random cycles.
    NoDifferenceFound { cycles: usize },
    Differs {
        example: Example,
        /// The parts that are wrong or not started, if the chip seems right once they are mended.
        blamed: Vec<ChipId>,
    },
    /// Why not, to follow "not compared with the built-in chip, as".
    Undecided(String),
}

/// The smallest input or sequence that was found to show a difference.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Example {
    /// Commands for a script that has just loaded the chip.
    pub script: Vec<String>,
    /// The outputs that differ at its end, each with its value and the right one.
    pub wrong: Vec<(String, i16, i16)>,
}

impl Comparison {
    /// An error if the chip `id` itself is wrong, and less if only its parts are, or if nothing
    /// could be decided.
    pub fn diagnostic(&self, library: &Library, id: ChipId) -> Option<Diagnostic> {
        let name = &library[id].name;
        Some(match self {
            Comparison::Proved | Comparison::NoDifferenceFound { .. } => return None,
            Comparison::Undecided(why) => {
                let headline = format!("`{name}` is not compared with the built-in chip, as {why}");
                at_name(Diagnostic::warning(headline), &library[id])
            }
            Comparison::Differs { example, blamed } if blamed.is_empty() => {
                example.error(library, id)
            }
            Comparison::Differs { example, blamed } => {
                let parts =
                    Vec::from_iter(blamed.iter().map(|&it| format!("`{}`", library[it].name)));
                let error = example.error(library, id);
                let help =
                    format!("its own wiring seems right: see to {} first", parts.join(" and "));
                // A part that is not started has no error of its own.
                let has_error = blamed.iter().any(|&it| !library[it].is_not_started());
                let severity = if has_error { Severity::Note } else { Severity::Warning };
                Diagnostic { severity, ..error }.with_help(help)
            }
        })
    }
}

impl Example {
    fn outcome(&self) -> String {
        let one = |(name, is, should): &(String, i16, i16)| {
            format!("{name} is {is} and should be {should}")
        };
        Vec::from_iter(self.wrong.iter().map(one)).join("; ")
    }

    /// As an error in the chip `id`, at the first output that is wrong.
    fn error(&self, library: &Library, id: ChipId) -> Diagnostic {
        let (chip, outcome) = (&library[id], self.outcome());
        let pin = chip.outputs.iter().find(|pin| self.wrong.iter().any(|it| it.0 == pin.name));
        let mut error =
            Diagnostic::error(format!("`{}` differs from the built-in chip: {outcome}", chip.name));
        error
            .labels
            .extend(pin.and_then(|it| it.span).or(chip.span()).map(|it| (it, String::new())));
        let what = match self.script.len() {
            1 => "input".to_owned(),
            cycles => format!("sequence found, of {}", counted(cycles, "cycle")),
        };
        let lines = self.script.join("\n");
        error.with_help(format!("the smallest {what}, for a script:\n{lines} // {outcome}"))
    }
}

/// Compares chips, parts first. A part that has been found right is then taken for the built-in
/// one, so that the search in a large memory is as quick as in a small one.
pub struct Judge<'a> {
    library: &'a Library,
    comparisons: FxHashMap<ChipId, Option<Comparison>>,
    stand_ins: FxHashSet<ChipId>,
    work: u64,
}

impl<'a> Judge<'a> {
    pub fn new(library: &'a Library) -> Self {
        let (comparisons, stand_ins, work) = Default::default();
        Self { library, comparisons, stand_ins, work }
    }

    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    /// The built-in chip that the chip's file takes the place of.
    fn original(&self, id: ChipId) -> Option<(ChipId, &'static BuiltIn)> {
        let chip = &self.library[id];
        let original = self.library.built_in(&chip.name).filter(|&it| it != id && chip.is_sound)?;
        let Body::BuiltIn(built_in) = self.library[original].body else { return None };
        Some((original, built_in))
    }

    /// None for a chip that has an error, is not started, or has a name of its own.
    pub fn compare(&mut self, id: ChipId) -> Option<&Comparison> {
        if !self.comparisons.contains_key(&id) {
            for part in self.library[id].parts() {
                self.compare(part.chip);
            }
            let comparison = self.decide(id);
            self.comparisons.insert(id, comparison);
        }
        self.comparisons[&id].as_ref()
    }

    fn decide(&mut self, id: ChipId) -> Option<Comparison> {
        let library = self.library;
        let (original, built_in) = self.original(id).filter(|_| !library[id].is_not_started())?;
        if !library[id].has_pins_of(&library[original]) {
            let pins = library[original].interface();
            return Some(Comparison::Undecided(format!("that has other pins: `{pins}`")));
        }
        let mut comparison = self.compare_with(id, original, self.stand_ins.clone());
        match &mut comparison {
            Comparison::Proved => drop(self.stand_ins.insert(id)),
            Comparison::NoDifferenceFound { .. } if !built_in.is_combinational() => {
                self.stand_ins.insert(id);
            }
            Comparison::Differs { blamed, .. } => *blamed = self.parts_to_blame(id, original),
            _ => {}
        }
        Some(comparison)
    }

    fn parts_to_blame(&mut self, id: ChipId, original: ChipId) -> Vec<ChipId> {
        let library = self.library;
        let can_be_replaced = |&part: &ChipId| {
            self.original(part)
                .is_some_and(|(it, _)| part != id && library[part].has_pins_of(&library[it]))
        };
        let mended: FxHashSet<ChipId> =
            library.used_by(id).into_iter().filter(can_be_replaced).collect();
        let is_at_fault = |part: &ChipId| match self.comparisons.get(part) {
            Some(Some(Comparison::Differs { blamed, .. })) => blamed.is_empty(),
            _ => library[*part].is_not_started(),
        };
        let mut blamed = Vec::from_iter(mended.iter().copied().filter(is_at_fault));
        blamed.sort_unstable();
        let seems_right = !blamed.is_empty()
            && matches!(
                self.compare_with(id, original, mended),
                Comparison::Proved | Comparison::NoDifferenceFound { .. }
            );
        if seems_right { blamed } else { Vec::new() }
    }

    /// Those of a chip and of its `original`.
    fn designs(
        &self,
        id: ChipId,
        original: ChipId,
        stand_ins: FxHashSet<ChipId>,
    ) -> [Design<'a>; 2] {
        [(id, stand_ins), (original, FxHashSet::default())]
            .map(|(id, it)| Design::standing_in(self.library, id, it))
    }

    fn compare_with(
        &mut self,
        id: ChipId,
        original: ChipId,
        stand_ins: FxHashSet<ChipId>,
    ) -> Comparison {
        let [design, reference] = self.designs(id, original, stand_ins);
        let (Ok(netlist), Ok(right)) = (design.netlist(false), reference.logic()) else {
            return Comparison::Undecided("it is too large".to_owned());
        };
        if !right.has_state() {
            let mut logic = Logic::beside(&netlist, &right);
            if !logic.has_state() {
                return proof::prove(&mut logic, &right, proof::MOST_WORK, &mut self.work);
            }
        }
        let logic = Logic::of(&netlist);
        drop(netlist);
        search::search(&design, logic, &reference, right)
    }

    /// The combinational parts of `top` that are proved to be as the built-in ones.
    pub(crate) fn proved_parts(&mut self, top: ChipId) -> &FxHashSet<ChipId> {
        for id in self.library.used_by(top) {
            if id != top && self.work < MOST_WORK_ON_PARTS && self.proves(id) == Some(true) {
                self.stand_ins.insert(id);
            }
        }
        &self.stand_ins
    }

    fn proves(&mut self, id: ChipId) -> Option<bool> {
        let (original, _) = self.original(id).filter(|it| it.1.is_combinational())?;
        let [design, reference] = self.designs(id, original, self.stand_ins.clone());
        design.chip().has_pins_of(reference.chip()).then_some(())?;
        design.check_size(MOST_GATES_OF_A_PART, "").ok()?;
        self.work += design.work();
        let right = reference.logic().ok()?;
        let mut logic = Some(Logic::beside(&design.netlist(false).ok()?, &right))
            .filter(|it| !it.has_state())?;
        Some(
            proof::prove(&mut logic, &right, MOST_WORK_ON_PARTS, &mut self.work)
                == Comparison::Proved,
        )
    }
}
