//! Makes a user's CPU into formulas that the machine runs in place of its own.

use hack_machine::circuit::Slot;
use hack_machine::{Processor, ProcessorPin};
use hack_source::Diagnostic;

use crate::aig::Literal;
use crate::design::Design;
use crate::netlist::Bus;
use crate::words::Words;

/// With `is_alone` it is not to run in step with our CPU.
pub fn processor(design: &Design<'_>, is_alone: bool) -> Result<Processor, Diagnostic> {
    let (library, chip) = (design.library, design.chip());
    let book = library.built_in("CPU").map(|id| &library[id]).expect("it is in the table");
    if !chip.has_pins_of(book) {
        let error = design.error(format!("`{}` does not have the pins of a CPU", chip.name));
        return Err(error.with_help(format!("those are `{}`", book.interface())));
    }
    if chip.is_not_started() {
        return Err(design.error(format!("`{}` is not started: it has no parts", chip.name)));
    }
    let logic = design.logic_for_words("run programs on")?;
    let bits = |buses: &[Bus<Literal>], pin: ProcessorPin| {
        buses.iter().find(|it| it.name == pin.name()).map(|it| it.bits.clone())
    };
    let shows_d = bits(&logic.registers, ProcessorPin::D).is_some();
    let inputs = ProcessorPin::INPUTS.map(|pin| bits(&logic.inputs, pin).unwrap_or_default());
    let outputs = ProcessorPin::OUTPUTS.map(|pin| {
        let buses = if pin == ProcessorPin::D { &logic.registers } else { &logic.outputs };
        bits(buses, pin).unwrap_or_default()
    });
    let words = Words::recover(logic, &inputs, &outputs);
    let of_state = [ProcessorPin::AddressM, ProcessorPin::Pc, ProcessorPin::D];
    let is_input = |slot: Slot| {
        [ProcessorPin::Instruction, ProcessorPin::InM].iter().any(|it| it.slot() == slot)
    };
    let is_clocked = |pin: &ProcessorPin| {
        let declared = chip.outputs.iter().find(|it| it.name == pin.name());
        declared.is_none_or(|it| it.is_clocked)
            || !words.outputs(&[pin.slot()]).loads().any(is_input)
    };
    if let Some(pin) = of_state.iter().find(|pin| is_alone && !is_clocked(pin)) {
        let error = format!("`{}` follows an input with no clock between them", pin.name());
        return Err(design.error(error).with_help(
            "in a computer that is a loop, through the ROM or the memory: take it from a register",
        ));
    }
    let addresses = is_alone.then(|| words.outputs(&of_state.map(ProcessorPin::slot)));
    Ok(Processor { cycle: words.cycle(), addresses, shows_d })
}
