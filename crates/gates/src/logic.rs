//! A netlist with its constants folded, equal gates merged, and what nothing needs left out.

use crate::aig::{Aig, Literal};
use crate::netlist::{Block, Bus, Net, Netlist, Node};

pub(crate) struct Logic {
    pub aig: Aig,
    pub clock: Literal,
    pub inputs: Vec<Bus<Literal>>,
    pub outputs: Vec<Bus<Literal>>,
    pub internals: Vec<Bus<Literal>>,
    pub registers: Vec<Bus<Literal>>,
    /// In the order of their nodes.
    pub flip_flops: Vec<FlipFlop>,
    /// In the netlist's order. A block's ports come after its prompt inputs.
    pub blocks: Vec<Block<Literal>>,
    /// With the bits that something needs.
    pub buses: Vec<Vec<Option<Literal>>>,
}

#[derive(Clone, Copy)]
pub(crate) struct FlipFlop {
    pub output: Literal,
    pub input: Literal,
}

struct Lowering<'a> {
    netlist: &'a Netlist,
    aig: Aig,
    literals: Vec<Literal>,
    /// Those that have been met, with their inputs.
    flip_flops: Vec<(Literal, Net)>,
}

impl Logic {
    pub fn of(netlist: &Netlist) -> Logic {
        let mut aig = Aig::default();
        let clock = aig.leaf();
        Self::within(netlist, aig, clock, |aig, _, _| aig.leaf())
    }

    /// Adds `netlist` to the gates of `other`, whose IN pins it has too.
    pub fn beside(netlist: &Netlist, other: &Logic) -> Logic {
        Self::within(netlist, other.aig.clone(), other.clock, |aig, name, bit| {
            let same = other.inputs.iter().find(|pin| pin.name == name);
            same.map_or_else(|| aig.leaf(), |pin| pin.bits[bit])
        })
    }

    fn within(
        netlist: &Netlist,
        mut aig: Aig,
        clock: Literal,
        mut input: impl FnMut(&mut Aig, &str, usize) -> Literal,
    ) -> Logic {
        let mut literals = vec![Literal::NONE; netlist.nodes.len()];
        literals[..=Net::CLOCK.index()].copy_from_slice(&[Literal::FALSE, Literal::TRUE, clock]);
        for pin in &netlist.inputs {
            for (bit, net) in pin.bits.iter().enumerate() {
                literals[net.index()] = input(&mut aig, &pin.name, bit);
            }
        }
        let mut lowering = Lowering { netlist, aig, literals, flip_flops: Vec::new() };
        let [inputs, outputs, internals, registers] =
            [&netlist.inputs, &netlist.outputs, &netlist.internals, &netlist.registers].map(
                |all| {
                    let lower = |Bus { name, bits }: &Bus<Net>| Bus {
                        name: name.clone(),
                        bits: lowering.all(bits),
                    };
                    all.iter().map(lower).collect()
                },
            );
        let block = |Block { kind, prompt, clocked, ports }: &Block<Net>| {
            let first = lowering.lower(Net(ports.start as u32)).node();
            let (prompt, clocked) = (lowering.all(prompt), lowering.all(clocked));
            Block { kind: kind.clone(), prompt, clocked, ports: first..first + ports.len() }
        };
        let blocks = netlist.blocks.iter().map(block).collect();
        let mut flip_flops = Vec::new();
        while let Some(&(output, input)) = lowering.flip_flops.get(flip_flops.len()) {
            flip_flops.push(FlipFlop { output, input: lowering.lower(input) });
        }
        let known = |&net: &Net| {
            let source =
                if let Node::Wire(source) = netlist.nodes[net.index()] { source } else { net };
            Some(lowering.literals[source.index()]).filter(|&it| it != Literal::NONE)
        };
        let buses =
            netlist.buses.iter().flatten().map(|bus| bus.iter().map(known).collect()).collect();
        let aig = lowering.aig;
        Logic { aig, clock, inputs, outputs, internals, registers, flip_flops, blocks, buses }
    }

    pub fn output(&self, name: &str) -> Option<&[Literal]> {
        self.outputs.iter().find(|pin| pin.name == name).map(|pin| &pin.bits[..])
    }

    /// Whether its outputs may follow from more than its IN pins as they are now.
    pub fn has_state(&self) -> bool {
        let reads_clock = self.aig.gates().any(|(_, it)| it[0].node() == self.clock.node())
            || self
                .outputs
                .iter()
                .flat_map(|pin| &pin.bits)
                .any(|it| it.node() == self.clock.node());
        reads_clock || !self.flip_flops.is_empty() || !self.blocks.is_empty()
    }
}

impl Lowering<'_> {
    fn all(&mut self, nets: &[Net]) -> Vec<Literal> {
        nets.iter().map(|&net| self.lower(net)).collect()
    }

    fn lower(&mut self, net: Net) -> Literal {
        let is_done = |this: &Self, net: Net| this.literals[net.index()] != Literal::NONE;
        self.netlist.walk(net, self, is_done, Self::visit);
        self.literals[net.index()]
    }

    fn visit(&mut self, net: Net) {
        let literals = &mut self.literals;
        match self.netlist.nodes[net.index()] {
            Node::Nand(a, b) => {
                literals[net.index()] = !self.aig.and(literals[a.index()], literals[b.index()]);
            }
            Node::Wire(source) => literals[net.index()] = literals[source.index()],
            Node::FlipFlop(input) => {
                literals[net.index()] = self.aig.leaf();
                self.flip_flops.push((literals[net.index()], input));
            }
            Node::Port(block) => {
                let ports = self.netlist.blocks[block as usize].ports.clone();
                literals[ports].fill_with(|| self.aig.leaf());
            }
            Node::Given => unreachable!("these are lowered first"),
        }
    }
}
