//! The front end, from text to VM code, XML and messages.

mod code;
mod diagnostics;
mod fixes;
mod robustness;
mod tree;
mod xml;

use hack_jack::{Input, Origin, compile};
use hack_source::{Diagnostic, Sources};
use hack_vm::Module;

/// As much of an OS as the tests call.
const OS: [(&str, &str); 3] = [
    ("Array.jack", "class Array { function Array new(int size) { var int unused; return size; } }"),
    (
        "Output.jack",
        "class Output { function void printInt(int value) { do Main.main(); return; } }",
    ),
    (
        "String.jack",
        "class String { method int length() { return 0; } function char newLine() { return 128; } }",
    ),
];

struct Compiled {
    sources: Sources,
    /// Without the OS's.
    modules: Vec<Module>,
    diagnostics: Vec<Diagnostic>,
}

impl Compiled {
    fn files(files: &[(&str, &str)]) -> Self {
        let mut sources = Sources::default();
        let users = files.iter().map(|file| (file, Origin::User));
        let all = users.chain(OS.iter().map(|file| (file, Origin::Os)));
        let inputs: Vec<Input> = all
            .map(|(&(name, text), origin)| Input { file: sources.add(name, text), origin })
            .collect();
        let (mut modules, diagnostics) = compile(&sources, &inputs, &[]);
        modules.retain(|module| !module.built_in);
        Self { sources, modules, diagnostics }
    }

    fn class(text: &str) -> Self {
        Self::files(&[("Main.jack", text)])
    }

    fn messages(&self) -> String {
        self.diagnostics.iter().map(|one| one.render(&self.sources, false) + "\n").collect()
    }

    /// The commands, with `; ` between them.
    #[track_caller]
    fn code(&self) -> String {
        assert!(!self.modules.is_empty(), "{}", self.messages());
        let commands = self.modules.iter().flat_map(|module| &module.commands);
        commands.map(|command| command.op.to_string()).collect::<Vec<_>>().join("; ")
    }
}

/// A class with these statements in a method, from line 3 on.
fn in_method(statements: &str) -> String {
    format!(
        "class Main {{\n  method void run(int a, int b, Array list) {{\n    {statements}\n    return;\n  }}\n}}\n"
    )
}
