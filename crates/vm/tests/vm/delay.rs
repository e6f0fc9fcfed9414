//! The tuned wait.

use hack_asm::{Line, Listing};
use hack_machine::{Cpu, Machine, Stop};
use hack_vm::delay_routine;

fn cycles(clock_hz: u64, overhead: u32, milliseconds: u16) -> u64 {
    let lines = delay_routine(clock_hz, overhead, [Line::Number(13), Line::Number(14)], "wait.");
    let mut cpu = Cpu::new(&Listing { lines }.words().unwrap());
    cpu.stop_at.past_end = true;
    cpu.set_d(milliseconds);
    assert_eq!(cpu.run(1 << 32), Stop::PastEnd);
    cpu.cycles()
}

#[test]
fn takes_the_time_to_the_cycle() {
    let clocks =
        [6_000, 7_000, 13_000, 100_000, 1_000_000, 25_000_000, 65_551_000, 65_555_000, 300_000_000];
    for clock_hz in clocks {
        for (overhead, milliseconds) in [(0, 2), (25, 6), (250, 45), (251, 46)] {
            let total = cycles(clock_hz, overhead, milliseconds) + u64::from(overhead);
            assert_eq!(total, clock_hz / 1000 * u64::from(milliseconds), "{clock_hz} Hz");
        }
    }
    assert_eq!(cycles(25_000_000, 250, 1), 24_750);
    assert_eq!(cycles(100_000, 250, 32767), 3_276_450);
}

#[test]
fn takes_next_to_nothing_when_there_is_nothing_to_wait_for() {
    assert_eq!(cycles(25_000_000, 250, 0), 4);
    assert_eq!(cycles(100_000, 250, 2), 4);
    assert_eq!(cycles(1_000, 250, 32767), 0);
    assert_eq!(cycles(u64::MAX, u32::MAX, 0), 4);
}
