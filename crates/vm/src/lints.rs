//! Finds VM code that translates, and then reads or writes words that are not its own.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use hack_platform::os;
use hack_source::{Diagnostic, FileId, Span, Warnings, counted};

use crate::branches::{Ways, ways};
use crate::link::{Head, Linked, Unit};
use crate::{Command, Op, Program, Segment};

/// The warnings for the code in the files that are `checked`, and for its calls to and from the
/// rest. A program with [`link_errors`](crate::link_errors) gets none.
pub fn lint(program: &Program, checked: impl Fn(FileId) -> bool) -> Warnings {
    let mut warnings = Warnings::default();
    let Ok(linked) = Linked::new(program) else { return warnings };
    let paths: Vec<Paths<'_>> = linked.units.iter().map(Paths::of).collect();
    for (at, path) in paths.iter().enumerate() {
        let Unit { head, body, .. } = *path.unit;
        let Some(start) = head.map(|head| head.span).or(body.first().map(|it| it.span)) else {
            continue;
        };
        if !checked(start.file) {
            continue;
        }
        path.check_stack(&mut warnings);
        match head {
            Some(head) => {
                path.check_locals(head, &mut warnings);
                path.check_end(head, &mut warnings);
            }
            None if linked.boot().is_some() && !(at > 0 && paths[at - 1].runs_on) => {
                warnings.add("commands outside functions", || outside_functions(start));
            }
            None => {}
        }
    }
    check_arguments(&linked, &paths, checked, &mut warnings);
    warnings
}

/// How many values a function has on the stack before a command.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Unreached,
    /// The fewest, of the ways forward to the command.
    Least(usize),
    /// It depends on the turns of a loop.
    Varies,
}

/// What can happen in one unit.
struct Paths<'a> {
    unit: &'a Unit<'a>,
    /// One a command.
    depths: Vec<Depth>,
    runs_on: bool,
}

/// How many values `op` takes, and how many it leaves.
fn operands(op: &Op) -> (usize, usize) {
    match op {
        Op::Push(..) => (0, 1),
        Op::Pop(..) | Op::IfGoto(_) | Op::Return => (1, 0),
        Op::Add | Op::Sub | Op::Eq | Op::Gt | Op::Lt | Op::And | Op::Or => (2, 1),
        Op::Neg | Op::Not => (1, 1),
        Op::Label(_) | Op::Goto(_) | Op::Function { .. } => (0, 0),
        Op::Call { arguments, .. } => (usize::from(*arguments), 1),
    }
}

impl<'a> Paths<'a> {
    /// Goes through the commands in order. A second visit can only find that a depth varies.
    fn of(unit: &'a Unit<'a>) -> Self {
        let ways: Vec<Ways<'_>> = ways(unit.body).collect();
        let mut depths = vec![Depth::Unreached; ways.len() + 1];
        let mut visited = vec![false; ways.len() + 1];
        depths[0] = Depth::Least(0);
        let mut waiting = BinaryHeap::from([Reverse(0)]);
        while let Some(Reverse(at)) = waiting.pop() {
            let Some(command) = unit.body.get(at) else { continue };
            visited[at] = true;
            let (taken, left) = operands(&command.op);
            let after = match depths[at] {
                Depth::Least(depth) => Depth::Least(depth.saturating_sub(taken) + left),
                other => other,
            };
            let jump = ways[at].label.map(|label| unit.labels[label]);
            for to in jump.into_iter().chain(ways[at].next.then_some(at + 1)) {
                let merged = match (depths[to], after) {
                    (Depth::Unreached, _) => after,
                    (Depth::Least(one), Depth::Least(other)) if one == other || !visited[to] => {
                        Depth::Least(one.min(other))
                    }
                    _ => Depth::Varies,
                };
                if merged != depths[to] && (visited[to] || depths[to] == Depth::Unreached) {
                    waiting.push(Reverse(to));
                }
                depths[to] = merged;
            }
        }
        let runs_on = depths.pop() != Some(Depth::Unreached);
        Self { unit, depths, runs_on }
    }

