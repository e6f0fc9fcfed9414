//! The names that a program may give a file.

use std::cmp::Ordering;

pub const LONGEST_NAME: usize = 64;

/// A name that means one plain entry of a folder, and nothing else, on every host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileName(String);

impl FileName {
    pub fn new(name: &str) -> Option<FileName> {
        let is_allowed = |it: char| matches!(it, ' '..='~') && !r#"/\:*?"<>|"#.contains(it);
        // A first dot hides a file, as it does those that configure the host. Windows drops a last one.
        let is_plain = (1..=LONGEST_NAME).contains(&name.len())
            && name.chars().all(is_allowed)
            && name.trim_matches(['.', ' ']) == name
            && !name.contains("..")
            && !is_windows_device(name);
        is_plain.then(|| FileName(name.to_owned()))
    }

    /// From a character a word.
    pub(crate) fn of_words(words: &[u16]) -> Option<FileName> {
        let characters =
            words.iter().take(LONGEST_NAME + 1).map(|&word| char::from_u32(word.into()));
        FileName::new(&characters.collect::<Option<String>>()?)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The order of the alphabet, whatever the case.
    pub(crate) fn compare(&self, other: &FileName) -> Ordering {
        let [own, others] = [self, other].map(|it| it.0.bytes().map(|it| it.to_ascii_lowercase()));
        own.cmp(others).then_with(|| self.0.cmp(&other.0))
    }
}

/// Windows takes these for devices in any folder, in any case and with any extension.
fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    matches!(stem.as_str(), "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$" | "CLOCK$")
        || matches!(stem.as_bytes(), [b'C', b'O', b'M', n] | [b'L', b'P', b'T', n] if n.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_could_lead_anywhere_else_is_refused() {
        let paths = ["", ".", "..", "../a", "a/b", "/a", r"a\b", "C:a", "a:stream", "a..b", "a\0"];
        let devices = ["con", "NUL.txt", "Com1", "lpt9.a.b", "aux .txt", "conout$", "COM¹"];
        let others = [".bashrc", "a.", "a ", " a", "a*", "a\n", "é", &"a".repeat(65)];
        for name in [&paths[..], &devices, &others].concat() {
            assert_eq!(FileName::new(name), None, "{name}");
        }
        for name in ["a", "High scores (2).txt", "console", "com10", "a.con", &"a".repeat(64)] {
            assert!(FileName::new(name).is_some(), "{name}");
        }
        // The low byte of this word is a letter.
        assert_eq!(FileName::of_words(&[0x141]), None);
    }
}
