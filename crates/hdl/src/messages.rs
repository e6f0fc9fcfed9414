//! What is said of a wrong connection.

use hack_source::{Diagnostic, Fix, Span, counted, did_you_mean};
use rustc_hash::FxHashSet;

use crate::syntax::{self, Bus, Connection, Name, spelled};
use crate::{Bits, Chip, Feed, Pin, Source};

/// A guess is sought among so many wires, as each costs a comparison.
const MOST_GUESSES: usize = 1000;

fn written(bus: &Bus) -> String {
    spelled(&bus.name.text, bus.range)
}

/// Each run of the bits of `pin` that are in `mask`.
fn runs(pin: &Pin, mut mask: u64) -> Vec<String> {
    if mask == Bits::whole(0, pin.width).mask() {
        return vec![pin.name.clone()];
    }
    let mut runs = Vec::new();
    while mask != 0 {
        let low = mask.trailing_zeros();
        let width = (mask >> low).trailing_ones();
        runs.push(spelled(&pin.name, Some((low, low + width - 1))));
        mask &= !Bits { pin: 0, low: low as u8, width: width as u8 }.mask();
    }
    runs
}

fn connections(chip: &Chip) -> impl Iterator<Item = &Connection> {
    chip.syntax.parts.iter().flat_map(|part| &part.connections)
}

/// Makes the fix of a misspelt name, which is reported once, mend each of its `uses`.
pub(crate) fn everywhere<'a>(
    mut error: Diagnostic,
    uses: impl Iterator<Item = &'a Name>,
    name: &Name,
) -> Diagnostic {
    if let Some(Fix { edits, .. }) = error.fixes.first_mut() {
        let right = edits[0].1.clone();
        *edits =
            uses.filter(|it| it.text == name.text).map(|it| (it.span, right.clone())).collect();
    }
    error
}

/// `wanted`, with a number if the chip has that name already.
fn fresh_name(wanted: &str, chip: &Chip) -> String {
    let taken: FxHashSet<&str> = (connections(chip).map(|it| &*it.wire.name.text))
        .chain(chip.inputs.iter().chain(&chip.outputs).map(|pin| &*pin.name))
        .collect();
    let mut names =
        std::iter::once(wanted.to_owned()).chain((2..).map(|it| format!("{wanted}v{it}")));
    names.find(|name| !taken.contains(name.as_str())).unwrap_or_default()
}

/// Whether `wire=pin` stands for `pin=wire`.
pub(crate) fn is_turned_round(
    Connection { pin, wire }: &Connection,
    kind: &Chip,
    chip: &Chip,
) -> bool {
    let has = |pins: &[Pin], bus: &Bus| pins.iter().any(|it| it.name == bus.name.text);
    let is_read = || connections(chip).any(|it| it.wire.name.text == pin.name.text);
    let is_output = has(&kind.outputs, wire) && !has(&chip.inputs, pin);
    let is_input = has(&kind.inputs, wire) && !has(&chip.inputs, wire);
    is_output && (has(&chip.outputs, pin) && !has(&chip.outputs, wire) || is_read())
        || is_input && has(&chip.inputs, pin)
}

pub(crate) fn turned_round(Connection { pin, wire }: &Connection, kind: &Chip) -> Diagnostic {
    let (span, turned) = (pin.span.to(wire.span), format!("{}={}", written(wire), written(pin)));
    Diagnostic::error(format!("`{}` has no pin `{}`", kind.name, pin.name.text))
        .at(span, "the part's own pin goes on the left")
        .suggesting(span, Some(&turned))
}

