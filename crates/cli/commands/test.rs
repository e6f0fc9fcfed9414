//! `hack test`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;
use std::{fs, io};

use clap::ValueHint;
use hack_build::{Build, Code, Failed, Kind, Os};
use hack_script::{Case, Folder, Loaded, Report, Unavailable, Verdict};
use hack_source::{Diagnostic, Sources};
use indicatif::ProgressBar;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::failure::{Failure, Result, cause};
use crate::target::{Target, shown};
use crate::terminal::{self, count};
use crate::{embedded, files, values};

static OS: LazyLock<Os> = LazyLock::new(|| embedded::OS.clone().precompiled());

#[derive(clap::Args)]
pub struct Args {
    /// .tst scripts, and folders to search for them
    #[arg(default_value = ".", value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Fail a script that has not ended after this many instructions or VM commands
    #[arg(long, value_name = "STEPS", default_value_t = hack_script::DEFAULT_LIMIT, value_parser = values::count)]
    limit: u64,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE.xml", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
}

pub fn run(args: Args) -> Result {
    let scripts = find_scripts(&args.paths)?;
    args.junit.as_deref().map_or(Ok(()), files::check_writable)?;
    // A worker that waited for this inside a parallel build could deadlock with the one making it.
    LazyLock::force(&OS);

    let progress = ProgressBar::new(scripts.len() as u64);
    let runs = scripts.par_iter().map(|script| run_script(script, args.limit));
    let (cases, outputs): (Vec<Case>, Vec<_>) = runs.inspect(|_| progress.inc(1)).unzip();
    progress.finish_and_clear();

    // Scripts may share an output file, and then the last one's stays.
    let outputs: BTreeMap<PathBuf, String> = outputs.into_iter().flatten().collect();
    for (path, text) in outputs {
        if let Err(Failure::Error(message)) = files::write(&path, text.as_bytes()) {
            terminal::report(&[Diagnostic::warning(message)], &Sources::default());
        }
    }
    let write_xml = |path| files::write(path, hack_script::junit_xml(&cases).as_bytes());
    let written = args.junit.as_deref().map_or(Ok(()), write_xml);
    let told = report(&cases, args.junit.as_deref().is_some_and(files::is_stdout));
    written?;
    if cases.iter().any(|case| matches!(case.verdict, Verdict::Failed(_))) {
        Err(Failure::Reported)
    } else {
        told
    }
}

/// Each script once, those of a folder in order of name. Hidden files and folders are left out.
fn find_scripts(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_script = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tst"));
    let mut scripts = Vec::new();
    for path in paths {
        let is_folder =
            fs::metadata(path).map_err(|error| Failure::named_file(path, &error))?.is_dir();
        if !is_folder && !is_script(path) {
            return Err(Failure::Usage(format!(
                "{} is not a folder or a .tst file",
                path.display()
            )));
        }
        let before = scripts.len();
        let entries = WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|it| {
            it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b".")
        }) {
            let found = entry.map_err(|error| {
                let place = error.path().unwrap_or(path).to_owned();
                Failure::io(
                    "search",
                    &place,
                    &error.into_io_error().unwrap_or(io::ErrorKind::Other.into()),
                )
            })?;
            scripts.extend(Some(found.into_path()).filter(|it| is_script(it) && it.is_file()));
        }
        if scripts.len() == before {
            return Err(Failure::Error(format!("{} has no .tst file", path.display())));
        }
    }
    let mut seen = std::collections::HashSet::new();
    scripts.retain(|script| seen.insert(shown(script)));
    Ok(scripts)
}

/// The result, and the files to write.
fn run_script(path: &Path, limit: u64) -> (Case, Vec<(PathBuf, String)>) {
    let start = Instant::now();
    let mut folder = ScriptFolder(files::folder_of(path));
    let mut sources = Sources::default();
    let bytes = files::read(path).map_err(|error| unreadable(path, &error).error);
    let Report { verdict, outputs } =
        match bytes.and_then(|bytes| sources.add_bytes(shown(path), &bytes)) {
            Ok(file) => hack_script::run(&mut sources, file, &mut folder, limit),
            Err(error) => Report { verdict: Verdict::Failed(error.into()), outputs: Vec::new() },
        };
    let outputs = outputs.into_iter().map(|(name, text)| (folder.0.join(name), text)).collect();
    (Case { name: shown(path), time: start.elapsed(), verdict, sources }, outputs)
}

