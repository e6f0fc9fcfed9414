//! `hack play logic-lab`, in a real window.

use std::process::Command;

use super::app::{find, pixel_of, shipped_puzzle};
use super::working::EASY;
use crate::common::{Scratch, eventually};
use crate::display::{Display, Window};

#[track_caller]
fn comes_to_have(window: &Window<'_>, words: &str) -> [u16; 2] {
    eventually(words, || find(&window.screen()?, words))
}

#[track_caller]
fn click_on(window: &Window<'_>, words: &str) {
    window.click(comes_to_have(window, words), 1, 1);
}

#[test]
#[ignore = "needs a display"]
fn a_puzzle_is_solved_by_clicks_saved_and_found_again() {
    let (display, folder) = (Display::new(), Scratch::new());
    let start = |flags: &str| {
        let mut command = folder.command(&format!("play logic-lab --mute {flags}"));
        display.open(command.env("XDG_DATA_HOME", folder.path("data")))
    };
    let mut window = start("--record run.keys --dump 0:24575");
    comes_to_have(&window, "The Lighthouse Pets");
    for (row, column) in EASY {
        window.click(pixel_of(8, row, column), 1, 2);
    }
    comes_to_have(&window, "Well done");
    click_on(&window, "File");
    click_on(&window, "Save...");
    let button = comes_to_have(&window, "Cancel");
    // These keys come faster than they are read, and the click must wait for them.
    display.xdotool(&["type", "--delay", "1", "Mine"]);
    window.click([button[0] - 66, button[1]], 1, 1);
    comes_to_have(&window, "Mine.txt is saved");
    click_on(&window, "File");
    click_on(&window, "Quit");
    assert_eq!(window.process.status(), Some(0));
    let disk = folder.path("data/hack/logic-lab");
    assert!(folder.read("stderr").contains(disk.to_str().unwrap()));
    assert!(folder.read(disk.join("Mine.txt")).contains("Marks: XXOX XXXO\nMarks: XXXO OXXX\n"));
    let replayed = folder.hack("play logic-lab --headless --replay run.keys --dump 0:24575");
    assert!(replayed.succeeds().stdout == folder.read("stdout"));

    let window = start("");
    click_on(&window, "File");
    click_on(&window, "Load...");
    window.click(comes_to_have(&window, "Mine.txt"), 1, 2);
    comes_to_have(&window, "Solved!");
    comes_to_have(&window, "Best 0:");
}

#[test]
#[ignore = "needs a display and pdftotext"]
fn the_printed_page_has_the_title_and_the_clues() {
    let (display, folder) = (Display::new(), Scratch::new());
    let window = display.open(&mut folder.command("play logic-lab --disk . --printer out.pdf"));
    click_on(&window, "File");
    click_on(&window, "Print...");
    comes_to_have(&window, "The printer is ready");
    click_on(&window, "Final");
    eventually("the page", || folder.path("out.pdf").exists().then_some(()));
    let text = Command::new("pdftotext").arg(folder.path("out.pdf")).arg("-").output().unwrap();
    let words =
        String::from_utf8(text.stdout).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    for line in shipped_puzzle("easy").lines() {
        if let Some(("Title" | "Introduction" | "Clue", expected)) = line.split_once(": ") {
            assert!(words.contains(expected), "no {expected:?} in {words:?}");
        }
    }
    assert_eq!(window.close(), Some(0));
}
