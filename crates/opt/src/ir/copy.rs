//! Copies blocks. That leaves SSA form, which `ssa::restore` brings back.

use rustc_hash::FxHashMap;

use super::{Block, BlockId, Edge, Exit, Function, Hint, Op, SiteId};

/// The copy of each block.
pub type Copies = FxHashMap<BlockId, BlockId>;

impl Function {
    /// The copies' edges lead to each other where the originals' do.
    pub fn copy_blocks(&mut self, blocks: &[BlockId]) -> Copies {
        let copies: Copies =
            blocks.iter().map(|&id| (id, self.add_block(self.block(id).clone()))).collect();
        for id in blocks {
            for edge in self.block_mut(copies[id]).exit.edges_mut() {
                edge.to = copies.get(&edge.to).copied().unwrap_or(edge.to);
            }
        }
        copies
    }

    /// Leads the edges from `blocks` to `old` to `new` instead.
    pub fn redirect(
        &mut self,
        blocks: impl IntoIterator<Item = BlockId>,
        old: BlockId,
        new: BlockId,
    ) {
        for id in blocks {
            let edges = self.block_mut(id).exit.edges_mut().iter_mut();
            edges.filter(|edge| edge.to == old).for_each(|edge| edge.to = new);
        }
    }

    /// An edge that does what `edge` does, and is known to be seldom taken.
    pub fn rarely(&mut self, edge: Edge, site: SiteId) -> Edge {
        let mut block = Block { exit: Exit::Jump(edge), exit_site: site, ..Block::default() };
        self.regs.emit(&mut block.insts, Op::Hint(Hint::Rare), site);
        Edge::bare(self.add_block(block))
    }

    /// Ends `id` with `exit`, which comes from `site`.
    pub fn close(&mut self, id: BlockId, exit: Exit, site: SiteId) {
        let block = self.block_mut(id);
        (block.exit, block.exit_site) = (exit, site);
    }

    /// Appends an instruction to `id` and returns its result.
    pub fn emit(&mut self, id: BlockId, op: Op, site: SiteId) -> super::Val {
        self.regs.emit(&mut self.blocks[id.index()].insts, op, site)
    }
}
