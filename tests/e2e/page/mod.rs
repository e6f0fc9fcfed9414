//! The page of `hack profile --html`, in a browser.

mod figures;
mod steering;

use std::sync::LazyLock;

use serde_json::Value;

use crate::browser::{self, Browser};
use crate::common::Scratch;

/// A page, and the JSON of the same run.
struct Profile {
    page: String,
    json: Value,
}

impl Profile {
    fn of(scratch: &Scratch, command: &str) -> Profile {
        let outcome = scratch.hack(&format!("{command} --headless --json --html page.html"));
        let json = serde_json::from_str(&outcome.succeeds().stdout).unwrap();
        Profile { page: scratch.read("page.html"), json }
    }

    /// In a laptop's window.
    fn open(&self) -> Browser {
        Browser::open(&self.page, 1366, 650)
    }
}

/// Starts the game, turns, walks and shoots.
static GAME: LazyLock<Profile> = LazyLock::new(|| {
    Profile::of(&Scratch::new(), "play --profile --keys 0:5,32:5,0:5,132:30,131:20,32:4")
});

fn function_row(name: &str) -> String {
    format!("#functions [data-function='{name}']")
}

fn flame_box(name: &str) -> String {
    format!("#flame [data-function='{name}']")
}

/// A figure as the page writes it. A blank is 0.
fn figure(text: &str) -> u64 {
    format!("0{}", text.replace(',', "")).parse().unwrap()
}

fn entry<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}
