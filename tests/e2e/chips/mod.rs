//! The user's chips: tested, checked, graded, built and run on. Ours are in `tests/chips`.

mod checking;
mod processor;
mod scripts;

use crate::common::{Scratch, repository};

fn ours() -> Scratch {
    Scratch::copy_of(&repository("tests/chips"))
}

#[track_caller]
fn edit(folder: &Scratch, file: &str, old: &str, new: &str) {
    let text = folder.read(file);
    assert!(text.contains(old), "no {old} in {file}");
    folder.write(file, text.replacen(old, new, 1));
}
