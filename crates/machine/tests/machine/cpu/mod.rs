//! Every engine against a plain model of the hardware, and against the referee.

pub mod generate;
mod model;
pub mod random;
mod referee;
mod stops;

use hack_machine::Engine;

pub const ENGINES: [Engine; 3] = [Engine::Interpreter, Engine::EagerJit, Engine::Jit];

pub fn assemble(text: &str) -> Vec<u16> {
    let lines = text.split_whitespace().collect::<Vec<_>>().join("\n");
    let file = hack_source::Sources::default().add("test.asm", &lines);
    let assembly = hack_asm::assemble(file, &lines);
    assembly.expect("the test's assembly is right").words
}
