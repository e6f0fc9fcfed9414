//! `hack build`

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::{ValueEnum, ValueHint};
use hack_driver::{Build, Executable, Kind, OS, Prefer};
use hack_hdl::is_chip_file;
use hack_page::Page;

use crate::chips;
use crate::failure::{Failure, Result};
use crate::files::{self, Identity};
use crate::flags::{BuildFlags, SourceFlags};
use crate::target::{Target, reported};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file; or a .hdl file, which gives Verilog
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    /// The file to write, or the folder for a stage that has a file for each class; `-` is stdout,
    /// and NAME.html is a page that plays the program
    /// [default: beside the sources]
    #[arg(short, long, value_name = "OUT", value_hint = ValueHint::AnyPath)]
    output: Option<PathBuf>,
    /// The stage to write [default: the one that OUT's extension names, or hack]
    #[arg(long, value_name = "STAGE")]
    emit: Option<Stage>,
    /// In a page, let letters keep their case, instead of arriving in upper case
    #[arg(long)]
    as_typed: bool,
    /// Seek a chip's parts in this folder and below too, and not only beside it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    chips: Option<PathBuf>,
    #[command(flatten)]
    sources: SourceFlags,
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
    /// A web page that plays the program
    Html,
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
            Stage::Html => ".html",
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
        if extension.eq_ignore_ascii_case("htm") {
            return Some(Stage::Html);
        }
        Stage::from_str(extension, true).ok().filter(|&stage| stage != Stage::Tokens)
    }
}

impl Args {
    /// A browser would show another stage as nonsense, and no tool could read a page as one.
    fn check_page(&self, stage: Stage, named: Option<Stage>) -> Result {
        let is_page = stage == Stage::Html;
        let message = match (&self.output, named) {
            (Some(output), Some(named)) if is_page != (named == Stage::Html) => {
                let output = output.display();
                if is_page {
                    format!("`--emit html` writes a page, but {output} names another stage")
                } else {
                    format!("{output} names a page; leave out `--emit`, or name another file")
                }
            }
            _ if self.as_typed && !is_page => {
                "`--as-typed` is for a page; name one, as in `-o game.html`".to_owned()
            }
            _ => return Ok(()),
        };
        Err(Failure::Usage(message))
    }
}

