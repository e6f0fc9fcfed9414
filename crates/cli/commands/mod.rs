//! One file a command.

mod build;
mod check;
mod compare;
mod completions;
mod dap;
mod debug;
mod fmt;
mod lsp;
mod new;
mod play;
mod profile;
mod run;
mod test;

use crate::failure::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Play Hackenstein 3D, or another built-in program
    Play(play::Args),
    /// Build a program in memory and run it
    Run(run::Args),
    /// Run a program under a debugger, which also steps backwards
    Debug(debug::Args),
    /// Write a program's ROM, any stage on the way or a web page that plays it, or a chip's Verilog
    Build(build::Args),
    /// Report errors and warnings, and compare chips with the built-in ones
    Check(check::Args),
    /// Lay Jack files out in the book's style
    Fmt(fmt::Args),
    /// Run Jack unit tests and the course's .tst test scripts
    Test(test::Args),
    /// Find the first mistake in the output of your compiler, VM translator or assembler
    Compare(compare::Args),
    /// Run a program and report where its cycles went
    Profile(profile::Args),
    /// Make a folder with a starter program and its first test
    New(new::Args),
    /// Serve Jack, VM code, assembly and HDL to an editor, by the Language Server Protocol on stdio
    Lsp(lsp::Args),
    /// Serve the debugger to an editor, by the Debug Adapter Protocol on stdio
    Dap,
    /// Print a shell's completion script
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result {
        match self {
            Command::Play(args) => play::run(args),
            Command::Run(args) => run::run(args),
            Command::Debug(args) => debug::run(args),
            Command::Lsp(args) => lsp::run(args),
            Command::Dap => dap::run(),
            Command::Build(args) => build::run(args),
            Command::Check(args) => check::run(args),
            Command::Fmt(args) => fmt::run(args),
            Command::Test(args) => test::run(args),
            Command::Compare(args) => compare::run(args),
            Command::Profile(args) => profile::run(args),
            Command::New(args) => new::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
