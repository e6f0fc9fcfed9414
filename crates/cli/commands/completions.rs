//! `hack completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::failure::Result;
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "hack", &mut script);
    terminal::print(script)
}
