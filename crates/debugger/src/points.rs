//! Breakpoints and watchpoints.

use crate::code::Location;
use crate::time::Traps;
use crate::{Expression, Frame, Place, Result, Value, View};

#[derive(Clone)]
pub struct Point {
    pub number: u32,
    pub is_enabled: bool,
    /// Whether it goes once it has stopped the program.
    pub is_temporary: bool,
    pub condition: Option<Expression>,
    pub hits: u64,
    pub(crate) kind: Kind,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Break(Break),
    Watch(Watch),
}

#[derive(Clone)]
pub(crate) struct Break {
    pub location: Location,
    /// Whether a call has come in at the location's entry, and not yet to its first statement.
    is_entering: bool,
}

#[derive(Clone)]
pub(crate) struct Watch {
    pub expression: Expression,
    /// The call whose variables it reads, and the start of its function.
    scope: Option<(Frame, u32)>,
    value: Option<Value>,
    /// What the value was worked out from.
    places: Vec<Place>,
}

/// A point that has stopped the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub number: u32,
    pub sight: Sight,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sight {
    Breakpoint,
    /// With no value, the expression could not be read, as for a field of null. They are in the
    /// order in which the user meets them, so in reverse `old` is the later. Going forwards the
    /// write is past, and `writer` is its position.
    Changed {
        text: String,
        old: Option<Value>,
        new: Option<Value>,
        writer: Option<u32>,
    },
    /// The call that had the watched variables is over, or in reverse not begun.
    OutOfScope {
        text: String,
    },
    /// The condition could not be worked out, for this reason.
    Undecided(String),
}

impl Break {
    pub fn new(location: Location) -> Break {
        Break { location, is_entering: false }
    }

    fn begin(&mut self, view: &View<'_>) {
        let Some(entry) = self.location.entry else { return };
        let prologue = entry..self.location.positions[0];
        self.is_entering = view.frames().iter().any(|frame| prologue.contains(&frame.position));
    }

    fn arrive(&mut self, position: u32) -> Option<Sight> {
        let Location { positions, entry } = &self.location;
        self.is_entering |= *entry == Some(position);
        let is_hit = positions.contains(&position)
            && (entry.is_none() || std::mem::take(&mut self.is_entering));
        is_hit.then_some(Sight::Breakpoint)
    }
}

impl Watch {
    pub fn new(mut expression: Expression, view: &View<'_>, frame: &Frame) -> Result<Watch> {
        let is_scoped = expression.bind(view, frame)?;
        let start = view.function(frame).filter(|_| is_scoped).map(|it| it.positions.start);
        let mut watch = Watch::everywhere(expression);
        watch.scope = start.map(|start| (*frame, start));
        watch.read(view);
        match watch.places.is_empty() {
            true => Err(format!("`{}` can never change", watch.expression.text)),
            false => Ok(watch),
        }
    }

    fn everywhere(expression: Expression) -> Watch {
        Watch { expression, scope: None, value: None, places: Vec::new() }
    }

    /// Gives the value that it had, and whether it now depends on other places.
    fn read(&mut self, view: &View<'_>) -> (Option<Value>, bool) {
        let (value, places) = self.expression.trace(view, &view.innermost());
        let has_moved = places != self.places;
        self.places = places;
        (std::mem::replace(&mut self.value, value.ok()), has_moved)
    }

    fn arrive(&mut self, view: &View<'_>, is_reverse: bool, has_moved: &mut bool) -> Option<Sight> {
        let (before, is_elsewhere) = self.read(view);
        *has_moved |= is_elsewhere;
        let text = || self.expression.text.clone();
        if let Some((frame, start)) = self.scope {
            let (position, depth) = (view.machine.position(), view.depth());
            let is_own = depth == frame.depth;
            if if is_reverse { is_own && position == start } else { depth < frame.depth } {
                return Some(Sight::OutOfScope { text: text() });
            } else if is_own && position == start + 1 {
                // The locals have been cleared of what an earlier call left.
                return None;
            }
        }
        let word = |value: &Option<Value>| value.as_ref().map(|value| value.word);
        (word(&before) != word(&self.value)).then(|| {
            let after = self.value.clone();
            let (old, new) = if is_reverse { (after, before) } else { (before, after) };
            let writer = view.last_store().filter(|_| !is_reverse);
            Sight::Changed { text: text(), old, new, writer }
        })
    }
}

