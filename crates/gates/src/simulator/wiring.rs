//! Who must hear of a change in each node.

use crate::logic::Logic;

/// What running does not change.
pub(super) struct Wiring {
    pub logic: Logic,
    /// Node `n` is heard by `listeners[starts[n]..starts[n + 1]]`: gates, the first ports of blocks,
    /// and from `first_latch` on the flip-flops.
    pub starts: Vec<u32>,
    pub listeners: Vec<u32>,
    pub first_latch: usize,
    /// The blocks by their first ports.
    pub by_port: Vec<(usize, usize)>,
}

impl Wiring {
    pub fn new(mut logic: Logic) -> Self {
        logic.aig.finish();
        let first_latch = logic.aig.len().next_multiple_of(u64::BITS as usize);
        let of_gates = logic.aig.gates().flat_map(|(gate, operands)| operands.map(|it| (it, gate)));
        let of_blocks = (logic.blocks.iter())
            .flat_map(|block| block.prompt.iter().map(|&input| (input, block.ports.start)));
        let of_latches = logic.flip_flops.iter().map(|it| it.input).zip(first_latch..);
        let edges = of_gates.chain(of_blocks).chain(of_latches);

        // Each start is first the end of its list, and comes down as the list is filled.
        let mut starts = vec![0; logic.aig.len() + 1];
        edges.clone().for_each(|(source, _)| starts[source.node()] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut listeners = vec![0; total as usize];
        edges.for_each(|(source, listener)| {
            starts[source.node()] -= 1;
            listeners[starts[source.node()] as usize] = listener as u32;
        });
        let mut by_port = Vec::from_iter(logic.blocks.iter().map(|it| it.ports.start).zip(0..));
        by_port.sort_unstable();
        Self { logic, starts, listeners, first_latch, by_port }
    }
}
