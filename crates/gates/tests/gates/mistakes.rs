//! One wrong wire in each of our chips. The judge must catch it with an example that really shows
//! it, unless the model finds it harmless too.

use hack_gates::{Comparison, Example, Judge};
use hack_hdl::{Source, Target};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::built_in::first_difference;
use crate::{Chips, Loaded, seeds};

/// The chip's text with each connection in turn going to each other wire of its width.
fn miswirings(chip: &str, text: &str) -> Vec<(String, String)> {
    let Loaded { library, top } = Chips::default().with(text).load(chip);
    let chip = &library[top];
    let slices = |pins: &[hack_hdl::Pin], width: u8| -> Vec<String> {
        let of = |pin: &hack_hdl::Pin| {
            let lows = 0..(pin.width + 1).saturating_sub(width);
            Vec::from_iter(lows.map(|low| format!("{}[{low}..{}]", pin.name, low + width - 1)))
        };
        pins.iter().flat_map(of).collect()
    };
    let mut changes = Vec::new();
    for part in chip.parts() {
        for feed in &part.feeds {
            let internals = chip
                .internals
                .iter()
                .filter(|it| it.width == feed.to.width)
                .map(|it| it.name.clone());
            let others = slices(&chip.inputs, feed.to.width)
                .into_iter()
                .chain(internals)
                .chain(["true".into(), "false".into()]);
            let same = match feed.from {
                Source::Input(bits) => format!(
                    "{}[{}..{}]",
                    chip.inputs[bits.pin].name,
                    bits.low,
                    bits.low + bits.width - 1
                ),
                _ => text[feed.span.range()].split_once('=').unwrap().1.to_owned(),
            };
            changes.extend(others.filter(|it| *it != same).map(|other| (feed.span, other)));
        }
        let outputs = part.drives.iter().filter(|it| matches!(it.to, Target::Output(_)));
        changes.extend(outputs.map(|drive| (drive.span, "nowhere".to_owned())));
    }
    let changed = |(span, wire): (hack_source::Span, String)| {
        let old = &text[span.range()];
        let new = format!("{}={wire}", old.split_once('=').unwrap().0);
        let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
        (
            format!("line {}: {old} to {new}", before.lines().count()),
            format!("{before}{new}{after}"),
        )
    };
    changes.into_iter().map(changed).collect()
}

/// Carries out the example's script, and gives the values of the names that it says are wrong.
fn replay(loaded: &Loaded, example: &Example) -> Vec<i16> {
    let (chip, mut simulator) = (&loaded.library[loaded.top], loaded.design().simulator().unwrap());
    let pin = |name: &str| {
        chip.inputs.iter().chain(&chip.outputs).position(|it| it.name == name).unwrap()
    };
    let part = |name: &str| {
        name.split_once('[')
            .map(|(part, at)| (part.to_owned(), at.trim_end_matches(']').parse().unwrap_or(0)))
    };
    let mut shown = Vec::new();
    for command in example.script.concat().split([',', ';']) {
        match command.split_whitespace().collect::<Vec<_>>()[..] {
            ["set", name, value] => {
                let bits = value.strip_prefix("%B").map(|it| u16::from_str_radix(it, 2).unwrap());
                let value = bits.unwrap_or_else(|| value.parse::<i16>().unwrap() as u16);
                match part(name) {
                    Some((part, at)) => {
                        simulator.write(simulator.state(&part).unwrap(), at, &[value])
                    }
                    None => simulator.set_input(pin(name), value.into()),
                }
            }
            ["eval"] => simulator.evaluate(),
            ["tick"] => simulator.tick(),
            ["tock"] => simulator.tock(),
            ["output"] => shown.extend(example.wrong.iter().map(|(name, ..)| match part(name) {
                Some((part, at)) => simulator.read(simulator.state(&part).unwrap(), at) as i16,
                None => simulator.pin(pin(name)) as i16,
            })),
            ref other => assert_eq!(other, [""; 0]),
        }
    }
    shown
}

fn compare(loaded: &Loaded) -> Option<Comparison> {
    Judge::new(&loaded.library).compare(loaded.top).cloned()
}