pub(crate) fn no_such_pin(pin: &Bus, part: &syntax::Part, kind: &Chip) -> Diagnostic {
    let name = &pin.name.text;
    let all = kind.inputs.iter().chain(&kind.outputs).map(|it| it.name.as_str());
    let known = FxHashSet::from_iter(all.clone());
    let named = FxHashSet::from_iter(part.connections.iter().map(|it| &*it.pin.name.text));
    let free = Vec::from_iter(all.clone().filter(|it| !named.contains(it)));
    let strays = part.connections.iter().filter(|it| !known.contains(&*it.pin.name.text));
    let strays = Vec::from_iter(strays.map(|it| it.pin.span));
    let is_short_for = |it: &&str| it.starts_with(name.as_str()) || name.starts_with(it);
    let by_order = || {
        let at = strays.iter().position(|&it| it == pin.span);
        at.filter(|_| strays.len() == free.len()).map(|at| free[at])
    };
    let guess = did_you_mean(name, free.iter().copied())
        .or_else(|| free.iter().copied().find(|it| it.len() > 1 && is_short_for(it)))
        .or_else(by_order)
        .or_else(|| did_you_mean(name, all.clone()));
    Diagnostic::error(format!("`{}` has no pin `{name}`", kind.name))
        .at(pin.name.span, "")
        .suggesting(pin.name.span, guess)
        .with_help(format!("`{}` has `{}`", kind.name, kind.interface()))
}

pub(crate) fn bad_range(bus: &Bus, (low, high): (u32, u32), pin: &Pin) -> Diagnostic {
    if low > high {
        let turned = spelled(&pin.name, Some((high, low)));
        return Diagnostic::error("a range of bits goes from the lower to the higher")
            .at(bus.span, "")
            .suggesting(bus.span, Some(&turned));
    }
    let label = match pin.width {
        1 => "it has only bit 0".to_owned(),
        width => format!("its bits are 0 to {}", width - 1),
    };
    // The number may have been too large to read.
    let bit = if high == u32::MAX { "such bit".to_owned() } else { format!("bit {high}") };
    let error = Diagnostic::error(format!("`{}` has no {bit}", pin.name)).at(bus.span, label);
    let is_width = low == high && high == pin.width.into();
    if is_width { error.suggesting(bus.span, Some(&pin.name)) } else { error }
}

/// `origin` is where an internal pin gets its width.
pub(crate) fn unequal_widths(
    Connection { pin, wire }: &Connection,
    kind: &Chip,
    widths: [u8; 2],
    origin: Option<Span>,
) -> Diagnostic {
    let [pin_bits, wire_bits] = widths.map(|width| counted(width.into(), "bit"));
    let (left, right) = (written(pin), written(wire));
    let mut error = Diagnostic::error(format!(
        "`{left}` of `{}` has {pin_bits}, and `{right}` has {wire_bits}",
        kind.name
    ))
    .at(pin.span.to(wire.span), "the two sides must be equally wide");
    error.labels.extend(origin.map(|span| (span, format!("it gets its {wire_bits} here"))));
    let some = Some((0, u32::from(widths[0].min(widths[1])) - 1));
    let wide = format!("{}16", kind.name);
    let narrow = kind.name.strip_suffix("16").unwrap_or_default();
    let sibling = match widths {
        [1, 16] if pin.name.text != "sel" => Some(wide.as_str()),
        [16, 1] => Some(narrow),
        _ => None,
    };
    if let Some(sibling) = sibling.and_then(crate::BuiltIn::named) {
        error = error.with_help(format!("`{}` is the chip for {wire_bits}", sibling.name));
    }
    error.with_help(match origin {
        _ if widths[0] > widths[1] => {
            format!("to connect only some bits, write `{}={right}`", spelled(&pin.name.text, some))
        }
        Some(_) => "to take only some bits, give them a name where they are driven".to_owned(),
        None => {
            format!("to connect only some bits, write `{left}={}`", spelled(&wire.name.text, some))
        }
    })
}

pub(crate) fn driven_twice(wire: &Bus, first: Span) -> Diagnostic {
    Diagnostic::error(format!("`{}` is driven twice", written(wire)))
        .at(wire.span, "")
        .at(first, "first here")
        .with_help("a wire takes one output: give each its own name, and join them with a gate")
}

pub(crate) fn drives_input(Connection { pin, wire }: &Connection, kind: &Chip) -> Diagnostic {
    Diagnostic::error(format!("`{}` is an IN pin, so no part can drive it", wire.name.text))
        .at(wire.span, format!("`{}` is an output of `{}`", pin.name.text, kind.name))
        .with_help("give the output a new name")
}

pub(crate) fn drives_constant(Connection { pin, wire }: &Connection) -> Diagnostic {
    Diagnostic::warning(format!("`{}` is an output, so this does nothing", pin.name.text))
        .at(pin.span.to(wire.span), "")
        .with_help("leave out an output that is not needed; the web IDE refuses this")
}

