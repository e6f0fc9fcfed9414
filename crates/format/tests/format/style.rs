//! The layout of code.

use expect_test::expect;
use hack_jack::MAX_NESTING;
use hack_source::Sources;

use crate::{check, check_class, formatted, try_format};

#[test]
fn a_class_on_one_line_is_laid_out_as_in_the_book() {
    check_class(
        "class A{static int a,b;field B c;constructor A new(int x,B y){var int i;\
         while(i<x){if(~(i=2)){let c[i]=-i*(x+1);}else{do y.f(i,\"a  b\");do g();do g();}}\
         return this;}method int x(){return a;}method void g(){}}",
        expect![[r#"
            class A {
                static int a, b;
                field B c;
                constructor A new(int x, B y) {
                    var int i;
                    while (i < x) {
                        if (~(i = 2)) {
                            let c[i] = -i * (x + 1);
                        } else {
                            do y.f(i, "a  b");
                            do g();
                            do g();
                        }
                    }
                    return this;
                }

                method int x() { return a; }
                method void g() {}
            }
        "#]],
    );
}

#[test]
fn braces_and_else_come_up_and_tabs_go() {
    check(
        "if ( a )\n{\n\tdo B . f ( ) ;  \n}\n\nelse\n{\n\t\tlet\nb [ 1 ]\u{a0}= ~ a\n;\n}\nreturn(a);",
        expect![[r#"
            if (a) {
                do B.f();
            } else {
                let b[1] = ~a;
            }
            return (a);
        "#]],
    );
}

#[test]
fn signs_stay_apart() {
    check(
        "let a=a--b;let a=--b;let a=~~-b;let a=a/ /*c*/b;let a=a/*c*/*b;return-1;",
        expect![[r#"
            let a = a - -b;
            let a = - -b;
            let a = ~~-b;
            let a = a / /*c*/ b;
            let a = a /*c*/ * b;
            return -1;
        "#]],
    );
}

#[test]
fn a_small_block_stays_on_its_line() {
    check(
        "
if(a){return;}
if(a){do f();return;}else{let a=1;}
while(a){ }
while(a){
}
if(a){do f();do f();return;}
if(a){if(b){return;}}
if(a){return;}
else{return;}
let a=1;let b=2;",
        expect![[r#"
            if (a) { return; }
            if (a) { do f(); return; } else { let a = 1; }
            while (a) {}
            while (a) {
            }
            if (a) {
                do f();
                do f();
                return;
            }
            if (a) {
                if (b) { return; }
            }
            if (a) {
                return;
            } else {
                return;
            }
            let a = 1;
            let b = 2;
        "#]],
    );
}

#[test]
fn a_chain_of_else_if_stays_flat() {
    check(
        "
if (a) { return 1; }
else { if (b) { return 2; }
else { if (c) { return 3; }
} }
if (a) { return 1; } else {
if (b) { return 2; } }
if (a) { return 1; } else { if (b) { return 2; } return 3; }",
        expect![[r#"
            if (a) {
                return 1;
            } else { if (b) {
                return 2;
            } else { if (c) {
                return 3;
            }}}
            if (a) {
                return 1;
            } else {
                if (b) { return 2; }
            }
            if (a) {
                return 1;
            } else {
                if (b) { return 2; }
                return 3;
            }
        "#]],
    );
}

#[test]
fn breaks_in_expressions_and_lists_are_kept() {
    check(
        "
let a = b
+ c;
let a = b +
                  c;
let a =
b +
c;
do f(a,
g(b,
c), d);
do f(
a
| b,
c
);
do f(
);
if (a
& b) {
return;
}",
        expect![[r#"
            let a = b
                + c;
            let a = b +
                c;
            let a =
                b +
                c;
            do f(a,
                g(b,
                    c), d);
            do f(
                a
                    | b,
                c
            );
            do f();
            if (a
                & b) {
                return;
            }
        "#]],
    );
}

#[test]
fn further_parameters_go_under_the_first() {
    check_class(
        "class A { method void f(int a,\n// why\nArray b\n) {\nreturn; } method void g(\nint a) {\nreturn; } }",
        expect![[r#"
            class A {
                method void f(int a,
                              // why
                              Array b
                ) {
                    return;
                }

                method void g(
                    int a) {
                    return;
                }
            }
        "#]],
    );
}

#[test]
fn up_to_two_blank_lines_are_kept() {
    check_class(
        "\n\nclass A {\n \t\nfield int a;\n\n\n\n\nfield int b;\n\n\nfield int c;\n}\n\n\n",
        expect![[r#"
            class A {

                field int a;


                field int b;


                field int c;
            }
        "#]],
    );
}

#[test]
fn each_line_keeps_its_end_and_a_new_one_takes_the_first() {
    let class = "class A {\n/* a\nb */\n\nfield int a; field int b; // c\n}";
    for end in ["\r\n", "\r"] {
        assert_eq!(formatted(&class.replace('\n', end)), formatted(class).replace('\n', end));
    }
    assert_eq!(
        formatted("class A {\r\nfield int a;\nfield int b; field int c;\r}\n"),
        "class A {\r\n    field int a;\n    field int b;\r\n    field int c;\r}\n"
    );
}

#[test]
fn strings_that_reach_a_lines_end_are_kept_as_they_are() {
    for string in ["\"open  \n", "\"open\\\"\n", "\"a\\\r\n", "\"a\\\n   b\"", "\"a\\\\\""] {
        let text = formatted(&format!("class A {{ function A f() {{ return {string}; }} }}"));
        assert!(text.contains(&format!("return {string}")), "{text:?}");
    }
}

#[test]
fn syntax_errors_are_the_compilers() {
    let too_deep = format!("class A {{ function A f() {{ return {}", "(".repeat(MAX_NESTING));
    for text in
        ["", "class A { function void f() { let a = ; do f() } }", "class A {} }", &too_deep]
    {
        let mut sources = Sources::default();
        let file = sources.add("Main.jack", text);
        assert_eq!(
            try_format(text).unwrap_err(),
            hack_jack::syntax_xml(&sources, file).unwrap_err()
        );
    }
}

#[test]
fn the_deepest_nesting_gives_no_long_lines() {
    let depth = MAX_NESTING - 5;
    let blocks = "while (a) {".repeat(depth) + &"}".repeat(depth);
    let brackets = format!("return {}1{};", "(\n".repeat(depth), "\n)".repeat(depth));
    for body in [blocks, brackets] {
        let text = formatted(&format!("class A {{ function A f() {{ {body} }} }}"));
        assert!(text.lines().count() > depth && text.lines().all(|line| line.len() < 200));
    }
}
