//! The VM crate, through its public interface.

mod agreement;
mod delay;
mod language;
mod translator;

use hack_asm::debug::{DebugMap, Event};
use hack_machine::{Cpu, Machine, Mode, Stop, Vm};
use hack_source::Sources;
use hack_vm::{Program, parse, translate};

const CLOCK_HZ: u64 = 25_000_000;

/// Modules by name, each with its commands between semicolons or line breaks.
fn program(modules: &[(&str, &str)]) -> (Program, Sources) {
    let mut sources = Sources::default();
    let read = |&(name, text): &(&str, &str)| {
        let file = sources.add(format!("{name}.vm"), text.replace(';', "\n"));
        parse(file, name, sources.text(file)).unwrap()
    };
    (Program { modules: modules.iter().map(read).collect() }, sources)
}

fn sys(text: &str) -> Program {
    program(&[("Sys", text)]).0
}

fn interpreter(program: &Program) -> Vm {
    Vm::new(program, Mode::Run, CLOCK_HZ).unwrap()
}

/// A translated program on the CPU, with junk in RAM below the heap.
struct Translated {
    cpu: Cpu,
    map: DebugMap,
}

impl Translated {
    fn new(program: &Program) -> Self {
        let compiled = translate(program, CLOCK_HZ).unwrap();
        let words = compiled.listing.words().unwrap();
        let text = compiled.listing.to_string();
        assert_eq!(hack_asm::assemble(Default::default(), &text).unwrap().words, words);
        assert_eq!(compiled.map.words.len(), words.len());
        let mut cpu = Cpu::new(&words);
        cpu.ram_mut()[..2048].fill(0xABCD);
        cpu.set_breakpoints(&Vec::from_iter(
            compiled.map.probes.iter().map(|it| it.address.into()),
        ));
        Self { cpu, map: compiled.map }
    }

    fn next_event(&mut self) -> Event {
        assert_eq!(self.cpu.run(100_000_000), Stop::Breakpoint);
        let address = self.cpu.pc();
        self.map.probes.iter().find(|probe| probe.address == address).unwrap().event.clone()
    }

    fn backtrace(&self) -> Vec<&str> {
        let frames = self.map.backtrace(self.cpu.pc(), self.cpu.ram());
        frames.iter().map(|frame| self.map.function_name(frame.function)).collect()
    }
}
