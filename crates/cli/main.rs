//! The `hack` command. It and the window are all that touch files, the terminal or the clock.

mod chips;
mod commands;
#[cfg(feature = "lsp")]
mod editor;
mod failure;
mod files;
mod flags;
mod frames;
mod interrupt;
mod link;
mod running;
mod target;
mod terminal;
mod tested;
mod testing;
mod values;

use std::process::ExitCode;

use clap::Parser;

use failure::Failure;

/// An optimising toolchain and cycle-exact emulator for the nand2tetris Hack computer
#[derive(Parser)]
#[command(name = "hack", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const EXIT_STATUS: &str =
    "Exit status: 0 success; 1 a fault in the program or a failed test; 2 a wrong call.";

fn main() -> ExitCode {
    interrupt::install();
    let status = Cli::parse().command.run().map_or_else(Failure::report, |()| ExitCode::SUCCESS);
    interrupt::deliver();
    status
}
