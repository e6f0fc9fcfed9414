//! The built-in programs, played by real keys, clicks and touches.

use super::{
    DUEL, GAME, LAB, Program, SEED, assert_same_ram, canvas, execute, in_an_instant, point_of, ram,
    tap_keys, value,
};
use crate::browser::{BACKSPACE, Browser, ENTER, LEFT, RIGHT, TAB, UP};
use crate::common::{eventually, screen_of_png};
use crate::duel::screen::Screen;
use crate::lab::app::{find, pixel_of};
use crate::lab::working::EASY;

/// Starts afresh, and notes each key that the program is shown with the reads before it.
fn start_recording(browser: &Browser) {
    let script = format!(
        "freshSeed = () => {SEED};
         player.reset();
         const {{ machine }} = player;
         window.shown = [[0, 0]];
         machine.holdKey = (code) => {{
           if (code !== machine.cpu.key) shown.push([code, machine.cpu.keyReads]);
           Machine.prototype.holdKey.call(machine, code);
         }};"
    );
    execute::<()>(browser, &script);
    browser.wait_for("player.machine.cpu.keyReads > 0");
}

/// Waits until every key has been read, and half a second of the program's time has passed.
fn settle(browser: &Browser) {
    browser.wait_for("!player.keyboard.isBehind(1e99, player.machine.cpu.keyReads)");
    let end = browser.eval("player.machine.cpu.cycles + program.clockHz / 2");
    browser.wait_for(&format!("(player.input(() => {{}}), player.machine.cpu.cycles > {end})"));
}

/// Pauses, and holds the RAM and the canvas against the emulator's after the same keys. Gives those.
fn keys_of_same_run(browser: &Browser, program: &Program) -> Vec<u16> {
    settle(browser);
    browser.press_with_control('p');
    let shown: Vec<(u16, u64)> = value(browser, "shown");
    let keys: String =
        shown.windows(2).map(|it| format!("{}:{},", it[0].0, it[1].1 - it[0].1)).collect();
    let cycles = value(browser, "player.machine.cpu.cycles");
    let picture = format!("{cycles}.png");
    let expected = program.ram_after(cycles, &keys, &format!("--disk disk --screenshot {picture}"));
    assert_same_ram(&ram(browser), &expected, &keys);
    assert!(canvas(browser) == screen_of_png(&program.folder.path(picture)));
    shown.into_iter().map(|(code, _)| code).filter(|&code| code != 0).collect()
}

/// Starts the maze game, turns, walks, shoots and opens the map.
const IN_THE_MAZE: &[&[(char, &str)]] = &[
    &[(' ', "Space")],
    &[(RIGHT, "ArrowRight")],
    &[(LEFT, "ArrowLeft"), (UP, "ArrowUp"), (' ', "Space"), (TAB, "Tab")],
];

/// The same in a raid.
const IN_A_RAID: &[&[(char, &str)]] =
    &[&[('r', "r")], &[(RIGHT, "ArrowRight"), (UP, "ArrowUp"), (' ', "Space"), (TAB, "Tab")]];

/// Presses each group of keys, which must bring a new picture. Gives the keys that the game saw.
fn play_the_game(
    browser: &Browser,
    groups: &[&[(char, &str)]],
    press: impl Fn(char, &str),
) -> Vec<u16> {
    start_recording(browser);
    settle(browser);
    let mut screens = vec![canvas(browser)];
    for keys in groups {
        keys.iter().for_each(|&(key, name)| press(key, name));
        settle(browser);
        screens.push(eventually("a new picture", || {
            Some(canvas(browser)).filter(|screen| !screens.contains(screen))
        }));
    }
    keys_of_same_run(browser, &GAME)
}

