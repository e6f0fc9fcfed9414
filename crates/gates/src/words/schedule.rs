//! Gives every gate its home, in rounds.
//!
//! A gate whose operands are in different lanes can shift either, or spread either over all lanes.
//! The gates vote, and each takes the way that most others can share. The bits of a bus wait for
//! each other and go on as one word, so a slice that is wired differently costs only where it is.

use std::collections::BTreeSet;

use hack_machine::circuit::{Op, Value};
use rustc_hash::FxHashMap;

use super::adders::Adders;
use super::homes::{Home, Homes, Lanes, Operand};
use crate::aig::Literal;
use crate::netlist::NARROWEST_BUS;

/// A bus in more pieces than this may be the end of a chain of carries.
const MOST_PIECES: usize = 3;
/// From so many bits of one word on, it pays to test them all at once.
const FEWEST_MATCHED: u32 = 3;

/// The And of two words, and the lane of it that a gate is in.
type Way = ([Operand; 2], Option<u8>);

/// A gate that is 1 only for one pattern in some bits of a word, as a test for zero is.
#[derive(Clone, Copy)]
struct Pattern {
    of: Value,
    mask: u16,
    bits: u16,
}

/// The gates that a bus is the first to have, by their lanes.
struct Group<'a> {
    bus: &'a Lanes,
    members: Vec<(u8, Literal)>,
    unplaced: usize,
}

struct Schedule<'a, 'b> {
    homes: &'a mut Homes<'b>,
    adders: Adders<'a>,
    groups: Vec<Group<'a>>,
    group_of: Vec<Option<usize>>,
    /// The gates that have a home, and wait for the rest of their group.
    held: BTreeSet<usize>,
    users: Vec<Vec<usize>>,
    /// How many of each gate's operands it still waits for.
    waits_for: Vec<u8>,
    ready: Vec<usize>,
    votes: FxHashMap<[Operand; 2], u32>,
    patterns: Vec<Option<Pattern>>,
}

/// The leaves have their homes. The widest of the `buses` come first.
pub(super) fn place_all(homes: &mut Homes<'_>, buses: &[Lanes]) {
    let nodes = homes.aig.len();
    let mut users = vec![Vec::new(); nodes];
    for (gate, operands) in homes.aig.gates() {
        operands.iter().for_each(|operand| users[operand.node()].push(gate));
    }
    let mut schedule = Schedule {
        adders: Adders::new(homes.aig, buses),
        homes,
        groups: Vec::new(),
        group_of: vec![None; nodes],
        held: BTreeSet::new(),
        users,
        waits_for: vec![2; nodes],
        ready: Vec::new(),
        votes: FxHashMap::default(),
        patterns: vec![None; nodes],
    };
    buses.iter().for_each(|bus| schedule.form_group(bus));
    for node in 0..nodes {
        if schedule.homes.aig.operands(node).is_none() {
            schedule.release(node);
        }
    }
    loop {
        while !schedule.ready.is_empty() {
            schedule.round();
        }
        // Some bit of a bus follows from another.
        let Some(first) = schedule.held.pop_first() else { return };
        schedule.release(first);
    }
}

