//! `hack lsp`

use crate::failure::{Failure, Result};

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing. Some editors add it
    #[arg(long)]
    stdio: bool,
}

#[cfg(feature = "lsp")]
pub fn run(_: Args) -> Result {
    use crate::frames::Frames;
    use hack_lsp::Ending;

    match hack_lsp::serve(&crate::editor::Editor::new(), Frames::of_stdin()) {
        Ok(Ending::Orderly) => Ok(()),
        Ok(Ending::Abrupt) => Err(Failure::Reported),
        Err(error) => Err(Failure::Error(format!("cannot start the language server: {error}"))),
    }
}

#[cfg(not(feature = "lsp"))]
pub fn run(_: Args) -> Result {
    Err(Failure::Usage("this `hack` was built without its feature `lsp`".into()))
}
