//! How to expand each chip of a design, and how large that will be. A plan itself takes room only
//! for each connection, however wide the pins are.

use std::ops::Range;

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
        early: Vec<Range<Place>>,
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
    /// Into the part's frame, in this order. The rest of its inputs are 0.
    pub inputs: Vec<Run>,
    /// Out of the part's frame.
    pub outputs: Vec<Run>,
}

/// Some adjacent bits that go from one frame to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Run {
    to: Place,
    from: Place,
    width: u8,
}

impl Run {
    fn new(from: Place, to: Range<Place>) -> Run {
        Run { to: to.start, from, width: to.len() as u8 }
    }

    /// Each bit's place in the one frame and in the other. A constant fills any width.
    pub fn bits(self) -> impl Iterator<Item = (usize, usize)> {
        let (from, to, step) =
            (self.from as usize, self.to as usize, usize::from(self.from >= FIRST_INPUT));
        (0..self.width.into()).map(move |bit| (from + bit * step, to + bit))
    }
}

/// An input of a part that is fed twice.
pub(crate) struct Contest {
    pub kind: BlockKind,
    pub sources: Vec<Run>,
    pub result: Range<Place>,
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

fn places(starts: &[Place], bits: Bits) -> Range<Place> {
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
                    early.push(frame.internal(pin));
                }
            }
            let kind = &library[part.chip];
            let (contests, inputs) = plan.feed(part, kind, &frame);
            let (bits, mut outputs) =
                (starts(plans[&part.chip].first_output, &kind.outputs), Vec::new());
            for drive in &part.drives {
                let to = match drive.to {
                    Target::Output(to) => places(&frame.outputs, to),
                    Target::Internal(pin) => {
                        is_known[pin] = true;
                        frame.internal(pin)
                    }
                };
                outputs.push(Run::new(places(&bits, drive.from).start, to));
            }
            plan.size.add(&plans[&part.chip].size);
            steps.push(Step { chip: part.chip, contests, inputs, outputs });
        }
        let runs = steps.iter().flat_map(|step| step.inputs.iter().chain(&step.outputs));
        let passed = runs.map(|run| u64::from(run.width)).sum::<u64>();
        let own = Size {
            gates: early.iter().map(|it| it.len() as u64).sum(),
            pins: u64::from(plan.places) + passed,
            ..Size::default()
        };
        plan.size.add(&own);
        Plan { making: Making::Parts { steps, early }, ..plan }
    }

    fn feed(&mut self, part: &Part, kind: &Chip, frame: &Frame) -> (Vec<Contest>, Vec<Run>) {
        let bits = starts(FIRST_INPUT, &kind.inputs);
        let run = |feed: &Feed| Run::new(frame.source(feed), places(&bits, feed.to));
        let (constants, mut signals): (Vec<&Feed>, Vec<&Feed>) =
            part.feeds.iter().partition(|feed| matches!(feed.from, Source::Constant(_)));
        signals.sort_by_key(|feed| run(feed));
        signals.dedup_by_key(|feed| run(feed));
        let mut ones = vec![0; kind.inputs.len()];
        for Feed { to, from, .. } in &constants {
            let is_set = *from == Source::Constant(true);
            ones[to.pin] =
                if is_set { ones[to.pin] | to.mask() } else { ones[to.pin] & !to.mask() };
        }
        let mut inputs = Vec::from_iter(constants.iter().chain(&signals).map(|it| run(it)));
        let mut contests = Vec::new();
        // A signal starts at 0, so it has nothing to fear from `false`.
        for rivals in signals.chunk_by(|a, b| a.to.pin == b.to.pin) {
            let pin = rivals[0].to.pin;
            let mut taken = ones[pin];
            let clash = rivals.iter().find(|it| {
                let before = taken;
                taken |= it.to.mask();
                before & it.to.mask() != 0
            });
            let Some(clash) = clash else { continue };
            let result = self.places..self.places + Place::from(kind.inputs[pin].width);
            inputs.push(Run::new(result.start, bits[pin]..bits[pin + 1]));
            self.places = result.end;
            let sources = Vec::from_iter(rivals.iter().map(|it| run(it)));
            let gates = 8 * sources.iter().map(|it| u64::from(it.width)).sum::<u64>()
                + 8 * result.len() as u64;
            self.size.add(&Size { gates, contest: Some(clash.span), ..Size::default() });
            let feeds = rivals.iter().map(|it| it.to).collect();
            contests.push(Contest {
                kind: BlockKind::Latest { at_first: ones[pin], feeds },
                sources,
                result,
            });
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
    fn internal(&self, pin: usize) -> Range<Place> {
        self.internals[pin]..self.internals[pin + 1]
    }

    fn source(&self, feed: &Feed) -> Place {
        match feed.from {
            Source::Constant(value) => value.into(),
            Source::Clock => Net::CLOCK.0,
            Source::Input(bits) => places(&self.inputs, bits).start,
            Source::Internal(pin) => self.internals[pin],
        }
    }
}
