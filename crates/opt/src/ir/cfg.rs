//! The shape of a control-flow graph: order, dominators and loops.

use super::{BlockId, ENTRY, Few, Function};

/// Describes the blocks that the entry reaches.
pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<BlockId>,
    /// Each block before those that it dominates, and after its forward predecessors.
    pub tree_order: Vec<BlockId>,
    /// One entry an edge.
    preds: Vec<Few<BlockId>>,
    rank: Vec<u32>,
    idom: Vec<BlockId>,
    /// The stretch of `tree_order` that each block dominates.
    subtree: Vec<(u32, u32)>,
}

const UNREACHED: u32 = u32::MAX;

/// [`Cfg::order`] alone, which is much quicker to find. `on_edge` hears where each edge leads.
pub fn order_of(function: &Function, mut on_edge: impl FnMut(BlockId)) -> Vec<BlockId> {
    reverse_postorder(function.blocks.len(), successors(function), |_, to| on_edge(to))
}

fn successors(function: &Function) -> impl Fn(BlockId, usize) -> Option<BlockId> {
    |id, nth| function.block(id).exit.edges().get(nth).map(|edge| edge.to)
}

fn reverse_postorder(
    count: usize,
    successor: impl Fn(BlockId, usize) -> Option<BlockId>,
    mut on_edge: impl FnMut(BlockId, BlockId),
) -> Vec<BlockId> {
    let (mut seen, mut order) = (vec![false; count], Vec::with_capacity(count));
    let mut path = Vec::with_capacity(count);
    path.push((ENTRY, 0));
    seen[ENTRY.index()] = true;
    while let Some((block, nth)) = path.pop() {
        let Some(next) = successor(block, nth) else {
            order.push(block);
            continue;
        };
        path.push((block, nth + 1));
        on_edge(block, next);
        if !std::mem::replace(&mut seen[next.index()], true) {
            path.push((next, 0));
        }
    }
    order.reverse();
    order
}

impl Cfg {
    pub fn of(function: &Function) -> Cfg {
        Cfg::new(function.blocks.len(), successors(function))
    }

    /// `successor(block, n)` gives a block's successors in turn.
    pub fn new(count: usize, successor: impl Fn(BlockId, usize) -> Option<BlockId>) -> Cfg {
        let mut preds = vec![Few::new(); count];
        let order = reverse_postorder(count, successor, |from, to| preds[to.index()].push(from));
        let mut rank = vec![UNREACHED; count];
        for (position, block) in order.iter().enumerate() {
            rank[block.index()] = position as u32;
        }
        for list in &mut preds {
            list.sort_by_key(|pred| rank[pred.index()]);
        }
        let (idom, subtree) = (vec![ENTRY; count], vec![(UNREACHED, 0); count]);
        let mut cfg = Cfg { tree_order: order.clone(), order, preds, rank, idom, subtree };
        cfg.find_dominators();
        cfg.number_tree();
        cfg
    }

