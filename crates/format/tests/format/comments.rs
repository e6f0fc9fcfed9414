//! The layout of comments.

use expect_test::expect;

use crate::{check, check_class, formatted};

#[test]
fn a_comment_on_its_own_line_is_indented_with_the_code() {
    check(
        "
// first
if (a) {
// inside
do f(a,
// among the arguments
b
// after them
);
            // last
}
// otherwise
else { // on the brace
}
/* 65 */ do f();",
        expect![[r#"
            // first
            if (a) {
                // inside
                do f(a,
                    // among the arguments
                    b
                    // after them
                );
                // last
            }
            // otherwise
            else { // on the brace
            }
            /* 65 */ do f();
        "#]],
    );
}

#[test]
fn a_comment_may_stand_between_any_two_tokens() {
    check(
        "
do/*a*/B/*b*/./*c*/f(/*d*/-/*e*/1/*f*/,x[/*g*/0]/*h*/)/*i*/;/*j*/return;
while (a) // why
{
let // what
a = 1 // one
;
}
if (a) {/* nothing */}",
        expect![[r#"
            do /*a*/ B /*b*/ . /*c*/ f(/*d*/ - /*e*/ 1 /*f*/, x[/*g*/ 0] /*h*/) /*i*/; /*j*/
            return;
            while (a) // why
            {
                let // what
                    a = 1 // one
                    ;
            }
            if (a) { /* nothing */ }
        "#]],
    );
}

#[test]
fn comments_after_code_keep_their_column_or_move_together() {
    check(
        "
do f(1,2,3);  // a
do f(1);      // b
              // and more
// not more

let a=1;            // far
let a=a+1;          // off

let a = ( 1 );// touching
let a = (  1  );  // near",
        expect![[r#"
            do f(1, 2, 3);  // a
            do f(1);        // b
                            // and more
            // not more

            let a = 1;          // far
            let a = a + 1;      // off

            let a = (1); // touching
            let a = (1);  // near
        "#]],
    );
}

#[test]
fn a_comment_of_several_lines_moves_as_a_whole() {
    check_class(
        "
  /**
* A margin of stars.   
     *   Its words  stay.
  */
class A {
/* Plain text,
     with a shape
\tand a tab. */
        /* Text that would
  fall off the left. */
/*******
* A box *
*******/
/*
    *
   * *
*/
field int a; /* After
                code. */
}",
        expect![[r#"
            /**
             * A margin of stars.
             *   Its words  stay.
             */
            class A {
                /* Plain text,
                     with a shape
                    and a tab. */
                /* Text that would
            fall off the left. */
                /*******
                * A box *
                *******/
                /*
                    *
                   * *
                */
                field int a; /* After
                                code. */
            }
        "#]],
    );
}

#[test]
fn a_comment_that_is_never_closed_is_kept() {
    assert_eq!(formatted("class A {} /* open\n  *  \n\n"), "class A {\n} /* open\n   *\n");
}
