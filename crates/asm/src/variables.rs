//! Any name that is not a label becomes a variable, so a slip of the pen assembles. This finds the
//! variables that were probably not meant, from what the program does with each.

use std::collections::{HashMap, HashSet};

use hack_source::{Diagnostic, Span, Warnings, did_you_mean};

use crate::spelling::quoted;
use crate::{Dest, Jump, Line, predefined};

/// The search for like names ends after comparing this many pairs of letters, which is enough for
/// hundreds of doubtful names among hundreds of others.
const SEARCH_BUDGET: usize = 1 << 24;

/// What the instructions after an `@name` do with it.
#[derive(Clone, Copy, Default)]
struct Use {
    /// M gets a value that owes nothing to its old one.
    sets: bool,
    writes: bool,
    /// M's value goes to a register or decides a jump.
    reads: bool,
    takes_address: bool,
    jumps: bool,
}

impl Use {
    fn at_start_of(lines: &[(Line, Span)]) -> Use {
        let mut found = Use::default();
        for (line, _) in lines {
            let Line::Compute(it) = line else { break };
            let (writes, jumps) = (it.dest.writes(Dest::M), it.jump != Jump::Never);
            found.add(Use {
                sets: writes && !it.comp.reads_m(),
                writes,
                reads: it.comp.reads_m() && (jumps || it.dest.writes(Dest::AD)),
                takes_address: it.comp.reads_a(),
                jumps,
            });
            if it.dest.writes(Dest::A) || it.jump == Jump::Always {
                break;
            }
        }
        found
    }

    fn add(&mut self, other: Use) {
        self.sets |= other.sets;
        self.writes |= other.writes;
        self.reads |= other.reads;
        self.takes_address |= other.takes_address;
        self.jumps |= other.jumps;
    }

    fn touches_memory(self) -> bool {
        self.reads || self.writes
    }
}

struct Variable<'a> {
    name: &'a str,
    first: Span,
    count: usize,
    uses: Use,
}

pub(crate) fn check(lines: &[(Line, Span)], warnings: &mut Warnings) {
    let labels: HashSet<&str> = (lines.iter())
        .filter_map(|(line, _)| if let Line::Label(name) = line { Some(&name[..]) } else { None })
        .collect();
    let mut variables: Vec<Variable<'_>> = Vec::new();
    let mut places = HashMap::new();
    for (at, (line, span)) in lines.iter().enumerate() {
        let Line::Symbol(name) = line else { continue };
        let uses = Use::at_start_of(&lines[at + 1..]);
        if labels.contains(&name[..]) {
            check_label(name, *span, uses, warnings);
        } else if predefined(name).is_none() {
            if uses.jumps {
                warnings.add("missing labels", || no_label(name, *span, &labels));
            }
            let place = *places.entry(name).or_insert_with(|| {
                variables.push(Variable { name, first: *span, count: 0, uses });
                variables.len() - 1
            });
            variables[place].count += 1;
            variables[place].uses.add(uses);
        }
    }

    let all_names = labels.iter().copied().chain(variables.iter().map(|it| it.name));
    let all_letters: usize = all_names.map(str::len).sum();
    let mut budget = SEARCH_BUDGET;
    // Two names that each lack what the other has are one mistake.
    let mut pairs = HashSet::new();
    for variable in variables.iter().filter(|variable| variable.is_doubtful()) {
        if let Some(warning) = variable.mistaken_for_predefined() {
            warnings.add("names that are not predefined", || warning);
        } else if let Some(left) = budget.checked_sub(variable.name.len() * all_letters) {
            budget = left;
            if let Some((meant, warning)) = variable.misspelt(&variables, &labels)
                && pairs.insert((variable.name.min(meant), variable.name.max(meant)))
            {
                warnings.add("names that may be misspelt", || warning);
            }
        }
    }
}

