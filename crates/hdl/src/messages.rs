//! What is said of a wrong connection.

use hack_source::{Diagnostic, Fix, Span, counted, did_you_mean};

use crate::syntax::{self, Bus, Connection};
use crate::{Bits, Chip, Feed, Library, Pin, Source};

/// `a`, `a[3]` or `a[0..7]`.
fn spelled(name: &str, range: Option<(u32, u32)>) -> String {
    match range {
        None => name.to_owned(),
        Some((low, high)) if low == high => format!("{name}[{low}]"),
        Some((low, high)) => format!("{name}[{low}..{high}]"),
    }
}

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

/// The pins that no connection of the part names.
fn unconnected<'a>(pins: &'a [Pin], part: &syntax::Part) -> Vec<&'a str> {
    let is_free = |pin: &&Pin| !part.connections.iter().any(|it| it.pin.name.text == pin.name);
    pins.iter().filter(is_free).map(|pin| pin.name.as_str()).collect()
}

/// `wanted`, with a number if the chip has that name already.
fn fresh_name(wanted: &str, chip: &Chip) -> String {
    let taken: rustc_hash::FxHashSet<&str> = (connections(chip).map(|it| &*it.wire.name.text))
        .chain(chip.inputs.iter().chain(&chip.outputs).map(|pin| &*pin.name))
        .collect();
    let mut names =
        std::iter::once(wanted.to_owned()).chain((2..).map(|it| format!("{wanted}v{it}")));
    names.find(|name| !taken.contains(name.as_str())).unwrap_or_default()
}

