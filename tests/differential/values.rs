//! A fault in a ROM shows the variables that it shows on the VM interpreter.

use hack_devices::Setup;
use hack_driver::{Build, Executable, Options};
use hack_generator::Program;
use hack_run::{End, Input, Session, Status};
use rayon::prelude::*;

use crate::common::OS;
use crate::{LEVELS, setting, vm_code};

/// What is said of the run's first fault or warning.
fn told(
    program: &Program,
    build: &Build<'_>,
    source: &Executable,
    code: &Executable,
) -> Option<String> {
    let (input, clock_hz) = (Input::Keys(program.keys().collect()), Options::default().clock_hz);
    let devices = Some(Setup::bare(clock_hz));
    let options = hack_run::Options { input, devices, clock_hz, ..Default::default() };
    let mut session = Session::new(code, options).unwrap();
    while session.run(1 << 25, false, &mut ()) == Status::Running {}
    let mut report = match (session.take_finding(), session.end()) {
        (Some(warning), _) => warning,
        (None, Some(End::Fault(fault))) => fault.clone(),
        _ => return None,
    };
    report.find_values(source, |file| build.is_users(file), || session.recording());
    let text = report.render(&build.sources, |file| build.is_users(file), false);
    // The time that a program reads differs from build to build.
    let counts = session.machine().input().counts();
    (counts.of(hack_platform::device::Operation::Millis) == 0).then_some(text)
}

/// Tells whether there were values to compare.
fn check(seed: u64) -> bool {
    let (program, mut build) = (Program::generate(seed), Build::new(&OS));
    let code = vm_code(&program, &mut build).unwrap();
    let source = Executable::Vm(code.clone());
    let Some(expected) = told(&program, &build, &source, &source) else { return false };
    for (level, flag) in LEVELS {
        let rom =
            Executable::Rom(build.rom(&code, &Options { level, ..Options::default() }).unwrap());
        let found = told(&program, &build, &source, &rom).expect("a fault");
        if found.contains("were folded") {
            let mut right = expected.lines();
            let mut own = found.lines().filter(|line| !line.contains("were folded"));
            assert!(own.all(|line| right.any(|it| it == line)), "seed {seed}, {flag}\n{found}");
        } else {
            assert_eq!(found, expected, "seed {seed}, {flag}");
        }
    }
    expected.lines().any(|line| line.starts_with("      ") && line.contains(" = "))
}

#[test]
fn a_backtraces_values_agree_with_the_vm_interpreter() {
    let (first, programs) = (setting("HACK_SEED", 0), setting("HACK_PROGRAMS", 500));
    let compared = (first..first + programs).into_par_iter().filter(|&seed| check(seed)).count();
    eprintln!("the values of {compared} faults agree");
    assert!(compared as u64 >= programs / 50, "too few programs have a fault");
}
