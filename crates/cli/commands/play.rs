//! `hack play`

use std::path::PathBuf;

use clap::ValueHint;
use hack_driver::BuiltIn;

use super::profile::{self, ProfileFlags};
use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, RunFlags};
use crate::running::{self, Plan, Run};
use crate::target::Target;

#[derive(clap::Args)]
#[command(after_help = running::window_keys())]
pub struct Args {
    /// Play this level in place of the built-in ones
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    level: Option<PathBuf>,
    /// Report where the cycles went, as `hack profile` does
    #[arg(long)]
    profile: bool,
    #[command(flatten)]
    profiling: ProfileFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args) -> Result {
    let target = Target::BuiltIn { program: BuiltIn::ALL[0], level: args.level };
    if args.profile {
        return profile::profile(&target, &args.profiling, &args.build, &args.run);
    }
    if args.profiling.any() {
        return Err(Failure::Usage("the profiling flags need `--profile`".into()));
    }
    let mut loaded = target.load()?;
    loaded.fit_or_interpret(&args.build.options())?;
    Run::start(loaded, Plan::new(&args.run, &args.build))?.complete(None)
}
