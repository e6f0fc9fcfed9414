//! Designs that would take all of a machine.

use hack_gates::{Comparison, Judge};

use crate::Chips;

/// `Level0` has the `parts`, and each later level two of the one before.
fn doubling(parts: &str, levels: usize) -> Chips {
    let first = Chips::default().with(&format!("CHIP Level0 {{ IN in; OUT out; PARTS: {parts} }}"));
    (0..levels).fold(first, |chips, it| {
        let parts = format!("Level{it}(in=in, out=x); Level{it}(in=x, out=out);");
        chips.with(&format!("CHIP Level{} {{ IN in; OUT out; PARTS: {parts} }}", it + 1))
    })
}

#[test]
fn a_design_that_is_too_large_is_refused_unexpanded() {
    for (parts, levels, cause) in [
        ("Nand(a=in, b=in, out=out);", 23, "8,388,608 gates, and the limit is 8,000,000"),
        ("Nand(a=in, b=in, out=out);", 90, "or more gates"),
        ("RAM16K(load=in, out[0]=out);", 10, "gates, and the limit"),
        ("", 40, "pins in its parts, and the limit is 500,000,000"),
    ] {
        let chips = doubling(parts, levels)
            .with(&format!("CHIP Not {{ IN in; OUT out; PARTS: Level{levels}(in=in, out=out); }}"));
        let loaded = chips.load("Not");
        let error = loaded.design().simulator().err().unwrap();
        assert!(error.headline.contains(cause), "{}", error.headline);
        assert!(loaded.design().verilog().is_err());
        assert_eq!(loaded.design().figures().longest_path, None);
        let comparison = Judge::new(&loaded.library).compare(loaded.top).cloned();
        assert_eq!(comparison, Some(Comparison::Undecided("it is too large".into())));
    }
}

#[test]
fn wide_parts_take_no_room_until_they_are_expanded() {
    let pins = String::from_iter((0..250).map(|it| format!(", p{it}[64]")));
    let chips = Chips::default().with(&format!("CHIP Wide {{ IN a{pins}; PARTS: }}"));
    let chips = chips.with(&format!("CHIP T {{ IN a; PARTS: {} }}", "Wide(a=a);".repeat(40_000)));
    assert!(
        chips.load("T").design().simulator().err().unwrap().headline.contains("pins in its parts")
    );
}

#[test]
fn a_refusal_names_the_part_that_could_not_be_made_smaller() {
    let wasteful = format!("{}Not(in=true, out=wantsA)", "Not16(in=false);".repeat(2));
    let chips = Chips::ours().edited("Mux", "Not(in=sel, out=wantsA)", &wasteful);
    let error = chips.load("RAM16K").design().simulator().err().unwrap();
    assert!(error.help[0].contains("`Mux` is not"), "{error:?}");
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let loaded = doubling("Nand(a=in, b=x, out=out); DFF(in=true, out=x);", 18).load("Level18");
    assert_eq!(loaded.design().figures().longest_path, Some(1 << 18));
    let mut simulator = loaded.design().simulator().unwrap();
    assert_eq!([0, 0, 1].map(|it| loaded.cycle(&mut simulator, &[it])[0]), [1, 0, 1]);
}

#[test]
fn a_large_design_takes_the_built_in_gates_only_for_parts_that_are_proved() {
    for (chips, read) in
        [(Chips::ours(), 0x80), (Chips::ours().edited("Mux16", "b=b[7]", "b=b[6]"), 0)]
    {
        let loaded = chips.load("RAM512");
        let mut simulator = loaded.design().simulator().unwrap();
        loaded.cycle(&mut simulator, &[0x80, 1, 1]);
        assert_eq!(loaded.cycle(&mut simulator, &[0, 0, 1]), [read]);
    }
}
