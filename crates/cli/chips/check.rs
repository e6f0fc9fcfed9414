//! `hack check`, on chips: their mistakes, how they compare with the built-in ones, and their cost.

use std::path::{Path, PathBuf};

use hack_gates::{Comparison, Design, Figures, Judge};
use hack_hdl::{ChipId, Library};
use hack_source::{Diagnostic, grouped};

use super::Chips;
use crate::failure::Result;
use crate::terminal;

/// Prints a line for each of `paths`, and gives the messages that it has told the user.
pub fn check(paths: &[PathBuf], tree: Option<&Path>) -> Result<Vec<Diagnostic>> {
    let Chips { library, tops, mut messages, .. } = Chips::load(paths, tree)?;
    let mut judge = Judge::new(&library);
    terminal::report(&messages, &library.sources);
    for id in library.loaded() {
        let verdict = judge.compare(id).and_then(|comparison| match comparison {
            // Among many chips, the part's own error says it all.
            Comparison::Differs { blamed, .. } if !blamed.is_empty() && tops != [id] => None,
            _ => comparison.diagnostic(&library, id),
        });
        let found = Vec::from_iter(library[id].diagnostics.iter().cloned().chain(verdict));
        terminal::report(&found, &library.sources);
        messages.extend(found);
    }
    let mut has_built_in_parts = false;
    for id in tops {
        let figures = Design::new(&library, id)
            .filter(|_| !library[id].is_not_started())
            .map(|it| it.figures());
        has_built_in_parts |= figures.is_some_and(|it| it.has_built_in_parts);
        let said = standing(&library, id, judge.compare(id)).into_iter().chain(figures.map(cost));
        let file = library[id].file.map_or("", |file| library.sources.name(file));
        terminal::print(format!("{file}: {}\n", Vec::from_iter(said).join("; ")))?;
    }
    if has_built_in_parts {
        let advice =
            if tree.is_some() { "" } else { "; `--chips DIR` takes yours from other folders" };
        terminal::print(format!("* with our gates for its built-in parts{advice}\n"))?;
    }
    Ok(messages)
}

fn standing(library: &Library, id: ChipId, comparison: Option<&Comparison>) -> Option<String> {
    let chip = &library[id];
    Some(match comparison {
        None if chip.is_not_started() => "not started".to_owned(),
        None if chip.is_sound => return None,
        None if chip.diagnostics.iter().any(Diagnostic::is_error) => "has errors".to_owned(),
        None => "has a part with errors".to_owned(),
        _ if chip.syntax.built_in.is_some() => "is BUILTIN".to_owned(),
        Some(Comparison::Proved) => "proved equal to the built-in chip".to_owned(),
        Some(&Comparison::NoDifferenceFound { cycles }) => {
            format!("no difference from the built-in chip in {} cycles", grouped(cycles as u64))
        }
        Some(Comparison::Undecided(_)) => "not compared".to_owned(),
        Some(Comparison::Differs { blamed, .. }) => {
            let parts = Vec::from_iter(blamed.iter().map(|&it| format!("`{}`", library[it].name)));
            let cause = if parts.is_empty() {
                String::new()
            } else {
                format!(", because of {}", parts.join(" and "))
            };
            format!("DIFFERS from the built-in chip{cause}")
        }
    })
}

fn cost(figures: Figures) -> String {
    let count = |count: u64, one: &str, many: &str| {
        format!("{} {}", grouped(count), if count == 1 { one } else { many })
    };
    let Figures { nands, flip_flops, longest_path, has_built_in_parts, blocks } = figures;
    let parts = [
        Some(count(nands, "Nand", "Nands") + if has_built_in_parts { "*" } else { "" }),
        (flip_flops > 0).then(|| count(flip_flops, "flip-flop", "flip-flops")),
        (blocks > 0).then(|| count(blocks, "built-in memory", "built-in memories")),
        Some(longest_path.map_or("too large to find its longest path".to_owned(), |it| {
            format!("longest path {}", grouped(it.into()))
        })),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}
