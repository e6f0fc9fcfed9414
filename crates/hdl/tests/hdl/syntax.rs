//! The slips that students make in writing a chip down.

use expect_test::expect;

use crate::{check, files, parts};

#[test]
fn the_heading() {
    let chips = files([
        "",
        "chip Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top (\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Other {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
    ]);
    check(
        chips,
        expect![[r#"
        error: expected `CHIP`, found the end of the file
         --> Top.hdl:1:1
          |
        1 |
          | ^
          |
          = help: a file holds `CHIP Name { IN a, b; OUT out; PARTS: ... }`

        error: expected `CHIP`, found `chip`
         --> Top.hdl:1:1
          |
        1 | chip Top {
          | ^^^^
          |
          = help: did you mean `CHIP`?
          = help: a file holds `CHIP Name { IN a, b; OUT out; PARTS: ... }`
        fixed: CHIP Top {

        error: a `{` is missing
         --> Top.hdl:1:9
          |
        1 | CHIP Top
          |         ^ write `{` here
        fixed: CHIP Top{

        error: expected a name, found `{`
         --> Top.hdl:1:6
          |
        1 | CHIP {
          |      ^

        error: expected `{`, found `(`
         --> Top.hdl:1:10
          |
        1 | CHIP Top (
          |          ^

        error: the chip `Other` is in `Top.hdl`
         --> Top.hdl:1:6
          |
        1 | CHIP Other {
          |      ^^^^^
          |
          = help: a chip and its file must have the same name
        fixed: CHIP Top {
    "#]],
    );
}

#[test]
fn the_lists_of_pins() {
    let chips = files([
        "CHIP Top {\nIN a\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a,\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out,\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a b;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nin a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nINPUT a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN: a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a, x[0..15];\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a, x[16;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a, x(16);\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a; IN b;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nOUT out;\nIN a;\nPARTS:\nNot(in=a, out=out);\n}",
    ]);
    check(
        chips,
        expect![[r#"
        error: a `;` is missing
         --> Top.hdl:2:5
          |
        2 | IN a
          |     ^ write `;` here
        fixed: IN a;

        error: a list of pins ends with `;`
         --> Top.hdl:2:5
          |
        2 | IN a,
          |     ^
        fixed: IN a;

        error: a list of pins ends with `;`
         --> Top.hdl:3:8
          |
        3 | OUT out,
          |        ^
        fixed: OUT out;

        error: a `,` is missing
         --> Top.hdl:2:5
          |
        2 | IN a b;
          |     ^ write `,` here
        fixed: IN a, b;

        error: expected `IN`, `OUT` or `PARTS:`, found `in`
         --> Top.hdl:2:1
          |
        2 | in a;
          | ^^
          |
          = help: did you mean `IN`?
        fixed: IN a;

        error: expected `IN`, `OUT` or `PARTS:`, found `INPUT`
         --> Top.hdl:2:1
          |
        2 | INPUT a;
          | ^^^^^
          |
          = help: did you mean `IN`?
        fixed: IN a;

        error: expected `IN`, `OUT` or `PARTS:`, found `IN:`
         --> Top.hdl:2:1
          |
        2 | IN: a;
          | ^^^
          |
          = help: did you mean `IN`?
        fixed: IN a;

        error: a pin is declared with its width, as in `a[16]`
         --> Top.hdl:2:10
          |
        2 | IN a, x[0..15];
          |          ^

        error: a `]` is missing
         --> Top.hdl:2:11
          |
        2 | IN a, x[16;
          |           ^ write `]` here
        fixed: IN a, x[16];

        error: bits are given in square brackets, as in `a[3]`
         --> Top.hdl:2:8
          |
        2 | IN a, x(16);
          |        ^

        error: `IN` is out of place
         --> Top.hdl:2:7
          |
        2 | IN a; IN b;
          |       ^^
          |
          = help: a chip has `IN`, `OUT` and `PARTS:`, in that order and once each

        error: `IN` is out of place
         --> Top.hdl:3:1
          |
        3 | IN a;
          | ^^
          |
          = help: a chip has `IN`, `OUT` and `PARTS:`, in that order and once each
    "#]],
    );
}

#[test]
fn the_word_parts() {
    let chips = files([
        "CHIP Top {\nIN a;\nOUT out;\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS :\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS;\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nParts:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\n}",
    ]);
    check(
        chips,
        expect![[r#"
        error: `PARTS:` is missing before the first part
         --> Top.hdl:4:1
          |
        4 | Not(in=a, out=out);
          | ^^^
        fixed: PARTS:
        fixed: Not(in=a, out=out);

        error: expected `IN`, `OUT` or `PARTS:`, found `PARTS`
         --> Top.hdl:4:1
          |
        4 | PARTS
          | ^^^^^
          |
          = help: did you mean `PARTS:`?
        fixed: PARTS:

        error: `PARTS:` ends in a colon, with no space before it
         --> Top.hdl:4:1
          |
        4 | PARTS :
          | ^^^^^^^
        fixed: PARTS:

        error: `PARTS:` ends in a colon, with no space before it
         --> Top.hdl:4:1
          |
        4 | PARTS;
          | ^^^^^^
        fixed: PARTS:

        error: expected `IN`, `OUT` or `PARTS:`, found `Parts:`
         --> Top.hdl:4:1
          |
        4 | Parts:
          | ^^^^^^
          |
          = help: did you mean `PARTS:`?
        fixed: PARTS:

        error: this chip has no `PARTS:`
         --> Top.hdl:4:1
          |
        4 | }
          | ^ write it before this, even if no part follows
        fixed: PARTS:
    "#]],
    );
}

#[test]
fn the_end() {
    let chips = files([
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n};",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}\nCHIP Next {}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\n/* Not(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n} /* left open",
    ]);
    check(
        chips,
        expect![[r#"
        error: a `}` is missing
         --> Top.hdl:5:20
          |
        5 | Not(in=a, out=out);
          |                    ^ write `}` here
        fixed: }

        error: only comments may follow the chip
         --> Top.hdl:6:2
          |
        6 | };
          | -^
          | |
          | the chip ends here
        fixed: }

        error: only comments may follow the chip
         --> Top.hdl:7:1
          |
        6 | }
          | - the chip ends here
        7 | CHIP Next {}
          | ^^^^
          |
          = help: each chip has a file of its own

        error: this comment is never closed
         --> Top.hdl:5:1
          |
        5 | /* Not(in=a, out=out);
          | ^^ no `*/` follows

        warning: this comment is never closed
         --> Top.hdl:6:3
          |
        6 | } /* left open
          |   ^^ no `*/` follows
    "#]],
    );
}

#[test]
fn the_end_of_a_part() {
    let chips = parts([
        "Not(in=a, out=w)\nNot(in=w, out=out);",
        "Not(in=a, out=w),\nNot(in=w, out=out);",
        "Not(in=a, out=w));\nNot(in=w, out=out);",
        "Not(in=a, out=w;\nNot(in=w, out=out);",
        "Not(in=a, out=w\nNot(in=w, out=out);",
        "Not(in=a, out=w)；\nNot(in=w, out=out);",
        "Not(in=a, out=out)",
        "Not(in=a, out=out);;",
    ]);
    check(
        chips,
        expect![[r#"
        error: a `;` is missing
         --> Top.hdl:5:21
          |
        5 |     Not(in=a, out=w)
          |                     ^ write `;` here
        fixed: Not(in=a, out=w);

        error: a part ends with `;`
         --> Top.hdl:5:21
          |
        5 |     Not(in=a, out=w),
          |                     ^
        fixed: Not(in=a, out=w);

        error: this `)` is one too many
         --> Top.hdl:5:21
          |
        5 |     Not(in=a, out=w));
          |                     ^
        fixed: Not(in=a, out=w);

        error: a `)` is missing
         --> Top.hdl:5:20
          |
        5 |     Not(in=a, out=w;
          |                    ^ write `)` here
        fixed: Not(in=a, out=w);

        error: a `);` is missing
         --> Top.hdl:5:20
          |
        5 |     Not(in=a, out=w
          |                    ^ write `);` here
        fixed: Not(in=a, out=w);

        error: `；` only looks like `;`
         --> Top.hdl:5:21
          |
        5 |     Not(in=a, out=w)；
          |                     ^^
        fixed: Not(in=a, out=w);

        error: a `;` is missing
         --> Top.hdl:5:23
          |
        5 |     Not(in=a, out=out)
          |                       ^ write `;` here
        fixed: Not(in=a, out=out);

        error: expected a part, found `;`
         --> Top.hdl:5:24
          |
        5 |     Not(in=a, out=out);;
          |                        ^
        fixed: Not(in=a, out=out);
    "#]],
    );
}

#[test]
fn connections() {
    let chips = parts([
        "Not(in=a out=out);",
        "Not(in=a; out=out);",
        "Not(in=a,, out=out);",
        "Not(in==a, out=out);",
        "Not(in a, out=out);",
        "Not(a, out);",
        "Not(in=, out=out);",
        "Not();",
        "Not in=a, out=out);",
        "Not{in=a, out=out};",
        "And(a=a, b=\nNot(in=a, out=out);",
    ]);
    check(
        chips,
        expect![[r#"
        error: a `,` is missing
         --> Top.hdl:5:13
          |
        5 |     Not(in=a out=out);
          |             ^ write `,` here
        fixed: Not(in=a, out=out);

        error: connections have `,` between them
         --> Top.hdl:5:13
          |
        5 |     Not(in=a; out=out);
          |             ^
        fixed: Not(in=a, out=out);

        error: this `,` is one too many
         --> Top.hdl:5:14
          |
        5 |     Not(in=a,, out=out);
          |              ^
        fixed: Not(in=a, out=out);

        error: a connection has one `=`
         --> Top.hdl:5:12
          |
        5 |     Not(in==a, out=out);
          |            ^
        fixed: Not(in=a, out=out);

        error: a `=` is missing
         --> Top.hdl:5:11
          |
        5 |     Not(in a, out=out);
          |           ^ write `=` here
        fixed: Not(in= a, out=out);

        error: a connection names both the part's pin and a wire
         --> Top.hdl:5:9
          |
        5 |     Not(a, out);
          |         ^ only one is named here
          |
          = help: a part is written `Chip(pin=wire, pin=wire);`

        error: this pin is connected to nothing
         --> Top.hdl:5:11
          |
        5 |     Not(in=, out=out);
          |           ^ write the name of a wire after this

        error: a part needs at least one connection
         --> Top.hdl:5:8
          |
        5 |     Not();
          |        ^^
          |
          = help: a part is written `Chip(pin=wire, pin=wire);`

        error: a `(` is missing
         --> Top.hdl:5:8
          |
        5 |     Not in=a, out=out);
          |        ^ write `(` here
        fixed: Not( in=a, out=out);

        error: expected `(`, found `{`
         --> Top.hdl:5:8
          |
        5 |     Not{in=a, out=out};
          |        ^
          |
          = help: a part is written `Chip(pin=wire, pin=wire);`

        error: the part before this one is not finished
         --> Top.hdl:6:5
          |
        6 |     Not(in=a, out=out);
          |     ^^^
          |
          = help: a part is written `Chip(pin=wire, pin=wire);`
    "#]],
    );
}

#[test]
fn habits_from_other_languages() {
    let chips = parts([
        "Not(in=1, out=out);",
        "Or8Way(in=12, out=out);",
        "Not(in=!a, out=out);",
        "Not(in=Not(in=a), out=out);",
        "out = Not(a);",
        "# flips it\nNot(in=a, out=out);",
        "Not(in=x[i], out=out);",
        "Not(in=x(0), out=out);",
        "Or8Way(in=x[0-7], out=out);",
        "Or8Way(in=x[0:7], out=out);",
        "Not(in=x[0, out=out);",
    ]);
    check(
        chips,
        expect![[r#"
        error: a constant is written `true`
         --> Top.hdl:5:12
          |
        5 |     Not(in=1, out=out);
          |            ^
        fixed: Not(in=true, out=out);

        error: HDL has no numbers
         --> Top.hdl:5:15
          |
        5 |     Or8Way(in=12, out=out);
          |               ^^
          |
          = help: set the bits one by one, as in `b[0]=true, b[1..15]=false`

        error: HDL has no operators
         --> Top.hdl:5:12
          |
        5 |     Not(in=!a, out=out);
          |            ^
          |
          = help: write each gate as a part of its own, and name its output: `Not(in=a, out=notA);`

        error: a part cannot stand inside another
         --> Top.hdl:5:12
          |
        5 |     Not(in=Not(in=a), out=out);
          |            ^^^
          |
          = help: write each gate as a part of its own, and name its output: `Not(in=a, out=notA);`

        error: expected `(`, found `=`
         --> Top.hdl:5:9
          |
        5 |     out = Not(a);
          |         ^
          |
          = help: a part is written `Chip(pin=wire, pin=wire);`

        error: expected a part, found `#`
         --> Top.hdl:5:5
          |
        5 |     # flips it
          |     ^
          |
          = help: a comment starts with `//`

        error: expected a number, found `i`
         --> Top.hdl:5:14
          |
        5 |     Not(in=x[i], out=out);
          |              ^
          |
          = help: HDL has no variables or loops: write one part for each bit

        error: bits are given in square brackets, as in `a[3]`
         --> Top.hdl:5:13
          |
        5 |     Not(in=x(0), out=out);
          |             ^

        error: a range of bits is written with two dots, as in `a[0..7]`
         --> Top.hdl:5:18
          |
        5 |     Or8Way(in=x[0-7], out=out);
          |                  ^
        fixed: Or8Way(in=x[0..7], out=out);

        error: a range of bits is written with two dots, as in `a[0..7]`
         --> Top.hdl:5:18
          |
        5 |     Or8Way(in=x[0:7], out=out);
          |                  ^
        fixed: Or8Way(in=x[0..7], out=out);

        error: a `]` is missing
         --> Top.hdl:5:15
          |
        5 |     Not(in=x[0, out=out);
          |               ^ write `]` here
        fixed: Not(in=x[0], out=out);
    "#]],
    );
}

#[test]
fn names() {
    let chips = parts(["Not(in=a, out=not_a);\nNot(in=not_a, out=out);", "Not(in=a, out=1st);"]);
    check(
        chips,
        expect![[r#"
            error: `not_a` is not a name: the course's tools take no `_`
             --> Top.hdl:5:19
              |
            5 |     Not(in=a, out=not_a);
              |                   ^^^^^
              |
              = help: did you mean `notA`?
            fixed: Not(in=a, out=notA);
            fixed: Not(in=notA, out=out);

            error: a name starts with a letter
             --> Top.hdl:5:19
              |
            5 |     Not(in=a, out=1st);
              |                   ^^^
        "#]],
    );
}

#[test]
fn each_mistake_costs_only_its_own_statement() {
    let chips =
        parts(["Not(in=a out=u);\nNot(in=u, out=v)\nNott(in=v, out=w);\nNot(in=w, out=out;"]);
    check(
        chips,
        expect![[r#"
        error: a `,` is missing
         --> Top.hdl:5:13
          |
        5 |     Not(in=a out=u);
          |             ^ write `,` here
        fixed: Not(in=a, out=u);
        error: a `;` is missing
         --> Top.hdl:6:21
          |
        6 |     Not(in=u, out=v)
          |                     ^ write `;` here
        fixed: Not(in=u, out=v);
        error: there is no chip `Nott`
         --> Top.hdl:7:5
          |
        7 |     Nott(in=v, out=w);
          |     ^^^^
          |
          = help: did you mean `Not`?
        fixed: Not(in=v, out=w);
        error: a `)` is missing
         --> Top.hdl:8:22
          |
        8 |     Not(in=w, out=out;
          |                      ^ write `)` here
        fixed: Not(in=w, out=out);
    "#]],
    );
}

#[test]
fn what_only_the_web_ide_takes_gets_a_note() {
    let chips = files([
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:Not(in=a, out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out,);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a [ 0 ], out=out);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\nCLOCKED a;\n}",
    ]);
    check(
        chips,
        expect![[r#"
        note: the course's Java tool would stop at a part directly after `PARTS:`
         --> Top.hdl:4:1
          |
        4 | PARTS:Not(in=a, out=out);
          | ^^^^^^
        fixed: PARTS: Not(in=a, out=out);

        note: the course's Java tool would stop at a comma before `)`
         --> Top.hdl:5:18
          |
        5 | Not(in=a, out=out,);
          |                  ^
        fixed: Not(in=a, out=out);

        note: the course's Java tool would stop at a space before or inside brackets
         --> Top.hdl:5:8
          |
        5 | Not(in=a [ 0 ], out=out);
          |        ^^^^^^^
        fixed: Not(in=a[0], out=out);

        note: the course's Java tool would stop at `CLOCKED` after parts
         --> Top.hdl:6:1
          |
        6 | CLOCKED a;
          | ^^^^^^^^^^
        fixed:
    "#]],
    );
}
