//! Columns that the author has lined up.

use expect_test::expect;

use crate::check;

#[test]
fn tables_keep_their_columns() {
    check(
        "
var int   a;
var Array b;

let x    = a+1;
let size = 2;

let t[ 9] =   5;
let t[10] = -10;
let t[11] = t[9];

do glyph( 1,  2,300);
do glyph(10,200,  3);

do dot(x,   y);
do dot(x+1, y);

if (k = 1)  { return; }
if (k = 10) { return; }

if (k >  9) { let t[i +  9] = 1; }
if (k > 10) { let t[i + 10] = 1; }

do row(
1,   20, 3,
100,  2, 3);",
        expect![[r#"
            var int   a;
            var Array b;

            let x    = a + 1;
            let size = 2;

            let t[ 9] =   5;
            let t[10] = -10;
            let t[11] = t[9];

            do glyph( 1,   2, 300);
            do glyph(10, 200,   3);

            do dot(x,     y);
            do dot(x + 1, y);

            if (k = 1)  { return; }
            if (k = 10) { return; }

            if (k >  9) { let t[i +  9] = 1; }
            if (k > 10) { let t[i + 10] = 1; }

            do row(
                1,  20, 3,
                100, 2, 3);
        "#]],
    );
}

#[test]
fn columns_by_chance_and_stray_padding_are_no_table() {
    check(
        "let x = a+b;\nlet y = 100;\n\nlet x   = 1;\nlet y  = 2;\n\ndo f(1,   2);",
        expect![[r#"
            let x = a + b;
            let y = 100;

            let x = 1;
            let y = 2;

            do f(1, 2);
        "#]],
    );
}
