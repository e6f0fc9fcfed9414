//! The keys' codes and names.

/// `Output` takes this and [`BACKSPACE`] as characters.
pub const NEW_LINE: u16 = 128;
pub const BACKSPACE: u16 = 129;
pub const ESCAPE: u16 = 140;
/// The Hack keyboard has no Tab, so it gets its ASCII code.
pub const TAB: u16 = 9;
const F1: u16 = 141;

/// The reads of a keystroke. Some versions of `readChar` first wait for no key, and some read a key
/// several times before they wait for its release.
pub const READS_OF_PAUSE: u64 = 2;
pub const READS_OF_PRESS: u64 = 4;

const WORDS: [(&str, u16); 22] = [
    ("none", 0),
    ("tab", TAB),
    ("space", b' ' as u16),
    ("comma", b',' as u16),
    ("colon", b':' as u16),
    ("enter", NEW_LINE),
    ("newline", NEW_LINE),
    ("return", NEW_LINE),
    ("backspace", BACKSPACE),
    ("left", 130),
    ("up", 131),
    ("right", 132),
    ("down", 133),
    ("home", 134),
    ("end", 135),
    ("pageup", 136),
    ("pagedown", 137),
    ("insert", 138),
    ("delete", 139),
    ("del", 139),
    ("esc", ESCAPE),
    ("escape", ESCAPE),
];

/// A bare digit is a key code, so the digits' keys are `digit0` to `digit9`.
fn words() -> impl Iterator<Item = (String, u16)> {
    let digits = (0..10).map(|digit| (format!("digit{digit}"), u16::from(b'0') + digit));
    let function_keys = (0..12).map(|index| (format!("f{}", index + 1), F1 + index));
    let words = WORDS.into_iter().map(|(word, code)| (word.to_owned(), code));
    words.chain(digits).chain(function_keys)
}

/// The key that a word such as `left` names, in either case, or a character such as `q` or `+`. A
/// letter gives its capital, as the Hack keyboard does. In quotes, as in `'q'` or `'7'`, any
/// character stands for itself.
pub fn code(name: &str) -> Option<u16> {
    match *name.as_bytes() {
        [b'0'..=b'9'] => None,
        [character @ b'!'..=b'~'] => Some(character.to_ascii_uppercase().into()),
        [b'\'', character @ b' '..=b'~', b'\''] => Some(character.into()),
        _ => words().find(|(word, _)| word.eq_ignore_ascii_case(name)).map(|(_, code)| code),
    }
}

/// As [`code`], but a letter keeps its case.
pub fn code_as_typed(name: &str) -> Option<u16> {
    match *name.as_bytes() {
        [letter @ b'a'..=b'z'] => Some(letter.into()),
        _ => code(name),
    }
}

/// Every name that is a word, and so may be misspelt.
pub fn names() -> impl Iterator<Item = String> {
    words().map(|(word, _)| word)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The name that [`code`] takes back to this key.
    fn name(code: u16) -> Option<String> {
        let word = words().find(|&(_, known)| known == code).map(|(word, _)| word);
        word.or_else(|| match char::from_u32(code.into())? {
            letter @ 'a'..='z' => Some(format!("'{letter}'")),
            character @ '!'..='~' => Some(character.into()),
            _ => None,
        })
    }

    #[test]
    fn every_key_has_a_name_that_leads_back_to_it() {
        let named: Vec<u16> = (0..1000).filter(|&key| name(key).is_some()).collect();
        assert_eq!(named, Vec::from_iter([0, TAB].into_iter().chain(32..127).chain(128..=152)));
        for key in named {
            assert_eq!(code(&name(key).unwrap()), Some(key));
        }
    }

    #[test]
    fn names_give_the_codes_of_the_book() {
        let codes = ["Left", "down", "F12", "q", "Q", "'q'", "digit7", "'7'", "+"].map(code);
        assert_eq!(codes, [130, 133, 152, 81, 81, 113, 55, 55, 43].map(Some));
        assert_eq!(["7", "f13", "", "é"].map(code), [None; 4]);
        assert_eq!(["q", "Q", "up"].map(code_as_typed), [113, 81, 131].map(Some));
    }
}
