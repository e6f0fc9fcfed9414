//! A chip with all its parts, measured before it is expanded.

use hack_hdl::{Body, BuiltIn, Chip, ChipId, Library};
use hack_source::{Diagnostic, grouped};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::expansion::expand;
use crate::logic::Logic;
use crate::netlist::Netlist;
use crate::plan::{Plan, Size};
use crate::{Judge, Simulator, verilog};

/// These bound the memory of an expansion, and its time.
const MOST_GATES: u64 = 8_000_000;
const MOST_PINS: u64 = 500_000_000;
/// For a design that is made into words. It keeps the start short, and a CPU of the book's has a few
/// thousand.
const MOST_GATES_FOR_WORDS: u64 = 200_000;
/// From this size on, it pays to prove the small parts and take the built-in gates for them.
const LARGE: u64 = 100_000;

/// A chip and its parts, none of which has an error.
pub struct Design<'a> {
    pub(crate) library: &'a Library,
    top: ChipId,
    plans: FxHashMap<ChipId, Plan>,
    choices: Choices,
}

/// What a chip costs. Built-in parts count with the gates that we make them of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Figures {
    pub nands: u64,
    pub flip_flops: u64,
    /// In Nands. None if the chip is too large to expand.
    pub longest_path: Option<u32>,
    /// Whether any part but `Nand` and `DFF` is built in and counted.
    pub has_built_in_parts: bool,
    /// The built-in memories and keyboards, which are not counted.
    pub blocks: u64,
}

/// A warning for those who use `part`, which has no parts of its own yet.
pub fn not_started(part: &Chip) -> Diagnostic {
    let headline = format!("the part `{}` is not started, so its outputs are 0", part.name);
    let warning = at_name(Diagnostic::warning(headline), part);
    warning.with_help("write it first, or move its file away to use the built-in one")
}

/// Points at the chip's name, if it has a file.
pub(crate) fn at_name(mut message: Diagnostic, chip: &Chip) -> Diagnostic {
    message.labels.extend(chip.span().map(|span| (span, String::new())));
    message
}

/// How parts are to be expanded.
#[derive(Default)]
struct Choices {
    /// Those that are to be taken for the built-in chips of their names.
    stand_ins: FxHashSet<ChipId>,
    makes_ram_of_gates: bool,
}

impl<'a> Design<'a> {
    /// None unless the chip `is_sound`.
    pub fn new(library: &'a Library, top: ChipId) -> Option<Self> {
        library[top].is_sound.then(|| Self::with(library, top, Choices::default()))
    }

    /// The parts in `stand_ins` are taken for the built-in chips of their names.
    pub(crate) fn standing_in(
        library: &'a Library,
        top: ChipId,
        stand_ins: FxHashSet<ChipId>,
    ) -> Self {
        Self::with(library, top, Choices { stand_ins, ..Choices::default() })
    }

    fn with(library: &'a Library, top: ChipId, choices: Choices) -> Self {
        let mut design = Self { library, top, plans: FxHashMap::default(), choices };
        design.plan(top);
        design
    }

    /// The library limits how deep this goes.
    fn plan(&mut self, id: ChipId) {
        if self.plans.contains_key(&id) {
            return;
        }
        let (library, chip) = (self.library, &self.library[id]);
        let is_replaced = id != self.top && self.choices.stand_ins.contains(&id);
        let plan = match (&chip.body, library.built_in(&chip.name).filter(|_| is_replaced)) {
            (Body::BuiltIn(it), _) => Plan::of_built_in(chip, it, self.choices.makes_ram_of_gates),
            (_, Some(original)) => {
                self.plan(original);
                Plan::of_stand_in(id, original, library, &self.plans)
            }
            (Body::Parts(parts), None) => {
                parts.iter().for_each(|part| self.plan(part.chip));
                Plan::of_parts(chip, parts, library, &self.plans)
            }
        };
        self.plans.insert(id, plan);
    }

