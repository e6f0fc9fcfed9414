//! `hack run`

use std::path::PathBuf;

use clap::ValueHint;
use hack_driver::Executable;

use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, CheckFlags, CpuFlags, RunFlags, SourceFlags};
use crate::running::{self, Plan, Run, Watcher};
use crate::target::{Loaded, Target};

#[derive(clap::Args)]
#[command(after_help = running::window_keys())]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    /// Build and run again whenever a source changes
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
    #[command(flatten)]
    cpu: CpuFlags,
}

pub fn run(args: Args) -> Result {
    let target = Target::Path { path: args.path.clone(), prefer: args.sources.prefer() };
    let plan = Plan::new(&args.run, &args.build).checked(args.checks);
    if args.cpu.cpu.is_some() && (args.checks.vm || plan.check) {
        let why =
            "`--vm` and the memory checks use the VM interpreter, so they cannot go with `--cpu`";
        return Err(Failure::Usage(why.into()));
    }
    let build = |loaded: &mut Loaded| match loaded.code {
        Executable::Vm(_) if args.checks.vm || plan.check => Ok(()),
        _ => loaded
            .use_profile(&args.build)
            .and_then(|()| loaded.use_cpu(&args.cpu, &args.build.options()))
            .and_then(|()| loaded.fit_or_interpret(&args.build.options())),
    };
    let prepare = |loaded: &mut Loaded| {
        args.checks.suit(&loaded.code)?;
        loaded.use_names(&args.run).and_then(|()| build(loaded))
    };
    if args.watch {
        return running::watch(plan, Watcher::new(target, &prepare));
    }
    let mut loaded = target.load()?;
    prepare(&mut loaded)?;
    Run::start(loaded, plan)?.complete(None)
}