    fn reached(&self) -> impl Iterator<Item = &'a Command> {
        let commands = self.unit.body.iter().zip(&self.depths);
        commands.filter(|(_, depth)| **depth != Depth::Unreached).map(|(command, _)| command)
    }

    /// Each index of `segment` that is used, with its place.
    fn indexes(&self, segment: Segment) -> impl Iterator<Item = (u16, Span)> {
        self.reached().filter_map(move |command| match command.op {
            Op::Push(used, index) | Op::Pop(used, index) if used == segment => {
                Some((index, command.span))
            }
            _ => None,
        })
    }

    fn check_stack(&self, warnings: &mut Warnings) {
        for (Command { op, span }, depth) in self.unit.body.iter().zip(&self.depths) {
            let (taken, _) = operands(op);
            let depth = match *depth {
                Depth::Least(depth) if depth < taken => depth,
                _ => continue,
            };
            warnings.add("the stack", || {
                let found = match depth {
                    0 => "is empty".to_owned(),
                    _ => format!("has only {depth}"),
                };
                let help = match op {
                    Op::Return => {
                        "every function returns a value: `push constant 0` if it has none"
                    }
                    _ => "push what it needs first; the caller's values are in `argument`",
                };
                let taken = counted(taken, "value");
                Diagnostic::warning(format!("`{op}` takes {taken}, and the stack {found}"))
                    .at(*span, "stack underflow")
                    .with_help(help)
            });
        }
    }

    fn check_locals(&self, head: Head<'_>, warnings: &mut Warnings) {
        let Head { name, locals, .. } = head;
        let mut seen = HashSet::new();
        for (index, span) in self.indexes(Segment::Local) {
            if index >= locals && seen.insert(index) {
                warnings.add("locals", || {
                    let count = counted(locals.into(), "local");
                    Diagnostic::warning(format!(
                        "there is no `local {index}`: `{name}` has {count}"
                    ))
                    .at(span, "this is a word of the stack")
                    .at(head.span, "declared here")
                    .with_help(format!(
                        "locals count from 0, so this needs `function {name} {}`",
                        index + 1
                    ))
                });
            }
        }
    }

    fn check_end(&self, head: Head<'_>, warnings: &mut Warnings) {
        if !self.runs_on {
            return;
        }
        warnings.add("missing returns", || {
            let (lack, help) = match head.name {
                os::INIT => ("a final loop", "end it with `label END` and `goto END`"),
                _ => ("a `return`", "end it with `return`, after pushing its result"),
            };
            let last = self.unit.body.last().map_or(head.span, |last| last.span);
            Diagnostic::warning(format!("`{}` can reach its end without {lack}", head.name))
                .at(last, "the program runs on into whatever follows")
                .with_help(help)
        });
    }
}

/// A warning for each function and each count of arguments that is too few for it.
fn check_arguments(
    linked: &Linked<'_>,
    paths: &[Paths<'_>],
    checked: impl Fn(FileId) -> bool,
    warnings: &mut Warnings,
) {
    let highest: Vec<Option<(u16, Span)>> = (paths.iter())
        .map(|path| path.indexes(Segment::Argument).min_by_key(|&(index, _)| Reverse(index)))
        .collect();
    let calls = paths.iter().flat_map(Paths::reached).filter_map(|command| match &command.op {
        Op::Call { name, arguments } => Some((name.as_str(), *arguments, Some(command.span))),
        _ => None,
    });
    let mut seen = HashSet::new();
    for (name, given, call) in calls.chain([(os::INIT, 0, None)]) {
        let Some((index, used)) = linked.functions.get(name).and_then(|&at| highest[at]) else {
            continue;
        };
        let is_checked = checked(used.file) || call.is_some_and(|call| checked(call.file));
        if index >= given && is_checked && seen.insert((name, given)) {
            warnings.add("arguments", || {
                let places = [(Some(used), "used here".into()), (call, format!("passes {given}"))];
                let labels = (places.into_iter())
                    .filter_map(|(span, text)| Some((span.filter(|it| checked(it.file))?, text)))
                    .collect();
                let given = counted(given.into(), "argument");
                let headline =
                    format!("`{name}` uses `argument {index}`, and is called with {given}");
                Diagnostic { labels, ..Diagnostic::warning(headline) }
                    .with_help(format!("arguments count from 0, so it needs {}", index + 1))
            });
        }
    }
}

fn outside_functions(first: Span) -> Diagnostic {
    Diagnostic::warning("these commands are in no function, and never run")
        .at(first, "the program starts at `Sys.init`")
        .with_help("put a `function` command before them")
}
