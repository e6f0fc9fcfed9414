//! Where each node's value is, among the words.

use hack_machine::circuit::{Op, Slot, Value};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Word};
use crate::aig::{Aig, Literal};
use crate::netlist::WORD_BITS;

/// What each lane of a word holds or is to hold, from the lowest. None is anything.
pub(super) type Lanes = Vec<Option<Literal>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Home {
    pub word: Word,
    /// None if every lane has the value.
    pub lane: Option<u8>,
}

/// A word that may not have been made yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Operand {
    Shifted(Word, i8),
    Spread(Word, u8),
}

impl Home {
    /// The word that has the value in `lane`, by a shift.
    pub fn moved_to(self, lane: u8) -> Operand {
        Operand::Shifted(self.word, self.lane.map_or(0, |own| lane as i8 - own as i8))
    }

    /// The word that has it in every lane.
    pub fn spread(self) -> Operand {
        self.lane.map_or(Operand::Shifted(self.word, 0), |lane| Operand::Spread(self.word, lane))
    }
}

impl Operand {
    /// In the host's instructions.
    pub fn cost(self) -> u32 {
        match self {
            Operand::Shifted(_, 0) => 0,
            Operand::Shifted(..) => 1,
            Operand::Spread(..) => 2,
        }
    }
}

type Known = [Option<Literal>; WORD_BITS];

pub(super) struct Homes<'a> {
    pub aig: &'a mut Aig,
    pub builder: Builder,
    homes: Vec<Option<Home>>,
    /// What is known to be in each value's lanes. A word made for 15 alike slices often has the
    /// 16th too, which folding had made look different.
    known: FxHashMap<Value, Known>,
}

impl<'a> Homes<'a> {
    pub fn new(aig: &'a mut Aig, clock: Literal) -> Self {
        let (mut builder, mut homes) = (Builder::default(), vec![None; aig.len()]);
        let zero = Home { word: builder.op(Op::Constant(0)), lane: None };
        (homes[Literal::FALSE.node()], homes[clock.node()]) = (Some(zero), Some(zero));
        Self { aig, builder, homes, known: FxHashMap::default() }
    }

    pub fn of(&self, literal: Literal) -> Option<Home> {
        let home = self.homes.get(literal.node()).copied().flatten()?;
        Some(Home { word: home.word ^ literal.is_inverted(), ..home })
    }

    pub fn set(&mut self, literal: Literal, home: Home) {
        self.homes[literal.node()] = Some(Home { word: home.word ^ literal.is_inverted(), ..home });
        self.learn(home.word, |lane| {
            home.lane.is_none_or(|it| usize::from(it) == lane).then_some(literal)
        });
    }

    pub fn load(&mut self, slot: Slot, lanes: &Lanes) {
        let word = self.builder.op(Op::Load(slot));
        for (lane, bit) in (0..).zip(lanes) {
            bit.iter().for_each(|&bit| self.set(bit, Home { word, lane: Some(lane) }));
        }
    }

    fn lanes(&self, word: Word) -> Known {
        let known = self.known.get(&word.value).copied().unwrap_or_default();
        known.map(|lane| lane.map(|it| it ^ word.is_inverted))
    }

    pub fn learn(&mut self, word: Word, lanes: impl Fn(usize) -> Option<Literal>) {
        for (lane, known) in self.known.entry(word.value).or_default().iter_mut().enumerate() {
            *known = known.or(lanes(lane).map(|it| it ^ word.is_inverted));
        }
    }

    fn make(&mut self, operand: Operand) -> Word {
        let (of, op) = match operand {
            Operand::Shifted(word, 0) => return word,
            Operand::Shifted(word, places) => (word, Op::Shift(word.value, places)),
            Operand::Spread(word, lane) => (word, Op::Spread(word.value, lane)),
        };
        let (word, lanes) = (self.builder.op(op) ^ of.is_inverted, self.lanes(of));
        self.learn(word, |lane| match operand {
            Operand::Shifted(_, places) => {
                *lanes.get(lane.checked_add_signed(-isize::from(places))?)?
            }
            Operand::Spread(_, lane) => lanes[usize::from(lane)],
        });
        word
    }

    pub fn and(&mut self, operands: [Operand; 2]) -> Word {
        let [a, b] = operands.map(|it| self.make(it));
        let (word, left, right) = (self.builder.and(a, b), self.lanes(a), self.lanes(b));
        let lanes: Known = std::array::from_fn(|lane| self.aig.find(left[lane]?, right[lane]?));
        self.learn(word, |lane| lanes[lane]);
        word
    }

    /// The words that `wanted` must be put together from, each with the lanes that it gives, the
    /// largest first. Constants are left out.
    pub fn pieces(&mut self, wanted: &Lanes) -> Vec<(Word, u16)> {
        let source = |(lane, bit): (u8, &Option<Literal>)| {
            Some((lane, self.of(bit.filter(|it| !it.is_constant())?)?.moved_to(lane)))
        };
        let mut left = Vec::from_iter((0..).zip(wanted).filter_map(source));
        let (mut pieces, mut given) = (Vec::new(), 0);
        let share =
            |left: &[(u8, Operand)], of: Operand| left.iter().filter(|it| it.1 == of).count();
        while let Some(most) = left.iter().map(|it| it.1).max_by_key(|&it| share(&left, it)) {
            let word = self.make(most);
            let has = (0..)
                .zip(wanted.iter().zip(self.lanes(word)))
                .filter(|(_, it)| it.0.is_some() && *it.0 == it.1);
            let lanes =
                has.map(|it| it.0).chain(left.iter().filter(|it| it.1 == most).map(|it| it.0));
            let mask = lanes.fold(0, |mask, lane: u8| mask | 1 << lane) & !given;
            left.retain(|it| mask >> it.0 & 1 == 0);
            pieces.push((word, mask));
            given |= mask;
        }
        pieces
    }

    /// One word with all the lanes that are `wanted`, all of which have a home.
    pub fn gather(&mut self, wanted: &Lanes) -> Word {
        let mask = |is: fn(Option<Literal>) -> bool| {
            (0..).zip(wanted).fold(0, |mask, (lane, &bit)| mask | u16::from(is(bit)) << lane)
        };
        let (needed, ones) = (mask(|it| it.is_some()), mask(|it| it == Some(Literal::TRUE)));
        let pieces = self.pieces(wanted);
        let word = match pieces[..] {
            [(word, given)] if given == needed => word,
            _ => {
                let builder = &mut self.builder;
                let mut words = Vec::from_iter(pieces.into_iter().map(|(word, given)| {
                    let mask = builder.op(Op::Constant(given));
                    builder.plain_and(word, mask)
                }));
                words.extend(
                    (ones != 0 || words.is_empty()).then(|| builder.op(Op::Constant(ones))),
                );
                // Pair by pair, so that the host can work on several at once.
                while let [a, b, ..] = words[..] {
                    words.drain(..2);
                    words.push(!builder.plain_and(!a, !b));
                }
                words[0]
            }
        };
        self.learn(word, |lane| *wanted.get(lane)?);
        word
    }

    /// As [`Homes::gather`], with 0 in all other lanes.
    pub fn exactly(&mut self, wanted: &Lanes) -> Value {
        let lanes =
            (0..WORD_BITS).map(|lane| wanted.get(lane).copied().flatten().or(Some(Literal::FALSE)));
        let word = self.gather(&lanes.collect());
        self.builder.plain(word)
    }
}
