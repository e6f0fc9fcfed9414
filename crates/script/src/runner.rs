//! Carries out a script's commands.

mod loading;

use std::borrow::Cow;
use std::collections::BTreeMap;

use hack_driver::Executable;
use hack_source::{Diagnostic, Sources, Span};

use crate::comparison::Comparison;
use crate::java::{self, Objection, Objections};
use crate::script::{Command, Item, Operand, Script, Statement, Step, Turns};
use crate::subject::{Subject, Trouble, foreign};
use crate::table::Column;
use crate::ticktock;
use crate::variable::{Reference, Value};
use crate::waiting::Wait;
use crate::{Failure, Folder, Note, Report, Settings, Setup, Unavailable, Verdict};

/// These bound the work that is not counted in steps.
const MOST_OUTPUT_BYTES: usize = 16 << 20;
pub(crate) const MOST_FILES: usize = 250;
const MOST_NOTES: usize = 20;
/// Reading this much of a function's name counts as a step.
const NAME_BYTES_A_STEP: usize = 256;

struct Runner<'a> {
    script: &'a Script<'a>,
    looked_into: Vec<&'a str>,
    sources: &'a mut Sources,
    folder: &'a mut dyn Folder,
    subject: Box<dyn Subject>,
    how: Settings,
    budget: u64,
    columns: Option<&'a [Column<'a>]>,
    outputs: Vec<(String, String)>,
    comparison: Option<Comparison>,
    bytes_written: usize,
    lines_matched: usize,
    files_named: usize,
    notes: Vec<Note>,
    objections: Objections,
    /// The name of a ROM that has been loaded, until its first step.
    unstarted_rom: Option<String>,
    settings: BTreeMap<u16, u16>,
    setup: Option<Setup>,
    /// Whether a command that ends in `!` has run.
    stopped: bool,
    /// Whether it has loaded a chip with no parts, which ends it too.
    is_not_started: bool,
}

pub(crate) fn run(
    script: &Script,
    subject: Box<dyn Subject>,
    sources: &mut Sources,
    folder: &mut dyn Folder,
    how: Settings,
) -> Report {
    let mut runner = Runner {
        script,
        looked_into: script.looked_into(),
        sources,
        folder,
        subject,
        how,
        budget: how.limit,
        columns: None,
        outputs: Vec::new(),
        comparison: None,
        bytes_written: 0,
        lines_matched: 0,
        files_named: 0,
        notes: Vec::new(),
        objections: Objections::default(),
        unstarted_rom: None,
        settings: BTreeMap::new(),
        setup: None,
        stopped: false,
        is_not_started: false,
    };
    let verdict = runner.all().unwrap_or_else(Verdict::Failed);
    runner.note([runner.subject.notes(), &runner.objections.notes].concat());
    if verdict == Verdict::NotStarted {
        return Report { notes: runner.notes, ..verdict.into() };
    }
    let waves = runner.subject.take_waves();
    Report { verdict, outputs: runner.outputs, notes: runner.notes, setup: runner.setup, waves }
}

impl From<Unavailable> for Failure {
    fn from(Unavailable { error, details }: Unavailable) -> Self {
        Failure { details, ..(*error).into() }
    }
}

impl<'a> Runner<'a> {
    fn all(&mut self) -> Result<Verdict, Failure> {
        // The web IDE's scripts leave it to the IDE to load the program.
        let brings_program = |it: &Statement| match it.command {
            Command::Set(target, _) => *target.variable == ticktock::ROM,
            ref command => matches!(command, Command::Load(_)),
        };
        if !self.script.statements().any(brings_program)
            && let Some(step) =
                self.script.statements().find(|it| matches!(it.command, Command::Step(_)))
        {
            self.load(None).map_err(|trouble| self.place(trouble, step.span))?;
        }
        for item in &self.script.items {
            match item {
                _ if self.stopped => break,
                Item::Once(statement) => self.statement(statement),
                Item::Loop { turns, body, .. } if self.waits_for_a_person(turns, body) => {
                    return Ok(Verdict::Interactive);
                }
                Item::Loop { turns, body, span } => self.turns(turns, body, *span),
            }?;
        }
        Ok(if self.is_not_started {
            Verdict::NotStarted
        } else {
            Verdict::Passed { lines: self.lines_matched }
        })
    }