pub(crate) fn no_such_pin(pin: &Bus, part: &syntax::Part, kind: &Chip) -> Diagnostic {
    let name = &pin.name.text;
    let all = kind.inputs.iter().chain(&kind.outputs).map(|it| it.name.as_str());
    let free = [unconnected(&kind.inputs, part), unconnected(&kind.outputs, part)].concat();
    let strays =
        part.connections.iter().filter(|it| !all.clone().any(|pin| pin == it.pin.name.text));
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
    let error = Diagnostic::error(format!("`{}` has no bit {high}", pin.name)).at(bus.span, label);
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

pub(crate) fn writes_part_of_internal(wire: &Bus, chip: &Chip) -> Diagnostic {
    let name = &wire.name.text;
    let error = Diagnostic::error(format!("`{name}` is an internal pin, which takes no brackets"));
    match did_you_mean(name, chip.outputs.iter().map(|pin| pin.name.as_str())) {
        None => error.at(wire.span, "").with_help(
            "give these bits a name of their own, and place them where they are used, as in \
             `in[0..7]=low, in[8..15]=high`",
        ),
        guess => error.at(wire.span, "").suggesting(wire.name.span, guess),
    }
}

pub(crate) fn reads_part_of_internal(wire: &Bus, chip: &Chip, internal: &Pin) -> Diagnostic {
    let name = &wire.name.text;
    let error = Diagnostic::error(format!("`{name}` is an internal pin, which takes no brackets"));
    let driver = connections(chip).find(|it| Some(it.wire.span) == internal.span);
    match (driver, wire.range) {
        (Some(driver), Some((low, high))) if low <= high && high < internal.width.into() => {
            let wanted =
                if low == high { format!("{name}{low}") } else { format!("{name}{low}to{high}") };
            tap(error.at(wire.span, ""), wire, driver, (low, high), &fresh_name(&wanted, chip))
        }
        _ => error.at(wire.span, format!("it has {}", counted(internal.width.into(), "bit"))),
    }
}

pub(crate) fn reads_output(wire: &Bus, chip: &Chip, library: &Library) -> Diagnostic {
    let name = &wire.name.text;
    let error = Diagnostic::error(format!("`{name}` is an OUT pin, so no part can read it"));
    let error = error.at(wire.span, "");
    let is_output = |part: &syntax::Part, pin: &Bus| {
        let kinds = library.built_in(&part.chip.text).into_iter().chain(library.loaded());
        let mut kinds = kinds.map(|id| &library[id]).filter(|it| it.name == part.chip.text);
        kinds.any(|kind| kind.outputs.iter().any(|it| it.name == pin.name.text))
    };
    let driver = chip.syntax.parts.iter().find_map(|part| {
        let is_whole = |it: &&Connection| it.wire.name.text == *name && it.wire.range.is_none();
        part.connections.iter().filter(is_whole).find(|it| is_output(part, &it.pin))
    });
    let copy = fresh_name(&format!("{name}Copy"), chip);
    match (driver, wire.range) {
        (Some(driver), None) => {
            let added = format!("{}={copy}", written(&driver.pin));
            tapped(error, wire, driver, &added, &copy)
        }
        (Some(driver), Some((low, high))) if low <= high => {
            tap(error, wire, driver, (low, high), &copy)
        }
        _ => error.with_help("list the part's output twice, as in `out=out, out=copy`"),
    }
}

/// Advises to give some bits of what `driver` drives a `name`, and to read that in place of `wire`.
fn tap(
    error: Diagnostic,
    wire: &Bus,
    driver: &Connection,
    bits: (u32, u32),
    name: &str,
) -> Diagnostic {
    let base = driver.pin.range.map_or(0, |(low, _)| low);
    let range = (base.saturating_add(bits.0), base.saturating_add(bits.1));
    let added = format!("{}={name}", spelled(&driver.pin.name.text, Some(range)));
    tapped(error, wire, driver, &added, name)
}

fn tapped(
    error: Diagnostic,
    wire: &Bus,
    driver: &Connection,
    added: &str,
    name: &str,
) -> Diagnostic {
    let fix = Fix::new(format!("Add `{added}`, and read `{name}`"), wire.span, name);
    error
        .at(driver.wire.span, "it is driven here")
        .with_help(format!("add `{added}` to the part that drives it, and read `{name}`"))
        .with_fix(fix.and(driver.wire.span.after(), format!(", {added}")))
}

pub(crate) fn never_driven(wire: &Bus, chip: &Chip, internals: &[Pin]) -> Diagnostic {
    let name = &wire.name.text;
    let known = chip.inputs.iter().chain(internals).map(|pin| pin.name.as_str());
    let error = Diagnostic::error(format!("nothing drives `{name}`"))
        .at(wire.name.span, "it is neither an IN pin nor the output of a part");
    let guess = did_you_mean(name, known.chain(["true", "false"]));
    error.suggesting(wire.name.span, guess)
}

pub(crate) fn fed_twice(
    Connection { pin, .. }: &Connection,
    feed: &Feed,
    earlier: &[Feed],
    part: &syntax::Part,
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
    let guess = unconnected(&kind.inputs, part).first().copied();
    warning.suggesting(pin.name.span, guess).with_help(outcome)
}

pub(crate) fn unfed(part: &syntax::Part, pin: &Pin, mask: u64) -> Diagnostic {
    let runs = runs(pin, mask);
    let zeros = Vec::from_iter(runs.iter().map(|it| format!("{it}=false"))).join(", ");
    let (names, chip) = (runs.join("`, `"), &part.chip.text);
    let fix = part.connections.first().map(|first| {
        Fix::new(format!("Add `{zeros}`"), first.pin.span.before(), format!("{zeros}, "))
    });
    Diagnostic::warning(format!("nothing feeds `{names}` of this `{chip}`"))
        .at(part.chip.span, "it reads 0 there")
        .with_help(format!("if that is meant, say so with `{zeros}`"))
        .with_fix(fix)
}

pub(crate) fn undriven(pin: &Pin, mask: u64, chip: &Chip, internals: &[Pin]) -> Diagnostic {
    let mut warning =
        Diagnostic::warning(format!("nothing drives `{}`", runs(pin, mask).join("`, `")));
    warning.labels.extend(pin.span.map(|span| (span, "so it is always 0".to_owned())));
    // An internal pin that is named only where it is driven may be a slip for this one.
    let mut uses = rustc_hash::FxHashMap::<&str, usize>::default();
    connections(chip).for_each(|it| *uses.entry(&it.wire.name.text).or_default() += 1);
    let unread = internals.iter().filter(|it| it.width == pin.width && uses[&*it.name] == 1);
    let near = did_you_mean(&pin.name, unread.clone().map(|it| it.name.as_str()));
    let slip = unread.clone().find(|it| Some(&*it.name) == near).or(unread.last());
    match slip.and_then(|it| it.span).filter(|_| mask.count_ones() == pin.width.into()) {
        Some(span) => warning.at(span, "no part reads this").suggesting(span, Some(&pin.name)),
        None => warning,
    }
}
