//! The real window: its keys, its picture and its end.

use crate::common::{Background, Scratch, main_class, screen_of_png};
use crate::display::{Display, GPU};

/// Draws a mark, then prints each key until Q.
const TYPEWRITER: &str = "
    do Screen.drawRectangle(100, 100, 300, 200);
    while (~(Keyboard.readChar() = 81)) {}
    do Screen.drawCircle(400, 60, 40);";

/// The last screen of a headless run.
fn expected(folder: &Scratch, line: &str) -> Vec<u16> {
    folder.hack(&format!("{line} --headless --screenshot expected.png"));
    screen_of_png(&folder.path("expected.png"))
}

fn type_and_look(environment: &[(&str, &str)]) {
    let (display, folder) = (Display::new(), Scratch::with_main(TYPEWRITER));
    let mut command = folder.command("run . --record run.keys");
    // Without this variable, drivers that look for Wayland complain.
    let window = display.open(command.env_remove("XDG_RUNTIME_DIR").envs(environment.to_vec()));
    window.comes_to_show(&expected(&folder, "run . --keys 0:5"));
    window.press("h i q");
    let last = expected(&folder, "run . --keys 72:1,0:2,73:1,0:2,81:1,0:2");
    window.comes_to_show(&last);
    window.comes_to_say("halted");
    assert_eq!(window.close(), Some(0));
    assert_eq!(folder.read("stdout"), "HIQ\n");
    assert_eq!(folder.read("stderr"), "");
    assert!(expected(&folder, "run . --replay run.keys") == last);
}

#[test]
#[ignore = "needs a display"]
fn keys_reach_the_program_and_its_screen_reaches_the_window() {
    type_and_look(&[]);
}

#[test]
#[ignore = "needs a display"]
fn the_window_opens_with_no_gpu_driver() {
    type_and_look(&[("VK_DRIVER_FILES", "/nonexistent"), ("VK_ICD_FILENAMES", "/nonexistent")]);
}

#[test]
#[ignore = "needs a display"]
fn the_window_opens_on_a_gpu_and_without_the_one_that_is_named() {
    type_and_look(&GPU);
    type_and_look(&[("WGPU_ADAPTER_NAME", "no such adapter")]);
}

#[test]
#[ignore = "needs a display"]
fn the_window_follows_a_storm_of_resizes() {
    let busy = "
        while (Keyboard.keyPressed() = 0) {
            do Memory.poke(16384, Memory.peek(16384) + 1);
        }
        do Memory.poke(16384, 0);
        do Screen.drawCircle(400, 60, 40);";
    let (display, folder) = (Display::new(), Scratch::with_main(busy));
    let last = expected(&folder, "run . --keys 0:5,32:1");
    let storm = || (0..150).map(|step| (520 + step * 37 % 700, 260 + step * 53 % 400));
    for environment in [&GPU[..], &[]] {
        let window = display.open(folder.command("run .").envs(environment.to_vec()));
        window.comes_to_say("Hz");
        window.resize(storm().chain([(1, 1), (100, 700), (600, 300)]));
        window.press("space");
        window.comes_to_show(&last);
        // Now that the program has halted, only the resize can bring a new picture.
        for size in [(1601, 803), (512, 256)] {
            window.resize(storm().take(20).chain([size]));
            window.comes_to_show(&last);
        }
        assert_eq!(window.close(), Some(0));
        assert_eq!(folder.read("stderr"), "");
    }
}

/// What a program is given when these keys are pressed. A number is X11's code for a key's place.
fn typed_on(layout: &str, variant: &str, keys: &str) -> String {
    let echo = "while (~(Keyboard.readChar() = 128)) {}";
    let (display, folder) = (Display::new(), Scratch::with_main(echo));
    display.use_layout(layout, variant);
    let mut window = display.open(folder.command("run . --as-typed").env("LC_ALL", "C.UTF-8"));
    window.comes_to_say("Hz");
    let (ctrl_p, ctrl_q) = ("37+33", if layout == "fr" { "37+38" } else { "37+24" });
    window.press(ctrl_p);
    window.comes_to_say("paused");
    window.press(&format!("{ctrl_p} {keys} Return"));
    window.comes_to_say("halted");
    window.press(ctrl_q);
    assert_eq!(window.process.status(), Some(0));
    folder.read("stdout").trim_end().to_owned()
}

