//! The names, types and values of a Jack program's variables.

use hack_asm::debug::Variable;
use hack_driver::{Build, Level, OS, Options, Project};
use hack_machine::{Cpu, Machine, Mode, Stop, Vm};

const MAIN: &str = "class Main {
    static boolean ready; static Array out;
    field int width, height;
    constructor Main new() { return this; }
    method void mark(int by, char letter) {
        var int twice;
        let twice = by + by; let out[0] = letter;
        return;
    }
    function void main() {
        var Main box; var int count;
        let out = 9000; let count = 21; let box = 8000;
        do box.mark(count, 65);
        return;
    }
}";

fn declared(Variable { name, type_name, .. }: &Variable) -> String {
    format!("{type_name} {name}")
}

/// The variables of the two innermost calls, when `out[0]` has been written.
fn at_the_write(machine: &mut dyn Machine) -> Vec<String> {
    machine.set_watches(&[9000]);
    assert_eq!(machine.run(10_000_000), Stop::Written(9000));
    let calls = machine.calls();
    let variables = calls[..2].iter().flat_map(|call| machine.variables(call));
    variables.map(|(variable, value)| format!("{} = {value}", declared(variable))).collect()
}

#[test]
fn every_map_lists_the_variables_and_unoptimised_code_shows_their_values() {
    let mut build = Build::new(&OS);
    let project = Project::of_texts([("Main.jack", MAIN)]);
    let program = build.program(&project, &mut |_| Err("no assets".into())).unwrap();
    let mut rom = |level| build.rom(&program, &Options { level, ..Options::default() }).unwrap();
    let expected = [
        "Main this = 8000",
        "int by = 21",
        "char letter = 65",
        "int twice = 42",
        "Main box = 8000",
        "int count = 21",
    ];
    assert_eq!(at_the_write(&mut Vm::new(&program, Mode::Run, 1000).unwrap()), expected);
    let standard = rom(Level::Standard);
    assert_eq!(at_the_write(&mut Cpu::new(&standard.words).with_map(standard.map)), expected);

    for map in [Level::Standard, Level::Speed, Level::Size].map(|level| rom(level).map) {
        let class = map.classes.iter().find(|class| class.name == "Main").unwrap();
        let listed = |list: &[Variable]| list.iter().map(declared).collect::<Vec<_>>().join(", ");
        assert_eq!(listed(&class.statics), "boolean ready, Array out");
        assert_eq!(listed(&class.fields), "int width, int height");
        assert_eq!(listed(&class.functions[1].arguments), "Main this, int by, char letter");
        assert_eq!(&MAIN[class.functions[1].locals[0].span.range()], "twice");
    }
}
