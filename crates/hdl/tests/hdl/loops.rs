//! Feedback with no clock in it.

use expect_test::expect;

use crate::{Folder, check, parts, top};

#[test]
fn a_loop_is_drawn_part_by_part() {
    let chips = parts([
        "Not(in=w, out=w, out=out);",
        "Not(in=v, out=out);\nAnd(a=a, b=w, out=u);\nNot(in=u, out=v);\nOr(a=v, b=b, out=w);",
    ]);
    check(
        chips,
        expect![[r#"
        error: these parts form a loop with no clock in it
         --> Top.hdl:5:9
          |
        5 |     Not(in=w, out=w, out=out);
          |         ^^^^ 1. `w` goes from `Not` to `Not`
          |
          = help: Not --w--> Not
          = help: an output can come back to its own part only through a `DFF`, a register or a memory, even if it comes to other bits

        error: these parts form a loop with no clock in it
         --> Top.hdl:7:9
          |
        6 |     And(a=a, b=w, out=u);
          |              --- 3. `w` goes from `Or` to `And`
        7 |     Not(in=u, out=v);
          |         ^^^^ 1. `u` goes from `And` to `Not`
        8 |     Or(a=v, b=b, out=w);
          |        --- 2. `v` goes from `Not` to `Or`
          |
          = help: And --u--> Not --v--> Or --w--> And
          = help: an output can come back to its own part only through a `DFF`, a register or a memory, even if it comes to other bits
    "#]],
    );
}

#[test]
fn a_part_counts_as_a_whole() {
    let chips = parts([
        "RAM8(in=x, load=a, address=w, out[0..2]=w, out[0]=out);",
        "Not16(in[0]=a, in[1]=w, in[2..15]=false, out[0]=w, out[1]=out);",
    ]);
    check(
        chips,
        expect![[r#"
        error: these parts form a loop with no clock in it
         --> Top.hdl:5:24
          |
        5 |     RAM8(in=x, load=a, address=w, out[0..2]=w, out[0]=out);
          |                        ^^^^^^^^^ 1. `w` goes from `RAM8` to `RAM8`
          |
          = help: RAM8 --w--> RAM8
          = help: `address` of `RAM8` is not clocked: the output follows it at once

        error: these parts form a loop with no clock in it
         --> Top.hdl:5:20
          |
        5 |     Not16(in[0]=a, in[1]=w, in[2..15]=false, out[0]=w, out[1]=out);
          |                    ^^^^^^^ 1. `w` goes from `Not16` to `Not16`
          |
          = help: Not16 --w--> Not16
          = help: an output can come back to its own part only through a `DFF`, a register or a memory, even if it comes to other bits
    "#]],
    );
}

#[test]
fn a_clock_breaks_a_loop() {
    let chips = parts([
        "DFF(in=w, out=w, out=out);",
        "Register(in=w, load=a, out=w, out[0]=out);",
        "RAM8(in=w, load=a, address=x[0..2], out=w, out[0]=out);",
    ]);
    check(
        chips,
        expect![[r#"
        no message

        no message

        no message
    "#]],
    );
}

#[test]
fn a_users_pin_is_clocked_if_no_path_goes_past_the_clock() {
    let chips = [
        Folder::of(&[
            ("Top.hdl", &top("Late(slow=w, quick=a, out=w, out=out);")),
            (
                "Late.hdl",
                "CHIP Late { IN slow, quick; OUT out, held; PARTS:\nDFF(in=slow, out=w, out=held);\nAnd(a=w, b=quick, out=out);\n}",
            ),
        ]),
        Folder::of(&[
            ("Top.hdl", &top("Late(slow=a, quick=w, held=w, out=out);")),
            (
                "Late.hdl",
                "CHIP Late { IN slow, quick; OUT out, held; PARTS:\nDFF(in=slow, out=w, out=held);\nAnd(a=w, b=quick, out=out);\n}",
            ),
        ]),
        Folder::of(&[
            ("Top.hdl", &top("Late(slow=a, quick=w, out=w, out=out);")),
            (
                "Late.hdl",
                "CHIP Late { IN slow, quick; OUT out, held; PARTS:\nDFF(in=slow, out=w, out=held);\nAnd(a=w, b=quick, out=out);\n}",
            ),
        ]),
    ];
    check(
        chips,
        expect![[r#"
        no message

        no message

        error: these parts form a loop with no clock in it
         --> Top.hdl:5:18
          |
        5 |     Late(slow=a, quick=w, out=w, out=out);
          |                  ^^^^^^^ 1. `w` goes from `Late` to `Late`
          |
          = help: Late --w--> Late
          = help: an output can come back to its own part only through a `DFF`, a register or a memory, even if it comes to other bits
    "#]],
    );
}
