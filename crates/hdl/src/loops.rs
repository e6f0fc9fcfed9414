//! Follows the paths that no clock interrupts, to find loops and clocked pins.
//!
//! As in the course's tools, a part counts as a whole: each of its inputs that is not clocked
//! reaches each of its outputs that is not.

use hack_source::Diagnostic;

use crate::{Chip, Drive, Feed, Library, Part, Source, Target};

/// A longer loop is drawn by its first parts.
const MOST_PARTS_DRAWN: usize = 12;

/// A wire from one part to another, which are indexes into the chip's parts.
#[derive(Clone, Copy)]
struct Edge<'a> {
    from: usize,
    to: usize,
    drive: &'a Drive,
    feed: &'a Feed,
}

pub(crate) fn follow_paths(chip: &mut Chip, library: &Library) {
    let parts = chip.parts();
    let (mut leaving, mut entering) =
        (vec![Vec::new(); parts.len()], vec![Vec::new(); parts.len()]);
    let mut drivers = vec![None; chip.internals.len()];
    for (from, part) in parts.iter().enumerate() {
        for drive in prompt_drives(part, library) {
            if let Target::Internal(pin) = drive.to {
                drivers[pin] = Some((from, drive));
            }
        }
    }
    for (to, part) in parts.iter().enumerate() {
        for feed in prompt_feeds(part, library) {
            if let Source::Internal(pin) = feed.from
                && let Some((from, drive)) = drivers[pin]
            {
                leaving[from].push(to);
                entering[to].push(Edge { from, to, drive, feed });
            }
        }
    }

    // A part is in order once all that feed it are.
    let mut waits_for = Vec::from_iter(entering.iter().map(Vec::len));
    let mut order = Vec::from_iter((0..parts.len()).filter(|&part| waits_for[part] == 0));
    let mut done = 0;
    while let Some(&part) = order.get(done) {
        done += 1;
        for &next in &leaving[part] {
            waits_for[next] -= 1;
            order.extend((waits_for[next] == 0).then_some(next));
        }
    }
    let error = find_loop(&entering, &waits_for).map(|edges| draw(&edges, chip, library));

    let (mut hears_input, mut reaches_output) =
        (vec![false; parts.len()], vec![false; parts.len()]);
    let (mut prompt_inputs, mut prompt_outputs) = (Vec::new(), Vec::new());
    for &at in &order {
        hears_input[at] = entering[at].iter().any(|edge| hears_input[edge.from])
            || inputs_of(&parts[at], library).next().is_some();
        prompt_outputs.extend(outputs_of(&parts[at], library).filter(|_| hears_input[at]));
    }
    for &at in order.iter().rev() {
        reaches_output[at] = leaving[at].iter().any(|&next| reaches_output[next])
            || outputs_of(&parts[at], library).next().is_some();
        prompt_inputs.extend(inputs_of(&parts[at], library).filter(|_| reaches_output[at]));
    }
    for (pins, prompt) in [(&mut chip.inputs, prompt_inputs), (&mut chip.outputs, prompt_outputs)] {
        pins.iter_mut().for_each(|pin| pin.is_clocked = true);
        prompt.into_iter().for_each(|at| pins[at].is_clocked = false);
    }
    chip.diagnostics.extend(error);
}

fn prompt_feeds<'a>(part: &'a Part, library: &'a Library) -> impl Iterator<Item = &'a Feed> {
    part.feeds.iter().filter(|feed| !library[part.chip].inputs[feed.to.pin].is_clocked)
}

fn prompt_drives<'a>(part: &'a Part, library: &'a Library) -> impl Iterator<Item = &'a Drive> {
    part.drives.iter().filter(|drive| !library[part.chip].outputs[drive.from.pin].is_clocked)
}

/// The chip's IN pins that the part heeds at once.
fn inputs_of<'a>(part: &'a Part, library: &'a Library) -> impl Iterator<Item = usize> {
    prompt_feeds(part, library).filter_map(|feed| match feed.from {
        Source::Input(bits) => Some(bits.pin),
        _ => None,
    })
}

/// The chip's OUT pins that the part changes at once.
fn outputs_of<'a>(part: &'a Part, library: &'a Library) -> impl Iterator<Item = usize> {
    prompt_drives(part, library).filter_map(|drive| match drive.to {
        Target::Output(bits) => Some(bits.pin),
        Target::Internal(_) => None,
    })
}

/// A part that still waits is fed by another such part, so going backwards comes round.
fn find_loop<'a>(entering: &[Vec<Edge<'a>>], waits_for: &[usize]) -> Option<Vec<Edge<'a>>> {
    let mut part = waits_for.iter().position(|&count| count > 0)?;
    let (mut walked, mut met_at) = (Vec::new(), vec![None; entering.len()]);
    while met_at[part].is_none() {
        met_at[part] = Some(walked.len());
        let edge = *entering[part].iter().find(|edge| waits_for[edge.from] > 0)?;
        walked.push(edge);
        part = edge.from;
    }
    let mut edges = walked.split_off(met_at[part]?);
    edges.reverse();
    let first = (0..edges.len()).min_by_key(|&at| edges[at].from)?;
    edges.rotate_left(first);
    Some(edges)
}

fn draw(edges: &[Edge<'_>], chip: &Chip, library: &Library) -> Diagnostic {
    let kind = |part: usize| &library[chip.parts()[part].chip];
    let wire = |edge: &Edge<'_>| match edge.drive.to {
        Target::Internal(pin) => chip.internals[pin].name.as_str(),
        Target::Output(_) => "",
    };
    let mut error = Diagnostic::error("these parts form a loop with no clock in it");
    let mut route = kind(edges[0].from).name.clone();
    for (number, edge) in (1..).zip(edges).take(MOST_PARTS_DRAWN) {
        let (from, to) = (&kind(edge.from).name, &kind(edge.to).name);
        error = error
            .at(edge.feed.span, format!("{number}. `{}` goes from `{from}` to `{to}`", wire(edge)));
        route += &format!(" --{}--> {to}", wire(edge));
    }
    if edges.len() > MOST_PARTS_DRAWN {
        route += &format!(" and on, through {} parts in all", edges.len());
    }
    let addressed = edges.iter().find(|edge| {
        let inputs = &kind(edge.to).inputs;
        kind(edge.to).file.is_none() && inputs.iter().any(|pin| pin.is_clocked)
    });
    error.with_help(route).with_help(match addressed {
        Some(edge) => format!(
            "`{}` of `{}` is not clocked: the output follows it at once",
            kind(edge.to).inputs[edge.feed.to.pin].name,
            kind(edge.to).name
        ),
        None => "an output can come back to its own part only through a `DFF`, a register or a \
                 memory, even if it comes to other bits"
            .to_owned(),
    })
}
