//! `hack dap`

use clap::Parser;

use super::debug;
use crate::failure::{Failure, Result};
use crate::running::debugging::{Adapter, Launch};

/// A launch is a call of `hack debug`.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Call {
    #[command(flatten)]
    args: debug::Args,
}

fn arguments(launch: &Launch) -> Result<debug::Args> {
    if let Some(folder) = &launch.cwd {
        std::env::set_current_dir(folder).map_err(|error| Failure::io("enter", folder, &error))?;
    }
    let words = launch.args.iter().map(String::as_str).chain(["--", &launch.program]);
    let mut args = Call::try_parse_from(words).map(|call| call.args).map_err(|error| {
        let text = error.to_string();
        let headline = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Failure::Usage(format!("`args`: {headline}"))
    })?;
    args.run.headless |= launch.headless || !cfg!(feature = "window");
    if args.run.files().any(crate::files::is_stdout) {
        return Err(Failure::Usage("`args`: stdout is the editor's, so name a file".into()));
    }
    Ok(args)
}

pub fn run() -> Result {
    let mut adapter = Adapter::on_stdio()?;
    while let Some(launch) = adapter.await_launch() {
        match arguments(&launch) {
            Err(failure) => adapter.refuse(launch, failure),
            Ok(args) => match args.start() {
                Err(failure) => adapter.refuse(launch, failure),
                Ok(subject) => return adapter.serve(launch, subject),
            },
        }
    }
    adapter.outcome()
}