    /// The iteration of Cooper, Harvey and Kennedy.
    fn find_dominators(&mut self) {
        let mut known = vec![false; self.idom.len()];
        known[0] = true;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &self.order[1..] {
                // Latest first, so that a long chain of predecessors is climbed once.
                let preds = self.preds(block).iter().rev().filter(|pred| known[pred.index()]);
                let idom = preds.copied().reduce(|a, b| self.meet(a, b)).unwrap_or(ENTRY);
                changed |= !known[block.index()] || self.idom[block.index()] != idom;
                (self.idom[block.index()], known[block.index()]) = (idom, true);
            }
        }
    }

    fn meet(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            if self.rank(a) > self.rank(b) {
                a = self.idom(a);
            } else {
                b = self.idom(b);
            }
        }
        a
    }

    fn number_tree(&mut self) {
        let mut size = vec![1; self.idom.len()];
        for &block in self.order[1..].iter().rev() {
            size[self.idom(block).index()] += size[block.index()];
        }
        let mut next_free = vec![1; self.idom.len()];
        self.subtree[0] = (0, size[0]);
        for &block in &self.order[1..] {
            let parent = self.idom[block.index()].index();
            let start = next_free[parent];
            next_free[parent] += size[block.index()];
            next_free[block.index()] = start + 1;
            self.subtree[block.index()] = (start, start + size[block.index()]);
            self.tree_order[start as usize] = block;
        }
    }

    pub fn preds(&self, block: BlockId) -> &[BlockId] {
        &self.preds[block.index()]
    }

    /// How many blocks there were when this was worked out.
    pub fn len(&self) -> usize {
        self.rank.len()
    }

    pub fn reaches(&self, block: BlockId) -> bool {
        self.rank(block) != UNREACHED
    }

    /// The block's position in `order`.
    pub fn rank(&self, block: BlockId) -> u32 {
        self.rank[block.index()]
    }

    pub fn idom(&self, block: BlockId) -> BlockId {
        self.idom[block.index()]
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, end) = self.subtree[above.index()];
        (start..end).contains(&self.subtree[below.index()].0)
    }

    /// Whether `first` is `second` or comes before it in `tree_order`.
    pub fn visits_before(&self, first: BlockId, second: BlockId) -> bool {
        self.subtree[first.index()].0 <= self.subtree[second.index()].0
    }

    /// The predecessors whose edges close a natural loop at `header`.
    pub fn latches(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.preds(header).iter().copied().filter(move |&pred| self.dominates(header, pred))
    }

    /// The predecessors other than latches.
    pub fn entries(&self, header: BlockId) -> impl Iterator<Item = BlockId> {
        self.preds(header).iter().copied().filter(move |&pred| !self.dominates(header, pred))
    }
}

/// The natural loops, each named by its header.
pub struct Loops {
    /// Inner loops come before the loops round them.
    pub headers: Vec<BlockId>,
    innermost: Vec<Option<BlockId>>,
    parent: Vec<Option<BlockId>>,
    depth: Vec<u32>,
    height: Vec<u32>,
}

impl Loops {
    pub fn of(cfg: &Cfg) -> Loops {
        let count = cfg.rank.len();
        let (mut innermost, mut parent) = (vec![None; count], vec![None; count]);
        let mut headers = Vec::new();
        for &header in cfg.order.iter().rev() {
            let mut work: Vec<BlockId> = cfg.latches(header).collect();
            if work.is_empty() {
                continue;
            }
            headers.push(header);
            innermost[header.index()] = Some(header);
            while let Some(block) = work.pop() {
                let Some(mut outermost) = innermost[block.index()] else {
                    innermost[block.index()] = Some(header);
                    work.extend(cfg.preds(block));
                    continue;
                };
                while let Some(above) = parent[outermost.index()] {
                    outermost = above;
                }
                if outermost != header {
                    parent[outermost.index()] = Some(header);
                    work.extend(cfg.entries(outermost));
                }
            }
        }
        let mut depth = vec![0; count];
        for &header in headers.iter().rev() {
            let above: Option<BlockId> = parent[header.index()];
            depth[header.index()] = 1 + above.map_or(0, |above| depth[above.index()]);
        }
        let mut height = vec![0; count];
        for &header in &headers {
            if let Some(above) = parent[header.index()] {
                height[above.index()] = height[above.index()].max(height[header.index()] + 1);
            }
        }
        Loops { headers, innermost, parent, depth, height }
    }

    /// How many levels of loops lie inside this one.
    pub fn height(&self, header: BlockId) -> u32 {
        self.height[header.index()]
    }

    pub fn innermost_headers(&self) -> impl Iterator<Item = BlockId> {
        self.headers.iter().copied().filter(|&header| self.height(header) == 0)
    }

    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        self.innermost[block.index()]
    }

    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |header| self.depth[header.index()])
    }

    /// The loops that hold `block`, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost(block), |header| self.parent[header.index()])
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        self.around(block).any(|around| around == header)
    }

    /// The blocks of each loop in reverse postorder, by header.
    pub fn bodies(&self, cfg: &Cfg) -> Vec<Vec<BlockId>> {
        let mut bodies = vec![Vec::new(); self.innermost.len()];
        for &block in &cfg.order {
            self.around(block).for_each(|header| bodies[header.index()].push(block));
        }
        bodies
    }
}
