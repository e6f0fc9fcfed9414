//! The built-in chips, and ours in `tests/chips`, against the model.

use hack_gates::{Comparison, Judge};
use hack_hdl::BUILT_INS;
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::model::{Stored, value};
use crate::{Chips, Loaded};

/// The first of so many random cycles in which the chip differs from the model, on inputs and
/// outputs that the book defines.
pub fn first_difference(loaded: &Loaded, cycles: usize) -> Option<usize> {
    let (chip, mut random) = (&loaded.library[loaded.top], StdRng::seed_from_u64(1));
    let (mut simulator, mut model) = (loaded.design().simulator().unwrap(), Stored::default());
    let mut inputs = vec![0; chip.inputs.len()];
    (0..cycles).find(|_| {
        for (input, pin) in inputs.iter_mut().zip(&chip.inputs) {
            *input = match (&*pin.name, value(pin.width.into(), *input, &mut random)) {
                ("instruction", word @ 0x8000..) => word | 0xE000,
                ("address", address) => address.min(24576),
                (_, value) => value,
            };
        }
        let (mut found, expected) =
            (loaded.cycle(&mut simulator, &inputs), model.cycle(&chip.name, &inputs));
        if chip.name == "CPU" && expected[1] == 0 {
            found[0] = expected[0];
        }
        found != expected
    })
}

#[test]
fn the_built_in_chips_do_what_the_model_does() {
    let has_model = |name: &&str| !matches!(*name, "ROM32K" | "Keyboard" | "Computer");
    for name in BUILT_INS.iter().map(|it| it.name).filter(has_model) {
        assert_eq!(first_difference(&Chips::default().load(name), 3000), None, "{name}");
    }
}

#[test]
fn our_chips_do_what_the_model_does_and_are_judged_right() {
    let chips = Chips::ours();
    assert_eq!(chips.0.len(), 31);
    for name in
        chips.0.keys().filter(|it| !matches!(&it[..], "RAM4K" | "RAM16K" | "Memory" | "Computer"))
    {
        assert_eq!(first_difference(&chips.load(name), 1000), None, "{name}");
    }
    let Loaded { library, .. } = chips.load("Computer");
    let mut judge = Judge::new(&library);
    for id in library.loaded() {
        let is_clocked = library[id].inputs.iter().any(|pin| pin.is_clocked);
        let expected = if is_clocked {
            Comparison::NoDifferenceFound { cycles: 20_000 }
        } else {
            Comparison::Proved
        };
        assert_eq!(judge.compare(id), Some(&expected), "{}", library[id].name);
    }
}

#[test]
fn nands_and_paths_are_counted_as_wired() {
    let figures = |chips: &Chips, name| {
        let it = chips.load(name).design().figures();
        (it.nands, it.flip_flops, it.longest_path.unwrap(), it.has_built_in_parts, it.blocks)
    };
    // An And is 2 Nands deep and an Or 2, of 3; the Mux adds a Not before one And.
    assert_eq!(figures(&Chips::ours(), "Mux"), (8, 0, 5, false, 0));
    assert_eq!(figures(&Chips::ours(), "Register"), (128, 16, 5, false, 0));
    // 8 Registers, 7 Mux16s in 3 levels, and 7 DMuxes of 5.
    assert_eq!(figures(&Chips::ours(), "RAM8"), (8 * 128 + 7 * 128 + 35, 128, 13, false, 0));
    let text = "CHIP T { IN a; OUT out[16]; PARTS: Xor(a=a, b=a, out=x); RAM8(load=x, out=out); }";
    assert_eq!(figures(&Chips::default().with(text), "T"), (4, 0, 3, true, 1));
}
