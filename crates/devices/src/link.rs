//! The link as a program sees it.

use hack_platform::device::Operation;

use crate::wire::{Loss, Partner, SharedWire};

const YES: u16 = u16::MAX;
const NO: u16 = 0;
const NOT_YET: u16 = 1;

/// How long the words of a partner that has gone keep the link up while none of them is taken.
const LINGER_MILLIS: u64 = 1000;

/// What a program has done with the link. A later kind outweighs an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Traffic {
    #[default]
    None,
    /// It has asked for something that the partner may yet change.
    Waiting,
    Words,
}

pub struct Link {
    wire: SharedWire,
    /// However short a partner's visit, a program that waits for it sees it.
    has_shown_partner: bool,
    lingers_until: Option<u64>,
    has_lingered: bool,
    traffic: Traffic,
}

impl Link {
    pub(crate) fn new(wire: Option<SharedWire>) -> Self {
        let wire = wire.unwrap_or_else(|| {
            let unplugged = SharedWire::default();
            unplugged.lock().lose(Loss::HungUp);
            unplugged
        });
        let (has_shown_partner, has_lingered) = (false, false);
        Self { wire, has_shown_partner, lingers_until: None, has_lingered, traffic: Traffic::None }
    }

    /// The wire stays plugged in, but the time starts again.
    pub(crate) fn reset(&mut self) {
        self.lingers_until = None;
    }

    /// The traffic since the last call.
    pub fn take_traffic(&mut self) -> Traffic {
        std::mem::take(&mut self.traffic)
    }

    /// Whether an operation waits for a partner that has gone, and so has one answer for good.
    pub fn is_in_vain(&self, operation: Operation) -> bool {
        match operation {
            Operation::LinkUp => self.steady_state() == Some(NO),
            Operation::Send | Operation::HasWord => self.wire.lock().is_over(),
            _ => false,
        }
    }

    /// None while asking would change something.
    pub(crate) fn steady_state(&self) -> Option<u16> {
        let wire = self.wire.lock();
        match wire.partner() {
            Partner::Awaited => Some(NOT_YET),
            _ if wire.has_met() && !self.has_shown_partner => None,
            Partner::Present => Some(YES),
            Partner::Gone(_) => (self.has_lingered || !wire.has_word()).then_some(NO),
        }
    }

    pub(crate) fn state(&mut self, millis: u64) -> u16 {
        let state = self.steady_state().unwrap_or_else(|| {
            if std::mem::replace(&mut self.has_shown_partner, true) {
                let until = *self.lingers_until.get_or_insert(millis + LINGER_MILLIS);
                self.has_lingered = millis >= until;
            }
            if self.has_lingered { NO } else { YES }
        });
        self.note(Traffic::Waiting);
        state
    }

    pub(crate) fn steady_has_word(&self) -> u16 {
        let wire = self.wire.lock();
        match wire.partner() {
            _ if wire.has_word() => YES,
            Partner::Gone(_) => NO,
            Partner::Awaited | Partner::Present => NOT_YET,
        }
    }

    pub(crate) fn has_word(&mut self) -> u16 {
        self.note(Traffic::Waiting);
        self.steady_has_word()
    }

    pub(crate) fn receive(&mut self) -> u16 {
        let word = self.wire.lock().take_word();
        self.lingers_until = None;
        self.note(if word.is_some() { Traffic::Words } else { Traffic::Waiting });
        word.unwrap_or(0)
    }

    pub(crate) fn send(&mut self, word: u16) -> u16 {
        let mut wire = self.wire.lock();
        let answer = match wire.partner() {
            Partner::Gone(_) => NO,
            Partner::Present if wire.put_word(word) => YES,
            Partner::Awaited | Partner::Present => NOT_YET,
        };
        drop(wire);
        self.note(if answer == YES { Traffic::Words } else { Traffic::Waiting });
        answer
    }

    fn note(&mut self, traffic: Traffic) {
        self.has_shown_partner |= traffic == Traffic::Words;
        if !self.wire.lock().is_over() {
            self.traffic = self.traffic.max(traffic);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after_a_visit(bytes: &[u8]) -> Link {
        let wire = SharedWire::default();
        let mut link = Link::new(Some(wire.clone()));
        assert_eq!([link.state(0), link.has_word(), link.send(1)], [NOT_YET; 3]);
        let mut wire = wire.lock();
        wire.meet();
        wire.arrive(bytes);
        wire.lose(Loss::Quit);
        link
    }

    #[test]
    fn the_shortest_visit_is_seen_once() {
        let mut link = after_a_visit(b"");
        assert_eq!(
            [link.state(0), link.state(0), link.has_word(), link.send(1)],
            [YES, NO, NO, NO]
        );
    }

    #[test]
    fn last_words_keep_the_link_up_while_they_are_being_taken() {
        let mut link = after_a_visit(b"W\0\x05W\0\x06W\0\x07");
        let mut turn = |millis| (link.state(millis), link.state(millis + 900), link.receive());
        assert_eq!([0, 5000, 9000].map(&mut turn), [(YES, YES, 5), (YES, YES, 6), (YES, YES, 7)]);
        assert!(link.is_in_vain(Operation::LinkUp));

        let mut link = after_a_visit(b"W\0\x05W\0\x06");
        assert_eq!([0, 1, 1000, 1001].map(|millis| link.state(millis)), [YES, YES, YES, NO]);
        assert_eq!([link.has_word(), link.receive(), link.state(1002)], [YES, 5, NO]);
    }
}
