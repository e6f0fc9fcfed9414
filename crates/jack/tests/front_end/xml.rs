//! The course's two XML files.

use hack_jack::{syntax_xml, tokens_xml};
use hack_source::{Diagnostic, FileId, Sources};

fn stage(
    write: fn(&Sources, FileId) -> Result<String, Vec<Diagnostic>>,
    text: &str,
) -> Result<String, String> {
    let mut sources = Sources::default();
    let file = sources.add("Any.jack", text);
    write(&sources, file).map_err(|errors| errors[0].headline.clone())
}

#[test]
fn tokens_are_escaped_and_need_not_form_a_class() {
    assert_eq!(
        stage(tokens_xml, "if x<12 // no\n\"a & <b>\"").unwrap(),
        "<tokens>\n<keyword> if </keyword>\n<identifier> x </identifier>\n<symbol> &lt; </symbol>\n\
         <integerConstant> 12 </integerConstant>\n\
         <stringConstant> a &amp; &lt;b&gt; </stringConstant>\n</tokens>\n"
    );
}

#[test]
fn the_tree_needs_only_the_syntax_to_be_right() {
    let class = "class A { static int s; function void f() { var A a, b;
        if (-x[1]) { do g(); } else { let y = (a.h(1, 2) & this); } while (z) {} } }";
    insta::assert_snapshot!(stage(syntax_xml, class).unwrap());
}

#[test]
fn a_mistake_gives_no_xml() {
    let class = "class A { function int f() { return 'a'; } }";
    for write in [tokens_xml, syntax_xml] {
        assert_eq!(stage(write, class).unwrap_err(), "Jack has no character literals");
    }
}
