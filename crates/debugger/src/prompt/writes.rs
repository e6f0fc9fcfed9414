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
        match words[..] {
            [] => Err(self.misuse()),
            ["pixel", x, y] if !["+", "-"].contains(&x) => self.who_drew(x, y),
            ["pixel", ..] => self.who_wrote().map_err(|_| self.misuse()),
            _ => self.who_wrote(),
        }
    }

    fn who_wrote(&mut self) -> Result<String> {
        let value = self.evaluate(self.rest)?;
        let place =
            value.place.ok_or_else(|| format!("`{}` is not a word that is written", self.rest))?;
        let subject = format!("{} = {}", self.rest, self.debugger.view(self.session).brief(&value));
        let answer = self.ask(Question::of(place), &format!("{subject} was written"));
        Ok(answer.unwrap_or_else(|| format!("{subject} has never been written.\n")))
    }

    fn who_drew(&mut self, x: &str, y: &str) -> Result<String> {
        let [x, y] = [self.evaluate(x)?.word as i16, self.evaluate(y)?.word as i16];
        let question = Question::pixel(x, y)?;
        let is_set = question.read(&self.debugger.view(self.session)) != 0;
        let deed = if is_set { "drawn" } else { "cleared" };
        let unchanged = format!("Pixel {x} {y} has never changed");
        Ok((self.ask(question, &format!("Pixel {x} {y} was {deed}")))
            .or_else(|| {
                self.ask(
                    Question::of(question.place),
                    &format!("{unchanged}. Its word was written"),
                )
            })
            .unwrap_or_else(|| format!("{unchanged}.\n")))
    }

    /// Ends the sentence that `opening` begins, if there was a write.
    fn ask(&mut self, question: Question, opening: &str) -> Option<String> {
        Some(match self.debugger.who(self.session, question, culprit, self.host.is_interrupted) {
            Writer::Program((name, lines), ago) => {
                format!("{opening} {} ago by {name}\n{lines}", counted(ago as usize, "step"))
            }
            Writer::User => format!("{opening} by you, with `set`.\n"),
            Writer::Nobody => return None,
            Writer::Unknown => "The search was interrupted.\n".into(),
        })
    }
}
