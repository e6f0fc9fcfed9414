//! `hack play`

use std::path::PathBuf;

use clap::ValueHint;

use crate::failure::Result;
use crate::flags::{BuildFlags, RunFlags};
use crate::running::{self, Plan, Run};
use crate::target::Target;

#[derive(clap::Args)]
#[command(after_help = running::window_keys())]
pub struct Args {
    /// Play this level in place of the built-in ones
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    level: Option<PathBuf>,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args) -> Result {
    let mut loaded = Target::Game { level: args.level }.load()?;
    loaded.fit_or_interpret(&args.build.options())?;
    Run::start(loaded, Plan::new(&args.run, &args.build))?.complete(&mut ())
}