#[test]
#[ignore = "needs a display"]
fn keys_of_another_script_go_by_their_place() {
    assert_eq!(typed_on("ru", "", "25 38 50+39 10 34 61"), "waS1[.");
    assert_eq!(typed_on("gr", "", "25 47 38 50+39"), "waS");
    assert_eq!(typed_on("il", "", "38 39 50+40"), "asD");
}

#[test]
#[ignore = "needs a display"]
fn dead_keys_type_their_accent_with_space_and_lose_no_letter() {
    assert_eq!(typed_on("us", "intl", "48 65 50+48 65 50+15 65 49 65 50+49 65 65 38"), "'\"^`~ a");
    assert_eq!(typed_on("de", "", "49 49 49 26 49 28 34 29"), "^etz");
    assert_eq!(typed_on("fr", "", "34 24 11 34 65"), "a^");
}

#[test]
#[ignore = "needs a display"]
fn a_window_that_is_destroyed_still_leaves_the_runs_files() {
    let busy =
        "while (Keyboard.keyPressed() = 0) { do Memory.poke(16384, Memory.peek(16384) + 1); }";
    for environment in [&GPU[..], &[]] {
        let (display, folder) = (Display::new(), Scratch::with_main(busy));
        let line = "profile . --record run.keys --screenshot last.png --gif run.gif --json";
        let mut window = display.open(folder.command(line).envs(environment.to_vec()));
        window.comes_to_say("Hz");
        display.xdotool(&["windowclose", &window.id]);
        assert_eq!(window.process.status(), Some(0), "{}", folder.read("stderr"));
        let replayed = expected(&folder, "run . --replay run.keys");
        assert!(replayed == screen_of_png(&folder.path("last.png")));
        assert!(folder.path("run.gif").exists() && folder.read("stdout").contains("Main.main"));
    }
}

#[test]
#[ignore = "needs a display"]
fn a_fault_leaves_the_window_open_on_the_last_screen() {
    let (display, folder) = (Display::new(), Scratch::with_main("do Screen.drawPixel(999, 0);"));
    for line in ["run .", "run . --vm"] {
        let window = display.open(&mut folder.command(line));
        window.comes_to_say("drawPixel");
        window.comes_to_show(&expected(&folder, line));
        assert!(folder.read("stderr").contains("Main.jack:3"));
        assert_eq!(window.close(), Some(1));
    }
}

#[test]
#[ignore = "needs a display"]
fn the_window_keys_pause_reset_and_save_the_screen() {
    let (display, folder) = (Display::new(), Scratch::with_main(TYPEWRITER));
    let window = display.open(&mut folder.command("run ."));
    let first = expected(&folder, "run . --keys 0:5");
    window.comes_to_show(&first);
    window.press("a");
    window.comes_to_show(&expected(&folder, "run . --keys 65:1,0:5"));
    window.press("ctrl+r");
    window.comes_to_show(&first);
    window.press("ctrl+p ctrl+s");
    window.comes_to_say("paused - saved");
    assert!(screen_of_png(&folder.path("screenshot-1.png")) == first);
}

#[test]
#[ignore = "needs a display"]
fn watch_loads_a_changed_program_into_the_same_window() {
    let (display, folder) = (Display::new(), Scratch::with_main("do Output.printInt(1);"));
    let window = display.open(&mut folder.command("run . --watch"));
    window.comes_to_show(&expected(&folder, "run ."));
    folder.write("Main.jack", main_class("do Screen.drawCircle(99, 99, 50);"));
    window.comes_to_show(&expected(&folder, "run ."));
}

#[test]
#[ignore = "needs a display"]
fn the_game_is_played_and_its_replay_is_exact() {
    let (display, folder) = (Display::new(), Scratch::new());
    let mut window =
        display.open(&mut folder.command("play --record run.keys --dump 0:24575 --quiet"));
    let title = expected(&folder, "play --keys 0:50");
    window.comes_to_show(&title);
    window.press("space");
    window.comes_to_show(&expected(&folder, "play --keys 0:5,32:1,0:50"));
    window.press("Left Up Up Right q");
    assert_eq!(window.process.status(), Some(0));
    let played = folder.read("stdout");
    let replay = "play --replay run.keys --dump 0:24575 --quiet";
    assert!(folder.hack(&format!("{replay} --headless")).succeeds().stdout == played);
    let mut in_window = folder.command(&format!("{replay} --speed max"));
    assert_eq!(
        Background(in_window.env("DISPLAY", &display.name).spawn().unwrap()).status(),
        Some(0)
    );
    assert!(folder.read("stdout") == played);
}
