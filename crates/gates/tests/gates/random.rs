//! Seeded chips of random parts, with what the model says that they do.

use hack_gates::WordCircuit;
use hack_hdl::Library;
use hack_machine::Engine;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::model::{Stored, value};
use crate::{Chips, mask, seeds};

const KINDS: &str = "Nand Nand Nand Nand Nand Not And Or Xor Mux DMux DMux8Way Or8Way HalfAdder \
    FullAdder Not16 And16 Or16 Xor16 Mux16 Mux16 Mux4Way16 Add16 Add16 Inc16 ALU DFF DFF Bit Register PC RAM8";
const CYCLES: usize = 100;

/// Some bits of an IN pin or of a part's output. Owner 0 is the chip itself.
#[derive(Clone, Copy)]
struct Tap {
    owner: usize,
    pin: usize,
    low: usize,
    width: usize,
}

#[derive(Clone, Copy)]
enum Feed {
    Constant(bool, usize),
    From(Tap),
}

/// A name, a width, and whether it is clocked.
type Pin = (String, usize, bool);

struct Part {
    kind: &'static str,
    inputs: Vec<Pin>,
    outputs: Vec<Pin>,
    /// For each input, from its lowest bits up.
    feeds: Vec<Vec<Feed>>,
}

pub struct RandomChip {
    pub name: String,
    pub chips: Chips,
    /// The inputs of each cycle, and the outputs at its tick.
    pub cycles: Vec<(Vec<u64>, Vec<u64>)>,
}

/// Mostly whole pins of a fitting width, as people wire them, and else any pieces.
fn feeds(width: usize, sources: &[Part], random: &mut StdRng) -> Vec<Feed> {
    let pins = sources.iter().enumerate().flat_map(|(owner, part)| {
        part.outputs.iter().enumerate().map(move |(pin, it)| Tap {
            owner,
            pin,
            low: 0,
            width: it.1,
        })
    });
    let (pins, mut feeds, mut left) = (Vec::from_iter(pins), Vec::new(), width);
    while left > 0 {
        let wanted = if random.random_bool(0.75) { left } else { random.random_range(1..=left) };
        let wide = Vec::from_iter(pins.iter().filter(|it| it.width >= wanted));
        let recent = if random.random_bool(0.5) { wide.len().saturating_sub(4) } else { 0 };
        feeds.push(match wide[recent..].choose(random) {
            Some(&&pin) if random.random_bool(0.93) => Feed::From(Tap {
                low: random.random_range(0..=pin.width - wanted),
                width: wanted,
                ..pin
            }),
            _ => Feed::Constant(random.random(), wanted),
        });
        left -= wanted;
    }
    feeds
}

fn range(name: &str, low: usize, width: usize) -> String {
    format!("{name}[{low}..{}]", low + width - 1)
}

fn text(name: &str, parts: &[Part], outputs: &[Tap], random: &mut StdRng) -> String {
    let mut connections = vec![Vec::new(); parts.len()];
    let drive =
        |Tap { owner, pin, low, width }: Tap| range(&parts[owner].outputs[pin].0, low, width);
    let mut wires = 0..;
    for (at, part) in parts.iter().enumerate() {
        for (pin, feeds) in part.inputs.iter().zip(&part.feeds) {
            let mut low = 0;
            for &feed in feeds {
                let (source, width) = match feed {
                    Feed::Constant(value, width) => (value.to_string(), width),
                    Feed::From(tap @ Tap { owner: 0, .. }) => (drive(tap), tap.width),
                    Feed::From(tap) => {
                        let wire = format!("w{}", wires.next().unwrap());
                        connections[tap.owner].push(format!("{}={wire}", drive(tap)));
                        (wire, tap.width)
                    }
                };
                connections[at].push(format!("{}={source}", range(&pin.0, low, width)));
                low += width;
            }
        }
    }
    (0..)
        .zip(outputs)
        .for_each(|(at, &tap)| connections[tap.owner].push(format!("{}=o{at}", drive(tap))));
    let lines = parts
        .iter()
        .zip(connections)
        .map(|(part, it)| format!("  {}({});\n", part.kind, it.join(", ")));
    let mut lines = Vec::from_iter(lines.skip(1));
    lines.shuffle(random);
    let inputs =
        Vec::from_iter(parts[0].outputs.iter().map(|(name, width, _)| format!("{name}[{width}]")));
    let outputs =
        Vec::from_iter((0..).zip(outputs).map(|(at, tap)| format!("o{at}[{}]", tap.width)));
    format!(
        "CHIP {name} {{ IN {}; OUT {}; PARTS:\n{}}}",
        inputs.join(", "),
        outputs.join(", "),
        lines.concat()
    )
}

