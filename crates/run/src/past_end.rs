//! What to say when a program runs out of code.

use hack_source::Diagnostic;

fn ran_past(cycles: u64) -> Diagnostic {
    Diagnostic::note(format!("the program ran past its last instruction after {cycles} cycles"))
}

/// `pc` is at or past `size`, the program's count of words.
pub(crate) fn of_rom(cycles: u64, pc: u16, size: usize) -> Diagnostic {
    ran_past(cycles).with_help(if usize::from(pc) > size {
        format!(
            "it jumped to address {pc}, and has only {size} words: check what A holds at its jumps"
        )
    } else {
        "the computer never stops, so end the program with a loop: `(END)`, `@END`, `0;JMP`".into()
    })
}

/// `function` is the one that the last command is in. Bare commands have a name in parentheses.
pub(crate) fn of_vm_code(cycles: u64, function: Option<&str>) -> Diagnostic {
    const LOOP: &str = "a loop: `label END`, `goto END`";
    ran_past(cycles).with_help(match function {
        Some("Sys.init") => format!("end `Sys.init` with {LOOP}"),
        Some(name) if !name.starts_with('(') => format!("end `{name}` with `return`"),
        _ => format!("to stop there on any machine, end the program with {LOOP}"),
    })
}
