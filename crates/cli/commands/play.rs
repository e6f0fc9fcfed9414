//! `hack play`

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use hack_driver::BuiltIn;

use super::profile::{self, ProfileFlags};
use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, CpuFlags, RunFlags};
use crate::running::{self, Plan, Run};
use crate::target::Target;

#[derive(clap::Args)]
#[command(after_help = running::window_keys())]
pub struct Args {
    /// The program to play
    #[arg(default_value = BuiltIn::ALL[0].name, value_parser = programs())]
    program: BuiltIn,
    /// Play this level of Hackenstein in place of the built-in ones
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    level: Option<PathBuf>,
    /// Report where the cycles went, as `hack profile` does
    #[arg(long, conflicts_with = "cpu")]
    profile: bool,
    #[command(flatten)]
    profiling: ProfileFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    cpu: CpuFlags,
}

fn programs() -> impl TypedValueParser<Value = BuiltIn> {
    let names = BuiltIn::ALL.iter().map(|it| PossibleValue::new(it.name).help(it.title));
    let named = |name: String| BuiltIn::ALL.iter().copied().find(|it| it.name == name);
    PossibleValuesParser::new(names).try_map(move |name| named(name).ok_or("no such program"))
}

pub fn run(mut args: Args) -> Result {
    if args.level.is_some() && args.program != BuiltIn::ALL[0] {
        return Err(Failure::Usage(format!("{} has no levels", args.program.title)));
    }
    args.run.as_typed |= args.program.keys_as_typed;
    let target = Target::BuiltIn { program: args.program, level: args.level };
    if args.profile {
        return profile::profile(&target, &args.profiling, &args.build, &args.run);
    }
    if args.profiling.any() {
        return Err(Failure::Usage("the profiling flags need `--profile`".into()));
    }
    let mut loaded = target.load()?;
    loaded.use_names(&args.run)?;
    loaded.use_profile(&args.build)?;
    loaded.use_cpu(&args.cpu, &args.build.options())?;
    loaded.fit_or_interpret(&args.build.options())?;
    Run::start(loaded, Plan::new(&args.run, &args.build))?.complete(None)
}
