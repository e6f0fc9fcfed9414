//! Says what each connection of a chip's parts means.

use std::cell::LazyCell;

use hack_source::{Diagnostic, Warnings};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{self, Bus, Connection};
use crate::{Bits, Body, Chip, ChipId, Drive, Feed, Library, Part, Pin, Source, Target};
use crate::{MOST_ERRORS, messages};

struct Wiring<'a> {
    chip: &'a Chip,
    library: &'a Library,
    internals: Vec<Pin>,
    internal_at: FxHashMap<&'a str, usize>,
    /// The wires of connections that have an error. Nothing more is said of them.
    doubtful: FxHashSet<&'a str>,
    /// What drives each OUT pin.
    drivers: Vec<Vec<(Bits, &'a Connection)>>,
    errors: Vec<Diagnostic>,
    warnings: Warnings,
}

/// Gives the chip its parts and internal pins. `kinds` has the chip of each part.
pub(crate) fn connect(chip: &mut Chip, kinds: &[Option<ChipId>], library: &Library) {
    let (internals, internal_at, doubtful, errors, warnings) = Default::default();
    let drivers = vec![Vec::new(); chip.outputs.len()];
    let mut wiring =
        Wiring { chip, library, internals, internal_at, doubtful, drivers, errors, warnings };
    let mut parts = Vec::new();
    for (text, kind) in chip.syntax.parts.iter().zip(kinds) {
        match *kind {
            Some(kind) if library[kind].syntax.errors.is_empty() => {
                parts.push((wiring.outputs_of(text, kind), Some(text)));
            }
            kind => {
                wiring.doubtful.extend(text.connections.iter().map(|it| &*it.wire.name.text));
                parts.extend(kind.map(|kind| (bare(text, kind), None)));
            }
        }
    }
    for (part, text) in &mut parts {
        text.iter().for_each(|text| wiring.inputs_of(text, part));
    }
    // An error is likely to be the cause of whatever else is left unconnected.
    let is_whole = wiring.doubtful.is_empty() && wiring.errors.is_empty();
    if is_whole && !parts.is_empty() {
        parts
            .iter()
            .for_each(|(part, text)| text.iter().for_each(|it| wiring.find_unfed(it, part)));
        wiring.find_undriven(parts.iter().map(|(part, _)| part));
    }
    let Wiring { internals, errors, warnings, .. } = wiring;
    let parts = parts.into_iter().map(|(part, _)| part).collect();
    (chip.internals, chip.body) = (internals, Body::Parts(parts));
    chip.diagnostics.extend(errors.into_iter().chain(warnings.folded(&library.sources)));
}

fn bare(text: &syntax::Part, chip: ChipId) -> Part {
    Part { chip, span: text.chip.span, feeds: Vec::new(), drives: Vec::new() }
}

fn find(pins: &[Pin], bus: &Bus) -> Option<usize> {
    pins.iter().position(|pin| pin.name == bus.name.text)
}

fn constant(bus: &Bus) -> Option<bool> {
    bus.name.text.parse().ok()
}

