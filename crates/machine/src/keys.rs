//! Keys counted in keyboard reads, which are the same for fast and slow code.

use std::collections::VecDeque;
use std::str::FromStr;

use hack_platform::key;
use hack_source::did_you_mean;

/// One key code, given to so many keyboard reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub code: u16,
    pub reads: u64,
}

impl Press {
    fn take(&mut self, reads: u64) -> Press {
        let reads = reads.min(self.reads);
        self.reads -= reads;
        Press { code: self.code, reads }
    }

    /// Reads `KEY:READS`.
    fn parse(text: &str, named: impl Fn(&str) -> Option<u16>) -> Result<Self, String> {
        let malformed = || format!("`{text}` is not a key and a number of reads, such as 32:5");
        let (key, reads) = text.rsplit_once(':').ok_or_else(malformed)?;
        let (key, reads) = (key.trim(), reads.trim().parse().map_err(|_| malformed())?);
        let code = match key.parse::<i64>() {
            Ok(code @ 0..=0x7FFF) => code as u16,
            Ok(_) => return Err(format!("`{text}` needs a key code from 0 to 32767")),
            Err(_) if key.is_empty() => return Err(malformed()),
            Err(_) => named(key).ok_or_else(|| unknown_key(key))?,
        };
        Ok(Press { code, reads })
    }
}

fn unknown_key(name: &str) -> String {
    if let Some(code) = key::code(name) {
        return format!("a key's code is needed here: for `{name}`, write {code}");
    }
    let names: Vec<String> = key::names().collect();
    let help = match did_you_mean(name, names.iter().map(String::as_str)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "give a code, one character, or a name such as left, space, enter or none".into(),
    };
    format!("no key is called `{name}`; {help}")
}

/// What the keyboard gives, read after read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keys(VecDeque<Press>);

impl Keys {
    /// Reads `KEY:READS,KEY:READS,...`. A key is a code, or a name that `named` knows.
    pub fn parse(text: &str, named: impl Fn(&str) -> Option<u16>) -> Result<Self, String> {
        let mut keys = Keys::default();
        for press in text.split(',').map(str::trim).filter(|press| !press.is_empty()) {
            keys.push(Press::parse(press, &named)?);
        }
        Ok(keys)
    }

    pub fn presses(&self) -> impl ExactSizeIterator<Item = Press> {
        self.0.iter().copied()
    }

    fn push(&mut self, press: Press) {
        match self.0.back_mut() {
            _ if press.reads == 0 => {}
            Some(last) if last.code == press.code => {
                last.reads = last.reads.saturating_add(press.reads);
            }
            _ => self.0.push_back(press),
        }
    }

    pub(crate) fn first(&self) -> Option<Press> {
        self.0.front().copied()
    }

    /// Takes up to `reads` reads off the first press.
    pub(crate) fn take_first(&mut self, reads: u64) -> Option<Press> {
        let taken = self.0.front_mut()?.take(reads);
        self.0.pop_front_if(|press| press.reads == 0);
        Some(taken)
    }

    /// Moves the last `reads` reads to the front of `later`.
    pub(crate) fn give_back(&mut self, later: &mut Keys, mut reads: u64) {
        while reads > 0
            && let Some(last) = self.0.back_mut()
        {
            let taken = last.take(reads);
            self.0.pop_back_if(|press| press.reads == 0);
            match later.0.front_mut() {
                Some(next) if next.code == taken.code => {
                    next.reads = next.reads.saturating_add(taken.reads);
                }
                _ => later.0.push_front(taken),
            }
            reads -= taken.reads;
        }
    }
}

impl Extend<Press> for Keys {
    fn extend<I: IntoIterator<Item = Press>>(&mut self, presses: I) {
        presses.into_iter().for_each(|press| self.push(press));
    }
}

/// From each code with its count of reads.
impl FromIterator<(u16, u64)> for Keys {
    fn from_iter<I: IntoIterator<Item = (u16, u64)>>(presses: I) -> Self {
        let mut keys = Keys::default();
        keys.extend(presses.into_iter().map(|(code, reads)| Press { code, reads }));
        keys
    }
}

impl FromStr for Keys {
    type Err = String;

    /// Takes codes, and the names of [`key::code`].
    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text, key::code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_presses_merge_and_empty_ones_vanish() {
        assert_eq!("32:1, 65:0,32:2,0:7,".parse::<Keys>(), "32:3,0:7".parse());
    }

    #[test]
    fn a_name_is_its_code_and_a_digit_is_a_code() {
        let named = "left:5, Space :1,q:2,1:1,digit1:1,::3,none:9".parse::<Keys>();
        assert_eq!(named.unwrap(), "130:5,32:1,81:2,1:1,49:1,58:3,0:9".parse().unwrap());
        assert!("lefft:5".parse::<Keys>().unwrap_err().ends_with("did you mean `left`?"));
    }

    #[test]
    fn a_bad_press_is_quoted() {
        for bad in ["32", ":1", "left", "32:-1", "40000:1"] {
            assert!(format!("0:1,{bad}").parse::<Keys>().unwrap_err().contains(bad));
        }
    }
}
