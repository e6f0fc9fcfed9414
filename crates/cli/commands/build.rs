//! `hack build`

use std::fs;
use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};
use hack_build::{Build, Code, Kind};

use crate::embedded::OS;
use crate::failure::{Failure, Result};
use crate::flags::BuildFlags;
use crate::target::{Target, reported};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    /// The file to write, or the folder for a stage that has a file for each class; `-` is stdout
    /// [default: beside the sources]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
    /// The stage to write [default: the one that OUT's extension names, or hack]
    #[arg(long, value_name = "STAGE")]
    emit: Option<Stage>,
    #[command(flatten)]
    build: BuildFlags,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stage {
    /// The course's XT.xml, for each class
    Tokens,
    /// The course's X.xml, for each class
    Xml,
    /// VM code, for each class
    Vm,
    /// The optimiser's form of the program
    Ir,
    /// Commented assembly; of a .hack file, its disassembly
    Asm,
    /// The ROM
    Hack,
}

impl Stage {
    /// What follows the class's or program's name in a file's.
    fn suffix(self) -> &'static str {
        match self {
            Stage::Tokens => "T.xml",
            Stage::Xml => ".xml",
            Stage::Vm => ".vm",
            Stage::Ir => ".ir",
            Stage::Asm => ".asm",
            Stage::Hack => ".hack",
        }
    }

    fn is_per_class(self) -> bool {
        matches!(self, Stage::Tokens | Stage::Xml | Stage::Vm)
    }

    /// The stage that the name of `output` asks for. `class` tells `XT.xml` from `X.xml`.
    fn named_by(output: &Path, class: &str) -> Option<Stage> {
        if output.file_name()? == format!("{class}T.xml").as_str() {
            return Some(Stage::Tokens);
        }
        let extension = output.extension()?.to_str()?;
        Stage::from_str(extension, true).ok().filter(|&stage| stage != Stage::Tokens)
    }
}

pub fn run(args: Args) -> Result {
    let target = Target::Path(args.path.clone());
    let inputs = target.paths()?;
    let reads = |kind| inputs.iter().any(|input| Kind::of(input) == Some(kind));
    let named = args.output.as_deref().filter(|output| !output.is_dir());
    let named = named.and_then(|output| Stage::named_by(output, &target.name()));
    let stage =
        args.emit.or(named).unwrap_or(if reads(Kind::Hack) { Stage::Asm } else { Stage::Hack });
    if stage.is_per_class() && !reads(Kind::Jack) && !(stage == Stage::Vm && reads(Kind::Vm)) {
        return Err(Failure::Usage(format!(
            "{} has no Jack to make that stage of",
            args.path.display()
        )));
    }

    let (texts, remark) = make(&target, stage, &args.build)?;
    let source_folder = if args.path.is_dir() { &args.path } else { files::folder_of(&args.path) };
    let file = args.output.as_deref().filter(|output| {
        let folder_like =
            output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        files::is_stdout(output) || !folder_like && (named.is_some() || !stage.is_per_class())
    });
    let folder = args.output.as_deref().unwrap_or(source_folder);
    let place = |name: &str| {
        file.map_or_else(|| folder.join(name.to_owned() + stage.suffix()), Path::to_owned)
    };
    let mut outputs: Vec<(PathBuf, String)> =
        texts.into_iter().map(|(name, text)| (place(&name), text)).collect();
    if let Some(file) = file.filter(|file| outputs.len() > 1 && !files::is_stdout(file)) {
        return Err(Failure::Usage(format!(
            "this stage has a file for each of the {} classes; name a folder in place of {}",
            outputs.len(),
            file.display()
        )));
    }
    protect_sources(&mut outputs, &inputs, stage)?;
    if let ([(path, _)], None, true) = (&outputs[..], &args.output, reads(Kind::Hack))
        && path.exists()
    {
        return Err(Failure::Usage(format!(
            "{} exists, and may be the source of this ROM; name the file to write with `-o`",
            path.display()
        )));
    }

    for (path, _) in &outputs {
        let folder = files::folder_of(path);
        fs::create_dir_all(folder).map_err(|error| Failure::io("create", folder, &error))?;
    }
    files::write_all(outputs.iter().map(|(path, text)| (path.as_path(), text.as_bytes())))?;
    match &outputs[..] {
        [(path, _), ..] if files::is_stdout(path) => {}
        [(path, _)] => terminal::say(format!("Wrote {}{remark}", path.display())),
        _ => terminal::say(format!("Wrote {} files in {}", outputs.len(), folder.display())),
    }
    Ok(())
}

/// Each class's or the program's name with its text, and a few words on the result.
fn make(
    target: &Target,
    stage: Stage,
    flags: &BuildFlags,
) -> Result<(Vec<(String, String)>, String)> {
    if let Stage::Tokens | Stage::Xml = stage {
        let (mut build, project) = (Build::new(&OS), target.project()?);
        let texts = if stage == Stage::Xml {
            build.syntax_xml(&project)
        } else {
            build.tokens_xml(&project)
        };
        return Ok((reported(&mut build, texts)?, String::new()));
    }
    let mut loaded = target.load()?;
    let name = loaded.name.clone();
    match (stage, &loaded.code) {
        (Stage::Vm, Code::Vm(program)) => {
            let modules = program.modules.iter().filter(|module| !module.built_in);
            Ok((
                modules.map(|module| (module.name.clone(), module.to_string())).collect(),
                String::new(),
            ))
        }
        (Stage::Ir, Code::Vm(program)) => {
            let text = loaded.build.ir(program, &flags.options());
            Ok((vec![(name, reported(&mut loaded.build, text)?)], String::new()))
        }
        (Stage::Ir, Code::Rom(_)) => Err(Failure::Usage("only Jack and VM code have an IR".into())),
        _ => {
            let rom = loaded.rom(&flags.options())?;
            let text = if stage == Stage::Asm {
                rom.listing.to_string()
            } else {
                hack_asm::write_hack(&rom.words)
            };
            let share = rom.words.len() * 100 / hack_asm::ROM_WORDS;
            let remark =
                format!(": {}, {share}% of the ROM", terminal::count(rom.words.len(), "word"));
            Ok((vec![(name, text)], remark))
        }
    }
}

/// No output may replace a file that it was made from. A `.vm` beside its `.jack` is not one.
fn protect_sources(
    outputs: &mut Vec<(PathBuf, String)>,
    inputs: &[PathBuf],
    stage: Stage,
) -> Result {
    let is_stale = |input: &PathBuf| {
        let is_its_jack = |other: &PathBuf| {
            Kind::of(other) == Some(Kind::Jack) && other.file_stem() == input.file_stem()
        };
        Kind::of(input) == Some(Kind::Vm) && inputs.iter().any(is_its_jack)
    };
    let sources: Vec<PathBuf> = inputs
        .iter()
        .filter(|input| !is_stale(input))
        .filter_map(|input| fs::canonicalize(input).ok())
        .collect();
    let is_source = |path: &Path| fs::canonicalize(path).is_ok_and(|path| sources.contains(&path));
    let Some((first, _)) = outputs.iter().find(|(path, _)| is_source(path)) else { return Ok(()) };
    let message =
        format!("{} is a source of this build; name another place with `-o`", first.display());
    outputs.retain(|(path, _)| stage == Stage::Vm && !is_source(path));
    if outputs.is_empty() { Err(Failure::Usage(message)) } else { Ok(()) }
}