fn check_label(name: &str, span: Span, uses: Use, warnings: &mut Warnings) {
    if uses.touches_memory() && !uses.jumps {
        warnings.add("labels used as variables", || {
            Diagnostic::warning(format!("{} is a label, and is used as a variable", quoted(name)))
                .at(span, "`M` is the word of RAM that has the label's address")
                .with_help("give the variable a name of its own")
        });
    }
}

fn no_label(name: &str, span: Span, labels: &HashSet<&str>) -> Diagnostic {
    let warning = Diagnostic::warning(format!("there is no label {}", quoted(name)))
        .at(span, "this is a variable, and the program jumps to its address");
    match did_you_mean(name, labels.iter().copied()) {
        Some(label) => warning.with_help(format!("did you mean `{label}`?")),
        None => warning,
    }
}

impl Variable<'_> {
    /// One that is both set and read does a variable's job, whatever its name. A jump has had its
    /// warning, and `File.3` is a static that a VM translator has named.
    fn is_doubtful(&self) -> bool {
        let is_static = self.name.rsplit_once('.').is_some_and(|(_, it)| it.parse::<u16>().is_ok());
        !(self.uses.sets && self.uses.reads || self.uses.jumps || is_static)
    }

    fn mistaken_for_predefined(&self) -> Option<Diagnostic> {
        let (name, capitals) = (quoted(self.name), self.name.to_ascii_uppercase());
        let is_register = capitals.strip_prefix('R').is_some_and(|it| it.parse::<u16>().is_ok());
        let (meant, help) = match &capitals[..] {
            known if predefined(known).is_some() => {
                (format!("`{known}`"), format!("names are case-sensitive: write `@{known}`"))
            }
            "KEYBOARD" => ("the keyboard".to_owned(), "write `@KBD`".to_owned()),
            _ if is_register && self.name == capitals => (
                "a register".to_owned(),
                format!(
                    "the registers are `R0` to `R15`; for an address, write `@{}`",
                    &capitals[1..]
                ),
            ),
            _ => return None,
        };
        let warning = Diagnostic::warning(format!("{name} is a variable, not {meant}"));
        Some(warning.at(self.first, "this gets the next free word of RAM from 16").with_help(help))
    }

    /// The name that was probably meant, and the warning.
    fn misspelt<'a>(
        &self,
        variables: &[Variable<'a>],
        labels: &HashSet<&'a str>,
    ) -> Option<(&'a str, Diagnostic)> {
        let uses = self.uses;
        let doubt = match self.count {
            1 => "is used only once",
            _ if !uses.touches_memory() => "is not a label",
            _ if uses.takes_address => return None,
            _ if uses.sets => "is never read",
            _ => "is never set",
        };
        // The name that was meant has what this one lacks.
        let completes = |other: &&Variable<'_>| match (uses.sets, uses.touches_memory()) {
            (true, _) => other.uses.reads && (other.count > 1 || other.uses.writes),
            (false, true) => other.uses.sets || other.uses.writes && other.count > self.count,
            (false, false) => other.count > self.count,
        };
        let rivals = (variables.iter().filter(completes).map(|other| other.name))
            .chain(labels.iter().copied().filter(|_| !uses.touches_memory()))
            .chain(["SCREEN", "KBD"]);
        let meant = did_you_mean(self.name, rivals.filter(|it| !are_siblings(self.name, it)))?;
        let headline = format!("{} {doubt}, and is like {}", quoted(self.name), quoted(meant));
        let warning = Diagnostic::warning(headline).at(self.first, "this makes a new variable");
        Some((meant, warning.with_help(format!("did you mean `{meant}`?"))))
    }
}

/// Whether two names are alike on purpose, as `row1` and `row2`, `xmax` and `ymax`, or `dx` and
/// `dt` are.
fn are_siblings(one: &str, other: &str) -> bool {
    let stem = |name| str::bytes(name).filter(|letter| !b"0123456789xyXY".contains(letter));
    let is_short = one.len().max(other.len()) <= 2;
    !one.eq_ignore_ascii_case(other)
        && (is_short || one.len() == other.len() && stem(one).eq(stem(other)))
}
