//! The course's VM emulator stops at accesses that the hardware would let pass.

use hack_platform::{ARG, HEAP, KEYBOARD, LCL, SCREEN, SP, THAT, THIS};
use hack_vm::Segment;

use super::bytecode::{Bytecode, Step};
use super::state::VmState;
use crate::Fault;

/// The value that the next step pops to `this` or `that`, if that emulator refuses it at once.
pub(super) fn stray_pointer(code: &Bytecode, state: &VmState) -> Option<(Segment, u16)> {
    let Step::PopCell(cell) = code.steps[state.pc as usize] else { return None };
    let value = state.ram[state.ram[SP].wrapping_sub(1)];
    let (segment, is_taken) = match u8::try_from(cell).ok()? {
        THIS => (Segment::This, value as i16 <= 0 || (HEAP..SCREEN).contains(&value)),
        THAT => (Segment::That, value == 0 || (HEAP..=KEYBOARD).contains(&value)),
        _ => return None,
    };
    (!is_taken && !code.function_at(state.pc)?.built_in).then_some((segment, value))
}

/// The fault that the next step would be there. Our own OS stands for the built-in one, which is
/// never checked.
pub(super) fn inspect(code: &Bytecode, state: &VmState) -> Option<Fault> {
    let (Step::PushBased { base, index } | Step::PopBased { base, index }) =
        code.steps[state.pc as usize]
    else {
        return None;
    };
    let function = code.function_at(state.pc).filter(|function| !function.built_in)?;
    let address = state.ram[base].wrapping_add(index);
    let counted =
        |segment, count| (index >= count).then_some(Fault::NoSuchIndex { segment, index, count });
    let within = |segment, end| {
        (!(HEAP..end).contains(&address)).then_some(Fault::OutsideSegment { segment, address })
    };
    match base {
        LCL if matches!(code.steps[function.start as usize], Step::Function { .. }) => {
            counted(Segment::Local, function.locals)
        }
        ARG => match code.steps[*state.returns.last()? as usize - 1] {
            Step::Call { arguments, .. } => counted(Segment::Argument, arguments),
            _ => None,
        },
        THIS => within(Segment::This, SCREEN),
        THAT => within(Segment::That, KEYBOARD + 1),
        _ => None,
    }
}
