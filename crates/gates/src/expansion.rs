//! Carries out the plans of a design.

use hack_hdl::{Chip, ChipId, Function, Pin};
use rustc_hash::FxHashMap;

use crate::built_in;
use crate::netlist::{Bus, Net, Netlist, Node};
use crate::plan::{FIRST_INPUT, Making, Plan, Step};

struct Expansion<'a> {
    plans: &'a FxHashMap<ChipId, Plan>,
    netlist: Netlist,
    /// The frames of the chips that are being expanded, the innermost last.
    frames: Vec<Net>,
}

const FIXED: [Net; FIRST_INPUT as usize] = [Net::FALSE, Net::TRUE, Net::CLOCK];

pub(crate) fn expand(
    chip: &Chip,
    plan: &Plan,
    plans: &FxHashMap<ChipId, Plan>,
    keeps_buses: bool,
) -> Netlist {
    let mut netlist = Netlist { buses: keeps_buses.then(Vec::new), ..Netlist::default() };
    netlist.nodes.reserve(plan.size.gates as usize);
    let inputs = netlist.add_many(Node::Given, (plan.first_output - FIRST_INPUT) as usize);
    let frames = [&FIXED, &inputs[..]].concat();
    let mut expansion = Expansion { plans, netlist, frames };
    expansion.chip(plan, 0);
    let mut nets = expansion.frames.into_iter().skip(FIXED.len());
    let [inputs, outputs, internals] = [&chip.inputs, &chip.outputs, &chip.internals].map(|pins| {
        let bus = |pin: &Pin| Bus {
            name: pin.name.clone(),
            bits: nets.by_ref().take(pin.width.into()).collect(),
        };
        pins.iter().map(bus).collect()
    });
    Netlist { inputs, outputs, internals, ..expansion.netlist }
}

impl Expansion<'_> {
    /// The frame at `base` is filled as far as the inputs, and this fills the rest.
    fn chip(&mut self, plan: &Plan, base: usize) {
        let inputs = &self.frames[base + FIXED.len()..];
        match (&plan.making, inputs) {
            // Most of a large design, which would otherwise allocate for each gate.
            (Making::BuiltIn(chip), &[a, b]) if chip.function == Function::Nand => {
                self.frames.push(self.netlist.add(Node::Nand(a, b)));
            }
            (Making::BuiltIn(chip), _) => {
                let outputs = built_in::build(&mut self.netlist, chip, inputs);
                self.frames.extend(outputs);
            }
            (Making::RamOfGates, _) => {
                let outputs = built_in::build_ram(&mut self.netlist, inputs);
                self.frames.extend(outputs);
            }
            (Making::Parts { steps, early }, _) => {
                self.frames.resize(base + plan.places as usize, Net::FALSE);
                for place in early.iter().cloned().flatten() {
                    self.frames[base + place as usize] = self.netlist.add(Node::Wire(Net::FALSE));
                }
                steps.iter().for_each(|step| self.step(step, base));
            }
        }
        if self.netlist.buses.is_some() {
            self.keep_buses(plan, base);
        }
    }

    fn step(&mut self, step: &Step, base: usize) {
        for contest in &step.contests {
            let sources = contest
                .sources
                .iter()
                .flat_map(|run| run.bits())
                .map(|(from, _)| self.frames[base + from]);
            let (kind, sources) = (contest.kind.clone(), Vec::from_iter(sources));
            let result = self.netlist.add_block(kind, [&sources, &[]], contest.result.len());
            self.frames[base + contest.result.start as usize..][..result.len()]
                .copy_from_slice(&result);
        }
        let (plan, inner) = (&self.plans[&step.chip], self.frames.len());
        self.frames.extend(FIXED);
        self.frames.resize(inner + plan.first_output as usize, Net::FALSE);
        for (from, to) in step.inputs.iter().flat_map(|run| run.bits()) {
            self.frames[inner + to] = self.frames[base + from];
        }
        self.chip(plan, inner);
        for (from, to) in step.outputs.iter().flat_map(|run| run.bits()) {
            let net = self.frames[inner + from];
            match &mut self.frames[base + to] {
                unread @ &mut Net::FALSE => *unread = net,
                &mut wire => self.netlist.connect(wire, net),
            }
        }
        self.frames.truncate(inner);
    }

    fn keep_buses(&mut self, plan: &Plan, base: usize) {
        let mut nets = &self.frames[base + FIXED.len()..];
        for &width in plan.input_widths.iter().chain(&plan.output_widths) {
            let (bus, rest) = nets.split_at(width.into());
            self.netlist.keep_bus(bus);
            nets = rest;
        }
    }
}