pub fn run(args: Args) -> Result {
    if is_chip_file(&args.path) && !args.path.is_dir() {
        if args.emit.is_some() || args.as_typed {
            return Err(chips::only_verilog());
        }
        return chips::write_verilog(&args.path, args.output.as_deref(), args.chips.as_deref());
    } else if args.chips.is_some() {
        return Err(Failure::Usage(format!(
            "`--chips` is for a .hdl file, and {} is none",
            args.path.display()
        )));
    }
    let target = Target::Path { path: args.path.clone(), prefer: Some(Prefer::Jack) };
    let inputs = target.selection()?.read;
    let reads = |kind| inputs.iter().any(|input| Kind::of(input) == Some(kind));
    let named = args.output.as_deref().filter(|output| !output.is_dir());
    let named = named.and_then(|output| Stage::named_by(output, &target.name()));
    let stage =
        args.emit.or(named).unwrap_or(if reads(Kind::Hack) { Stage::Asm } else { Stage::Hack });
    args.check_page(stage, named)?;
    if stage.is_per_class() && !reads(Kind::Jack) && !(stage == Stage::Vm && reads(Kind::Vm)) {
        return Err(Failure::Usage(format!(
            "{} has no Jack to make that stage of",
            args.path.display()
        )));
    }

    let prefer = match stage {
        Stage::Tokens | Stage::Xml => Some(Prefer::Jack),
        Stage::Vm => args.sources.prefer().or(Some(Prefer::Jack)),
        Stage::Ir | Stage::Asm | Stage::Hack | Stage::Html => args.sources.prefer(),
    };
    let target = Target::Path { path: args.path.clone(), prefer };
    let mut sources = Vec::new();
    let (texts, remark) = make(&target, stage, &args, &mut sources)?;
    let selection = target.selection()?;
    sources.extend(selection.read);
    // A compiler replaces the `.vm` beside a `.jack`; nothing else does.
    let is_stale = |path: &PathBuf| stage == Stage::Vm && Kind::of(path) == Some(Kind::Vm);
    sources.extend(selection.passed_over.into_iter().filter(|path| !is_stale(path)));
    let source_folder = if args.path.is_dir() { &args.path } else { files::folder_of(&args.path) };
    let file = args.output.as_deref().filter(|output| {
        let folder_like = output.is_dir() || files::names_a_folder(output);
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
    protect_sources(&mut outputs, &sources, stage)?;
    if let ([(path, _)], None, true) = (&outputs[..], &args.output, reads(Kind::Hack))
        && stage != Stage::Html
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

/// Each class's or the program's name with its text, and a few words on the result. The files
/// that the manifest names are added to `assets`.
fn make(
    target: &Target,
    stage: Stage,
    args: &Args,
    assets: &mut Vec<PathBuf>,
) -> Result<(Vec<(String, String)>, String)> {
    if let Stage::Tokens | Stage::Xml = stage {
        let (mut build, project) = (Build::new(&OS), target.project(&target.selection()?)?);
        let texts = if stage == Stage::Xml {
            build.syntax_xml(&project)
        } else {
            build.tokens_xml(&project)
        };
        return Ok((reported(&mut build, texts)?, String::new()));
    }
    let build = if stage == Stage::Vm { Build::of_library(&OS) } else { Build::new(&OS) };
    let flags = &args.build;
    let mut loaded = target.load_with(build, assets)?;
    loaded.use_profile(flags)?;
    assets.extend(flags.use_profile.clone());
    let name = loaded.name.clone();
    match (stage, &loaded.code) {
        (Stage::Vm, Executable::Vm(program)) => {
            let modules = program.modules.iter().filter(|module| !module.built_in);
            Ok((
                modules.map(|module| (module.name.clone(), module.to_string())).collect(),
                String::new(),
            ))
        }
        (Stage::Ir, Executable::Vm(program)) => {
            let text = loaded.build.ir(program, &flags.options());
            Ok((vec![(name, reported(&mut loaded.build, text)?)], String::new()))
        }
        (Stage::Ir, Executable::Rom(_)) => {
            Err(Failure::Usage("only Jack and VM code have an IR".into()))
        }
        _ => {
            let rom = loaded.rom(&flags.options())?.clone();
            let text = match stage {
                Stage::Asm => rom.annotated(&loaded.build.sources),
                Stage::Html => {
                    let (clock_hz, keys_as_typed) = (flags.clock, args.as_typed);
                    Page { name: &name, rom: &rom.words, clock_hz, keys_as_typed }.html()
                }
                _ => hack_asm::write_hack(&rom.words),
            };
            let share = rom.words.len() * 100 / hack_platform::ROM_WORDS;
            let remark =
                format!(": {}, {share}% of the ROM", hack_source::counted(rom.words.len(), "word"));
            Ok((vec![(name, text)], remark))
        }
    }
}

/// No output may replace a source. VM code that is its own source is left as it is.
fn protect_sources(
    outputs: &mut Vec<(PathBuf, String)>,
    sources: &[PathBuf],
    stage: Stage,
) -> Result {
    let sources: HashSet<Identity> = sources.iter().filter_map(|path| Identity::of(path)).collect();
    let is_source = |path: &Path| {
        !files::is_stdout(path) && Identity::of(path).is_some_and(|file| sources.contains(&file))
    };
    let Some((first, _)) = outputs.iter().find(|(path, _)| is_source(path)) else { return Ok(()) };
    let message =
        format!("{} is a source of this build; name another place with `-o`", first.display());
    outputs.retain(|(path, _)| stage == Stage::Vm && !is_source(path));
    if outputs.is_empty() { Err(Failure::Usage(message)) } else { Ok(()) }
}
