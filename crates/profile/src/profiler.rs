//! Follows a run, jump by jump.

use hack_asm::debug::{DebugMap, FunctionId};
use hack_cpu::{Cpu, Observer, Stop};
use hack_source::{Sources, did_you_mean};

use crate::code::Code;
use crate::profile::Profile;
use crate::tally::Tally;

/// Counts where a run's cycles go. It changes neither the ROM nor what the program does.
#[derive(Debug)]
pub struct Profiler {
    pub(crate) code: Code,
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
        let code = Code::new(map, sources, frame_end);
        Ok(Profiler { tally: Tally::new(&code), code, frame_end })
    }

    /// Does what [`Cpu::run`] does, and counts it.
    pub fn run(&mut self, cpu: &mut Cpu, cycles: u64) -> Stop {
        let stop = cpu.run_traced(cycles, &mut Listener(self));
        self.tally.charge(&self.code, cpu.cycles(), false);
        stop
    }

    /// Forgets all counts, for a CPU that has been reset.
    pub fn reset(&mut self) {
        self.tally = Tally::new(&self.code);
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

struct Listener<'a>(&'a mut Profiler);

impl Observer for Listener<'_> {
    fn jump(&mut self, from: u16, to: u16, cycle: u64, _: &[u16]) {
        self.0.tally.jump(&self.0.code, from, to, cycle);
    }

    fn key_read(&mut self, _: u16, cycle: u64) {
        let Profiler { code, tally, frame_end } = &mut *self.0;
        if frame_end.is_none() {
            tally.charge(code, cycle, false);
            tally.end_frame();
        }
    }
}