fn play(parts: &[Part], outputs: &[Tap], random: &mut StdRng) -> Vec<(Vec<u64>, Vec<u64>)> {
    let mut stored = vec![Stored::default(); parts.len()];
    let mut values = Vec::from_iter(parts.iter().map(|part| vec![0; part.outputs.len()]));
    let read =
        |values: &[Vec<u64>], tap: Tap| values[tap.owner][tap.pin] >> tap.low & mask(tap.width);
    let inputs = |values: &[Vec<u64>], part: &Part| {
        let join = |word: u64, feed: &Feed| match *feed {
            Feed::Constant(value, width) => word << width | (mask(width) * u64::from(value)),
            Feed::From(tap) => word << tap.width | read(values, tap),
        };
        Vec::from_iter(part.feeds.iter().map(|feeds| feeds.iter().rev().fold(0, join)))
    };
    let cycle = |_| {
        values[0] = (parts[0].outputs.iter().zip(&values[0]))
            .map(|(pin, &old)| value(pin.1, old, random))
            .collect();
        for (at, part) in parts.iter().enumerate().skip(1) {
            values[at] = stored[at].clone().cycle(part.kind, &inputs(&values, part));
        }
        for (at, part) in parts.iter().enumerate().skip(1) {
            stored[at].cycle(part.kind, &inputs(&values, part));
        }
        (values[0].clone(), outputs.iter().map(|&tap| read(&values, tap)).collect())
    };
    (0..CYCLES).map(cycle).collect()
}

impl RandomChip {
    /// Its parts are ours from `tests/chips` or built in, by chance. One chip in four has only Nands
    /// and flip-flops.
    pub fn new(seed: u64) -> Self {
        let (mut random, library) = (StdRng::seed_from_u64(seed), Library::default());
        let is_plain = seed % 4 == 3;
        let kinds = Vec::from_iter(
            KINDS.split_whitespace().filter(|it| !is_plain || matches!(*it, "Nand" | "DFF")),
        );
        let widths = [16, 16, 1, 1, 3, 15, 40][..random.random_range(2..=7)].iter();
        let outputs =
            (0..).zip(widths).map(|(at, &width)| (format!("i{at}"), width, false)).collect();
        let mut parts = vec![Part { kind: "", inputs: Vec::new(), outputs, feeds: Vec::new() }];
        for _ in 0..random.random_range(1..if is_plain { 300 } else { 30 }) {
            let kind = *kinds.choose(&mut random).unwrap();
            let chip = &library[library.built_in(kind).unwrap()];
            let [inputs, outputs] = [&chip.inputs, &chip.outputs].map(|pins| {
                pins.iter().map(|it| (it.name.clone(), it.width.into(), it.is_clocked)).collect()
            });
            parts.push(Part { kind, inputs, outputs, feeds: Vec::new() });
        }
        for at in 1..parts.len() {
            let wire = |&(_, width, is_clocked): &Pin| {
                feeds(width, &parts[..if is_clocked { parts.len() } else { at }], &mut random)
            };
            parts[at].feeds = parts[at].inputs.iter().map(wire).collect();
        }
        let shown =
            (1..parts.len()).rev().filter(|&at| at + 2 >= parts.len() || random.random_bool(0.3));
        let taps = shown.flat_map(|owner| {
            parts[owner].outputs.iter().enumerate().map(move |(pin, it)| Tap {
                owner,
                pin,
                low: 0,
                width: it.1,
            })
        });
        let (outputs, name) = (Vec::from_iter(taps), format!("Chip{seed}"));
        let mut chips = Chips::ours();
        chips.0.retain(|_, _| random.random_bool(0.7));
        let chips = chips.with(&text(&name, &parts, &outputs, &mut random));
        Self { name, chips, cycles: play(&parts, &outputs, &mut random) }
    }
}

#[test]
fn the_simulator_and_both_forms_of_the_circuit_agree_with_the_model() {
    for RandomChip { name, chips, cycles } in seeds(150).map(RandomChip::new) {
        let loaded = chips.load(&name);
        let design = loaded.design();
        let mut simulator = design.simulator().unwrap();
        let [mut interpreted, mut native] =
            [Engine::Interpreter, Engine::Jit].map(|it| WordCircuit::new(&design, it).unwrap());
        assert_eq!([interpreted.is_native(), native.is_native()], [false, true]);
        for (number, (inputs, expected)) in cycles.iter().enumerate() {
            let found = [
                loaded.cycle(&mut simulator, inputs),
                interpreted.cycle(inputs),
                native.cycle(inputs),
            ];
            assert_eq!(found.each_ref(), [expected; 3], "in cycle {number} of\n{}", chips.0[&name]);
        }
    }
}
