//! The quick fixes that messages carry.

use hack_source::Fix;

use crate::{Compiled, in_method};

pub fn applied(text: &str, fix: &Fix) -> String {
    let (mut edits, mut text) = (fix.edits.clone(), text.to_owned());
    edits.sort_by_key(|(span, _)| span.start);
    assert!(edits.is_sorted_by(|a, b| a.0.end <= b.0.start), "{fix:?}");
    edits.iter().rev().for_each(|(span, new)| text.replace_range(span.range(), new));
    text
}

/// Takes the first fix until none is offered, and the class must then have no error.
#[track_caller]
fn mended(text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..5 {
        let compiled = Compiled::class(&text);
        match compiled.diagnostics.iter().flat_map(|it| &it.fixes).next() {
            Some(fix) => text = applied(&text, fix),
            None if compiled.modules.is_empty() => panic!("{}", compiled.messages()),
            None => break,
        }
    }
    text
}

#[test]
fn statements_are_mended() {
    for (wrong, right) in [
        ("let a = 1", "let a = 1;"),
        ("let a = (1 + list[2;", "let a = (1 + list[2]);"),
        ("do run(1 2, 3;", "do run(1, 2, 3);"),
        ("a = 1; run(a, b, list);;", "let a = 1; do run(a, b, list);"),
        ("int c; let c = 1;", "var int c; let c = 1;"),
        ("whlie (a < b) { let lsit[0] = 1; }", "while (a < b) { let list[0] = 1; }"),
        ("a++; let b -= a + 1;", "let a = a + 1; let b = b - (a + 1);"),
        ("if (a + 1 <= b - list[-1]) {}", "if (~(a + 1 > (b - list[-1]))) {}"),
        ("let list[a] = a != -b;", "let list[a] = ~(a = -b);"),
        ("if (a == 1 && b >= 2) {}", "if ((a = 1) & (~(b < 2))) {}"),
        ("if (a || b && a > 1) {}", "if (a | (b & (a > 1))) {}"),
        ("do run(a < 1 || !(b = 2), 1, list);", "do run((a < 1) | ~(b = 2), 1, list);"),
        ("let a = 1 + b % 3;", "let a = 1 + (b - ((b / 3) * 3));"),
        ("let a = 'a' + '\\n' + 0xFFFF;", "let a = 97 + String.newLine() + -1;"),
        ("let a = “é-b”; let b = 'ab'; # so", "let a = \"é-b\"; let b = \"ab\"; // so"),
        ("do this.run(new Array(2), 40000, 1);", "do run(Array.new(2), -25536, 1);"),
        ("if (a&4=0&&b // why\n || a ≤ 2) {}", "if (((a&4=0)&b) // why\n | (~(a > 2))) {}"),
        ("while (not a = 1 and b > 0 or b) {}", "while ((~(a = 1) & (b > 0)) | b) {}"),
        ("let a = “don’t”;\u{200b}", "let a = \"don’t\"; "),
        ("if (a) let b = 1;", "if (a) { let b = 1; }"),
        (
            "if (a) {} else if (b) { if (a) {} } else if (a) {} else {}",
            "if (a) {} else { if (b) { if (a) {} } else { if (a) {} else {} } }",
        ),
        ("let a = a + b * 2;", "let a = a + (b * 2);"),
        ("while (a & 1) {} while (list) {}", "while (~(a & 1 = 0)) {} while (~(list = null)) {}"),
        ("if (~list) {}", "if (list = null) {}"),
        (
            "let a = 1;\n    var int c; // late\n    let c = 1;",
            "var int c; // late\n    let a = 1;\n    let c = 1;",
        ),
        ("let total = 1;", "var int total;\n    let total = 1;"),
        ("let row = Array.new(1);", "var Array row;\n    let row = Array.new(1);"),
        ("var bool c; let c = String.newline;", "var boolean c; let c = String.newLine();"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let [wrong, right] = [wrong, right].map(|it| in_method(it).replace('\n', line_end));
            assert_eq!(mended(&wrong), right);
        }
    }
}

#[test]
fn no_fix_is_offered_that_could_change_the_meaning() {
    for doubtful in [
        "let this.a = a;",
        "var int c; let c = this.c;",
        "if (a & 4 && b & 2) {}",
        "if (a & 1 != 0) {}",
        "if (a !== b) {}",
        "if (a) if (b) { let a = 1; } else { let a = 2; }",
        "if (a) {} else if (b) let a = 2; while (a = 1) {}",
        "let a = b * 0.5;",
        "let a = '\\t';",
        "let a = 2 × b;",
        "let a = 2 * b % 3;",
        "let list[a = 1;",
    ] {
        let first = Compiled::class(&in_method(doubtful)).diagnostics.remove(0);
        assert_eq!(first.fixes, [], "{doubtful}");
    }
    let main = "class Main { field int x; function void main() { let x = 1; return; } }";
    assert_eq!(Compiled::class(main).diagnostics[0].fixes, []);
}

#[test]
fn one_fix_mends_an_unknown_type_in_the_whole_class() {
    let text =
        "class Main { field bool a, b; method bool f(bool c) { var bool d; return a | b | d; } }";
    let fix = Compiled::class(text).diagnostics.remove(0).fixes.remove(0);
    assert_eq!(applied(text, &fix), text.replace("bool", "boolean"));
}

#[test]
fn declarations_are_mended() {
    for (wrong, right) in [
        ("function f(x) { }", "function void f(int x) { return; }"),
        ("function f() { return 1; }", "function int f() { return 1; }"),
        ("function void f() { return Main.f(); }", "function int f() { return Main.f(); }"),
        ("method void set() { set(); return; }", "method void set() { do set(); return; }"),
        ("constructor Main() { return 0; }", "constructor Main new() { return this; }"),
        ("constructor int new() { }", "constructor Main new() { return this; }"),
        ("var int x; function int f() { return x; }", "field int x; method int f() { return x; }"),
        ("function void f() { do f(); return 1; }", "function void f() { do Main.f(); return; }"),
        ("functoin void f() { return; }", "function void f() { return; }"),
        ("method void main() { return; }", "function void main() { return; }"),
        ("method int f() { return x; } field int x;", "field int x; method int f() { return x; } "),
    ] {
        assert_eq!(
            mended(&format!("class Main {{ {wrong} }}")),
            format!("class Main {{ {right} }}")
        );
    }
    assert_eq!(
        mended("class Mian {\n\tmethod Main f() {\n\t\tdo f();\n\t}\n}"),
        "class Main {\n\tmethod Main f() {\n\t\tdo f();\n\t\treturn null;\n\t}\n}"
    );
}
