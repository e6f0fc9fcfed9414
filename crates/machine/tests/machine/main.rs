//! The machine, through its public interface.

mod checker;
mod cpu;
mod debugging;
mod requests;
mod sprints;
mod vm;
mod vm_code;

use hack_source::Sources;
use hack_vm::Program;

/// A module `Sys`, with its commands between semicolons or line breaks.
fn sys(text: &str) -> (Program, Sources) {
    let mut sources = Sources::default();
    let file = sources.add("Sys.vm", text.replace(';', "\n"));
    let module = hack_vm::parse(file, "Sys", sources.text(file)).unwrap();
    (Program { modules: vec![module] }, sources)
}

/// So many, or as many as `HACK_SEEDS` says.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..std::env::var("HACK_SEEDS").map_or(count, |it| it.parse().unwrap())
}
