//! The page round the program: its keys, pointer, buttons, sizes and name.

use std::net::TcpListener;
use std::sync::LazyLock;

use serde_json::json;

use super::{Program, execute, in_an_instant, key_point, point_of, tap_keys, value};
use crate::browser::{Browser, ENTER, ESCAPE, LEFT, TAB, UP};
use crate::common::{Scratch, eventually};

/// Logs each change of key from 8001 on, each click as 1000 and its kind with its place, and each
/// change of the buttons as 2000 and their value. 8000 has the log's length, and 7999 the mouse's x.
static LOGGER: LazyLock<Program> = LazyLock::new(|| {
    Program::with_main(
        "var int key, buttons, click, now, n; var Array log;
         let log = 8000;
         while (true) {
           let now = Keyboard.keyPressed();
           if (~(now = key)) { let key = now; let n = n + 1; let log[n] = key; }
           let now = Mouse.buttons();
           let click = Mouse.nextClick();
           while (click > 0) {
             let log[n + 1] = 1000 + click;
             let log[n + 2] = Mouse.clickX();
             let log[n + 3] = Mouse.clickY();
             let n = n + 3;
             let click = Mouse.nextClick();
           }
           if (~(now = buttons)) { let buttons = now; let n = n + 1; let log[n] = 2000 + now; }
           let log[0] = n;
           let log[-1] = Mouse.x();
         }",
    )
});

struct Log<'a> {
    browser: &'a Browser,
    seen: usize,
}

impl Log<'_> {
    #[track_caller]
    fn goes_on_with(&mut self, expected: &[i16]) {
        let whole =
            "const { ram } = player.machine.cpu; return [...ram.slice(8001, 8001 + ram[8000])];";
        let log = eventually("the log", || {
            let log: Vec<i16> = execute(self.browser, whole);
            (log.len() >= self.seen + expected.len()).then_some(log)
        });
        assert_eq!(log[self.seen..], *expected);
        self.seen = log.len();
    }
}

#[test]
#[ignore = "needs Chromium"]
fn keys_and_clicks_arrive_as_in_the_window() {
    let browser = LOGGER.on_desktop();
    let mut log = Log { browser: &browser, seen: 0 };
    // These come and go before the program can read any.
    in_an_instant(&browser, || browser.press(&['a', 'a', '~', TAB, ENTER, ESCAPE, '\u{E035}']));
    log.goes_on_with(&[65, 0, 65, 0, 126, 0, 9, 0, 128, 0, 140, 0, 145, 0]);
    browser.strokes([("keyDown", UP), ("keyDown", LEFT), ("keyUp", LEFT), ("keyUp", UP)]);
    log.goes_on_with(&[131, 130, 131, 0]);
    for (key, code) in [("ц", "KeyW"), ("é", "Digit2"), ("Dead", "BracketLeft"), ("ê", "KeyE")] {
        for kind in ["keyDown", "keyUp"] {
            let event = json!({"type": kind, "key": key, "code": code});
            browser.devtools("Input.dispatchKeyEvent", event);
        }
    }
    log.goes_on_with(&[87, 0, 69, 0]);

    for (button, times, clicks) in [
        ("left", 2, &[1001, 511, 7, 1003, 511, 7, 2001, 2000][..]),
        ("right", 1, &[1002, 511, 7, 2002, 2000]),
    ] {
        let point = point_of(&browser, [511, 7]);
        in_an_instant(&browser, || browser.click_at(point, button, times));
        log.goes_on_with(clicks);
    }
    // The border moves the pointer, and takes no click.
    browser.click_at([5.0, 300.0], "left", 1);
    browser.devtools("Input.dispatchMouseEvent", json!({"type": "mouseMoved", "x": 6, "y": 300}));
    browser.wait_for("player.machine.cpu.ram[7999] === 0");
    log.goes_on_with(&[]);
}

