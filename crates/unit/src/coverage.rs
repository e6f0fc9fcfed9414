//! Which lines the tests have run.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::RangeInclusive;

use hack_machine::Vm;
use hack_source::{FileId, Sources, Span};
use hack_vm::Program;

/// The statements that are measured, by function.
pub(crate) struct Statements(Vec<Function>);

struct Function {
    /// In the VM code, where the set-up may have renamed it.
    linked_name: String,
    name: String,
    span: Span,
    /// Each statement's first step in the function, and its place.
    starts: Vec<(u32, Span)>,
}

/// The statements that one test has run, and how often it called each function.
#[derive(Debug, Default)]
pub(crate) struct Reached {
    spans: Vec<Span>,
    calls: Vec<u64>,
}

/// Follows one test.
pub(crate) struct Tracker {
    /// The statements yet to run, by position.
    pending: BTreeMap<u32, Vec<Span>>,
    reached: Vec<Span>,
}

impl Statements {
    pub fn of(program: &Program, is_measured: impl Fn(FileId) -> bool) -> Self {
        let mut functions = Vec::new();
        for module in &program.modules {
            let declared = module.variables.iter().flat_map(|class| &class.functions);
            for ((linked_name, span), declared) in module.functions().zip(declared) {
                let starts = declared.statements.iter().map(|it| (it.step, it.span));
                functions.extend(is_measured(span.file).then(|| Function {
                    linked_name: linked_name.into(),
                    name: declared.name.clone(),
                    span,
                    starts: starts.collect(),
                }));
            }
        }
        Self(functions)
    }

    pub fn track(&self, vm: &Vm) -> Tracker {
        let positions: HashMap<&str, u32> = vm.functions().map(|it| (it.0, it.1.start)).collect();
        let mut pending = BTreeMap::<u32, Vec<Span>>::new();
        for function in &self.0 {
            let Some(first) = positions.get(function.linked_name.as_str()) else { continue };
            for &(step, span) in &function.starts {
                pending.entry(first + step).or_default().push(span);
            }
        }
        Tracker { pending, reached: Vec::new() }
    }

    pub fn reached(&self, tracker: Tracker, vm: &Vm) -> Reached {
        let counts: HashMap<&str, u64> = vm.call_counts().collect();
        let calls = |it: &Function| counts.get(it.linked_name.as_str()).copied().unwrap_or(0);
        Reached { spans: tracker.reached, calls: self.0.iter().map(calls).collect() }
    }

    pub fn coverage<'a>(
        &self,
        runs: impl Iterator<Item = &'a Reached>,
        sources: &Sources,
    ) -> Coverage {
        let (mut tests, mut calls) = (HashMap::<_, u64>::new(), vec![0; self.0.len()]);
        for run in runs {
            let mut lines: Vec<_> =
                run.spans.iter().map(|&it| (it.file, sources.line(it))).collect();
            lines.sort_unstable();
            lines.dedup();
            lines.into_iter().for_each(|line| *tests.entry(line).or_default() += 1);
            calls.iter_mut().zip(&run.calls).for_each(|(sum, count)| *sum += count);
        }
        let mut files = BTreeMap::<FileId, FileCoverage>::new();
        for (function, calls) in self.0.iter().zip(calls) {
            let id = function.span.file;
            let file = files.entry(id).or_insert_with(|| FileCoverage::new(sources.name(id)));
            file.functions.push((function.name.clone(), sources.line(function.span), calls));
            for line in function.starts.iter().map(|&(_, span)| sources.line(span)) {
                file.lines.insert(line, tests.get(&(id, line)).copied().unwrap_or(0));
            }
        }
        Coverage { files: files.into_values().collect() }
    }
}

impl Tracker {
    pub fn pending(&self) -> impl ExactSizeIterator<Item = u32> {
        self.pending.keys().copied()
    }

    pub fn visit(&mut self, position: u32) {
        self.reached.extend(self.pending.remove(&position).into_iter().flatten());
    }
}

/// What the tests of one program have run of it.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub files: Vec<FileCoverage>,
}

#[derive(Clone, Debug)]
pub struct FileCoverage {
    pub name: String,
    /// Each line on which a statement starts, with the number of tests that ran one of those.
    lines: BTreeMap<u32, u64>,
    /// Each subroutine's name, line and calls.
    functions: Vec<(String, u32, u64)>,
}

impl FileCoverage {
    fn new(name: &str) -> Self {
        // A line break in a name must not forge a line of a report.
        let name = name.replace(char::is_control, "\u{fffd}");
        Self { name, lines: BTreeMap::new(), functions: Vec::new() }
    }

    /// How many lines start a statement.
    pub fn lines(&self) -> usize {
        self.lines.len()
    }

    pub fn lines_run(&self) -> usize {
        self.lines.values().filter(|&&tests| tests > 0).count()
    }

    /// The lines never run, joined where no line between them has run.
    pub fn missed(&self) -> Vec<RangeInclusive<u32>> {
        let lines: Vec<(u32, bool)> = self.lines.iter().map(|(&at, &n)| (at, n > 0)).collect();
        let stretches = lines.chunk_by(|one, next| one.1 == next.1).filter(|it| !it[0].1);
        stretches.map(|it| it[0].0..=it[it.len() - 1].0).collect()
    }
}

impl Coverage {
    /// In the format of LCOV's trace files, of which several may be joined.
    pub fn lcov(&self) -> String {
        let mut text = String::new();
        for file @ FileCoverage { name, lines, functions } in &self.files {
            let _ = writeln!(text, "TN:\nSF:{name}");
            text.extend(functions.iter().map(|(name, line, _)| format!("FN:{line},{name}\n")));
            text.extend(functions.iter().map(|(name, _, calls)| format!("FNDA:{calls},{name}\n")));
            let called = functions.iter().filter(|(_, _, calls)| *calls > 0).count();
            let _ = writeln!(text, "FNF:{}\nFNH:{called}", functions.len());
            text.extend(lines.iter().map(|(line, tests)| format!("DA:{line},{tests}\n")));
            let _ = writeln!(text, "LF:{}\nLH:{}\nend_of_record", file.lines(), file.lines_run());
        }
        text
    }
}