impl Point {
    /// Where a breakpoint stops.
    pub fn position(&self) -> Option<u32> {
        match &self.kind {
            Kind::Break(it) => it.location.positions.first().copied(),
            Kind::Watch(_) => None,
        }
    }

    /// Reads a condition with the names that it will see. A watch's are those of `frame`.
    pub(crate) fn set_condition(
        &mut self,
        text: &str,
        view: &View<'_>,
        frame: &Frame,
    ) -> Result<()> {
        let mut condition = view.parse(text, self.position().unwrap_or(frame.position))?;
        if self.position().is_none() {
            condition.bind(view, frame)?;
        }
        self.condition = Some(condition);
        Ok(())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Points {
    pub all: Vec<Point>,
    last_number: u32,
    has_moved_traps: bool,
}

impl Points {
    /// Keeps nothing if the condition cannot be read.
    pub fn add(
        &mut self,
        kind: Kind,
        condition: Option<&str>,
        view: &View<'_>,
        frame: &Frame,
    ) -> Result<&mut Point> {
        let number = self.last_number + 1;
        let (is_enabled, is_temporary) = (true, false);
        let mut point = Point { number, is_enabled, is_temporary, condition: None, hits: 0, kind };
        condition.map(|text| point.set_condition(text, view, frame)).transpose()?;
        self.last_number = number;
        Ok(self.all.push_mut(point))
    }

    pub fn get(&mut self, number: u32) -> Result<&mut Point> {
        let point = self.all.iter_mut().find(|point| point.number == number);
        point.ok_or_else(|| format!("there is no breakpoint {number}"))
    }

    /// The machine has been moved or changed, unseen.
    pub fn begin(&mut self, view: &View<'_>) {
        for point in &mut self.all {
            match &mut point.kind {
                Kind::Break(it) => it.begin(view),
                Kind::Watch(it) => drop(it.read(view)),
            }
        }
    }

    pub fn traps(&self, is_reverse: bool) -> Traps {
        let mut traps = Traps::default();
        for point in self.all.iter().filter(|point| point.is_enabled) {
            match &point.kind {
                Kind::Break(Break { location, .. }) => {
                    traps.positions.extend(location.positions.iter().chain(&location.entry));
                }
                Kind::Watch(Watch { scope, places, .. }) => {
                    places.iter().for_each(|&place| traps.watch(place));
                    let edge = |(frame, start): (Frame, u32)| {
                        frame.exit.filter(|_| !is_reverse).unwrap_or(start)
                    };
                    traps.positions.extend(scope.map(edge));
                }
            }
        }
        traps
    }

    pub fn has_moved_traps(&mut self) -> bool {
        std::mem::take(&mut self.has_moved_traps)
    }

    /// The machine has come to a new cycle.
    pub fn arrive(&mut self, view: &View<'_>, is_reverse: bool) -> Vec<Hit> {
        let mut hits = Vec::new();
        for point in self.all.iter_mut().filter(|point| point.is_enabled) {
            let sight = match &mut point.kind {
                Kind::Break(it) => it.arrive(view.machine.position()),
                Kind::Watch(it) => it.arrive(view, is_reverse, &mut self.has_moved_traps),
            };
            let Some(sight) = sight else { continue };
            let condition = point.condition.as_ref();
            let condition = condition.filter(|_| !matches!(sight, Sight::OutOfScope { .. }));
            let sight = match condition.map(|it| it.evaluate(view, &view.innermost())) {
                Some(Ok(Value { word: 0, .. })) => continue,
                Some(Err(reason)) => Sight::Undecided(reason),
                _ => sight,
            };
            hits.push(Hit { number: point.number, sight });
        }
        hits
    }

    /// The program has stopped for these.
    pub fn count(&mut self, hits: &[Hit]) {
        self.all.retain_mut(|point| {
            let Some(hit) = hits.iter().find(|hit| hit.number == point.number) else { return true };
            point.hits += 1;
            !point.is_temporary && !matches!(hit.sight, Sight::OutOfScope { .. })
        });
    }

    /// Drops the watches on calls that are no longer under way.
    pub fn drop_scopes_beyond(&mut self, frames: &[Frame]) {
        self.all.retain(|point| match &point.kind {
            Kind::Watch(Watch { scope: Some((scope, _)), .. }) => {
                frames.iter().any(|frame| (frame.depth, frame.exit) == (scope.depth, scope.exit))
            }
            _ => true,
        });
    }
}