pub(crate) fn part_of_constant(wire: &Bus) -> Diagnostic {
    Diagnostic::error(format!("`{}` fills any width, and takes no brackets", wire.name.text))
        .at(wire.span, "")
        .with_fix(Fix::write(wire.span, &*wire.name.text))
}

fn takes_no_brackets(wire: &Bus) -> Diagnostic {
    Diagnostic::error(format!("`{}` is an internal pin, which takes no brackets", wire.name.text))
}

/// Whether the brackets of `wire` name all of `width` bits, or give that width.
fn means_all(wire: &Bus, width: u8) -> bool {
    let width = u32::from(width);
    wire.range == Some((0, width - 1)) || width > 1 && wire.range == Some((width, width))
}

/// The part's output has `width` bits.
pub(crate) fn writes_part_of_internal(wire: &Bus, width: u8, chip: &Chip) -> Diagnostic {
    let (name, error) = (&wire.name.text, takes_no_brackets(wire));
    let is_in_pieces = connections(chip).any(|it| {
        it.wire.name.text == *name && it.wire.range.is_some_and(|it| Some(it) != wire.range)
    });
    match did_you_mean(name, chip.outputs.iter().map(|pin| pin.name.as_str())) {
        None if means_all(wire, width) && !is_in_pieces => error
            .at(wire.span, "it is as wide as the output that drives it")
            .suggesting(wire.span, Some(name)),
        None => error.at(wire.span, "").with_help(
            "give these bits a name of their own, and place them where they are used, as in \
             `in[0..7]=low, in[8..15]=high`",
        ),
        guess => error.at(wire.span, "").suggesting(wire.name.span, guess),
    }
}

pub(crate) fn reads_part_of_internal(wire: &Bus, chip: &Chip, internal: &Pin) -> Diagnostic {
    let (name, error) = (&wire.name.text, takes_no_brackets(wire));
    let driver = connections(chip).find(|it| Some(it.wire.span) == internal.span);
    match (driver, wire.range) {
        _ if means_all(wire, internal.width) => {
            error.at(wire.span, "").suggesting(wire.span, Some(name))
        }
        (Some(driver), Some((low, high))) if low <= high && high < internal.width.into() => {
            let wanted =
                if low == high { format!("{name}{low}") } else { format!("{name}{low}to{high}") };
            let copy = fresh_name(&wanted, chip);
            tap(error.at(wire.span, ""), wire, driver, Some((low, high)), &copy)
        }
        _ => error.at(wire.span, format!("it has {}", counted(internal.width.into(), "bit"))),
    }
}

/// `drivers` are those of the OUT pin, which has `width` bits.
pub(crate) fn reads_output(
    wire: &Bus,
    width: u8,
    drivers: &[(Bits, &Connection)],
    chip: &Chip,
) -> Diagnostic {
    let name = &wire.name.text;
    let error = Diagnostic::error(format!("`{name}` is an OUT pin, so no part can read it"));
    let error = error.at(wire.span, "");
    let (low, high) = wire.range.unwrap_or((0, u32::from(width) - 1));
    let has_all = |bits: Bits| [low, high].iter().all(|&it| bits.range().contains(&(it as usize)));
    let Some(&(bits, driver)) = drivers.iter().find(|it| low <= high && has_all(it.0)) else {
        return error.with_help("list a part's output twice, as in `out=out, out=copy`");
    };
    let some = (low - u32::from(bits.low), high - u32::from(bits.low));
    let some = Some(some).filter(|_| high - low + 1 < bits.width.into());
    tap(error, wire, driver, some, &fresh_name(&format!("{name}Copy"), chip))
}

/// Advises to give what `driver` drives, or some `bits` of it, a `name`, and to read that in place
/// of `wire`.
fn tap(
    error: Diagnostic,
    wire: &Bus,
    driver: &Connection,
    bits: Option<(u32, u32)>,
    name: &str,
) -> Diagnostic {
    let base = driver.pin.range.map_or(0, |(low, _)| low);
    let range = bits.map(|(low, high)| (base + low, base + high)).or(driver.pin.range);
    let added = format!("{}={name}", spelled(&driver.pin.name.text, range));
    let fix = Fix::new(format!("Add `{added}`, and read `{name}`"), wire.span, name);
    error
        .at(driver.wire.span, "it is driven here")
        .with_help(format!("add `{added}` to the part that drives it, and read `{name}`"))
        .with_fix(fix.and(driver.wire.span.after(), format!(", {added}")))
}

