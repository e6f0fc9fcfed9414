//! `key`

use hack_machine::Keys;
use hack_platform::key;

use super::Order;
use crate::Result;
use crate::time::Gift;

impl Order<'_> {
    pub(super) fn key(&mut self, as_typed: bool) -> Result<String> {
        let mut gifts = Vec::new();
        let mut rest = self.rest;
        while !rest.is_empty() {
            let (gift, after) = first_gift(rest, as_typed)?;
            gifts.push(gift);
            rest = after.trim_start_matches([' ', '\t', ',']);
        }
        if gifts.is_empty() {
            return Err(self.misuse());
        }
        let notice = self.debugger.notice_of_change(self.session);
        gifts.into_iter().for_each(|gift| self.debugger.give_keys(self.session, gift));
        Ok(notice.to_owned())
    }
}

/// The first key or text, and what follows it.
fn first_gift(text: &str, as_typed: bool) -> Result<(Gift, &str)> {
    if let Some((quoted, rest)) = text.strip_prefix('"').and_then(|it| it.split_once('"')) {
        let code = |letter: char| match letter {
            '\n' => Ok(key::NEW_LINE),
            ' '..='~' if as_typed => Ok(letter as u16),
            ' '..='~' => Ok(letter.to_ascii_uppercase() as u16),
            _ => Err(format!("the Hack keyboard has no `{}`", letter.escape_debug())),
        };
        let codes = quoted.replace("\\n", "\n").chars().map(code).collect::<Result<Vec<_>>>()?;
        return Ok((Gift::Text(codes), rest));
    }
    // The key itself may be a comma, or a space in quotes.
    let own = if text.starts_with('\'') { 3 } else { 1 };
    let end = text.char_indices().skip(own).find(|(_, it)| matches!(it, ' ' | '\t' | ','));
    let (word, rest) = text.split_at(end.map_or(text.len(), |(at, _)| at));
    let named = if as_typed { key::code_as_typed } else { key::code };
    let gift = match named(word) {
        Some(code) => Gift::Held(code),
        None if word.contains(':') => Gift::Counted(Keys::parse(word, named)?),
        None if matches!(word.as_bytes(), [b'1'..=b'9']) => {
            return Err(format!("no key has the code {word}; for the digit, write '{word}'"));
        }
        None => {
            let once = Keys::parse(&format!("{word}:1"), named);
            let once = once.map_err(|why| why.replace(&format!("{word}:1"), word))?;
            Gift::Held(once.presses().next().map_or(0, |press| press.code))
        }
    };
    Ok((gift, rest))
}
