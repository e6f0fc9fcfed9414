//! `hack compare`

mod forms;

use std::path::PathBuf;

use clap::ValueHint;
use hack_compare::{Agreement, End, Options, Outcome};
use hack_driver::{Build, Executable, Failed, File, OS, Project};
use hack_machine::Keys;
use hack_platform::KEYBOARD;
use hack_source::{Diagnostic, FileId, Sources, counted};
use hack_vm::Module;

use self::forms::{Forms, Tool, class_of};
use crate::failure::{Failure, Result};
use crate::terminal::Stream;
use crate::{target, terminal, values};

#[derive(clap::Args)]
pub struct Args {
    /// What your tool was given: a .jack, .vm or .asm file, or a folder of them
    #[arg(value_hint = ValueHint::AnyPath)]
    reference: PathBuf,
    /// What it wrote: a .vm, .asm or .hack file, or a folder, which may be the same one
    #[arg(value_hint = ValueHint::AnyPath)]
    mine: PathBuf,
    /// Set RAM words, such as SP=256,400=3, before both runs; may be repeated
    #[arg(long, value_name = "ADDR=VALUE,...", value_delimiter = ',', value_parser = setting)]
    set: Vec<(u16, u16)>,
    /// Give key code K to the next N keyboard reads, and stop when the list is used up
    #[arg(long, value_name = "K:N,...")]
    keys: Option<Keys>,
    /// Stop after this many VM commands [default: 2000000 for a translator, 20000000 for a compiler]
    #[arg(long, value_name = "STEPS", value_parser = values::count)]
    limit: Option<u64>,
}

fn setting(text: &str) -> std::result::Result<(u16, u16), String> {
    let (place, value) = text.split_once('=').ok_or("give ADDR=VALUE, such as LCL=300")?;
    let number = place.trim().parse().ok().filter(|&address| address <= KEYBOARD);
    let address = number.or_else(|| hack_asm::predefined(place.trim()));
    let wrong = format!("give an address from 0 to {KEYBOARD}, or a name such as LCL or R5");
    Ok((address.ok_or(wrong)?, values::word(value)?))
}

pub fn run(args: Args) -> Result {
    let forms = Forms::of(&args.reference, &args.mine)?;
    let options = Options { settings: args.set, keys: args.keys, limit: args.limit };
    let mut build = Build::new(&OS);
    let outcome = compare(&forms, &options, &mut build)?;
    // Warnings are about the program, and it is the tool that is in question.
    build.diagnostics.retain(Diagnostic::is_error);
    terminal::report(&build.diagnostics, &build.sources);
    match outcome.map_err(|Failed| Failure::Reported)? {
        Outcome::Agree(agreement) => agree(agreement, &forms, &build.sources),
        Outcome::Differ(difference) => {
            // On one terminal, the report would only repeat it.
            let told = match Stream::Stdout.is_terminal() && Stream::Stderr.is_terminal() {
                true => Ok(()),
                false => terminal::print(difference.summary(&build.sources) + "\n"),
            };
            terminal::report(&[difference.report], &build.sources);
            Failure::worse(told, Err(Failure::Reported))
        }
    }
}

fn compare(
    forms: &Forms,
    options: &Options,
    build: &mut Build<'_>,
) -> Result<std::result::Result<Outcome, Failed>> {
    let (reference, mine) = (read(&forms.reference)?, read(&forms.mine)?);
    let mut read_asset = |name: &str| target::asset(&forms.folder.join(name));
    let Ok(reference) = build.load(&reference, &mut read_asset) else { return Ok(Err(Failed)) };
    let outcome = match (forms.tool, reference) {
        (Tool::Compiler, Executable::Vm(program)) => {
            classes(&mine, &forms.mine, &mut build.sources)
                .and_then(|mine| hack_compare::compiler(&program, &mine, options, &build.sources))
        }
        (_, Executable::Vm(program)) => match build.load(&mine, &mut read_asset) {
            Ok(Executable::Rom(rom)) => {
                hack_compare::translator(&program, &rom, options, &build.sources)
            }
            _ => {
                let first = build.diagnostics.iter().find(|it| it.is_error());
                let clash =
                    first.and_then(|it| hack_compare::label_clash(&program, it, &build.sources));
                build.diagnostics.retain(|_| clash.is_none());
                return Ok(clash.map(Outcome::Differ).ok_or(Failed));
            }
        },
        (_, Executable::Rom(rom)) => add(&mine.files[0], &mut build.sources)
            .map(|file| hack_compare::assembler(&rom, file, &build.sources)),
    };
    Ok(outcome.map_err(|errors| {
        build.diagnostics.extend(errors);
        Failed
    }))
}

fn read(paths: &[PathBuf]) -> Result<Project> {
    let files = paths.iter().map(|path| target::read(path)).collect::<Result<_>>()?;
    Ok(Project { files, level: None })
}

type Checked<T> = std::result::Result<T, Vec<Diagnostic>>;

fn add(file: &File, sources: &mut Sources) -> Checked<FileId> {
    sources.add_bytes(&file.name, &file.bytes).map_err(|error| vec![error])
}

fn classes(project: &Project, paths: &[PathBuf], sources: &mut Sources) -> Checked<Vec<Module>> {
    let class = |(file, path): (&File, &PathBuf)| {
        let id = add(file, sources)?;
        hack_vm::parse(id, &class_of(path), sources.text(id))
    };
    project.files.iter().zip(paths).map(class).collect()
}

fn agree(agreement: Agreement, forms: &Forms, sources: &Sources) -> Result {
    let Agreement { steps, end, reached, total, mut notes } = agreement;
    let steps = |noun| counted(steps as usize, noun);
    let unit = match forms.tool {
        Tool::Assembler => return terminal::print(format!("agree in all {}\n", steps("word"))),
        Tool::Translator => "VM command",
        Tool::Compiler => "statement",
    };
    let extent = match end {
        End::Finished => "to the program's end",
        End::KeysUsedUp => "until the keys were used up",
        End::Limit { reads_keys } => {
            let mut note = Diagnostic::note("the program has not ended; `--limit` runs it longer");
            note.help
                .extend(reads_keys.then(|| "it reads the keyboard; `--keys` types on it".into()));
            notes.push(note);
            "up to the limit"
        }
        End::Cut(warning) => {
            notes.push(warning);
            "as far as they can be compared"
        }
    };
    notes.extend(forms.note());
    terminal::report(&notes, sources);
    if reached == 0 {
        return Err(Failure::Error(format!("no {unit} ran, so nothing was compared")));
    }
    let (steps, total) = (steps("step"), counted(total, unit));
    terminal::print(format!("agree for {steps}, {extent}; {reached} of {total} ran\n"))
}
