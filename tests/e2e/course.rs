//! The course's programs of projects 10 and 11.

use std::fs;

use crate::common::{Outcome, Scratch, screen_of_png, shared};

/// Runs a program of project 11 at `-O0` and by default, and checks each run and its last screen.
/// Both screens must be the VM interpreter's.
fn each_level(program: &str, flags: &str, stdin: &str, check: impl Fn(&Outcome, &[u16])) {
    let folder = Scratch::copy_of(&shared("course/11").join(program));
    let screens = ["--vm", "-O0", ""].map(|level| {
        let line = format!("run . --headless --screenshot end.png {level} {flags}");
        let outcome = folder.hack_with(line.split_whitespace(), stdin).succeeds();
        let screen = screen_of_png(&folder.path("end.png"));
        check(&outcome, &screen);
        screen
    });
    assert!(screens[0] == screens[1] && screens[0] == screens[2], "{program}'s screens differ");
}

fn is_black(screen: &[u16], x: usize, y: usize) -> bool {
    screen[y * 32 + x / 16] >> (x % 16) & 1 == 1
}

#[test]
#[ignore = "needs ../shared"]
fn seven() {
    each_level("Seven", "", "", |run, screen| {
        assert_eq!(run.stdout, "7\n");
        assert!(screen.iter().any(|&word| word != 0));
    });
}

#[test]
#[ignore = "needs ../shared"]
fn convert_to_bin() {
    let bits: Vec<i16> = (0..16).map(|bit| -21_555 >> bit & 1).collect();
    each_level("ConvertToBin", "--set 8000=-21555 --dump 8001:8016", "", |run, _| {
        assert_eq!(run.dumped(), bits);
    });
}

#[test]
#[ignore = "needs ../shared"]
fn average() {
    each_level("Average", "", "2\n10\n20\n", |run, _| {
        let expected =
            "How many numbers? 2\nEnter a number: 10\nEnter a number: 20\nThe average is 15\n";
        assert_eq!(run.stdout, expected);
    });
}

#[test]
#[ignore = "needs ../shared"]
fn complex_arrays() {
    each_level("ComplexArrays", "", "", |run, _| {
        let results: Vec<&str> =
            run.stdout.lines().filter_map(|line| line.rsplit(' ').next()).collect();
        assert_eq!(results, ["5", "40", "0", "77", "110"]);
    });
}

#[test]
#[ignore = "needs ../shared"]
fn square() {
    // Right for a while, then down, then Q.
    each_level("Square", "--keys 132:1,0:20,133:1,0:10,81:1,0:5", "", |_, screen| {
        let black: u32 = screen.iter().map(|word| word.count_ones()).sum();
        assert_eq!(black, 31 * 31);
        assert!(!is_black(screen, 30, 10) && is_black(screen, 55, 35));
    });
}

#[test]
#[ignore = "needs ../shared"]
fn pong() {
    each_level("Pong", "--clock 1000", "", |run, screen| {
        assert!(
            run.stdout.starts_with("Score: 0\n") && run.stdout.ends_with("Game Over\n"),
            "{run:?}"
        );
        assert!((0..512).all(|x| is_black(screen, x, 239)));
    });
}

#[test]
#[ignore = "needs ../shared"]
fn the_xml_of_project_10() {
    let without_spaces = |text: String| text.split_whitespace().collect::<String>();
    let mut compared = 0;
    for program in ["ArrayTest", "ExpressionLessSquare", "Square"] {
        let folder = Scratch::copy_of(&shared("course/10").join(program));
        folder.hack("build . --emit tokens -o out").succeeds();
        folder.hack("build . --emit xml -o out").succeeds();
        for entry in fs::read_dir(folder.path("out")).unwrap() {
            let name = entry.unwrap().file_name();
            let ours = fs::read_to_string(folder.path("out").join(&name)).unwrap();
            assert_eq!(ours.lines().count(), folder.read(&name).lines().count(), "{name:?}");
            assert_eq!(without_spaces(ours), without_spaces(folder.read(&name)), "{name:?}");
            compared += 1;
        }
    }
    assert_eq!(compared, 14);
}
