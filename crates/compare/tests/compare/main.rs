//! Correct tools in several styles raise no alarm, and single mistakes in their output are named.

mod assembler;
mod compiler;
mod compilers;
mod tally;
mod translator;
mod translators;

use std::sync::LazyLock;

use hack_compare::{End, Outcome};
use hack_driver::{Build, Os, Project};
use hack_source::Sources;
use hack_vm::Program;

/// A whole program with an OS of its own.
const JACK: [(&str, &str); 5] = [
    ("Main.jack", include_str!("programs/Main.jack")),
    ("Math.jack", include_str!("programs/Math.jack")),
    ("Memory.jack", include_str!("programs/Memory.jack")),
    ("Sys.jack", include_str!("programs/Sys.jack")),
    ("Tree.jack", include_str!("programs/Tree.jack")),
];

static OS: LazyLock<Os> = LazyLock::new(|| hack_driver::OS.clone().precompiled());

/// So many, or as many as `HACK_SEEDS` says.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("HACK_SEEDS").map_or(count, |it| it.parse().unwrap())
}

fn load<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> (Program, Sources) {
    let mut build = Build::new(&OS);
    let program = build.program(&Project::of_texts(files), &mut |_| Err(String::new()));
    (program.unwrap_or_else(|_| panic!("{:?}", build.diagnostics)), build.sources)
}

/// The summary of a difference, or how the agreement ends and its notes.
fn verdict((outcome, sources): (Outcome, Sources)) -> String {
    match outcome {
        Outcome::Differ(difference) => difference.summary(&sources),
        Outcome::Agree(agreement) => {
            let notes: String =
                agreement.notes.iter().map(|it| format!("; {}", it.headline)).collect();
            match agreement.end {
                End::Cut(why) => why.headline,
                end => format!("{end:?}{notes}"),
            }
        }
    }
}
