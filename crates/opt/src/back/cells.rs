//! Gives each register a cell of its function's frame. Registers that are copied to each other
//! share a cell where their lives allow, so that the copies vanish.

use std::collections::BTreeMap;

use hack_platform::HEAP;

use super::trees::{Body, End, Node};
use crate::ir::{BlockId, ENTRY, Name, Reg};

/// No frame has more, since it lies below the heap. Giving up there bounds the search for a cell.
const MOST_CELLS: usize = HEAP as usize;

/// Disjoint stretches of time, from start to end, both included.
#[derive(Clone, Debug, Default)]
struct Life(BTreeMap<u32, u32>);

impl Life {
    fn meets(&self, start: u32, end: u32) -> bool {
        self.0.range(..=end).next_back().is_some_and(|(_, &last)| last >= start)
    }

    fn overlaps(&self, other: &Life) -> bool {
        let (short, long) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        short.0.iter().any(|(&start, &end)| long.meets(start, end))
    }

    fn absorb(&mut self, mut other: Life) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.extend(other.0);
    }
}

/// The parameters have the first cells, in order.
pub struct Cells {
    of_reg: Vec<u32>,
    /// By register, its variable or that of one whose cell it takes over.
    names: Vec<Option<Name>>,
    lives: Vec<Life>,
    starts: Vec<u32>,
}

/// A statement reads at an even time and writes at the next.
fn reading_time(start: u32, statement: usize) -> u32 {
    start + 2 + 2 * statement as u32
}

impl Cells {
    pub fn of(&self, reg: Reg) -> u32 {
        self.of_reg[reg.index()]
    }

    pub fn name(&self, reg: Reg) -> Option<Name> {
        self.names[reg.index()]
    }

    pub fn count(&self) -> u32 {
        self.lives.len() as u32
    }

    /// The cells that are in use just after a statement.
    pub fn live_after(&self, block: BlockId, statement: usize) -> impl Iterator<Item = u32> {
        let time = reading_time(self.starts[block.index()], statement) + 1;
        (0..self.count()).filter(move |&cell| self.lives[cell as usize].meets(time, time))
    }
}

/// `None` if more values are in use at once than a frame can hold.
pub fn allocate(body: &Body) -> Option<Cells> {
    let mut starts = vec![0];
    for block in &body.blocks {
        starts.push(reading_time(starts[starts.len() - 1], block.statements.len() + 1));
    }
    let mut lives = lives(body, &starts)?;
    let leaders = coalesce(body, &mut lives);
    let params = body.blocks[ENTRY.index()].params.iter().map(|param| leaders[param.index()]);
    let mut names: Vec<_> =
        (0..body.regs.count() as u32).map(|it| body.regs.name(Reg(it))).collect();
    let mut of_leader = vec![None; names.len()];
    names
        .iter()
        .zip(&leaders)
        .for_each(|(name, &leader)| of_leader[leader] = name.or(of_leader[leader]));
    names.iter_mut().zip(&leaders).for_each(|(name, &leader)| *name = name.or(of_leader[leader]));
    let mut cells = Cells { of_reg: vec![0; names.len()], names, lives: Vec::new(), starts };
    for leader in params.chain(0..body.regs.count()) {
        let life = std::mem::take(&mut lives[leader]);
        if life.0.is_empty() {
            continue;
        }
        let free = cells.lives.iter().position(|taken| !taken.overlaps(&life));
        let cell = free.unwrap_or(cells.lives.len());
        if cell == MOST_CELLS {
            return None;
        }
        cells.lives.resize(cells.lives.len().max(cell + 1), Life::default());
        cells.lives[cell].absorb(life);
        cells.of_reg[leader] = cell as u32;
    }
    cells.of_reg = leaders.iter().map(|&leader| cells.of_reg[leader]).collect();
    Some(cells)
}

/// A block and a time in it.
type Moment = (BlockId, u32);