impl<'a> Schedule<'a, '_> {
    fn form_group(&mut self, bus: &'a Lanes) {
        let mut members: Vec<(u8, Literal)> = Vec::new();
        for (lane, bit) in (0..).zip(bus).filter_map(|(lane, bit)| Some((lane, (*bit)?))) {
            let is_free = self.group_of[bit.node()].is_none()
                && members.iter().all(|it| it.1.node() != bit.node());
            members.extend(
                (is_free && self.homes.aig.operands(bit.node()).is_some()).then_some((lane, bit)),
            );
        }
        if members.len() >= NARROWEST_BUS {
            members.iter().for_each(|it| self.group_of[it.1.node()] = Some(self.groups.len()));
            self.groups.push(Group { bus, unplaced: members.len(), members });
        }
    }

    fn release(&mut self, node: usize) {
        for user in std::mem::take(&mut self.users[node]) {
            self.waits_for[user] -= 1;
            self.ready.extend((self.waits_for[user] == 0).then_some(user));
        }
    }

    fn round(&mut self) {
        let gates = std::mem::take(&mut self.ready);
        let ways = Vec::from_iter(gates.iter().map(|&gate| self.ways(gate)));
        ways.iter()
            .flatten()
            .for_each(|(operands, _)| *self.votes.entry(*operands).or_default() += 1);
        for (&gate, ways) in gates.iter().zip(ways) {
            self.place(gate, ways);
        }
        for gate in gates {
            let Some(group) = self.group_of[gate] else {
                self.release(gate);
                continue;
            };
            self.held.insert(gate);
            self.groups[group].unplaced -= 1;
            if self.groups[group].unplaced == 0 {
                self.unite(group);
            }
        }
    }

    fn operands(&self, gate: usize) -> [(Literal, Home); 2] {
        let operands = self.homes.aig.operands(gate).expect("only gates become ready");
        operands.map(|it| (it, self.homes.of(it).expect("a ready gate's operands have homes")))
    }

    fn ways(&self, gate: usize) -> Vec<Way> {
        let [(_, a), (_, b)] = self.operands(gate);
        let mut ways = Vec::new();
        for (stays, comes) in [(a, b), (b, a)] {
            let Some(lane) = stays.lane else { continue };
            for other in [comes.moved_to(lane), comes.spread()] {
                let own = stays.moved_to(lane);
                let way = ([own.min(other), own.max(other)], Some(lane));
                if !ways.contains(&way) {
                    ways.push(way);
                }
            }
        }
        if ways.is_empty() {
            ways.push(([a.spread(), b.spread()], None));
        }
        ways
    }

    fn place(&mut self, gate: usize, ways: Vec<Way>) {
        let merit = |(operands, lane): &Way| {
            let cost: u32 = operands.iter().map(|it| it.cost()).sum();
            (self.votes[operands], std::cmp::Reverse(cost), *lane)
        };
        let (operands, lane) = ways.into_iter().max_by_key(merit).expect("there is always a way");
        self.patterns[gate] = self.pattern(gate);
        let home = match self.patterns[gate] {
            Some(Pattern { of, mask, bits })
                if mask.count_ones() >= FEWEST_MATCHED && self.votes[&operands] == 1 =>
            {
                Home {
                    word: self.homes.builder.op(Op::Matches { of, mask, pattern: bits }),
                    lane: None,
                }
            }
            _ => Home { word: self.homes.and(operands), lane },
        };
        self.homes.set(Literal::of(gate), home);
    }

    fn pattern(&self, gate: usize) -> Option<Pattern> {
        let [left, right] = self.operands(gate).map(|(literal, Home { word, lane })| {
            let own = self.patterns[literal.node()].filter(|_| !literal.is_inverted());
            let one_bit = lane.map(|lane| Pattern {
                of: word.value,
                mask: 1 << lane,
                bits: u16::from(!word.is_inverted) << lane,
            });
            [own, one_bit].into_iter().flatten()
        });
        let mut pairs = left.flat_map(|a| right.clone().map(move |b| (a, b)));
        let (a, b) =
            pairs.find(|(a, b)| a.of == b.of && (a.bits ^ b.bits) & a.mask & b.mask == 0)?;
        Some(Pattern { of: a.of, mask: a.mask | b.mask, bits: a.bits | b.bits })
    }

    /// Moves the group's gates into one word, and lets their users go on.
    fn unite(&mut self, group: usize) {
        let (bus, members) =
            (self.groups[group].bus, std::mem::take(&mut self.groups[group].members));
        let mut wanted = vec![None; bus.len()];
        members.iter().for_each(|&(lane, member)| wanted[usize::from(lane)] = Some(member));
        let is_scattered = self.homes.pieces(&wanted).len() > MOST_PIECES;
        let sum = is_scattered.then(|| self.adders.sum(self.homes, bus)).flatten();
        let word = sum.unwrap_or_else(|| self.homes.gather(&wanted));
        for (lane, member) in members {
            self.homes.set(member, Home { word, lane: Some(lane) });
            self.held.remove(&member.node());
            self.release(member.node());
        }
    }
}
