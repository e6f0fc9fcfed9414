//! The menus, the dialogs and the grid, by mouse and by keyboard.

use hack_devices::Click;
use rand::prelude::*;

use super::app::*;
use super::grid::Random;

/// The rows and columns of the easy puzzle's O's in the top row of blocks, but for those that follow.
pub const EASY: [(i32, i32); 6] = [(0, 2), (1, 3), (2, 1), (0, 7), (1, 4), (2, 5)];

fn at(row: i32, column: i32) -> [u16; 2] {
    pixel_of(8, row, column)
}

fn top_left(app: &mut App) -> String {
    app.marks()[..4].iter().map(|row| &row[..4]).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_double_click_is_one_move_judged_by_what_was_there_before() {
    let mut app = App::new();
    app.click(at(0, 1));
    app.click(at(3, 3));
    assert_eq!(top_left(&mut app), ".X.. .... .... ...X");
    app.double_click(at(0, 1));
    assert_eq!(top_left(&mut app), "XOXX .X.. .X.. .X.X");
    app.double_click(at(0, 1));
    assert_eq!(top_left(&mut app), ".... .... .... ...X");
    app.press('u');
    app.click(at(0, 1));
    assert_eq!(top_left(&mut app), "X.XX .X.. .X.. .X.X");
    app.click_on("Options");
    app.click_on("Undo (4 held)");
    app.press('u');
    assert_eq!(top_left(&mut app), ".X.. .... .... ...X");
}

#[test]
fn the_switches_choose_the_rules_and_act_at_once() {
    let mut app = App::new();
    app.press(format!("12{ENTER}{}o", RIGHT.to_string().repeat(4)));
    assert_eq!(app.marks()[0], "O... O...");
    app.press('3');
    assert_eq!((app.marks()[0].as_str(), app.marks()[4].as_str()), ("O... O...", "O..."));
    app.press('1');
    assert_eq!(app.marks()[0], "OXXX OXXX");
}

#[test]
fn a_contradiction_a_hint_and_a_reason_are_put_in_words() {
    let mut app = App::new();
    app.double_click(at(0, 0));
    app.double_click(at(0, 4));
    app.press('h');
    app.shows("Mark O here: Cat and North both go with Ada,");
    app.mouse(at(1, 0), Click::Right);
    app.shows("It is X here: Cat goes with Ada, and so not");
    app.click(at(4, 0));
    app.shows("contradict one another");
    app.click(at(4, 0));
    app.click(at(0, 0));
    assert_eq!(app.find("contradict"), None);
    app.mouse(at(1, 0), Click::Right);
    app.shows("It followed from marks that are gone");
}

#[test]
fn the_timer_stops_for_a_dialog_a_pause_and_the_solution_whose_best_time_is_kept() {
    let mut app = App::new();
    app.wait(2300);
    for (stop, start) in [('?', ENTER), ('b', 'b'), (ESCAPE, ESCAPE)] {
        app.press(stop);
        app.wait(1100);
        app.press(start);
    }
    app.shows("Time 0:02");
    // The first half of the last double click solves the puzzle the wrong way.
    for (row, column) in EASY {
        assert!(app.session.devices().unwrap().speaker.take_tones().is_empty());
        app.click(at(row, column));
        app.wait(40);
        assert_eq!(app.find("Well done"), None);
        app.mouse(at(row, column), Click::Double);
    }
    app.wait(2000);
    app.shows("That is the best");
    assert!(app.session.devices().unwrap().speaker.take_tones().len() > 8);
    let file = app.saved();
    let time = file.lines().find_map(|line| line.strip_prefix("Time: ")).unwrap();
    assert!(file.contains(&format!("Best: {time}\n")) && time < "0:04", "{file}");
    app.press(format!("c{ENTER}u"));
    assert!(app.saved().contains(&format!("Time: 0:00\nBest: {time}\n\nMarks: .... ....\n")));
}

#[test]
fn it_is_solved_by_keys_on_a_machine_with_no_devices() {
    let (mut app, mut cursor) = (App::on(None), (0, 0));
    app.press('p');
    app.shows("The printer is not ready");
    app.press(format!("{ENTER}s{ESCAPE}"));
    assert!(app.find("Load...").is_some() && app.find("Save...").is_none());
    app.press(ESCAPE);
    app.wait(1200);
    for (row, column) in EASY {
        let steps = |by: i32, back: char, on: char| {
            String::from(if by < 0 { back } else { on }).repeat(by.unsigned_abs() as usize)
        };
        app.press(steps(row - cursor.0, UP, DOWN) + &steps(column - cursor.1, LEFT, RIGHT) + "o");
        cursor = (row, column);
    }
    app.wait(10);
    app.shows("Solved in 0:01");
    app.press(format!("l{ENTER}{DOWN}{ENTER}"));
    app.shows("The Night Market");
}

#[test]
fn a_new_puzzle_is_entered_and_edited() {
    let mut app = App::new();
    app.press(format!("nGiven up{ENTER}3{ENTER}{ESCAPE}"));
    app.shows("The Lighthouse Pets");
    let answers = ["", "Toys", "9", "2", "x", "2", "Child", "Al", "Bea", "Toy", "Ball", "Kite"];
    app.press(format!("n{}{ENTER}", answers.join(&ENTER.to_string())));
    app.press(format!("iWho hs it?{HOME}{}a{ENTER}", RIGHT.to_string().repeat(5)));
    app.press(format!("eOne.{ENTER}Gone{ENTER}Two.{ENTER}"));
    app.click_on("Back");
    app.click_on("Back");
    app.press(BACKSPACE.to_string().repeat(4));
    app.click_on("Done");
    app.click_on("Two.");
    app.press(format!(" Three.{ESCAPE}"));
    app.click_on("Bea");
    app.press(format!("Beatrix{ENTER}{UP}{RIGHT}{UP}{UP}{ENTER}Thing{ENTER}"));
    let expected = "Title: Toys\nIntroduction: Who has it?\n\nCategory: Child\nItem: Al\nItem: Beatrix\n\n\
        Category: Thing\nItem: Ball\nItem: Kite\n\nClue: One.\nClue: Two. Three.\n\nTime";
    let saved = app.saved();
    assert!(saved.contains(expected), "{saved}");
}

#[test]
fn nothing_is_lost_without_a_question() {
    let mut app = App::new();
    app.disk.write("mine.txt", "mine");
    app.press(format!(" q{ESCAPE}q{ENTER}mine{ENTER}"));
    app.shows("That file exists already");
    app.press(format!("{ESCAPE}q{ENTER}a/b{ENTER}"));
    app.shows("does not allow that name");
    app.press(format!("{ENTER}q{ENTER}SETTINGS{ENTER}{ENTER}"));
    assert!(app.session.end().is_none() && app.disk.read("mine.txt") == "mine");
    app.press(format!("q{ENTER}{DOWN}{ENTER}{ENTER}"));
    assert!(app.session.end().is_some() && app.disk.read("mine.txt").contains("Marks: X..."));
}

#[test]
fn a_title_suggests_a_name_that_a_file_can_have() {
    let mut app = App::new();
    app.press(format!("tWho's 1/2 a fish? Dr. No.{ENTER}s{ENTER}"));
    assert!(app.disk.read("Whos 12 a fish Dr No.txt").contains("Title: Who's 1/2 a fish? Dr. No."));
}

#[test]
fn the_clues_scroll_by_keys_and_by_the_bar() {
    let clues = String::from_iter((7..=30).map(|number| format!("Clue: Number {number}!\n")));
    let mut app = App::new();
    app.disk.write("long.txt", shipped_puzzle("easy") + &clues);
    app.load();
    app.press(END);
    app.shows("Number 30!");
    app.press(format!("v{HOME}{PAGE_DOWN}{UP}"));
    assert!(app.find("Number 12!").is_some() && app.find("Number 11!").is_none());
    app.click_on("Number 20!");
    app.shows("Clue 20 of 30");
    app.press(format!("{ESCAPE}{ESCAPE}{HOME}"));
    app.click([506, 190]);
    assert_eq!(app.find("The Lighthouse Pets"), None);
    app.click([506, 178]);
    app.shows("Number 30!");
}

#[test]
fn colours_show_at_once_and_cannot_be_made_alike() {
    let mut app = App::new();
    let first = app.session.palette();
    app.press(format!("6{RIGHT}{RIGHT}"));
    assert_eq!(app.session.palette().ink, [0x33, 0x22, 0x44]);
    app.press(format!("{}{DOWN}", RIGHT.to_string().repeat(15)).repeat(3));
    assert_eq!(app.session.palette().ink, [0xFF, 0xFF, 0x66]);
    app.press(ESCAPE);
    assert_eq!(app.session.palette(), first);
}

#[test]
fn the_printer_gets_the_codes_as_they_are_typed() {
    let mut app = App::new();
    app.press(format!("7'a, b' 0X1b,7 oops 2{ENTER}"));
    app.shows("The item that is lit up is wrong");
    app.press(format!("esc{ENTER}9HI LO{ENTER}p{RIGHT}{ENTER}"));
    let bytes = app.session.devices().unwrap().printer.as_ref().unwrap().file().unwrap();
    let title = b"a, b\x1B\x07\x1B\x02The Lighthouse Pets\r\n\r\n";
    let graphics = bytes.strip_prefix(title).unwrap();
    let width = usize::from(u16::from_be_bytes([graphics[0], graphics[1]]));
    assert!(width == 810 && graphics[2 + width..].starts_with(b"\r\n\x03\x2A"));
    assert!(bytes.ends_with(b"Good luck!\r\n\x0C"));
}

/// A fault, a full heap and a write off the screen would each end the run or leave a warning.
#[test]
fn no_keys_or_clicks_bring_a_fault() {
    let seeds = crate::common::seeds(2).end;
    for seed in 0..seeds {
        let (random, mut app) = (&mut Random::seed_from_u64(seed), App::new());
        app.disk.write("big.txt", super::grid::Grid::new(5, 6).file());
        for _ in 0..1500 {
            let place = [random.random_range(0..512), random.random_range(0..256)];
            match random.random_range(0..10) {
                0 => app.click(place),
                1 => app.double_click(place),
                2 => app.mouse(place, Click::Right),
                3 => app.press(*[ENTER, ENTER, ESCAPE, '\t'].choose(random).unwrap()),
                4..7 => app.press(char::from(random.random_range(128..141))),
                _ => app.press(*b"nlscpgktiev1234ub6789hw?xo W'".choose(random).unwrap() as char),
            };
            if app.session.end().is_some() {
                app.session.reset();
            }
        }
        assert_eq!(app.session.take_finding(), None, "seed {seed}");
    }
}
