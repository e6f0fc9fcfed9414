//! The devices' replies as lines of a recording. Each is given as its difference from the one before
//! of its kind, so a clock that is polled makes a pattern, which a long recording compresses.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use hack_machine::{Keys, Press, Replies};
use hack_platform::device::Operation;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;

pub(crate) const PLAIN: &str = "replies";
pub(crate) const PACKED: &str = "packed";

/// The most changes of reply in one recording: nine hours of a clock that is read every millisecond.
pub(crate) const MOST_CHANGES: usize = 1 << 25;
/// An operation with more changes than this has its lines packed.
const MOST_PLAIN: usize = 256;
const PLAIN_LINE: usize = 8;
const PACKED_LINE: usize = 1 << 16;
const LONGEST_ITEM: usize = "-32768:18446744073709551615,".len();
const BEST_COMPRESSION: u8 = 9;

pub(crate) fn write(out: &mut fmt::Formatter<'_>, replies: &Replies) -> fmt::Result {
    for (operation, replies) in Operation::ALL.iter().zip(replies) {
        let is_packed = replies.presses().len() > MOST_PLAIN;
        let mut last = 0;
        let mut items = replies.presses().map(|Press { code, reads }| {
            let change = code.wrapping_sub(std::mem::replace(&mut last, code)) as i16;
            if reads == 1 { change.to_string() } else { format!("{change}:{reads}") }
        });
        while items.len() > 0 {
            let line = items.by_ref().take(if is_packed { PACKED_LINE } else { PLAIN_LINE });
            let text = line.collect::<Vec<_>>().join(",");
            if is_packed {
                let bytes = compress_to_vec_zlib(text.as_bytes(), BEST_COMPRESSION);
                writeln!(out, "{PACKED} {} {}", operation.name(), BASE64_STANDARD.encode(bytes))?;
            } else {
                writeln!(out, "{PLAIN} {} {text}", operation.name())?;
            }
        }
    }
    Ok(())
}

#[derive(Default)]
pub(crate) struct Reader {
    pub replies: Replies,
    /// By operation.
    last: [u16; Operation::COUNT],
    items: usize,
}

impl Reader {
    /// Takes a line's first word, which is [`PLAIN`] or [`PACKED`], and the rest of it.
    pub fn add(&mut self, kind: &str, rest: &str) -> Result<(), String> {
        let (name, list) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let operation = Operation::ALL.iter().find(|it| it.name() == name);
        let index = operation.ok_or(format!("no device has an operation `{name}`"))?.index();
        let unpacked;
        let list = if kind == PACKED {
            unpacked = unpack(list.trim()).ok_or("these packed replies are damaged")?;
            &unpacked
        } else {
            list
        };
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            self.items += 1;
            if self.items > MOST_CHANGES {
                return Err(format!("a recording holds at most {MOST_CHANGES} changes of reply"));
            }
            let (change, reads) = parse_item(item).ok_or_else(|| {
                format!("`{item}` is not a difference and a number of requests, such as -2:5")
            })?;
            self.last[index] = self.last[index].wrapping_add_signed(change);
            Keys::extend(&mut self.replies[index], [Press { code: self.last[index], reads }]);
        }
        Ok(())
    }
}

fn unpack(text: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(text).ok()?;
    let list = decompress_to_vec_zlib_with_limit(&bytes, PACKED_LINE * LONGEST_ITEM).ok()?;
    // Padding would take time to read, and count toward no limit.
    let is_tight =
        |list: &String| list.split(',').all(|item| (1..LONGEST_ITEM).contains(&item.len()));
    String::from_utf8(list).ok().filter(is_tight)
}

fn parse_item(item: &str) -> Option<(i16, u64)> {
    let (change, count) = item.split_once(':').unwrap_or((item, "1"));
    Some((change.trim().parse().ok()?, count.trim().parse().ok()?))
}
