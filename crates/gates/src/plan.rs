//! How to expand each chip of a design, bit by bit, and how large that will be.

use hack_hdl::{Bits, Body, BuiltIn, Chip, ChipId, Feed, Function, Library, MemoryKind};
use hack_hdl::{Part, Pin, Source, Target};
use hack_source::Span;
use rustc_hash::FxHashMap;

use crate::built_in;
use crate::netlist::{BlockKind, Net, Netlist, Node};

/// A bit in a chip's frame, which holds the constants, the clock, its inputs, its outputs, its
/// internal pins, and then its contested pins.
pub(crate) type Place = u32;

/// The place of the first input. Those before it hold the nets of their own numbers.
pub(crate) const FIRST_INPUT: Place = Net::CLOCK.0 + 1;

#[derive(Default)]
pub(crate) struct Plan {
    pub input_widths: Vec<u8>,
    pub output_widths: Vec<u8>,
    pub first_output: Place,
    pub places: Place,
    pub making: Making,
    pub size: Size,
}

pub(crate) enum Making {
    BuiltIn(&'static BuiltIn),
    RamOfGates,
    Parts {
        steps: Vec<Step>,
        /// The places that are read before the step that drives them.
        early: Vec<Place>,
    },
}

impl Default for Making {
    fn default() -> Self {
        Making::Parts { steps: Vec::new(), early: Vec::new() }
    }
}

pub(crate) struct Step {
    pub chip: ChipId,
    pub contests: Vec<Contest>,
    pub inputs: Vec<Place>,
    /// A bit of the part's outputs, and where it goes.
    pub outputs: Vec<(u32, Place)>,
}

/// An input of a part that is fed twice.
pub(crate) struct Contest {
    pub kind: BlockKind,
    pub sources: Vec<Place>,
    pub result: std::ops::Range<Place>,
}

/// Of a chip with its parts at every level. The counts stop at their type's limit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub nands: u64,
    pub flip_flops: u64,
    pub built_in_parts: u64,
    /// Built-in memories and keyboards.
    pub blocks: u64,
    /// Nands and flip-flops, with all else that takes as much room.
    pub gates: u64,
    /// The words of built-in memories, which are among `gates`.
    pub words: u64,
    /// The bits that expansion passes from chips to their parts and back.
    pub pins: u64,
    /// The first place at which a pin is fed twice.
    pub contest: Option<Span>,
}

impl Size {
    fn add(&mut self, other: &Size) {
        self.nands = self.nands.saturating_add(other.nands);
        self.flip_flops = self.flip_flops.saturating_add(other.flip_flops);
        self.built_in_parts = self.built_in_parts.saturating_add(other.built_in_parts);
        self.blocks = self.blocks.saturating_add(other.blocks);
        self.gates = self.gates.saturating_add(other.gates);
        self.words = self.words.saturating_add(other.words);
        self.pins = self.pins.saturating_add(other.pins);
        self.contest = self.contest.or(other.contest);
    }
}

/// The place of each pin's first bit, and then the place after the last.
fn starts<'a>(first: Place, pins: impl IntoIterator<Item = &'a Pin>) -> Vec<Place> {
    let mut starts = vec![first];
    pins.into_iter().for_each(|pin| starts.push(starts[starts.len() - 1] + Place::from(pin.width)));
    starts
}

fn places(starts: &[Place], bits: Bits) -> std::ops::Range<Place> {
    let first = starts[bits.pin] + Place::from(bits.low);
    first..first + Place::from(bits.width)
}

impl Plan {
    fn of_pins(chip: &Chip) -> Plan {
        let [input_widths, output_widths] = [&chip.inputs, &chip.outputs]
            .map(|pins| Vec::from_iter(pins.iter().map(|it| it.width)));
        let bits = |widths: &[u8]| widths.iter().copied().map(Place::from).sum::<Place>();
        let first_output = FIRST_INPUT + bits(&input_widths);
        let places = first_output + bits(&output_widths);
        Plan { input_widths, output_widths, first_output, places, ..Plan::default() }
    }

