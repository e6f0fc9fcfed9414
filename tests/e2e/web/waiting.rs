//! A waiting program costs the host few instructions and few ticks, and ends as the emulator's does.

use super::{DUEL, GAME, LAB, Program, assert_same_ram, ram, run_to, value};
use crate::browser::Browser;
use crate::common::Scratch;

/// A little over a minute, so that the milliseconds wrap.
const CYCLES: u64 = 1_700_000_003;
const HAS_NO_TICK: &str = "player.frame === 0 && player.timer === 0";

#[track_caller]
fn waits_idly(browser: &Browser, program: &Program, what: &str) {
    browser.show(&program.page);
    browser.wait_for("player.timer !== 0 && player.sleepsTo - player.ranTo > 100");
    run_to(browser, CYCLES);
    let work: u64 = value(browser, "player.machine.cpu.work");
    assert!(work < CYCLES / 20, "{what} ran {work} instructions");
    assert_same_ram(&ram(browser), &program.ram_after(CYCLES, "", "--disk disk"), what);
}

#[test]
#[ignore = "needs Chromium"]
fn each_way_to_wait_is_skipped_and_slept_through() {
    let browser = Program::with_main("").on_desktop();
    for wait in [
        "do Keyboard.readChar();",
        "while (Keyboard.keyPressed() = 0) { let n = n + 3; }",
        "while (Keyboard.keyPressed() = 0) { let n = Math.min(n + 1, 1000); do Sys.wait(16); }",
        "while (Keyboard.keyPressed() = 0) { let n = n + 20; do Clock.waitUntil(n); }",
        "while ((Keyboard.keyPressed() + Mouse.nextClick() + Mouse.x()) = 0) { let n = n - 1; }",
        "while (Keyboard.keyPressed() = 0) { let n = Clock.millis(); }",
        "while (Clock.seconds() < 1000) { let n = n + 1; }",
        "while (~Link.hasWord()) { }",
    ] {
        let program = Program::with_main(&format!("var int n; {wait} do Memory.poke(8000, n);"));
        waits_idly(&browser, &program, wait);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_sleeping_page_wakes_to_draw_and_has_lost_no_cycle() {
    let program = Program::with_main(
        "var int n;
         while (Keyboard.keyPressed() = 0) {
           let n = n + 1;
           do Memory.poke(8000, n + Clock.millis());
           if (n = 150) { do Memory.poke(16384, 1); }
           do Sys.wait(10);
         }",
    );
    let browser = program.on_desktop();
    browser.wait_for("player.picture.shown[0] === 1");
    browser.press_with_control('p');
    let cycles = value(&browser, "player.machine.cpu.cycles");
    assert_same_ram(&ram(&browser), &program.ram_after(cycles, "", ""), "");
}

#[test]
#[ignore = "needs Chromium"]
fn the_built_in_programs_wait_idly() {
    let browser = GAME.on_desktop();
    for (program, name) in [(&GAME, "the game"), (&LAB, "Logic Lab"), (&DUEL, "the duel")] {
        waits_idly(&browser, program, name);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_ticks_once_a_program_has_ended_or_while_it_is_paused_or_hidden() {
    let browser = Program::with_main("do Output.printInt(1);").on_desktop();
    let has_ended = format!("one('#state').textContent === 'Ended' && {HAS_NO_TICK}");
    browser.wait_for(&has_ended);

    let folder = Scratch::new();
    folder.write("Once.asm", "@5\nM=M+1\n");
    browser.show(&Program::in_folder(folder, "").page);
    browser.wait_for(&has_ended);
    browser.assert("player.machine.cpu.cycles === 2 && player.machine.cpu.ram[5] === 1");

    // It comes back to the same state and reads nothing, but it is no halt.
    let blink = "do Memory.poke(16384, ~Memory.peek(16384)); do Sys.wait(1);";
    browser.show(&Program::with_main(&format!("while (true) {{ {blink} {blink} }}")).page);
    run_to(&browser, CYCLES);
    browser.assert(&format!("!player.machine.hasEnded() && {HAS_NO_TICK}"));
    browser.press_with_control('p');
    browser.wait_for(&format!("player.machine.cpu.cycles > {CYCLES}"));

    browser.set_window_state("minimize");
    browser.wait_for(&format!("document.hidden && {HAS_NO_TICK}"));
    let cycles = browser.eval("player.machine.cpu.cycles");
    browser.set_window_state("maximize");
    browser.wait_for(&format!("player.machine.cpu.cycles > {cycles}"));
}
