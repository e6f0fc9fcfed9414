//! `hack fmt`

mod encoding;
mod search;

use std::path::{Path, PathBuf};

use clap::ValueHint;
use hack_source::{Diagnostic, FileId, Sources, Span, counted};

use crate::failure::{Failure, Result};
use crate::{files, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// .jack files, or folders to search for them
    #[arg(required = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Write nothing, but name the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(Args { paths, check }: Args) -> Result {
    let (mut unchanged, mut changed, mut failed) = (0, 0, 0);
    let mut printed = Ok(());
    for found in search::jack_files(&paths)? {
        match found.and_then(|path| format_file(&path, check)) {
            Ok(None) => unchanged += 1,
            Ok(Some(report)) => {
                changed += 1;
                printed = printed.and_then(|()| terminal::print(report + "\n"));
            }
            Err(failure) => {
                failed += 1;
                failure.report();
            }
        }
    }
    let verb = if check { "would change" } else { "changed" };
    let rest =
        if failed > 0 { format!(", {failed} could not be formatted") } else { String::new() };
    terminal::say(format!(
        "{} {verb}, {unchanged} already in style{rest}",
        counted(changed, "file")
    ));
    let is_well = failed == 0 && !(check && changed > 0);
    Failure::worse(printed, if is_well { Ok(()) } else { Err(Failure::Reported) })
}

/// Gives the line to print for a file that is not in style.
fn format_file(path: &Path, only_check: bool) -> Result<Option<String>> {
    let bytes = files::read(path).map_err(|error| Failure::io("read", path, &error))?;
    let mut sources = Sources::default();
    let change = Change::of(path, &bytes, &mut sources).map_err(|errors| {
        terminal::report(&errors, &sources);
        Failure::Reported
    })?;
    match change {
        None => Ok(None),
        Some(Change { first_line, .. }) if only_check => {
            Ok(Some(format!("{}:{first_line}: not formatted", path.display())))
        }
        Some(Change { bytes, .. }) => {
            files::write(path, &bytes).map(|()| Some(path.display().to_string()))
        }
    }
}

struct Change {
    /// The first line that differs.
    first_line: u32,
    bytes: Vec<u8>,
}

impl Change {
    fn of(
        path: &Path,
        bytes: &[u8],
        sources: &mut Sources,
    ) -> std::result::Result<Option<Self>, Vec<Diagnostic>> {
        let file = sources.add_bytes(path.display().to_string(), bytes).map_err(|it| vec![it])?;
        let formatted = hack_format::format(sources, file)?;
        if formatted == sources.text(file) {
            return Ok(None);
        }
        let bytes =
            encoding::saved_like(bytes, &formatted, sources, file).map_err(|it| vec![it])?;
        Ok(Some(Self { first_line: first_difference(sources, file, &formatted), bytes }))
    }
}

fn first_difference(sources: &Sources, file: FileId, formatted: &str) -> u32 {
    let pairs = sources.text(file).bytes().zip(formatted.bytes());
    let same = pairs.take_while(|(old, new)| old == new).count();
    sources.line(Span::new(file, same..same))
}
