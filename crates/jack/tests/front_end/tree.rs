//! The lossless tree.

use hack_jack::{MAX_NESTING, Node, Rule, Tree};
use hack_source::Sources;

use crate::robustness::mutations;

fn with_tree<T>(text: &str, look: impl FnOnce(&Tree<'_>) -> T) -> T {
    let mut sources = Sources::default();
    let file = sources.add("Any.jack", text);
    look(&Tree::parse(&sources, file))
}

#[test]
fn any_text_prints_back_and_each_node_is_its_children() {
    let odd =
        ["", " ", "// only", "/* open", "\"open\\", "}}", "class A {} 'more' é\u{a0}\0\u{2028}"];
    let deep = [MAX_NESTING - 9, MAX_NESTING + 1].map(|depth| {
        format!("class A {{ method A f() {{ return {}1 /* deep */", "-(".repeat(depth / 2))
    });
    let damaged = mutations(600).into_iter().map(|(_, text)| text);
    for text in odd.map(String::from).into_iter().chain(deep).chain(damaged) {
        with_tree(&text, |tree| {
            assert_eq!(tree.to_string(), text);
            for node in tree.nodes().filter(|node| !node.rule().is_token()) {
                let end = node.children().fold(node.span().start, |start, child| {
                    assert_eq!(child.span().start, start, "{text}");
                    child.span().end
                });
                assert_eq!(end, node.span().end, "{text}");
            }
        });
    }
}

fn outline(node: Node<'_, '_>) -> String {
    let inside = || node.children().filter(|child| child.rule() != Rule::blank).map(outline);
    match node.rule() {
        Rule::keyword | Rule::symbol | Rule::name | Rule::number => node.text().to_owned(),
        Rule::comment => format!("comment({})", node.text()),
        rule => format!("{rule:?}({})", inside().collect::<Vec<_>>().join(" ")),
    }
}

#[test]
fn comments_stay_and_so_does_what_follows_a_mistake() {
    let text = "class A { /** Why. */ function void f() { let x = 1 /* one */ + ; @ do g(); } }";
    assert_eq!(
        with_tree(text, |tree| outline(tree.root())),
        "file(class(class A { comment(/** Why. */) subroutine(kind(function) void(void) f ( \
         parameters() ) body({ statements(let_statement(let x = expression(term(1) \
         comment(/* one */) operator(+) term(no_expression())) ;) stray(@) \
         do_statement(do g call(( arguments() )) ;)) })) }))"
    );
}
