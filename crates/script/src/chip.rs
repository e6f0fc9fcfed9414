//! A chip under test, clocked as by the course's hardware simulator.

use std::collections::HashMap;

use hack_gates::{Simulator, State};
use hack_hdl::{BuiltIn, Chip, Pin};
use hack_platform::ROM_WORDS;
use hack_source::{Diagnostic, Sources, counted, did_you_mean};

use crate::Note;
use crate::chip_loading::Findings;
use crate::java::{Objection, Objections};
use crate::script::Step;
use crate::subject::{Subject, Trouble};
use crate::variable::{Indexes, Reference, Value, Variable};
use crate::waves::Waves;

const TIME: &str = "time";
pub(crate) const KEYBOARD: &str = "Keyboard";
pub(crate) const ROM: &str = "ROM32K";

/// A chip's names are known only once it is loaded.
pub(crate) const VARIABLES: &[Variable<'_>] = &[
    Variable { name: TIME, indexes: Indexes::None, is_text: true, least: None },
    Variable::word(Variable::ANY_NAME, Indexes::Any),
];

/// So much of the simulator's work counts as a step, beside the one for each command.
const WORK_A_STEP: u64 = 16;

pub(crate) struct ChipUnderTest {
    name: String,
    /// The IN, OUT and internal pins, as the simulator counts them.
    pins: Vec<Pin>,
    inputs: usize,
    numbers: HashMap<String, usize>,
    states: HashMap<&'static str, State>,
    simulator: Simulator,
    cycles: u64,
    is_after_tick: bool,
    /// Whether an input that is not clocked has changed. Without that, `eval` does nothing.
    needs_evaluation: bool,
    /// Whether any input has changed since the last command that steps.
    has_new_inputs: bool,
    settings: u64,
    findings: Findings,
    objections: Objections,
    waves: Option<Waves>,
}

enum Place {
    Pin(usize),
    State(State, usize),
}

impl ChipUnderTest {
    pub fn new(chip: &Chip, simulator: Simulator, mut findings: Findings, records: bool) -> Self {
        let pins = [&chip.inputs[..], &chip.outputs, &chip.internals].concat();
        let with_state = hack_hdl::BUILT_INS.iter().filter(|it| it.has_named_state());
        let mut objections = Objections::default();
        objections.notes = std::mem::take(&mut findings.notes);
        let mut this = Self {
            name: chip.name.clone(),
            inputs: chip.inputs.len(),
            numbers: pins.iter().map(|pin| pin.name.clone()).zip(0..).collect(),
            states: with_state
                .filter_map(|it| Some((it.name, simulator.state(it.name)?)))
                .collect(),
            waves: records.then(|| Waves::new(&chip.name, &pins)),
            pins,
            simulator,
            cycles: 0,
            is_after_tick: false,
            needs_evaluation: false,
            has_new_inputs: false,
            settings: 0,
            findings,
            objections,
        };
        this.sample();
        this
    }

    fn place(&self, variable: Reference<'_>) -> Result<Place, Diagnostic> {
        let (name, index) = variable.parts();
        let index = index.map(usize::from);
        let help = match (self.numbers.get(name), self.states.get(name), index) {
            (Some(&number), _, None) => return Ok(Place::Pin(number)),
            (_, Some(&state), Some(index)) => {
                let words = if let State::Memory { words, .. } = state { words } else { 1 };
                match words {
                    _ if index < words => return Ok(Place::State(state, index)),
                    1 => format!("write `{name}[]`"),
                    _ => format!("write `{name}[0]` to `{name}[{}]`", words - 1),
                }
            }
            (Some(_), ..) => format!("a script takes whole pins: write `{name}`"),
            (_, Some(_), None) => format!("write `{name}[]`, or an address in the brackets"),
            _ => self.advice(name),
        };
        let brackets =
            index.map_or(String::new(), |it| if it == 0 { "[]".into() } else { format!("[{it}]") });
        Err(Diagnostic::error(format!("`{}` has no `{name}{brackets}`", self.name)).with_help(help))
    }

    /// On a name that the chip does not have.
    fn advice(&self, name: &str) -> String {
        let known =
            self.pins.iter().map(|pin| pin.name.as_str()).chain(self.states.keys().copied());
        match (BuiltIn::named(name), did_you_mean(name, known)) {
            (Some(part), _) if part.has_named_state() => {
                format!("the script needs a part `{name}` in it")
            }
            (_, Some(meant)) => format!("did you mean `{meant}`?"),
            _ => format!("it has `{}`", self.findings.interface),
        }
    }

    fn set_pin(&mut self, number: usize, value: u16) -> Result<(), Diagnostic> {
        let Pin { name, width, is_clocked, .. } = &self.pins[number];
        if number >= self.inputs {
            return Err(Diagnostic::error(format!("`{name}` is no IN pin, so it cannot be set")));
        }
        let kept = u64::from(value) & u64::MAX >> (u64::BITS - u32::from(*width));
        if kept != value.into() {
            if (value as i16) >= 0 {
                let bits = counted((*width).into(), "bit");
                return Err(Diagnostic::error(format!(
                    "{value} does not fit `{name}`, which has {bits}"
                )));
            }
            self.objections.add(Objection::NegativeOnNarrowPin, None, &Sources::default());
        }
        if self.simulator.pin(number) != kept {
            self.simulator.set_input(number, kept);
            self.needs_evaluation |= !is_clocked;
            (self.has_new_inputs, self.settings) = (true, self.settings + 1);
        }
        Ok(())
    }

