//! The variables that are words of memory, which both of the course's emulators have.

use hack_machine::Machine;
use hack_platform::{KEYBOARD, SCREEN, TEMP};
use hack_source::Diagnostic;

use crate::script::Step;
use crate::subject::foreign;
use crate::variable::Reference;

/// The VM's registers, in the order of their addresses.
const REGISTERS: [&str; 5] = ["sp", "local", "argument", "this", "that"];

/// Where a variable is. One that is not in memory is foreign to the emulator that has `own`.
pub(crate) fn address(
    machine: &dyn Machine,
    variable: Reference<'_>,
    own: Step,
) -> Result<u16, Diagnostic> {
    let (name, index) = variable.parts();
    let register = || (0..).zip(REGISTERS).find(|it| it.1 == name).ok_or_else(|| foreign(own));
    let address = match (name, index) {
        ("RAM", Some(address)) => address,
        ("temp", Some(index)) => TEMP.start + index,
        (_, None) => register()?.0,
        (_, Some(index)) => machine.word(register()?.0).wrapping_add(index),
    };
    if address > KEYBOARD {
        return Err(Diagnostic::error(format!("this word of the segment is at {}", wild(address))));
    }
    Ok(address)
}

/// An address past the keyboard, in words.
pub(crate) fn wild(address: u16) -> String {
    format!("address {}, outside memory (0 to {KEYBOARD})", address as i16)
}

/// As in the course's tools, a load clears the screen and keeps the rest.
pub(crate) fn carry_over(old: &dyn Machine, new: &mut dyn Machine) {
    for (new, old) in new.ram_mut().iter_mut().zip(&old.ram()[..usize::from(SCREEN)]) {
        *new = if *new == 0 { *old } else { *new };
    }
    new.input_mut().hold(old.input().key());
}
