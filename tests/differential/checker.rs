//! On compiled programs, the VM interpreter's sprints find what its single steps do.

use hack_driver::Build;
use hack_generator::Program;
use hack_machine::{Fault, Machine, Mode, Stop, StopAt, Vm};
use hack_platform::os::Hook;
use rayon::prelude::*;

use crate::common::OS;
use crate::outcome::run_with_replies;
use crate::{setting, vm_code};

/// Each stop with its cycle, and the last RAM. A leg of one cycle is never a sprint.
fn history(vm: &mut Vm, leg: u64) -> (Vec<(Stop, u64)>, Vec<u16>) {
    let mut stops = Vec::new();
    loop {
        let until = vm.cycles() + leg;
        let stop = run_with_replies(vm, until);
        let is_end = match &stop {
            Stop::Limit => continue,
            Stop::Called(hook, _) => *hook == Hook::Halt,
            stop => !matches!(stop, Stop::Warning(_) | Stop::Fault(Fault::Memory(_))),
        };
        stops.push((stop, vm.cycles()));
        if is_end {
            return (stops, vm.ram().to_vec());
        }
    }
}

#[test]
fn sprints_agree_with_single_steps_with_the_checker_on_or_off() {
    let warnings = |seed| {
        let program = Program::generate(seed);
        let code = vm_code(&program, &mut Build::new(&OS)).unwrap();
        let ways = [(Mode::Checked, 1), (Mode::Checked, 100_000), (Mode::Run, 100_000)];
        let [stepped, sprinted, plain] = ways.map(|(mode, leg)| {
            let mut vm = Vm::new(&code, mode, 1000).unwrap();
            vm.input_mut().play(program.keys().collect());
            vm.stop_at = StopAt {
                hooks: true,
                request: true,
                wild_address: true,
                idle: true,
                ..StopAt::default()
            };
            history(&mut vm, leg)
        });
        assert!(stepped == sprinted, "seed {seed}");
        assert!(plain.1 == stepped.1, "seed {seed}");
        stepped.0.iter().filter(|(stop, _)| matches!(stop, Stop::Warning(_))).count()
    };
    assert!((0..setting("HACK_SEEDS", 60)).into_par_iter().map(warnings).sum::<usize>() > 0);
}
