//! Runs a built-in program's real ROM in this process.

use hack_devices::Setup;
use hack_driver::{Build, BuiltIn, Executable, Options, Project, Rom};
use hack_run::{Session, Status};

use crate::common::OS;

pub const CLOCK_HZ: u64 = 25_000_000;

/// Builds `project` with the assets of `program`.
pub fn rom(program: BuiltIn, project: &Project) -> Rom {
    let mut build = Build::new(&OS);
    let code = build.program(project, &mut |path| program.asset(path));
    assert_eq!(build.diagnostics, []);
    build.rom(&code.unwrap(), &Options::default()).unwrap()
}

pub fn session(rom: &Rom, devices: Option<Setup>) -> Session {
    let options = hack_run::Options { devices, clock_hz: CLOCK_HZ, ..Default::default() };
    Session::new(&Executable::Rom(rom.clone()), options).unwrap()
}

/// Runs to just after the next read of the keyboard, or to the end, and gives the cycles that took.
pub fn next_read(session: &mut Session) -> u64 {
    let (start, reads) = (session.machine().cycles(), session.machine().input().reads());
    while session.machine().input().reads() == reads
        && session.run(1 << 30, true, &mut ()) != Status::Ended
    {}
    session.machine().cycles() - start
}