#[test]
fn a_wrong_wire_is_caught_or_harmless() {
    let (mut refused, mut caught, mut proved, mut unfound) = (0, 0, 0, Vec::new());
    for (name, text) in Chips::ours().0 {
        let mut all = miswirings(&name, &text);
        all.shuffle(&mut StdRng::seed_from_u64(0));
        for (change, text) in all.iter().take(seeds(25).count()) {
            let loaded = Chips::default().with(text).load(&name);
            match compare(&loaded) {
                None => refused += 1,
                Some(Comparison::Differs { example, .. }) => {
                    let (found, expected): (Vec<i16>, Vec<i16>) =
                        example.wrong.iter().map(|it| (it.1, it.2)).unzip();
                    let replayed =
                        [&loaded, &Chips::default().load(&name)].map(|it| replay(it, &example));
                    assert_eq!(replayed, [found, expected], "{name}, {change}");
                    assert_ne!(replayed[0], replayed[1]);
                    assert!(example.script.len() <= 6, "{name}, {change}: {example:?}");
                    caught += 1;
                }
                Some(Comparison::Proved) => {
                    assert_eq!(first_difference(&loaded, 20_000), None, "{name}, {change}");
                    proved += 1;
                }
                Some(_) => unfound.push(format!("{name}, {change}")),
            }
        }
    }
    println!("{refused} refused, {caught} caught, {proved} proved harmless, and {unfound:#?}");
    assert!(caught > 400 && proved > 0);
    unfound.retain(|it| !HARMLESS.iter().any(|(known, _)| it == known));
    assert_eq!(unfound, [""; 0]);
}

/// All the changes to a clocked chip in which the search finds nothing, and why there is nothing.
const HARMLESS: &[(&str, &str)] = &[(
    "CPU, line 14: in=result to in=forA",
    "D is written only by a C-instruction, and then `forA` is `result`",
)];

fn example(chips: &Chips, name: &str) -> (Vec<String>, Vec<(String, i16, i16)>, usize) {
    match compare(&chips.load(name)) {
        Some(Comparison::Differs { example, blamed }) => {
            (example.script, example.wrong, blamed.len())
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_example_is_the_first_wrong_row_even_if_it_is_the_only_one() {
    let chips = Chips::ours().with(
        "CHIP Inc16 { IN in[16]; OUT out[16]; PARTS:
            Add16(a=in, b[0]=true, out[0..14]=out[0..14], out[15]=top);
            Xor16(a=in, b[0]=true, b[3]=true, b[14]=true, out[0..7]=low, out[8..15]=high);
            Or8Way(in=low, out=x); Or8Way(in=high, out=y); Or(a=x, b=y, out=differs);
            Not(in=differs, out=hit); Or(a=top, b=hit, out=out[15]); }",
    );
    let (script, wrong, blamed) = example(&chips, "Inc16");
    assert_eq!(
        (&*script[0], wrong, blamed),
        ("set in 16393, eval, output;", vec![("out".into(), -16374, 16394)], 0)
    );

    let chips = Chips::ours().edited("Add16", "c=into9", "c=into8");
    assert_eq!(example(&chips, "Add16").0, ["set a 1, set b 255, eval, output;"]);
    assert_eq!(example(&chips, "ALU").2, 1);
}

#[test]
fn a_sequence_is_made_as_short_as_it_can_be() {
    let chips = Chips::ours().edited(
        "RAM4K",
        "load=to5, address=address[0..8]",
        "load=to5, address[0..7]=address[0..7]",
    );
    let (script, wrong, _) = example(&chips, "RAM4K");
    assert_eq!((script.len(), wrong[0].1.count_ones(), wrong[0].2), (2, 1, 0), "{script:?}");
    assert_eq!(example(&chips, "RAM16K").2, 1);
}

#[test]
fn a_gate_that_hides_a_flip_flop_is_not_taken_for_proved() {
    let chips = Chips::default().with(
        "CHIP Not { IN in; OUT out; PARTS:
            DFF(in=in, out=a); DFF(in=a, out=b); Nand(a=a, b=b, out=c); Nand(a=in, b=c, out=out); }",
    );
    assert_eq!(example(&chips, "Not").0, ["set in 1, tick, tock;", "tick, tock, output;"]);
}

#[test]
fn a_computer_may_leave_out_the_top_bit_of_its_counter() {
    // Under another name the CPU is not taken for the built-in one.
    let chips = Chips::ours().edited("CPU", "PC(in=a,", "PC(in[0..14]=low, in[15]=false,");
    let chips = chips.edited("CPU", "out=a,", "out=a, out[0..14]=low,").edited(
        "CPU",
        "CHIP CPU",
        "CHIP Core",
    );
    let loaded = chips.edited("Computer", "    CPU(", "    Core(").load("Computer");
    assert_eq!(compare(&loaded), Some(Comparison::NoDifferenceFound { cycles: 20_000 }));
}
