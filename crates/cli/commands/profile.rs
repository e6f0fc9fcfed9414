//! `hack profile`, and the profiled run that `hack play --profile` shares.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use hack_driver::{Executable, shown};
use hack_profile::{Baseline, Profiler};

use crate::failure::{Failure, Result};
use crate::files;
use crate::flags::{BuildFlags, RunFlags, SourceFlags};
use crate::running::{self, Plan, Reports, Run};
use crate::target::{Loaded, Target};
use crate::terminal::Stream;

#[derive(clap::Args)]
#[command(after_help = running::window_keys())]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    #[command(flatten)]
    profile: ProfileFlags,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Profiling")]
pub struct ProfileFlags {
    /// End a frame at each call of this function or label, and not at each keyboard read
    #[arg(long, value_name = "FUNCTION")]
    frame: Option<String>,
    /// Show this many rows in each table [default: 12]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Print the profile as JSON, and nothing else, on stdout
    #[arg(long)]
    json: bool,
    /// Save a page with a flame graph, the frames, the source with its assembly, and a ROM map
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    html: Option<PathBuf>,
    /// Save folded stacks for a flame-graph viewer; `-` is stdout
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    folded: Option<PathBuf>,
    /// Save how often each function and line ran, for the `counts` of a hack.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    counts: Option<PathBuf>,
    /// Show what got faster or slower since this output of --json
    #[arg(long, value_name = "OLD.json", value_hint = ValueHint::FilePath)]
    compare: Option<PathBuf>,
}

const DEFAULT_ROWS: usize = 12;

impl ProfileFlags {
    /// Whether any of them is given.
    pub fn any(&self) -> bool {
        let has_file = self.files().next().is_some() || self.compare.is_some();
        self.frame.is_some() || self.top.is_some() || self.json || has_file
    }

    fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.html, &self.folded, &self.counts].into_iter().flatten().map(PathBuf::as_path)
    }

    /// Where text goes. A report on stdout has it to itself.
    fn stream(&self) -> Result<Stream> {
        match usize::from(self.json) + self.files().filter(|path| files::is_stdout(path)).count() {
            0 => Ok(Stream::Stdout),
            1 => Ok(Stream::Stderr),
            _ => Err(Failure::Usage("only one report can go to stdout".into())),
        }
    }
}

pub fn run(args: Args) -> Result {
    let target = Target::Path { path: args.path, prefer: args.sources.prefer() };
    profile(&target, &args.profile, &args.build, &args.run)
}

/// Runs `target` under the profiler and reports, after a fault too.
pub fn profile(
    target: &Target,
    flags: &ProfileFlags,
    build: &BuildFlags,
    run: &RunFlags,
) -> Result {
    let plan = Plan { stream: flags.stream()?, ..Plan::new(run, build) };
    let baseline =
        flags.compare.as_deref().map(|path| files::parse(path, Baseline::read)).transpose()?;
    let mut loaded = target.load()?;
    loaded.use_names(run)?;
    loaded.use_profile(build)?;
    let program = match (&flags.counts, &loaded.code) {
        (None, _) => None,
        (Some(path), Executable::Vm(program)) => Some((path.as_path(), program.clone())),
        (Some(_), Executable::Rom(_)) => {
            return Err(Failure::Usage("`--counts` needs Jack or VM code".into()));
        }
    };
    // New counts may replace those that the build has gone by.
    if let Some((_, old)) = program.as_ref().zip(loaded.build.counts_file()) {
        loaded.inputs.retain(|input| shown(input) != old);
    }
    plan.check_outputs(&loaded, flags.files(), flags.compare.as_deref())?;
    let rom = loaded.rom(&build.options())?.clone();
    let profiler = Profiler::new(&rom.map, &loaded.build.sources, flags.frame.as_deref());
    let mut profiler = profiler.map_err(Failure::Usage)?;

    let reports = |profiler: &Profiler, loaded: &Loaded| {
        let profile = profiler.profile(&loaded.name, build.clock, &loaded.build.sources);
        let rows = flags.top.unwrap_or(DEFAULT_ROWS);
        let text = match &baseline {
            Some(baseline) => profile.compare(baseline, rows),
            None if plan.stream == Stream::Stdout => profile.table(rows),
            None => String::new(),
        };
        let contents = [
            flags.html.as_deref().map(|path| (path, profile.html(&rom.listing))),
            flags.folded.as_deref().map(|path| (path, profile.folded())),
            program.as_ref().map(|(path, program)| {
                (*path, loaded.build.counts_text(program, profile.calls(), profile.lines()))
            }),
            flags.json.then(|| (Path::new(files::STDOUT), profile.json())),
        ];
        let files = contents.into_iter().flatten().map(|(path, text)| (path, text.into_bytes()));
        Reports { files: files.collect(), text }
    };
    Run::start(loaded, plan)?.trace(&mut profiler, None, reports)
}
