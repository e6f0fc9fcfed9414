//! Messages, each beside the source that causes it.

use hack_jack::{Input, Origin, compile};
use hack_source::Sources;
use insta::assert_snapshot;

use crate::{Compiled, in_method};

/// Each case's messages, of which there must be just one.
fn each(cases: &[&str], wrap: fn(&str) -> String, is_error: bool) -> String {
    let show = |case: &&str| {
        let compiled = Compiled::class(&wrap(case));
        let kinds: Vec<bool> = compiled.diagnostics.iter().map(|one| one.is_error()).collect();
        assert_eq!(kinds, [is_error], "{case}\n{}", compiled.messages());
        assert_eq!(compiled.modules.is_empty(), is_error);
        compiled.messages()
    };
    cases.iter().map(show).collect::<Vec<_>>().join("\n")
}

fn in_class(members: &str) -> String {
    format!("class Main {{\n  {members}\n}}\n")
}

#[test]
fn habits_from_other_languages() {
    let cases = [
        "if (a) { let a = 1; } else if (b) { let a = 2; } else { let a = 3; }",
        "if (a <= b) { let a = 1; } else { let a = 2; }",
        "while (a >= b) { let a = 1; }",
        "if (a == b) {}",
        "if (a != b) {}",
        "if ((a < 1) && (b < 1)) {}",
        "if (!a) {}",
        "let a = a % 2;",
        "let a += 2;",
        "let a++;",
        "a++;",
        "let a = 'a';",
        "let a = '\"';",
        "let a = 'word';",
        "let a = “word”;",
        "let a = 0xFF00;",
        "let a = list[a][b];",
        "let list[a][b] = 1;",
        "let a = 1;\n    var int late;",
        "var int c = 1;",
        "var int c[10];",
        "int c;",
        "a = 1;",
        "Output.printInt(a);",
        "do this.run(a, b, list);",
        "do list.first().dispose();",
        "let a = list.length;",
        "let list.length = 1;",
        "let list = new Array(3);",
        "for (a = 0; a < 3; a++) { let b = a; }",
        "while (a) { break; }",
        "if (a) let a = 1; else let a = 2;",
    ];
    assert_snapshot!(each(&cases, in_method, true));
}

#[test]
fn slips_in_statements() {
    let cases = [
        "let a = a + 1 return;",
        "let a = 1",
        "let a = ;",
        "let = 1;",
        "let a = (1 + 2;",
        "let a = list[1;",
        "do Output.printInt(a b);",
        "do Output.printInt(a;",
        "do Output.printInt(\"open);",
        "do Output.printInt(\"C:\\\");",
        "do run;",
        "whlie (a) { let a = 1; }",
        "if a { let a = 1; }",
        "if (a) { };",
        "else { }",
        "var int class;",
        "let a = 1; /* open",
        "let a = 1 \u{200b};",
        "if (a) {\n      let a = 1;",
        "let a = 1; }",
    ];
    assert_snapshot!(each(&cases, in_method, true));
}

#[test]
fn slips_in_declarations() {
    let members = [
        "function main() { return; }",
        "constructor Main() { return this; }",
        "function void f(a, b) { return; }",
        "fucntion void f() { var int a; return; }",
        "var int a;",
        "field int a",
        "function void f() { return; }\n  static int late;",
        "function void f() {\n    return;\n  function void g() {\n    return;\n  }",
    ];
    let files = [
        "",
        "public class Main { function void f() { return; } }",
        "class Main {",
        "c\0l\0a\0s\0s\0",
        "class Main {} class Other {}",
        "class Other {}",
    ];
    assert_snapshot!(each(&members, in_class, true) + "\n" + &each(&files, str::to_owned, true));
}

#[test]
fn errors_of_meaning() {
    let statements = [
        "let a = lsit[0] + lsit[1];",
        "let count = 1;",
        "let a = True;",
        "do rnu(a, b, list);",
        "do run(a);",
        "do Main.run(a, b, list);",
        "let a = 40000;",
        "let a = b - 32768;",
        "if (a) { return 1; }",
    ];
    let members = [
        "function void f() { do Output.printInt(1); }",
        "function int f(int a) { if (a) { return 1; } }",
        "function void f() { while (true) {} }",
        "function int f() { return; }",
        "constructor Main new() { return 0; }",
        "constructor int new() { return this; }",
        "field int x;\n  function int f() { return x; }",
        "function Main f() { return this; }",
        "function void f() { do f(); return; }",
        "method void m() { return; }\n  function void f() { do m(); return; }",
        "function void f() { return; }\n  function void f(int a) { return; }",
    ];
    assert_snapshot!(each(&statements, in_method, true) + "\n" + &each(&members, in_class, true));
}

