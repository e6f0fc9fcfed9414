//! The calls by which a test tells its run something.

use hack_driver::ASSERT;
use hack_machine::{Machine, Vm};
use hack_platform::{ARG, SCREEN, os};
use hack_run::values;
use hack_source::Diagnostic;
use hack_vm::Program;

/// A message is cut off after so many characters.
const LONGEST_TEXT: u16 = 300;

#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Fails(Check),
    ExpectError,
    PressKey,
    HoldKey,
    ScreenMatches,
    /// `Sys.error`, ours or the user's.
    Error,
}

/// What has been found not to hold.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    Condition,
    Numbers,
    Strings,
    Message,
}

impl Signal {
    /// Each function whose call is a signal. An `Assert` of the user's own gives none.
    pub fn all_in(program: &Program) -> Vec<(&'static str, Signal)> {
        let mut all = vec![(os::ERROR, Signal::Error)];
        if program.modules.iter().any(|module| module.built_in && module.name == ASSERT) {
            all.extend([
                ("Assert.conditionFails", Signal::Fails(Check::Condition)),
                ("Assert.numbersDiffer", Signal::Fails(Check::Numbers)),
                ("Assert.stringsDiffer", Signal::Fails(Check::Strings)),
                ("Assert.fail", Signal::Fails(Check::Message)),
                ("Assert.expectError", Signal::ExpectError),
                ("Assert.pressKey", Signal::PressKey),
                ("Assert.holdKey", Signal::HoldKey),
                ("Assert.screenMatches", Signal::ScreenMatches),
            ]);
        }
        all
    }
}

impl Check {
    /// `vm` is at the start of the function that signals it.
    pub fn failure(self, vm: &Vm) -> Diagnostic {
        let [first, second] = [0, 1].map(|index| argument(vm, index));
        let differ = |type_name, expected, actual| {
            let [expected, actual] = [expected, actual].map(|it| values::brief(vm, type_name, it));
            Diagnostic::error(format!("expected {expected}, but got {actual}"))
        };
        match self {
            Check::Condition => differ("boolean", first, !first),
            Check::Numbers => differ("int", first, second),
            Check::Strings => {
                let mut error = differ(os::STRING, first, second);
                let index = first_difference(vm, first, second);
                error.help.extend(index.map(|it| format!("they first differ at index {it}")));
                error
            }
            Check::Message => Diagnostic::error(
                text(vm, first).filter(|it| !it.is_empty()).unwrap_or("the test has failed".into()),
            ),
        }
    }
}

/// Of the innermost call.
pub(crate) fn argument(vm: &Vm, index: u16) -> u16 {
    vm.word(vm.word(ARG.into()).wrapping_add(index))
}

/// A string's characters, with a stand-in for any that cannot be shown.
pub(crate) fn text(vm: &Vm, string: u16) -> Option<String> {
    let letter = |code: u16| char::from_u32(code.into()).filter(|it| (' '..='~').contains(it));
    let codes = values::characters(vm, string, LONGEST_TEXT)?.into_iter();
    Some(codes.map(|code| letter(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect())
}

fn first_difference(vm: &Vm, one: u16, other: u16) -> Option<usize> {
    let [one, other] = [one, other].map(|string| values::characters(vm, string, SCREEN));
    Some(one?.into_iter().zip(other?).take_while(|(one, other)| one == other).count())
}