    /// Its size is found by building one.
    pub fn of_built_in(chip: &Chip, built_in: &'static BuiltIn, makes_ram_of_gates: bool) -> Plan {
        let (mut plan, mut netlist) = (Plan::of_pins(chip), Netlist::default());
        let inputs = vec![Net::FALSE; (plan.first_output - FIRST_INPUT) as usize];
        plan.making = if makes_ram_of_gates && built_in.function == Function::Words(MemoryKind::Ram)
        {
            built_in::build_ram(&mut netlist, &inputs);
            Making::RamOfGates
        } else {
            built_in::build(&mut netlist, built_in, &inputs);
            Making::BuiltIn(built_in)
        };
        let count = |is: fn(&&Node) -> bool| netlist.nodes.iter().filter(is).count() as u64;
        let words: u64 = netlist.blocks.iter().map(|block| 1 << block.prompt.len()).sum();
        plan.size = Size {
            nands: count(|node| matches!(node, Node::Nand(..))),
            flip_flops: count(|node| matches!(node, Node::FlipFlop(_))),
            built_in_parts: u64::from(!matches!(built_in.name, "Nand" | "DFF") && words == 0),
            blocks: netlist.blocks.len() as u64,
            gates: count(|node| !matches!(node, Node::Given)) + words,
            words,
            pins: plan.places.into(),
            contest: None,
        };
        plan
    }

    /// `plans` has those of the parts.
    pub fn of_parts(
        chip: &Chip,
        parts: &[Part],
        library: &Library,
        plans: &FxHashMap<ChipId, Plan>,
    ) -> Plan {
        let mut plan = Plan::of_pins(chip);
        let frame = Frame {
            inputs: starts(FIRST_INPUT, &chip.inputs),
            outputs: starts(plan.first_output, &chip.outputs),
            internals: starts(plan.places, &chip.internals),
        };
        plan.places = frame.internals[chip.internals.len()];
        let (mut steps, mut early) = (Vec::new(), Vec::new());
        let mut is_known = vec![false; chip.internals.len()];
        for part in parts {
            for feed in &part.feeds {
                if let Source::Internal(pin) = feed.from
                    && !std::mem::replace(&mut is_known[pin], true)
                {
                    early.extend(frame.internal(pin));
                }
            }
            let kind = &library[part.chip];
            let (contests, inputs) = plan.feed(part, kind, &frame);
            let (bits, mut outputs) = (starts(0, &kind.outputs), Vec::new());
            for drive in &part.drives {
                let to = match drive.to {
                    Target::Output(to) => places(&frame.outputs, to),
                    Target::Internal(pin) => {
                        is_known[pin] = true;
                        frame.internal(pin)
                    }
                };
                outputs.extend(places(&bits, drive.from).zip(to));
            }
            plan.size.add(&plans[&part.chip].size);
            steps.push(Step { chip: part.chip, contests, inputs, outputs });
        }
        let passed = steps.iter().map(|step| step.outputs.len() as u64).sum::<u64>();
        let own = Size {
            gates: early.len() as u64,
            pins: u64::from(plan.places) + passed,
            ..Size::default()
        };
        plan.size.add(&own);
        Plan { making: Making::Parts { steps, early }, ..plan }
    }

