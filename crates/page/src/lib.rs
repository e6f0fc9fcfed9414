//! One web page that plays a ROM. `docs/page.md` describes it, and `web/` has its parts.

mod data;

use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

/// They share one scope. Each needs only those before it.
const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("web/data.js"),
    include_str!("web/cpu.js"),
    include_str!("web/loops.js"),
    include_str!("web/machine.js"),
    include_str!("web/scout.js"),
    include_str!("web/folder.js"),
    include_str!("web/disk.js"),
    include_str!("web/devices.js"),
    include_str!("web/sound.js"),
    include_str!("web/input.js"),
    include_str!("web/picture.js"),
    include_str!("web/screen.js"),
    include_str!("web/player.js"),
    include_str!("web/layout.js"),
    include_str!("web/pointer.js"),
    include_str!("web/keypad.js"),
    include_str!("web/controls.js"),
    include_str!("web/main.js"),
);

pub struct Page<'a> {
    /// The title, and whose files those in the browser's storage are.
    pub name: &'a str,
    pub rom: &'a [u16],
    pub clock_hz: u64,
    /// Whether letters keep their case.
    pub keys_as_typed: bool,
}

impl Page<'_> {
    pub fn html(&self) -> String {
        // A browser hashes the text with plain line ends, whichever the checkout has.
        let [style, script] = [include_str!("web/page.css"), SCRIPT].map(|it| it.replace('\r', ""));
        let hash = |text: &str| BASE64_STANDARD.encode(Sha256::digest(text));
        format!(
            include_str!("web/page.html"),
            style_hash = hash(&style),
            script_hash = hash(&script),
            style = style,
            script = script,
            // With no `<` in it, the name can neither end the script nor open a comment.
            data = data::of(self).to_string().replace('<', "\\u003c"),
        )
    }
}
