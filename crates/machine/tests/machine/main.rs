//! The machine, through its public interface.

mod cpu;
mod debugging;
mod requests;
mod vm;

use hack_source::Sources;
use hack_vm::Program;

/// A module `Sys`, with its commands between semicolons or line breaks.
fn sys(text: &str) -> (Program, Sources) {
    let mut sources = Sources::default();
    let file = sources.add("Sys.vm", text.replace(';', "\n"));
    let module = hack_vm::parse(file, "Sys", sources.text(file)).unwrap();
    (Program { modules: vec![module] }, sources)
}
