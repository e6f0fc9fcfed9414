//! Seeded damage to right chips.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::Folder;

const TOP: &str = "/** Counts. */
CHIP Top { IN x[16], load, sel[2]; OUT out[16], ng;
    PARTS: // all of them
    Mux4Way16(a=x, b=held, c[0]=true, d=false, sel=sel, out=next);
    Keep(in=next, load=load, out=held, out[0..7]=out[8..15], out[8..15]=out[0..7], out[15]=w);
    Not(in=w, out=ng);
}";
const KEEP: &str = "CHIP Keep { IN in[16], load; OUT out[16]; BUILTIN Register; CLOCKED in; }";
const PIECES: &str = "CHIP IN OUT PARTS: BUILTIN CLOCKED Top Keep Not out in x w held true clk a_b \
    { } ( ) [ ] .. . , ; = : /* */ // / \n \r 0 1 15 16 64 [0] [64] [3..1] [0..63] 4294967296 é ； \0";

fn mutated(text: &str, random: &mut StdRng) -> String {
    let pieces = Vec::from_iter(PIECES.split(' '));
    let is_sign = |it: char| !it.is_alphanumeric();
    let mut words = Vec::new();
    for run in text.split_inclusive(is_sign) {
        let word = run.trim_end_matches(is_sign);
        words.extend([word, &run[word.len()..]].into_iter().filter(|it| !it.is_empty()));
    }
    for _ in 0..random.random_range(1..4) {
        let [at, other] = [(); 2].map(|()| random.random_range(0..words.len()));
        match random.random_range(0..4) {
            0 => drop(words.remove(at)),
            1 => words.swap(at, other),
            2 => words[at] = pieces.choose(random).unwrap(),
            _ => words.insert(at, pieces.choose(random).unwrap()),
        }
    }
    words.concat()
}

#[test]
fn every_message_can_be_shown_and_every_fix_made() {
    assert_eq!(Folder::of(&[("Top.hdl", TOP), ("Keep.hdl", KEEP)]).load().headlines(), [""; 0]);
    for seed in 0..5000 {
        let (mut random, mut texts) = (StdRng::seed_from_u64(seed), [TOP, KEEP].map(String::from));
        let chosen = &mut texts[usize::from(seed % 5 == 0)];
        *chosen = mutated(chosen, &mut random);
        let folder = Folder::of(&[("Top.hdl", &texts[0]), ("Keep.hdl", &texts[1])]);
        let loaded = folder.load();
        for diagnostic in loaded.diagnostics() {
            let shown = diagnostic.render(&loaded.library.sources, false);
            assert!(!shown.contains("expected ,"), "{shown}");
            for fix in &diagnostic.fixes {
                let fixed = folder.fixed(&loaded, fix);
                assert_ne!(fixed.0, folder.0, "{shown}");
                fixed.load();
            }
        }
        let is_explained = loaded.diagnostics().any(|it| it.is_error());
        assert!(loaded.chip().is_sound || is_explained, "{texts:?}");
    }
}
