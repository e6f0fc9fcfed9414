use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::browser::{Browser, RIGHT};
use crate::common::{Scratch, repository};

const WARM_UP: Duration = Duration::from_secs(3);
const PERIOD: Duration = Duration::from_secs(10);
/// The unit of the times in `/proc`.
const TICKS_A_SECOND: f64 = 100.0;

/// Never waits, and changes the screen in every frame.
const BUSY: &str = "var int n;
    while (true) {
        let n = (n * 75) + 74;
        do Screen.setColor(n < 0);
        do Screen.drawLine(n & 511, 0, (n / 64) & 511, 255);
    }";

const WAITS: [(&str, &str); 5] = [
    ("Halted", ""),
    ("In Keyboard.readChar", "do Keyboard.readChar();"),
    ("In Sys.wait", "while (Keyboard.keyPressed() = 0) { do Sys.wait(16); }"),
    ("Polling the mouse", "while ((Keyboard.keyPressed() + Mouse.nextClick()) = 0) { }"),
    ("Polling the clock", "while (Keyboard.keyPressed() = 0) { do Clock.millis(); }"),
];

fn page_of(folder: &Scratch) -> String {
    folder.hack("build . -o page.html").succeeds();
    folder.read("page.html")
}

/// The processor time so far of `pid` and all that it has started.
fn ticks_of(pid: &str) -> u64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let after_name = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let own: u64 = after_name.skip(11).take(4).map(|it| it.parse::<u64>().unwrap()).sum();
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    own + children.split_whitespace().map(ticks_of).sum::<u64>()
}

fn report(browser: &Browser, what: &str) {
    // A page that sleeps is behind until it is woken.
    let counts = || {
        let cpu = "player.machine.cpu";
        let counts =
            browser.eval(&format!("(player.input(() => {{}}), [{cpu}.cycles, {cpu}.work])"));
        [0, 1].map(|index| counts[index].as_f64().unwrap())
    };
    sleep(WARM_UP);
    let (before, start, ticks) = (counts(), Instant::now(), ticks_of("self"));
    sleep(PERIOD);
    let spent = ticks_of("self").saturating_sub(ticks) as f64 / TICKS_A_SECOND;
    let (after, seconds) = (counts(), start.elapsed().as_secs_f64());
    let [rate, work] = [0, 1].map(|index| (after[index] - before[index]) / seconds / 1e6);
    println!("{what:<32} {rate:>7.1} {work:>7.1} {:>6.1}%", 100.0 * spent / seconds);
}

pub fn all() {
    let built_in = |name| page_of(&Scratch::copy_of(&repository("jack-src").join(name)));
    let (game, busy) = (built_in("hackenstein"), page_of(&Scratch::with_main(BUSY)));
    let browser = Browser::open(&busy, 1366, 650);
    println!("{:<32} {:>7} {:>7} {:>7}", "", "MHz", "run", "core");
    report(&browser, "Drawing lines, never waiting");
    browser.press_with_control('m');
    report(&browser, "The same at full speed");
    for (what, body) in WAITS {
        browser.show(&page_of(&Scratch::with_main(body)));
        report(&browser, what);
    }
    for name in ["logic-lab", "duel"] {
        browser.show(&built_in(name));
        report(&browser, name);
    }
    browser.show(&game);
    report(&browser, "The game's title");
    browser.press(&[' ']);
    browser.strokes([("keyDown", RIGHT)]);
    report(&browser, "The game, turning");
    browser.press_with_control('m');
    report(&browser, "The same at full speed");
    browser.press_with_control('p');
    report(&browser, "Paused");
}
