//! Takes the translation through its start-up code, if it has any, and gives the interpreter the
//! same RAM.

use hack_machine::{Machine, Vm};
use hack_platform::{
    ARG, FRAME_WORDS, HEAP, KEYBOARD, LCL, SCRATCH, SP, STACK, THAT, USABLE_POINTERS, os,
};
use hack_source::Sources;
use hack_vm::Op;

use super::plan::Plan;
use super::report::{POINTERS, lines_that_ran};
use super::trace::{Step, Trace};
use crate::{Difference, Options};

/// Start-up code may clear all of RAM.
const MOST_STEPS: usize = 400_000;
/// Without a `Sys.init`, it only sets pointers, or calls one by mistake.
const MOST_PREAMBLE_STEPS: usize = 100;
/// SP once the book's start-up code has called `Sys.init`.
const SP_IN_INIT: u16 = STACK + FRAME_WORDS;

/// The translation at the first VM command.
pub(super) struct Started {
    pub trace: Trace,
    pub ram: Vec<u16>,
}

/// Start-up code that has run.
struct Run {
    started: Started,
    steps: Vec<Step>,
}

impl Run {
    fn word(&self, pointer: u8) -> u16 {
        self.started.ram[usize::from(pointer)]
    }

    fn has_written(&self, address: u16) -> bool {
        self.steps.iter().any(|step| step.write.is_some_and(|write| write.0 == address))
    }
}

pub(super) struct StartUp<'a> {
    pub plan: &'a Plan<'a>,
    pub options: &'a Options,
    pub sources: &'a Sources,
}