    /// The place that feeds each bit of the part's inputs.
    fn feed(&mut self, part: &Part, kind: &Chip, frame: &Frame) -> (Vec<Contest>, Vec<Place>) {
        let bits = starts(0, &kind.inputs);
        let mut inputs = vec![Net::FALSE.0; bits[kind.inputs.len()] as usize];
        let (constants, signals): (Vec<&Feed>, Vec<&Feed>) =
            part.feeds.iter().partition(|feed| matches!(feed.from, Source::Constant(_)));
        let mut contested: Vec<&Feed> = Vec::new();
        for (number, feed) in constants.iter().chain(&signals).enumerate() {
            for (to, from) in places(&bits, feed.to).zip(frame.sources(feed)) {
                let old = std::mem::replace(&mut inputs[to as usize], from);
                let is_contested = number >= constants.len() && old != from && old != Net::FALSE.0;
                if is_contested && contested.iter().all(|it| it.to.pin != feed.to.pin) {
                    contested.push(feed);
                }
            }
        }
        let mut contests = Vec::new();
        for first in contested {
            let (pin, width) = (first.to.pin, kind.inputs[first.to.pin].width);
            let at_first = constants.iter().filter(|it| it.to.pin == pin).fold(0, |bits, it| {
                let is_set = it.from == Source::Constant(true);
                if is_set { bits | it.to.mask() } else { bits & !it.to.mask() }
            });
            let rivals = signals.iter().filter(|it| it.to.pin == pin);
            let sources = Vec::from_iter(rivals.clone().flat_map(|it| frame.sources(it)));
            let result = self.places..self.places + Place::from(width);
            inputs.splice(bits[pin] as usize..bits[pin + 1] as usize, result.clone());
            self.places = result.end;
            let gates = 8 * (sources.len() + result.len()) as u64;
            self.size.add(&Size { gates, contest: Some(first.span), ..Size::default() });
            let kind = BlockKind::Latest { at_first, feeds: rivals.map(|it| it.to).collect() };
            contests.push(Contest { kind, sources, result });
        }
        (contests, inputs)
    }

    /// For a chip that is known to do what `original` does, which has the same pins.
    pub fn of_stand_in(
        id: ChipId,
        original: ChipId,
        library: &Library,
        plans: &FxHashMap<ChipId, Plan>,
    ) -> Plan {
        let (chip, other, span) = (&library[id], &library[original], Span::default());
        let pairs = |ours: &[Pin], theirs: &[Pin]| -> Vec<[Bits; 2]> {
            let pair = |(at, pin): (usize, &Pin)| {
                let other = theirs.iter().position(|it| it.name == pin.name)?;
                Some([at, other].map(|at| Bits { pin: at, low: 0, width: pin.width }))
            };
            ours.iter().enumerate().filter_map(pair).collect()
        };
        let feeds = pairs(&chip.inputs, &other.inputs).into_iter();
        let drives = pairs(&chip.outputs, &other.outputs).into_iter();
        let part = Part {
            chip: original,
            span,
            feeds: feeds.map(|[ours, to]| Feed { to, from: Source::Input(ours), span }).collect(),
            drives: drives
                .map(|[ours, from]| hack_hdl::Drive { from, to: Target::Output(ours), span })
                .collect(),
        };
        let (inputs, outputs, body) =
            (chip.inputs.clone(), chip.outputs.clone(), Body::Parts(Vec::new()));
        Plan::of_parts(&Chip { inputs, outputs, body, ..other.clone() }, &[part], library, plans)
    }
}

/// Where a chip's pins start.
struct Frame {
    inputs: Vec<Place>,
    outputs: Vec<Place>,
    internals: Vec<Place>,
}

impl Frame {
    fn internal(&self, pin: usize) -> std::ops::Range<Place> {
        self.internals[pin]..self.internals[pin + 1]
    }

    /// One for each bit that is fed.
    fn sources(&self, feed: &Feed) -> impl Iterator<Item = Place> + use<> {
        let (first, step) = match feed.from {
            Source::Constant(value) => (value.into(), 0),
            Source::Clock => (Net::CLOCK.0, 0),
            Source::Input(bits) => (places(&self.inputs, bits).start, 1),
            Source::Internal(pin) => (self.internals[pin], 1),
        };
        (0..Place::from(feed.to.width)).map(move |bit| first + bit * step)
    }
}
