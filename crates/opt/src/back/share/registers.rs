//! Which of R1 to R10 a fragment may keep its return address in.
//!
//! A fragment's register must differ from those that are held while it runs, and from those of all
//! that runs while it holds its own.

use super::code::{Code, Op, RegionId};

/// Carries D into a fragment, and is free again at once.
pub const CARRIER: u16 = 10;

/// A set of registers, by bits.
type Set = u16;

pub fn is_register(cell: u16) -> bool {
    (1..CARRIER).contains(&cell)
}

fn set_of(cell: Option<u16>) -> Set {
    cell.filter(|&cell| is_register(cell)).map_or(0, |cell| 1 << cell)
}

#[derive(Clone, Debug, Default)]
struct Node {
    own: Set,
    /// Those that are held when it starts.
    above: Set,
    /// Those that may be written before it is done.
    below: Set,
    callers: Vec<RegionId>,
    /// With whether its own register is held meanwhile.
    callees: Vec<(RegionId, bool)>,
}

/// The calls between functions and fragments.
pub struct Registers(Vec<Node>);

impl Registers {
    pub fn of(code: &Code) -> Registers {
        let mut graph = Registers(vec![Node::default(); code.regions.len()]);
        let mut falls_from = None;
        for item in &code.items {
            let targets = code.mentions(item.op).map(|label| code.labels[label].region);
            let edges = targets.map(|to| (item.region, to));
            for (from, to) in edges.chain(falls_from.map(|from| (from, item.region))) {
                if from != to && !code.regions[to].is_fatal {
                    graph.connect(from, to, false);
                }
            }
            if code.size(item.op) > 0 {
                // A call that ends a function does not return.
                let falls = matches!(item.op, Op::Phrase(_)) && !code.is_final(item.op);
                falls_from = falls.then_some(item.region);
            }
        }
        graph
    }

    /// Whether a fragment of `users` that calls `callees` can keep something in `cell`.
    pub fn is_free(&self, cell: u16, users: &[RegionId], callees: &[RegionId]) -> bool {
        let held = users.iter().map(|&user| self.0[user].above);
        let written = callees.iter().map(|&callee| self.0[callee].below);
        held.chain(written).all(|set| set & set_of(Some(cell)) == 0)
    }

    pub fn choose(&self, users: &[RegionId], callees: &[RegionId]) -> Option<u16> {
        let owned = users.iter().fold(0, |set, &user| set | self.0[user].own);
        (1..CARRIER)
            .find(|&cell| owned & set_of(Some(cell)) == 0 && self.is_free(cell, users, callees))
    }

    /// Whether one of `callees` may run one of `users` again.
    pub fn is_recursive(&self, users: &[RegionId], callees: &[RegionId]) -> bool {
        let (mut is_seen, mut waiting) = (vec![false; self.0.len()], callees.to_vec());
        while let Some(region) = waiting.pop() {
            if !std::mem::replace(&mut is_seen[region], true) {
                waiting.extend(self.0[region].callees.iter().map(|&(callee, _)| callee));
            }
        }
        users.iter().any(|&user| is_seen[user])
    }

    /// Adds the next region.
    pub fn add(&mut self, cell: Option<u16>) {
        let own = set_of(cell);
        self.0.push(Node { own, below: own, ..Node::default() });
    }

    pub fn connect(&mut self, caller: RegionId, callee: RegionId, is_held: bool) {
        if self.0[caller].callees.last() == Some(&(callee, is_held)) {
            return;
        }
        self.0[caller].callees.push((callee, is_held));
        self.0[callee].callers.push(caller);
        let mut waiting = vec![(caller, self.0[callee].below)];
        while let Some((region, set)) = waiting.pop() {
            let node = &mut self.0[region];
            if node.below | set != node.below {
                node.below |= set;
                waiting.extend(node.callers.iter().map(|&caller| (caller, set)));
            }
        }
        let own = if is_held { self.0[caller].own } else { 0 };
        let mut waiting = vec![(callee, self.0[caller].above | own)];
        while let Some((region, set)) = waiting.pop() {
            let node = &mut self.0[region];
            if node.above | set != node.above {
                node.above |= set;
                waiting.extend(node.callees.iter().map(|&(callee, _)| (callee, set)));
            }
        }
    }
}
