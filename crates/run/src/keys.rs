//! Keys counted in keyboard reads, which are the same for fast and slow code.

use std::collections::VecDeque;
use std::str::FromStr;

/// One key code, given to so many keyboard reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Press {
    pub code: u16,
    pub reads: u64,
}

impl FromStr for Press {
    type Err = String;

    /// Reads `CODE:READS`.
    fn from_str(text: &str) -> Result<Self, String> {
        let press = text.split_once(':').and_then(|(code, reads)| {
            let code = code.trim().parse().ok().filter(|&code| code < 0x8000)?;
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
    pub fn presses(&self) -> impl Iterator<Item = Press> {
        self.0.iter().copied()
    }

    pub fn push(&mut self, press: Press) {
        match self.0.back_mut() {
            _ if press.reads == 0 => {}
            Some(last) if last.code == press.code => {
                last.reads = last.reads.saturating_add(press.reads);
            }
            _ => self.0.push_back(press),
        }
    }

    /// Moves the first `reads` reads to the end of `other`.
    pub(crate) fn move_to(&mut self, other: &mut Keys, mut reads: u64) {
        while reads > 0
            && let Some(first) = self.0.front_mut()
        {
            let moved = reads.min(first.reads);
            other.push(Press { code: first.code, reads: moved });
            (reads, first.reads) = (reads - moved, first.reads - moved);
            if first.reads == 0 {
                self.0.pop_front();
            }
        }
    }
}

/// The keys that a machine has been given, split into those read and those to come.
#[derive(Clone, Default)]
pub(crate) struct KeyLog {
    read: Keys,
    reads: u64,
    offered: Keys,
}

impl KeyLog {
    /// From read number `reads` on, the keyboard gives `keys`.
    pub fn offer(&mut self, reads: u64, keys: Keys) {
        self.offered.move_to(&mut self.read, reads - self.reads);
        (self.reads, self.offered) = (reads, keys);
    }

    /// Without a recording to make, endless typing should take no memory.
    pub fn forget_read(&mut self) {
        self.read.0.clear();
    }

    /// What the first `reads` reads gave.
    pub fn read(&self, reads: u64) -> Keys {
        let mut log = self.clone();
        log.offer(reads, Keys::default());
        log.read
    }

    /// What the read after the first `reads` gives.
    pub fn upcoming(&self, reads: u64) -> u16 {
        let mut rest = self.offered.clone();
        rest.move_to(&mut Keys::default(), reads - self.reads);
        rest.presses().next().map_or(0, |press| press.code)
    }
}

impl From<Press> for Keys {
    fn from(press: Press) -> Self {
        let mut keys = Keys::default();
        keys.push(press);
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
