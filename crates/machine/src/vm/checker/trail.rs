//! The call that the user would name as making or freeing a block.

use std::num::NonZeroU32;

use hack_platform::THIS;

use super::sites::{Role, Sites};
use crate::Call;
use crate::vm::bytecode::{Bytecode, Step};
use crate::vm::sprint::Place;

/// Each call is kept as the step after it, which is never 0, so that a block's record is small.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Trail {
    call: NonZeroU32,
    /// If `call` is in a constructor or a `dispose`, which says little by itself, the call of that.
    outer: Option<NonZeroU32>,
}

impl Trail {
    /// The innermost call outside the OS classes, whether they are ours or the user's.
    pub fn at(place: Place<'_>, code: &Bytecode, sites: &Sites) -> Trail {
        let after = |(pc, _)| NonZeroU32::MIN.saturating_add(pc);
        let mut calls = sites.calls(place).skip_while(|(_, site)| site.is_os);
        let Some((pc, site)) = calls.next() else {
            let call = sites.calls(place).find(|(_, site)| site.role != Role::NewArray);
            return Trail {
                call: after(call.unwrap_or((place.pc, sites.at(place.pc)))),
                outer: None,
            };
        };
        let says_little = pc == place.pc && constructs(code, pc) || site.role == Role::Dispose;
        Trail { call: after((pc, site)), outer: calls.next().filter(|_| says_little).map(after) }
    }

    pub fn calls(self, code: &Bytecode) -> Vec<Call<'static>> {
        let steps = [Some(self.call), self.outer].into_iter().flatten();
        steps.filter_map(|after| code.call_at(after.get() - 1)).map(Call::into_owned).collect()
    }
}

/// Whether the result of the call at `pc` becomes `this`, as at the start of a constructor.
pub(super) fn constructs(code: &Bytecode, pc: u32) -> bool {
    code.steps[pc as usize + 1] == Step::PopCell(THIS.into())
}
