//! Sets and removes points, as seen from the selected frame.

use hack_run::Session;
use hack_source::FileId;

use crate::code::Location;
use crate::points::{Break, Kind, Watch};
use crate::{Debugger, Expression, Point, Result, Value};

impl Debugger {
    pub fn points(&self) -> &[Point] {
        &self.points.all
    }

    /// `place` is `FILE:LINE`, `LINE`, `*ADDRESS`, a function or a label; with none, this step.
    pub fn add_break(
        &mut self,
        session: &Session,
        place: &str,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let location = match place {
            "" => self.code().locate(&format!("*{}", self.frame().1.position), 0)?,
            _ => self.code().locate(place, self.home())?,
        };
        self.add_break_at(session, location, condition)
    }

    pub fn add_line_break(
        &mut self,
        session: &Session,
        (file, line): (FileId, u32),
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        self.add_break_at(session, self.code().line(file, line)?, condition)
    }

    fn add_break_at(
        &mut self,
        session: &Session,
        at: Location,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let (view, frame) = (self.timeline.view(session), &self.frames[self.selected]);
        self.points.add(Kind::Break(Break::new(at)), condition, &view, frame)
    }

    pub fn add_watch(
        &mut self,
        session: &Session,
        text: &str,
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let (view, frame) = (self.timeline.view(session), &self.frames[self.selected]);
        let watch = Watch::new(view.parse(text, frame.position)?, &view, frame)?;
        self.points.add(Kind::Watch(watch), condition, &view, frame)
    }

    /// Watches where `value` is, under the name `text`. On the stack, that ends with its call.
    pub fn add_value_watch(
        &mut self,
        session: &Session,
        (text, value): (&str, &Value),
        condition: Option<&str>,
    ) -> Result<&mut Point> {
        let view = self.timeline.view(session);
        let place = value.place.ok_or_else(|| format!("`{text}` is not a variable"))?;
        let frames = view.frames();
        let (expression, owner) = Expression::of_place(text, place, &value.type_name, &frames);
        let frame = owner.unwrap_or(&self.frames[self.selected]);
        self.points.add(Kind::Watch(Watch::new(expression, &view, frame)?), condition, &view, frame)
    }

    pub(crate) fn set_condition(
        &mut self,
        session: &Session,
        number: u32,
        text: &str,
    ) -> Result<()> {
        let (view, frame) = (self.timeline.view(session), &self.frames[self.selected]);
        self.points.get(number)?.set_condition(text, &view, frame)
    }

    pub fn delete(&mut self, number: u32) {
        self.points.all.retain(|point| point.number != number);
    }
}