impl StartUp<'_> {
    pub fn start(&self, vm: &mut Vm) -> Result<Started, Box<Difference>> {
        let first = self.plan.code.at(vm.position());
        let mut pointers = USABLE_POINTERS.map(|(pointer, value)| (u16::from(pointer), value));
        if let Some(Op::Function { .. }) = first.map(|entry| entry.op) {
            pointers[usize::from(LCL)].1 = self.options.setting(SP.into()).unwrap_or(STACK);
        }
        let started = match first.map(|entry| entry.op) {
            Some(Op::Function { name, locals }) if name == os::INIT => {
                self.reach_init(&pointers, *locals)
            }
            op => self.pass_preamble(&pointers, op),
        }?;
        self.hand_over(&started.ram, vm);
        Ok(started)
    }

    fn run(&self, pointers: &[(u16, u16)], count: usize) -> Run {
        let mut trace = Trace::new(&self.plan.rom.words, pointers, self.options);
        let mut ram = trace.ram().to_vec();
        let steps = trace.first(count);
        trace.accept(steps.len());
        for (address, value) in steps.iter().filter_map(|it| it.write).filter(|it| it.0 < KEYBOARD)
        {
            ram[usize::from(address)] = value;
        }
        Run { started: Started { trace, ram }, steps }
    }

    fn reach_init(&self, pointers: &[(u16, u16)], locals: u16) -> Result<Started, Box<Difference>> {
        const HELP: &str =
            "the book's start-up code sets SP to 256, and then does `call Sys.init 0`";
        let missing = |found: &str, run: &Run| {
            let problem = format!("expected it to set SP and call `Sys.init`, found {found}");
            Err(self.wrong(&problem, &run.steps, HELP))
        };
        let init = self.plan.names.function(os::INIT);
        let Some(length) = steps_to_init(&mut self.run(&[], 0).started.trace, init) else {
            return missing("that it never gets there", &self.run(&[], MOST_PREAMBLE_STEPS));
        };
        // The usable pointers must not make up for start-up code that fails to set SP.
        let run = self.run(&[], length);
        if run.steps.iter().all(|step| step.write.is_none()) {
            let run = self.run(pointers, length);
            let is_usable = [SP, LCL].iter().all(|&it| (STACK..HEAP).contains(&run.word(it)));
            return if is_usable { Ok(run.started) } else { missing("no such code", &run) };
        }
        // Some set SP as the call would, and jump.
        let has_frame = run.has_written(STACK);
        let due = [
            (SP, SP_IN_INIT, true),
            (LCL, SP_IN_INIT, has_frame || locals > 0),
            (ARG, STACK, has_frame),
        ];
        for (pointer, expected, _) in due.into_iter().filter(|it| it.2) {
            let (name, found) = (POINTERS[usize::from(pointer)], run.word(pointer));
            if found != expected {
                let found = found as i16;
                let problem =
                    format!("expected {name} = {expected} on entry to `Sys.init`, found {found}");
                return Err(self.wrong(&problem, &run.steps, HELP));
            }
        }
        Ok(run.started)
    }

    fn pass_preamble(
        &self,
        pointers: &[(u16, u16)],
        first: Option<&Op>,
    ) -> Result<Started, Box<Difference>> {
        let steps = self.run(pointers, MOST_PREAMBLE_STEPS).steps;
        let names_init =
            |step: &Step| self.plan.names.variable_loaded_at(step.pc) == Some(os::INIT);
        if let Some(at) = steps.iter().position(names_init) {
            let problem = "expected none, found a call of `Sys.init`, which the program lacks";
            let help = "write start-up code only for a folder that has a `Sys.vm`";
            return Err(self.wrong(problem, &steps[..=at], help));
        }
        let run = self.run(pointers, preamble_length(&steps, first));
        for (pointer, name) in (0..).zip(POINTERS) {
            let found = run.word(pointer);
            let usual = (pointer == SP).then_some(STACK);
            let expected = self.options.setting(pointer.into()).or(usual);
            if let Some(expected) = expected.filter(|&expected| expected != found) {
                let problem =
                    format!("expected {name} = {}, found {}", expected as i16, found as i16);
                let help = "a program with no `Sys.init` gets its pointers from its test script";
                return Err(self.wrong(&problem, &run.steps, help));
            }
        }
        Ok(run.started)
    }

    fn wrong(&self, problem: &str, steps: &[Step], help: &str) -> Box<Difference> {
        let headline = format!("the start-up code is wrong: {problem}");
        let first_command = self.plan.code.entries().next().map(|(_, entry)| entry.span);
        let place = self.plan.rom.map.span_at(0).or(first_command).unwrap_or_default();
        let mut difference = Difference::new(headline, place, "the program starts here");
        difference.report.help.extend(lines_that_ran(steps, self.plan, self.sources));
        Box::new(difference.with_help(help))
    }

    fn hand_over(&self, ram: &[u16], vm: &mut Vm) {
        let return_address = (vm.depth() > 0).then(|| vm.word(STACK));
        self.options.prepare(vm);
        vm.ram_mut().copy_from_slice(ram);
        vm.ram_mut()[usize::from(SCRATCH.start)..usize::from(STACK)].fill(0);
        for (vm_cell, variable) in self.plan.named_statics() {
            vm.set_cell(vm_cell, ram[usize::from(variable)]);
        }
        // The interpreter checks that `Sys.init` returns to where it came from.
        if let Some(address) = return_address.filter(|_| ram[usize::from(LCL)] == SP_IN_INIT) {
            vm.set_word(STACK, address);
        }
    }
}

/// With no label for `Sys.init`, it is taken to be where the first jump with a frame leads.
fn steps_to_init(trace: &mut Trace, init: Option<u16>) -> Option<usize> {
    let mut has_frame = false;
    for count in 0..MOST_STEPS {
        if Some(trace.pc(count)) == init {
            return Some(count);
        }
        let step = trace.get(count)?;
        has_frame |= step.write == Some((LCL.into(), SP_IN_INIT));
        if init.is_none() && has_frame && step.has_jumped() {
            return Some(count + 1);
        }
    }
    None
}

/// How many of `steps` only jump over shared routines, and set SP and other pointers to constants.
fn preamble_length(steps: &[Step], first: Option<&Op>) -> usize {
    let may_jump = !matches!(first, Some(Op::Goto(_) | Op::Call { .. } | Op::Return));
    let (mut length, mut sets_sp) = (0, false);
    for (count, step) in (1..).zip(steps) {
        match step.write {
            _ if step.reads_memory() || step.can_jump() && !may_jump => break,
            Some((address, value)) if address <= THAT.into() => {
                sets_sp |= address == SP.into() && (STACK / 2..HEAP).contains(&value);
                length = if sets_sp { count } else { length };
            }
            Some(_) => break,
            // A load of D before a jump is for a shared routine, which the first command calls.
            None if step.has_jumped() && count == length + 2 && step.next > step.pc => {
                length = count
            }
            None => {}
        }
    }
    length
}
