//! Puzzles and settings as text, typed by people and written by the program.

use super::app::{App, DOWN, Disk, ENTER, RIGHT, shipped_puzzle};

/// Version 1, which every later release must open whole.
const PUZZLE: &str = "Logic Lab puzzle: 1
Title: Tea: it's \"late\" - 9:30
Introduction: Two guests.

Category: Guest
Item: Ann
Item: Bo

Category: Cake
Item: Lemon
Item: Plum, iced

Category: Tea
Item: Mint
Item: Rose

Clue: Ann has lemon.
Clue: # is no comment here.

Time: 1:05
Best: 0:42

Marks: OX ..
Marks: XO ..
Marks: ..
Marks: .X

Causes: .2 ..
Causes: 11 ..
Causes: ..
Causes: ..
";

const SETTINGS: &str = "Logic Lab settings: 1
Ink: 0 4 0
Paper: 15 15 8
Fill X's: off
Fill O's: on
Extrapolate: on
Show timer: off
Text codes: 27,'x', 0x01
Single-density codes: ESC '*' 0 lo hi
Double-density codes:
";

/// The ways in which an editor may save a text.
fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let each_line = |change: fn(&str, &str) -> String| {
        let line =
            |line: &str| line.split_once(':').map_or(line.into(), |(a, b)| change(a, b)) + "\n";
        String::from_iter(text.lines().map(line))
    };
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        let text = format!("\u{FEFF}{}", text.replace('\n', "\r\n").replace("it's", "it’s"));
        text.encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        text.replace('\n', "\r\n") + "\x1A",
        text.replace('\n', "\r"),
        format!("\u{FEFF}{}", text.trim_end()),
        format!("\n# Für Zoë\n{}", text.replace('\n', " \n\n\t\n")),
        each_line(|name, value| format!("{}:{value}", name.to_uppercase())),
        each_line(|name, value| format!("  {} :\t{value}", name.to_lowercase())),
        text.replace("OX", "o x").replace(": on", ": ON").replace("Title: ", "Title:\u{A0}"),
        text.replace("'s", "’s").replace("\"late\" -", "“late” –"),
    ];
    texts
        .into_iter()
        .map(Into::into)
        .chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)])
        .collect()
}

#[test]
fn a_puzzle_is_written_as_it_was_read_however_it_was_saved() {
    let mut app = App::new();
    for (index, bytes) in [PUZZLE.into()].into_iter().chain(as_people_save(PUZZLE)).enumerate() {
        app.disk.write("tea.txt", bytes);
        app.load();
        app.press('b');
        assert_eq!(app.saved().replace("1:06", "1:05"), PUZZLE, "form {index}");
    }
    app.press(format!("{RIGHT}w"));
    app.shows("It is X here: Ann goes with Lemon, and so not");
}

#[test]
fn the_built_in_puzzles_are_their_files() {
    let mut app = App::new();
    for (index, name) in ["easy", "medium", "hard"].into_iter().enumerate() {
        app.press(format!("l{}{ENTER}", DOWN.to_string().repeat(index)));
        assert!(app.saved().starts_with(&shipped_puzzle(name)), "{name}");
    }
}

#[test]
fn the_largest_puzzle_is_kept_whole() {
    let wide = |count| "W".repeat(count);
    let category =
        format!("\nCategory: {}\n{}", wide(16), format!("Item: {}\n", wide(16)).repeat(6));
    let text = format!(
        "Logic Lab puzzle: 1\nTitle: {}\nIntroduction: {}\n{}\n{}",
        wide(40),
        wide(400),
        category.repeat(5),
        format!("Clue: {} {}\n", wide(99), wide(100)).repeat(30)
    );
    let mut app = App::new();
    app.disk.write("wide.txt", text.clone());
    app.load();
    app.press(format!(
        "3{ENTER}{}{ENTER}{}w",
        RIGHT.to_string().repeat(6),
        DOWN.to_string().repeat(19)
    ));
    assert!(app.saved().starts_with(&text));
}

#[test]
fn a_bad_puzzle_is_refused_with_its_line_and_the_open_one_stays() {
    let mut app = App::new();
    app.press(format!("b{ENTER}b"));
    let before = app.saved();
    let clues = "Clue: a\n".repeat(30) + "Time";
    for (from, to, message) in [
        ("Logic Lab puzzle", "Shopping", "Line 1: this is not that kind"),
        ("puzzle: 1", "puzzle: 2", "Line 1: it is in a newer format"),
        ("Introduction:", "Title:", "Line 3: this is given twice"),
        ("Item: Bo", "Item Bo", "Line 7: it has no known name"),
        ("Item: Bo", "Item:", "Line 7: nothing follows"),
        ("Item: Bo", "Item: Bö", "Line 7: it has a character that is not"),
        ("Item: Bo", "Item: Bartholomew the Bold", "Line 7: this can have only 16 characters"),
        ("Item: Mint\n", "", "each category needs as many items"),
        ("Category: Guest\n", "", "Line 5: each category needs"),
        ("Ann has lemon.", &"long ".repeat(200), "Line 17: it is too long"),
        ("Time", &clues, "Line 48: 30 clues are the most"),
        ("1:05", "1:65", "Line 20: a time looks like"),
        ("Marks: .X", "Marks: .?", "Line 26: a mark is X, O or"),
        ("Marks: .X", &format!("Marks: {}", "X".repeat(400)), "the marks do not fit"),
        ("Causes: 11", "Causes: 19", "Line 29: the causes do not fit"),
        (PUZZLE, "", "Line 1: this is not that kind"),
    ] {
        app.disk.write(
            "tea.txt",
            PUZZLE.replace('\n', "\r\n").replace(&from.replace('\n', "\r\n"), to),
        );
        app.load();
        app.shows(message);
        app.press(ENTER);
        assert_eq!(app.saved(), before);
    }
    app.press('u');
    assert_eq!(app.marks()[0], ".... ....");
}

#[test]
fn settings_load_at_the_start_however_they_were_saved() {
    for (index, bytes) in [SETTINGS.into()].into_iter().chain(as_people_save(SETTINGS)).enumerate()
    {
        let mut app = App::with(Disk::default().write("settings.txt", bytes).clone());
        assert_eq!(app.session.palette().paper, [0xFF, 0xFF, 0x88]);
        app.disk.write("settings.txt", "");
        app.press('k');
        assert_eq!(app.disk.read("settings.txt"), SETTINGS, "form {index}");
    }
}

#[test]
fn bad_settings_are_refused_with_their_line_and_change_nothing() {
    let mut app = App::new();
    app.press('k');
    let before = app.disk.read("settings.txt");
    for (from, to, message) in [
        ("0 4 0", "0 16 0", "Line 2: a colour looks like"),
        ("0 4 0", "15 15 9", "the ink and the paper are too alike"),
        ("timer: off", "timer: maybe", "Line 7: a switch is on or off"),
        ("Show timer", "Show", "Line 7: there is no such setting"),
        ("0x01", "0x1G 3", "Line 8: 0x1G is not a printer code"),
        ("0x01", "256", "Line 8: 256 is not"),
        ("'*'", "'* 0", "Line 9: '* 0 0 lo hi is not"),
    ] {
        app.disk.write("settings.txt", SETTINGS.replace(from, to));
        app.press('g');
        app.shows(message);
        app.press(format!("{ENTER}k"));
        assert_eq!(app.disk.read("settings.txt"), before);
    }
}
