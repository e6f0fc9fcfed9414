//! Picks the cells that arrive at each tree in registers. Every store also goes to RAM, so any
//! choice is right; a good one spares the wait for a load that closely follows a store.

use rustc_hash::FxHashMap;

use super::region::Region;
use super::tree::{Body, Op, RamAccess};

const MOST_CELLS: usize = 6;
const LEAST_SCORE: f32 = 0.1;
/// A store counts for half after this many cycles, and so does a load that far off.
const HALF_LIFE: f32 = 60.0;
const ROUNDS: usize = 6;

/// A likelihood for each cell.
type Odds = FxHashMap<u16, f32>;

struct Edge {
    from: usize,
    to: usize,
    chance: f32,
    /// What is left of a likelihood after the length of this path.
    fade: f32,
    stored: Vec<u16>,
    /// The cells whose values at the head no longer matter to what follows.
    touched: Vec<u16>,
}

/// For each tree, its cells in the order of its parameters.
pub(super) fn choose(region: &Region) -> Vec<Vec<u16>> {
    let count = region.trees.len();
    let (mut loads, mut edges) = (vec![Odds::default(); count], Vec::new());
    for (from, tree) in region.trees.iter().enumerate() {
        let mut survey = Survey { region, from, loads: &mut loads[from], edges: &mut edges };
        survey.body(&tree.body, Vec::new(), Vec::new());
    }
    let flow = |edge: &Edge| region.weights[edge.from] * edge.chance;
    let mut inflow = vec![f32::EPSILON; count];
    for edge in &edges {
        inflow[edge.to] += flow(edge);
    }

    // How likely each cell is to be read soon after a head, and to be written soon before it.
    let (mut needed, mut fresh) = (loads.clone(), vec![Odds::default(); count]);
    for _ in 0..ROUNDS {
        let (mut next_needed, mut next_fresh) = (loads.clone(), vec![Odds::default(); count]);
        for edge in &edges {
            let untouched = needed[edge.to].iter().filter(|(cell, _)| !edge.touched.contains(cell));
            for (&cell, odds) in untouched {
                add(&mut next_needed[edge.from], cell, odds * edge.chance * edge.fade);
            }
            let share = flow(edge) / inflow[edge.to];
            let older = fresh[edge.from].iter().filter(|(cell, _)| !edge.stored.contains(cell));
            for (&cell, odds) in older {
                add(&mut next_fresh[edge.to], cell, odds * share * edge.fade);
            }
            for &cell in &edge.stored {
                add(&mut next_fresh[edge.to], cell, share);
            }
        }
        (needed, fresh) = (next_needed, next_fresh);
    }
    needed.iter().zip(&fresh).map(|(needed, fresh)| best_cells(needed, fresh)).collect()
}

fn add(odds: &mut Odds, cell: u16, amount: f32) {
    if amount > 0.01 {
        *odds.entry(cell).or_default() += amount;
    }
}

fn best_cells(needed: &Odds, fresh: &Odds) -> Vec<u16> {
    let mut scored: Vec<(f32, u16)> = (needed.iter())
        .filter_map(|(&cell, need)| Some((need * fresh.get(&cell)?, cell)))
        .filter(|&(score, _)| score >= LEAST_SCORE)
        .collect();
    scored.sort_by(|x, y| y.0.total_cmp(&x.0).then(x.1.cmp(&y.1)));
    scored.into_iter().take(MOST_CELLS).map(|(_, cell)| cell).collect()
}

struct Survey<'a> {
    region: &'a Region,
    from: usize,
    loads: &'a mut Odds,
    edges: &'a mut Vec<Edge>,
}

impl Survey<'_> {
    fn body(&mut self, body: &Body, mut stored: Vec<u16>, mut touched: Vec<u16>) {
        let mut chance = body.chance;
        for op in &body.ops {
            match *op {
                Op::Load { place: RamAccess::Cell(cell), .. } if !touched.contains(&cell) => {
                    add(self.loads, cell, chance);
                    touched.push(cell);
                }
                Op::Store { place: RamAccess::Cell(cell), .. } if !stored.contains(&cell) => {
                    stored.push(cell);
                    touched.push(cell);
                }
                Op::Branch { ref side, .. } => {
                    self.body(side, stored.clone(), touched.clone());
                    chance -= side.chance;
                }
                _ => {}
            }
        }
        if let Some(to) = self.region.successor(body.end) {
            let fade = 0.5f32.powf(body.exit.cycles as f32 / HALF_LIFE);
            let (from, chance) = (self.from, body.chance_of_end);
            self.edges.push(Edge { from, to, chance, fade, stored, touched });
        }
    }
}
