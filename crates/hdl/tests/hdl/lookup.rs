//! Which chip a part means.

use expect_test::expect;
use hack_hdl::Body;

use crate::{Folder, check, parts, top};

#[test]
fn a_chip_that_is_not_there() {
    let chips = [
        Folder::of(&[("Top.hdl", &top("not(in=a, out=w);\nnot(in=w, out=out);"))]),
        Folder::of(&[("Top.hdl", &top("Flip(in=a, out=out);"))]),
        Folder::of(&[
            ("Top.hdl", &top("Flipp(in=a, out=out);")),
            ("Flip.hdl", "CHIP Flip { IN in; OUT out; PARTS:\n\n}"),
        ]),
        Folder::of(&[
            ("Top.hdl", &top("flip(in=a, out=out);")),
            ("Flip.hdl", "CHIP Flip { IN in; OUT out; PARTS:\n\n}"),
        ]),
        Folder::of(&[("Top.hdl", &top("Tip(a=a, out=out);"))]),
    ];
    check(
        chips,
        expect![[r#"
        error: there is no chip `not`
         --> Top.hdl:5:5
          |
        5 |     not(in=a, out=w);
          |     ^^^
          |
          = help: did you mean `Not`?
        fixed: Not(in=a, out=w);
        fixed: Not(in=w, out=out);

        error: there is no chip `Flip`
         --> Top.hdl:5:5
          |
        5 |     Flip(in=a, out=out);
          |     ^^^^
          |
          = help: it is not built in, so it needs a file `Flip.hdl` beside this one

        error: there is no chip `Flipp`
         --> Top.hdl:5:5
          |
        5 |     Flipp(in=a, out=out);
          |     ^^^^^
          |
          = help: did you mean `Flip`?
        fixed: Flip(in=a, out=out);

        error: there is no chip `flip`
         --> Top.hdl:5:5
          |
        5 |     flip(in=a, out=out);
          |     ^^^^
          |
          = help: did you mean `Flip`?
        fixed: Flip(in=a, out=out);

        error: there is no chip `Tip`
         --> Top.hdl:5:5
          |
        5 |     Tip(a=a, out=out);
          |     ^^^
          |
          = help: it is not built in, so it needs a file `Tip.hdl` beside this one
    "#]],
    );
}

#[test]
fn a_chip_that_contains_itself() {
    let chips = [
        Folder::of(&[("Not.hdl", "CHIP Not { IN in; OUT out; PARTS:\nNot(in=in, out=out);\n}")]),
        Folder::of(&[("not.hdl", "CHIP Not { IN in; OUT out; PARTS:\nNot(in=in, out=out);\n}")]),
        Folder::of(&[
            ("Not.hdl", "CHIP Not { IN in; OUT out; PARTS:\nAnd(a=in, b=in, out=out);\n}"),
            ("And.hdl", "CHIP And { IN a, b; OUT out; PARTS:\nOr(a=a, b=b, out=out);\n}"),
            ("Or.hdl", "CHIP Or { IN a, b; OUT out; PARTS:\nNot(in=a, out=out);\n}"),
        ]),
    ];
    check(
        chips,
        expect![[r#"
        error: `Not` contains itself
         --> Not.hdl:2:1
          |
        2 | Not(in=in, out=out);
          | ^^^
          |
          = help: build it from simpler chips: here its name means this very file

        error: `Not` contains itself
         --> not.hdl:2:1
          |
        2 | Not(in=in, out=out);
          | ^^^
          |
          = help: build it from simpler chips: here its name means this very file

        error: `Not` contains itself
         --> Or.hdl:2:1
          |
        2 | Not(in=a, out=out);
          | ^^^
          |
         ::: Not.hdl:2:1
          |
        2 | And(a=in, b=in, out=out);
          | --- by way of this
          |
         ::: And.hdl:2:1
          |
        2 | Or(a=a, b=b, out=out);
          | -- by way of this
          |
          = help: `Not` uses `And`, which uses `Or`, which uses `Not`
    "#]],
    );
}

#[test]
fn a_mistake_in_a_part_is_reported_there_and_once() {
    let chips = [Folder::of(&[
        ("Top.hdl", &top("Flip(in=a, out=w);\nFlip(in=w, out=out);")),
        ("Flip.hdl", "CHIP Flip { IN in in2; OUT out; PARTS:\nNot(in=in, out=out);\n}"),
    ])];
    check(
        chips,
        expect![[r#"
        error: a `,` is missing
         --> Flip.hdl:1:18
          |
        1 | CHIP Flip { IN in in2; OUT out; PARTS:
          |                  ^ write `,` here
        fixed: CHIP Flip { IN in, in2; OUT out; PARTS:
    "#]],
    );
}

#[test]
fn a_part_that_only_the_web_ide_has_gets_a_note() {
    let chips = parts(["Xor16(a=x, b=y, out[0]=out);"]);
    check(
        chips,
        expect![[r#"
        note: the course's Java tool would stop at the part `Xor16`
         --> Top.hdl:5:5
          |
        5 |     Xor16(a=x, b=y, out[0]=out);
          |     ^^^^^ it has no file, and only the web IDE has it built in
    "#]],
    );
}

#[test]
fn a_file_that_says_builtin() {
    let chips = [
        Folder::of(&[("Not.hdl", "CHIP Not { IN in; OUT out; BUILTIN Not; CLOCKED nothing; }")]),
        Folder::of(&[("Not.hdl", "CHIP Not { IN in; OUT out; BUILTIN; }")]),
        Folder::of(&[("Not.hdl", "CHIP Not { IN in; OUT out; BUILTIN Nott; }")]),
        Folder::of(&[("Not.hdl", "CHIP Not { IN a, b; OUT out; BUILTIN Not; }")]),
        Folder::of(&[(
            "Not.hdl",
            "CHIP Not { IN in; OUT out; PARTS: Nand(a=in, b=in, out=out); BUILTIN Not; }",
        )]),
    ];
    check(
        chips,
        expect![[r#"
        no message

        note: the course's Java tool would stop at this form of `BUILTIN`
         --> Not.hdl:1:28
          |
        1 | CHIP Not { IN in; OUT out; BUILTIN; }
          |                            ^^^^^^^^

        error: there is no built-in chip `Nott`
         --> Not.hdl:1:36
          |
        1 | CHIP Not { IN in; OUT out; BUILTIN Nott; }
          |                                    ^^^^
          |
          = help: did you mean `Not`?
        fixed: CHIP Not { IN in; OUT out; BUILTIN Not; }

        error: the built-in `Not` has other pins
         --> Not.hdl:1:38
          |
        1 | CHIP Not { IN a, b; OUT out; BUILTIN Not; }
          |                                      ^^^
          |
          = help: it has `IN in; OUT out;`

        error: a chip has either parts or `BUILTIN`
         --> Not.hdl:1:62
          |
        1 | CHIP Not { IN in; OUT out; PARTS: Nand(a=in, b=in, out=out); BUILTIN Not; }
          |                                                              ^^^^^^^^^^^^ this chip has parts too
        note: the course's Java tool would stop at this form of `BUILTIN`
         --> Not.hdl:1:62
          |
        1 | CHIP Not { IN in; OUT out; PARTS: Nand(a=in, b=in, out=out); BUILTIN Not; }
          |                                                              ^^^^^^^^^^^^
    "#]],
    );
}

#[test]
fn a_file_wins_over_the_built_in_chip_even_if_it_is_a_stub() {
    for name in ["Nand.hdl", "nand.hdl", "NAND.HDL"] {
        let user = top("Nand(a=a, b=b, out=out);");
        let stub = "CHIP Nand { IN a, b; OUT out; PARTS: // Put your code here:\n}";
        let loaded = Folder::of(&[("Top.hdl", &user), (name, stub)]).load();
        assert_eq!(loaded.headlines(), [""; 0]);
        assert!(loaded.library[loaded.chip().parts()[0].chip].is_not_started(), "{name}");
    }
}

#[test]
fn a_file_of_another_chip_that_differs_only_in_case_is_passed_over() {
    let (user, other) = (top("Not(in=a, out=out);"), "CHIP NOT { PARTS: }");
    let loaded = Folder::of(&[("Top.hdl", &user), ("NOT.hdl", other)]).load();
    assert!(matches!(loaded.library[loaded.chip().parts()[0].chip].body, Body::BuiltIn(_)));
}
