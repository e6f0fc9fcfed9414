//! Cuts a program into functions, and checks that the names in it lead somewhere.

use std::collections::{HashMap, HashSet};

use hack_platform::os;
use hack_source::{Diagnostic, Span, did_you_mean};

use crate::flow::Flow;
use crate::{Command, MOST_ERRORS, Op, Program};

/// A function, or the commands that a module has before its first function.
pub struct Unit<'a> {
    pub module: usize,
    pub head: Option<Head<'a>>,
    /// Without the `function` command.
    pub body: &'a [Command],
    /// Places in `body`.
    pub labels: HashMap<&'a str, usize>,
    pub built_in: bool,
}

#[derive(Clone, Copy)]
pub struct Head<'a> {
    pub name: &'a str,
    pub locals: u16,
    pub span: Span,
}

impl Unit<'_> {
    /// Whether this is our own `Sys.delay`, whose body gives way to one tuned to the clock.
    pub fn is_delay(&self) -> bool {
        self.built_in && self.head.is_some_and(|head| head.name == os::DELAY)
    }
}

/// A program in which every label is found and no name is defined twice.
pub struct Linked<'a> {
    pub program: &'a Program,
    pub units: Vec<Unit<'a>>,
    /// Places in `units`.
    pub functions: HashMap<&'a str, usize>,
}

impl<'a> Linked<'a> {
    pub fn new(program: &'a Program) -> Result<Self, Vec<Diagnostic>> {
        let mut linked = Linked { program, units: Vec::new(), functions: HashMap::new() };
        let mut errors = Vec::new();
        for (index, module) in program.modules.iter().enumerate() {
            for commands in module.bodies() {
                let (head, body) = match &commands[0] {
                    Command { op: Op::Function { name, locals }, span } => {
                        (Some(Head { name, locals: *locals, span: *span }), &commands[1..])
                    }
                    _ => (None, commands),
                };
                let labels = find_labels(head, body, &mut errors);
                linked.add(
                    Unit { module: index, head, body, labels, built_in: module.built_in },
                    &mut errors,
                );
            }
        }
        errors.truncate(MOST_ERRORS);
        if errors.is_empty() { Ok(linked) } else { Err(errors) }
    }

    fn add(&mut self, unit: Unit<'a>, errors: &mut Vec<Diagnostic>) {
        if let Some(Head { name, span, .. }) = unit.head {
            let place = *self.functions.entry(name).or_insert(self.units.len());
            if let Some(first) = self.units.get(place).and_then(|first| first.head) {
                let error = Diagnostic::error(format!("the function `{name}` is defined twice"));
                errors.push(error.at(span, "again here").at(first.span, "first here"));
            }
        }
        self.units.push(unit);
    }

    /// The place of `Sys.init`.
    pub fn boot(&self) -> Option<usize> {
        self.functions.get(os::INIT).copied()
    }

    /// The name of a unit in backtraces.
    pub fn name(&self, unit: &Unit<'_>) -> String {
        match unit.head {
            Some(head) => head.name.to_owned(),
            None => format!("(top of {})", self.program.modules[unit.module].name),
        }
    }

    /// The flow of each unit that is kept: those that `Sys.init` can reach or, with no `Sys.init`,
    /// all of the user's and what they can reach.
    pub(crate) fn used(&self) -> Vec<Option<Flow>> {
        let mut flows: Vec<Option<Flow>> = self.units.iter().map(|_| None).collect();
        let mut waiting: Vec<usize> = match self.boot() {
            Some(boot) => vec![boot],
            None => {
                (0..self.units.len()).filter(|&at| at == 0 || !self.units[at].built_in).collect()
            }
        };
        while let Some(at) = waiting.pop() {
            let Some(slot @ None) = flows.get_mut(at) else { continue };
            let unit = &self.units[at];
            let flow = slot.insert(Flow::of(unit));
            waiting.extend(
                flow.live(unit)
                    .filter_map(Command::call)
                    .filter_map(|(name, _)| self.functions.get(name)),
            );
            waiting.extend(flow.runs_on.then_some(at + 1));
        }
        flows
    }
}

fn find_labels<'a>(
    head: Option<Head<'_>>,
    body: &'a [Command],
    errors: &mut Vec<Diagnostic>,
) -> HashMap<&'a str, usize> {
    let mut labels = HashMap::new();
    for (at, command) in body.iter().enumerate() {
        let Op::Label(label) = &command.op else { continue };
        let first = *labels.entry(label.as_str()).or_insert(at);
        if first != at && errors.len() < MOST_ERRORS {
            let error = Diagnostic::error(format!("the label `{label}` is defined twice"));
            errors.push(error.at(command.span, "again here").at(body[first].span, "first here"));
        }
    }
    for command in body {
        let (Op::Goto(label) | Op::IfGoto(label)) = &command.op else { continue };
        if !labels.contains_key(label.as_str()) && errors.len() < MOST_ERRORS {
            let scope =
                head.map_or("outside the functions".to_owned(), |it| format!("in `{}`", it.name));
            let help = match did_you_mean(label, labels.keys().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => "a label is known only in its own function".to_owned(),
            };
            let error = Diagnostic::error(format!("there is no label `{label}` {scope}"));
            errors.push(error.at(command.span, "").with_help(help));
        }
    }
    labels
}

/// The errors for missing labels, and for labels and functions that are defined twice.
pub fn link_errors(program: &Program) -> Vec<Diagnostic> {
    Linked::new(program).err().unwrap_or_default()
}

/// A warning at the first call of each function that does not exist. Of the built-in modules, only
/// code that the program can reach counts. A program with [`link_errors`] gets none.
pub fn missing_functions(program: &Program) -> Vec<Diagnostic> {
    let Ok(linked) = Linked::new(program) else { return Vec::new() };
    let flows = linked.used();
    let mut seen = HashSet::new();
    let counted =
        linked.units.iter().zip(&flows).filter(|(unit, flow)| !unit.built_in || flow.is_some());
    counted
        .flat_map(|(unit, _)| unit.body)
        .filter_map(Command::call)
        .filter(|&(name, _)| !linked.functions.contains_key(name) && seen.insert(name))
        .take(MOST_ERRORS)
        .map(|(name, span)| {
            let warning = Diagnostic::warning(format!("there is no function `{name}`"))
                .at(span, "the program stops if it gets here");
            match did_you_mean(name, linked.functions.keys().copied()) {
                Some(meant) => warning.with_help(format!("did you mean `{meant}`?")),
                None => warning,
            }
        })
        .collect()
}
