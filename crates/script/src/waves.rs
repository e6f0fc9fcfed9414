//! What a chip's pins did during a script, as a Value Change Dump (IEEE 1364).

use std::io;

use hack_hdl::Pin;
use vcd::{IdCode, TimescaleUnit, Writer};

/// A script's waveform ends once so many values have been looked at, which bounds its size too.
const MOST_VALUES: usize = 4_000_000;
const CLOCK: &str = "clk";

/// The time goes up by one at each command that evaluates the chip.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Waves {
    chip: String,
    /// The clock, and then the pins, each with its width and last value.
    signals: Vec<(String, u8, Option<u64>)>,
    /// Each is a time, a signal and its new value.
    changes: Vec<(u32, u32, u64)>,
    time: u32,
}

impl Waves {
    pub(crate) fn new(chip: &str, pins: &[Pin]) -> Self {
        let clock = if pins.iter().any(|pin| pin.name == CLOCK) { "clk_" } else { CLOCK };
        let pins = pins.iter().map(|pin| (pin.name.clone(), pin.width, None));
        let signals = std::iter::once((clock.to_owned(), 1, None)).chain(pins).collect();
        Self { chip: chip.to_owned(), signals, changes: Vec::new(), time: 0 }
    }

    /// Whether the script may have gone on for longer.
    pub fn is_full(&self) -> bool {
        self.time as usize * self.signals.len() >= MOST_VALUES
    }

    pub(crate) fn sample(&mut self, clock: bool, pins: impl Iterator<Item = u64>) {
        let values = std::iter::once(clock.into()).chain(pins);
        for (number, ((.., last), value)) in (0..).zip(self.signals.iter_mut().zip(values)) {
            if last.replace(value) != Some(value) {
                self.changes.push((self.time, number, value));
            }
        }
        self.time += 1;
    }
}

/// One file, with a scope for each script by its name. All start at time 0.
pub fn vcd<'a>(scripts: impl IntoIterator<Item = (&'a str, &'a Waves)>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut writer = Writer::new(&mut bytes);
    writer.version("hack test")?;
    writer.timescale(1, TimescaleUnit::NS)?;
    let (mut changes, mut end): (Vec<(u32, IdCode, u8, u64)>, u32) = (Vec::new(), 0);
    for (script, waves) in scripts {
        writer.add_module(&identifier(script))?;
        writer.add_module(&identifier(&waves.chip))?;
        let wires = waves.signals.iter().map(|(name, width, _)| {
            Ok((writer.add_wire((*width).into(), &identifier(name))?, *width))
        });
        let wires = wires.collect::<io::Result<Vec<_>>>()?;
        writer.upscope()?;
        writer.upscope()?;
        changes.extend(waves.changes.iter().map(|&(time, signal, value)| {
            let (code, width) = wires[signal as usize];
            (time, code, width, value)
        }));
        end = end.max(waves.time);
    }
    writer.enddefinitions()?;
    changes.sort_by_key(|it| it.0);
    for moment in changes.chunk_by(|a, b| a.0 == b.0) {
        writer.timestamp(moment[0].0.into())?;
        for &(_, code, width, value) in moment {
            match width {
                1 => writer.change_scalar(code, value != 0)?,
                _ => writer.change_vector(
                    code,
                    (0..width).rev().map(|bit| (value >> bit & 1 != 0).into()),
                )?,
            }
        }
    }
    writer.timestamp(end.into())?;
    Ok(bytes)
}

/// Viewers take a `.` for a step down in scope, and a blank or a `$` would end the declaration.
fn identifier(name: &str) -> String {
    name.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
}