    pub fn chip(&self) -> &'a Chip {
        &self.library[self.top]
    }

    pub(crate) fn size(&self) -> Size {
        self.plans[&self.top].size
    }

    /// An error about the chip as a whole.
    pub(crate) fn error(&self, headline: String) -> Diagnostic {
        at_name(Diagnostic::error(headline), self.chip())
    }

    /// `purpose` ends the sentence "It is too large to".
    pub(crate) fn check_size(&self, most_gates: u64, purpose: &str) -> Result<(), Diagnostic> {
        let Size { gates, pins, .. } = self.size();
        let (count, most, unit) = match gates > most_gates {
            true => (gates, most_gates, "gates"),
            false if pins > MOST_PINS => (pins, MOST_PINS, "pins in its parts"),
            false => return Ok(()),
        };
        let or_more = if count == u64::MAX { " or more" } else { "" };
        let (name, count, most) = (&self.chip().name, grouped(count), grouped(most));
        Err(self.error(format!(
            "`{name}` is too large to {purpose}: it has {count}{or_more} {unit}, and the limit is {most}"
        )))
    }

    /// A pin that is fed twice is no circuit. Only scripts do with it what the course's tool does.
    fn check_feeds(&self, purpose: &str) -> Result<(), Diagnostic> {
        let Some(span) = self.size().contest else { return Ok(()) };
        let error = format!("a chip with a pin that is fed twice is no circuit to {purpose}");
        Err(Diagnostic::error(error).at(span, "remove one of the two connections"))
    }

    pub(crate) fn netlist(&self, keeps_buses: bool) -> Result<Netlist, Diagnostic> {
        self.check_size(MOST_GATES, "expand")?;
        Ok(expand(self.chip(), &self.plans[&self.top], &self.plans, keeps_buses))
    }

    pub(crate) fn logic(&self) -> Result<Logic, Diagnostic> {
        Ok(Logic::of(&self.netlist(false)?))
    }

    /// With its buses, and with nothing but gates and flip-flops.
    pub(crate) fn logic_for_words(&self, purpose: &str) -> Result<Logic, Diagnostic> {
        self.check_feeds(purpose)?;
        let choices = Choices { makes_ram_of_gates: true, ..Choices::default() };
        let design = Self::with(self.library, self.top, choices);
        design.check_size(MOST_GATES_FOR_WORDS, purpose)?;
        if design.size().blocks > 0 {
            let name = &self.chip().name;
            let error = format!("`{name}` has a ROM, a screen or a keyboard among its parts");
            return Err(self.error(error).with_help("the computer that runs it has those"));
        }
        Ok(Logic::of(&design.netlist(true)?))
    }

    /// Its [`Simulator::work`] starts at what it has taken to make it.
    pub fn simulator(&self) -> Result<Simulator, Diagnostic> {
        let (mut judge, mut smaller) = (Judge::new(self.library), None);
        if self.size().gates > LARGE {
            let stand_ins = judge.proved_parts(self.top).clone();
            smaller = Some(Self::standing_in(self.library, self.top, stand_ins));
        }
        let design = smaller.as_ref().unwrap_or(self);
        let mut simulator = Simulator::new(design.logic().map_err(|error| design.advise(error))?);
        simulator.work += judge.work() + design.work();
        Ok(simulator)
    }

    /// Adds to a refusal what would make the design smaller.
    fn advise(&self, refusal: Diagnostic) -> Diagnostic {
        let is_unproved = |id: &ChipId| {
            let chip = &self.library[*id];
            let stands_in = self.choices.stand_ins.contains(id);
            *id != self.top
                && chip.file.is_some()
                && !stands_in
                && BuiltIn::named(&chip.name).is_some_and(BuiltIn::is_combinational)
        };
        let unproved = self.library.used_by(self.top).into_iter().find(is_unproved);
        refusal.with_help(match unproved.map(|id| &self.library[id].name) {
            Some(part) => format!(
                "a part that is proved right takes less room, and `{part}` is not: see `hack check`"
            ),
            None => {
                "a part with no file beside it is built in, and a built-in memory takes little room"
                    .to_owned()
            }
        })
    }

    /// What expansion costs, in the simulator's units.
    pub(crate) fn work(&self) -> u64 {
        let Size { gates, words, pins, .. } = self.size();
        (gates - words).saturating_mul(16).saturating_add(words / 8).saturating_add(pins / 2)
    }

    pub fn figures(&self) -> Figures {
        let Size { nands, flip_flops, built_in_parts, blocks, .. } = self.size();
        let longest_path = self.netlist(false).ok().map(|netlist| netlist.longest_path());
        Figures { nands, flip_flops, longest_path, has_built_in_parts: built_in_parts > 0, blocks }
    }

    /// One module, with every Nand and flip-flop as it is wired.
    pub fn verilog(&self) -> Result<String, Diagnostic> {
        self.check_feeds("write as Verilog")?;
        self.check_size(verilog::MOST_GATES, "write as Verilog")?;
        Ok(verilog::module(&self.chip().name, &self.netlist(false)?))
    }
}
