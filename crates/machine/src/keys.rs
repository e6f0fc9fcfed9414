//! Keys counted in keyboard reads, which are the same for fast and slow code.

use std::collections::VecDeque;
use std::str::FromStr;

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
}

impl FromStr for Press {
    type Err = String;

    /// Reads `CODE:READS`.
    fn from_str(text: &str) -> Result<Self, String> {
        let press = text.split_once(':').and_then(|(code, reads)| {
            let code = code.trim().parse().ok().filter(|&code: &u16| (code as i16) >= 0)?;
            Some(Press { code, reads: reads.trim().parse().ok()? })
        });
        press.ok_or_else(|| {
            format!("`{}` is not a key code and a number of reads, such as 32:5", text.trim())
        })
    }
}

/// What the keyboard gives, read after read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keys(VecDeque<Press>);

impl Keys {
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

    /// Reads `CODE:READS,CODE:READS,...`.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut keys = Keys::default();
        for press in text.split(',').filter(|press| !press.trim().is_empty()) {
            keys.push(press.parse()?);
        }
        Ok(keys)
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
    fn a_bad_press_is_quoted() {
        for bad in ["32", "a:1", "32:-1", "40000:1"] {
            assert!(format!("0:1,{bad}").parse::<Keys>().unwrap_err().contains(bad));
        }
    }
}