/// `wire` is to feed `width` bits of `part`.
pub(crate) fn never_driven(
    wire: &Bus,
    width: u8,
    part: &syntax::Part,
    chip: &Chip,
    internals: &[Pin],
) -> Diagnostic {
    let name = &wire.name.text;
    // The part's own output would make a loop.
    let is_apart = |pin: &&Pin| !pin.span.is_some_and(|it| part.span.touches(it.start));
    let internals = internals.iter().filter(is_apart).filter(|_| wire.range.is_none());
    let pins = chip.inputs.iter().chain(internals).take(MOST_GUESSES);
    let fitting = pins.clone().filter(|it| it.width == width || wire.range.is_some());
    let guess = did_you_mean(name, fitting.map(|it| &*it.name).chain(["true", "false"]))
        .or_else(|| did_you_mean(name, pins.map(|it| &*it.name)));
    let error = Diagnostic::error(format!("nothing drives `{name}`"))
        .at(wire.name.span, "it is neither an IN pin nor the output of a part")
        .suggesting(wire.name.span, guess);
    everywhere(error, connections(chip).map(|it| &it.wire.name), &wire.name)
}

/// `free` is an input of the part that nothing feeds.
pub(crate) fn fed_twice(
    Connection { pin, .. }: &Connection,
    feed: &Feed,
    earlier: &[Feed],
    free: Option<&str>,
    kind: &Chip,
) -> Diagnostic {
    let overlaps = |it: &&Feed| it.to.pin == feed.to.pin && it.to.mask() & feed.to.mask() != 0;
    let first = earlier.iter().find(overlaps);
    let headline = format!("`{}` of `{}` is fed twice", written(pin), kind.name);
    let mut warning = Diagnostic::warning(headline).at(feed.span, "");
    warning.labels.extend(first.map(|it| (it.span, "first here".to_owned())));
    let is_constant = |it: &Feed| matches!(it.from, Source::Constant(_));
    let outcome = if is_constant(feed) && first.is_some_and(is_constant) {
        "the later one counts here, and the course's tools may take either, or refuse it"
    } else {
        "whichever changed last counts, as in the course's Java tool; the web IDE refuses this"
    };
    warning.suggesting(pin.name.span, free).with_help(outcome)
}

pub(crate) fn unfed(part: &syntax::Part, pin: &Pin, mask: u64) -> Diagnostic {
    let runs = runs(pin, mask);
    let zeros = Vec::from_iter(runs.iter().map(|it| format!("{it}=false"))).join(", ");
    let (names, chip) = (runs.join("`, `"), &part.chip.text);
    let fix = part.connections.last().map(|last| {
        Fix::new(format!("Add `{zeros}`"), last.pin.span.before(), format!("{zeros}, "))
    });
    Diagnostic::warning(format!("nothing feeds `{names}` of this `{chip}`"))
        .at(part.chip.span, "it reads 0 there")
        .with_help(format!("if that is meant, say so with `{zeros}`"))
        .with_fix(fix)
}

/// One of the `unread` internal pins may be a slip for this one.
pub(crate) fn undriven(pin: &Pin, mask: u64, unread: &[&Pin]) -> Diagnostic {
    let mut warning =
        Diagnostic::warning(format!("nothing drives `{}`", runs(pin, mask).join("`, `")));
    warning.labels.extend(pin.span.map(|span| (span, "so it is always 0".to_owned())));
    let mut unread = unread.iter().rev().take(MOST_GUESSES).filter(|it| it.width == pin.width);
    let near = did_you_mean(&pin.name, unread.clone().map(|it| it.name.as_str()));
    let slip = unread.clone().find(|it| Some(&*it.name) == near).or(unread.next());
    match slip.and_then(|it| it.span).filter(|_| mask.count_ones() == pin.width.into()) {
        Some(span) => warning.at(span, "no part reads this").suggesting(span, Some(&pin.name)),
        None => warning,
    }
}
