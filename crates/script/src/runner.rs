//! Carries out a script's commands.

use std::path::Path;

use hack_asm::SCREEN;
use hack_source::{Diagnostic, Sources, Span};

use crate::comparison::Comparison;
use crate::on_cpu::OnCpu;
use crate::on_vm::OnVm;
use crate::script::{Command, Emulator, Item, Operand, Script, Statement, Turns};
use crate::simulator::{Simulator, Trouble, foreign};
use crate::table::Column;
use crate::variable::Variable;
use crate::{Code, Failure, Folder, Loaded, Report, Unavailable, Verdict};

/// These bound the work that is not counted in steps.
const MOST_OUTPUT_BYTES: usize = 16 << 20;
const MOST_FILES: usize = 250;

struct Runner<'a> {
    script: &'a Script,
    sources: &'a mut Sources,
    folder: &'a mut dyn Folder,
    simulator: Box<dyn Simulator>,
    limit: u64,
    budget: u64,
    columns: Option<&'a [Column]>,
    outputs: Vec<(String, String)>,
    comparison: Option<Comparison>,
    bytes_written: usize,
    lines_matched: usize,
    files_named: usize,
    /// Whether a command that ends in `!` has run.
    stopped: bool,
}

pub(crate) fn run(
    script: &Script,
    sources: &mut Sources,
    folder: &mut dyn Folder,
    limit: u64,
) -> Report {
    let mut runner = Runner {
        script,
        sources,
        folder,
        simulator: Box::new(OnCpu::new(&[], Default::default(), Sources::default())),
        limit,
        budget: limit,
        columns: None,
        outputs: Vec::new(),
        comparison: None,
        bytes_written: 0,
        lines_matched: 0,
        files_named: 0,
        stopped: false,
    };
    let verdict = runner
        .all()
        .map_or_else(Verdict::Failed, |()| Verdict::Passed { lines: runner.lines_matched });
    Report { verdict, outputs: runner.outputs }
}

impl From<Unavailable> for Failure {
    fn from(Unavailable { error, details }: Unavailable) -> Self {
        Failure { details, ..error.into() }
    }
}

impl<'a> Runner<'a> {
    fn all(&mut self) -> Result<(), Failure> {
        // The web IDE's scripts leave it to the IDE to load the program.
        let brings_program = |it: &Statement| {
            matches!(it.command, Command::Load(_) | Command::Set(Variable::Rom(_), _))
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
                Item::Loop { turns, body, span } => self.turns(turns, body, *span),
            }?;
        }
        Ok(())
    }

    /// Gives `trouble` its place in the script.
    fn place(&self, trouble: Trouble, span: Span) -> Failure {
        let mut failure = match trouble {
            Trouble::Failure(failure) => failure,
            Trouble::Limit => Diagnostic::error(format!(
                "the script has not ended within the limit of {} steps",
                self.limit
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
            [Statement { command: Command::Step(emulator), stops: false, span }],
        ) = (turns, body)
        {
            return self.step(*emulator, left).map_err(|trouble| self.place(trouble, *span));
        }
        // Each turn pays for its length, so that no loop is both endless and slow.
        let steps = body.iter().filter(|it| matches!(it.command, Command::Step(_))).count();
        let toll = if steps == 0 { 1 } else { 0 } + body.len() as u64 / 8;
        while left > 0
            && !self.stopped
            && self.goes_on(turns).map_err(|error| self.place(error.into(), span))?
        {
            left -= 1;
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

    fn goes_on(&mut self, turns: &Turns) -> Result<bool, Diagnostic> {
        let Turns::While(left, holds, right) = turns else { return Ok(true) };
        let mut value = |operand: &Operand| match operand {
            Operand::Variable(variable) => self.simulator.get(*variable),
            Operand::Value(value) => Ok(value.clone()),
        };
        Ok(holds.contains(&value(left)?.cmp(&value(right)?)))
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), Failure> {
        self.stopped = statement.stops;
        self.command(&statement.command).map_err(|trouble| self.place(trouble, statement.span))
    }

    fn command(&mut self, command: &'a Command) -> Result<(), Trouble> {
        if matches!(command, Command::Load(_) | Command::OutputFile(_) | Command::CompareTo(_)) {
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
            Command::OutputFile(name) => self.output_file(name)?,
            Command::CompareTo(name) => {
                let (shown, bytes) = self.folder.read(name)?;
                let file = self.sources.add_bytes(shown, &bytes)?;
                self.comparison = Some(Comparison::new(file));
            }
            Command::OutputList(columns) => {
                self.columns = Some(columns);
                self.write(columns, columns.iter().map(Column::heading).collect())?;
            }
            Command::Output => {
                let columns = self.columns.ok_or_else(|| {
                    Diagnostic::error("`output` needs an `output-list` before it")
                })?;
                let cells = columns
                    .iter()
                    .map(|column| Ok(column.cell(&self.simulator.get(column.variable)?)));
                let cells = cells.collect::<Result<String, Diagnostic>>()?;
                self.write(columns, cells)?;
            }
            Command::Set(variable, value) => self.simulator.set(*variable, *value)?,
            Command::Step(emulator) => self.step(*emulator, 1)?,
            Command::Nothing => {}
        }
        Ok(())
    }

    fn step(&mut self, emulator: Emulator, count: u64) -> Result<(), Trouble> {
        match self.simulator.emulator() {
            loaded if loaded == emulator => self.simulator.step(count, &mut self.budget),
            loaded => Err(foreign(loaded).into()),
        }
    }

    /// With no name, `ticktock` gets the `.asm` file named after the script and `vmstep` the
    /// folder.
    fn load(&mut self, name: Option<&str>) -> Result<(), Trouble> {
        let name = name.map(str::to_owned).unwrap_or_else(|| {
            let ticks = self
                .script
                .statements()
                .any(|it| matches!(it.command, Command::Step(Emulator::Cpu)));
            let stem =
                Path::new(self.sources.name(self.script.file)).file_stem().unwrap_or_default();
            if ticks { format!("{}.asm", stem.display()) } else { ".".to_owned() }
        });
        let Loaded { code, sources } = self.folder.load(&name)?;
        let mut simulator: Box<dyn Simulator> = match code {
            Code::Rom { words, map } => Box::new(OnCpu::new(&words, map, sources)),
            Code::Vm(program) => Box::new(OnVm::new(&program, sources)?),
        };
        // As in the course's tools, a load clears the screen and keeps the rest of RAM.
        for (new, old) in
            simulator.ram().iter_mut().zip(&self.simulator.ram()[..usize::from(SCREEN)])
        {
            *new = if *new == 0 { *old } else { *new };
        }
        simulator.set_key(self.simulator.key());
        self.simulator = simulator;
        Ok(())
    }

    fn output_file(&mut self, name: &str) -> Result<(), Diagnostic> {
        let is_input = |it: &Statement| matches!(&it.command, Command::CompareTo(input) | Command::Load(Some(input)) if input.eq_ignore_ascii_case(name));
        if self.script.statements().any(is_input) {
            return Err(Diagnostic::error(format!(
                "this would overwrite `{name}`, which the script reads"
            )));
        }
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
        match comparison.next_line(self.sources, columns, &line) {
            Ok(()) => self.lines_matched += 1,
            Err(error) => {
                return Err(Failure {
                    is_mismatch: true,
                    errors: vec![error],
                    details: self.simulator.remarks(),
                });
            }
        }
        Ok(())
    }
}
