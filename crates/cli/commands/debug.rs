//! `hack debug`

use std::path::PathBuf;

use clap::ValueHint;
use hack_driver::Executable;

use crate::failure::Result;
use crate::flags::{BuildFlags, CheckFlags, RunFlags, SourceFlags};
use crate::running::debugging::{self, Subject};
use crate::running::{Plan, Run};
use crate::target::Target;

/// An optimised game does the work of three or four VM commands in a cycle. In a window it must
/// not play in slow motion.
const COMMANDS_A_CYCLE: u64 = 4;

const AFTER_HELP: &str = "\
At the prompt, `help` lists the commands. They are gdb's, and with `--headless` or a pipe they are \
read from stdin, whose end quits. Jack and VM code run on the VM interpreter, whatever `-O` says.

In the window, Ctrl+P stops the program or lets it go on. While it is stopped, a click tells what drew \
that pixel.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
#[command(mut_arg("headless", |it| it.help("No window and no throttle; `key` gives the keys")))]
pub struct Args {
    /// A folder, or a .jack, .vm, .asm or .hack file
    #[arg(value_hint = ValueHint::AnyPath)]
    path: PathBuf,
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    sources: SourceFlags,
    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

impl Args {
    /// Builds the program, and holds it at its start.
    pub fn start(&self) -> Result<Subject<'_>> {
        let target = Target::Path { path: self.path.clone(), prefer: self.sources.prefer() };
        let loaded = target.load()?;
        self.checks.suit(&loaded.code)?;
        let plan = Plan::new(&self.run, &self.build).checked(self.checks);
        let is_paced_vm = !self.run.headless && matches!(loaded.code, Executable::Vm(_));
        let clock_hz = plan.clock_hz * if is_paced_vm { COMMANDS_A_CYCLE } else { 1 };
        Run::start(loaded, Plan { is_debugged: true, clock_hz, ..plan }).map(Subject::new)
    }
}

pub fn run(args: Args) -> Result {
    debugging::at_prompt(args.start()?)
}