#[test]
#[ignore = "needs Chromium"]
fn the_game_plays_by_keys_as_on_the_emulator() {
    let browser = GAME.on_desktop();
    let seen = play_the_game(&browser, IN_THE_MAZE, |key, _| browser.press(&[key]));
    assert_eq!(seen, [32, 132, 130, 131, 32, 9]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_game_plays_by_touch_as_on_the_emulator() {
    let browser = GAME.on_phone();
    browser.resize_phone(844, 350);
    let seen = play_the_game(&browser, IN_THE_MAZE, |_, name| tap_keys(&browser, name));
    assert_eq!(seen, [32, 132, 130, 131, 32, 9]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_raid_plays_by_keys_and_by_touch_as_on_the_emulator() {
    let desktop = GAME.on_desktop();
    let typed = play_the_game(&desktop, IN_A_RAID, |key, _| desktop.press(&[key]));
    drop(desktop);
    let phone = GAME.on_phone();
    let tapped = play_the_game(&phone, IN_A_RAID, |_, name| tap_keys(&phone, name));
    assert_eq!([typed, tapped], [[82, 132, 131, 32, 9]; 2]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_duel_plays_against_the_computer_as_on_the_emulator() {
    let browser = DUEL.on_desktop();
    start_recording(&browser);
    let mut typed = 0;
    for line in ["2Ann", "50", "p", "Z", "MOV AX, 5"] {
        browser.press(&line.chars().chain([ENTER]).collect::<Vec<_>>());
        typed += line.len() + 1;
        settle(&browser);
    }
    let has_won = || Screen::of(&canvas(&browser)).text().contains("Computer wins");
    eventually("the computer's move", || has_won().then_some(()));
    assert_eq!(keys_of_same_run(&browser, &DUEL).len(), typed);
}

#[track_caller]
fn comes_to_have(browser: &Browser, words: &str) -> [u16; 2] {
    eventually(words, || find(&canvas(browser), words))
}

/// Solves a puzzle by double clicks, asks why, saves it as Mine, and loads it in a new page.
fn works_logic_lab(
    browser: &Browser,
    click: impl Fn([f64; 2], usize),
    right_click: impl Fn([f64; 2]),
    type_name: impl Fn(),
) {
    let click = |pixel, times| in_an_instant(browser, || click(point_of(browser, pixel), times));
    let click_on = |words| click(comes_to_have(browser, words), 1);
    comes_to_have(browser, "The Lighthouse Pets");
    for (index, (row, column)) in EASY.into_iter().enumerate() {
        click(pixel_of(8, row, column), 2);
        if index == 0 {
            right_click(point_of(browser, pixel_of(8, row, column)));
            comes_to_have(browser, "You made this mark");
        }
    }
    comes_to_have(browser, "Well done");
    click_on("File");
    click_on("Save...");
    comes_to_have(browser, "Cancel");
    type_name();
    comes_to_have(browser, "Mine.txt is saved");
    let file: String = value(browser, "localStorage['hack-disk-1/program/Mine.txt']");
    assert!(file.contains("Marks: XXOX XXXO\nMarks: XXXO OXXX\n"), "{file}");

    browser.show(&LAB.page);
    click_on("File");
    click_on("Load...");
    click(comes_to_have(browser, "Mine.txt"), 2);
    comes_to_have(browser, "Solved!");
}

#[test]
#[ignore = "needs Chromium"]
fn logic_lab_works_by_mouse_and_keys() {
    let browser = LAB.on_desktop();
    works_logic_lab(
        &browser,
        |point, times| browser.click_at(point, "left", times),
        |point| browser.click_at(point, "right", 1),
        || browser.press(&['M', 'i', 'n', 'x', BACKSPACE, 'e', ENTER]),
    );
}

#[test]
#[ignore = "needs Chromium"]
fn logic_lab_works_by_touch() {
    let browser = LAB.on_phone();
    let long_press = |point| {
        // Or this touch could be the second of a double tap.
        settle(&browser);
        browser.touch("touchStart", &[(0, point)]);
        browser.wait_for("player.mouse.held === 2");
        browser.touch("touchEnd", &[]);
    };
    works_logic_lab(
        &browser,
        |point, times| (0..times).for_each(|_| browser.tap_at(point)),
        long_press,
        || tap_keys(&browser, "Shift m i n x Backspace e Enter"),
    );
}
