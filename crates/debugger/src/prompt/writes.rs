//! `who`

use hack_source::counted;

use super::{Order, listing, stack};
use crate::debugger::Writer;
use crate::who::Question;
use crate::{Result, View};

/// So many of the writer's callers are shown.
const MOST_CALLERS: usize = 10;

/// The user's innermost call, any of the OS's that it has made, and the lines to show below.
fn culprit(view: &View<'_>) -> (String, String) {
    let frames = view.frames();
    let first = frames.iter().position(|frame| view.is_users(frame)).unwrap_or(0);
    let mut name = view.describe(&frames[first]);
    name.extend(
        first.checked_sub(1).map(|callee| format!(", through {}", view.name(&frames[callee]))),
    );
    let callers = (1..=MOST_CALLERS).zip(&frames[first + 1..]).filter(|(_, it)| view.is_users(it));
    let callers: String = callers.map(|(number, it)| stack::numbered(view, number, it)).collect();
    (name, listing::here(view, &frames[first], false) + &callers)
}

impl Order<'_> {
    pub(super) fn who(&mut self) -> Result<String> {
        let words: Vec<&str> =
            self.rest.split([' ', '\t', ',']).filter(|it| !it.is_empty()).collect();
        let (question, subject, deed) = match words[..] {
            ["pixel", x, y] if !["+", "-"].contains(&x) => {
                let [x, y] = [self.evaluate(x)?.word as i16, self.evaluate(y)?.word as i16];
                let question = Question::pixel(x, y)?;
                let is_set = question.read(&self.debugger.view(self.session)) != 0;
                (question, format!("Pixel {x} {y}"), if is_set { "drawn" } else { "cleared" })
            }
            [] => return Err(self.misuse()),
            _ => {
                let is_pixel = words[0] == "pixel";
                let value = self
                    .evaluate(self.rest)
                    .map_err(|why| if is_pixel { self.misuse() } else { why })?;
                let place = value
                    .place
                    .ok_or_else(|| format!("`{}` is not a word that is written", self.rest))?;
                let shown = self.debugger.view(self.session).brief(&value);
                (Question::of(place), format!("{} = {shown}", self.rest), "written")
            }
        };
        Ok(match self.debugger.who(self.session, question, culprit, self.is_interrupted) {
            Writer::Program((name, lines), ago) => {
                format!(
                    "{subject} was {deed} {} ago by {name}\n{lines}",
                    counted(ago as usize, "step")
                )
            }
            Writer::User => format!("{subject} was {deed} by you, with `set`.\n"),
            Writer::Nobody if deed == "written" => format!("{subject} has never been written.\n"),
            Writer::Nobody => format!("{subject} has never been drawn.\n"),
            Writer::Unknown => "The search was interrupted.\n".into(),
        })
    }
}
