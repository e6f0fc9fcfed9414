//! A `while` on a chip that only a key could end.

use hack_source::Diagnostic;

use crate::chip::KEYBOARD;
use crate::script::{Operand, Turns};
use crate::subject::Subject;
use crate::variable::{Reference, Value};

/// For a loop that waits for any key at all.
const ANY_KEY: i64 = b'K' as i64;

/// Watches one loop, and presses the key that it waits for.
pub(crate) struct Wait<'a> {
    variable: Reference<'a>,
    /// One that ends the loop, if the variable shows it.
    key: Option<u16>,
    is_pressed: bool,
    changes: Option<u64>,
}

impl<'a> Wait<'a> {
    /// None unless the loop compares a pin or a part with a number.
    pub fn of(turns: &Turns<'a>) -> Option<Self> {
        let Turns::While(left, holds, right) = turns else { return None };
        let (variable, number, is_turned) = match (left, right) {
            (Operand::Variable(variable), &Operand::Value(Value::Number(it))) => {
                (variable, it, false)
            }
            (&Operand::Value(Value::Number(it)), Operand::Variable(variable)) => {
                (variable, it, true)
            }
            _ => return None,
        };
        let ends = |key: &i64| {
            !holds.contains(&if is_turned { number.cmp(key) } else { key.cmp(&number) })
        };
        let keys = [number, 0, ANY_KEY, number.saturating_add(1)].into_iter().filter(ends);
        let key =
            keys.filter_map(|key| i16::try_from(key).ok()).find_map(|key| u16::try_from(key).ok());
        Some(Self { variable: *variable, key, is_pressed: false, changes: None })
    }

    /// Before each turn. Once a whole turn has changed nothing, no other will.
    pub fn look(&mut self, subject: &mut dyn Subject) -> Result<(), Diagnostic> {
        let Some(changes) = subject.changes() else { return Ok(()) };
        let is_still = self.changes.replace(changes) == Some(changes);
        if !self.is_pressed && (is_still || self.variable.name == KEYBOARD) {
            self.is_pressed = self.key.is_some_and(|key| subject.hold_key(key));
            if self.is_pressed {
                self.changes = subject.changes();
                return Ok(());
            }
        }
        if !is_still {
            return Ok(());
        }
        let (name, value) = (self.variable.name, subject.get(self.variable)?);
        let key = self
            .key
            .filter(|_| self.is_pressed)
            .map(|key| format!(", even with the key {key} held down"));
        Err(Diagnostic::error(format!(
            "this loop never ends: `{name}` stays {value}{}",
            key.unwrap_or_default()
        )))
    }
}
