//! What the page's scripts are told: the program, and the facts that have their home in Rust.
//! `web/data.js` reads it.

use base64::prelude::{BASE64_STANDARD, Engine};
use hack_devices::{self as devices, Click};
use hack_platform::device::{BLOCK_WORDS, Operation, SIGNATURE};
use hack_platform::{self as platform, key};
use serde_json::{Map, Value, json};

use crate::Page;

pub(crate) fn of(page: &Page) -> Value {
    let rom: Vec<u8> = page.rom.iter().flat_map(|word| word.to_be_bytes()).collect();
    let operations = Operation::ALL.iter().map(|&it| (format!("{it:?}"), json!(it as u16)));
    json!({
        "program": {
            "name": page.name,
            "rom": BASE64_STANDARD.encode(rom),
            "clockHz": page.clock_hz,
            "keysAsTyped": page.keys_as_typed,
        },
        "platform": {
            "ROM_WORDS": platform::ROM_WORDS,
            "ADDRESS_MASK": platform::ADDRESS_MASK,
            "SCREEN": platform::SCREEN,
            "SCREEN_WIDTH": platform::SCREEN_WIDTH,
            "SCREEN_HEIGHT": platform::SCREEN_HEIGHT,
            "WORD_PIXELS": platform::WORD_PIXELS,
            "KEYBOARD": platform::KEYBOARD,
            "NEW_LINE": key::NEW_LINE,
            "TAB": key::TAB,
            "SIGNATURE": SIGNATURE,
            "BLOCK_WORDS": BLOCK_WORDS,
        },
        "limits": {
            "LONGEST_NAME": devices::LONGEST_NAME,
            "MOST_FILE_BYTES": devices::MOST_FILE_BYTES,
            "MOST_FILES": devices::MOST_FILES,
            "MOST_OPEN_FILES": devices::MOST_OPEN_FILES,
            "MOST_CLICKS": devices::MOST_CLICKS,
            "DOUBLE_CLICK_MILLIS": devices::DOUBLE_CLICK_MILLIS,
            "DOUBLE_CLICK_PIXELS": devices::DOUBLE_CLICK_PIXELS,
            "HIGHEST_HERTZ": devices::HIGHEST_HERTZ,
            "MOST_QUEUED_MILLIS": devices::MOST_QUEUED_MILLIS,
        },
        "Operation": Map::from_iter(operations),
        "Click": {
            "Left": Click::Left as u16,
            "Right": Click::Right as u16,
            "Double": Click::Double as u16,
        },
    })
}