#[test]
fn warnings() {
    let statements = [
        "let a = 1 + 2 * 3;",
        "let a = a + b * 2 / 3 - 1;",
        "let a = a + b * 2 + b * 3;",
        "if (a < b - 1) {}",
        "if (a = 1 | b = 2) {}",
        "while (1) {}",
        "while (a & 1) {}",
        "while (list) {}",
        "if (~(a & 1)) {}",
        "do Output.printint(1);",
        "do Ouptut.printInt(1);",
        "do Output.printInt(1, 2);",
        "do String.length();",
        "var int unused;",
        "var int a;",
        "if (a) { return; let a = 1; }",
        "while (true) {}\n    let a = 1;",
        "let a = 1.5;",
        "let a = \"naïve\";",
    ];
    let members = [
        "function bool f(bool a) { return a; }",
        "function void f(Aray a) { return; }",
        "field int unused;",
        "method void main() { return; }",
        "function int f(int a) { while (a) { return 1; } }",
        "field Array list;\n  function void f() { do list.dispose(); return; }",
    ];
    assert_snapshot!(each(&statements, in_method, false) + "\n" + &each(&members, in_class, false));
}

#[test]
fn sound_habits_get_no_warning() {
    for statements in [
        "let a = a * 2 + 1 < b;",
        "if (a & 1 = 0) {}",
        "if (1) {} while (-1) {}",
        "while (a) {} while ((a < b) & b) {}",
        "if (a) { return; } else { return; }",
        "let a = String.length(list);",
    ] {
        assert_eq!(Compiled::class(&in_method(statements)).messages(), "");
    }
}

/// The messages about these statements, in a class with things for a condition to test.
fn about_conditions(statements: &str) -> String {
    let members = "static int total;
  method int size() { return total + 1; }
  method int isEmpty() { return total = 0; }
  method void repeat(int times) { while (times) {} return; }
  method void run";
    Compiled::class(&in_method(statements).replace("method void run", members)).messages()
}

#[test]
fn a_condition_that_takes_a_number_for_true() {
    for statements in [
        "while (list) { let list = list[0]; let list[1] = true; }",
        "while (a) { let a = a - 1; }",
        "while (a - b) {}",
        "while (1 & a) {}",
        "while ((a < b) & (list)) {}",
        "while (size()) {}",
        "while (String.length(list)) {}",
        "let total = 5; let a = total; while (a) {}",
        "let a = 1; while (a) { let a = b < 9; }",
        "let list[0] = 72; while (list[a]) {}",
        "var boolean on; let on = 1; if (a) {} while (on) { let on = false; }",
        "var char key; while (key) {}",
        "do repeat(3);",
        "if (~list) {}",
        "if ((~size())) {}",
    ] {
        let said = about_conditions(statements);
        assert!(
            said.matches("warning:").count() == 1 && said.contains("-1"),
            "{statements}: {said}"
        );
    }
}

#[test]
fn an_int_may_hold_true_and_false() {
    for statements in [
        "let a = true; while (a) { let a = 0; }",
        "let a = -1; while (a) { let a = a + 1; }",
        "let a = b > 0; while (a & isEmpty()) {} if (~a) {}",
        "let a = 5; let a = a > b; while (a) {}",
        "do repeat(a < b); do repeat(false);",
        "while (list[a]) {}",
        "var Array same; let same = list; let same[0] = true; let list[1] = 7; while (list[0]) {}",
        "while (-(a & 1)) {} while ((a = 1) + (a = 2)) {}",
        "while (~list) {} while (~size()) {} while (~(a & 1)) {}",
        "if (list) {} if (size()) {} if (~size() & 4) {}",
    ] {
        assert_eq!(about_conditions(statements), "", "{statements}");
    }
}

#[test]
fn one_run_reports_every_file_and_every_mistake() {
    let main = "class Main {
  function void f(int a) {
    let a = 1
    let a = 2
    let a = * 3;
    return;
  }
  function void g() { do Broken.anything(); do Sound.absent(); return; }
}";
    let files = [
        ("Main.jack", main),
        ("Broken.jack", "class Broken { field x; }"),
        ("Sound.jack", "class Sound { function int f() { return y; } }"),
    ];
    assert_snapshot!(Compiled::files(&files).messages());
}

#[test]
fn many_warnings_of_a_kind_are_folded() {
    let names: Vec<String> = (0..20).map(|number| format!("v{number}")).collect();
    assert_snapshot!(
        Compiled::class(&in_method(&format!("var int\n{};", names.join(",\n")))).messages()
    );
}

#[test]
fn errors_past_the_fiftieth_are_left_out() {
    let compiled = Compiled::class(&in_method(&"let a = ;\n".repeat(500)));
    assert_eq!(compiled.diagnostics.len(), 51);
    assert_eq!(compiled.diagnostics[50].headline, "only 50 of the errors in `Main.jack` are shown");
}

#[test]
fn vm_code_is_known_by_its_functions_names() {
    let mut sources = Sources::default();
    let text = "function Lib.draw 0\npush constant 0\nreturn";
    let library = hack_vm::parse(sources.add("Lib.vm", text), "Lib", text).unwrap();
    let file = sources.add("Main.JACK", in_method("do Lib.draw(1, 2); do Lib.drwa();"));
    let (modules, diagnostics) =
        compile(&sources, &[Input { file, origin: Origin::User }], &[library]);
    assert_eq!(modules.len(), 1);
    let headlines: Vec<&str> = diagnostics.iter().map(|one| one.headline.as_str()).collect();
    assert_eq!(headlines, ["unknown type `Array`", "unknown subroutine `Lib.drwa`"]);
    assert_eq!(diagnostics[1].help[0], "did you mean `draw`?");
}
