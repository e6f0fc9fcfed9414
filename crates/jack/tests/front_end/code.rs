//! The VM code has the Java compiler's shape and labels, and each command a tight span.

use crate::{Compiled, in_method};

#[track_caller]
fn check(statements: &str, expected: &str) {
    let start = "function Main.run 0; push argument 0; pop pointer 0";
    let code = Compiled::class(&in_method(statements)).code();
    assert_eq!(code, format!("{start}; {expected}; push constant 0; return"));
}

#[test]
fn operators_go_from_left_to_right_and_unary_ones_first() {
    check(
        "let a = 1 + 2 * -b / ~3;",
        "push constant 1; push constant 2; add; push argument 2; neg; call Math.multiply 2; \
         push constant 3; not; call Math.divide 2; pop argument 1",
    );
    check(
        "let a = true & false | null < this > (a = b - 1);",
        "push constant 0; not; push constant 0; and; push constant 0; or; push pointer 0; lt; \
         push argument 1; push argument 2; eq; push constant 1; sub; gt; pop argument 1",
    );
}

#[test]
fn an_index_comes_before_its_array() {
    check(
        "let list[a] = list[b];",
        "push argument 1; push argument 3; add; push argument 2; push argument 3; add; \
         pop pointer 1; push that 0; pop temp 0; pop pointer 1; push temp 0; pop that 0",
    );
}

#[test]
fn ifs_and_whiles_are_numbered_apart_and_outer_first() {
    check(
        "if (a) { while (b) { if (1) {} } } else { while (1) {} }",
        "push argument 1; if-goto IF_TRUE0; goto IF_FALSE0; label IF_TRUE0; \
         label WHILE_EXP0; push argument 2; not; if-goto WHILE_END0; \
         push constant 1; if-goto IF_TRUE1; goto IF_FALSE1; label IF_TRUE1; label IF_FALSE1; \
         goto WHILE_EXP0; label WHILE_END0; goto IF_END0; label IF_FALSE0; \
         label WHILE_EXP1; push constant 1; not; if-goto WHILE_END1; goto WHILE_EXP1; \
         label WHILE_END1; label IF_END0",
    );
}

#[test]
fn the_object_is_the_first_argument() {
    check(
        "do run(1, list.size(), String.length(b));",
        "push pointer 0; push constant 1; push argument 3; call Array.size 1; push argument 2; \
         call String.length 1; call Main.run 4; pop temp 0",
    );
}

#[test]
fn numbers_reach_both_ends_of_16_bits() {
    check("let a = -32768;", "push constant 32767; not; pop argument 1");
    check("let a = 32767;", "push constant 32767; pop argument 1");
    check("let a = 007.9;", "push constant 7; pop argument 1");
}

#[test]
fn an_escape_is_one_character() {
    let cases: [(&str, &[u16]); 6] = [
        (r#""a\\b""#, &[97, 92, 98]),
        (r#""a\"b""#, &[97, 34, 98]),
        (r#""\n\t\q""#, &[10, 9, 113]),
        (r#""\200\477\18""#, &[128, 39, 55, 1, 56]),
        (r#""é//*""#, &[233, 47, 47, 42]),
        ("\"x\n", &[120]),
    ];
    for (literal, codes) in cases {
        let appends: String = codes
            .iter()
            .map(|code| format!("push constant {code}; call String.appendChar 2; "))
            .collect();
        let expected =
            format!("push constant {}; call String.new 1; {appends}pop argument 1", codes.len());
        check(&format!("let a = {literal};"), &expected);
    }
    check(
        "let a = \"\u{fffd}\";",
        "push constant 1; call String.new 1; push constant 2; not; call String.appendChar 2; pop argument 1",
    );
}

#[test]
fn slots_go_in_order_and_the_nearest_or_latest_name_wins() {
    let class = "class Main { static int s, t; field int t, u, u;
        constructor Main new(int p) { var int x, p, x; let x = p + s + t + u; return this; }
        function int f() { return t; } }";
    assert_eq!(
        Compiled::class(class).code(),
        "function Main.new 3; push constant 3; call Memory.alloc 1; pop pointer 0; \
         push argument 0; push static 0; add; push this 0; add; push this 2; add; pop local 2; \
         push pointer 0; return; function Main.f 0; push static 1; return"
    );
}

#[test]
fn what_the_java_compiler_accepts_is_accepted() {
    for members in [
        "function bool f(int _x, int trueX, int año) { return(_x [trueX] + año); }",
        "function int f(String s) { return s.newLine() + Output.printInt() + Nowhere.g(); }",
        "function int f(int x) { while (x) { return 1; } }",
        "function int f(int x) { return 1; let x = x.g(); }",
        "method void main(int unused) { return; }",
        "constructor Main new() { return this; }",
        "function void f() { return; } } \u{1a} /* {",
    ] {
        let compiled = Compiled::class(&format!("class Main {{ {members} }}"));
        assert!(compiled.code().starts_with("function Main."), "{members}");
    }
}

#[test]
fn each_command_has_a_tight_span() {
    let text = in_method("let list[a] = Output.printInt( \"x\" ) /* c */ * 2 ;\nif (a < b ) { }");
    let compiled = Compiled::class(&text);
    let line = |command: &hack_vm::Command| {
        format!("{:28}{}\n", command.op.to_string(), &text[command.span.range()])
    };
    insta::assert_snapshot!(compiled.modules[0].commands.iter().map(line).collect::<String>());
}

#[test]
fn the_thread_count_changes_nothing() {
    let files = hack_generator::Program::generate(12).files();
    let files: Vec<(&str, &str)> =
        files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let compiled = pool.install(|| Compiled::files(&files));
        (compiled.code(), compiled.messages())
    };
    assert_eq!(on(1), on(7));
}