    /// Whether a loop runs the program for someone to watch, or until someone presses a key.
    fn waits_for_a_person(&mut self, turns: &Turns, body: &[Statement]) -> bool {
        let loaded = self.subject.step_command();
        let steps =
            |it: &Statement| matches!(it.command, Command::Step(on) if on.goes_with(loaded));
        if body.iter().any(|it| it.stops) || !body.iter().any(steps) {
            return false;
        }
        match turns {
            Turns::Endless => {
                !self.script.statements().any(|it| matches!(it.command, Command::CompareTo(_)))
            }
            Turns::While(Operand::Variable(variable), _, Operand::Value(_))
            | Turns::While(Operand::Value(_), _, Operand::Variable(variable)) => {
                let sets = |it: &Statement| matches!(it.command, Command::Set(..));
                self.subject.is_persons(*variable)
                    && !body.iter().any(sets)
                    && matches!(self.goes_on(turns), Ok(true))
            }
            _ => false,
        }
    }

    fn note(&mut self, notes: impl IntoIterator<Item = Note>) {
        for note in notes {
            if self.notes.len() < MOST_NOTES && !self.notes.contains(&note) {
                self.notes.push(note);
            }
        }
    }

    /// Gives `trouble` its place in the script.
    fn place(&self, trouble: Trouble, span: Span) -> Failure {
        let mut failure = match trouble {
            Trouble::Failure(failure) => failure,
            Trouble::Limit => Diagnostic::error(format!(
                "the script has not ended within the limit of {} steps",
                self.how.limit
            ))
            .with_help("if it needs more, raise the limit with `--limit`")
            .into(),
        };
        if let Some(error) = failure.errors.first_mut().filter(|error| error.labels.is_empty()) {
            error.labels.push((span, String::new()));
        }
        failure
    }

    fn turns(&mut self, turns: &Turns, body: &'a [Statement], span: Span) -> Result<(), Failure> {
        let mut left = if let Turns::Count(count) = turns { *count } else { u64::MAX };
        if let (
            Turns::Count(_) | Turns::Endless,
            [Statement { command: Command::Step(command), stops: false, span }],
        ) = (turns, body)
        {
            return self.step(*command, left).map_err(|trouble| self.place(trouble, *span));
        }
        // Each turn pays for its length, so that no loop is both endless and slow.
        let steps = body.iter().filter(|it| matches!(it.command, Command::Step(_))).count();
        let toll = if steps == 0 { 1 } else { 0 } + body.len() as u64 / 8;
        let mut wait = Wait::of(turns);
        while left > 0
            && !self.stopped
            && self.goes_on(turns).map_err(|trouble| self.place(trouble, span))?
        {
            left -= 1;
            if let Some(wait) = &mut wait {
                wait.look(&mut *self.subject).map_err(|error| self.place(error.into(), span))?;
            }
            self.budget =
                self.budget.checked_sub(toll).ok_or_else(|| self.place(Trouble::Limit, span))?;
            for statement in body {
                if !self.stopped {
                    self.statement(statement)?;
                }
            }
        }
        Ok(())
    }

    fn goes_on(&mut self, turns: &Turns) -> Result<bool, Trouble> {
        let Turns::While(left, holds, right) = turns else { return Ok(true) };
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        Ok(holds.contains(&left.cmp(&right)))
    }