/// A line a script and the totals, which go to stderr if the XML has stdout.
fn report(cases: &[Case], stdout_is_taken: bool) -> Result {
    let tell = |line: String| {
        if stdout_is_taken {
            terminal::say(line);
            Ok(())
        } else {
            terminal::print(line + "\n")
        }
    };
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for Case { name, verdict, sources, .. } in cases {
        let (tally, line) = match verdict {
            Verdict::Passed { lines: 0 } => {
                (&mut passed, format!("ok       {name} (nothing compared)"))
            }
            Verdict::Passed { .. } => (&mut passed, format!("ok       {name}")),
            Verdict::Skipped => {
                (&mut skipped, format!("skipped  {name} (for the hardware simulator)"))
            }
            Verdict::Failed(failure) => {
                (&mut failed, format!("FAILED   {name}: {}", one_line(failure.headline())))
            }
        };
        *tally += 1;
        tell(line)?;
        if let Verdict::Failed(failure) = verdict {
            terminal::say(failure.render(sources, terminal::colour()));
        }
    }
    tell(format!(
        "{}: {passed} passed, {failed} failed, {skipped} skipped",
        count(cases.len(), "script")
    ))
}

/// A headline quotes the user's text, which may be of any length and kind.
fn one_line(headline: &str) -> String {
    headline.chars().filter(|c| !c.is_control()).take(200).collect()
}

struct ScriptFolder<'a>(&'a Path);

impl ScriptFolder<'_> {
    /// A script written where file names have no case finds its files here too.
    fn find(&self, name: &str) -> PathBuf {
        let path = if name == "." { self.0.to_owned() } else { self.0.join(name) };
        if path.exists() {
            return path;
        }
        let entries = fs::read_dir(files::folder_of(&path)).into_iter().flatten().flatten();
        let is_alike = |other: &fs::DirEntry| {
            path.file_name().is_some_and(|it| it.eq_ignore_ascii_case(other.file_name()))
        };
        entries.filter(is_alike).map(|entry| entry.path()).min().unwrap_or(path)
    }

    /// How to make `path`, if its source is there.
    fn recipe(&self, path: &Path) -> Option<String> {
        let source = match Kind::of(path)? {
            Kind::Hack => path.with_extension("asm"),
            Kind::Asm => files::folder_of(path).to_owned(),
            _ => return None,
        };
        let inputs = Target::Path { path: source.clone(), prefer: None }.paths().ok()?;
        let is_source = |input: &PathBuf| source.is_file() || Kind::of(input) == Some(Kind::Vm);
        inputs.iter().any(is_source).then(|| {
            let level = if source.is_file() { "" } else { " -O0" };
            format!(
                "make it with your own tool, or with `hack build{level} {} -o {}`",
                source.display(),
                shown(path)
            )
        })
    }
}

impl Folder for ScriptFolder<'_> {
    fn load(&mut self, name: &str) -> std::result::Result<Loaded, Unavailable> {
        let path = self.find(name);
        if let Err(error) = fs::metadata(&path) {
            let mut missing = unreadable(&path, &error);
            missing.error.help.extend(self.recipe(&path));
            return Err(missing);
        }
        let mut build = Build::new(&OS);
        let code = match (Target::Path { path, prefer: None }).check(&mut build, &mut Vec::new()) {
            Ok(Ok(Code::Vm(program))) => hack_script::Code::Vm(program),
            Ok(Ok(Code::Rom(rom))) => hack_script::Code::Rom { words: rom.words, map: rom.map },
            Err(Failure::Error(message) | Failure::Usage(message)) => {
                return Err(Unavailable {
                    error: Diagnostic::error(message),
                    details: String::new(),
                });
            }
            Ok(Err(Failed)) | Err(_) => {
                let errors = build.diagnostics.iter().filter(|found| found.is_error());
                return Err(Unavailable {
                    error: Diagnostic::error("the program has errors"),
                    details: errors
                        .map(|error| error.render(&build.sources, false) + "\n")
                        .collect(),
                });
            }
        };
        Ok(Loaded { code, sources: build.sources })
    }

    fn read(&mut self, name: &str) -> std::result::Result<(String, Vec<u8>), Unavailable> {
        let path = self.find(name);
        Ok((shown(&path), files::read(&path).map_err(|error| unreadable(&path, &error))?))
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Unavailable {
    let error = Diagnostic::error(format!("cannot read {}: {}", shown(path), cause(error)));
    Unavailable { error, details: String::new() }
}