#[test]
#[ignore = "needs Chromium"]
fn fingers_hold_keys_slide_between_them_and_work_the_mouse() {
    let browser = LOGGER.on_phone();
    let mut log = Log { browser: &browser, seen: 0 };
    let [up, left, space] = ["ArrowUp", "ArrowLeft", "Space"].map(|it| key_point(&browser, it));
    browser.touch("touchStart", &[(0, up)]);
    browser.touch("touchStart", &[(0, up), (1, space)]);
    browser.touch("touchEnd", &[(1, space)]);
    log.goes_on_with(&[131, 32, 131]);
    browser.touch("touchMove", &[(0, left)]);
    log.goes_on_with(&[130]);
    browser.touch("touchMove", &[(0, point_of(&browser, [9, 9]))]);
    log.goes_on_with(&[0]);
    browser.touch("touchEnd", &[]);
    tap_keys(&browser, "r , More F1 [ More 7");
    log.goes_on_with(&[82, 0, 44, 0, 141, 0, 91, 0, 55, 0]);

    // A drag only points, and a second finger presses.
    let [from, to, other] = [[100, 50], [300, 60], [20, 200]].map(|it| point_of(&browser, it));
    in_an_instant(&browser, || {
        browser.touch("touchStart", &[(0, from)]);
        browser.touch("touchMove", &[(0, to)]);
        browser.wait_for("player.mouse.place.x === 300");
    });
    browser.touch("touchStart", &[(0, to), (1, other)]);
    log.goes_on_with(&[1001, 300, 60, 2001]);
    browser.touch("touchEnd", &[]);
    log.goes_on_with(&[2000]);

    let codes = "new Set(all('.key').map((it) => codeOf(it.dataset.key.replace('Space', ' '))))";
    let mut codes: Vec<u16> = value(&browser, &format!("[...{codes}].filter(Boolean)"));
    codes.sort();
    let all = [9..=9, 32..=96, 123..=126, 128..=152];
    assert_eq!(codes, all.into_iter().flatten().collect::<Vec<_>>());

    for (width, height) in [(320, 520), (390, 720), (568, 300), (844, 350), (1024, 700)] {
        browser.resize_phone(width, height);
        for _ in 0..2 {
            browser.wait_for(
                "all('.key, button, canvas').filter((it) => box(it).width > 0).every((it) => {
                   const { left, right, top, bottom, width, height } = box(it), x = (left + right) / 2;
                   return left > -1 && right < innerWidth + 1 && hit(it, x, top + 2)
                     && hit(it, x, bottom - 2) && width >= 20 && height >= 18;
                 }) && box(one('canvas')).width >= 250",
            );
            let was = browser.eval("one('#keys').ariaPressed");
            in_an_instant(&browser, || browser.tap_at(browser.middle_of("#keys")));
            browser.wait_for(&format!("one('#keys').ariaPressed !== {was}"));
        }
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_bar_pauses_resets_and_fills_the_screen() {
    let browser = LOGGER.on_desktop();
    browser.assert("all('.key').every((it) => box(it).width === 0)");
    for (width, height, shown) in [(1920, 1000, 1536), (600, 900, 512), (1366, 650, 1024)] {
        browser.resize(width, height);
        browser.assert(&format!("box(one('canvas')).width === {shown} && inView(one('canvas'))"));
        browser.assert("getComputedStyle(one('canvas')).imageRendering === 'pixelated'");
    }

    let mut log = Log { browser: &browser, seen: 0 };
    browser.click("#pause");
    assert_eq!(browser.text("#state"), "Paused");
    let cycles = browser.eval("player.machine.cpu.cycles");
    browser.press(&['a']);
    // Only now does Tab reach the buttons.
    browser.tab_to("#pause");
    assert_eq!(browser.eval("player.machine.cpu.cycles"), cycles);
    browser.press(&[ENTER, ' ']);
    log.goes_on_with(&[32, 0]);

    browser.click("#reset");
    browser.press(&['b']);
    Log { browser: &browser, seen: 0 }.goes_on_with(&[66, 0]);
    browser.press_with_control('r');
    browser.press(&['c']);
    Log { browser: &browser, seen: 0 }.goes_on_with(&[67, 0]);
    for (key, state) in [('=', "Speed 2"), ('m', "Full speed"), ('0', ""), ('-', "Speed 0.5")] {
        browser.press_with_control(key);
        assert_eq!(browser.text("#state"), state);
    }

    for is_full in [true, false] {
        browser.click("#full");
        browser.wait_for(&format!("one('#full').ariaPressed === '{is_full}'"));
        browser.assert(&format!("(document.fullscreenElement !== null) === {is_full}"));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_name_is_text_and_the_page_can_ask_the_network_for_nothing() {
    let (folder, name) = (Scratch::new(), "<!--<script><img src=x onerror=a()> &amp; \"{data}' é");
    let source = format!("{name}.asm");
    folder.write(&source, "@0\n").hack_with(["build", &source, "-o", "page.html"], "").succeeds();
    let browser = Browser::open(&folder.read("page.html"), 800, 600);
    assert_eq!(browser.text("h1"), name);
    assert_eq!(browser.eval("document.title"), name);
    browser
        .assert("all('img, h1 *').length + performance.getEntriesByType('resource').length === 0");
    assert_eq!(browser.take_log(), json!([]));

    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let address = server.local_addr().unwrap();
    browser.assert(&format!("fetch('http://{address}/').then(() => false, () => true)"));
    assert!(browser.take_log().to_string().contains("Content Security Policy"));
    assert!(server.accept().is_err());
}