    fn operand<'o>(&mut self, operand: &'o Operand) -> Result<Cow<'o, Value>, Trouble> {
        Ok(match operand {
            Operand::Variable(variable) => Cow::Owned(self.get(*variable)?),
            Operand::Value(value) => Cow::Borrowed(value),
        })
    }

    fn get(&mut self, variable: Reference<'_>) -> Result<Value, Trouble> {
        let value = self.subject.get(variable)?;
        if let Value::Text(name) = &value {
            let toll = (name.len() / NAME_BYTES_A_STEP) as u64;
            self.budget = self.budget.checked_sub(toll).ok_or(Trouble::Limit)?;
        }
        Ok(value)
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), Failure> {
        self.stopped = statement.stops;
        self.command(statement).map_err(|trouble| self.place(trouble, statement.span))
    }

    fn command(&mut self, Statement { command, span, .. }: &'a Statement) -> Result<(), Trouble> {
        if matches!(
            command,
            Command::Load(_) | Command::LoadRom(_) | Command::OutputFile(_) | Command::CompareTo(_)
        ) {
            self.files_named += 1;
            if self.files_named > MOST_FILES {
                return Err(Diagnostic::error(format!(
                    "a script may open at most {MOST_FILES} files"
                ))
                .into());
            }
        }
        match command {
            Command::Load(name) => self.load(name.as_deref())?,
            Command::LoadRom(name) => match self.folder.load_fixture(name)?.code {
                Executable::Rom(rom) => self.subject.load_rom(&rom.words)?,
                Executable::Vm(_) => {
                    return Err(Diagnostic::error("a ROM takes a .hack or .asm file").into());
                }
            },
            Command::OutputFile(name) => self.output_file(name)?,
            Command::CompareTo(name) => self.compare_to(name, *span)?,
            Command::OutputList(columns) => {
                if columns.len() > java::MOST_COLUMNS {
                    self.objections.add(Objection::ManyColumns, Some(*span), self.sources);
                }
                self.columns = Some(columns);
                self.write(columns, columns.iter().map(Column::heading).collect())?;
            }
            Command::Output => {
                let columns = self.columns.ok_or_else(|| {
                    Diagnostic::error("`output` needs an `output-list` before it")
                })?;
                let cells =
                    columns.iter().map(|column| Ok(column.cell(&self.get(column.variable)?)));
                let cells = cells.collect::<Result<String, Trouble>>()?;
                self.write(columns, cells)?;
            }
            Command::Set(variable, value) => {
                self.subject.set(*variable, *value)?;
                if let ("RAM", Some(address)) = variable.parts() {
                    self.settings.insert(address, *value);
                }
            }
            Command::Step(command) => self.step(*command, 1)?,
            Command::Nothing => {}
        }
        self.subject.pay(&mut self.budget)
    }

    fn step(&mut self, command: Step, count: u64) -> Result<(), Trouble> {
        if let Some(program) = self.unstarted_rom.take() {
            self.setup = Some(Setup { program, settings: self.settings.clone() });
        }
        match self.subject.step_command() {
            loaded if loaded.goes_with(command) => {
                self.subject.step(command, count, &mut self.budget)
            }
            loaded => Err(foreign(loaded).into()),
        }
    }

    fn compare_to(&mut self, name: &str, span: Span) -> Result<(), Failure> {
        let mut comparison = match self.comparison.take().filter(|it| it.asked_for == name) {
            Some(same) => same,
            None => {
                let (shown, bytes) = self.folder.read(name)?;
                Comparison::new(name, shown, &bytes)?
            }
        };
        comparison.rewind();
        if comparison.has_byte_order_mark {
            self.objections.add(Objection::ByteOrderMark, Some(span), self.sources);
        }
        self.comparison = Some(comparison);
        Ok(())
    }

    fn output_file(&mut self, name: &str) -> Result<(), Failure> {
        let is_input = |it: &Statement| matches!(&it.command, Command::CompareTo(input) | Command::Load(Some(input)) | Command::LoadRom(input) if input.eq_ignore_ascii_case(name));
        if self.script.statements().any(is_input) {
            return Err(Diagnostic::error(format!(
                "this would overwrite `{name}`, which the script reads"
            ))
            .into());
        }
        self.folder.check_output(name)?;
        self.outputs.retain(|(earlier, _)| earlier != name);
        self.outputs.push((name.to_owned(), String::new()));
        Ok(())
    }

    fn write(&mut self, columns: &[Column], cells: String) -> Result<(), Failure> {
        let line = format!("|{cells}");
        self.bytes_written += line.len() + 1;
        if self.bytes_written > MOST_OUTPUT_BYTES {
            return Err(Diagnostic::error(format!(
                "the script's output is over the limit of {} MiB",
                MOST_OUTPUT_BYTES >> 20
            ))
            .into());
        }
        if let Some((_, text)) = self.outputs.last_mut() {
            text.extend([&line, "\n"]);
        }
        let Some(comparison) = &mut self.comparison else { return Ok(()) };
        comparison.next_line(self.sources, columns, &line).map_err(|error| Failure {
            is_mismatch: true,
            errors: vec![error],
            details: self.subject.remarks(),
        })?;
        self.lines_matched += 1;
        let objection = Objection::TrailingSpaces { line: comparison.lines };
        if let Some(spaces) = comparison.trailing_spaces()
            && self.objections.is_new(objection)
        {
            let span = comparison.span(spaces, self.sources);
            self.objections.add(objection, Some(span), self.sources);
        }
        Ok(())
    }
}
