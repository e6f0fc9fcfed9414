//! Which classes a program is made of.

use hack_driver::{Build, Options, Os, Project};
use hack_vm::Program;

const SYS: &str = "class Sys { function void init() { do Main.main(); return; } function void halt() { return; } }";
const MATH: &str =
    "class Math { function int multiply(int x, int y) { do Sys.halt(); return x; } }";
const SCREEN: &str = "class Screen { function void init() { return; } }";
const MAIN: &str = "class Main { function int main() { return 2 * 3; } }";

fn os() -> Os {
    let classes = [("Sys", SYS), ("Math", MATH), ("Screen", SCREEN)];
    Os::new(classes.map(|(name, text)| (format!("os/{name}.jack"), text)))
}

fn link(build: &mut Build<'_>, files: &[(&str, &str)]) -> Program {
    let project = Project::of_texts(files.iter().copied());
    let program = build.program(&project, &mut |_| Err("no assets".into()));
    program.unwrap_or_else(|_| panic!("{:?}", build.diagnostics))
}

/// The modules' names, with the OS's in brackets.
fn classes(files: &[(&str, &str)]) -> String {
    let modules = link(&mut Build::new(&os()), files).modules.into_iter();
    let names = modules
        .map(|module| if module.built_in { format!("[{}]", module.name) } else { module.name });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_os_classes_that_are_called_follow_the_users() {
    assert_eq!(classes(&[("Main.jack", MAIN), ("A.vm", "")]), "A Main [Math] [Sys]");
}

#[test]
fn jack_wins_over_vm_code_and_both_over_the_os() {
    let files = [
        ("Main.vm", "stale"),
        ("Main.JACK", MAIN),
        ("Math.vm", "function Math.multiply 0\npush constant 0\nreturn"),
    ];
    assert_eq!(classes(&files), "Main Math [Sys]");
}

#[test]
fn bare_vm_code_gets_no_start_up_even_if_it_calls_the_os() {
    assert_eq!(classes(&[("Add.vm", "push constant 1")]), "Add");
    let calling = [("Times.vm", "push constant 1\npush constant 1\ncall Math.multiply 2")];
    let sys = link(&mut Build::new(&os()), &calling).modules.pop().unwrap().to_string();
    assert!(sys.contains("function Sys.halt") && !sys.contains("Sys.init"), "{sys}");
}

#[test]
fn a_precompiled_os_gives_the_same_rom() {
    let rom = |os: Os| {
        let mut build = Build::new(&os);
        let program = link(&mut build, &[("Main.jack", MAIN)]);
        build.rom(&program, &Options::default()).unwrap().words
    };
    assert_eq!(rom(os()), rom(os().precompiled()));
}

#[test]
fn an_asset_class_may_not_share_a_name_with_a_written_one() {
    let manifest = "format = 1\n[[table]]\nname = \"Main.ones\"\nlength = 2\nformula = \"1\"\n";
    let os = os();
    let mut build = Build::new(&os);
    let project = Project::of_texts([("Main.jack", MAIN), ("hack.toml", manifest)]);
    assert!(build.program(&project, &mut |_| Err("no assets".into())).is_err());
    assert_eq!(build.diagnostics[0].headline, "the class `Main` is declared twice");
}
