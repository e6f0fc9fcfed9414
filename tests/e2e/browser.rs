//! Chromium, driven through ChromeDriver, so that keys and clicks are the browser's own events.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{Background, Scratch, eventually};

// WebDriver's names for keys.
pub const BACKSPACE: char = '\u{E003}';
pub const TAB: char = '\u{E004}';
pub const ENTER: char = '\u{E006}';
const CONTROL: char = '\u{E009}';
pub const ESCAPE: char = '\u{E00C}';
pub const END: char = '\u{E010}';
pub const LEFT: char = '\u{E012}';
pub const UP: char = '\u{E013}';
pub const RIGHT: char = '\u{E014}';
pub const DOWN: char = '\u{E015}';

const FLAGS: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
    --disable-background-networking --disable-component-update --disable-dev-shm-usage \
    --disable-smooth-scrolling";

/// For the scripts that look at the page.
const HELPERS: &str = "
    const all = (selector) => [...document.querySelectorAll(selector)];
    const one = (selector) => document.querySelector(selector);
    const box = (node) => node.getBoundingClientRect();
    const hit = (node, x, y) => node.contains(document.elementFromPoint(x, y));
    const inView = (node) => {
        const { left, right, top, bottom } = box(node);
        return hit(node, left + 1, top + 2) && hit(node, right - 2, bottom - 2);
    };";

pub struct Browser {
    session: String,
    _driver: Background,
    scratch: Scratch,
}

fn post(url: &str, body: &Value) -> Value {
    let response = minreq::post(url).with_body(body.to_string()).with_timeout(300).send().unwrap();
    let mut reply: Value = serde_json::from_slice(response.as_bytes()).unwrap();
    assert_eq!(response.status_code, 200, "{url} {body}: {}", reply["value"]["message"]);
    reply["value"].take()
}

impl Browser {
    /// Shows `page` in so many pixels.
    pub fn open(page: &str, width: u32, height: u32) -> Browser {
        let browser = Browser::blank();
        browser.resize(width, height);
        browser.show(page);
        browser
    }

    /// Shows `page` on a dense touch screen of so many CSS pixels.
    pub fn open_on_phone(page: &str, width: u32, height: u32) -> Browser {
        let browser = Browser::blank();
        let touch = json!({"enabled": true, "maxTouchPoints": 5});
        browser.devtools("Emulation.setTouchEmulationEnabled", touch);
        browser.resize_phone(width, height);
        browser.show(page);
        browser
    }

    fn blank() -> Browser {
        let scratch = Scratch::new();
        let mut command = Command::new("chromedriver");
        command.arg("--port=0").stdout(File::create(scratch.path("driver.log")).unwrap());
        let driver = Background(command.spawn().unwrap());
        let port: u16 = eventually("ChromeDriver's port", || {
            let log = scratch.read("driver.log");
            log.split_once("successfully on port ")?.1.split_once('.')?.0.parse().ok()
        });
        let mut flags: Vec<String> = FLAGS.split_whitespace().map(str::to_owned).collect();
        flags.push(format!("--user-data-dir={}", scratch.path("chromium").display()));
        // Chromium refuses to start its sandbox as root.
        let is_root = fs::metadata(scratch.path("driver.log")).unwrap().uid() == 0;
        flags.extend(is_root.then(|| "--no-sandbox".to_owned()));
        let wanted =
            json!({"goog:chromeOptions": {"args": flags}, "goog:loggingPrefs": {"browser": "ALL"}});
        let sessions = format!("http://127.0.0.1:{port}/session");
        let session = post(&sessions, &json!({"capabilities": {"alwaysMatch": wanted}}));
        let session = format!("{sessions}/{}", session["sessionId"].as_str().unwrap());
        Browser { session, _driver: driver, scratch }
    }

    /// Loads `page` from a file, in place of the last.
    pub fn show(&self, page: &str) {
        let path = self.scratch.write("page.html", page).path("page.html");
        self.send("url", json!({"url": format!("file://{}", path.display())}));
    }

