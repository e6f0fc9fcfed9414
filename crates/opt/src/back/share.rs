//! Makes a linked program smaller, by sharing the instructions that it repeats.
//!
//! | File | Does |
//! |---|---|
//! | `read` | Cuts the listing into the items of `code` |
//! | `tails` | Merges the equal ends of a function's blocks |
//! | `prepare` | Finds where D is in use, and the ways into a function past its first store |
//! | `arguments` | Orders the `statements` before calls so that more of them repeat |
//! | `repeats` | Finds the runs of items that come more than once |
//! | `outline` | Makes fragments of those that pay, each in one of the ways of `form` |
//! | `registers` | Gives the fragments their words among R1 to R10 |
//! | `loads` | Loads a value once for the statements that store it |
//! | `place` | Puts each fragment at one of its users, which then needs no jump |
//! | `chains` | Puts code before the place that it jumps to or calls |
//! | `jumps` | Shortens and drops jumps |
//! | `write` | Writes the listing and its debug map |

mod arguments;
mod chains;
mod code;
mod form;
mod jumps;
mod loads;
mod outline;
mod place;
mod prepare;
mod read;
mod registers;
mod repeats;
mod statements;
mod tails;
#[cfg(test)]
mod tests;
mod write;

use hack_asm::Compiled;

/// `may_slow` has an entry for each ROM word. A run of words for which it is false keeps its
/// instructions, and between two headings their distances too, so computed jumps may lead into it.
/// The `named` cells are read when the run ends.
pub fn share(compiled: &mut Compiled, may_slow: &[bool], named: &[u16]) {
    if !may_slow.contains(&true) {
        return;
    }
    let Some(mut code) = read::read(compiled, may_slow) else { return };
    jumps::tidy(&mut code);
    tails::merge(&mut code, &mut compiled.map);
    prepare::prepare(&mut code);
    let cursors = statements::Cursors::of(&compiled.map, named);
    arguments::reorder(&mut code, &cursors);
    outline::outline(&mut code);
    loads::gather(&mut code, &cursors);
    let calls = place::place(&mut code);
    write::write(&code, &calls, compiled);
}
