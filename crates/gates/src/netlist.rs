//! A chip as Nands and flip-flops, exactly as it is wired.

use std::ops::Range;

use hack_hdl::{Bits, BuiltIn, MemoryKind};

pub(crate) const WORD_BITS: usize = 16;
/// A narrower pin says little of which bits belong in one word.
pub(crate) const NARROWEST_BUS: usize = 4;

/// A wire, named after the node that drives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Net(pub u32);

impl Net {
    pub const FALSE: Net = Net(0);
    pub const TRUE: Net = Net(1);
    pub const CLOCK: Net = Net(2);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Node {
    /// A constant, the clock, or a bit of an IN pin.
    Given,
    Nand(Net, Net),
    /// Stands for a net that was needed before it was made.
    Wire(Net),
    FlipFlop(Net),
    /// An output bit of this block.
    Port(u32),
}

/// A pin or a register, lowest bit first.
#[derive(Clone, Debug)]
pub(crate) struct Bus<T> {
    pub name: String,
    pub bits: Vec<T>,
}

/// What is not made of gates.
#[derive(Clone, Debug)]
pub(crate) struct Block<T> {
    pub kind: BlockKind,
    /// The inputs that its outputs follow at once.
    pub prompt: Vec<T>,
    /// A memory's `in`, and then its `load`.
    pub clocked: Vec<T>,
    /// The nodes of its outputs.
    pub ports: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum BlockKind {
    Memory(&'static BuiltIn, MemoryKind),
    Keyboard,
    /// A part's input that is fed twice. Each feed sets its bits when it changes.
    Latest {
        at_first: u64,
        feeds: Vec<Bits>,
    },
}

/// It has no loop but through a flip-flop, or through the clocked inputs of a block.
pub(crate) struct Netlist {
    pub nodes: Vec<Node>,
    pub inputs: Vec<Bus<Net>>,
    pub outputs: Vec<Bus<Net>>,
    pub internals: Vec<Bus<Net>>,
    /// The flip-flops of the registers that scripts can name. These and the blocks are in the
    /// order of the text, depth first.
    pub registers: Vec<Bus<Net>>,
    pub blocks: Vec<Block<Net>>,
    /// If they were asked for, the wide pins of the parts at every level.
    pub buses: Option<Vec<Vec<Net>>>,
}

impl Default for Netlist {
    fn default() -> Self {
        let (inputs, outputs, internals, registers, blocks, buses) = Default::default();
        let nodes = vec![Node::Given; Net::CLOCK.index() + 1];
        Self { nodes, inputs, outputs, internals, registers, blocks, buses }
    }
}

impl Netlist {
    pub fn add(&mut self, node: Node) -> Net {
        self.nodes.push(node);
        Net(self.nodes.len() as u32 - 1)
    }

    pub fn add_many(&mut self, node: Node, count: usize) -> Vec<Net> {
        (0..count).map(|_| self.add(node)).collect()
    }

    pub fn keep_bus(&mut self, bus: &[Net]) {
        if let Some(buses) = self.buses.as_mut().filter(|_| bus.len() >= NARROWEST_BUS) {
            buses.push(bus.to_vec());
        }
    }

    /// Gives a wire or a flip-flop its source.
    pub fn connect(&mut self, net: Net, to: Net) {
        if let Node::Wire(source) | Node::FlipFlop(source) = &mut self.nodes[net.index()] {
            *source = to;
        }
    }

    /// Gives the block's outputs.
    pub fn add_block(&mut self, kind: BlockKind, inputs: [&[Net]; 2], width: usize) -> Vec<Net> {
        let [prompt, clocked] = inputs.map(<[Net]>::to_vec);
        let (port, ports) = (Node::Port(self.blocks.len() as u32), self.nodes.len());
        self.blocks.push(Block { kind, prompt, clocked, ports: ports..ports + width });
        self.add_many(port, width)
    }

    /// Calls `visit` on `root` and on all that it follows at once, each after its own inputs.
    /// `visit` must make a net `is_done`.
    pub fn walk<T: ?Sized>(
        &self,
        root: Net,
        state: &mut T,
        is_done: impl Fn(&T, Net) -> bool,
        mut visit: impl FnMut(&mut T, Net),
    ) {
        if is_done(state, root) {
            return;
        }
        let mut stack = vec![root];
        while let Some(&net) = stack.last() {
            let (height, is_open) = (stack.len(), |net: &Net| !is_done(state, *net));
            match self.nodes[net.index()] {
                Node::Nand(a, b) => stack.extend([b, a].into_iter().filter(is_open)),
                Node::Wire(source) => stack.extend(Some(source).filter(is_open)),
                Node::Port(block) => {
                    stack
                        .extend(self.blocks[block as usize].prompt.iter().copied().filter(is_open));
                }
                Node::Given | Node::FlipFlop(_) => {}
            }
            if stack.len() == height {
                stack.pop();
                if !is_done(state, net) {
                    visit(state, net);
                }
            }
        }
    }

    /// The most Nands that a change passes without a clock, on its way to an output or to be stored.
    pub fn longest_path(&self) -> u32 {
        const UNKNOWN: u32 = u32::MAX;
        let stored = self.nodes.iter().filter_map(|node| match node {
            Node::FlipFlop(input) => Some(input),
            _ => None,
        });
        let ends = (self.outputs.iter().flat_map(|pin| &pin.bits).chain(stored))
            .chain(self.blocks.iter().flat_map(|block| block.clocked.iter().chain(&block.prompt)));
        let mut depths = vec![UNKNOWN; self.nodes.len()];
        let measure = |depths: &mut [u32], net: Net| {
            depths[net.index()] = match self.nodes[net.index()] {
                Node::Nand(a, b) => depths[a.index()].max(depths[b.index()]) + 1,
                Node::Wire(source) => depths[source.index()],
                Node::Port(block) => {
                    let inputs = self.blocks[block as usize].prompt.iter();
                    inputs.map(|input| depths[input.index()]).max().unwrap_or(0)
                }
                Node::Given | Node::FlipFlop(_) => 0,
            }
        };
        let depth_of = |&end: &Net| {
            self.walk(end, &mut depths[..], |depths, net| depths[net.index()] != UNKNOWN, measure);
            depths[end.index()]
        };
        ends.map(depth_of).max().unwrap_or(0)
    }
}
