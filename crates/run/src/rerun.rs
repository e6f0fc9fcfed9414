//! Repeats a ROM's run on the VM interpreter, where a fault's variables can be read.
//!
//! The repeat has no devices and no console. All that it takes in is the run's recording.

use hack_driver::Executable;
use hack_machine::{Call, Fault, Machine, Mode, Stop, StopAt, Vm};
use hack_platform::HEAP;
use hack_platform::os::Hook;

use crate::feed::Feed;
use crate::frames::Frames;
use crate::{Recording, Words};

/// The VM commands that a repeat may take, which are the same whatever the ROM's `-O`.
const MOST_COMMANDS: u64 = 200_000_000;
/// A stop takes about as long as this many commands, with its share of the search for waits.
const STOP_COMMANDS: u64 = 200;

/// What a repeat must come to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Error(u16),
    WildAddress(u16),
    Fault(Fault),
}

impl Cause {
    fn is(&self, stop: &Stop) -> bool {
        match (self, stop) {
            (Cause::Error(code), Stop::Called(Hook::Error, [given, _])) => code == given,
            (Cause::WildAddress(address), Stop::WildAddress(used)) => address == used,
            (Cause::Fault(fault), Stop::Fault(found)) => fault == found,
            _ => false,
        }
    }
}

/// How a ROM stood at its fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scene {
    cause: Cause,
    ram: Vec<u16>,
    input_taken: u64,
}

/// Why a repeat has given no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unrepeatable {
    TooLong,
    /// The run depends on where its build keeps things.
    Inexact,
}

impl Scene {
    pub fn of(machine: &dyn Machine, cause: Cause) -> Self {
        Self { cause, ram: machine.ram().to_vec(), input_taken: machine.input().taken() }
    }

    /// The VM interpreter at the same fault. `source` is the VM code of the ROM.
    pub fn repeat(&self, source: &Executable, input: &Recording) -> Result<Vm, Unrepeatable> {
        // How deep the calls can go differs from build to build.
        if self.cause == Cause::Fault(Fault::StackOverflow) {
            return Err(Unrepeatable::Inexact);
        }
        let mut vm = start(source, input).ok_or(Unrepeatable::Inexact)?;
        self.run_to_cause(&mut vm, input)?;
        let heap = usize::from(HEAP)..;
        let is_same =
            vm.input().taken() == self.input_taken && vm.ram()[heap.clone()] == self.ram[heap];
        if is_same { Ok(vm) } else { Err(Unrepeatable::Inexact) }
    }

    fn run_to_cause(&self, vm: &mut Vm, input: &Recording) -> Result<(), Unrepeatable> {
        let (hooks, wild_address, idle, request) = (true, true, true, input.replies.is_some());
        vm.stop_at = StopAt { hooks, wild_address, idle, request, ..StopAt::default() };
        let (mut feed, mut left) = (Feed::new(vm, input), MOST_COMMANDS);
        while left > 0 {
            let before = vm.cycles();
            let stop = vm.run(left);
            left = left.saturating_sub(vm.cycles() - before + STOP_COMMANDS);
            let fed = match stop {
                _ if self.cause.is(&stop) => return Ok(()),
                Stop::KeysUsedUp => feed.more_keys(vm),
                Stop::Request(request) => feed.reply(vm, request.operation),
                Stop::Limit | Stop::WildAddress(_) => continue,
                Stop::Called(hook, _) if hook != Hook::Halt => continue,
                _ => return Err(Unrepeatable::Inexact),
            };
            // A run keeps only so much of its input.
            match fed {
                Some(()) => {}
                None if vm.input().taken() < self.input_taken => break,
                None => return Err(Unrepeatable::Inexact),
            }
        }
        Err(Unrepeatable::TooLong)
    }

    /// For each of the ROM's `calls`, its depth among `frames`, if their values are sure to agree.
    pub fn depths(&self, calls: &[&Call<'_>], vm: &Vm, frames: &Frames<'_>) -> Option<Vec<usize>> {
        let depths = matching(calls, &frames.calls)?;
        // Below the heap each build has something else, so only a look at the ROM's frames can tell.
        let agrees = |(call, &depth): (&&Call<'_>, &usize)| {
            let (own, right) = (call.bases, frames.calls[depth].bases);
            let (Some(own), Some(right)) = (own, right) else { return false };
            let mut variables = frames.variables(depth).into_iter();
            own == right && variables.all(|it| self.ram[usize::from(it.address)] == it.word)
        };
        (!vm.has_pointed_below_heap() || calls.iter().zip(&depths).all(agrees)).then_some(depths)
    }
}

fn start(source: &Executable, input: &Recording) -> Option<Vm> {
    let Executable::Vm(program) = source else { return None };
    // With no clock, `Sys.wait` takes no time.
    let mut vm = Vm::new(program, Mode::Run, 0).ok()?;
    let mut statics = Words::default();
    input.statics.iter().try_for_each(|it| statics.set(source, it)).ok()?;
    // An address below the heap means one thing to the ROM and another here.
    let shared = input.settings.iter().filter(|it| it.address >= HEAP);
    shared.chain(&statics.place(source).ok()?.settings).for_each(|it| it.apply(&mut vm));
    Some(vm)
}

/// The place of each of a ROM's calls among the VM interpreter's, which has the folded tail calls
/// too. There is none unless just one way to match them exists.
fn matching(own: &[&Call<'_>], all: &[Call<'_>]) -> Option<Vec<usize>> {
    let is_folded = |call: &Call<'_>| {
        call.span.is_some_and(|span| own.iter().any(|it| it.folded.contains(&span)))
    };
    let earliest = |own: &mut dyn Iterator<Item = &&Call<'_>>,
                    depths: &mut dyn Iterator<Item = usize>| {
        let (mut own, mut found) = (own.peekable(), Vec::new());
        for depth in depths {
            let call = &all[depth];
            match own.next_if(|it| (&it.function, it.span) == (&call.function, call.span)) {
                Some(_) => found.push(depth),
                None => is_folded(call).then_some(())?,
            }
        }
        own.next().is_none().then_some(found)
    };
    let inward = earliest(&mut own.iter().rev(), &mut (0..all.len()).rev())?;
    earliest(&mut own.iter(), &mut (0..all.len())).filter(|it| it.iter().rev().eq(&inward))
}