impl<'a> Wiring<'a> {
    /// Messages are made on demand, as a suggestion costs a search.
    fn fail<T>(&mut self, wire: &'a Bus, make: impl FnOnce(&Self) -> Diagnostic) -> Option<T> {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(make(self));
        }
        self.doubtful.insert(&wire.name.text);
        None
    }

    /// The bits that `bus` names of `pins[pin]`.
    fn bits(&mut self, bus: &Bus, pins: &[Pin], pin: usize, wire: &'a Bus) -> Option<Bits> {
        match bus.range {
            None => Some(Bits::whole(pin, pins[pin].width)),
            Some((low, high)) if low <= high && high < pins[pin].width.into() => {
                Some(Bits { pin, low: low as u8, width: (high - low + 1) as u8 })
            }
            Some(range) => self.fail(wire, |_| messages::bad_range(bus, range, &pins[pin])),
        }
    }

    fn outputs_of(&mut self, text: &'a syntax::Part, id: ChipId) -> Part {
        let (kind, mut part) = (&self.library[id], bare(text, id));
        for connection @ Connection { pin, .. } in &text.connections {
            match find(&kind.outputs, pin) {
                Some(at) => part.drives.extend(self.drive(connection, kind, at)),
                None if find(&kind.inputs, pin).is_some() => {}
                None => self.stray(connection, text, kind),
            }
        }
        part
    }

    /// The connection names no pin of its part.
    fn stray(&mut self, connection: &'a Connection, text: &syntax::Part, kind: &Chip) {
        let Connection { pin, wire } = connection;
        if self.errors.len() < MOST_ERRORS && messages::is_turned_round(connection, kind, self.chip)
        {
            self.fail::<()>(pin, |_| messages::turned_round(connection, kind));
        } else {
            self.fail::<()>(wire, |_| messages::no_such_pin(pin, text, kind));
        }
    }

    fn drive(&mut self, connection: &'a Connection, kind: &Chip, at: usize) -> Option<Drive> {
        let (chip, Connection { pin, wire }) = (self.chip, connection);
        let from = self.bits(pin, &kind.outputs, at, wire)?;
        let to = if let Some(output) = find(&chip.outputs, wire) {
            let to = self.bits(wire, &chip.outputs, output, wire)?;
            self.check_widths(connection, kind, from.width, to.width, None)?;
            let overlaps = |it: &&(Bits, &Connection)| it.0.mask() & to.mask() != 0;
            if let Some(&(_, first)) = self.drivers[output].iter().find(overlaps) {
                return self.fail(wire, |_| messages::driven_twice(wire, first.wire.span));
            }
            self.drivers[output].push((to, connection));
            Target::Output(to)
        } else if find(&chip.inputs, wire).is_some() {
            return self.fail(wire, |_| messages::drives_input(connection, kind));
        } else if constant(wire).is_some() {
            self.warnings
                .add("outputs set to a constant", || messages::drives_constant(connection));
            return None;
        } else if wire.range.is_some() {
            return self.fail(wire, |_| messages::writes_part_of_internal(wire, from.width, chip));
        } else if let Some(&first) = self.internal_at.get(&*wire.name.text) {
            let first = self.internals[first].span?;
            return self.fail(wire, |_| messages::driven_twice(wire, first));
        } else {
            let (name, span) = (wire.name.text.clone(), Some(wire.span));
            self.internal_at.insert(&wire.name.text, self.internals.len());
            self.internals.push(Pin { name, width: from.width, is_clocked: false, span });
            Target::Internal(self.internals.len() - 1)
        };
        Some(Drive { from, to, span: pin.span.to(wire.span) })
    }

    fn inputs_of(&mut self, text: &'a syntax::Part, part: &mut Part) {
        let kind = &self.library[part.chip];
        let mut fed = vec![0; kind.inputs.len()];
        let free = LazyCell::new(|| {
            let named = FxHashSet::from_iter(text.connections.iter().map(|it| &it.pin.name.text));
            Vec::from_iter(kind.inputs.iter().filter(|it| !named.contains(&it.name)))
        });
        for connection in &text.connections {
            let at = find(&kind.inputs, &connection.pin);
            let Some(feed) = at.and_then(|at| self.feed(connection, text, kind, at)) else {
                continue;
            };
            if fed[feed.to.pin] & feed.to.mask() != 0 {
                self.warnings.add("pins that are fed twice", || {
                    let free = free.iter().find(|it| it.width == kind.inputs[feed.to.pin].width);
                    messages::fed_twice(
                        connection,
                        &feed,
                        &part.feeds,
                        free.map(|it| &*it.name),
                        kind,
                    )
                });
            }
            fed[feed.to.pin] |= feed.to.mask();
            part.feeds.push(feed);
        }
    }

    fn feed(
        &mut self,
        connection: &'a Connection,
        text: &syntax::Part,
        kind: &Chip,
        at: usize,
    ) -> Option<Feed> {
        let (chip, Connection { pin, wire }) = (self.chip, connection);
        let to = self.bits(pin, &kind.inputs, at, wire)?;
        let internal = self.internal_at.get(&*wire.name.text).copied();
        let (from, width, origin) = if let Some(input) = find(&chip.inputs, wire) {
            let from = self.bits(wire, &chip.inputs, input, wire)?;
            (Source::Input(from), from.width, None)
        } else if let Some(value) = constant(wire) {
            if wire.range.is_some() {
                return self.fail(wire, |_| messages::part_of_constant(wire));
            }
            (Source::Constant(value), to.width, None)
        } else if let Some(output) = find(&chip.outputs, wire) {
            let width = chip.outputs[output].width;
            return self
                .fail(wire, |it| messages::reads_output(wire, width, &it.drivers[output], chip));
        } else if let Some(internal) = internal {
            if wire.range.is_some() {
                let error = |it: &Self| {
                    messages::reads_part_of_internal(wire, chip, &it.internals[internal])
                };
                return self.fail(wire, error);
            }
            (
                Source::Internal(internal),
                self.internals[internal].width,
                self.internals[internal].span,
            )
        } else if self.doubtful.contains(&*wire.name.text) {
            return None;
        } else if wire.name.text == "clk" && wire.range.is_none() {
            (Source::Clock, 1, None)
        } else {
            return self.fail(wire, |it| {
                messages::never_driven(wire, to.width, text, chip, &it.internals)
            });
        };
        self.check_widths(connection, kind, to.width, width, origin)?;
        Some(Feed { to, from, span: pin.span.to(wire.span) })
    }

    fn check_widths(
        &mut self,
        connection: &'a Connection,
        kind: &Chip,
        pin: u8,
        wire: u8,
        origin: Option<hack_source::Span>,
    ) -> Option<()> {
        if pin == wire {
            return Some(());
        }
        let error = |_: &Self| messages::unequal_widths(connection, kind, [pin, wire], origin);
        self.fail(&connection.wire, error)
    }

    fn find_unfed(&mut self, text: &syntax::Part, part: &Part) {
        let kind = &self.library[part.chip];
        let mut fed = vec![0; kind.inputs.len()];
        for Feed { to, from, .. } in &part.feeds {
            // That has its warning, which names the pin that may have been meant.
            if fed[to.pin] != 0 && to.width == kind.inputs[to.pin].width {
                return;
            }
            // `b[0]=true` is the usual way to write the number 1.
            fed[to.pin] |= if matches!(from, Source::Constant(_)) { u64::MAX } else { to.mask() };
        }
        for (pin, fed) in kind.inputs.iter().zip(fed) {
            let unfed = Bits::whole(0, pin.width).mask() & !fed;
            if unfed != 0 {
                self.warnings.add("pins that are never fed", || messages::unfed(text, pin, unfed));
            }
        }
    }

    fn find_undriven<'p>(&mut self, parts: impl Iterator<Item = &'p Part>) {
        let mut unread = Vec::from_iter(self.internals.iter().map(Some));
        for feed in parts.flat_map(|part| &part.feeds) {
            if let Source::Internal(pin) = feed.from {
                unread[pin] = None;
            }
        }
        let unread = Vec::from_iter(unread.into_iter().flatten());
        for (pin, drivers) in self.chip.outputs.iter().zip(&self.drivers) {
            let whole = Bits::whole(0, pin.width).mask();
            let undriven = drivers.iter().fold(whole, |left, (bits, _)| left & !bits.mask());
            if undriven != 0 {
                self.warnings.add("outputs that are never driven", || {
                    messages::undriven(pin, undriven, &unread)
                });
            }
        }
    }
}
