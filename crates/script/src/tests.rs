//! A thing under test that is no emulator, and has variables of its own.

use hack_hdl::{ChipId, Library};
use hack_source::{Diagnostic, Sources};

use crate::script::Step;
use crate::subject::{Subject, Trouble};
use crate::variable::{Indexes, Reference, Value, Variable};
use crate::{Folder, Loaded, Settings, Unavailable, parser, runner};

const PINS: &[Variable<'_>] = &[
    Variable::word("in", Indexes::None),
    Variable { least: None, ..Variable::word("out", Indexes::Optional(15)) },
];

struct Not16(u16);

impl Subject for Not16 {
    fn get(&self, variable: Reference<'_>) -> Result<Value, Diagnostic> {
        Ok(Value::from(match variable.parts() {
            ("in", _) => self.0,
            (_, None) => !self.0,
            (_, Some(bit)) => !self.0 >> bit & 1,
        }))
    }

    fn set(&mut self, _: Reference<'_>, value: u16) -> Result<(), Diagnostic> {
        self.0 = value;
        Ok(())
    }

    fn step_command(&self) -> Step {
        Step::Ticktock
    }

    fn step(&mut self, _: Step, _: u64, _: &mut u64) -> Result<(), Trouble> {
        Ok(())
    }
}

impl Folder for () {
    fn load(&mut self, _: &str) -> Result<Loaded, Unavailable> {
        unreachable!()
    }

    fn load_chip(
        &mut self,
        _: &str,
        _: &[&str],
        _: &mut Library,
    ) -> Result<Option<ChipId>, Diagnostic> {
        unreachable!()
    }

    fn read(&mut self, _: &str) -> Result<(String, Vec<u8>), Unavailable> {
        unreachable!()
    }

    fn check_output(&mut self, _: &str) -> Result<(), Unavailable> {
        Ok(())
    }
}

#[test]
fn a_script_names_the_variables_of_the_thing_under_test() {
    let text = "output-file o, output-list in%D1.2.1 out%D1.3.1 out[1]%B1.1.1; set in 5, output;";
    let mut sources = Sources::default();
    let file = sources.add("Not16.tst", text);
    let script = parser::parse(file, text, PINS).unwrap();
    let report =
        runner::run(&script, Box::new(Not16(0)), &mut sources, &mut (), Settings::with_limit(100));
    assert_eq!(report.outputs[0].1, "| in | out |out|\n|  5 |  -6 | 1 |\n");

    let errors = parser::parse(file, "set out 1; set PC 0;", PINS).err().unwrap();
    assert_eq!(errors[0].headline, "`out` cannot be set");
    assert_eq!(errors[1].help, ["the variables are in, out"]);
}
