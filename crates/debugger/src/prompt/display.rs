//! `display`

use hack_run::Session;

use super::{Order, Prompt, memory};
use crate::{Debugger, Result};

pub(super) struct Display {
    pub number: u32,
    pub text: String,
    form: Option<char>,
}

impl Prompt {
    pub(super) fn display(&mut self, order: &Order<'_>) -> Result<String> {
        if order.rest.is_empty() {
            return Ok(self.displayed(order.debugger, order.session));
        }
        let number = self.last_display + 1;
        let display = Display { number, text: order.rest.to_owned(), form: order.letter()? };
        let view = order.debugger.view(order.session);
        // It may be given before its function runs.
        let mut places = view.code.functions.iter().filter(|it| !it.is_system);
        if !places.any(|function| view.parse(order.rest, function.positions.start).is_ok()) {
            view.parse(order.rest, order.debugger.frame().1.position)?;
        }
        let shown = display.show(order.debugger, order.session);
        self.last_display = number;
        self.displays.push(display);
        Ok(shown.unwrap_or_default())
    }

    pub(super) fn undisplay(&mut self, order: &Order<'_>) -> Result<String> {
        let numbers = order.numbers(self.displays.iter().map(|it| it.number), "display")?;
        self.displays.retain(|display| !numbers.contains(&display.number));
        Ok(String::new())
    }

    /// Those that have a meaning at this stop.
    pub fn displayed(&self, debugger: &Debugger, session: &Session) -> String {
        self.displays.iter().filter_map(|display| display.show(debugger, session)).collect()
    }
}

impl Display {
    /// Nothing where its names mean nothing.
    fn show(&self, debugger: &Debugger, session: &Session) -> Option<String> {
        let (view, frame) = (debugger.view(session), debugger.frame().1);
        let expression = view.parse(&self.text, frame.position).ok()?;
        let value = expression.evaluate(&view, frame);
        let text = value
            .map_or_else(|why| format!("({why})"), |it| memory::in_form(&view, &it, self.form));
        Some(format!("{}: {} = {text}\n", self.number, expression.text))
    }
}