    fn write(&mut self, state: State, address: usize, words: &[u16]) {
        self.simulator.write(state, address, words);
        self.sample();
    }

    fn take(&mut self, step: Step) -> Result<(), Diagnostic> {
        match (step, self.is_after_tick) {
            (Step::Tick, true) => {
                return Err(Diagnostic::error("this `tick` follows a `tick`: a `tock` is missing"));
            }
            (Step::Tock, false) => {
                return Err(Diagnostic::error("this `tock` has no `tick` before it"));
            }
            (Step::Tick, false) => {
                // A waveform shows the inputs settle before the clock moves.
                if self.has_new_inputs && self.waves.is_some() {
                    self.simulator.evaluate();
                    self.sample();
                }
                self.simulator.tick();
                self.is_after_tick = true;
            }
            (Step::Tock, true) => {
                self.simulator.tock();
                (self.is_after_tick, self.cycles) = (false, self.cycles + 1);
            }
            _ if self.needs_evaluation => self.simulator.evaluate(),
            _ => {}
        }
        (self.needs_evaluation, self.has_new_inputs) = (false, false);
        self.simulator.work += WORK_A_STEP;
        self.sample();
        Ok(())
    }

    fn sample(&mut self) {
        if let Some(waves) = self.waves.as_mut().filter(|it| !it.is_full()) {
            waves
                .sample(!self.is_after_tick, (0..self.pins.len()).map(|it| self.simulator.pin(it)));
        }
    }
}

impl Subject for ChipUnderTest {
    fn get(&self, variable: Reference<'_>) -> Result<Value, Diagnostic> {
        if variable.name == TIME {
            return Ok(Value::Text(format!(
                "{}{}",
                self.cycles,
                if self.is_after_tick { '+' } else { ' ' }
            )));
        }
        Ok(Value::from(match self.place(variable)? {
            Place::Pin(number) => self.simulator.pin(number) as u16,
            Place::State(state, address) => self.simulator.read(state, address),
        }))
    }

    fn set(&mut self, variable: Reference<'_>, value: u16) -> Result<(), Diagnostic> {
        match self.place(variable)? {
            Place::Pin(number) => self.set_pin(number, value)?,
            Place::State(state, address) => {
                if state == State::Keyboard {
                    self.objections.add(Objection::SetKeyboard, None, &Sources::default());
                }
                self.write(state, address, &[value]);
            }
        }
        Ok(())
    }

    fn step_command(&self) -> Step {
        Step::Tick
    }

    fn step(&mut self, step: Step, count: u64, budget: &mut u64) -> Result<(), Trouble> {
        for _ in 0..count {
            self.take(step)?;
            self.pay(budget)?;
        }
        Ok(())
    }

    fn pay(&mut self, budget: &mut u64) -> Result<(), Trouble> {
        let steps = self.simulator.work / WORK_A_STEP;
        self.simulator.work %= WORK_A_STEP;
        *budget = budget.checked_sub(steps).ok_or(Trouble::Limit)?;
        Ok(())
    }

    fn load_rom(&mut self, words: &[u16]) -> Result<(), Diagnostic> {
        let error = || {
            Diagnostic::error(format!("`{}` has no `{ROM}`", self.name)).with_help(self.advice(ROM))
        };
        let (state, mut all) = (*self.states.get(ROM).ok_or_else(error)?, words.to_vec());
        all.resize(ROM_WORDS, 0);
        self.write(state, 0, &all);
        Ok(())
    }

    fn changes(&self) -> Option<u64> {
        Some(self.simulator.changes + self.settings)
    }

    fn hold_key(&mut self, key: u16) -> bool {
        let keyboard = self.states.get(KEYBOARD).copied();
        keyboard.inspect(|&state| self.write(state, 0, &[key])).is_some()
    }

    fn take_waves(&mut self) -> Option<Waves> {
        self.waves.take()
    }

    fn notes(&self) -> &[Note] {
        &self.objections.notes
    }

    fn remarks(&self) -> String {
        self.findings.remarks.clone()
    }
}

/// What a script for chips tests until it loads one.
pub(crate) struct NoChip;

fn no_chip() -> Diagnostic {
    Diagnostic::error("no chip has been loaded yet")
}

impl Subject for NoChip {
    fn get(&self, _: Reference<'_>) -> Result<Value, Diagnostic> {
        Err(no_chip())
    }

    fn set(&mut self, _: Reference<'_>, _: u16) -> Result<(), Diagnostic> {
        Err(no_chip())
    }

    fn step_command(&self) -> Step {
        Step::Tick
    }

    fn step(&mut self, _: Step, _: u64, _: &mut u64) -> Result<(), Trouble> {
        Err(no_chip().into())
    }
}
