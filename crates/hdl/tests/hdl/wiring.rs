//! Connections that are wrong, or likely to be.

use expect_test::expect;

use crate::{check, files, parts};

#[test]
fn a_wrong_pin_with_the_likely_one() {
    let chips = parts([
        "Not(inn=a, out=out);",
        "Not(a=a, out=out);",
        "And(x=a, y=b, out=out);",
        "Mux(a=a, b=b, select=sel, out=out);",
        "And(a=a, b=b, c=sel, out=out);",
        "Not(in=a, notA=out);\nNot(in=notA, out=out);",
        "Not(sel=in, out=out);",
    ]);
    check(
        chips,
        expect![[r#"
        error: `Not` has no pin `inn`
         --> Top.hdl:5:9
          |
        5 |     Not(inn=a, out=out);
          |         ^^^
          |
          = help: did you mean `in`?
          = help: `Not` has `IN in; OUT out;`
        fixed: Not(in=a, out=out);

        error: `Not` has no pin `a`
         --> Top.hdl:5:9
          |
        5 |     Not(a=a, out=out);
          |         ^
          |
          = help: did you mean `in`?
          = help: `Not` has `IN in; OUT out;`
        fixed: Not(in=a, out=out);

        error: `And` has no pin `x`
         --> Top.hdl:5:9
          |
        5 |     And(x=a, y=b, out=out);
          |         ^
          |
          = help: did you mean `a`?
          = help: `And` has `IN a, b; OUT out;`
        fixed: And(a=a, y=b, out=out);
        error: `And` has no pin `y`
         --> Top.hdl:5:14
          |
        5 |     And(x=a, y=b, out=out);
          |              ^
          |
          = help: did you mean `b`?
          = help: `And` has `IN a, b; OUT out;`
        fixed: And(x=a, b=b, out=out);

        error: `Mux` has no pin `select`
         --> Top.hdl:5:19
          |
        5 |     Mux(a=a, b=b, select=sel, out=out);
          |                   ^^^^^^
          |
          = help: did you mean `sel`?
          = help: `Mux` has `IN a, b, sel; OUT out;`
        fixed: Mux(a=a, b=b, sel=sel, out=out);

        error: `And` has no pin `c`
         --> Top.hdl:5:19
          |
        5 |     And(a=a, b=b, c=sel, out=out);
          |                   ^
          |
          = help: `And` has `IN a, b; OUT out;`

        error: `Not` has no pin `notA`
         --> Top.hdl:5:15
          |
        5 |     Not(in=a, notA=out);
          |               ^^^^^^^^ the part's own pin goes on the left
          |
          = help: did you mean `out=notA`?
        fixed: Not(in=a, out=notA);

        error: `Not` has no pin `sel`
         --> Top.hdl:5:9
          |
        5 |     Not(sel=in, out=out);
          |         ^^^^^^ the part's own pin goes on the left
          |
          = help: did you mean `in=sel`?
        fixed: Not(in=sel, out=out);
    "#]],
    );
}

#[test]
fn unequal_widths() {
    let chips = parts([
        "Not(in=x, out=out);",
        "Not16(in=a, out[0]=out);",
        "Or8Way(in=x[0..3], out=out);",
        "Not16(in=x, out=out);",
        "Not16(in=x, out=w);\nOr8Way(in=w, out=out);",
        "Mux16(a=x, b=y, sel=x, out[0]=out);",
        "Not16(in=clk, out[0]=out);",
    ]);
    check(
        chips,
        expect![[r#"
        error: `in` of `Not` has 1 bit, and `x` has 16 bits
         --> Top.hdl:5:9
          |
        5 |     Not(in=x, out=out);
          |         ^^^^ the two sides must be equally wide
          |
          = help: `Not16` is the chip for 16 bits
          = help: to connect only some bits, write `in=x[0]`

        error: `in` of `Not16` has 16 bits, and `a` has 1 bit
         --> Top.hdl:5:11
          |
        5 |     Not16(in=a, out[0]=out);
          |           ^^^^ the two sides must be equally wide
          |
          = help: `Not` is the chip for 1 bit
          = help: to connect only some bits, write `in[0]=a`

        error: `in` of `Or8Way` has 8 bits, and `x[0..3]` has 4 bits
         --> Top.hdl:5:12
          |
        5 |     Or8Way(in=x[0..3], out=out);
          |            ^^^^^^^^^^ the two sides must be equally wide
          |
          = help: to connect only some bits, write `in[0..3]=x[0..3]`

        error: `out` of `Not16` has 16 bits, and `out` has 1 bit
         --> Top.hdl:5:17
          |
        5 |     Not16(in=x, out=out);
          |                 ^^^^^^^ the two sides must be equally wide
          |
          = help: `Not` is the chip for 1 bit
          = help: to connect only some bits, write `out[0]=out`

        error: `in` of `Or8Way` has 8 bits, and `w` has 16 bits
         --> Top.hdl:6:12
          |
        5 |     Not16(in=x, out=w);
          |                     - it gets its 16 bits here
        6 |     Or8Way(in=w, out=out);
          |            ^^^^ the two sides must be equally wide
          |
          = help: to take only some bits, give them a name where they are driven

        error: `sel` of `Mux16` has 1 bit, and `x` has 16 bits
         --> Top.hdl:5:21
          |
        5 |     Mux16(a=x, b=y, sel=x, out[0]=out);
          |                     ^^^^^ the two sides must be equally wide
          |
          = help: to connect only some bits, write `sel=x[0]`

        error: `in` of `Not16` has 16 bits, and `clk` has 1 bit
         --> Top.hdl:5:11
          |
        5 |     Not16(in=clk, out[0]=out);
          |           ^^^^^^ the two sides must be equally wide
          |
          = help: `Not` is the chip for 1 bit
          = help: to connect only some bits, write `in[0]=clk`
    "#]],
    );
}

#[test]
fn ranges() {
    let chips = parts([
        "Or8Way(in=x[7..0], out=out);",
        "Or8Way(in=x[9..16], out=out);",
        "Not16(in=x[16], out[0]=out);",
        "Not(in[2]=a, out=out);",
        "Not(in=x[99999999999], out=out);",
        "Not(in=true[0], out=out);",
    ]);
    check(
        chips,
        expect![[r#"
            error: a range of bits goes from the lower to the higher
             --> Top.hdl:5:15
              |
            5 |     Or8Way(in=x[7..0], out=out);
              |               ^^^^^^^
              |
              = help: did you mean `x[0..7]`?
            fixed: Or8Way(in=x[0..7], out=out);

            error: `x` has no bit 16
             --> Top.hdl:5:15
              |
            5 |     Or8Way(in=x[9..16], out=out);
              |               ^^^^^^^^ its bits are 0 to 15

            error: `x` has no bit 16
             --> Top.hdl:5:14
              |
            5 |     Not16(in=x[16], out[0]=out);
              |              ^^^^^ its bits are 0 to 15
              |
              = help: did you mean `x`?
            fixed: Not16(in=x, out[0]=out);

            error: `in` has no bit 2
             --> Top.hdl:5:9
              |
            5 |     Not(in[2]=a, out=out);
              |         ^^^^^ it has only bit 0

            error: `x` has no such bit
             --> Top.hdl:5:12
              |
            5 |     Not(in=x[99999999999], out=out);
              |            ^^^^^^^^^^^^^^ its bits are 0 to 15

            error: `true` fills any width, and takes no brackets
             --> Top.hdl:5:12
              |
            5 |     Not(in=true[0], out=out);
              |            ^^^^^^^
            fixed: Not(in=true, out=out);
        "#]],
    );
}

#[test]
fn an_internal_pin_takes_no_brackets() {
    let chips = parts([
        "Not16(in=x, out=w);\nNot(in=w[15], out=out);",
        "Not16(in=x, out[4..15]=w);\nOr8Way(in=w[0..7], out=out);",
        "Not(in=a, out=w);\nNot(in=w[0], out=out);",
        "Not16(in=x, out=w[16]);\nNot16(in=w, out[0]=out);",
        "Not(in=a, out=w[0]);\nNot(in=b, out=w[1]);\nOr8Way(in[0..1]=w, out=out);",
        "Not(in=a, out=Out[0]);",
    ]);
    check(
        chips,
        expect![[r#"
        error: `w` is an internal pin, which takes no brackets
         --> Top.hdl:6:12
          |
        5 |     Not16(in=x, out=w);
          |                     - it is driven here
        6 |     Not(in=w[15], out=out);
          |            ^^^^^
          |
          = help: add `out[15]=w15` to the part that drives it, and read `w15`
        fixed: Not16(in=x, out=w, out[15]=w15);
        fixed: Not(in=w15, out=out);

        error: `w` is an internal pin, which takes no brackets
         --> Top.hdl:6:15
          |
        5 |     Not16(in=x, out[4..15]=w);
          |                            - it is driven here
        6 |     Or8Way(in=w[0..7], out=out);
          |               ^^^^^^^
          |
          = help: add `out[4..11]=w0to7` to the part that drives it, and read `w0to7`
        fixed: Not16(in=x, out[4..15]=w, out[4..11]=w0to7);
        fixed: Or8Way(in=w0to7, out=out);

        error: `w` is an internal pin, which takes no brackets
         --> Top.hdl:6:12
          |
        6 |     Not(in=w[0], out=out);
          |            ^^^^
          |
          = help: did you mean `w`?
        fixed: Not(in=w, out=out);

        error: `w` is an internal pin, which takes no brackets
         --> Top.hdl:5:21
          |
        5 |     Not16(in=x, out=w[16]);
          |                     ^^^^^ it is as wide as the output that drives it
          |
          = help: did you mean `w`?
        fixed: Not16(in=x, out=w);

        error: `w` is an internal pin, which takes no brackets
         --> Top.hdl:5:19
          |
        5 |     Not(in=a, out=w[0]);
          |                   ^^^^
          |
          = help: give these bits a name of their own, and place them where they are used, as in `in[0..7]=low, in[8..15]=high`
        error: `w` is an internal pin, which takes no brackets
         --> Top.hdl:6:19
          |
        6 |     Not(in=b, out=w[1]);
          |                   ^^^^
          |
          = help: give these bits a name of their own, and place them where they are used, as in `in[0..7]=low, in[8..15]=high`

        error: `Out` is an internal pin, which takes no brackets
         --> Top.hdl:5:19
          |
        5 |     Not(in=a, out=Out[0]);
          |                   ^^^^^^
          |
          = help: did you mean `out`?
        fixed: Not(in=a, out=out[0]);
    "#]],
    );
}

#[test]
fn a_wire_has_one_driver() {
    let chips = parts([
        "Not(in=a, out=w);\nNot(in=b, out=w);\nNot(in=w, out=out);",
        "Not(in=a, out=out);\nNot(in=b, out=out);",
        "Not(in=a, out=out[0], out=out);",
        "Not(in=a, out=b);",
        "Not(in=a, out=notA);\nAnd(a=nota, b=nota, out=out);",
        "Not(in=w1, out=w2);\nNot(in=w2, out=out);",
        "Not(in=True, out=out);",
    ]);
    check(
        chips,
        expect![[r#"
        error: `w` is driven twice
         --> Top.hdl:6:19
          |
        5 |     Not(in=a, out=w);
          |                   - first here
        6 |     Not(in=b, out=w);
          |                   ^
          |
          = help: a wire takes one output: give each its own name, and join them with a gate

        error: `out` is driven twice
         --> Top.hdl:6:19
          |
        5 |     Not(in=a, out=out);
          |                   --- first here
        6 |     Not(in=b, out=out);
          |                   ^^^
          |
          = help: a wire takes one output: give each its own name, and join them with a gate

        error: `out` is driven twice
         --> Top.hdl:5:31
          |
        5 |     Not(in=a, out=out[0], out=out);
          |                   ------      ^^^
          |                   |
          |                   first here
          |
          = help: a wire takes one output: give each its own name, and join them with a gate

        error: `b` is an IN pin, so no part can drive it
         --> Top.hdl:5:19
          |
        5 |     Not(in=a, out=b);
          |                   ^ `out` is an output of `Not`
          |
          = help: give the output a new name

        error: nothing drives `nota`
         --> Top.hdl:6:11
          |
        6 |     And(a=nota, b=nota, out=out);
          |           ^^^^ it is neither an IN pin nor the output of a part
          |
          = help: did you mean `notA`?
        fixed: And(a=notA, b=notA, out=out);

        error: nothing drives `w1`
         --> Top.hdl:5:12
          |
        5 |     Not(in=w1, out=w2);
          |            ^^ it is neither an IN pin nor the output of a part

        error: nothing drives `True`
         --> Top.hdl:5:12
          |
        5 |     Not(in=True, out=out);
          |            ^^^^ it is neither an IN pin nor the output of a part
          |
          = help: did you mean `true`?
        fixed: Not(in=true, out=out);
    "#]],
    );
}

#[test]
fn an_out_pin_cannot_be_read() {
    let chips = files([
        "CHIP Top { IN a, load; OUT out; PARTS:\nMux(a=out, b=a, sel=load, out=next);\nDFF(in=next, out=out);\n}",
        "CHIP Top { IN x[8]; OUT out[16], ng; PARTS:\nNot16(in[0..7]=x, in[8..15]=x, out[0..7]=out[8..15], out[8..15]=out[0..7]);\nNot(in=out[15], out=ng);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=out, out=w);\n}",
    ]);
    check(
        chips,
        expect![[r#"
        error: `out` is an OUT pin, so no part can read it
         --> Top.hdl:2:7
          |
        2 | Mux(a=out, b=a, sel=load, out=next);
          |       ^^^
        3 | DFF(in=next, out=out);
          |                  --- it is driven here
          |
          = help: add `out=outCopy` to the part that drives it, and read `outCopy`
        fixed: Mux(a=outCopy, b=a, sel=load, out=next);
        fixed: DFF(in=next, out=out, out=outCopy);

        error: `out` is an OUT pin, so no part can read it
         --> Top.hdl:3:8
          |
        2 | Not16(in[0..7]=x, in[8..15]=x, out[0..7]=out[8..15], out[8..15]=out[0..7]);
          |                                          ---------- it is driven here
        3 | Not(in=out[15], out=ng);
          |        ^^^^^^^
          |
          = help: add `out[7]=outCopy` to the part that drives it, and read `outCopy`
        fixed: Not16(in[0..7]=x, in[8..15]=x, out[0..7]=out[8..15], out[7]=outCopy, out[8..15]=out[0..7]);
        fixed: Not(in=outCopy, out=ng);

        error: `out` is an OUT pin, so no part can read it
         --> Top.hdl:5:8
          |
        5 | Not(in=out, out=w);
          |        ^^^
          |
          = help: list a part's output twice, as in `out=out, out=copy`
    "#]],
    );
}

#[test]
fn an_input_that_is_fed_twice_or_never() {
    let chips = parts([
        "And(a=a, a=b, out=out);",
        "Or8Way(in=x[0..7], in[3]=a, out=out);",
        "Or8Way(in=false, in[0]=true, out=out);",
        "Mux(a=a, b=b, out=out);",
        "Or8Way(in[1..2]=x[0..1], out=out);",
    ]);
    check(
        chips,
        expect![[r#"
            warning: `a` of `And` is fed twice
             --> Top.hdl:5:14
              |
            5 |     And(a=a, a=b, out=out);
              |         ---  ^^^
              |         |
              |         first here
              |
              = help: did you mean `b`?
              = help: whichever changed last counts, as in the course's Java tool; the web IDE refuses this
            fixed: And(a=a, b=b, out=out);

            warning: `in[3]` of `Or8Way` is fed twice
             --> Top.hdl:5:24
              |
            5 |     Or8Way(in=x[0..7], in[3]=a, out=out);
              |            ----------  ^^^^^^^
              |            |
              |            first here
              |
              = help: whichever changed last counts, as in the course's Java tool; the web IDE refuses this

            warning: `in[0]` of `Or8Way` is fed twice
             --> Top.hdl:5:22
              |
            5 |     Or8Way(in=false, in[0]=true, out=out);
              |            --------  ^^^^^^^^^^
              |            |
              |            first here
              |
              = help: the later one counts here, and the course's tools may take either, or refuse it

            warning: nothing feeds `sel` of this `Mux`
             --> Top.hdl:5:5
              |
            5 |     Mux(a=a, b=b, out=out);
              |     ^^^ it reads 0 there
              |
              = help: if that is meant, say so with `sel=false`
            fixed: Mux(a=a, b=b, sel=false, out=out);

            warning: nothing feeds `in[0]`, `in[3..7]` of this `Or8Way`
             --> Top.hdl:5:5
              |
            5 |     Or8Way(in[1..2]=x[0..1], out=out);
              |     ^^^^^^ it reads 0 there
              |
              = help: if that is meant, say so with `in[0]=false, in[3..7]=false`
            fixed: Or8Way(in[1..2]=x[0..1], in[0]=false, in[3..7]=false, out=out);
        "#]],
    );
}

#[test]
fn an_output_that_is_never_driven() {
    let chips = files([
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=Out);\n}",
        "CHIP Top {\nIN a;\nOUT out[4];\nPARTS:\nNot(in=a, out=out[1]);\n}",
        "CHIP Top {\nIN a;\nOUT out;\nPARTS:\nNot(in=a, out=out, out=false);\n}",
    ]);
    check(
        chips,
        expect![[r#"
        warning: nothing drives `out`
         --> Top.hdl:3:5
          |
        3 | OUT out;
          |     ^^^ so it is always 0
        4 | PARTS:
        5 | Not(in=a, out=Out);
          |               --- no part reads this
          |
          = help: did you mean `out`?
        fixed: Not(in=a, out=out);

        warning: nothing drives `out[0]`, `out[2..3]`
         --> Top.hdl:3:5
          |
        3 | OUT out[4];
          |     ^^^ so it is always 0

        warning: `out` is an output, so this does nothing
         --> Top.hdl:5:20
          |
        5 | Not(in=a, out=out, out=false);
          |                    ^^^^^^^^^
          |
          = help: leave out an output that is not needed; the web IDE refuses this
    "#]],
    );
}

#[test]
fn declarations() {
    let chips = files([
        "CHIP Top {\nIN a, a;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a, out;\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a, x[32];\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
        "CHIP Top {\nIN a, x[0], y[65];\nOUT out;\nPARTS:\nNot(in=a, out=out);\n}",
    ]);
    check(
        chips,
        expect![[r#"
        warning: `a` is declared twice
         --> Top.hdl:2:7
          |
        2 | IN a, a;
          |    -  ^ this one counts
          |    |
          |    first here

        warning: `out` is declared twice
         --> Top.hdl:3:5
          |
        2 | IN a, out;
          |       --- first here
        3 | OUT out;
          |     ^^^ this one counts

        warning: `x` is wider than 16 bits
         --> Top.hdl:2:7
          |
        2 | IN a, x[32];
          |       ^^^^^ scripts, and the course's tools, reach only the lowest 16

        error: a pin is from 1 to 64 bits wide
         --> Top.hdl:2:7
          |
        2 | IN a, x[0], y[65];
          |       ^^^^ the number is its width
        error: a pin is from 1 to 64 bits wide
         --> Top.hdl:2:13
          |
        2 | IN a, x[0], y[65];
          |             ^^^^^ the number is its width
    "#]],
    );
}
