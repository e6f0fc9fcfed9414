//! What a key means on the user's layout. The Hack keyboard has only ASCII, so a key of another
//! script stands for the key in the same place on a US keyboard.

use winit::event::KeyEvent;
use winit::keyboard::{Key, KeyCode, ModifiersState, NamedKey, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

/// One press of a key.
pub(crate) struct Stroke {
    place: PhysicalKey,
    key: Key,
    /// What it types, after any dead key.
    text: String,
    /// What it would type alone: with no modifier, and after no dead key.
    bare: Option<char>,
    modifiers: ModifiersState,
}

impl Stroke {
    pub fn new(event: &KeyEvent, modifiers: ModifiersState) -> Stroke {
        // For a dead key such as Option+N, macOS gives the letter as the text, but types nothing.
        let text = event.text_with_all_modifiers().and(event.text.as_deref());
        Stroke {
            place: event.physical_key,
            key: event.logical_key.clone(),
            text: text.unwrap_or_default().to_owned(),
            bare: first_character(&event.key_without_modifiers()),
            modifiers,
        }
    }

    /// The character that the key stands for while Ctrl or Cmd is down.
    pub fn in_chord(&self) -> Option<char> {
        match (first_character(&self.key).or(self.bare), self.place) {
            // Greek and Hebrew have punctuation in the place of Q.
            (Some(';' | '/'), PhysicalKey::Code(KeyCode::KeyQ)) => Some('q'),
            (Some(character), _) if character.is_ascii() => Some(character),
            // French and Czech have a letter in the place of 0.
            (_, PhysicalKey::Code(KeyCode::Digit0)) => Some('0'),
            _ => self.by_place(),
        }
    }

    /// What a US keyboard types here, if the key is of another script.
    fn by_place(&self) -> Option<char> {
        let PhysicalKey::Code(place) = self.place else { return None };
        let (plain, shifted) = self.bare.filter(|&bare| !is_latin(bare)).and(us_key(place))?;
        let is_shifted =
            if plain.is_alphabetic() { self.is_capital() } else { self.modifiers.shift_key() };
        Some(if is_shifted { shifted } else { plain })
    }

    /// The letter on the key, without the accent that a dead key would put on it.
    fn bare_letter(&self) -> Option<char> {
        let letter = self.bare.filter(char::is_ascii_alphabetic)?;
        Some(if self.is_capital() { letter.to_ascii_uppercase() } else { letter })
    }

    /// Only the text shows Caps Lock, and only in a script that has capitals.
    fn is_capital(&self) -> bool {
        let cased = self.text.chars().rfind(|it| it.is_uppercase() || it.is_lowercase());
        cased.map_or(self.modifiers.shift_key(), char::is_uppercase)
    }
}

/// Turns strokes into Hack codes, and remembers a dead key until the next stroke.
pub(crate) struct Typist {
    keeps_case: bool,
    pending: Option<Accent>,
}

/// A dead key's own character, where that is known.
struct Accent(Option<char>);

impl Typist {
    pub fn new(keeps_case: bool) -> Typist {
        Typist { keeps_case, pending: None }
    }

    /// Mostly one code or none. On Windows, an accent that does not suit the next letter gives two.
    pub fn codes(&mut self, stroke: &Stroke) -> Vec<u16> {
        if let Key::Named(name) = stroke.key
            && name != NamedKey::Space
        {
            return named_code(name).inspect(|_| self.pending = None).into_iter().collect();
        }
        let mut text = self.text(stroke);
        if !self.keeps_case {
            text.make_ascii_uppercase();
        }
        text.bytes().map(u16::from).collect()
    }

    /// Printable ASCII.
    fn text(&mut self, stroke: &Stroke) -> String {
        let is_printable = |character: &char| matches!(character, ' '..='~');
        let pending = self.pending.take();
        match (&stroke.key, &pending) {
            // macOS leaves it to us to end a dead key with Space.
            (Key::Named(_), Some(Accent(Some(accent)))) if stroke.text == " " => {
                return Some(*accent).filter(is_printable).into_iter().collect();
            }
            (Key::Named(_), None) if stroke.text.is_empty() => return " ".into(),
            (Key::Dead(accent), _) if stroke.text.is_empty() => {
                // macOS names the key's unmodified character.
                self.pending = Some(Accent(accent.filter(|_| stroke.modifiers.is_empty())));
                return String::new();
            }
            _ => {}
        }
        let typed: String = stroke.text.chars().filter(is_printable).collect();
        if !typed.is_empty() {
            return typed;
        }
        stroke.by_place().or_else(|| pending.and(stroke.bare_letter())).into_iter().collect()
    }
}

fn first_character(key: &Key) -> Option<char> {
    match key {
        Key::Character(text) => text.chars().next(),
        _ => None,
    }
}

/// Whether a Latin layout might have `character`: the blocks before Greek, the further Latin
/// letters, and punctuation.
fn is_latin(character: char) -> bool {
    matches!(character, '\0'..='\u{36F}' | '\u{1E00}'..='\u{1EFF}' | '\u{2000}'..='\u{2BFF}')
}

fn named_code(name: NamedKey) -> Option<u16> {
    use NamedKey::*;
    const FROM_NEW_LINE: [NamedKey; 25] = [
        Enter, Backspace, ArrowLeft, ArrowUp, ArrowRight, ArrowDown, Home, End, PageUp, PageDown,
        Insert, Delete, Escape, F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12,
    ];
    match name {
        Tab => Some(hack_platform::key::TAB),
        _ => (hack_platform::key::NEW_LINE..)
            .zip(FROM_NEW_LINE)
            .find(|&(_, key)| key == name)
            .map(|(code, _)| code),
    }
}

/// What a US keyboard types, without Shift and with it.
fn us_key(place: KeyCode) -> Option<(char, char)> {
    use KeyCode::*;
    #[rustfmt::skip]
    const PLACES: [KeyCode; 47] = [
        Backquote, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0,
        Minus, Equal,
        KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight,
        Backslash,
        KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL, Semicolon, Quote,
        KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period, Slash,
    ];
    const PLAIN: &[u8; 47] = br"`1234567890-=qwertyuiop[]\asdfghjkl;'zxcvbnm,./";
    const SHIFTED: &[u8; 47] = br#"~!@#$%^&*()_+QWERTYUIOP{}|ASDFGHJKL:"ZXCVBNM<>?"#;
    let index = PLACES.iter().position(|&key| key == place)?;
    Some((PLAIN[index].into(), SHIFTED[index].into()))
}

#[cfg(test)]
mod tests {
    use KeyCode::*;

    use super::*;

    /// A key that types `text`, and `bare` when it is pressed alone.
    fn key(place: KeyCode, bare: char, text: &str) -> Stroke {
        Stroke {
            place: place.into(),
            key: Key::Character(text.into()),
            text: text.into(),
            bare: Some(bare),
            modifiers: ModifiersState::empty(),
        }
    }

    fn shift(stroke: Stroke) -> Stroke {
        Stroke { modifiers: ModifiersState::SHIFT, ..stroke }
    }

    fn named(name: NamedKey, text: &str) -> Stroke {
        Stroke { key: Key::Named(name), bare: None, ..key(Fn, ' ', text) }
    }

    fn dead(accent: char) -> Stroke {
        Stroke { key: Key::Dead(Some(accent)), ..key(Backquote, accent, "") }
    }

    fn typed(strokes: &[Stroke]) -> String {
        let mut typist = Typist::new(true);
        let codes = strokes.iter().flat_map(|stroke| typist.codes(stroke));
        codes.map(|code| char::from(code as u8)).collect()
    }

    #[test]
    fn codes_follow_the_platform() {
        use NamedKey::*;
        let codes = |stroke| Typist::new(false).codes(&stroke);
        let names = [Tab, Space, Enter, ArrowDown, Escape, F12, Shift];
        assert_eq!(names.map(|name| codes(named(name, ""))).concat(), [9, 32, 128, 133, 140, 152]);
        assert_eq!([key(KeyA, 'a', "a"), key(Backquote, '`', "~")].map(codes), [[65], [126]]);
    }

    #[test]
    fn another_script_types_by_place() {
        let russian = [key(KeyW, 'ц', "ц"), key(KeyW, 'ц', "Ц"), key(Period, 'ю', "Ю")];
        assert_eq!(typed(&russian), "wW.");
        let persian =
            [key(KeyA, 'ش', "ش"), shift(key(KeyA, 'ش', "ؤ")), shift(key(Digit2, '۲', "٬"))];
        assert_eq!(typed(&persian), "aA@");
    }

    #[test]
    fn a_latin_layout_never_types_by_place() {
        let strokes = [
            key(KeyQ, 'a', "a"),
            key(Digit2, 'é', "é"),
            key(KeyE, 'ğ', "ğ"),
            key(KeyE, 'e', "€"),
            key(KeyM, 'm', "µ"),
        ];
        assert_eq!(typed(&strokes), "a");
    }

    #[test]
    fn a_dead_key_and_space_type_the_accent() {
        let space = |text| named(NamedKey::Space, text);
        assert_eq!(typed(&[dead('¨'), space("\""), space(" ")]), "\" ");
        assert_eq!(typed(&[dead('^'), space(" "), space(" ")]), "^ ", "as on macOS");
        assert_eq!(typed(&[dead('´'), space("´")]), "");
        assert_eq!(typed(&[dead('^'), named(NamedKey::Tab, "\t"), space(" ")]), "\t ");
    }

    #[test]
    fn a_letter_after_a_dead_key_is_kept() {
        let shift_key = named(NamedKey::Shift, "");
        assert_eq!(typed(&[dead('^'), shift_key, shift(key(KeyQ, 'a', "Â"))]), "A");
        assert_eq!(typed(&[dead('^'), key(KeyT, 't', "")]), "t", "as on X11");
        assert_eq!(typed(&[dead('\''), key(KeyT, 't', "'t")]), "'t", "as on Windows");
    }

    #[test]
    fn chords_go_by_the_letter_or_else_by_place() {
        let strokes = [
            key(KeyA, 'q', "q"),
            key(KeyR, 'к', "к"),
            key(KeyQ, ';', ";"),
            key(KeyQ, '\'', "'"),
            key(Digit0, 'à', "à"),
            key(KeyR, 'ı', "ı"),
        ];
        assert_eq!(strokes.iter().filter_map(Stroke::in_chord).collect::<String>(), "qrq'0");
    }
}