/// Walks back from each use to the definition.
fn lives(body: &Body, starts: &[u32]) -> Option<Vec<Life>> {
    let mut births = vec![None; body.regs.count()];
    let mut uses = vec![Vec::new(); body.regs.count()];
    for &id in &body.cfg.order {
        let (block, start) = (&body.blocks[id.index()], starts[id.index()]);
        block.params.iter().for_each(|param| births[param.index()] = Some((id, start)));
        for (at, (statement, _)) in block.statements.iter().enumerate() {
            let time = reading_time(start, at);
            statement
                .trees()
                .iter()
                .for_each(|tree| tree.regs(&mut |r| uses[r.index()].push((id, time))));
            statement
                .result()
                .into_iter()
                .for_each(|reg| births[reg.index()] = Some((id, time + 1)));
        }
        let time = reading_time(start, block.statements.len());
        block
            .end
            .trees()
            .iter()
            .for_each(|tree| tree.regs(&mut |r| uses[r.index()].push((id, time))));
    }
    // For each block, until when the register in hand lives in it.
    let mut ends: Vec<Option<u32>> = vec![None; body.blocks.len()];
    let mut entering = vec![0; body.blocks.len()];
    let life = |(birth, mut work): (Option<Moment>, Vec<Moment>)| {
        let Some((home, born)) = birth else { return Some(Life::default()) };
        let mut blocks = vec![home];
        ends[home.index()] = Some(born);
        while let Some((block, time)) = work.pop() {
            if ends[block.index()].is_none() {
                entering[block.index()] += 1;
                if entering[block.index()] > MOST_CELLS {
                    return None;
                }
                blocks.push(block);
                work.extend(
                    body.cfg.preds(block).iter().map(|&pred| (pred, starts[pred.index() + 1] - 1)),
                );
            }
            ends[block.index()] = ends[block.index()].max(Some(time));
        }
        blocks.sort_unstable();
        let mut stretches: Vec<(u32, u32)> = Vec::new();
        for block in blocks {
            let start = if block == home { born } else { starts[block.index()] };
            let end = ends[block.index()].take().unwrap_or(start);
            match stretches.last_mut() {
                Some(last) if last.1 + 1 == start => last.1 = end,
                _ => stretches.push((start, end)),
            }
        }
        Some(Life(stretches.into_iter().collect()))
    };
    births.into_iter().zip(uses).map(life).collect()
}

/// Merges the two ends of each copy if it can, the hottest first. Returns each register's leader,
/// which has the life of its whole group.
fn coalesce(body: &Body, lives: &mut [Life]) -> Vec<usize> {
    let (mut copies, mut updates) = (Vec::new(), Vec::new());
    for &id in &body.cfg.order {
        let (block, runs) = (&body.blocks[id.index()], body.blocks[id.index()].runs);
        let mut pairs: Vec<(Reg, &Node)> = Vec::new();
        if let End::Jump(to, arguments) = &block.end {
            pairs.extend(
                body.blocks[to.index()]
                    .params
                    .iter()
                    .copied()
                    .zip(arguments.iter().map(|a| &a.node)),
            );
        }
        pairs.extend(block.statements.iter().filter_map(|(statement, _)| match statement {
            super::trees::Statement::Assign(reg, tree) => Some((*reg, &tree.node)),
            _ => None,
        }));
        // `x = x + y` is shorter than `z = x + y`, though by less than a copy.
        for (reg, node) in pairs {
            let operands = match node {
                Node::Reg(other) => {
                    copies.push((runs, reg, *other));
                    continue;
                }
                Node::Unary(_, a) => vec![a],
                Node::Binary(_, a, b) => vec![a, b],
                _ => continue,
            };
            updates.extend(operands.into_iter().filter_map(|operand| match operand.node {
                Node::Reg(other) => Some((runs, reg, other)),
                _ => None,
            }));
        }
    }
    let mut parents: Vec<usize> = (0..lives.len()).collect();
    for mut list in [copies, updates] {
        list.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, a, b) in list {
            let (a, b) = (leader(&mut parents, a.index()), leader(&mut parents, b.index()));
            if a != b && !lives[a].overlaps(&lives[b]) {
                let life = std::mem::take(&mut lives[b]);
                lives[a].absorb(life);
                parents[b] = a;
            }
        }
    }
    (0..parents.len()).map(|reg| leader(&mut parents, reg)).collect()
}

fn leader(parents: &mut [usize], mut reg: usize) -> usize {
    while parents[reg] != reg {
        parents[reg] = parents[parents[reg]];
        reg = parents[reg];
    }
    reg
}
