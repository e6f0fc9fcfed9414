//! Linked lists and trees. One subroutine knows their nodes, so no stray store reaches a link.

use crate::dice::Dice;
use crate::model::*;
use crate::outline::Outline;
use crate::recipe::Recipe;
use crate::text::Text;

const MOST_NODES: i32 = 7;

/// The methods call themselves through `next` and `other`, so they work on lists and on trees.
const NODE: &str = "
    class Node {
    `field int value; field Node next, other; ? field Node other, next; field int value;`
    constructor Node new(int v, Node n) { let value = v; let next = n; let other = null; \
        return this; }
    - method int value() { return value; }
    - method Node next() { return next; }
    - method Node other() { return other; }
    - method void link(Node n) { let next = n; return; }
    - method void dispose() { do Memory.deAlloc(this); return; }
    method void insert(int v) {
        if (v < value) {
            if (other = null) { let other = Node.new(v, null); } else { do other.insert(v); }
        } else {
            if (next = null) { let next = Node.new(v, null); } else { do next.insert(v); }
        }
        return;
    }
    method int fold(int total) {
        - if (~(other = null)) { let total = other.fold(total); }
        - let total = total + total + value; `? let value = value + 1;`
        if (next = null) { return total; }
        return next.fold(total);
    }
    method void free() {
        if (~(other = null)) { do other.free(); }
        `if (~(next = null)) { do next.free(); } do Memory.deAlloc(this); ? \
            do Memory.deAlloc(this); if (~(next = null)) { do next.free(); }`
        return;
    }
    }";

/// Each makes `$value` into a node.
const LIST_BUILDS: [&str; 3] = [
    "let head = Node.new($value, head);",
    "let current = Node.new($value, null);
    if (head = null) { let head = current; } else { do previous.link(current); }
    let previous = current;",
    "let previous = null; let current = head; let $going = true;
    while ($going & (~(current = null))) {
        if (current.value() < $value) {
            let previous = current; let current = current.next();
        } else { let $going = false; }
    }
    let current = Node.new($value, current);
    if (previous = null) { let head = current; } else { do previous.link(current); }",
];

const TREE_BUILD: &str =
    "if (head = null) { let head = Node.new($value, null); } else { do head.insert($value); }";

const LIST_WALKS: [&str; 4] = [
    "let current = head;
    while (`~(current = null) ? current > 0`) {
        - let x = x + x + current.value();
        ...
        let current = current.next();
    }",
    "let previous = null; let current = head;
    while (~(current = null)) {
        let $following = current.next();
        do current.link(previous);
        let previous = current; let current = $following;
    }
    let head = previous;",
    "let previous = null; let current = head;
    while (~(current = null)) {
        if (current.value() `& 1 = 0 ? > x ? < $T`) {
            if (previous = null) { let head = current.next(); } else { \
                do previous.link(current.next()); }
        } else { let previous = current; }
        let current = current.next();
    }",
    "- if (~(head = null)) { let x = head.fold(x); }",
];

const TREE_WALKS: [&str; 2] = [
    "let current = head;
    while (~(current = null)) {
        - let $V = $V + current.value();
        if (x < current.value()) { let current = current.other(); } else { \
            let current = current.next(); }
    }",
    "- if (~(head = null)) { let x = head.fold(x); }",
];

/// A freed block stays readable, which the last one relies on.
const FREES: [&str; 3] = [
    "- if (~(head = null)) { do head.free(); }",
    "- while (~(head = null)) { let current = head.next(); do head.dispose(); \
        let head = current; }",
    "- while (~(head = null)) { do head.dispose(); let head = head.next(); }",
];

pub fn node_class(dice: &Dice) -> Text {
    let mut text = Text::default();
    for line in Recipe::new(dice, NODE).lines() {
        match line.strip_prefix("- ") {
            Some(line) => text.optional_line(line),
            None => text.line(line),
        }
    }
    text
}

pub fn outline(dice: &Dice, frees: bool) -> Outline {
    let (build, walks) = match dice.percent(30) {
        true => (TREE_BUILD, &TREE_WALKS[..]),
        false => (dice.one_of(&LIST_BUILDS), &LIST_WALKS[..]),
    };
    let body = [
        "var Node head, previous, current;\nwhile ($i < n) {",
        "let $value = `x + $i ? pool[$i] ? $value + $value + $value + $K ? $T`;",
        build,
        "let $i = $i + 1;\n}",
        dice.one_of(walks),
        if dice.percent(50) { dice.one_of(walks) } else { "" },
        if frees && dice.percent(70) { dice.one_of(&FREES) } else { "" },
        "return x `? + head`;",
    ];
    let count = Type::Within(Bounds { low: 0, high: MOST_NODES });
    let parameters = vec![("n", count), ("x", Type::Int)];
    let outline = Outline::plain(parameters, Some(Type::Int), &body.join("\n"), 3 * MOST_NODES);
    Outline { levels: MOST_NODES, ..outline }
}
