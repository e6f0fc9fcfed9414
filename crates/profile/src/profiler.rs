//! Follows a run, jump by jump.

use hack_asm::debug::{DebugMap, FunctionId};
use hack_machine::{Listener, Machine, Stop, Tracer};
use hack_source::{Sources, did_you_mean};

use crate::index::Index;
use crate::profile::Profile;
use crate::tally::Tally;

/// Counts where a run's cycles go. It changes neither the ROM nor what the program does.
#[derive(Debug)]
pub struct Profiler {
    pub(crate) code: Index,
    /// The function that ends a frame, in place of a keyboard read.
    pub(crate) frame_end: Option<FunctionId>,
    pub(crate) tally: Tally,
}

impl Profiler {
    /// Profiles the program that `map` describes, from reset. A frame ends at each call of the
    /// function named `frame_end`, or else at each read of the keyboard. The error is a message
    /// that there is no such function.
    pub fn new(
        map: &DebugMap,
        sources: &Sources,
        frame_end: Option<&str>,
    ) -> Result<Profiler, String> {
        let frame_end = frame_end.map(|name| function_named(map, name)).transpose()?;
        let code = Index::new(map, sources, frame_end);
        Ok(Profiler { tally: Tally::new(&code), code, frame_end })
    }

    /// The counts so far. `sources` are those given to [`Profiler::new`].
    pub fn profile<'a>(
        &'a self,
        program: &str,
        clock_hz: u64,
        sources: &'a Sources,
    ) -> Profile<'a> {
        Profile::new(self, program, clock_hz, sources)
    }
}

fn function_named(map: &DebugMap, name: &str) -> Result<FunctionId, String> {
    let index = map.functions.iter().position(|function| function == name);
    index.map(|index| FunctionId(index as u32)).ok_or_else(|| {
        let meant = did_you_mean(name, map.functions.iter().map(String::as_str));
        let help = meant.map(|meant| format!("; did you mean `{meant}`?")).unwrap_or_default();
        format!("the program uses no function or label `{name}`{help}")
    })
}

/// Only a ROM is counted.
impl Tracer for Profiler {
    fn run(&mut self, machine: &mut dyn Machine, cycles: u64) -> Stop {
        let Some(cpu) = machine.as_cpu() else { return machine.run(cycles) };
        let stop = cpu.run_traced(cycles, self);
        self.tally.charge(&self.code, cpu.cycles(), false);
        stop
    }

    fn reset(&mut self) {
        self.tally = Tally::new(&self.code);
    }
}

impl Listener for Profiler {
    fn jump(&mut self, _: u16, to: u16, cycle: u64) {
        self.tally.jump(&self.code, to, cycle);
    }

    fn key_read(&mut self, cycle: u64) {
        if self.frame_end.is_none() {
            self.tally.charge(&self.code, cycle, false);
            self.tally.end_frame();
        }
    }
}
