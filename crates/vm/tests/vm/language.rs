//! Parsing, printing and linking.

use hack_source::{Diagnostic, Sources};
use hack_vm::{link_errors, missing_functions, parse};

use crate::program;

fn rendered(diagnostics: &[Diagnostic], sources: &Sources) -> String {
    diagnostics.iter().map(|diagnostic| diagnostic.render(sources, false)).collect()
}

#[test]
fn prints_what_it_parses() {
    let clean = "function A.b 2\npush constant 32767\npop static 300\nlabel L$1\nif-goto L$1\n\
                 add\nsub\nneg\neq\ngt\nlt\nand\nor\nnot\ncall A.b 1\ngoto L$1\nreturn\n";
    let untidy = format!(
        "/* a\r\nb */\t{}// end",
        clean.replace(' ', " /**/\t").replace('\n', " //x\r\n\r\n")
    );
    for text in [clean, &untidy] {
        assert_eq!(parse(Default::default(), "A", text).unwrap().to_string(), clean);
    }
}

#[test]
fn reports_each_bad_command_with_its_cause() {
    let cases = [
        ("psuh constant 1", "did you mean `push`?"),
        ("push locl 1", "did you mean `local`?"),
        ("pop constant 1", "pop temp 0"),
        ("push constant 32768", "from 0 to 32767"),
        ("push constant -5", "`push constant 5` and then `neg`"),
        ("push temp 8", "from 0 to 7"),
        ("pop pointer 2", "from 0 to 1"),
        ("call A.b", "`call NAME ARGUMENTS`"),
        ("add 1", "too many words"),
        ("/* open", "never closed"),
    ];
    let mut sources = Sources::default();
    let file = sources.add("A.vm", cases.map(|case| case.0).join("\n"));
    let errors = parse(file, "A", sources.text(file)).unwrap_err();
    assert_eq!(errors.len(), cases.len());
    for (line, (error, (_, cause))) in (1..).zip(errors.iter().zip(cases)) {
        let said = error.render(&sources, false);
        assert!(said.contains(cause) && said.contains(&format!("A.vm:{line}:")), "{said}");
    }
}

#[test]
fn names_must_be_defined_once() {
    let (program, sources) = program(&[
        ("A", "function A.f 0; label LOOP; label LOOP; goto LOPO; function A.g 0; goto LOOP"),
        ("B", "function A.f 0"),
    ]);
    let said = rendered(&link_errors(&program), &sources);
    for cause in [
        "`LOOP` is defined twice",
        "did you mean `LOOP`?",
        "no label `LOOP` in `A.g`",
        "`A.f` is defined twice",
    ] {
        assert!(said.contains(cause), "{said}");
    }
}

#[test]
fn a_missing_function_is_one_warning() {
    let (program, sources) =
        program(&[("A", "function A.draw 0; call A.darw 0; call A.darw 0; return")]);
    let warnings = missing_functions(&program);
    assert!(warnings.len() == 1 && !warnings[0].is_error());
    assert!(rendered(&warnings, &sources).contains("did you mean `A.draw`?"));
}
