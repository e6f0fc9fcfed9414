//! The page's devices against the emulator's, and the browser's storage and sound.

use serde_json::json;

use super::{Program, assert_same_ram, execute, ram, run_to, value};
use crate::browser::Browser;
use crate::common::Scratch;

const CYCLES: u64 = 400_000_000;
/// Where `say` puts its values.
const SAID: usize = 15000;

/// A program that keeps each value that `body` gives to `say`.
fn saying(body: &str) -> Program {
    let (folder, body) = (Scratch::new(), body.replace("say(", "do Main.say("));
    let class = format!(
        "class Main {{
           static int said;
           function void main() {{ var int i, j; var File file; var String name; {body} return; }}
           function void say(int value) {{
             let said = said + 1;
             do Memory.poke({SAID}, said);
             do Memory.poke({SAID} + said, value);
             return;
           }}
           function boolean store(String name, int size) {{
             var File file;
             let file = File.create(name);
             if (file = null) {{ return 1; }}
             while (size > 0) {{ do file.write(size); let size = size - 1; }}
             return file.close();
           }}
         }}"
    );
    folder.write("Main.jack", class);
    Program::in_folder(folder, "")
}

fn said(browser: &Browser) -> Vec<i16> {
    run_to(browser, CYCLES);
    browser.assert("player.machine.hasEnded()");
    let ram = ram(browser);
    ram[SAID + 1..][..ram[SAID] as usize].to_vec()
}

#[test]
#[ignore = "needs Chromium"]
fn every_answer_is_the_emulators() {
    let long = "n".repeat(64);
    let names = ["b", "A.txt", "a (2)", "B", "", ".a", "a.", " a", "a..b", "a/b", "a?", "con"];
    let names = names.into_iter().chain(["Com1.x", "aux .txt", "com10", "__proto__", &long]);
    let stores: String = names.map(|it| format!("say(Main.store(\"{it}\", 300));")).collect();
    let program = saying(&format!(
        r#"say(File.isReady()); say(Printer.isReady()); say(Printer.write(65)); say(Printer.finish());
        say(Link.isUp()); say(Link.send(1)); say(Link.hasWord()); say(Link.receive());
        say(Random.next()); do Sys.wait(1234); say(Clock.millis()); say(Clock.seconds());
        say(Mouse.nextClick()); say(Mouse.buttons()); say(Palette.set(-1, 18));
        say(Speaker.tone(440, -1)); say(Speaker.tone(440, 0)); say(Speaker.tone(-5, 30000));
        say(Speaker.tone(30000, 30000)); say(Speaker.tone(1, 1)); do Sys.wait(5); say(Speaker.tone(1, 5));
        {stores} say(Main.store("{long}n", 1)); say(Main.store("empty", 0)); say(File.open("none"));
        while (i < (File.count() + 1)) {{ say(File.name(i)); let i = i + 1; }}
        let file = File.open("b"); say(file.write(1));
        let i = 0; while (i < 302) {{ say(file.read()); let i = i + 1; }}
        say(file.close());
        let file = File.create("b"); say(file.read());
        let i = 0; while (i < 1024) {{
          let j = 0; while (j < 1024) {{ do file.write(j); let j = j + 1; }}
          let i = i + 1;
        }}
        say(file.write(0)); say(file.close());
        let file = File.open("b"); say(file.read()); say(file.close());
        let name = String.new(4);
        let i = 0; while (i < 260) {{ do name.setInt(i); say(Main.store(name, 1)); let i = i + 1; }}
        say(Main.store("b", 1)); say(File.count());
        let i = 0; while (i < 17) {{ say(File.open("b") = null); let i = i + 1; }}
        let i = 1; while (i < 29) {{
          say(HackPort.ask(i, -1, 3)); say(HackPort.ask(i, 24575, 2)); let i = i + 1;
        }}"#
    ));
    let browser = program.on_desktop();
    execute::<()>(&browser, "player.setPaused(true); localStorage.clear();");
    assert!(said(&browser).len() > 600);
    assert_same_ram(&ram(&browser), &program.ram_after(CYCLES, "", "--disk disk"), "");
}

#[test]
#[ignore = "needs Chromium"]
fn files_last_for_each_program_and_outlive_full_storage() {
    let program = saying(
        r#"say(File.isReady()); say(File.count());
        let file = File.open("n");
        if (~(file = null)) { let i = file.read(); }
        say(i); say(Main.store("n", i + 100));"#,
    );
    let browser = program.on_desktop();
    browser.wait_for("player.machine.hasEnded()");
    browser.show(&program.page);
    browser.wait_for("player.machine.hasEnded()");
    let stored =
        "Object.entries(localStorage).map(([key, it]) => [key, it.length, it.charCodeAt(0)])";
    assert_eq!(browser.eval(stored), json!([["hack-disk-1/program/n", 200, 200]]));

    execute::<()>(
        &browser,
        "for (let size = 1 << 23; size > 0; size >>= 1) {
           try { localStorage.setItem(`other ${size}`, 'x'.repeat(size)); } catch {}
         }",
    );
    for _ in 0..2 {
        assert_eq!(said(&browser), [-1, 1, 200, 0]);
    }

    execute::<()>(&browser, "program.name = 'program/n';");
    assert_eq!(said(&browser)[..3], [-1, 0, 0]);

    execute::<()>(
        &browser,
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException(); } });",
    );
    assert_eq!(said(&browser), [0, 0, 0, 1]);
}

#[test]
#[ignore = "needs Chromium"]
fn tones_sound_after_a_gesture_unless_muted_and_the_palette_shows() {
    let program = saying(
        "do Speaker.tone(100, 10); do Palette.set(3840, 18); do Memory.poke(16384, 1);
         while (true) {
           while (Keyboard.keyPressed() = 0) { }
           while (Keyboard.keyPressed() > 0) { }
           do Speaker.tone(440, 50); do Speaker.tone(0, 20); do Speaker.tone(660, 30); say(0);
         }",
    );
    let browser = program.on_desktop();
    let corner = "[...one('#screen').getContext('2d').getImageData(0, 0, 2, 1).data].join()";
    browser.wait_for("player.picture.shown[0] === 1");
    assert_eq!(browser.eval(corner), "255,0,0,255,0,17,34,255");
    browser.assert("player.sound.context === null");
    execute::<()>(
        &browser,
        "window.heard = [];
         const { start, stop } = OscillatorNode.prototype;
         OscillatorNode.prototype.start = function (time) { start.call(this, this.from = time); };
         OscillatorNode.prototype.stop = function (time) {
           heard.push([this.frequency.value, Math.round((time - this.from) * 1000)]);
           stop.call(this, time);
         };",
    );
    browser.press(&['a']);
    browser.wait_for("heard.length === 2 && player.sound.context.currentTime > 0.1");
    browser.click("#mute");
    browser.press(&['a']);
    browser.wait_for(&format!("player.machine.cpu.ram[{SAID}] === 2"));
    browser.wait_for("player.sound.context.state === 'suspended'");
    assert_eq!(value::<Vec<[u16; 2]>>(&browser, "heard"), [[440, 50], [660, 30]]);
}
