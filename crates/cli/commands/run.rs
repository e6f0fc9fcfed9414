//! `hack run`

use std::path::PathBuf;

use clap::ValueHint;
use hack_driver::Executable;

use crate::failure::{Failure, Result};
use crate::flags::{BuildFlags, RunFlags, SourceFlags};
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
    /// Check every use of memory, and stop at the first wrong one
    #[arg(long)]
    check: bool,
    /// As --check, and list the blocks that are not freed at the end, by the line that made them
    #[arg(long)]
    live_blocks: bool,
    /// As --check, but report each faulty line once and carry on
    #[arg(long)]
    keep_going: bool,
    /// Run Jack or VM code on the VM interpreter, with no ROM
    #[arg(long)]
    vm: bool,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
}

pub fn run(args: Args) -> Result {
    let target = Target::Path { path: args.path.clone(), prefer: args.sources.prefer() };
    let plan = Plan {
        check: args.check || args.live_blocks || args.keep_going,
        keeps_going: args.keep_going,
        live_blocks: args.live_blocks,
        ..Plan::new(&args.run, &args.build)
    };
    let build = |loaded: &mut Loaded| match loaded.code {
        Executable::Rom(_) if args.vm => Err(Failure::Usage("`--vm` needs Jack or VM code".into())),
        Executable::Rom(_) if args.live_blocks => {
            Err(Failure::Usage("`--live-blocks` needs Jack or VM code".into()))
        }
        Executable::Vm(_) if args.vm || plan.check => Ok(()),
        _ => loaded
            .use_profile(&args.build)
            .and_then(|()| loaded.fit_or_interpret(&args.build.options())),
    };
    let prepare = |loaded: &mut Loaded| loaded.use_names(&args.run).and_then(|()| build(loaded));
    if args.watch {
        return running::watch(plan, Watcher::new(target, &prepare));
    }
    let mut loaded = target.load()?;
    prepare(&mut loaded)?;
    Run::start(loaded, plan)?.complete(None)
}