    pub fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.send("goog/cdp/execute", json!({"cmd": command, "params": parameters}))
    }

    /// `state` is `minimize`, which hides the page, or `maximize`.
    pub fn set_window_state(&self, state: &str) {
        self.send(&format!("window/{state}"), json!({}));
    }

    /// What the page has logged since the last call.
    pub fn take_log(&self) -> Value {
        self.send("se/log", json!({"type": "browser"}))
    }

    fn send(&self, command: &str, body: Value) -> Value {
        post(&format!("{}/{command}", self.session), &body)
    }

    /// Returns once the page has had the time to draw again.
    pub fn resize(&self, width: u32, height: u32) {
        self.set_display(width, height, 1);
    }

    pub fn resize_phone(&self, width: u32, height: u32) {
        self.set_display(width, height, 3);
    }

    fn set_display(&self, width: u32, height: u32, density: u32) {
        let size = json!({
            "width": width, "height": height, "deviceScaleFactor": density, "mobile": density > 1,
        });
        self.devtools("Emulation.setDeviceMetricsOverride", size);
        for _ in 0..3 {
            self.eval("new Promise(requestAnimationFrame)");
        }
    }

    /// The value of a script's expression, which may use [`HELPERS`].
    pub fn eval(&self, expression: &str) -> Value {
        let script = format!("{HELPERS} return {expression};");
        self.send("execute/sync", json!({"script": script, "args": []}))
    }

    #[track_caller]
    pub fn assert(&self, expression: &str) {
        assert_eq!(self.eval(expression), true, "{expression}");
    }

    #[track_caller]
    pub fn wait_for(&self, expression: &str) {
        eventually(expression, || (self.eval(expression) == true).then_some(()));
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts = self.eval(&format!("all({}).map((it) => it.textContent)", json!(selector)));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub fn text(&self, selector: &str) -> String {
        self.texts(selector).into_iter().next().expect(selector)
    }

    fn point_at(&self, selector: &str) -> Value {
        let node = format!("one({})", json!(selector));
        let origin = self.eval(&format!("({node}.scrollIntoView({{block: 'nearest'}}), {node})"));
        json!({"type": "pointerMove", "origin": origin, "x": 0, "y": 0, "duration": 0})
    }

    fn mouse(&self, actions: Vec<Value>) {
        self.send(
            "actions",
            json!({"actions": [{"type": "pointer", "id": "mouse", "actions": actions}]}),
        );
    }

    /// Each click is given its count, since WebDriver would go by the time that a busy host takes.
    fn clicks(&self, selector: &str, times: usize) {
        self.mouse(vec![self.point_at(selector)]);
        self.click_at(self.middle_of(selector), "left", times);
    }

    pub fn middle_of(&self, selector: &str) -> [f64; 2] {
        let place = self.eval(&format!("box(one({})).toJSON()", json!(selector)));
        [["left", "right"], ["top", "bottom"]]
            .map(|ends| ends.map(|end| place[end].as_f64().unwrap()).iter().sum::<f64>() / 2.0)
    }

    /// `kind` is `touchStart` or `touchMove` for these fingers, each with its number, or
    /// `touchEnd` for those that lift.
    pub fn touch(&self, kind: &str, fingers: &[(u32, [f64; 2])]) {
        let points = fingers.iter().map(|(id, [x, y])| json!({"id": id, "x": x, "y": y}));
        let event = json!({"type": kind, "touchPoints": points.collect::<Vec<_>>()});
        self.devtools("Input.dispatchTouchEvent", event);
    }

    pub fn tap_at(&self, point: [f64; 2]) {
        self.touch("touchStart", &[(0, point)]);
        self.touch("touchEnd", &[]);
    }

    pub fn click_at(&self, [x, y]: [f64; 2], button: &str, times: usize) {
        for count in 1..=times {
            for kind in ["mousePressed", "mouseReleased"] {
                let event =
                    json!({"type": kind, "x": x, "y": y, "button": button, "clickCount": count});
                self.devtools("Input.dispatchMouseEvent", event);
            }
        }
    }

    pub fn click(&self, selector: &str) {
        self.clicks(selector, 1);
    }

    pub fn double_click(&self, selector: &str) {
        self.clicks(selector, 2);
    }

    pub fn drag_down(&self, selector: &str, pixels: i32) {
        self.mouse(vec![
            self.point_at(selector),
            json!({"type": "pointerDown", "button": 0}),
            json!({"type": "pointerMove", "origin": "pointer", "x": 0, "y": pixels, "duration": 0}),
            json!({"type": "pointerUp", "button": 0}),
        ]);
    }

    pub fn press(&self, keys: &[char]) {
        self.strokes(keys.iter().flat_map(|&key| [("keyDown", key), ("keyUp", key)]));
    }

    pub fn press_with_control(&self, key: char) {
        self.strokes([("keyDown", CONTROL), ("keyDown", key), ("keyUp", key), ("keyUp", CONTROL)]);
    }

    pub fn strokes(&self, strokes: impl IntoIterator<Item = (&'static str, char)>) {
        let strokes = strokes.into_iter().map(|(kind, key)| json!({"type": kind, "value": key}));
        let strokes: Vec<_> = strokes.collect();
        self.send(
            "actions",
            json!({"actions": [{"type": "key", "id": "keys", "actions": strokes}]}),
        );
    }

    /// Presses Tab until the focus is on a match, which must be in view.
    #[track_caller]
    pub fn tab_to(&self, selector: &str) {
        let arrived = format!("document.activeElement.matches({})", json!(selector));
        let presses = (0..40).position(|_| {
            self.press(&[TAB]);
            self.eval(&arrived) == true
        });
        assert!(presses.is_some(), "Tab never reaches {selector}");
        self.assert("inView(document.activeElement)");
    }
}

/// Fails the test if the page has logged anything, such as an uncaught error.
impl Drop for Browser {
    fn drop(&mut self) {
        let log = (!std::thread::panicking()).then(|| self.take_log());
        let _ = minreq::delete(&self.session).with_timeout(60).send();
        if let Some(log) = log {
            assert_eq!(log, json!([]));
        }
    }
}
