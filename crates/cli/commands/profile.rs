//! `hack profile`, and the profiled run that `hack play --profile` shares.

use std::path::{Path, PathBuf};

use clap::ValueHint;
use hack_build::Rom;
use hack_cpu::{Cpu, Stop};
use hack_profile::{Baseline, Profile, Profiler};
use hack_run::Tracer;

use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, RunFlags};
use crate::running::{self, Plan, Run, Stream};
use crate::target::Target;
use crate::{files, terminal};

#[derive(clap::Args)]
#[command(after_help = running::window_keys())]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    #[command(flatten)]
    profile: ProfileFlags,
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
        [&self.html, &self.folded].into_iter().flatten().map(PathBuf::as_path)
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
    profile(&Target::Path(args.path), &args.profile, &args.build, &args.run)
}

/// Runs `target` under the profiler and reports, after a fault too.
pub fn profile(
    target: &Target,
    flags: &ProfileFlags,
    build: &BuildFlags,
    run: &RunFlags,
) -> Result {
    let plan = Plan { stream: flags.stream()?, ..Plan::new(run, build) };
    flags.files().try_for_each(files::check_writable)?;
    let baseline =
        flags.compare.as_deref().map(|path| files::parse(path, Baseline::read)).transpose()?;
    let mut loaded = target.load()?;
    let rom = loaded.rom(&build.options())?.clone();
    let profiler = Profiler::new(&rom.map, &loaded.build.sources, flags.frame.as_deref());
    let mut counting = Counting(profiler.map_err(Failure::Usage)?);

    let mut run = Run::start(loaded, plan)?;
    run.drive(&mut counting, None)?;
    let outcome = run.finish();
    let profile = counting.0.profile(&run.loaded.name, build.clock, &run.loaded.build.sources);
    let reported = save(&profile, flags, &rom).and_then(|()| {
        let rows = flags.top.unwrap_or(DEFAULT_ROWS);
        if flags.json {
            terminal::print(profile.json())?;
        }
        plan.stream.write(&match &baseline {
            Some(baseline) => profile.compare(baseline, rows),
            None if plan.stream == Stream::Stdout => profile.table(rows),
            None => String::new(),
        })
    });
    match reported {
        Ok(()) | Err(Failure::ClosedPipe) => outcome,
        Err(failure) => Err(failure),
    }
}

fn save(profile: &Profile<'_>, flags: &ProfileFlags, rom: &Rom) -> Result {
    let contents = [
        flags.html.as_deref().map(|path| (path, profile.html(&rom.listing))),
        flags.folded.as_deref().map(|path| (path, profile.folded())),
    ];
    files::write_all(contents.iter().flatten().map(|(path, text)| (*path, text.as_bytes())))
}

struct Counting(Profiler);

impl Tracer for Counting {
    fn run(&mut self, cpu: &mut Cpu, cycles: u64) -> Stop {
        self.0.run(cpu, cycles)
    }

    fn reset(&mut self) {
        self.0.reset();
    }
}
