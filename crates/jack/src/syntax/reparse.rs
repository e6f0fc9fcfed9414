//! Parses again only the subroutines that an edit has touched.
//!
//! The grammar looks one token ahead, and is in one state wherever a subroutine starts. So the text
//! from such a start to another can be parsed alone, if a subroutine still starts at the second.

use hack_source::Sources;

use super::tree::Element;
use super::{Rule, Tree};

/// Puts the parser among a class's members.
const OPENING: &str = "class A{";
/// More than the longest keyword that starts a subroutine, with the character after it.
const LOOKAHEAD: usize = 16;

/// The elements of `new`, given those of `old`. `None` if the whole file must be parsed.
pub(super) fn elements(old: &str, known: &[Element], new: &str) -> Option<Vec<Element>> {
    let (before, after) = (old.as_bytes(), new.as_bytes());
    let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let ends = before[head..].iter().rev().zip(after[head..].iter().rev());
    let edit_end = old.len() - ends.take_while(|(a, b)| a == b).count();
    let growth = new.len() as isize - old.len() as isize;

    let first = subroutines(known).take_while(|&(_, start)| start + LOOKAHEAD <= head).last()?;
    let next = subroutines(known).find(|&(_, start)| start >= edit_end);
    let cut = next.map_or(new.len(), |(_, start)| start.strict_add_signed(growth));
    let mut sources = Sources::default();
    let text = [OPENING, &new[first.1..new.ceil_char_boundary(cut + LOOKAHEAD)]].concat();
    let file = sources.add("", text);
    let part = Tree::parse(&sources, file).elements;
    let shift = first.1 as isize - OPENING.len() as isize;

    let from = subroutines(&part).next()?.0;
    let class = known.iter().position(|it| it.rule == Rule::class)?;
    // What follows the last member is the same as in the tree that has the file's end.
    let (to, rest, (last, last_shift)) = match next {
        Some((index, _)) => {
            let is_cut = |&(_, start): &(usize, usize)| start.strict_add_signed(shift) == cut;
            (subroutines(&part).find(is_cut)?.0, &known[index..], (known, growth))
        }
        None => (part.len(), &[][..], (&part[..], shift)),
    };
    let mut all = Vec::with_capacity(first.0 + (to - from) + rest.len());
    all.extend_from_slice(&known[..first.0]);
    all.extend(part[from..to].iter().map(|it| moved(it, shift)));
    all.extend(rest.iter().map(|it| moved(it, growth)));

    let (at, model) = last.iter().enumerate().find(|(_, it)| it.rule == Rule::class)?;
    let outside = last.len() - (at + model.inside as usize);
    let count = all.len();
    (all[0].end, all[0].inside) = (new.len() as u32, count as u32 - 1);
    all[class].end = model.end.strict_add_signed(last_shift as i32);
    all[class].inside = (count - outside - class) as u32;
    Some(all)
}

/// Each one's index and offset.
fn subroutines(elements: &[Element]) -> impl Iterator<Item = (usize, usize)> {
    let mut index = 0;
    std::iter::from_fn(move || {
        index += elements.get(index..)?.iter().position(|it| it.rule == Rule::subroutine)?;
        let found = (index, elements[index].start as usize);
        index += 1 + elements[index].inside as usize;
        Some(found)
    })
}

fn moved(element: &Element, shift: isize) -> Element {
    let [start, end] = [element.start, element.end].map(|it| it.strict_add_signed(shift as i32));
    Element { start, end, ..*element }
}

#[cfg(test)]
mod tests {
    use hack_generator::Program;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    const PIECES: [&str; 20] = [
        "",
        "",
        "x",
        " ",
        "{",
        "}",
        "}}",
        "(",
        ";",
        "\"",
        "\\",
        "/*",
        "*/",
        "//",
        "\r\n",
        "é",
        "è",
        "method ",
        "function int f() {",
        "field int x;",
    ];

    fn parsed(text: &str) -> Vec<Element> {
        let mut sources = Sources::default();
        let file = sources.add("", text);
        Tree::parse(&sources, file).elements.to_vec()
    }

    #[test]
    fn the_tree_is_that_of_a_whole_parse() {
        let (mut dice, mut spared) = (Xoshiro256PlusPlus::seed_from_u64(1), 0);
        let small = "/**/class A { field int a; method void f() { return; } function int g(){return 1;}\
                     constructor A new() { if (a) { let a = \"}\"; } return this; } method A h() {} } //"
            .to_owned();
        let generated = Program::generate(1).files().into_iter().map(|(_, text)| text);
        for original in generated.chain(vec![small; 1000]) {
            let mut old = original;
            for _ in 0..4 {
                let start = old.floor_char_boundary(dice.random_range(0..=old.len()));
                let end =
                    old.floor_char_boundary(start + [0, 0, 1, 2, 30][dice.random_range(0..5)]);
                let new = [&old[..start], PIECES[dice.random_range(0..PIECES.len())], &old[end..]]
                    .concat();
                if let Some(found) = elements(&old, &parsed(&old), &new) {
                    assert!(found == parsed(&new), "{old}\n{new}");
                    spared += 1;
                }
                old = new;
            }
        }
        assert!(spared > 1000, "{spared}");
    }
}
